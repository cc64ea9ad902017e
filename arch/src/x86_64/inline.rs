//! How inline assembly is written for x86-64: AT&T's syntax, and GCC's constraints and modifiers.

use super::print::{CONDITIONS, HIGH_BYTES, STEMS, name};
use super::table::{FORMATS, Opcode, ROWS};
use super::{RSP, intel};
use crate::Class::{Float, Int};
use crate::inline::*;
use crate::{Base, Instruction, Memory, Operand, Register, RegisterSet, RowId};

pub(super) const SYNTAX: Syntax = Syntax {
    comments: &["#", "//"],
    immediate: "$",
    register: |text, _| Some(register(text.strip_prefix('%')?)?.0),
    is_spelling: |written, printed| written == printed,
    constant: |_, _| None,
    address,
    takes_memory,
    permits,
    macros: &[],
    respell,
    aliases: ALIASES,
    suffixes: &["b", "w", "l", "q"],
    from_intel: Some(intel::translate),
    all_features: "",
    narrowest: 8,
    word: 2,
    unit: 1,
    operands: OperandRules {
        letter,
        named,
        write,
        read_flag: Some(|condition, to| {
            format!("set{condition} {0}; movzbl {0}, {1}", name(to, 8), name(to, 32))
        }),
        spare: RegisterSet::EMPTY.with(Float, 5..=5).with(Float, 15..=15),
        has_long_addresses: true,
    },
};

pub(super) const PREFIXES: [&str; 12] =
    ["lock", "rep", "repe", "repz", "repne", "repnz", "data16", "rex64", "cs", "ds", "fs", "gs"];

#[rustfmt::skip]
const ALIASES: &[(&str, &str)] = &[
    ("movq {#0}, {1}", "movabsq ${0}, {1}"),
    ("imul{0} {#1}, {2}", "imul{0} ${1}, {2}, {2}"),
    ("test{0} {1}, {2}", "test{0} {2}, {1}"),
    ("xchg{0} {1}, {2}", "xchg{0} {2}, {1}"),
    ("shl{0} {1}", "shl{0} $1, {1}"), ("shr{0} {1}", "shr{0} $1, {1}"), ("sar{0} {1}", "sar{0} $1, {1}"),
    ("rol{0} {1}", "rol{0} $1, {1}"), ("ror{0} {1}", "ror{0} $1, {1}"),
    ("rcl{0} {1}", "rcl{0} $1, {1}"), ("rcr{0} {1}", "rcr{0} $1, {1}"),
    ("shld{0} {1}, {2}", "shld{0} %cl, {1}, {2}"), ("shrd{0} {1}, {2}", "shrd{0} %cl, {1}, {2}"),
    ("movzx{0} {1}, {2}", "movzb{0} {1}, {2}"), ("movzx{0} {1}, {2}", "movzw{0} {1}, {2}"),
    ("movsx{0} {1}, {2}", "movsb{0} {1}, {2}"), ("movsx{0} {1}, {2}", "movsw{0} {1}, {2}"),
    ("movsxq {0}, {1}", "movslq {0}, {1}"), ("movsxd {0}, {1}", "movslq {0}, {1}"),
    ("movd {0}, {1}", "movq {0}, {1}"),
    ("cvttss2si{0} {1}, {2}", "cvttss2si {1}, {2}"), ("cvttsd2si{0} {1}, {2}", "cvttsd2si {1}, {2}"),
    ("cvtss2si{0} {1}, {2}", "cvtss2si {1}, {2}"), ("cvtsd2si{0} {1}, {2}", "cvtsd2si {1}, {2}"),
    ("in{0} (%dx), {1}", "in{0} %dx, {1}"), ("out{0} {1}, (%dx)", "out{0} {1}, %dx"),
    ("callq {0}", "call {0}"), ("jmpq {0}", "jmp {0}"),
    ("int $3", "int3"), ("ud2a", "ud2"), ("fwait", "wait"),
    ("fstcw {0}", "wait; fnstcw {0}"), ("fstsw {0}", "wait; fnstsw {0}"), ("fclex", "wait; fnclex"),
    ("cbw", "cbtw"), ("cwde", "cwtl"), ("cdqe", "cltq"), ("cwd", "cwtd"), ("cdq", "cltd"), ("cqo", "cqto"),
    ("repe", "rep"), ("repz", "rep"), ("repnz", "repne"),
];

