//! Prints the fields of Power instructions. Registers are plain numbers.
//!
//! | Style | Prints |
//! |---|---|
//! | `w`, `s` | the size, as the letter of an integer instruction or the suffix of a float one |
//! | `x` | the suffix of an access with an index |
//! | `cc` | a condition, as the first two operands of `bc` |
//! | `bo` | a condition, as the first of those alone |
//! | `vs` | the number of a vector register among the VSX registers |
//! | `symbol` | the symbol that an immediate numbers |
//! | `-.` | the distance to a symbol from the instruction |

use super::encode::BRANCH_OPTIONS;
use crate::{Anchor, Base, Field, Memory, Operand};

pub(super) fn print(field: Field) -> String {
    let size = field.instruction.size;
    match (field.operand, field.style) {
        (Some(Operand::Register(register)), _) => register.number().to_string(),
        (Some(Operand::Immediate(code)), "cc") => {
            format!("{}, {}", if code & 1 == 0 { 12 } else { 4 }, code >> 1)
        }
        (Some(Operand::Immediate(code)), "bo") => BRANCH_OPTIONS[code as usize].to_string(),
        (Some(Operand::Immediate(number)), "symbol") => {
            field.listing.name(Anchor::Symbol(number as u32))
        }
        (Some(Operand::Immediate(number)), "vs") => (number + 32).to_string(),
        (Some(Operand::Immediate(number)), _) => number.to_string(),
        (Some(Operand::Memory(address)), "x") => address.index.map_or("", |_| "x").into(),
        (Some(Operand::Memory(address)), _) => print_address(&field, &address),
        (_, "s") => if size == 32 { "s" } else { "" }.into(),
        _ => ["b", "h", "w", "d"][size.ilog2() as usize - 3].into(),
    }
}

fn print_address(field: &Field, address: &Memory) -> String {
    match (address.base, address.index) {
        (Base::Anchor(_) | Base::Zero, _) => field.listing.expression(address, field.style),
        (Base::Register(base), Some(index)) => format!("{}, {}", base.number(), index.number()),
        (Base::Register(base), None) => format!("{}({})", address.displacement, base.number()),
    }
}
