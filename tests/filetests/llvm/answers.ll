; A branch that a literal, `llvm.is.constant` or `llvm.objectsize` decides is gone before any pass, since
; what it guards may not link.
; RUN: compile -O0 --target x86_64-linux-gnu --emit asm
; CHECK-NOT: missing
; CHECK: present
; CHECK-NOT: missing
declare void @missing()
declare void @present()

define void @f(i32 %x, ptr %p) {
  %is_constant = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %is_constant, label %never, label %as_int
as_int:
  %int = zext i1 %is_constant to i32
  %is_variable = icmp eq i32 %int, 0
  br i1 %is_variable, label %sized, label %never
sized:
  %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  %is_short = icmp ult i64 %size, 16
  br i1 %is_short, label %never, label %always
never:
  call void @missing()
  ret void
always:
  call void @present()
  ret void
}

define void @literal() {
  br i1 false, label %never, label %always
never:
  call void @missing()
  br label %always
always:
  ret void
}
; ---
; Other branches of such a function stay, and the edge that is taken keeps its arguments.
; RUN: opt
; CALL: @f(5) == 6
; CALL: @f(-5) == 0
define i32 @f(i32 %x) {
entry:
  %is_negative = icmp slt i32 %x, 0
  br i1 %is_negative, label %done, label %ask
ask:
  %next = add i32 %x, 1
  %is_constant = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %is_constant, label %never, label %done
never:
  br label %done
done:
  %result = phi i32 [ 0, %entry ], [ %next, %ask ], [ -1, %never ]
  ret i32 %result
}
; CHECK: function @f
