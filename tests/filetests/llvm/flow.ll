; Blocks in any order, values used before their definition, and phis that swap.
; CALL: @fibonacci(10) == 55
define i32 @fibonacci(i32 %x) {
  br label %test
done:
  ret i32 %a
step:
  %sum = add nsw i32 %a, %b
  %less = add i32 %n, -1
  br label %test
test:
  %a = phi i32 [ 0, %0 ], [ %b, %step ]
  %b = phi i32 [ %sum, %step ], [ 1, %0 ]
  %n = phi i32 [ %x, %0 ], [ %less, %step ]
  %"is zero" = icmp eq i32 %n, 0
  br i1 %"is zero", label %done, label %step
dead:
  %self = add i32 %self, 1
  br label %dead
}

; Unnamed parameters, blocks and results take the next number.
; CALL: @numbered(4) == 25
define i32 @numbered(i32) {
  add i32 %0, 1
  br label %3
  mul i32 %2, %2
  ret i32 %4
}

; A phi's constants may take instructions, which belong in the block that they come from.
; CALL: @constants(0) == 37
; CALL: @constants(1) == 21
@bytes = constant [3 x i8] c"\0A\14\1E"
define i8 @constants(i32 %x) {
entry:
  switch i32 %x, label %other [
    i32 0, label %join
    i32 5, label %join
  ]
join:
  %p = phi ptr [ getelementptr (i8, ptr @bytes, i64 2), %entry ], [ getelementptr (i8, ptr @bytes, i64 2), %entry ], [ getelementptr inbounds ([3 x i8], ptr @bytes, i64 0, i64 1), %other ]
  %wide = phi i128 [ 129127208515966861312, %entry ], [ 129127208515966861312, %entry ], [ 18446744073709551616, %other ]
  %byte = load i8, ptr %p
  %high = lshr i128 %wide, 64
  %low = trunc i128 %high to i8
  %r = add i8 %byte, %low
  ret i8 %r
other:
  br label %join
}

; CALL: @odd_switch(-1) == 1
; CALL: @odd_switch(7) == 1
; CALL: @odd_switch(2) == 2
; CALL: @odd_switch(-6) == 3
; CALL: @odd_switch(1) == 0
define i32 @odd_switch(i64 %x) {
  %narrow = trunc i64 %x to i3
  switch i3 %narrow, label %wide [ i3 -1, label %one ]
wide:
  %long = sext i64 %x to i128
  switch i128 %long, label %none [ i128 2, label %two  i128 -6, label %three ]
none:
  ret i32 0
one:
  ret i32 1
two:
  ret i32 2
three:
  ret i32 3
}

; Several `indirectbr`s share one dispatch, which carries the phis of all their targets.
; CALL: @computed(0) == 11
; CALL: @computed(1) == 20
@labels = constant [2 x ptr] [ptr blockaddress(@computed, %first), ptr blockaddress(@computed, %second)]
define i32 @computed(i64 %x) {
entry:
  %slot = getelementptr [2 x ptr], ptr @labels, i64 0, i64 %x
  %target = load ptr, ptr %slot
  indirectbr ptr %target, [label %first, label %second, label %second]
first:
  %a = phi i32 [ 10, %entry ]
  %next = add i32 %a, 1
  indirectbr ptr blockaddress(@computed, %second), [label %second]
second:
  %b = phi i32 [ 20, %entry ], [ 20, %entry ], [ %next, %first ]
  ret i32 %b
}

; CALL: @stops(0) == 1
; CALL: @stops(1) traps abort
define i32 @stops(i32 %x) {
  %bad = icmp ne i32 %x, 0
  br i1 %bad, label %trap, label %fine
trap:
  call void @llvm.trap()
  br label %fine
fine:
  %r = phi i32 [ 1, %0 ], [ 2, %trap ]
  ret i32 %r
}
