; A by-value argument is the callee's own copy.
; CALL: @by_value(5) == 11
function @bump(copy: ptr byvalue(24, 8)) -> i64 [internal] {
    last = offset copy, 16
    old = load.i64 last
    new = add old, 1
    store last, new
    return new
}

function @by_value(x: i64) -> i64 {
    slot record [size 24, align 8]
    last = offset record, 16
    store last, x
    bumped = call @bump(record)
    kept = load.i64 last
    sum = add bumped, kept
    return sum
}

; CALL: @group(3, 0.5) == 3.5
function @flip(pair: {i64, f64} group) -> {f64, i64} group [internal] {
    whole = extract pair, 0
    fraction = extract pair, 1
    flipped = make.{f64, i64} fraction, whole
    return flipped
}

function @group(x: i64, y: f64) -> f64 {
    pair = make.{i64, f64} x, y
    flipped = call @flip(pair)
    fraction = extract flipped, 0
    whole = extract flipped, 1
    converted = sint_to_float.f64 whole
    sum = fadd converted, fraction
    return sum
}

; Unnamed arguments, more than any machine has registers for, read through a copy of the list.
; CALL: @weigh(0) == 0.0
; CALL: @weigh(2, 1:i32, 0.5:f64, -2:i32, 4.0:f64) == -7.5
; CALL: @weigh(9, 1:i32, 1:f64, 2:i32, 1:f64, 3:i32, 1:f64, 4:i32, 1:f64, 5:i32, 1:f64, 6:i32, 1:f64, 7:i32, 1:f64, 8:i32, 1:f64, 9:i32, 0.5:f64) == 40.5
function @weigh(count: i32, ...) -> f64 {
    slot original [size 32, align 8]
    slot list [size 32, align 8]
    va_start original
    va_copy list, original
    jump loop(count, 0.0)
loop(left: i32, sum: f64):
    is_done = eq left, 0
    branch is_done, done, step
step:
    number = va_arg.i32 list
    weight = va_arg.f64 list
    converted = sint_to_float.f64 number
    product = fmul converted, weight
    next_sum = fadd sum, product
    next_left = sub left, 1
    jump loop(next_left, next_sum)
done:
    return sum
}
; ---
; A by-value copy has its alignment wherever the caller's stack pointer is.
; CALL: @over_aligned(16) == 42
; CALL: @over_aligned(32) == 42
; CALL: @over_aligned(48) == 42
function @misalignment(copy: ptr byvalue(64, 64)) -> i64 [inline never] {
    address = bitcast.i64 copy
    excess = and address, 63
    first = load.i64 copy
    sum = add first, excess
    return sum
}
function @over_aligned(size: i64) -> i64 {
    slot original [size 64, align 64]
    padding = alloca size, 16
    store padding, 0:i64 [volatile]
    store original, 42:i64
    result = call @misalignment(original)
    return result
}
