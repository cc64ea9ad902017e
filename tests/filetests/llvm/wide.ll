; A signed field of 20 bits that straddles two limbs of an `i136`, as clang sets and gets it.
; CALL: @set_and_get(-5) == -5
; CALL: @set_and_get(524288) == -524288
; CALL: @byte_after_set(0, 14) == 15
; CALL: @byte_after_set(0, 16) == 0
; CALL: @byte_after_set(-1, 16) == 255
; CALL: @byte_after_set(0, 17) == 7
@record = global <{ [17 x i8], i8 }> <{ [17 x i8] zeroinitializer, i8 7 }>

define void @set(i32 %x) {
  store i136 -1, ptr @record
  %old = load volatile i136, ptr @record
  %wide = zext i32 %x to i136
  %field = and i136 %wide, 1048575
  %placed = shl i136 %field, 116
  %cleared = and i136 %old, 83076749736557242056487941267521535
  %new = or i136 %cleared, %placed
  store i136 %new, ptr @record
  ret void
}

define i32 @set_and_get(i32 %x) {
  call void @set(i32 %x)
  %all = load i136, ptr @record
  %field = ashr i136 %all, 116
  %result = trunc i136 %field to i32
  ret i32 %result
}

define i32 @byte_after_set(i32 %x, i64 %index) {
  call void @set(i32 %x)
  %place = getelementptr i8, ptr @record, i64 %index
  %byte = load i8, ptr %place
  %result = zext i8 %byte to i32
  ret i32 %result
}
