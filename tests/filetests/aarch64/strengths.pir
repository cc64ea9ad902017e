; What arm64 does in one instruction.
; RUN: compile -O2 --target aarch64-linux-gnu

; CALL: @shifted(1, -16) == 3
; CHECK: <shifted>:
; CHECK: sub x0, x0, x1, asr #3
function @shifted(x: i64, y: i64) -> i64 {
    s = sshr y, 3
    z = sub x, s
    return z
}

; CALL: @extended(1, -2) == -7
; CHECK: <extended>:
; CHECK: add x0, x0, w1, sxtw #2
function @extended(x: i64, y: i32) -> i64 {
    w = sext.i64 y
    s = shl w, 2
    z = add x, s
    return z
}

; CALL: @pattern(0xffff, 0) == 0xff0
; CHECK: <pattern>:
; CHECK: and x0, x0, #0xff00ff00ff00ff0
function @pattern(x: i64, y: i64) -> i64 {
    z = and x, 0x0ff00ff00ff00ff0
    return z
}

; CALL: @field(0xffff, 0) == 31
; CHECK: <field>:
; CHECK: ubfx w0, w0, #7, #5
function @field(x: i32, y: i32) -> i32 {
    s = ushr x, 7
    z = and s, 31
    return z
}

; CALL: @accumulate(2, 3, 4) == 10
; CHECK: <accumulate>:
; CHECK: madd x0, x0, x1, x2
function @accumulate(x: i64, y: i64, s: i64) -> i64 {
    p = mul x, y
    z = add s, p
    return z
}

; CALL: @magnitude(-4, 0) == 4
; CHECK: <magnitude>:
; CHECK: cneg
function @magnitude(x: i64, y: i64) -> i64 {
    below = slt x, 0
    n = neg x
    z = select below, n, x
    return z
}

; CALL: @left(0x12345678, 0) == 0x34567812
; CHECK: <left>:
; CHECK: ror w0, w0, #0x18
function @left(x: i32, y: i32) -> i32 {
    z = rotl x, 8
    return z
}

; CALL: @tests(2, 32) == 16
; CHECK: <tests>:
; CHECK: cb
; CHECK: tb
function @tests(x: i64, y: i64) -> i64 {
    none = eq x, 0
    branch none, zero, more
more:
    bit = and y, 32
    set = ne bit, 0
    branch set, one, zero
one:
    z = udiv_unchecked y, x
    return z
zero:
    return 0
}

; CALL: @rounded(2.5, -0.5) == 1.0
; CHECK: <rounded>:
; CHECK: frintn
; CHECK: frintm
function @rounded(x: f64, y: f64) -> f64 {
    n = fnearest x
    z = ffloor y
    s = fadd n, z
    return s
}

; CALL: @lesser(nan, 2.0) == 2.0
; CHECK: <lesser>:
; CHECK: fmin 
; CHECK: fmin 
; CHECK: fminnm
function @lesser(x: f64, y: f64) -> f64 {
    z = fminnum x, y
    return z
}
