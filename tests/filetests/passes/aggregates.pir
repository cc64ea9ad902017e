; RUN: compile -O2 --emit ir
; The length of a slice that was just made is known, through a variable and a choice.
; CALL: @length(nil, 7, true) == 7
type slice = {ptr, i64}
function @length(data: ptr, count: i64, is_empty: bool) -> i64 {
    slot variable [size 16, align 8]
    whole = make.slice data, count
    store variable, whole
    branch is_empty, moved, done
moved:
    further = offset data, 8
    other = make.slice further, count
    store variable, other
    jump done
done:
    chosen = load.slice variable
    length = extract chosen, 1
    return length
}
;> function @length(v0: ptr, v1: i64, v2: bool) -> i64 {
;> b0:
;>     return v1
;> }

; --- A struct of one pointer goes into an interface and out again for nothing.
type handle = {ptr}
type interface = {ptr, handle}
import @method(ptr) -> i32
data @methods [internal, align 8] = @method
function @wrap(pointer: ptr) -> i32 {
    inner = make.handle pointer
    wrapped = make.interface @methods, inner
    jump use(wrapped)
use(any: interface):
    table = extract any, 0
    checked = nilcheck table, nil
    callee = load.ptr checked
    receiver = extract any, 1
    unwrapped = extract receiver, 0
    result = call callee(unwrapped) as (ptr) -> i32
    return result
}
;> function @wrap(v0: ptr) -> i32 {
;> b0:
;>     v1 = load.ptr @methods
;>     v2 = call v1(v0) as (ptr) -> i32
;>     return v2
;> }

; --- Complex numbers go round a loop in registers.
; CALL: @power(4) == -4.0
type complex = {f64, f64}
function @power(count: i32) -> f64 {
    one = make.complex 1.0, 0.0
    jump step(one, count)
step(z: complex, left: i32):
    real = extract z, 0
    imaginary = extract z, 1
    difference = fsub real, imaginary
    sum = fadd real, imaginary
    product = make.complex difference, sum
    fewer = sub left, 1
    goes_on = ne fewer, 0
    branch goes_on, step(product, fewer), done
done:
    result = extract product, 0
    return result
}
;> function @power(v0: i32) -> f64 {
;> b0:
;>     jump b1(1.0, 0.0, v0)
;> b1(v1: f64, v2: f64, v3: i32):
;>     v4 = fsub v1, v2
;>     v5 = fadd v1, v2
;>     v6 = add v3, -1
;>     v7 = ne v6, 0
;>     branch v7, b1(v4, v5, v6), b2
;> b2:
;>     return v4
;> }
