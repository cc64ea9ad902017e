//! Everything that the shared algorithms know of one machine.

use crate::inline::Syntax;
use crate::{
    Assembler, Convention, Field, FrameRules, Instruction, LinkRules, Memory, ObjectFormat,
    Register, RegisterSet, RelocationKind, Row, RowId, WideFloat,
};
use std::fmt::Write;

/// Encodes an instruction, or the sequence that stands for it.
pub type Encoder = fn(&mut Assembler, Instruction);

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    /// x86-64.
    X86_64,
    /// 64-bit Arm.
    Aarch64,
    /// Little-endian 64-bit Power.
    Powerpc64le,
    /// 64-bit RISC-V.
    Riscv64,
}

impl Architecture {
    /// Every instruction set.
    pub const ALL: &[Architecture] =
        &[Self::X86_64, Self::Aarch64, Self::Powerpc64le, Self::Riscv64];

    /// Its description on Linux. On other systems it has the same instructions.
    pub fn machine(self) -> &'static Machine {
        match self {
            Self::X86_64 => &crate::x86_64::MACHINE,
            Self::Aarch64 => &crate::aarch64::MACHINE,
            Self::Powerpc64le => &crate::powerpc64le::MACHINE,
            Self::Riscv64 => &crate::riscv64::MACHINE,
        }
    }

    /// Its description on the systems that use a format, if it is supported there.
    pub fn machine_for(self, format: ObjectFormat) -> Option<&'static Machine> {
        match (self, format) {
            (_, ObjectFormat::Elf) => Some(self.machine()),
            (Self::X86_64, ObjectFormat::MachO) => Some(&crate::x86_64::MACOS),
            (Self::X86_64, ObjectFormat::Coff) => Some(&crate::x86_64::WINDOWS),
            (Self::Aarch64, ObjectFormat::MachO) => Some(&crate::aarch64::MACOS),
            _ => None,
        }
    }
}

/// The description of a machine, as one system uses it.
pub struct Machine {
    /// Its name in a target triple, and that of its rules file.
    pub name: &'static str,
    /// The names of its optional features. Feature `n` is bit `n` of a set.
    pub features: &'static [&'static str],
    /// Its processors with their features, the baseline first.
    pub cpus: &'static [(&'static str, u32)],
    /// The features of the running processor, if it is of this kind.
    pub host_features: fn() -> Option<u32>,
    /// Whether an access that is not aligned costs about as much as one that is.
    pub has_fast_unaligned_access: bool,
    /// Whether it can choose between two integers without a branch.
    pub has_select: bool,
    /// Whether its registers hold an `f32` as the `f64` that it equals.
    pub widens_singles: bool,
    /// The format of C's `long double`, if that is wider than `double`. It has no other but IEEE's.
    pub long_double: Option<WideFloat>,
    /// What is particular to vectors, if its float registers hold them.
    pub vectors: Option<VectorRules>,

    /// The registers for values that a call may destroy.
    pub caller_saved: RegisterSet,
    /// The registers for values that a call preserves, with the frame pointer if values may have it.
    pub callee_saved: RegisterSet,
    /// The registers that the allocator should turn to first.
    pub preferred: RegisterSet,
    /// How values cross calls.
    pub convention: Convention,
    /// How frames are made.
    pub frame: FrameRules,

    /// The instruction table.
    pub rows: &'static [Row],
    /// The row that goes to its one operand, a label.
    pub jump: RowId,
    /// The row that goes to its one operand, a function.
    pub tail_jump: RowId,
    /// The row, without operands, that raises `SIGILL`.
    pub trap: RowId,
    /// The row that extends each 32-bit argument of a jump, if 32-bit instructions mostly do that
    /// anyway and comparisons need it. Block parameters are then known to be extended.
    pub word_extension: Option<RowId>,
    /// The encoder of each row.
    pub encoders: &'static [Encoder],
    /// Encodes a branch in the numbered form, given the distance from its start to its label.
    pub encode_branch: fn(&mut Assembler, Instruction, usize, i32),
    /// Encodes a move for the allocator. It copies 64 bits and leaves the flags alone.
    pub encode_move: fn(&mut Assembler, Move),
    /// Encodes this many bytes that do nothing.
    pub encode_padding: fn(&mut Assembler, usize),
    /// Whether it pays to align loops.
    pub aligns_loops: bool,
    /// Prints a field of a row's syntax.
    pub print: fn(Field) -> String,
    /// How inline assembly is written.
    pub syntax: &'static Syntax,

    /// What object files need to know.
    pub object: ObjectRules,
    /// How its code is linked in memory.
    pub link: LinkRules,
}

/// What changes in a function that has vectors in its float registers.
#[derive(Clone, Copy)]
pub struct VectorRules {
    /// Encodes a move of all 128 bits of a float register.
    pub encode_move: fn(&mut Assembler, Move),
    /// The registers of which a call preserves only the low 64 bits.
    pub half_preserved: RegisterSet,
}

/// A move that the register allocator asks for.
#[derive(Clone, Copy, Debug)]
pub enum Move {
    /// To the first register from the second, which is of the same class.
    Copy(Register, Register),
    /// To a register from the frame.
    Load(Register, Memory),
    /// From a register to the frame.
    Store(Register, Memory),
}

/// Makes a section's contents for a set of features.
pub type Contents = fn(u32) -> Vec<u8>;

/// What object files need to know of a machine.
pub struct ObjectRules {
    /// Their kind. Relocations go by their ELF numbers in any case, which other formats translate.
    pub format: ObjectFormat,
    /// The alignment of a function.
    pub function_alignment: u32,
    /// The byte that fills the gaps between functions.
    pub code_padding: u8,
    /// The `e_flags` of an ELF file.
    pub elf_flags: u32,
    /// How many bytes at a function's start a caller that shares its TOC skips, or 0.
    pub local_entry: u8,
    /// The directives that assembly text starts with, for a processor with these features.
    pub preamble: fn(u32) -> String,
    /// The name, type and contents of the section that records those features, if there is one.
    pub attributes: Option<(&'static str, u32, Contents)>,
    /// The relocation for a 64-bit address.
    pub absolute64: RelocationKind,
    /// The relocation for a 32-bit address, or an offset into a section that is not loaded.
    pub absolute32: RelocationKind,
    /// The relocation for a 32-bit distance from the field itself.
    pub relative32: RelocationKind,
    /// The relocation for a 64-bit distance from the field itself, if there is one.
    pub relative64: Option<RelocationKind>,
}

impl Machine {
    /// A row of the instruction table.
    #[inline]
    pub fn row(&self, id: RowId) -> &'static Row {
        &self.rows[id.index()]
    }

    /// The features and the instruction table as declarations of the rule language.
    pub fn rule_declarations(&self) -> String {
        let mut text = String::new();
        for (bit, feature) in self.features.iter().enumerate() {
            _ = writeln!(text, "feature {feature} {}", 1u32 << bit);
        }
        for row in self.rows {
            _ = writeln!(text, "instruction {row}");
        }
        text
    }
}
