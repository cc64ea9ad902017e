//! Finds the functions that write no memory, or touch none, outside their own frames.
//!
//! Callees go first, so one look at each digest is enough. A call within a cycle counts as a write.

use super::Draft;
use super::alias::{self, Access};
use crate::ir::*;

pub(super) fn run(draft: &mut Draft) {
    draft.take_digests(|_, _| true);
    let order = draft.callees_first(|_| true);
    let Draft { module, digests, .. } = draft;
    for &symbol in &order {
        if let Some(digest) = digests[symbol].as_ref().filter(|_| module[symbol].is_final()) {
            let callees = digest.calls.iter().map(|call| module[call.callee].touch);
            module.to_mut()[symbol].touch = callees.fold(digest.touch, Touch::max);
        }
    }
    // Loads can now be forwarded past the calls that write nothing.
    for digest in digests.values_mut().flatten() {
        digest.is_tidy &=
            digest.calls.iter().all(|call| module[call.callee].touch == Touch::Writes);
    }
}

/// A copy that is passed by value is read by the call itself.
pub(super) fn touch_of_entering(signature: &Signature) -> Touch {
    let is_copy = |param: &Param| matches!(param.passing, Passing::ByValue { .. });
    if signature.params.iter().any(is_copy) { Touch::Reads } else { Touch::Nothing }
}

/// What an instruction does to memory outside its function's frame.
pub(super) fn touch_of(module: &Module, function: &Function, inst: &Inst) -> Touch {
    let is_shared = |access: Access| alias::slot_of(module, function, access.address).is_none();
    match inst.op.effect() {
        _ if inst.marks.contains(Marks::VOLATILE) || inst.op == Op::Resume => Touch::Writes,
        _ if inst.op == Op::TailCall => alias::touch_of_barrier(module, function, inst),
        Effect::Barrier => alias::touch_of_barrier(module, function, inst),
        Effect::Write if is_shared(Access::written_by(module, function, inst)) => Touch::Writes,
        _ if inst.may_trap() => Touch::Reads,
        _ if Access::read_by(module, function, inst).is_some_and(is_shared) => Touch::Reads,
        _ => Touch::Nothing,
    }
}
