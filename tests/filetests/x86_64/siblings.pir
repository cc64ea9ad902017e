; RUN: compile -O2 --target x86_64-linux-gnu
; A last call becomes a jump, unless the frame holds something that it may need.
; CHECK: <last>:
; CHECK-NEXT: jmp
; CHECK: <lending>:
; CHECK: call
; CHECK: <crowded>:
; CHECK: call
import @next(ptr) -> i32
import @many(ptr, ptr, ptr, ptr, ptr, ptr, ptr) -> i32
function @last(p: ptr) -> i32 {
    result = call @next(p)
    return result
}
function @lending() -> i32 {
    slot own [size 8, align 8]
    result = call @next(own)
    return result
}
function @crowded(p: ptr) -> i32 {
    result = call @many(p, p, p, p, p, p, p)
    return result
}
