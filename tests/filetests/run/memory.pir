; CALL: @little_endian(0x11223344) == 0x2233
function @little_endian(x: i32) -> i16 {
    slot bytes [size 4, align 4]
    store bytes, x
    second = offset bytes, 1
    middle = load.i16 second
    return middle
}

; Storing an aggregate leaves its padding alone.
; CALL: @padding(1, 2) == 0x0002ff01
function @padding(x: i8, y: i16) -> i32 {
    slot bytes [size 4, align 4]
    mem_fill bytes, -1, 4
    pair = make.{i8, i16} x, y
    store bytes, pair
    whole = load.i32 bytes
    return whole
}

; CALL: @overlap(0x0807060504030201) == 0x0706050403020101
function @overlap(x: i64) -> i64 {
    slot bytes [size 8, align 8]
    store bytes, x
    second = offset bytes, 1
    mem_move second, bytes, 7
    moved = load.i64 bytes
    return moved
}

; CALL: @atomics(5) == 0x0c0f
; CALL: @atomics(6) == 0x0d0d
function @atomics(x: i8) -> i16 {
    slot cells [size 2, align 2]
    atomic_store cells, x [release]
    atomic_add cells, 7:i8 [seq_cst]
    old = compare_swap cells, 12:i8, 15 [acq_rel]
    second = offset cells, 1
    store second, old
    fence [seq_cst]
    both = atomic_load.i16 cells [acquire]
    return both
}

; Without `stack_restore`, this would take 8 GB.
; CALL: @scopes(20000, 400000) == 1
function @scopes(times: i64, size: i64) -> i64 {
    jump loop(times)
loop(left: i64):
    token = stack_save
    block = alloca size, 64
    store block, left [volatile]
    last = load.i64 block [volatile]
    stack_restore token
    next = sub left, 1
    is_done = eq next, 0
    branch is_done, done, loop(next)
done:
    return last
}

; CALL: @follow(@cell) == 9
; CALL: @follow(nil) traps nil
data @cell [align 4] = 9:i32
function @follow(pointer: ptr) -> i32 {
    checked = nilcheck pointer, nil
    x = load.i32 checked
    return x
}

; --- Symbols.
; CALL: @through_alias() == 2
; CALL: @is_absent() == true
; CALL: @count() == 8
; CALL: @count() == 9
import @nowhere [weak]
data @pair [align 4] = 1:i32, 2:i32
alias @second = @pair + 4
data @counter [mutable, thread_local general_dynamic, align 4] = 7:i32

function @through_alias() -> i32 {
    x = load.i32 @second
    return x
}

function @is_absent() -> bool {
    is_nil = eq @nowhere, nil
    return is_nil
}

function @count() -> i32 {
    counter = thread_address @counter
    old = load.i32 counter
    new = add old, 1
    store counter, new
    return new
}
