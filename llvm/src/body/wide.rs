//! Integers of more than 128 bits as operands. Each is an array of the limbs that [`Wide`] works on.

use super::{Body, Operand};
use crate::Result;
use crate::cursor::unsupported;
use crate::expand::integer::Sign;
use crate::expand::wide::Wide;
use crate::types::Ty;
use planish_ssa::{Op, SourceError, Value};

impl Body<'_, '_> {
    /// Operations on integers of this width, which is more than 128 bits.
    pub(super) fn wide(&mut self, bits: u32) -> Wide<'_> {
        Wide::new(&mut self.builder, bits)
    }

    pub(super) fn wide_binary(&mut self, op: Op, bits: u32, pair: [Operand; 2]) -> Result<Operand> {
        let [x, y] = pair.map(|operand| self.members(operand.value));
        let limbs = self.wide(bits).binary(op, &x, &y).ok_or_else(|| self.too_wide("division"))?;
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

    /// The refusal of an operation that only narrower integers have.
    #[cold]
    pub(super) fn too_wide(&self, operation: &str) -> SourceError {
        unsupported(self.start, format_args!("{operation} with an integer of more than 128 bits"))
    }
}
