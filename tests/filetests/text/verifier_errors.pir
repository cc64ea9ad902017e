; RUN: not opt
function @mixed(x: i32, y: i64) -> i32 {
    sum = add x, y
    return sum
}
;> case.pir:3:18: error: in @mixed, value sum: the `y` of `add` must be i32, but is i64
;>  3 |     sum = add x, y
;>    |                  ^

; --- A type outside the op's set.
function @f(x: f32) -> f32 {
    y = add x, x
    return y
}
;> case.pir:3:13: error: in @f, value y: the `x` of `add` must be one of i8, i16, i32, i64, i128, i8x16, i16x8, i32x4, i64x2, but is f32
;>  3 |     y = add x, x
;>    |             ^

; --- The wrong result.
function @f(x: i64) -> i32 {
    return x
}
;> case.pir:3:12: error: in @f: value 1 of `return` must be i32, but is i64
;>  3 |     return x
;>    |            ^

; --- A conversion in the wrong direction.
function @f(x: i64) -> i32 {
    y = zext.i32 x
    return y
}
;> case.pir:3:9: error: in @f, value y: `zext` must convert to a wider type, not from i64 to i32
;>  3 |     y = zext.i32 x
;>    |         ^

; --- A use that its definition does not dominate.
function @f(c: bool, x: i32) -> i32 {
    branch c, left, join
left:
    y = neg x
    jump join
join:
    return y
}
;> case.pir:8:12: error: in @f, block join: an operand must be defined on every path to its use
;>  8 |     return y
;>    |            ^

; --- A value that uses itself.
function @f() -> i32 {
    x = add x, 1
    return x
}
;> case.pir:3:13: error: `x` is not defined on every path to here
;>  3 |     x = add x, 1
;>    |             ^

