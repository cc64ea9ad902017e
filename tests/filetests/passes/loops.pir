; RUN: opt --passes unroll,promote,tidy
; CALL: @table(2) == 12
function @table(x: i64) -> i64 {
    slot all [size 32, align 8]
    jump fill(0)
fill(i: i64):
    more = slt i, 4
    branch more, body, read(0, 0)
body:
    bytes = shl i, 3
    at = offset all, bytes [inbounds]
    part = mul x, i
    store at, part
    next = add i, 1
    jump fill(next)
read(j: i64, sum: i64):
    from = offset all, j [inbounds]
    each = load.i64 from
    total = add sum, each
    after = add j, 8
    again = ne after, 32
    branch again, read(after, total), done
done:
    return total
}
;> function @table(v0: i64) -> i64 {
;> b0:
;>     v1 = shl v0, 1
;>     v2 = mul v0, 3
;>     v3 = add v0, v1
;>     v4 = add v3, v2
;>     return v4
;> }

; --- One loop leaves straight into the next, from other than its header.
; RUN: opt --passes unroll
; CALL: @both() == 6
function @both() -> i32 {
    jump first(0, 0)
first(i: i32, s: i32):
    t = add s, i
    jump test
test:
    n = add i, 1
    c = ult n, 3
    branch c, first(n, t), second(0, t)
second(j: i32, u: i32):
    v = add u, j
    m = add j, 1
    d = ult m, 3
    branch d, second(m, v), out
out:
    return v
}
;> function @both() -> i32 {
;> b0:
;>     jump b1
;> b1:
;>     jump b2
;> b2:
;>     jump b3
;> b3:
;>     return 6
;> }

; --- A counter's life ends where that of its next value starts.
; RUN: opt --passes counters
function @fill(start: ptr, count: i64) {
    jump body(start, count)
body(p: ptr, n: i64):
    next = offset p, 2
    fewer = add n, -1
    store p, 1:i8
    store next, 2:i8
    old = load.i8 p
    is_last = eq n, 1
    branch is_last, done, body(next, fewer)
done:
    return
}
;> function @fill(v0: ptr, v1: i64) {
;> b0:
;>     jump b1(v0, v1)
;> b1(v2: ptr, v3: i64):
;>     store v2, 1:i8
;>     v4 = offset v2, 2
;>     store v4, 2:i8
;>     v5 = offset v4, -2
;>     v6 = load.i8 v5
;>     v7 = add v3, -1
;>     v8 = eq v7, 0
;>     branch v8, b2, b1(v4, v7)
;> b2:
;>     return
;> }
