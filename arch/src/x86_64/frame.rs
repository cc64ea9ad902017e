//! The steps of an x86-64 frame, and the allocator's moves.

use super::encode::NOT_EQUAL;
use super::table::Opcode;
use super::{R, RBP, RSP};
use crate::instruction::emit;
use crate::{Assembler, Class, FrameStep, Memory, Move, PROBE_INTERVAL, Register};

pub(super) fn dwarf_number(register: Register) -> u16 {
    const FIRST_EIGHT: [u16; 8] = [0, 2, 1, 3, 7, 6, 4, 5];
    match (register.class(), register.number()) {
        (Class::Int, number @ 0..8) => FIRST_EIGHT[usize::from(number)],
        (Class::Int, number) => number.into(),
        (Class::Float, number) => 17 + u16::from(number),
    }
}

pub(super) fn encode_step(asm: &mut Assembler, step: FrameStep) {
    match step {
        FrameStep::Enter => {}
        FrameStep::Push(register, _) => emit!(asm, Opcode::push, 0; register),
        FrameStep::Pop(register, _) => emit!(asm, Opcode::pop, 0; register),
        FrameStep::Save(register, offset) => {
            encode_move(asm, Move::Store(register, Memory::at(RSP, offset as i32)));
        }
        FrameStep::Restore(register, offset) => {
            encode_move(asm, Move::Load(register, Memory::at(RSP, offset as i32)));
        }
        FrameStep::Grow { bytes, .. } => emit!(asm, Opcode::sub_ri, 64; RSP, i64::from(bytes)),
        FrameStep::Probe => probe(asm),
        FrameStep::ProbeLoop(pages) => {
            // No argument is passed in r11.
            let left = R[11];
            emit!(asm, Opcode::mov_ri, 32; left, i64::from(pages));
            let next = asm.label_here();
            emit!(asm, Opcode::sub_ri, 64; RSP, i64::from(PROBE_INTERVAL));
            probe(asm);
            emit!(asm, Opcode::sub_ri, 32; left, 1);
            emit!(asm, Opcode::jcc, 0; NOT_EQUAL, next);
        }
        FrameStep::Shrink(bytes) => emit!(asm, Opcode::add_ri, 64; RSP, i64::from(bytes)),
        FrameStep::SetFramePointer(above) => {
            emit!(asm, Opcode::sum, 64; RBP, Memory::at(RSP, above as i32));
        }
        FrameStep::ResetStackPointer(below) => {
            emit!(asm, Opcode::sum, 64; RSP, Memory::at(RBP, -(below as i32)));
        }
        FrameStep::Return => emit!(asm, Opcode::ret, 0),
    }
}

pub(super) fn encode_move(asm: &mut Assembler, wanted: Move) {
    let (Move::Copy(register, _) | Move::Load(register, _) | Move::Store(register, _)) = wanted;
    match (wanted, register.class()) {
        (Move::Copy(to, from), Class::Int) => emit!(asm, Opcode::mov, 64; to, from),
        (Move::Copy(to, from), Class::Float) => emit!(asm, Opcode::movaps, 0; to, from),
        (Move::Load(to, from), Class::Int) => emit!(asm, Opcode::mov_rm, 64; to, from),
        (Move::Load(to, from), Class::Float) => emit!(asm, Opcode::movs_rm, 64; to, from),
        (Move::Store(from, to), Class::Int) => emit!(asm, Opcode::mov_mr, 64; to, from),
        (Move::Store(from, to), Class::Float) => emit!(asm, Opcode::movs_mr, 64; to, from),
    }
}

fn probe(asm: &mut Assembler) {
    emit!(asm, Opcode::or_mi, 32; Memory::at(RSP, 0), 0);
}
