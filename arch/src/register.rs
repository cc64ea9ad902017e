//! Physical registers.

/// A bank of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Integers and addresses.
    Int,
    /// Floating-point numbers.
    Float,
}

/// A physical register: its class, and the number that instructions encode it by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    /// Its number within its bank.
    pub const fn number(self) -> u8 {
        self.0 % Self::FIRST_FLOAT
    }
}
