//! The compressed forms of RISC-V instructions, other than branches.

use super::encode::{
    JALR, LOAD, LOAD_FP, LUI, OP, OP_32, OP_IMM, OP_IMM_32, STORE, STORE_FP, SYSTEM,
};

const SP: u32 = 2;

/// Gathers bits of an immediate. `order` names the bit that each place gets, from place `top` down.
pub(super) fn scatter(immediate: i32, top: u32, order: &[u8]) -> u32 {
    order
        .iter()
        .zip((0..=top).rev())
        .map(|(bit, place)| (immediate as u32 >> bit & 1) << place)
        .sum()
}

/// The number of one of the eight registers that the three-bit fields can name.
pub(super) fn popular(register: u32) -> Option<u32> {
    (8..16).contains(&register).then(|| register - 8)
}

/// The compressed instruction that does what this one does, if there is one.
pub(super) fn compress(bits: u32) -> Option<u16> {
    let (opcode, funct3, funct7) = (bits & 0x7f, bits >> 12 & 7, bits >> 25);
    let (rd, rs1, rs2) = (bits >> 7 & 31, bits >> 15 & 31, bits >> 20 & 31);
    let immediate = bits as i32 >> 20;
    let short = match opcode {
        // Besides `nop`, what writes to x0 would compress to a hint or to nothing valid.
        OP_IMM if bits == OP_IMM => Some(0x0001),
        SYSTEM if bits == SYSTEM | 1 << 20 => Some(0x9002),
        LOAD | OP_IMM | OP_IMM_32 | LUI | OP if rd == 0 => None,
        LOAD | LOAD_FP => access(opcode, funct3, rd, rs1, immediate),
        STORE | STORE_FP => access(opcode, funct3, rs2, rs1, immediate & !31 | rd as i32),
        OP_IMM if funct3 == 0 => add_immediate(rd, rs1, immediate),
        OP_IMM if rd == rs1 => match (funct3, immediate >> 6) {
            (1, 0) if immediate != 0 => Some(0x0002 | rd << 7 | six_bits(immediate)),
            (5, 0 | 0x10) if immediate & 63 != 0 => {
                Some(0x8001 | (immediate as u32 & 0x400) | popular(rd)? << 7 | six_bits(immediate))
            }
            (7, _) => Some(0x8801 | popular(rd)? << 7 | small(immediate)?),
            _ => None,
        },
        OP_IMM_32 if funct3 == 0 && rs1 == 0 => Some(0x4001 | rd << 7 | small(immediate)?),
        OP_IMM_32 if funct3 == 0 && rd == rs1 => Some(0x2001 | rd << 7 | small(immediate)?),
        LUI if rd != SP && bits >> 12 != 0 => Some(0x6001 | rd << 7 | small(bits as i32 >> 12)?),
        OP | OP_32 => arithmetic((opcode, funct3, funct7), rd, rs1, rs2),
        JALR if immediate == 0 && rd <= 1 && rs1 != 0 => Some(0x8002 | rd << 12 | rs1 << 7),
        _ => None,
    };
    short.map(|short| short as u16)
}

fn six_bits(immediate: i32) -> u32 {
    scatter(immediate, 12, &[5]) | (immediate as u32 & 31) << 2
}

fn small(immediate: i32) -> Option<u32> {
    (-32..32).contains(&immediate).then(|| six_bits(immediate))
}

fn add_immediate(rd: u32, rs1: u32, immediate: i32) -> Option<u32> {
    if rs1 == 0 {
        Some(0x4001 | rd << 7 | small(immediate)?)
    } else if immediate == 0 {
        Some(0x8002 | rd << 7 | rs1 << 2)
    } else if rd == rs1 && small(immediate).is_some() {
        Some(0x0001 | rd << 7 | six_bits(immediate))
    } else if (rd, rs1) == (SP, SP) && (-512..512).contains(&immediate) && immediate % 16 == 0 {
        Some(0x6101 | scatter(immediate, 12, &[9]) | scatter(immediate, 6, &[4, 6, 8, 7, 5]))
    } else if rs1 == SP && immediate & !0x3fc == 0 {
        Some(scatter(immediate, 12, &[5, 4, 9, 8, 7, 6, 2, 3]) | popular(rd)? << 2)
    } else {
        None
    }
}

fn arithmetic(function: (u32, u32, u32), rd: u32, rs1: u32, rs2: u32) -> Option<u32> {
    let is_commutative = function.2 == 0;
    let other =
        |kept| if rs1 == kept { Some(rs2) } else { (is_commutative && rs2 == kept).then_some(rs1) };
    let operation = match function {
        (OP, 0, 0) => {
            return match other(0) {
                Some(0) => None,
                Some(moved) => Some(0x8002 | rd << 7 | moved << 2),
                None => Some(0x9002 | rd << 7 | other(rd)? << 2),
            };
        }
        (OP, 0, 0x20) => 0x8c01,
        (OP, 4, 0) => 0x8c21,
        (OP, 6, 0) => 0x8c41,
        (OP, 7, 0) => 0x8c61,
        (OP_32, 0, 0x20) => 0x9c01,
        (OP_32, 0, 0) => 0x9c21,
        _ => return None,
    };
    Some(operation | popular(rd)? << 7 | popular(other(rd)?)? << 2)
}

fn access(opcode: u32, width: u32, data: u32, base: u32, offset: i32) -> Option<u32> {
    let is_store = matches!(opcode, STORE | STORE_FP);
    let kind = match (opcode, width) {
        (LOAD_FP | STORE_FP, 3) => 1,
        (LOAD | STORE, 2 | 3) => width,
        _ => return None,
    };
    let (function, is_word) = ((kind | u32::from(is_store) << 2) << 13, width == 2);
    if base != SP {
        let lower = scatter(offset, 6, if is_word { &[2, 6] } else { &[7, 6] });
        let fields =
            scatter(offset, 12, &[5, 4, 3]) | popular(base)? << 7 | lower | popular(data)? << 2;
        return (offset & !(31 << width) == 0).then_some(function | fields);
    }
    let order: &[u8] = if is_word { &[5, 4, 3, 2, 7, 6] } else { &[5, 4, 3, 8, 7, 6] };
    let fields = match is_store {
        true => scatter(offset, 12, order) | data << 2,
        false => scatter(offset, 12, &order[..1]) | data << 7 | scatter(offset, 6, &order[1..]),
    };
    (offset & !(63 << width) == 0).then_some(function | fields | 2)
}
