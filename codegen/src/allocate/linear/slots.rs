//! Gives each spilled value a slot.
//!
//! A parameter that starts in its slot shares that with its arguments where their lives allow, which
//! saves the edge a move. Values that share are a *party*. Parties then share slots too, if the
//! stretches of code that they span do not meet.

use super::liveness::Liveness;
use super::registers::CLASSES;
use super::values::{Life, Position, Value, Values};
use super::walk::Plan;
use regalloc2::{Block, Function};
use smallvec::{SmallVec, smallvec};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Default)]
pub(super) struct Slots {
    /// Numbered as the spilled values are at first. One that has joined another is empty.
    parties: Vec<SmallVec<[Value; 4]>>,
    /// Where each party starts and ends, with its number.
    spans: Vec<(Position, Position, usize)>,
    /// For each class, the slots that have been handed out, by where they become free.
    taken: [BinaryHeap<Reverse<(Position, usize)>>; 2],
}

impl Slots {
    /// Sets each value's `spill` to its slot, and yields the size of all.
    pub fn assign(
        &mut self,
        function: &impl Function,
        plan: &Plan,
        liveness: &Liveness,
        mut budget: usize,
        values: &mut Values,
    ) -> usize {
        self.parties.clear();
        self.parties.extend(plan.spilled.iter().map(|&value| smallvec![value]));
        for passed in plan.edge_moves.iter().filter(|passed| passed.is_saved) {
            if let Some(param) = Value::in_slot(passed.to) {
                self.join([passed.value, param], &mut budget, liveness, values);
            }
        }

        self.spans.clear();
        for (number, party) in self.parties.iter().enumerate() {
            let spans = party.iter().map(|&member| span(function, &values[member]));
            let whole = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
            self.spans.extend(whole.map(|(start, end)| (start, end, number)));
        }
        self.spans.sort_unstable();
        self.taken.iter_mut().for_each(BinaryHeap::clear);
        let mut area: usize = 0;
        for &(start, end, number) in &self.spans {
            let class = values[self.parties[number][0]].class as usize;
            let (taken, size) = (&mut self.taken[class], function.spillslot_size(CLASSES[class]));
            let slot = match taken.peek() {
                Some(&Reverse((free_from, slot))) if free_from < start => {
                    taken.pop();
                    slot
                }
                _ => {
                    area = area.next_multiple_of(size) + size;
                    area - size
                }
            };
            taken.push(Reverse((end, slot)));
            self.parties[number]
                .iter()
                .for_each(|&member| values[member].spill = Some(slot as u32));
        }
        area
    }

    fn join(
        &mut self,
        pair: [Value; 2],
        budget: &mut usize,
        liveness: &Liveness,
        values: &mut Values,
    ) {
        let [Some(one), Some(other)] = pair.map(|value| values[value].spill) else { return };
        let Ok([ours, theirs]) = self.parties.get_disjoint_mut([one as usize, other as usize])
        else {
            return;
        };
        let Some(left) = budget.checked_sub(ours.len() * theirs.len()) else { return };
        *budget = left;
        let meets = |&a: &Value| theirs.iter().any(|&b| may_meet(&values[a], &values[b], liveness));
        if !ours.iter().any(meets) {
            theirs.iter().for_each(|&member| values[member].spill = Some(one));
            ours.append(theirs);
        }
    }
}

/// The first instruction at which a value may be live, and the last.
fn span(function: &impl Function, life: &Life) -> (Position, Position) {
    let is_far = life.last_block != life.first_block;
    let block_end = || function.block_insns(Block(life.last_block)).last().raw_u32();
    (life.born, if is_far { block_end() } else { life.last_use })
}

/// In SSA form two lives meet only if the earlier includes the start of the later.
fn may_meet(a: &Life, b: &Life, liveness: &Liveness) -> bool {
    let (earlier, later) =
        if (a.born, !a.is_param) <= (b.born, !b.is_param) { (a, b) } else { (b, a) };
    if !liveness.is_exact(a) || !liveness.is_exact(b) {
        return true;
    }
    let block = Block(later.first_block);
    if earlier.first_block == later.first_block {
        return later.is_param || earlier.last_use > later.born;
    }
    liveness.is_live_on_entry(earlier, block)
        && (later.is_param
            || earlier.last_use > later.born
            || liveness.is_live_on_exit(earlier, block))
}
