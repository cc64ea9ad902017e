; RUN: opt --passes rules,rotate,dce
; The canonical forms that lowering has its best rules for.

function @constants(x: i32) -> i32 {
    a = add 5, x
    b = sub a, 7
    c = mul 8, b
    return c
}
;> function @constants(v0: i32) -> i32 {
;> b0:
;>     v1 = add v0, -2
;>     v2 = shl v1, 3
;>     return v2
;> }

function @divisions(x: i32) -> i32 {
    a = sdiv x, 4
    b = udiv a, 10
    c = urem b, 8
    e = udiv c, 0
    return e
}
;> function @divisions(v0: i32) -> i32 {
;> b0:
;>     v1 = sshr v0, 31
;>     v2 = ushr v1, 30
;>     v3 = add v0, v2
;>     v4 = sshr v3, 2
;>     v5 = zext.i64 v4
;>     v6 = mul v5, 3435973837
;>     v7 = ushr v6, 35
;>     v8 = trunc.i32 v7
;>     v9 = and v8, 7
;>     v10 = udiv v9, 0
;>     return v10
;> }

function @address(p: ptr, i: i64) -> ptr {
    a = offset p, 8 [inbounds]
    b = offset a, i [inbounds]
    c = offset b, 4 [inbounds]
    return c
}
;> function @address(v0: ptr, v1: i64) -> ptr {
;> b0:
;>     v2 = offset v0, v1 [inbounds]
;>     v3 = offset v2, 12 [inbounds]
;>     return v3
;> }

function @address_out_of_bounds(p: ptr) -> ptr {
    a = offset p, 8
    b = offset a, 4 [inbounds]
    return b
}
;> function @address_out_of_bounds(v0: ptr) -> ptr {
;> b0:
;>     v1 = offset v0, 12
;>     return v1
;> }

; C's `!(x < y)` as a condition.
function @truth(x: i32, y: i32) -> bool {
    less = slt x, y
    number = zext.i32 less
    is_zero = eq number, 0
    return is_zero
}
;> function @truth(v0: i32, v1: i32) -> bool {
;> b0:
;>     v2 = sle v1, v0
;>     return v2
;> }

function @negated_branch(x: f64, y: f64) -> i32 {
start:
    less = flt x, y
    not_less = xor less, true
    branch not_less, yes, no
yes:
    return 1
no:
    return 0
}
;> function @negated_branch(v0: f64, v1: f64) -> i32 {
;> b0:
;>     v2 = flt v0, v1
;>     branch v2, b2, b1
;> b1:
;>     return 1
;> b2:
;>     return 0
;> }

function @count(x: i64, n: i32) -> i64 {
    masked = and n, 63
    wide = zext.i64 masked
    y = shl x, wide
    too_few = and n, 31
    z = ushr y, too_few
    return z
}
;> function @count(v0: i64, v1: i32) -> i64 {
;> b0:
;>     v2 = shl v0, v1
;>     v3 = and v1, 31
;>     v4 = ushr v2, v3
;>     return v4
;> }

; C's `(unsigned char)(a + b) < 200`.
function @promoted(a: i8, b: i8) -> bool {
    x = zext.i32 a
    y = zext.i32 b
    sum = add x, y
    byte = trunc.i8 sum
    again = zext.i32 byte
    small = slt again, 200
    return small
}
;> function @promoted(v0: i8, v1: i8) -> bool {
;> b0:
;>     v2 = add v0, v1
;>     v3 = ult v2, -56
;>     return v3
;> }

function @floats(x: f64) -> f64 {
    exact = fdiv x, 4.0
    inexact = fdiv exact, 3.0
    keeps_sign = fadd inexact, 0.0
    return keeps_sign
}
;> function @floats(v0: f64) -> f64 {
;> b0:
;>     v1 = fmul v0, 0.25
;>     v2 = fdiv v1, 3.0
;>     v3 = fadd v2, 0.0
;>     return v3
;> }
