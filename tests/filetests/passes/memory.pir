; RUN: opt --passes stores
; Whoever handles a trap may look at memory.
function @covered(p: ptr, q: ptr, i: i64) {
    slot unread [size 64, align 8]
    at = offset unread, i [inbounds]
    store at, i
    store p, 1:i32
    store p, 2:i64
    checked = nilcheck q, nil
    store p, 3:i64
    seen = load.i8 checked
    store p, 4:i64
    return
}
;> function @covered(v0: ptr, v1: ptr, v2: i64) {
;>     slot s0 [size 64, align 8]
;> b0:
;>     v3 = offset s0, v2 [inbounds]
;>     store v0, 2:i64
;>     v4 = nilcheck v1, nil
;>     store v0, 3:i64
;>     v5 = load.i8 v4
;>     store v0, 4:i64
;>     return
;> }

; --- Members of one family are apart from each other, but not from the family.
; RUN: opt --passes loads
function @classes(p: ptr, q: ptr) -> i32 {
    store p, 1:i32 [class 0x10001]
    store q, 2:i32 [class 0x20001]
    kept = load.i32 p [class 0x10001]
    store q, 3:i32 [class 1]
    lost = load.i32 p [class 0x10001]
    both = add kept, lost
    return both
}
;> function @classes(v0: ptr, v1: ptr) -> i32 {
;> b0:
;>     store v0, 1:i32 [class 65537]
;>     store v1, 2:i32 [class 131073]
;>     store v1, 3:i32 [class 1]
;>     v2 = load.i32 v0 [class 65537]
;>     v3 = add v2, 1
;>     return v3
;> }

; --- Bytes are joined unless a write comes between.
; RUN: opt --passes bytes,dce
; CALL: @swapped(0x1234) == 0x3412
function @big_endian(p: ptr) -> i32 {
    second = offset p, 1
    a = load.i8 p
    b = load.i8 second
    high = zext.i32 a
    low = zext.i32 b
    shifted = shl high, 8
    both = or shifted, low
    return both
}
;> function @big_endian(v0: ptr) -> i32 {
;> b0:
;>     v1 = load.i16 v0
;>     v2 = bswap v1
;>     v3 = zext.i32 v2
;>     return v3
;> }
function @disturbed(p: ptr, q: ptr) -> i32 {
    second = offset p, 1
    a = load.i8 p
    store q, 0:i8
    b = load.i8 second
    low = zext.i32 a
    high = zext.i32 b
    shifted = shl high, 8
    both = or shifted, low
    return both
}
;> function @disturbed(v0: ptr, v1: ptr) -> i32 {
;> b0:
;>     v2 = offset v0, 1
;>     v3 = load.i8 v0
;>     store v1, 0:i8
;>     v4 = load.i8 v2
;>     v5 = zext.i32 v3
;>     v6 = zext.i32 v4
;>     v7 = shl v6, 8
;>     v8 = or v7, v5
;>     return v8
;> }
function @swapped(x: i32) -> i32 {
    up = shl x, 8
    high = and up, 0xff00
    down = ushr x, 8
    low = and down, 0xff
    both = or high, low
    return both
}
;> function @swapped(v0: i32) -> i32 {
;> b0:
;>     v1 = trunc.i16 v0
;>     v2 = bswap v1
;>     v3 = zext.i32 v2
;>     return v3
;> }

; --- Memory may change class with a store, so no store is dropped on the word of classes.
; RUN: opt --passes loads,stores
; CALL: @overwritten(@cell, @cell) == 1
; CALL: @restored(@cell, @cell) == 1
data @cell [mutable, align 4] = zeros 4
function @overwritten(p: ptr, q: ptr) -> i32 {
    store p, 1:i32 [class 1]
    x = load.i32 q [class 1]
    store p, 2.0:f32 [class 2]
    return x
}
;> function @overwritten(v0: ptr, v1: ptr) -> i32 {
;> b0:
;>     store v0, 1:i32 [class 1]
;>     v2 = load.i32 v1 [class 1]
;>     store v0, 2.0:f32 [class 2]
;>     return v2
;> }
function @restored(p: ptr, q: ptr) -> i32 {
    store p, 1:i32 [class 1]
    store q, 2.0:f32 [class 2]
    store p, 1:i32 [class 1]
    x = load.i32 q [class 1]
    return x
}
;> function @restored(v0: ptr, v1: ptr) -> i32 {
;> b0:
;>     store v1, 2.0:f32 [class 2]
;>     store v0, 1:i32 [class 1]
;>     v2 = load.i32 v1 [class 1]
;>     return v2
;> }
