//! Physical registers.

use std::ops::RangeInclusive;

/// A bank of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Integers and addresses.
    Int,
    /// Floating-point numbers.
    Float,
}

/// A physical register: its class, and the number that instructions encode it by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(u8);

impl Register {
    const FIRST_FLOAT: u8 = 64;

    /// The register of this class and number, which is below 63.
    pub const fn new(class: Class, number: u8) -> Register {
        Register(class as u8 * Self::FIRST_FLOAT + number)
    }

    /// The integer register of this number.
    pub const fn int(number: u8) -> Register {
        Register::new(Class::Int, number)
    }

    /// The floating-point register of this number.
    pub const fn float(number: u8) -> Register {
        Register::new(Class::Float, number)
    }

    /// `N` registers of one class with consecutive numbers.
    pub const fn run<const N: usize>(first: Register) -> [Register; N] {
        let (mut run, mut index) = ([first; N], 0);
        while index < N {
            run[index].0 += index as u8;
            index += 1;
        }
        run
    }

    /// Its bank.
    pub const fn class(self) -> Class {
        if self.0 < Self::FIRST_FLOAT { Class::Int } else { Class::Float }
    }

    /// The one of two things that is for its bank.
    pub(crate) fn by_class<T>(self, int: T, float: T) -> T {
        if self.class() == Class::Int { int } else { float }
    }

    /// Its number within its bank.
    pub const fn number(self) -> u8 {
        self.0 % Self::FIRST_FLOAT
    }
}

/// A set of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterSet(u128);

impl RegisterSet {
    /// No register.
    pub const EMPTY: RegisterSet = RegisterSet(0);

    /// This with the registers of a class whose numbers lie in a range.
    pub const fn with(self, class: Class, numbers: RangeInclusive<u8>) -> RegisterSet {
        let (first, last) =
            (Register::new(class, *numbers.start()), Register::new(class, *numbers.end()));
        RegisterSet(self.0 | ((2 << last.0) - (1 << first.0)))
    }

    /// Whether `register` is a member.
    pub fn contains(self, register: Register) -> bool {
        self.0 >> register.0 & 1 == 1
    }

    /// The members in order, integers first.
    pub fn iter(self) -> impl Iterator<Item = Register> {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| Register(rest.trailing_zeros() as u8))
    }
}
