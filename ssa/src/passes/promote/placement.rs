//! Chooses the blocks where a field needs a parameter: those where different writes meet, and from
//! which a read is reached.
//!
//! The work for a field is in proportion to its accesses and meeting points, times a logarithm,
//! however many blocks it lives through. Blocks are known here by their places in the dominator
//! tree's preorder, where a subtree is a range.

use super::survey::Visit;
use crate::analysis::{Dominators, FlowGraph};
use crate::ir::Block;
use crate::passes::frontier::Frontier;
use crate::passes::reset;
use std::ops::Range;

/// How far above a field's first access a block that dominates all its accesses is sought.
const MAX_CLIMB: usize = 32;

#[derive(Default)]
pub(super) struct Placement {
    /// Whether the tables below describe this function.
    is_prepared: bool,
    frontier: Frontier,
    roles: Vec<Role>,
    /// The blocks that write the field or where writes meet.
    definitions: Vec<u32>,
    /// From each place onwards, the nearest of `definitions` that dominates it.
    spans: Vec<(u32, Option<u32>)>,
    enclosing: Vec<(u32, u32)>,
    /// The meeting points that a read depends on.
    needed: Vec<u32>,
    /// Whether a read depends on what none of `definitions` supplies.
    needs_outside: bool,
}

/// What a block is to the field in hand.
#[derive(Clone, Copy, Default)]
struct Role {
    writes: bool,
    is_meeting: bool,
    is_needed: bool,
}

impl Placement {
    pub fn forget_function(&mut self) {
        self.is_prepared = false;
    }

    /// The blocks where a field needs a parameter, given its visits from the last to the first.
    pub fn blocks_for(
        &mut self,
        visits: impl Iterator<Item = Visit> + Clone,
        flow: &FlowGraph,
        dominators: &Dominators,
    ) -> impl Iterator<Item = Block> {
        if !std::mem::replace(&mut self.is_prepared, true) {
            self.frontier.prepare(flow, dominators);
            reset(&mut self.roles, flow.order().len(), Role::default());
        }
        // Most variables live in a small subtree. However deep in loops and branches that lies,
        // the meetings outside it matter only if a read can see a value from outside.
        let entry = dominators.preorder()[0];
        let top = common_dominator(visits.clone(), dominators).unwrap_or(entry);
        self.place_below(top, visits.clone(), flow, dominators);
        if self.needs_outside && top != entry {
            self.place_below(entry, visits, flow, dominators);
        }
        self.needed.iter().map(|&place| dominators.preorder()[place as usize])
    }

    /// Finds the `needed` meetings among the blocks that `top` strictly dominates.
    fn place_below(
        &mut self,
        top: Block,
        visits: impl Iterator<Item = Visit> + Clone,
        flow: &FlowGraph,
        dominators: &Dominators,
    ) {
        let place_of = |block| dominators.subtree(block).start;
        self.definitions.clear();
        for visit in visits.clone().filter(|visit| visit.writes) {
            self.roles[place_of(visit.block) as usize].writes = true;
            self.definitions.push(place_of(visit.block));
        }
        self.find_meetings(dominators.subtree(top), dominators);
        self.find_spans(dominators);

        self.needed.clear();
        self.needs_outside = false;
        for visit in visits.filter(|visit| visit.reads_first) {
            if self.roles[place_of(visit.block) as usize].is_meeting {
                self.need(place_of(visit.block));
            } else {
                self.need_at_end(place_of(dominators.parent(visit.block)));
            }
        }
        let mut followed = 0;
        while let Some(&meeting) = self.needed.get(followed) {
            for predecessor in flow.predecessors(dominators.preorder()[meeting as usize]) {
                self.need_at_end(place_of(predecessor.block));
            }
            followed += 1;
        }
        for &place in &self.definitions {
            self.roles[place as usize] = Role::default();
        }
    }

    /// Adds to `definitions` their iterated dominance frontier, as far as it is below a region's top.
    fn find_meetings(&mut self, region: Range<u32>, dominators: &Dominators) {
        let mut followed = 0;
        while let Some(&place) = self.definitions.get(followed) {
            followed += 1;
            if place == region.start {
                continue;
            }
            let subtree = dominators.subtree(dominators.preorder()[place as usize]);
            self.frontier.take(subtree, |meeting| {
                let role = &mut self.roles[meeting as usize];
                let is_inside = region.start < meeting && meeting < region.end;
                if is_inside && !std::mem::replace(&mut role.is_meeting, true) && !role.writes {
                    self.definitions.push(meeting);
                }
            });
        }
        self.frontier.restore();
    }

    fn find_spans(&mut self, dominators: &Dominators) {
        self.definitions.sort_unstable();
        self.spans.clear();
        self.spans.push((0, None));
        for next in self.definitions.iter().map(Some).chain([None]) {
            let is_left = |&mut (_, end): &mut (u32, u32)| next.is_none_or(|&next| end <= next);
            while let Some((_, end)) = self.enclosing.pop_if(is_left) {
                self.spans.push((end, self.enclosing.last().map(|&(start, _)| start)));
            }
            if let Some(&start) = next {
                let end = dominators.subtree(dominators.preorder()[start as usize]).end;
                self.enclosing.push((start, end));
                self.spans.push((start, Some(start)));
            }
        }
    }

    /// Notes that something reads what the field holds at the end of a block.
    fn need_at_end(&mut self, place: u32) {
        let (_, nearest) = self.spans[self.spans.partition_point(|&(start, _)| start <= place) - 1];
        self.needs_outside |= nearest.is_none();
        if let Some(meeting) = nearest.filter(|&nearest| !self.roles[nearest as usize].writes) {
            self.need(meeting);
        }
    }

    fn need(&mut self, meeting: u32) {
        if !std::mem::replace(&mut self.roles[meeting as usize].is_needed, true) {
            self.needed.push(meeting);
        }
    }
}

/// The nearest block that dominates all of some visits, which are in reverse preorder.
fn common_dominator(
    mut visits: impl Iterator<Item = Visit>,
    dominators: &Dominators,
) -> Option<Block> {
    let last = visits.next()?.block;
    let first = visits.last().map_or(last, |visit| visit.block);
    let ancestors = std::iter::successors(Some(first), |&block| Some(dominators.parent(block)));
    ancestors.take(MAX_CLIMB).find(|&block| dominators.dominates(block, last))
}
