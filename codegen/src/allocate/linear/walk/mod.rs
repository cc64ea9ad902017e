//! The forward walk that hands out the registers.
//!
//! It yields each operand's place, and a [`Plan`] of moves in which a value stands for its own slot.
//! A value is stored each time it leaves a register unsaved, though that may yet be overruled.

mod choice;
mod instruction;
mod joins;
mod loops;

use super::liveness::Liveness;
use super::regions::Regions;
use super::registers::{Bank, Reg, Regs};
use super::state::State;
use super::survey::Survey;
use super::values::{Position, Value, Values};
use regalloc2::{Allocation, Block, Edit, Function, Inst, Output, ProgPoint};
use std::ops::Range;

/// What the earlier steps have found.
#[derive(Clone, Copy)]
pub(super) struct Facts<'a> {
    pub bank: &'a Bank,
    pub regions: &'a Regions,
    pub survey: &'a Survey,
    pub liveness: &'a Liveness,
}

#[derive(Default)]
pub(super) struct Plan {
    /// The moves within blocks, in order.
    pub moves: Vec<(ProgPoint, Edit)>,
    /// The edges that have moves.
    pub edges: Vec<Edge>,
    pub edge_moves: Vec<EdgeMove>,
    /// The values that have slots.
    pub spilled: Vec<Value>,
    /// The operands that are read from slots, by their places among all.
    pub slot_operands: Vec<usize>,
    /// The registers that the function uses.
    pub used: Regs,
}

/// Moves that are made all at once before a jump.
pub(super) struct Edge {
    pub jump: Inst,
    pub moves: Range<usize>,
    /// The registers that hold something afterwards.
    pub occupied: Regs,
}

#[derive(Clone, Copy)]
pub(super) struct EdgeMove {
    pub value: Value,
    /// The register that holds it, if any, and whether its slot does.
    pub from: Option<Reg>,
    pub is_saved: bool,
    pub to: Allocation,
}

#[derive(Default)]
pub(super) struct Buffers {
    plan: Plan,
    states: Vec<State>,
    /// Which of those holds at the end of each block so far, and at the start of each loop.
    exits: Vec<u32>,
    loop_entries: Vec<loops::Entry>,
    candidates: Vec<loops::Candidate>,
}

struct Walk<'a, F> {
    function: &'a F,
    facts: Facts<'a>,
    values: &'a mut Values,
    buffers: &'a mut Buffers,
    places: &'a mut [Allocation],
    /// What is left of the survey's lists, which are read from their ends.
    next_uses: &'a [Position],
    constrained: &'a [(Position, Regs)],

    state: State,
    block: Block,
    block_end: Position,
    inst: Inst,
    /// The registers that the instruction needs, and which must not be given to anything else.
    pinned: Regs,
    /// The registers of the innermost loop's parameters, which are best left to their next values.
    reserved: Regs,
}

pub(super) fn run<'b>(
    function: &impl Function,
    facts: Facts,
    values: &mut Values,
    buffers: &'b mut Buffers,
    output: &mut Output,
) -> &'b Plan {
    buffers.clear(facts.regions);
    output.allocs.resize(facts.survey.operand_count, Allocation::none());
    output.inst_alloc_offsets.resize(function.num_insts(), 0);
    let mut walk = Walk {
        function,
        facts,
        values,
        buffers,
        places: &mut output.allocs,
        next_uses: &facts.survey.next_uses,
        constrained: &facts.survey.constrained,
        state: State::empty(),
        block: function.entry_block(),
        block_end: 0,
        inst: Inst::new(0),
        pinned: Regs::NONE,
        reserved: Regs::NONE,
    };
    let mut first_operand = 0;
    for block in (0..function.num_blocks()).map(Block::new) {
        let insts = function.block_insns(block);
        (walk.block, walk.block_end, walk.inst) =
            (block, insts.last().raw_u32() + 1, insts.first());
        if let Some(source) = walk.only_passes_on() {
            output.inst_alloc_offsets[walk.inst.index()] = first_operand as u32;
            walk.leave(walk.buffers.exits[source.index()]);
            continue;
        }
        walk.enter();
        for inst in insts.iter() {
            let operands = function.inst_operands(inst);
            output.inst_alloc_offsets[inst.index()] = first_operand as u32;
            walk.inst = inst;
            walk.instruction(operands, first_operand);
            first_operand += operands.len();
        }
        let exit = walk.keep_state();
        walk.leave(exit);
    }
    &buffers.plan
}

impl Buffers {
    fn clear(&mut self, regions: &Regions) {
        self.plan.moves.clear();
        self.plan.edges.clear();
        self.plan.edge_moves.clear();
        self.plan.spilled.clear();
        self.plan.slot_operands.clear();
        self.plan.used = Regs::NONE;
        self.states.clear();
        self.exits.clear();
        super::reset(&mut self.loop_entries, regions.loops.len(), loops::Entry::default());
    }
}

