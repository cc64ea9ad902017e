//! How inline assembly is written for arm64: its many aliases, and GCC's constraints and modifiers.

use super::encode::{bitmask, is_arithmetic};
use super::print::{CONDITIONS, name};
use super::table::{FORMATS, Opcode, ROWS};
use super::{FP, SP, X, ZR};
use crate::Class::{Float, Int};
use crate::inline::*;
use crate::word::Format;
use crate::{Instruction, Memory, Operand, Register, RegisterSet};

pub(super) const APPLE_SYNTAX: Syntax = Syntax {
    comments: &["//", ";"],
    operands: OperandRules { spare: SPARE, ..SYNTAX.operands },
    ..SYNTAX
};

const SPARE: RegisterSet = RegisterSet::EMPTY.with(Int, 16..=16).with(Float, 31..=31);

pub(super) const SYNTAX: Syntax = Syntax {
    comments: &["//"],
    immediate: "#",
    register: |text, _| register(text),
    is_spelling: |written, printed| {
        written == printed || matches!((written, printed), ("lr", "x30") | ("fp", "x29"))
    },
    constant,
    address: |cursor, _, _| address(cursor),
    takes_memory: |_, _| false,
    permits,
    macros: &[("mov {0}, {1}", Opcode::mov_i.id())],
    respell,
    aliases: ALIASES,
    suffixes: &[],
    from_intel: None,
    all_features: ".arch armv8-a+lse+crc",
    narrowest: 32,
    word: 4,
    unit: 4,
    operands: OperandRules {
        letter,
        named,
        write: |filling, modifier, _| write(filling, modifier),
        read_flag: Some(|condition, to| format!("cset {}, {condition}", name(to, 32))),
        spare: SPARE.with(Int, 18..=18),
        has_long_addresses: false,
    },
};

