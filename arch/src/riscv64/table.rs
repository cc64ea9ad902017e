//! The RISC-V instruction table.
//!
//! At size 32 an integer instruction is its word form, which sign-extends its result. The numbers of
//! relocations are those of the psABI.

use super::branches::leave_hole;
use super::encode::*;
use super::{X, ZBA, ZBB, sequences};
use crate::Access::{Def, Use};
use crate::Effect::{Branch, Call, Load, Other, Store};
use crate::Role;
use crate::Upper::{Sign, SignAt32, Zero};
use crate::roles::*;
use crate::table::instruction_table;
use crate::word::{Format, field, is_bit_number, is_signed, is_unsigned, sized, word};

const IMM: Role = Role::Immediate(is_signed::<12>);
const MASK: Role = Role::Immediate(is_unsigned::<11>);
const IMM20: Role = Role::Immediate(is_unsigned::<20>);
const IMM32: Role = Role::Immediate(is_signed::<32>);
const COUNT: Role = Role::Immediate(is_bit_number);
/// Input is 8, output 4, reads 2, and writes 1.
const ACCESSES: Role = Role::Immediate(|set, _| (1..16).contains(&set));
const IMM2: Role = Role::Immediate(is_unsigned::<2>);
const IMM3: Role = Role::Immediate(is_unsigned::<3>);
const IMM5: Role = Role::Immediate(is_unsigned::<5>);
const IMM7: Role = Role::Immediate(is_unsigned::<7>);
const CSR: Role = Role::Immediate(is_unsigned::<12>);
const ROUNDING: Role = Role::Immediate(|mode, _| matches!(mode, 0..=4 | 7));
/// The major opcode of a 32-bit instruction.
const OPCODE: Role = Role::Immediate(|opcode, _| opcode & !0x7c == 3 && opcode & 0x1c != 0x1c);
/// `eq`, `ne`, `lt`, `ge`, `ltu` or `geu`.
const CC: Role = Role::Condition(6);

