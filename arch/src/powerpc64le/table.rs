//! The Power instruction table.
//!
//! Opcodes are decimal, as in the ISA. The numbers of relocations are those of the ELFv2 ABI.

use super::encode::*;
use super::{R, sequences};
use crate::Access::{Def, Use};
use crate::Effect::{Branch, Call, Load, Other, Store};
use crate::Role;
use crate::Upper::{Sign, SignAt32, Zero, ZeroAt32};
use crate::roles::*;
use crate::table::instruction_table;
use crate::word::{Format, UNSEEN, field, is_bit_number, is_signed, is_unsigned, sized, word};

const ANY: Role = Role::Immediate(|_, _| true);
const SI: Role = Role::Immediate(is_signed::<16>);
const UI: Role = Role::Immediate(is_unsigned::<16>);
const DS: Role = Role::Immediate(|number, size| is_signed::<16>(number, size) && number % 4 == 0);
const BIT: Role = Role::Immediate(is_bit_number);
const CR_BIT: Role = Role::Immediate(is_unsigned::<2>);
const VR: Role = Role::Immediate(is_unsigned::<5>);
const IMM1: Role = Role::Immediate(is_unsigned::<1>);
const IMM3: Role = Role::Immediate(is_unsigned::<3>);
const IMM5: Role = Role::Immediate(is_unsigned::<5>);
const IMM8: Role = Role::Immediate(is_unsigned::<8>);
const IMM10: Role = Role::Immediate(is_unsigned::<10>);
const CC: Role = Role::Condition(8);
/// A global entry finds the TOC from its own address, which it expects here.
const CALLEE: Role = fixed(Use, R[12]);

