//! The simplifying walk: one visit to each instruction, in the dominator tree's preorder.
//!
//! An instruction's operands are already as simple as they will get, so one look at it is enough.
//! The walk always folds constants, and never enters a block that only folded branches led to.
//! Everything else is a [`Parts`] that can be switched off: [`rules`], [`numbering`], [`memory`],
//! [`nil`] and [`conditions`].
//!
//! What a block establishes holds in its subtree, which is a range of the preorder. So a fact only
//! records where that range ends, and nothing is undone on the way back up. Instructions that lose
//! their last use stay, for `dce`.

mod conditions;
mod divide;
mod facts;
mod memory;
mod nil;
mod nil_reasons;
mod numbering;
mod reach;
mod rules;

pub(super) use conditions::implied;
pub(super) use rules::names as rule_names;

use super::fold::{bits_of, fold};
use super::{Context, Gate};
use crate::analysis::FlowGraph;
use crate::ir::*;
use crate::{Edit, Editor, Emit};
use facts::{Facts, Scope};
use memory::Memory;
use nil::Nil;
use numbering::{Constants, Numbering};
use reach::Reach;

/// A choice among the things that the walk can do.
#[derive(Clone, Copy, Default)]
pub(super) struct Parts(u8);

impl Parts {
    pub const RULES: Parts = Parts(1);
    pub const ROTATE: Parts = Parts(2);
    pub const CSE: Parts = Parts(4);
    pub const LOADS: Parts = Parts(8);
    pub const NILCHECK: Parts = Parts(16);
    pub const CONDITIONS: Parts = Parts(32);
    pub const ALL: Parts = Parts(u8::MAX);

    pub fn with(self, other: Parts) -> Parts {
        Parts(self.0 | other.0)
    }

    #[inline]
    fn has(self, part: Parts) -> bool {
        self.0 & part.0 != 0
    }
}

/// What the walk knows.
#[derive(Default)]
pub(super) struct State {
    parts: Parts,
    gate: Gate,
    scope: Scope,
    reach: Reach,
    constants: Constants,
    expressions: Numbering,
    memory: Memory,
    nil: Nil,
    /// The constant that each `bool` is known to equal.
    conditions: Facts,
}

/// The walk at one place in a function.
struct Walk<'a, 'f> {
    module: &'a Module,
    editor: &'a mut Editor<'f>,
    state: &'a mut State,
    /// The instruction that is being visited.
    subject: Value,
    rewrite: rules::Rewrite,
}

pub(super) fn run(context: Context, parts: Parts, state: &mut State) {
    let Context { module, function, graph, edits, gate, .. } = context;
    let (flow, dominators, loops) = graph.with_loops(function);
    state.start(function, flow, parts);
    state.gate.clone_from(gate);
    let mut editor = Editor::new(function, edits);
    Walk::new(module, &mut editor, state).merge_constants();
    let mut place = 0;
    while let Some(&block) = dominators.preorder().get(place as usize) {
        state.scope = Scope { start: place, end: dominators.subtree(block).end };
        if !Walk::new(module, &mut editor, state).enter(block, flow, dominators, loops) {
            place = state.scope.end;
            continue;
        }
        editor.rewrite_block(block, |editor, value| Walk::new(module, editor, state).visit(value));
        place += 1;
    }
    state.nil.settle_loops(&mut editor, dominators.preorder(), gate);
    if state.reach.finish(editor.function_mut()) {
        graph.invalidate();
    }
}

impl State {
    fn start(&mut self, function: &Function, flow: &FlowGraph, parts: Parts) {
        self.parts = parts;
        self.reach.start(function);
        self.expressions.start(function.values.len());
        self.memory.start(function, flow);
        self.nil.start(function);
        self.conditions.start(function);
    }
}

impl<'a, 'f> Walk<'a, 'f> {
    #[inline]
    fn new(module: &'a Module, editor: &'a mut Editor<'f>, state: &'a mut State) -> Self {
        Walk { module, editor, state, subject: Value::from_bits(0), rewrite: rules::Rewrite::START }
    }

