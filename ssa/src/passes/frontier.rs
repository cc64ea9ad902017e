//! Dominance frontiers, without the table of them, which can be quadratic.
//!
//! An edge leads to a block's frontier if it starts in the block's subtree and its target's
//! immediate dominator comes before that subtree. So the edges are sorted by where they start, under
//! a tournament tree of the earliest such dominator.
//! Blocks are known by their places in the dominator tree's preorder.

use super::reset;
use crate::analysis::{Dominators, FlowGraph};
use std::ops::Range;

#[derive(Default)]
pub(super) struct Frontier {
    /// Each edge that does not go from a block to its child: its source and its target.
    edges: Vec<(u32, u32)>,
    /// The first edge that starts at or after each place.
    first_edge: Vec<u32>,
    /// Node `n` has children `2n` and `2n + 1`. The second half are the edges' leaves.
    earliest: Vec<u32>,
    /// The nodes changed since the last `restore`, with what they held.
    changed: Vec<(u32, u32)>,
}

impl Frontier {
    pub fn prepare(&mut self, flow: &FlowGraph, dominators: &Dominators) {
        let place_of = |block| dominators.subtree(block).start;
        self.edges.clear();
        for &block in flow.order() {
            let sources = flow.predecessors(block).iter().map(|predecessor| predecessor.block);
            let sources = sources.filter(|&source| source != dominators.parent(block));
            self.edges.extend(sources.map(|source| (place_of(source), place_of(block))));
        }
        self.edges.sort_unstable();
        self.edges.dedup();
        let leaves = self.edges.len();
        reset(&mut self.earliest, 2 * leaves, 0);
        self.first_edge.clear();
        for (index, &(source, target)) in self.edges.iter().enumerate() {
            self.first_edge.resize(source as usize + 1, index as u32);
            let parent = dominators.parent(dominators.preorder()[target as usize]);
            self.earliest[leaves + index] = place_of(parent);
        }
        self.first_edge.resize(flow.order().len() + 1, leaves as u32);
        for node in (1..leaves).rev() {
            self.earliest[node] = self.earliest[2 * node].min(self.earliest[2 * node + 1]);
        }
    }

    /// Reports the frontier of the block with this subtree, by edges that are then set aside.
    pub fn take(&mut self, subtree: Range<u32>, mut report: impl FnMut(u32)) {
        let leaf = |place: u32| self.edges.len() + self.first_edge[place as usize] as usize;
        let (mut left, mut right) = (leaf(subtree.start), leaf(subtree.end));
        while left < right {
            if left % 2 == 1 {
                self.take_below(left, subtree.start, &mut report);
            }
            if right % 2 == 1 {
                self.take_below(right - 1, subtree.start, &mut report);
            }
            (left, right) = (left.div_ceil(2), right / 2);
        }
    }

    /// Nodes above this one keep a bound that is too early, which the next search through them mends.
    fn take_below(&mut self, node: usize, before: u32, report: &mut impl FnMut(u32)) {
        if self.earliest[node] >= before {
            return;
        }
        self.changed.push((node as u32, self.earliest[node]));
        self.earliest[node] = if let Some(edge) = node.checked_sub(self.edges.len()) {
            report(self.edges[edge].1);
            u32::MAX
        } else {
            self.take_below(2 * node, before, report);
            self.take_below(2 * node + 1, before, report);
            self.earliest[2 * node].min(self.earliest[2 * node + 1])
        };
    }

    /// Brings back the edges that were set aside.
    pub fn restore(&mut self) {
        while let Some((node, earliest)) = self.changed.pop() {
            self.earliest[node as usize] = earliest;
        }
    }
}
