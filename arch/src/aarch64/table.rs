//! The arm64 instruction table.
//!
//! A name that ends in `_i` takes an immediate, and one that ends in `_x` an extended register. An
//! opcode is that of the 32-bit form. The numbers of relocations are those of the ELF supplement.

use super::encode::*;
use super::sequences;
use super::{CRC, LSE, VECTOR, X};
use crate::Access::{Def, Use};
use crate::Effect::{Branch, Call, Load, Other, Store};
use crate::Role;
use crate::Upper::{Sign, Zero, ZeroAt32};
use crate::instruction::emit;
use crate::roles::*;
use crate::table::instruction_table;
use crate::word::{Format, UNSEEN, field, is_bit_number, is_signed, is_unsigned, sized, word};

const ANY: Role = Role::Immediate(|_, _| true);
const IMM12: Role = Role::Immediate(is_arithmetic);
const IMM16: Role = Role::Immediate(is_unsigned::<16>);
const LOGICAL: Role = Role::Immediate(|number, size| bitmask(number, size).is_some());
const BIT: Role = Role::Immediate(is_bit_number);
const LANE: Role = Role::Immediate(|shift, size| shift % 16 == 0 && is_bit_number(shift, size));
/// `lsl`, `lsr` or `asr`, times 64, plus a count.
const SHIFT: Role =
    Role::Immediate(|shift, size| (0..192).contains(&shift) && is_bit_number(shift & 63, size));
/// From `uxtb` to `sxtx`, times 8, plus a count.
const EXTEND: Role = Role::Immediate(|way, _| (0..64).contains(&way) && way & 7 <= 4);
const IMM8: Role = Role::Immediate(is_unsigned::<8>);
/// The number of a vector's lane.
const INDEX: Role = Role::Immediate(|index, size| (0..128 / i64::from(size)).contains(&index));
/// The count of a vector's shift to the right.
const DOWN: Role = Role::Immediate(|count, size| (1..=size.into()).contains(&count));
const IMM2: Role = Role::Immediate(is_unsigned::<2>);
const IMM3: Role = Role::Immediate(is_unsigned::<3>);
const IMM4: Role = Role::Immediate(is_unsigned::<4>);
const IMM5: Role = Role::Immediate(is_unsigned::<5>);
const IMM7: Role = Role::Immediate(is_unsigned::<7>);
const IMM9: Role = Role::Immediate(is_signed::<9>);
const PAIR: Role = Role::Immediate(|offset, size| {
    offset % i64::from(size / 8) == 0 && is_signed::<7>(offset / i64::from(size / 8), size)
});
const SCALED: Role = Role::Immediate(|offset, _| offset & !(0xfff << 3) == 0);
const PREFETCH: Role = Role::Immediate(|kind, _| (0..24).contains(&kind));
/// The five fields of a system register's name, of which the first is 2 or 3.
const SYSTEM: Role = Role::Immediate(|id, _| id >> 15 == 1);
const CC: Role = Role::Condition(14);
/// 0 to branch on zero, and 1 on anything else.
const ZERO: Role = Role::Condition(2);

