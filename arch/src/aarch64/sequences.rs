//! The arm64 rows that become several instructions once their registers are known.

use super::table::Opcode;
use super::{SCRATCH, X};
use crate::instruction::emit;
use crate::{Assembler, Instruction, Memory};

pub(super) const NONZERO: i64 = 1;
const NOT_EQUAL: i64 = 1;

/// Finds a symbol's page, and then what lies in it.
pub(super) fn paged(asm: &mut Assembler, pair: Instruction, page: Opcode, within: Opcode) {
    let (to, symbol) = (pair.register(0), pair.memory(1));
    emit!(asm, page, 64; to, symbol);
    emit!(asm, within, 64; to, to, symbol);
}

/// Asks the dynamic linker for a symbol's offset from the thread pointer.
pub(super) fn descriptor_call(asm: &mut Assembler, call: Instruction) {
    for step in [Opcode::adrp_desc, Opcode::ldr_desc, Opcode::add_desc, Opcode::call_desc] {
        emit!(asm, step, 0; call.memory(1));
    }
}

/// On macOS a thread-local symbol is a descriptor, whose first word is a function that finds the copy.
pub(super) fn apple_descriptor_call(asm: &mut Assembler, call: Instruction) {
    emit!(asm, Opcode::got_tprel, 64; X[0], call.memory(1));
    emit!(asm, Opcode::ldrx, 0; X[1], Memory::at(X[0], 0));
    emit!(asm, Opcode::blr, 64; X[1]);
}

/// An atomic update that yields the old value. Without an operation it is a swap.
pub(super) fn fetch(asm: &mut Assembler, update: Instruction, operation: Option<Opcode>) {
    let (size, old, address) = (update.size, update.register(0), update.register(1));
    let mut new = update.register(2);
    let retry = asm.label_here();
    emit!(asm, Opcode::ldaxr, size; old, address);
    if let Some(operation) = operation {
        emit!(asm, operation, size.max(32); update.register(3), old, new, 0);
        new = update.register(3);
    }
    emit!(asm, Opcode::stlxr, size; SCRATCH, new, address);
    emit!(asm, Opcode::cb, 32; NONZERO, SCRATCH, retry);
}

pub(super) fn compare_swap(asm: &mut Assembler, swap: Instruction) {
    let (size, old, address) = (swap.size, swap.register(0), swap.register(1));
    let zero_extension = i64::from(size.ilog2() - 3) << 3;
    let (retry, done) = (asm.label_here(), asm.new_label());
    emit!(asm, Opcode::ldaxr, size; old, address);
    emit!(asm, Opcode::cmp_x, size.max(32); old, swap.register(2), zero_extension);
    emit!(asm, Opcode::b_if, 0; NOT_EQUAL, done);
    emit!(asm, Opcode::stlxr, size; SCRATCH, swap.register(3), address);
    emit!(asm, Opcode::cb, 32; NONZERO, SCRATCH, retry);
    asm.bind(done);
}
