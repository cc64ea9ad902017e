//! Emits the exits that were noted, once every target has its block and the phis are read.

use super::{Exit, Flow, Label, LabelData, Target};
use crate::Result;
use crate::body::{Body, Local};
use planish_ssa::eval::{evaluate, mask};
use planish_ssa::{Block, Emit, Op, SourceError, Value};
use rustc_hash::FxHashSet;
use std::ops::Range;

impl Body<'_, '_> {
    /// Emits every exit, now that the whole body is read.
    pub(in crate::body) fn finish_flow(&mut self) -> Result {
        self.check_labels()?;
        let mut exits = std::mem::take(&mut self.buffers.flow.exits);
        let indirect: Vec<_> = exits.extract_if(.., |exit| exit.op == Op::Dispatch).collect();
        for exit in &exits {
            self.begin_exit(exit);
            for index in exit.targets.clone() {
                let Target { case, label, is_rare } = self.buffers.flow.targets[index];
                let arguments = self.push_arguments(exit.from, label)?;
                let block = self.head(label);
                self.buffers.flow.edges.push((case, block, arguments));
                if is_rare && self.buffers.flow.labels[label].likely_entries == 0 {
                    self.builder.function_mut().blocks[block].cold = true;
                }
            }
            if let Some(call) = exit.guarded {
                self.emit_try(exit, call)?;
                continue;
            }
            match self.decided_edge(exit) {
                Some(taken) => {
                    self.buffers.flow.edges.remove(1 - taken);
                    self.emit_exit(Op::Jump, None);
                }
                None => self.emit_exit(exit.op, exit.operand),
            }
        }
        self.buffers.flow.exits = exits;
        self.emit_dispatch(&indirect)
    }

    /// The edge that a branch takes if it is on a literal, or on the answer of `llvm.is.constant` or
    /// `llvm.objectsize`. C may call a function that does not exist on the other, even at `-O0`.
    fn decided_edge(&self, exit: &Exit) -> Option<usize> {
        let condition = exit.operand.filter(|_| exit.op == Op::Branch)?;
        let depth = if self.has_answered { 6 } else { 0 };
        Some(usize::from(self.folded(condition, depth)? == 0))
    }

    /// The bits of an integer that is at most `depth` operations away from constants.
    fn folded(&self, value: Value, depth: u32) -> Option<u128> {
        let function = self.builder.function();
        let inst = &function[value];
        if let Some(number) = inst.as_int() {
            return Some(number as u128 & mask(inst.ty));
        }
        let operands = inst.args().iter().map(|&x| self.folded(x, depth.checked_sub(1)?));
        let operands: Vec<_> = operands.collect::<Option<_>>()?;
        evaluate(inst.op, inst.ty, function[*inst.args().first()?].ty, &operands)
    }

    fn check_labels(&self) -> Result {
        let labels = self.buffers.flow.labels.values();
        let unseen = labels.filter(|label| label.head.is_none()).map(|l| (l.name, l.first_use));
        let taken = self.unit.globals[self.outline.symbol].labels.iter().copied();
        let is_no_block =
            |(name, _): &_| !matches!(self.buffers.locals.get(*name), Local::Label(_));
        match unseen.chain(taken.filter(is_no_block)).next() {
            Some((name, at)) => {
                Err(SourceError::new(at, format!("the block %{name} is not defined")))
            }
            None => Ok(()),
        }
    }

    fn head(&self, label: Label) -> Block {
        self.buffers.flow.head(label).expect("every label was checked")
    }

    fn begin_exit(&mut self, exit: &Exit) {
        self.begin_statement(exit.offset);
        self.builder.switch_to(exit.block);
        self.builder.set_position(exit.position);
        self.buffers.flow.arguments.clear();
        self.buffers.flow.edges.clear();
    }