instruction_table! { Format, super::encode::encode;
    // Constants and extensions.
    lui     "lui {0}, {1}"        [] (DEF, IMM20) word(LUI, &[RD, U_IMM]), upper(Sign(32));
    li      ""                    [] (DEF, IMM32) Format::Sequence(|asm, it| load_constant(asm, it.register(0), it.immediate(1))), upper(Sign(32));
    la      ""                    [] (DEF, MEM)   Format::Sequence(|asm, it| compute_address(asm, it.register(0), it.memory(1)));
    zext1   "andi {0}, {1}, 1"    [] (DEF, USE)   unary(OP_IMM, 7, 1), extends(Zero(1));
    zext8   "andi {0}, {1}, 255"  [] (DEF, USE)   unary(OP_IMM, 7, 255), extends(Zero(8));
    sext32  "addiw {0}, {1}, 0"   [] (DEF, USE)   unary(OP_IMM_32, 0, 0), extends(Sign(32));
    zext16  ""                    [] (DEF, USE)   Format::Sequence(|asm, it| sequences::extend(asm, it, 16, Opcode::srli)), extends(Zero(16));
    zext32  ""                    [] (DEF, USE)   Format::Sequence(|asm, it| sequences::extend(asm, it, 32, Opcode::srli)), extends(Zero(32));
    sext8   ""                    [] (DEF, USE)   Format::Sequence(|asm, it| sequences::extend(asm, it, 8, Opcode::srai)), extends(Sign(8));
    sext16  ""                    [] (DEF, USE)   Format::Sequence(|asm, it| sequences::extend(asm, it, 16, Opcode::srai)), extends(Sign(16));
    zext_h  "zext.h {0}, {1}"     [] (DEF, USE)   unary(OP_32, 4, 0x080), extends(Zero(16)), needs(ZBB);
    zext_w  "zext.w {0}, {1}"     [] (DEF, USE)   unary(OP_32, 0, 0x080), extends(Zero(32)), needs(ZBA);
    sext_b  "sext.b {0}, {1}"     [] (DEF, USE)   unary(OP_IMM, 1, 0x604), extends(Sign(8)), needs(ZBB);
    sext_h  "sext.h {0}, {1}"     [] (DEF, USE)   unary(OP_IMM, 1, 0x605), extends(Sign(16)), needs(ZBB);

    // Arithmetic and logic.
    addi    "addi{:w} {0}, {1}, {2}" [32 64] (DEF, USE, IMM)   i_sized(0, 0), upper(SignAt32);
    add     "add{:w} {0}, {1}, {2}"  [32 64] (DEF, USE, USE)   r_sized(0, 0), upper(SignAt32);
    sub     "sub{:w} {0}, {1}, {2}"  [32 64] (DEF, USE, USE)   r_sized(0, 0x20), upper(SignAt32);
    mul     "mul{:w} {0}, {1}, {2}"  [32 64] (DEF, USE, USE)   r_sized(0, 1), upper(SignAt32);
    div     "div{:w} {0}, {1}, {2}"  [32 64] (DEF, USE, USE)   r_sized(4, 1), upper(SignAt32);
    divu    "divu{:w} {0}, {1}, {2}" [32 64] (DEF, USE, USE)   r_sized(5, 1), upper(SignAt32);
    rem     "rem{:w} {0}, {1}, {2}"  [32 64] (DEF, USE, USE)   r_sized(6, 1), upper(SignAt32);
    remu    "remu{:w} {0}, {1}, {2}" [32 64] (DEF, USE, USE)   r_sized(7, 1), upper(SignAt32);
    mulh    "mulh {0}, {1}, {2}"     []      (DEF, USE, USE)   r_type(OP, 1, 1);
    mulhu   "mulhu {0}, {1}, {2}"    []      (DEF, USE, USE)   r_type(OP, 3, 1);
    xor     "xor {0}, {1}, {2}"      []      (DEF, USE, USE)   r_type(OP, 4, 0);
    or      "or {0}, {1}, {2}"       []      (DEF, USE, USE)   r_type(OP, 6, 0);
    and     "and {0}, {1}, {2}"      []      (DEF, USE, USE)   r_type(OP, 7, 0);
    xori    "xori {0}, {1}, {2}"     []      (DEF, USE, IMM)   i_type(OP_IMM, 4);
    ori     "ori {0}, {1}, {2}"      []      (DEF, USE, IMM)   i_type(OP_IMM, 6);
    andi    "andi {0}, {1}, {2}"     []      (DEF, USE, IMM)   i_type(OP_IMM, 7);
    mask    "andi {0}, {1}, {2}"     []      (DEF, USE, MASK)  i_type(OP_IMM, 7), upper(Zero(11));
    sll     "sll{:w} {0}, {1}, {2}"  [32 64] (DEF, USE, USE)   r_sized(1, 0), upper(SignAt32);
    srl     "srl{:w} {0}, {1}, {2}"  [32 64] (DEF, USE, USE)   r_sized(5, 0), upper(SignAt32);
    sra     "sra{:w} {0}, {1}, {2}"  [32 64] (DEF, USE, USE)   r_sized(5, 0x20), upper(SignAt32);
    slli    "slli{:w} {0}, {1}, {2}" [32 64] (DEF, USE, COUNT) i_sized(1, 0), upper(SignAt32);
    srli    "srli{:w} {0}, {1}, {2}" [32 64] (DEF, USE, COUNT) i_sized(5, 0), upper(SignAt32);
    srai    "srai{:w} {0}, {1}, {2}" [32 64] (DEF, USE, COUNT) i_sized(5, 0x400), upper(SignAt32);

    // Comparisons and conditional moves.
    slt     "slt {0}, {1}, {2}"   [] (DEF, USE, USE) r_type(OP, 2, 0), upper(Zero(1));
    sltu    "sltu {0}, {1}, {2}"  [] (DEF, USE, USE) r_type(OP, 3, 0), upper(Zero(1));
    slti    "slti {0}, {1}, {2}"  [] (DEF, USE, IMM) i_type(OP_IMM, 2), upper(Zero(1));
    sltiu   "sltiu {0}, {1}, {2}" [] (DEF, USE, IMM) i_type(OP_IMM, 3), upper(Zero(1));
    move_if  "" [] (MOD, CC, USE, USE, USE)   Format::Sequence(sequences::move_if);
    fmove_if "" [] (FMOD, CC, USE, USE, FUSE) Format::Sequence(sequences::move_if);

    // Zba and Zbb.
    sh1add  "sh1add {0}, {1}, {2}"   []      (DEF, USE, USE)   r_type(OP, 2, 0x10), needs(ZBA);
    sh2add  "sh2add {0}, {1}, {2}"   []      (DEF, USE, USE)   r_type(OP, 4, 0x10), needs(ZBA);
    sh3add  "sh3add {0}, {1}, {2}"   []      (DEF, USE, USE)   r_type(OP, 6, 0x10), needs(ZBA);
    add_uw  "add.uw {0}, {1}, {2}"   []      (DEF, USE, USE)   r_type(OP_32, 0, 4), needs(ZBA);
    slli_uw "slli.uw {0}, {1}, {2}"  [64]    (DEF, USE, COUNT) word(bits(OP_IMM_32, 1, 4), &[RD, RS1, I_IMM]), needs(ZBA);
    xnor    "xnor {0}, {1}, {2}"     []      (DEF, USE, USE)   r_type(OP, 4, 0x20), needs(ZBB);
    orn     "orn {0}, {1}, {2}"      []      (DEF, USE, USE)   r_type(OP, 6, 0x20), needs(ZBB);
    andn    "andn {0}, {1}, {2}"     []      (DEF, USE, USE)   r_type(OP, 7, 0x20), needs(ZBB);
    min     "min {0}, {1}, {2}"      []      (DEF, USE, USE)   r_type(OP, 4, 5), needs(ZBB);
    minu    "minu {0}, {1}, {2}"     []      (DEF, USE, USE)   r_type(OP, 5, 5), needs(ZBB);
    max     "max {0}, {1}, {2}"      []      (DEF, USE, USE)   r_type(OP, 6, 5), needs(ZBB);
    maxu    "maxu {0}, {1}, {2}"     []      (DEF, USE, USE)   r_type(OP, 7, 5), needs(ZBB);
    rol     "rol{:w} {0}, {1}, {2}"  [32 64] (DEF, USE, USE)   r_sized(1, 0x30), upper(SignAt32), needs(ZBB);
    ror     "ror{:w} {0}, {1}, {2}"  [32 64] (DEF, USE, USE)   r_sized(5, 0x30), upper(SignAt32), needs(ZBB);
    rori    "rori{:w} {0}, {1}, {2}" [32 64] (DEF, USE, COUNT) i_sized(5, 0x600), upper(SignAt32), needs(ZBB);
    clz     "clz{:w} {0}, {1}"       [32 64] (DEF, USE)        i_sized(1, 0x600), upper(Zero(7)), needs(ZBB);
    ctz     "ctz{:w} {0}, {1}"       [32 64] (DEF, USE)        i_sized(1, 0x601), upper(Zero(7)), needs(ZBB);
    cpop    "cpop{:w} {0}, {1}"      [32 64] (DEF, USE)        i_sized(1, 0x602), upper(Zero(7)), needs(ZBB);
    rev8    "rev8 {0}, {1}"          []      (DEF, USE)        unary(OP_IMM, 5, 0x6b8), needs(ZBB);

    // Floats. A size is that of the float.
    fadd    "fadd.{:f} {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE) float(0, DYNAMIC, 0, &[RD, RS1, RS2]);
    fsub    "fsub.{:f} {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE) float(1, DYNAMIC, 0, &[RD, RS1, RS2]);
    fmul    "fmul.{:f} {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE) float(2, DYNAMIC, 0, &[RD, RS1, RS2]);
    fdiv    "fdiv.{:f} {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE) float(3, DYNAMIC, 0, &[RD, RS1, RS2]);
    fsgnj   "fsgnj.{:f} {0}, {1}, {2}"      [32 64] (FDEF, FUSE, FUSE) float(4, 0, 0, &[RD, RS1, RS2]);
    fmin    "fmin.{:f} {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE) float(5, 0, 0, &[RD, RS1, RS2]);
    fmax    "fmax.{:f} {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE) float(5, 1, 0, &[RD, RS1, RS2]);
    fmadd   "fmadd.{:f} {0}, {1}, {2}, {3}" [32 64] (FDEF, FUSE, FUSE, FUSE) sized(0x7043, 0x0200_7043, &[RD, RS1, RS2, RS3]);
    fmv     "fmv.{:f} {0}, {1}"             [32 64] (FDEF, FUSE)       float(4, 0, 0, &[RD, BOTH]);
    fneg    "fneg.{:f} {0}, {1}"            [32 64] (FDEF, FUSE)       float(4, 1, 0, &[RD, BOTH]);
    fabs    "fabs.{:f} {0}, {1}"            [32 64] (FDEF, FUSE)       float(4, 2, 0, &[RD, BOTH]);
    fsqrt   "fsqrt.{:f} {0}, {1}"           [32 64] (FDEF, FUSE)       float(11, DYNAMIC, 0, &[RD, RS1]);
    fle     "fle.{:f} {0}, {1}, {2}"        [32 64] (DEF, FUSE, FUSE)  float(20, 0, 0, &[RD, RS1, RS2]), upper(Zero(1));
    flt     "flt.{:f} {0}, {1}, {2}"        [32 64] (DEF, FUSE, FUSE)  float(20, 1, 0, &[RD, RS1, RS2]), upper(Zero(1));
    feq     "feq.{:f} {0}, {1}, {2}"        [32 64] (DEF, FUSE, FUSE)  float(20, 2, 0, &[RD, RS1, RS2]), upper(Zero(1));
    fcvt_s  "fcvt.s.d {0}, {1}"             [32]    (FDEF, FUSE)       float(8, DYNAMIC, 1, &[RD, RS1]);
    fcvt_d  "fcvt.d.s {0}, {1}"             [64]    (FDEF, FUSE)       float(8, 0, 0, &[RD, RS1]);
    to_w    "fcvt.w.{:f} {0}, {1}, rtz"     [32 64] (DEF, FUSE)        float(24, TOWARDS_ZERO, 0, &[RD, RS1]), upper(Sign(32));
    to_l    "fcvt.l.{:f} {0}, {1}, rtz"     [32 64] (DEF, FUSE)        float(24, TOWARDS_ZERO, 2, &[RD, RS1]);
    to_lu   "fcvt.lu.{:f} {0}, {1}, rtz"    [32 64] (DEF, FUSE)        float(24, TOWARDS_ZERO, 3, &[RD, RS1]);
    from_l  "fcvt.{:f}.l {0}, {1}"          [32 64] (FDEF, USE)        float(26, DYNAMIC, 2, &[RD, RS1]);
    from_lu "fcvt.{:f}.lu {0}, {1}"         [32 64] (FDEF, USE)        float(26, DYNAMIC, 3, &[RD, RS1]);
    fmv_x   "fmv.x.{:d} {0}, {1}"           [32 64] (DEF, FUSE)        float(28, 0, 0, &[RD, RS1]), upper(SignAt32);
    fmv_f   "fmv.{:d}.x {0}, {1}"           [32 64] (FDEF, USE)        float(30, 0, 0, &[RD, RS1]);

    // Loads and stores. Their address may be a symbol.
    lb      "lb {0}, {1}"     [] (DEF, MEM)  access(LOAD, 0), effect(Load), upper(Sign(8));
    lh      "lh {0}, {1}"     [] (DEF, MEM)  access(LOAD, 1), effect(Load), upper(Sign(16));
    lw      "lw {0}, {1}"     [] (DEF, MEM)  access(LOAD, 2), effect(Load), upper(Sign(32));
    ld      "ld {0}, {1}"     [] (DEF, MEM)  access(LOAD, 3), effect(Load);
    lbu     "lbu {0}, {1}"    [] (DEF, MEM)  access(LOAD, 4), effect(Load), upper(Zero(8));
    lhu     "lhu {0}, {1}"    [] (DEF, MEM)  access(LOAD, 5), effect(Load), upper(Zero(16));
    lwu     "lwu {0}, {1}"    [] (DEF, MEM)  access(LOAD, 6), effect(Load), upper(Zero(32));
    flw     "flw {0}, {1:t6}" [] (FDEF, MEM) access(LOAD_FP, 2), effect(Load);
    fld     "fld {0}, {1:t6}" [] (FDEF, MEM) access(LOAD_FP, 3), effect(Load);
    sb      "sb {0}, {1:t6}"  [] (USE, MEM)  access(STORE, 0), effect(Store);
    sh      "sh {0}, {1:t6}"  [] (USE, MEM)  access(STORE, 1), effect(Store);
    sw      "sw {0}, {1:t6}"  [] (USE, MEM)  access(STORE, 2), effect(Store);
    sd      "sd {0}, {1:t6}"  [] (USE, MEM)  access(STORE, 3), effect(Store);
    fsw     "fsw {0}, {1:t6}" [] (FUSE, MEM) access(STORE_FP, 2), effect(Store);
    fsd     "fsd {0}, {1:t6}" [] (FUSE, MEM) access(STORE_FP, 3), effect(Store);

    // The stack.
    grow      "sub sp, sp, {0}"  [] (USE) word(bits(OP, 0, 0x20) | 2 << 7 | 2 << 15, &[RS2]), effect(Other);
    probe     "ld zero, 0(sp)"   [] ()    word(bits(LOAD, 3, 0) | 2 << 15, &[]), effect(Other);
    set_stack "addi sp, {0}, 0"  [] (USE) word(OP_IMM | 2 << 7, &[RS1]), effect(Other);

    // Atomics. A narrow one updates the bits of a word that a mask selects.
    amoadd  "amoadd.{:d}.aqrl {0}, {2}, ({1})"  [32 64] (DEF, USE, USE) atomic(0, &[RD, RS1, RS2]), effect(Other), upper(SignAt32);
    amoswap "amoswap.{:d}.aqrl {0}, {2}, ({1})" [32 64] (DEF, USE, USE) atomic(1, &[RD, RS1, RS2]), effect(Other), upper(SignAt32);
    amoxor  "amoxor.{:d}.aqrl {0}, {2}, ({1})"  [32 64] (DEF, USE, USE) atomic(4, &[RD, RS1, RS2]), effect(Other), upper(SignAt32);
    amoor   "amoor.{:d}.aqrl {0}, {2}, ({1})"   [32 64] (DEF, USE, USE) atomic(8, &[RD, RS1, RS2]), effect(Other), upper(SignAt32);
    amoand  "amoand.{:d}.aqrl {0}, {2}, ({1})"  [32 64] (DEF, USE, USE) atomic(12, &[RD, RS1, RS2]), effect(Other), upper(SignAt32);
    lr      "lr.{:d}.aqrl {0}, ({1})"           [32 64] (DEF, USE)      atomic(2, &[RD, RS1]), effect(Other);
    sc      "sc.{:d}.aqrl {0}, {2}, ({1})"      [32 64] (DEF, USE, USE) atomic(3, &[RD, RS1, RS2]), effect(Other);
    fence   "fence {0:rw}, {1:rw}"              []      (ACCESSES, ACCESSES) word(0x0f, &[field::<24, 4>, field::<20, 4>]), effect(Other);
    cas         "" [32 64] (EARLY_DEF, USE, USE, USE)      Format::Sequence(sequences::compare_swap), effect(Other), upper(SignAt32);
    masked_swap "" []      (EARLY_DEF, USE, USE, USE)      Format::Sequence(|asm, it| sequences::masked(asm, it, false)), effect(Other);
    masked_add  "" []      (EARLY_DEF, USE, USE, USE)      Format::Sequence(|asm, it| sequences::masked(asm, it, true)), effect(Other);
    masked_cas  "" []      (EARLY_DEF, USE, USE, USE, USE) Format::Sequence(|asm, it| sequences::masked(asm, it, false)), effect(Other);

    // Symbols and thread-local data.
    lla        "lla {0}, {1}"                  [] (DEF, SYMBOL)      pc_relative(23, OP_IMM);
    got        "la {0}, {1}"                   [] (DEF, SYMBOL)      pc_relative(20, bits(LOAD, 3, 0));
    got_tprel  "la.tls.ie {0}, {1}"            [] (DEF, SYMBOL)      pc_relative(21, bits(LOAD, 3, 0));
    tls_index  "la.tls.gd {0}, {1}"            [] (DEF, SYMBOL)      pc_relative(22, OP_IMM);
    tprel_high "lui {0}, %tprel_hi({1})"       [] (DEF, SYMBOL)      word(LUI, &[RD]).relocated(29);
    tprel_low  "addi {0}, {1}, %tprel_lo({2})" [] (DEF, USE, SYMBOL) word(OP_IMM, &[RD, RS1]).relocated(30);
    tls_get    "" [] (fixed(Def, X[10]), SYMBOL, ROUTINE) Format::Sequence(sequences::thread_address), effect(Call);

    // For inline assembly. First, the rest of the arithmetic.
    auipc   "auipc {0}, {1}"        [] (DEF, IMM20)    word(AUIPC, &[RD, U_IMM]);
    mulhsu  "mulhsu {0}, {1}, {2}"  [] (DEF, USE, USE) r_type(OP, 2, 1);
    orc_b   "orc.b {0}, {1}"        [] (DEF, USE)      unary(OP_IMM, 5, 0x287), needs(ZBB);
    jalr_to "jalr {0}, {2}({1})"    [] (DEF, USE, IMM) i_type(JALR, 0), effect(Other);
    fsgnjn  "fsgnjn.{:f} {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE)    float(4, 1, 0, &[RD, RS1, RS2]);
    fsgnjx  "fsgnjx.{:f} {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE)    float(4, 2, 0, &[RD, RS1, RS2]);
    fclass  "fclass.{:f} {0}, {1}"            [32 64] (DEF, FUSE)           float(28, 1, 0, &[RD, RS1]);
    round_w  "fcvt.w.{:f} {0}, {1}, {2:rounding}" [32 64] (DEF, FUSE, ROUNDING) float(24, 0, 0, &[RD, RS1, FUNCT3]);
    round_wu "fcvt.wu.{:f} {0}, {1}, {2:rounding}" [32 64] (DEF, FUSE, ROUNDING) float(24, 0, 1, &[RD, RS1, FUNCT3]);
    round_l  "fcvt.l.{:f} {0}, {1}, {2:rounding}" [32 64] (DEF, FUSE, ROUNDING) float(24, 0, 2, &[RD, RS1, FUNCT3]);
    round_lu "fcvt.lu.{:f} {0}, {1}, {2:rounding}" [32 64] (DEF, FUSE, ROUNDING) float(24, 0, 3, &[RD, RS1, FUNCT3]);
    from_l_by "fcvt.{:f}.l {0}, {1}, {2:rounding}" [32 64] (FDEF, USE, ROUNDING) float(26, 0, 2, &[RD, RS1, FUNCT3]);
    single_from_w "fcvt.s.w {0}, {1}" [32] (FDEF, USE) float(26, DYNAMIC, 0, &[RD, RS1]);
    double_from_w "fcvt.d.w {0}, {1}" [64] (FDEF, USE) float(26, 0, 0, &[RD, RS1]);

    // Atomics at any ordering.
    lr_by      "lr.{:d}{2:order} {0}, ({1})"           [32 64] (DEF, USE, IMM2)      ordered(2, &[RD, RS1, ORDER]), effect(Other);
    sc_by      "sc.{:d}{3:order} {0}, {2}, ({1})"      [32 64] (DEF, USE, USE, IMM2) ordered(3, &[RD, RS1, RS2, ORDER]), effect(Other);
    amoadd_by  "amoadd.{:d}{3:order} {0}, {2}, ({1})"  [32 64] (DEF, USE, USE, IMM2) ordered(0, &[RD, RS1, RS2, ORDER]), effect(Other);
    amoswap_by "amoswap.{:d}{3:order} {0}, {2}, ({1})" [32 64] (DEF, USE, USE, IMM2) ordered(1, &[RD, RS1, RS2, ORDER]), effect(Other);
    amoxor_by  "amoxor.{:d}{3:order} {0}, {2}, ({1})"  [32 64] (DEF, USE, USE, IMM2) ordered(4, &[RD, RS1, RS2, ORDER]), effect(Other);
    amoor_by   "amoor.{:d}{3:order} {0}, {2}, ({1})"   [32 64] (DEF, USE, USE, IMM2) ordered(8, &[RD, RS1, RS2, ORDER]), effect(Other);
    amoand_by  "amoand.{:d}{3:order} {0}, {2}, ({1})"  [32 64] (DEF, USE, USE, IMM2) ordered(12, &[RD, RS1, RS2, ORDER]), effect(Other);
    amomin_by  "amomin.{:d}{3:order} {0}, {2}, ({1})"  [32 64] (DEF, USE, USE, IMM2) ordered(16, &[RD, RS1, RS2, ORDER]), effect(Other);
    amomax_by  "amomax.{:d}{3:order} {0}, {2}, ({1})"  [32 64] (DEF, USE, USE, IMM2) ordered(20, &[RD, RS1, RS2, ORDER]), effect(Other);
    amominu_by "amominu.{:d}{3:order} {0}, {2}, ({1})" [32 64] (DEF, USE, USE, IMM2) ordered(24, &[RD, RS1, RS2, ORDER]), effect(Other);
    amomaxu_by "amomaxu.{:d}{3:order} {0}, {2}, ({1})" [32 64] (DEF, USE, USE, IMM2) ordered(28, &[RD, RS1, RS2, ORDER]), effect(Other);

    // The system.
    csrrw      "csrrw {0}, {1:csr}, {2}"  [] (DEF, CSR, USE)  word(bits(SYSTEM, 1, 0), &[RD, I_IMM, RS1]), effect(Other);
    csrrs      "csrrs {0}, {1:csr}, {2}"  [] (DEF, CSR, USE)  word(bits(SYSTEM, 2, 0), &[RD, I_IMM, RS1]), effect(Other);
    csrrc      "csrrc {0}, {1:csr}, {2}"  [] (DEF, CSR, USE)  word(bits(SYSTEM, 3, 0), &[RD, I_IMM, RS1]), effect(Other);
    csrrwi     "csrrwi {0}, {1:csr}, {2}" [] (DEF, CSR, IMM5) word(bits(SYSTEM, 5, 0), &[RD, I_IMM, RS1]), effect(Other);
    csrrsi     "csrrsi {0}, {1:csr}, {2}" [] (DEF, CSR, IMM5) word(bits(SYSTEM, 6, 0), &[RD, I_IMM, RS1]), effect(Other);
    csrrci     "csrrci {0}, {1:csr}, {2}" [] (DEF, CSR, IMM5) word(bits(SYSTEM, 7, 0), &[RD, I_IMM, RS1]), effect(Other);
    ecall      "ecall"                    [] ()         word(SYSTEM, &[]), effect(Other);
    ebreak     "ebreak"                   [] ()         word(SYSTEM | 0x1 << 20, &[]), effect(Other);
    sret       "sret"                     [] ()         word(SYSTEM | 0x102 << 20, &[]), effect(Other);
    wfi        "wfi"                      [] ()         word(SYSTEM | 0x105 << 20, &[]), effect(Other);
    mret       "mret"                     [] ()         word(SYSTEM | 0x302 << 20, &[]), effect(Other);
    sfence_vma "sfence.vma {0}, {1}"      [] (USE, USE) word(bits(SYSTEM, 0, 9), &[RS1, RS2]), effect(Other);
    fence_i    "fence.i"                  [] ()         word(0x0000_100f, &[]), effect(Other);
    fence_tso  "fence.tso"                [] ()         word(0x8330_000f, &[]), effect(Other);
    insn_i ".insn i {0}, {1}, {2}, {3}, {4}"      [] (OPCODE, IMM3, DEF, USE, IMM)       Format::Sequence(|asm, it| encode_fields(asm, it, &[field::<0, 7>, FUNCT3, RD, RS1, I_IMM])), effect(Other);
    insn_r ".insn r {0}, {1}, {2}, {3}, {4}, {5}" [] (OPCODE, IMM3, IMM7, DEF, USE, USE) Format::Sequence(|asm, it| encode_fields(asm, it, &[field::<0, 7>, FUNCT3, field::<25, 7>, RD, RS1, RS2])), effect(Other);

    // Control.
    j       "j {0}"                 [] (LABEL)               Format::Custom(leave_hole, [0; 2]), effect(Branch);
    j_far   "jump {0}, t6"          [] (LABEL)               Format::Custom(leave_hole, [0; 2]), effect(Branch);
    branch  "b{0:cc} {1}, {2}, {3}" [] (CC, USE, USE, LABEL) Format::Custom(leave_hole, [0; 2]), effect(Branch);
    jr      "jr {0}"                [] (USE)                 word(JALR, &[RS1]), effect(Branch);
    call    "call {0}"              [] (SYMBOL)              far_call(1, 1), effect(Call);
    jalr    "jalr {0}"              [] (USE)                 word(JALR | 1 << 7, &[RS1]), effect(Call);
    tail    "tail {0}"              [] (SYMBOL)              far_call(6, 0), effect(Branch);
    tail_r  "jr {0}"                [] (fixed(Use, X[6]))    word(JALR, &[RS1]), effect(Branch);
    ret     "ret"                   [] ()                    word(JALR | 1 << 15, &[]), effect(Branch);
    unimp   "c.unimp"               [] ()                    Format::Custom(sequences::illegal, [0; 2]), effect(Other);
}
