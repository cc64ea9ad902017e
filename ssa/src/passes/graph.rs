//! The flow graph, dominators and loops of the function being optimised, each computed when first
//! asked for.
//!
//! A pass that adds, removes or redirects an edge calls [`Graph::invalidate`].

use crate::analysis::{Dominators, FlowGraph, Loops};
use crate::ir::Function;

#[derive(Default)]
pub(super) struct Graph {
    flow: FlowGraph,
    dominators: Dominators,
    loops: Loops,
    has_flow: bool,
    has_dominators: bool,
    has_loops: bool,
}

impl Graph {
    pub fn invalidate(&mut self) {
        (self.has_flow, self.has_dominators, self.has_loops) = (false, false, false);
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

    pub fn with_loops(&mut self, function: &Function) -> (&FlowGraph, &Dominators, &Loops) {
        self.flow_and_dominators(function);
        if !std::mem::replace(&mut self.has_loops, true) {
            self.loops.compute(function.blocks.len(), &self.flow, &self.dominators);
        }
        (&self.flow, &self.dominators, &self.loops)
    }
}
