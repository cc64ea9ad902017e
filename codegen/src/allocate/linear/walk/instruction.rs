//! Places the operands of one instruction, with moves that are made one after another before it.

use super::Walk;
use crate::allocate::linear::registers::{Reg, Regs};
use crate::allocate::linear::values::Value;
use regalloc2::{Allocation, Function, Operand, OperandConstraint, OperandKind, OperandPos};

/// What has become of an instruction's inputs.
#[derive(Clone, Copy, Default)]
struct Inputs {
    /// The registers of those that are not needed again, and of those that were loaded for it.
    dying: Regs,
    loaded: Regs,
}

impl<F: Function> Walk<'_, F> {
    /// Its operands' places start at `first`.
    #[inline]
    pub(super) fn instruction(&mut self, operands: &[Operand], first: usize) {
        self.pinned = Regs::NONE;
        match self.constrained.split_last() {
            Some((&(position, clobbers), rest)) if position == self.inst.raw_u32() => {
                self.constrained = rest;
                self.constrained_instruction(operands, first, clobbers);
            }
            _ => self.plain_instruction(operands, first),
        }
    }

    #[inline]
    fn plain_instruction(&mut self, operands: &[Operand], first: usize) {
        let (mut inputs, mut result) = (Inputs::default(), None);
        for (index, &operand) in (first..).zip(operands) {
            if operand.kind() == OperandKind::Def {
                result = Some((index, operand));
            } else if let Some(register) = operand.as_fixed_nonallocatable() {
                self.places[index] = Allocation::reg(register);
            } else {
                let is_dying = self.pass_use(operand.into());
                self.place_input(operand, index, is_dying, &mut inputs);
            }
        }
        let Some((index, operand)) = result else {
            self.state.occupied -= inputs.dying;
            return;
        };
        let value = Value::from(operand);
        let reg = if let OperandConstraint::Reuse(input) = operand.constraint() {
            let reg = self.reuse(value, first + input, inputs, Regs::NONE);
            self.state.occupied -= inputs.dying;
            reg
        } else {
            self.state.occupied -= inputs.dying;
            self.pinned = Regs::NONE;
            self.take(value, Regs::NONE, inputs.dying)
        };
        self.places[index] = reg.into();
        self.define(reg, value);
        self.state.occupied -= Regs::from(reg).when(!self.values[value].is_used());
    }

    #[inline(always)]
    fn place_input(&mut self, operand: Operand, index: usize, is_dying: bool, inputs: &mut Inputs) {
        let value = Value::from(operand);
        let Some(reg) = self.register_of(value).or_else(|| self.load(operand, index, inputs))
        else {
            return;
        };
        self.places[index] = reg.into();
        self.pinned |= reg;
        inputs.dying |= Regs::from(reg).when(is_dying);
    }

    /// Loads an input, unless it may stay in its slot and nothing else needs it soon.
    fn load(&mut self, operand: Operand, index: usize, inputs: &mut Inputs) -> Option<Reg> {
        let value = Value::from(operand);
        self.give_slot(value);
        let life = &self.values[value];
        if operand.constraint() == OperandConstraint::Any
            && (life.next_use >= self.block_end
                || (self.open_to(value) - self.state.occupied).is_empty())
        {
            self.places[index] = value.slot();
            self.buffers.plan.slot_operands.push(index);
            return None;
        }
        let reg = self.take(value, Regs::NONE, life.register.into());
        self.emit(value.slot(), reg);
        self.put(reg, value, false);
        inputs.loaded |= reg;
        Some(reg)
    }

    /// Finds a register outside `barred` that holds an input and that its result may overwrite.
    #[inline]
    fn reuse(&mut self, result: Value, input: usize, inputs: Inputs, barred: Regs) -> Reg {
        let own = Reg::from(self.places[input].as_reg().expect("a reused input is in a register"));
        if (inputs.dying | inputs.loaded).has(own) && !barred.has(own) {
            return own;
        }
        let reg = self.copy_for_reuse(result, own, barred);
        self.places[input] = reg.into();
        reg
    }

    fn copy_for_reuse(&mut self, result: Value, own: Reg, barred: Regs) -> Reg {
        let (open, in_place) = (self.open_to(result) - barred, Regs::from(own) - barred);
        let is_full = (open - self.state.occupied).is_empty();
        let is_inherited = self.values[self.state.holder(own)].heir == self.values[result].heir
            || self.state.holder(own) == self.values[result].heir;
        if is_full && self.least_needed(open | in_place) == own
            || is_inherited && self.hint(result) == Some(own) && !barred.has(own)
        {
            self.vacate(own, barred);
            return own;
        }
        let reg = self.take(result, barred, Regs::NONE);
        self.emit(own, reg);
        reg
    }

    fn constrained_instruction(&mut self, operands: &[Operand], first: usize, clobbers: Regs) {
        let fixed = |operand: Operand| match operand.constraint() {
            OperandConstraint::FixedReg(register) => Some(register),
            _ => None,
        };
        let (mut wanted, mut wanted_in) = (Regs::NONE, [Value::default(); Reg::COUNT]);
        let (mut destroyed, mut early, mut is_all_fixed) = (clobbers, Regs::NONE, true);
        for (index, &operand) in (first..).zip(operands) {
            self.places[index] = fixed(operand).map_or(Allocation::none(), Allocation::reg);
            if operand.as_fixed_nonallocatable().is_some() {
                continue;
            }
            let reg = fixed(operand).map(Reg::from);
            is_all_fixed &= reg.is_some();
            if operand.kind() == OperandKind::Def {
                destroyed |= reg;
                early |= Regs::from(reg).when(operand.pos() == OperandPos::Early);
            } else {
                self.pass_use(operand.into());
                if let Some(reg) = reg {
                    (wanted_in[reg.index()], wanted) = (operand.into(), wanted | reg);
                }
            }
        }
        self.pinned = wanted | early;
        self.buffers.plan.used |= wanted;
        (early & self.state.occupied).for_each(|reg| self.vacate(reg, destroyed));
        let mut inputs =
            Inputs { dying: self.fill_fixed(wanted, &wanted_in, destroyed), loaded: Regs::NONE };

        let free = || {
            (first..)
                .zip(operands.iter().copied())
                .filter(|it| !is_all_fixed && fixed(it.1).is_none())
        };
        for (index, operand) in free().filter(|it| it.1.kind() == OperandKind::Use) {
            self.place_input(operand, index, self.is_dead(operand.into()), &mut inputs);
        }
        self.rescue((self.state.occupied & destroyed) - inputs.dying, destroyed);

        // From here on no register may be named for two results.
        let (mut barred, mut late) = (destroyed, Vec::new());
        for (index, operand) in free().filter(|it| it.1.kind() == OperandKind::Def) {
            let reg = match (operand.constraint(), operand.pos()) {
                (OperandConstraint::Reuse(input), _) => {
                    self.reuse(operand.into(), first + input, inputs, barred)
                }
                (_, OperandPos::Early) => self.take(operand.into(), barred, Regs::NONE),
                (_, OperandPos::Late) => {
                    late.push((index, operand));
                    continue;
                }
            };
            self.places[index] = reg.into();
            barred |= reg;
        }
        self.state.occupied -= inputs.dying;
        self.pinned = Regs::NONE;
        for (index, operand) in late {
            let reg = self.take(operand.into(), barred, inputs.dying);
            self.places[index] = reg.into();
            barred |= reg;
        }

        for (index, &operand) in (first..).zip(operands) {
            if let (OperandKind::Def, Some(register)) =
                (operand.kind(), self.places[index].as_reg())
            {
                self.define(register.into(), operand.into());
                self.state.occupied -=
                    Regs::from(Reg::from(register)).when(!self.values[operand.into()].is_used());
            }
        }
    }

    /// Brings each value to the register that it is wanted in, and yields the registers of those that die.
    fn fill_fixed(
        &mut self,
        wanted: Regs,
        wanted_in: &[Value; Reg::COUNT],
        destroyed: Regs,
    ) -> Regs {
        let mut pending = wanted.that(|reg| !self.state.holds(reg, wanted_in[reg.index()]));
        let is_dying = |walk: &Self, value: Value| {
            walk.values[value].latest_use == walk.inst.raw_u32() && walk.is_dead(value)
        };
        while !pending.is_empty() {
            // What dies is itself an input, and may yet leave of its own accord.
            let reg = (pending - self.state.occupied).first().unwrap_or_else(|| {
                let lasting = pending.that(|reg| !is_dying(self, self.state.holder(reg)));
                let reg = pending.prefer(lasting).first().expect("some are pending");
                self.vacate(reg, destroyed.when(lasting.has(reg)));
                reg
            });
            pending -= reg;
            let value = wanted_in[reg.index()];
            match self.register_of(value) {
                Some(own) if self.is_dead(value) && !(wanted - pending).has(own) => {
                    self.relocate(own, reg)
                }
                Some(own) => self.emit(own, reg),
                None => {
                    self.give_slot(value);
                    self.emit(value.slot(), reg);
                    self.put(reg, value, false);
                }
            }
        }
        (wanted & self.state.occupied).that(|reg| self.is_dead(self.state.holder(reg)))
    }

    /// Takes values out of the registers that are about to be destroyed, the most used first.
    fn rescue(&mut self, mut endangered: Regs, destroyed: Regs) {
        while let Some(reg) =
            endangered.max_by_key(|&reg| self.values[self.state.holder(reg)].weight.to_bits())
        {
            self.vacate(reg, destroyed);
            endangered -= reg;
        }
    }
}
