//! Exceptions. There is no personality routine to ask, so only a cleanup is known to stop one.

use super::Interpreter;
use super::fault::{Cause, Outcome, define};
use crate::ir::*;

impl Interpreter<'_> {
    /// Runs a `try`.
    pub(super) fn guard(&mut self, attempt: &Inst) -> Outcome {
        self.frame_mut().guard = Some(*attempt);
        self.take_edge(attempt.edges().at(0))
    }

    /// Leaves frames up to the innermost one that is in a guarded call, and lands there.
    pub(super) fn resume(&mut self, exception: u64) -> Outcome {
        let depth = self.frames.iter().rposition(|it| it.code.function[it.current()].is_guarded());
        let depth = depth.ok_or_else(|| Cause::undefined("an exception has nowhere to land"))?;
        self.unwind_to(depth + 1);
        let attempt = self.frame().guard.expect("a `try` runs just before its call");
        if !self.frame().code.function.landings[attempt.landing()].clauses.is_empty() {
            let cause = "the interpreter cannot match an exception with a `catch` or a `filter`";
            return Err(Cause::Unsupported(cause.into()));
        }
        self.frame_mut().landed = Some(exception);
        self.take_edge(attempt.edges().at(1))
    }

    /// What `exception` or `selector` yields.
    pub(super) fn landed(&self, op: Op) -> Outcome<u64> {
        let landed = self.frame().landed;
        define!(landed.is_some(), else "no exception has landed since the last call");
        Ok(landed.filter(|_| op == Op::Exception).unwrap_or(0))
    }
}
