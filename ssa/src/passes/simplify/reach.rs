//! How the walk enters and leaves blocks, and which edges can still be taken.
//!
//! The walk comes to a block after all its predecessors, except those round a loop. So it knows which
//! edges survive, and a folded branch at once removes blocks and parameters further on. The flow
//! graph and dominators stay as they were: with fewer edges, all that dominated still does.

use super::{Parts, Walk};
use crate::Emit;
use crate::analysis::{Dominators, FlowGraph, Loops, Predecessor};
use crate::ir::*;
use crate::passes::branches::{edge_taken, turn_into_jump};
use crate::passes::params::remove_trivial_params;
use cranelift_entity::EntityRef;

#[derive(Default)]
pub(super) struct Reach {
    /// Whether each edge leaves a block that was visited, and can still be taken.
    is_taken: Vec<bool>,
    /// The edges into the present block: first those that are taken, then those not yet visited.
    incoming: Vec<Predecessor>,
    /// The branches on a `not`. Their edges are swapped last, since the flow graph names them.
    negated: Vec<Value>,
    has_folded: bool,
}

impl Reach {
    pub fn start(&mut self, function: &Function) {
        crate::passes::reset(&mut self.is_taken, function.edges.len(), false);
        self.negated.clear();
        self.has_folded = false;
    }

    /// Answers whether any edge has changed.
    pub fn finish(&mut self, function: &mut Function) -> bool {
        for &branch in &self.negated {
            let condition = function[function[branch].arg(0)];
            if condition.op == Op::Not {
                function[branch].args_mut()[0] = condition.arg(0);
                let edges = [0, 1].map(|index| function[branch].edges().at(index));
                let [first, second] = edges.map(|edge| function.edges[edge]);
                (function.edges[edges[0]], function.edges[edges[1]]) = (second, first);
            }
        }
        self.has_folded || !self.negated.is_empty()
    }
}

impl Walk<'_, '_> {
    /// Gathers what holds at the top of a block, and answers whether control can get there.
    #[inline]
    pub(super) fn enter(
        &mut self,
        block: Block,
        flow: &FlowGraph,
        dominators: &Dominators,
        loops: &Loops,
    ) -> bool {
        let (scope, reach) = (self.state.scope, &mut self.state.reach);
        let predecessors = flow.predecessors(block);
        reach.incoming.clear();
        let mut taken = 0;
        // An edge that is neither visited nor from within the subtree enters an irreducible loop.
        let mut has_side_entry = false;
        for &predecessor in predecessors {
            let place = dominators.subtree(predecessor.block).start;
            if reach.is_taken[predecessor.edge.index()] {
                reach.incoming.push(predecessor);
                let last = reach.incoming.len() - 1;
                reach.incoming.swap(taken, last);
                taken += 1;
            } else if place >= scope.start {
                reach.incoming.push(predecessor);
                has_side_entry |= place >= scope.end;
            }
        }
        if taken == 0 && !has_side_entry && !predecessors.is_empty() {
            return false;
        }
        let is_complete = taken > 0 && taken == reach.incoming.len();
        if self.state.parts.has(Parts::LOADS) {
            let (memory, function) = (&mut self.state.memory, self.editor.function());
            memory.enter(&reach.incoming[..taken]);
            if !is_complete {
                let body = loops.headed_by(block).filter(|_| !has_side_entry);
                memory.repeat(self.module, function, body.map(|body| loops.blocks(body)));
            }
        }
        if !self.editor.function().params(block).is_empty() {
            if taken > 0 {
                remove_trivial_params(self.editor, flow, block, &reach.incoming);
            }
            self.state.nil.enter(self.editor.function(), block, is_complete, scope);
        }
        if taken == 1 && !has_side_entry {
            let Predecessor { block: source, edge } = reach.incoming[0];
            let terminator = self.inst(self.editor.function().terminator(source));
            if terminator.op == Op::Branch {
                self.assume(terminator.arg(0), edge == terminator.edges().at(0));
            }
        }
        true
    }

    /// Visits a terminator.
    pub(super) fn leave(&mut self, value: Value) {
        let mut inst = self.inst(value);
        if let Some(&operand) = inst.args().first() {
            let operand = self.inst(self.known_condition(operand));
            let function = self.editor.function_mut();
            if let Some(edge) = operand.as_int().and_then(|bits| edge_taken(function, &inst, bits))
            {
                turn_into_jump(function, value, edge);
                inst = function[value];
                self.state.reach.has_folded = true;
            } else if inst.op == Op::Branch && operand.op == Op::Not {
                self.state.reach.negated.push(value);
            }
        }
        self.state.memory.leave(self.editor.current_block());
        for edge in inst.edges().iter() {
            self.state.reach.is_taken[edge.index()] = true;
            if !self.editor.function().edge_args(edge).is_empty()
                && self.state.parts.has(Parts::NILCHECK)
            {
                self.pass_pointers(&inst, edge);
            }
        }
    }
}
