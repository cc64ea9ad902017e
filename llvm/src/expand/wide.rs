//! Integers of more than 128 bits, for `_BitInt` and for long runs of bit-fields.
//!
//! Such an integer is a list of `i64` limbs, the lowest first, with the spare bits of the last zero.

use super::bits;
use super::integer::{Int, Sign};
use planish_ssa::{Emit, FunctionBuilder, Marks, Op, Type, Value};

pub type Limbs = Vec<Value>;

/// Emits operations on the integers of one such width.
pub struct Wide<'b> {
    pub(super) builder: &'b mut FunctionBuilder,
    pub(super) bits: u32,
}

impl<'b> Wide<'b> {
    pub fn new(builder: &'b mut FunctionBuilder, bits: u32) -> Self {
        Wide { builder, bits }
    }

    fn limb_count(&self) -> usize {
        self.bits.div_ceil(64) as usize
    }

    /// How many bits of a limb belong to the integer.
    fn bits_in(&self, limb: usize) -> u32 {
        (self.bits - 64 * limb as u32).min(64)
    }

    pub(super) fn number(&mut self, value: i64) -> Value {
        self.builder.constant(Type::I64, value)
    }

    /// A constant that an `i64` can hold.
    pub(super) fn small(&mut self, value: i64) -> Limbs {
        let indices = 0..self.limb_count();
        let limb = |index| {
            let whole = if index == 0 { value } else { value >> 63 };
            self.number(whole & (u64::MAX >> (64 - self.bits_in(index))) as i64)
        };
        indices.map(limb).collect()
    }

    /// Whether the highest bit is set.
    pub(super) fn is_negative(&mut self, x: &[Value]) -> Value {
        let top =
            self.builder.binary_constant(Op::And, x[x.len() - 1], 1 << ((self.bits - 1) % 64));
        self.builder.binary_constant(Op::Ne, top, 0)
    }

    pub(super) fn negated_if(&mut self, condition: Value, x: &[Value]) -> Limbs {
        let zero = self.small(0);
        let negated = self.binary(Op::Sub, &zero, x);
        self.select(condition, &negated, x)
    }

    pub fn select(&mut self, condition: Value, x: &[Value], y: &[Value]) -> Limbs {
        x.iter().zip(y).map(|(&x, &y)| self.builder.select(condition, x, y)).collect()
    }

    /// The low bits of `limbs`, of which there are enough.
    fn wrap(&mut self, mut limbs: Limbs) -> Limbs {
        let last = self.limb_count() - 1;
        limbs.truncate(last + 1);
        if let spare @ 1.. = 64 - self.bits_in(last) {
            let mask = (u64::MAX >> spare) as i64;
            limbs[last] = self.builder.binary_constant(Op::And, limbs[last], mask);
        }
        limbs
    }

    /// `x` extended through its spare bits, and the limb that would extend it further.
    fn extended(&mut self, sign: Sign, x: &[Value]) -> (Limbs, Value) {
        let (mut limbs, last) = (x.to_vec(), x.len() - 1);
        if sign == Sign::Unsigned {
            return (limbs, self.number(0));
        }
        if let spare @ 1.. = i64::from(64 - self.bits_in(last)) {
            let raised = self.builder.binary_constant(Op::Shl, x[last], spare);
            limbs[last] = self.builder.binary_constant(Op::Sshr, raised, spare);
        }
        let fill = self.builder.binary_constant(Op::Sshr, limbs[last], 63);
        (limbs, fill)
    }

    /// `x` extended or truncated to `bits`, which are more than 128 too.
    pub fn resize(&mut self, sign: Sign, x: &[Value], bits: u32) -> Limbs {
        let (mut limbs, fill) = self.extended(sign, x);
        let mut to = Wide::new(self.builder, bits);
        limbs.resize(to.limb_count(), fill);
        to.wrap(limbs)
    }

    /// The extension of `x`, which has at most 128 `bits`.
    pub fn widen(&mut self, sign: Sign, x: Value, bits: u32) -> Limbs {
        let whole = bits.next_multiple_of(64);
        let x = Int::new(self.builder, bits).resize(sign, x, whole);
        let limbs = bits::regroup(self.builder, &[x], whole, 64);
        Wide::new(self.builder, whole).resize(sign, &limbs, self.bits)
    }

    /// `x` truncated to at most 128 `bits`.
    pub fn narrow(&mut self, x: &[Value], bits: u32) -> Value {
        let whole = bits.next_multiple_of(64);
        let x = bits::regroup(self.builder, &x[..whole as usize / 64], 64, whole)[0];
        Int::new(self.builder, whole).resize(Sign::Unsigned, x, bits)
    }

    /// Arithmetic, logic or a shift.
    pub fn binary(&mut self, op: Op, x: &[Value], y: &[Value]) -> Limbs {
        let limbs = match op {
            Op::And | Op::Or | Op::Xor => {
                return x.iter().zip(y).map(|(&x, &y)| self.builder.binary(op, x, y)).collect();
            }
            Op::Add | Op::Sub => self.carry_through(op, x, y),
            Op::Mul => self.multiply(x, y),
            // A count that needs a second limb gives poison.
            Op::Shl | Op::Ushr | Op::Sshr => self.shift(op, x, y[0]),
            _ => {
                let is_signed = matches!(op, Op::SdivUnchecked | Op::SremUnchecked);
                let sign = if is_signed { Sign::Signed } else { Sign::Unsigned };
                let [quotient, remainder] = self.divide(sign, x, y);
                let is_quotient = matches!(op, Op::SdivUnchecked | Op::UdivUnchecked);
                return if is_quotient { quotient } else { remainder };
            }
        };
        self.wrap(limbs)
    }

