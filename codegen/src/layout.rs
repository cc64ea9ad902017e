//! Which of a function's blocks are emitted, and in what order. It is chosen after allocation.
//!
//! A block that turned out to hold only a jump is left out, and so is a short one that has a twin,
//! except at `-O0`, where each line keeps its own code.
//! What led to it then leads to its target or its twin. The others keep their order as far as falling
//! through allows, with the cold ones last.
//!
//! Registers are settled by now, so a block can be repeated in place of a jump to it. That rotates
//! loops, whose test then comes again at the bottom, and gives each computed goto its own jump.

use crate::allocate::MoveIndex;
use crate::frame::Frame;
use planish_arch::{Label, Operand};
use planish_lower::{Action, MachineFunction};
use planish_ssa::passes::OptLevel;
use regalloc2::{Block, Edit, Function, InstOrEdit, Output};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;
use std::ops::Range;

/// Longer blocks are seldom alike.
const MAX_TWIN_LENGTH: usize = 4;

/// The most instructions and moves that are repeated, of a loop's test and of a computed goto.
const MAX_TEST_LENGTH: usize = 5;
const MAX_DISPATCH_LENGTH: usize = 12;

/// A block at one place in the code.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub block: Block,
    /// Whether it only stands in for a jump, and has its label elsewhere.
    pub is_repeat: bool,
    /// Whether an innermost loop comes back to it.
    pub starts_loop: bool,
}

#[derive(Default)]
pub(crate) struct Layout {
    /// What to emit.
    pub placements: Vec<Placement>,
    pub moves: MoveIndex,
    order: Vec<Block>,
    /// Where among the placements each block has its label, once it has.
    places: Vec<Option<usize>>,
    /// The block that stands for each: itself, unless it was left out.
    destinations: Vec<Block>,
    is_placed: Vec<bool>,
    is_optimised: bool,
    /// The blocks that stand for twins.
    shared: FxHashSet<Block>,
    /// What short blocks do, spelled out so that it can be compared, and the last block of each hash.
    spellings: Vec<Operand>,
    by_hash: FxHashMap<u64, (Block, Range<usize>)>,
    operands: Vec<Operand>,
}

impl Layout {
    pub fn new(level: OptLevel) -> Layout {
        Layout { is_optimised: level != OptLevel::O0, ..Layout::default() }
    }

    pub fn compute(&mut self, function: &MachineFunction, allocation: &Output, frame: &Frame) {
        let blocks = (0..function.num_blocks()).map(Block::new);
        self.moves.build(function, allocation);
        self.destinations.clear();
        self.destinations.extend(blocks.clone().map(|block| {
            let first = function.insts[function.block_insns(block).first().index()];
            let only_jumps = (first.action == Action::Jump) & self.moves.of(block).is_empty();
            if only_jumps { function.block_succs(block)[0] } else { block }
        }));
        self.spellings.clear();
        self.by_hash.clear();
        self.shared.clear();
        // Going backwards, a later target is settled already. An earlier one is followed only if it
        // is not empty itself, since empty blocks may form a loop.
        for block in blocks.clone().rev() {
            let target = self.destination(block);
            self.destinations[block.index()] = match self.destination(target) {
                _ if target == block && !self.is_optimised => block,
                _ if target == block => {
                    self.twin(function, allocation, frame, block).unwrap_or(block)
                }
                beyond if target > block || beyond == target => beyond,
                _ => block,
            };
        }
        // An earlier target may since have given way to its twin.
        for block in blocks.clone() {
            self.destinations[block.index()] = self.destination(self.destination(block));
        }

        self.order.clear();
        self.is_placed.clear();
        self.is_placed
            .extend(blocks.clone().map(|block| self.destinations[block.index()] != block));
        for is_cold in [false, true] {
            self.place(
                function,
                blocks.clone().filter(|&block| function.is_block_cold(block) == is_cold),
            );
        }
        self.finish(function);
    }

    /// Turns the order into placements, with repeats.
    fn finish(&mut self, function: &MachineFunction) {
        self.placements.clear();
        self.places.clear();
        self.places.resize(function.num_blocks(), None);
        for (index, &block) in self.order.iter().enumerate() {
            self.places[block.index()] = Some(self.placements.len());
            let (next, own) = (self.order.get(index + 1).copied(), function.blocks[block.index()]);
            let repeat = match *function.block_succs(block) {
                [target]
                    if self.is_optimised
                        && !own.is_cold
                        && last_action(function, block) == Action::Jump =>
                {
                    Some(self.destination(target)).filter(|&target| {
                        Some(target) != next && self.is_worth_repeating(function, target, next)
                    })
                }
                _ => None,
            };
            self.placements.push(Placement { block, is_repeat: false, starts_loop: false });
            self.placements.extend(repeat.map(|block| Placement {
                block,
                is_repeat: true,
                starts_loop: false,
            }));
            let targets = function.block_succs(repeat.unwrap_or(block));
            if own.is_in_innermost_loop && !own.is_cold && targets.len() <= 2 {
                for &target in targets {
                    let target = self.destination(target);
                    if let Some(place) = self.places[target.index()] {
                        self.placements[place].starts_loop |=
                            function.blocks[target.index()].is_in_innermost_loop;
                    }
                }
            }
        }
    }

