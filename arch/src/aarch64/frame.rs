//! The steps of an arm64 frame, and the allocator's moves.

use super::encode::compute_address;
use super::sequences::NONZERO;
use super::table::Opcode;
use super::{FP, SCRATCH, SP};
use crate::instruction::emit;
use crate::{Assembler, Class, FrameStep, Memory, Move, PROBE_INTERVAL, Register};

fn by_class(register: Register, int: Opcode, float: Opcode) -> Opcode {
    if register.class() == Class::Int { int } else { float }
}

pub(super) fn encode_step(asm: &mut Assembler, step: FrameStep) {
    let above = |bytes: u32| Memory::at(SP, bytes as i32);
    match step {
        FrameStep::Enter => {}
        FrameStep::Push(only, None) => {
            emit!(asm, by_class(only, Opcode::push, Opcode::fpush), 64; only)
        }
        FrameStep::Pop(only, None) => {
            emit!(asm, by_class(only, Opcode::pop, Opcode::fpop), 64; only)
        }
        FrameStep::Push(first, Some(second)) => {
            emit!(asm, by_class(first, Opcode::push_pair, Opcode::fpush_pair), 64; first, second);
        }
        FrameStep::Pop(first, Some(second)) => {
            emit!(asm, by_class(first, Opcode::pop_pair, Opcode::fpop_pair), 64; first, second);
        }
        FrameStep::Save(register, offset) => encode_move(asm, Move::Store(register, above(offset))),
        FrameStep::Restore(register, offset) => {
            encode_move(asm, Move::Load(register, above(offset)))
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
        FrameStep::Shrink(bytes) => compute_address(asm, SP, above(bytes)),
        FrameStep::SetFramePointer(bytes) => compute_address(asm, FP, above(bytes)),
        FrameStep::ResetStackPointer(below) => {
            compute_address(asm, SP, Memory::at(FP, -(below as i32)))
        }
        FrameStep::Return => emit!(asm, Opcode::ret, 0),
    }
}

pub(super) fn encode_move(asm: &mut Assembler, wanted: Move) {
    match wanted {
        Move::Copy(to, from) => emit!(asm, by_class(to, Opcode::mov, Opcode::fmov), 64; to, from),
        Move::Load(to, from) => emit!(asm, by_class(to, Opcode::ldrx, Opcode::ldrd), 0; to, from),
        Move::Store(from, to) => {
            emit!(asm, by_class(from, Opcode::strx, Opcode::strd), 0; from, to)
        }
    }
}
