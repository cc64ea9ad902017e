; RUN: opt
; A field is a member of its type's family, through whatever struct it is reached. `char` is class 0, and so is
; a type under another root.
define void @stores(ptr %p) {
  store i32 1, ptr %p, !tbaa !10
  store i32 2, ptr %p, !tbaa !11
  store i32 3, ptr %p, !tbaa !12
  store i32 4, ptr %p, !tbaa !13
  store i64 5, ptr %p, !tbaa !14
  store i8 6, ptr %p, !tbaa !15
  store i32 7, ptr %p, !tbaa !16
  ret void
}
;> function @stores(v0: ptr) {
;> b0:
;>     store v0, 1:i32 [class 1]
;>     store v0, 2:i32 [class 65537]
;>     store v0, 3:i32 [class 131073]
;>     store v0, 4:i32 [class 131073]
;>     store v0, 5:i64 [class 196610]
;>     store v0, 6:i8
;>     store v0, 7:i32
;>     return
;> }
!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"long", !1, i64 0}
!4 = !{!"inner", !2, i64 0, !2, i64 4}
!5 = !{!"outer", !3, i64 0, !4, i64 8}
!6 = !{!"another root"}
!7 = !{!"omnipotent char", !6, i64 0}
!8 = !{!"int", !7, i64 0}
!10 = !{!2, !2, i64 0}
!11 = !{!4, !2, i64 0}
!12 = !{!4, !2, i64 4}
!13 = !{!5, !2, i64 12}
!14 = !{!5, !3, i64 0}
!15 = !{!1, !1, i64 0}
!16 = !{!8, !8, i64 0}
