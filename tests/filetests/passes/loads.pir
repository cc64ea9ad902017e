; RUN: opt --passes cse,loads,dce
import @unknown()
data @a [mutable, align 4] = zeros 4
data @b [mutable, align 4] = zeros 4
data @table = "\x01\x02\x03\x04"

function @other_field(p: ptr, c: bool, x: i32) -> i32 {
start:
    store p, x
    branch c, then, join
then:
    q = offset p, 4
    store q, 0:i32
    jump join
join:
    v = load.i32 p
    return v
}
;> function @other_field(v0: ptr, v1: bool, v2: i32) -> i32 {
;> b0:
;>     store v0, v2
;>     branch v1, b1, b2
;> b1:
;>     v3 = offset v0, 4
;>     store v3, 0:i32
;>     jump b2
;> b2:
;>     return v2
;> }

function @other_class(p: ptr, q: ptr, x: i32) -> f32 {
    store p, x [class 1]
    store q, 0:i32 [class 2]
    v = load.f32 p [class 1]
    return v
}
;> function @other_class(v0: ptr, v1: ptr, v2: i32) -> f32 {
;> b0:
;>     store v0, v2 [class 1]
;>     store v1, 0:i32 [class 2]
;>     v3 = bitcast.f32 v2
;>     return v3
;> }

function @other_datum(x: i32) -> i8 {
    store @a, x
    store @b, 0:i32
    v = load.i8 @a
    return v
}
;> function @other_datum(v0: i32) -> i8 {
;> b0:
;>     store @a, v0
;>     store @b, 0:i32
;>     v1 = trunc.i8 v0
;>     return v1
;> }

; What one arm forgets, the other still knows.
function @arms(p: ptr, c: bool, x: i32) -> i32 {
start:
    store p, x
    branch c, left, right
left:
    call @unknown()
    v = load.i32 p
    return v
right:
    w = load.i32 p
    return w
}
;> function @arms(v0: ptr, v1: bool, v2: i32) -> i32 {
;> b0:
;>     store v0, v2
;>     branch v1, b1, b2
;> b1:
;>     call @unknown()
;>     v3 = load.i32 v0
;>     return v3
;> b2:
;>     return v2
;> }

function @read_only() -> i16 {
    p = offset @table, 1
    v = load.i16 p
    return v
}
;> function @read_only() -> i16 {
;> b0:
;>     return 770
;> }

; ---
; Every load here must stay.
; CHECK: @overlaps
; CHECK: load
; CHECK: @may_alias
; CHECK: load
; CHECK: @written_in_loop
; CHECK: load
; CHECK: @acquires
; CHECK: = load
; CHECK: @is_volatile
; CHECK: load
; CHECK: @linker_decides
; CHECK: load
; CHECK: load
data @weak [weak] = "abcd"
data @pointer [align 8] = @weak

function @overlaps(p: ptr, x: i32) -> i32 {
    store p, x
    q = offset p, -1
    store q, 0:i16
    v = load.i32 p
    return v
}

function @may_alias(p: ptr, q: ptr, x: i32) -> i32 {
    store p, x [class 1]
    store q, 0:i32
    v = load.i32 p [class 1]
    return v
}

function @written_in_loop(p: ptr) {
start:
    store p, 9:i32
    jump head
head:
    v = load.i32 p
    w = add v, -1
    store p, w
    more = ne w, 0
    branch more, head, done
done:
    return
}

function @acquires(p: ptr, x: i32) -> i32 {
    store p, x
    fence [acquire]
    v = load.i32 p
    return v
}

function @is_volatile(p: ptr, x: i32) -> i32 {
    store p, x
    v = load.i32 p [volatile]
    return v
}

function @linker_decides() -> i32 {
    v = load.i32 @weak
    upper = offset @pointer, 4
    w = load.i32 upper
    sum = add v, w
    return sum
}
