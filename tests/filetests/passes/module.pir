; RUN: opt --passes inline,prune
; CALL: @caller(3) == 15
data @unused [private] = "gone"
data @kept [internal, retained] = "asked for"
data @listed [internal, section "list"] = "found by its section"
function @small(x: i32) -> i32 [internal] {
    y = add x, 1
    return y
}
function @shy(x: i32) -> i32 [internal, inline never] {
    return x
}
;> function @shy(v0: i32) -> i32 [internal, inline never] {
;> b0:
;>     return v0
;> }
function @replaceable(x: i32) -> i32 [weak] {
    return x
}
;> function @replaceable(v0: i32) -> i32 [weak] {
;> b0:
;>     return v0
;> }
function @caller(x: i32) -> i32 {
    a = call @small(x)
    b = call @small(a)
    c = call @shy(b)
    d = call @replaceable(c)
    e = mul d, 3
    return e
}
;> function @caller(v0: i32) -> i32 {
;> b0:
;>     v1 = add v0, 1
;>     v2 = add v1, 1
;>     v3 = call @shy(v2)
;>     v4 = call @replaceable(v3)
;>     v5 = mul v4, 3
;>     return v5
;> }

; --- What would make a recursion's frames much larger stays a call.
; CHECK: call @aligned
; CHECK: call @passing
import @sink(ptr)
import @take(ptr byvalue(65536, 8))
function @aligned() [internal] {
    slot one [size 1, align 4096]
    call @sink(one)
    return
}
function @passing(p: ptr) [internal] {
    call @take(p)
    return
}
function @recursive(p: ptr) {
    call @aligned()
    call @passing(p)
    call @recursive(p)
    return
}

; --- A load is forwarded past a call that only reads, and from a slot that no call can reach.
; RUN: opt --passes effects,loads
function @reads(p: ptr) -> i32 {
    x = load.i32 p
    return x
}
;> function @reads(v0: ptr) -> i32 {
;> b0:
;>     v1 = load.i32 v0
;>     return v1
;> }
function @writes(p: ptr) {
    store p, 0:i32
    return
}
;> function @writes(v0: ptr) {
;> b0:
;>     store v0, 0:i32
;>     return
;> }
function @caller(p: ptr, i: i64) -> i32 {
    slot own [size 64, align 4]
    at = offset own, i [inbounds]
    store at, 7:i32
    store p, 1:i32
    call @reads(p)
    kept = load.i32 p
    call @writes(p)
    lost = load.i32 p
    private = load.i32 at
    both = add kept, lost
    all = add both, private
    return all
}
;> function @caller(v0: ptr, v1: i64) -> i32 {
;>     slot s0 [size 64, align 4]
;> b0:
;>     v2 = offset s0, v1 [inbounds]
;>     store v2, 7:i32
;>     store v0, 1:i32
;>     v3 = call @reads(v0)
;>     call @writes(v0)
;>     v4 = load.i32 v0
;>     v5 = add v4, 1
;>     v6 = add v5, 7
;>     return v6
;> }

; --- Calls share their large slots with each other, but not within one call.
; RUN: opt --passes inline,prune
import @use(ptr, ptr)
function @buffers() [internal] {
    slot one [size 100, align 1]
    slot other [size 80, align 8]
    call @use(one, other)
    return
}
function @twice() {
    call @buffers()
    call @buffers()
    return
}
;> function @twice() {
;>     slot s0 [size 100, align 1]
;>     slot s1 [size 80, align 8]
;> b0:
;>     call @use(s0, s1)
;>     call @use(s0, s1)
;>     return
;> }

; --- What only an inlined function names stays, through any number of levels.
; RUN: opt --passes inline,prune
; CALL: @outer() == 65
data @letter [private] = "A"
function @inner() -> i8 [internal] {
    x = load.i8 @letter
    return x
}
function @middle() -> i8 [internal] {
    x = call @inner()
    return x
}
function @outer() -> i8 {
    x = call @middle()
    return x
}
;> function @outer() -> i8 {
;> b0:
;>     v0 = load.i8 @letter
;>     return v0
;> }

; --- A tidy function is tidied again once its callee is known to write nothing.
; RUN: opt --passes tidy,effects,tidy
function @same(x: i32) -> i32 {
    return x
}
;> function @same(v0: i32) -> i32 {
;> b0:
;>     return v0
;> }
function @caller(p: ptr, x: i32) -> i32 {
    store p, x
    call @same(x)
    y = load.i32 p
    return y
}
;> function @caller(v0: ptr, v1: i32) -> i32 {
;> b0:
;>     store v0, v1
;>     v2 = call @same(v1)
;>     return v1
;> }

; --- So is one in which a skipped test has let a load dominate another.
; RUN: opt --passes tidy,prune,tidy
function @both(p: ptr, a: bool) -> i32 {
    branch a, second, join(false)
second:
    x = load.i32 p
    b = ne x, 0
    jump join(b)
join(c: bool):
    branch c, yes, no
yes:
    y = load.i32 p
    return y
no:
    return -1
}
;> function @both(v0: ptr, v1: bool) -> i32 {
;> b0:
;>     branch v1, b1, b3
;> b1:
;>     v2 = load.i32 v0
;>     v3 = ne v2, 0
;>     branch v3, b2, b3
;> b2:
;>     return v2
;> b3:
;>     return -1
;> }
