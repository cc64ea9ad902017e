//! The x86-64 instruction table.
//!
//! A name's suffix gives the operands where they are not just registers, destination first: `_ri`
//! is register and immediate, `_rm` register and memory, `_mr` memory and register. A `SOURCE` is a
//! register or a spill. An opcode is that of the 32-bit form, from which the encoder derives the other
//! sizes.

use super::encode::{Format, float, int, packed, plain, sse, sse_shift, vex};
use super::sequences::{self, vector};
use super::{BMI1, BMI2, FMA, GOTTPOFF, LZCNT, POPCNT, RAX, RCX, RDX, REX_GOTPCRELX, SSE41};
use super::{R, RDI, SSE42, SSSE3, TLSGD};
use crate::Access::{Clobber, Def, EarlyDef, Modify, Use};
use crate::Effect::{Branch, Call, Load, Other, Store};
use crate::Role;
use crate::Upper::{Sign, Zero, ZeroAt32};
use crate::instruction::emit;
use crate::roles::*;
use crate::table::instruction_table;

/// A signed immediate as wide as the operands, but of at most 32 bits.
const IMM: Role = Role::Immediate(|value, size| value >> (size.min(32) - 1) == value >> 63);
const IMM32: Role = Role::Immediate(|value, _| u32::try_from(value).is_ok());
const IMM64: Role = Role::Immediate(|_, _| true);
const IMM8: Role = Role::Immediate(|value, _| u8::try_from(value).is_ok());
const COUNT: Role = Role::Immediate(|value, size| (0..size.into()).contains(&value));
const CC: Role = Role::Condition(16);
/// A condition code, or one of the two tests of a float comparison that take two branches.
const JCC: Role = Role::Condition(18);
const CL: Role = fixed(Use, RCX);

