; RUN: opt --passes promote
; A variable whose home is promoted is bound to each value that it takes, and one whose address escapes stays.
file source = "list.go"
source_type int = signed "int" [size 4]
import @use(ptr)
function @f(x: i32, is_odd: bool) -> i32 {
    slot private [size 4, align 4]
    slot shared [size 4, align 4]
    variable total = "total": int at source:2 [home private]
    variable seen = "seen": int at source:3 [home shared]
    store private, x
    call @use(shared)
    branch is_odd, odd, done
odd:
    store private, 1:i32
    jump done
done:
    total_now = load.i32 private
    return total_now
}
;> function @f(v0: i32, v1: bool) -> i32 {
;>     slot s0 [size 4, align 4]
;>     variable x0 = "total": d0 at f0:2
;>     variable x1 = "seen": d0 at f0:3 [home s0]
;> b0:
;>     bind v0, 0, x0
;>     call @use(s0)
;>     branch v1, b1, b2(v0)
;> b1:
;>     bind 1:i32, 0, x0
;>     jump b2(1)
;> b2(v2: i32):
;>     bind v2, 0, x0
;>     return v2
;> }

; ---
; RUN: opt --passes strip,dce
; RUN: opt --passes track,dce
; Being bound keeps no value alive.
; CHECK-NOT: mul
; CHECK: return
function @f(x: i32) -> i32 {
    variable square = "square"
    product = mul x, x
    bind product, 0, square
    return x
}
