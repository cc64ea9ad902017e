//! RISC-V's branches, each of which has several lengths.
//!
//! A jump is compressed, a `jal`, or an `auipc` and a `jalr`. A conditional branch that cannot reach
//! becomes its opposite over one of the longer two.

use super::compress::{popular, scatter};
use super::encode::{AUIPC, I_IMM, JALR, RD, RS1, RS2, U_IMM, number, split};
use super::table::Opcode;
use super::{SCRATCH, ZERO};
use crate::word::opposite;
use crate::{Assembler, Instruction, Reach};

const JUMP_FORMS: &[Reach] = &[Reach::new(2, 12, 0), Reach::new(4, 21, 0), Reach::new(8, 31, 0)];
const BRANCH_FORMS: &[Reach] = &[Reach::new(4, 13, 0), Reach::new(8, 21, 4), Reach::new(12, 31, 4)];
const COMPRESSIBLE_FORMS: &[Reach] =
    &[Reach::new(2, 9, 0), Reach::new(4, 13, 0), Reach::new(6, 21, 2), Reach::new(10, 31, 2)];

pub(super) fn leave_hole(asm: &mut Assembler, branch: Instruction, _: [u32; 2]) {
    asm.branch(branch, forms(branch));
}

fn forms(branch: Instruction) -> &'static [Reach] {
    match branch.operands.len() {
        1 => JUMP_FORMS,
        _ if tested_for_zero(branch).is_some() => COMPRESSIBLE_FORMS,
        _ => BRANCH_FORMS,
    }
}

/// The short number of the register that a branch tests for zero, if it can be compressed.
fn tested_for_zero(branch: Instruction) -> Option<u32> {
    popular(branch.register(1).number().into())
        .filter(|_| branch.immediate(0) < 2 && branch.register(2) == ZERO)
}

pub(super) fn encode_branch(asm: &mut Assembler, branch: Instruction, form: usize, distance: i32) {
    let (forms, label) = (forms(branch), &branch.operands[branch.operands.len() - 1..]);
    let (length, shortest) = (forms[form].bytes, forms[0].bytes);
    let jump = |row: Opcode| Instruction { row: row.id(), size: 0, operands: label };
    let jump_length = match branch.operands.len() {
        1 => length,
        _ if length <= 4 => return encode_conditional(asm, branch, length, distance),
        _ => {
            let skip = Instruction { operands: &opposite(branch, length.into()), ..branch };
            encode_conditional(asm, skip, shortest, length.into());
            length - shortest
        }
    };
    let distance = distance - i32::from(length - jump_length);
    asm.begin(jump(if jump_length == 8 { Opcode::j_far } else { Opcode::j }));
    let bits = match jump_length {
        2 => (0xa001 | scatter(distance, 12, &[11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5])).into(),
        4 => {
            let order = [20, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 11, 19, 18, 17, 16, 15, 14, 13, 12];
            (0x6f | scatter(distance, 31, &order)).into()
        }
        _ => {
            let (upper, lower) = split(distance.into());
            let second = JALR | number(RS1, SCRATCH) | I_IMM(lower, 0);
            u64::from(AUIPC | number(RD, SCRATCH) | U_IMM(upper, 0)) | u64::from(second) << 32
        }
    };
    asm.bytes(bits, jump_length.into());
}

fn encode_conditional(asm: &mut Assembler, branch: Instruction, length: u8, distance: i32) {
    // The conditions are numbered without the gap that `funct3` has after equal and unequal.
    let condition = branch.immediate(0) as u32;
    let funct3 = if condition < 2 { condition } else { condition + 2 };
    let bits = match tested_for_zero(branch).filter(|_| length == 2) {
        Some(register) => {
            let offset = scatter(distance, 12, &[8, 4, 3]) | scatter(distance, 6, &[7, 6, 2, 1, 5]);
            0xc001 | funct3 << 13 | register << 7 | offset
        }
        None => {
            let offset = scatter(distance, 31, &[12, 10, 9, 8, 7, 6, 5])
                | scatter(distance, 11, &[4, 3, 2, 1, 11]);
            0x63 | funct3 << 12
                | number(RS1, branch.register(1))
                | number(RS2, branch.register(2))
                | offset
        }
    };
    asm.begin(branch);
    asm.bytes(bits.into(), length.into());
}
