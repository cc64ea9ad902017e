//! Removes block parameters, and with them the arguments of every edge into the block.

use super::Values;
use crate::analysis::{FlowGraph, Predecessor};
use crate::ir::{Block, Function, Value};
use crate::{Editor, Emit};

/// Keeps the parameters of `block` that `keep` accepts.
#[inline]
pub(super) fn retain_params(
    function: &mut Function,
    flow: &FlowGraph,
    block: Block,
    keep: impl Fn(Value) -> bool,
) {
    function.retain_params(block, flow.predecessors(block).iter().map(|from| from.edge), keep);
}

/// Replaces each parameter that the `incoming` edges give just one value besides itself, and answers
/// whether there was any. No other edge into the block may ever be taken.
#[inline]
pub(super) fn remove_trivial_params(
    editor: &mut Editor,
    flow: &FlowGraph,
    block: Block,
    incoming: &[Predecessor],
) -> bool {
    let mut replaced = Values::new();
    for index in 0..editor.function().params(block).len() {
        let param = editor.function().params(block)[index];
        if let Some(only) = only_input(editor, incoming, param, index) {
            editor.replace(param, only);
            replaced.push(param);
        }
    }
    if replaced.is_empty() {
        return false;
    }
    replaced.sort_unstable();
    let is_kept = |param| replaced.binary_search(&param).is_err();
    retain_params(editor.function_mut(), flow, block, is_kept);
    true
}

#[inline]
fn only_input(
    editor: &mut Editor,
    incoming: &[Predecessor],
    param: Value,
    index: usize,
) -> Option<Value> {
    let mut only = None;
    for predecessor in incoming {
        let input = editor.resolve(editor.function().edge_args(predecessor.edge)[index]);
        if input != param && *only.get_or_insert(input) != input {
            return None;
        }
    }
    only
}
