//! Puts into words what is known of a check's operands, as the walk reaches it. It decides nothing.

use super::knowledge::is_followed;
use super::range::{Interval, Sign, overflowing};
use super::{Prover, within_bounds};
use crate::ir::*;
use crate::passes::gate::Verdict;

impl Prover<'_> {
    /// The verdict on an instruction, if it is a check of integers.
    pub(super) fn explain(&self, function: &Function, check: &Inst) -> Option<Verdict> {
        if check.op == Op::TrapIf {
            return Some(Err("nothing shows that its condition is false".into()));
        }
        if check.op.effect() != Effect::Check || check.op == Op::Nilcheck {
            return None;
        }
        if !is_followed(check.ty) {
            return Some(Err(format!("the ranges of {} are not followed", check.ty)));
        }
        let sign = match (check.op, overflowing(check.op)) {
            (_, Some((_, sign))) => sign,
            (Op::Sdiv | Op::Srem, _) => Sign::Signed,
            _ => Sign::Unsigned,
        };
        let ranges =
            [0, 1].map(|index| self.knowledge.range(function, check.arg(index)).read(sign));
        let [x, y] = ranges.map(|range| describe(range, check.ty, sign));
        if check.op == Op::Boundscheck {
            return Some(match self.knowledge.proves(function, within_bounds(check)) {
                true if ranges[0].max < ranges[1].min => {
                    Ok(format!("the index is {x}, and the length is {y}"))
                }
                true => Ok("an earlier test keeps the index below the length".into()),
                false => Err(format!("nothing keeps the index ({x}) below the length ({y})")),
            });
        }
        let reason = match overflowing(check.op) {
            Some((op, _)) => format!("the operands of the `{}` are {x} and {y}", op.name()),
            None => format!("the divisor is {y}"),
        };
        Some(if self.cheaper_op(function, check).is_some() { Ok(reason) } else { Err(reason) })
    }
}

fn describe(Interval { min, max }: Interval, ty: Type, sign: Sign) -> String {
    let whole = Interval::of_type(ty, sign);
    match (min == whole.min, max == whole.max) {
        _ if min == max => min.to_string(),
        (true, true) => format!("any {ty}"),
        (false, true) => format!("at least {min}"),
        (true, false) => format!("at most {max}"),
        (false, false) => format!("{min} to {max}"),
    }
}
