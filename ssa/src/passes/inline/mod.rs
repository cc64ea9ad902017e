//! Inlining: of the calls that demand it, and of those that a [`policy`] finds worth it.
//!
//! Both take the functions [callees first](super::Draft::callees_first), so a body is complete before it is copied
//! and no copy is looked at again. A call that would close a cycle stays a call.

mod always;
mod bulk;
mod copy;
mod outline;
mod policy;

pub use always::InlineError;
pub(super) use always::run as run_always;
pub(super) use bulk::{Bulk, Scales};
pub(super) use policy::run;

use super::Draft;
use super::digest::Call;
use crate::analysis::FlowGraph;
use crate::ir::*;
use crate::{Edit, EditBuffers, Editor};
use copy::Copier;
use cranelift_entity::SecondaryMap;
use outline::Outline;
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
    fn inline(&mut self, draft: &mut Draft, caller: Symbol, calls: &[Call]) {
        let module = draft.module.to_mut();
        let definition = std::mem::replace(&mut module[caller].definition, Definition::Import);
        let Definition::Function(mut function) = definition else {
            unreachable!("only functions make calls")
        };
        let calls = self.keep_possible(module, &function, calls);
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

    /// Outlines the callees, and leaves out the calls whose exceptions a copy would not treat alike. That
    /// depends on what has been inlined into the callees, which their digests do not tell.
    fn keep_possible(&mut self, module: &Module, caller: &Function, calls: &[Call]) -> Vec<Call> {
        let mut personality = caller.personality();
        let is_possible = |call: &Call| {
            let body = module[call.callee].function().expect("only functions are inlined");
            let outline = self.outlines[call.callee]
                .get_or_insert_with(|| Outline::new(module, body, &mut self.flow));
            (call.guard.is_none() || outline.can_be_guarded)
                && body.personality().is_none_or(|own| *personality.get_or_insert(own) == own)
        };
        calls.iter().copied().filter(is_possible).collect()
    }
}

/// Whether a function's body can stand in for calls of it.
fn can_be_inlined(draft: &Draft, symbol: Symbol) -> bool {
    !draft.module[symbol].is_replaceable()
        && draft.digests[symbol].as_ref().is_some_and(|digest| digest.can_be_copied)
}

/// Whether an op would mean something else in another function.
#[inline]
pub(super) fn needs_own_frame(op: Op) -> bool {
    matches!(op, Op::VaStart | Op::Dispatch | Op::TailCall | Op::FrameAddress | Op::ReturnAddress)
}

/// Whether a call is made as its callee expects.
fn fits(draft: &Draft, caller: &Function, call: &Call) -> bool {
    let (inst, expected) = (&caller[call.value], &draft.body(call.callee).signature);
    inst.op == Op::Call
        && caller.signatures[inst.signature()] == *expected
        && !expected.returns_twice
}
