//! What is known at one point of the walk: each value's range, and which values lie below which.
//!
//! A question about two values is a short search upwards from the lower one. It steps over an added
//! constant only where the ranges show that the sum does not wrap.

use super::range::{Interval, Range, Sign, overflowing};
use crate::ir::*;
use cranelift_entity::EntityRef;
use std::cell::Cell;

/// How many steps one question may take.
const MAX_STEPS: u32 = 32;
/// The absent index.
const NONE: u32 = u32::MAX;

/// That `low + gap <= high`, exactly, with both read in one way.
#[derive(Clone, Copy)]
pub(super) struct Order {
    pub low: Value,
    pub gap: i128,
    pub high: Value,
    pub sign: Sign,
}

impl Order {
    /// What it means that an ordering comparison holds, or fails.
    pub fn of_comparison(inst: &Inst, holds: bool) -> Option<Order> {
        let (sign, is_strict) = match inst.op {
            Op::Slt | Op::Sle => (Sign::Signed, inst.op == Op::Slt),
            Op::Ult | Op::Ule => (Sign::Unsigned, inst.op == Op::Ult),
            _ => return None,
        };
        let (low, high) = (inst.arg((!holds).into()), inst.arg(holds.into()));
        Some(Order { low, gap: (is_strict == holds).into(), high, sign })
    }
}

/// Where in the tables the latest word on a value is.
#[derive(Clone, Copy)]
struct Entry {
    range: u32,
    order: u32,
}

#[derive(Default)]
pub(super) struct Knowledge {
    entries: Vec<Entry>,
    ranges: Vec<Range>,
    /// Each with the one before it that has the same `low`.
    orders: Vec<(Order, u32)>,
    /// What to put back on leaving each subtree that the walk is in, with the end of that.
    shadowed: Vec<(Value, Entry, u32)>,
    subtree_end: u32,
    steps_left: Cell<u32>,
}

/// Whether anything is known of values of this type.
#[inline]
pub(super) fn is_followed(ty: Type) -> bool {
    TypeSet::ATOMIC.contains(ty)
}

/// An index as it was before its bounds check.
#[inline]
fn unchecked(function: &Function, value: Value) -> Value {
    let inst = &function[value];
    if inst.op == Op::Boundscheck { inst.arg(0) } else { value }
}

/// A value as another plus a constant, with the reading in which a check keeps that from wrapping.
pub(super) fn as_sum(function: &Function, value: Value) -> Option<(Value, i128, Option<Sign>)> {
    let inst = &function[unchecked(function, value)];
    let checked = overflowing(inst.op).filter(|_| inst.op.effect() == Effect::Check);
    let op =
        Some(checked.map_or(inst.op, |it| it.0)).filter(|op| matches!(op, Op::Add | Op::Sub))?;
    let constant = i128::from(function[inst.arg(1)].as_int()?);
    // An unsigned check reads a negative constant as a large one.
    let sign = checked.map(|it| it.1).filter(|&sign| sign == Sign::Signed || constant >= 0);
    Some((unchecked(function, inst.arg(0)), if op == Op::Add { constant } else { -constant }, sign))
}

impl Knowledge {
    pub fn start(&mut self, function: &Function) {
        self.entries.clear();
        self.make_room(function);
        self.ranges.clear();
        self.orders.clear();
        self.shadowed.clear();
    }

    /// Allows for the values that have been added since the start.
    pub fn make_room(&mut self, function: &Function) {
        self.entries.resize(function.values.len(), Entry { range: NONE, order: NONE });
    }

    /// Moves on to the block with this subtree, and forgets what does not hold there.
    #[inline]
    pub fn enter(&mut self, subtree: std::ops::Range<u32>) {
        while let Some((value, entry, _)) = self.shadowed.pop_if(|old| old.2 <= subtree.start) {
            self.entries[value.index()] = entry;
        }
        self.subtree_end = subtree.end;
    }

    /// Whether the walk has passed a value's definition.
    pub fn is_defined(&self, function: &Function, value: Value) -> bool {
        function[value].is_constant() || self.entries[value.index()].range != NONE
    }

    /// Records what holds of a value wherever it is used.
    #[inline]
    pub fn define(&mut self, value: Value, range: Range) {
        self.entries[value.index()].range = self.ranges.len() as u32;
        self.ranges.push(range);
    }

    /// What was last recorded of a value.
    #[inline(always)]
    fn recorded(&self, function: &Function, value: Value) -> Range {
        let value = unchecked(function, value);
        let inst = &function[value];
        match inst.as_int() {
            Some(bits) => Range::exactly(inst.ty, bits),
            None => {
                let known = self.ranges.get(self.entries[value.index()].range as usize);
                known.copied().unwrap_or_else(|| Range::any(inst.ty))
            }
        }
    }

