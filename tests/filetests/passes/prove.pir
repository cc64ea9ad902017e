; RUN: opt --passes prove,tidy
; CHECK-NOT: boundscheck
; CALL: @upward(5) == 10
; CALL: @downward(5) == 10
; CALL: @rotated(5) == 10
function @upward(n: i64) -> i64 {
    jump head(0, 0)
head(i: i64, sum: i64):
    more = slt i, n
    branch more, body, done
body:
    index = boundscheck i, n, bounds
    total = add sum, index
    next = add i, 1
    jump head(next, total)
done:
    return sum
}
function @downward(n: i64) -> i64 {
    last = add n, -1
    jump head(last, 0)
head(i: i64, sum: i64):
    more = sle 0, i
    branch more, body, done
body:
    index = boundscheck i, n, bounds
    total = add sum, index
    next = add i, -1
    jump head(next, total)
done:
    return sum
}
function @rotated(n: i32) -> i32 {
    is_empty = eq n, 0
    branch is_empty, done(0), body(0, 0)
body(i: i32, sum: i32):
    index = boundscheck i, n, bounds
    total = add sum, index
    next = add i, 1
    more = ne next, n
    branch more, body(next, total), done(total)
done(result: i32):
    return result
}

; --- A counter that goes by two may wrap past its limit.
; CHECK: boundscheck
; CALL: @by_two(126) == 126
; CALL: @by_two(127) traps bounds
function @by_two(n: i8) -> i8 {
    jump head(0)
head(i: i8):
    more = slt i, n
    branch more, body, done
body:
    index = boundscheck i, n, bounds
    next = add i, 2
    jump head(next)
done:
    return i
}

; --- It cannot if the limit is known to be lower, and then its sum needs no check either.
; CHECK-NOT: check
; CHECK-NOT: assume
; CALL: @by_two(99) == 100
function @by_two(n: i8) -> i8 {
    is_small = ult n, 100
    assume is_small
    jump head(0)
head(i: i8):
    more = slt i, n
    branch more, body, done
body:
    index = boundscheck i, n, bounds
    next = sadd_checked i, 2, overflow
    jump head(next)
done:
    return i
}

; --- Being below in one reading says nothing of the other.
; CHECK: boundscheck
; CALL: @signed(-1, 3) traps bounds
function @signed(i: i64, n: i64) -> i64 {
    is_below = slt i, n
    branch is_below, inside, outside
inside:
    index = boundscheck i, n, bounds
    return index
outside:
    return 0
}

; --- Masks, extensions and divisions.
; CALL: @known(1000) == 141
function @known(x: i32) -> i64 {
    high = ushr x, 3
    same = and high, 0x3fffffff
    low = and x, 7
    divisor = add low, 7
    quotient = sdiv same, divisor
    sum = add quotient, 124
    wide = sext.i64 sum
    return wide
}
;> function @known(v0: i32) -> i64 {
;> b0:
;>     v1 = ushr v0, 3
;>     v2 = and v0, 7
;>     v3 = add v2, 7
;>     v4 = udiv_unchecked v1, v3
;>     v5 = add v4, 124
;>     v6 = zext.i64 v5
;>     return v6
;> }

; --- A second step can take a counter past the limit that it is tested against.
; CALL: @f(0) == 1
; CHECK: slt
function @f(n: i32) -> i32 {
    jump loop(0)
loop(i: i32):
    big = slt 50, i
    branch big, out, body
body:
    first = eq i, n
    branch first, leap, creep
leap:
    small = slt i, 5
    far = add i, 20
    branch small, loop(far), other
creep:
    more = ne i, 10
    next = add i, 1
    branch more, loop(next), other
other:
    return 2
out:
    return 1
}

; --- Two readings together may leave one value, though either alone leaves many.
; CALL: @f(-1, -1) == 1
; CHECK: eq
function @f(x: i32, y: i32) -> i32 {
    a = slt y, -1
    branch a, no, b1
b1:
    b = ult y, 0x90000000
    branch b, no, b2
b2:
    c = ult x, 0xfffffff0
    branch c, no, b3
b3:
    e = eq x, y
    r = zext.i32 e
    return r
no:
    return 2
}

; --- A narrow rotate whose count only a branch bounds.
; CHECK: rotl
; CALL: @turn(0x81, 1) == 3
; CALL: @turn(0x81, 8) == 0x81
function @turn(x: i8, n: i32) -> i8 {
    is_large = ult 8, n
    branch is_large, same, turned
turned:
    wide = zext.i32 x
    rest = sub 8, n
    up = shl wide, n
    down = ushr wide, rest
    both = or up, down
    result = trunc.i8 both
    return result
same:
    return x
}
