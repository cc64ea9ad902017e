//! What the registers hold at one point.

use super::registers::{Reg, Regs};
use super::values::Value;

#[derive(Clone, Copy)]
pub(super) struct State {
    /// Meaningful only for the registers that are occupied.
    holders: [Value; Reg::COUNT],
    pub occupied: Regs,
    /// Of the occupied registers, those whose values may not be in their slots too.
    pub unsaved: Regs,
}

impl State {
    pub fn empty() -> State {
        State { holders: [Value::default(); Reg::COUNT], occupied: Regs::NONE, unsaved: Regs::NONE }
    }

    #[inline]
    pub fn holder(&self, reg: Reg) -> Value {
        self.holders[reg.index()]
    }

    #[inline]
    pub fn holds(&self, reg: Reg, value: Value) -> bool {
        self.occupied.has(reg) & (self.holder(reg) == value)
    }

    #[inline]
    pub fn put(&mut self, reg: Reg, value: Value, is_unsaved: bool) {
        self.holders[reg.index()] = value;
        self.occupied |= reg;
        self.unsaved = (self.unsaved - reg) | Regs::from(reg).when(is_unsaved);
    }

    /// The register that holds a value, which is tried first in `likeliest`.
    #[inline]
    pub fn find(&self, value: Value, likeliest: Reg) -> Option<Reg> {
        let search = || self.occupied.into_iter().find(|&reg| self.holder(reg) == value);
        if self.holds(likeliest, value) { Some(likeliest) } else { search() }
    }

    /// The registers that hold the same value in both.
    #[inline]
    pub fn agreement(&self, other: &State) -> Regs {
        const LANES: usize = 16;
        let both = self.occupied & other.occupied;
        let mut alike = 0;
        for start in (0..Reg::COUNT).step_by(LANES).take_while(|&start| both.0 >> start != 0) {
            // In this form it becomes a few vector instructions.
            let is_alike = |lane: usize| self.holders[start + lane] == other.holders[start + lane];
            let lanes = (0..LANES).fold(0, |bits, lane| bits | u32::from(is_alike(lane)) << lane);
            alike |= u64::from(lanes) << start;
        }
        both & Regs(alike)
    }
}
