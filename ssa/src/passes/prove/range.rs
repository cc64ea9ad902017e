//! The values that an integer may have, and what each op makes of those of its operands.

use crate::ir::*;

/// A way to read bits as a number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

/// The whole numbers from `min` to `max`. Arithmetic on them does not wrap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Interval {
    pub min: i128,
    pub max: i128,
}

impl Interval {
    #[inline]
    pub fn of_type(ty: Type, sign: Sign) -> Interval {
        let max = i128::from(ty.unsigned(-1));
        match sign {
            Sign::Signed => Interval { min: -(max >> 1) - 1, max: max >> 1 },
            Sign::Unsigned => Interval { min: 0, max },
        }
    }

    pub fn at_least(min: i128) -> Interval {
        Interval { min, max: i128::MAX }
    }

    pub fn at_most(max: i128) -> Interval {
        Interval { min: i128::MIN, max }
    }

    pub fn fits(self, ty: Type, sign: Sign) -> bool {
        self.lies_in(Interval::of_type(ty, sign))
    }

    pub fn lies_in(self, other: Interval) -> bool {
        other.min <= self.min && self.max <= other.max
    }

    pub fn holds(self, number: i128) -> bool {
        (self.min..=self.max).contains(&number)
    }

    pub fn plus(self, number: i128) -> Interval {
        Interval { min: self.min + number, max: self.max + number }
    }

    pub fn negated(self) -> Interval {
        Interval { min: -self.max, max: -self.min }
    }

    /// The exact results of `add`, `sub` or `mul`.
    pub fn combine(self, op: Op, other: Interval) -> Interval {
        match op {
            Op::Add => Interval { min: self.min + other.min, max: self.max + other.max },
            Op::Sub => self.combine(Op::Add, other.negated()),
            _ => {
                let by = |factor: i128| [self.min, self.max].map(|it| it.saturating_mul(factor));
                let ([a, b], [c, d]) = (by(other.min), by(other.max));
                Interval { min: a.min(b).min(c).min(d), max: a.max(b).max(c).max(d) }
            }
        }
    }

    /// What both hold. If that is nothing, the code is never reached, and this will do.
    fn meet(self, other: Interval) -> Interval {
        let both = Interval { min: self.min.max(other.min), max: self.max.min(other.max) };
        if both.min <= both.max { both } else { self }
    }

