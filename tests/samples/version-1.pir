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
source_type d6 = bool "bool"
source_type d7 = unsigned "unsigned"
source_type d8 = signed_char "signed_char"
source_type d9 = unsigned_char "unsigned_char"
source_type d10 = unicode "unicode"
source_type d11 = float "float"
source_type d12 = complex "complex"
source_type d13 = reference "reference"
source_type d14 = const "const"
source_type d15 = volatile "volatile"
source_type d16 = restrict "restrict"
source_type d17 = atomic "atomic"
source_type d18 = alias "alias"
source_type d19 = union "union"
source_type d20 = opaque "opaque"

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

import @personality
data @general [retained, mutable, thread_local general_dynamic] = zeros 4
data @own [internal, mutable, thread_local local_exec] = zeros 4
data @copy [elsewhere] = zeros 4
data @shared [odr, discardable, comdat "group"] = zeros 4

function @the_rest(v0: i64, v1: ptr) {
b0:
    v2 = add 1:i32x4, 2
    v3 = atomic_load.i32 v1 [acquire]
    atomic_store v1, v0 [release]
    v4 = asm.i64 "lea $0, [$1 + 1]", "=r,r,~{cc}"(v0) [intel, aligned_stack]
    jump_table v4, b1, b4
b1:
    try b2, b3 [personality @personality, catch @text, catch any, filter(@text, @table), cleanup]
b2:
    call @the_rest(v0, v1) [guarded]
    return
b3:
    v5 = selector_of @text
    v6 = exception
    resume v6
b4:
    unreachable
}

