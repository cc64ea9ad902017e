; RUN: opt --passes simplify,sink
; The call may have written memory by the time that its exception lands.
import @routine
import @work()
function @reloads(p: ptr) -> i32 {
    before = load.i32 p
    try call, pad [personality @routine, catch any]
call:
    call @work() [guarded]
    return 0
pad: [cold]
    after = load.i32 p
    change = sub after, before
    return change
}
;> function @reloads(v0: ptr) -> i32 {
;> b0:
;>     v1 = load.i32 v0
;>     try b1, b2 [personality @routine, catch any]
;> b1:
;>     call @work() [guarded]
;>     return 0
;> b2: [cold]
;>     v2 = load.i32 v0
;>     v3 = sub v2, v1
;>     return v3
;> }

; --- The calls of an inlined function land where its call would have.
; RUN: opt --passes inline-always,branches,prune
import @routine
import @work()
data @type [internal] = 0:i8
function @twice() [internal, inline always] {
    call @work()
    call @work()
    return
}
function @caller(x: i32) -> i32 {
    try call, pad(x) [personality @routine, catch @type, filter(@type), cleanup]
call:
    call @twice() [guarded]
    return 0
pad(y: i32): [cold]
    return y
}
;> function @caller(v0: i32) -> i32 {
;> b0:
;>     try b2, b1 [personality @routine, catch @type, filter(@type), cleanup]
;> b1: [cold]
;>     return v0
;> b2:
;>     call @work() [guarded]
;>     try b3, b1 [personality @routine, catch @type, filter(@type), cleanup]
;> b3:
;>     call @work() [guarded]
;>     return 0
;> }

; --- One that has a `try` itself is inlined only at a plain call, and only under the same routine.
import @routine
import @other
function @catches(work: ptr) [inline always] {
    try call, done [personality @routine, catch any]
call:
    call work() as () [guarded]
    jump done
done:
    return
}
;> function @catches(v0: ptr) [inline always] {
;> b0:
;>     try b1, b2 [personality @routine, catch any]
;> b1:
;>     call v0() as () [guarded]
;>     jump b2
;> b2:
;>     return
;> }
function @plain(work: ptr) {
    call @catches(work)
    return
}
;> function @plain(v0: ptr) {
;> b0:
;>     try b1, b2 [personality @routine, catch any]
;> b1:
;>     call v0() as () [guarded]
;>     jump b2
;> b2:
;>     return
;> }
function @guarded(work: ptr) {
    try call, done [personality @routine, cleanup]
call:
    call @catches(work) [guarded]
    jump done
done:
    return
}
;> function @guarded(v0: ptr) {
;> b0:
;>     try b1, b2 [personality @routine, cleanup]
;> b1:
;>     call @catches(v0) [guarded]
;>     jump b2
;> b2:
;>     return
;> }
function @foreign(work: ptr) {
    try call, done [personality @other, cleanup]
call:
    call work() as () [guarded]
    call @catches(work)
    jump done
done:
    return
}
;> function @foreign(v0: ptr) {
;> b0:
;>     try b1, b2 [personality @other, cleanup]
;> b1:
;>     call v0() as () [guarded]
;>     call @catches(v0)
;>     jump b2
;> b2:
;>     return
;> }
