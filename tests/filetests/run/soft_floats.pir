; The floats that every machine has.

; CALL: @third(1.0) == 0.3333333333333333333333333333333333
; CALL: @third(-inf) == -inf
function @third(x: f32) -> f128 {
    wide = fconvert.f128 x
    third = fdiv wide, 3.0
    return third
}

; Just past a tie, which an f64 on the way would make a tie.
; CALL: @halve(1.00048828125000000000000000001) == 1.001
; CALL: @halve(1.00048828125) == 1.0
; CALL: @halve(-1e4000) == -inf
; CALL: @halve(1e-4000) == 0.0
function @halve(x: f128) -> f16 {
    half = fconvert.f16 x
    return half
}

; CALL: @fused(255.0, 257.0, -65504.0) == 31.0
function @fused(x: f16, y: f16, z: f16) -> f16 {
    result = fma x, y, z
    return result
}

; CALL: @root(2.0) == 1.414213562373095048801688724209698
; CALL: @root(-0.0) == -0.0
; CALL: @root(-1.0) == nan
function @root(x: f128) -> f128 {
    root = fsqrt x
    return root
}

; CALL: @clamp(1e39) == 170141183460469231731687303715884105727
; CALL: @clamp(-9007199254740993.5) == -9007199254740993
; CALL: @clamp(nan) == 0
function @clamp(x: f128) -> i128 {
    number = float_to_sint.i128 x
    return number
}

; CALL: @bits(-1.0) == 0xbfff8000000000000000
; CALL: @bits(nan(0x1)) == 0x7fff8000000000000001
function @bits(x: f80) -> i128 fast [internal] {
    bits = bitcast.i128 x
    return bits
}

; CALL: @parts(0.1) == 0xbc5999999999999a3fb999999999999a
function @parts(x: ibm128) -> i128 fast [internal] {
    bits = bitcast.i128 x
    return bits
}
