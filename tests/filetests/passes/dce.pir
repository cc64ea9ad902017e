; RUN: opt --passes dce

; A counter that only feeds itself goes, with its parameter.
function @counter(n: i32) {
start:
    jump head(0, n)
head(unused: i32, left: i32):
    more_unused = add unused, 1
    fewer = add left, -1
    more = ne fewer, 0
    branch more, head(more_unused, fewer), done
done:
    return
}
;> function @counter(v0: i32) {
;> b0:
;>     jump b1(v0)
;> b1(v1: i32):
;>     v2 = add v1, -1
;>     v3 = ne v2, 0
;>     branch v3, b1(v2), b2
;> b2:
;>     return
;> }

; What may trap, and what is volatile, stays without a use.
function @effects(p: ptr, x: i32, y: i32) {
    plain = load.i32 p
    kept = load.i32 p [volatile]
    unchecked = sdiv_unchecked x, y
    checked = sdiv x, y
    q = nilcheck p, nil
    return
}
;> function @effects(v0: ptr, v1: i32, v2: i32) {
;> b0:
;>     v3 = load.i32 v0 [volatile]
;>     v4 = sdiv v1, v2
;>     v5 = nilcheck v0, nil
;>     return
;> }
