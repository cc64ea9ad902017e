; Several results, of both classes.
; CALL: @several(47, 5) == 9.5
function @divide(x: i32, y: i32) -> {i32, bool, f64, i128} fast [internal, inline never] {
    quotient = udiv x, y
    rest = urem x, y
    is_inexact = ne rest, 0
    real = uint_to_float.f64 rest
    wide = concat 1, 4
    all = make.{i32, bool, f64, i128} quotient, is_inexact, real, wide
    return all
}

function @several(x: i32, y: i32) -> f64 {
    all = call @divide(x, y)
    quotient = extract all, 0
    is_inexact = extract all, 1
    rest = extract all, 2
    wide = extract all, 3
    four = high wide
    divisor = uint_to_float.f64 four
    fraction = fdiv rest, divisor
    kept = select is_inexact, fraction, 0.0
    whole = uint_to_float.f64 quotient
    sum = fadd whole, kept
    return sum
}

; More results than any machine has registers, handed on by a tail call.
; CALL: @many(1000) == 1019
type row = [20 x i64]
function @count(first: i64) -> row fast [internal, inline never] {
    all = make.row first, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19
    return all
}

function @hand_on(unused: row, first: i64) -> row fast [internal, inline never] {
    tail_call @count(first)
}

function @many(x: i64) -> i64 {
    other = call @count(0)
    all = call @hand_on(other, x)
    first = extract all, 0
    last = extract all, 19
    sum = add first, last
    return sum
}

; A tail call frees slots and what `alloca` took, and its arguments change places.
; CALL: @rotated(3) == 3
; CALL: @rotated(25) == 5
function @rotate(turns: i64, all: row) -> i64 fast [internal, inline never] {
    slot twice [size 320, align 64]
    taken = alloca turns, 16
    mem_fill taken, 0, turns [volatile]
    is_done = eq turns, 0
    branch is_done, done, turn
turn:
    second = offset twice, 160
    store twice, all
    store second, all
    start = offset twice, 8
    turned = load.row start
    fewer = sub turns, 1
    tail_call @rotate(fewer, turned)
done:
    first = extract all, 0
    return first
}

function @rotated(turns: i64) -> i64 {
    all = call @count(0)
    first = call @rotate(turns, all)
    return first
}

; A union is the integers that cover it.
; CALL: @bits_of(1.0) == 0x3f800000
function @first_word(either: union {f32, [6 x i8]}) -> i32 fast [internal, inline never] {
    first = extract either, 0
    return first
}

function @bits_of(x: f32) -> i32 {
    slot memory [size 8, align 4]
    store memory, x
    either = load.union {f32, [6 x i8]} memory
    bits = call @first_word(either)
    return bits
}
