//! Which register a value takes, and which value gives way when none is free.

use super::Walk;
use crate::allocate::linear::registers::{Reg, Regs};
use crate::allocate::linear::values::Value;
use regalloc2::Function;

impl<F: Function> Walk<'_, F> {
    /// The registers that a value might be given, whether or not they are free.
    #[inline]
    pub(super) fn open_to(&self, value: Value) -> Regs {
        self.facts.bank.of(self.values[value].class) - self.pinned
    }

    #[inline]
    pub(super) fn hint(&self, value: Value) -> Option<Reg> {
        self.values[self.values[value].heir].hint
    }

    /// The best of some free registers for a value. Those in `handy` are the best of the rest.
    #[inline]
    pub(super) fn best_of(&self, free: Regs, value: Value, handy: Regs) -> Option<Reg> {
        let (bank, life) = (self.facts.bank, &self.values[value]);
        let heir = &self.values[life.heir];
        let outlasts_call = life.crosses_call | heir.crosses_call & !heir.is_hint_firm;
        let unpaid = bank.preserved - self.buffers.plan.used;
        free.prefer(bank.preserved.when(outlasts_call))
            .prefer(heir.hint.into())
            .prefer(free - unpaid)
            .prefer(free - self.reserved)
            .prefer(free - bank.preserved)
            .prefer(handy)
            .prefer(bank.preferred)
            .first()
    }

    /// Finds a value a register outside `barred`, and makes room if it must.
    #[inline]
    pub(super) fn take(&mut self, value: Value, barred: Regs, handy: Regs) -> Reg {
        let open = self.open_to(value) - barred;
        self.best_of(open - self.state.occupied, value, handy).unwrap_or_else(|| {
            let victim = self.least_needed(open);
            self.evict(victim);
            victim
        })
    }

    /// Of some occupied registers, the one that is missed least.
    #[cold]
    pub(super) fn least_needed(&self, occupied: Regs) -> Reg {
        let victim = occupied.max_by_key(|&reg| self.remoteness(reg));
        victim.expect("no instruction needs more registers than the machine has")
    }

    /// Orders values by how long they will not be needed, going round the innermost loop. Those that it
    /// does not use at all come last, by how little they are used.
    fn remoteness(&self, reg: Reg) -> u64 {
        let (life, now) = (&self.values[self.state.holder(reg)], self.inst.raw_u32());
        let around = self.facts.regions.around(self.block);
        let distance = if life.next_use < around.end {
            life.next_use.saturating_sub(now)
        } else if life.born < around.start && life.latest_use >= around.start {
            around.end - now + life.latest_use - around.start
        } else {
            return u64::MAX - u64::from(life.weight.to_bits());
        };
        // One that is saved already costs only a load.
        u64::from(distance) << u8::from(!self.state.unsaved.has(reg))
    }

    /// Empties a register, if possible by moving its value to one outside `barred`.
    pub(super) fn vacate(&mut self, reg: Reg, barred: Regs) {
        let value = self.state.holder(reg);
        let mut free = self.open_to(value) - barred - self.state.occupied;
        if self.function.is_block_cold(self.block) {
            // The prologue would pay for it on every call.
            free -= self.facts.bank.preserved - self.buffers.plan.used;
        }
        match self.best_of(free, value, Regs::NONE) {
            Some(other) => self.relocate(reg, other),
            None => self.evict(reg),
        }
    }

    /// Puts a new value in its register, which its heirs' other sources will then aim for.
    #[inline]
    pub(super) fn define(&mut self, reg: Reg, value: Value) {
        self.put(reg, value, true);
        let life = &mut self.values[value];
        life.first_register = Some(reg);
        let (heir, is_param) = (life.heir, life.is_param);
        let heir = &mut self.values[heir];
        if is_param
            || heir.is_param
                && !heir.is_hint_firm
                && (heir.hint.is_none() || self.facts.bank.preserved.has(reg))
        {
            (heir.hint, heir.is_hint_firm) = (Some(reg), is_param);
        }
    }
}
