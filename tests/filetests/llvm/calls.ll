; RUN: opt --passes dce
%big = type { [5 x i64] }

declare signext i8 @narrow(i16 zeroext, i1 signext, i24 signext, i64 signext)
declare void @memory(ptr sret(%big), ptr byval(%big) align 16)
declare { <2 x float>, double } @groups([2 x i64])
declare i32 @_setjmp(ptr)
declare ptr @twice() #0

; The first call leaves the extensions to the declaration. `nonnull` counts only with `noundef`.
define zeroext i1 @f(i24 %x, ptr noundef nonnull %p, ptr nonnull %q) {
  %a = call i8 @narrow(i16 1, i1 true, i24 %x, i64 2)
  call void @memory(ptr dead_on_unwind writable sret(%big) align 8 %p, ptr noundef byval(%big) align 16 %q)
  %b = notail call { <2 x float>, double } @groups([2 x i64] [i64 1, i64 2])
  %c = call range(i32 0, 2) i32 @_setjmp(ptr %p)
  %d = call noundef nonnull ptr @twice()
  %e = load ptr, ptr %d, align 8, !nonnull !0, !noundef !0
  %g = load ptr, ptr %d, align 8, !nonnull !0
  call void (ptr, ...) %e(ptr %g, double 1.0)
  ret i1 false
}
;> function @f(v0: i32, v1: ptr nonnil, v2: ptr) -> bool zeroext {
;> b0:
;>     v3 = and v0, 16777215
;>     v4 = zext.i8 true
;>     v5 = shl v4, 7
;>     v6 = sshr v5, 7
;>     v7 = shl v3, 8
;>     v8 = sshr v7, 8
;>     v9 = call @narrow(1, v6, v8, 2)
;>     call @memory(v1, v2)
;>     v10 = make.t0 1, 2
;>     v11 = call @groups(v10)
;>     v12 = call @_setjmp(v1)
;>     v13 = call @twice() [nonnil]
;>     v14 = load.ptr v13 [nonnil]
;>     v15 = load.ptr v13
;>     call v14(v15, 1.0) as (ptr, ..., f64)
;>     return false
;> }

define void @rethrow({ ptr, i32 } %x) personality ptr @twice {
  resume { ptr, i32 } %x
}
;> function @rethrow(v0: t3 group) {
;> b0:
;>     v1 = extract v0, 0
;>     resume v1
;> }

attributes #0 = { returns_twice }
!0 = !{}
;> type t0 = [2 x i64]
;> type t1 = {f32x4, f64}
;> type t2 = {f64, f64}
;> type t3 = {ptr, i32}
;>
;> import @narrow(i16 zeroext, i8 signext, i32 signext, i64) -> i8 signext
;> import @memory(ptr result, ptr byvalue(40, 16))
;> import @groups(t0 group) -> t2 group
;> import @_setjmp(ptr) -> i32 returns_twice
;> import @twice() -> ptr returns_twice
; ---
; LLVM 14's typed pointers and constant expressions.
%node = type { %node*, i32 (i8*, ...)*, [2 x i32] }

@list = global %node { %node* @list, i32 (i8*, ...)* bitcast (void ()* @old to i32 (i8*, ...)*), [2 x i32] zeroinitializer }

declare void @old()

define i64 @f(%node** %x) {
  %a = load %node*, %node** %x
  %b = bitcast %node* %a to i8*
  %c = call i32 bitcast (void ()* @old to i32 (i8*)*)(i8* %b)
  store i32 %c, i32* getelementptr inbounds (%node, %node* @list, i64 0, i32 2, i64 1)
  ret i64 select (i1 icmp ult (i64 ptrtoint (%node* @list to i64), i64 9), i64 1, i64 2)
}
;> function @f(v0: ptr) -> i64 {
;> b0:
;>     v1 = load.ptr v0
;>     v2 = call @old(v1)
;>     v3 = offset @list, 20 [inbounds]
;>     store v3, v2
;>     v4 = bitcast.i64 @list
;>     v5 = ult v4, 9
;>     v6 = select v5, 1:i64, 2
;>     return v6
;> }
;> data @list [mutable, align 8] =
;>     @list,
;>     @old,
;>     zeros 8
;> import @old(ptr) -> i32