#[rustfmt::skip]
const ALIASES: &[(&str, &str)] = &[
    ("mov {0}, {1}", "add {0}, {1}, 0"), ("mov v{0}.16b, v{1}.16b", "orr v{0}.16b, v{1}.16b, v{1}.16b"),
    ("movz {0}, {#1}", "movz {0}, {1}, lsl 0"), ("movn {0}, {#1}", "movn {0}, {1}, lsl 0"), ("movk {0}, {#1}", "movk {0}, {1}, lsl 0"),
    ("add{0} {1}, {2}, {#3}", "sub{0} {1}, {2}, -{3}"), ("sub{0} {1}, {2}, {#3}", "add{0} {1}, {2}, -{3}"),
    ("add{0} {1}, {2}, {#3}, lsl #12", "add{0} {1}, {2}, {3} << 12"), ("sub{0} {1}, {2}, {#3}, lsl #12", "sub{0} {1}, {2}, {3} << 12"),
    ("add{0} {1}, sp, x{2}", "add{0} {1}, sp, x{2}, uxtx 0"), ("sub{0} {1}, sp, x{2}", "sub{0} {1}, sp, x{2}, uxtx 0"),
    ("cmp {0}, {#1}", "cmn {0}, -{1}"), ("cmn {0}, {#1}", "cmp {0}, -{1}"), ("cmp sp, x{0}", "cmp sp, x{0}, uxtx 0"),
    ("cmn w{0}, {1}", "adds wzr, w{0}, {1}"), ("cmn x{0}, {1}", "adds xzr, x{0}, {1}"),
    ("neg{0} w{1}, {2}", "sub{0} w{1}, wzr, {2}"), ("neg{0} x{1}, {2}", "sub{0} x{1}, xzr, {2}"),
    ("ngc{0} w{1}, {2}", "sbc{0} w{1}, wzr, {2}"), ("ngc{0} x{1}, {2}", "sbc{0} x{1}, xzr, {2}"),
    ("mvn w{0}, {1}", "orn w{0}, wzr, {1}"), ("mvn x{0}, {1}", "orn x{0}, xzr, {1}"),
    ("bic{0} {1}, {2}, {#3}", "and{0} {1}, {2}, ~{3}"),
    ("mul w{0}, {1}, {2}", "madd w{0}, {1}, {2}, wzr"), ("mul x{0}, {1}, {2}", "madd x{0}, {1}, {2}, xzr"),
    ("mneg w{0}, {1}, {2}", "msub w{0}, {1}, {2}, wzr"), ("mneg x{0}, {1}, {2}", "msub x{0}, {1}, {2}, xzr"),
    ("lsl w{0}, {1}, {#2}", "ubfm w{0}, {1}, -{2} & 31, 31 - {2}"), ("lsl x{0}, {1}, {#2}", "ubfm x{0}, {1}, -{2} & 63, 63 - {2}"),
    ("lsr w{0}, {1}, {#2}", "ubfm w{0}, {1}, {2}, 31"), ("lsr x{0}, {1}, {#2}", "ubfm x{0}, {1}, {2}, 63"),
    ("asr w{0}, {1}, {#2}", "sbfm w{0}, {1}, {2}, 31"), ("asr x{0}, {1}, {#2}", "sbfm x{0}, {1}, {2}, 63"),
    ("sxtb w{0}, {1}", "sbfm w{0}, {1}, 0, 7"), ("sxth w{0}, {1}", "sbfm w{0}, {1}, 0, 15"),
    ("uxtw x{0}, w{1}", "ubfm x{0}, x{1}, 0, 31"),
    ("ubfx {0}, {1}, {#2}, {#3}", "ubfm {0}, {1}, {2}, {2} + {3} - 1"),
    ("sbfx {0}, {1}, {#2}, {#3}", "sbfm {0}, {1}, {2}, {2} + {3} - 1"),
    ("bfxil {0}, {1}, {#2}, {#3}", "bfm {0}, {1}, {2}, {2} + {3} - 1"),
    ("ubfiz w{0}, {1}, {#2}, {#3}", "ubfm w{0}, {1}, -{2} & 31, {3} - 1"), ("ubfiz x{0}, {1}, {#2}, {#3}", "ubfm x{0}, {1}, -{2} & 63, {3} - 1"),
    ("sbfiz w{0}, {1}, {#2}, {#3}", "sbfm w{0}, {1}, -{2} & 31, {3} - 1"), ("sbfiz x{0}, {1}, {#2}, {#3}", "sbfm x{0}, {1}, -{2} & 63, {3} - 1"),
    ("bfi w{0}, {1}, {#2}, {#3}", "bfm w{0}, {1}, -{2} & 31, {3} - 1"), ("bfi x{0}, {1}, {#2}, {#3}", "bfm x{0}, {1}, -{2} & 63, {3} - 1"),
    ("cset x{0}, {1}", "cinc x{0}, xzr, {1}"),
    ("csetm w{0}, {1}", "cinv w{0}, wzr, {1}"), ("csetm x{0}, {1}", "cinv x{0}, xzr, {1}"),
    ("tb{0} w{1}, {2}, {3}", "tb{0} x{1}, {2}, {3}"),
    ("ldur{0} {1}, {2}", "ldr{0} {1}, {2}"), ("stur{0} {1}, {2}", "str{0} {1}, {2}"),
    ("ldp {0}, {1}, [{2}]", "ldp {0}, {1}, [{2}, 0]"), ("stp {0}, {1}, [{2}]", "stp {0}, {1}, [{2}, 0]"),
    ("prfm {0}, [{1}]", "prfm {0}, [{1}, 0]"),
    ("stadd{0} w{1}, {2}", "ldadd{0} w{1}, wzr, {2}"), ("stadd{0} x{1}, {2}", "ldadd{0} x{1}, xzr, {2}"),
    ("stclr{0} w{1}, {2}", "ldclr{0} w{1}, wzr, {2}"), ("stclr{0} x{1}, {2}", "ldclr{0} x{1}, xzr, {2}"),
    ("steor{0} w{1}, {2}", "ldeor{0} w{1}, wzr, {2}"), ("steor{0} x{1}, {2}", "ldeor{0} x{1}, xzr, {2}"),
    ("stset{0} w{1}, {2}", "ldset{0} w{1}, wzr, {2}"), ("stset{0} x{1}, {2}", "ldset{0} x{1}, xzr, {2}"),
    ("nop", "hint 0"), ("yield", "hint 1"), ("wfe", "hint 2"), ("wfi", "hint 3"), ("sev", "hint 4"), ("sevl", "hint 5"),
    ("xpaclri", "hint 7"), ("csdb", "hint 20"), ("paciasp", "hint 25"), ("autiasp", "hint 29"),
    ("bti", "hint 32"), ("bti c", "hint 34"), ("bti j", "hint 36"), ("bti jc", "hint 38"),
    ("isb", "isb sy"), ("clrex", "clrex 15"),
    ("dc zva, {0}", "sys 3, c7, c4, 1, {0}"), ("dc ivac, {0}", "sys 0, c7, c6, 1, {0}"), ("dc cvac, {0}", "sys 3, c7, c10, 1, {0}"),
    ("dc cvau, {0}", "sys 3, c7, c11, 1, {0}"), ("dc civac, {0}", "sys 3, c7, c14, 1, {0}"),
    ("ic ivau, {0}", "sys 3, c7, c5, 1, {0}"), ("ic iallu", "sys 0, c7, c5, 0, xzr"), ("ic ialluis", "sys 0, c7, c1, 0, xzr"),
    ("tlbi vmalle1", "sys 0, c8, c7, 0, xzr"), ("tlbi vmalle1is", "sys 0, c8, c3, 0, xzr"),
    ("tlbi vae1, {0}", "sys 0, c8, c7, 1, {0}"), ("tlbi vae1is, {0}", "sys 0, c8, c3, 1, {0}"),
];

