; RUN: opt --passes conditions,dce,branches

function @asked_twice(a: bool, b: bool, x: i32, y: i32) -> i32 {
start:
    both = and a, b
    branch both, yes, no
yes:
    trap_if a, abort
    chosen = select b, x, y
    return chosen
no:
    branch both, never, unknown
never:
    return 0
unknown:
    either = select a, x, y
    return either
}
;> function @asked_twice(v0: bool, v1: bool, v2: i32, v3: i32) -> i32 {
;> b0:
;>     v4 = and v0, v1
;>     branch v4, b1, b2
;> b1:
;>     trap_if v0, abort
;>     v5 = select true, v2, v3
;>     return v5
;> b2:
;>     v6 = select v0, v2, v3
;>     return v6
;> }

; A folded branch decides a parameter, which folds the next branch, all in one walk.
function @cascade(x: i32) -> i32 {
start:
    small = slt 1:i32, 2
    branch small, join(3), other
other:
    jump join(x)
join(y: i32):
    is_three = eq y, 3
    branch is_three, yes, no
yes:
    return y
no:
    return x
}
;> function @cascade(v0: i32) -> i32 {
;> b0:
;>     return 3
;> }
