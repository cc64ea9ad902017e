; RUN: opt --passes thread,promote,tidy
; CALL: @status(true, 9) == 1
; CALL: @status(false, 9) == 18
; CALL: @status(false, 0) == 1
function @status(is_quick: bool, x: i32) -> i32 {
    branch is_quick, join(0), slow
slow:
    double = add x, x
    jump join(double)
join(code: i32):
    is_fine = eq code, 0
    branch is_fine, fine, out(code)
fine:
    more = add code, 1
    jump out(more)
out(result: i32):
    return result
}
;> function @status(v0: bool, v1: i32) -> i32 {
;> b0:
;>     branch v0, b4, b1
;> b1:
;>     v2 = add v1, v1
;>     v3 = eq v2, 0
;>     branch v3, b2(v2), b3(v2)
;> b2(v4: i32):
;>     v5 = add v4, 1
;>     jump b3(v5)
;> b3(v6: i32):
;>     return v6
;> b4:
;>     jump b2(0)
;> }

; --- The branch before an edge may decide the next.
; CALL: @again(0) == 2
; CALL: @again(1) == 1
function @again(x: i32) -> i32 {
    first = eq x, 0
    branch first, zero, join(1)
zero:
    jump join(2)
join(y: i32):
    second = ne x, 0
    branch second, one, other
one:
    return y
other:
    return y
}
;> function @again(v0: i32) -> i32 {
;> b0:
;>     v1 = eq v0, 0
;>     branch v1, b2, b1
;> b1:
;>     return 1
;> b2:
;>     return 2
;> }

; --- A short branch becomes a select, but no load is made on a way that did not make it.
; RUN: opt --passes selects,branches
; CALL: @bump(true, 1) == 2
; CALL: @bump(false, 1) == 1
function @bump(c: bool, x: i32) -> i32 {
    branch c, more, join(x)
more:
    y = add x, 1
    jump join(y)
join(z: i32):
    return z
}
;> function @bump(v0: bool, v1: i32) -> i32 {
;> b0:
;>     v2 = add v1, 1
;>     v3 = select v0, v2, v1
;>     return v3
;> }
function @peek(c: bool, p: ptr) -> i32 {
    branch c, more, join(0)
more:
    y = load.i32 p
    jump join(y)
join(z: i32):
    return z
}
;> function @peek(v0: bool, v1: ptr) -> i32 {
;> b0:
;>     branch v0, b1, b2(0)
;> b1:
;>     v2 = load.i32 v1
;>     jump b2(v2)
;> b2(v3: i32):
;>     return v3
;> }

; --- A value goes down to the way that needs it, but a load does not pass a store.
; RUN: opt --passes sink
function @lazy(c: bool, x: i32, p: ptr, q: ptr) -> i32 {
    early = load.i32 p
    store q, x
    late = load.i32 p
    triple = mul x, 3
    branch c, needed, spared
needed:
    both = add early, late
    sum = add both, triple
    return sum
spared:
    return 0
}
;> function @lazy(v0: bool, v1: i32, v2: ptr, v3: ptr) -> i32 {
;> b0:
;>     v4 = load.i32 v2
;>     store v3, v1
;>     branch v0, b1, b2
;> b1:
;>     v5 = load.i32 v2
;>     v6 = mul v1, 3
;>     v7 = add v4, v5
;>     v8 = add v7, v6
;>     return v8
;> b2:
;>     return 0
;> }
