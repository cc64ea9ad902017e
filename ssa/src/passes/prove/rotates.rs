//! Narrow rotates that are computed at a greater width, as C does, where only ranges show that the
//! value and the count are small enough. The rules find those whose masks and extensions show it.

use super::knowledge::Knowledge;
use super::range::{Interval, Sign};
use crate::ir::*;
use crate::{Editor, Emit};

pub(super) struct Rotate {
    op: Op,
    ty: Type,
    value: Value,
    count: Value,
}

impl Rotate {
    /// The rotate that a `trunc` or a mask keeps of an `or` of two shifts.
    pub fn find(function: &Function, knowledge: &Knowledge, inst: &Inst) -> Option<Rotate> {
        let both = Some(&function[inst.arg(0)]).filter(|both| both.op == Op::Or)?;
        let ty = match inst.op {
            Op::Trunc => inst.ty,
            Op::And => {
                let mask = function[inst.arg(1)].as_int()?;
                TypeSet::SMALL_INT
                    .iter()
                    .find(|ty| ty.bits() < both.ty.bits() && ty.unsigned(-1) as i64 == mask)?
            }
            _ => return None,
        };
        let [a, b] = [0, 1].map(|index| &function[both.arg(index)]);
        let (up, down) = if a.op == Op::Shl { (a, b) } else { (b, a) };
        if up.op != Op::Shl || !matches!(down.op, Op::Ushr | Op::Sshr) || up.arg(0) != down.arg(0) {
            return None;
        }
        let is_at_most = |value, max| {
            super::is_followed(function[value].ty)
                && knowledge
                    .range(function, value)
                    .read(Sign::Unsigned)
                    .lies_in(Interval::at_most(max))
        };
        let width = i64::from(ty.bits());
        let completes = |count: Value, other: Value| match function[other] {
            rest @ Inst { op: Op::Sub, .. } => {
                rest.arg(1) == count && function[rest.arg(0)].as_int() == Some(width)
            }
            rest => rest
                .as_int()
                .is_some_and(|rest| function[count].as_int() == Some(width.wrapping_sub(rest))),
        };
        let ways = [(Op::Rotl, up.arg(1), down.arg(1)), (Op::Rotr, down.arg(1), up.arg(1))];
        let (op, count, _) = ways.into_iter().find(|&(_, count, other)| completes(count, other))?;
        (is_at_most(up.arg(0), ty.unsigned(-1).into()) && is_at_most(count, width.into()))
            .then(|| Rotate { op, ty, value: up.arg(0), count })
    }

    pub fn emit(self, editor: &mut Editor, result: Type) -> Value {
        let narrow = editor.convert(Op::Trunc, self.ty, self.value);
        let rotated = editor.binary(self.op, narrow, self.count);
        if result == self.ty { rotated } else { editor.convert(Op::Zext, result, rotated) }
    }
}
