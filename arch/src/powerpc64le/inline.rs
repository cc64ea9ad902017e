//! How inline assembly is written for Power: its extended mnemonics, and GCC's constraints and modifiers.

use super::{LR, SP, TOC};
use crate::Class::{Float, Int};
use crate::inline::*;
use crate::word::{is_signed, is_unsigned};
use crate::{Class, Memory, Register, RegisterSet};

pub(super) const SYNTAX: Syntax = Syntax {
    comments: &["#", "//"],
    immediate: "",
    register,
    is_spelling: |written, _| !written.contains('.'),
    constant: |_, text| constant(text),
    address: |cursor, _, _| address(cursor),
    takes_memory: |_, _| false,
    permits: |_| true,
    macros: &[],
    respell,
    aliases: ALIASES,
    suffixes: &[],
    from_intel: None,
    all_features: "",
    narrowest: 32,
    word: 2,
    unit: 4,
    operands: OperandRules {
        letter,
        named,
        write: |filling, modifier, _| write(filling, modifier),
        read_flag: None,
        spare: RegisterSet::EMPTY.with(Int, 0..=0),
        has_long_addresses: false,
    },
};

#[rustfmt::skip]
const ALIASES: &[(&str, &str)] = &[
    ("lis {0}, {#1}", "addis {0}, 0, {1}"), ("addis {0}, {1}, {#2}", "addis {0}, {1}, {2} - 65536"),
    ("subi{0} {1}, {2}, {#3}", "addi{0} {1}, {2}, -{3}"), ("la {0}, {#1}({2})", "addi {0}, {2}, {1}"),
    ("subf {0}, {1}, {2}", "sub {0}, {2}, {1}"), ("subc {0}, {1}, {2}", "subfc {0}, {2}, {1}"), ("not {0}, {1}", "nor {0}, {1}, {1}"),
    ("slwi {0}, {1}, {#2}", "rlwinm {0}, {1}, {2}, 0, 31 - {2}"), ("srwi {0}, {1}, {#2}", "rlwinm {0}, {1}, -{2} & 31, {2}, 31"),
    ("sldi {0}, {1}, {#2}", "rldicr {0}, {1}, {2}, 63 - {2}"), ("srdi {0}, {1}, {#2}", "rldicl {0}, {1}, -{2} & 63, {2}"),
    ("rotlwi {0}, {1}, {#2}", "rlwinm {0}, {1}, {2}, 0, 31"), ("rotrwi {0}, {1}, {#2}", "rlwinm {0}, {1}, -{2} & 31, 0, 31"),
    ("rotldi {0}, {1}, {#2}", "rldicl {0}, {1}, {2}, 0"), ("rotrdi {0}, {1}, {#2}", "rldicl {0}, {1}, -{2} & 63, 0"),
    ("clrlwi {0}, {1}, {#2}", "rlwinm {0}, {1}, 0, {2}, 31"), ("clrrwi {0}, {1}, {#2}", "rlwinm {0}, {1}, 0, 0, 31 - {2}"),
    ("clrldi {0}, {1}, {#2}", "rldicl {0}, {1}, 0, {2}"), ("clrrdi {0}, {1}, {#2}", "rldicr {0}, {1}, 0, 63 - {2}"),
    ("extrdi {0}, {1}, {#2}, {#3}", "rldicl {0}, {1}, ({2} + {3}) & 63, 64 - {2}"),
    ("insrdi {0}, {1}, {#2}, {#3}", "rldimi {0}, {1}, -({2} + {3}) & 63, {3}"),
    ("lbarx {0}, {1}, {2}", "lbarx {0}, {1}, {2}, 0"), ("lharx {0}, {1}, {2}", "lharx {0}, {1}, {2}, 0"),
    ("lwarx {0}, {1}, {2}", "lwarx {0}, {1}, {2}, 0"), ("ldarx {0}, {1}, {2}", "ldarx {0}, {1}, {2}, 0"),
    ("crclr {0}", "crxor {0}, {0}, {0}"), ("crset {0}", "creqv {0}, {0}, {0}"),
    ("crnot {0}, {1}", "crnor {0}, {1}, {1}"), ("crmove {0}, {1}", "cror {0}, {1}, {1}"),
    ("hwsync", "sync"), ("sync 0", "sync"), ("sync 1", "lwsync"), ("sc 0", "sc"), ("trap", "tw 31, 0, 0"),
    ("yield", "or 27, 27, 27"), ("mdoio", "or 29, 29, 29"), ("mdoom", "or 30, 30, 30"),
    ("mftb {0}", "mfspr {0}, 268"), ("mftbu {0}", "mfspr {0}, 269"), ("mfctr {0}", "mfspr {0}, 9"), ("mfpvr {0}", "mfspr {0}, 287"),
    ("mfxer {0}", "mfspr {0}, 1"), ("mtxer {0}", "mtspr 1, {0}"), ("mfppr32 {0}", "mfspr {0}, 898"), ("mtppr32 {0}", "mtspr 898, {0}"),
    ("mtcr {0}", "mtcrf 255, {0}"), ("mtfprd {0}, {1}", "mtvsrd {0}, {1}"), ("mffprd {0}, {1}", "mfvsrd {0}, {1}"),
    ("bdnz {0}", "bc 16, 0, {0}"), ("bdz {0}", "bc 18, 0, {0}"),
];

/// The bits of a condition field, and the names of their opposites.
const BITS: [[&str; 2]; 4] = [["lt", "ge"], ["gt", "le"], ["eq", "ne"], ["so", "ns"]];

