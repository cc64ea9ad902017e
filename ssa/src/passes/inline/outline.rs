//! What every copy of a function needs to know of it, which is worked out for the first.

use crate::analysis::FlowGraph;
use crate::ir::*;
use smallvec::SmallVec;

#[derive(Clone)]
pub(super) struct Outline {
    /// The reachable blocks, in reverse postorder.
    pub order: SmallVec<[Block; 4]>,
    /// The same in the order of their numbers, which their twins keep for the sake of the layout.
    pub by_number: SmallVec<[Block; 4]>,
    /// Whether it has an `alloca`.
    pub allocates: bool,
}

impl Outline {
    pub fn new(function: &Function, flow: &mut FlowGraph) -> Outline {
        flow.compute(function);
        Outline {
            order: SmallVec::from_slice(flow.order()),
            by_number: function.blocks.keys().filter(|&block| flow.is_reachable(block)).collect(),
            allocates: flow.insts(function).any(|value| function[value].op == Op::Alloca),
        }
    }
}
