; RUN: not opt
version 2
;> case.pir:2:9: error: this file is in version 2 of the text form, and this release of Planish reads up to version 1: use a newer release
;>  2 | version 2
;>    |         ^

; --- A misspelt declaration.
func @f() {
    return
}
;> case.pir:2:1: error: expected a declaration such as `function`, `data` or `import`, found `func`
;>  2 | func @f() {
;>    | ^

; --- A misspelt op.
function @f(x: i32) -> i32 {
    y = addd x, 1
    return y
}
;> case.pir:3:9: error: unknown op `addd`
;>  3 |     y = addd x, 1
;>    |         ^

; --- A missing operand.
function @f(x: i32) -> i32 {
    y = add x
    return y
}
;> case.pir:3:14: error: expected `,`, found the end of the line
;>  3 |     y = add x
;>    |              ^

; --- An unfinished function.
function @f() {
    return
;> case.pir:5:1: error: expected an instruction, a block's label or `}`, found the end of the file
;>  5 |
;>    | ^

; --- An unknown value.
function @f(größe: i32) -> i32 {
    y = add größe, grösse
    return y
}
;> case.pir:3:20: error: there is no value named `grösse`
;>  3 |     y = add größe, grösse
;>    |                    ^

; --- An unknown block.
function @f() {
    jump nowhere
}
;> case.pir:3:10: error: there is no block named `nowhere`
;>  3 |     jump nowhere
;>    |          ^

; --- An unknown symbol.
function @f() {
    call @g()
    return
}
;> case.pir:3:10: error: @g is not declared: define it, or add `import @g`
;>  3 |     call @g()
;>    |          ^

; --- An unknown type.
function @f(x: u32) {
    return
}
;> case.pir:2:16: error: there is no type named `u32`
;>  2 | function @f(x: u32) {
;>    |                ^

; --- A second definition.
function @f(x: i32) {
    x = add x, 1
    return
}
;> case.pir:3:5: error: `x` is already defined
;>  3 |     x = add x, 1
;>    |     ^

; --- A constant that does not fit.
function @f(x: i8) -> i8 {
    y = add x, 256
    return y
}
;> case.pir:3:16: error: `256` is not a valid i8
;>  3 |     y = add x, 256
;>    |                ^

; --- A constant whose type nothing tells.
function @f(p: ptr) {
    store p, 1
    return
}
;> case.pir:3:14: error: this number needs a type, as in `1:i32`
;>  3 |     store p, 1
;>    |              ^

; --- A result whose type nothing tells.
function @f(p: ptr) {
    x = load p
    return
}
;> case.pir:3:9: error: `load` needs its result's type, as in `load.i32`
;>  3 |     x = load p
;>    |         ^

; --- A call without a signature.
function @f(p: ptr) {
    call p()
    return
}
;> case.pir:3:10: error: the callee has no prototype: follow the arguments with a signature, as in `as (ptr) -> i32`
;>  3 |     call p()
;>    |          ^

; --- An open string.
data @d = "abc
;> case.pir:2:11: error: this string is not closed on its line
;>  2 | data @d = "abc
;>    |           ^

; --- A bad escape.
data @d = "a\qc"
;> case.pir:2:13: error: an escape is one of \0 \n \r \t \" \\, or \x and two hex digits
;>  2 | data @d = "a\qc"
;>    |             ^

; --- Two linkages.
data @d [weak, internal] = zeros 1
;> case.pir:2:16: error: `linkage` is given twice
;>  2 | data @d [weak, internal] = zeros 1
;>    |                ^

; --- Too much data.
data @d = zeros 2147483648
;> case.pir:2:11: error: a module holds at most 2147483647 bytes of data
;>  2 | data @d = zeros 2147483648
;>    |           ^

; --- Too large an aggregate.
type huge = [2000 x i8]
;> case.pir:2:13: error: an aggregate value holds at most 1024 scalars or members, nested 32 deep
;>  2 | type huge = [2000 x i8]
;>    |             ^