    /// The range of an instruction's result, from what is recorded of its operands.
    #[inline]
    pub fn derive(&self, function: &Function, inst: &Inst) -> Range {
        Range::of_result(inst, |index| self.recorded(function, inst.arg(index)))
    }

    /// The range of a value here. More may be known of its operands than was where it was defined.
    pub fn range(&self, function: &Function, value: Value) -> Range {
        let (recorded, inst) =
            (self.recorded(function, value), &function[unchecked(function, value)]);
        match inst.op.effect() {
            Effect::Pure if inst.op != Op::Offset => match self.derive(function, inst) {
                derived if derived == recorded => recorded,
                derived => recorded.meet(derived),
            },
            _ => recorded,
        }
    }

    fn shadow(&mut self, value: Value) {
        self.shadowed.push((value, self.entries[value.index()], self.subtree_end));
    }

    /// Learns that a value lies in `bounds`, and says whether that is new.
    fn bound_alone(
        &mut self,
        function: &Function,
        value: Value,
        sign: Sign,
        bounds: Interval,
    ) -> bool {
        if function[value].is_constant() {
            return false;
        }
        let range = self.range(function, value).within(sign, bounds);
        let is_new = range != self.recorded(function, value);
        if is_new {
            self.shadow(value);
            self.define(value, range);
        }
        is_new
    }

    /// Learns that a value lies in `bounds`, and what that says of the one that it was made from.
    pub fn bound(&mut self, function: &Function, value: Value, sign: Sign, bounds: Interval) {
        let value = unchecked(function, value);
        if !self.bound_alone(function, value, sign, bounds) {
            return;
        }
        let (inst, range) = (&function[value], self.recorded(function, value));
        let source = match inst.op {
            Op::Zext => Some((inst.arg(0), Sign::Unsigned, 0)),
            Op::Sext => Some((inst.arg(0), Sign::Signed, 0)),
            _ => self
                .exact_sum(function, value, range, sign)
                .map(|(base, added)| (base, sign, added)),
        };
        if let Some((source, sign, added)) = source.filter(|it| is_followed(function[it.0].ty)) {
            self.bound_alone(
                function,
                unchecked(function, source),
                sign,
                range.read(sign).plus(-added),
            );
        }
    }

    pub fn learn(&mut self, function: &Function, order: Order) {
        let Order { gap, sign, .. } = order;
        let [low, high] = [order.low, order.high].map(|value| unchecked(function, value));
        let [below, above] = [low, high].map(|value| self.range(function, value).read(sign));
        self.bound(function, low, sign, Interval::at_most(above.max - gap));
        self.bound(function, high, sign, Interval::at_least(below.min + gap));
        if function[low].is_constant() || function[high].is_constant() {
            return;
        }
        let base = self.exact_sum(function, low, self.recorded(function, low), sign);
        for (low, gap) in
            base.map(|(base, added)| (base, gap + added)).into_iter().chain([(low, gap)])
        {
            self.shadow(low);
            let earlier =
                std::mem::replace(&mut self.entries[low.index()].order, self.orders.len() as u32);
            self.orders.push((Order { low, gap, high, sign }, earlier));
        }
    }

    /// Learns that two values are equal, or that they differ.
    pub fn learn_equality(&mut self, function: &Function, [x, y]: [Value; 2], is_equal: bool) {
        if let Some(bits) = function[y].as_int() {
            return self.learn_of_constant(
                function,
                x,
                Range::exactly(function[y].ty, bits),
                is_equal,
            );
        }
        for sign in [Sign::Signed, Sign::Unsigned] {
            for (low, high) in [(x, y), (y, x)] {
                let order = Order { low, gap: 0, high, sign };
                if is_equal || self.proves(function, order) {
                    self.learn(function, Order { gap: (!is_equal).into(), ..order });
                }
            }
        }
    }

    /// That a value differs from a constant says something only at an end of its range.
    fn learn_of_constant(
        &mut self,
        function: &Function,
        value: Value,
        constant: Range,
        is_equal: bool,
    ) {
        let range = self.range(function, value);
        for sign in [Sign::Signed, Sign::Unsigned] {
            let (known, exact) = (range.read(sign), constant.read(sign));
            if is_equal {
                self.bound(function, value, sign, exact);
            } else if known.max == exact.max {
                self.bound(function, value, sign, Interval::at_most(exact.max - 1));
            } else if known.min == exact.min {
                self.bound(function, value, sign, Interval::at_least(exact.min + 1));
            }
        }
    }

    /// A value in `range` as another plus a constant, if that sum does not wrap.
    fn exact_sum(
        &self,
        function: &Function,
        value: Value,
        range: Range,
        sign: Sign,
    ) -> Option<(Value, i128)> {
        let (base, added, checked) = as_sum(function, value)?;
        let is_exact = checked == Some(sign)
            || range.read(sign).plus(-added).fits(range.ty, sign)
            || self.range(function, base).read(sign).plus(added).fits(range.ty, sign);
        is_exact.then_some((base, added))
    }

