//! The natural loops, and an order of the blocks in which each loop is one stretch.
//!
//! A loop is a header with the blocks that reach an edge back to it without passing it. A cycle with
//! several entries is no loop. Headers are taken from the last, so a search that meets an inner loop
//! steps over it whole, and each block is visited once.

use super::{Dominators, FlowGraph, Predecessor};
use crate::ir::Block;
use cranelift_entity::EntityRef;
use std::ops::Range;

/// The number of no loop.
const NONE: u32 = u32::MAX;

/// A loop.
#[derive(Clone, Debug)]
pub struct Loop {
    /// Its only entry, and the first of its blocks.
    pub header: Block,
    /// The places of its blocks in the [order](Loops::order), those of inner loops included.
    pub places: Range<u32>,
    /// How many levels of loops lie inside it.
    pub height: u32,
    parent: u32,
    /// During the search, the outermost loop around it that has been found, or one on the way there.
    outermost: u32,
    size: u32,
}

/// The loops of a function.
#[derive(Default)]
pub struct Loops {
    loops: Vec<Loop>,
    innermost: Vec<u32>,
    order: Vec<Block>,
    places: Vec<u32>,
    pending: Vec<Block>,
}

impl Loops {
    /// Analyses a function, forgetting the last one.
    pub fn compute(&mut self, block_count: usize, flow: &FlowGraph, dominators: &Dominators) {
        self.loops.clear();
        self.innermost.clear();
        self.innermost.resize(block_count, NONE);
        let candidates = if flow.has_cycle() { flow.order() } else { &[] };
        for &header in candidates.iter().rev().filter(|&&block| flow.is_reentered(block)) {
            let latches = flow.predecessors(header).iter().rev().map(|from| from.block);
            let latches = latches.take_while(|&latch| flow.rank(latch) >= flow.rank(header));
            self.pending.extend(latches.filter(|&latch| dominators.dominates(header, latch)));
            if !self.pending.is_empty() {
                self.gather(header, flow);
            }
        }
        self.lay_out(flow);
    }

    /// Makes a loop of the blocks that lead to the pending ones.
    fn gather(&mut self, header: Block, flow: &FlowGraph) {
        let own = self.loops.len() as u32;
        let (places, parent) = (0..0, NONE);
        self.loops.push(Loop { header, places, height: 0, parent, outermost: own, size: 1 });
        self.innermost[header.index()] = own;
        while let Some(mut block) = self.pending.pop() {
            let mut added = 1;
            if self.innermost[block.index()] == NONE {
                self.innermost[block.index()] = own;
            } else {
                let inner = self.outermost(self.innermost[block.index()]);
                if inner == own {
                    continue;
                }
                let inner = &mut self.loops[inner as usize];
                (inner.parent, inner.outermost, block, added) =
                    (own, own, inner.header, inner.size);
                let height = inner.height + 1;
                self.loops[own as usize].height = height.max(self.loops[own as usize].height);
            }
            self.loops[own as usize].size += added;
            self.pending.extend(flow.predecessors(block).iter().map(|from| from.block));
        }
    }

    fn outermost(&mut self, mut number: u32) -> u32 {
        loop {
            let next = self.loops[number as usize].outermost;
            if next == number {
                return number;
            }
            self.loops[number as usize].outermost = self.loops[next as usize].outermost;
            number = next;
        }
    }

    /// Keeps the reverse postorder, but reserves a loop's whole stretch where its header comes.
    fn lay_out(&mut self, flow: &FlowGraph) {
        self.order.clear();
        self.order.extend_from_slice(flow.order());
        self.places.clear();
        self.places.resize(self.innermost.len(), NONE);
        if self.loops.is_empty() {
            return (0..).zip(&self.order).for_each(|(place, it)| self.places[it.index()] = place);
        }
        let mut outside = 0;
        let mut take = |loops: &mut [Loop], number: u32, count: u32| {
            let end = loops.get_mut(number as usize).map_or(&mut outside, |it| &mut it.places.end);
            std::mem::replace(end, *end + count)
        };
        for &block in flow.order() {
            let number = self.innermost[block.index()];
            if let Some(&Loop { parent, size, .. }) = self.headed_by(block) {
                let start = take(&mut self.loops, parent, size);
                self.loops[number as usize].places = start..start;
            }
            let place = take(&mut self.loops, number, 1);
            (self.places[block.index()], self.order[place as usize]) = (place, block);
        }
    }

    /// Every loop, each after those inside it.
    pub fn all(&self) -> &[Loop] {
        &self.loops
    }

    /// The reachable blocks, each after those that dominate it, and each loop's together.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// A block's place in the [order](Self::order). One that is not in it lies past the end.
    #[inline]
    pub fn place(&self, block: Block) -> u32 {
        self.places.get(block.index()).copied().unwrap_or(NONE)
    }

    /// The innermost loop that holds a block.
    #[inline]
    pub fn around(&self, block: Block) -> Option<&Loop> {
        self.loops.get(*self.innermost.get(block.index())? as usize)
    }

    /// The loop whose header a block is.
    #[inline]
    pub fn headed_by(&self, block: Block) -> Option<&Loop> {
        self.around(block).filter(|around| around.header == block)
    }

    /// Whether a block is in a loop, or in one inside it.
    #[inline]
    pub fn contains(&self, outer: &Loop, block: Block) -> bool {
        outer.places.contains(&self.place(block))
    }

    /// A loop's blocks in order, with those of the loops inside it.
    pub fn blocks(&self, outer: &Loop) -> &[Block] {
        &self.order[outer.places.start as usize..outer.places.end as usize]
    }

    /// A loop's blocks in order, without those of the loops inside it.
    pub fn own_blocks(&self, outer: &Loop) -> impl Iterator<Item = Block> {
        let next = |&place: &u32| {
            let mut next = place + 1;
            while next < outer.places.end {
                match self.headed_by(self.order[next as usize]) {
                    Some(inner) => next = inner.places.end,
                    None => return Some(next),
                }
            }
            None
        };
        std::iter::successors(Some(outer.places.start), next)
            .map(|place| self.order[place as usize])
    }

    /// The edges into a loop from outside it.
    pub fn entries(&self, outer: &Loop, flow: &FlowGraph) -> impl Iterator<Item = Predecessor> {
        let incoming = flow.predecessors(outer.header).iter().copied();
        incoming.filter(|from| !self.contains(outer, from.block))
    }

    /// The edge into a loop from outside it, if there is just one.
    pub fn sole_entry(&self, outer: &Loop, flow: &FlowGraph) -> Option<Predecessor> {
        let mut entries = self.entries(outer, flow);
        entries.next().filter(|_| entries.next().is_none())
    }
}
