//! The steps of a RISC-V frame, and the allocator's moves.

use super::encode::{compute_address, load_constant};
use super::sequences::NOT_EQUAL;
use super::table::Opcode;
use super::{SCRATCH, SP, X, ZERO};
use crate::frame::encode_usual_step;
use crate::instruction::emit;
use crate::{Assembler, Class, FrameStep, Memory, Move, PROBE_INTERVAL};

pub(super) fn encode_step(asm: &mut Assembler, step: FrameStep) {
    match step {
        FrameStep::Grow { bytes, .. } => compute_address(asm, SP, Memory::at(SP, -(bytes as i32))),
        FrameStep::Probe => emit!(asm, Opcode::probe, 0),
        FrameStep::ProbeLoop(pages) => {
            // No argument is passed in t0.
            let left = X[5];
            load_constant(asm, left, pages.into());
            load_constant(asm, SCRATCH, PROBE_INTERVAL.into());
            let next = asm.label_here();
            emit!(asm, Opcode::grow, 0; SCRATCH);
            emit!(asm, Opcode::probe, 0);
            emit!(asm, Opcode::addi, 64; left, left, -1);
            emit!(asm, Opcode::branch, 0; NOT_EQUAL, left, ZERO, next);
        }
        FrameStep::Return => emit!(asm, Opcode::ret, 0),
        _ => encode_usual_step(asm, step, compute_address),
    }
}

pub(super) fn encode_move(asm: &mut Assembler, wanted: Move) {
    let (Move::Copy(register, _) | Move::Load(register, _) | Move::Store(register, _)) = wanted;
    match (wanted, register.class()) {
        (Move::Copy(to, from), Class::Int) => emit!(asm, Opcode::addi, 64; to, from, 0),
        (Move::Copy(to, from), Class::Float) => emit!(asm, Opcode::fmv, 64; to, from),
        (Move::Load(to, from), Class::Int) => emit!(asm, Opcode::ld, 0; to, from),
        (Move::Load(to, from), Class::Float) => emit!(asm, Opcode::fld, 0; to, from),
        (Move::Store(from, to), Class::Int) => emit!(asm, Opcode::sd, 0; from, to),
        (Move::Store(from, to), Class::Float) => emit!(asm, Opcode::fsd, 0; from, to),
    }
}
