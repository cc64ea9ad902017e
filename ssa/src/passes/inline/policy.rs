//! Chooses the calls that are worth inlining. It relies on the bodies having been simplified, so that
//! their sizes are near those of their code.
//!
//! A callee is inlined if it is small for what the call would gain, or if this is the only use of it.

use super::bulk::{Bulk, MAX_ADDED_STACK, size_of};
use super::{Inliner, can_be_inlined, fits};
use crate::ir::*;
use crate::passes::digest::Call;
use crate::passes::prune::{count_references, is_removable};
use crate::passes::{Draft, Gate};
use cranelift_entity::SecondaryMap;

/// How much larger than the call a callee may be.
const ALLOWANCE: u32 = 16;
/// What is added for a call in a loop, and for each argument that is a constant or a slot's address.
const LOOP_BONUS: u32 = 24;
const CONSTANT_BONUS: u32 = 4;
const SLOT_BONUS: u32 = 12;
const MAX_BONUS: u32 = 48;
/// The largest callee that is inlined because nothing else uses it.
const MAX_SOLE_SIZE: u32 = 400;
/// A caller of this size takes only callees that are no larger than their calls.
const MAX_CALLER_SIZE: u32 = 4000;
/// A body may drag along this many dead blocks and scopes for each unit of its size.
const MAX_BALLAST: usize = 16;

pub(in crate::passes) fn run(draft: &mut Draft, gate: &Gate) {
    draft.take_digests(|_, _| true);
    if draft.digests.values().flatten().all(|digest| digest.calls.is_empty()) {
        return;
    }
    let is_allowed = |draft: &Draft, callee| draft.body(callee).inlining != Inlining::Never;
    let (mut inliner, mut chosen) = (Inliner::default(), Vec::new());
    let mut references = count_references(draft);
    // Of the functions that are done and may be inlined.
    let mut bulks = SecondaryMap::<Symbol, Option<Bulk>>::new();
    for caller in draft.callees_first(|callee| is_allowed(draft, callee)) {
        let (module, function) = (draft.module(), draft.body(caller));
        let Some(digest) = &draft.digests[caller] else { continue };
        let is_inlinable = is_allowed(draft, caller) && can_be_inlined(draft, caller);
        let (mut own, mut added_stack) = (digest.bulk, 0);
        chosen.clear();
        for call in if function.is_returned_to_twice() { &[] } else { &digest.calls[..] } {
            let Some(callee) = bulks[call.callee] else { continue };
            let (inst, target) = (&function[call.value], &module[call.callee]);
            let growth = callee.size.saturating_sub(size_of(function, inst));
            let is_sole = references[call.callee] == 1 && is_removable(target);
            let is_worth = growth == 0
                || own.size + growth <= MAX_CALLER_SIZE
                    && !is_rare(function, call)
                    && (is_sole && growth <= MAX_SOLE_SIZE
                        || growth <= ALLOWANCE + bonus(function, call));
            if is_worth
                && added_stack + callee.stack <= MAX_ADDED_STACK
                && target.section == module[caller].section
                && fits(draft, function, call)
                && gate.permits("inline")
            {
                own.size += growth;
                added_stack += callee.stack;
                references[call.callee] = references[call.callee].saturating_sub(1);
                chosen.push(*call);
            }
        }
        if !chosen.is_empty() {
            inliner.inline(draft, caller, &chosen);
            gate.finish_function(draft.module[caller].name());
        }
        own.stack += added_stack;
        let function = draft.body(caller);
        let ballast = function.blocks.len() + function.scopes.len();
        bulks[caller] =
            (is_inlinable && ballast <= MAX_BALLAST * (own.size as usize + 4)).then_some(own);
    }
}

fn is_rare(function: &Function, call: &Call) -> bool {
    let end = function[function.terminator(call.block)].op;
    function.blocks[call.block].cold || matches!(end, Op::Trap | Op::Unreachable | Op::Resume)
}

fn bonus(function: &Function, call: &Call) -> u32 {
    let of_argument = |&argument: &Value| match function[argument].op {
        Op::SlotAddress => SLOT_BONUS,
        Op::Iconst | Op::Fconst => CONSTANT_BONUS,
        _ => 0,
    };
    let arguments: u32 = function.list_of(&function[call.value]).iter().map(of_argument).sum();
    MAX_BONUS.min(arguments + if call.is_in_loop { LOOP_BONUS } else { 0 })
}
