//! Merges the large slots whose lifetimes never meet, as `llvm.lifetime.start` and `end` give them.
//!
//! The passes then see one slot, and so keep its uses in order. Small slots stay apart: they save
//! little, and one that escapes would keep the others from being promoted.

use cranelift_entity::SecondaryMap;
use planish_ssa::analysis::FlowGraph;
use planish_ssa::{Block, Function, Op, Slot, SlotData, Value};

/// Each level of loop nesting takes one more sweep to settle what is alive.
const MAX_SWEEPS: usize = 16;

/// A set of the slots that are followed, by their places in [`Lifetimes::slots`].
type Set = u64;

#[derive(Default)]
pub struct Lifetimes {
    slots: Vec<Slot>,
    /// Each start or end of a lifetime, in order within its block.
    events: Vec<(Block, Set, bool)>,
    /// Whether some marker is about a pointer that may be any slot's.
    is_obscure: bool,
}

impl Lifetimes {
    pub fn add_slot(&mut self, slot: Slot, size: u32) {
        if size >= SlotData::SHARED_SIZE && self.slots.len() < Set::BITS as usize {
            self.slots.push(slot);
        }
    }

    /// Whether the markers are worth reading.
    pub fn may_merge(&self) -> bool {
        self.slots.len() > 1
    }

    pub fn mark(&mut self, function: &Function, block: Block, pointer: Value, is_start: bool) {
        let address = Some(&function[pointer]).filter(|inst| inst.op == Op::SlotAddress);
        self.is_obscure |= address.is_none();
        let index = address.and_then(|address| self.slots.binary_search(&address.slot()).ok());
        self.events.extend(index.map(|index| (block, 1 << index, is_start)));
    }

    /// It relies on the function being verified.
    pub fn merge(mut self, function: &mut Function) {
        if self.events.is_empty() || self.is_obscure || function.is_returned_to_twice() {
            return;
        }
        self.events.sort_by_key(|event| event.0);
        let Some(rivals) = self.find_rivals(function) else { return };
        // Each is the first of some slots, with all of them.
        let mut groups = Vec::<(Slot, Set)>::new();
        let mut stand_ins = SecondaryMap::<Slot, Option<Slot>>::new();
        for (index, &slot) in self.slots.iter().enumerate().filter(|&(index, _)| rivals[index] != 0)
        {
            let Some((first, members)) =
                groups.iter_mut().find(|group| group.1 & rivals[index] == 0)
            else {
                groups.push((slot, 1 << index));
                continue;
            };
            (*members, stand_ins[slot]) = (*members | 1 << index, Some(*first));
            let own = std::mem::replace(&mut function.slots[slot], SlotData { size: 0, align: 1 });
            function.slots[*first].make_room_for(own);
        }
        let stand_in = |slot: Slot| stand_ins[slot].unwrap_or(slot);
        for inst in function.values.values_mut().filter(|inst| inst.op == Op::SlotAddress) {
            *inst = inst.with_immediate(stand_in(inst.slot()).as_u32());
        }
        function
            .variables
            .values_mut()
            .for_each(|variable| variable.home = variable.home.map(stand_in));
    }

    /// For each slot, those that may be alive with it, itself included if its lifetime ever starts.
    fn find_rivals(&self, function: &Function) -> Option<[Set; Set::BITS as usize]> {
        let (mut flow, mut at_end) = (FlowGraph::default(), SecondaryMap::<Block, Set>::new());
        let mut rivals = [0; Set::BITS as usize];
        flow.compute(function);
        let is_settled = (0..MAX_SWEEPS).any(|_| {
            let mut is_settled = true;
            for &block in flow.order() {
                let mut alive = flow
                    .predecessors(block)
                    .iter()
                    .fold(0, |alive, from| alive | at_end[from.block]);
                let events = &self.events[self.events.partition_point(|event| event.0 < block)..];
                for &(_, slot, is_start) in events.iter().take_while(|event| event.0 == block) {
                    alive = if is_start { alive | slot } else { alive & !slot };
                    rivals[slot.trailing_zeros() as usize] |= if is_start { alive } else { 0 };
                }
                is_settled &= std::mem::replace(&mut at_end[block], alive) == alive;
            }
            is_settled
        });
        let is_rival_of =
            |index: usize, other: usize| (rivals[index] >> other | rivals[other] >> index) & 1;
        is_settled.then(|| {
            std::array::from_fn(|index| {
                (0..rivals.len()).map(|other| is_rival_of(index, other) << other).sum()
            })
        })
    }
}
