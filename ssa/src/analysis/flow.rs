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
    /// The blocks in order of discovery.
    pub(super) search_tree: Vec<Visit>,
    predecessors: Vec<Predecessor>,
    predecessor_starts: Vec<u32>,
    has_cycle: bool,
    /// The places in the search tree, in postorder.
    finished: Vec<u32>,
    /// The successors that the search has yet to try, of blocks with over two edges, each after the
    /// place of that block.
    untried: Vec<(u32, Block)>,
}

/// A node of the search tree.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub block: Block,
    /// Its parent's place in the tree.
    pub parent: u32,
    edges: Edges,
    /// The successors to try first. The block itself stands for none.
    next: [Block; 2],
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
        self.order.clear();
        let (tree, finished) = (self.search_tree.as_slice(), self.finished.iter().rev());
        self.order.extend(finished.map(|&place| tree[place as usize].block));
        let ranks = self.rank.as_mut_slice();
        (0..).zip(&self.order).for_each(|(rank, block)| ranks[block.index()] = rank);
        self.gather_predecessors(function);
    }

    /// Builds the search tree, and counts the edges into each block.
    #[inline]
    fn search(&mut self, function: &Function, favourite: impl Fn(Block) -> Option<Block>) {
        let FlowGraph { rank, search_tree, predecessor_starts, finished, untried, .. } = self;
        search_tree.clear();
        finished.clear();
        rank.clear();
        rank.resize(function.blocks.len(), UNREACHED);
        predecessor_starts.clear();
        predecessor_starts.resize(function.blocks.len() + 1, 0);
        let (rank, counts) = (rank.as_mut_slice(), predecessor_starts.as_mut_slice());
        let target = |edge: Edge| function.edges[edge].target;
        let (mut block, mut place) = (function.entry(), 0);
        loop {
            let parent = std::mem::replace(&mut place, search_tree.len() as u32);
            rank[block.index()] = place;
            let (edges, mut next) = (function.edges_from(block), [block; 2]);
            if let count @ (1 | 2) = edges.len() {
                let [first, last] = [target(edges.at(0)), target(edges.at(count - 1))];
                counts[first.index()] += 1;
                counts[last.index()] += count as u32 - 1;
                // What is searched last comes first in the order.
                next = [first.max(last), first.min(last)];
                if favourite(block) == Some(next[0]) {
                    next.reverse();
                }
            } else {
                let start = untried.len();
                for edge in edges.iter() {
                    counts[target(edge).index()] += 1;
                    untried.push((place, target(edge)));
                }
                untried[start..].sort_unstable();
            }
            search_tree.push(Visit { block, parent, edges, next });

            // Go up the tree until there is a successor that has not been reached.
            loop {
                block = select_unpredictable(rank[next[0].index()] == UNREACHED, next[0], next[1]);
                if rank[block.index()] == UNREACHED {
                    break;
                }
                if let Some((_, successor)) = untried.pop_if(|(owner, _)| *owner == place) {
                    next = [successor; 2];
                    continue;
                }
                finished.push(place);
                if place == 0 {
                    return;
                }
                place = search_tree[place as usize].parent;
                next = search_tree[place as usize].next;
            }
        }
    }

    fn gather_predecessors(&mut self, function: &Function) {
        // Counts become ends, and filling each range from its end turns the ends into starts.
        let (starts, mut total) = (self.predecessor_starts.as_mut_slice(), 0);
        for count in &mut *starts {
            total += *count;
            *count = total;
        }
        let blank = Predecessor { block: Block::new(0), edge: Edge::new(0) };
        self.predecessors.resize(total as usize, blank);
        let (predecessors, rank) = (self.predecessors.as_mut_slice(), self.rank.as_slice());
        let mut has_cycle = false;
        for (own_rank, &place) in self.finished.iter().rev().enumerate().rev() {
            let Visit { block, edges, .. } = self.search_tree[place as usize];
            for edge in edges.iter().rev() {
                let target = function.edges[edge].target.index();
                starts[target] -= 1;
                predecessors[starts[target] as usize] = Predecessor { block, edge };
                has_cycle |= rank[target] <= own_rank as u32;
            }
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