instruction_table! { Format, Format::encode;
    // Moves and extensions.
    mr      "mr {0}, {1}"             [] (DEF, USE) x_form(444, &[A, T_AND_B]);
    li      "li {0}, {1}"             [] (DEF, SI)  d_form(14, &[T, HALF]);
    lis     "lis {0}, {1}"            [] (DEF, SI)  d_form(15, &[T, HALF]);
    number  ""                        [] (DEF, ANY) Format::Sequence(|asm, it| load_constant(asm, it.register(0), it.immediate(1)));
    la      ""                        [] (DEF, MEM) Format::Sequence(|asm, it| compute_address(asm, it.register(0), it.memory(1)));
    extsb   "extsb {0}, {1}"          [] (DEF, USE) x_form(954, &[A, T]), extends(Sign(8));
    extsh   "extsh {0}, {1}"          [] (DEF, USE) x_form(922, &[A, T]), extends(Sign(16));
    extsw   "extsw {0}, {1}"          [] (DEF, USE) x_form(986, &[A, T]), extends(Sign(32));
    extz1   "clrldi {0}, {1}, 63"     [] (DEF, USE) word(0x780007e0, &[A, T]), extends(Zero(1));
    extzb   "clrldi {0}, {1}, 56"     [] (DEF, USE) word(0x78000620, &[A, T]), extends(Zero(8));
    extzh   "clrldi {0}, {1}, 48"     [] (DEF, USE) word(0x78000420, &[A, T]), extends(Zero(16));
    extzw   "clrldi {0}, {1}, 32"     [] (DEF, USE) word(0x78000020, &[A, T]), extends(Zero(32));

    // Arithmetic.
    addi    "addi {0}, {1}, {2}"      []      (DEF, USE, SI)  d_form(14, &[T, A, HALF]);
    addis   "addis {0}, {1}, {2}"     []      (DEF, USE, SI)  d_form(15, &[T, A, HALF]);
    subfic  "subfic {0}, {1}, {2}"    []      (DEF, USE, SI)  d_form(8, &[T, A, HALF]);
    mulli   "mulli {0}, {1}, {2}"     []      (DEF, USE, SI)  d_form(7, &[T, A, HALF]);
    add     "add {0}, {1}, {2}"       []      (DEF, USE, USE) x_form(266, &[T, A, B]);
    sub     "sub {0}, {1}, {2}"       []      (DEF, USE, USE) x_form(40, &[T, B, A]);
    neg     "neg {0}, {1}"            []      (DEF, USE)      x_form(104, &[T, A]);
    mull    "mull{:w} {0}, {1}, {2}"  [32 64] (DEF, USE, USE) x_sized(235, 233, &[T, A, B]);
    mulh    "mulh{:w} {0}, {1}, {2}"  [32 64] (DEF, USE, USE) x_sized(75, 73, &[T, A, B]);
    mulhu   "mulh{:w}u {0}, {1}, {2}" [32 64] (DEF, USE, USE) x_sized(11, 9, &[T, A, B]);
    div     "div{:w} {0}, {1}, {2}"   [32 64] (DEF, USE, USE) x_sized(491, 489, &[T, A, B]);
    divu    "div{:w}u {0}, {1}, {2}"  [32 64] (DEF, USE, USE) x_sized(459, 457, &[T, A, B]);

    // Logic. `andi` and `andis` also set the flags.
    and     "and {0}, {1}, {2}"       [] (DEF, USE, USE) x_form(28, &[A, T, B]);
    andc    "andc {0}, {1}, {2}"      [] (DEF, USE, USE) x_form(60, &[A, T, B]);
    nand    "nand {0}, {1}, {2}"      [] (DEF, USE, USE) x_form(476, &[A, T, B]);
    or      "or {0}, {1}, {2}"        [] (DEF, USE, USE) x_form(444, &[A, T, B]);
    orc     "orc {0}, {1}, {2}"       [] (DEF, USE, USE) x_form(412, &[A, T, B]);
    nor     "nor {0}, {1}, {2}"       [] (DEF, USE, USE) x_form(124, &[A, T, B]);
    xor     "xor {0}, {1}, {2}"       [] (DEF, USE, USE) x_form(316, &[A, T, B]);
    eqv     "eqv {0}, {1}, {2}"       [] (DEF, USE, USE) x_form(284, &[A, T, B]);
    ori     "ori {0}, {1}, {2}"       [] (DEF, USE, UI)  d_form(24, &[A, T, HALF]);
    oris    "oris {0}, {1}, {2}"      [] (DEF, USE, UI)  d_form(25, &[A, T, HALF]);
    xori    "xori {0}, {1}, {2}"      [] (DEF, USE, UI)  d_form(26, &[A, T, HALF]);
    xoris   "xoris {0}, {1}, {2}"     [] (DEF, USE, UI)  d_form(27, &[A, T, HALF]);
    andi    "andi. {0}, {1}, {2}"     [] (DEF, USE, UI)  d_form(28, &[A, T, HALF]), upper(Zero(16));
    andis   "andis. {0}, {1}, {2}"    [] (DEF, USE, UI)  d_form(29, &[A, T, HALF]), upper(Zero(32));

    // Shifts and rotates. A mask's bits count from the top, and no rule gives `rlwinm` one that wraps.
    sl      "sl{:w} {0}, {1}, {2}"            [32 64] (DEF, USE, USE)           x_sized(24, 27, &[A, T, B]), upper(ZeroAt32);
    sr      "sr{:w} {0}, {1}, {2}"            [32 64] (DEF, USE, USE)           x_sized(536, 539, &[A, T, B]), upper(ZeroAt32);
    sra     "sra{:w} {0}, {1}, {2}"           [32 64] (DEF, USE, USE)           x_sized(792, 794, &[A, T, B]), upper(SignAt32);
    srai    "sra{:w}i {0}, {1}, {2}"          [32 64] (DEF, USE, BIT)           x_sized(824, 826, &[A, T, SH6]), upper(SignAt32);
    rotl    "rotl{:w} {0}, {1}, {2}"          [32 64] (DEF, USE, USE)           sized(primary(23) | 31 << 1, primary(30) | 8 << 1, &[A, T, B]), upper(ZeroAt32);
    rlwinm  "rlwinm {0}, {1}, {2}, {3}, {4}"  [32]    (DEF, USE, BIT, BIT, BIT) d_form(21, &[A, T, B, C, MASK_END]), upper(Zero(32));
    rlwimi  "rlwimi {0}, {1}, {2}, {3}, {4}"  [32]    (MOD, USE, BIT, BIT, BIT) d_form(20, &[A, T, B, C, MASK_END]);
    rldicl  "rldicl {0}, {1}, {2}, {3}"       [64]    (DEF, USE, BIT, BIT)      md_form(0);
    rldicr  "rldicr {0}, {1}, {2}, {3}"       [64]    (DEF, USE, BIT, BIT)      md_form(1);
    rldic   "rldic {0}, {1}, {2}, {3}"        [64]    (DEF, USE, BIT, BIT)      md_form(2);
    cntlz   "cntlz{:w} {0}, {1}"              [32 64] (DEF, USE)                x_sized(26, 58, &[A, T]), upper(Zero(7));
    popcnt  "popcnt{:w} {0}, {1}"             [32 64] (DEF, USE)                x_sized(378, 506, &[A, T]);

    // Conditions.
    cmp     "cmp{:w} {0}, {1}"        [32 64] (USE, USE)              compare(extended(0), &[A, B]);
    cmpl    "cmpl{:w} {0}, {1}"       [32 64] (USE, USE)              compare(extended(32), &[A, B]);
    cmpi    "cmp{:w}i {0}, {1}"       [32 64] (USE, SI)               compare(primary(11), &[A, HALF]);
    cmpli   "cmpl{:w}i {0}, {1}"      [32 64] (USE, UI)               compare(primary(10), &[A, HALF]);
    fcmpu   "fcmpu 0, {0}, {1}"       []      (FUSE, FUSE)            float(0, &[A, B]);
    or_less "cror 2, 0, 2"            []      ()                      word(0x4c401382, &[]);
    isel    "isel {0}, {1}, {2}, {3}" []      (DEF, USE, USE, CR_BIT) x_form(15, &[T, A, B, C]);
    select  ""                        []      (DEF, USE, USE, CC)     Format::Sequence(sequences::select);
    set     ""                        []      (DEF, CC)               Format::Sequence(sequences::set), upper(Zero(1));
    fmove_if ""                       []      (FMOD, CC, FUSE)        Format::Sequence(sequences::float_move_if);

    // Floats.
    fadd    "fadd{:s} {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE)       a_form(21, &[T, A, B]);
    fsub    "fsub{:s} {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE)       a_form(20, &[T, A, B]);
    fmul    "fmul{:s} {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE)       a_form(25, &[T, A, C]);
    fdiv    "fdiv{:s} {0}, {1}, {2}"       [32 64] (FDEF, FUSE, FUSE)       a_form(18, &[T, A, B]);
    fmadd   "fmadd{:s} {0}, {1}, {2}, {3}" [32 64] (FDEF, FUSE, FUSE, FUSE) a_form(29, &[T, A, C, B]);
    fsqrt   "fsqrt{:s} {0}, {1}"           [32 64] (FDEF, FUSE)             a_form(22, &[T, B]);
    fcfid   "fcfid{:s} {0}, {1}"           [32 64] (FDEF, FUSE)             a_form(846, &[T, B]);
    fcfidu  "fcfidu{:s} {0}, {1}"          [32 64] (FDEF, FUSE)             a_form(974, &[T, B]);
    fctidz  "fctidz {0}, {1}"       [] (FDEF, FUSE)       float(815, &[T, B]);
    fctiduz "fctiduz {0}, {1}"      [] (FDEF, FUSE)       float(943, &[T, B]);
    fmr     "fmr {0}, {1}"          [] (FDEF, FUSE)       float(72, &[T, B]);
    fneg    "fneg {0}, {1}"         [] (FDEF, FUSE)       float(40, &[T, B]);
    fabs    "fabs {0}, {1}"         [] (FDEF, FUSE)       float(264, &[T, B]);
    fcpsgn  "fcpsgn {0}, {1}, {2}"  [] (FDEF, FUSE, FUSE) float(8, &[T, A, B]);
    frsp    "frsp {0}, {1}"         [] (FDEF, FUSE)       float(12, &[T, B]);
    friz    "friz {0}, {1}"         [] (FDEF, FUSE)       float(424, &[T, B]);
    frip    "frip {0}, {1}"         [] (FDEF, FUSE)       float(456, &[T, B]);
    frim    "frim {0}, {1}"         [] (FDEF, FUSE)       float(488, &[T, B]);
    xsrdpic "xsrdpic {0}, {1}"      [] (FDEF, FUSE)       xx2_form(107);
    xscvdpspn "xscvdpspn {0}, {1}"  [] (FDEF, FUSE)       xx2_form(267);
    xscvspdpn "xscvspdpn {0}, {1}"  [] (FDEF, FUSE)       xx2_form(331);
    fzero   "xxlxor {0}, {0}, {0}"  [] (FDEF)             word(primary(60) | 154 << 3, &[ALL]);
    mtvsrd  "mtvsrd {0}, {1}"       [] (FDEF, USE)        x_form(179, &[T, A]);
    mfvsrd  "mfvsrd {0}, {1}"       [] (DEF, FUSE)        x_form(51, &[A, T]);

    // The vector registers, which only calls use. Each is given by its number.
    mtvrd   "mtvrd {0}, {1}"              [] (VR, USE)    word(extended(179) | 1, &[T, A]), effect(Other);
    mfvrd   "mfvrd {0}, {1}"              [] (DEF, VR)    word(extended(51) | 1, &[A, T]), effect(Other);
    vjoin   "xxmrghd {0:vs}, {1:vs}, {2:vs}" [] (VR, VR, VR) word(primary(60) | 10 << 3 | 7, &[T, A, B]), effect(Other);
    vswap   "xxswapd {0:vs}, {1:vs}"      [] (VR, VR)     word(primary(60) | 2 << 8 | 10 << 3 | 7, &[T, A_AND_B]), effect(Other);
    send_half    "" [] (VR, USE) Format::Sequence(sequences::send_half), effect(Other);
    receive_half "" [] (DEF, VR) Format::Sequence(sequences::receive_half), effect(Other);

    // Loads and stores.
    lbz     "lbz{1:x} {0}, {1}"  [] (DEF, MEM)  access(primary(34), 87), effect(Load), upper(Zero(8));
    lhz     "lhz{1:x} {0}, {1}"  [] (DEF, MEM)  access(primary(40), 279), effect(Load), upper(Zero(16));
    lha     "lha{1:x} {0}, {1}"  [] (DEF, MEM)  access(primary(42), 343), effect(Load), upper(Sign(16));
    lwz     "lwz{1:x} {0}, {1}"  [] (DEF, MEM)  access(primary(32), 23), effect(Load), upper(Zero(32));
    lwa     "lwa{1:x} {0}, {1}"  [] (DEF, MEM)  access(primary(58) | 2, 341), effect(Load), upper(Sign(32));
    ld      "ld{1:x} {0}, {1}"   [] (DEF, MEM)  access(primary(58), 21), effect(Load);
    lfs     "lfs{1:x} {0}, {1}"  [] (FDEF, MEM) access(primary(48), 535), effect(Load);
    lfd     "lfd{1:x} {0}, {1}"  [] (FDEF, MEM) access(primary(50), 599), effect(Load);
    stb     "stb{1:x} {0}, {1}"  [] (USE, MEM)  access(primary(38), 215), effect(Store);
    sth     "sth{1:x} {0}, {1}"  [] (USE, MEM)  access(primary(44), 407), effect(Store);
    stw     "stw{1:x} {0}, {1}"  [] (USE, MEM)  access(primary(36), 151), effect(Store);
    std     "std{1:x} {0}, {1}"  [] (USE, MEM)  access(primary(62), 149), effect(Store);
    stfs    "stfs{1:x} {0}, {1}" [] (FUSE, MEM) access(primary(52), 663), effect(Store);
    stfd    "stfd{1:x} {0}, {1}" [] (FUSE, MEM) access(primary(54), 727), effect(Store);

    // The stack, whose top always points to the frame before.
    stdu    "stdu {0}, {1}(1)"   [] (USE, DS)  word(primary(62) | 1 << 16 | 1, &[T, HALF]), effect(Other);
    stdux   "stdux {0}, 1, {1}"  [] (USE, USE) word(extended(181) | 1 << 16, &[T, B]), effect(Other);
    set_stack "mr 1, {0}"        [] (USE)      word(extended(444) | 1 << 16, &[T_AND_B]), effect(Other);

    // Atomics.
    larx    "l{:w}arx {0}, 0, {1}"  [8 16 32 64] (DEF, USE) reserved([52, 116, 20, 84], 0, &[T, B]), effect(Other);
    stcx    "st{:w}cx. {0}, 0, {1}" [8 16 32 64] (USE, USE) reserved([694, 726, 150, 214], 1, &[T, B]), effect(Other);
    sync    "sync"   [] () x_form(598, &[]), effect(Other);
    lwsync  "lwsync" [] () word(extended(598) | 1 << 21, &[]), effect(Other);
    swap      "" [8 16 32 64] (EARLY_DEF, USE, USE)      Format::Sequence(|asm, it| sequences::fetch(asm, it, None)), effect(Other);
    fetch_add "" [8 16 32 64] (EARLY_DEF, USE, USE)      Format::Sequence(|asm, it| sequences::fetch(asm, it, Some(Opcode::add))), effect(Other);
    fetch_and "" [8 16 32 64] (EARLY_DEF, USE, USE)      Format::Sequence(|asm, it| sequences::fetch(asm, it, Some(Opcode::and))), effect(Other);
    fetch_or  "" [8 16 32 64] (EARLY_DEF, USE, USE)      Format::Sequence(|asm, it| sequences::fetch(asm, it, Some(Opcode::or))), effect(Other);
    fetch_xor "" [8 16 32 64] (EARLY_DEF, USE, USE)      Format::Sequence(|asm, it| sequences::fetch(asm, it, Some(Opcode::xor))), effect(Other);
    cas       "" [8 16 32 64] (EARLY_DEF, USE, USE, USE) Format::Sequence(sequences::compare_swap), effect(Other);

    // Symbols and thread-local data. Each is reached by a high half, and then a low one.
    entry_high  "addis 2, 12, ({0:-.})@ha"            [] (SYMBOL)           word(0x3c4c0000, &[]).relocated(252);
    entry_low   "addi 2, 2, ({0:-.})@l"               [] (SYMBOL)           word(0x38420000, &[]).relocated(250);
    toc_high    "addis {0}, {1}, {2}@toc@ha"          [] (DEF, USE, SYMBOL) d_form(15, &[T, A]).relocated(50);
    toc_low     "addi {0}, {1}, {2}@toc@l"            [] (DEF, USE, SYMBOL) d_form(14, &[T, A]).relocated(48);
    got_high    "addis {0}, {1}, {2}@got@ha"          [] (DEF, USE, SYMBOL) d_form(15, &[T, A]).relocated(17);
    got_low     "ld {0}, {2}@got@l({1})"              [] (DEF, USE, SYMBOL) d_form(58, &[T, A]).relocated(59);
    tprel_high  "addis {0}, {1}, {2}@tprel@ha"        [] (DEF, USE, SYMBOL) d_form(15, &[T, A]).relocated(72);
    tprel_low   "addi {0}, {1}, {2}@tprel@l"          [] (DEF, USE, SYMBOL) d_form(14, &[T, A]).relocated(70);
    got_tp_high "addis {0}, {1}, {2}@got@tprel@ha"    [] (DEF, USE, SYMBOL) d_form(15, &[T, A]).relocated(90);
    got_tp_low  "ld {0}, {2}@got@tprel@l({1})"        [] (DEF, USE, SYMBOL) d_form(58, &[T, A]).relocated(88);
    add_thread  "add {0}, {1}, {2}@tls"               [] (DEF, USE, SYMBOL) word(extended(266) | 13 << 11, &[T, A]).relocated(67);
    tlsgd_high  "addis {0}, {1}, {2}@got@tlsgd@ha"    [] (DEF, USE, SYMBOL) d_form(15, &[T, A]).relocated(82);
    tlsgd_low   "addi {0}, {1}, {2}@got@tlsgd@l"      [] (DEF, USE, SYMBOL) d_form(14, &[T, A]).relocated(80);
    tlsgd_call  "bl {1:symbol}({0}@tlsgd)"            [] (SYMBOL, ROUTINE)  Format::Custom(sequences::marked_call, [107, 10]), effect(Call);
    local       "" [] (DEF, SYMBOL) Format::Sequence(|asm, it| sequences::from_toc(asm, it, Opcode::toc_high, Opcode::toc_low));
    got         "" [] (DEF, SYMBOL) Format::Sequence(|asm, it| sequences::from_toc(asm, it, Opcode::got_high, Opcode::got_low));
    got_tprel   "" [] (DEF, SYMBOL) Format::Sequence(|asm, it| sequences::from_toc(asm, it, Opcode::got_tp_high, Opcode::got_tp_low));
    tls_get     "" [] (fixed(Def, R[3]), SYMBOL, ROUTINE) Format::Sequence(sequences::thread_address), effect(Call);

    // For inline assembly. First, the rest of the arithmetic.
    addic   "addic {0}, {1}, {2}"     [] (DEF, USE, SI)  d_form(12, &[T, A, HALF]);
    addic_recording "addic. {0}, {1}, {2}" [] (DEF, USE, SI) d_form(13, &[T, A, HALF]);
    addc    "addc {0}, {1}, {2}"      [] (DEF, USE, USE) x_form(10, &[T, A, B]);
    adde    "adde {0}, {1}, {2}"      [] (DEF, USE, USE) x_form(138, &[T, A, B]);
    subfc   "subfc {0}, {1}, {2}"     [] (DEF, USE, USE) x_form(8, &[T, A, B]);
    subfe   "subfe {0}, {1}, {2}"     [] (DEF, USE, USE) x_form(136, &[T, A, B]);
    addze   "addze {0}, {1}"          [] (DEF, USE)      x_form(202, &[T, A]);
    addme   "addme {0}, {1}"          [] (DEF, USE)      x_form(234, &[T, A]);
    subfze  "subfze {0}, {1}"         [] (DEF, USE)      x_form(200, &[T, A]);
    cmpb    "cmpb {0}, {1}, {2}"      [] (DEF, USE, USE) x_form(508, &[A, T, B]);
    popcntb "popcntb {0}, {1}"        [] (DEF, USE)      x_form(122, &[A, T]);
    rldimi  "rldimi {0}, {1}, {2}, {3}" [64] (MOD, USE, BIT, BIT) md_form(3);
    fctid   "fctid {0}, {1}"          [] (FDEF, FUSE)    float(814, &[T, B]);
    frin    "frin {0}, {1}"           [] (FDEF, FUSE)    float(392, &[T, B]);

    // Conditions in any field.
    cmp_in   "cmp{:w} {0}, {1}, {2}"   [32 64] (IMM3, USE, USE)      compare(extended(0), &[FIELD, A, B]);
    cmpl_in  "cmpl{:w} {0}, {1}, {2}"  [32 64] (IMM3, USE, USE)      compare(extended(32), &[FIELD, A, B]);
    cmpi_in  "cmp{:w}i {0}, {1}, {2}"  [32 64] (IMM3, USE, SI)       compare(primary(11), &[FIELD, A, HALF]);
    cmpli_in "cmpl{:w}i {0}, {1}, {2}" [32 64] (IMM3, USE, UI)       compare(primary(10), &[FIELD, A, HALF]);
    fcmpu_in "fcmpu {0}, {1}, {2}"     []      (IMM3, FUSE, FUSE)    float(0, &[FIELD, A, B]);
    isel_by  "isel {0}, {1}, {2}, {3}" []      (DEF, USE, USE, IMM5) x_form(15, &[T, A, B, C]);
    crand    "crand {0}, {1}, {2}"     []      (IMM5, IMM5, IMM5)    word(primary(19) | 257 << 1, &[T, A, B]);
    cror     "cror {0}, {1}, {2}"      []      (IMM5, IMM5, IMM5)    word(primary(19) | 449 << 1, &[T, A, B]);
    crxor    "crxor {0}, {1}, {2}"     []      (IMM5, IMM5, IMM5)    word(primary(19) | 193 << 1, &[T, A, B]);
    crnor    "crnor {0}, {1}, {2}"     []      (IMM5, IMM5, IMM5)    word(primary(19) | 33 << 1, &[T, A, B]);
    creqv    "creqv {0}, {1}, {2}"     []      (IMM5, IMM5, IMM5)    word(primary(19) | 289 << 1, &[T, A, B]);
    mfcr     "mfcr {0}"                []      (DEF)                 x_form(19, &[T]);
    mtcrf    "mtcrf {0}, {1}"          []      (IMM8, USE)           x_form(144, &[field::<12, 8>, T]);

    // The other loads and stores. Those that change their base must not also load it.
    larx_at "l{:w}arx {0}, {1}, {2}, {3}" [8 16 32 64] (DEF, USE, USE, IMM1) reserved([52, 116, 20, 84], 0, &[T, A, B, field::<0, 1>]), effect(Other);
    stcx_at "st{:w}cx. {0}, {1}, {2}"     [8 16 32 64] (USE, USE, USE)       reserved([694, 726, 150, 214], 1, &[T, A, B]), effect(Other);
    lbrx    "l{:w}brx {0}, {1}, {2}"      [16 32 64]   (DEF, USE, USE)       reserved([0, 790, 534, 532], 0, &[T, A, B]), effect(Other);
    stbrx   "st{:w}brx {0}, {1}, {2}"     [16 32 64]   (USE, USE, USE)       reserved([0, 918, 662, 660], 0, &[T, A, B]), effect(Other);
    lbzu    "lbzu {0}, {1}({2})" [] (EARLY_DEF, SI, USE) d_form(35, &[T, HALF, A]), effect(Other);
    lwzu    "lwzu {0}, {1}({2})" [] (EARLY_DEF, SI, USE) d_form(33, &[T, HALF, A]), effect(Other);
    ldu     "ldu {0}, {1}({2})"  [] (EARLY_DEF, DS, USE) word(primary(58) | 1, &[T, HALF, A]), effect(Other);
    stbu    "stbu {0}, {1}({2})" [] (USE, SI, USE)       d_form(39, &[T, HALF, A]), effect(Other);
    stwu    "stwu {0}, {1}({2})" [] (USE, SI, USE)       d_form(37, &[T, HALF, A]), effect(Other);
    stdu_at "stdu {0}, {1}({2})" [] (USE, DS, USE)       word(primary(62) | 1, &[T, HALF, A]), effect(Other);

    // The system.
    sc      "sc"                 [] ()                 word(primary(17) | 2, &[]), effect(Other);
    isync   "isync"              [] ()                 word(primary(19) | 150 << 1, &[]), effect(Other);
    eieio   "eieio"              [] ()                 x_form(854, &[]), effect(Other);
    trap_on "t{:w} {0}, {1}, {2}"  [32 64] (IMM5, USE, USE) x_sized(4, 68, &[T, A, B]), effect(Other);
    trap_i  "t{:w}i {0}, {1}, {2}" [32 64] (IMM5, USE, SI)  sized(primary(3), primary(2), &[T, A, HALF]), effect(Other);
    mfspr   "mfspr {0}, {1}"     [] (DEF, IMM10)       x_form(339, &[T, SPR]), effect(Other);
    mtspr   "mtspr {0}, {1}"     [] (IMM10, USE)       x_form(467, &[SPR, T]), effect(Other);
    mffs    "mffs {0}"           [] (FDEF)             float(583, &[T]), effect(Other);
    mtfsf   "mtfsf {0}, {1}"     [] (IMM8, FUSE)       float(711, &[field::<17, 8>, B]), effect(Other);
    dcbt    "dcbt {0}, {1}"      [] (USE, USE)         x_form(278, &[A, B]), effect(Other);
    dcbtst  "dcbtst {0}, {1}"    [] (USE, USE)         x_form(246, &[A, B]), effect(Other);
    dcbst   "dcbst {0}, {1}"     [] (USE, USE)         x_form(54, &[A, B]), effect(Other);
    dcbf    "dcbf {0}, {1}"      [] (USE, USE)         x_form(86, &[A, B]), effect(Other);
    dcbz    "dcbz {0}, {1}"      [] (USE, USE)         x_form(1014, &[A, B]), effect(Other);
    icbi    "icbi {0}, {1}"      [] (USE, USE)         x_form(982, &[A, B]), effect(Other);
    bc_on   "bc {0:bo}, {1}, {2}" [] (CC, IMM5, LABEL) d_form(16, &[OPTIONS, A, HALF]).reaching(BRANCH_FORMS), effect(Branch);

    // Control. A call that may reach another TOC is followed by an instruction that restores ours.
    b       "b {0}"          [] (LABEL)     d_form(18, &[FAR]).reaching(JUMP_FORMS), effect(Branch);
    bc      "bc {0:cc}, {1}" [] (CC, LABEL) d_form(16, &[TEST, HALF]).reaching(BRANCH_FORMS), effect(Branch);
    bl      "bl {0}"         [] (SYMBOL)    word(primary(18) | 1, &[UNSEEN]).relocated(10), effect(Call);
    tail    "b {0}"          [] (SYMBOL)    d_form(18, &[UNSEEN]).relocated(10), effect(Branch);
    mflr    "mflr {0}"       [] (DEF)       word(0x7c0802a6, &[T]), effect(Other);
    mtlr    "mtlr {0}"       [] (USE)       word(0x7c0803a6, &[T]), effect(Other);
    mtctr   "mtctr {0}"      [] (USE)       word(0x7c0903a6, &[T]), effect(Other);
    bctr    "bctr"           [] ()          word(0x4e800420, &[]), effect(Branch);
    bctrl   "bctrl"          [] ()          word(0x4e800421, &[]), effect(Call);
    blr     "blr"            [] ()          word(0x4e800020, &[]), effect(Branch);
    nop     "nop"            [] ()          d_form(24, &[]);
    illegal ".long 0"        [] ()          word(0, &[]), effect(Other);
    jump_r      "" [] (USE)    Format::Sequence(|asm, it| sequences::through_counter(asm, it, Opcode::bctr)), effect(Branch);
    tail_r      "" [] (CALLEE) Format::Sequence(|asm, it| sequences::through_counter(asm, it, Opcode::bctr)), effect(Branch);
    call_near_r "" [] (CALLEE) Format::Sequence(|asm, it| sequences::through_counter(asm, it, Opcode::bctrl)), effect(Call);
    call_far_r  "" [] (CALLEE) Format::Sequence(sequences::call_any_address), effect(Call);
    call_far    "" [] (SYMBOL) Format::Sequence(sequences::call_any_symbol), effect(Call);
}
