//! The steps of an x86-64 frame, and the allocator's moves.

use super::encode::{GREATER, NOT_EQUAL};
use super::table::Opcode;
use super::{R, RSP, XMM};
use crate::frame::encode_usual_step;
use crate::instruction::emit;
use crate::{Assembler, Class, FrameStep, Memory, Move, PROBE_INTERVAL, Register};

/// No argument is passed in it.
const SPARE: Register = R[11];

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
        FrameStep::Push(register, _) => emit!(asm, Opcode::push, 0; register),
        FrameStep::Pop(register, _) => emit!(asm, Opcode::pop, 0; register),
        // Only Windows has these saved, and it keeps all their bits.
        FrameStep::Save(register, offset) if register.class() == Class::Float => {
            emit!(asm, Opcode::movups_mr, 0; Memory::at(RSP, offset as i32), register);
        }
        FrameStep::Restore(register, offset) if register.class() == Class::Float => {
            emit!(asm, Opcode::movups_rm, 0; register, Memory::at(RSP, offset as i32));
        }
        FrameStep::Grow { bytes, .. } => emit!(asm, Opcode::sub_ri, 64; RSP, i64::from(bytes)),
        FrameStep::Probe => probe(asm),
        FrameStep::ProbeLoop(pages) => {
            let left = SPARE;
            emit!(asm, Opcode::mov_ri, 32; left, i64::from(pages));
            let next = asm.label_here();
            emit!(asm, Opcode::sub_ri, 64; RSP, i64::from(PROBE_INTERVAL));
            probe(asm);
            emit!(asm, Opcode::sub_ri, 32; left, 1);
            emit!(asm, Opcode::jcc, 0; NOT_EQUAL, next);
        }
        FrameStep::ProbeAhead(bytes) => probe_ahead(asm, bytes),
        FrameStep::JoinResult => emit!(asm, Opcode::movlhps, 0; XMM[0], XMM[1]),
        FrameStep::Return => emit!(asm, Opcode::ret, 0),
        _ => encode_usual_step(asm, step, |asm, to, sum| emit!(asm, Opcode::sum, 64; to, sum)),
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

pub(super) fn encode_vector_move(asm: &mut Assembler, wanted: Move) {
    match wanted {
        Move::Copy(to, from) => emit!(asm, Opcode::movaps, 0; to, from),
        Move::Load(to, from) => emit!(asm, Opcode::movups_rm, 0; to, from),
        Move::Store(from, to) => emit!(asm, Opcode::movups_mr, 0; to, from),
    }
}

fn probe(asm: &mut Assembler) {
    emit!(asm, Opcode::or_mi, 32; Memory::at(RSP, 0), 0);
}

fn probe_ahead(asm: &mut Assembler, bytes: u32) {
    if bytes > PROBE_INTERVAL {
        emit!(asm, Opcode::zero, 32; SPARE);
        let next = asm.label_here();
        emit!(asm, Opcode::sub_ri, 64; SPARE, i64::from(PROBE_INTERVAL));
        emit!(asm, Opcode::test_mi, 8; Memory { index: Some(SPARE), ..Memory::at(RSP, 0) }, 0);
        emit!(asm, Opcode::cmp_ri, 64; SPARE, -i64::from(bytes - PROBE_INTERVAL));
        emit!(asm, Opcode::jcc, 0; GREATER, next);
    }
    emit!(asm, Opcode::test_mi, 8; Memory::at(RSP, -(bytes as i32)), 0);
}
