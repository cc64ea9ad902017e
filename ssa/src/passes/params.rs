//! Removes block parameters, and with them the arguments of every edge into the block.

use super::Values;
use crate::analysis::FlowGraph;
use crate::ir::{Block, Function, Value};

/// Keeps the parameters of `block` that `keep` accepts.
pub(super) fn retain_params(
    function: &mut Function,
    flow: &FlowGraph,
    block: Block,
    mut keep: impl FnMut(Value) -> bool,
) {
    if function.params(block).iter().all(|&param| keep(param)) {
        return;
    }
    let params = Values::from_slice(function.params(block));
    let mut kept = |values: &[Value]| -> Values {
        let pairs = values.iter().zip(&params);
        pairs.filter(|&(_, &param)| keep(param)).map(|(&value, _)| value).collect()
    };
    for predecessor in flow.predecessors(block) {
        let args = kept(function.edge_args(predecessor.edge));
        function.set_edge_args(predecessor.edge, &args);
    }
    function.set_params(block, &kept(&params));
}
