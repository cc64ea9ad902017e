//! Removes the instructions and block parameters that nothing observable depends on.
//!
//! Everything is presumed dead until a write, a check, a call or a terminator needs it. An edge's
//! argument is needed only once its parameter is, so a counter that only feeds itself round a loop
//! goes too.

use super::params::retain_params;
use super::{Context, reset};
use crate::ir::*;
use crate::{Edit, Editor, Emit};
use cranelift_entity::EntityRef;

#[derive(Default)]
pub(super) struct Buffers {
    is_live: Vec<bool>,
    /// Each parameter's place among its block's. Other entries are stale.
    param_index: Vec<u32>,
    /// Live values whose operands are not yet marked.
    pending: Vec<Value>,
}

impl Buffers {
    #[inline]
    fn mark(&mut self, value: Value) {
        if !std::mem::replace(&mut self.is_live[value.index()], true) {
            self.pending.push(value);
        }
    }
}

pub(super) fn run(context: Context, buffers: &mut Buffers) {
    let Context { function, graph, edits, .. } = context;
    let flow = graph.flow(function);
    reset(&mut buffers.is_live, function.values.len(), false);
    buffers.param_index.resize(function.values.len().max(buffers.param_index.len()), 0);
    for &block in flow.order() {
        for (index, param) in (0..).zip(function.params(block)) {
            buffers.param_index[param.index()] = index;
        }
        for &value in function.insts(block) {
            if function[value].is_observable() {
                buffers.mark(value);
            }
        }
    }
    while let Some(value) = buffers.pending.pop() {
        let inst = &function[value];
        inst.args().iter().for_each(|&arg| buffers.mark(arg));
        function.list_of(inst).iter().for_each(|&arg| buffers.mark(arg));
        if inst.op == Op::Param {
            let index = buffers.param_index[value.index()] as usize;
            for predecessor in flow.predecessors(Block::from_u32(inst.immediate())) {
                buffers.mark(function.edge_args(predecessor.edge)[index]);
            }
        }
    }

    let is_live = |value: Value| buffers.is_live[value.index()];
    let mut editor = Editor::new(function, edits);
    for &block in flow.order() {
        if block != editor.function().entry() {
            retain_params(editor.function_mut(), flow, block, is_live);
        }
        if !editor.function().insts(block).iter().all(|&value| is_live(value)) {
            editor.rewrite_block(
                block,
                |_, value| if is_live(value) { Edit::Keep } else { Edit::Remove },
            );
        }
    }
}
