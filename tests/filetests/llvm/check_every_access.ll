; RUN: opt --check-every-access --passes dce
; The check is on the pointer under all `getelementptr`s, even one that is defined further down.
define i32 @f(ptr %p, i64 %x) {
  br label %first
second:
  %c = getelementptr inbounds i8, ptr %b, i64 4
  %r = load i32, ptr %c
  ret i32 %r
first:
  %a = getelementptr inbounds { i64, [9 x i32] }, ptr %p, i64 0, i32 1
  %b = getelementptr inbounds [9 x i32], ptr %a, i64 0, i64 %x
  store i32 1, ptr %b
  br label %second
}
;> function @f(v0: ptr, v1: i64) -> i32 {
;> b0:
;>     jump b2
;> b1:
;>     v2 = nilcheck v0, nil
;>     v3 = offset v2, v7
;>     v4 = offset v3, 4
;>     v5 = load.i32 v4
;>     return v5
;> b2:
;>     v6 = shl v1, 2
;>     v7 = add v6, 8
;>     v8 = nilcheck v0, nil
;>     v9 = offset v8, v6 [inbounds]
;>     v10 = offset v9, 8 [inbounds]
;>     store v10, 1:i32
;>     jump b1
;> }

; An integer that is added to nil is an address of its own.
define i8 @g(i64 %x) {
  %p = getelementptr i8, ptr null, i64 %x
  %r = load atomic i8, ptr %p acquire, align 1
  ret i8 %r
}
;> function @g(v0: i64) -> i8 {
;> b0:
;>     v1 = offset nil, v0
;>     v2 = nilcheck v1, nil
;>     v3 = atomic_load.i8 v2 [acquire]
;>     return v3
;> }
