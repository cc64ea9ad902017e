//! The steps of an ELFv2 frame, and the allocator's moves.
//!
//! The stack grows by a store of the back chain, which is also its probe.

use super::encode::{compute_address, load_constant};
use super::sequences::NOT_EQUAL;
use super::table::Opcode;
use super::{FP, LR, R, SCRATCH, SP};
use crate::instruction::emit;
use crate::{Anchor, Assembler, Class, FrameStep, Memory, Move, PROBE_INTERVAL, Register};

const TOC_BASE: Anchor = Anchor::Linker(&".TOC.");

pub(super) fn encode_step(asm: &mut Assembler, step: FrameStep) {
    let above = |bytes: u32| Memory::at(SP, bytes as i32);
    match step {
        FrameStep::Enter => {
            emit!(asm, Opcode::entry_high, 0; Memory::anchored(TOC_BASE, 0));
            emit!(asm, Opcode::entry_low, 0; Memory::anchored(TOC_BASE, 4));
        }
        FrameStep::Push(..) | FrameStep::Pop(..) => unreachable!("this machine saves by storing"),
        FrameStep::Save(LR, offset) => {
            emit!(asm, Opcode::mflr, 0; SCRATCH);
            emit!(asm, Opcode::std, 0; SCRATCH, above(offset));
        }
        FrameStep::Restore(LR, offset) => {
            emit!(asm, Opcode::ld, 0; SCRATCH, above(offset));
            emit!(asm, Opcode::mtlr, 0; SCRATCH);
        }
        FrameStep::Save(register, offset) => encode_move(asm, Move::Store(register, above(offset))),
        FrameStep::Restore(register, offset) => {
            encode_move(asm, Move::Load(register, above(offset)))
        }
        FrameStep::Grow { bytes, is_first: true } => {
            emit!(asm, Opcode::stdu, 0; SP, -i64::from(bytes))
        }
        FrameStep::Grow { bytes, is_first: false } => {
            emit!(asm, Opcode::ld, 0; SCRATCH, above(0));
            emit!(asm, Opcode::stdu, 0; SCRATCH, -i64::from(bytes));
        }
        FrameStep::Probe => {}
        FrameStep::ProbeLoop(pages) => {
            // No argument is passed in r11.
            let left = R[11];
            load_constant(asm, left, pages.into());
            let next = asm.label_here();
            encode_step(asm, FrameStep::Grow { bytes: PROBE_INTERVAL, is_first: false });
            emit!(asm, Opcode::addi, 0; left, left, -1);
            emit!(asm, Opcode::cmpi, 64; left, 0);
            emit!(asm, Opcode::bc, 0; NOT_EQUAL, next);
        }
        FrameStep::Shrink(bytes) => compute_address(asm, SP, above(bytes)),
        FrameStep::SetFramePointer(bytes) => compute_address(asm, FP, above(bytes)),
        FrameStep::ResetStackPointer(below) => {
            compute_address(asm, SP, Memory::at(FP, -(below as i32)))
        }
        FrameStep::Return => emit!(asm, Opcode::blr, 0),
    }
}

pub(super) fn encode_move(asm: &mut Assembler, wanted: Move) {
    let by_class =
        |register: Register, int, float| if register.class() == Class::Int { int } else { float };
    match wanted {
        Move::Copy(to, from) => emit!(asm, by_class(to, Opcode::mr, Opcode::fmr), 0; to, from),
        Move::Load(to, from) => emit!(asm, by_class(to, Opcode::ld, Opcode::lfd), 0; to, from),
        Move::Store(from, to) => emit!(asm, by_class(from, Opcode::std, Opcode::stfd), 0; from, to),
    }
}
