//! Bounds a loop's counters from the tests that it must pass to go round again.
//!
//! A counter is a parameter to which each turn adds a constant. Arithmetic wraps, so nothing follows
//! until a test shows that the counter stops short of the end of its type. Then it never goes back
//! past its start. A counter that goes down is treated as its negation, which goes up.

use super::knowledge::{Knowledge, Order, as_sum};
use super::range::{Interval, Range, Sign};
use crate::analysis::{Dominators, FlowGraph, Predecessor};
use crate::ir::*;
use crate::passes::simplify::implied;
use smallvec::SmallVec;

/// How many blocks above an edge round the loop are searched for tests, and how many are kept.
const MAX_CLIMB: usize = 64;
const MAX_TESTS: usize = 16;

/// An edge round a loop, and the conditions that hold on it.
pub(super) struct Latch {
    edge: Edge,
    tests: SmallVec<[(Value, bool); 4]>,
}

impl Latch {
    pub fn new(
        function: &Function,
        flow: &FlowGraph,
        dominators: &Dominators,
        from: Predecessor,
    ) -> Latch {
        let header = function.edges[from.edge].target;
        let above =
            std::iter::successors(Some(from.block), |&block| Some(dominators.parent(block)));
        let above = above.take(MAX_CLIMB).take_while(|&block| block != header);
        let edges = above.filter_map(|block| super::sole_way_in(flow, dominators, block));
        let tests = [from].into_iter().chain(edges).flat_map(|Predecessor { block, edge }| {
            let branch = &function[function.terminator(block)];
            let tests = (branch.op == Op::Branch)
                .then(|| implied(function, branch.arg(0), edge == branch.edges().at(0)));
            tests.into_iter().flatten()
        });
        Latch { edge: from.edge, tests: tests.take(MAX_TESTS).collect() }
    }
}

/// One parameter of a loop's header, in one reading.
pub(super) struct Counter<'a> {
    pub function: &'a Function,
    pub knowledge: &'a Knowledge,
    pub param: Value,
    pub index: usize,
    pub start: Value,
    pub sign: Sign,
}

/// What one edge round the loop shows. Numbers count in the counter's direction.
struct Turn {
    /// The most that it passes on.
    reach: i128,
    /// How far beyond the counter the tested value lies, which must not wrap either.
    lead: i128,
    /// A value that does not change in the loop, and how far the counter always stays short of it.
    limit: Option<(Value, i128)>,
}

impl Counter<'_> {
    /// The counter's range, and its orders with other values, if it is one.
    pub fn solve(&self, latches: &[Latch]) -> Option<(Range, SmallVec<[Order; 2]>)> {
        let ty = self.function[self.param].ty;
        let moving = latches.iter().filter(|latch| self.next(latch) != self.param);
        let direction = self.offset(self.next(moving.clone().next()?))?.signum();
        let directed =
            |interval: Interval| if direction > 0 { interval } else { interval.negated() };
        let (start, end) =
            (directed(self.interval(self.start)), directed(Interval::of_type(ty, self.sign)).max);
        let is_alone = moving.clone().count() == 1;
        let turns: SmallVec<[Turn; 2]> = moving
            .map(|latch| self.turn(latch, direction, end, is_alone))
            .collect::<Option<_>>()?;
        let max = turns.iter().map(|turn| turn.reach).fold(start.max, i128::max);
        if turns.iter().any(|turn| max + turn.lead > end) {
            return None;
        }
        let mut orders = SmallVec::from_elem(self.order(direction, self.start, 0, self.param), 1);
        if let [Turn { limit: Some((limit, gap)), .. }] = turns[..]
            && self.knowledge.proves(self.function, self.order(direction, self.start, gap, limit))
        {
            orders.push(self.order(direction, self.param, gap, limit));
        }
        Some((Range::any(ty).within(self.sign, directed(Interval { min: start.min, max })), orders))
    }

    fn next(&self, latch: &Latch) -> Value {
        self.function.edge_args(latch.edge)[self.index]
    }

    fn interval(&self, value: Value) -> Interval {
        self.knowledge.range(self.function, value).read(self.sign)
    }

    /// What a value adds to the counter.
    fn offset(&self, value: Value) -> Option<i128> {
        match as_sum(self.function, value) {
            _ if value == self.param => Some(0),
            Some((base, added, _)) if base == self.param => Some(added),
            _ => None,
        }
    }

    /// That `behind` stays `gap` short of `ahead`, in the counter's direction.
    fn order(&self, direction: i128, behind: Value, gap: i128, ahead: Value) -> Order {
        let (low, high) = if direction > 0 { (behind, ahead) } else { (ahead, behind) };
        Order { low, gap, high, sign: self.sign }
    }

    /// With `is_alone`, no other edge moves the counter.
    fn turn(&self, latch: &Latch, direction: i128, end: i128, is_alone: bool) -> Option<Turn> {
        let step = Some(direction * self.offset(self.next(latch))?).filter(|&step| step > 0)?;
        let tested = latch.tests.iter().filter_map(|&(test, holds)| {
            let (lead, gap, limit) =
                self.read_test(&self.function[test], holds, direction, is_alone && step == 1)?;
            let (bounds, gap) = (self.interval(limit), gap + lead - step);
            let reach = if direction > 0 { bounds.max } else { -bounds.min } - gap;
            let is_invariant = self.knowledge.is_defined(self.function, limit);
            (reach <= end).then_some(Turn {
                reach,
                lead,
                limit: is_invariant.then_some((limit, gap)),
            })
        });
        let is_checked = as_sum(self.function, self.next(latch))?.2 == Some(self.sign);
        let checked = is_checked.then_some(Turn { reach: end, lead: 0, limit: None });
        tested.min_by_key(|turn| turn.reach).or(checked)
    }

    /// A test as saying that the counter plus a lead stays a gap short of a limit.
    fn read_test(
        &self,
        test: &Inst,
        holds: bool,
        direction: i128,
        goes_by_ones: bool,
    ) -> Option<(i128, i128, Value)> {
        let lead_of = |value| Some(direction * self.offset(value)?).filter(|&lead| lead >= 0);
        if let Some(order) =
            Order::of_comparison(test, holds).filter(|order| order.sign == self.sign)
        {
            let (tested, limit) =
                if direction > 0 { (order.low, order.high) } else { (order.high, order.low) };
            return Some((lead_of(tested)?, order.gap, limit));
        }
        // Going by ones from this side of a limit, a counter cannot pass it without meeting it.
        if !goes_by_ones || test.op != if holds { Op::Ne } else { Op::Eq } {
            return None;
        }
        [[0, 1], [1, 0]].into_iter().find_map(|[tested, limit]| {
            let (lead, limit) = (lead_of(test.arg(tested))?, test.arg(limit));
            let starts_short = self.knowledge.is_defined(self.function, limit)
                && self
                    .knowledge
                    .proves(self.function, self.order(direction, self.start, lead, limit));
            starts_short.then_some((lead, 1, limit))
        })
    }
}
