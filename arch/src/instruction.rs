//! An instruction as the encoders see it: a row, a size, and operands that are all physical.

use crate::{Register, RowId};

/// A place in one function's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

/// Something whose address only the linker knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// A symbol, by a number that the assembler's user chooses.
    Symbol(u32),
    /// The start of the function's read-only constants.
    Pool,
    /// A place in the function's code.
    Label(Label),
    /// A symbol that the linker provides, such as `.TOC.`.
    Linker(&'static &'static str),
}

/// What an address starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// The contents of a register.
    Register(Register),
    /// The address of an anchor. Such an address has no index.
    Anchor(Anchor),
    /// Nothing, which only inline assembly for x86-64 asks for.
    Zero,
}

/// An address: `base + (index << scale) + displacement`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    /// What it starts from.
    pub base: Base,
    /// A register to add.
    pub index: Option<Register>,
    /// How the index is shifted. A machine that can also extend it says how in the upper bits.
    pub scale: u8,
    /// A number of bytes to add.
    pub displacement: i32,
}

impl Memory {
    /// The address `displacement` bytes past the one in a register.
    pub const fn at(base: Register, displacement: i32) -> Memory {
        Memory { base: Base::Register(base), index: None, scale: 0, displacement }
    }

    /// The address `displacement` bytes past an anchor.
    pub const fn anchored(anchor: Anchor, displacement: i32) -> Memory {
        Memory { base: Base::Anchor(anchor), index: None, scale: 0, displacement }
    }

    /// The anchor of an operand whose role is [`Symbol`](crate::Role::Symbol).
    pub fn anchor(&self) -> Anchor {
        match self.base {
            Base::Anchor(anchor) => anchor,
            _ => unreachable!("the row's role makes this address a symbol"),
        }
    }
}

/// One operand, of the kind that its role in the row says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A register.
    Register(Register),
    /// An immediate or a condition.
    Immediate(i64),
    /// An address or a symbol.
    Memory(Memory),
    /// Where a branch goes.
    Label(Label),
    /// Where a branch within a longer branch goes, in bytes from its own start.
    Distance(i32),
}

macro_rules! operand_kinds {
    ($($variant:ident $accessor:ident $kind:ty;)*) => {$(
        impl From<$kind> for Operand {
            #[inline]
            fn from(operand: $kind) -> Operand {
                Operand::$variant(operand)
            }
        }

        impl Instruction<'_> {
            /// The operand at `index`, whose role says that it is of this kind.
            #[inline]
            pub fn $accessor(&self, index: usize) -> $kind {
                match self.operands[index] {
                    Operand::$variant(operand) => operand,
                    _ => unreachable!("an operand is of the kind that its role says"),
                }
            }
        }
    )*};
}

operand_kinds! {
    Register register Register;
    Immediate immediate i64;
    Memory memory Memory;
    Label label Label;
}

/// An instruction that is ready to be encoded.
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    /// Its row.
    pub row: RowId,
    /// One of the row's sizes, or 0 if it has none.
    pub size: u8,
    /// An operand for each of the row's roles.
    pub operands: &'a [Operand],
}

/// Emits one instruction: `emit!(asm, Opcode::add, 64; RAX, RCX)`.
macro_rules! emit {
    ($asm:expr, $row:expr, $size:expr $(; $($operand:expr),*)?) => {
        $asm.emit($crate::Instruction {
            row: $row.into(),
            size: $size,
            operands: &[$($($crate::Operand::from($operand)),*)?],
        })
    };
}

pub(crate) use emit;
