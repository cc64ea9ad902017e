//! Inlines direct calls of always-inline functions. Every level does, because C links only so.
//!
//! The sizes are added up first, so a module that would grow too much is refused before anything is
//! copied.

use super::reasons::{Reason, Refusal, note};
use super::{Inliner, check_fit, obstacle_in};
use crate::ir::*;
use crate::passes::Gate;
use crate::passes::digest::Call;
use crate::passes::draft::{Draft, symbols_in};
use cranelift_entity::{EntitySet, SecondaryMap};
use std::fmt;

/// Inlining would add more than [`InlineError::LIMIT`] to the module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InlineError {
    /// The name of the function in which the limit was passed.
    pub function: String,
}

impl InlineError {
    /// The most [weight](Function::weight) that inlining adds to a module.
    pub const LIMIT: usize = 1 << 24;
}

impl fmt::Display for InlineError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "inlining the always-inline calls in `{}` would add more than {} values to the module",
            self.function,
            Self::LIMIT
        )
    }
}

impl std::error::Error for InlineError {}

pub(in crate::passes) fn run(draft: &mut Draft, gate: &Gate) -> Result<(), InlineError> {
    let mut inliner = Inliner::default();
    for (caller, calls) in plan(draft, gate)? {
        inliner.inline(draft, caller, &calls, gate);
    }
    Ok(())
}

/// The functions to rewrite with their calls, each after those that it inlines.
type Plan = Vec<(Symbol, Vec<(Call, Reason)>)>;

fn plan(draft: &mut Draft, gate: &Gate) -> Result<Plan, InlineError> {
    let marked = draft.module.functions().filter(|(_, body)| body.inlining == Inlining::Always);
    let mut is_marked = EntitySet::new();
    is_marked.extend(marked.map(|(symbol, _)| symbol));
    let (mut callers, mut growth) = (Vec::new(), 0usize);
    if is_marked.is_empty() {
        return Ok(callers);
    }
    draft.take_digests(|symbol, function| {
        is_marked.contains(symbol) || symbols_in(function).any(|named| is_marked.contains(named))
    });
    let (draft, module) = (&*draft, draft.module());
    let is_inlinable = |symbol| is_marked.contains(symbol) && obstacle_in(draft, symbol).is_none();
    // The size of each function that is planned, once its own calls are inlined.
    let mut sizes = SecondaryMap::<Symbol, Option<usize>>::new();
    for caller in draft.callees_first(is_inlinable) {
        let function = draft.body(caller);
        let choose = |call: &Call| {
            let verdict = match sizes[call.callee] {
                Some(_) => check_fit(draft, function, call),
                None => Err(obstacle_in(draft, call.callee).unwrap_or(Refusal::Cycle)),
            };
            verdict.inspect_err(|&refusal| note(gate, caller, call, Err(refusal))).ok()?;
            Some((*call, Reason::Always))
        };
        let demanded = draft.calls_in(caller).iter().filter(|call| is_marked.contains(call.callee));
        let calls: Vec<_> = demanded.filter_map(choose).collect();
        let added =
            calls.iter().filter_map(|(call, _)| sizes[call.callee]).fold(0, usize::saturating_add);
        growth = growth.saturating_add(added);
        if growth > InlineError::LIMIT {
            return Err(InlineError { function: module[caller].name().into() });
        }
        sizes[caller] = is_inlinable(caller).then(|| function.weight(&module.types) + added);
        callers.extend((!calls.is_empty()).then_some((caller, calls)));
    }
    Ok(callers)
}
