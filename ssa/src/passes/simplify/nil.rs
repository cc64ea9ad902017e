//! Removes the checks of pointers that cannot be nil, and folds their comparisons with nil.
//!
//! A fact holds only after the check or branch that establishes it, and flows from a base to its
//! in-bounds offsets, never back. A parameter is not nil if none of its inputs is. In a loop the
//! walk meets a check before it has seen every input:
//!
//! ```text
//! branch (ne first, nil), body(first), done
//! body(p): q = nilcheck p; next = load q; branch (ne next, nil), body(next), done
//! ```
//!
//! So such a check waits until the walk ends. Each parameter that no input has cast doubt on by then
//! is not nil, by induction over the run.

use super::conditions::implied;
use super::nil_reasons::of_parameter;
use super::{Facts, Gate, Parts, Scope, Walk};
use crate::ir::*;
use crate::{Edit, Editor, Emit};
use cranelift_entity::{EntityRef, EntitySet};

/// How many offsets are followed to a base. Rules merge all but those by variables.
pub(super) const MAX_OFFSETS: usize = 16;

#[derive(Default)]
pub(super) struct Nil {
    /// For each pointer that is not nil here, the result of its check, or else itself.
    pub proved: Facts,
    /// The parameters that may be nil.
    doubted: EntitySet<Value>,
    /// The parameters with an input that depends on an undecided parameter.
    dependent: EntitySet<Value>,
    /// Pairs of parameters: if the first may be nil, so may the second.
    dependencies: Vec<(Value, Value)>,
    /// Checks and comparisons, each with the parameter that decides it.
    waiting: Vec<(Value, Value)>,
    pending: Vec<Value>,
}

enum Verdict {
    NotNil,
    /// It is not nil unless this undecided parameter is.
    Follows(Value),
    Unknown,
}

/// The pointer that an instruction compares with nil.
#[inline]
fn tested_pointer(function: &Function, inst: &Inst) -> Option<Value> {
    let is_nil =
        |other: &Inst| (other.ty == Type::PTR) & (other.op == Op::Iconst) & (other.bits() == 0);
    (matches!(inst.op, Op::Eq | Op::Ne) && is_nil(&function[inst.arg(1)])).then(|| inst.arg(0))
}

/// The pointer that is not nil where a condition holds, or fails.
#[inline]
pub(super) fn proved_by(function: &Function, condition: Value, holds: bool) -> Option<Value> {
    let inst = &function[condition];
    tested_pointer(function, inst).filter(|_| holds == (inst.op == Op::Ne))
}

impl Nil {
    pub fn start(&mut self, function: &Function) {
        self.proved.start(function);
        self.doubted.clear();
        self.dependent.clear();
        self.dependencies.clear();
        self.waiting.clear();
        for &param in function.params(function.entry()) {
            self.doubted.insert(param);
        }
    }

    #[inline]
    pub fn establish(&mut self, pointer: Value, checked: Value, scope: Scope) {
        self.proved.establish(pointer, checked, scope);
    }

    /// Decides a block's parameters, if the walk has passed every edge into it.
    pub fn enter(&mut self, function: &Function, block: Block, is_complete: bool, scope: Scope) {
        for &param in function.params(block) {
            let is_clear = !self.doubted.contains(param) && !self.dependent.contains(param);
            if is_complete && is_clear && function[param].ty == Type::PTR {
                self.establish(param, param, scope);
            }
        }
    }

    /// Removes the waiting checks and comparisons whose parameters turned out not to be nil.
    pub fn settle_loops(&mut self, editor: &mut Editor, blocks: &[Block], gate: &Gate) {
        if self.waiting.is_empty() {
            return;
        }
        self.spread_doubt();
        self.waiting.retain(|&(value, param)| {
            let is_clear = !self.doubted.contains(param);
            gate.note(|notes| notes.checks.push((value, of_parameter(is_clear))));
            is_clear && gate.permits_at("nilcheck", editor.function(), value)
        });
        if self.waiting.is_empty() {
            return;
        }
        for &(value, _) in &self.waiting {
            let inst = editor.function()[value];
            let outcome = match inst.op {
                Op::Nilcheck => inst.arg(0),
                op => editor.constant(Type::BOOL, (op == Op::Ne).into()),
            };
            editor.replace(value, outcome);
        }
        for &block in blocks {
            editor.rewrite_block(block, |editor, value| {
                if editor.resolve(value) == value { Edit::Keep } else { Edit::Remove }
            });
        }
    }

