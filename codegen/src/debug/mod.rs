//! Debug information. It only watches: the code is the same with and without it.
//!
//! As a function is encoded, [`survey`] takes [`Notes`] of its lines and of where its variables are.
//! Once the module is laid out, [`add_sections`] has gimli write them all as one unit of DWARF 4, which
//! the tools of all three object formats read.

mod expression;
mod function;
mod holdings;
mod locator;
mod survey;
mod types;
mod unit;

pub(crate) use survey::{Emitted, survey};
pub(crate) use unit::add_sections;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use planish_arch::{Memory, Register};
use planish_ssa::{Position, Scope, ScopeData, Symbol, Variable, VariableData};
use std::ops::Range;

/// What a debugger is to know of one function. Offsets in the code count from its start, and those in
/// the frame from its top.
pub(crate) struct Notes {
    scopes: PrimaryMap<Scope, ScopeData>,
    variables: PrimaryMap<Variable, VariableData>,
    locations: SecondaryMap<Variable, Location>,
    /// Where each run of instructions from one position starts. The first ends the prologue.
    runs: Vec<(u32, Option<Position>)>,
    /// The top of the frame, once the prologue is done.
    frame_top: Memory,
}

#[derive(Clone)]
enum Location {
    /// Always in the frame, at an address that may have to be rounded up to an alignment.
    Home { offset: i32, rounding: Option<u32> },
    /// What is known of it in each stretch of the code. Elsewhere it is optimised out.
    Stretches(Vec<(Range<u32>, Vec<Part>)>),
}

impl Default for Location {
    fn default() -> Location {
        Location::Stretches(Vec::new())
    }
}

/// Some bytes of a variable.
#[derive(Clone, Copy, PartialEq)]
struct Part {
    offset: u32,
    size: u32,
    place: Place,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Register(Register),
    Spill(i32),
    /// Nowhere, but these are its bits.
    Constant(u64),
    /// Nowhere, but it is this address in the frame.
    Address(i32),
    /// Nowhere, but it is this symbol's address.
    Symbol(Symbol),
}

/// How a register or a spill holds a value.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// In its low bytes.
    Plain,
    /// In its lowest bit.
    Bit,
    /// As the `f64` that an `f32` equals.
    Widened,
}