/// The names of system registers, with `op1`, `CRn`, `CRm` and `op2`. For all of these `op0` is 3.
#[rustfmt::skip]
const SYSTEM_REGISTERS: &[(&str, [i64; 4])] = &[
    ("nzcv", [3, 4, 2, 0]), ("daif", [3, 4, 2, 1]), ("dit", [3, 4, 2, 5]), ("fpcr", [3, 4, 4, 0]), ("fpsr", [3, 4, 4, 1]),
    ("tpidr_el0", [3, 13, 0, 2]), ("tpidrro_el0", [3, 13, 0, 3]), ("tpidr_el1", [0, 13, 0, 4]), ("tpidr_el2", [4, 13, 0, 2]),
    ("ctr_el0", [3, 0, 0, 1]), ("dczid_el0", [3, 0, 0, 7]), ("rndr", [3, 2, 4, 0]), ("pmccntr_el0", [3, 9, 13, 0]),
    ("cntfrq_el0", [3, 14, 0, 0]), ("cntpct_el0", [3, 14, 0, 1]), ("cntvct_el0", [3, 14, 0, 2]),
    ("cntp_tval_el0", [3, 14, 2, 0]), ("cntp_ctl_el0", [3, 14, 2, 1]), ("cntp_cval_el0", [3, 14, 2, 2]),
    ("cntv_tval_el0", [3, 14, 3, 0]), ("cntv_ctl_el0", [3, 14, 3, 1]), ("cntv_cval_el0", [3, 14, 3, 2]),
    ("midr_el1", [0, 0, 0, 0]), ("mpidr_el1", [0, 0, 0, 5]), ("revidr_el1", [0, 0, 0, 6]),
    ("id_aa64pfr0_el1", [0, 0, 4, 0]), ("id_aa64pfr1_el1", [0, 0, 4, 1]), ("id_aa64dfr0_el1", [0, 0, 5, 0]),
    ("id_aa64isar0_el1", [0, 0, 6, 0]), ("id_aa64isar1_el1", [0, 0, 6, 1]), ("id_aa64isar2_el1", [0, 0, 6, 2]),
    ("id_aa64mmfr0_el1", [0, 0, 7, 0]), ("id_aa64mmfr1_el1", [0, 0, 7, 1]), ("id_aa64mmfr2_el1", [0, 0, 7, 2]),
    ("sctlr_el1", [0, 1, 0, 0]), ("cpacr_el1", [0, 1, 0, 2]), ("ttbr0_el1", [0, 2, 0, 0]), ("ttbr1_el1", [0, 2, 0, 1]),
    ("tcr_el1", [0, 2, 0, 2]), ("spsr_el1", [0, 4, 0, 0]), ("elr_el1", [0, 4, 0, 1]), ("sp_el0", [0, 4, 1, 0]),
    ("currentel", [0, 4, 2, 2]), ("esr_el1", [0, 5, 2, 0]), ("far_el1", [0, 6, 0, 0]), ("mair_el1", [0, 10, 2, 0]),
    ("vbar_el1", [0, 12, 0, 0]), ("hcr_el2", [4, 1, 1, 0]), ("spsr_el2", [4, 4, 0, 0]), ("elr_el2", [4, 4, 0, 1]),
];

