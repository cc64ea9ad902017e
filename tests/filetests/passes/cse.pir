; RUN: opt --passes cse
import @use(i32)

function @commuted(x: i32, y: i32) -> i32 {
    a = mul x, y
    b = mul y, x
    c = sub x, y
    d = sub y, x
    e = add a, b
    f = add c, d
    g = xor e, f
    return g
}
;> function @commuted(v0: i32, v1: i32) -> i32 {
;> b0:
;>     v2 = mul v0, v1
;>     v3 = sub v0, v1
;>     v4 = sub v1, v0
;>     v5 = add v2, v2
;>     v6 = add v3, v4
;>     v7 = xor v5, v6
;>     return v7
;> }

; Neither arm dominates the other, or the join.
function @arms(c: bool, x: i32) -> i32 {
start:
    branch c, left, right
left:
    a = mul x, x
    call @use(a)
    jump join
right:
    b = mul x, x
    call @use(b)
    jump join
join:
    d = mul x, x
    return d
}
;> function @arms(v0: bool, v1: i32) -> i32 {
;> b0:
;>     branch v0, b1, b2
;> b1:
;>     v2 = mul v1, v1
;>     call @use(v2)
;>     jump b3
;> b2:
;>     v3 = mul v1, v1
;>     call @use(v3)
;>     jump b3
;> b3:
;>     v4 = mul v1, v1
;>     return v4
;> }

function @repeated_check(i: i64, n: i64) -> i64 {
    a = boundscheck i, n, bounds
    b = boundscheck i, n, bounds
    return b
}
;> function @repeated_check(v0: i64, v1: i64) -> i64 {
;> b0:
;>     v2 = boundscheck v0, v1, bounds
;>     return v2
;> }

; ---
; Only one of the two was promised to stay in bounds.
; CHECK: offset
; CHECK-NOT: offset
; CHECK: return
function @marks(p: ptr, i: i64) -> bool {
    a = offset p, i [inbounds]
    b = offset p, i
    same = eq a, b
    return same
}
;> function @marks(v0: ptr, v1: i64) -> bool {
;> b0:
;>     v2 = offset v0, v1
;>     v3 = eq v2, v2
;>     return v3
;> }
