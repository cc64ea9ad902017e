//! Where paths meet. The block starts as the likeliest of them ends, and the others make moves to match.

use super::{Edge, EdgeMove, Walk};
use crate::allocate::linear::registers::{Reg, Regs};
use crate::allocate::linear::state::State;
use crate::allocate::linear::values::Value;
use regalloc2::{Allocation, Block, Function};

/// A value stays in its register if no more than this share of arrivals have to load it. The first is
/// for one that is needed before the next call.
const LOADS_IF_NEEDED: f32 = 0.7;
const LOADS_OTHERWISE: f32 = 0.2;
/// How many instructions past a block's end still count as soon.
const SOON: u32 = 64;

impl<'a, F: Function> Walk<'a, F> {
    pub(super) fn enter_join(&mut self) {
        let likeliest = self.likeliest_source();
        self.inherit(likeliest);
        let live = self.state.occupied;
        let mut params = Regs::NONE;
        let mut unplaced = false;
        for (param, argument) in self.passed_from(likeliest) {
            match self.exit_of(likeliest).find(argument, self.values[argument].register) {
                _ if !self.values[param].is_used() => {}
                Some(reg) if !self.state.occupied.has(reg) => {
                    self.define(reg, param);
                    params |= reg;
                }
                _ => unplaced = true,
            }
        }
        self.state.occupied -= self.often_missing(live, likeliest);
        if unplaced {
            for (param, argument) in self.passed_from(likeliest) {
                if self.values[param].is_used() && self.values[param].first_register.is_none() {
                    params |= self.place_param(param, argument, likeliest);
                }
            }
        }
        let entry = self.keep_state();
        self.connect_earlier(entry, params);
    }

    /// Places a parameter that cannot take over its argument's register.
    fn place_param(&mut self, param: Value, argument: Value, source: Block) -> Option<Reg> {
        let is_at_hand =
            self.exit_of(source).find(argument, self.values[argument].register).is_some();
        let free = (self.open_to(param) - self.state.occupied)
            .when(is_at_hand || self.is_needed_soon(param));
        let reg = self.best_of(free, param, Regs::NONE);
        match reg {
            Some(reg) => self.define(reg, param),
            None => self.give_slot(param),
        }
        reg
    }

    fn is_needed_soon(&self, value: Value) -> bool {
        let life = &self.values[value];
        life.next_use
            <= self.facts.survey.blocks[self.block.index()].next_call.min(self.block_end + SOON)
    }

    /// Of the registers in `live`, those that too many other paths would have to load.
    fn often_missing(&self, live: Regs, likeliest: Block) -> Regs {
        let (mut missing, mut loads) = (Regs::NONE, [0.0; Reg::COUNT]);
        for source in self.earlier_sources().filter(|&source| source != likeliest) {
            let exit = self.exit_of(source);
            for reg in live - exit.agreement(&self.state) {
                if exit.find(self.state.holder(reg), reg).is_none() {
                    loads[reg.index()] += self.facts.regions.frequency(source);
                    missing |= reg;
                }
            }
        }
        let arrivals = self.facts.regions.frequency(self.block);
        missing.that(|reg| {
            let limit = if self.is_needed_soon(self.state.holder(reg)) {
                LOADS_IF_NEEDED
            } else {
                LOADS_OTHERWISE
            };
            loads[reg.index()] > limit * arrivals
        })
    }

    pub(super) fn earlier_sources(&self) -> impl Iterator<Item = Block> + use<'a, F> {
        let block = self.block;
        self.function.block_preds(block).iter().copied().filter(move |&source| source < block)
    }

    /// Of two that are alike the earlier wins, since it has had less cause to spill.
    pub(super) fn likeliest_source(&self) -> Block {
        let rarity = |&source: &Block| !self.facts.regions.frequency(source).to_bits();
        self.earlier_sources()
            .min_by_key(rarity)
            .expect("a block comes after one of its predecessors")
    }

    /// The block's parameters, each with its argument on one edge.
    pub(super) fn passed_from(
        &self,
        source: Block,
    ) -> impl Iterator<Item = (Value, Value)> + use<'a, F> {
        let function = self.function;
        let arguments = function.branch_blockparams(source, function.block_insns(source).last(), 0);
        let params = function.block_params(function.block_succs(source)[0]);
        params.iter().zip(arguments).map(|(&param, &argument)| (param.into(), argument.into()))
    }

    #[inline]
    pub(super) fn exit_of(&self, source: Block) -> &State {
        &self.buffers.states[self.buffers.exits[source.index()] as usize]
    }

    pub(super) fn connect_earlier(&mut self, entry: u32, params: Regs) {
        self.earlier_sources().for_each(|source| self.connect(source, self.block, entry, params));
    }

    /// Plans the moves on an edge, given which state its target starts in and where its parameters are.
    pub(super) fn connect(&mut self, source: Block, target: Block, entry: u32, params: Regs) {
        let first = self.buffers.plan.edge_moves.len();
        let (states, moves) = (&self.buffers.states, &mut self.buffers.plan.edge_moves);
        let (exit, entry) =
            (&states[self.buffers.exits[source.index()] as usize], &states[entry as usize]);
        let mut transfer = |value: Value, from: Option<Reg>, to: Allocation| {
            let is_saved = from.is_none_or(|from| !exit.unsaved.has(from));
            moves.push(EdgeMove { value, from, is_saved, to });
        };

        let agreed = exit.agreement(entry) - params;
        let mut needs_no_store = agreed & entry.unsaved;
        for reg in entry.occupied - params - agreed {
            let from = exit.find(entry.holder(reg), reg);
            needs_no_store |= Regs::from(from).when(entry.unsaved.has(reg));
            transfer(entry.holder(reg), from, reg.into());
        }
        for reg in (exit.occupied & exit.unsaved) - needs_no_store {
            let value = exit.holder(reg);
            if self.facts.liveness.is_live_on_entry(&self.values[value], target) {
                transfer(value, Some(reg), value.slot());
            }
        }
        let function = self.function;
        let jump = function.block_insns(source).last();
        for (&param, &argument) in
            function.block_params(target).iter().zip(function.branch_blockparams(source, jump, 0))
        {
            let (life, argument) = (&self.values[param.into()], Value::from(argument));
            let from = exit.find(argument, life.first_register.unwrap_or_default());
            if life.is_used() && (from.is_none() || from != life.first_register) {
                transfer(
                    argument,
                    from,
                    life.first_register.map_or(Value::from(param).slot(), Allocation::from),
                );
            }
        }

        let (moves, occupied) = (first..moves.len(), entry.occupied);
        if !moves.is_empty() {
            for index in moves.clone() {
                let EdgeMove { value, from, to, .. } = self.buffers.plan.edge_moves[index];
                if from.is_none() {
                    self.give_slot(value);
                } else if to == value.slot() {
                    self.count_store(value, source);
                }
            }
            self.buffers.plan.edges.push(Edge { jump, moves, occupied });
        }
    }
}