#[rustfmt::skip]
const BARRIERS: &[(&str, i64)] = &[
    ("oshld", 1), ("oshst", 2), ("osh", 3), ("nshld", 5), ("nshst", 6), ("nsh", 7),
    ("ishld", 9), ("ishst", 10), ("ish", 11), ("ld", 13), ("st", 14), ("sy", 15),
];

fn constant(style: &str, text: &str) -> Option<i64> {
    match style {
        "system" => system_register(text),
        "barrier" => look_up(BARRIERS, text),
        "prefetch" => {
            let place = |names: &[&str], name| names.iter().position(|&each| each == name);
            let kind = place(&["pld", "pli", "pst"], text.get(..3)?)?;
            let level = place(&["l1", "l2", "l3"], text.get(3..5)?)?;
            Some((kind << 3 | level << 1 | place(&["keep", "strm"], &text[5..])?) as i64)
        }
        _ => None,
    }
}

/// A register by its name, or as in `s3_3_c14_c0_2`.
fn system_register(text: &str) -> Option<i64> {
    const FIELDS: [(&str, u32); 5] = [("s", 2), ("", 3), ("c", 4), ("c", 4), ("", 3)];
    if let Some([op1, crn, crm, op2]) = look_up(SYSTEM_REGISTERS, text) {
        return Some(3 << 14 | op1 << 11 | crn << 7 | crm << 3 | op2);
    }
    let mut parts = text.split('_');
    let number = FIELDS.iter().try_fold(0, |number, &(prefix, bits)| {
        Some(number << bits | i64::from(numbered(parts.next()?, prefix, 1 << bits)?))
    });
    number.filter(|_| parts.next().is_none())
}

/// Gives conditions their usual names, and shifts and extensions their usual counts.
fn respell(mnemonic: &str, operands: &str) -> String {
    let usual = |condition: &str| {
        let condition = condition.to_ascii_lowercase();
        let known = CONDITIONS.iter().copied().find(|&each| each == condition);
        look_up(&[("cs", "hs"), ("cc", "lo")], &condition).or(known)
    };
    if let Some(condition) =
        mnemonic.strip_prefix('b').and_then(|it| usual(it.trim_start_matches('.')))
    {
        return format!("b.{condition} {operands}");
    }
    let (others, last) = operands.rsplit_once(',').unwrap_or((operands, ""));
    let is_conditional =
        ["cs", "cc", "cin", "cneg", "fcsel"].iter().any(|it| mnemonic.starts_with(it));
    match last.to_ascii_lowercase().replace(['#', ' '], "").as_str() {
        _ if let Some(condition) = usual(last).filter(|_| is_conditional) => {
            format!("{mnemonic} {others},{condition}")
        }
        "lsl0" => format!("{mnemonic} {others}"),
        "uxtb" | "uxth" | "uxtw" | "uxtx" | "sxtb" | "sxth" | "sxtw" | "sxtx" => {
            format!("{mnemonic} {operands} 0")
        }
        _ => format!("{mnemonic} {operands}"),
    }
}

fn register(text: &str) -> Option<Register> {
    let int = ["x", "w"].iter().find_map(|bank| numbered(text, bank, 31)).map(Register::int);
    let float = ["b", "h", "s", "d", "q", "v"].iter().find_map(|bank| numbered(text, bank, 32));
    let others = [("sp", SP), ("wsp", SP), ("xzr", ZR), ("wzr", ZR), ("fp", FP), ("lr", X[30])];
    int.or(float.map(Register::float)).or(look_up(&others, text))
}

fn address(cursor: &mut Cursor) -> Option<Memory> {
    let int = |text: &str| register(text).filter(|register| register.class() == Int);
    cursor.expect("[")?;
    let base = int(&Some(cursor.word()).filter(|text| !text.starts_with('w'))?)?;
    let mut address = Memory::at(base, 0);
    if cursor.eat(",") {
        let mut ahead = *cursor;
        let text = ahead.word();
        match int(&text) {
            Some(index) => {
                *cursor = ahead;
                (address.index, address.scale) =
                    (Some(index), scale(cursor, text.starts_with('w'))?);
            }
            None => address.displacement = immediate(cursor)?.try_into().ok()?,
        }
    }
    (cursor.eat("]") && base != ZR && address.index != Some(SP)).then_some(address)
}