function @every_op(v0: bool, v1: i8, v2: i16, v3: i32, v4: i64, v5: i128, v6: ptr, v7: f32, v8: f64, v9: i8x16, v10: i16x8, v11: i32x4, v12: i64x2, v13: f32x4, v14: f64x2, v15: f16, v16: f80, v17: f128, v18: ibm128) {
b0:
    v19 = add v3, v3
    v20 = sub v3, v3
    v21 = neg v3
    v22 = mul v3, v3
    v23 = smulhi v3, v3
    v24 = umulhi v3, v3
    v25 = sdiv v3, v3
    v26 = udiv v3, v3
    v27 = srem v3, v3
    v28 = urem v3, v3
    v29 = sdiv_unchecked v3, v3
    v30 = udiv_unchecked v3, v3
    v31 = srem_unchecked v3, v3
    v32 = urem_unchecked v3, v3
    v33 = and v3, v3
    v34 = or v3, v3
    v35 = xor v3, v3
    v36 = not v3
    v37 = shl v3, v3
    v38 = ushr v3, v3
    v39 = sshr v3, v3
    v40 = rotl v3, v3
    v41 = rotr v3, v3
    v42 = clz v3
    v43 = ctz v3
    v44 = popcnt v3
    v45 = bswap v3
    v46 = eq v3, v3
    v47 = ne v3, v3
    v48 = slt v3, v3
    v49 = sle v3, v3
    v50 = ult v3, v3
    v51 = ule v3, v3
    v52 = sadd_overflows v3, v3
    v53 = uadd_overflows v3, v3
    v54 = ssub_overflows v3, v3
    v55 = smul_overflows v3, v3
    v56 = umul_overflows v3, v3
    v57 = select v0, v3, v3
    v58 = fadd v8, v8
    v59 = fsub v8, v8
    v60 = fmul v8, v8
    v61 = fdiv v8, v8
    v62 = fma v8, v8, v8
    v63 = fsqrt v8
    v64 = fneg v8
    v65 = fabs v8
    v66 = fcopysign v8, v8
    v67 = fmin v8, v8
    v68 = fmax v8, v8
    v69 = fminnum v8, v8
    v70 = fmaxnum v8, v8
    v71 = ffloor v8
    v72 = fceil v8
    v73 = ftrunc v8
    v74 = fnearest v8
    v75 = feq v8, v8
    v76 = fne v8, v8
    v77 = flt v8, v8
    v78 = fle v8, v8
    v79 = funordered v8, v8
    v80 = zext.i64 v3
    v81 = sext.i64 v3
    v82 = trunc.i32 v4
    v83 = bitcast.i32 v7
    v84 = fpromote v7
    v85 = fdemote v8
    v86 = fconvert.f64 v8
    v87 = sint_to_float.f64 v3
    v88 = uint_to_float.f64 v3
    v89 = float_to_sint.i32 v8
    v90 = float_to_uint.i32 v8
    v91 = float_to_sint_unchecked.i32 v8
    v92 = float_to_uint_unchecked.i32 v8
    v93 = from_halves.i32x4 v4, v4
    v94 = splat.i32x4 v3
    v95 = extract_lane.i32 v11, v4
    v96 = insert_lane v11, v3, v4
    v97 = shuffle v11, v11, v9
    v98 = blend v11, v11, v11
    v99 = sign_bits v11
    v100 = lanes_eq v11, v11
    v101 = lanes_slt v11, v11
    v102 = lanes_ult v11, v11
    v103 = lanes_feq.i32x4 v13, v13
    v104 = lanes_flt.i32x4 v13, v13
    v105 = lanes_fle.i32x4 v13, v13
    v106 = smin v11, v11
    v107 = smax v11, v11
    v108 = umin v11, v11
    v109 = umax v11, v11
    v110 = sadd_saturating v11, v11
    v111 = uadd_saturating v11, v11
    v112 = ssub_saturating v11, v11
    v113 = usub_saturating v11, v11
    v114 = concat v4, v4
    v115 = high v5
    v116 = offset v6, v4
    v117 = load.i32 v6
    store v6, v3
    mem_copy v6, v6, v4
    mem_move v6, v6, v4
    mem_fill v6, v1, v4
    v118 = atomic_load.i32 v6 [seq_cst]
    atomic_store v6, v3 [seq_cst]
    v119 = atomic_swap v6, v3 [seq_cst]
    v120 = atomic_add v6, v3 [seq_cst]
    v121 = atomic_and v6, v3 [seq_cst]
    v122 = atomic_or v6, v3 [seq_cst]
    v123 = atomic_xor v6, v3 [seq_cst]
    v124 = compare_swap v6, v3, v3 [seq_cst]
    fence [seq_cst]
    v125 = stack_save
    stack_restore v6
    v126 = frame_address
    v127 = return_address
    v128 = va_arg.i32 v6
    va_copy v6, v6
    v129 = exception
    v130 = selector
    v131 = nilcheck v6, overflow
    v132 = boundscheck v3, v3, overflow
    v133 = sadd_checked v3, v3, overflow
    v134 = uadd_checked v3, v3, overflow
    v135 = ssub_checked v3, v3, overflow
    v136 = usub_checked v3, v3, overflow
    v137 = smul_checked v3, v3, overflow
    v138 = umul_checked v3, v3, overflow
    trap_if v0, overflow
    assume v0
    call_runtime memcpy(v6, v6, v4)
    call_runtime memmove(v6, v6, v4)
    call_runtime memset(v6, v3, v4)
    v139 = call_runtime __divti3(v5, v5)
    v140 = call_runtime __udivti3(v5, v5)
    v141 = call_runtime __modti3(v5, v5)
    v142 = call_runtime __umodti3(v5, v5)
    v143 = call_runtime __floattisf(v5)
    v144 = call_runtime __floattidf(v5)
    v145 = call_runtime __floatuntisf(v5)
    v146 = call_runtime __floatuntidf(v5)
    v147 = call_runtime __fixsfti(v7)
    v148 = call_runtime __fixdfti(v8)
    v149 = call_runtime __fixunssfti(v7)
    v150 = call_runtime __fixunsdfti(v8)
    v151 = call_runtime floorf(v7)
    v152 = call_runtime floor(v8)
    v153 = call_runtime ceilf(v7)
    v154 = call_runtime ceil(v8)
    v155 = call_runtime truncf(v7)
    v156 = call_runtime trunc(v8)
    v157 = call_runtime nearbyintf(v7)
    v158 = call_runtime nearbyint(v8)
    v159 = call_runtime fmaf(v7, v7, v7)
    v160 = call_runtime fma(v8, v8, v8)
    call_runtime _Unwind_Resume(v6)
    v161 = call_runtime __tls_get_addr(v6)
    return
}

function @forever() {
b0:
    jump b1
b1:
    jump b1
}

constructor @optional [priority 100]
destructor @optional
handler nil = @optional
handler 300 = @optional