    pub fn proves(&self, function: &Function, order: Order) -> bool {
        self.steps_left.set(MAX_STEPS);
        self.search(function, order, false)
    }

    fn take_step(&self) -> bool {
        self.steps_left.replace(self.steps_left.get().saturating_sub(1)) > 0
    }

    /// With `is_natural`, the way here has shown that the lower value is not negative.
    fn search(&self, function: &Function, order: Order, is_natural: bool) -> bool {
        let Order { gap, sign, .. } = order;
        let [low, high] = [order.low, order.high].map(|value| unchecked(function, value));
        if low == high || !self.take_step() {
            return low == high && gap <= 0;
        }
        let [mut below, above] = [low, high].map(|value| self.range(function, value));
        if is_natural {
            below = below.within(Sign::Signed, Interval::at_least(0));
        }
        if below.read(sign).max + gap <= above.read(sign).min {
            return true;
        }
        if function[high].is_constant() && function[low].is_constant() {
            return false;
        }
        let from = |low, gap, is_natural| {
            self.search(function, Order { low, gap, high, sign }, is_natural)
        };
        // It is enough that `low + known <= next`, in a reading that agrees with the wanted one.
        let through = |next: Value, known: i128, reading: Sign| {
            let is_next_natural = reading == Sign::Signed && below.is_natural() && known >= 0;
            let agrees = reading == sign
                || is_next_natural
                || (below.is_natural() || reading == Sign::Unsigned && known >= 0)
                    && self.range(function, next).is_natural();
            agrees && from(next, gap - known, is_next_natural)
        };
        let entry = |index: u32| self.orders.get(index as usize);
        let known = std::iter::successors(entry(self.entries[low.index()].order), |it| entry(it.1));
        known
            .take_while(|_| self.take_step())
            .any(|(known, _)| through(known.high, known.gap, known.sign))
            || self
                .exact_sum(function, low, below, sign)
                .is_some_and(|(base, added)| from(base, gap + added, false))
            || self.exact_sum(function, high, above, sign).is_some_and(|(high, added)| {
                self.search(function, Order { low, gap: gap - added, high, sign }, is_natural)
            })
            || self.by_definition(function, Order { low, gap, high, sign }, through)
    }

    /// Answers from how the lower value is computed.
    fn by_definition(
        &self,
        function: &Function,
        order: Order,
        through: impl Fn(Value, i128, Sign) -> bool,
    ) -> bool {
        let (inst, other) = (&function[order.low], &function[order.high]);
        let is_natural = |value| self.range(function, value).is_natural();
        match inst.op {
            Op::And => inst.args().iter().any(|&arg| through(arg, 0, Sign::Unsigned)),
            Op::Ushr | Op::Udiv | Op::UdivUnchecked => through(inst.arg(0), 0, Sign::Unsigned),
            Op::Sshr if is_natural(inst.arg(0)) => through(inst.arg(0), 0, Sign::Signed),
            Op::Urem | Op::UremUnchecked => through(inst.arg(1), 1, Sign::Unsigned),
            Op::Srem | Op::SremUnchecked if is_natural(inst.arg(1)) => {
                through(inst.arg(1), 1, Sign::Signed)
            }
            Op::Sub | Op::SsubChecked if inst.args().iter().all(|&arg| is_natural(arg)) => through(
                inst.arg(0),
                self.range(function, inst.arg(1)).read(Sign::Signed).min,
                Sign::Signed,
            ),
            Op::Select => match Order::of_comparison(&function[inst.arg(0)], true) {
                // The lesser of two.
                Some(test) if [test.low, test.high] == inst.args()[1..] => {
                    through(test.low, 0, test.sign) || through(test.high, 0, test.sign)
                }
                _ => inst.args()[1..].iter().all(|&arm| through(arm, 0, order.sign)),
            },
            Op::Zext | Op::Sext if matches!(other.op, Op::Zext | Op::Sext) => {
                let (low, high) = (inst.arg(0), other.arg(0));
                let keeps = |wide: &Inst, sign| {
                    let extends_so =
                        wide.op == if sign == Sign::Signed { Op::Sext } else { Op::Zext };
                    is_natural(wide.arg(0))
                        || extends_so && (wide.op == Op::Zext || order.sign == sign)
                };
                function[low].ty == function[high].ty
                    && is_followed(function[low].ty)
                    && [Sign::Signed, Sign::Unsigned].into_iter().any(|sign| {
                        keeps(inst, sign)
                            && keeps(other, sign)
                            && self.search(function, Order { low, high, sign, ..order }, false)
                    })
            }
            _ => false,
        }
    }
}
