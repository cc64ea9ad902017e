; RUN: opt --passes branches
import @use(i32)

; `a && b` goes straight to where a false `a` must end up.
function @both(a: bool, b: bool) -> i32 {
first:
    branch a, second, join(false)
second:
    jump join(b)
join(c: bool):
    branch c, yes, no
yes:
    return 1
no:
    return 0
}
;> function @both(v0: bool, v1: bool) -> i32 {
;> b0:
;>     branch v0, b1, b3
;> b1:
;>     branch v1, b2, b3
;> b2:
;>     return 1
;> b3:
;>     return 0
;> }

function @chain(x: i32) -> i32 {
start:
    switch 7:i32, default => other, 7 => next(x)
next(y: i32):
    call @use(y)
    jump last
other:
    return 0
last:
    return y
}
;> function @chain(v0: i32) -> i32 {
;> b0:
;>     call @use(v0)
;>     return v0
;> }

; A parameter that a loop only passes round is its first input.
function @invariant(x: i32, c: bool) -> i32 {
start:
    jump head(x)
head(y: i32):
    call @use(y)
    branch c, head(y), done
done:
    return y
}
;> function @invariant(v0: i32, v1: bool) -> i32 {
;> b0:
;>     jump b1
;> b1:
;>     call @use(v0)
;>     branch v1, b1, b2
;> b2:
;>     return v0
;> }

function @endless() {
start:
    jump ping
ping:
    jump pong
pong:
    jump ping
}
;> function @endless() {
;> b0:
;>     jump b1
;> b1:
;>     jump b1
;> }

; `a || b`, whose result is passed on before it is tested.
function @passed_on(a: bool, b: bool) -> i32 {
first:
    branch a, inner(true), second
second:
    jump inner(b)
inner(c: bool):
    jump outer(c)
outer(d: bool):
    branch d, yes, no
yes:
    return 1
no:
    return 0
}
;> function @passed_on(v0: bool, v1: bool) -> i32 {
;> b0:
;>     branch v0, b2, b1
;> b1:
;>     branch v1, b2, b3
;> b2:
;>     return 1
;> b3:
;>     return 0
;> }

function @assumed(c: bool) -> i32 {
start:
    branch c, never, always
never:
    unreachable
always:
    return 1
}
;> function @assumed(v0: bool) -> i32 {
;> b0:
;>     return 1
;> }
