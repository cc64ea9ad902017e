//! Chooses what the registers hold at the start of a loop, which is what keeps spills out of it.
//!
//! Whatever is in a register there has to be in it again after each turn. So a value that the loop does
//! not use makes way beforehand if the loop needs the room, one that it does use is loaded beforehand if
//! there is room, and the most used get the registers that its calls preserve.

use super::Walk;
use crate::allocate::linear::regions::Loop;
use crate::allocate::linear::registers::{CLASSES, Reg, Regs};
use crate::allocate::linear::values::Value;
use regalloc2::{Function, Inst, OperandKind, RegClass};
use std::cmp::Reverse;

/// How far into a loop to look for values that are worth loading before it.
const LOOKAHEAD: u32 = 96;
/// The registers that are left for what the loop computes, at least.
const WORKING_ROOM: i32 = 3;
/// The registers by which a loop's pressure may have been guessed too low.
const MARGIN: i32 = 1;
/// With this many calls a turn, a register that they destroy is of no use to a value that outlives them.
const FREQUENT_CALLS: f32 = 0.5;

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    /// The number of the state that the loop starts in, and the registers of its parameters.
    pub state: u32,
    pub params: Regs,
}

/// A value that might start the loop in a register.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    value: Value,
    is_param: bool,
    is_used: bool,
    /// Where it, or its argument, is on the way in.
    from: Option<Reg>,
    is_unsaved: bool,
    /// The registers that it has been granted one of.
    granted: Regs,
}

impl<F: Function> Walk<'_, F> {
    pub(super) fn enter_loop(&mut self) {
        let (own, likeliest) = (self.facts.regions.around(self.block), self.likeliest_source());
        self.inherit(likeliest);
        let mut candidates = std::mem::take(&mut self.buffers.candidates);
        candidates.clear();
        for (param, argument) in
            self.passed_from(likeliest).filter(|it| self.values[it.0].is_used())
        {
            let from = self.exit_of(likeliest).find(argument, self.values[argument].register);
            let is_used = self.values[param].next_use < own.end;
            candidates.push(Candidate {
                value: param,
                is_param: true,
                is_used,
                from,
                is_unsaved: true,
                granted: Regs::NONE,
            });
        }
        let outsider = |walk: &Self, value: Value, from: Option<Reg>| Candidate {
            value,
            is_param: false,
            is_used: walk.values[value].next_use < own.end,
            from,
            is_unsaved: from.is_some_and(|reg| walk.state.unsaved.has(reg)),
            granted: Regs::NONE,
        };
        candidates.extend(
            self.state.occupied.map(|reg| outsider(self, self.state.holder(reg), Some(reg))),
        );
        candidates.extend(self.absent_inputs(own).map(|value| outsider(self, value, None)));
        candidates.sort_unstable_by_key(|it| {
            (Reverse((it.is_used, self.values[it.value].weight.to_bits())), it.value)
        });
        candidates.dedup_by_key(|it| it.value);

        CLASSES.into_iter().for_each(|class| self.grant(own, class, &mut candidates));
        let params = self.seat(&mut candidates);
        self.buffers.candidates = candidates;
        let state = self.keep_state();
        self.buffers.loop_entries[self.facts.regions.innermost(self.block)] =
            Entry { state, params };
        self.reserved = params;
        self.connect_earlier(state, params);
    }

    /// Values from before the loop that it uses early on, and that are in no register.
    fn absent_inputs(&self, own: &Loop) -> impl Iterator<Item = Value> {
        let insts = (own.start..own.end.min(own.start + LOOKAHEAD)).map(Inst);
        let operands = insts.flat_map(|inst| self.function.inst_operands(inst));
        let inputs = operands
            .filter(|it| it.kind() == OperandKind::Use && it.as_fixed_nonallocatable().is_none());
        inputs.map(|&input| Value::from(input)).filter(move |&value| {
            let life = &self.values[value];
            self.register_of(value).is_none()
                && life.next_use < own.end
                && self.facts.liveness.is_live_on_entry(life, self.block)
        })
    }

    /// Decides which candidates of a class get registers, and which of them get preserved ones.
    fn grant(&self, own: &Loop, class: RegClass, candidates: &mut [Candidate]) {
        let (all, index) = (self.facts.bank.of(class), class as usize);
        let preserved = all & self.facts.bank.preserved;
        let calls_often = own.calls >= FREQUENT_CALLS * self.facts.regions.frequency(self.block);
        let needed_within =
            own.pressure[index] - self.facts.liveness.count_on_entry(self.block)[index];
        let mut spare = all.size() - needed_within - MARGIN;
        let (mut left, mut preserved_left) = (all.size() - WORKING_ROOM, preserved.size());
        for candidate in candidates.iter_mut().filter(|it| self.values[it.value].class == class) {
            let crosses_call = own.calls > 0.0 && self.values[candidate.value].crosses_call;
            let has_claim = candidate.is_used && (candidate.is_param || candidate.from.is_some());
            if left <= 0 || !has_claim && spare <= 0 {
                continue;
            }
            let is_welcome = candidate.is_used || !calls_often || preserved_left > 2;
            if crosses_call && preserved_left > 0 && is_welcome {
                (candidate.granted, preserved_left) = (preserved, preserved_left - 1);
            } else if !crosses_call || candidate.is_used && (candidate.is_param || !calls_often) {
                candidate.granted = all;
            } else {
                continue;
            }
            left -= 1;
            spare -= i32::from(!candidate.is_param);
        }
    }

    /// Puts the candidates in registers, where they are if that will do, and yields those of the parameters.
    fn seat(&mut self, candidates: &mut [Candidate]) -> Regs {
        let incumbents = candidates.iter().filter(|it| !it.granted.is_empty());
        let taken = incumbents.fold(Regs::NONE, |taken, it| taken | it.from);
        let mut params = Regs::NONE;
        self.state.occupied = Regs::NONE;
        self.reserved = Regs::NONE;
        for (is_choosy, may_move) in [(true, false), (true, true), (false, false), (false, true)] {
            for candidate in candidates.iter_mut() {
                let Candidate { value, is_param, from, granted, .. } = *candidate;
                if granted.is_empty()
                    || (granted - self.facts.bank.preserved).is_empty() != is_choosy
                {
                    continue;
                }
                let free = granted - self.state.occupied;
                let reg = if may_move {
                    self.best_of(free.prefer(free - taken), value, Regs::NONE)
                } else {
                    (free & from).first()
                };
                let Some(reg) = reg else { continue };
                candidate.granted = Regs::NONE;
                if is_param {
                    self.define(reg, value);
                    params |= reg;
                } else {
                    self.put(reg, value, candidate.is_unsaved);
                }
            }
        }
        for candidate in candidates {
            if candidate.is_param && self.values[candidate.value].first_register.is_none() {
                self.give_slot(candidate.value);
            }
        }
        params
    }
}