#[rustfmt::skip]
const OTHER_CONDITIONS: &[(&str, &str)] = &[
    ("c", "b"), ("nae", "b"), ("nb", "ae"), ("nc", "ae"), ("z", "e"), ("nz", "ne"), ("na", "be"), ("nbe", "a"),
    ("pe", "p"), ("po", "np"), ("nge", "l"), ("nl", "ge"), ("ng", "le"), ("nle", "g"),
];

/// Gives prefixes statements of their own, and each condition and operation its one name.
fn respell(mnemonic: &str, operands: &str) -> String {
    let (mut text, mut mnemonic, mut operands) = (String::new(), mnemonic, operands);
    while PREFIXES.contains(&mnemonic) && !operands.is_empty() {
        text.extend([mnemonic, ";"]);
        (mnemonic, operands) = split_mnemonic(operands);
    }
    // A memory operand that has no displacement may have been given one, as in `4+$0`.
    let mut operands = operands.replace("+(%", "(%").replace("@PLT", "").replace("@plt", "");
    for segment in ["cs", "ds", "fs", "gs"] {
        if let Some((before, after)) = operands.split_once(&format!("%{segment}:")) {
            text.extend([segment, ";"]);
            operands = [before, after].concat();
        }
    }
    format!("{text}{} {operands}", usual_mnemonic(&mnemonic.to_ascii_lowercase()))
}

fn usual_mnemonic(mnemonic: &str) -> String {
    let with_condition = |stem: &str| {
        let rest = mnemonic.strip_prefix(stem).filter(|rest| !CONDITIONS.contains(rest))?;
        let sized = rest.strip_suffix(['w', 'l', 'q']).filter(|_| stem == "cmov");
        let (usual, written) = [Some(rest), sized]
            .into_iter()
            .flatten()
            .find_map(|written| Some((look_up(OTHER_CONDITIONS, written)?, written)))?;
        Some([stem, usual, &rest[written.len()..]].concat())
    };
    let shift = || Some(format!("shl{}", mnemonic.strip_prefix("sal")?));
    ["j", "set", "cmov"]
        .into_iter()
        .find_map(with_condition)
        .or_else(shift)
        .unwrap_or(mnemonic.into())
}

/// The register of a name without its `%`, and its width.
pub(super) fn register(text: &str) -> Option<(Register, u8)> {
    if let Some(number) = numbered(text, "xmm", 16) {
        return Some((Register::float(number), 128));
    }
    if let Some(place) = HIGH_BYTES.iter().position(|&each| each == text) {
        return Some((high_byte(Register::int(place as u8))?, 8));
    }
    let (number, suffix) =
        text.strip_suffix(['b', 'w', 'd']).map_or((text, ""), |it| (it, &text[it.len()..]));
    if let Some(number @ 8..) = numbered(number, "r", 16) {
        return Some((
            Register::int(number),
            look_up(&[("b", 8), ("w", 16), ("d", 32)], suffix).unwrap_or(64),
        ));
    }
    const BYTES: [&str; 8] = ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"];
    let ways = [("r", 64, STEMS), ("e", 32, STEMS), ("", 16, STEMS), ("", 8, BYTES)];
    ways.into_iter().find_map(|(prefix, width, names)| {
        let stem = text.strip_prefix(prefix)?;
        Some((Register::int(names.iter().position(|&each| each == stem)? as u8), width))
    })
}

