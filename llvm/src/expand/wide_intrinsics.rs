//! What LLVM's intrinsics do, on integers of more than 128 bits.

use super::integer::{Int, Sign};
use super::wide::{Limbs, Wide};
use planish_ssa::{Emit, Op, Value};

impl Wide<'_> {
    pub fn less(&mut self, sign: Sign, x: &[Value], y: &[Value]) -> Value {
        self.compare(sign.choose(Op::Slt, Op::Ult), x, y)
    }

    pub fn abs(&mut self, x: &[Value]) -> Limbs {
        let is_negative = self.is_negative(x);
        self.negated_if(is_negative, x)
    }

    /// The least number of the type if `is_least`, and otherwise the greatest.
    pub(super) fn limit(&mut self, sign: Sign, is_least: Value) -> Limbs {
        let [mut least, mut greatest] = [0, -1].map(|fill| self.small(fill));
        if sign == Sign::Signed {
            let (last, top) = (least.len() - 1, 1i64 << ((self.bits - 1) % 64));
            (least[last], greatest[last]) = (self.number(top), self.number(top.wrapping_sub(1)));
        }
        self.select(is_least, &least, &greatest)
    }

    /// `add`, `sub` or `shl`, with the nearest value of the type in place of an overflow.
    pub fn saturating(&mut self, op: Op, sign: Sign, x: &[Value], y: &[Value]) -> Limbs {
        let result = self.binary(op, x, y);
        let overflows = if op == Op::Shl {
            let restored = self.binary(sign.choose(Op::Sshr, Op::Ushr), &result, y);
            self.compare(Op::Ne, &restored, x)
        } else {
            self.overflows(op, sign, x, y)
        };
        let is_least = match sign {
            Sign::Signed => self.is_negative(x),
            Sign::Unsigned => Int::new(self.builder, 1).constant((op == Op::Sub).into()),
        };
        let limit = self.limit(sign, is_least);
        self.select(overflows, &limit, &result)
    }

    /// `fshl` if `rotation` is `rotl`, else `fshr`: half of `high:low`, shifted.
    pub fn funnel_shift(&mut self, rotation: Op, [high, low, count]: [&[Value]; 3]) -> Limbs {
        let (near, far, towards, away) = match rotation {
            Op::Rotl => (high, low, Op::Shl, Op::Ushr),
            _ => (low, high, Op::Ushr, Op::Shl),
        };
        let (count, most) = (self.modulo_width(count), self.number((self.bits - 1).into()));
        let (rest, one) = (self.builder.binary(Op::Sub, most, count), self.number(1));
        // The far half moves in two steps, since a shift by the whole width has no meaning.
        let far = self.binary(away, far, &[one]);
        let (near, far) = (self.binary(towards, near, &[count]), self.binary(away, &far, &[rest]));
        self.binary(Op::Or, &near, &far)
    }

    /// The remainder of `x` by the width, as an `i64`.
    fn modulo_width(&mut self, x: &[Value]) -> Value {
        let (width, mut sum, mut weight) = (u128::from(self.bits), self.number(0), 1);
        for &limb in x {
            let part = self.builder.binary_constant(Op::UremUnchecked, limb, width as i64);
            let part = self.builder.binary_constant(Op::Mul, part, weight as i64);
            (sum, weight) = (self.builder.binary(Op::Add, sum, part), (weight << 64) % width);
        }
        self.builder.binary_constant(Op::UremUnchecked, sum, width as i64)
    }

    /// `clz`, `ctz` or `popcnt`, as an `i64`.
    pub fn count_bits(&mut self, op: Op, x: &[Value]) -> Value {
        let mut limbs: Vec<_> = x.iter().copied().enumerate().collect();
        if op == Op::Ctz {
            limbs.reverse();
        }
        // Zeros are counted from the far end, and start anew at each limb that has a one.
        let mut count = self.number(0);
        for (index, limb) in limbs {
            let mut limb_bits = Int::new(self.builder, 64);
            let own = match (op, self.bits - 64 * index as u32) {
                (Op::Clz, bits @ ..64) => {
                    let whole = limb_bits.count_bits(op, limb);
                    limb_bits.binary_constant(Op::Sub, whole, (64 - bits).into())
                }
                (Op::Ctz, bits @ ..64) => {
                    let stopped = limb_bits.binary_constant(Op::Or, limb, 1 << bits);
                    limb_bits.count_bits(op, stopped)
                }
                _ => limb_bits.count_bits(op, limb),
            };
            count = self.builder.binary(Op::Add, count, own);
            if op != Op::Popcnt {
                let is_zero = self.builder.binary_constant(Op::Eq, limb, 0);
                count = self.builder.select(is_zero, count, own);
            }
        }
        count
    }

    /// Reverses the order of the bytes, and if asked that of the bits in each.
    pub fn reverse(&mut self, x: &[Value], bits_too: bool) -> Limbs {
        let whole = self.bits.next_multiple_of(64);
        let reversed =
            x.iter().rev().map(|&limb| Int::new(self.builder, 64).reverse(limb, bits_too));
        let (reversed, spare) =
            (reversed.collect::<Limbs>(), self.number((whole - self.bits).into()));
        Wide::new(self.builder, whole).binary(Op::Ushr, &reversed, &[spare])
    }
}
