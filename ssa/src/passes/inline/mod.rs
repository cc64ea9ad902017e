//! Inlining: of the calls that demand it, and of those that a [`policy`] finds worth it.
//!
//! Both take the functions [callees first](super::Draft::callees_first), so a body is complete before it is copied
//! and no copy is looked at again. A call that would close a cycle stays a call.

mod always;
mod bulk;
mod copy;
mod outline;
mod policy;
mod reasons;

pub use always::InlineError;
pub(super) use always::run as run_always;
pub(super) use bulk::{Bulk, Scales};
pub(super) use policy::run;

use super::digest::Call;
use super::{Draft, Gate};
use crate::analysis::FlowGraph;
use crate::ir::*;
use crate::{Edit, EditBuffers, Editor};
use copy::Copier;
use cranelift_entity::SecondaryMap;
use outline::Outline;
use reasons::{Reason, Refusal, note};
use std::sync::Arc;

/// Inlines the chosen calls of one function after another.
#[derive(Default)]
struct Inliner {
    edits: EditBuffers,
    copier: Copier,
    flow: FlowGraph,
    /// Of the functions that have been copied, which no longer change.
    outlines: SecondaryMap<Symbol, Option<Outline>>,
}

impl Inliner {
    /// The calls must be some of those in the caller's digest, in their order. That digest is lost.
    fn inline(&mut self, draft: &mut Draft, caller: Symbol, calls: &[(Call, Reason)], gate: &Gate) {
        let module = draft.module.to_mut();
        let definition = std::mem::replace(&mut module[caller].definition, Definition::Import);
        let Definition::Function(mut function) = definition else {
            unreachable!("only functions make calls")
        };
        let mut personality = function.personality();
        let is_possible = |&(call, reason): &(Call, Reason)| {
            let is_alike = self.unwinds_alike(module, &call, &mut personality);
            note(gate, caller, &call, if is_alike { Ok(reason) } else { Err(Refusal::Unwinding) });
            is_alike.then_some(call)
        };
        let calls: Vec<Call> = calls.iter().filter_map(is_possible).collect();
        self.copier.start_caller();
        let mut editor = Editor::new(Arc::make_mut(&mut function), &mut self.edits);
        for in_block in calls.chunk_by(|call, next| call.block == next.block) {
            let mut pending = in_block.iter().peekable();
            editor.rewrite_block(in_block[0].block, |editor, value| {
                let Some(call) = pending.next_if(|call| call.value == value) else {
                    return Edit::Keep;
                };
                let callee = &module[call.callee];
                let outline = self.outlines[call.callee].as_ref().expect("it has been made");
                let result = self.copier.inline(editor, call, callee, outline);
                result.map_or(Edit::Remove, Edit::Replace)
            });
        }
        editor.update_all_uses();
        module[caller].definition = Definition::Function(function);

        // The caller now names what its callees do, in place of the callees.
        let mut references = draft.references[caller].take().unwrap_or_default();
        for call in calls.iter().rev() {
            references.swap_remove(call.reference as usize);
            references.extend(draft.references[call.callee].iter().flatten());
        }
        (draft.digests[caller], draft.references[caller]) = (None, Some(references));
    }

    /// Outlines a callee, and says whether a copy would treat exceptions as the call does. That depends on
    /// what has been inlined into the callee, which its digest does not tell.
    fn unwinds_alike(
        &mut self,
        module: &Module,
        call: &Call,
        personality: &mut Option<Symbol>,
    ) -> bool {
        let body = module[call.callee].function().expect("only functions are inlined");
        let outline = self.outlines[call.callee]
            .get_or_insert_with(|| Outline::new(module, body, &mut self.flow));
        (call.guard.is_none() || outline.can_be_guarded)
            && body.personality().is_none_or(|own| *personality.get_or_insert(own) == own)
    }
}

/// What keeps a function's body from standing in for any call of it.
fn obstacle_in(draft: &Draft, symbol: Symbol) -> Option<Refusal> {
    match &draft.digests[symbol] {
        _ if draft.body(symbol).inlining == Inlining::Never => Some(Refusal::Never),
        _ if draft.module[symbol].is_replaceable() => Some(Refusal::Replaceable),
        Some(digest) if digest.can_be_copied => None,
        _ => Some(Refusal::OwnFrame),
    }
}

/// Whether an op would mean something else in another function.
#[inline]
pub(super) fn needs_own_frame(op: Op) -> bool {
    matches!(op, Op::VaStart | Op::Dispatch | Op::TailCall | Op::FrameAddress | Op::ReturnAddress)
}

/// Checks that a call is made as its callee expects.
fn check_fit(draft: &Draft, caller: &Function, call: &Call) -> Result<(), Refusal> {
    let (inst, expected) = (&caller[call.value], &draft.body(call.callee).signature);
    let is_plain = inst.op == Op::Call && !expected.returns_twice;
    (is_plain && caller.signatures[inst.signature()] == *expected)
        .then_some(())
        .ok_or(Refusal::Mismatch)
}
