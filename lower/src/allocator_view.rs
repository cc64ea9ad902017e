//! A lowered function as the register allocators read it.

use crate::function::Span;
use crate::{Action, MachineFunction, MachineInst};
use regalloc2::{
    Block, Inst, InstRange, Operand, OperandConstraint, OperandKind, PRegSet, RegClass, VReg,
};

impl MachineFunction {
    /// To regalloc2 a clobber is a definition, so it must not repeat one.
    fn destroyed_by(&self, call: &MachineInst) -> PRegSet {
        let mut clobbers = self.destroyed_by_calls();
        for operand in &self.operands[call.operands.range()] {
            if let (OperandKind::Def, OperandConstraint::FixedReg(result)) =
                (operand.kind(), operand.constraint())
            {
                clobbers.remove(result);
            }
        }
        clobbers
    }
}

impl regalloc2::Function for MachineFunction {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    #[inline]
    fn block_insns(&self, block: Block) -> InstRange {
        let Span { start, end } = self.blocks[block.index()].insts;
        InstRange::new(Inst(start), Inst(end))
    }

    #[inline]
    fn block_succs(&self, block: Block) -> &[Block] {
        &self.neighbours[self.blocks[block.index()].successors.range()]
    }

    #[inline]
    fn block_preds(&self, block: Block) -> &[Block] {
        &self.neighbours[self.blocks[block.index()].predecessors.range()]
    }

    #[inline]
    fn block_params(&self, block: Block) -> &[VReg] {
        &self.passed[self.blocks[block.index()].params.range()]
    }

    #[inline]
    fn is_ret(&self, inst: Inst) -> bool {
        matches!(self.insts[inst.index()].action, Action::Return | Action::TailCall | Action::Trap)
    }

    #[inline]
    fn is_branch(&self, inst: Inst) -> bool {
        let action = self.insts[inst.index()].action;
        matches!(action, Action::Jump | Action::Branch | Action::IndirectJump | Action::Try)
    }

    #[inline]
    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        self.jump_arguments(block)
    }

    #[inline]
    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.insts[inst.index()].operands.range()]
    }

    #[inline]
    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        let inst = &self.insts[inst.index()];
        if inst.action == Action::Call { self.destroyed_by(inst) } else { PRegSet::empty() }
    }

    fn num_vregs(&self) -> usize {
        self.vreg_count
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }

    #[inline]
    fn is_block_cold(&self, block: Block) -> bool {
        self.blocks[block.index()].is_cold
    }
}