/// The second byte of one of the first four registers. It has the encoding of the register four further on.
fn high_byte(register: Register) -> Option<Register> {
    (register.class() == Int && register.number() < 4)
        .then(|| Register::int(20 + register.number()))
}

fn address(cursor: &mut Cursor, _: &str, instruction: Instruction) -> Option<Memory> {
    let mut ahead = *cursor;
    if let Some(symbol) = ahead.symbol("") {
        *cursor = ahead;
        return cursor.eat("(%rip)").then_some(symbol);
    }
    // The low half of a sum does not depend on the upper halves of its terms.
    let is_narrow = (instruction.row, instruction.size) == (Opcode::lea.id(), 32);
    let term = |cursor: &mut Cursor| match register(cursor.word().strip_prefix('%')?)? {
        (register, 64) => Some(register),
        (register, 32) if is_narrow => Some(register),
        _ => None,
    };
    let is_bare = cursor.rest.starts_with("(%") || cursor.rest.starts_with("(,");
    let displacement = match if is_bare { 0 } else { cursor.number()? } {
        number if is_narrow => number as i32,
        number => number.try_into().ok()?,
    };
    let mut address = Memory { base: Base::Zero, index: None, scale: 0, displacement };
    if !cursor.eat("(") {
        return Some(address);
    }
    if !cursor.rest.starts_with(',') {
        address.base = Base::Register(term(cursor)?);
    }
    if cursor.eat(",") {
        address.index = Some(term(cursor).filter(|&index| index != RSP)?);
        let factor = if cursor.eat(",") { cursor.number()? } else { 1 };
        address.scale = [1, 2, 4, 8].iter().position(|&each| each == factor)? as u8;
    }
    cursor.eat(")").then_some(address)
}

fn takes_memory(row: RowId, operand: usize) -> bool {
    // With an address, these opcodes are other instructions, or none, or not the shortest.
    const FOR_REGISTERS: [u32; 13] = [
        0x0f12, 0x0f16, 0x0f20, 0x0f22, 0x0f50, 0x0f6e, 0x0f7e, 0x0f71, 0x0f72, 0x0f73, 0x0fc5,
        0x0fd7, 0x0ff7,
    ];
    row != Opcode::tail_rex.id()
        && ROWS[row.index()].syntax.matches(&format!("{{{operand}")).count() == 1
        && FORMATS[row.index()]
            .opcode_with_rm(operand)
            .is_some_and(|it| !FOR_REGISTERS.contains(&it))
}

/// A high byte cannot be named under a REX prefix.
fn permits(instruction: Instruction) -> bool {
    let numbers = instruction.operands.iter().flat_map(|operand| match *operand {
        Operand::Register(register) => [Some(register), None],
        Operand::Memory(Memory { base: Base::Register(base), index, .. }) => [Some(base), index],
        Operand::Memory(address) => [None, address.index],
        _ => [None; 2],
    });
    let numbers: Vec<_> = numbers.flatten().map(Register::number).collect();
    let is_low_byte = |operand: &Operand| {
        instruction.size == 8
            && matches!(operand, Operand::Register(it) if (4..8).contains(&it.number()))
    };
    let has_rex = instruction.size == 64
        || numbers.iter().any(|number| (8..16).contains(number))
        || instruction.operands.iter().any(is_low_byte);
    !has_rex || numbers.iter().all(|&number| number < 16)
}

