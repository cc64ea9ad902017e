; CALL: @find(0x0807060504030201, 0x100f0e0d0c0b0a09, 11) == 10
; CALL: @find(0x0807060504030201, 0x100f0e0d0c0b0a09, 0) == 32
function @find(low: i64, high: i64, wanted: i8) -> i32 {
    bytes = from_halves.i8x16 low, high
    copies = splat.i8x16 wanted
    equal = lanes_eq bytes, copies
    bits = sign_bits equal
    first = ctz bits
    return first
}

; An index is taken modulo the number of lanes, and a number stands for all of them.
; CALL: @clamped(300, 1, 1) == 255
; CALL: @clamped(-4, 6, 2) == 0
; CALL: @clamped(300, 1, 2) == 7
function @clamped(value: i32, written: i64, read: i64) -> i32 {
    lanes = insert_lane 7:i32x4, value, written
    above = smax lanes, 0
    within = smin above, 255
    lane = extract_lane.i32 within, read
    return lane
}

; Both halves of a vector survive a call and a loop.
; CALL: @doubled(1.5, -2.0, 4) == -8.0
function @doubled(first: f64, second: f64, times: i32) -> f64 {
    copies = splat.f64x2 first
    start = insert_lane copies, second, 1
    jump loop(start, 0.0, times)
loop(pair: f64x2, total: f64x2, left: i32):
    is_done = eq left, 0
    branch is_done, done, step
step:
    twice = call @twice(pair)
    more = fadd total, pair
    less = sub left, 1
    jump loop(twice, more, less)
done:
    all = fadd total, start
    low = extract_lane.f64 all, 0
    high = extract_lane.f64 all, 1
    sum = fadd low, high
    return sum
}

function @twice(pair: f64x2) -> f64x2 [inline never] {
    twice = fmul pair, 2.0
    return twice
}
