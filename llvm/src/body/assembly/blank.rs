//! Assembly without instructions, which programs use to restrain the optimiser.
//!
//! Since nothing looks at its operands, they may be of any type and number. Where they would not all
//! go in registers, it becomes a fence that restrains only the compiler.

use super::Bound;
use crate::Result;
use crate::body::{Body, Operand};
use crate::expand::bits;
use crate::expand::integer::Sign;
use crate::types::Ty;
use planish_ssa::{Emit, Marks, Op, Value};

/// Every machine has registers for this many.
const MAX_PLAIN_OPERANDS: usize = 10;

/// Whether every machine can place these operands.
pub(super) fn is_plain(operands: &[Bound]) -> bool {
    let is_plain = |Bound { constraint, ty, .. }: &Bound| {
        let fits = ty.is_some_and(|ty| {
            [Ty::PTR, Ty::int(8), Ty::int(16), Ty::I32, Ty::I64, Ty::FLOAT, Ty::DOUBLE]
                .contains(&ty)
        });
        match constraint.is_indirect {
            true => constraint.places.contains(['m', 'o', 'g', 'X']),
            false => {
                fits && (constraint.allows_register()
                    && constraint.places != "f"
                    && !constraint.places.starts_with("{st")
                    || constraint.tie().is_some())
            }
        }
    };
    operands.len() <= MAX_PLAIN_OPERANDS && operands.iter().all(is_plain)
}

impl Body<'_, '_> {
    /// An output that is tied to an input has that input's value, and any other is unspecified.
    pub(super) fn blank_assembly(&mut self, operands: &[Bound], ty: Ty) -> Result<Option<Operand>> {
        let mut inputs = vec![None; operands.len()];
        for operand in operands {
            if let Some(input) = operand.constraint.tie().and_then(|output| inputs.get_mut(output))
            {
                *input = operand.argument;
            }
        }
        let mut results = Vec::new();
        for (output, input) in operands.iter().zip(inputs).filter(|(it, _)| it.constraint.is_output)
        {
            match (output.argument, output.ty, input) {
                (Some(address), _, Some(input)) => {
                    self.store_in_parts(address.value, input, Marks::NONE)?
                }
                (None, Some(ty), Some(input)) => {
                    results.push(Operand { value: self.tied(input, ty)?, ty })
                }
                (None, Some(ty), None) => {
                    let lowered = self.lower(ty)?;
                    results.push(Operand { value: self.zero(lowered), ty });
                }
                _ => {}
            }
        }
        self.builder.op(Op::Fence, &[]);
        self.gather_outputs(&results, ty)
    }

    /// What a register that held `input` holds as a `ty`.
    fn tied(&mut self, input: Operand, ty: Ty) -> Result<Value> {
        let Some(lowered) = ty.scalar().filter(|_| input.ty != ty && input.ty.scalar().is_some())
        else {
            return self.unit.types.check(input.ty, ty, self.start).map(|()| input.value);
        };
        let [from, to] = [input.ty, ty].map(|ty| self.unit.types.scalar_bits(ty));
        let value = bits::as_integer(&mut self.builder, input.value);
        let value = self.int(from).resize(Sign::Unsigned, value, to);
        Ok(self.builder.recast(value, lowered))
    }
}
