; What riscv64 does in one instruction.
; RUN: compile -O2 --target riscv64-linux-gnu

; CALL: @guarded(2, 8) == 4
; CHECK: <guarded>:
; CHECK: bgeu a0, a1
function @guarded(x: i64, y: i64) -> i64 {
    below = ult x, y
    branch below, yes, no
yes:
    z = udiv_unchecked y, x
    return z
no:
    return 0
}

; CALL: @word(0x7fffffff, 1) == -2147483648
; CHECK: <word>:
; CHECK: addw a0, a0, a1
; CHECK-NEXT: ret
function @word(x: i32, y: i32) -> i64 {
    s = add x, y
    z = sext.i64 s
    return z
}

; --- Zba and Zbb.
; RUN: compile -O2 --target riscv64-linux-gnu --cpu rva22u64

; CALL: @element(1, 2) == 17
; CHECK: <element>:
; CHECK: sh3add a0, a1, a0
function @element(x: i64, y: i64) -> i64 {
    s = shl y, 3
    z = add x, s
    return z
}

; CALL: @ones(0x70, 0) == 3
; CHECK: <ones>:
; CHECK: cpop a0, a0
function @ones(x: i64, y: i64) -> i64 {
    z = popcnt x
    return z
}

; CALL: @least(-1, 2) == -1
; CHECK: <least>:
; CHECK: min a0, a0, a1
function @least(x: i64, y: i64) -> i64 {
    less = slt x, y
    z = select less, x, y
    return z
}
