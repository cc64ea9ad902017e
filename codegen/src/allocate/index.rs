//! Finds each block's moves without the search that regalloc2's own accessors make. It relies on the
//! blocks' instructions being numbered in the blocks' order.

use regalloc2::{Block, Edit, Function, Inst, InstOrEdit, Output, ProgPoint};
use std::ops::Range;

#[derive(Default)]
pub(crate) struct MoveIndex {
    /// Where each block's moves start among the allocation's, and then where the last's end.
    starts: Vec<u32>,
}

impl MoveIndex {
    pub fn build(&mut self, function: &impl Function, allocation: &Output) {
        let mut passed = 0;
        self.starts.clear();
        self.starts.push(0);
        self.starts.extend((0..function.num_blocks()).map(|block| {
            let end = ProgPoint::after(function.block_insns(Block::new(block)).last());
            passed += allocation.edits[passed..].iter().take_while(|edit| edit.0 <= end).count();
            passed as u32
        }));
    }

    #[inline]
    pub fn of(&self, block: Block) -> Range<usize> {
        self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize
    }

    /// A block's instructions and moves, in order.
    #[inline]
    pub fn items<'a>(
        &self,
        function: &impl Function,
        allocation: &'a Output,
        block: Block,
    ) -> Items<'a> {
        let insts = function.block_insns(block);
        Items {
            insts: insts.first().raw_u32()..insts.last().raw_u32() + 1,
            moves: &allocation.edits[self.of(block)],
        }
    }
}

pub(crate) struct Items<'a> {
    insts: Range<u32>,
    moves: &'a [(ProgPoint, Edit)],
}

impl<'a> Iterator for Items<'a> {
    type Item = InstOrEdit<'a>;

    #[inline]
    fn next(&mut self) -> Option<InstOrEdit<'a>> {
        match self.moves {
            [(point, edit), rest @ ..] if *point <= ProgPoint::before(Inst(self.insts.start)) => {
                self.moves = rest;
                Some(InstOrEdit::Edit(edit))
            }
            _ => self.insts.next().map(|inst| InstOrEdit::Inst(Inst(inst))),
        }
    }
}
