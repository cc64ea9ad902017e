//! A linear-scan register allocator, which reads and writes what regalloc2 does.
//!
//! One walk goes through the blocks in order and keeps a `State`: which value each register holds. A
//! live value is in at most one register, and otherwise in its slot. When registers run out, the value
//! that is needed last gives way, and it gets a second chance at its next use. So a life is split just
//! where it has to be, and no interval is ever built.
//!
//! | Step | Module | Finds |
//! |---|---|---|
//! | 1 | `regions` | The loops, and how often each block runs |
//! | 2 | `survey` | Going backwards, each value's next use, and the register that it is wanted in |
//! | 3 | `liveness` | The blocks in which each value is live, and so the holes in its life |
//! | 4 | `walk` | The registers |
//! | 5 | `slots` | A slot for each value that left its register |
//! | 6 | `edits` | Where to store those values, and the order of each edge's moves |
//!
//! It relies on regalloc2's rules for a function, and on three more that lowering keeps:
//!
//! - The entry is the first block, and each other comes after one of its predecessors.
//! - Only a block's sole successor has parameters.
//! - An input is read early, and no operand is constrained by `Stack` or `Limit`.

mod edits;
mod liveness;
mod regions;
mod registers;
mod shuffle;
mod slots;
mod state;
mod survey;
mod values;
mod walk;

pub use registers::Bank;

use planish_ssa::reset;
use regalloc2::{Function, Output};

/// How many steps may be spent, for each instruction, on each job that could take more than linear time.
/// The code is worse beyond that, but never wrong.
pub const BUDGET: usize = 24;

/// The allocator's memory, which it keeps from one function to the next.
#[derive(Default)]
pub struct LinearScan {
    budget: Option<usize>,
    values: values::Values,
    regions: regions::Regions,
    survey: survey::Survey,
    liveness: liveness::Liveness,
    walk: walk::Buffers,
    slots: slots::Slots,
    edits: edits::Buffers,
}

impl LinearScan {
    /// For tests, an allocator that runs out of its [budget](BUDGET) sooner.
    pub fn with_budget(budget: usize) -> LinearScan {
        LinearScan { budget: Some(budget), ..LinearScan::default() }
    }

    /// Allocates the registers of `bank` to a function, and says how in `output`.
    pub fn run(&mut self, function: &impl Function, bank: &Bank, output: &mut Output) {
        let LinearScan { budget, values, regions, survey, liveness, walk, slots, edits } = self;
        let budget = budget.unwrap_or(BUDGET) * function.num_insts();
        regions.find(function);
        survey.take(function, regions, values);
        liveness.compute(function, survey, budget, regions, values);
        let facts = walk::Facts { bank, regions, survey, liveness };
        let plan = walk::run(function, facts, values, walk, output);
        output.num_spillslots = slots.assign(function, plan, liveness, budget, values);
        edits.write(function, bank, regions, plan, values, output);
    }

    /// Whether the values that are live on entry to each block come to more than `limit` in all.
    pub fn finds_crowded(&mut self, function: &impl Function, limit: usize) -> bool {
        if function.num_vregs() * function.num_blocks() <= limit {
            return false;
        }
        let LinearScan { values, regions, survey, liveness, .. } = self;
        regions.find(function);
        survey.take(function, regions, values);
        liveness.compute(function, survey, BUDGET * function.num_insts(), regions, values);
        liveness.volume(survey, values) > limit
    }
}