    #[inline]
    fn inst(&self, value: Value) -> Inst {
        self.editor.function()[value]
    }

    /// Asks the [`Gate`] for a rewrite that is about to be made.
    #[inline]
    fn permits(&self, rewrite: &'static str) -> bool {
        self.state.gate.permits_at(rewrite, self.editor.function(), self.subject)
    }

    #[inline]
    fn visit(&mut self, value: Value) -> Edit {
        self.subject = value;
        let inst = self.inst(value);
        let tracks_memory = self.state.parts.has(Parts::LOADS);
        match inst.op.effect() {
            Effect::Pure | Effect::Partial | Effect::Check => return self.compute(value, inst),
            Effect::Terminator => {
                if inst.op == Op::Try && tracks_memory {
                    self.barrier(&inst);
                }
                self.leave(value);
            }
            Effect::Barrier if inst.op == Op::Assume => return self.insist(inst.arg(0), true),
            Effect::Read if tracks_memory => return self.load(value, inst),
            Effect::Write if tracks_memory => return self.write(inst),
            Effect::Barrier if tracks_memory => self.barrier(&inst),
            _ => {}
        }
        Edit::Keep
    }

    /// Visits an instruction whose outcome depends on its operands alone.
    #[inline]
    fn compute(&mut self, value: Value, mut inst: Inst) -> Edit {
        // `decompose` has put these just where lowering expects them.
        if inst.ty.is_compound() | self.inst(inst.padded_args(value)[0]).ty.is_compound() {
            return Edit::Keep;
        }
        let simpler = match inst.op {
            Op::Nilcheck if self.state.parts.has(Parts::NILCHECK) => {
                return self.nilcheck(value, inst.arg(0));
            }
            Op::TrapIf => return self.insist(inst.arg(0), false),
            _ => self.improve(&mut inst),
        };
        if let Some(simpler) = simpler {
            return Edit::Replace(simpler);
        }
        if let Some(earlier) = self.number(&inst, value) {
            return Edit::Replace(earlier);
        }
        if inst.fields() != self.editor.function()[value].fields() {
            self.editor.function_mut()[value] = inst;
        }
        self.note_nil_test(value, &inst);
        Edit::Keep
    }

    /// Gives the simplest value that equals a new instruction, which is emitted only if need be.
    fn build(&mut self, mut inst: Inst) -> Value {
        if inst.is_constant() {
            return self.constant(inst);
        }
        self.rewrite.mark(&mut inst);
        let next = self.editor.function().values.next_key();
        let simpler = self.improve(&mut inst);
        debug_assert!(simpler.is_some() || next == self.editor.function().values.next_key());
        simpler.or_else(|| self.number(&inst, next)).unwrap_or_else(|| {
            self.editor.emit(inst);
            self.note_nil_test(next, &inst);
            next
        })
    }

    /// Puts an instruction's operands in order, and gives a simpler value that equals it.
    #[inline(always)]
    fn improve(&mut self, inst: &mut Inst) -> Option<Value> {
        if inst.op == Op::Select {
            inst.args_mut()[0] = self.known_condition(inst.arg(0));
        }
        let first = self.inst(*inst.args().first()?);
        if first.is_constant() {
            if let Some(folded) = self.fold(inst) {
                return Some(folded);
            }
            // A number goes to the right even of an address.
            if inst.op.is_commutative() && self.inst(inst.arg(1)).op != Op::Iconst {
                inst.args_mut().swap(0, 1);
            }
        }
        if let Some(outcome) = self.fold_nil_test(inst) {
            return Some(outcome);
        }
        self.apply_rules(inst)
    }

    fn fold(&mut self, inst: &Inst) -> Option<Value> {
        let function = self.editor.function();
        let bits = fold(function, inst, |arg| bits_of(&function[arg]))?;
        self.permits("constant folding").then(|| self.constant(Inst::constant(inst.ty, bits)))
    }
}
