//! The steps of an ELFv2 frame, and the allocator's moves.
//!
//! The stack grows by a store of the back chain, which is also its probe.

use super::encode::{compute_address, load_constant};
use super::sequences::NOT_EQUAL;
use super::table::Opcode;
use super::{LR, R, SCRATCH, SP};
use crate::frame::encode_usual_step;
use crate::instruction::emit;
use crate::{Anchor, Assembler, FrameStep, Memory, Move, PROBE_INTERVAL};

const TOC_BASE: Anchor = Anchor::Linker(&".TOC.");

pub(super) fn encode_step(asm: &mut Assembler, step: FrameStep) {
    let above = |bytes: u32| Memory::at(SP, bytes as i32);
    match step {
        FrameStep::Enter => {
            emit!(asm, Opcode::entry_high, 0; Memory::anchored(TOC_BASE, 0));
            emit!(asm, Opcode::entry_low, 0; Memory::anchored(TOC_BASE, 4));
        }
        FrameStep::Save(LR, offset) => {
            emit!(asm, Opcode::mflr, 0; SCRATCH);
            emit!(asm, Opcode::std, 0; SCRATCH, above(offset));
        }
        FrameStep::Restore(LR, offset) => {
            emit!(asm, Opcode::ld, 0; SCRATCH, above(offset));
            emit!(asm, Opcode::mtlr, 0; SCRATCH);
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
        FrameStep::Return => emit!(asm, Opcode::blr, 0),
        _ => encode_usual_step(asm, step, compute_address),
    }
}

pub(super) fn encode_move(asm: &mut Assembler, wanted: Move) {
    match wanted {
        Move::Copy(to, from) => emit!(asm, to.by_class(Opcode::mr, Opcode::fmr), 0; to, from),
        Move::Load(to, from) => emit!(asm, to.by_class(Opcode::ld, Opcode::lfd), 0; to, from),
        Move::Store(from, to) => emit!(asm, from.by_class(Opcode::std, Opcode::stfd), 0; from, to),
    }
}