    fn hull(self, other: Interval) -> Interval {
        Interval { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// What is known of an integer or a pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Range {
    pub ty: Type,
    signed: (i64, i64),
    unsigned: (u64, u64),
    /// The bits that may be set.
    pub ones: u64,
}

impl Range {
    #[inline]
    pub fn any(ty: Type) -> Range {
        let mask = ty.unsigned(-1);
        let max = (mask >> 1) as i64;
        Range { ty, signed: (!max, max), unsigned: (0, mask), ones: mask }
    }

    #[inline]
    pub fn exactly(ty: Type, bits: i64) -> Range {
        let ones = ty.unsigned(bits);
        Range { ty, signed: (bits, bits), unsigned: (ones, ones), ones }
    }

    #[inline]
    pub fn read(self, sign: Sign) -> Interval {
        match sign {
            Sign::Signed => Interval { min: self.signed.0.into(), max: self.signed.1.into() },
            Sign::Unsigned => Interval { min: self.unsigned.0.into(), max: self.unsigned.1.into() },
        }
    }

    pub fn is_natural(self) -> bool {
        self.signed.0 >= 0
    }

    pub fn as_constant(self) -> Option<i64> {
        (self.signed.0 == self.signed.1).then_some(self.signed.0)
    }

    fn set(&mut self, sign: Sign, Interval { min, max }: Interval) {
        match sign {
            Sign::Signed => self.signed = (min as i64, max as i64),
            Sign::Unsigned => self.unsigned = (min as u64, max as u64),
        }
    }

    /// This, given that one reading of it lies in `bounds`.
    pub fn within(mut self, sign: Sign, bounds: Interval) -> Range {
        let (ty, bounds) = (self.ty, self.read(sign).meet(bounds));
        self.set(sign, bounds);
        // The other reading follows, if all of it has one sign bit.
        let [min, max] = [bounds.min, bounds.max].map(|end| ty.wrap(end as i64));
        if (min < 0) == (max < 0) {
            let (other, ends) = match sign {
                Sign::Signed => (Sign::Unsigned, [min, max].map(|end| ty.unsigned(end).into())),
                Sign::Unsigned => (Sign::Signed, [min, max].map(i128::from)),
            };
            self.set(other, self.read(other).meet(Interval { min: ends[0], max: ends[1] }));
        }
        self.ones &= u64::MAX.checked_shr(self.unsigned.1.leading_zeros()).unwrap_or(0);
        self
    }

    fn with_ones(mut self, ones: u64) -> Range {
        self.ones &= ones;
        self.within(Sign::Unsigned, Interval::at_most(self.ones.into()))
    }

    /// What both say.
    pub fn meet(self, other: Range) -> Range {
        let signed = self.within(Sign::Signed, other.read(Sign::Signed));
        signed.within(Sign::Unsigned, other.read(Sign::Unsigned)).with_ones(other.ones)
    }

    /// What holds of a value that is either.
    pub fn hull(mut self, other: Range) -> Range {
        for sign in [Sign::Signed, Sign::Unsigned] {
            self.set(sign, self.read(sign).hull(other.read(sign)));
        }
        Range { ones: self.ones | other.ones, ..self }
    }

    /// The range of an instruction's result, given those of its operands.
    pub fn of_result(inst: &Inst, operand: impl Fn(usize) -> Range) -> Range {
        use Sign::*;
        let (ty, any) = (inst.ty, Range::any(inst.ty));
        let up_to = |max: i128| any.within(Unsigned, Interval::at_most(max));
        let if_fits = |range: Range, sign, exact: Interval| {
            if exact.fits(ty, sign) { range.within(sign, exact) } else { range }
        };
        let count = || Some(operand(1).as_constant()? as u32 % ty.bits());
        match inst.op {
            Op::Add | Op::Sub | Op::Mul => {
                let (x, y) = (operand(0), operand(1));
                let exact = |sign| x.read(sign).combine(inst.op, y.read(sign));
                let zeros = (x.ones | y.ones).trailing_zeros();
                let aligned = Range { ones: any.ones & u64::MAX.unbounded_shl(zeros), ..any };
                if_fits(if_fits(aligned, Signed, exact(Signed)), Unsigned, exact(Unsigned))
            }
            op if op.effect() == Effect::Check && overflowing(op).is_some() => {
                let exact = |(op, sign)| {
                    any.within(sign, operand(0).read(sign).combine(op, operand(1).read(sign)))
                };
                overflowing(op).map_or(any, exact)
            }
            Op::And => {
                let (x, y) = (operand(0), operand(1));
                up_to(x.unsigned.1.min(y.unsigned.1).into()).with_ones(x.ones & y.ones)
            }
            Op::Or | Op::Xor => any.with_ones(operand(0).ones | operand(1).ones),
            Op::Shl => count().map_or(any, |count| {
                let (x, factor) = (operand(0), Interval { min: 1 << count, max: 1 << count });
                let exact = |sign| x.read(sign).combine(Op::Mul, factor);
                let shifted = any.with_ones(x.ones << count);
                if_fits(if_fits(shifted, Signed, exact(Signed)), Unsigned, exact(Unsigned))
            }),
            Op::Ushr | Op::Sshr => {
                let sign = if inst.op == Op::Ushr { Unsigned } else { Signed };
                let Interval { min, max } = operand(0).read(sign);
                any.within(
                    sign,
                    match count() {
                        Some(count) => Interval { min: min >> count, max: max >> count },
                        None => Interval { min: min.min(0), max: max.max(0) },
                    },
                )
            }
            Op::Udiv | Op::UdivUnchecked => {
                up_to((operand(0).unsigned.1 / operand(1).unsigned.0.max(1)).into())
            }
            Op::Urem | Op::UremUnchecked => {
                up_to(operand(0).unsigned.1.min(operand(1).unsigned.1.saturating_sub(1)).into())
            }
            Op::Sdiv | Op::SdivUnchecked => {
                match (operand(0).read(Signed), operand(1).read(Signed).min) {
                    (Interval { min, max }, least @ 1..) => any.within(
                        Signed,
                        Interval { min: min.min(0) / least, max: max.max(0) / least },
                    ),
                    _ => any,
                }
            }
            Op::Srem | Op::SremUnchecked => {
                let (x, y) = (operand(0).read(Signed), operand(1).read(Signed));
                let most = y.max.max(-y.min) - 1;
                any.within(
                    Signed,
                    Interval { min: x.min.min(0).max(-most), max: x.max.max(0).min(most) },
                )
            }
            Op::Clz | Op::Ctz | Op::Popcnt => up_to(ty.bits().into()),
            Op::Zext => any.within(Unsigned, operand(0).read(Unsigned)).with_ones(operand(0).ones),
            Op::Sext => any.within(Signed, operand(0).read(Signed)),
            Op::Trunc if !operand(0).ty.is_compound() => {
                let x = operand(0);
                if_fits(
                    if_fits(any.with_ones(x.ones), Signed, x.read(Signed)),
                    Unsigned,
                    x.read(Unsigned),
                )
            }
            Op::Select => operand(1).hull(operand(2)),
            _ => any,
        }
    }
}

/// The arithmetic whose overflow an op traps on or reports, and how it reads its operands.
#[inline]
pub(super) fn overflowing(op: Op) -> Option<(Op, Sign)> {
    Some(match op {
        Op::SaddChecked | Op::SaddOverflows => (Op::Add, Sign::Signed),
        Op::UaddChecked | Op::UaddOverflows => (Op::Add, Sign::Unsigned),
        Op::SsubChecked | Op::SsubOverflows => (Op::Sub, Sign::Signed),
        Op::UsubChecked => (Op::Sub, Sign::Unsigned),
        Op::SmulChecked | Op::SmulOverflows => (Op::Mul, Sign::Signed),
        Op::UmulChecked | Op::UmulOverflows => (Op::Mul, Sign::Unsigned),
        _ => return None,
    })
}
