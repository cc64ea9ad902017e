; RUN: opt --passes rotate,dce
; RUN: opt --passes simplify,dce

function @constant(x: i32) -> i32 {
    left = shl x, 5
    right = ushr x, 27
    y = add right, left
    return y
}
;> function @constant(v0: i32) -> i32 {
;> b0:
;>     v1 = rotl v0, 5
;>     return v1
;> }

function @variable(x: i64, n: i32) -> i64 {
    rest = sub 64, n
    masked = and rest, 63
    wide = zext.i64 masked
    left = shl x, wide
    right = ushr x, n
    y = or left, right
    return y
}
;> function @variable(v0: i64, v1: i32) -> i64 {
;> b0:
;>     v2 = rotr v0, v1
;>     return v2
;> }

function @promoted(x: i8, n: i32) -> i8 {
    wide = zext.i32 x
    a = and n, 7
    negated = neg n
    b = and negated, 7
    left = shl wide, a
    right = sshr wide, b
    both = or left, right
    y = trunc.i8 both
    return y
}
;> function @promoted(v0: i8, v1: i32) -> i8 {
;> b0:
;>     v2 = rotl v0, v1
;>     return v2
;> }

function @nested(x: i16) -> i16 {
    a = rotl x, 65
    b = rotr a, 4
    return b
}
;> function @nested(v0: i16) -> i16 {
;> b0:
;>     v1 = rotl v0, 13
;>     return v1
;> }

; ---
; Near misses.
; CHECK-NOT: rot

function @short_of_width(x: i32) -> i32 {
    left = shl x, 5
    right = ushr x, 26
    y = or left, right
    return y
}

function @signed(x: i32) -> i32 {
    left = shl x, 5
    right = sshr x, 27
    y = or left, right
    return y
}

function @two_sources(x: i32, z: i32) -> i32 {
    left = shl x, 5
    right = ushr z, 27
    y = or left, right
    return y
}

function @variable_xor(x: i32, n: i32) -> i32 {
    rest = sub 32, n
    left = shl x, n
    right = ushr x, rest
    y = xor left, right
    return y
}
