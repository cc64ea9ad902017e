//! Choices that are read from bytes. Once those are spent every choice is the first, so callers put
//! first whatever generates least.

use fastrand::Rng;
use planish_prover::values::{draw, landmarks};
use planish_ssa::Type;
use std::cell::Cell;

/// The input that a seed stands for. Most are short, and one in eight is up to ten times as long.
pub fn bytes_of_seed(seed: u64) -> Vec<u8> {
    let mut random = Rng::with_seed(seed);
    let longest = if random.u8(..8) == 0 { 4000 } else { 400 };
    let mut bytes = vec![0; random.usize(20..longest)];
    random.fill(&mut bytes);
    bytes
}

pub struct Dice<'a>(Cell<&'a [u8]>);

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8]) -> Dice<'a> {
        Dice(Cell::new(bytes))
    }

    pub fn is_spent(&self) -> bool {
        self.0.get().is_empty()
    }

    fn byte(&self) -> usize {
        let (&first, rest) = self.0.get().split_first().unwrap_or((&0, &[]));
        self.0.set(rest);
        first.into()
    }

    /// A number under `limit`, which is from 1 to 65,536.
    pub fn below(&self, limit: usize) -> usize {
        match limit {
            1 => 0,
            ..=256 => self.byte() % limit,
            _ => (self.byte() | self.byte() << 8) % limit,
        }
    }

    /// A number from 0 to `most`.
    pub fn up_to(&self, most: i64) -> i64 {
        self.below(most as usize + 1) as i64
    }

    pub fn one_in(&self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    /// How many to make of something: up to `usual`, and now and then up to `most`.
    pub fn count(&self, usual: usize, most: usize) -> usize {
        self.below(1 + if self.one_in(12) { most } else { usual })
    }

    pub fn pick<T: Copy>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// A source of bulk, for which two bytes pay.
    pub fn random(&self) -> Rng {
        Rng::with_seed(self.below(1 << 16) as u64)
    }

    /// The bits of a scalar, mostly those at which some rule or some op changes its ways.
    pub fn bits(&self, ty: Type) -> i128 {
        match self.below(4) {
            _ if ty.is_vector() => draw(ty, &mut self.random()) as i128,
            0 if !ty.is_float() => (self.up_to(12) ^ -i64::from(self.one_in(4))).into(),
            1 if !ty.is_float() => self.pick(landmarks(ty)).into(),
            2 if ty.is_int() => (i64::from(ty.bits()) - self.up_to(8)).into(),
            _ => draw(ty, &mut self.random()) as i128,
        }
    }
}
