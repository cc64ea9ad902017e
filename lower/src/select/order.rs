//! Orders the blocks for the allocator and the layout, and finds the cold ones.
//!
//! The allocator tells loops from the order alone, so each loop is one stretch. A branch is followed by
//! the side that is guessed to be likelier, and otherwise by the one that the front end made first.

use crate::reset;
use cranelift_entity::EntityRef;
use planish_ssa::analysis::{Dominators, FlowGraph, Loops};
use planish_ssa::{Block, Function, Op, Type};

#[derive(Default)]
pub(super) struct Order {
    pub blocks: Vec<Block>,
    is_cold: Vec<bool>,
    dominators: Dominators,
    loops: Loops,
    has_loops: bool,
}

impl Order {
    /// `flow` must describe the function, and still does afterwards.
    pub fn compute(&mut self, function: &Function, flow: &mut FlowGraph, is_optimised: bool) {
        self.find_cold(function, flow);
        let has_choice = is_optimised && flow.order().len() > 2;
        if has_choice {
            flow.compute_favouring(function, |block| self.likelier(function, block));
        }
        self.has_loops = has_choice && flow.has_cycle();
        if self.has_loops {
            self.dominators.compute(function, flow);
            self.loops.compute(function.blocks.len(), flow, &self.dominators);
        }
        self.blocks.clear();
        self.blocks.extend(if self.has_loops { self.loops.order() } else { flow.order() });
    }

    /// A block is cold if it is marked so, if only cold blocks lead to it, or if it is sure to stop.
    fn find_cold(&mut self, function: &Function, flow: &FlowGraph) {
        let is_cold = &mut self.is_cold;
        reset(is_cold, function.blocks.len(), false);
        for &block in &flow.order()[1..] {
            let earlier = flow.predecessors(block).iter().map(|from| from.block);
            let mut earlier = earlier.filter(|&source| flow.rank(source) < flow.rank(block));
            is_cold[block.index()] =
                function.blocks[block].cold || earlier.all(|source| is_cold[source.index()]);
        }
        for &block in flow.order()[1..].iter().rev() {
            let terminator = &function[function.terminator(block)];
            let mut targets = terminator.edges().iter().map(|edge| function.edges[edge].target);
            is_cold[block.index()] |= !matches!(terminator.op, Op::Return | Op::TailCall)
                && targets.all(|target| is_cold[target.index()]);
        }
    }

    /// Pointers are seldom equal, and numbers seldom negative: that is how failures are reported.
    fn likelier(&self, function: &Function, block: Block) -> Option<Block> {
        let branch = Some(&function[function.terminator(block)])
            .filter(|it| matches!(it.op, Op::Branch | Op::Try))?;
        let [yes, no] = [0, 1].map(|side| function.edges[branch.edges().at(side)].target);
        let Some(test) = branch.args().first().map(|&test| &function[test]) else {
            return Some(yes);
        };
        let operand = |index: usize| &function[test.arg(index)];
        let holds = match test.op {
            _ if self.is_cold(yes) != self.is_cold(no) => self.is_cold(no),
            Op::Eq | Op::Ne if operand(0).ty == Type::PTR || operand(1).as_int() == Some(-1) => {
                test.op == Op::Ne
            }
            Op::Slt if operand(1).as_int() == Some(0) => false,
            Op::Slt if operand(0).as_int() == Some(-1) => true,
            Op::Sle if operand(0).as_int() == Some(0) => true,
            _ => return None,
        };
        Some(if holds { yes } else { no })
    }

    pub fn is_cold(&self, block: Block) -> bool {
        self.is_cold[block.index()]
    }

    /// Whether a block is in a loop that holds no other.
    pub fn is_in_innermost_loop(&self, block: Block) -> bool {
        self.has_loops && self.loops.around(block).is_some_and(|around| around.height == 0)
    }

    /// Whether an edge leaves the innermost loop around its source.
    pub fn leaves_loop(&self, source: Block, target: Block) -> bool {
        self.has_loops
            && self.loops.around(source).is_some_and(|around| !self.loops.contains(around, target))
    }
}
