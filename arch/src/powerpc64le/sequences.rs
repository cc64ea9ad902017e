//! The Power rows that become several instructions once their registers are known.

use super::table::Opcode;
use super::{R, SCRATCH, SP, TOC};
use crate::instruction::emit;
use crate::{Anchor, Assembler, Instruction, Memory, RelocationKind};

pub(super) const NOT_EQUAL: i64 = 5;
/// Where in its frame a caller's TOC pointer is kept.
const TOC_SAVE: Memory = Memory::at(SP, 24);

/// `isel` tests only for a set bit, so the opposite test swaps its inputs.
pub(super) fn select(asm: &mut Assembler, select: Instruction) {
    let code = select.immediate(3);
    let (if_set, if_clear) = if code & 1 == 0 { (1, 2) } else { (2, 1) };
    emit!(asm, Opcode::isel, 0; select.register(0), select.register(if_set), select.register(if_clear), code >> 1);
}

/// A condition as 0 or 1. As the first input of `isel`, r0 reads as zero whatever it holds.
pub(super) fn set(asm: &mut Assembler, set: Instruction) {
    let (to, code) = (set.register(0), set.immediate(1));
    emit!(asm, Opcode::li, 0; to, 1);
    if code & 1 == 0 {
        emit!(asm, Opcode::li, 0; SCRATCH, 0);
    }
    emit!(asm, Opcode::select, 0; to, to, SCRATCH, code);
}

/// A conditional move of a float, which has to be a branch.
pub(super) fn float_move_if(asm: &mut Assembler, select: Instruction) {
    let done = asm.new_label();
    emit!(asm, Opcode::bc, 0; select.immediate(1) ^ 1, done);
    emit!(asm, Opcode::fmr, 0; select.register(0), select.register(2));
    asm.bind(done);
}

/// An atomic update that yields the old value. Without an operation it is a swap.
pub(super) fn fetch(asm: &mut Assembler, update: Instruction, operation: Option<Opcode>) {
    let (size, old, address) = (update.size, update.register(0), update.register(1));
    let mut new = update.register(2);
    let retry = asm.label_here();
    emit!(asm, Opcode::larx, size; old, address);
    if let Some(operation) = operation {
        emit!(asm, operation, 0; SCRATCH, old, new);
        new = SCRATCH;
    }
    emit!(asm, Opcode::stcx, size; new, address);
    emit!(asm, Opcode::bc, 0; NOT_EQUAL, retry);
}

/// A narrow expected value must be zero-extended, as what is loaded is.
pub(super) fn compare_swap(asm: &mut Assembler, swap: Instruction) {
    let (size, old, address) = (swap.size, swap.register(0), swap.register(1));
    let (retry, done) = (asm.label_here(), asm.new_label());
    emit!(asm, Opcode::larx, size; old, address);
    emit!(asm, Opcode::cmp, size.max(32); old, swap.register(2));
    emit!(asm, Opcode::bc, 0; NOT_EQUAL, done);
    emit!(asm, Opcode::stcx, size; swap.register(3), address);
    emit!(asm, Opcode::bc, 0; NOT_EQUAL, retry);
    asm.bind(done);
}

/// Reaches a symbol, or its entry in the GOT, from the TOC pointer.
pub(super) fn from_toc(asm: &mut Assembler, pair: Instruction, high: Opcode, low: Opcode) {
    let (to, symbol) = (pair.register(0), pair.memory(1));
    emit!(asm, high, 0; to, TOC, symbol);
    emit!(asm, low, 0; to, to, symbol);
}

/// The general-dynamic sequence, which linkers rewrite.
pub(super) fn thread_address(asm: &mut Assembler, get: Instruction) {
    debug_assert_eq!(get.register(0), R[3]);
    from_toc(asm, get, Opcode::tlsgd_high, Opcode::tlsgd_low);
    emit!(asm, Opcode::tlsgd_call, 0; get.memory(1), get.immediate(2));
    emit!(asm, Opcode::nop, 0);
}

/// A `bl` with two relocations: one that names what it is called for, and one for the callee.
pub(super) fn marked_call(asm: &mut Assembler, call: Instruction, [marker, callee]: [u32; 2]) {
    asm.begin(call);
    asm.relocate(RelocationKind(marker), call.memory(0).anchor(), 0);
    asm.relocate(RelocationKind(callee), Anchor::Symbol(call.immediate(1) as u32), 0);
    asm.bytes(0x4800_0001, 4);
}

pub(super) fn through_counter(asm: &mut Assembler, branch: Instruction, then: Opcode) {
    emit!(asm, Opcode::mtctr, 0; branch.register(0));
    emit!(asm, then, 0);
}

pub(super) fn call_any_address(asm: &mut Assembler, call: Instruction) {
    emit!(asm, Opcode::std, 0; TOC, TOC_SAVE);
    through_counter(asm, call, Opcode::bctrl);
    emit!(asm, Opcode::ld, 0; TOC, TOC_SAVE);
}

/// If the linker adds a stub, that saves the TOC pointer and the `nop` becomes its reload.
pub(super) fn call_any_symbol(asm: &mut Assembler, call: Instruction) {
    emit!(asm, Opcode::bl, 0; call.memory(0));
    emit!(asm, Opcode::nop, 0);
}

/// The vector register that passes no argument, and so is free.
const SPARE_VECTOR: i64 = 0;

/// The vector register that the half of this number belongs to, and whether it is the high one.
fn vector_of(half: i64) -> (i64, bool) {
    (2 + half / 2, half % 2 == 1)
}

/// A move from an integer register reaches only the high half, where the low one waits for its twin.
pub(super) fn send_half(asm: &mut Assembler, send: Instruction) {
    let (vector, is_high) = vector_of(send.immediate(0));
    emit!(asm, Opcode::mtvrd, 0; if is_high { SPARE_VECTOR } else { vector }, send.register(1));
    if is_high {
        emit!(asm, Opcode::vjoin, 0; vector, SPARE_VECTOR, vector);
    }
}

pub(super) fn receive_half(asm: &mut Assembler, receive: Instruction) {
    let (vector, is_high) = vector_of(receive.immediate(1));
    if !is_high {
        emit!(asm, Opcode::vswap, 0; SPARE_VECTOR, vector);
    }
    emit!(asm, Opcode::mfvrd, 0; receive.register(0), if is_high { vector } else { SPARE_VECTOR });
}
