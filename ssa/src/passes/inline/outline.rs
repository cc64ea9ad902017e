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
    /// Whether a copy can stand in for a guarded call, with each of its own calls guarded instead.
    pub can_be_guarded: bool,
}

impl Outline {
    pub fn new(module: &Module, function: &Function, flow: &mut FlowGraph) -> Outline {
        flow.compute(function);
        let (mut allocates, mut unwinds_otherwise) = (false, false);
        for inst in flow.insts(function).map(|value| &function[value]) {
            allocates |= inst.op == Op::Alloca;
            // A trap's handler may throw.
            unwinds_otherwise |= matches!(inst.op, Op::Try | Op::Resume)
                || inst.may_trap() && module.trap_handlers.contains_key(&inst.trap_code());
        }
        Outline {
            order: SmallVec::from_slice(flow.order()),
            by_number: function.blocks.keys().filter(|&block| flow.is_reachable(block)).collect(),
            allocates,
            can_be_guarded: !allocates && !unwinds_otherwise,
        }
    }
}
