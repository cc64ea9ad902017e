; RUN: opt --passes dce
; Positions, in the presence of debug records and intrinsics.
define i32 @f(i32 %x) !dbg !3 {
    #dbg_value(i32 %x, !9, !DIExpression(DW_OP_plus_uconst, 1), !4)
  call void @llvm.dbg.value(metadata i32 %x, metadata !9, metadata !DIExpression()), !dbg !4
  %a = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 3), !dbg !4
  %b = add i32 %a, 1, !dbg !7
  br label %next, !dbg !5
next:
  ret i32 %b, !dbg !DILocation(line: 9, scope: !3)
}
;> function @f(v0: i32) -> i32 [source "file: f" at f0:1] {
;>     scope k0 [inlined "file: f" at f0:1, at f0:2:12]
;>     variable x0 = "x": d0 at f0:1 [parameter 1]
;> b0:
;>     unbind 0, 4, x0
;>     bind v0, 0, x0
;>     v1 = rotl v0, 3 [at f0:2:12]
;>     v2 = add v1, 1 [at f0:0:0]
;>     jump b1 [at f1:30:1 in k0]
;> b1:
;>     return v2 [at f0:9:0]
;> }

declare !dbg !3 void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!1 = !DIFile(filename: "caf\C3\A9.c", directory: "/(src")
!2 = !DIFile(filename: "other.h", directory: "/src")
!3 = distinct !DISubprogram(name: "file: f", flags: DIFlagPrototyped | DIFlagAllCallsDescribed, file: !1, line: 1)
!4 = !DILocation(line: 2, column: 12, scope: !3)
!5 = distinct !DILocation(line: 30, column: 1, scope: !6, inlinedAt: !4)
!6 = !DILexicalBlockFile(scope: !3, file: !2, discriminator: 0)
!7 = !DILocation(line: 0, scope: !3)
!9 = !DILocalVariable(name: "x", arg: 1, scope: !3, file: !1, line: 1, type: !10)
!10 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
;> file f0 = "café.c"
;> file f1 = "other.h"
;> source_type d0 = signed "int" [size 4]
; ---
; A block is cold if it calls a cold function, or if every edge to it is rare.
declare void @complain() cold

define void @f(i1 %x, i64 %y) {
  br i1 %x, label %weighed, label %next, !prof !0
weighed:
  ret void
next:
  %likely = call i64 @llvm.expect.i64(i64 %y, i64 1)
  %holds = icmp ne i64 %likely, 0
  br i1 %holds, label %usual, label %unexpected
unexpected:
  br label %usual
usual:
  br i1 %x, label %calls, label %shared, !prof !1
calls:
  call void @complain()
  br label %shared
shared:
  ret void
}
;> function @f(v0: bool, v1: i64) {
;> b0:
;>     branch v0, b1, b2
;> b1: [cold]
;>     return
;> b2:
;>     v2 = ne v1, 0
;>     branch v2, b4, b3
;> b3: [cold]
;>     jump b4
;> b4:
;>     branch v0, b5, b6
;> b5: [cold]
;>     call @complain()
;>     jump b6
;> b6:
;>     return
;> }

!0 = !{!"branch_weights", !"expected", i32 1, i32 2000}
!1 = !{!"branch_weights", i32 -2147483648, i32 1}
;> import @complain()
