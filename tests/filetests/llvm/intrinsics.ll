@one = private constant [4 x i8] c"one\00"
@two = private constant [4 x i8] c"two\00"
@table = private unnamed_addr constant [2 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @one to i64), i64 ptrtoint (ptr @table to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @two to i64), i64 ptrtoint (ptr @table to i64)) to i32)], align 4

; CALL: @relative(0) == 111
; CALL: @relative(4) == 116
define i8 @relative(i32 %x) {
  %p = call ptr @llvm.load.relative.i32(ptr @table, i32 %x)
  %r = load i8, ptr %p
  ret i8 %r
}

; CALL: @bulk(2) == 0x07076e6f
define i32 @bulk(i32 %x) {
  %top = call ptr @llvm.stacksave.p0()
  %p = alloca i16, i32 %x, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %p)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 4) ]
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 7, i64 4, i1 false)
  tail call void @llvm.memcpy.p0.p0.i32(ptr noundef captures(none) %p, ptr @one, i32 %x, i1 true) nounwind
  %r = load volatile i32, ptr %p
  call void @llvm.stackrestore.p0(ptr %top)
  ret i32 %r
}

; CALL: @unknown(3) == -1
define i64 @unknown(i64 %x) {
  %p = inttoptr i64 %x to ptr
  %most = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  %least = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 true, i1 false)
  %known = call i1 @llvm.is.constant.i64(i64 %x)
  %r = select i1 %known, i64 %least, i64 %most
  ret i64 %r
}

; CALL: @math(7.5) == 7.0
define double @math(double %x) {
  %rest = frem double %x, 2.0
  %power = call double @llvm.pow.f64(double 2.0, double 2.0)
  %parts = call { double, i32 } @llvm.frexp.f64.i32(double %power)
  %exponent = extractvalue { double, i32 } %parts, 1
  %e = sitofp i32 %exponent to double
  %sum = call double @llvm.fmuladd.f64(double %rest, double %e, double 3.0)
  %r = call nnan double @llvm.floor.f64(double %sum)
  ret double %r
}

; CALL: @empty_assembly(-2) == 4294967294
define i64 @empty_assembly(i32 %x) {
  call void asm sideeffect "", "~{memory},~{dirflag}"()
  %pair = call { i32, i32 } asm "", "=r,=r,r,1,~{flags}"(i32 5, i32 %x)
  %same = extractvalue { i32, i32 } %pair, 1
  %r = zext i32 %same to i64
  ret i64 %r
}

@counter = internal thread_local(initialexec) global i32 40

; CALL: @thread(2) == 42
define i32 @thread(i32 %x) {
  %p = call align 4 ptr @llvm.threadlocal.address.p0(ptr align 4 @counter)
  %n = load i32, ptr %p
  %r = add i32 %n, %x
  ret i32 %r
}

define internal i64 @second(i32 %count, ...) {
  %list = alloca [32 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  %first = va_arg ptr %list, i32
  %r = va_arg ptr %list, i64
  call void @llvm.va_end.p0(ptr %list)
  ret i64 %r
}

; CALL: @variadic(9) == 9
define i64 @variadic(i64 %x) {
  %r = call i64 (i32, ...) @second(i32 2, i32 1, i64 %x)
  ret i64 %r
}
