//! Conversions between floats and integers of more than 128 bits.
//!
//! Both go through an `i128` that holds the leading bits, which is more than any float has, and scale
//! by a power of two. That is exact, so only the conversion of the `i128` rounds.

use super::integer::{Int, Sign};
use super::wide::{Limbs, Wide};
use planish_ssa::{Emit, Op, Type, Value};

/// A float that is at least 2 to this power is a whole number.
const WHOLE_FROM: u32 = 120;

impl Wide<'_> {
    pub fn convert_to_float(&mut self, sign: Sign, x: &[Value], float: Type) -> Value {
        let magnitude = if sign == Sign::Signed { self.abs(x) } else { x.to_vec() };
        let (zeros, most) =
            (self.count_bits(Op::Clz, &magnitude), self.number((self.bits - 128).into()));
        let zeros = Int::new(self.builder, 64).min(Sign::Unsigned, zeros, most);
        let exponent = self.builder.binary(Op::Sub, most, zeros);
        let mut leading = self.binary(Op::Ushr, &magnitude, &[exponent]);
        // Whether any bit was lost is all that rounding needs to know of them.
        let restored = self.binary(Op::Shl, &leading, &[exponent]);
        let is_inexact = self.compare(Op::Ne, &restored, &magnitude);
        let sticky = self.builder.convert(Op::Zext, Type::I64, is_inexact);
        leading[0] = self.builder.binary(Op::Or, leading[0], sticky);

        let leading = self.narrow(&leading, 128);
        let mut result = self.builder.convert(Op::UintToFloat, float, leading);
        for (step, factor) in self.powers_of_two(float) {
            let bit = self.builder.binary_constant(Op::And, exponent, step);
            let stays = self.builder.binary_constant(Op::Eq, bit, 0);
            let scaled = self.builder.binary(Op::Fmul, result, factor);
            result = self.builder.select(stays, result, scaled);
        }
        if sign == Sign::Unsigned {
            return result;
        }
        let (is_negative, negated) = (self.is_negative(x), self.builder.unary(Op::Fneg, result));
        self.builder.select(is_negative, negated, result)
    }

    /// Rounds a float towards zero, to the nearest value of the type. A NaN gives zero.
    pub fn saturate_float(&mut self, sign: Sign, x: Value) -> Limbs {
        let float = self.builder.type_of(x);
        let (zero, whole) = (self.float_of(0, float), self.float_of(1 << WHOLE_FROM, float));
        let is_negative = self.builder.binary(Op::Flt, x, zero);
        let (mut scaled, mut exponent) = (self.builder.unary(Op::Fabs, x), self.number(0));
        for (step, factor) in self.powers_of_two(float).into_iter().rev() {
            let smaller = self.builder.binary(Op::Fdiv, scaled, factor);
            let is_whole = self.builder.binary(Op::Fle, whole, smaller);
            let greater = self.builder.binary_constant(Op::Add, exponent, step);
            scaled = self.builder.select(is_whole, smaller, scaled);
            exponent = self.builder.select(is_whole, greater, exponent);
        }
        let leading = self.builder.convert(Op::FloatToUint, Type::I128, scaled);
        let leading = self.widen(Sign::Unsigned, leading, 128);
        let magnitude = self.binary(Op::Shl, &leading, &[exponent]);

        // Only a float that could not be scaled down, such as an infinity, fills all 128 bits.
        let is_huge = self.builder.binary_constant(Op::Slt, leading[1], 0);
        let room = self.count_bits(Op::Clz, &leading);
        let overflows = self.builder.binary(sign.choose(Op::Ule, Op::Ult), room, exponent);
        let mut overflows = self.builder.binary(Op::Or, overflows, is_huge);
        if sign == Sign::Unsigned {
            overflows = self.builder.binary(Op::Or, overflows, is_negative);
        }
        let (limit, exact) =
            (self.limit(sign, is_negative), self.negated_if(is_negative, &magnitude));
        self.select(overflows, &limit, &exact)
    }

    /// Each power of two up to the width, with the float that is 2 to that power, or else infinite.
    fn powers_of_two(&mut self, float: Type) -> Vec<(i64, Value)> {
        let mut powers = vec![(1, self.float_of(2, float))];
        for _ in 0..self.bits.ilog2() {
            let (step, factor) = powers[powers.len() - 1];
            powers.push((2 * step, self.builder.binary(Op::Fmul, factor, factor)));
        }
        powers
    }

    fn float_of(&mut self, number: u128, float: Type) -> Value {
        self.builder.float_constant(float, number as f64)
    }
}
