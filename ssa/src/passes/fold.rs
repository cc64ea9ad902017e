//! Constant folding of one instruction.

use crate::eval::evaluate;
use crate::ir::*;

/// The bits of a number.
#[inline]
pub(super) fn bits_of(inst: &Inst) -> Option<i64> {
    matches!(inst.op, Op::Iconst | Op::Fconst).then(|| inst.bits())
}

/// The result of a scalar instruction, if `known` gives the bits of its operands and they decide it.
#[inline]
pub(super) fn fold(
    function: &Function,
    inst: &Inst,
    known: impl Fn(Value) -> Option<i64>,
) -> Option<i64> {
    let mut operands = [0; 3];
    for (bits, &arg) in operands.iter_mut().zip(inst.args()) {
        *bits = function[arg].ty.unsigned(known(arg)?).into();
    }
    let computes = matches!(inst.op.effect(), Effect::Pure | Effect::Partial | Effect::Check);
    let computes = computes && !inst.ty.is_vector();
    let operand_type = function[*inst.args().first().filter(|_| computes)?].ty;
    let bits = evaluate(inst.op, inst.ty, operand_type, &operands[..inst.args().len()])?;
    Some(inst.ty.wrap(bits as i64))
}
