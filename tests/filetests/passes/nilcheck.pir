; RUN: opt --passes nilcheck,dce,branches
; None of these needs a check.
; CHECK-NOT: nilcheck
import @find() -> ptr
import @use(ptr)

function @known(marked: ptr nonnil) {
    slot s [size 8, align 8]
    a = nilcheck s, nil
    b = nilcheck @use, nil
    c = nilcheck marked, nil
    found = call @find() [nonnil]
    field = offset found, 8 [inbounds]
    d = nilcheck field, nil
    return
}
;> function @known(v0: ptr nonnil) {
;> b0:
;>     v1 = call @find() [nonnil]
;>     return
;> }

function @after_branch(p: ptr) -> bool {
start:
    is_nil = eq p, nil
    branch is_nil, none, some
some:
    q = nilcheck p, nil
    again = ne p, nil
    return again
none:
    return false
}
;> function @after_branch(v0: ptr) -> bool {
;> b0:
;>     v1 = eq v0, nil
;>     branch v1, b2, b1
;> b1:
;>     return true
;> b2:
;>     return false
;> }

function @joined(p: ptr) {
start:
    is_set = ne p, nil
    branch is_set, join(p), join(@use)
join(q: ptr):
    r = nilcheck q, nil
    call @use(r)
    return
}
;> function @joined(v0: ptr) {
;> b0:
;>     v1 = ne v0, nil
;>     branch v1, b1(v0), b1(@use)
;> b1(v2: ptr):
;>     call @use(v2)
;>     return
;> }

function @list(first: ptr) {
start:
    any = ne first, nil
    branch any, body(first), done
body(p: ptr):
    q = nilcheck p, nil
    next = load.ptr q
    more = ne next, nil
    branch more, body(next), done
done:
    return
}
;> function @list(v0: ptr) {
;> b0:
;>     v1 = ne v0, nil
;>     branch v1, b1(v0), b2
;> b1(v2: ptr):
;>     v3 = load.ptr v2
;>     v4 = ne v3, nil
;>     branch v4, b1(v3), b2
;> b2:
;>     return
;> }

function @nested_loops(start: ptr nonnil, c: bool) {
entry:
    jump outer(start)
outer(row: ptr):
    jump inner(row)
inner(p: ptr):
    q = nilcheck p, nil
    store q, 0:i8
    next = offset p, 1 [inbounds]
    branch c, inner(next), outer(next)
}
;> function @nested_loops(v0: ptr nonnil, v1: bool) {
;> b0:
;>     jump b2(v0)
;> b1:
;>     jump b2(v3)
;> b2(v2: ptr):
;>     store v2, 0:i8
;>     v3 = offset v2, 1 [inbounds]
;>     branch v1, b2(v3), b1
;> }

; ---
; Each check here that has a number as its code must stay.
; CHECK: 301
; CHECK: 302
; CHECK: 303
; CHECK: 304
; CHECK: 305
; CHECK: 306
; CHECK: 307
; CHECK: 308
; CHECK: 309
import @optional [weak]
import @record(bool)

function @repeated(p: ptr) -> i32 {
    a = nilcheck p, 301
    b = nilcheck p, nil
    v = load.i32 b
    return v
}
;> function @repeated(v0: ptr) -> i32 {
;> b0:
;>     v1 = nilcheck v0, 301
;>     v2 = load.i32 v1
;>     return v2
;> }

function @unproved(base: ptr nonnil, p: ptr, i: i64) {
    weak = nilcheck @optional, 302
    anywhere = offset base, i
    a = nilcheck anywhere, 303
    field = offset p, 8 [inbounds]
    b = nilcheck field, 304
    c = nilcheck p, 305
    return
}
;> function @unproved(v0: ptr nonnil, v1: ptr, v2: i64) {
;> b0:
;>     v3 = nilcheck @optional, 302
;>     v4 = offset v0, v2
;>     v5 = nilcheck v4, 303
;>     v6 = offset v1, 8 [inbounds]
;>     v7 = nilcheck v6, 304
;>     v8 = nilcheck v1, 305
;>     return
;> }

; A check proves nothing about what comes before it.
function @compared_first(p: ptr) {
    is_nil = eq p, nil
    call @record(is_nil)
    q = nilcheck p, 306
    return
}
;> function @compared_first(v0: ptr) {
;> b0:
;>     v1 = eq v0, nil
;>     call @record(v1)
;>     v2 = nilcheck v0, 306
;>     return
;> }

; The value is used on one side only, but nil must trap on both.
function @does_not_sink(p: ptr, flag: bool) -> i32 {
start:
    q = nilcheck p, 307
    v = load.i32 q
    branch flag, used, unused
used:
    return v
unused:
    return 0
}
;> function @does_not_sink(v0: ptr, v1: bool) -> i32 {
;> b0:
;>     v2 = nilcheck v0, 307
;>     v3 = load.i32 v2
;>     branch v1, b1, b2
;> b1:
;>     return v3
;> b2:
;>     return 0
;> }

function @wrong_side(p: ptr, c: bool) {
start:
    is_set = ne p, nil
    either = or is_set, c
    branch either, maybe, done
maybe:
    q = nilcheck p, 308
    return
done:
    return
}
;> function @wrong_side(v0: ptr, v1: bool) {
;> b0:
;>     v2 = ne v0, nil
;>     v3 = or v2, v1
;>     branch v3, b1, b2
;> b1:
;>     v4 = nilcheck v0, 308
;>     return
;> b2:
;>     return
;> }

; Doubt reaches the inner loop from the outer one's last input.
function @late_doubt(first: ptr nonnil, c: bool) {
start:
    jump outer(first)
outer(row: ptr):
    jump inner(row)
inner(p: ptr):
    q = nilcheck p, 309
    next = offset p, 8 [inbounds]
    loaded = load.ptr q
    branch c, inner(next), outer(loaded)
}
;> function @late_doubt(v0: ptr nonnil, v1: bool) {
;> b0:
;>     jump b2(v0)
;> b1:
;>     jump b2(v5)
;> b2(v2: ptr):
;>     v3 = nilcheck v2, 309
;>     v4 = offset v2, 8 [inbounds]
;>     v5 = load.ptr v3
;>     branch v1, b2(v4), b1
;> }

; ---
; RUN: opt --passes simplify,dce
; `p + 8 + i` is in bounds, but nothing says that `p + i` is.
; CHECK: nilcheck
function @cancelled(p: ptr nonnil, i: i64) {
    field = offset p, 8 [inbounds]
    element = offset field, i [inbounds]
    before = offset element, -8
    q = nilcheck before, nil
    return
}

; --- Nil reaches the checked parameter only after it has been handed round the loop three times.
; RUN: opt --passes nilcheck
; CHECK: nilcheck
; CALL: @relay(nil, 3) == 3
; CALL: @relay(nil, 4) traps nil
function @relay(late: ptr, turns: i32) -> i32 {
    slot good [size 8, align 8]
    jump step(good, good, good, 1)
step(first: ptr, second: ptr, third: ptr, turn: i32):
    nilcheck first, nil
    next = add turn, 1
    is_last = eq turn, turns
    branch is_last, done, step(second, third, late, next)
done:
    return turn
}
