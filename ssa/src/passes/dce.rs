//! Removes the instructions and block parameters that nothing observable depends on.
//!
//! Everything is presumed dead until a write, a check, a call or a terminator needs it. An edge's
//! argument is needed only once its parameter is, so a counter that only feeds itself round a loop
//! goes too.
//!
//! One backward sweep meets every use before its definition, except for the arguments of edges that
//! lead backwards. Only what those alone need is found by a search.

use super::params::retain_params;
use super::{Context, reset};
use crate::analysis::FlowGraph;
use crate::ir::*;
use cranelift_entity::EntityRef;

#[derive(Default)]
pub(super) struct Buffers {
    is_live: Vec<bool>,
    /// The place among its block's of each parameter that was dead when swept. Others are stale.
    param_index: Vec<u32>,
    /// Values that are needed by an edge that leads backwards.
    pending: Vec<Value>,
    /// The blocks in which the sweep passed something dead.
    suspects: Vec<Block>,
}

pub(super) fn run(context: Context, buffers: &mut Buffers) {
    let Context { function, graph, .. } = context;
    let flow = graph.flow(function);
    reset(&mut buffers.is_live, function.values.len(), false);
    buffers.param_index.resize(function.values.len().max(buffers.param_index.len()), 0);
    buffers.suspects.clear();
    for &block in flow.order().iter().rev() {
        buffers.sweep(function, flow, block);
    }
    buffers.search(function, flow);

    let is_live = |value: Value| buffers.is_live[value.index()];
    for &block in &buffers.suspects {
        if block != function.entry() {
            retain_params(function, flow, block, is_live);
        }
        function.retain_insts(block, is_live);
    }
}

impl Buffers {
    #[inline]
    fn sweep(&mut self, function: &Function, flow: &FlowGraph, block: Block) {
        let (is_live, mut is_suspect) = (self.is_live.as_mut_slice(), false);
        for &value in function.insts(block).iter().rev() {
            let inst = &function[value];
            if !(is_live[value.index()] | inst.is_observable()) {
                is_suspect = true;
                continue;
            }
            let [x, y, _] = inst.padded_args(value);
            [value, x, y].iter().for_each(|used| is_live[used.index()] = true);
            if inst.op.has_list() | (inst.args().len() > 2) {
                let others = inst.args().iter().chain(function.list_of(inst));
                others.for_each(|arg| is_live[arg.index()] = true);
            }
        }
        for (index, param) in function.params(block).iter().enumerate() {
            if !is_live[param.index()] {
                self.param_index[param.index()] = index as u32;
                is_suspect = true;
                continue;
            }
            for predecessor in flow.predecessors(block) {
                let arg = function.edge_args(predecessor.edge)[index];
                if flow.rank(predecessor.block) < flow.rank(block) {
                    is_live[arg.index()] = true;
                } else {
                    self.pending.push(arg);
                }
            }
        }
        if is_suspect {
            self.suspects.push(block);
        }
    }

    fn search(&mut self, function: &Function, flow: &FlowGraph) {
        while let Some(value) = self.pending.pop() {
            if std::mem::replace(&mut self.is_live[value.index()], true) {
                continue;
            }
            let inst = &function[value];
            self.pending.extend(inst.args().iter().chain(function.list_of(inst)));
            if inst.op == Op::Param {
                let index = self.param_index[value.index()] as usize;
                let incoming = flow.predecessors(Block::from_u32(inst.immediate())).iter();
                self.pending.extend(incoming.map(|from| function.edge_args(from.edge)[index]));
            }
        }
    }
}
