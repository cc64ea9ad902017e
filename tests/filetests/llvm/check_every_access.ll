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

; An integer that is added to nil is an address of its own.
define i8 @g(i64 %x) {
  %p = getelementptr i8, ptr null, i64 %x
  %r = load atomic i8, ptr %p acquire, align 1
  ret i8 %r
}
