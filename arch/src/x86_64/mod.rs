//! x86-64, with the System V calling convention or that of Windows.

mod convention;
mod encode;
mod frame;
mod inline;
mod intel;
mod link;
mod print;
mod sequences;
mod table;
mod windows;

pub use table::Opcode;

use crate::Class::{Float, Int};
use crate::{
    FrameRules, Link, Machine, ObjectFormat, ObjectRules, Register, RegisterSet, RelocationKind,
    Saving, VectorRules, WideFloat,
};

const RAX: Register = Register::int(0);
const RCX: Register = Register::int(1);
const RDX: Register = Register::int(2);
const RSP: Register = Register::int(4);
const RBP: Register = Register::int(5);
const RSI: Register = Register::int(6);
const RDI: Register = Register::int(7);
const R: [Register; 16] = Register::run(RAX);
const XMM: [Register; 16] = Register::run(Register::float(0));

const CALLER_SAVED: RegisterSet =
    RegisterSet::EMPTY.with(Int, 0..=2).with(Int, 6..=11).with(Float, 0..=14);

const POPCNT: u32 = 1;
const SSE41: u32 = 2;
const LZCNT: u32 = 4;
const BMI1: u32 = 8;
const BMI2: u32 = 16;
const FMA: u32 = 32;
const SSSE3: u32 = 64;
const SSE42: u32 = 128;
const V2: u32 = POPCNT | SSSE3 | SSE41 | SSE42;

const PC32: RelocationKind = RelocationKind(2);
const PLT32: RelocationKind = RelocationKind(4);
const TLSGD: RelocationKind = RelocationKind(19);
const GOTTPOFF: RelocationKind = RelocationKind(22);
const TPOFF32: RelocationKind = RelocationKind(23);
const REX_GOTPCRELX: RelocationKind = RelocationKind(42);

pub(crate) static MACHINE: Machine = LINUX;

pub(crate) static MACOS: Machine = Machine {
    callee_saved: RegisterSet::EMPTY.with(Int, 3..=3).with(Int, 12..=15),
    convention: convention::APPLE,
    frame: FrameRules { chains_frames: true, ..LINUX.frame },
    object: ObjectRules { format: ObjectFormat::MachO, ..LINUX.object },
    ..LINUX
};

pub(crate) static WINDOWS: Machine = Machine {
    caller_saved: windows::CALLER_SAVED,
    callee_saved: windows::CALLEE_SAVED,
    preferred: windows::CALLER_SAVED,
    convention: windows::CONVENTION,
    frame: FrameRules { saving: Saving::PushThenStore, linkage_area: 32, ..LINUX.frame },
    object: ObjectRules { format: ObjectFormat::Coff, relative64: None, ..LINUX.object },
    ..LINUX
};

const LINUX: Machine = Machine {
    name: "x86_64",
    features: &["popcnt", "sse41", "lzcnt", "bmi1", "bmi2", "fma", "ssse3", "sse42"],
    cpus: &[("x86-64", 0), ("x86-64-v2", V2), ("x86-64-v3", V2 | LZCNT | BMI1 | BMI2 | FMA)],
    host_features,
    has_fast_unaligned_access: true,
    has_select: true,
    widens_singles: false,
    long_double: Some(WideFloat::X87),
    vectors: Some(VectorRules {
        encode_move: frame::encode_vector_move,
        half_preserved: RegisterSet::EMPTY,
    }),

    caller_saved: CALLER_SAVED,
    callee_saved: RegisterSet::EMPTY.with(Int, 3..=3).with(Int, 5..=5).with(Int, 12..=15),
    preferred: CALLER_SAVED,
    convention: convention::SYSTEM_V,
    frame: FrameRules {
        stack_pointer: RSP,
        frame_pointer: RBP,
        link: Link::Pushed(R[11]),
        saving: Saving::Push,
        chains_frames: false,
        linkage_area: 0,
        dwarf_number: frame::dwarf_number,
        dwarf_return_address: 16,
        exception_registers: [RAX, RDX],
        encode: frame::encode_step,
    },

    rows: table::ROWS,
    jump: Opcode::jmp.id(),
    tail_jump: Opcode::tail.id(),
    trap: Opcode::ud2.id(),
    word_extension: None,
    encoders: table::ENCODERS,
    encode_branch: encode::encode_branch,
    encode_move: frame::encode_move,
    encode_padding: sequences::pad,
    aligns_loops: true,
    print: print::print,
    syntax: &inline::SYNTAX,

    object: ObjectRules {
        format: ObjectFormat::Elf,
        function_alignment: 16,
        code_padding: 0xcc,
        elf_flags: 0,
        local_entry: 0,
        preamble: |_| String::new(),
        attributes: None,
        absolute64: RelocationKind(1),
        absolute32: RelocationKind(10),
        relative32: PC32,
        relative64: Some(RelocationKind(24)),
    },
    link: link::RULES,
};

#[cfg(target_arch = "x86_64")]
fn host_features() -> Option<u32> {
    let detected = [
        (POPCNT, is_x86_feature_detected!("popcnt")),
        (SSE41, is_x86_feature_detected!("sse4.1")),
        (LZCNT, is_x86_feature_detected!("lzcnt")),
        (BMI1, is_x86_feature_detected!("bmi1")),
        (BMI2, is_x86_feature_detected!("bmi2")),
        (FMA, is_x86_feature_detected!("fma")),
        (SSSE3, is_x86_feature_detected!("ssse3")),
        (SSE42, is_x86_feature_detected!("sse4.2")),
    ];
    Some(detected.iter().filter(|(_, is_present)| *is_present).map(|(feature, _)| feature).sum())
}

#[cfg(not(target_arch = "x86_64"))]
fn host_features() -> Option<u32> {
    None
}
