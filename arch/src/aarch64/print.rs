//! Prints the fields of arm64 instructions.
//!
//! | Style | Prints |
//! |---|---|
//! | `8` to `128`, `v` | a register at that size or as a vector, not at the instruction's size |
//! | `lanes`, `lane` | a vector register as lanes of the instruction's size, or as one of them |
//! | `index`, `list` | the number of a lane, and a table of one register |
//! | `extended`, `extension` | a register that the last operand extends, and that operand |
//! | `order`, `system` | what an atomic instruction acquires and releases, and a system register |
//! | `bare`, `barrier`, `prefetch` | a number without its `#`, and two that have names too |
//! | `shift`, `mask`, `cc` | a shift, a logical immediate, a condition code |
//! | `z`, `bh`, `crc` | the end of a mnemonic, for a test of zero and for the size |

use super::encode::{UXTX, extension};
use super::{SP, ZR};
use crate::{Base, Class, Field, Memory, Operand, Register};

pub(super) const CONDITIONS: [&str; 14] =
    ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];
const EXTENSIONS: [&str; 8] = ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"];

pub(super) fn print(field: Field) -> String {
    let (size, operands) = (field.instruction.size, field.instruction.operands);
    match (field.operand, field.style) {
        (Some(Operand::Register(register)), "v") => format!("v{}", register.number()),
        (Some(Operand::Register(register)), style @ ("lanes" | "lane")) => {
            let count = if style == "lanes" { (128 / size).to_string() } else { String::new() };
            format!("v{}.{count}{}", register.number(), float_bank(size))
        }
        (Some(Operand::Register(register)), "list") => format!("{{v{}.16b}}", register.number()),
        (Some(Operand::Immediate(index)), "index") => format!("[{index}]"),
        (Some(Operand::Register(register)), "extended") => {
            let way = field.instruction.immediate(operands.len() - 1);
            name(register, if way & UXTX == UXTX { size } else { 32 })
        }
        (Some(Operand::Register(register)), style) => name(register, style.parse().unwrap_or(size)),
        (Some(Operand::Immediate(0)), "shift") => String::new(),
        (Some(Operand::Immediate(shift)), "shift") => {
            format!(", {} #{}", ["lsl", "lsr", "asr"][shift as usize >> 6], shift & 63)
        }
        (Some(Operand::Immediate(bits)), "mask") => {
            format!("#{:#x}", bits as u64 & u64::MAX >> (64 - size))
        }
        (Some(Operand::Immediate(way)), "extension") => {
            format!("{} #{}", EXTENSIONS[way as usize >> 3], way & 7)
        }
        (Some(Operand::Immediate(order)), "order") => ["", "l", "a", "al"][order as usize].into(),
        (Some(Operand::Immediate(id)), "system") => {
            format!("s{}_{}_c{}_c{}_{}", id >> 14, id >> 11 & 7, id >> 7 & 15, id >> 3 & 15, id & 7)
        }
        (Some(Operand::Immediate(number)), "bare") => number.to_string(),
        (Some(Operand::Immediate(code)), "cc") => CONDITIONS[code as usize].into(),
        (Some(Operand::Immediate(code)), "z") => ["z", "nz"][code as usize].into(),
        (Some(Operand::Immediate(number)), _) => format!("#{number}"),
        (Some(Operand::Memory(address)), _) => print_address(&field, &address),
        (_, "crc") => ["b", "h", "w", "x"][size.ilog2() as usize - 3].into(),
        _ => ["b", "h", "", ""][size.ilog2() as usize - 3].into(),
    }
}

fn print_address(field: &Field, address: &Memory) -> String {
    let Base::Register(base) = address.base else { return field.listing.expression(address, "") };
    let (base, way) = (name(base, 64), extension(address));
    let shift = if way & 7 == 0 { String::new() } else { format!(" #{}", way & 7) };
    match address.index {
        None => format!("[{base}, #{}]", address.displacement),
        Some(index) if way == UXTX => format!("[{base}, {}]", name(index, 64)),
        Some(index) if way & !7 == UXTX => format!("[{base}, {}, lsl{shift}]", name(index, 64)),
        Some(index) => {
            format!("[{base}, {}, {}{shift}]", name(index, 32), EXTENSIONS[way as usize >> 3])
        }
    }
}

fn float_bank(size: u8) -> &'static str {
    ["b", "h", "s", "d", "q"][size.ilog2() as usize - 3]
}

pub(super) fn name(register: Register, size: u8) -> String {
    let bank = match register.class() {
        Class::Int if size == 64 => "x",
        Class::Int => "w",
        Class::Float => float_bank(size),
    };
    match register {
        SP if size == 64 => "sp".into(),
        SP => "wsp".into(),
        ZR => format!("{bank}zr"),
        _ => format!("{bank}{}", register.number()),
    }
}
