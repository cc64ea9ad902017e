; A ring of tail calls between functions with no stack arguments, a few and many, direct and indirect.
; The interpreter goes round it a thousand times here. `tests/abi` makes ten million calls natively.
; CALL: @ring(0) == 0
; CALL: @ring(1) == 43
; CALL: @ring(1000) == 43000
type few = [17 x i64]
type many = {few, [15 x f64], i8}
data @next [internal, mutable, align 8] = @none

function @ring(rounds: i64) -> i64 {
    sum = call @none(rounds, 0)
    return sum
}

function @none(rounds: i64, sum: i64) -> i64 fast [internal, inline never] {
    is_done = eq rounds, 0
    branch is_done, done, more
more:
    words = make.few 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, sum
    tail_call @some(words, rounds)
done:
    return sum
}

function @some(words: few, rounds: i64) -> i64 fast [internal, inline never] {
    reals = make.[15 x f64] 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 40.0
    all = make.many words, reals, 2
    tail_call @most(rounds, all)
}

function @most(rounds: i64, all: many) -> i64 fast [internal, inline never] {
    words = extract all, 0
    reals = extract all, 1
    byte = extract all, 2
    one = extract words, 0
    old = extract words, 16
    real = extract reals, 14
    forty = float_to_sint.i64 real
    two = zext.i64 byte
    three = add one, two
    step = add three, forty
    sum = add old, step
    fewer = sub rounds, 1
    callee = load.ptr @next [volatile]
    tail_call callee(fewer, sum) as (i64, i64) -> i64 fast
}