instruction_table! { Format, Format::encode;
    // Moves and extensions.
    mov    "mov {0}, {1}"            [32 64] (DEF, USE)          int(0x2a0003e0, &[D, M]), upper(ZeroAt32);
    mov_i  ""                        [32 64] (DEF, ANY)          Format::Sequence(|asm, it| move_constant(asm, it.register(0), it.size, it.immediate(1))), upper(ZeroAt32);
    movz   "movz {0}, {1}, lsl {2}"  [32 64] (DEF, IMM16, LANE)  int(0x52800000, &[D, HALF, HALF_AT]);
    movn   "movn {0}, {1}, lsl {2}"  [32 64] (DEF, IMM16, LANE)  int(0x12800000, &[D, HALF, HALF_AT]);
    movk   "movk {0}, {1}, lsl {2}"  [32 64] (MOD, IMM16, LANE)  int(0x72800000, &[D, HALF, HALF_AT]);
    lea    ""                        [64]    (DEF, MEM)          Format::Sequence(|asm, it| compute_address(asm, it.register(0), it.memory(1)));
    uxt1   "and {0}, {1}, #1"        [32]    (DEF, USE)          word(0x12000000, &[D, N]), extends(Zero(1));
    uxtb   "uxtb {0}, {1}"           [32]    (DEF, USE)          word(0x53001c00, &[D, N]), extends(Zero(8));
    uxth   "uxth {0}, {1}"           [32]    (DEF, USE)          word(0x53003c00, &[D, N]), extends(Zero(16));
    uxtw   "mov {0}, {1}"            [32]    (DEF, USE)          word(0x2a0003e0, &[D, M]), extends(Zero(32));
    sxtb   "sxtb {0}, {1:32}"        [64]    (DEF, USE)          word(0x93401c00, &[D, N]), extends(Sign(8));
    sxth   "sxth {0}, {1:32}"        [64]    (DEF, USE)          word(0x93403c00, &[D, N]), extends(Sign(16));
    sxtw   "sxtw {0}, {1:32}"        [64]    (DEF, USE)          word(0x93407c00, &[D, N]), extends(Sign(32));

    // Arithmetic and logic.
    add    "add {0}, {1}, {2}{3:shift}"  [32 64] (DEF, USE, USE, SHIFT)  int(0x0b000000, &[D, N, M, SHIFTED]), upper(ZeroAt32);
    adds   "adds {0}, {1}, {2}"          [32 64] (DEF, USE, USE)         int(0x2b000000, &[D, N, M]), upper(ZeroAt32);
    sub    "sub {0}, {1}, {2}{3:shift}"  [32 64] (DEF, USE, USE, SHIFT)  int(0x4b000000, &[D, N, M, SHIFTED]), upper(ZeroAt32);
    subs   "subs {0}, {1}, {2}"          [32 64] (DEF, USE, USE)         int(0x6b000000, &[D, N, M]), upper(ZeroAt32);
    and    "and {0}, {1}, {2}{3:shift}"  [32 64] (DEF, USE, USE, SHIFT)  int(0x0a000000, &[D, N, M, SHIFTED]), upper(ZeroAt32);
    bic    "bic {0}, {1}, {2}{3:shift}"  [32 64] (DEF, USE, USE, SHIFT)  int(0x0a200000, &[D, N, M, SHIFTED]), upper(ZeroAt32);
    orr    "orr {0}, {1}, {2}{3:shift}"  [32 64] (DEF, USE, USE, SHIFT)  int(0x2a000000, &[D, N, M, SHIFTED]), upper(ZeroAt32);
    orn    "orn {0}, {1}, {2}{3:shift}"  [32 64] (DEF, USE, USE, SHIFT)  int(0x2a200000, &[D, N, M, SHIFTED]), upper(ZeroAt32);
    eor    "eor {0}, {1}, {2}{3:shift}"  [32 64] (DEF, USE, USE, SHIFT)  int(0x4a000000, &[D, N, M, SHIFTED]), upper(ZeroAt32);
    eon    "eon {0}, {1}, {2}{3:shift}"  [32 64] (DEF, USE, USE, SHIFT)  int(0x4a200000, &[D, N, M, SHIFTED]), upper(ZeroAt32);
    add_x  "add {0}, {1}, {2:extended}, {3:extension}"  [32 64] (DEF, USE, USE, EXTEND) int(0x0b200000, &[D, N, M, EXTENDED]), upper(ZeroAt32);
    sub_x  "sub {0}, {1}, {2:extended}, {3:extension}"  [32 64] (DEF, USE, USE, EXTEND) int(0x4b200000, &[D, N, M, EXTENDED]), upper(ZeroAt32);
    add_i  "add {0}, {1}, {2}"           [32 64] (DEF, USE, IMM12)       int(0x11000000, &[D, N, TWELVE]), upper(ZeroAt32);
    sub_i  "sub {0}, {1}, {2}"           [32 64] (DEF, USE, IMM12)       int(0x51000000, &[D, N, TWELVE]), upper(ZeroAt32);
    and_i  "and {0}, {1}, {2:mask}"      [32 64] (DEF, USE, LOGICAL)     int(0x12000000, &[D, N, BITMASK]), upper(ZeroAt32);
    orr_i  "orr {0}, {1}, {2:mask}"      [32 64] (DEF, USE, LOGICAL)     int(0x32000000, &[D, N, BITMASK]), upper(ZeroAt32);
    eor_i  "eor {0}, {1}, {2:mask}"      [32 64] (DEF, USE, LOGICAL)     int(0x52000000, &[D, N, BITMASK]), upper(ZeroAt32);
    cmp    "cmp {0}, {1}{2:shift}"       [32 64] (USE, USE, SHIFT)       int(0x6b00001f, &[N, M, SHIFTED]);
    cmp_x  "cmp {0}, {1:extended}, {2:extension}"       [32 64] (USE, USE, EXTEND)      int(0x6b20001f, &[N, M, EXTENDED]);
    cmp_i  "cmp {0}, {1}"                [32 64] (USE, IMM12)            int(0x7100001f, &[N, TWELVE]);
    cmn_i  "cmn {0}, {1}"                [32 64] (USE, IMM12)            int(0x3100001f, &[N, TWELVE]);
    tst    "tst {0}, {1}"                [32 64] (USE, USE)              int(0x6a00001f, &[N, M]);
    tst_i  "tst {0}, {1:mask}"           [32 64] (USE, LOGICAL)          int(0x7200001f, &[N, BITMASK]);
    madd   "madd {0}, {1}, {2}, {3}"     [32 64] (DEF, USE, USE, USE)    int(0x1b000000, &[D, N, M, A]), upper(ZeroAt32);
    msub   "msub {0}, {1}, {2}, {3}"     [32 64] (DEF, USE, USE, USE)    int(0x1b008000, &[D, N, M, A]), upper(ZeroAt32);
    smull  "smull {0}, {1:32}, {2:32}"   [64]    (DEF, USE, USE)         word(0x9b207c00, &[D, N, M]);
    umull  "umull {0}, {1:32}, {2:32}"   [64]    (DEF, USE, USE)         word(0x9ba07c00, &[D, N, M]);
    smulh  "smulh {0}, {1}, {2}"         [64]    (DEF, USE, USE)         word(0x9b407c00, &[D, N, M]);
    umulh  "umulh {0}, {1}, {2}"         [64]    (DEF, USE, USE)         word(0x9bc07c00, &[D, N, M]);
    udiv   "udiv {0}, {1}, {2}"          [32 64] (DEF, USE, USE)         int(0x1ac00800, &[D, N, M]), upper(ZeroAt32);
    sdiv   "sdiv {0}, {1}, {2}"          [32 64] (DEF, USE, USE)         int(0x1ac00c00, &[D, N, M]), upper(ZeroAt32);

    // Shifts and bit fields.
    lsl    "lsl {0}, {1}, {2}"        [32 64] (DEF, USE, USE)      int(0x1ac02000, &[D, N, M]), upper(ZeroAt32);
    lsr    "lsr {0}, {1}, {2}"        [32 64] (DEF, USE, USE)      int(0x1ac02400, &[D, N, M]), upper(ZeroAt32);
    asr    "asr {0}, {1}, {2}"        [32 64] (DEF, USE, USE)      int(0x1ac02800, &[D, N, M]), upper(ZeroAt32);
    ror    "ror {0}, {1}, {2}"        [32 64] (DEF, USE, USE)      int(0x1ac02c00, &[D, N, M]), upper(ZeroAt32);
    ror_i  "ror {0}, {1}, {2}"        [32 64] (DEF, USE, BIT)      both(0x13800000, &[D, N_AND_M, IMMS]), upper(ZeroAt32);
    sbfm   "sbfm {0}, {1}, {2}, {3}"  [32 64] (DEF, USE, BIT, BIT) both(0x13000000, &[D, N, IMMR, IMMS]), upper(ZeroAt32);
    bfm    "bfm {0}, {1}, {2}, {3}"   [32 64] (MOD, USE, BIT, BIT) both(0x33000000, &[D, N, IMMR, IMMS]), upper(ZeroAt32);
    ubfm   "ubfm {0}, {1}, {2}, {3}"  [32 64] (DEF, USE, BIT, BIT) both(0x53000000, &[D, N, IMMR, IMMS]), upper(ZeroAt32);
    rbit   "rbit {0}, {1}"            [32 64] (DEF, USE)           int(0x5ac00000, &[D, N]), upper(ZeroAt32);
    rev    "rev {0}, {1}"             [32 64] (DEF, USE)           sized(0x5ac00800, 0xdac00c00, &[D, N]), upper(ZeroAt32);
    clz    "clz {0}, {1}"             [32 64] (DEF, USE)           int(0x5ac01000, &[D, N]), upper(Zero(7));
    cnt    "cnt {0:v}.8b, {1:v}.8b"   []      (FDEF, FUSE)         word(0x0e205800, &[D, N]);
    addv   "addv {0:8}, {1:v}.8b"     []      (FDEF, FUSE)         word(0x0e31b800, &[D, N]);

    // Conditional moves.
    csel   "csel {0}, {1}, {2}, {3:cc}"  [32 64] (DEF, USE, USE, CC)    int(0x1a800000, &[D, N, M, COND]), upper(ZeroAt32);
    csinc  "csinc {0}, {1}, {2}, {3:cc}" [32 64] (DEF, USE, USE, CC)    int(0x1a800400, &[D, N, M, COND]), upper(ZeroAt32);
    csinv  "csinv {0}, {1}, {2}, {3:cc}" [32 64] (DEF, USE, USE, CC)    int(0x5a800000, &[D, N, M, COND]), upper(ZeroAt32);
    csneg  "csneg {0}, {1}, {2}, {3:cc}" [32 64] (DEF, USE, USE, CC)    int(0x5a800400, &[D, N, M, COND]), upper(ZeroAt32);
    cset   "cset {0}, {1:cc}"            [32]    (DEF, CC)              word(0x1a9f07e0, &[D, NEGATED]), upper(Zero(1));
    fcsel  "fcsel {0}, {1}, {2}, {3:cc}" [32 64] (FDEF, FUSE, FUSE, CC) float(0x1e200c00, &[D, N, M, COND]);

    // Floats. A size is that of the float, except in a conversion, where it is the integer's.
    fadd   "fadd {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE)       float(0x1e202800, &[D, N, M]);
    fsub   "fsub {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE)       float(0x1e203800, &[D, N, M]);
    fmul   "fmul {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE)       float(0x1e200800, &[D, N, M]);
    fdiv   "fdiv {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE)       float(0x1e201800, &[D, N, M]);
    fmax   "fmax {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE)       float(0x1e204800, &[D, N, M]);
    fmin   "fmin {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE)       float(0x1e205800, &[D, N, M]);
    fmaxnm "fmaxnm {0}, {1}, {2}"     [32 64] (FDEF, FUSE, FUSE)       float(0x1e206800, &[D, N, M]);
    fminnm "fminnm {0}, {1}, {2}"     [32 64] (FDEF, FUSE, FUSE)       float(0x1e207800, &[D, N, M]);
    fmadd  "fmadd {0}, {1}, {2}, {3}" [32 64] (FDEF, FUSE, FUSE, FUSE) float(0x1f000000, &[D, N, M, A]);
    fmov   "fmov {0}, {1}"            [32 64] (FDEF, FUSE)             float(0x1e204000, &[D, N]);
    fabs   "fabs {0}, {1}"            [32 64] (FDEF, FUSE)             float(0x1e20c000, &[D, N]);
    fneg   "fneg {0}, {1}"            [32 64] (FDEF, FUSE)             float(0x1e214000, &[D, N]);
    fsqrt  "fsqrt {0}, {1}"           [32 64] (FDEF, FUSE)             float(0x1e21c000, &[D, N]);
    frintn "frintn {0}, {1}"          [32 64] (FDEF, FUSE)             float(0x1e244000, &[D, N]);
    frintp "frintp {0}, {1}"          [32 64] (FDEF, FUSE)             float(0x1e24c000, &[D, N]);
    frintm "frintm {0}, {1}"          [32 64] (FDEF, FUSE)             float(0x1e254000, &[D, N]);
    frintz "frintz {0}, {1}"          [32 64] (FDEF, FUSE)             float(0x1e25c000, &[D, N]);
    fcmp   "fcmp {0}, {1}"            [32 64] (FUSE, FUSE)             float(0x1e202000, &[N, M]);
    fcvt_d   "fcvt {0:64}, {1:32}"    []      (FDEF, FUSE) word(0x1e22c000, &[D, N]);
    fcvt_s   "fcvt {0:32}, {1:64}"    []      (FDEF, FUSE) word(0x1e624000, &[D, N]);
    scvtf_s  "scvtf {0:32}, {1}"      [32 64] (FDEF, USE)  int(0x1e220000, &[D, N]);
    scvtf_d  "scvtf {0:64}, {1}"      [32 64] (FDEF, USE)  int(0x1e620000, &[D, N]);
    ucvtf_s  "ucvtf {0:32}, {1}"      [32 64] (FDEF, USE)  int(0x1e230000, &[D, N]);
    ucvtf_d  "ucvtf {0:64}, {1}"      [32 64] (FDEF, USE)  int(0x1e630000, &[D, N]);
    fcvtzs_s "fcvtzs {0}, {1:32}"     [32 64] (DEF, FUSE)  int(0x1e380000, &[D, N]), upper(ZeroAt32);
    fcvtzs_d "fcvtzs {0}, {1:64}"     [32 64] (DEF, FUSE)  int(0x1e780000, &[D, N]), upper(ZeroAt32);
    fcvtzu_s "fcvtzu {0}, {1:32}"     [32 64] (DEF, FUSE)  int(0x1e390000, &[D, N]), upper(ZeroAt32);
    fcvtzu_d "fcvtzu {0}, {1:64}"     [32 64] (DEF, FUSE)  int(0x1e790000, &[D, N]), upper(ZeroAt32);
    to_float   "fmov {0}, {1}"        [32 64] (FDEF, USE)  both(0x1e270000, &[D, N]);
    from_float "fmov {0}, {1}"        [32 64] (DEF, FUSE)  both(0x1e260000, &[D, N]), upper(ZeroAt32);

    // Vectors of integers. A size is that of a lane.
    mov_v    "mov {0:lanes}, {1:lanes}"                 [8]          (FDEF, FUSE)        word(0x4ea01c00, &[D, N_AND_M]);
    movi     "movi {0:lanes}, {1}"                      [8]          (FDEF, IMM8)        word(0x4f00e400, &[D, BYTE]);
    add_v    "add {0:lanes}, {1:lanes}, {2:lanes}"      [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x4e208400, &[D, N, M]);
    sub_v    "sub {0:lanes}, {1:lanes}, {2:lanes}"      [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x6e208400, &[D, N, M]);
    sqadd_v  "sqadd {0:lanes}, {1:lanes}, {2:lanes}"    [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x4e200c00, &[D, N, M]);
    uqadd_v  "uqadd {0:lanes}, {1:lanes}, {2:lanes}"    [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x6e200c00, &[D, N, M]);
    sqsub_v  "sqsub {0:lanes}, {1:lanes}, {2:lanes}"    [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x4e202c00, &[D, N, M]);
    uqsub_v  "uqsub {0:lanes}, {1:lanes}, {2:lanes}"    [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x6e202c00, &[D, N, M]);
    cmeq_v   "cmeq {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x6e208c00, &[D, N, M]);
    cmgt_v   "cmgt {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x4e203400, &[D, N, M]);
    cmge_v   "cmge {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x4e203c00, &[D, N, M]);
    cmhi_v   "cmhi {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x6e203400, &[D, N, M]);
    cmhs_v   "cmhs {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x6e203c00, &[D, N, M]);
    sshl_v   "sshl {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x4e204400, &[D, N, M]);
    ushl_v   "ushl {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x6e204400, &[D, N, M]);
    mul_v    "mul {0:lanes}, {1:lanes}, {2:lanes}"      [8 16 32]    (FDEF, FUSE, FUSE)  lanes(0x4e209c00, &[D, N, M]);
    smax_v   "smax {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32]    (FDEF, FUSE, FUSE)  lanes(0x4e206400, &[D, N, M]);
    smin_v   "smin {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32]    (FDEF, FUSE, FUSE)  lanes(0x4e206c00, &[D, N, M]);
    umax_v   "umax {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32]    (FDEF, FUSE, FUSE)  lanes(0x6e206400, &[D, N, M]);
    umin_v   "umin {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32]    (FDEF, FUSE, FUSE)  lanes(0x6e206c00, &[D, N, M]);
    and_v    "and {0:lanes}, {1:lanes}, {2:lanes}"      [8]          (FDEF, FUSE, FUSE)  word(0x4e201c00, &[D, N, M]);
    bic_v    "bic {0:lanes}, {1:lanes}, {2:lanes}"      [8]          (FDEF, FUSE, FUSE)  word(0x4e601c00, &[D, N, M]);
    orr_v    "orr {0:lanes}, {1:lanes}, {2:lanes}"      [8]          (FDEF, FUSE, FUSE)  word(0x4ea01c00, &[D, N, M]);
    eor_v    "eor {0:lanes}, {1:lanes}, {2:lanes}"      [8]          (FDEF, FUSE, FUSE)  word(0x6e201c00, &[D, N, M]);
    bsl_v    "bsl {0:lanes}, {1:lanes}, {2:lanes}"      [8]          (FMOD, FUSE, FUSE)  word(0x6e601c00, &[D, N, M]);
    mvn_v    "mvn {0:lanes}, {1:lanes}"                 [8]          (FDEF, FUSE)        word(0x6e205800, &[D, N]);
    neg_v    "neg {0:lanes}, {1:lanes}"                 [8 16 32 64] (FDEF, FUSE)        lanes(0x6e20b800, &[D, N]);
    abs_v    "abs {0:lanes}, {1:lanes}"                 [8 16 32 64] (FDEF, FUSE)        lanes(0x4e20b800, &[D, N]);
    cmlt_v   "cmlt {0:lanes}, {1:lanes}, #0"            [8 16 32 64] (FDEF, FUSE)        lanes(0x4e20a800, &[D, N]);
    addv_v   "addv {0}, {1:lanes}"                      [8 16 32]    (FDEF, FUSE)        lanes(0x4e31b800, &[D, N]);
    shl_v    "shl {0:lanes}, {1:lanes}, {2}"            [8 16 32 64] (FDEF, FUSE, BIT)   word(0x4f005400, &[D, N, LEFT]);
    ushr_v   "ushr {0:lanes}, {1:lanes}, {2}"           [8 16 32 64] (FDEF, FUSE, DOWN)  word(0x6f000400, &[D, N, RIGHT]);
    sshr_v   "sshr {0:lanes}, {1:lanes}, {2}"           [8 16 32 64] (FDEF, FUSE, DOWN)  word(0x4f000400, &[D, N, RIGHT]);

    // Moves of lanes.
    zip1_v   "zip1 {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x4e003800, &[D, N, M]);
    zip2_v   "zip2 {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x4e007800, &[D, N, M]);
    uzp1_v   "uzp1 {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x4e001800, &[D, N, M]);
    uzp2_v   "uzp2 {0:lanes}, {1:lanes}, {2:lanes}"     [8 16 32 64] (FDEF, FUSE, FUSE)  lanes(0x4e005800, &[D, N, M]);
    ext      "ext {0:lanes}, {1:lanes}, {2:lanes}, {3}" [8]          (FDEF, FUSE, FUSE, INDEX) word(0x6e000000, &[D, N, M, field::<11, 4>]);
    tbl      "tbl {0:lanes}, {1:list}, {2:lanes}"       [8]          (FDEF, FUSE, FUSE)  word(0x4e000000, &[D, N, M]);
    tbx      "tbx {0:lanes}, {1:list}, {2:lanes}"       [8]          (FMOD, FUSE, FUSE)  word(0x4e001000, &[D, N, M]);
    dup      "dup {0:lanes}, {1}"                       [8 16 32 64] (FDEF, USE)         first_element(0x4e000c00, &[D, N]);
    dup_v    "dup {0:lanes}, {1:lane}{2:index}"         [8 16 32 64] (FDEF, FUSE, INDEX) word(0x4e000400, &[D, N, ELEMENT]);
    ins      "ins {0:lane}{2:index}, {1}"               [8 16 32 64] (FMOD, USE, INDEX)  word(0x4e001c00, &[D, N, ELEMENT]);
    ins_v    "ins {0:lane}{2:index}, {1:lane}[0]"       [32 64]      (FMOD, FUSE, INDEX) word(0x6e000400, &[D, N, ELEMENT]);
    umov     "umov {0}, {1:lane}{2:index}"              [8 16 32 64] (DEF, FUSE, INDEX)  sized(0x0e003c00, 0x4e003c00, &[D, N, ELEMENT]), upper(ZeroAt32);
    fdup     "dup {0}, {1:lane}{2:index}"               [32 64]      (FDEF, FUSE, INDEX) word(0x5e000400, &[D, N, ELEMENT]);

    // Vectors of floats.
    fadd_v   "fadd {0:lanes}, {1:lanes}, {2:lanes}"     [32 64]      (FDEF, FUSE, FUSE)  float(0x4e20d400, &[D, N, M]);
    fsub_v   "fsub {0:lanes}, {1:lanes}, {2:lanes}"     [32 64]      (FDEF, FUSE, FUSE)  float(0x4ea0d400, &[D, N, M]);
    fmul_v   "fmul {0:lanes}, {1:lanes}, {2:lanes}"     [32 64]      (FDEF, FUSE, FUSE)  float(0x6e20dc00, &[D, N, M]);
    fdiv_v   "fdiv {0:lanes}, {1:lanes}, {2:lanes}"     [32 64]      (FDEF, FUSE, FUSE)  float(0x6e20fc00, &[D, N, M]);
    fmax_v   "fmax {0:lanes}, {1:lanes}, {2:lanes}"     [32 64]      (FDEF, FUSE, FUSE)  float(0x4e20f400, &[D, N, M]);
    fmin_v   "fmin {0:lanes}, {1:lanes}, {2:lanes}"     [32 64]      (FDEF, FUSE, FUSE)  float(0x4ea0f400, &[D, N, M]);
    fmaxnm_v "fmaxnm {0:lanes}, {1:lanes}, {2:lanes}"   [32 64]      (FDEF, FUSE, FUSE)  float(0x4e20c400, &[D, N, M]);
    fminnm_v "fminnm {0:lanes}, {1:lanes}, {2:lanes}"   [32 64]      (FDEF, FUSE, FUSE)  float(0x4ea0c400, &[D, N, M]);
    fcmeq_v  "fcmeq {0:lanes}, {1:lanes}, {2:lanes}"    [32 64]      (FDEF, FUSE, FUSE)  float(0x4e20e400, &[D, N, M]);
    fcmge_v  "fcmge {0:lanes}, {1:lanes}, {2:lanes}"    [32 64]      (FDEF, FUSE, FUSE)  float(0x6e20e400, &[D, N, M]);
    fcmgt_v  "fcmgt {0:lanes}, {1:lanes}, {2:lanes}"    [32 64]      (FDEF, FUSE, FUSE)  float(0x6ea0e400, &[D, N, M]);
    fmla_v   "fmla {0:lanes}, {1:lanes}, {2:lanes}"     [32 64]      (FMOD, FUSE, FUSE)  float(0x4e20cc00, &[D, N, M]);
    fabs_v   "fabs {0:lanes}, {1:lanes}"                [32 64]      (FDEF, FUSE)        float(0x4ea0f800, &[D, N]);
    fneg_v   "fneg {0:lanes}, {1:lanes}"                [32 64]      (FDEF, FUSE)        float(0x6ea0f800, &[D, N]);
    fsqrt_v  "fsqrt {0:lanes}, {1:lanes}"               [32 64]      (FDEF, FUSE)        float(0x6ea1f800, &[D, N]);
    frintn_v "frintn {0:lanes}, {1:lanes}"              [32 64]      (FDEF, FUSE)        float(0x4e218800, &[D, N]);
    frintm_v "frintm {0:lanes}, {1:lanes}"              [32 64]      (FDEF, FUSE)        float(0x4e219800, &[D, N]);
    frintp_v "frintp {0:lanes}, {1:lanes}"              [32 64]      (FDEF, FUSE)        float(0x4ea18800, &[D, N]);
    frintz_v "frintz {0:lanes}, {1:lanes}"              [32 64]      (FDEF, FUSE)        float(0x4ea19800, &[D, N]);
    scvtf_v  "scvtf {0:lanes}, {1:lanes}"               [32 64]      (FDEF, FUSE)        float(0x4e21d800, &[D, N]);
    ucvtf_v  "ucvtf {0:lanes}, {1:lanes}"               [32 64]      (FDEF, FUSE)        float(0x6e21d800, &[D, N]);
    fcvtzs_v "fcvtzs {0:lanes}, {1:lanes}"              [32 64]      (FDEF, FUSE)        float(0x4ea1b800, &[D, N]);
    fcvtzu_v "fcvtzu {0:lanes}, {1:lanes}"              [32 64]      (FDEF, FUSE)        float(0x6ea1b800, &[D, N]);

    // Loads and stores.
    ldrb   "ldrb {0:32}, {1}"  [] (DEF, MEM)  access(0x39400000, 1), effect(Load), upper(Zero(8));
    ldrh   "ldrh {0:32}, {1}"  [] (DEF, MEM)  access(0x79400000, 2), effect(Load), upper(Zero(16));
    ldrw   "ldr {0:32}, {1}"   [] (DEF, MEM)  access(0xb9400000, 4), effect(Load), upper(Zero(32));
    ldrx   "ldr {0:64}, {1}"   [] (DEF, MEM)  access(0xf9400000, 8), effect(Load);
    ldrsb  "ldrsb {0:64}, {1}" [] (DEF, MEM)  access(0x39800000, 1), effect(Load), upper(Sign(8));
    ldrsh  "ldrsh {0:64}, {1}" [] (DEF, MEM)  access(0x79800000, 2), effect(Load), upper(Sign(16));
    ldrsw  "ldrsw {0:64}, {1}" [] (DEF, MEM)  access(0xb9800000, 4), effect(Load), upper(Sign(32));
    ldrs   "ldr {0:32}, {1}"   [] (FDEF, MEM) access(0xbd400000, 4), effect(Load);
    ldrd   "ldr {0:64}, {1}"   [] (FDEF, MEM) access(0xfd400000, 8), effect(Load);
    ldrq   "ldr {0:128}, {1}"  [] (FDEF, MEM) access(0x3dc00000, 16), effect(Load);
    strb   "strb {0:32}, {1}"  [] (USE, MEM)  access(0x39000000, 1), effect(Store);
    strh   "strh {0:32}, {1}"  [] (USE, MEM)  access(0x79000000, 2), effect(Store);
    strw   "str {0:32}, {1}"   [] (USE, MEM)  access(0xb9000000, 4), effect(Store);
    strx   "str {0:64}, {1}"   [] (USE, MEM)  access(0xf9000000, 8), effect(Store);
    strs   "str {0:32}, {1}"   [] (FUSE, MEM) access(0xbd000000, 4), effect(Store);
    strd   "str {0:64}, {1}"   [] (FUSE, MEM) access(0xfd000000, 8), effect(Store);
    strq   "str {0:128}, {1}"  [] (FUSE, MEM) access(0x3d800000, 16), effect(Store);
    vload  ""                  [] (MEM)       Format::Sequence(|asm, it| emit!(asm, Opcode::ldrq, 0; VECTOR, it.memory(0))), effect(Load);
    vstore ""                  [] (MEM)       Format::Sequence(|asm, it| emit!(asm, Opcode::strq, 0; VECTOR, it.memory(0))), effect(Store);

    // The stack.
    push       "str {0}, [sp, #-16]!"      [64] (USE)        word(0xf81f0fe0, &[D]), effect(Other);
    pop        "ldr {0}, [sp], #16"        [64] (DEF)        word(0xf84107e0, &[D]), effect(Other);
    push_pair  "stp {0}, {1}, [sp, #-16]!" [64] (USE, USE)   word(0xa9bf03e0, &[D, A]), effect(Other);
    pop_pair   "ldp {0}, {1}, [sp], #16"   [64] (DEF, TEMP)  word(0xa8c103e0, &[D, A]), effect(Other);
    fpush      "str {0}, [sp, #-16]!"      [64] (FUSE)       word(0xfc1f0fe0, &[D]), effect(Other);
    fpop       "ldr {0}, [sp], #16"        [64] (FDEF)       word(0xfc4107e0, &[D]), effect(Other);
    fpush_pair "stp {0}, {1}, [sp, #-16]!" [64] (FUSE, FUSE) word(0x6dbf03e0, &[D, A]), effect(Other);
    fpop_pair  "ldp {0}, {1}, [sp], #16"   [64] (FDEF, FTEMP) word(0x6cc103e0, &[D, A]), effect(Other);
    grow       "sub sp, sp, {0}"           [64] (USE)        word(0xcb2063ff, &[M]), effect(Other);
    probe      "ldr xzr, [sp]"             []   ()           word(0xf94003ff, &[]), effect(Other);
    set_stack  "mov sp, {0}"               [64] (USE)        word(0x9100001f, &[N]), effect(Other);

    // Atomics.
    ldar   "ldar{:bh} {0}, [{1:64}]"          [8 16 32 64] (DEF, USE)      ordered(0x08dffc00, &[D, N]), effect(Other);
    stlr   "stlr{:bh} {0}, [{1:64}]"          [8 16 32 64] (USE, USE)      ordered(0x089ffc00, &[D, N]), effect(Other);
    ldaxr  "ldaxr{:bh} {0}, [{1:64}]"         [8 16 32 64] (DEF, USE)      ordered(0x085ffc00, &[D, N]), effect(Other);
    stlxr  "stlxr{:bh} {0:32}, {1}, [{2:64}]" [8 16 32 64] (EARLY_DEF, USE, USE) ordered(0x0800fc00, &[M, D, N]), effect(Other);
    dmb    "dmb ish"                          []           ()              word(0xd5033bbf, &[]), effect(Other);
    swap      "" [8 16 32 64] (EARLY_DEF, USE, USE)       Format::Sequence(|asm, it| sequences::fetch(asm, it, None)), effect(Other);
    fetch_add "" [8 16 32 64] (EARLY_DEF, USE, USE, TEMP) Format::Sequence(|asm, it| sequences::fetch(asm, it, Some(Opcode::add))), effect(Other);
    fetch_and "" [8 16 32 64] (EARLY_DEF, USE, USE, TEMP) Format::Sequence(|asm, it| sequences::fetch(asm, it, Some(Opcode::and))), effect(Other);
    fetch_or  "" [8 16 32 64] (EARLY_DEF, USE, USE, TEMP) Format::Sequence(|asm, it| sequences::fetch(asm, it, Some(Opcode::orr))), effect(Other);
    fetch_xor "" [8 16 32 64] (EARLY_DEF, USE, USE, TEMP) Format::Sequence(|asm, it| sequences::fetch(asm, it, Some(Opcode::eor))), effect(Other);
    cas       "" [8 16 32 64] (EARLY_DEF, USE, USE, USE)  Format::Sequence(sequences::compare_swap), effect(Other);

    // Symbols and thread-local data. Linkers rewrite the pairs, which must then share their register.
    adrp         "adrp {0}, {1}"                       [64] (DEF, SYMBOL)      word(0x90000000, &[D]).relocated(275);
    add_low      "add {0}, {1}, :lo12:{2}"             [64] (DEF, USE, SYMBOL) word(0x91000000, &[D, N]).relocated(277);
    adrp_got     "adrp {0}, :got:{1}"                  [64] (DEF, SYMBOL)      word(0x90000000, &[D]).relocated(311);
    ldr_got      "ldr {0}, [{1}, :got_lo12:{2}]"       [64] (DEF, USE, SYMBOL) word(0xf9400000, &[D, N]).relocated(312);
    adrp_tprel   "adrp {0}, :gottprel:{1}"             [64] (DEF, SYMBOL)      word(0x90000000, &[D]).relocated(541);
    ldr_tprel    "ldr {0}, [{1}, :gottprel_lo12:{2}]"  [64] (DEF, USE, SYMBOL) word(0xf9400000, &[D, N]).relocated(542);
    add_tp_high  "add {0}, {1}, :tprel_hi12:{2}"      [64] (DEF, USE, SYMBOL) word(0x91400000, &[D, N]).relocated(549);
    add_tp_low   "add {0}, {1}, :tprel_lo12_nc:{2}"    [64] (DEF, USE, SYMBOL) word(0x91000000, &[D, N]).relocated(551);
    adrp_desc    "adrp x0, :tlsdesc:{0}"               []   (SYMBOL)           word(0x90000000, &[]).relocated(562);
    ldr_desc     "ldr x1, [x0, :tlsdesc_lo12:{0}]"     []   (SYMBOL)           word(0xf9400001, &[]).relocated(563);
    add_desc     "add x0, x0, :tlsdesc_lo12:{0}"       []   (SYMBOL)           word(0x91000000, &[]).relocated(564);
    call_desc    ".tlsdesccall {0}; blr x1"            []   (SYMBOL)           word(0xd63f0020, &[]).relocated(569);
    thread       "mrs {0}, tpidr_el0"                  [64] (DEF)              word(0xd53bd040, &[D]);
    local        "" [64] (DEF, SYMBOL) Format::Sequence(|asm, it| sequences::paged(asm, it, Opcode::adrp, Opcode::add_low));
    got          "" [64] (DEF, SYMBOL) Format::Sequence(|asm, it| sequences::paged(asm, it, Opcode::adrp_got, Opcode::ldr_got));
    got_tprel    "" [64] (DEF, SYMBOL) Format::Sequence(|asm, it| sequences::paged(asm, it, Opcode::adrp_tprel, Opcode::ldr_tprel));
    tls_offset   "" []   (fixed(Def, X[0]), SYMBOL) Format::Sequence(sequences::descriptor_call), effect(Call);
    tlv_get      "" []   (fixed(Def, X[0]), SYMBOL) Format::Sequence(sequences::apple_descriptor_call), effect(Call);

    // For inline assembly. First, the rest of the arithmetic.
    adds_shifted "adds {0}, {1}, {2}{3:shift}" [32 64] (DEF, USE, USE, SHIFT) int(0x2b000000, &[D, N, M, SHIFTED]);
    subs_shifted "subs {0}, {1}, {2}{3:shift}" [32 64] (DEF, USE, USE, SHIFT) int(0x6b000000, &[D, N, M, SHIFTED]);
    ands   "ands {0}, {1}, {2}{3:shift}" [32 64] (DEF, USE, USE, SHIFT)  int(0x6a000000, &[D, N, M, SHIFTED]);
    bics   "bics {0}, {1}, {2}{3:shift}" [32 64] (DEF, USE, USE, SHIFT)  int(0x6a200000, &[D, N, M, SHIFTED]);
    adds_i "adds {0}, {1}, {2}"          [32 64] (DEF, USE, IMM12)       int(0x31000000, &[D, N, TWELVE]);
    subs_i "subs {0}, {1}, {2}"          [32 64] (DEF, USE, IMM12)       int(0x71000000, &[D, N, TWELVE]);
    ands_i "ands {0}, {1}, {2:mask}"     [32 64] (DEF, USE, LOGICAL)     int(0x72000000, &[D, N, BITMASK]);
    adc    "adc {0}, {1}, {2}"           [32 64] (DEF, USE, USE)         int(0x1a000000, &[D, N, M]);
    adcs   "adcs {0}, {1}, {2}"          [32 64] (DEF, USE, USE)         int(0x3a000000, &[D, N, M]);
    sbc    "sbc {0}, {1}, {2}"           [32 64] (DEF, USE, USE)         int(0x5a000000, &[D, N, M]);
    sbcs   "sbcs {0}, {1}, {2}"          [32 64] (DEF, USE, USE)         int(0x7a000000, &[D, N, M]);
    smaddl "smaddl {0}, {1:32}, {2:32}, {3}" [64] (DEF, USE, USE, USE)   word(0x9b200000, &[D, N, M, A]);
    umaddl "umaddl {0}, {1:32}, {2:32}, {3}" [64] (DEF, USE, USE, USE)   word(0x9ba00000, &[D, N, M, A]);
    extr   "extr {0}, {1}, {2}, {3}"     [32 64] (DEF, USE, USE, BIT)    both(0x13800000, &[D, N, M, IMMS]);
    rev16  "rev16 {0}, {1}"              [32 64] (DEF, USE)              int(0x5ac00400, &[D, N]);
    rev32  "rev32 {0}, {1}"              [64]    (DEF, USE)              word(0xdac00800, &[D, N]);
    cls    "cls {0}, {1}"                [32 64] (DEF, USE)              int(0x5ac01400, &[D, N]);
    cinc   "cinc {0}, {1}, {2:cc}"       [32 64] (DEF, USE, CC)          int(0x1a800400, &[D, N_AND_M, NEGATED]);
    cinv   "cinv {0}, {1}, {2:cc}"       [32 64] (DEF, USE, CC)          int(0x5a800000, &[D, N_AND_M, NEGATED]);
    cneg   "cneg {0}, {1}, {2:cc}"       [32 64] (DEF, USE, CC)          int(0x5a800400, &[D, N_AND_M, NEGATED]);
    ccmp   "ccmp {0}, {1}, {2}, {3:cc}"  [32 64] (USE, USE, IMM4, CC)    int(0x7a400000, &[N, M, field::<0, 4>, COND]);
    ccmp_i "ccmp {0}, {1}, {2}, {3:cc}"  [32 64] (USE, IMM5, IMM4, CC)   int(0x7a400800, &[N, M, field::<0, 4>, COND]);
    crc32  "crc32{:crc} {0:32}, {1:32}, {2}"  [8 16 32 64] (DEF, USE, USE) checksum(0x1ac04000), needs(CRC);
    crc32c "crc32c{:crc} {0:32}, {1:32}, {2}" [8 16 32 64] (DEF, USE, USE) checksum(0x1ac05000), needs(CRC);
    adr    "adr {0}, {1}"                [64]    (DEF, SYMBOL)           word(0x10000000, &[D]).relocated(274);
    fmsub  "fmsub {0}, {1}, {2}, {3}"    [32 64] (FDEF, FUSE, FUSE, FUSE) float(0x1f008000, &[D, N, M, A]);
    frinta "frinta {0}, {1}"             [32 64] (FDEF, FUSE)            float(0x1e264000, &[D, N]);
    frintx "frintx {0}, {1}"             [32 64] (FDEF, FUSE)            float(0x1e274000, &[D, N]);
    frinti "frinti {0}, {1}"             [32 64] (FDEF, FUSE)            float(0x1e27c000, &[D, N]);
    fcvtns_s "fcvtns {0}, {1:32}"        [32 64] (DEF, FUSE)             int(0x1e200000, &[D, N]);
    fcvtns_d "fcvtns {0}, {1:64}"        [32 64] (DEF, FUSE)             int(0x1e600000, &[D, N]);
    fcvtas_s "fcvtas {0}, {1:32}"        [32 64] (DEF, FUSE)             int(0x1e240000, &[D, N]);
    fcvtas_d "fcvtas {0}, {1:64}"        [32 64] (DEF, FUSE)             int(0x1e640000, &[D, N]);

    // The other loads and stores. Those that change their base must not also load or store it.
    ldrsb_w   "ldrsb {0:32}, {1}"             []           (DEF, MEM) access(0x39c00000, 1), effect(Load);
    ldrsh_w   "ldrsh {0:32}, {1}"             []           (DEF, MEM) access(0x79c00000, 2), effect(Load);
    ldr_post  "ldr{:bh} {0}, [{1:64}], {2}"   [8 16 32 64] (EARLY_DEF, USE, IMM9) ordered(0x38400400, &[D, N, field::<12, 9>]), effect(Other);
    ldr_pre   "ldr{:bh} {0}, [{1:64}, {2}]!"  [8 16 32 64] (EARLY_DEF, USE, IMM9) ordered(0x38400c00, &[D, N, field::<12, 9>]), effect(Other);
    str_post  "str{:bh} {0}, [{1:64}], {2}"   [8 16 32 64] (USE, TEMP, IMM9)      ordered(0x38000400, &[D, N, field::<12, 9>]), effect(Other);
    str_pre   "str{:bh} {0}, [{1:64}, {2}]!"  [8 16 32 64] (USE, TEMP, IMM9)      ordered(0x38000c00, &[D, N, field::<12, 9>]), effect(Other);
    ldp       "ldp {0}, {1}, [{2:64}, {3}]"   [32 64] (DEF, TEMP, USE, PAIR) int(0x29400000, &[D, A, N, PAIR_OFFSET]), effect(Other);
    ldp_post  "ldp {0}, {1}, [{2:64}], {3}"   [32 64] (DEF, TEMP, USE, PAIR) int(0x28c00000, &[D, A, N, PAIR_OFFSET]), effect(Other);
    ldp_pre   "ldp {0}, {1}, [{2:64}, {3}]!"  [32 64] (DEF, TEMP, USE, PAIR) int(0x29c00000, &[D, A, N, PAIR_OFFSET]), effect(Other);
    stp       "stp {0}, {1}, [{2:64}, {3}]"   [32 64] (USE, USE, TEMP, PAIR) int(0x29000000, &[D, A, N, PAIR_OFFSET]), effect(Other);
    stp_post  "stp {0}, {1}, [{2:64}], {3}"   [32 64] (USE, USE, TEMP, PAIR) int(0x28800000, &[D, A, N, PAIR_OFFSET]), effect(Other);
    stp_pre   "stp {0}, {1}, [{2:64}, {3}]!"  [32 64] (USE, USE, TEMP, PAIR) int(0x29800000, &[D, A, N, PAIR_OFFSET]), effect(Other);
    prfm      "prfm {0:prefetch}, [{1:64}, {2}]" [] (PREFETCH, USE, SCALED) word(0xf9800000, &[D, N, |offset, _| (offset as u32) << 7]), effect(Other);
    ldxr      "ldxr{:bh} {0}, [{1:64}]"          [8 16 32 64] (DEF, USE)            ordered(0x085f7c00, &[D, N]), effect(Other);
    stxr      "stxr{:bh} {0:32}, {1}, [{2:64}]"  [8 16 32 64] (EARLY_DEF, USE, USE) ordered(0x08007c00, &[M, D, N]), effect(Other);
    ldxp      "ldxp {0}, {1}, [{2:64}]"          [32 64] (DEF, TEMP, USE)           ordered(0x087f0000, &[D, A, N]), effect(Other);
    ldaxp     "ldaxp {0}, {1}, [{2:64}]"         [32 64] (DEF, TEMP, USE)           ordered(0x087f8000, &[D, A, N]), effect(Other);
    stxp      "stxp {0:32}, {1}, {2}, [{3:64}]"  [32 64] (EARLY_DEF, USE, USE, USE) ordered(0x08200000, &[M, D, A, N]), effect(Other);
    stlxp     "stlxp {0:32}, {1}, {2}, [{3:64}]" [32 64] (EARLY_DEF, USE, USE, USE) ordered(0x08208000, &[M, D, A, N]), effect(Other);
    lse_cas   "cas{3:order}{:bh} {0}, {1}, [{2:64}]"    [8 16 32 64] (MOD, USE, USE, IMM2) ordered(0x08a07c00, &[M, D, N, CAS_ORDER]), effect(Other), needs(LSE);
    ldadd     "ldadd{3:order}{:bh} {0}, {1}, [{2:64}]"  [8 16 32 64] (USE, DEF, USE, IMM2) ordered(0x38200000, &[M, D, N, ORDER]), effect(Other), needs(LSE);
    ldclr     "ldclr{3:order}{:bh} {0}, {1}, [{2:64}]"  [8 16 32 64] (USE, DEF, USE, IMM2) ordered(0x38201000, &[M, D, N, ORDER]), effect(Other), needs(LSE);
    ldeor     "ldeor{3:order}{:bh} {0}, {1}, [{2:64}]"  [8 16 32 64] (USE, DEF, USE, IMM2) ordered(0x38202000, &[M, D, N, ORDER]), effect(Other), needs(LSE);
    ldset     "ldset{3:order}{:bh} {0}, {1}, [{2:64}]"  [8 16 32 64] (USE, DEF, USE, IMM2) ordered(0x38203000, &[M, D, N, ORDER]), effect(Other), needs(LSE);
    ldsmax    "ldsmax{3:order}{:bh} {0}, {1}, [{2:64}]" [8 16 32 64] (USE, DEF, USE, IMM2) ordered(0x38204000, &[M, D, N, ORDER]), effect(Other), needs(LSE);
    ldsmin    "ldsmin{3:order}{:bh} {0}, {1}, [{2:64}]" [8 16 32 64] (USE, DEF, USE, IMM2) ordered(0x38205000, &[M, D, N, ORDER]), effect(Other), needs(LSE);
    ldumax    "ldumax{3:order}{:bh} {0}, {1}, [{2:64}]" [8 16 32 64] (USE, DEF, USE, IMM2) ordered(0x38206000, &[M, D, N, ORDER]), effect(Other), needs(LSE);
    ldumin    "ldumin{3:order}{:bh} {0}, {1}, [{2:64}]" [8 16 32 64] (USE, DEF, USE, IMM2) ordered(0x38207000, &[M, D, N, ORDER]), effect(Other), needs(LSE);
    swp       "swp{3:order}{:bh} {0}, {1}, [{2:64}]"    [8 16 32 64] (USE, DEF, USE, IMM2) ordered(0x38208000, &[M, D, N, ORDER]), effect(Other), needs(LSE);

    // The system.
    hint    "hint {0}"             []   (IMM7)        word(0xd503201f, &[field::<5, 7>]), effect(Other);
    clrex   "clrex {0}"            []   (IMM4)        word(0xd503305f, &[field::<8, 4>]), effect(Other);
    dsb     "dsb {0:barrier}"      []   (IMM4)        word(0xd503309f, &[field::<8, 4>]), effect(Other);
    dmb_of  "dmb {0:barrier}"      []   (IMM4)        word(0xd50330bf, &[field::<8, 4>]), effect(Other);
    isb     "isb {0:barrier}"      []   (IMM4)        word(0xd50330df, &[field::<8, 4>]), effect(Other);
    mrs     "mrs {0}, {1:system}"  [64] (DEF, SYSTEM) word(0xd5200000, &[D, HALF]), effect(Other);
    msr     "msr {0:system}, {1}"  [64] (SYSTEM, USE) word(0xd5000000, &[HALF, D]), effect(Other);
    daifset "msr daifset, {0}"     []   (IMM4)        word(0xd50340df, &[field::<8, 4>]), effect(Other);
    daifclr "msr daifclr, {0}"     []   (IMM4)        word(0xd50340ff, &[field::<8, 4>]), effect(Other);
    sys     "sys {0}, c{1:bare}, c{2:bare}, {3}, {4}" [64] (IMM3, IMM4, IMM4, IMM3, USE) word(0xd5080000, &[M, COND, field::<8, 4>, N, D]), effect(Other);
    svc     "svc {0}"              []   (IMM16)       word(0xd4000001, &[HALF]), effect(Other);
    hvc     "hvc {0}"              []   (IMM16)       word(0xd4000002, &[HALF]), effect(Other);
    smc     "smc {0}"              []   (IMM16)       word(0xd4000003, &[HALF]), effect(Other);
    brk     "brk {0}"              []   (IMM16)       word(0xd4200000, &[HALF]), effect(Other);
    hlt     "hlt {0}"              []   (IMM16)       word(0xd4400000, &[HALF]), effect(Other);
    udf_i   "udf {0}"              []   (IMM16)       word(0, &[field::<0, 16>]), effect(Other);
    eret    "eret"                 []   ()            word(0xd69f03e0, &[]), effect(Branch);
    ret_to  "ret {0}"              [64] (USE)         word(0xd65f0000, &[N]), effect(Branch);

    // Control.
    b      "b {0}"                   []      (LABEL)                 word(0x14000000, &[FARTHEST]).reaching(JUMP_FORMS), effect(Branch);
    b_if   "b.{0:cc} {1}"            []      (CC, LABEL)             word(0x54000000, &[field::<0, 4>, FAR]).reaching(BRANCH_FORMS), effect(Branch);
    cb     "cb{0:z} {1}, {2}"        [32 64] (ZERO, USE, LABEL)      int(0x34000000, &[field::<24, 1>, D, FAR]).reaching(BRANCH_FORMS), effect(Branch);
    tb     "tb{0:z} {1}, {2}, {3}"   [64]    (ZERO, USE, BIT, LABEL) word(0x36000000, &[field::<24, 1>, D, TESTED, NEAR]).reaching(TEST_FORMS), effect(Branch);
    br     "br {0}"                  [64]    (USE)                   word(0xd61f0000, &[N]), effect(Branch);
    bl     "bl {0}"                  []      (SYMBOL)                word(0x94000000, &[UNSEEN]).relocated(283), effect(Call);
    blr    "blr {0}"                 [64]    (USE)                   word(0xd63f0000, &[N]), effect(Call);
    tail   "b {0}"                   []      (SYMBOL)                word(0x14000000, &[UNSEEN]).relocated(282), effect(Branch);
    tail_r "br {0}"                  [64]    (fixed(Use, X[17]))     word(0xd61f0000, &[N]), effect(Branch);
    ret    "ret"                     []      ()                      word(0xd65f03c0, &[]), effect(Branch);
    udf    "udf #0"                  []      ()                      word(0, &[]), effect(Other);
}
