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
function @plain(work: ptr) {
    call @catches(work)
    return
}
function @guarded(work: ptr) {
    try call, done [personality @routine, cleanup]
call:
    call @catches(work) [guarded]
    jump done
done:
    return
}
function @foreign(work: ptr) {
    try call, done [personality @other, cleanup]
call:
    call work() as () [guarded]
    call @catches(work)
    jump done
done:
    return
}
