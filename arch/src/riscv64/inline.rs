//! How inline assembly is written for RISC-V: its pseudo-instructions, and GCC's constraints and modifiers.

use super::FP;
use super::print::{NAMES, name};
use super::table::Opcode;
use crate::Class::{Float, Int};
use crate::inline::*;
use crate::word::{is_signed, is_unsigned};
use crate::{Instruction, Memory, Operand, Register, RegisterSet};

pub(super) const SYNTAX: Syntax = Syntax {
    comments: &["#", "//"],
    immediate: "",
    register: |text, _| register(text),
    is_spelling: |written, _| !written.contains('.'),
    constant: |style, text| look_up(CONTROL_REGISTERS, text).filter(|_| style == "csr"),
    address: |cursor, style, _| address(cursor, style),
    takes_memory: |_, _| false,
    permits,
    macros: &[("li {0}, {1}", Opcode::li.id())],
    respell,
    aliases: ALIASES,
    suffixes: &[],
    from_intel: None,
    all_features: ".option arch, +zba, +zbb",
    narrowest: 32,
    word: 4,
    unit: 2,
    operands: OperandRules {
        letter,
        named,
        write: |filling, modifier, _| write(filling, modifier),
        read_flag: None,
        spare: RegisterSet::EMPTY.with(Int, 31..=31),
        has_long_addresses: false,
    },
};

#[rustfmt::skip]
const ALIASES: &[(&str, &str)] = &[
    ("li {0}, {#1}", "li {0}, {1} >> 33; slli {0}, {0}, 11; addi {0}, {0}, {1} >> 22 & 2047; slli {0}, {0}, 11; \
                      addi {0}, {0}, {1} >> 11 & 2047; slli {0}, {0}, 11; addi {0}, {0}, {1} & 2047"),
    ("nop", "addi zero, zero, 0"), ("c.nop", "nop"), ("mv {0}, {1}", "addi {0}, {1}, 0"), ("not {0}, {1}", "xori {0}, {1}, -1"),
    ("neg{0} {1}, {2}", "sub{0} {1}, zero, {2}"), ("sext.w {0}, {1}", "addiw {0}, {1}, 0"), ("zext.b {0}, {1}", "andi {0}, {1}, 255"),
    ("seqz {0}, {1}", "sltiu {0}, {1}, 1"), ("snez {0}, {1}", "sltu {0}, zero, {1}"),
    ("sltz {0}, {1}", "slt {0}, {1}, zero"), ("sgtz {0}, {1}", "slt {0}, zero, {1}"), ("sgt{0} {1}, {2}, {3}", "slt{0} {1}, {3}, {2}"),
    ("add{0} {1}, {2}, {#3}", "addi{0} {1}, {2}, {3}"), ("slt{0} {1}, {2}, {#3}", "slti{0} {1}, {2}, {3}"),
    ("and {0}, {1}, {#2}", "andi {0}, {1}, {2}"), ("or {0}, {1}, {#2}", "ori {0}, {1}, {2}"), ("xor {0}, {1}, {#2}", "xori {0}, {1}, {2}"),
    ("sll{0} {1}, {2}, {#3}", "slli{0} {1}, {2}, {3}"), ("srl{0} {1}, {2}, {#3}", "srli{0} {1}, {2}, {3}"),
    ("sra{0} {1}, {2}, {#3}", "srai{0} {1}, {2}, {3}"), ("ror{0} {1}, {2}, {#3}", "rori{0} {1}, {2}, {3}"),
    ("beqz {0}, {1}", "beq {0}, zero, {1}"), ("bnez {0}, {1}", "bne {0}, zero, {1}"),
    ("bltz {0}, {1}", "blt {0}, zero, {1}"), ("bgez {0}, {1}", "bge {0}, zero, {1}"),
    ("bgtz {0}, {1}", "blt zero, {0}, {1}"), ("blez {0}, {1}", "bge zero, {0}, {1}"),
    ("bgt{0} {1}, {2}, {3}", "blt{0} {2}, {1}, {3}"), ("ble{0} {1}, {2}, {3}", "bge{0} {2}, {1}, {3}"),
    ("jal {0}", "call {0}"), ("jal ra, {0}", "call {0}"), ("jal zero, {0}", "j {0}"),
    ("jalr {0}, {1}", "jalr {0}, 0({1})"), ("jalr {0}, {1}, {#2}", "jalr {0}, {2}({1})"),
    ("fgt{0} {1}, {2}, {3}", "flt{0} {1}, {3}, {2}"), ("fge{0} {1}, {2}, {3}", "fle{0} {1}, {3}, {2}"),
    ("fcvt{0} {1}, {2}", "fcvt{0} {1}, {2}, dyn"),
    ("fence", "fence iorw, iorw"), ("pause", ".insn i 15, 0, zero, zero, 16"), ("unimp", "c.unimp"), ("c.ebreak", "ebreak"),
    ("sfence.vma", "sfence.vma zero, zero"), ("sfence.vma {0}", "sfence.vma {0}, zero"),
    ("csrr {0}, {1}", "csrrs {0}, {1}, zero"),
    ("csrw{0} {1}, {2}", "csrrw{0} zero, {1}, {2}"), ("csrs{0} {1}, {2}", "csrrs{0} zero, {1}, {2}"), ("csrc{0} {1}, {2}", "csrrc{0} zero, {1}, {2}"),
    ("csrr{0} {1}, {2}, {#3}", "csrr{0}i {1}, {2}, {3}"),
    ("rdcycle {0}", "csrr {0}, cycle"), ("rdtime {0}", "csrr {0}, time"), ("rdinstret {0}", "csrr {0}, instret"),
    ("frcsr {0}", "csrr {0}, fcsr"), ("frrm {0}", "csrr {0}, frm"), ("frflags {0}", "csrr {0}, fflags"),
    ("fscsr {0}", "csrw fcsr, {0}"), ("fsrm{0} {1}", "csrw{0} frm, {1}"), ("fsflags{0} {1}", "csrw{0} fflags, {1}"),
    ("fscsr {0}, {1}", "csrrw {0}, fcsr, {1}"), ("fsrm{0} {1}, {2}", "csrrw{0} {1}, frm, {2}"), ("fsflags{0} {1}, {2}", "csrrw{0} {1}, fflags, {2}"),
];

