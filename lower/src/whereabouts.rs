//! What a debugger needs to know of a lowered function: where its instructions came from, and what
//! became of the slots and values that hold its variables.

use planish_ssa::{PositionId, Symbol, Type, Variable};
use regalloc2::VReg;

/// It stays empty unless it was asked for.
#[derive(Default)]
pub struct Whereabouts {
    /// The position of each instruction.
    pub positions: Vec<Option<PositionId>>,
    /// What became of the value of each of the function's bound pieces.
    pub pieces: Vec<Option<Holder>>,
    /// The variables whose homes are in the frame.
    pub homes: Vec<(Variable, Home)>,
    /// Whether one of its calls may return a second time.
    pub is_returned_to_twice: bool,
}

/// What holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    /// Nothing: it is these bits.
    Constant(u64),
    /// Nothing: it is the address this far into the stack slots.
    Local(u32),
    /// Nothing: it is the address of a symbol that the module defines.
    Symbol(Symbol),
    /// A virtual register, as a value of this type.
    Register(VReg, Type),
}

/// A place among the stack slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Home {
    /// How far into them it starts.
    pub offset: u32,
    /// What that address is then rounded up to, if the stack is not so aligned already.
    pub rounding: Option<u32>,
}

impl Whereabouts {
    pub(crate) fn clear(&mut self) {
        self.positions.clear();
        self.pieces.clear();
        self.homes.clear();
    }
}