impl<F: Function> Walk<'_, F> {
    /// If the block is only a jump, as most of those on edges are, the one that leads to it.
    #[inline]
    fn only_passes_on(&self) -> Option<Block> {
        let &[source] = self.function.block_preds(self.block) else { return None };
        let is_empty = self.inst.raw_u32() + 1 == self.block_end
            && self.function.inst_operands(self.inst).is_empty()
            && self.function.block_params(self.block).is_empty()
            && self.constrained.last().is_none_or(|next| next.0 != self.inst.raw_u32());
        is_empty.then_some(source)
    }

    #[inline]
    fn enter(&mut self) {
        let (function, block) = (self.function, self.block);
        self.pinned = Regs::NONE;
        self.reserved = self.buffers.loop_entries[self.facts.regions.innermost(block)].params;
        match *function.block_preds(block) {
            [] => {}
            [source] if function.block_params(block).is_empty() => self.inherit(source),
            _ if self.facts.regions.headed_by(block).is_some() => self.enter_loop(),
            _ => self.enter_join(),
        }
    }

    /// Takes over a predecessor's registers, but for the values that are dead here.
    #[inline]
    fn inherit(&mut self, source: Block) {
        let exit = self.buffers.exits[source.index()] as usize;
        if exit + 1 != self.buffers.states.len() {
            self.state = self.buffers.states[exit];
        }
        self.state.occupied = self.state.occupied.that(|reg| {
            let life = &mut self.values[self.state.holder(reg)];
            life.register = reg;
            self.facts.liveness.is_live_on_entry(life, self.block)
        });
    }

    #[inline]
    fn keep_state(&mut self) -> u32 {
        self.buffers.states.push(self.state);
        self.buffers.states.len() as u32 - 1
    }

    #[inline]
    fn leave(&mut self, exit: u32) {
        self.buffers.exits.push(exit);
        if let [next] = *self.function.block_succs(self.block) {
            for &argument in self.function.branch_blockparams(self.block, self.inst, 0) {
                self.pass_use(argument.into());
            }
            if next <= self.block {
                let entry = self.buffers.loop_entries[self.facts.regions.innermost(next)];
                self.connect(self.block, next, entry.state, entry.params);
            }
        }
    }

    /// Goes past a use of a value, and says whether that is its last.
    #[inline]
    fn pass_use(&mut self, value: Value) -> bool {
        let next_use = self.next_uses.split_off_last().expect("the survey has seen each use");
        let life = &mut self.values[value];
        (life.next_use, life.latest_use) = (*next_use, self.inst.raw_u32());
        self.is_dead(value)
    }

    /// Whether nothing more needs a value that the instruction uses or defines.
    #[inline]
    fn is_dead(&self, value: Value) -> bool {
        let life = &self.values[value];
        (life.next_use >= self.block_end) & !self.facts.liveness.is_live_on_exit(life, self.block)
    }

    #[inline]
    fn register_of(&self, value: Value) -> Option<Reg> {
        Some(self.values[value].register).filter(|&reg| self.state.holds(reg, value))
    }

    #[inline]
    fn put(&mut self, reg: Reg, value: Value, is_unsaved: bool) {
        self.state.put(reg, value, is_unsaved);
        self.values[value].register = reg;
        self.buffers.plan.used |= reg;
    }

    /// Makes a move before the instruction.
    #[inline]
    fn emit(&mut self, from: impl Into<Allocation>, to: impl Into<Allocation>) {
        let edit = Edit::Move { from: from.into(), to: to.into() };
        self.buffers.plan.moves.push((ProgPoint::before(self.inst), edit));
    }

    /// Moves a register's value to a free one.
    fn relocate(&mut self, from: Reg, to: Reg) {
        self.emit(from, to);
        self.put(to, self.state.holder(from), self.state.unsaved.has(from));
        self.state.occupied -= from;
    }

    /// Leaves a register's value to its slot.
    fn evict(&mut self, reg: Reg) {
        if self.state.unsaved.has(reg) {
            let value = self.state.holder(reg);
            self.emit(reg, value.slot());
            self.count_store(value, self.block);
        }
        self.state.occupied -= reg;
    }

    fn count_store(&mut self, value: Value, block: Block) {
        self.values[value].stores += self.facts.regions.frequency(block);
        self.give_slot(value);
    }

    #[inline]
    fn give_slot(&mut self, value: Value) {
        let spilled = &mut self.buffers.plan.spilled;
        self.values[value].spill.get_or_insert_with(|| {
            spilled.push(value);
            spilled.len() as u32 - 1
        });
    }
}
