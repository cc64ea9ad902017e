//! Integer operations at any width from 1 to 128 bits.
//!
//! An `i1` is a `bool`. An integer of another width that the IR lacks lies in the next wider type,
//! with the spare bits zero. An operation that could set them clears them again, and a signed one
//! first shifts its operands to the top of that type or extends their sign through it. At the IR's
//! own widths those steps emit nothing, so one definition serves every width.

use crate::literal::low_bits;
use planish_ssa::{Emit, FunctionBuilder, Inst, Op, Type, Value};

/// Whether integers are read as signed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    /// One of two things, by the sign.
    #[inline]
    pub fn choose<T>(self, signed: T, unsigned: T) -> T {
        if self == Sign::Signed { signed } else { unsigned }
    }
}

/// Emits operations on the integers of one width.
pub struct Int<'b> {
    builder: &'b mut FunctionBuilder,
    bits: u32,
    /// The type that arithmetic is done in. It is `i8` for `i1`.
    ty: Type,
}

impl<'b> Int<'b> {
    #[inline]
    pub fn new(builder: &'b mut FunctionBuilder, bits: u32) -> Self {
        let ty = match bits {
            ..=8 => Type::I8,
            9..=16 => Type::I16,
            17..=32 => Type::I32,
            33..=64 => Type::I64,
            _ => Type::I128,
        };
        Int { builder, bits, ty }
    }

    #[inline]
    fn spare_bits(&self) -> u32 {
        self.ty.bits() - self.bits
    }

    /// The constant with the low bits of `value`.
    #[inline]
    pub fn constant(&mut self, value: u128) -> Value {
        if self.bits == 1 {
            return self.builder.constant(Type::BOOL, value as i64);
        }
        self.number(value & low_bits(self.bits))
    }

    /// A constant of the arithmetic type.
    #[inline]
    fn number(&mut self, value: u128) -> Value {
        if self.ty == Type::I128 {
            return self.builder.wide_constant(value as i128);
        }
        self.builder.constant(self.ty, value as i64)
    }

    fn with_number(&mut self, op: Op, x: Value, y: u128) -> Value {
        let y = self.number(y);
        self.builder.binary(op, x, y)
    }

    fn shift(&mut self, op: Op, x: Value, count: u32) -> Value {
        if count == 0 { x } else { self.with_number(op, x, count.into()) }
    }

    /// `x` zero-extended to the arithmetic type.
    fn unsigned(&mut self, x: Value) -> Value {
        if self.bits == 1 { self.builder.convert(Op::Zext, self.ty, x) } else { x }
    }

    /// `x` at the top of the arithmetic type, where it compares and overflows as at its own width.
    fn raised(&mut self, x: Value) -> Value {
        let x = self.unsigned(x);
        self.shift(Op::Shl, x, self.spare_bits())
    }

    /// `x` extended to the arithmetic type.
    pub fn extended(&mut self, sign: Sign, x: Value) -> Value {
        if sign == Sign::Unsigned {
            return self.unsigned(x);
        }
        let raised = self.raised(x);
        self.shift(Op::Sshr, raised, self.spare_bits())
    }

    /// The low bits of a value of the arithmetic type.
    pub fn wrap(&mut self, x: Value) -> Value {
        if self.bits == 1 || self.spare_bits() == 0 {
            return self.fit(x);
        }
        self.with_number(Op::And, x, low_bits(self.bits))
    }

    /// As [`wrap`](Self::wrap), where the spare bits are known to be zero.
    fn fit(&mut self, x: Value) -> Value {
        if self.bits == 1 { self.builder.convert(Op::Trunc, Type::BOOL, x) } else { x }
    }

    /// Arithmetic, logic or a shift.
    #[inline]
    pub fn binary(&mut self, op: Op, x: Value, y: Value) -> Value {
        if self.spare_bits() == 0 {
            return self.builder.emit(Inst::new(op, self.ty, &[x, y]));
        }
        self.odd_binary(op, x, y)
    }

    fn odd_binary(&mut self, op: Op, x: Value, y: Value) -> Value {
        let (x_sign, y_sign) = match op {
            Op::And | Op::Or | Op::Xor => return self.builder.binary(op, x, y),
            Op::SdivUnchecked | Op::SremUnchecked => (Sign::Signed, Sign::Signed),
            Op::Sshr => (Sign::Signed, Sign::Unsigned),
            _ => (Sign::Unsigned, Sign::Unsigned),
        };
        let (x, y) = (self.extended(x_sign, x), self.extended(y_sign, y));
        let result = self.builder.binary(op, x, y);
        let stays_in_range = matches!(op, Op::Ushr | Op::UdivUnchecked | Op::UremUnchecked);
        if stays_in_range { self.fit(result) } else { self.wrap(result) }
    }

