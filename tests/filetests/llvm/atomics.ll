; CALL: @updates(5) == -2
define i32 @updates(i32 %x) {
  %p = alloca i32
  store atomic i32 %x, ptr %p release, align 4
  atomicrmw sub ptr %p, i32 8 monotonic, align 4
  atomicrmw max ptr %p, i32 6 acquire, align 4
  atomicrmw volatile umin ptr %p, i32 -1 syncscope("singlethread") seq_cst, align 4
  fence acq_rel
  atomicrmw uinc_wrap ptr %p, i32 9 monotonic, align 4
  atomicrmw nand ptr %p, i32 9 monotonic, align 4
  %r = load atomic i32, ptr %p seq_cst, align 4
  ret i32 %r
}

; CALL: @count_down(0) == 9
; CALL: @count_down(9) == 8
; CALL: @count_down(10) == 9
define i8 @count_down(i8 %x) {
  %p = alloca i8
  store i8 %x, ptr %p
  atomicrmw udec_wrap ptr %p, i8 9 monotonic, align 1
  %r = load i8, ptr %p
  ret i8 %r
}

; The loop splits its block, and the phi must follow.
; CALL: @floats(1.5) == 5.0
define double @floats(double %x) {
entry:
  %p = alloca double
  store atomic double %x, ptr %p unordered, align 8
  %old = atomicrmw fadd ptr %p, double 2.0 acq_rel, align 8
  br label %next
next:
  %a = phi double [ %old, %entry ]
  %b = atomicrmw xchg ptr %p, double 0.0 seq_cst, align 8
  %r = fadd double %a, %b
  ret double %r
}

; CALL: @exchange(7) == 9
; CALL: @exchange(8) == -7
define i16 @exchange(i16 %x) {
  %p = alloca i16
  store i16 7, ptr %p
  %pair = cmpxchg weak ptr %p, i16 %x, i16 9 release acquire, align 2
  %old = extractvalue { i16, i1 } %pair, 0
  %won = extractvalue { i16, i1 } %pair, 1
  %now = load i16, ptr %p
  %negated = sub i16 0, %old
  %r = select i1 %won, i16 %now, i16 %negated
  ret i16 %r
}
