//! Turns the walk's plan into the final moves.
//!
//! A value never changes, so one store where it is defined can stand for all that the walk has planned.
//! That is taken if it runs no more often than they do together, which keeps stores out of loops, and
//! out of the way of paths that do not need them.

use super::regions::Regions;
use super::registers::Bank;
use super::shuffle::{Move, Shuffler};
use super::values::{Life, Value, Values};
use super::walk::{EdgeMove, Plan};
use regalloc2::{Allocation, Block, Edit, Function, Inst, Output, ProgPoint, SpillSlot};

/// One store is smaller than several, which is worth its running this much more often.
const BIAS_TO_BIRTH: f32 = 1.2;

#[derive(Default)]
pub(super) struct Buffers {
    shuffler: Shuffler,
}

impl Buffers {
    pub fn write(
        &mut self,
        function: &impl Function,
        bank: &Bank,
        regions: &Regions,
        plan: &Plan,
        values: &mut Values,
        output: &mut Output,
    ) {
        output.edits.clear();
        for &value in &plan.spilled {
            let life = &mut values[value];
            let store = store_at_birth(function, regions, life);
            life.is_stored_at_birth = store.is_some();
            output.edits.extend(store);
        }
        let values = &*values;
        let settle = |place| Value::in_slot(place).map_or(place, |value| slot_of(&values[value]));
        let is_needed =
            |to| Value::in_slot(to).is_none_or(|value| !values[value].is_stored_at_birth);
        for &index in &plan.slot_operands {
            output.allocs[index] = settle(output.allocs[index]);
        }
        for &(point, Edit::Move { from, to }) in &plan.moves {
            if is_needed(to) {
                output.edits.push((point, Edit::Move { from: settle(from), to: settle(to) }));
            }
        }

        self.shuffler.start(output.num_spillslots);
        let scratch = (bank.preferred - bank.preserved) | plan.used;
        for edge in &plan.edges {
            let moves = plan.edge_moves[edge.moves.clone()].iter();
            let moves = moves.filter(|it| is_needed(it.to)).filter_map(
                |&EdgeMove { value, from, is_saved, to }| {
                    let (life, to) = (&values[value], settle(to));
                    let is_there = (is_saved || life.is_stored_at_birth)
                        && life.spill.is_some()
                        && slot_of(life) == to;
                    let from = from.map_or_else(|| slot_of(life), Allocation::from);
                    (!is_there).then_some(Move { from, to, class: life.class })
                },
            );
            let point = ProgPoint::before(edge.jump);
            let emit = |from, to| output.edits.push((point, Edit::Move { from, to }));
            self.shuffler.order(function, bank, moves, scratch, edge.occupied, emit);
        }
        output.num_spillslots = self.shuffler.area();
        output.edits.sort_by_key(|edit| edit.0);
    }
}

fn slot_of(life: &Life) -> Allocation {
    Allocation::stack(SpillSlot::new(life.spill.expect("the walk has given it a slot") as usize))
}

fn store_at_birth(
    function: &impl Function,
    regions: &Regions,
    life: &Life,
) -> Option<(ProgPoint, Edit)> {
    let (from, birth) = (life.first_register?.into(), Inst(life.born));
    let point = if life.is_param { ProgPoint::before(birth) } else { ProgPoint::after(birth) };
    let is_cheaper = regions.frequency(Block(life.first_block)) <= life.stores * BIAS_TO_BIRTH;
    let has_room = life.is_param || !function.is_branch(birth);
    (is_cheaper && has_room).then(|| (point, Edit::Move { from, to: slot_of(life) }))
}
