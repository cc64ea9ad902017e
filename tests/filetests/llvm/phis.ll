; Phis become block parameters, and `>` becomes `<` with its operands swapped.
; RUN: opt
; CALL: @triangle(4) == 10
define i32 @triangle(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %total = add nsw i32 %sum, %i
  %next = add nuw i32 %i, 1
  %is_done = icmp sgt i32 %next, %n
  br i1 %is_done, label %done, label %loop
done:
  ret i32 %total
}
;> function @triangle(v0: i32) -> i32 {
;> b0:
;>     jump b1(1, 0)
;> b1(v1: i32, v2: i32):
;>     v3 = add v2, v1
;>     v4 = add v1, 1
;>     v5 = slt v0, v4
;>     branch v5, b2, b1(v4, v3)
;> b2:
;>     return v3
;> }
