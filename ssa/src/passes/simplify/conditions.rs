//! Conditions that a dominating branch or `trap_if` has already decided.

use super::{Parts, Walk, nil};
use crate::ir::*;
use crate::{Edit, Emit};
use smallvec::{SmallVec, smallvec};

/// How many parts of a compound condition are learned from.
const MAX_IMPLIED: usize = 8;

/// A condition and those of its parts that it decides, each with its truth.
#[inline]
pub(super) fn implied(
    function: &Function,
    condition: Value,
    holds: bool,
) -> SmallVec<[(Value, bool); MAX_IMPLIED]> {
    let mut found: SmallVec<_> = smallvec![(condition, holds)];
    let mut followed = 0;
    while followed < found.len() && found.len() + 2 <= MAX_IMPLIED {
        let (condition, holds) = found[followed];
        let inst = &function[condition];
        match (inst.op, holds) {
            (Op::Not, _) => found.push((inst.arg(0), !holds)),
            (Op::And, true) | (Op::Or, false) => {
                found.extend_from_slice(&[(inst.arg(0), holds), (inst.arg(1), holds)]);
            }
            _ => {}
        }
        followed += 1;
    }
    found
}

impl Walk<'_, '_> {
    /// Learns that from here on a condition is known to hold, or to fail.
    #[inline]
    pub(super) fn assume(&mut self, condition: Value, holds: bool) {
        let (parts, scope) = (self.state.parts, self.state.scope);
        for &(condition, holds) in &implied(self.editor.function(), condition, holds) {
            if let Some(pointer) = nil::proved_by(self.editor.function(), condition, holds) {
                self.state.nil.establish(pointer, pointer, scope);
            }
            if parts.has(Parts::CONDITIONS) && !self.inst(condition).is_constant() {
                let truth = self.truth(holds);
                self.state.conditions.establish(condition, truth, scope);
            }
        }
    }

    /// The constant that a value is known to equal here, or else the value.
    #[inline]
    pub(super) fn known_condition(&self, condition: Value) -> Value {
        let known = self.state.conditions.get(condition, self.state.scope);
        known.filter(|_| self.permits("conditions")).unwrap_or(condition)
    }

    pub(super) fn trap_if(&mut self, value: Value) -> Edit {
        let condition = self.inst(value).arg(0);
        if self.inst(self.known_condition(condition)).as_int() == Some(0) {
            return Edit::Remove;
        }
        self.assume(condition, false);
        Edit::Keep
    }
}
