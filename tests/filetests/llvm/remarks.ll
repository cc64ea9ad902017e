; RUN: opt --passes O1 --check-every-access --remarks
define i32 @twice(ptr %p) {
  %first = load volatile i32, ptr %p ; REMARK: nil check kept
  %second = load volatile i32, ptr %p ; REMARK: nil check removed: the pointer was checked on line 3
  ret i32 %second
}
