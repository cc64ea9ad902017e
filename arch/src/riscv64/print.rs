//! Prints the fields of RISC-V instructions.
//!
//! | Style | Prints |
//! |---|---|
//! | `w` | the suffix of a word form |
//! | `f`, `d` | the size, as `s` or `d`, and as `w` or `d` |
//! | `cc`, `rw` | a condition, and what a fence orders |
//! | `order`, `rounding`, `csr` | what an atomic instruction acquires and releases, a rounding mode, and a number that has names too |
//! | `t6` | an address, and for a symbol also the register that it is reached through |

use crate::{Base, Class, Field, Operand, Register};

pub(super) const NAMES: [&str; 32] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4",
    "a5", "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4",
    "t5", "t6",
];

pub(super) fn print(field: Field) -> String {
    let by_size =
        |word: &str, double: &str| if field.instruction.size == 32 { word } else { double }.into();
    match (field.operand, field.style) {
        (Some(Operand::Register(register)), _) => name(register),
        (Some(Operand::Immediate(code)), "cc") => {
            ["eq", "ne", "lt", "ge", "ltu", "geu"][code as usize].into()
        }
        (Some(Operand::Immediate(set)), "rw") => "iorw"
            .chars()
            .zip([8, 4, 2, 1])
            .filter(|(_, bit)| set & bit != 0)
            .map(|it| it.0)
            .collect(),
        (Some(Operand::Immediate(order)), "order") => {
            ["", ".rl", ".aq", ".aqrl"][order as usize].into()
        }
        (Some(Operand::Immediate(mode)), "rounding") => {
            ["rne", "rtz", "rdn", "rup", "rmm", "", "", "dyn"][mode as usize].into()
        }
        (Some(Operand::Immediate(number)), _) => number.to_string(),
        (Some(Operand::Memory(address)), style) => match address.base {
            Base::Register(base) => format!("{}({})", address.displacement, name(base)),
            _ if style.is_empty() => field.listing.expression(&address, ""),
            _ => format!("{}, {style}", field.listing.expression(&address, "")),
        },
        (_, "f") => by_size("s", "d"),
        (_, "d") => by_size("w", "d"),
        _ => by_size("w", ""),
    }
}

pub(super) fn name(register: Register) -> String {
    match register.class() {
        Class::Int => NAMES[usize::from(register.number())].into(),
        Class::Float => format!("f{}", register.number()),
    }
}
