//! Wrong allocations, each of which regalloc2's own checker accepts.

use super::*;
use regalloc2::{InstRange, PRegSet, ProgPoint, SpillSlot, VReg};

/// One block, as each instruction's operands. A float's slot takes two units.
struct Straight(Vec<Vec<Operand>>);

#[rustfmt::skip]
impl Function for Straight {
    fn num_insts(&self) -> usize { self.0.len() }
    fn num_blocks(&self) -> usize { 1 }
    fn entry_block(&self) -> Block { Block::new(0) }
    fn block_insns(&self, _: Block) -> InstRange { InstRange::new(Inst::new(0), Inst::new(self.0.len())) }
    fn block_succs(&self, _: Block) -> &[Block] { &[] }
    fn block_preds(&self, _: Block) -> &[Block] { &[] }
    fn block_params(&self, _: Block) -> &[VReg] { &[] }
    fn is_ret(&self, inst: Inst) -> bool { inst.index() + 1 == self.0.len() }
    fn is_branch(&self, _: Inst) -> bool { false }
    fn branch_blockparams(&self, _: Block, _: Inst, _: usize) -> &[VReg] { &[] }
    fn inst_operands(&self, inst: Inst) -> &[Operand] { &self.0[inst.index()] }
    fn inst_clobbers(&self, _: Inst) -> PRegSet { PRegSet::empty() }
    fn num_vregs(&self) -> usize { 2 }
    fn spillslot_size(&self, class: RegClass) -> usize { 1 + class as usize }
}

const X: VReg = VReg::new(0, RegClass::Int);
const Y: VReg = VReg::new(1, RegClass::Int);

fn int(number: usize) -> Allocation {
    Allocation::reg(PReg::new(number, RegClass::Int))
}

fn float(number: usize) -> Allocation {
    Allocation::reg(PReg::new(number, RegClass::Float))
}

fn slot(number: usize) -> Allocation {
    Allocation::stack(SpillSlot::new(number))
}

/// The verdict on a block that defines `X` in register 0, makes these moves, and then has these
/// operands. The machine has two registers of each class, and the spill area has two units.
fn verdict(moves: &[(Allocation, Allocation)], operands: &[(Operand, Allocation)]) -> Checked {
    let (operands, places): (Vec<_>, Vec<_>) = operands.iter().copied().unzip();
    let function = Straight(vec![vec![Operand::reg_def(X)], operands]);
    let classes = [RegClass::Int, RegClass::Float, RegClass::Vector];
    let environment = MachineEnv {
        preferred_regs_by_class: classes
            .map(|class| (0..2).map(|number| PReg::new(number, class)).collect()),
        non_preferred_regs_by_class: [PRegSet::empty(); 3],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    };
    let edit = |&(from, to)| (ProgPoint::before(Inst::new(1)), Edit::Move { from, to });
    let output = Output {
        num_spillslots: 2,
        edits: moves.iter().map(edit).collect(),
        allocs: [int(0)].into_iter().chain(places).collect(),
        inst_alloc_offsets: vec![0, 1],
        ..Output::default()
    };
    let mut checker = Checker::new(&function, &environment);
    checker.prepare(&output);
    checker.run().expect("regalloc2's checker accepts it");
    run(&function, &environment, &output)
}

#[track_caller]
fn assert_refused(verdict: Checked, cause: &str) {
    assert!(verdict.as_ref().is_err_and(|found| found.contains(cause)), "{verdict:?}");
}

#[test]
fn a_reused_input_shares_its_register() {
    let with_result_in = |place| {
        verdict(&[], &[(Operand::reg_use(X), int(0)), (Operand::reg_reuse_def(Y, 0), place)])
    };
    assert_eq!(with_result_in(int(0)), Ok(()));
    assert_refused(with_result_in(int(1)), "is in p1i");
}

#[test]
fn only_a_late_result_takes_the_register_of_an_input() {
    let with = |result| verdict(&[], &[(Operand::reg_use(X), int(0)), (result, int(0))]);
    assert_eq!(with(Operand::reg_def(Y)), Ok(()));
    assert_refused(with(Operand::reg_def_at_start(Y)), "share p0i");
}

#[test]
fn a_register_is_free_and_of_the_right_class() {
    for place in [int(2), float(0)] {
        assert_refused(verdict(&[], &[(Operand::reg_def(Y), place)]), "not a free register");
        assert_refused(verdict(&[(int(0), place)], &[]), "not a free register");
    }
}

#[test]
fn slots_lie_apart_in_the_spill_area() {
    assert_eq!(verdict(&[(int(0), slot(1))], &[]), Ok(()));
    assert_refused(verdict(&[(int(0), slot(1)), (float(0), slot(0))], &[]), "overlaps");
    assert_refused(verdict(&[(float(0), slot(1))], &[]), "outside the spill area");
}

#[test]
fn a_move_from_nowhere_destroys_a_value() {
    assert_refused(
        verdict(&[(slot(0), int(0))], &[(Operand::reg_use(X), int(0))]),
        "holds nothing",
    );
}