    /// Whether `add`, `sub` or `mul` gives another number than it does at twice the width.
    pub fn overflows(&mut self, op: Op, sign: Sign, x: &[Value], y: &[Value]) -> Value {
        let double = 2 * self.bits.next_multiple_of(64);
        let [x, y] = [x, y].map(|limbs| self.resize(sign, limbs, double));
        let exact = match op {
            Op::Mul => self.multiply(&x, &y),
            _ => self.carry_through(op, &x, &y),
        };
        let wrapped = self.wrap(exact.clone());
        let wrapped = self.resize(sign, &wrapped, double);
        Wide::new(self.builder, double).compare(Op::Ne, &wrapped, &exact)
    }

    /// `add` or `sub`, on as many limbs as the shorter operand has.
    fn carry_through(&mut self, op: Op, x: &[Value], y: &[Value]) -> Limbs {
        let wraps = if op == Op::Add { Op::UaddOverflows } else { Op::Ult };
        let mut carry = self.number(0);
        let step = |(&x, &y)| {
            let partial = self.builder.binary(op, x, y);
            let result = self.builder.binary(op, partial, carry);
            let first = self.builder.binary(wraps, x, y);
            let second = self.builder.binary(wraps, partial, carry);
            let either = self.builder.binary(Op::Or, first, second);
            carry = self.builder.convert(Op::Zext, Type::I64, either);
            result
        };
        x.iter().zip(y).map(step).collect()
    }

    fn multiply(&mut self, x: &[Value], y: &[Value]) -> Limbs {
        let mut product = vec![self.number(0); x.len()];
        for (place, &y) in y.iter().enumerate() {
            for (half, place) in [(Op::Mul, place), (Op::Umulhi, place + 1)] {
                let reaching = &x[..x.len() - place];
                let row: Limbs =
                    reaching.iter().map(|&x| self.builder.binary(half, x, y)).collect();
                let sum = self.carry_through(Op::Add, &product[place..], &row);
                product[place..].copy_from_slice(&sum);
            }
        }
        product
    }

    /// Shifts by whole limbs, and then by what is left of `count`.
    fn shift(&mut self, op: Op, x: &[Value], count: Value) -> Limbs {
        let sign = if op == Op::Sshr { Sign::Signed } else { Sign::Unsigned };
        let (mut limbs, fill) = self.extended(sign, x);
        let moved = |limbs: &[Value], distance: usize| -> Limbs {
            let source = |index: usize| match op {
                Op::Shl => limbs.get(index.checked_sub(distance)?),
                _ => limbs.get(index.checked_add(distance)?),
            };
            (0..limbs.len()).map(|index| source(index).copied().unwrap_or(fill)).collect()
        };
        if let Some(count) = self.builder.function()[count].as_int() {
            limbs = moved(&limbs, count as usize / 64);
        } else {
            for distance in (0..=(x.len() - 1).ilog2()).map(|power| 1 << power) {
                let bit = self.builder.binary_constant(Op::And, count, 64 * distance as i64);
                let stays = self.builder.binary_constant(Op::Eq, bit, 0);
                let choices = limbs.iter().zip(moved(&limbs, distance));
                limbs = choices.map(|(&old, new)| self.builder.select(stays, old, new)).collect();
            }
        }
        let mut limb = Int::new(self.builder, 64);
        let join = |(&own, neighbour)| match op {
            Op::Shl => limb.funnel_shift(Op::Rotl, own, neighbour, count),
            _ => limb.funnel_shift(Op::Rotr, neighbour, own, count),
        };
        limbs.iter().zip(moved(&limbs, 1)).map(join).collect()
    }

    /// The highest limb in which `x` and `y` differ decides, or else the lowest.
    pub fn compare(&mut self, op: Op, x: &[Value], y: &[Value]) -> Value {
        let (sign, unsigned) = match op {
            Op::Slt => (Sign::Signed, Op::Ult),
            Op::Sle => (Sign::Signed, Op::Ule),
            _ => (Sign::Unsigned, op),
        };
        let [(x, _), (y, _)] = [x, y].map(|limbs| self.extended(sign, limbs));
        let mut holds = self.builder.binary(unsigned, x[0], y[0]);
        for index in 1..x.len() {
            let op = if index == x.len() - 1 { op } else { unsigned };
            let [ties, here] = [Op::Eq, op].map(|op| self.builder.binary(op, x[index], y[index]));
            holds = self.builder.select(ties, holds, here);
        }
        holds
    }

    /// Loads an integer, touching only its own bytes.
    pub fn load(&mut self, address: Value, marks: Marks) -> Limbs {
        let limbs = (0..self.limb_count()).map(|index| {
            let place = self.builder.field_address(address, 8 * index as i64);
            let whole = self.bits_in(index).next_multiple_of(8);
            let limb = bits::load(self.builder, whole, place, marks);
            Int::new(self.builder, whole).resize(Sign::Unsigned, limb, 64)
        });
        let limbs = limbs.collect();
        self.wrap(limbs)
    }

    /// Stores an integer, touching only its own bytes.
    pub fn store(&mut self, address: Value, x: &[Value], marks: Marks) {
        for (index, &limb) in x.iter().enumerate() {
            let place = self.builder.field_address(address, 8 * index as i64);
            let whole = self.bits_in(index).next_multiple_of(8);
            bits::store(self.builder, whole, place, limb, marks);
        }
    }
}
