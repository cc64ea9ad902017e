//! Inline assembly whose operands have been given their kinds of place.

use crate::Area;
use planish_arch::Register;
use planish_ssa::{Assembly, Symbol};
use std::sync::Arc;

/// What an instruction with [`Action::Assembly`](crate::Action::Assembly) stands for.
#[derive(Clone)]
pub struct InlineAssembly {
    /// Its template and its constraints.
    pub source: Arc<Assembly>,
    /// Where each operand of the template is.
    pub places: Vec<OperandPlace>,
    /// The instruction's register operands. The inputs among them are in the order of its list.
    pub carriers: Vec<Carrier>,
    /// Whether the allocator may choose other registers for those.
    pub(crate) is_free: bool,
}

/// Where an operand of a template is. A `usize` is the number of a carrier.
#[derive(Clone, Copy)]
pub enum OperandPlace {
    /// In a register, with its width in bits.
    Register(usize, u32),
    /// In the text.
    Number(i64),
    /// In the text, as the address this far past a symbol.
    Symbol(Symbol, i32),
    /// In the memory that a register points to.
    Memory(usize),
    /// In the memory this far past a symbol.
    MemoryAt(Symbol, i32),
    /// In the memory this far into the slot of this number, until the slots are laid out.
    Slot(u32, i32),
    /// In the memory this far into a part of the frame.
    Frame(Area, i32),
}

/// A register that holds an input or an output, or is destroyed.
#[derive(Clone, Copy)]
pub struct Carrier {
    /// Whether it is written.
    pub is_output: bool,
    /// The register that the template is to find the value in, if the allocator does not have that one.
    pub spare: Option<Register>,
    pub(crate) register: Register,
    pub(crate) is_early: bool,
    /// For an output, the carrier of the input that starts in its register.
    pub(crate) tied: Option<usize>,
}