    fn spread_doubt(&mut self) {
        self.dependencies.sort_unstable();
        let sources = self.dependencies.chunk_by(|a, b| a.0 == b.0).map(|pairs| pairs[0].0);
        self.pending.extend(sources.filter(|&source| self.doubted.contains(source)));
        while let Some(source) = self.pending.pop() {
            let first = self.dependencies.partition_point(|pair| pair.0.index() < source.index());
            for pair in self.dependencies[first..].iter().take_while(|pair| pair.0 == source) {
                if self.doubted.insert(pair.1) {
                    self.pending.push(pair.1);
                }
            }
        }
    }
}

impl Walk<'_, '_> {
    #[inline]
    fn judge(&self, mut pointer: Value) -> Verdict {
        let nil = &self.state.nil;
        for _ in 0..MAX_OFFSETS {
            let inst = self.inst(pointer);
            if inst.marks.contains(Marks::NON_NIL)
                || nil.proved.get(pointer, self.state.scope).is_some()
            {
                return Verdict::NotNil;
            }
            match inst.op {
                Op::Offset if inst.marks.contains(Marks::IN_BOUNDS) => pointer = inst.arg(0),
                Op::Nilcheck | Op::SlotAddress | Op::Alloca => return Verdict::NotNil,
                Op::Iconst if inst.bits() != 0 => return Verdict::NotNil,
                Op::SymbolAddress | Op::ThreadAddress
                    if !self.module[inst.symbol()].may_be_nil() =>
                {
                    return Verdict::NotNil;
                }
                Op::Param if !nil.doubted.contains(pointer) => return Verdict::Follows(pointer),
                _ => break,
            }
        }
        Verdict::Unknown
    }

    pub(super) fn nilcheck(&mut self, check: Value, pointer: Value) -> Edit {
        let scope = self.state.scope;
        let verdict = self.judge(pointer);
        self.state.gate.note(|notes| {
            notes.checks.push((check, self.explain(pointer, matches!(verdict, Verdict::NotNil))));
        });
        match verdict {
            Verdict::NotNil if self.permits("nilcheck") => {
                return Edit::Replace(self.state.nil.proved.get(pointer, scope).unwrap_or(pointer));
            }
            Verdict::Follows(param) => self.state.nil.waiting.push((check, param)),
            Verdict::NotNil | Verdict::Unknown => {}
        }
        self.state.nil.establish(pointer, check, scope);
        Edit::Keep
    }

    #[inline(always)]
    fn judge_test(&self, inst: &Inst) -> Verdict {
        match tested_pointer(self.editor.function(), inst) {
            Some(pointer) if self.state.parts.has(Parts::NILCHECK) => self.judge(pointer),
            _ => Verdict::Unknown,
        }
    }

    /// The outcome of a comparison with nil, if it is known.
    #[inline(always)]
    pub(super) fn fold_nil_test(&mut self, inst: &Inst) -> Option<Value> {
        let is_known = matches!(self.judge_test(inst), Verdict::NotNil) && self.permits("nilcheck");
        is_known.then(|| self.truth(inst.op == Op::Ne))
    }

    /// Notes an instruction that stays, in case it is a comparison that a loop will decide.
    #[inline]
    pub(super) fn note_nil_test(&mut self, value: Value, inst: &Inst) {
        if let Verdict::Follows(param) = self.judge_test(inst) {
            self.state.nil.waiting.push((value, param));
        }
    }

    /// Judges the pointers that an edge passes to its target's parameters.
    #[inline]
    pub(super) fn pass_pointers(&mut self, terminator: &Inst, edge: Edge) {
        let function = self.editor.function();
        let params = function.params(function.edges[edge].target);
        for (&param, &arg) in params.iter().zip(function.edge_args(edge)) {
            if function[param].ty != Type::PTR || self.state.nil.doubted.contains(param) {
                continue;
            }
            let is_proved_on_edge = terminator.op == Op::Branch
                && implied(function, terminator.arg(0), edge == terminator.edges().at(0))
                    .iter()
                    .any(|&(condition, holds)| proved_by(function, condition, holds) == Some(arg));
            match self.judge(arg) {
                Verdict::Follows(source) if !is_proved_on_edge => {
                    self.state.nil.dependencies.push((source, param));
                    self.state.nil.dependent.insert(param);
                }
                Verdict::Unknown if !is_proved_on_edge => {
                    self.state.nil.doubted.insert(param);
                }
                _ => {}
            }
        }
    }
}