; --- No terminator.
function @f(x: i32) {
    y = neg x
}
;> case.pir:2:10: error: in @f: a block must end with a terminator, such as `return`
;>  2 | function @f(x: i32) {
;>    |          ^

; --- An instruction after the terminator.
function @f(x: i32) {
    return
    y = neg x
}
;> case.pir:3:5: error: in @f: `return` must be the last instruction of its block
;>  3 |     return
;>    |     ^

; --- An edge without its argument.
function @f() -> i32 {
    jump next
next(x: i32):
    return x
}
;> case.pir:3:5: error: in @f: the edge must have 1 argument, but has 0
;>  3 |     jump next
;>    |     ^

; --- An edge to the entry.
function @f() {
start:
    jump start
}
;> case.pir:4:5: error: in @f, block start: no edge may lead to the entry block
;>  4 |     jump start
;>    |     ^

; --- A repeated case.
function @f(x: i8) {
    switch x, default => a, -1 => a, 255 => a
a:
    return
}
;> case.pir:3:5: error: in @f: `switch` has the case -1 twice
;>  3 |     switch x, default => a, -1 => a, 255 => a
;>    |     ^

; --- Too few arguments.
import @g(i32, i32)
function @f() {
    call @g(1)
    return
}
;> case.pir:4:5: error: in @f: the call must have 2 arguments, but has 1
;>  4 |     call @g(1)
;>    |     ^

; --- A mark that the op cannot carry.
function @f(x: i32) {
    y = neg x [volatile]
    return
}
;> case.pir:3:9: error: in @f, value y: `neg` cannot be marked volatile
;>  3 |     y = neg x [volatile]
;>    |         ^

; --- A bad alignment.
function @f() {
    slot s [size 4, align 3]
    store s, 0:i32
    return
}
;> case.pir:2:10: error: in @f: an alignment must be a power of two up to 536870912, but this is 3
;>  2 | function @f() {
;>    |          ^

; --- `va_start` without unnamed arguments.
function @f(list: ptr) {
    va_start list
    return
}
;> case.pir:3:5: error: in @f: `va_start` must be in a variadic function
;>  3 |     va_start list
;>    |     ^

; --- A thread-local symbol as a constant.
import @errno [thread_local initial_exec]
function @f() -> ptr {
    return @errno
}
;> case.pir:4:12: error: in @f: @errno is thread-local: use `thread_address`
;>  4 |     return @errno
;>    |            ^

; --- An internal symbol without a definition.
import @missing [internal]
;> case.pir:2:8: error: in @missing: an internal, private or odr symbol must be defined in its module
;>  2 | import @missing [internal]
;>    |        ^

; --- A fast function that another shared library could call.
function @f() fast {
    return
}
;> case.pir:2:10: error: in @f: @f has the fast convention, so it must be internal, private or hidden
;>  2 | function @f() fast {
;>    |          ^

; --- A fast call of a function that may be in another shared library.
import @g
function @f() {
    call @g() as () fast
    return
}
;> case.pir:4:5: error: in @f: @g has the fast convention, so it must be internal, private or hidden
;>  4 |     call @g() as () fast
;>    |     ^

; --- A variadic fast function.
function @f(x: i32, ...) fast [internal] {
    return
}
;> case.pir:2:10: error: in @f: a function of the fast convention is not variadic, and does not return twice
;>  2 | function @f(x: i32, ...) fast [internal] {
;>    |          ^

; --- A fast call that returns twice.
function @f(callee: ptr) {
    call callee() as () fast returns_twice
    return
}
;> case.pir:3:5: error: in @f: a function of the fast convention is not variadic, and does not return twice
;>  3 |     call callee() as () fast returns_twice
;>    |     ^

; --- A tail call from the C convention.
function @f(callee: ptr) {
    tail_call callee() as () fast
}
;> case.pir:3:5: error: in @f: `tail_call` needs a callee with its function's convention
;>  3 |     tail_call callee() as () fast
;>    |     ^

; --- A tail call into the C convention.
function @f(callee: ptr) fast [internal] {
    tail_call callee() as ()
}
;> case.pir:3:5: error: in @f: `tail_call` needs a callee with its function's convention
;>  3 |     tail_call callee() as ()
;>    |     ^

; --- A tail call with another result.
function @f(callee: ptr) -> i32 fast [internal] {
    tail_call callee() as () -> i64 fast
}
;> case.pir:3:5: error: in @f: `tail_call` needs a callee with its function's result
;>  3 |     tail_call callee() as () -> i64 fast
;>    |     ^

; --- A tail call with a by-value copy.
function @f(callee: ptr) fast [internal] {
    tail_call callee(callee) as (ptr byvalue(24, 8)) fast
}
;> case.pir:3:5: error: in @f: `tail_call` cannot pass a by-value copy: pass the aggregate itself
;>  3 |     tail_call callee(callee) as (ptr byvalue(24, 8)) fast
;>    |     ^

; --- A tail call with too few arguments.
function @f(x: i32) fast [internal] {
    tail_call @f()
}
;> case.pir:3:5: error: in @f: the call must have 1 argument, but has 0
;>  3 |     tail_call @f()
;>    |     ^

; --- A `try` without its call.
function @f(p: ptr) {
    try first, pad [personality @f, cleanup]
first:
    store p, 1:i32
    call @f(p) [guarded]
    return
pad:
    return
}
;> case.pir:3:5: error: in @f: a `try` must lead first to a `guarded` call, before any other effect
;>  3 |     try first, pad [personality @f, cleanup]
;>    |     ^

; --- A guarded call without its `try`.
function @f() {
    call @f() [guarded]
    return
}
;> case.pir:3:5: error: in @f: a `guarded` call must be that of a `try`
;>  3 |     call @f() [guarded]
;>    |     ^

; --- Another way to a guarded call.
function @f() {
    try first, first [personality @f, cleanup]
first:
    call @f() [guarded]
    return
}
;> case.pir:3:5: error: in @f: no other edge may lead to the block of a `try`'s call
;>  3 |     try first, first [personality @f, cleanup]
;>    |     ^

; --- A `try` that stops nothing.
function @f() {
    try first, pad [personality @f]
first:
    call @f() [guarded]
    return
pad:
    return
}
;> case.pir:3:5: error: in @f: a `try` must have a clause, or be a cleanup
;>  3 |     try first, pad [personality @f]
;>    |     ^

; --- Two personality routines.
import @other
function @f() {
    try first, pad [personality @f, cleanup]
first:
    call @f() [guarded]
    try second, pad [personality @other, catch any]
second:
    call @f() [guarded]
    return
pad:
    return
}
;> case.pir:7:5: error: in @f, block first: a function has one personality routine
;>  7 |     try second, pad [personality @other, catch any]
;>    |     ^

; --- A tail call in the C convention with other parameters.
function @f(callee: ptr) {
    tail_call callee(1) as (i64)
}
;> case.pir:3:5: error: in @f: in the C convention, `tail_call` needs a callee with its function's parameters, and neither may be variadic or return twice
;>  3 |     tail_call callee(1) as (i64)
;>    |     ^

; --- A comdat's member that is defined once.
data @x [comdat "x"] = "a"
;> case.pir:2:6: error: in @x: a comdat holds only functions and data that are odr, weak, internal or private
;>  2 | data @x [comdat "x"] = "a"
;>    |      ^

; --- A discardable import.
import @x [weak, discardable]
;> case.pir:2:8: error: in @x: only a weak or odr definition can be discardable
;>  2 | import @x [weak, discardable]
;>    |        ^
