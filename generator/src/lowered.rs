//! Turns any bytes into a function as a register allocator sees it, with a machine to allocate for.
//!
//! It is harder than what lowering makes: the flow graph is arbitrary, the registers are few, and any
//! operand may be tied, fixed or written early. Each instruction can be allocated on its own.

use crate::dice::Dice;
use regalloc2::{
    Block, Function, Inst, InstRange, MachineEnv, Operand, OperandConstraint, OperandKind,
    OperandPos, PReg, PRegSet, RegClass, VReg,
};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

const CLASSES: [RegClass; 2] = [RegClass::Int, RegClass::Float];
/// A register that the allocator does not have.
const RESERVED: PReg = PReg::new(31, RegClass::Int);

#[derive(Debug, Default)]
pub struct Lowered {
    /// How many registers each class has, and those of them that calls preserve.
    register_count: usize,
    pub preserved: PRegSet,
    blocks: Vec<BlockData>,
    insts: Vec<(Vec<Operand>, PRegSet)>,
    /// The instructions that end their blocks, each with whether it returns.
    terminators: BTreeMap<Inst, bool>,
    vreg_count: usize,
}

#[derive(Debug, Default)]
struct BlockData {
    insts: Range<usize>,
    successors: Vec<Block>,
    predecessors: Vec<Block>,
    params: Vec<VReg>,
    arguments: Vec<VReg>,
    is_cold: bool,
}

impl Lowered {
    pub fn generate(dice: &Dice) -> Lowered {
        let register_count = 3 + dice.count(5, 27);
        let mut function = Lowered { register_count, ..Lowered::default() };
        function.preserved = function.registers().filter(|_| dice.one_in(3)).collect();
        function.connect(&flow_graph(dice), dice);
        let dominators = function.dominators();
        for block in 1..function.blocks.len() {
            let is_passed_to = |from: &Block| function.block_succs(*from).len() == 1;
            if function.blocks[block].predecessors.iter().all(is_passed_to) {
                let params = (0..dice.count(3, 24)).map(|_| function.new_vreg(dice.pick(&CLASSES)));
                function.blocks[block].params = params.collect();
            }
        }
        let mut defined: Vec<Vec<VReg>> = Vec::new();
        for (block, dominators) in dominators.iter().enumerate() {
            let mut visible: Vec<_> =
                dominators.range(..block).flat_map(|&it| &defined[it]).copied().collect();
            let inherited = visible.len();
            function.fill(block, &mut visible, dice);
            defined.push(visible.split_off(inherited));
        }
        function
    }

    pub fn environment(&self) -> MachineEnv {
        let by_class = |is_preserved| {
            [RegClass::Int, RegClass::Float, RegClass::Vector].map(|class| {
                let registers = self.registers().filter(|it| it.class() == class);
                registers.filter(|&it| self.preserved.contains(it) == is_preserved).collect()
            })
        };
        MachineEnv {
            preferred_regs_by_class: by_class(false),
            non_preferred_regs_by_class: by_class(true),
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        }
    }

    fn registers(&self) -> impl Iterator<Item = PReg> + use<> {
        (0..self.register_count).flat_map(|number| CLASSES.map(|class| PReg::new(number, class)))
    }

    fn new_vreg(&mut self, class: RegClass) -> VReg {
        self.vreg_count += 1;
        VReg::new(self.vreg_count - 1, class)
    }

    /// Makes the blocks of a graph, with one more on each critical edge.
    fn connect(&mut self, graph: &[Vec<usize>], dice: &Dice) {
        let is_join = |node| graph.iter().flatten().filter(|&&target| target == node).count() > 1;
        let is_critical = |node: usize, target| graph[node].len() > 1 && is_join(target);
        let mut numbers = vec![0];
        for (node, targets) in graph.iter().enumerate() {
            numbers.push(
                numbers[node] + 1 + targets.iter().filter(|&&it| is_critical(node, it)).count(),
            );
        }
        self.blocks.resize_with(numbers[graph.len()], || BlockData {
            is_cold: dice.one_in(8),
            ..BlockData::default()
        });
        let mut add_edge = |from: usize, to: usize| {
            self.blocks[from].successors.push(Block::new(to));
            self.blocks[to].predecessors.push(Block::new(from));
        };
        for (node, targets) in graph.iter().enumerate() {
            let mut latest = numbers[node];
            for &target in targets {
                if is_critical(node, target) {
                    latest += 1;
                    add_edge(numbers[node], latest);
                    add_edge(latest, numbers[target]);
                } else {
                    add_edge(numbers[node], numbers[target]);
                }
            }
        }
    }

    fn dominators(&self) -> Vec<BTreeSet<usize>> {
        let mut sets = vec![BTreeSet::from_iter(0..self.blocks.len()); self.blocks.len()];
        sets[0] = BTreeSet::from([0]);
        loop {
            let before = sets.clone();
            for block in 1..self.blocks.len() {
                let theirs =
                    self.blocks[block].predecessors.iter().map(|it| sets[it.index()].clone());
                sets[block] = theirs.reduce(|a, b| &a & &b).unwrap_or_default();
                sets[block].insert(block);
            }
            if sets == before {
                return sets;
            }
        }
    }

    fn fill(&mut self, block: usize, visible: &mut Vec<VReg>, dice: &Dice) {
        let first = self.insts.len();
        visible.extend(&self.blocks[block].params);
        for class in CLASSES.into_iter().filter(|_| block == 0) {
            let vreg = self.new_vreg(class);
            visible.push(vreg);
            self.insts.push((vec![Operand::reg_def(vreg)], PRegSet::empty()));
        }
        for _ in 0..dice.count(4, 40) {
            let inst = self.instruction(visible, true, dice);
            self.insts.push(inst);
        }
        let terminator = match *self.blocks[block].successors {
            [next] => {
                let params = self.block_params(next).iter();
                self.blocks[block].arguments =
                    params.map(|it| choose(visible, it.class(), dice)).collect();
                Default::default()
            }
            _ => self.instruction(visible, false, dice),
        };
        self.terminators
            .insert(Inst::new(self.insts.len()), self.blocks[block].successors.is_empty());
        self.insts.push(terminator);
        self.blocks[block].insts = first..self.insts.len();
    }

