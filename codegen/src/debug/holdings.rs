//! Which registers and spills are sure to hold which virtual registers, at each point of allocated code.
//!
//! It follows what the code does, and asks nothing of the allocator. So it serves any allocator, and a
//! value stays visible after its last use, until it is overwritten. At a meeting of paths, only what
//! holds on all of them is kept.

use crate::debug::Emitted;
use planish_lower::Holder;
use regalloc2::{Allocation, Block, Edit, Function, InstOrEdit, OperandKind, VReg};
use std::collections::BTreeSet;

/// The most facts that are kept, which bounds the cost of an instruction. The oldest give way.
const MAX_FACTS: usize = 256;

/// The facts at one point, oldest first.
#[derive(Clone, Default)]
pub(super) struct Holdings(Vec<(Allocation, VReg)>);

impl Holdings {
    pub fn places_of(&self, vreg: VReg) -> impl Iterator<Item = Allocation> {
        self.0.iter().filter(move |fact| fact.1 == vreg).map(|fact| fact.0)
    }

    /// The virtual registers of the facts that `other` lacks.
    pub fn beyond(&self, other: &Holdings) -> impl Iterator<Item = VReg> {
        self.0.iter().filter(|fact| !other.0.contains(fact)).map(|fact| fact.1)
    }

    fn add(&mut self, place: Allocation, vreg: VReg) {
        if self.0.len() == MAX_FACTS {
            self.0.remove(0);
        }
        self.0.push((place, vreg));
    }

    /// The facts after a jump that gives `params` the values of `arguments`.
    fn passing(&self, arguments: &[VReg], params: &[VReg]) -> Holdings {
        let kept = self.0.iter().filter(|fact| !params.contains(&fact.1));
        let mut after = Holdings(kept.copied().collect());
        for (&argument, &param) in arguments.iter().zip(params) {
            self.places_of(argument).for_each(|place| after.add(place, param));
        }
        after
    }

    /// Keeps what `other` holds too, and says whether anything was lost.
    fn meet(&mut self, other: &Holdings) -> bool {
        let count = self.0.len();
        self.0.retain(|fact| other.0.contains(fact));
        self.0.len() < count
    }
}

/// The facts at the start of each block, and what an instruction does to them.
pub(super) struct Analysis<'a> {
    code: &'a Emitted<'a>,
    /// Whether a variable may come to be bound to each virtual register.
    is_followed: Vec<bool>,
    entries: Vec<Option<Holdings>>,
}

impl<'a> Analysis<'a> {
    pub fn new(code: &'a Emitted<'a>) -> Analysis<'a> {
        let function = code.function;
        let mut analysis = Analysis {
            code,
            is_followed: vec![false; function.num_vregs()],
            entries: vec![None; function.num_blocks()],
        };
        for piece in &function.whereabouts.pieces {
            if let Some(Holder::Register(vreg, _)) = piece {
                analysis.is_followed[vreg.vreg()] = true;
            }
        }
        if analysis.is_followed.contains(&true) {
            for block in (0..function.num_blocks()).map(Block::new) {
                function
                    .jump_arguments(block)
                    .iter()
                    .for_each(|vreg| analysis.is_followed[vreg.vreg()] = true);
            }
            analysis.solve();
        }
        analysis
    }

    /// Blocks are numbered in reverse postorder, so the lowest is taken first.
    fn solve(&mut self) {
        let Emitted { function, allocation, .. } = *self.code;
        let mut pending = BTreeSet::from([function.entry_block()]);
        while let Some(block) = pending.pop_first() {
            let mut holdings = self.at_start(block);
            for item in allocation.block_insts_and_edits(function, block) {
                self.begin(&mut holdings, &item, |_| {});
                self.complete(&mut holdings, &item, |_| {});
            }
            for &next in function.block_succs(block) {
                let passed =
                    holdings.passing(function.jump_arguments(block), function.block_params(next));
                match &mut self.entries[next.index()] {
                    Some(known) => pending.extend(known.meet(&passed).then_some(next)),
                    unknown => {
                        *unknown = Some(passed);
                        pending.insert(next);
                    }
                }
            }
        }
    }

    pub fn at_start(&self, block: Block) -> Holdings {
        self.entries[block.index()].clone().unwrap_or_default()
    }

    /// Forgets what an item may overwrite, and reports each virtual register that loses a place.
    pub fn begin(&self, holdings: &mut Holdings, item: &InstOrEdit, mut report: impl FnMut(VReg)) {
        let mut forget = |is_lost: &dyn Fn(Allocation) -> bool| {
            holdings.0.extract_if(.., |fact| is_lost(fact.0)).for_each(|fact| report(fact.1));
        };
        match *item {
            InstOrEdit::Edit(&Edit::Move { to, .. }) => forget(&|place| place == to),
            InstOrEdit::Inst(inst) if self.code.function.is_ret(inst) => forget(&|_| true),
            InstOrEdit::Inst(inst) => {
                let clobbers = self.code.function.inst_clobbers(inst);
                forget(&|place| {
                    place.as_reg().is_some_and(|register| clobbers.contains(register))
                        || self.results(inst).any(|result| result.0 == place)
                });
            }
        }
    }

    /// Adds what an item has written, and reports each virtual register that gains a place.
    pub fn complete(
        &self,
        holdings: &mut Holdings,
        item: &InstOrEdit,
        mut report: impl FnMut(VReg),
    ) {
        let written: Vec<_> = match *item {
            InstOrEdit::Edit(&Edit::Move { from, to }) => {
                holdings.0.iter().filter(|fact| fact.0 == from).map(|fact| (to, fact.1)).collect()
            }
            InstOrEdit::Inst(inst) => self
                .results(inst)
                .filter(|(_, vreg)| self.is_followed.get(vreg.vreg()) == Some(&true))
                .collect(),
        };
        for (place, vreg) in written {
            if holdings.0.len() == MAX_FACTS {
                report(holdings.0[0].1);
            }
            holdings.add(place, vreg);
            report(vreg);
        }
    }

    fn results(&self, inst: regalloc2::Inst) -> impl Iterator<Item = (Allocation, VReg)> {
        let operands = self.code.function.inst_operands(inst).iter();
        let placed = self.code.allocation.inst_allocs(inst).iter().zip(operands);
        placed
            .filter(|(_, operand)| operand.kind() == OperandKind::Def)
            .map(|(&place, operand)| (place, operand.vreg()))
    }
}
