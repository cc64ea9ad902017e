; RUN: opt --passes hoist,dce
; What the body alone makes goes behind a copy of the first test, so a loop that makes no turn cannot trap.
; CALL: @with_nil(0) == 0
; CALL: @with_nil(1) traps nil
function @sum(p: ptr, n: i64, k: i64) -> i64 {
    jump head(0, 0)
head(i: i64, sum: i64):
    more = slt i, n
    branch more, body, done
body:
    q = nilcheck p, nil
    x = load.i64 q
    square = mul k, k
    part = add sum, x
    total = add part, square
    next = add i, 1
    jump head(next, total)
done:
    return sum
}
;> function @sum(v0: ptr, v1: i64, v2: i64) -> i64 {
;> b0:
;>     v3 = mul v2, v2
;>     v4 = slt 0, v1
;>     branch v4, b4, b5(0)
;> b1(v5: i64, v6: i64):
;>     v7 = slt v5, v1
;>     branch v7, b2, b3
;> b2:
;>     v8 = add v6, v13
;>     v9 = add v8, v3
;>     v10 = add v5, 1
;>     jump b1(v10, v9)
;> b3:
;>     return v6
;> b4:
;>     v11 = nilcheck v0, nil
;>     v12 = load.i64 v11
;>     jump b5(v12)
;> b5(v13: i64):
;>     jump b1(0, 0)
;> }
function @with_nil(n: i64) -> i64 {
    result = call @sum(0, n, 2)
    return result
}
;> function @with_nil(v0: i64) -> i64 {
;> b0:
;>     v1 = call @sum(nil, v0, 2)
;>     return v1
;> }

; --- A check does not pass a store, nor a load a store that may overlap it.
function @ordered(p: ptr, q: ptr, r: ptr, n: i64) {
    jump body(0)
body(i: i64):
    same = load.i64 r [class 1]
    apart = load.i64 r [class 2]
    both = add same, apart
    store q, both [class 1]
    checked = nilcheck p, nil
    next = add i, 1
    more = slt next, n
    branch more, body(next), done
done:
    return
}
;> function @ordered(v0: ptr, v1: ptr, v2: ptr, v3: i64) {
;> b0:
;>     v4 = load.i64 v2 [class 2]
;>     jump b1(0)
;> b1(v5: i64):
;>     v6 = load.i64 v2 [class 1]
;>     v7 = add v6, v4
;>     store v1, v7 [class 1]
;>     v8 = nilcheck v0, nil
;>     v9 = add v5, 1
;>     v10 = slt v9, v3
;>     branch v10, b1(v9), b2
;> b2:
;>     return
;> }

; --- A pointer that steps through its object is checked once.
function @clear(start: ptr, end: ptr) {
    jump body(start)
body(p: ptr):
    checked = nilcheck p, nil
    store checked, 0:i8
    next = offset p, 1 [inbounds]
    more = ne next, end
    branch more, body(next), done
done:
    return
}
;> function @clear(v0: ptr, v1: ptr) {
;> b0:
;>     v2 = nilcheck v0, nil
;>     jump b1(v0)
;> b1(v3: ptr):
;>     store v3, 0:i8
;>     v4 = offset v3, 1 [inbounds]
;>     v5 = ne v4, v1
;>     branch v5, b1(v4), b2
;> b2:
;>     return
;> }

; --- An address that has gone behind a guard still points into its slot.
; CALL: @f(@k, 3, 1) == 14
data @k [mutable, align 8] = 0:i64
function @f(p: ptr, n: i32, m: i32) -> i32 [inline never] {
    slot buf [size 16, align 8]
    store buf, 0:i32
    jump outer(0, 0)
outer(i: i32, sum: i32):
    v = load.i32 buf
    sum2 = add sum, v
    jump inner(0)
inner(j: i32):
    go = slt j, n
    branch go, body, latch
body:
    k = load.i64 p
    a = offset buf, k [inbounds]
    hit = eq j, m
    j2 = add j, 1
    branch hit, found, inner(j2)
found:
    store a, 7:i32
    jump latch
latch:
    i2 = add i, 1
    again = slt i2, n
    branch again, outer(i2, sum2), done
done:
    return sum2
}
;> function @f(v0: ptr, v1: i32, v2: i32) -> i32 [inline never] {
;>     slot s0 [size 16, align 8]
;> b0:
;>     store s0, 0:i32
;>     jump b1(0, 0)
;> b1(v3: i32, v4: i32):
;>     v5 = load.i32 s0
;>     v6 = add v4, v5
;>     v7 = slt 0, v1
;>     branch v7, b7, b8(nil)
;> b2(v8: i32):
;>     v9 = slt v8, v1
;>     branch v9, b3, b5
;> b3:
;>     v10 = eq v8, v2
;>     v11 = add v8, 1
;>     branch v10, b4, b2(v11)
;> b4:
;>     store v16, 7:i32
;>     jump b5
;> b5:
;>     v12 = add v3, 1
;>     v13 = slt v12, v1
;>     branch v13, b1(v12, v6), b6
;> b6:
;>     return v6
;> b7:
;>     v14 = load.i64 v0
;>     v15 = offset s0, v14 [inbounds]
;>     jump b8(v15)
;> b8(v16: ptr):
;>     jump b2(0)
;> }
