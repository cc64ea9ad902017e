; What every module of probes holds, and the probes for the rules that no expression can reach: those
; of calls, jumps, frames and symbols. A function whose name starts `control.` is a probe.
;
; A rule that fires here counts as run, so every instruction must run on the records that are drawn.
; What a probe leaves must not depend on where things lie in memory.

data @near [internal, mutable, align 16] = zeros 40000
data @far [mutable, align 16] = zeros 40000

data @own [internal, align 8] = 11:i64, 12:i64
data @exported [align 8] = 21:i64, 22:i64
data @general [mutable, thread_local general_dynamic, align 8] = 31:i64, 32:i64
data @initial [mutable, thread_local initial_exec, align 8] = 41:i64, 42:i64
data @local [internal, mutable, thread_local local_exec, align 8] = 51:i64, 52:i64
data @callees [internal, align 8] = @triple, @fast_triple
data @labels [internal, align 8] = @even, @odd

function @second(pair: ptr) -> i64 [internal, inline never] {
    address = offset pair, 8
    value = load.i64 address
    return value
}

function @control.symbols(record: ptr) {
    slot pair [size 16, align 8]
    given = load.i128 record
    store pair, given
    general = thread_address @general
    initial = thread_address @initial
    local = thread_address @local
    a = call @second(@own)
    b = call @second(@exported)
    c = call @second(general)
    d = call @second(initial)
    e = call @second(local)
    f = call @second(pair)
    all = make.[6 x i64] a, b, c, d, e, f
    store record, all
    return
}

function @triple(x: i64) -> i64 [inline never] {
    product = mul x, 3
    return product
}

function @fast_triple(x: i64) -> i64 fast [internal, inline never] {
    product = mul x, 3
    return product
}

function @hop(x: i64, callee: ptr) -> i64 fast [internal, inline never] {
    more = add x, 1
    tail_call @skip(more, callee)
}

function @skip(x: i64, callee: ptr) -> i64 fast [internal, inline never] {
    more = add x, 2
    tail_call callee(more) as (i64) -> i64 fast
}

function @control.calls(record: ptr) {
    x = load.i64 record
    plain = load.ptr @callees [volatile]
    second = offset @callees, 8
    quick = load.ptr second [volatile]
    a = call @triple(x)
    b = call plain(a) as (i64) -> i64
    c = call quick(b) as (i64) -> i64 fast
    d = call @hop(c, quick)
    store record, d
    return
}

label @even [private] in @goto
label @odd [private] in @goto

function @goto(x: i64) -> i64 [internal, inline never] {
    distance = and x, 8
    entry = offset @labels, distance
    target = load.ptr entry
    dispatch target, @even => even, @odd => odd
even:
    return 61
odd:
    return 62
}

function @control.jumps(record: ptr) {
    x = load.i64 record
    index = and x, 1
    jump_table index, done(1), done(2)
done(way: i64):
    label = call @goto(x)
    both = make.[2 x i64] way, label
    store record, both
    return
}

; Whether a callee's frame and return address differ from its caller's, and the former from nil.
function @differs(frame: ptr, continuation: ptr) -> i8 [internal, inline never] {
    own_frame = frame_address
    own_continuation = return_address
    frames_differ = ne own_frame, frame
    continuations_differ = ne own_continuation, continuation
    is_somewhere = ne own_frame, nil
    both = and frames_differ, continuations_differ
    all = and both, is_somewhere
    byte = zext.i8 all
    return byte
}

; A probe cannot be that caller, since in the interpreter it has nowhere to return to.
function @caller() -> i64 [internal, inline never] {
    frame = frame_address
    continuation = return_address
    differs = call @differs(frame, continuation)
    flag = zext.i64 differs
    return flag
}

function @control.frames(record: ptr) {
    x = load.i64 record
    flag = call @caller()

    ; Memory from before a `stack_save` outlives the `stack_restore`, and what is taken after it.
    spare = and x, 0x3ff0
    size = add spare, 16
    lasting = alloca 16, 16
    lasting_half = offset lasting, 8
    store lasting_half, x
    token = stack_save
    brief = alloca size, 64
    mem_fill brief, 1, size
    ones = call @second(brief)
    stack_restore token
    later = alloca size, 16
    mem_fill later, 2, size
    twos = call @second(later)
    kept = call @second(lasting)
    all = make.[4 x i64] ones, twos, kept, flag
    store record, all
    return
}