instruction_table! { Format, super::encode::encode;
    // Moves. A narrow load is always one that extends.
    mov       "mov{:s} {1}, {0}"        [32 64]      (DEF, USE)    int(0x89).reg(1).rm(0), upper(ZeroAt32);
    mov_ri    "movl {1}, {0}"           [32]         (DEF, IMM32) int(0xb8).in_opcode(0).imm(), upper(Zero(32));
    mov_rs    "movq {1}, {0}"           [64]         (DEF, IMM)    int(0xc7).digit(0).rm(0).imm();
    movabs    "movabsq {1}, {0}"        [64]         (DEF, IMM64) int(0xb8).in_opcode(0).imm64();
    zero      "xorl {0}, {0}"           [32]         (DEF)         int(0x31).reg(0).rm(0), upper(Zero(1));
    mov_rm    "mov{:s} {1}, {0}"        [32 64]      (DEF, MEM)    int(0x8b).reg(0).rm(1), effect(Load), upper(ZeroAt32);
    mov_mr    "mov{:s} {1}, {0}"        [8 16 32 64] (MEM, USE)    int(0x89).reg(1).rm(0), effect(Store);
    mov_mi    "mov{:s} {1}, {0}"        [8 16 32 64] (MEM, IMM)    int(0xc7).digit(0).rm(0).imm(), effect(Store);
    movzx8    "movzbl {1:8}, {0}"       [32]         (DEF, SOURCE) int(0x0fb6).reg(0).byte_rm(1), extends(Zero(8));
    movzx16   "movzwl {1:16}, {0}"      [32]         (DEF, SOURCE) int(0x0fb7).reg(0).rm(1), extends(Zero(16));
    movzx32   "movl {1}, {0}"           [32]         (DEF, SOURCE) int(0x89).reg(1).rm(0), extends(Zero(32));
    movsx8    "movsb{:s} {1:8}, {0}"    [32 64]      (DEF, SOURCE) int(0x0fbe).reg(0).byte_rm(1), upper(ZeroAt32);
    movsx16   "movsw{:s} {1:16}, {0}"   [32 64]      (DEF, SOURCE) int(0x0fbf).reg(0).rm(1), upper(ZeroAt32);
    movsx32   "movslq {1:32}, {0}"      [64]         (DEF, SOURCE) int(0x63).reg(0).rm(1), extends(Sign(32));
    movzx8_rm  "movzbl {1}, {0}"        [32]         (DEF, MEM)    int(0x0fb6).reg(0).rm(1), effect(Load), upper(Zero(8));
    movzx16_rm "movzwl {1}, {0}"        [32]         (DEF, MEM)    int(0x0fb7).reg(0).rm(1), effect(Load), upper(Zero(16));
    movsx8_rm  "movsb{:s} {1}, {0}"     [32 64]      (DEF, MEM)    int(0x0fbe).reg(0).rm(1), effect(Load), upper(ZeroAt32);
    movsx16_rm "movsw{:s} {1}, {0}"     [32 64]      (DEF, MEM)    int(0x0fbf).reg(0).rm(1), effect(Load), upper(ZeroAt32);
    movsx32_rm "movslq {1}, {0}"        [64]         (DEF, MEM)    int(0x63).reg(0).rm(1), effect(Load), upper(Sign(32));
    cmov      "cmov{1:cc}{:s} {2}, {0}" [32 64]      (MOD, CC, SOURCE) int(0x0f40).plus(1).reg(0).rm(2), upper(ZeroAt32);
    setcc     "set{1:cc} {0:8}"         []           (DEF, CC)     plain(0x0f90).plus(1).digit(0).byte_rm(0);
    lea       "lea{:s} {1}, {0}"        [32 64]      (DEF, MEM)    int(0x8d).reg(0).rm(1), upper(ZeroAt32);
    sum       ""                        [32 64]      (DEF, MEM)    Format::Sequence(sequences::sum), upper(ZeroAt32);

    // Arithmetic and logic.
    add       "add{:s} {1}, {0}"   [8 16 32 64] (MOD, SOURCE) int(0x01).reg(1).rm(0), upper(ZeroAt32);
    add_ri    "add{:s} {1}, {0}"   [8 16 32 64] (MOD, IMM)    int(0x81).digit(0).rm(0).short_imm(), upper(ZeroAt32);
    add_rm    "add{:s} {1}, {0}"   [8 16 32 64] (MOD, MEM)    int(0x03).reg(0).rm(1), effect(Load), upper(ZeroAt32);
    add_mr    "add{:s} {1}, {0}"   [8 16 32 64] (MEM, USE)    int(0x01).reg(1).rm(0), effect(Store);
    add_mi    "add{:s} {1}, {0}"   [8 16 32 64] (MEM, IMM)    int(0x81).digit(0).rm(0).short_imm(), effect(Store);
    or        "or{:s} {1}, {0}"    [8 16 32 64] (MOD, SOURCE) int(0x09).reg(1).rm(0), upper(ZeroAt32);
    or_ri     "or{:s} {1}, {0}"    [8 16 32 64] (MOD, IMM)    int(0x81).digit(1).rm(0).short_imm(), upper(ZeroAt32);
    or_rm     "or{:s} {1}, {0}"    [8 16 32 64] (MOD, MEM)    int(0x0b).reg(0).rm(1), effect(Load), upper(ZeroAt32);
    or_mr     "or{:s} {1}, {0}"    [8 16 32 64] (MEM, USE)    int(0x09).reg(1).rm(0), effect(Store);
    or_mi     "or{:s} {1}, {0}"    [8 16 32 64] (MEM, IMM)    int(0x81).digit(1).rm(0).short_imm(), effect(Store);
    and       "and{:s} {1}, {0}"   [8 16 32 64] (MOD, SOURCE) int(0x21).reg(1).rm(0), upper(ZeroAt32);
    and_ri    "and{:s} {1}, {0}"   [8 16 32 64] (MOD, IMM)    int(0x81).digit(4).rm(0).short_imm(), upper(ZeroAt32);
    and_rm    "and{:s} {1}, {0}"   [8 16 32 64] (MOD, MEM)    int(0x23).reg(0).rm(1), effect(Load), upper(ZeroAt32);
    and_mr    "and{:s} {1}, {0}"   [8 16 32 64] (MEM, USE)    int(0x21).reg(1).rm(0), effect(Store);
    and_mi    "and{:s} {1}, {0}"   [8 16 32 64] (MEM, IMM)    int(0x81).digit(4).rm(0).short_imm(), effect(Store);
    sub       "sub{:s} {1}, {0}"   [8 16 32 64] (MOD, SOURCE) int(0x29).reg(1).rm(0), upper(ZeroAt32);
    sub_ri    "sub{:s} {1}, {0}"   [8 16 32 64] (MOD, IMM)    int(0x81).digit(5).rm(0).short_imm(), upper(ZeroAt32);
    sub_rm    "sub{:s} {1}, {0}"   [8 16 32 64] (MOD, MEM)    int(0x2b).reg(0).rm(1), effect(Load), upper(ZeroAt32);
    sub_mr    "sub{:s} {1}, {0}"   [8 16 32 64] (MEM, USE)    int(0x29).reg(1).rm(0), effect(Store);
    sub_mi    "sub{:s} {1}, {0}"   [8 16 32 64] (MEM, IMM)    int(0x81).digit(5).rm(0).short_imm(), effect(Store);
    xor       "xor{:s} {1}, {0}"   [8 16 32 64] (MOD, SOURCE) int(0x31).reg(1).rm(0), upper(ZeroAt32);
    xor_ri    "xor{:s} {1}, {0}"   [8 16 32 64] (MOD, IMM)    int(0x81).digit(6).rm(0).short_imm(), upper(ZeroAt32);
    xor_rm    "xor{:s} {1}, {0}"   [8 16 32 64] (MOD, MEM)    int(0x33).reg(0).rm(1), effect(Load), upper(ZeroAt32);
    xor_mr    "xor{:s} {1}, {0}"   [8 16 32 64] (MEM, USE)    int(0x31).reg(1).rm(0), effect(Store);
    xor_mi    "xor{:s} {1}, {0}"   [8 16 32 64] (MEM, IMM)    int(0x81).digit(6).rm(0).short_imm(), effect(Store);
    cmp       "cmp{:s} {1}, {0}"   [8 16 32 64] (USE, SOURCE) int(0x39).reg(1).rm(0);
    cmp_ri    "cmp{:s} {1}, {0}"   [8 16 32 64] (SOURCE, IMM) int(0x81).digit(7).rm(0).short_imm();
    cmp_rm    "cmp{:s} {1}, {0}"   [8 16 32 64] (USE, MEM)    int(0x3b).reg(0).rm(1), effect(Load);
    cmp_mr    "cmp{:s} {1}, {0}"   [8 16 32 64] (MEM, USE)    int(0x39).reg(1).rm(0), effect(Load);
    cmp_mi    "cmp{:s} {1}, {0}"   [8 16 32 64] (MEM, IMM)    int(0x81).digit(7).rm(0).short_imm(), effect(Load);
    test      "test{:s} {1}, {0}"  [8 16 32 64] (USE, USE)    int(0x85).reg(1).rm(0);
    test_ri   "test{:s} {1}, {0}"  [8 16 32 64] (SOURCE, IMM) int(0xf7).digit(0).rm(0).imm().or_accumulator(0xa9);
    test_mi   "test{:s} {1}, {0}"  [8 16 32 64] (MEM, IMM)    int(0xf7).digit(0).rm(0).imm(), effect(Load);
    cmp_zero  ""                   [8 16 32 64] (SOURCE)      Format::Sequence(sequences::compare_with_zero);
    not       "not{:s} {0}"        [32 64]      (MOD)         int(0xf7).digit(2).rm(0), upper(ZeroAt32);
    neg       "neg{:s} {0}"        [32 64]      (MOD)         int(0xf7).digit(3).rm(0), upper(ZeroAt32);
    andn      "andn{:s} {2}, {1}, {0}" [32 64]  (DEF, USE, USE) vex(0, 0x0f38f2, 1).reg(0).rm(2), upper(ZeroAt32), needs(BMI1);

    // Multiplication and division. A row has one result, so an instruction with two has two rows.
    imul      "imul{:s} {1}, {0}"      [32 64] (MOD, SOURCE) int(0x0faf).reg(0).rm(1), upper(ZeroAt32);
    imul_rm   "imul{:s} {1}, {0}"      [32 64] (MOD, MEM)    int(0x0faf).reg(0).rm(1), effect(Load), upper(ZeroAt32);
    imul_ri   "imul{:s} {2}, {1}, {0}" [32 64] (DEF, SOURCE, IMM) int(0x69).reg(0).rm(1).short_imm(), upper(ZeroAt32);
    mul_high  "mul{:s} {2}"   [32 64] (fixed(Def, RDX), fixed(Use, RAX), USE, fixed(Clobber, RAX)) int(0xf7).digit(4).rm(2);
    imul_high "imul{:s} {2}"  [32 64] (fixed(Def, RDX), fixed(Use, RAX), USE, fixed(Clobber, RAX)) int(0xf7).digit(5).rm(2);
    cdq       "cltd"          [32]    (fixed(Def, RDX), fixed(Use, RAX)) int(0x99);
    cqo       "cqto"          [64]    (fixed(Def, RDX), fixed(Use, RAX)) int(0x99);
    div       "div{:s} {2}"   [32 64] (fixed(Modify, RAX), fixed(Use, RDX), USE, fixed(Clobber, RDX)) int(0xf7).digit(6).rm(2), effect(Other), upper(ZeroAt32);
    idiv      "idiv{:s} {2}"  [32 64] (fixed(Modify, RAX), fixed(Use, RDX), USE, fixed(Clobber, RDX)) int(0xf7).digit(7).rm(2), effect(Other), upper(ZeroAt32);
    rem       "div{:s} {2}"   [32 64] (fixed(Use, RAX), fixed(Modify, RDX), USE, fixed(Clobber, RAX)) int(0xf7).digit(6).rm(2), effect(Other), upper(ZeroAt32);
    irem      "idiv{:s} {2}"  [32 64] (fixed(Use, RAX), fixed(Modify, RDX), USE, fixed(Clobber, RAX)) int(0xf7).digit(7).rm(2), effect(Other), upper(ZeroAt32);

    // Shifts and bit counts.
    rol       "rol{:s} %cl, {0}"  [8 16 32 64] (MOD, CL)    int(0xd3).digit(0).rm(0), upper(ZeroAt32);
    ror       "ror{:s} %cl, {0}"  [8 16 32 64] (MOD, CL)    int(0xd3).digit(1).rm(0), upper(ZeroAt32);
    shl       "shl{:s} %cl, {0}"  [8 16 32 64] (MOD, CL)    int(0xd3).digit(4).rm(0), upper(ZeroAt32);
    shr       "shr{:s} %cl, {0}"  [8 16 32 64] (MOD, CL)    int(0xd3).digit(5).rm(0), upper(ZeroAt32);
    sar       "sar{:s} %cl, {0}"  [8 16 32 64] (MOD, CL)    int(0xd3).digit(7).rm(0), upper(ZeroAt32);
    rol_ri    "rol{:s} {1}, {0}"  [8 16 32 64] (MOD, COUNT) int(0xc1).digit(0).rm(0).count(), upper(ZeroAt32);
    ror_ri    "ror{:s} {1}, {0}"  [8 16 32 64] (MOD, COUNT) int(0xc1).digit(1).rm(0).count(), upper(ZeroAt32);
    shl_ri    "shl{:s} {1}, {0}"  [8 16 32 64] (MOD, COUNT) int(0xc1).digit(4).rm(0).count(), upper(ZeroAt32);
    shr_ri    "shr{:s} {1}, {0}"  [8 16 32 64] (MOD, COUNT) int(0xc1).digit(5).rm(0).count(), upper(ZeroAt32);
    sar_ri    "sar{:s} {1}, {0}"  [8 16 32 64] (MOD, COUNT) int(0xc1).digit(7).rm(0).count(), upper(ZeroAt32);
    shlx      "shlx{:s} {2}, {1}, {0}" [32 64] (DEF, USE, USE) vex(0x66, 0x0f38f7, 2).reg(0).rm(1), upper(ZeroAt32), needs(BMI2);
    shrx      "shrx{:s} {2}, {1}, {0}" [32 64] (DEF, USE, USE) vex(0xf2, 0x0f38f7, 2).reg(0).rm(1), upper(ZeroAt32), needs(BMI2);
    sarx      "sarx{:s} {2}, {1}, {0}" [32 64] (DEF, USE, USE) vex(0xf3, 0x0f38f7, 2).reg(0).rm(1), upper(ZeroAt32), needs(BMI2);
    bswap     "bswap{:s} {0}"       [32 64] (MOD)      int(0x0fc8).in_opcode(0), upper(ZeroAt32);
    bsf       "bsf{:s} {1}, {0}"    [32 64] (DEF, USE) int(0x0fbc).reg(0).rm(1);
    bsr       "bsr{:s} {1}, {0}"    [32 64] (DEF, USE) int(0x0fbd).reg(0).rm(1);
    tzcnt     "tzcnt{:s} {1}, {0}"  [32 64] (DEF, USE) int(0x0fbc).prefix(0xf3).reg(0).rm(1), upper(Zero(7)), needs(BMI1);
    lzcnt     "lzcnt{:s} {1}, {0}"  [32 64] (DEF, USE) int(0x0fbd).prefix(0xf3).reg(0).rm(1), upper(Zero(7)), needs(LZCNT);
    popcnt    "popcnt{:s} {1}, {0}" [32 64] (DEF, USE) int(0x0fb8).prefix(0xf3).reg(0).rm(1), upper(Zero(7)), needs(POPCNT);

    // Floats. A size is that of the float, except in a conversion, where it is the integer's.
    movaps    "movaps {1}, {0}"      []      (FDEF, FUSE)    plain(0x0f28).reg(0).rm(1);
    movs_rm   "movs{:f} {1}, {0}"    [32 64] (FDEF, MEM)     float(0x0f10).reg(0).rm(1), effect(Load);
    movs_mr   "movs{:f} {1}, {0}"    [32 64] (MEM, FUSE)     float(0x0f11).reg(1).rm(0), effect(Store);
    to_xmm    "mov{:d} {1}, {0}"     [32 64] (FDEF, USE)     int(0x0f6e).prefix(0x66).reg(0).rm(1);
    from_xmm  "mov{:d} {1}, {0}"     [32 64] (DEF, FUSE)     int(0x0f7e).prefix(0x66).reg(1).rm(0), upper(ZeroAt32);
    fzero     "xorps {0}, {0}"       []      (FDEF)          plain(0x0f57).reg(0).rm(0);
    andps     "andps {1}, {0}"       []      (FMOD, FUSE)    plain(0x0f54).reg(0).rm(1);
    andnps    "andnps {1}, {0}"      []      (FMOD, FUSE)    plain(0x0f55).reg(0).rm(1);
    orps      "orps {1}, {0}"        []      (FMOD, FUSE)    plain(0x0f56).reg(0).rm(1);
    xorps     "xorps {1}, {0}"       []      (FMOD, FUSE)    plain(0x0f57).reg(0).rm(1);
    sqrts     "sqrts{:f} {0}, {0}"   [32 64] (FMOD)          float(0x0f51).reg(0).rm(0);
    adds      "adds{:f} {1}, {0}"    [32 64] (FMOD, FSOURCE) float(0x0f58).reg(0).rm(1);
    adds_rm   "adds{:f} {1}, {0}"    [32 64] (FMOD, MEM)     float(0x0f58).reg(0).rm(1), effect(Load);
    muls      "muls{:f} {1}, {0}"    [32 64] (FMOD, FSOURCE) float(0x0f59).reg(0).rm(1);
    muls_rm   "muls{:f} {1}, {0}"    [32 64] (FMOD, MEM)     float(0x0f59).reg(0).rm(1), effect(Load);
    subs      "subs{:f} {1}, {0}"    [32 64] (FMOD, FSOURCE) float(0x0f5c).reg(0).rm(1);
    subs_rm   "subs{:f} {1}, {0}"    [32 64] (FMOD, MEM)     float(0x0f5c).reg(0).rm(1), effect(Load);
    divs      "divs{:f} {1}, {0}"    [32 64] (FMOD, FSOURCE) float(0x0f5e).reg(0).rm(1);
    divs_rm   "divs{:f} {1}, {0}"    [32 64] (FMOD, MEM)     float(0x0f5e).reg(0).rm(1), effect(Load);
    mins      "mins{:f} {1}, {0}"    [32 64] (FMOD, FUSE)    float(0x0f5d).reg(0).rm(1);
    maxs      "maxs{:f} {1}, {0}"    [32 64] (FMOD, FUSE)    float(0x0f5f).reg(0).rm(1);
    ucomis    "ucomis{:f} {1}, {0}"  [32 64] (FUSE, FSOURCE) packed(0x0f2e).reg(0).rm(1);
    roundss   "roundss {1}, {0}, {0}" []     (FMOD, IMM8) plain(0x0f3a0a).prefix(0x66).reg(0).rm(0).imm8(), needs(SSE41);
    roundsd   "roundsd {1}, {0}, {0}" []     (FMOD, IMM8) plain(0x0f3a0b).prefix(0x66).reg(0).rm(0).imm8(), needs(SSE41);
    vfmadd    "vfmadd213s{:f} {2}, {1}, {0}" [32 64] (FMOD, FUSE, FUSE) vex(0x66, 0x0f38a9, 1).reg(0).rm(2), needs(FMA);
    cvtss2sd  "cvtss2sd {0}, {0}"    []      (FMOD)          plain(0x0f5a).prefix(0xf3).reg(0).rm(0);
    cvtsd2ss  "cvtsd2ss {0}, {0}"    []      (FMOD)          plain(0x0f5a).prefix(0xf2).reg(0).rm(0);
    cvtsi2ss  "cvtsi2ss{:s} {1}, {0}" [32 64] (FMOD, USE) int(0x0f2a).prefix(0xf3).reg(0).rm(1);
    cvtsi2sd  "cvtsi2sd{:s} {1}, {0}" [32 64] (FMOD, USE) int(0x0f2a).prefix(0xf2).reg(0).rm(1);
    cvttss2si "cvttss2si {1}, {0}"   [32 64] (DEF, FUSE)     int(0x0f2c).prefix(0xf3).reg(0).rm(1), upper(ZeroAt32);
    cvttsd2si "cvttsd2si {1}, {0}"   [32 64] (DEF, FUSE)     int(0x0f2c).prefix(0xf2).reg(0).rm(1), upper(ZeroAt32);
    fcmov     ""                     []      (FMOD, CC, FUSE) Format::Sequence(sequences::float_move_if);

    // Sixteen bytes at once. A copy goes through a register of its own, so that spills need not be that wide.
    movups_rm "movups {1}, {0}"  [] (FDEF, MEM)  plain(0x0f10).reg(0).rm(1), effect(Load);
    movups_mr "movups {1}, {0}"  [] (MEM, FUSE)  plain(0x0f11).reg(1).rm(0), effect(Store);
    movhlps   "movhlps {1}, {0}" [] (FMOD, FUSE) plain(0x0f12).reg(0).rm(1);
    movlhps   "movlhps {1}, {0}" [] (FMOD, FUSE) plain(0x0f16).reg(0).rm(1);
    vload     "" [] (MEM) Format::Sequence(|asm, it| emit!(asm, Opcode::movups_rm, 0; vector(asm), it.memory(0))), effect(Load);
    vstore    "" [] (MEM) Format::Sequence(|asm, it| emit!(asm, Opcode::movups_mr, 0; it.memory(0), vector(asm))), effect(Store);
    vzero     "" [] ()    Format::Sequence(|asm, _| emit!(asm, Opcode::fzero, 0; vector(asm)));

    // Vectors of integers. None reads memory, which would have to be aligned.
    ones       "pcmpeqd {0}, {0}"             []      (FDEF)              sse(0x0f76).rm(0);
    paddb      "paddb {1}, {0}"               []      (FMOD, FUSE)        sse(0x0ffc);
    paddw      "paddw {1}, {0}"               []      (FMOD, FUSE)        sse(0x0ffd);
    paddd      "paddd {1}, {0}"               []      (FMOD, FUSE)        sse(0x0ffe);
    paddq      "paddq {1}, {0}"               []      (FMOD, FUSE)        sse(0x0fd4);
    psubb      "psubb {1}, {0}"               []      (FMOD, FUSE)        sse(0x0ff8);
    psubw      "psubw {1}, {0}"               []      (FMOD, FUSE)        sse(0x0ff9);
    psubd      "psubd {1}, {0}"               []      (FMOD, FUSE)        sse(0x0ffa);
    psubq      "psubq {1}, {0}"               []      (FMOD, FUSE)        sse(0x0ffb);
    paddsb     "paddsb {1}, {0}"              []      (FMOD, FUSE)        sse(0x0fec);
    paddsw     "paddsw {1}, {0}"              []      (FMOD, FUSE)        sse(0x0fed);
    paddusb    "paddusb {1}, {0}"             []      (FMOD, FUSE)        sse(0x0fdc);
    paddusw    "paddusw {1}, {0}"             []      (FMOD, FUSE)        sse(0x0fdd);
    psubsb     "psubsb {1}, {0}"              []      (FMOD, FUSE)        sse(0x0fe8);
    psubsw     "psubsw {1}, {0}"              []      (FMOD, FUSE)        sse(0x0fe9);
    psubusb    "psubusb {1}, {0}"             []      (FMOD, FUSE)        sse(0x0fd8);
    psubusw    "psubusw {1}, {0}"             []      (FMOD, FUSE)        sse(0x0fd9);
    pmullw     "pmullw {1}, {0}"              []      (FMOD, FUSE)        sse(0x0fd5);
    pmuludq    "pmuludq {1}, {0}"             []      (FMOD, FUSE)        sse(0x0ff4);
    pmulld     "pmulld {1}, {0}"              []      (FMOD, FUSE)        sse(0x0f3840), needs(SSE41);
    pand       "pand {1}, {0}"                []      (FMOD, FUSE)        sse(0x0fdb);
    pandn      "pandn {1}, {0}"               []      (FMOD, FUSE)        sse(0x0fdf);
    por        "por {1}, {0}"                 []      (FMOD, FUSE)        sse(0x0feb);
    pxor       "pxor {1}, {0}"                []      (FMOD, FUSE)        sse(0x0fef);
    pcmpeqb    "pcmpeqb {1}, {0}"             []      (FMOD, FUSE)        sse(0x0f74);
    pcmpeqw    "pcmpeqw {1}, {0}"             []      (FMOD, FUSE)        sse(0x0f75);
    pcmpeqd    "pcmpeqd {1}, {0}"             []      (FMOD, FUSE)        sse(0x0f76);
    pcmpeqq    "pcmpeqq {1}, {0}"             []      (FMOD, FUSE)        sse(0x0f3829), needs(SSE41);
    pcmpgtb    "pcmpgtb {1}, {0}"             []      (FMOD, FUSE)        sse(0x0f64);
    pcmpgtw    "pcmpgtw {1}, {0}"             []      (FMOD, FUSE)        sse(0x0f65);
    pcmpgtd    "pcmpgtd {1}, {0}"             []      (FMOD, FUSE)        sse(0x0f66);
    pcmpgtq    "pcmpgtq {1}, {0}"             []      (FMOD, FUSE)        sse(0x0f3837), needs(SSE42);
    pminub     "pminub {1}, {0}"              []      (FMOD, FUSE)        sse(0x0fda);
    pmaxub     "pmaxub {1}, {0}"              []      (FMOD, FUSE)        sse(0x0fde);
    pminsw     "pminsw {1}, {0}"              []      (FMOD, FUSE)        sse(0x0fea);
    pmaxsw     "pmaxsw {1}, {0}"              []      (FMOD, FUSE)        sse(0x0fee);
    pminsb     "pminsb {1}, {0}"              []      (FMOD, FUSE)        sse(0x0f3838), needs(SSE41);
    pminsd     "pminsd {1}, {0}"              []      (FMOD, FUSE)        sse(0x0f3839), needs(SSE41);
    pminuw     "pminuw {1}, {0}"              []      (FMOD, FUSE)        sse(0x0f383a), needs(SSE41);
    pminud     "pminud {1}, {0}"              []      (FMOD, FUSE)        sse(0x0f383b), needs(SSE41);
    pmaxsb     "pmaxsb {1}, {0}"              []      (FMOD, FUSE)        sse(0x0f383c), needs(SSE41);
    pmaxsd     "pmaxsd {1}, {0}"              []      (FMOD, FUSE)        sse(0x0f383d), needs(SSE41);
    pmaxuw     "pmaxuw {1}, {0}"              []      (FMOD, FUSE)        sse(0x0f383e), needs(SSE41);
    pmaxud     "pmaxud {1}, {0}"              []      (FMOD, FUSE)        sse(0x0f383f), needs(SSE41);
    psllw      "psllw {1}, {0}"               []      (FMOD, FUSE)        sse(0x0ff1);
    pslld      "pslld {1}, {0}"               []      (FMOD, FUSE)        sse(0x0ff2);
    psllq      "psllq {1}, {0}"               []      (FMOD, FUSE)        sse(0x0ff3);
    psrlw      "psrlw {1}, {0}"               []      (FMOD, FUSE)        sse(0x0fd1);
    psrld      "psrld {1}, {0}"               []      (FMOD, FUSE)        sse(0x0fd2);
    psrlq      "psrlq {1}, {0}"               []      (FMOD, FUSE)        sse(0x0fd3);
    psraw      "psraw {1}, {0}"               []      (FMOD, FUSE)        sse(0x0fe1);
    psrad      "psrad {1}, {0}"               []      (FMOD, FUSE)        sse(0x0fe2);
    psllw_ri   "psllw {1}, {0}"               []      (FMOD, IMM8)        sse_shift(0x0f71, 6);
    pslld_ri   "pslld {1}, {0}"               []      (FMOD, IMM8)        sse_shift(0x0f72, 6);
    psllq_ri   "psllq {1}, {0}"               []      (FMOD, IMM8)        sse_shift(0x0f73, 6);
    psrlw_ri   "psrlw {1}, {0}"               []      (FMOD, IMM8)        sse_shift(0x0f71, 2);
    psrld_ri   "psrld {1}, {0}"               []      (FMOD, IMM8)        sse_shift(0x0f72, 2);
    psrlq_ri   "psrlq {1}, {0}"               []      (FMOD, IMM8)        sse_shift(0x0f73, 2);
    psraw_ri   "psraw {1}, {0}"               []      (FMOD, IMM8)        sse_shift(0x0f71, 4);
    psrad_ri   "psrad {1}, {0}"               []      (FMOD, IMM8)        sse_shift(0x0f72, 4);
    pslldq_ri  "pslldq {1}, {0}"              []      (FMOD, IMM8)        sse_shift(0x0f73, 7);
    psrldq_ri  "psrldq {1}, {0}"              []      (FMOD, IMM8)        sse_shift(0x0f73, 3);

    // Moves of lanes.
    punpcklbw  "punpcklbw {1}, {0}"           []      (FMOD, FUSE)        sse(0x0f60);
    punpcklwd  "punpcklwd {1}, {0}"           []      (FMOD, FUSE)        sse(0x0f61);
    punpckldq  "punpckldq {1}, {0}"           []      (FMOD, FUSE)        sse(0x0f62);
    punpcklqdq "punpcklqdq {1}, {0}"          []      (FMOD, FUSE)        sse(0x0f6c);
    punpckhbw  "punpckhbw {1}, {0}"           []      (FMOD, FUSE)        sse(0x0f68);
    punpckhwd  "punpckhwd {1}, {0}"           []      (FMOD, FUSE)        sse(0x0f69);
    punpckhdq  "punpckhdq {1}, {0}"           []      (FMOD, FUSE)        sse(0x0f6a);
    punpckhqdq "punpckhqdq {1}, {0}"          []      (FMOD, FUSE)        sse(0x0f6d);
    packsswb   "packsswb {1}, {0}"            []      (FMOD, FUSE)        sse(0x0f63);
    packuswb   "packuswb {1}, {0}"            []      (FMOD, FUSE)        sse(0x0f67);
    packssdw   "packssdw {1}, {0}"            []      (FMOD, FUSE)        sse(0x0f6b);
    pshufb     "pshufb {1}, {0}"              []      (FMOD, FUSE)        sse(0x0f3800), needs(SSSE3);
    pshufd     "pshufd {2}, {1}, {0}"         []      (FDEF, FUSE, IMM8)  sse(0x0f70).imm8();
    pshuflw    "pshuflw {2}, {1}, {0}"        []      (FDEF, FUSE, IMM8)  sse(0x0f70).prefix(0xf2).imm8();
    pshufhw    "pshufhw {2}, {1}, {0}"        []      (FDEF, FUSE, IMM8)  sse(0x0f70).prefix(0xf3).imm8();
    shufps     "shufps {2}, {1}, {0}"         []      (FMOD, FUSE, IMM8)  plain(0x0fc6).reg(0).rm(1).imm8();
    movs       "movs{:f} {1}, {0}"            [32 64] (FMOD, FUSE)        float(0x0f10).reg(0).rm(1);
    insertps   "insertps {2}, {1}, {0}"       []      (FMOD, FUSE, IMM8)  sse(0x0f3a21).imm8(), needs(SSE41);
    pinsrb     "pinsrb {2}, {1:32}, {0}"      []      (FMOD, USE, IMM8)   sse(0x0f3a20).imm8(), needs(SSE41);
    pinsrw     "pinsrw {2}, {1:32}, {0}"      []      (FMOD, USE, IMM8)   sse(0x0fc4).imm8();
    pinsr      "pinsr{:d} {2}, {1}, {0}"      [32 64] (FMOD, USE, IMM8)   int(0x0f3a22).prefix(0x66).reg(0).rm(1).imm8(), needs(SSE41);
    pextrb     "pextrb {2}, {1}, {0:32}"      []      (DEF, FUSE, IMM8)   sse(0x0f3a14).reg(1).rm(0).imm8(), upper(Zero(8)), needs(SSE41);
    pextrw     "pextrw {2}, {1}, {0:32}"      []      (DEF, FUSE, IMM8)   sse(0x0fc5).imm8(), upper(Zero(16));
    pmovmskb   "pmovmskb {1}, {0:32}"         []      (DEF, FUSE)         sse(0x0fd7), upper(Zero(16));
    movmskp    "movmskp{:f} {1}, {0:32}"      [32 64] (DEF, FUSE)         packed(0x0f50).reg(0).rm(1), upper(Zero(4));

    // Vectors of floats. A size is that of a lane.
    addp       "addp{:f} {1}, {0}"            [32 64] (FMOD, FUSE)        packed(0x0f58).reg(0).rm(1);
    mulp       "mulp{:f} {1}, {0}"            [32 64] (FMOD, FUSE)        packed(0x0f59).reg(0).rm(1);
    subp       "subp{:f} {1}, {0}"            [32 64] (FMOD, FUSE)        packed(0x0f5c).reg(0).rm(1);
    minp       "minp{:f} {1}, {0}"            [32 64] (FMOD, FUSE)        packed(0x0f5d).reg(0).rm(1);
    divp       "divp{:f} {1}, {0}"            [32 64] (FMOD, FUSE)        packed(0x0f5e).reg(0).rm(1);
    maxp       "maxp{:f} {1}, {0}"            [32 64] (FMOD, FUSE)        packed(0x0f5f).reg(0).rm(1);
    sqrtp      "sqrtp{:f} {1}, {0}"           [32 64] (FDEF, FUSE)        packed(0x0f51).reg(0).rm(1);
    cmpp       "cmpp{:f} {2}, {1}, {0}"       [32 64] (FMOD, FUSE, IMM8)  packed(0x0fc2).reg(0).rm(1).imm8();
    roundps    "roundps {2}, {1}, {0}"        []      (FDEF, FUSE, IMM8)  sse(0x0f3a08).imm8(), needs(SSE41);
    roundpd    "roundpd {2}, {1}, {0}"        []      (FDEF, FUSE, IMM8)  sse(0x0f3a09).imm8(), needs(SSE41);
    cvtdq2ps   "cvtdq2ps {1}, {0}"            []      (FDEF, FUSE)        plain(0x0f5b).reg(0).rm(1);
    cvttps2dq  "cvttps2dq {1}, {0}"           []      (FDEF, FUSE)        plain(0x0f5b).prefix(0xf3).reg(0).rm(1);
    vfmaddp    "vfmadd213p{:f} {2}, {1}, {0}" [32 64] (FMOD, FUSE, FUSE)  vex(0x66, 0x0f38a8, 1).reg(0).rm(2), needs(FMA);

    // The x87, which only ever holds the operands of one op.
    fldt      "fldt {0}"    [] (MEM) plain(0xdb).digit(5).rm(0), effect(Load);
    fldl      "fldl {0}"    [] (MEM) plain(0xdd).digit(0).rm(0), effect(Load);
    fildll    "fildll {0}"  [] (MEM) plain(0xdf).digit(5).rm(0), effect(Load);
    fldcw     "fldcw {0}"   [] (MEM) plain(0xd9).digit(5).rm(0), effect(Load);
    fstpt     "fstpt {0}"   [] (MEM) plain(0xdb).digit(7).rm(0), effect(Store);
    fstpl     "fstpl {0}"   [] (MEM) plain(0xdd).digit(3).rm(0), effect(Store);
    fstps     "fstps {0}"   [] (MEM) plain(0xd9).digit(3).rm(0), effect(Store);
    fistpll   "fistpll {0}" [] (MEM) plain(0xdf).digit(7).rm(0), effect(Store);
    fnstcw    "fnstcw {0}"  [] (MEM) plain(0xd9).digit(7).rm(0), effect(Store);
    fnstsw    "fnstsw {0}"  [] (MEM) plain(0xdd).digit(7).rm(0), effect(Store);
    faddp     "faddp"       [] ()    Format::Bytes(&[0xde, 0xc1]), effect(Other);
    fmulp     "fmulp"       [] ()    Format::Bytes(&[0xde, 0xc9]), effect(Other);
    fsubrp    "fsubrp"      [] ()    Format::Bytes(&[0xde, 0xe9]), effect(Other);
    fdivrp    "fdivrp"      [] ()    Format::Bytes(&[0xde, 0xf9]), effect(Other);
    fucompp   "fucompp"     [] ()    Format::Bytes(&[0xda, 0xe9]), effect(Other);
    fsqrt     "fsqrt"       [] ()    Format::Bytes(&[0xd9, 0xfa]), effect(Other);
    frndint   "frndint"     [] ()    Format::Bytes(&[0xd9, 0xfc]), effect(Other);

    // Atomics.
    xchg      "xchg{:s} {0}, {1}"         [8 16 32 64] (MOD, MEM) int(0x87).reg(0).rm(1), effect(Store);
    xadd      "lock xadd{:s} {0}, {1}"    [8 16 32 64] (MOD, MEM) int(0x0fc1).prefix(0xf0).reg(0).rm(1), effect(Store);
    cmpxchg   "lock cmpxchg{:s} {2}, {1}" [8 16 32 64] (fixed(Modify, RAX), MEM, USE) int(0x0fb1).prefix(0xf0).reg(2).rm(1), effect(Store);
    fetch_and "" [8 16 32 64] (fixed(EarlyDef, RAX), USE, USE, TEMP) Format::Sequence(|asm, it| sequences::fetch(asm, it, Opcode::and)), effect(Other);
    fetch_or  "" [8 16 32 64] (fixed(EarlyDef, RAX), USE, USE, TEMP) Format::Sequence(|asm, it| sequences::fetch(asm, it, Opcode::or)), effect(Other);
    fetch_xor "" [8 16 32 64] (fixed(EarlyDef, RAX), USE, USE, TEMP) Format::Sequence(|asm, it| sequences::fetch(asm, it, Opcode::xor)), effect(Other);
    mfence    "mfence" [] () Format::Bytes(&[0x0f, 0xae, 0xf0]), effect(Other);

    // Symbols and thread-local data.
    got       "movq {1:@GOTPCREL}, {0}"    [64] (DEF, SYMBOL) int(0x8b).reg(0).rm(1).through(REX_GOTPCRELX);
    got_tpoff "movq {1:@GOTTPOFF}, {0}"    [64] (DEF, SYMBOL) int(0x8b).reg(0).rm(1).through(GOTTPOFF);
    lea_tpoff "leaq {2:=@TPOFF}({1}), {0}" [64] (DEF, USE, SYMBOL) Format::Special(sequences::thread_offset);
    thread    "movq %fs:0, {0}"            [64] (DEF) Format::Special(|asm, it| sequences::segment_load(asm, it, 0x64, 0));
    tls_lea   "data16 leaq {1:@TLSGD}, {0}" [64] (fixed(Def, RDI), SYMBOL) int(0x8d).prefix(0x66).reg(0).rm(1).through(TLSGD);
    tls_call  ".byte 0x66, 0x66, 0x48; call {0:=@PLT}" [] (SYMBOL) Format::Call(&[0x66, 0x66, 0x48, 0xe8]), effect(Call);
    tls_get   "" [] (fixed(Def, RAX), SYMBOL, ROUTINE) Format::Sequence(sequences::thread_address), effect(Call);
    tlv_get   "" [] (fixed(Def, RAX), SYMBOL) Format::Sequence(sequences::descriptor_call), effect(Call);
    tls_array "movq %gs:88, {0}" [64] (DEF) Format::Special(|asm, it| sequences::segment_load(asm, it, 0x65, 88));
    tls_block "" [64] (DEF, TEMP) Format::Sequence(sequences::thread_block);

    // The stack.
    push      "pushq {0:64}" [] (USE) plain(0x50).in_opcode(0), effect(Other);
    pop       "popq {0:64}"  [] (DEF) plain(0x58).in_opcode(0), effect(Other);
    grow      "subq {0}, %rsp" [64] (USE) int(0x29).reg(0).rm_stack_pointer(), effect(Other);
    set_stack "movq {0}, %rsp" [64] (USE) int(0x89).reg(0).rm_stack_pointer(), effect(Other);

    // Control.
    jmp       "jmp {0}"         [] (LABEL)      Format::Jump, effect(Branch);
    jcc       "j{0:cc} {1}"     [] (JCC, LABEL) Format::Branch, effect(Branch);
    jmp_r     "jmpq *{0:64}"    [] (USE)        plain(0xff).digit(4).rm(0), effect(Branch);
    call      "call {0:=}"      [] (SYMBOL)     Format::Call(&[0xe8]), effect(Call);
    call_r    "callq *{0:64}"   [] (USE)        plain(0xff).digit(2).rm(0), effect(Call);
    call_split   ""             [] (SYMBOL)     Format::Sequence(|asm, it| sequences::call_and_split(asm, it, Opcode::call)), effect(Call);
    call_split_r ""             [] (USE)        Format::Sequence(|asm, it| sequences::call_and_split(asm, it, Opcode::call_r)), effect(Call);
    tail      "jmp {0:=}"       [] (SYMBOL)     Format::Call(&[0xe9]), effect(Branch);
    tail_r    "jmpq *{0:64}"    [] (fixed(Use, R[10])) plain(0xff).digit(4).rm(0), effect(Branch);
    // By this prefix the unwinder of Windows tells the end of an epilogue from a jump within a function.
    tail_rex  "rex64 jmpq *{0:64}" [64] (fixed(Use, RAX)) int(0xff).digit(4).rm(0), effect(Branch);
    ret       "retq"            [] ()           plain(0xc3), effect(Branch);
    ud2       "ud2"             [] ()           plain(0x0f0b), effect(Other);
}
