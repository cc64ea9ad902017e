//! Conditions that a dominating branch, `trap_if` or `assume` has already decided.

use super::{Parts, Walk, nil};
use crate::ir::*;
use crate::{Edit, Emit};
use smallvec::SmallVec;

/// How many parts of a compound condition are learned from.
const MAX_IMPLIED: usize = 8;

/// A condition and those of its parts that it decides, each with its truth.
#[inline(always)]
pub(in crate::passes) fn implied(
    function: &Function,
    condition: Value,
    holds: bool,
) -> SmallVec<[(Value, bool); MAX_IMPLIED]> {
    let mut found = SmallVec::from_buf_and_len([(condition, holds); MAX_IMPLIED], 1);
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

    /// Visits a `trap_if` or an `assume`, past which a condition is known to fail or to hold.
    pub(super) fn insist(&mut self, condition: Value, holds: bool) -> Edit {
        if self.inst(self.known_condition(condition)).as_int() == Some(-i64::from(holds)) {
            return Edit::Remove;
        }
        self.assume(condition, holds);
        Edit::Keep
    }
}
