//! What the backward walk needs to know in advance: who uses each value, which loads see the same
//! memory as their users, and where the slots lie.

use crate::{LowerError, reset};
use cranelift_entity::EntityRef;
use planish_arch::STACK_ALIGNMENT;
use planish_ssa::analysis::{FlowGraph, Predecessor};
use planish_ssa::verify::MAX_FRAME_SIZE;
use planish_ssa::{Effect, Function, Op, Slot, Value};

/// No rule's pattern is deeper than this.
const MAX_PATTERN_DEPTH: usize = 4;

const UNUSED: u32 = u32::MAX;
const USED_OFTEN: u32 = u32::MAX - 1;

#[derive(Clone, Copy)]
struct Facts {
    /// Its only user, or one of the two constants above.
    user: u32,
    /// The number of its block. A parameter's or a constant's is that of no block.
    block: u32,
    /// Equal for two instructions if a load may move from the first to the second.
    epoch: u32,
    /// Whether it is the next value of a loop's pointer.
    is_step: bool,
}

#[derive(Default)]
pub(super) struct Usage {
    facts: Vec<Facts>,
    slot_offsets: Vec<u32>,
    used_slots: Vec<Slot>,
}

impl Usage {
    /// With `keeps_order`, loads also keep their order with other loads and with checks, so that a
    /// load which follows a nil check is still the first access after it.
    pub fn compute(&mut self, function: &Function, flow: &FlowGraph, keeps_order: bool) {
        let blank = Facts { user: UNUSED, block: u32::MAX, epoch: 0, is_step: false };
        reset(&mut self.facts, function.values.len(), blank);
        let (facts, mut epoch) = (self.facts.as_mut_slice(), 0);
        for &block in flow.order() {
            for &value in function.insts(block) {
                function.for_each_use_or_self(value, |used| {
                    let user = &mut facts[used.index()].user;
                    *user = if *user == UNUSED { value.as_u32() } else { USED_OFTEN };
                });
                let inst = &function[value];
                let effect = inst.op.effect();
                epoch += u32::from(keeps_order & (effect == Effect::Read));
                // Its users all come later, though it may just have been shown to itself as one.
                facts[value.index()] = Facts { block: block.as_u32(), epoch, ..blank };
                epoch +=
                    u32::from(inst.is_observable() & (keeps_order | (effect != Effect::Check)));
            }
        }
        for &block in flow.order().iter().filter(|_| flow.has_cycle()) {
            let params = function.params(block);
            for &Predecessor { edge, .. } in
                flow.predecessors(block).iter().filter(|_| !params.is_empty())
            {
                for (&param, &next) in params.iter().zip(function.edge_args(edge)) {
                    let inst = &function[next];
                    facts[next.index()].is_step |= inst.op == Op::Offset && inst.arg(0) == param;
                }
            }
        }
    }

    #[inline]
    pub fn is_step(&self, value: Value) -> bool {
        self.facts[value.index()].is_step
    }

    #[inline]
    pub fn is_used_once(&self, value: Value) -> bool {
        self.facts[value.index()].user < USED_OFTEN
    }

    #[inline]
    pub fn is_in_block_of(&self, value: Value, other: Value) -> bool {
        self.facts[value.index()].block == self.facts[other.index()].block
    }

    /// Whether a load reads the same at `root`, and would be made only there.
    #[inline]
    pub fn can_move_into(&self, load: Value, root: Value) -> bool {
        let user = |value: &u32| self.facts.get(*value as usize).map(|facts| facts.user);
        let mut users = std::iter::successors(user(&load.as_u32()), user).take(MAX_PATTERN_DEPTH);
        self.facts[load.index()].epoch == self.facts[root.index()].epoch
            && users.any(|user| user == root.as_u32())
    }

    /// Places the slots that are used, small ones first since short offsets encode best, and yields
    /// the room that they take.
    pub fn lay_out_slots(&mut self, function: &Function) -> Result<u32, LowerError> {
        reset(&mut self.slot_offsets, function.slots.len(), UNUSED);
        if function.slots.is_empty() {
            return Ok(0);
        }
        let addresses = function.values.values().zip(&self.facts);
        let used =
            addresses.filter(|(inst, facts)| inst.op == Op::SlotAddress && facts.user != UNUSED);
        self.used_slots.clear();
        self.used_slots.extend(
            used.map(|(inst, _)| inst.slot()).filter(|&slot| function.slots.is_valid(slot)),
        );
        self.used_slots.sort_unstable_by_key(|&slot| (function.slots[slot].size, slot));
        self.used_slots.dedup();
        let mut end = 0u64;
        for &slot in &self.used_slots {
            let start =
                end.next_multiple_of(function.slots[slot].align.min(STACK_ALIGNMENT).into());
            self.slot_offsets[slot.index()] = start as u32;
            end = start + u64::from(function.slots[slot].size);
        }
        if end > MAX_FRAME_SIZE {
            return Err(LowerError(format!(
                "its stack slots take more than {MAX_FRAME_SIZE} bytes"
            )));
        }
        Ok(end as u32)
    }

    /// Where a slot lies, if it takes any room.
    pub fn place_of(&self, slot: Slot) -> Option<u32> {
        self.slot_offsets.get(slot.index()).copied().filter(|&offset| offset != UNUSED)
    }

    pub fn slot_offset(&self, slot: u32) -> i32 {
        self.slot_offsets[slot as usize] as i32
    }
}
