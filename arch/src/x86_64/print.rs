//! Prints the fields of x86-64 instructions, in AT&T syntax.
//!
//! | Style | Prints |
//! |---|---|
//! | `s`, `f`, `d` | the size, as the suffix of an integer instruction, a float one, or `movd` |
//! | `8` to `64` | a register at that size, not the instruction's |
//! | `wide` | a register of at least 32 bits |
//! | `cc` | a condition code |
//! | `@KIND` | a symbol with that relocation, from the instruction pointer |
//! | `=`, `=@KIND` | a symbol alone, or with that relocation |

use crate::{Base, Class, Field, Memory, Operand, Register};

pub(super) const CONDITIONS: [&str; 16] =
    ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];
pub(super) const STEMS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
/// Only inline assembly names these. They are numbered from 20, which encodes as 4 does.
pub(super) const HIGH_BYTES: [&str; 4] = ["ah", "ch", "dh", "bh"];

pub(super) fn print(field: Field) -> String {
    let size = field.instruction.size;
    match (field.operand, field.style) {
        (Some(Operand::Register(register)), "wide") => name(register, size.max(32)),
        (Some(Operand::Register(register)), style) => name(register, style.parse().unwrap_or(size)),
        (Some(Operand::Immediate(code)), "cc") => {
            CONDITIONS.get(code as usize).unwrap_or(&"?").to_string()
        }
        (Some(Operand::Immediate(value)), _) => format!("${value}"),
        (Some(Operand::Memory(address)), _) => print_address(&field, &address),
        (_, "f") => if size == 32 { "s" } else { "d" }.into(),
        (_, "d") => if size == 32 { "d" } else { "q" }.into(),
        _ => ["b", "w", "l", "q"][size.ilog2() as usize - 3].into(),
    }
}

fn print_address(field: &Field, address: &Memory) -> String {
    if let Base::Anchor(_) = address.base {
        let kind = field.style.trim_start_matches(|first| first != '@');
        let relative = if field.style.starts_with('=') { "" } else { "(%rip)" };
        return field.listing.expression(address, kind) + relative;
    }
    let index = address.index.map(|index| format!(",{},{}", name(index, 64), 1 << address.scale));
    let Base::Register(base) = address.base else {
        let index = index.map_or(String::new(), |index| format!("({index})"));
        return format!("{}{index}", address.displacement);
    };
    let displacement = Some(address.displacement).filter(|&bytes| bytes != 0);
    let displacement = displacement.map_or(String::new(), |bytes| bytes.to_string());
    format!("{displacement}({}{})", name(base, 64), index.unwrap_or_default())
}

pub(super) fn name(register: Register, size: u8) -> String {
    let number = register.number();
    match (register.class(), STEMS.get(usize::from(number)), size) {
        (Class::Float, ..) => format!("%xmm{number}"),
        (_, Some(stem), 8) => format!("%{}l", stem.trim_end_matches('x')),
        (_, Some(stem), 16) => format!("%{stem}"),
        (_, Some(stem), 32) => format!("%e{stem}"),
        (_, Some(stem), _) => format!("%r{stem}"),
        (_, None, 8) if number >= 20 => format!("%{}", HIGH_BYTES[usize::from(number) - 20]),
        (_, None, 8) => format!("%r{number}b"),
        (_, None, 16) => format!("%r{number}w"),
        (_, None, 32) => format!("%r{number}d"),
        (_, None, _) => format!("%r{number}"),
    }
}
