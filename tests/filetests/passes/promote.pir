; RUN: opt --passes promote,dce

; Writes meet in a parameter.
function @diamond(c: bool) -> i32 {
    slot s [size 4, align 4]
start:
    store s, 1:i32
    branch c, then, join
then:
    store s, 2:i32
    jump join
join:
    v = load.i32 s
    return v
}
;> function @diamond(v0: bool) -> i32 {
;> b0:
;>     branch v0, b1, b2(1)
;> b1:
;>     jump b2(2)
;> b2(v1: i32):
;>     return v1
;> }

; Only the variable that changes in the loop gets a parameter.
function @sum(n: i32) -> i32 {
    slot count [size 4, align 4]
    slot limit [size 4, align 4]
start:
    store count, 0:i32
    store limit, n
    jump head
head:
    i = load.i32 count
    end = load.i32 limit
    next = add i, 1
    store count, next
    more = slt next, end
    branch more, head, done
done:
    return i
}
;> function @sum(v0: i32) -> i32 {
;> b0:
;>     jump b1(0)
;> b1(v1: i32):
;>     v2 = add v1, 1
;>     v3 = slt v2, v0
;>     branch v3, b1(v2), b2
;> b2:
;>     return v1
;> }

; A struct is split along its fields, and so is a copy of it.
function @copy(x: i32, y: f32, out: ptr) {
    slot s [size 8, align 4]
    store s, x
    second = offset s, 4
    store second, y
    mem_copy out, s, 8
    return
}
;> function @copy(v0: i32, v1: f32, v2: ptr) {
;> b0:
;>     store v2, v0
;>     v3 = offset v2, 4 [inbounds]
;>     store v3, v1
;>     return
;> }

; A union becomes an integer.
function @pun(x: f64) -> i32 {
    slot s [size 8, align 8]
    store s, x
    upper = offset s, 4
    v = load.i32 upper
    return v
}
;> function @pun(v0: f64) -> i32 {
;> b0:
;>     v1 = bitcast.i64 v0
;>     v2 = ushr v1, 32
;>     v3 = trunc.i32 v2
;>     return v3
;> }

; ---
; Each of these slots must stay in memory.
import @use(ptr)

function @escapes() -> i32 {
    slot s [size 4, align 4]
    store s, 1:i32
    call @use(s)
    v = load.i32 s
    return v
}
;> function @escapes() -> i32 {
;>     slot s0 [size 4, align 4]
;> b0:
;>     store s0, 1:i32
;>     call @use(s0)
;>     v0 = load.i32 s0
;>     return v0
;> }

function @indexed(i: i64) -> i8 {
    slot s [size 4, align 4]
    store s, 1:i32
    p = offset s, i
    v = load.i8 p
    return v
}
;> function @indexed(v0: i64) -> i8 {
;>     slot s0 [size 4, align 4]
;> b0:
;>     store s0, 1:i32
;>     v1 = offset s0, v0
;>     v2 = load.i8 v1
;>     return v2
;> }

function @is_volatile() -> i32 {
    slot s [size 4, align 4]
    store s, 1:i32 [volatile]
    v = load.i32 s
    return v
}
;> function @is_volatile() -> i32 {
;>     slot s0 [size 4, align 4]
;> b0:
;>     store s0, 1:i32 [volatile]
;>     v0 = load.i32 s0
;>     return v0
;> }

; --- A store before a longjmp is seen after it.
; CALL: @jumps_back() == 2
import @_setjmp(ptr) -> i32 returns_twice
import @_longjmp(ptr, i32)
function @jumps_back() -> i32 {
    slot buffer [size 1024, align 16]
    slot s [size 4, align 4]
    store s, 1:i32
    answer = call @_setjmp(buffer)
    is_first = eq answer, 0
    branch is_first, first, again
first:
    store s, 2:i32
    call @_longjmp(buffer, 1)
    unreachable
again:
    v = load.i32 s
    return v
}
;> function @jumps_back() -> i32 {
;>     slot s0 [size 1024, align 16]
;>     slot s1 [size 4, align 4]
;> b0:
;>     store s1, 1:i32
;>     v0 = call @_setjmp(s0)
;>     v1 = eq v0, 0
;>     branch v1, b1, b2
;> b1:
;>     store s1, 2:i32
;>     call @_longjmp(s0, 1)
;>     unreachable
;> b2:
;>     v2 = load.i32 s1
;>     return v2
;> }

; --- An address that was only kept in a promoted slot does not escape.
; RUN: opt --passes promote,dce
; CHECK: @through(
; CHECK-NOT: store
; CHECK: return v0
; CALL: @through(7) == 7
function @through(x: i64) -> i64 {
    slot target [size 8, align 8]
    slot pointer [size 8, align 8]
    store pointer, target
    address = load.ptr pointer
    store address, x
    result = load.i64 target
    return result
}
