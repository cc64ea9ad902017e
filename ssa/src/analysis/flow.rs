//! The reachable blocks in reverse postorder, and the edges into each.
//!
//! The search visits higher-numbered successors first, so the order follows the front end's
//! numbering wherever flow allows. It relies on edges leading to blocks that exist.

use crate::ir::{Block, Edge, Function, Value};
use cranelift_entity::EntityRef;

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
    stack: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Enter { block: Block, parent: u32 },
    Leave(Block),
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
        self.predecessor_starts.clear();
        self.predecessor_starts.resize(function.blocks.len() + 1, 0);
        self.search(function, favourite);

        // Counts become ends, and filling each range from its end turns the ends into starts.
        let mut total = 0;
        for count in &mut self.predecessor_starts {
            total += *count;
            *count = total;
        }
        self.predecessors
            .resize(total as usize, Predecessor { block: Block::new(0), edge: Edge::new(0) });
        for (rank, &block) in self.order.iter().enumerate().rev() {
            self.rank[block.index()] = rank as u32;
            for edge in function.edges_from(block).iter().rev() {
                let start = &mut self.predecessor_starts[function.edges[edge].target.index()];
                *start -= 1;
                self.predecessors[*start as usize] = Predecessor { block, edge };
            }
        }
    }

    fn search(&mut self, function: &Function, favourite: impl Fn(Block) -> Option<Block>) {
        self.order.clear();
        self.search_tree.clear();
        self.rank.clear();
        self.rank.resize(function.blocks.len(), UNREACHED);
        self.stack.push(Step::Enter { block: function.entry(), parent: 0 });
        while let Some(step) = self.stack.pop() {
            match step {
                Step::Leave(block) => self.order.push(block),
                Step::Enter { block, .. } if self.is_reachable(block) => {}
                Step::Enter { block, parent } => {
                    let number = self.search_tree.len() as u32;
                    self.rank[block.index()] = number;
                    self.search_tree.push((block, parent));
                    self.stack.push(Step::Leave(block));
                    let first_successor = self.stack.len();
                    for edge in function.edges_from(block).iter() {
                        let block = function.edges[edge].target;
                        self.predecessor_starts[block.index()] += 1;
                        if !self.is_reachable(block) {
                            self.stack.push(Step::Enter { block, parent: number });
                        }
                    }
                    let successors = &mut self.stack[first_successor..];
                    successors.sort_unstable();
                    if let [_, Step::Enter { block: second, .. }] = *successors
                        && favourite(block) == Some(second)
                    {
                        successors.reverse();
                    }
                }
            }
        }
        self.order.reverse();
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
    pub fn has_cycle(&self) -> bool {
        self.order.iter().any(|&block| self.is_reentered(block))
    }

    /// The edges into a block from reachable blocks, by the rank of those blocks.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Predecessor] {
        let starts = &self.predecessor_starts[block.index()..];
        &self.predecessors[starts[0] as usize..starts[1] as usize]
    }
}
