//! The rows that become other instructions once their registers are known, and the two whose
//! encodings no other shares.

use super::encode::{NOT_EQUAL, SIB, mod_rm};
use super::table::Opcode;
use super::{RAX, RDI, TPOFF32, XMM};
use crate::instruction::emit;
use crate::{Anchor, Assembler, Base, Instruction, Memory, ObjectFormat, Operand, Register};

/// The register for sixteen bytes at once: the last that a function need not preserve.
pub(super) fn vector(asm: &Assembler) -> Register {
    XMM[if asm.machine().object.format == ObjectFormat::Coff { 5 } else { 15 }]
}

/// A call whose result fills xmm0. The allocator gets the upper half in xmm1.
pub(super) fn call_and_split(asm: &mut Assembler, call: Instruction, plain: Opcode) {
    asm.emit(Instruction { row: plain.id(), ..call });
    emit!(asm, Opcode::movhlps, 0; XMM[1], XMM[0]);
}

/// Computes an address, with `add` where the result's register is one of the two terms.
pub(super) fn sum(asm: &mut Assembler, sum: Instruction) {
    let (size, result, terms) = (sum.size, sum.register(0), sum.memory(1));
    match (terms.base, terms.index, terms.scale, i64::from(terms.displacement)) {
        (Base::Register(base), None, _, 0) => emit!(asm, Opcode::mov, size; result, base),
        (Base::Register(base), None, _, constant) if base == result => {
            emit!(asm, Opcode::add_ri, size; result, constant);
        }
        (Base::Register(base), Some(index), 0, 0) if base == result || index == result => {
            emit!(asm, Opcode::add, size; result, if base == result { index } else { base });
        }
        _ => emit!(asm, Opcode::lea, size; result, terms),
    }
}

/// Sets the flags as a comparison with 0 does. A register has a shorter way.
pub(super) fn compare_with_zero(asm: &mut Assembler, compare: Instruction) {
    match compare.operands[0] {
        Operand::Register(own) => emit!(asm, Opcode::test, compare.size; own, own),
        spill => emit!(asm, Opcode::cmp_ri, compare.size; spill, 0),
    }
}

/// A conditional move of a float, which has to be a branch.
pub(super) fn float_move_if(asm: &mut Assembler, select: Instruction) {
    let done = asm.new_label();
    emit!(asm, Opcode::jcc, 0; select.immediate(1) ^ 1, done);
    emit!(asm, Opcode::movaps, 0; select.register(0), select.register(2));
    asm.bind(done);
}

/// An atomic update that yields the old value, as a loop round `cmpxchg`.
pub(super) fn fetch(asm: &mut Assembler, update: Instruction, operation: Opcode) {
    let (size, word) = (update.size, update.size.max(32));
    let (address, new) = (Memory::at(update.register(1), 0), update.register(3));
    let load = match size {
        8 => Opcode::movzx8_rm,
        16 => Opcode::movzx16_rm,
        _ => Opcode::mov_rm,
    };
    emit!(asm, load, word; RAX, address);
    let retry = asm.label_here();
    emit!(asm, Opcode::mov, word; new, RAX);
    emit!(asm, operation, word; new, update.register(2));
    emit!(asm, Opcode::cmpxchg, size; RAX, address, new);
    emit!(asm, Opcode::jcc, 0; NOT_EQUAL, retry);
}

/// The general-dynamic sequence. Linkers rewrite it, so its padding prefixes are required.
pub(super) fn thread_address(asm: &mut Assembler, get: Instruction) {
    let routine = Memory::anchored(Anchor::Symbol(get.immediate(2) as u32), 0);
    emit!(asm, Opcode::tls_lea, 64; RDI, get.memory(1));
    emit!(asm, Opcode::tls_call, 0; routine);
}

/// On macOS a thread-local symbol is a descriptor, whose first word is a function that finds the copy.
pub(super) fn descriptor_call(asm: &mut Assembler, get: Instruction) {
    emit!(asm, Opcode::got_tpoff, 64; RDI, get.memory(1));
    emit!(asm, Opcode::mov_rm, 64; RAX, Memory::at(RDI, 0));
    emit!(asm, Opcode::call_r, 0; RAX);
}

/// On Windows a thread has an array with the address of its data for each executable and library.
pub(super) fn thread_block(asm: &mut Assembler, get: Instruction) {
    let (block, index) = (get.register(0), get.register(1));
    emit!(asm, Opcode::mov_rm, 32; index, Memory::anchored(Anchor::Linker(&"_tls_index"), 0));
    emit!(asm, Opcode::tls_array, 64; block);
    emit!(asm, Opcode::mov_rm, 64; block, Memory { index: Some(index), scale: 3, ..Memory::at(block, 0) });
}

/// A load from the segment that has this prefix. The first word of `fs` is its own address.
pub(super) fn segment_load(asm: &mut Assembler, load: Instruction, prefix: u8, offset: u64) {
    const NO_BASE: u8 = 5;
    let result = load.register(0).number();
    let rex = 0x48 | (result >> 3) << 2;
    for byte in [prefix, rex, 0x8b, mod_rm(0, result, SIB), mod_rm(0, SIB, NO_BASE)] {
        asm.byte(byte);
    }
    asm.bytes(offset, 4);
}

/// A `lea` whose displacement is a symbol's offset from the thread pointer.
pub(super) fn thread_offset(asm: &mut Assembler, lea: Instruction) {
    let (result, base, symbol) =
        (lea.register(0).number(), lea.register(1).number(), lea.memory(2));
    for byte in [0x48 | (result >> 3) << 2 | base >> 3, 0x8d, mod_rm(2, result, base)] {
        asm.byte(byte);
    }
    if base & 7 == SIB {
        asm.byte(mod_rm(0, SIB, base));
    }
    asm.relocate(TPOFF32, symbol.anchor(), symbol.displacement.into());
    asm.bytes(0, 4);
}

pub(super) fn pad(asm: &mut Assembler, length: usize) {
    const LONGEST: usize = 10;
    (0..length).step_by(LONGEST).for_each(|done| long_nop(asm, LONGEST.min(length - done)));
}

/// One `nop` of this length. Its address is as long as need be, and prefixes make up the rest.
fn long_nop(asm: &mut Assembler, length: usize) {
    const FORMS: [&[u8]; 7] = [
        &[],
        &[0x90],
        &[0x0f, 0x1f, 0x00],
        &[0x0f, 0x1f, 0x40, 0],
        &[0x0f, 0x1f, 0x44, 0, 0],
        &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
        &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    ];
    let form = FORMS[FORMS.partition_point(|form| form.len() <= length) - 1];
    let prefixes = std::iter::repeat_n(&0x66, length - form.len());
    prefixes.chain(form).for_each(|&byte| asm.byte(byte));
}
