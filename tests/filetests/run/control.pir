; An edge's arguments are all read before any parameter is written.
; CALL: @swap(1, 2, 3) == 21
; CALL: @swap(1, 2, 4) == 12
function @swap(x: i32, y: i32, times: i32) -> i32 {
    jump loop(x, y, times)
loop(a: i32, b: i32, left: i32):
    next = sub left, 1
    is_done = eq left, 0
    branch is_done, done, loop(b, a, next)
done:
    tens = mul a, 10
    digits = add tens, b
    return digits
}

; CALL: @switch(-1) == 10
; CALL: @switch(7) == 20
; CALL: @switch(0) == 30
function @switch(x: i8) -> i32 {
    switch x, default => done(30), 255 => done(10), 7 => done(20)
done(result: i32):
    return result
}

; CALL: @table(0) == 5
; CALL: @table(2) == 7
function @table(index: i64) -> i32 {
    jump_table index, done(5), done(6), done(7)
done(result: i32):
    return result
}

; --- Computed goto, through differences of labels.
; CALL: @goto(0) == 1
; CALL: @goto(4) == 2
label @one [private] in @goto
label @two [private] in @goto
data @distances [private, align 4] = @one - @one:i32, @two - @one:i32

function @goto(place: i64) -> i32 {
    entry = offset @distances, place
    narrow = load.i32 entry
    distance = sext.i64 narrow
    target = offset @one, distance
    dispatch target, @one => one, @two => two
one:
    return 1
two:
    return 2
}

; --- A recursion deeper than a host's stack would hold in an interpreter that used it.
; CALL: @depth(50000) == 50000
function @depth(n: i64) -> i64 {
    is_done = eq n, 0
    branch is_done, done(0), deeper
deeper:
    less = sub n, 1
    below = call @depth(less)
    sum = add below, 1
    jump done(sum)
done(result: i64):
    return result
}

; --- A second return, past a frame, with a value that was live across the first.
; CALL: @catch(40, 2) == 42
; CALL: @catch(40, 0) == 41
import @_setjmp(ptr) -> i32 returns_twice
import @longjmp(ptr, i32)

function @throw(buffer: ptr, code: i32) [internal] {
    call @longjmp(buffer, code)
    unreachable
}

function @catch(base: i32, code: i32) -> i32 {
    slot buffer [size 1024, align 16]
    thrown = call @_setjmp(buffer)
    is_first = eq thrown, 0
    branch is_first, try, caught
try:
    call @throw(buffer, code)
    return -1
caught:
    sum = add base, thrown
    return sum
}

; --- The order of what runs before and after `main`.
; RUN: run --interpret -- argument
import @puts(ptr) -> i32
import @atexit(ptr) -> i32
import @exit(i32)
data @text.early [private] = "early\0"
data @text.usual [private] = "usual\0"
data @text.handler [private] = "handler\0"

function @early() [internal] {
    call @puts(@text.early)
    return
}

function @usual() [internal] {
    call @puts(@text.usual)
    return
}

function @handler() [internal] {
    call @puts(@text.handler)
    return
}

function @main(count: i32, arguments: ptr) -> i32 {
    call @atexit(@handler)
    second = offset arguments, 8
    argument = load.ptr second
    call @puts(argument)
    call @exit(0)
    unreachable
}

constructor @usual
constructor @early [priority 200]
destructor @early [priority 200]
destructor @usual
;> early
;> usual
;> argument
;> handler
;> usual
;> early
