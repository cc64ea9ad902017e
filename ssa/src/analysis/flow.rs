//! The reachable blocks in reverse postorder, and the edges into each.
//!
//! The search visits higher-numbered successors first, so the order follows the front end's
//! numbering wherever flow allows. It relies on edges leading to blocks that exist.

use crate::ir::{Block, Edge, Edges, Function, Value};
use cranelift_entity::EntityRef;
use std::hint::select_unpredictable;

const UNREACHED: u32 = u32::MAX;

/// An edge into a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predecessor {
    /// The block that the edge leaves.
    pub block: Block,
    /// The edge.
    pub edge: Edge,
}

/// The control-flow graph of the blocks that the entry reaches.
#[derive(Default)]
pub struct FlowGraph {
    order: Vec<Block>,
    rank: Vec<u32>,
    /// The blocks in order of discovery, each with its parent's place in that order.
    pub(super) search_tree: Vec<(Block, u32)>,
    predecessors: Vec<Predecessor>,
    predecessor_starts: Vec<u32>,
    has_cycle: bool,
    stack: Vec<Visit>,
    /// The successors that the search has yet to try, of the blocks on the stack with over two edges.
    untried: Vec<Block>,
    /// Each edge with its target, in the opposite order to that in which a walk meets them.
    passed: Vec<(Predecessor, Block)>,
}

/// A block that the search is in.
#[derive(Clone, Copy)]
struct Visit {
    block: Block,
    /// Its place in the search tree.
    number: u32,
    edges: Edges,
    /// The successors to try next. The block itself stands for none.
    next: [Block; 2],
    /// Where its other successors start among the untried.
    first_untried: u32,
}

impl FlowGraph {
    /// Analyses a function, forgetting the last one.
    pub fn compute(&mut self, function: &Function) {
        self.compute_favouring(function, |_| None);
    }

    /// As [`compute`](Self::compute). Where flow allows, a block is followed by its `favourite` successor.
    #[inline]
    pub fn compute_favouring(
        &mut self,
        function: &Function,
        favourite: impl Fn(Block) -> Option<Block>,
    ) {
        self.search(function, favourite);
        self.order.reverse();
        for (rank, block) in (0..).zip(&self.order) {
            self.rank[block.index()] = rank;
        }
        self.gather_predecessors();
    }

    /// Leaves the blocks in postorder.
    #[inline]
    fn search(&mut self, function: &Function, favourite: impl Fn(Block) -> Option<Block>) {
        self.order.clear();
        self.search_tree.clear();
        self.passed.clear();
        self.rank.clear();
        self.rank.resize(function.blocks.len(), UNREACHED);
        let mut visit = self.enter(function, function.entry(), 0, &favourite);
        loop {
            let [first, second] = visit.next;
            let next = select_unpredictable(self.is_reachable(first), second, first);
            if !self.is_reachable(next) {
                self.stack.push(visit);
                visit = self.enter(function, next, visit.number, &favourite);
            } else if self.untried.len() > visit.first_untried as usize {
                visit.next = [self.untried.pop().unwrap_or(visit.block); 2];
            } else {
                self.order.push(visit.block);
                let from = |edge| Predecessor { block: visit.block, edge };
                let edges = visit.edges.iter().rev();
                self.passed.extend(edges.map(|edge| (from(edge), function.edges[edge].target)));
                let Some(parent) = self.stack.pop() else { return };
                visit = parent;
            }
        }
    }

    #[inline(always)]
    fn enter(
        &mut self,
        function: &Function,
        block: Block,
        parent: u32,
        favourite: impl Fn(Block) -> Option<Block>,
    ) -> Visit {
        let (number, first_untried) = (self.search_tree.len() as u32, self.untried.len() as u32);
        self.rank[block.index()] = number;
        self.search_tree.push((block, parent));
        let edges = function.edges_from(block);
        let target = |edge: Edge| function.edges[edge].target;
        let mut next = [block; 2];
        if let count @ (1 | 2) = edges.len() {
            let [first, last] = [target(edges.at(0)), target(edges.at(count - 1))];
            // What is searched last comes first in the order.
            next = [first.max(last), first.min(last)];
            if favourite(block) == Some(next[0]) {
                next.reverse();
            }
        } else {
            self.untried.extend(edges.iter().map(target));
            self.untried[first_untried as usize..].sort_unstable();
        }
        Visit { block, number, edges, next, first_untried }
    }

    fn gather_predecessors(&mut self) {
        let FlowGraph { rank, predecessors, predecessor_starts: starts, passed, .. } = self;
        starts.clear();
        starts.resize(rank.len() + 1, 0);
        let (starts, rank) = (starts.as_mut_slice(), rank.as_slice());
        passed.iter().for_each(|(_, target)| starts[target.index()] += 1);

        // Counts become ends, and filling each range from its end turns the ends into starts.
        let mut total = 0;
        for count in &mut *starts {
            total += *count;
            *count = total;
        }
        predecessors.resize(passed.len(), Predecessor { block: Block::new(0), edge: Edge::new(0) });
        let (predecessors, mut has_cycle) = (predecessors.as_mut_slice(), false);
        for &(from, target) in &*passed {
            starts[target.index()] -= 1;
            predecessors[starts[target.index()] as usize] = from;
            has_cycle |= rank[target.index()] <= rank[from.block.index()];
        }
        self.has_cycle = has_cycle;
    }

    /// The reachable blocks in reverse postorder: each comes after the blocks that dominate it.
    #[inline]
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// A reachable block's place in the [`order`](Self::order).
    #[inline]
    pub fn rank(&self, block: Block) -> usize {
        self.rank[block.index()] as usize
    }

    /// Whether the entry reaches a block.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank[block.index()] != UNREACHED
    }

    /// The instructions of the reachable blocks, in the [`order`](Self::order) of those.
    #[inline]
    pub fn insts(&self, function: &Function) -> impl Iterator<Item = Value> {
        self.order.iter().flat_map(|&block| function.insts(block)).copied()
    }

    /// Whether an edge comes to a block from itself or from a later one, as round a loop.
    #[inline]
    pub fn is_reentered(&self, block: Block) -> bool {
        self.predecessors(block)
            .last()
            .is_some_and(|last| self.rank(last.block) >= self.rank(block))
    }

    /// Whether any block can run twice.
    #[inline]
    pub fn has_cycle(&self) -> bool {
        self.has_cycle
    }

    /// The edges into a block from reachable blocks, by the rank of those blocks.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Predecessor] {
        let end = self.predecessor_starts[block.index() + 1];
        &self.predecessors[self.predecessor_starts[block.index()] as usize..end as usize]
    }
}
