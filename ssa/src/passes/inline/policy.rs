//! Chooses the calls that are worth inlining. It relies on the bodies having been simplified, so that
//! their sizes are near those of their code.
//!
//! A callee is inlined if it is small for what the call would gain, or if this is the only use of it.

use super::bulk::{Bulk, MAX_ADDED_STACK, size_of};
use super::reasons::{Reason, Refusal, note};
use super::{Inliner, check_fit, obstacle_in};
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
    let (mut inliner, mut chosen) = (Inliner::default(), Vec::new());
    let mut policy = Policy { references: count_references(draft), bulks: SecondaryMap::new() };
    for caller in draft.callees_first(|callee| draft.body(callee).inlining != Inlining::Never) {
        let Some(digest) = &draft.digests[caller] else { continue };
        let (obstacle, mut own) = (obstacle_in(draft, caller), digest.bulk);
        let mut so_far = Bulk { size: own.size, stack: 0 };
        let is_returned_to_twice = draft.body(caller).is_returned_to_twice();
        chosen.clear();
        for call in &digest.calls {
            let verdict = match is_returned_to_twice {
                true => Err(Refusal::CallerReturnsTwice),
                false => policy.judge(draft, caller, call, so_far),
            };
            match verdict {
                Ok((reason, growth)) if gate.permits("inline") => {
                    so_far = Bulk {
                        size: so_far.size + growth.size,
                        stack: so_far.stack + growth.stack,
                    };
                    policy.references[call.callee] =
                        policy.references[call.callee].saturating_sub(1);
                    chosen.push((*call, reason));
                }
                Ok(_) => {}
                Err(refusal) => note(gate, caller, call, Err(refusal)),
            }
        }
        if !chosen.is_empty() {
            inliner.inline(draft, caller, &chosen, gate);
            gate.finish_function(draft.module[caller].name());
        }
        (own.size, own.stack) = (so_far.size, own.stack + so_far.stack);
        let function = draft.body(caller);
        let ballast = function.blocks.len() + function.scopes.len();
        policy.bulks[caller] = Some(match obstacle {
            Some(refusal) => Err(refusal),
            None if ballast > MAX_BALLAST * (own.size as usize + 4) => Err(Refusal::Ballast),
            None => Ok(own),
        });
    }
}

struct Policy {
    references: SecondaryMap<Symbol, u32>,
    /// Of the functions that are done, and may be inlined.
    bulks: SecondaryMap<Symbol, Option<Result<Bulk, Refusal>>>,
}

impl Policy {
    /// Why a call is worth inlining, and what that adds. `so_far` is the caller's size, and the stack
    /// that it has gained.
    #[inline]
    fn judge(
        &self,
        draft: &Draft,
        caller: Symbol,
        call: &Call,
        so_far: Bulk,
    ) -> Result<(Reason, Bulk), Refusal> {
        let callee = self.bulks[call.callee]
            .unwrap_or_else(|| Err(obstacle_in(draft, call.callee).unwrap_or(Refusal::Cycle)))?;
        let (function, target) = (draft.body(caller), &draft.module[call.callee]);
        let growth = callee.size.saturating_sub(size_of(function, &function[call.value]));
        let is_sole = self.references[call.callee] == 1 && is_removable(target);
        let reason = match growth {
            0 => Reason::NoLarger,
            _ if so_far.size + growth > MAX_CALLER_SIZE => return Err(Refusal::FullCaller),
            _ if is_rare(function, call) => return Err(Refusal::Rare),
            _ if is_sole && growth <= MAX_SOLE_SIZE => Reason::SoleUse,
            _ if is_sole => return Err(Refusal::Large { growth, allowed: MAX_SOLE_SIZE }),
            _ => match ALLOWANCE + bonus(function, call) {
                allowed if growth <= allowed => Reason::Small { growth, allowed },
                allowed => return Err(Refusal::Large { growth, allowed }),
            },
        };
        if so_far.stack + callee.stack > MAX_ADDED_STACK {
            return Err(Refusal::LargeFrame);
        }
        if target.section != draft.module[caller].section {
            return Err(Refusal::OtherSection);
        }
        check_fit(draft, function, call).map(|()| (reason, Bulk { size: growth, ..callee }))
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
