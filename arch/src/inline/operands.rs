//! What a machine's constraints ask for, and what stands in a template for an operand.

use crate::{Class, Register, RegisterSet};

/// How one machine places the operands of inline assembly, and writes them.
pub struct OperandRules {
    /// What a constraint's letter allows, unless it is one that all machines have.
    pub letter: fn(&str) -> Option<Allowed>,
    /// What a name in a constraint or a clobber stands for. It is in lower case.
    pub named: fn(&str) -> Option<Named>,
    /// The text of an operand under a modifier, in the usual syntax or else in Intel's.
    pub write: fn(&Filling, Option<char>, bool) -> Option<String>,
    /// The instructions that make a register 1 or 0 by a condition, if the machine has flags.
    pub read_flag: Option<fn(&str, Register) -> String>,
    /// The registers that the allocator lacks, but that hold nothing between instructions.
    pub spare: RegisterSet,
    /// Whether every instruction that takes an address can reach a slot or a local symbol.
    pub has_long_addresses: bool,
}

/// What one letter of a constraint allows.
#[derive(Clone, Copy)]
pub enum Allowed {
    /// Any register of a class.
    Class(Class),
    /// One of these registers.
    Registers(RegisterSet),
    /// A constant that passes this test.
    Number(fn(i64) -> bool),
    /// The address of a symbol.
    Symbol,
    /// A place in memory.
    Memory,
}

/// What a name in a constraint or a clobber stands for.
#[derive(Clone, Copy)]
pub enum Named {
    /// A register that values can be in, or that the frame or the platform reserves.
    Register(Register),
    /// Something that compiled code keeps nothing in from one operation to the next, such as the flags.
    Unused,
}

/// What an operand has become.
#[derive(Clone, Debug)]
pub enum Filling {
    /// A register, with the width of its value in bits.
    Register(Register, u32),
    /// A constant.
    Number(i64),
    /// An address that the linker knows, as an expression.
    Symbol(String),
    /// The memory at this distance from where a register points.
    Memory(Register, i32),
    /// The memory at an address that the linker knows.
    MemoryAt(String),
}

impl Filling {
    /// Its text under the modifiers that all machines have: `c` for a bare constant, and `n` for its negation.
    pub(crate) fn bare(&self, modifier: Option<char>) -> Option<String> {
        match (self, modifier) {
            (Filling::Number(number), None | Some('c')) => Some(number.to_string()),
            (Filling::Number(number), Some('n')) => Some(number.wrapping_neg().to_string()),
            (Filling::Symbol(symbol), None | Some('c')) => Some(symbol.clone()),
            _ => None,
        }
    }
}

/// The registers of one class whose numbers lie in a range.
pub(crate) fn among(class: Class, numbers: std::ops::RangeInclusive<u8>) -> Allowed {
    Allowed::Registers(RegisterSet::EMPTY.with(class, numbers))
}
