//! The flow graph of the function being optimised, computed when first asked for.
//!
//! A pass that adds, removes or redirects an edge calls [`Graph::invalidate`].

use crate::analysis::FlowGraph;
use crate::ir::Function;

#[derive(Default)]
pub(super) struct Graph {
    flow: FlowGraph,
    has_flow: bool,
}

impl Graph {
    pub fn invalidate(&mut self) {
        self.has_flow = false;
    }

    pub fn flow(&mut self, function: &Function) -> &FlowGraph {
        if !std::mem::replace(&mut self.has_flow, true) {
            self.flow.compute(function);
        }
        &self.flow
    }
}
