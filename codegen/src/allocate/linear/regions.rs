//! Loops, told from the order of the blocks alone, and a guess at how often each block runs.
//!
//! A loop is the stretch from a block to the last that goes back to it, widened until loops nest. That
//! is a true loop if lowering has ordered the blocks with care, and otherwise a stretch that holds one.

use super::reset;
use super::values::Position;
use regalloc2::{Block, Function};

/// How many turns a loop is taken to make.
const TURNS: f32 = 8.0;
/// The odds of going to a cold block.
const COLD_ODDS: f32 = 1.0 / 256.0;
/// Frequencies stay within these, however deep the branches and the loops.
const RAREST: f32 = 1e-9;
const COMMONEST: f32 = 1e18;

#[derive(Clone, Copy, Default)]
pub(super) struct Loop {
    pub first_block: u32,
    pub last_block: u32,
    pub start: Position,
    pub end: Position,
    pub parent: usize,
    /// How often its blocks make calls, and the most values of each class that are live at once.
    pub calls: f32,
    pub pressure: [i32; 2],
}

#[derive(Default)]
pub(super) struct Regions {
    /// The first stands for the function. The others are in the order of their first blocks, last first.
    pub loops: Vec<Loop>,
    /// Whether an edge enters a loop elsewhere than at its first block.
    pub has_side_entries: bool,
    innermost: Vec<u32>,
    frequencies: Vec<f32>,
    outermost: Vec<usize>,
}

impl Regions {
    pub fn find(&mut self, function: &impl Function) {
        self.find_loops(function);
        reset(&mut self.innermost, function.num_blocks(), 0);
        if self.loops.len() > 1 {
            self.find_innermost();
        }
        self.guess_frequencies(function);
    }

    fn find_loops(&mut self, function: &impl Function) {
        let stretch = |first: Block, last: Block| Loop {
            first_block: first.raw_u32(),
            last_block: last.raw_u32(),
            start: function.block_insns(first).first().raw_u32(),
            end: function.block_insns(last).last().raw_u32() + 1,
            ..Loop::default()
        };
        self.loops.clear();
        self.loops.push(stretch(Block::new(0), Block::new(function.num_blocks() - 1)));
        self.outermost.clear();
        for first in (1..function.num_blocks()).rev().map(Block::new) {
            let mut last = function.block_preds(first).iter().fold(Block::new(0), |a, &b| a.max(b));
            if last < first {
                continue;
            }
            while let Some(inner) =
                self.outermost.pop_if(|inner| self.loops[*inner].first_block <= last.raw_u32())
            {
                last = last.max(Block(self.loops[inner].last_block));
                self.loops[inner].parent = self.loops.len();
            }
            self.outermost.push(self.loops.len());
            self.loops.push(stretch(first, last));
        }
    }

    fn find_innermost(&mut self) {
        let (mut around, mut next) = (0, self.loops.len() - 1);
        for (block, innermost) in (0..).zip(&mut self.innermost) {
            while self.loops[around].last_block < block {
                around = self.loops[around].parent;
            }
            if next > 0 && self.loops[next].first_block == block {
                (around, next) = (next, next - 1);
            }
            *innermost = around as u32;
        }
    }

    /// A branch shares out its frequency evenly, but for its cold sides and those that leave its loop.
    fn guess_frequencies(&mut self, function: &impl Function) {
        reset(&mut self.frequencies, function.num_blocks(), 0.0);
        self.frequencies[0] = 1.0;
        self.has_side_entries = false;
        for block in (0..function.num_blocks()).map(Block::new) {
            let around = *self.around(block);
            let arriving = self.frequencies[block.index()].max(RAREST);
            let frequency = match self.headed_by(block) {
                Some(_) => COMMONEST.min(arriving * TURNS),
                None => arriving.min(self.frequencies[around.first_block as usize]),
            };
            self.frequencies[block.index()] = frequency;
            let odds = |&next: &Block| match next {
                _ if function.is_block_cold(next) => COLD_ODDS,
                _ if next.raw_u32() > around.last_block => 1.0 / TURNS,
                _ => 1.0,
            };
            let successors = function.block_succs(block);
            let share = frequency / successors.iter().map(odds).sum::<f32>();
            for next in successors.iter().filter(|&&next| next > block) {
                self.frequencies[next.index()] += share * odds(next);
                let entered =
                    self.headed_by(*next).map_or(self.around(*next), |own| &self.loops[own.parent]);
                self.has_side_entries |= entered.first_block > block.raw_u32();
            }
        }
    }

    /// How often a block runs, where the entry runs once.
    #[inline]
    pub fn frequency(&self, block: Block) -> f32 {
        self.frequencies[block.index()]
    }

    /// The number of the innermost loop that holds a block.
    #[inline]
    pub fn innermost(&self, block: Block) -> usize {
        self.innermost[block.index()] as usize
    }

    #[inline]
    pub fn around(&self, block: Block) -> &Loop {
        &self.loops[self.innermost(block)]
    }

    #[inline]
    pub fn headed_by(&self, block: Block) -> Option<&Loop> {
        Some(self.around(block))
            .filter(|own| own.first_block == block.raw_u32() && own.first_block > 0)
    }
}
