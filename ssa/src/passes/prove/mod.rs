//! Removes the checks that cannot fail and the comparisons that are decided, from what is known of
//! integers: their [ranges](range), and their [order](knowledge) among each other.
//!
//! One walk of the dominator tree learns from definitions, branches, checks and assumptions, and from
//! how a loop's [counters](induction) move. It also drops masks and extensions that change nothing,
//! and finds narrow [`rotates`].

mod induction;
mod knowledge;
mod range;
mod reasons;
mod rotates;

use super::simplify::implied;
use super::{Context, Gate, Tuning};
use crate::analysis::{Dominators, FlowGraph, Predecessor};
use crate::ir::*;
use crate::{Edit, Editor, Emit};
use induction::{Counter, Latch};
use knowledge::{Knowledge, Order, is_followed};
use range::{Range, Sign, overflowing};
use rotates::Rotate;
use smallvec::SmallVec;

/// The most edges into a block whose parameters are given ranges.
const MAX_INCOMING: usize = 8;

#[derive(Default)]
pub(super) struct Buffers(Knowledge);

struct Prover<'a> {
    knowledge: &'a mut Knowledge,
    gate: &'a Gate,
    tuning: Tuning,
    has_changed: bool,
}

pub(super) fn run(context: Context, Buffers(knowledge): &mut Buffers) -> bool {
    let Context { function, graph, edits, gate, tuning, .. } = context;
    let (flow, dominators) = graph.flow_and_dominators(function);
    knowledge.start(function);
    let mut prover = Prover { knowledge, gate, tuning, has_changed: false };
    let mut editor = Editor::new(function, edits);
    for &block in dominators.preorder() {
        prover.enter(editor.function(), flow, dominators, block);
        editor.rewrite_block(block, |editor, value| prover.visit(editor, value));
    }
    prover.has_changed
}

/// The edge by which control first comes to a block, if there is only one.
fn sole_way_in(flow: &FlowGraph, dominators: &Dominators, block: Block) -> Option<Predecessor> {
    let incoming = flow.predecessors(block).iter().copied();
    let mut entries = incoming.filter(|from| !dominators.dominates(block, from.block));
    entries.next().filter(|_| entries.next().is_none())
}

/// What a `boundscheck` demands.
fn within_bounds(check: &Inst) -> Order {
    Order { low: check.arg(0), gap: 1, high: check.arg(1), sign: Sign::Unsigned }
}

