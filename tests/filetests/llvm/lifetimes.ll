; RUN: opt
; `first` and `second` share a slot. `outer` is alive with both, and `carried` may be with `first` on the next turn.
declare void @use(ptr)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
define void @scopes(i1 %again) {
  %outer = alloca [100 x i8]
  %first = alloca [200 x i8]
  %second = alloca [300 x i8], align 8
  %carried = alloca [400 x i8]
  %unmarked = alloca [500 x i8]
  call void @llvm.lifetime.start.p0(i64 100, ptr %outer)
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(i64 200, ptr %first)
  call void @use(ptr %first)
  call void @llvm.lifetime.end.p0(i64 200, ptr %first)
  call void @llvm.lifetime.start.p0(i64 300, ptr %second)
  call void @use(ptr %second)
  call void @llvm.lifetime.end.p0(i64 300, ptr %second)
  call void @llvm.lifetime.start.p0(i64 400, ptr %carried)
  call void @use(ptr %carried)
  br i1 %again, label %loop, label %done
done:
  call void @use(ptr %outer)
  call void @use(ptr %unmarked)
  ret void
}
;> function @scopes(v0: bool) {
;>     slot s0 [size 100, align 1]
;>     slot s1 [size 300, align 8]
;>     slot s2 [size 400, align 1]
;>     slot s3 [size 500, align 1]
;> b0:
;>     jump b1
;> b1:
;>     call @use(s1)
;>     call @use(s1)
;>     call @use(s2)
;>     branch v0, b1, b2
;> b2:
;>     call @use(s0)
;>     call @use(s3)
;>     return
;> }
;> import @use(ptr)
