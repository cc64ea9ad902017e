//! Checks that each `try` and each guarded call have each other, and what the landings name.
//!
//! It relies on the walk in `body`, which has checked the handles of edges and blocks.

use super::instruction::Context;
use super::symbols::look_up;
use super::{Checked, require};
use crate::ir::*;

impl Context<'_> {
    pub(super) fn check_try(&mut self, attempt: &Inst) -> Checked {
        let function = self.function;
        require!(
            function.landings.is_valid(attempt.landing()),
            "`try` names a landing that does not exist"
        );
        if self.checked_landings.insert(attempt.landing()) {
            self.check_landing(&function.landings[attempt.landing()])?;
        }
        let first = function.edges[attempt.edges().at(0)].target;
        require!(
            self.flow.predecessors(first).len() == 1,
            "no other edge may lead to the block of a `try`'s call"
        );
        let call = function.guarded_call(attempt);
        require!(
            call.is_some(),
            "a `try` must lead first to a `guarded` call, before any other effect"
        );
        self.guarded_calls.extend(call);
        Ok(())
    }

    /// A `try` dominates its call, and so has been checked.
    pub(super) fn check_guarded(&self, call: Value) -> Checked {
        require!(self.guarded_calls.contains(call), "a `guarded` call must be that of a `try`");
        Ok(())
    }

    fn check_landing(&self, landing: &LandingData) -> Checked {
        require!(
            Some(landing.personality) == self.function.personality(),
            "a function has one personality routine"
        );
        require!(
            landing.is_cleanup || !landing.clauses.is_empty(),
            "a `try` must have a clause, or be a cleanup"
        );
        landing.symbols().try_for_each(|symbol| {
            let symbol = look_up(self.module, symbol)?;
            require!(
                symbol.thread_local.is_none(),
                "a `try` cannot name @{}, which is thread-local",
                symbol.name()
            );
            Ok(())
        })
    }
}