fn letter(letter: &str) -> Option<Allowed> {
    let only = |number| among(Int, number..=number);
    Some(match letter {
        "q" | "l" => Allowed::Class(Int),
        "x" | "v" | "Yi" | "Yt" | "Y2" => Allowed::Class(Float),
        "Q" => among(Int, 0..=3),
        "R" => among(Int, 0..=7),
        "a" | "A" => only(0),
        "c" => only(1),
        "d" => only(2),
        "b" => only(3),
        "S" => only(6),
        "D" => only(7),
        "Yz" => among(Float, 0..=0),
        "I" => Allowed::Number(|number| (0..32).contains(&number)),
        "J" => Allowed::Number(|number| (0..64).contains(&number)),
        "K" => Allowed::Number(|number| i8::try_from(number).is_ok()),
        "L" => Allowed::Number(|number| matches!(number, 0xff | 0xffff | 0xffff_ffff)),
        "M" => Allowed::Number(|number| (0..4).contains(&number)),
        "N" => Allowed::Number(|number| u8::try_from(number).is_ok()),
        "O" => Allowed::Number(|number| (0..128).contains(&number)),
        "e" => Allowed::Number(|number| i32::try_from(number).is_ok()),
        "Z" => Allowed::Number(|number| u32::try_from(number).is_ok()),
        "Ws" => Allowed::Symbol,
        _ => return None,
    })
}

fn named(text: &str) -> Option<Named> {
    const UNUSED: [&str; 8] = ["flags", "eflags", "dirflag", "df", "fpsr", "fpcr", "mxcsr", "st"];
    const UNUSED_BANKS: [(&str, u8); 7] =
        [("xmm", 32), ("ymm", 32), ("zmm", 32), ("mm", 8), ("k", 8), ("tmm", 8), ("st", 8)];
    let vector =
        ["ymm", "zmm"].iter().find_map(|bank| numbered(text, bank, 16)).map(Register::float);
    let whole = |(register, _): (Register, u8)| match register.number() {
        number @ 20.. => Register::int(number - 20),
        _ => register,
    };
    let text = text.replace(['(', ')'], "");
    let is_unused = UNUSED.contains(&&*text)
        || UNUSED_BANKS.iter().any(|&(bank, count)| numbered(&text, bank, count).is_some());
    register(&text)
        .map(whole)
        .or(vector)
        .map(Named::Register)
        .or(is_unused.then_some(Named::Unused))
}

fn write(filling: &Filling, modifier: Option<char>, is_intel: bool) -> Option<String> {
    let sigil = |text: String| if is_intel { text[1..].into() } else { text };
    let memory = |displacement: String, base: String| match is_intel {
        true => format!("[{}+{displacement}]", &base[1..]),
        false if displacement == "0" => format!("({base})"),
        false => format!("{displacement}({base})"),
    };
    let upper_half = if modifier == Some('H') { 8 } else { 0 };
    Some(match (filling, modifier) {
        (&Filling::Register(register, _), None | Some('x')) if register.class() == Float => {
            sigil(name(register, 0))
        }
        (&Filling::Register(register, bits), _) if register.class() == Int => match modifier {
            None => sigil(name(register, bits.max(8) as u8)),
            Some('h') => sigil(name(high_byte(register)?, 8)),
            Some('a') => memory("0".into(), name(register, 64)),
            Some('A') => format!("*{}", name(register, 64)),
            Some('V') => name(register, 64)[1..].into(),
            Some(width) => sigil(name(register, [8, 16, 32, 64]["bwkq".find(width)?])),
        },
        (Filling::Symbol(symbol), Some('a')) => memory(symbol.clone(), "%rip".into()),
        (Filling::Number(_) | Filling::Symbol(_), Some('P' | 'p' | 'a')) => filling.bare(None)?,
        (Filling::Number(_) | Filling::Symbol(_), None | Some('b' | 'w' | 'k' | 'q')) => {
            sigil(format!("${}", filling.bare(None)?))
        }
        (&Filling::Memory(base, offset), None | Some('b' | 'h' | 'w' | 'k' | 'q' | 'H' | 'P')) => {
            memory((i64::from(offset) + upper_half).to_string(), name(base, 64))
        }
        (Filling::MemoryAt(symbol), None | Some('b' | 'h' | 'w' | 'k' | 'q' | 'H')) => {
            memory(format!("{symbol}+{upper_half}"), "%rip".into())
        }
        _ => filling.bare(modifier)?,
    })
}