    /// [`binary`](Self::binary) with a constant.
    pub fn binary_constant(&mut self, op: Op, x: Value, y: u128) -> Value {
        let y = self.constant(y);
        self.binary(op, x, y)
    }

    #[inline]
    pub fn compare(&mut self, op: Op, x: Value, y: Value) -> Value {
        let (x, y) = match op {
            _ if self.spare_bits() == 0 => (x, y),
            Op::Slt | Op::Sle => (self.raised(x), self.raised(y)),
            Op::Ult | Op::Ule => (self.unsigned(x), self.unsigned(y)),
            _ => (x, y),
        };
        self.builder.emit(Inst::new(op, Type::BOOL, &[x, y]))
    }

    fn less(&mut self, sign: Sign, x: Value, y: Value) -> Value {
        self.compare(sign.choose(Op::Slt, Op::Ult), x, y)
    }

    fn is_negative(&mut self, x: Value) -> Value {
        let zero = self.constant(0);
        self.less(Sign::Signed, x, zero)
    }

    /// `x` extended or truncated to `bits`.
    #[inline]
    pub fn resize(&mut self, sign: Sign, x: Value, bits: u32) -> Value {
        if bits == self.bits {
            return x;
        }
        if bits == 1 {
            return self.builder.convert(Op::Trunc, Type::BOOL, x);
        }
        let widens = bits > self.bits;
        let (x, from) = match self.bits {
            1 => (x, Type::BOOL),
            _ if widens && self.spare_bits() > 0 => (self.extended(sign, x), self.ty),
            _ => (x, self.ty),
        };
        let mut to = Int::new(self.builder, bits);
        let op = if widens { sign.choose(Op::Sext, Op::Zext) } else { Op::Trunc };
        let x = if from == to.ty { x } else { to.builder.convert(op, to.ty, x) };
        if op == Op::Zext { x } else { to.wrap(x) }
    }

    pub fn min(&mut self, sign: Sign, x: Value, y: Value) -> Value {
        let is_less = self.less(sign, x, y);
        self.builder.select(is_less, x, y)
    }

    pub fn max(&mut self, sign: Sign, x: Value, y: Value) -> Value {
        let is_less = self.less(sign, x, y);
        self.builder.select(is_less, y, x)
    }

    pub fn abs(&mut self, x: Value) -> Value {
        let (is_negative, wide) = (self.is_negative(x), self.unsigned(x));
        let negated = self.builder.unary(Op::Neg, wide);
        let negated = self.wrap(negated);
        self.builder.select(is_negative, negated, x)
    }

    /// -1, 0 or 1, in an integer of `bits`, as `x` is below, at or above `y`.
    pub fn three_way(&mut self, sign: Sign, x: Value, y: Value, bits: u32) -> Value {
        let [above, below] = [(y, x), (x, y)].map(|(lesser, greater)| {
            let holds = self.less(sign, lesser, greater);
            Int::new(self.builder, 1).resize(Sign::Unsigned, holds, bits)
        });
        Int::new(self.builder, bits).binary(Op::Sub, above, below)
    }

    /// Whether `add`, `sub` or `mul` overflows.
    pub fn overflows(&mut self, op: Op, sign: Sign, x: Value, y: Value) -> Value {
        let test = match op {
            Op::Add => sign.choose(Op::SaddOverflows, Op::UaddOverflows),
            Op::Sub => sign.choose(Op::SsubOverflows, Op::Ult),
            _ => sign.choose(Op::SmulOverflows, Op::UmulOverflows),
        };
        let x = self.raised(x);
        let y = if op == Op::Mul { self.extended(sign, y) } else { self.raised(y) };
        self.builder.binary(test, x, y)
    }

    /// `add`, `sub` or `shl`, with the nearest value of the type in place of an overflow.
    pub fn saturating(&mut self, op: Op, sign: Sign, x: Value, y: Value) -> Value {
        let result = self.binary(op, x, y);
        let overflows = if op == Op::Shl {
            let restored = self.binary(sign.choose(Op::Sshr, Op::Ushr), result, y);
            self.compare(Op::Ne, restored, x)
        } else {
            self.overflows(op, sign, x, y)
        };
        let limit = if sign == Sign::Signed {
            let (least, is_negative) = (1 << (self.bits - 1), self.is_negative(x));
            let (least, greatest) = (self.constant(least), self.constant(least - 1));
            self.builder.select(is_negative, least, greatest)
        } else {
            self.constant(if op == Op::Sub { 0 } else { u128::MAX })
        };
        self.builder.select(overflows, limit, result)
    }

