//! The steps of an arm64 frame, and the allocator's moves.

use super::encode::compute_address;
use super::sequences::NONZERO;
use super::table::Opcode;
use super::{SCRATCH, SP};
use crate::frame::encode_usual_step;
use crate::instruction::emit;
use crate::{Assembler, FrameStep, Move, PROBE_INTERVAL};

pub(super) fn encode_step(asm: &mut Assembler, step: FrameStep) {
    match step {
        FrameStep::Push(only, None) => {
            emit!(asm, only.by_class(Opcode::push, Opcode::fpush), 64; only)
        }
        FrameStep::Pop(only, None) => {
            emit!(asm, only.by_class(Opcode::pop, Opcode::fpop), 64; only)
        }
        FrameStep::Push(first, Some(second)) => {
            emit!(asm, first.by_class(Opcode::push_pair, Opcode::fpush_pair), 64; first, second);
        }
        FrameStep::Pop(first, Some(second)) => {
            emit!(asm, first.by_class(Opcode::pop_pair, Opcode::fpop_pair), 64; first, second);
        }
        FrameStep::Grow { bytes, .. } => emit!(asm, Opcode::sub_i, 64; SP, SP, i64::from(bytes)),
        FrameStep::Probe => emit!(asm, Opcode::probe, 0),
        FrameStep::ProbeLoop(pages) => {
            emit!(asm, Opcode::mov_i, 32; SCRATCH, i64::from(pages));
            let next = asm.label_here();
            emit!(asm, Opcode::sub_i, 64; SP, SP, i64::from(PROBE_INTERVAL));
            emit!(asm, Opcode::probe, 0);
            emit!(asm, Opcode::sub_i, 32; SCRATCH, SCRATCH, 1);
            emit!(asm, Opcode::cb, 32; NONZERO, SCRATCH, next);
        }
        FrameStep::Return => emit!(asm, Opcode::ret, 0),
        _ => encode_usual_step(asm, step, compute_address),
    }
}

pub(super) fn encode_move(asm: &mut Assembler, wanted: Move) {
    match wanted {
        Move::Copy(to, from) => emit!(asm, to.by_class(Opcode::mov, Opcode::fmov), 64; to, from),
        Move::Load(to, from) => emit!(asm, to.by_class(Opcode::ldrx, Opcode::ldrd), 0; to, from),
        Move::Store(from, to) => {
            emit!(asm, from.by_class(Opcode::strx, Opcode::strd), 0; from, to)
        }
    }
}

pub(super) fn encode_vector_move(asm: &mut Assembler, wanted: Move) {
    match wanted {
        Move::Copy(to, from) => emit!(asm, Opcode::mov_v, 8; to, from),
        Move::Load(to, from) => emit!(asm, Opcode::ldrq, 0; to, from),
        Move::Store(from, to) => emit!(asm, Opcode::strq, 0; from, to),
    }
}
