//! Inlines direct calls of always-inline functions. Every level does, because C links only so.
//!
//! The sizes are added up first, so a module that would grow too much is refused before anything is
//! copied.

use super::{Inliner, body, can_be_copied, fits};
use crate::analysis::FlowGraph;
use crate::ir::*;
use crate::passes::calls::{Call, CallGraph};
use cranelift_entity::{EntitySet, SecondaryMap};
use std::borrow::Cow;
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

pub(in crate::passes) fn run(module: &mut Cow<Module>) -> Result<(), InlineError> {
    let mut inliner = Inliner::default();
    for (caller, calls) in plan(module)? {
        inliner.inline(module.to_mut(), caller, &calls);
    }
    Ok(())
}

/// The functions to rewrite with their calls, each after those that it inlines.
fn plan(module: &Module) -> Result<Vec<(Symbol, Vec<Call>)>, InlineError> {
    let (mut flow, mut inlinable) = (FlowGraph::default(), EntitySet::new());
    for (symbol, function) in module.functions().filter(|it| it.1.inlining == Inlining::Always) {
        flow.compute(function);
        if can_be_copied(&module[symbol], &flow) {
            inlinable.insert(symbol);
        }
    }
    let (mut callers, mut growth) = (Vec::new(), 0usize);
    if inlinable.is_empty() {
        return Ok(callers);
    }
    let graph = CallGraph::new(module, |callee| inlinable.contains(callee));
    // The size of each function that is planned, once its own calls are inlined.
    let mut sizes = SecondaryMap::<Symbol, Option<usize>>::new();
    for &caller in &graph.order {
        let function = body(module, caller);
        let mut calls = graph.calls_in(caller).to_vec();
        calls.retain(|call| sizes[call.callee].is_some() && fits(module, function, call));
        let added =
            calls.iter().filter_map(|call| sizes[call.callee]).fold(0, usize::saturating_add);
        growth = growth.saturating_add(added);
        if growth > InlineError::LIMIT {
            return Err(InlineError { function: module[caller].name().into() });
        }
        sizes[caller] = inlinable.contains(caller).then(|| function.weight(&module.types) + added);
        callers.extend((!calls.is_empty()).then_some((caller, calls)));
    }
    Ok(callers)
}