    /// `fshl` if `rotation` is `rotl`, else `fshr`: half of `high:low`, shifted.
    pub fn funnel_shift(&mut self, rotation: Op, high: Value, low: Value, count: Value) -> Value {
        if high == low && self.spare_bits() == 0 {
            return self.builder.binary(rotation, high, count);
        }
        let (near, far, towards, away) = match rotation {
            Op::Rotl => (high, low, Op::Shl, Op::Ushr),
            _ => (low, high, Op::Ushr, Op::Shl),
        };
        let bits = u128::from(self.bits);
        let known = self.builder.function()[count].as_int();
        let (near, far) = match known.map(|count| (count as u128 & low_bits(self.bits)) % bits) {
            _ if bits == 1 => return near,
            Some(0) => return near,
            Some(count) => (
                self.binary_constant(towards, near, count),
                self.binary_constant(away, far, bits - count),
            ),
            None => {
                let count = if bits.is_power_of_two() {
                    self.with_number(Op::And, count, bits - 1)
                } else {
                    self.with_number(Op::UremUnchecked, count, bits)
                };
                // The far half moves in two steps, since one of the whole width would be none.
                let (far, most) = (self.binary_constant(away, far, 1), self.number(bits - 1));
                let rest = self.builder.binary(Op::Sub, most, count);
                (self.binary(towards, near, count), self.binary(away, far, rest))
            }
        };
        self.builder.binary(Op::Or, near, far)
    }

    /// `clz`, `ctz` or `popcnt`.
    pub fn count_bits(&mut self, op: Op, x: Value) -> Value {
        let (mut x, spare) = (self.unsigned(x), self.spare_bits());
        if op == Op::Ctz && spare > 0 {
            x = self.with_number(Op::Or, x, 1 << self.bits);
        }
        let mut count = self.builder.unary(op, x);
        if op == Op::Clz && spare > 0 {
            count = self.with_number(Op::Sub, count, spare.into());
        }
        self.fit(count)
    }

    /// Reverses the order of the bytes, and if asked that of the bits in each.
    pub fn reverse(&mut self, x: Value, bits_too: bool) -> Value {
        let mut x = self.unsigned(x);
        if self.ty != Type::I8 {
            x = self.builder.unary(Op::Bswap, x);
        }
        if bits_too {
            for (distance, byte) in [(4, 0x0f), (2, 0x33), (1, 0x55)] {
                let mask = u128::from_le_bytes([byte; 16]);
                let (low, high) =
                    (self.with_number(Op::And, x, mask), self.shift(Op::Ushr, x, distance));
                let (up, down) =
                    (self.shift(Op::Shl, low, distance), self.with_number(Op::And, high, mask));
                x = self.builder.binary(Op::Or, up, down);
            }
        }
        let x = self.shift(Op::Ushr, x, self.spare_bits());
        self.fit(x)
    }

    pub fn convert_to_float(&mut self, sign: Sign, x: Value, float: Type) -> Value {
        let x = self.extended(sign, x);
        self.builder.convert(sign.choose(Op::SintToFloat, Op::UintToFloat), float, x)
    }

    /// Rounds a float towards zero. It gives some fixed value if that is out of range.
    pub fn convert_from_float(&mut self, sign: Sign, x: Value) -> Value {
        let op = sign.choose(Op::FloatToSintUnchecked, Op::FloatToUintUnchecked);
        let x = self.builder.convert(op, self.ty, x);
        self.wrap(x)
    }

    /// Rounds a float towards zero, to the nearest value of the type.
    pub fn saturate_float(&mut self, sign: Sign, x: Value) -> Value {
        let op = sign.choose(Op::FloatToSint, Op::FloatToUint);
        let mut x = self.builder.convert(op, self.ty, x);
        if self.spare_bits() > 0 {
            let greatest = low_bits(self.bits) >> sign.choose(1, 0);
            let mut whole = Int::new(self.builder, self.ty.bits());
            let limit = whole.constant(greatest);
            x = whole.min(sign, x, limit);
            if sign == Sign::Signed {
                let limit = whole.constant(!greatest);
                x = whole.max(sign, x, limit);
            }
        }
        self.wrap(x)
    }
}
