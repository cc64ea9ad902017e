//! Integers of more than 128 bits as operands. Each is an array of the limbs that [`Wide`] works on.

use super::intrinsic_table::{Lanewise, Row};
use super::{Body, Operand};
use crate::Result;
use crate::cursor::unsupported;
use crate::expand::integer::Sign;
use crate::expand::wide::Wide;
use crate::types::{Kind, Ty};
use planish_ssa::{Emit, Op, SourceError, Type, Value};

impl Body<'_, '_> {
    /// Operations on integers of this width, which is more than 128 bits.
    pub(super) fn wide(&mut self, bits: u32) -> Wide<'_> {
        Wide::new(&mut self.builder, bits)
    }

    pub(super) fn wide_binary(&mut self, op: Op, bits: u32, pair: [Operand; 2]) -> Result<Operand> {
        let [x, y] = pair.map(|operand| self.members(operand.value));
        let limbs = self.wide(bits).binary(op, &x, &y);
        self.make(pair[0].ty, &limbs)
    }

    pub(super) fn wide_compare(&mut self, op: Op, bits: u32, pair: [Operand; 2]) -> Value {
        let [x, y] = pair.map(|operand| self.members(operand.value));
        self.wide(bits).compare(op, &x, &y)
    }

    /// Whether `add`, `sub` or `mul` overflows.
    pub(super) fn wide_overflows(
        &mut self,
        op: Op,
        sign: Sign,
        bits: u32,
        pair: [Operand; 2],
    ) -> Value {
        let [x, y] = pair.map(|operand| self.members(operand.value));
        self.wide(bits).overflows(op, sign, &x, &y)
    }

    /// Extends or truncates an integer to another, where one of the two or both are wide.
    pub(super) fn wide_resize(&mut self, sign: Sign, x: Operand, to: Ty) -> Result<Operand> {
        let [from_bits, to_bits] = [x.ty, to].map(|ty| self.unit.types.scalar_bits(ty));
        if from_bits <= Ty::MAX_INT_BITS {
            let limbs = self.wide(to_bits).widen(sign, x.value, from_bits);
            return self.make(to, &limbs);
        }
        let limbs = self.members(x.value);
        if to_bits <= Ty::MAX_INT_BITS {
            return Ok(Operand { value: self.wide(from_bits).narrow(&limbs, to_bits), ty: to });
        }
        let limbs = self.wide(from_bits).resize(sign, &limbs, to_bits);
        self.make(to, &limbs)
    }

    /// The low 64 bits of an index that is wide. Any other is left as it is.
    pub(super) fn narrow_index(&mut self, index: Operand) -> Result<Operand> {
        match self.unit.types.wide_bits(index.ty) {
            Some(_) => self.wide_resize(Sign::Unsigned, index, Ty::I64),
            None => Ok(index),
        }
    }

    pub(super) fn wide_to_float(&mut self, sign: Sign, x: Operand, to: Ty) -> Result<Operand> {
        let (limbs, float) = (self.members(x.value), self.float_type(to)?);
        let bits = self.unit.types.scalar_bits(x.ty);
        Ok(Operand { value: self.wide(bits).convert_to_float(sign, &limbs, float), ty: to })
    }

    pub(super) fn float_to_wide(&mut self, sign: Sign, x: Operand, to: Ty) -> Result<Operand> {
        self.float_type(x.ty)?;
        let bits = self.unit.types.scalar_bits(to);
        let limbs = self.wide(bits).saturate_float(sign, x.value);
        self.make(to, &limbs)
    }

    /// Takes the value of one of a `switch`'s cases, and says whether `subject`, of over 64 bits, has it.
    pub(super) fn is_wide_case(&mut self, subject: Operand) -> Result<Value> {
        let case = Operand { value: self.value(subject.ty)?, ..subject };
        Ok(match self.unit.types.wide_bits(subject.ty) {
            Some(bits) => self.wide_compare(Op::Eq, bits, [subject, case]),
            None => self.builder.binary(Op::Eq, subject.value, case.value),
        })
    }

    /// An intrinsic whose operands or whose result, which is a `ty`, are wide.
    pub(super) fn wide_intrinsic(
        &mut self,
        function: Lanewise,
        row: &Row,
        ty: Ty,
        operands: &[Operand],
    ) -> Result<Operand> {
        let is_integer = matches!(self.unit.types.kind(ty), Kind::Int(_));
        let bits = match (function, self.unit.types.wide_bits(operands[0].ty)) {
            (Lanewise::SaturateFloat(sign), _) => return self.float_to_wide(sign, operands[0], ty),
            (_, Some(bits)) if is_integer => bits,
            _ => return Err(self.too_wide(&format!("`llvm.{}`", row.name))),
        };
        let alike = operands.iter().filter(|operand| operand.ty == operands[0].ty);
        let all: Vec<_> = alike.map(|operand| self.members(operand.value)).collect();
        let (x, mut wide) = (&all[0], self.wide(bits));
        let limbs = match (function, &all[1..]) {
            (Lanewise::Abs, _) => wide.abs(x),
            (Lanewise::Min(sign), [y]) => {
                let is_less = wide.less(sign, x, y);
                wide.select(is_less, x, y)
            }
            (Lanewise::Max(sign), [y]) => {
                let is_less = wide.less(sign, x, y);
                wide.select(is_less, y, x)
            }
            (Lanewise::ThreeWay(sign), [y]) => {
                let order = [wide.less(sign, y, x), wide.less(sign, x, y)];
                let [above, below] =
                    order.map(|holds| self.builder.convert(Op::Zext, Type::I8, holds));
                let value = self.builder.binary(Op::Sub, above, below);
                return match ty.int_bits() {
                    Some(to) => {
                        Ok(Operand { value: self.int(8).resize(Sign::Signed, value, to), ty })
                    }
                    None => self.wide_resize(Sign::Signed, Operand { value, ty: Ty::I8 }, ty),
                };
            }
            (Lanewise::Saturating(op, sign), [y]) => wide.saturating(op, sign, x, y),
            (Lanewise::Funnel(op), [y, count]) => wide.funnel_shift(op, [x, y, count]),
            (Lanewise::Count(op), _) => {
                let count = wide.count_bits(op, x);
                wide.widen(Sign::Unsigned, count, 64)
            }
            (Lanewise::ReverseBytes, _) => wide.reverse(x, false),
            (Lanewise::ReverseBits, _) => wide.reverse(x, true),
            _ => return Err(self.too_wide(&format!("`llvm.{}`", row.name))),
        };
        self.make(operands[0].ty, &limbs)
    }

    /// The refusal of an operation that only narrower integers have.
    #[cold]
    pub(super) fn too_wide(&self, operation: &str) -> SourceError {
        unsupported(self.start, format_args!("{operation} with an integer of more than 128 bits"))
    }
}
