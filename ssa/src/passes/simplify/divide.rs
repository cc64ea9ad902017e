//! Divides by a constant with a multiplication, after Granlund and Montgomery.
//!
//! `x / d` is `x * m >> p`, where `m` is `2^p / d` rounded up. That is exact for every `x` of at most
//! `n` bits if the rounding error, `m * d - 2^p`, is at most `2^(p - n)`. Finding `m` takes 128-bit
//! division, which is why this is not a rule. The rules have dealt with powers of two and with
//! negative divisors.

use super::Walk;
use crate::ir::*;

/// The multiplier for the shift `p`, and whether it is exact for dividends of `bits` bits.
fn multiplier(divisor: u64, p: u32, bits: u32) -> (i64, bool) {
    let (divisor, power_less_one) = (u128::from(divisor), u128::MAX >> (128 - p));
    let error = divisor - 1 - power_less_one % divisor;
    ((power_less_one / divisor + 1) as i64, error <= 1 << (p - bits))
}

impl Walk<'_, '_> {
    /// The value of an unchecked division or remainder, if its divisor is a suitable constant.
    pub(super) fn divide(&mut self, inst: &Inst) -> Option<Value> {
        let is_signed = match inst.op {
            Op::SdivUnchecked | Op::SremUnchecked => true,
            Op::UdivUnchecked | Op::UremUnchecked => false,
            _ => return None,
        };
        let (x, constant) = (inst.arg(0), self.inst(inst.arg(1)).as_int()?);
        let divisor = inst.ty.unsigned(constant);
        if divisor.count_ones() < 2
            || is_signed && constant < 0
            || !self.permits(super::rules::DIVISION)
        {
            return None;
        }
        let quotient =
            if is_signed { self.signed_quotient(x, divisor) } else { self.quotient(x, divisor) };
        if matches!(inst.op, Op::SdivUnchecked | Op::UdivUnchecked) {
            return Some(quotient);
        }
        let multiple = self.with_constant(Op::Mul, quotient, constant);
        Some(self.binary(Op::Sub, x, multiple))
    }

    fn quotient(&mut self, x: Value, divisor: u64) -> Value {
        let (ty, log) = (self.inst(x).ty, divisor.ilog2());
        let p = ty.bits() + log;
        let (m, is_exact) = multiplier(divisor, p, ty.bits());
        if ty != Type::I64 {
            let wide = self.build(Inst::new(Op::Zext, Type::I64, &[x]));
            let quotient = if is_exact {
                let product = self.with_constant(Op::Mul, wide, m);
                self.with_constant(Op::Ushr, product, p.into())
            } else {
                self.with_constant(Op::Umulhi, wide, multiplier(divisor, 64, ty.bits()).0)
            };
            return self.build(Inst::new(Op::Trunc, ty, &[quotient]));
        }
        let scaled = if is_exact {
            self.with_constant(Op::Umulhi, x, m)
        } else {
            // The next multiplier has 65 bits. Its top one adds `x`, by halves so as not to carry.
            let high = self.with_constant(Op::Umulhi, x, multiplier(divisor, p + 1, 64).0);
            let rest = self.binary(Op::Sub, x, high);
            let half = self.with_constant(Op::Ushr, rest, 1);
            self.binary(Op::Add, half, high)
        };
        self.with_constant(Op::Ushr, scaled, log.into())
    }

    fn signed_quotient(&mut self, x: Value, divisor: u64) -> Value {
        let ty = self.inst(x).ty;
        let magnitude_bits = ty.bits() - 1;
        let shorter = magnitude_bits + divisor.ilog2();
        let p = shorter + u32::from(!multiplier(divisor, shorter, magnitude_bits).1);
        let m = multiplier(divisor, p, magnitude_bits).0;
        let floor = if ty == Type::I64 {
            let mut high = self.with_constant(Op::Smulhi, x, m);
            if m < 0 {
                // `smulhi` took the multiplier to be 2^64 less than it is.
                high = self.binary(Op::Add, high, x);
            }
            self.with_constant(Op::Sshr, high, (p - 64).into())
        } else {
            let wide = self.build(Inst::new(Op::Sext, Type::I64, &[x]));
            let product = self.with_constant(Op::Mul, wide, m);
            let floor = self.with_constant(Op::Sshr, product, p.into());
            self.build(Inst::new(Op::Trunc, ty, &[floor]))
        };
        let sign = self.with_constant(Op::Sshr, x, magnitude_bits.into());
        self.binary(Op::Sub, floor, sign)
    }

    fn binary(&mut self, op: Op, x: Value, y: Value) -> Value {
        self.build(Inst::new(op, self.inst(x).ty, &[x, y]))
    }

    fn with_constant(&mut self, op: Op, x: Value, bits: i64) -> Value {
        let y = self.constant(Inst::constant(self.inst(x).ty, bits));
        self.binary(op, x, y)
    }
}
