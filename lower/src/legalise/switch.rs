//! Turns a `switch` into a search tree whose leaves are jump tables or a few comparisons.
//!
//! Neighbouring cases that go the same way merge into a run. A stretch of runs that is dense enough
//! becomes a table. Any other is cut at the widest gap near its middle, which keeps the tree shallow
//! and leaves dense clusters whole.

use super::Legaliser;
use super::branches::Way;
use planish_ssa::*;

/// Up to this many runs are tested one after another.
const MAX_TESTED_IN_TURN: usize = 3;
/// A table has at most this many entries for each run in it.
const MAX_ENTRIES_PER_RUN: u64 = 10;

/// Consecutive cases that take the same edge.
#[derive(Clone, Copy)]
struct Run {
    low: i64,
    high: i64,
    edge: Edge,
}

impl Legaliser<'_, '_> {
    pub(super) fn switch(&mut self, switch: &Inst) {
        let (mut value, default) = (switch.arg(0), self.shared_way(switch.edges().at(0)));
        let ty = self.type_of(value);
        let is_narrow = ty.bits() < 32;
        if is_narrow {
            value = self.convert(Op::Zext, Type::I32, value);
        }
        let runs =
            self.runs(switch, |case| if is_narrow { ty.unsigned(case) as i64 } else { case });

        let mut pending = vec![(None, &runs[..])];
        while let Some((block, runs)) = pending.pop() {
            if let Some(block) = block {
                self.editor.continue_in(block);
            }
            if runs.len() <= MAX_TESTED_IN_TURN {
                self.test_in_turn(value, runs, default);
            } else if span(runs).high.abs_diff(runs[0].low)
                < MAX_ENTRIES_PER_RUN * runs.len() as u64
            {
                self.table(value, runs, default);
            } else {
                let (below, above) = runs.split_at(cut(runs));
                let (left, right) = (self.new_block(), self.new_block());
                let is_below = self.binary_constant(Op::Slt, value, above[0].low);
                self.end_block(Op::Branch, &[is_below], [Way::To(left), Way::To(right)]);
                pending.extend([(Some(right), above), (Some(left), below)]);
            }
        }
    }

    /// The runs in order, without those that go the default's way.
    fn runs(&self, switch: &Inst, number: impl Fn(i64) -> i64) -> Vec<Run> {
        let function = self.function();
        let way = |edge| (function.edges[edge].target, function.edge_args(edge));
        let default = way(switch.edges().at(0));
        let cases = switch.edges().iter().skip(1).filter(|&edge| way(edge) != default);
        let cases = cases.map(|edge| (number(function.edges[edge].case), edge));
        let mut runs: Vec<Run> = cases.map(|(low, edge)| Run { low, high: low, edge }).collect();
        runs.sort_unstable_by_key(|run| run.low);
        runs.dedup_by(|next, run| {
            let continues = next.low - 1 == run.high && way(next.edge) == way(run.edge);
            run.high += i64::from(continues);
            continues
        });
        runs
    }

    fn test_in_turn(&mut self, value: Value, runs: &[Run], default: Way) {
        if runs.is_empty() {
            self.end_block(Op::Jump, &[], [default]);
        }
        for (index, run) in runs.iter().enumerate() {
            let next = (index + 1 < runs.len()).then(|| self.new_block());
            let is_within = match run.low == run.high {
                true => self.binary_constant(Op::Eq, value, run.low),
                false => self.range_test(value, run).1,
            };
            let otherwise = next.map_or(default, Way::To);
            self.end_block(Op::Branch, &[is_within], [Way::Like(run.edge), otherwise]);
            if let Some(next) = next {
                self.editor.continue_in(next);
            }
        }
    }

    /// How far `value` is past a run's start, and whether it lies in the run.
    fn range_test(&mut self, value: Value, run: &Run) -> (Value, Value) {
        let distance = match run.low {
            0 => value,
            low => self.binary_constant(Op::Add, value, low.wrapping_neg()),
        };
        (distance, self.binary_constant(Op::Ule, distance, run.high.wrapping_sub(run.low)))
    }

    fn table(&mut self, value: Value, runs: &[Run], default: Way) {
        let (mut index, is_within) = self.range_test(value, &span(runs));
        if !self.is_never_taken(default) {
            let table = self.new_block();
            self.end_block(Op::Branch, &[is_within], [Way::To(table), default]);
            self.editor.continue_in(table);
        }
        if self.type_of(index) != Type::I64 {
            index = self.convert(Op::Zext, Type::I64, index);
        }
        let mut entries = Vec::new();
        for run in runs {
            entries.resize(run.low.abs_diff(runs[0].low) as usize, default);
            let way =
                if run.low == run.high { Way::Like(run.edge) } else { self.shared_way(run.edge) };
            entries.extend((run.low..=run.high).map(|_| way));
        }
        self.end_block(Op::JumpTable, &[index], entries);
    }

    fn is_never_taken(&self, way: Way) -> bool {
        let (Way::Like(edge), function) = (way, self.function()) else { return false };
        let first = function.insts(function.edges[edge].target).first();
        first.is_some_and(|&first| function[first].op == Op::Unreachable)
    }
}

/// From the start of the first run to the end of the last.
fn span(runs: &[Run]) -> Run {
    Run { high: runs[runs.len() - 1].high, ..runs[0] }
}

/// The first run after the widest gap in the middle half, the most central of equal ones.
fn cut(runs: &[Run]) -> usize {
    let (quarter, middle) = (runs.len() / 4, runs.len() / 2);
    let merit = |&index: &usize| {
        (runs[index].low.abs_diff(runs[index - 1].high), std::cmp::Reverse(index.abs_diff(middle)))
    };
    (quarter..=runs.len() - quarter).max_by_key(merit).unwrap_or(middle)
}
