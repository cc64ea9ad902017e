; What ppc64le does in one instruction.
; RUN: compile -O2 --target powerpc64le-linux-gnu

; CALL: @complement(5, 0) == -6
; CHECK: <complement>:
; CHECK: not 3, 3
function @complement(x: i64, y: i64) -> i64 {
    z = not x
    return z
}

; CALL: @neither(1, 2) == -4
; CHECK: <neither>:
; CHECK: nor 3
function @neither(x: i64, y: i64) -> i64 {
    either = or x, y
    z = not either
    return z
}

; CALL: @clear(7, 2) == 5
; CHECK: <clear>:
; CHECK: andc
function @clear(x: i64, y: i64) -> i64 {
    m = not y
    z = and x, m
    return z
}

; CALL: @implied(1, -1) == 1
; CHECK: <implied>:
; CHECK: orc
function @implied(x: i64, y: i64) -> i64 {
    m = not y
    z = or x, m
    return z
}

; CALL: @alike(3, 3) == -1
; CHECK: <alike>:
; CHECK: eqv
function @alike(x: i64, y: i64) -> i64 {
    d = xor x, y
    z = not d
    return z
}

; CALL: @agree(false, false) == true
; CHECK: <agree>:
; CHECK: eqv
function @agree(x: bool, y: bool) -> bool {
    z = eq x, y
    return z
}

; CALL: @deny(true) == false
; CHECK: <deny>:
; CHECK: xori 3, 3, 1
function @deny(x: bool) -> bool {
    z = not x
    return z
}

; CALL: @field(0xffff, 0) == 0x3e
; CHECK: <field>:
; CHECK: rlwinm 3, 3, 25, 26, 30
function @field(x: i32, y: i32) -> i32 {
    s = ushr x, 7
    z = and s, 0x3e
    return z
}

; CALL: @least(-1, 2) == -1
; CHECK: <least>:
; CHECK: cmpd
; CHECK: isel
function @least(x: i64, y: i64) -> i64 {
    less = slt x, y
    z = select less, x, y
    return z
}

data @bytes = "abc"
; CALL: @element(@bytes, 2) == 99
; CHECK: <element>:
; CHECK: lbzx 3, 3, 4
function @element(p: ptr, i: i64) -> i8 {
    a = offset p, i
    z = load.i8 a
    return z
}

; --- Only a definition that is sure to be this one is known to share the TOC.
; CHECK: R_PPC64_REL24 own
; CHECK-NOT: nop
; CHECK: R_PPC64_REL24 elsewhere
; CHECK-NEXT: nop
; CHECK: R_PPC64_REL24 any_copy
; CHECK-NEXT: nop
import @elsewhere() [hidden]
function @own() [hidden, inline never] {
    return
}
function @any_copy() [odr, hidden, inline never] {
    return
}
function @caller() {
    call @own()
    call @elsewhere()
    call @any_copy()
    return
}
