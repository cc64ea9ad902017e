//! Division of integers of more than 128 bits, for which no runtime library has a routine.

use super::integer::Sign;
use super::wide::{Limbs, Wide};
use planish_ssa::{Emit, Op, Type, Value};

impl Wide<'_> {
    /// The quotient, rounded towards zero, and the remainder. It ends the present block with a loop.
    pub fn divide(&mut self, sign: Sign, x: &[Value], y: &[Value]) -> [Limbs; 2] {
        if sign == Sign::Unsigned {
            return self.long_division(x, y);
        }
        let [x_is_negative, y_is_negative] = [x, y].map(|limbs| self.is_negative(limbs));
        let (x, y) = (self.negated_if(x_is_negative, x), self.negated_if(y_is_negative, y));
        let [quotient, remainder] = self.long_division(&x, &y);
        let differ = self.builder.binary(Op::Xor, x_is_negative, y_is_negative);
        [self.negated_if(differ, &quotient), self.negated_if(x_is_negative, &remainder)]
    }

    /// Each round moves a bit from the top of `digits` into the remainder, which frees one at the
    /// bottom for the quotient.
    fn long_division(&mut self, x: &[Value], y: &[Value]) -> [Limbs; 2] {
        let (round, done) = (self.builder.add_block(), self.builder.add_block());
        let start = [x, &self.small(0), &[self.number(self.bits.into())]].concat();
        self.builder.jump(round, &start);

        self.builder.switch_to(round);
        let state: Limbs = start.iter().map(|_| self.builder.add_param(round, Type::I64)).collect();
        let (digits, remainder, rounds) =
            (&state[..x.len()], &state[x.len()..2 * x.len()], state[2 * x.len()]);
        let next_bit = self.is_negative(digits);
        let remainder = self.shifted_in(remainder, next_bit);
        let fits = self.compare(Op::Ule, y, &remainder);
        let reduced = self.binary(Op::Sub, &remainder, y);
        let results = [self.shifted_in(digits, fits), self.select(fits, &reduced, &remainder)];
        let rounds = self.builder.binary_constant(Op::Sub, rounds, 1);
        let is_done = self.builder.binary_constant(Op::Eq, rounds, 0);
        let next = [&results[0], &results[1], &[rounds][..]].concat();
        self.builder.branch(is_done, (done, &[]), (round, &next));
        self.builder.switch_to(done);
        results
    }

    /// `x` shifted left by one, with a `bool` as its lowest bit.
    fn shifted_in(&mut self, x: &[Value], bit: Value) -> Limbs {
        let one = self.small(1);
        let mut limbs = self.binary(Op::Shl, x, &one);
        let bit = self.builder.convert(Op::Zext, Type::I64, bit);
        limbs[0] = self.builder.binary(Op::Or, limbs[0], bit);
        limbs
    }
}
