; The code of the smallest functions.
; RUN: compile -O2 --target x86_64-linux-gnu

; An index goes into the address, and the load into its user.
; CALL: @add_element(5, @pair, 1) == 25
data @pair [align 4] = 10:i32, 20:i32
function @add_element(x: i32, array: ptr, index: i64) -> i32 {
    distance = shl index, 2
    address = offset array, distance
    element = load.i32 address
    sum = add x, element
    return sum
}
;> <add_element>:
;>     mov rax, rdi
;>     add eax, dword ptr [rsi + 4*rdx]
;>     ret

; CALL: @least(-1, 2) == -1
function @least(x: i64, y: i64) -> i64 {
    is_less = slt x, y
    least = select is_less, x, y
    return least
}
;> <least>:
;>     cmp rdi, rsi
;>     mov rax, rsi
;>     cmovl rax, rdi
;>     ret

; --- A faulting nil check costs no instruction.
; RUN: compile -O2 --target x86_64-linux-gnu --nil-checks faulting
; CHECK: <second>:
; CHECK-NOT: test
; CHECK: [rdi + 0x8]
; CHECK-NOT: ud2
function @second(record: ptr) -> i64 {
    checked = nilcheck record, nil
    address = offset checked, 8 [inbounds]
    field = load.i64 address
    return field
}