    /// Each operand that the allocator chooses for is sure of a register that nothing else names.
    fn instruction(
        &mut self,
        visible: &mut Vec<VReg>,
        has_results: bool,
        dice: &Dice,
    ) -> (Vec<Operand>, PRegSet) {
        let is_call = has_results && dice.one_in(6);
        let (mut operands, mut results) = (Vec::<Operand>::new(), Vec::new());
        let (mut read, mut written) = (PRegSet::empty(), PRegSet::empty());
        let mut clobbers: PRegSet =
            self.registers().filter(|&it| is_call && !self.preserved.contains(it)).collect();
        for _ in 0..dice.count(3, 12).min(self.register_count) {
            let class = dice.pick(&[RegClass::Int, RegClass::Int, RegClass::Float]);
            let fixed = Some(PReg::new(dice.below(self.register_count), class));
            let fixed = fixed.filter(|_| dice.one_in(if is_call { 2 } else { 8 }));
            let is_result = has_results && dice.one_in(3);
            let is_tied = |input: usize| {
                operands.iter().any(|it| it.constraint() == OperandConstraint::Reuse(input))
            };
            let tied = (0..operands.len()).find(|&input| {
                operands[input] == Operand::reg_use(operands[input].vreg())
                    && operands[input].class() == class
                    && !is_tied(input)
            });
            let (constraint, position) = match (fixed, is_result) {
                (Some(register), false) if !read.contains(register) => {
                    read.add(register);
                    (OperandConstraint::FixedReg(register), OperandPos::Early)
                }
                (_, false) => (
                    dice.pick(&[
                        OperandConstraint::Reg,
                        OperandConstraint::Reg,
                        OperandConstraint::Any,
                    ]),
                    OperandPos::Early,
                ),
                (Some(register), true) if !written.contains(register) => {
                    let is_early = !read.contains(register) && dice.one_in(4);
                    written.add(register);
                    read.union_from(is_early.then_some(register).into_iter().collect());
                    clobbers.remove(register);
                    (
                        OperandConstraint::FixedReg(register),
                        if is_early { OperandPos::Early } else { OperandPos::Late },
                    )
                }
                // A call may leave no register for a result that is not fixed.
                _ if is_call => continue,
                _ => match tied.filter(|_| dice.one_in(2)) {
                    Some(input) => (OperandConstraint::Reuse(input), OperandPos::Late),
                    None => (
                        OperandConstraint::Reg,
                        if dice.one_in(5) { OperandPos::Early } else { OperandPos::Late },
                    ),
                },
            };
            let (vreg, kind) = match is_result {
                true => (self.new_vreg(class), OperandKind::Def),
                false => (choose(visible, class, dice), OperandKind::Use),
            };
            results.extend(is_result.then_some(vreg));
            operands.push(Operand::new(vreg, constraint, kind, position));
        }
        operands.extend(dice.one_in(16).then(|| Operand::fixed_nonallocatable(RESERVED)));
        visible.append(&mut results);
        (operands, clobbers)
    }
}

/// The targets of each node. One that comes earlier leads to each, and none leads to the first.
fn flow_graph(dice: &Dice) -> Vec<Vec<usize>> {
    let mut graph = vec![Vec::new(); 1 + dice.count(10, 40)];
    let count = graph.len();
    for node in 1..count {
        graph[node - 1 - dice.count(1, 8).min(node - 1)].push(node);
    }
    for _ in 0..dice.below(count) {
        graph[dice.below(count)].push(1 + dice.below(count - 1));
    }
    graph
}

/// A value of a class, more often a recent one.
fn choose(visible: &[VReg], class: RegClass, dice: &Dice) -> VReg {
    let alike: Vec<_> = visible.iter().rev().copied().filter(|it| it.class() == class).collect();
    dice.pick(&alike[..if dice.one_in(2) { alike.len() } else { alike.len().min(4) }])
}

#[rustfmt::skip]
impl Function for Lowered {
    fn num_insts(&self) -> usize { self.insts.len() }
    fn num_blocks(&self) -> usize { self.blocks.len() }
    fn num_vregs(&self) -> usize { self.vreg_count }
    fn entry_block(&self) -> Block { Block::new(0) }
    fn block_succs(&self, block: Block) -> &[Block] { &self.blocks[block.index()].successors }
    fn block_preds(&self, block: Block) -> &[Block] { &self.blocks[block.index()].predecessors }
    fn block_params(&self, block: Block) -> &[VReg] { &self.blocks[block.index()].params }
    fn is_block_cold(&self, block: Block) -> bool { self.blocks[block.index()].is_cold }
    fn is_ret(&self, inst: Inst) -> bool { self.terminators.get(&inst) == Some(&true) }
    fn is_branch(&self, inst: Inst) -> bool { self.terminators.get(&inst) == Some(&false) }
    fn inst_operands(&self, inst: Inst) -> &[Operand] { &self.insts[inst.index()].0 }
    fn inst_clobbers(&self, inst: Inst) -> PRegSet { self.insts[inst.index()].1 }
    fn spillslot_size(&self, class: RegClass) -> usize { 1 + class as usize }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let insts = &self.blocks[block.index()].insts;
        InstRange::new(Inst::new(insts.start), Inst::new(insts.end))
    }
}
