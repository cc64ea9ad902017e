//! Applies the rules in `ssa/rules/`, which the build script has compiled to two decision trees.

use super::{Parts, Walk};
use crate::Emit;
use crate::ir::*;

mod algebra {
    use super::*;
    include!(concat!(env!("OUT_DIR"), "/algebra.rs"));
}

mod rotate {
    use super::*;
    include!(concat!(env!("OUT_DIR"), "/rotate.rs"));
}

/// What the command line calls division by a constant, which is written in Rust.
pub(super) const DIVISION: &str = "division";

/// The name of every rule.
pub(in crate::passes) fn names() -> impl Iterator<Item = &'static str> {
    algebra::NAMES.iter().chain(rotate::NAMES).copied().chain([DIVISION])
}

/// The rewriting of one instruction of the function, and of all that rules build in its place.
#[derive(Clone, Copy)]
pub(super) struct Rewrite {
    /// How many more instructions rules may look at. It bounds both time and recursion.
    fuel: u8,
    /// The marks of an `offset` that the running rule builds.
    offset_marks: Marks,
}

impl Rewrite {
    pub const START: Rewrite = Rewrite { fuel: 40, offset_marks: Marks::NONE };

    /// Marks an instruction that a rule built.
    #[inline]
    pub fn mark(self, inst: &mut Inst) {
        if inst.op == Op::Offset {
            inst.marks = self.offset_marks;
        }
    }
}

impl Walk<'_, '_> {
    #[inline(always)]
    pub(super) fn apply_rules(&mut self, inst: &Inst) -> Option<Value> {
        self.rewrite.fuel = self.rewrite.fuel.checked_sub(1)?;
        let outer_marks = self.rewrite.offset_marks;
        if inst.op == Op::Offset {
            // Regrouped, an address is in bounds if each step to it was.
            let base = self.inst(inst.arg(0));
            let base_marks = if base.op == Op::Offset { base.marks } else { Marks::IN_BOUNDS };
            self.rewrite.offset_marks = inst.marks & base_marks;
        }
        // Rotates go first, since other rules would take their idioms apart.
        let mut result = None;
        if self.state.parts.has(Parts::ROTATE) {
            result = rotate::apply(self, inst);
        }
        if result.is_none() && self.state.parts.has(Parts::RULES) {
            result = algebra::apply(self, inst);
            if result.is_none() && inst.op.effect() == Effect::Partial {
                result = self.divide(inst);
            }
        }
        // The inner step of a regrouped address is marked for the sake of the whole. If constants
        // cancel, that step becomes an address in its own right.
        if let Some(address) = result.filter(|_| inst.op == Op::Offset)
            && let address @ Inst { op: Op::Offset, .. } = &mut self.editor.function_mut()[address]
        {
            address.marks = address.marks & self.rewrite.offset_marks;
        }
        self.rewrite.offset_marks = outer_marks;
        result
    }
}
