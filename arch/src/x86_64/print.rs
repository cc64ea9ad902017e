//! Prints the fields of x86-64 instructions, in AT&T syntax.
//!
//! | Style | Prints |
//! |---|---|
//! | `s`, `f`, `d` | the size, as the suffix of an integer instruction, a float one, or `movd` |
//! | `8` to `64` | a register at that size, not the instruction's |
//! | `cc` | a condition code |
//! | `@KIND` | a symbol with that relocation, from the instruction pointer |
//! | `=`, `=@KIND` | a symbol alone, or with that relocation |

use crate::{Base, Class, Field, Memory, Operand, Register};

const CONDITIONS: [&str; 16] =
    ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];

pub(super) fn print(field: Field) -> String {
    let size = field.instruction.size;
    match (field.operand, field.style) {
        (Some(Operand::Register(register)), style) => name(register, style.parse().unwrap_or(size)),
        (Some(Operand::Immediate(code)), "cc") => CONDITIONS[code as usize].into(),
        (Some(Operand::Immediate(value)), _) => format!("${value}"),
        (Some(Operand::Memory(address)), _) => print_address(&field, &address),
        (_, "f") => if size == 32 { "s" } else { "d" }.into(),
        (_, "d") => if size == 32 { "d" } else { "q" }.into(),
        _ => ["b", "w", "l", "q"][size.ilog2() as usize - 3].into(),
    }
}

fn print_address(field: &Field, address: &Memory) -> String {
    let Base::Register(base) = address.base else {
        return match field.style.strip_prefix('=') {
            Some(kind) => field.listing.expression(address, kind),
            None => field.listing.expression(address, field.style) + "(%rip)",
        };
    };
    let index = address.index.map(|index| format!(",{},{}", name(index, 64), 1 << address.scale));
    let displacement = Some(address.displacement).filter(|&bytes| bytes != 0);
    let displacement = displacement.map_or(String::new(), |bytes| bytes.to_string());
    format!("{displacement}({}{})", name(base, 64), index.unwrap_or_default())
}

fn name(register: Register, size: u8) -> String {
    const STEMS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
    let number = register.number();
    match (register.class(), STEMS.get(usize::from(number)), size) {
        (Class::Float, ..) => format!("%xmm{number}"),
        (_, Some(stem), 8) => format!("%{}l", stem.trim_end_matches('x')),
        (_, Some(stem), 16) => format!("%{stem}"),
        (_, Some(stem), 32) => format!("%e{stem}"),
        (_, Some(stem), _) => format!("%r{stem}"),
        (_, None, 8) => format!("%r{number}b"),
        (_, None, 16) => format!("%r{number}w"),
        (_, None, 32) => format!("%r{number}d"),
        (_, None, _) => format!("%r{number}"),
    }
}
