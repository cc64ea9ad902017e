; The corners in which machines differ and the IR does not.

; CALL: @sdiv(-7, 2) == -3
; CALL: @sdiv(-2147483648, -1) == -2147483648
; CALL: @sdiv(1, 0) traps division
function @sdiv(x: i32, y: i32) -> i32 {
    z = sdiv x, y
    return z
}

; CALL: @srem(-7, 2) == -1
; CALL: @srem(-128, -1) == 0
; CALL: @srem(1, 0) traps division
function @srem(x: i8, y: i8) -> i8 {
    z = srem x, y
    return z
}

; CALL: @wide_udiv(0x30000000000000000, 3) == 0x10000000000000000
; CALL: @wide_udiv(1, 0) traps division
function @wide_udiv(x: i128, y: i128) -> i128 {
    z = udiv x, y
    return z
}

; CALL: @shl(1, 9) == 2
; CALL: @shl(1, -1) == 0x80
function @shl(x: i8, count: i64) -> i8 {
    z = shl x, count
    return z
}

; CALL: @clz(0) == 16
; CALL: @clz(1) == 15
function @clz(x: i16) -> i16 {
    z = clz x
    return z
}

; CALL: @saturate(1e10) == 2147483647
; CALL: @saturate(-inf) == -2147483648
; CALL: @saturate(nan) == 0
; CALL: @saturate(-1.9) == -1
function @saturate(x: f64) -> i32 {
    z = float_to_sint.i32 x
    return z
}

; CALL: @fmin(0.0, -0.0) == -0.0
; CALL: @fmin(1.0, nan) == nan
; CALL: @fmin(nan, 1.0) == nan
function @fmin(x: f32, y: f32) -> f32 {
    z = fmin x, y
    return z
}

; CALL: @fneg(nan(0x1)) == -nan(0x1)
function @fneg(x: f64) -> f64 {
    z = fneg x
    return z
}

; CALL: @checked(2, 3, 0) == 6
; CALL: @checked(256, 128, 0) traps overflow
; CALL: @checked(2, 3, 6) traps bounds
; CALL: @checked(2, 3, -1) traps bounds
; CALL: @checked(7, 1, 0) traps 300
function @checked(x: i16, y: i16, index: i16) -> i16 {
    product = smul_checked x, y, overflow
    boundscheck index, product, bounds
    is_seven = eq product, 7
    trap_if is_seven, 300
    return product
}
