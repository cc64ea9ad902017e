//! 64-bit RISC-V, from RV64GC, with the LP64D calling convention.
//!
//! Nothing asks the linker to relax, so code keeps its length and distances within it are final.

mod branches;
mod compress;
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

const X: [Register; 32] = Register::run(Register::int(0));
const ZERO: Register = X[0];
const RA: Register = X[1];
const SP: Register = X[2];
const FP: Register = X[8];
/// The encoders' own.
const SCRATCH: Register = X[31];

const ZBA: u32 = 1;
const ZBB: u32 = 2;

const FLOAT_TEMPORARIES: RegisterSet =
    RegisterSet::EMPTY.with(Float, 0..=7).with(Float, 10..=17).with(Float, 28..=31);

pub(crate) static MACHINE: Machine = Machine {
    name: "riscv64",
    features: &["zba", "zbb"],
    cpus: &[
        ("rv64gc", 0),
        ("rv64gc_zba", ZBA),
        ("rv64gc_zbb", ZBB),
        ("rv64gc_zba_zbb", ZBA | ZBB),
        ("rva22u64", ZBA | ZBB),
    ],
    host_features: || cfg!(target_arch = "riscv64").then_some(0),
    has_fast_unaligned_access: false,
    has_select: false,
    widens_singles: false,
    long_double: Some(WideFloat::Quad),
    vectors: None,

    caller_saved: FLOAT_TEMPORARIES.with(Int, 5..=7).with(Int, 10..=17).with(Int, 28..=30),
    callee_saved: RegisterSet::EMPTY
        .with(Int, 8..=9)
        .with(Int, 18..=27)
        .with(Float, 8..=9)
        .with(Float, 18..=27),
    // Most compressed instructions can name only x8 to x15.
    preferred: FLOAT_TEMPORARIES.with(Int, 10..=15),
    convention: convention::LP64D,
    frame: FrameRules {
        stack_pointer: SP,
        frame_pointer: FP,
        link: Link::Register(RA),
        // The reach of a compressed store.
        saving: Saving::Store { reach: 496 },
        chains_frames: false,
        linkage_area: 0,
        dwarf_number: |register| 32 * register.class() as u16 + u16::from(register.number()),
        dwarf_return_address: 1,
        exception_registers: [X[10], X[11]],
        encode: frame::encode_step,
    },

    rows: table::ROWS,
    jump: Opcode::j.id(),
    tail_jump: Opcode::tail.id(),
    trap: Opcode::unimp.id(),
    word_extension: Some(Opcode::sext32.id()),
    encoders: table::ENCODERS,
    encode_branch: branches::encode_branch,
    encode_move: frame::encode_move,
    encode_padding: |asm, length| word::pad(asm, length, 0x0001, 2),
    aligns_loops: false,
    print: print::print,
    syntax: &inline::SYNTAX,

    object: ObjectRules {
        format: ObjectFormat::Elf,
        function_alignment: 2,
        code_padding: 0,
        // Compressed instructions, and doubles in float registers.
        elf_flags: 1 | 4,
        local_entry: 0,
        preamble,
        attributes: Some((".riscv.attributes", 0x7000_0003, attributes)),
        absolute64: RelocationKind(2),
        absolute32: RelocationKind(1),
        relative32: RelocationKind(57),
        relative64: None,
    },
    link: link::RULES,
};

/// The instruction set, with the version of each extension.
fn isa_string(features: u32) -> String {
    let extension = |feature, name| if features & feature == 0 { "" } else { name };
    let (zba, zbb) = (extension(ZBA, "_zba1p0"), extension(ZBB, "_zbb1p0"));
    format!("rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_zicsr2p0_zifencei2p0{zba}{zbb}")
}

fn preamble(features: u32) -> String {
    format!("\t.attribute arch, \"{}\"\n\t.option pic\n\t.option norelax\n", isa_string(features))
}

/// One vendor's attributes, which hold those of the whole file, which hold the instruction set.
fn attributes(features: u32) -> Vec<u8> {
    const FILE: u8 = 1;
    const ARCH: u8 = 5;
    let length = |contents: &[u8], header: usize| ((contents.len() + header) as u32).to_le_bytes();
    let arch = [&[ARCH], isa_string(features).as_bytes(), &[0]].concat();
    let vendor = [&b"riscv\0"[..], &[FILE], &length(&arch, 5), &arch].concat();
    [&b"A"[..], &length(&vendor, 4), &vendor].concat()
}