    /// Adds what an edge passes to the phis of `to`, and says where that lies.
    #[inline]
    fn push_arguments(&mut self, from: Label, to: Label) -> Result<Range<usize>> {
        let (head, flow) = (self.head(to), &mut self.buffers.flow);
        let start = flow.arguments.len();
        if !self.builder.function().params(head).is_empty() && to != Label(0) {
            let Some(arguments) = self.buffers.phis.arguments(from, to) else {
                let [from, to] = [from, to].map(|label| flow.labels[label].name);
                return Err(self.error(format!("the phis of %{to} have no value for %{from}")));
            };
            flow.arguments.extend(arguments);
        }
        Ok(start..flow.arguments.len())
    }

    fn emit_try(&mut self, exit: &Exit, call: Block) -> Result {
        let flow = &self.buffers.flow;
        let pad = flow.targets[exit.targets.start].label;
        let LabelData { name, landing, .. } = flow.labels[pad];
        let landing = landing.ok_or_else(|| self.error(format!("%{name} has no `landingpad`")))?;
        self.builder.guard(landing, call, (self.head(pad), &flow.arguments));
        Ok(())
    }

    fn emit_exit(&mut self, op: Op, operand: Option<Value>) {
        let Flow { arguments, edges, .. } = &self.buffers.flow;
        let edges =
            edges.iter().map(|(case, block, range)| (*case, *block, &arguments[range.clone()]));
        self.builder.terminate(op, operand.as_slice(), edges);
    }

    /// Emits the function's one `dispatch`. If there are several `indirectbr`s they jump to it, with
    /// their address and with a value for every phi that it can lead to.
    fn emit_dispatch(&mut self, exits: &[Exit]) -> Result {
        let targets_of = |body: &Self, exit: &Exit| -> Vec<Label> {
            body.buffers.flow.targets[exit.targets.clone()].iter().map(|to| to.label).collect()
        };
        let mut labels: Vec<_> = exits.iter().flat_map(|exit| targets_of(self, exit)).collect();
        let mut seen = FxHashSet::default();
        labels.retain(|&label| seen.insert(label));
        let has_phis =
            |&label: &Label| !self.builder.function().params(self.head(label)).is_empty();
        let with_phis: Vec<_> = labels.iter().copied().filter(has_phis).collect();
        let shared = (exits.len() > 1).then(|| self.builder.add_block());
        let mut address = None;
        for exit in exits {
            self.begin_exit(exit);
            self.buffers.flow.arguments.extend(exit.operand);
            let own: FxHashSet<_> = targets_of(self, exit).into_iter().collect();
            for &label in &with_phis {
                if own.contains(&label) {
                    self.push_arguments(exit.from, label)?;
                    continue;
                }
                for param in self.builder.function().params(self.head(label)).to_vec() {
                    let unused = self.zero(self.builder.type_of(param));
                    self.buffers.flow.arguments.push(unused);
                }
            }
            if let Some(shared) = shared {
                self.builder.jump(shared, &self.buffers.flow.arguments);
            }
            address = exit.operand;
        }
        if let Some(shared) = shared {
            for argument in &mut self.buffers.flow.arguments {
                *argument = self.builder.add_param(shared, self.builder.type_of(*argument));
            }
            address = Some(self.buffers.flow.arguments[0]);
            self.builder.switch_to(shared);
        }
        let mut end = 1;
        for &label in &labels {
            let (block, name) = (self.head(label), self.buffers.flow.labels[label].name);
            if label == Label(0) {
                return Err(self.error("no edge may lead to the entry block"));
            }
            let symbol = self.unit.label(self.outline.symbol, name, self.start);
            let arguments = end..end + self.builder.function().params(block).len();
            end = arguments.end;
            self.buffers.flow.edges.push((symbol.as_u32().into(), block, arguments));
        }
        if !labels.is_empty() {
            self.emit_exit(Op::Dispatch, address);
        } else if address.is_some() {
            self.builder.op(Op::Unreachable, &[]);
        }
        Ok(())
    }
}
