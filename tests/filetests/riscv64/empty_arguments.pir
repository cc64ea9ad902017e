; An argument of no size is ignored, however it is aligned. The tests against GCC cannot check that here.
; RUN: compile -O2 --target riscv64-linux-gnu
; CHECK: <send>:
; CHECK: li a1, 0x2a
; CHECK: <receive>:
; CHECK-NOT: andi
; CHECK: ret
type empty = [0 x i128]
import @take(i64, ...)
function @send() {
    nothing = make.empty
    call @take(1, nothing, 42:i64)
    return
}

function @receive(list: ptr) -> i64 {
    nothing = va_arg.empty list
    next = va_arg.i64 list
    return next
}
