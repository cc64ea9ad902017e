//! A seeded source of choices, which favours the numbers at which rewrites go wrong.

use planish_ssa::{Type, TypeSet};

pub struct Random {
    state: u64,
    last_number: i64,
}

impl Random {
    pub fn new(seed: u64) -> Random {
        Random { state: seed, last_number: 0 }
    }

    /// SplitMix64.
    pub fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.bits() % bound as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Soft floats are left to the programs of `generator/`.
    pub fn member(&mut self, set: TypeSet) -> Type {
        self.pick(&set.without(TypeSet::SOFT_FLOAT).iter().collect::<Vec<_>>())
    }

    /// The bits of a constant: often a width, a mask, or a relative of the number before.
    pub fn number(&mut self, ty: Type) -> i64 {
        if ty.is_float() {
            let scale = 2f64.powi(self.pick(&[-1074, -1022, -127, -126, -3, 0, 1, 126, 127, 1023]));
            let value =
                scale * self.pick(&[0.0, -0.0, 1.0, 1.0, -1.0, 0.3, f64::INFINITY, f64::NAN]);
            let single = i64::from((value as f32).to_bits());
            return if ty == Type::F32 { single } else { value.to_bits() as i64 };
        }
        let (width, last) = (self.pick(&[8, 16, 32, 64]), self.last_number);
        let number = match self.below(12) {
            0 => self.bits() as i64,
            1 => self.below(3) as i64 - 1,
            2 => self.below(8) as i64,
            3 => self.below(width as usize) as i64,
            4 => width - self.below(2) as i64,
            5 => (u64::MAX >> (64 - width) >> self.below(2)) as i64,
            6 => 1 << self.below(width as usize),
            7 => -1 << self.below(width as usize),
            8 => self.pick(&[
                last,
                !last,
                last.wrapping_neg(),
                Type::I32.unsigned(-1) as i64 >> (last & 31),
            ]),
            9 => i64::from(ty.bits()).wrapping_sub(last),
            _ => width.wrapping_sub(last),
        };
        let nudge = if self.one_in(8) { self.pick(&[-1, 1]) } else { 0 };
        self.last_number = ty.wrap(number.wrapping_add(nudge));
        self.last_number
    }
}
