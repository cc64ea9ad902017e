//! Little-endian 64-bit Power, from POWER8, with the ELFv2 calling convention.
//!
//! Condition field 0 serves as the flags, and r0 is the encoders' own. A `f32` in a register is held
//! in the format of a `f64`. Every function has a global entry, which finds the TOC, and a local one.

mod convention;
mod encode;
mod frame;
mod inline;
mod link;
mod print;
mod sequences;
mod table;

pub use table::Opcode;

use crate::Class::{Float, Int};
use crate::{
    FrameRules, Link, Machine, ObjectFormat, ObjectRules, Register, RegisterSet, RelocationKind,
    Saving, WideFloat, word,
};

const R: [Register; 32] = Register::run(Register::int(0));
/// As the base of an address, and in a few other places, it reads as zero.
const SCRATCH: Register = R[0];
const SP: Register = R[1];
const TOC: Register = R[2];
const FP: Register = R[31];
/// The link register, which only the steps of a frame name.
const LR: Register = Register::int(32);

/// The back chain, the condition register, the link register and the TOC pointer.
const LINKAGE_AREA: u32 = 32;

const CALLER_SAVED: RegisterSet = RegisterSet::EMPTY.with(Int, 3..=12).with(Float, 0..=13);

pub(crate) static MACHINE: Machine = Machine {
    name: "powerpc64le",
    features: &[],
    cpus: &[("power8", 0)],
    host_features: || cfg!(all(target_arch = "powerpc64", target_endian = "little")).then_some(0),
    has_fast_unaligned_access: true,
    has_select: true,
    widens_singles: true,
    long_double: Some(WideFloat::DoubleDouble),
    vectors: None,

    caller_saved: CALLER_SAVED,
    callee_saved: RegisterSet::EMPTY.with(Int, 14..=31).with(Float, 14..=31),
    preferred: CALLER_SAVED,
    convention: convention::ELF_V2,
    frame: FrameRules {
        stack_pointer: SP,
        frame_pointer: FP,
        link: Link::SavedInCaller(LR, 16),
        saving: Saving::Store { reach: 4096 },
        chains_frames: false,
        linkage_area: LINKAGE_AREA,
        dwarf_number: |register| match register {
            LR => 65,
            _ => 32 * register.class() as u16 + u16::from(register.number()),
        },
        dwarf_return_address: 65,
        exception_registers: [R[3], R[4]],
        encode: frame::encode_step,
    },

    rows: table::ROWS,
    jump: Opcode::b.id(),
    tail_jump: Opcode::tail.id(),
    trap: Opcode::illegal.id(),
    word_extension: None,
    encoders: table::ENCODERS,
    encode_branch: |asm, branch, form, distance| {
        word::encode_branch(asm, (table::FORMATS, Opcode::b.id()), branch, form, distance);
    },
    encode_move: frame::encode_move,
    encode_padding: |asm, length| word::pad(asm, length, 0x6000_0000, 4),
    aligns_loops: false,
    print: print::print,
    syntax: &inline::SYNTAX,

    object: ObjectRules {
        format: ObjectFormat::Elf,
        function_alignment: 16,
        code_padding: 0,
        elf_flags: 2,
        local_entry: 8,
        preamble: |_| "\t.abiversion 2\n\t.machine power8\n".into(),
        attributes: None,
        absolute64: RelocationKind(38),
        absolute32: RelocationKind(1),
        relative32: RelocationKind(26),
        relative64: Some(RelocationKind(44)),
    },
    link: link::RULES,
};