#[rustfmt::skip]
const CONTROL_REGISTERS: &[(&str, i64)] = &[
    ("fflags", 0x001), ("frm", 0x002), ("fcsr", 0x003), ("cycle", 0xc00), ("time", 0xc01), ("instret", 0xc02),
    ("vl", 0xc20), ("vtype", 0xc21), ("vlenb", 0xc22),
    ("sstatus", 0x100), ("sie", 0x104), ("stvec", 0x105), ("scounteren", 0x106), ("sscratch", 0x140), ("sepc", 0x141),
    ("scause", 0x142), ("stval", 0x143), ("sip", 0x144), ("stimecmp", 0x14d), ("satp", 0x180),
    ("mstatus", 0x300), ("misa", 0x301), ("medeleg", 0x302), ("mideleg", 0x303), ("mie", 0x304), ("mtvec", 0x305),
    ("mcounteren", 0x306), ("mscratch", 0x340), ("mepc", 0x341), ("mcause", 0x342), ("mtval", 0x343), ("mip", 0x344),
    ("pmpcfg0", 0x3a0), ("pmpaddr0", 0x3b0), ("mcycle", 0xb00), ("minstret", 0xb02),
    ("mvendorid", 0xf11), ("marchid", 0xf12), ("mimpid", 0xf13), ("mhartid", 0xf14),
];

/// An atomic instruction's address may be written with an offset of zero.
fn respell(mnemonic: &str, operands: &str) -> String {
    let is_atomic = ["amo", "lr.", "sc."].iter().any(|start| mnemonic.starts_with(start));
    let operands = if is_atomic { operands.replace(",0(", ",(") } else { operands.into() };
    format!("{mnemonic} {}", operands.replace("@plt", ""))
}

fn register(text: &str) -> Option<Register> {
    /// Runs of float registers: a name's stem, its first number, how many, and the first register.
    const FLOATS: [(&str, u8, u8, u8); 6] = [
        ("f", 0, 32, 0),
        ("ft", 0, 8, 0),
        ("fs", 0, 2, 8),
        ("fa", 0, 8, 10),
        ("fs", 2, 10, 18),
        ("ft", 8, 4, 28),
    ];
    let float = FLOATS.iter().find_map(|&(stem, start, count, first)| {
        Some(Register::float(first + numbered(text, stem, start + count)?.checked_sub(start)?))
    });
    let by_name = NAMES.iter().position(|&each| each == text).map(|number| number as u8);
    by_name
        .or(numbered(text, "x", 32))
        .map(Register::int)
        .or(float)
        .or((text == "fp").then_some(FP))
}

/// Only an integer load reaches a symbol without a second register.
fn address(cursor: &mut Cursor, style: &str) -> Option<Memory> {
    let base = |cursor: &mut Cursor| {
        cursor.expect("(")?;
        register(&cursor.word()).filter(|base| base.class() == Int && cursor.eat(")"))
    };
    let start = *cursor;
    if let Some(base) = base(cursor) {
        return Some(Memory::at(base, 0));
    }
    *cursor = start;
    if let Some(symbol) = cursor.symbol("") {
        return (style.is_empty() || cursor.eat(",") && cursor.eat(style)).then_some(symbol);
    }
    *cursor = start;
    let offset = cursor.number()?.try_into().ok()?;
    Some(Memory::at(base(cursor)?, offset))
}

/// A call has no addend.
fn permits(instruction: Instruction) -> bool {
    let is_call = [Opcode::call, Opcode::tail].iter().any(|row| row.id() == instruction.row);
    let has_addend = matches!(instruction.operands, [Operand::Memory(to)] if to.displacement != 0);
    !(is_call && has_addend)
}

fn letter(letter: &str) -> Option<Allowed> {
    Some(match letter {
        "f" => Allowed::Class(Float),
        "cr" => among(Int, 8..=15),
        "cf" => among(Float, 8..=15),
        "A" => Allowed::Memory,
        "S" => Allowed::Symbol,
        "I" => Allowed::Number(|number| is_signed::<12>(number, 0)),
        "J" => Allowed::Number(|number| number == 0),
        "K" => Allowed::Number(|number| is_unsigned::<5>(number, 0)),
        _ => return None,
    })
}

fn named(text: &str) -> Option<Named> {
    let is_unused = ["vtype", "vl", "vxsat", "vxrm", "fflags", "frm"].contains(&text)
        || numbered(text, "v", 32).is_some();
    register(text).map(Named::Register).or(is_unused.then_some(Named::Unused))
}

fn write(filling: &Filling, modifier: Option<char>) -> Option<String> {
    Some(match (filling, modifier) {
        (&Filling::Register(register, _), None | Some('z')) => name(register),
        (Filling::Register(..), Some('i')) => String::new(),
        (Filling::Register(register, _), Some('N')) => register.number().to_string(),
        (&Filling::Register(base, _), Some('a')) | (&Filling::Memory(base, _), None) => {
            format!("0({})", name(base))
        }
        (Filling::Number(_), Some('i')) => "i".into(),
        (Filling::Number(0), Some('z')) => "zero".into(),
        (Filling::Number(number), Some('z')) => number.to_string(),
        _ => filling.bare(modifier)?,
    })
}
