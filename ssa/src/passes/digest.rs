//! What the module-wide passes need to know of a function, gathered in one walk.
//!
//! Those passes run on one thread. So the thread that has just optimised a function, and still has
//! its flow graph, takes its digest, and they need not walk any body themselves.

use super::effects;
use super::graph::Graph;
use super::inline::{Bulk, Scales, needs_own_frame};
use crate::ir::*;
use cranelift_entity::EntitySet;

/// A direct call of a function that the module defines.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub value: Value,
    pub block: Block,
    pub callee: Symbol,
    pub is_in_loop: bool,
    /// Its `try`, if it is guarded.
    pub guard: Option<Value>,
    /// Where among the caller's references this one to the callee is.
    pub reference: u32,
}

#[derive(Clone)]
pub(super) struct Digest {
    /// In reverse postorder.
    pub calls: Vec<Call>,
    pub bulk: Bulk,
    /// Whether the body would mean the same in another function.
    pub can_be_copied: bool,
    /// The most that it does to memory outside its frame, apart from what its `calls` do.
    pub touch: Touch,
    /// Whether `tidy` ran last and left little for another round, with what is known of its callees.
    pub is_tidy: bool,
}

impl Digest {
    /// Also gives the symbols that the reachable code names, once for each use.
    pub fn take(module: &Module, function: &Function, graph: &mut Graph) -> (Digest, Vec<Symbol>) {
        let (mut calls, mut references) = (Vec::new(), Vec::new());
        let mut scales = Scales::new(&module.types, function);
        let mut can_be_copied = !function.is_returned_to_twice();
        let mut touch = effects::touch_of_entering(&function.signature);
        let (flow, mut landings) = (graph.flow(function), EntitySet::new());
        for &block in flow.order() {
            for &value in function.insts(block) {
                let inst = &function[value];
                scales.add(inst);
                can_be_copied &= !needs_own_frame(inst.op);
                let callee = function.callee(inst).filter(|&it| module[it].function().is_some());
                if let Some(callee) = callee {
                    // The callee is a call's first operand.
                    let reference = references.len() as u32;
                    let guard = inst
                        .is_guarded()
                        .then(|| function.terminator(flow.predecessors(block)[0].block));
                    calls.push(Call { value, block, callee, is_in_loop: false, guard, reference });
                }
                if touch < Touch::Writes
                    && (callee.is_none() || function.signatures[inst.signature()].returns_twice)
                {
                    touch = touch.max(effects::touch_of(module, function, inst));
                }
                match inst.op {
                    Op::ThreadAddress | Op::SelectorOf => references.push(inst.symbol()),
                    Op::Try if landings.insert(inst.landing()) => {
                        references.extend(function.landings[inst.landing()].symbols());
                    }
                    _ => {}
                }
                function.for_each_use_or_self(value, |used| match function[used] {
                    address @ Inst { op: Op::SymbolAddress, .. } => {
                        references.push(address.symbol())
                    }
                    address @ Inst { op: Op::SlotAddress, .. } => scales.add_slot(address.slot()),
                    _ => {}
                });
            }
        }
        if !calls.is_empty() && graph.flow(function).has_cycle() {
            let (_, _, loops) = graph.with_loops(function);
            calls.iter_mut().for_each(|call| call.is_in_loop = loops.around(call.block).is_some());
        }
        (Digest { calls, bulk: scales.read(), can_be_copied, touch, is_tidy: false }, references)
    }
}
