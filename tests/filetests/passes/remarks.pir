; RUN: opt --passes O2 --remarks
import @source() -> ptr
import @optional [weak]
data @datum = zeros 8

function @nil_checks(p: ptr, known: ptr nonnil, pair: {ptr, i64}, bytes: i64) {
    slot s [size 8, align 8]
    nilcheck p, nil ; REMARK: nil check kept: the pointer is a parameter that is not marked `nonnil`
    nilcheck p, nil ; REMARK: nil check removed: the pointer was checked on line 8
    inside = offset p, 8 [inbounds]
    nilcheck inside, nil ; REMARK: removed: its base was checked on line 8
    anywhere = offset p, bytes
    nilcheck anywhere, nil ; REMARK: kept: the pointer is an offset that is not `inbounds`
    nilcheck known, nil ; REMARK: removed: the pointer is marked `nonnil`
    nilcheck s, nil ; REMARK: removed: the pointer is an address on the stack
    nilcheck @datum, nil ; REMARK: removed: the pointer is the address of @datum
    nilcheck @optional, nil ; REMARK: kept: the pointer is the address of @optional, which is weak
    loaded = load.ptr p
    nilcheck loaded, nil ; REMARK: kept: the pointer was loaded from memory
    member = extract pair, 0
    nilcheck member, nil ; REMARK: kept: the pointer is part of an aggregate
    given = call @source()
    nilcheck given, nil ; REMARK: kept: the pointer is the result of a call
    other = call @source()
    is_there = ne other, nil
    branch is_there, there, done
there:
    nilcheck other, nil ; REMARK: removed: the pointer has been compared with nil
    branch true, done, never
never:
    nilcheck nil, nil ; REMARK: removed: no run reaches it
    jump done
done:
    return
}

function @lists(first: ptr nonnil, second: ptr nonnil) {
    jump tested(first)
tested(p: ptr):
    q = nilcheck p, nil ; REMARK: removed: the pointer is not nil on any of the paths that meet here
    next = load.ptr q
    goes_on = ne next, nil
    branch goes_on, tested(next), blind(second)
blind(r: ptr):
    s = nilcheck r, nil ; REMARK: kept: the pointer may be nil on one of the paths that meet here
    after = load.ptr s
    jump blind(after)
}

; ---
function @ranges(i: i64, n: i64, byte: i8, wide: i128) -> i64 {
    boundscheck i, n, bounds ; REMARK: bounds check kept: nothing keeps the index (any i64) below the length (any i64)
    boundscheck i, n, bounds ; REMARK: bounds check removed: the same check comes before it on every path
    small = zext.i64 byte
    boundscheck small, 256, bounds ; REMARK: removed: `arithmetic:
    boundscheck 1:i64, 2, bounds ; REMARK: removed: its operands are constants that pass it
    more = sadd_checked small, 1, overflow ; REMARK: overflow check removed: the operands of the `add` are 0 to 255 and 1
    boundscheck more, 300, bounds ; REMARK: removed: the index is 1 to 256, and the length is 300
    part = udiv n, more ; REMARK: division check removed: the divisor is 1 to 256
    rest = urem part, small ; REMARK: division check kept: the divisor is at most 255
    sum = smul_checked rest, 3, overflow ; REMARK: overflow check removed
    uadd_checked wide, wide, overflow ; REMARK: overflow check kept
    is_odd = eq sum, 7
    trap_if is_odd, 300 ; REMARK: @ranges: check kept: nothing shows that its condition is false
    return sum
}

function @loop(p: ptr, n: i64) {
    jump turn(0)
turn(i: i64):
    goes_on = ult i, n
    branch goes_on, body, done
body:
    q = nilcheck p, nil ; REMARK: nil check hoisted ; REMARK: nil check kept: the pointer is a parameter
    index = boundscheck i, n, bounds ; REMARK: removed: an earlier test keeps the index below the length
    place = offset q, index [inbounds]
    store place, 0:i8
    next = add i, 1
    jump turn(next)
done:
    return
}

; ---
function @rotates(x: i32, y: i32, n: i32, out: ptr) {
    up = shl x, 5
    down = ushr x, 27
    found = or up, down ; REMARK: rotate found: `rotates:
    store out, found [volatile]
    short = ushr x, 26
    uneven = or up, short ; REMARK: no rotate: the counts sum to 31, and the value has 32 bits
    store out, uneven [volatile]
    signed = sshr x, 27
    smeared = or up, signed ; REMARK: no rotate: the right shift copies the sign
    store out, smeared [volatile]
    left = shl y, n
    back = neg n
    right = ushr y, back
    mixed = xor left, right ; REMARK: no rotate: at a count of 0, `xor` gives another value
    store out, mixed [volatile]
    return
}

; ---
import @work(i32) -> i32

function @tiny(x: i32) -> i32 {
    return x
}
function @always(x: i32) -> i32 [inline always] {
    return x
}
function @never(x: i32) -> i32 [inline never] {
    return x
}
function @replaceable(x: i32) -> i32 [weak] {
    return x
}
function @apart(x: i32) -> i32 [section ".text.apart"] {
    return x
}
function @busy(x: i32) -> i32 {
    a = call @work(x)
    b = call @work(a)
    c = call @work(b)
    return c
}
function @once(x: i32) -> i32 [internal] {
    a = call @work(x)
    b = call @work(a)
    c = call @work(b)
    return c
}
function @caller(x: i32, is_rare: bool) {
    call @tiny(x) ; REMARK: @tiny inlined: it is no larger than the call
    call @always(x) ; REMARK: @always inlined: it is marked `inline always`
    call @never(x) ; REMARK: @never not inlined: it is marked `inline never`
    call @replaceable(x) ; REMARK: not inlined: it is weak
    call @apart(x) ; REMARK: not inlined: it is in another section
    call @tiny(x) as (i32) -> i64 ; REMARK: not inlined: this is not a plain call with the callee's own signature
    call @caller(x, is_rare) ; REMARK: not inlined: the call is recursive
    call @once(x) ; REMARK: @once inlined: nothing else uses it
    call @busy(x) ; REMARK: and this call is allowed 16
    branch is_rare, rare, done
rare: [cold]
    call @busy(x) ; REMARK: not inlined: the call rarely runs
    jump done
done:
    return
}

; ---
; RUN: compile -O0 --remarks --nil-checks faulting --target aarch64-linux-gnu
function @unoptimised(p: ptr) -> i64 {
    q = nilcheck p, nil ; REMARK: kept: the pass `nilcheck` has not looked at it ; REMARK: nil check folded
    x = load.i64 q
    y = boundscheck x, 8, bounds ; REMARK: kept: the pass `prove` has not looked at it
    return y
}

; ---
; RUN: not opt
function @wrong(x: i32, y: i64) -> i32 {
    sum = add x, y ; ERROR: the `y` of `add` must be i32
    return sum
}
