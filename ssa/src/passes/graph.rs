//! The flow graph and dominators of the function being optimised, each computed when first asked for.
//!
//! A pass that adds, removes or redirects an edge calls [`Graph::invalidate`].

use crate::analysis::{Dominators, FlowGraph};
use crate::ir::Function;

#[derive(Default)]
pub(super) struct Graph {
    flow: FlowGraph,
    dominators: Dominators,
    has_flow: bool,
    has_dominators: bool,
}

impl Graph {
    pub fn invalidate(&mut self) {
        (self.has_flow, self.has_dominators) = (false, false);
    }

    pub fn flow(&mut self, function: &Function) -> &FlowGraph {
        if !std::mem::replace(&mut self.has_flow, true) {
            self.flow.compute(function);
        }
        &self.flow
    }

    pub fn flow_and_dominators(&mut self, function: &Function) -> (&FlowGraph, &Dominators) {
        self.flow(function);
        if !std::mem::replace(&mut self.has_dominators, true) {
            self.dominators.compute(function, &self.flow);
        }
        (&self.flow, &self.dominators)
    }
}
