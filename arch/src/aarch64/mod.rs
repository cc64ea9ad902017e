//! 64-bit Arm, from Armv8.0, with the AAPCS64 calling convention or Apple's variant of it.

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
    Saving, VectorRules, WideFloat, word,
};

const X: [Register; 31] = Register::run(Register::int(0));
/// The encoders' own.
const SCRATCH: Register = X[16];
/// For copying sixteen bytes at once, so that spills need not be that wide.
const VECTOR: Register = Register::float(31);
const FP: Register = X[29];
const SP: Register = Register::int(31);
/// It has the stack pointer's encoding, and the instruction decides which is meant.
const ZR: Register = Register::int(32);

/// Only inline assembly uses these features.
const LSE: u32 = 1;
const CRC: u32 = 2;

/// Without x18, which some systems keep for themselves.
const CALLER_SAVED: RegisterSet =
    RegisterSet::EMPTY.with(Int, 0..=15).with(Int, 17..=17).with(Float, 0..=7).with(Float, 16..=30);

pub(crate) static MACHINE: Machine = LINUX;

pub(crate) static MACOS: Machine = Machine {
    long_double: None,
    callee_saved: RegisterSet::EMPTY.with(Int, 19..=28).with(Float, 8..=15),
    convention: convention::APPLE,
    syntax: &inline::APPLE_SYNTAX,
    frame: FrameRules { chains_frames: true, ..LINUX.frame },
    object: ObjectRules { format: ObjectFormat::MachO, ..LINUX.object },
    ..LINUX
};

const LINUX: Machine = Machine {
    name: "aarch64",
    features: &["lse", "crc"],
    cpus: &[("armv8-a", 0)],
    host_features: || cfg!(target_arch = "aarch64").then_some(0),
    has_fast_unaligned_access: true,
    has_select: true,
    widens_singles: false,
    long_double: Some(WideFloat::Quad),
    vectors: Some(VectorRules {
        encode_move: frame::encode_vector_move,
        half_preserved: RegisterSet::EMPTY.with(Float, 8..=15),
    }),

    caller_saved: CALLER_SAVED,
    callee_saved: RegisterSet::EMPTY.with(Int, 19..=29).with(Float, 8..=15),
    preferred: CALLER_SAVED,
    convention: convention::AAPCS64,
    frame: FrameRules {
        stack_pointer: SP,
        frame_pointer: FP,
        link: Link::Register(X[30]),
        saving: Saving::PushPairs,
        chains_frames: false,
        linkage_area: 0,
        dwarf_number: |register| 64 * register.class() as u16 + u16::from(register.number()),
        dwarf_return_address: 30,
        exception_registers: [X[0], X[1]],
        encode: frame::encode_step,
    },

    rows: table::ROWS,
    jump: Opcode::b.id(),
    tail_jump: Opcode::tail.id(),
    trap: Opcode::udf.id(),
    word_extension: None,
    encoders: table::ENCODERS,
    encode_branch: |asm, branch, form, distance| {
        word::encode_branch(asm, (table::FORMATS, Opcode::b.id()), branch, form, distance);
    },
    encode_move: frame::encode_move,
    encode_padding: |asm, length| word::pad(asm, length, 0xd503_201f, 4),
    aligns_loops: false,
    print: print::print,
    syntax: &inline::SYNTAX,

    object: ObjectRules {
        format: ObjectFormat::Elf,
        function_alignment: 4,
        code_padding: 0,
        elf_flags: 0,
        local_entry: 0,
        preamble: |features| if features == 0 { "" } else { "\t.arch armv8-a+lse+crc\n" }.into(),
        attributes: None,
        absolute64: RelocationKind(257),
        absolute32: RelocationKind(258),
        relative32: RelocationKind(261),
        relative64: Some(RelocationKind(260)),
    },
    link: link::RULES,
};
