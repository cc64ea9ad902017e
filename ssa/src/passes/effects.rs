//! Finds the functions that write no memory, or touch none, outside their own frames.
//!
//! Callees go first, so one look at each is enough. A call within a cycle counts as a write.

use super::alias::{self, Access};
use super::calls::CallGraph;
use crate::analysis::FlowGraph;
use crate::ir::*;

pub(super) fn run(module: &mut Module) {
    let mut flow = FlowGraph::default();
    for symbol in CallGraph::new(module, |_| true).order {
        // Another copy of an ODR function may have been optimised less.
        let own = &module[symbol];
        let is_final = own.is_internal() || own.linkage == Linkage::External;
        let Some(function) = own.function().filter(|_| is_final) else { continue };
        flow.compute(function);
        let mut touches =
            flow.insts(function).map(|value| touch_of(module, function, &function[value]));
        // A copy that is passed by value is read by the call itself.
        let is_copy = |param: &Param| matches!(param.passing, Passing::ByValue { .. });
        let least = if function.signature.params.iter().any(is_copy) {
            Touch::Reads
        } else {
            Touch::Nothing
        };
        let most =
            touches.try_fold(least, |most, touch| (touch < Touch::Writes).then(|| most.max(touch)));
        drop(touches);
        module[symbol].touch = most.unwrap_or(Touch::Writes);
    }
}

fn touch_of(module: &Module, function: &Function, inst: &Inst) -> Touch {
    let is_shared = |access: Access| alias::slot_of(module, function, access.address).is_none();
    match inst.op.effect() {
        _ if inst.marks.contains(Marks::VOLATILE) => Touch::Writes,
        _ if inst.op == Op::TailCall => alias::touch_of_barrier(module, function, inst),
        Effect::Barrier => alias::touch_of_barrier(module, function, inst),
        Effect::Write if is_shared(Access::written_by(module, function, inst)) => Touch::Writes,
        _ if inst.may_trap() => Touch::Reads,
        _ if Access::read_by(module, function, inst).is_some_and(is_shared) => Touch::Reads,
        _ => Touch::Nothing,
    }
}