    fn is_worth_repeating(
        &self,
        function: &MachineFunction,
        block: Block,
        next: Option<Block>,
    ) -> bool {
        let limit = match last_action(function, block) {
            Action::IndirectJump if !function.label_symbols.is_empty() => MAX_DISPATCH_LENGTH,
            Action::Branch if self.places[block.index()].is_some() => {
                let falls_out = function
                    .block_succs(block)
                    .iter()
                    .any(|&it| Some(self.destination(it)) == next);
                if falls_out || function.blocks[block.index()].is_in_innermost_loop {
                    MAX_TEST_LENGTH
                } else {
                    0
                }
            }
            _ => 0,
        };
        let insts = function.block_insns(block);
        insts.len() + self.moves.of(block).len() <= limit
            && insts.iter().all(|inst| {
                !matches!(function.insts[inst.index()].action, Action::Call | Action::Assembly)
            })
    }

    /// Appends blocks in their order, but lets a successor of a branch follow it if neither would.
    fn place(&mut self, function: &MachineFunction, blocks: impl Iterator<Item = Block>) {
        let mut blocks = blocks.peekable();
        let mut fallen_into: Option<[Block; 2]> = None;
        loop {
            while blocks.next_if(|block| self.is_placed[block.index()]).is_some() {}
            let Some(&first) = blocks.peek() else { return };
            let block = match fallen_into {
                Some([one, other]) if one != first && other != first => {
                    let is_free = |block: &Block| {
                        !self.is_placed[block.index()]
                            && function.is_block_cold(*block) == function.is_block_cold(first)
                    };
                    [one, other].into_iter().filter(is_free).min().unwrap_or(first)
                }
                _ => first,
            };
            self.is_placed[block.index()] = true;
            self.order.push(block);
            fallen_into = <[Block; 2]>::try_from(function.block_succs(block))
                .ok()
                .map(|both| both.map(|each| self.destination(each)));
        }
    }

    /// A later block that does what this one does and jumps to the same place, if there is one.
    fn twin(
        &mut self,
        function: &MachineFunction,
        allocation: &Output,
        frame: &Frame,
        block: Block,
    ) -> Option<Block> {
        let insts = function.block_insns(block);
        if insts.len() > MAX_TWIN_LENGTH || last_action(function, block) != Action::Jump {
            return None;
        }
        let start = self.spellings.len();
        for item in self.moves.items(function, allocation, block) {
            match item {
                InstOrEdit::Edit(Edit::Move { from, to }) => {
                    self.spellings
                        .extend([from, to].map(|place| Operand::Distance(place.bits() as i32)));
                }
                InstOrEdit::Inst(number) => match &function.insts[number.index()] {
                    // A trap and a call must each say which line they are on.
                    inst if inst.action == Action::Row && inst.trap().is_none() => {
                        function.physical_operands(
                            inst,
                            allocation,
                            |area| frame.locate(area),
                            &mut self.operands,
                        );
                        self.spellings.push(Operand::Immediate(
                            i64::from(inst.row.0) << 8 | i64::from(inst.size),
                        ));
                        self.spellings.extend_from_slice(&self.operands);
                    }
                    inst if inst.action == Action::Jump => {}
                    _ => return None,
                },
            }
        }
        let (target, is_cold) =
            (self.label(function.block_succs(block)[0]), function.is_block_cold(block));
        self.spellings.extend([target.into(), Operand::Immediate(is_cold.into())]);
        let (own, spellings) = (start..self.spellings.len(), &self.spellings);
        let hash = FxBuildHasher.hash_one(&spellings[own.clone()]);
        let (twin, theirs) = self.by_hash.entry(hash).or_insert((block, own.clone()));
        let twin = (*twin != block && spellings[theirs.clone()] == spellings[own]).then_some(*twin);
        self.shared.extend(twin);
        twin
    }

    /// Whether a block's code is also that of a twin which was left out.
    pub fn is_shared(&self, block: Block) -> bool {
        self.shared.contains(&block)
    }

    /// The block at which control really arrives when it is sent to `block`.
    #[inline]
    pub fn destination(&self, block: Block) -> Block {
        self.destinations[block.index()]
    }

    #[inline]
    pub fn label(&self, block: Block) -> Label {
        Label(self.destination(block).raw_u32())
    }
}

fn last_action(function: &MachineFunction, block: Block) -> Action {
    function.insts[function.block_insns(block).last().index()].action
}
