; RUN: opt --passes dce
source_filename = "symbols.c"
target datalayout = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

$shared = comdat any

@0 = private unnamed_addr constant [3 x i8] c"\\\22\00", align 1
@"gr\C3\B6\C3\9Fe" = dso_local global { i8, i128 } { i8 -1, i128 2 }, section ".mine"
@"\01raw" = hidden global <{ i1, float, double }> <{ i1 true, float 0x7FF4000000000000, double -2.5e+00 }>
@tentative = common global [100 x i32] zeroinitializer, align 16
@optional = extern_weak global i8
@replaceable = weak protected global <2 x i16> splat (i16 258)
@shared = linkonce_odr global ptr getelementptr inbounds nuw ([100 x i32], ptr @tentative, i64 1, i64 -2), comdat
@own = internal thread_local(localexec) global i8 undef
@foreign = external thread_local global i32
@size = constant i64 ptrtoint (ptr getelementptr ({ i8, i32 }, ptr null, i32 1) to i64)
@outer = alias i8, getelementptr (i8, ptr @inner, i64 1)
@inner = internal alias i8, getelementptr (i8, ptr @size, i64 2)
@llvm.used = appending global [1 x ptr] [ptr @0], section "llvm.metadata"
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }, { i32, ptr, ptr } { i32 101, ptr @start, ptr @size }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 0, ptr @start, ptr null }]

define internal fastcc void @start() unnamed_addr #0 section ".text.startup" align 32 {
  ret void
}

define available_externally void @copy() #1 {
  ret void
}

attributes #0 = { noinline memory(argmem: read) "frame-pointer"="all" alignstack=16 }
attributes #1 = { alwaysinline }
; ---
; Before LLVM 18, `i128` was aligned to 8 bytes.
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
@g = global { i8, i128 } { i8 1, i128 2 }
