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
;> function @start() [internal, inline never, section ".text.startup", align 32] {
;> b0:
;>     return
;> }

define available_externally void @copy() #1 {
  ret void
}
;> function @copy() [elsewhere, inline always] {
;> b0:
;>     return
;> }

attributes #0 = { noinline memory(argmem: read) "frame-pointer"="all" alignstack=16 }
attributes #1 = { alwaysinline }
;> data @.unnamed.0 [private, retained] = "\\\"\0"
;> data @größe [local, mutable, section ".mine", align 16] = "\xff\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x02\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
;> data @raw [hidden, mutable] = "\x01\0\0\xa0\x7f\0\0\0\0\0\0\x04\xc0"
;> data @tentative [common, mutable, align 16] = zeros 400
;> import @optional [weak]
;> data @replaceable [weak, protected, mutable, align 4] = "\x02\x01\x02\x01"
;> data @shared [odr, discardable, mutable, comdat "shared", align 8] = @tentative + 392
;> data @own [internal, mutable, thread_local local_exec] = zeros 1
;> import @foreign [thread_local general_dynamic]
;> data @size [align 8] = "\x08\0\0\0\0\0\0\0"
;> alias @outer = @size + 3
;> alias @inner [internal] = @size + 2
;>
;> constructor @start
;> constructor @start [priority 101]
;> destructor @start [priority 0]
; ---
; Before LLVM 18, `i128` was aligned to 8 bytes.
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
@g = global { i8, i128 } { i8 1, i128 2 }
;> data @g [mutable, align 8] = "\x01\0\0\0\0\0\0\0\x02\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
