//! The RISC-V rows that become several instructions once their registers are known.

use super::frame::encode_move;
use super::table::Opcode;
use super::{SCRATCH, ZERO};
use crate::instruction::emit;
use crate::{Anchor, Assembler, Instruction, Memory, Move};

pub(super) const NOT_EQUAL: i64 = 1;

/// Extends the low `bits` bits, by shifting them to the top and back.
pub(super) fn extend(asm: &mut Assembler, extension: Instruction, bits: i64, back: Opcode) {
    let to = extension.register(0);
    emit!(asm, Opcode::slli, 64; to, extension.register(1), 64 - bits);
    emit!(asm, back, 64; to, to, 64 - bits);
}

/// A conditional move, which has to be a branch.
pub(super) fn move_if(asm: &mut Assembler, select: Instruction) {
    let done = asm.new_label();
    emit!(asm, Opcode::branch, 0; select.immediate(1) ^ 1, select.register(2), select.register(3), done);
    encode_move(asm, Move::Copy(select.register(0), select.register(4)));
    asm.bind(done);
}

/// An expected word must be sign-extended, as what is loaded is.
pub(super) fn compare_swap(asm: &mut Assembler, swap: Instruction) {
    let (size, old, address) = (swap.size, swap.register(0), swap.register(1));
    let (retry, done) = (asm.label_here(), asm.new_label());
    emit!(asm, Opcode::lr, size; old, address);
    emit!(asm, Opcode::branch, 0; NOT_EQUAL, old, swap.register(2), done);
    emit!(asm, Opcode::sc, size; SCRATCH, address, swap.register(3));
    emit!(asm, Opcode::branch, 0; NOT_EQUAL, SCRATCH, ZERO, retry);
    asm.bind(done);
}

/// Replaces or adds to the masked bits of a word, and yields the old word. The inputs are its address,
/// the mask, the value and, if there is a fourth, what those bits must hold first.
pub(super) fn masked(asm: &mut Assembler, update: Instruction, adds: bool) {
    let (old, address, mask) = (update.register(0), update.register(1), update.register(2));
    let masked_difference = |asm: &mut Assembler, other| {
        emit!(asm, Opcode::xor, 0; SCRATCH, old, other);
        emit!(asm, Opcode::and, 0; SCRATCH, SCRATCH, mask);
    };
    let (retry, done) = (asm.label_here(), asm.new_label());
    emit!(asm, Opcode::lr, 32; old, address);
    if update.operands.len() > 4 {
        masked_difference(asm, update.register(4));
        emit!(asm, Opcode::branch, 0; NOT_EQUAL, SCRATCH, ZERO, done);
    }
    if adds {
        emit!(asm, Opcode::add, 64; SCRATCH, old, update.register(3));
    }
    masked_difference(asm, if adds { SCRATCH } else { update.register(3) });
    emit!(asm, Opcode::xor, 0; SCRATCH, SCRATCH, old);
    emit!(asm, Opcode::sc, 32; SCRATCH, address, SCRATCH);
    emit!(asm, Opcode::branch, 0; NOT_EQUAL, SCRATCH, ZERO, retry);
    asm.bind(done);
}

/// The general-dynamic sequence.
pub(super) fn thread_address(asm: &mut Assembler, get: Instruction) {
    emit!(asm, Opcode::tls_index, 0; get.register(0), get.memory(1));
    emit!(asm, Opcode::call, 0; Memory::anchored(Anchor::Symbol(get.immediate(2) as u32), 0));
}

/// Sixteen zero bits are no instruction.
pub(super) fn illegal(asm: &mut Assembler, instruction: Instruction, _: [u32; 2]) {
    asm.begin(instruction);
    asm.bytes(0, 2);
}