/// Reads what follows an index.
fn scale(cursor: &mut Cursor, is_narrow: bool) -> Option<u8> {
    if !cursor.eat(",") {
        return (!is_narrow).then_some(0);
    }
    let ways: &[_] = if is_narrow { &[("uxtw", 2 << 3), ("sxtw", 6 << 3)] } else { &[("lsl", 0)] };
    let way: u8 = look_up(ways, &cursor.word())?;
    let count = if cursor.rest.starts_with(']') { 0 } else { immediate(cursor)? };
    (0..=4).contains(&count).then_some(way | count as u8)
}

fn immediate(cursor: &mut Cursor) -> Option<i64> {
    cursor.eat("#");
    cursor.number()
}

/// The stack pointer and the zero register share an encoding, and each field means just one of them.
fn permits(instruction: Instruction) -> bool {
    let is_stack_pointer = |index: usize| {
        let Format::Word(word) = FORMATS[instruction.row.index()] else { return false };
        let (bits, field) = (word.bits[3], word.places.get(index).map_or(0, |place| place(31, 64)));
        let is_sum = bits & 0x1f80_0000 == 0x1100_0000 || bits & 0x1fe0_0000 == 0x0b20_0000;
        let is_logic = bits & 0x1f80_0000 == 0x1200_0000;
        match field {
            31 => is_sum && bits >> 29 & 1 == 0 || is_logic && bits >> 29 & 3 != 3,
            _ if field == 31 << 5 && is_sum => true,
            _ => ROWS[instruction.row.index()].syntax.contains(&format!("[{{{index}")),
        }
    };
    // The sequence that makes a constant may end in either kind of instruction.
    let is_constant = instruction.row == Opcode::mov_i.id();
    instruction.operands.iter().enumerate().all(|(index, operand)| match *operand {
        Operand::Register(SP) => is_stack_pointer(index),
        Operand::Register(ZR) => !is_stack_pointer(index) && !is_constant,
        _ => true,
    })
}

fn letter(letter: &str) -> Option<Allowed> {
    Some(match letter {
        "w" => Allowed::Class(Float),
        "x" => among(Float, 0..=15),
        "y" => among(Float, 0..=7),
        "Q" => Allowed::Memory,
        "S" => Allowed::Symbol,
        "Z" | "z" => Allowed::Number(|number| number == 0),
        "I" => Allowed::Number(|number| is_arithmetic(number, 64)),
        "J" => Allowed::Number(|number| is_arithmetic(number.wrapping_neg(), 64)),
        "K" => Allowed::Number(|number| bitmask(number, 32).is_some()),
        "L" => Allowed::Number(|number| bitmask(number, 64).is_some()),
        "M" | "N" => Allowed::Number(|_| true),
        _ => return None,
    })
}

fn named(text: &str) -> Option<Named> {
    let by_number = numbered(text, "r", 31).map(Register::int);
    let wide = numbered(text, "z", 32).map(Register::float);
    let is_unused = matches!(text, "nzcv" | "ffr" | "fpsr" | "fpcr" | "za")
        || numbered(text, "p", 16).is_some();
    register(text)
        .or(by_number)
        .or(wide)
        .map(Named::Register)
        .or(is_unused.then_some(Named::Unused))
}

fn write(filling: &Filling, modifier: Option<char>) -> Option<String> {
    Some(match (filling, modifier) {
        (&Filling::Register(register, _), _) if register.class() == Float => match modifier {
            None => format!("v{}", register.number()),
            Some(width) => name(register, 8 << "bhsdq".find(width)?),
        },
        (&Filling::Register(register, _), None | Some('x')) => name(register, 64),
        (&Filling::Register(register, _), Some('w')) => name(register, 32),
        (&Filling::Register(base, _), Some('a'))
        | (&Filling::Memory(base, _), None | Some('a')) => {
            format!("[{}]", name(base, 64))
        }
        (Filling::Number(0), Some(width @ ('w' | 'x'))) => format!("{width}zr"),
        (Filling::Number(number), Some('w' | 'x')) => number.to_string(),
        _ => filling.bare(modifier)?,
    })
}
