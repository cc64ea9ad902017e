; What `--cpu` adds on x86-64.
; RUN: compile -O2 --target x86_64-linux-gnu --cpu x86-64-v2

; CALL: @ones(0x70, 0) == 3
; CHECK: <ones>:
; CHECK: popcnt rax, rdi
function @ones(x: i64, y: i64) -> i64 {
    z = popcnt x
    return z
}

; CALL: @down(-0.5, 0.0) == -1.0
; CHECK: <down>:
; CHECK: roundsd
function @down(x: f64, y: f64) -> f64 {
    z = ffloor x
    return z
}

; ---
; RUN: compile -O2 --target x86_64-linux-gnu --cpu x86-64-v3

; CALL: @zeros(1, 0) == 63
; CHECK: <zeros>:
; CHECK: lzcnt rax, rdi
function @zeros(x: i64, y: i64) -> i64 {
    z = clz x
    return z
}

; CALL: @clear(7, 2) == 5
; CHECK: <clear>:
; CHECK: andn rax, rsi, rdi
function @clear(x: i64, y: i64) -> i64 {
    m = not y
    z = and x, m
    return z
}

; CALL: @shift(1, 65) == 2
; CHECK: <shift>:
; CHECK: shlx rax, rdi, rsi
function @shift(x: i64, y: i64) -> i64 {
    z = shl x, y
    return z
}

; CALL: @fused(2.0, 3.0) == 9.0
; CHECK: <fused>:
; CHECK: vfmadd213sd
function @fused(x: f64, y: f64) -> f64 {
    z = fma x, y, y
    return z
}
