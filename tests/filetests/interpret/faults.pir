; RUN: not run --interpret --fuel 20000000
; A trap names its code, its position and the calls that led to it.
file source = "list.go"
function @first(list: ptr) -> i32 {
    scope call [inlined "head", at source:30:2]
    checked = nilcheck list, nil [at source:12:9 in call]
    x = load.i32 checked
    return x
}
function @main() -> i32 {
    x = call @first(nil) [at source:40:5]
    return x
}
;> case.pir: error: trap: nil
;>     in @first, block b0, instruction 1 (`nilcheck`), at list.go:12:9, inlined at list.go:30:2
;>     in @main, block b0, instruction 1 (`call`), at list.go:40:5

; --- Past the end.
function @main() -> i32 {
    slot s [size 6, align 4]
    p = offset s, 4
    x = load.i32 p
    return x
}
;> case.pir: error: undefined behaviour: a 4-byte read at offset 4 of an object of 6 bytes
;>     in @main, block b0, instruction 2 (`load`)

; --- Before the start.
data @d [mutable] = zeros 8
function @main() {
    p = offset @d, -1
    store p, 0:i8
    return
}
;> case.pir: error: undefined behaviour: a 1-byte write at offset -1 of an object of 8 bytes
;>     in @main, block b0, instruction 2 (`store`)

; --- Through nil.
function @main() -> i32 {
    p = offset nil, 8
    x = load.i32 p
    return x
}
;> case.pir: error: undefined behaviour: a 4-byte read at nil + 8
;>     in @main, block b0, instruction 2 (`load`)

; --- A slot of a call that has returned.
function @leak() -> ptr {
    slot s [size 4, align 4]
    return s
}
function @main() -> i32 {
    p = call @leak()
    x = load.i32 p
    return x
}
;> case.pir: error: undefined behaviour: a 4-byte read outside every live object
;>     in @main, block b0, instruction 2 (`load`)

; --- Past a `stack_restore`.
function @main() -> i32 {
    token = stack_save
    p = alloca 4, 4
    stack_restore token
    x = load.i32 p
    return x
}
;> case.pir: error: undefined behaviour: a 4-byte read outside every live object
;>     in @main, block b0, instruction 4 (`load`)

; --- A second `free`.
import @malloc(i64) -> ptr
import @free(ptr)
function @main() {
    p = call @malloc(1)
    call @free(p)
    call @free(p)
    return
}
;> case.pir: error: undefined behaviour: freeing what is no live block of the heap
;>     in @main, block b0, instruction 3 (`call`)

; --- Constant data.
data @d = "x"
function @main() {
    store @d, 0:i8
    return
}
;> case.pir: error: undefined behaviour: a write to constant data
;>     in @main, block b0, instruction 1 (`store`)

; --- A `mem_copy` that overlaps.
function @main() {
    slot s [size 8]
    p = offset s, 1
    mem_copy p, s, 2
    return
}
;> case.pir: error: undefined behaviour: a copy between ranges that overlap
;>     in @main, block b0, instruction 2 (`mem_copy`)

; --- A misaligned atomic.
function @main() {
    slot s [size 8, align 8]
    p = offset s, 2
    atomic_store p, 0:i32
    return
}
;> case.pir: error: undefined behaviour: an address is not aligned to 4 bytes
;>     in @main, block b0, instruction 2 (`atomic_store`)

; --- A bool that is neither.
data @d = 2:i8
function @main() {
    x = load.bool @d
    return
}
;> case.pir: error: undefined behaviour: a bool in memory is 2
;>     in @main, block b0, instruction 1 (`load`)

; --- A broken promise.
function @f(p: ptr nonnil) {
    return
}
function @main() {
    call @f(nil)
    return
}
;> case.pir: error: undefined behaviour: a `nonnil` pointer is nil
;>     in @main, block b0, instruction 1 (`call`)

; --- An unchecked division.
function @main() -> i32 {
    x = sdiv_unchecked -2147483648:i32, -1
    return x
}
;> case.pir: error: undefined behaviour: an unchecked division overflows
;>     in @main, block b0, instruction 1 (`sdiv_unchecked`)

; --- A jump table's end.
function @main() {
    jump_table 1, only
only:
    return
}
;> case.pir: error: undefined behaviour: the jump table has no edge 1
;>     in @main, block b0, instruction 1 (`jump_table`)

; --- `unreachable`.
function @main() {
    unreachable
}
;> case.pir: error: undefined behaviour: `unreachable` was reached
;>     in @main, block b0, instruction 1 (`unreachable`)

; --- The wrong signature.
function @f(x: i64) {
    return
}
function @main() {
    call @f(1) as (i32)
    return
}
;> case.pir: error: undefined behaviour: a call of @f through a signature that is not its own
;>     in @main, block b0, instruction 1 (`call`)

; --- Too few arguments for a format.
import @printf(ptr, ...) -> i32
data @format = "%d %d\0"
function @main() {
    call @printf(@format, 1:i32)
    return
}
;> case.pir: error: undefined behaviour: a read of an unnamed argument that was not passed
;>     in @main, block b0, instruction 1 (`call`)

; --- A string without an end.
import @puts(ptr) -> i32
data @text = "open"
function @main() {
    call @puts(@text)
    return
}
;> case.pir: error: undefined behaviour: a string or a search runs past the end of its object
;>     in @main, block b0, instruction 1 (`call`)

; --- A `longjmp` to a call that has returned.
import @_setjmp(ptr) -> i32 returns_twice
import @longjmp(ptr, i32)
data @buffer [mutable] = zeros 200
function @set() {
    call @_setjmp(@buffer)
    return
}
function @main() {
    call @set()
    call @longjmp(@buffer, 1)
    return
}
;> case.pir: error: undefined behaviour: a `longjmp` to a call that is not running
;>     in @main, block b0, instruction 2 (`call`)

; --- An import that the library lacks.
import @fork() -> i32
function @main() {
    call @fork()
    return
}
;> case.pir: error: the interpreter does not provide @fork
;>     in @main, block b0, instruction 1 (`call`)

; --- No `main`.
data @main = zeros 1
;> case.pir: error: there is no function @main

; --- A loop without end.
; RUN: not run --interpret --fuel 1000
function @main() {
    jump loop
loop:
    jump loop
}
;> case.pir: error: the program has run out of fuel
;>     in @main, block b1, instruction 1 (`jump`)

; --- A recursion without end.
; RUN: not run --interpret
; CHECK: the calls are nested too deeply
; CHECK: more calls
function @main() {
    call @main()
    return
}