/// The instructions whose recording form only adds a comparison of the result with zero.
#[rustfmt::skip]
const RECORDING: &[&str] = &[
    "add", "addc", "adde", "addme", "addze", "sub", "subf", "subc", "subfc", "subfe", "subfze", "neg", "mullw", "mulld", "mulhd", "mulhdu",
    "divd", "divdu", "and", "andc", "nand", "or", "orc", "nor", "xor", "eqv", "mr", "not", "extsb", "extsh", "extsw", "cntlzw", "cntlzd",
    "slw", "sld", "srw", "srd", "sraw", "srad", "srawi", "sradi", "slwi", "sldi", "srwi", "srdi", "clrlwi", "clrldi", "clrrwi", "clrrdi",
    "rlwinm", "rlwimi", "rldicl", "rldicr", "rldic", "rldimi", "rotlwi", "rotldi", "extrdi",
];

/// Spells a conditional branch as `bc`, and a recording form as two instructions.
fn respell(mnemonic: &str, text: &str) -> String {
    let operands = operands_of(text);
    if let Some(plain) = mnemonic.strip_suffix('.').filter(|plain| RECORDING.contains(plain)) {
        return format!("{plain} {text}; cmpdi {}, 0", operands.first().unwrap_or(&""));
    }
    let unhinted = mnemonic.trim_end_matches(['+', '-']);
    let hint = look_up(&[("-", 2), ("+", 3)], &mnemonic[unhinted.len()..]).unwrap_or(0);
    let condition = unhinted
        .strip_prefix('b')
        .and_then(|name| BITS.as_flattened().iter().position(|&each| each == name));
    let (field, label) = match (condition, &operands[..]) {
        (Some(_), &[label]) => ("0", label),
        (Some(_), &[field, label]) => (field, label),
        // A hint changes only how fast a loop is.
        _ if unhinted.starts_with("bd") => return format!("{unhinted} {text}"),
        _ => return format!("{mnemonic} {text}"),
    };
    let condition = condition.unwrap_or(0);
    format!("bc {}, 4 * ({field}) + {}, {label}", [12, 4][condition % 2] + hint, condition / 2)
}

fn constant(text: &str) -> Option<i64> {
    let bit = BITS.iter().position(|[name, _]| *name == text).map(|bit| bit as u8);
    bit.or(numbered(text.trim_start_matches('%'), "cr", 8)).map(i64::from)
}

fn register(text: &str, class: Class) -> Option<Register> {
    let text = text.trim_start_matches('%');
    let banks = [("", class), ("r", Int), ("f", Float), ("vs", Float)];
    let by_number = |(bank, class)| Some(Register::new(class, numbered(text, bank, 32)?));
    banks.into_iter().find_map(by_number).or(look_up(&[("sp", SP), ("toc", TOC)], text))
}

/// A displacement and a base, or two registers.
fn address(cursor: &mut Cursor) -> Option<Memory> {
    let int = |cursor: &mut Cursor| register(&cursor.word(), Int).filter(|it| it.class() == Int);
    let start = *cursor;
    if let Some(base) = int(cursor).filter(|_| cursor.eat(",")) {
        return Some(Memory { index: Some(int(cursor)?), ..Memory::at(base, 0) });
    }
    *cursor = start;
    let offset = cursor.number()?.try_into().ok()?;
    cursor.expect("(")?;
    int(cursor).filter(|_| cursor.eat(")")).map(|base| Memory::at(base, offset))
}

fn letter(letter: &str) -> Option<Allowed> {
    Some(match letter {
        // The allocator never has r0, which is what `b` rules out.
        "b" => Allowed::Class(Int),
        "f" | "d" | "wa" | "wd" | "wf" | "ws" | "ww" => Allowed::Class(Float),
        "Q" | "Y" | "Z" | "Zy" | "es" => Allowed::Memory,
        "I" => Allowed::Number(|number| is_signed::<16>(number, 0)),
        "J" => Allowed::Number(|number| number & !0xffff_0000 == 0),
        "K" => Allowed::Number(|number| is_unsigned::<16>(number, 0)),
        "L" => Allowed::Number(|number| number & 0xffff == 0 && is_signed::<32>(number, 0)),
        "M" => Allowed::Number(|number| number > 31),
        "N" => Allowed::Number(|number| number > 0 && number.count_ones() == 1),
        "O" => Allowed::Number(|number| number == 0),
        "P" => Allowed::Number(|number| is_signed::<16>(number.wrapping_neg(), 0)),
        _ => return None,
    })
}

/// Condition fields 2 to 4 and the vector registers from 20 belong to the caller, and no frame saves them.
fn named(text: &str) -> Option<Named> {
    let is_unused = ["ctr", "xer", "ca", "cr0", "cr1", "cr5", "cr6", "cr7", "vscr", "fpscr"]
        .contains(&text)
        || numbered(text, "v", 20).is_some()
        || numbered(text, "vs", 52).is_some();
    let register = register(text, Int).or(numbered(text, "x", 32).map(Register::int));
    register
        .or((text == "lr").then_some(LR))
        .map(Named::Register)
        .or(is_unused.then_some(Named::Unused))
}

fn write(filling: &Filling, modifier: Option<char>) -> Option<String> {
    Some(match (filling, modifier) {
        (Filling::Register(register, _), None | Some('x')) => register.number().to_string(),
        (Filling::Register(base, _), Some('a')) | (Filling::Memory(base, _), None) => {
            format!("0({})", base.number())
        }
        (Filling::Memory(base, _), Some('L')) => format!("8({})", base.number()),
        (Filling::Memory(base, _), Some('y')) => format!("0, {}", base.number()),
        (Filling::Number(_), Some('I')) => "i".into(),
        (Filling::Memory(..) | Filling::Register(..), Some('U' | 'X' | 'I')) => String::new(),
        _ => filling.bare(modifier)?,
    })
}