impl Prover<'_> {
    fn enter(
        &mut self,
        function: &Function,
        flow: &FlowGraph,
        dominators: &Dominators,
        block: Block,
    ) {
        self.knowledge.enter(dominators.subtree(block));
        let (incoming, entry) = (flow.predecessors(block), sole_way_in(flow, dominators, block));
        if let Some(Predecessor { block: source, edge }) = entry {
            let branch = &function[function.terminator(source)];
            if branch.op == Op::Branch {
                self.assume(function, branch.arg(0), edge == branch.edges().at(0));
            }
        }
        let params = function.params(block);
        if params.is_empty() {
            return;
        }
        let incoming = if incoming.len() <= MAX_INCOMING { incoming } else { &[] };
        let round = incoming.iter().filter(|&&from| entry.is_some_and(|entry| entry != from));
        let latches: SmallVec<[_; 2]> =
            round.map(|&from| Latch::new(function, flow, dominators, from)).collect();
        // All are judged before any is defined, since that is how a counter's limit is told from them.
        let (mut ranges, mut orders) = (SmallVec::<[_; 8]>::new(), Vec::new());
        for (index, &param) in
            params.iter().enumerate().filter(|it| is_followed(function[*it.1].ty))
        {
            let (knowledge, input) =
                (&*self.knowledge, |from: &Predecessor| function.edge_args(from.edge)[index]);
            let inputs = incoming.iter().map(|from| knowledge.range(function, input(from)));
            let mut range = inputs.reduce(Range::hull).unwrap_or(Range::any(function[param].ty));
            for sign in [Sign::Signed, Sign::Unsigned] {
                let counter = entry.map(|entry| Counter {
                    function,
                    knowledge,
                    param,
                    index,
                    start: input(&entry),
                    sign,
                });
                if let Some((bounds, found)) = counter.and_then(|counter| counter.solve(&latches)) {
                    range = range.meet(bounds);
                    orders.extend(found);
                }
            }
            ranges.push((param, range));
        }
        ranges.into_iter().for_each(|(param, range)| self.knowledge.define(param, range));
        orders.into_iter().for_each(|order| self.knowledge.learn(function, order));
    }

    fn assume(&mut self, function: &Function, condition: Value, holds: bool) {
        for (condition, holds) in implied(function, condition, holds) {
            let test = &function[condition];
            if !test.args().first().is_some_and(|&arg| is_followed(function[arg].ty)) {
                continue;
            }
            if let Some(order) = Order::of_comparison(test, holds) {
                self.knowledge.learn(function, order);
            } else if matches!(test.op, Op::Eq | Op::Ne) && function[test.arg(0)].ty != Type::PTR {
                let is_equal = holds == (test.op == Op::Eq);
                self.knowledge.learn_equality(function, [test.arg(0), test.arg(1)], is_equal);
            }
        }
    }

    fn permits(&mut self, function: &Function, subject: Value) -> bool {
        let is_permitted = self.gate.permits_at("prove", function, subject);
        self.has_changed |= is_permitted;
        is_permitted
    }

    fn visit(&mut self, editor: &mut Editor, value: Value) -> Edit {
        let (function, inst) = (editor.function(), editor.function()[value]);
        let has_followed_operand =
            inst.args().first().is_some_and(|&arg| is_followed(function[arg].ty));
        self.gate
            .note(|notes| notes.checks.extend(self.explain(function, &inst).map(|it| (value, it))));
        match inst.op {
            Op::Assume => {
                self.assume(function, inst.arg(0), true);
                return if self.permits(function, value) { Edit::Remove } else { Edit::Keep };
            }
            Op::TrapIf => self.assume(function, inst.arg(0), false),
            Op::Boundscheck if has_followed_operand => {
                let order = within_bounds(&inst);
                let is_redundant = self.knowledge.proves(function, order);
                self.knowledge.learn(function, order);
                if is_redundant && self.permits(function, value) {
                    return Edit::Replace(inst.arg(0));
                }
            }
            // These are the commonest, and nothing is known of what they yield.
            Op::Load | Op::Offset | Op::Call if is_followed(inst.ty) => {
                self.knowledge.define(value, Range::any(inst.ty));
            }
            _ if inst.ty == Type::BOOL && has_followed_operand => {
                if let Some(truth) =
                    self.decide(function, &inst).filter(|_| self.permits(function, value))
                {
                    return Edit::Replace(self.constant(editor, Type::BOOL, truth.into()));
                }
            }
            _ if is_followed(inst.ty) => return self.compute(editor, value, has_followed_operand),
            _ => {}
        }
        Edit::Keep
    }

    fn constant(&mut self, editor: &mut Editor, ty: Type, bits: i64) -> Value {
        let constant = editor.constant(ty, bits);
        self.knowledge.make_room(editor.function());
        constant
    }

    /// The outcome of a test, if it is certain.
    fn decide(&self, function: &Function, test: &Inst) -> Option<bool> {
        let proves = |order| self.knowledge.proves(function, order);
        if overflowing(test.op).is_some() {
            return self.never_overflows(function, test).then_some(false);
        }
        if !matches!(test.op, Op::Eq | Op::Ne) {
            return [true, false]
                .into_iter()
                .find(|&holds| Order::of_comparison(test, holds).is_some_and(proves));
        }
        let (x, y) = (test.arg(0), test.arg(1));
        let [left, right] = [x, y].map(|value| self.knowledge.range(function, value));
        if left.as_constant().is_some() && left.as_constant() == right.as_constant() {
            return Some(test.op == Op::Eq);
        }
        let differ = |sign| match right.as_constant() {
            Some(bits) => {
                !left.read(sign).holds(Range::exactly(left.ty, bits).read(sign).min)
                    || left.ty.unsigned(bits) & !left.ones != 0
            }
            None => [(x, y), (y, x)]
                .into_iter()
                .any(|(low, high)| proves(Order { low, gap: 1, high, sign })),
        };
        (differ(Sign::Signed) || differ(Sign::Unsigned)).then_some(test.op == Op::Ne)
    }

    fn never_overflows(&self, function: &Function, inst: &Inst) -> bool {
        let Some((op, sign)) = overflowing(inst.op) else { return false };
        let [x, y] = [0, 1].map(|index| self.knowledge.range(function, inst.arg(index)));
        x.read(sign).combine(op, y.read(sign)).fits(x.ty, sign)
            || inst.op == Op::UsubChecked
                && self
                    .knowledge
                    .proves(function, Order { low: inst.arg(1), gap: 0, high: inst.arg(0), sign })
    }

    /// Visits an instruction that yields an integer or a pointer.
    fn compute(&mut self, editor: &mut Editor, value: Value, has_followed_operand: bool) -> Edit {
        let (function, inst) = (editor.function(), editor.function()[value]);
        let range = self.knowledge.derive(function, &inst);
        self.knowledge.define(value, range);
        if !has_followed_operand {
            return Edit::Keep;
        }
        if let Some(bits) =
            range.as_constant().filter(|_| !inst.is_observable() && self.permits(function, value))
        {
            return Edit::Replace(self.constant(editor, inst.ty, bits));
        }
        if let Some(same) =
            self.equal_operand(function, &inst).filter(|_| self.permits(function, value))
        {
            return Edit::Replace(same);
        }
        if let Some(rotate) =
            Rotate::find(function, self.knowledge, &inst).filter(|_| self.permits(function, value))
        {
            let rotated = rotate.emit(editor, inst.ty);
            self.knowledge.make_room(editor.function());
            return Edit::Replace(rotated);
        }
        if let Some(op) = self
            .cheaper_op(function, &inst)
            .filter(|&op| op != inst.op && self.permits(function, value))
        {
            editor.function_mut()[value] = Inst::new(op, inst.ty, inst.args());
        }
        Edit::Keep
    }

    /// The value that a mask or an extension leaves as it is.
    fn equal_operand(&self, function: &Function, inst: &Inst) -> Option<Value> {
        let range = |value| self.knowledge.range(function, value);
        match (inst.op, function[inst.arg(0)]) {
            (Op::And, _) => {
                let mask = inst.ty.unsigned(function[inst.arg(1)].as_int()?);
                (range(inst.arg(0)).ones & !mask == 0).then(|| inst.arg(0))
            }
            (Op::Zext | Op::Sext, cut @ Inst { op: Op::Trunc, .. })
                if function[cut.arg(0)].ty == inst.ty =>
            {
                let sign = if inst.op == Op::Sext { Sign::Signed } else { Sign::Unsigned };
                range(cut.arg(0)).read(sign).fits(cut.ty, sign).then(|| cut.arg(0))
            }
            _ => None,
        }
    }

    /// An op that yields the same from these operands, without a check or without regard for signs.
    fn cheaper_op(&self, function: &Function, inst: &Inst) -> Option<Op> {
        let operand = |index| self.knowledge.range(function, inst.arg(index));
        let (unchecked, unsigned) = match inst.op {
            Op::Zext | Op::Sext if operand(0).ty == Type::I32 && operand(0).is_natural() => {
                return Some(if self.tuning.sign_extends_words { Op::Sext } else { Op::Zext });
            }
            Op::Sdiv | Op::SdivUnchecked => (Op::SdivUnchecked, Op::UdivUnchecked),
            Op::Srem | Op::SremUnchecked => (Op::SremUnchecked, Op::UremUnchecked),
            Op::Udiv => (Op::UdivUnchecked, Op::UdivUnchecked),
            Op::Urem => (Op::UremUnchecked, Op::UremUnchecked),
            op => {
                return overflowing(op)
                    .filter(|_| self.never_overflows(function, inst))
                    .map(|it| it.0);
            }
        };
        let divisor = operand(1);
        let is_safe = inst.op == unchecked
            || divisor.read(Sign::Unsigned).min > 0
                && (unchecked == unsigned || !divisor.read(Sign::Signed).holds(-1));
        is_safe.then(|| {
            if operand(0).is_natural() && divisor.is_natural() { unsigned } else { unchecked }
        })
    }
}
