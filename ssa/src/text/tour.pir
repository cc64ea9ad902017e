version 1
triple "x86_64-unknown-linux-gnu"

type t0 = {i32, f64}
type t1 = [2 x t0]
type t2 = {}
type t3 = union {f32, t0}
unit "größe.c" [directory "/src", language 29]
file f0 = "größe.c"
file f1 = "a \"b\"\n.h"
source_type d0 = signed "int" [size 4]
source_type d1 = pointer [size 8, of d2]
source_type d2 = struct "node" [size 16] (
    "next": d1 = 0,
    "flag": d0 = 64 bits 3)
source_type d3 = enum [size 4, of d0] (
    "least" = -9223372036854775808)
source_type d4 = array [size 8, length 2, of d0]
source_type d5 = function [of d0] (
    "": d1,
    "")

import @printf(ptr, ...) -> i32
import @setjmp(ptr) -> i32 returns_twice
import @optional [weak, hidden]
import @errno [thread_local initial_exec]
data @text [private, section ".rodata.text"] = "héllo\n\xff\0"
data @"two words" [common, protected, local, mutable, align 16] = zeros 4096
data @empty [odr, source "count": d4 at f0:2 in @memory] = zeros 0
data @table [internal, align 8] =
    @text + 2,
    "\x01\0\0\0",
    @text - @table - 4:i32,
    @second - @first,
    zeros 20,
    "\x07"
alias @tail = @text + 3
label @first [private] in @flow
label @second [private] in @flow

function @constants(v0: i8 signext, v1: f32, v2: ptr nonnil) -> bool zeroext [inline never] {
b0:
    v3 = add v0, -128
    v4 = sub 1:i16, 2
    v5 = shl v0, 3
    v6 = shl 1:i64, v0
    v7 = rotl v0, 3:i32
    v8 = zext.i128 7:i8
    v9 = fma v1, -0.0, 1e30
    v10 = fadd nan(0x1):f64, -nan
    v11 = select true, -inf:f32, 0.1
    v12 = eq nil, 4096
    return v12
}

function @memory(v0: ptr result, v1: ptr byvalue(24, 8), v2: t0 group, ...) [weak, source "memory": d5 at f0:1] {
    slot s0 [size 32, align 16]
    scope k0
    scope k1 [in k0, inlined "inner" at f1:2, at f0:3:0]
    variable x0 = "list": d2 at f0:1 [parameter 2, indirect]
    variable x1 = "rest" [in k1, home s0]
b0:
    va_start s0
    v3 = va_arg.f64 s0
    v4 = make.t0 1, v3
    v5 = extract v4, 0
    v6 = make.t2
    v7 = load.ptr v1 [volatile, nonnil, class 3, at f0:5:6 in k1]
    bind v1, 0, x0
    unbind 0, 8, x0
    v8 = offset v7, 8 [inbounds]
    store v8, 5:i32
    mem_copy v0, v1, 24 [align 8]
    v9 = thread_address @errno
    v10 = compare_swap v9, v5, 0 [acq_rel]
    fence [relaxed]
    v11 = alloca 64, 32
    v12 = nilcheck v11, nil
    trap_if false, 300
    return [at f0:9:1]
}

function @flow(v0: i32, v1: ptr) -> i32 [internal, inline always] {
b0:
    v2 = call @printf(@text, v0, 1.5:f64)
    v3 = call @printf(v1) as (ptr) -> i64
    v4 = call v1(1, 2) as (i8 zeroext, ..., i64) -> ptr [nonnil]
    v5 = call @setjmp(v1)
    v6 = call_runtime floor(2.5)
    switch v0,
        default => b3,
        -1 => b1(0),
        7 => b2
b1(v7: i32):
    branch true, b1(v7), b4
b2: [cold]
    trap abort
b3:
    v8 = call @flow(1, nil)
    dispatch v1, @first => b4, @second => b2
b4:
    return 0
}

function @hop(v0: t3, v1: ptr) -> t0 fast [hidden] {
b0:
    v2 = extract v0, 1
    v3 = make.t3 v2, 0
    v4 = call v1(v3) as (t3) -> bool fast
    branch v4, b1, b2
b1:
    tail_call @hop(v3, v1)
b2:
    tail_call v1(2.5) as (f32) -> t0 fast
}

constructor @optional [priority 100]
destructor @optional
handler nil = @optional
handler 300 = @optional
