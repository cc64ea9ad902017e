//! Registers as numbers below 64, and sets of them as words. It relies on there being two classes, each
//! of at most 32 registers.

use regalloc2::{Allocation, MachineEnv, PReg, PRegSet, RegClass};
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

pub(super) const CLASSES: [RegClass; 2] = [RegClass::Int, RegClass::Float];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Reg(u8);

impl Reg {
    pub const COUNT: usize = 64;
    const PER_CLASS: u8 = 32;

    /// The remainder spares each table of registers its bounds check.
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0) % Reg::COUNT
    }

    #[inline]
    pub fn class(self) -> RegClass {
        CLASSES[self.index() / usize::from(Reg::PER_CLASS)]
    }
}

impl From<PReg> for Reg {
    #[inline]
    fn from(register: PReg) -> Reg {
        debug_assert!(register.hw_enc() < Reg::PER_CLASS.into());
        Reg(register.class() as u8 * Reg::PER_CLASS + register.hw_enc() as u8)
    }
}

impl From<Reg> for Allocation {
    #[inline]
    fn from(reg: Reg) -> Allocation {
        Allocation::reg(PReg::new((reg.0 % Reg::PER_CLASS).into(), reg.class()))
    }
}

/// A set of registers. As an iterator it yields them from the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Regs(pub u64);

impl Regs {
    pub const NONE: Regs = Regs(0);

    #[inline]
    pub fn has(self, reg: Reg) -> bool {
        self.0 >> reg.index() & 1 == 1
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn size(self) -> i32 {
        self.0.count_ones() as i32
    }

    #[inline]
    pub fn first(self) -> Option<Reg> {
        (!self.is_empty()).then(|| Reg(self.0.trailing_zeros() as u8))
    }

    /// Those that are also in `better`, or all if none is.
    #[inline]
    pub fn prefer(self, better: Regs) -> Regs {
        let both = self & better;
        std::hint::select_unpredictable(both.is_empty(), self, both)
    }

    /// This, or else none.
    #[inline]
    pub fn when(self, holds: bool) -> Regs {
        Regs(self.0 & u64::from(holds).wrapping_neg())
    }

    /// Those that pass a test.
    #[inline]
    pub fn that(self, mut test: impl FnMut(Reg) -> bool) -> Regs {
        self.into_iter().fold(Regs::NONE, |kept, reg| kept | Regs::from(reg).when(test(reg)))
    }
}

impl From<Reg> for Regs {
    #[inline]
    fn from(reg: Reg) -> Regs {
        Regs(1 << reg.index())
    }
}

impl From<Option<Reg>> for Regs {
    #[inline]
    fn from(reg: Option<Reg>) -> Regs {
        reg.map_or(Regs::NONE, Regs::from)
    }
}

impl From<PRegSet> for Regs {
    fn from(set: PRegSet) -> Regs {
        set.into_iter().fold(Regs::NONE, |regs, register| regs | Reg::from(register))
    }
}

impl Iterator for Regs {
    type Item = Reg;

    #[inline]
    fn next(&mut self) -> Option<Reg> {
        let first = self.first()?;
        self.0 &= self.0 - 1;
        Some(first)
    }
}

macro_rules! set_operations {
    ($($op:ident $method:ident $assign:ident $assign_method:ident $bits:expr;)*) => {$(
        impl<T: Into<Regs>> $op<T> for Regs {
            type Output = Regs;

            #[inline]
            fn $method(self, other: T) -> Regs {
                let bits: fn(u64, u64) -> u64 = $bits;
                Regs(bits(self.0, other.into().0))
            }
        }

        impl<T: Into<Regs>> $assign<T> for Regs {
            #[inline]
            fn $assign_method(&mut self, other: T) {
                *self = $op::$method(*self, other);
            }
        }
    )*};
}

set_operations! {
    BitAnd bitand BitAndAssign bitand_assign |a, b| a & b;
    BitOr bitor BitOrAssign bitor_assign |a, b| a | b;
    Sub sub SubAssign sub_assign |a, b| a & !b;
}

/// The registers that the linear scan may hand out.
#[derive(Clone, Copy)]
pub struct Bank {
    all: Regs,
    pub(super) preferred: Regs,
    /// A call leaves these alone, and a function that uses one pays to save it.
    pub(super) preserved: Regs,
}

impl Bank {
    /// The registers of an environment, of which calls leave alone those in `preserved`.
    pub fn new(environment: &MachineEnv, preserved: PRegSet) -> Bank {
        let all = Regs::from(PRegSet::from(environment));
        let preferred = environment.preferred_regs_by_class.iter();
        Bank {
            all,
            preferred: preferred.fold(Regs::NONE, |regs, &set| regs | set),
            preserved: all & preserved,
        }
    }

    #[inline]
    pub(super) fn of(&self, class: RegClass) -> Regs {
        self.all & Regs(u64::from(u32::MAX) << (class as u8 % 2 * Reg::PER_CLASS))
    }
}
