//! The order of a function's blocks in memory, chosen after allocation.
//!
//! A block that turned out to hold only a jump is left out, and what led to it leads to its target.
//! The others keep their order, with the cold ones last.

use planish_arch::Label;
use planish_lower::{Action, MachineFunction};
use regalloc2::{Block, Function, Output};

#[derive(Default)]
pub(crate) struct Layout {
    /// The blocks to emit.
    pub order: Vec<Block>,
    /// The block that stands for each: itself, unless it was left out.
    destinations: Vec<Block>,
}

impl Layout {
    pub fn compute(&mut self, function: &MachineFunction, allocation: &Output) {
        let blocks = (0..function.num_blocks()).map(Block::new);
        self.destinations.clear();
        self.destinations.extend(blocks.clone().map(|block| {
            if only_jumps(function, allocation, block) {
                function.block_succs(block)[0]
            } else {
                block
            }
        }));
        // Going backwards, a later target is settled already. An earlier one is followed only if it
        // is not empty itself, since empty blocks may form a loop.
        for block in blocks.clone().rev() {
            let target = self.destinations[block.index()];
            let beyond = self.destinations[target.index()];
            self.destinations[block.index()] =
                if target > block || beyond == target { beyond } else { block };
        }

        self.order.clear();
        for is_cold in [false, true] {
            let kept = blocks.clone().filter(|&block| self.destinations[block.index()] == block);
            self.order.extend(kept.filter(|&block| function.is_block_cold(block) == is_cold));
        }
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

fn only_jumps(function: &MachineFunction, allocation: &Output, block: Block) -> bool {
    function.insts[function.block_insns(block).first().index()].action == Action::Jump
        && allocation.block_insts_and_edits(function, block).nth(1).is_none()
}
