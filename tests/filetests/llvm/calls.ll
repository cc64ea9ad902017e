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

define void @rethrow({ ptr, i32 } %x) personality ptr @twice {
  resume { ptr, i32 } %x
}

attributes #0 = { returns_twice }
!0 = !{}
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
