//! Puts into words why [`nil`](super::nil) has judged a pointer as it has. It decides nothing.

use super::Walk;
use super::nil::MAX_OFFSETS;
use crate::Emit;
use crate::ir::*;
use crate::passes::gate::Verdict;

/// The verdict on a block's parameter.
pub(super) fn of_parameter(is_not_nil: bool) -> Verdict {
    match is_not_nil {
        true => Ok("the pointer is not nil on any of the paths that meet here".into()),
        false => Err("the pointer may be nil on one of the paths that meet here".into()),
    }
}

impl Walk<'_, '_> {
    pub(super) fn explain(&self, pointer: Value, is_not_nil: bool) -> Verdict {
        let function = self.editor.function();
        let proof = |value| self.state.nil.proved.get(value, self.state.scope);
        let base_of = |&value: &Value| {
            let inst = &function[value];
            (inst.marks.contains(Marks::IN_BOUNDS) && proof(value).is_none()).then(|| inst.arg(0))
        };
        let bases = std::iter::successors(Some(pointer), base_of);
        let base = bases.take(MAX_OFFSETS).last().unwrap_or(pointer);
        let (inst, entry) = (&function[base], function.params(function.entry()));
        let what = match (inst.op, proof(base)) {
            (_, Some(check)) if function[check].op == Op::Nilcheck => checked_by(function, check),
            (Op::Nilcheck, _) => checked_by(function, base),
            _ if inst.marks.contains(Marks::NON_NIL) => "is marked `nonnil`".into(),
            (Op::Param, _) if !is_not_nil && entry.contains(&base) => {
                "is a parameter that is not marked `nonnil`".into()
            }
            (Op::Param, None) => return of_parameter(is_not_nil),
            (Op::Param, _) => "has been tested, or is not nil on any path to here".into(),
            (_, Some(_)) => "has been compared with nil".into(),
            (Op::SlotAddress | Op::Alloca, _) => "is an address on the stack".into(),
            (Op::SymbolAddress | Op::ThreadAddress, _) => {
                let name = self.module[inst.symbol()].name().escape_debug();
                format!(
                    "is the address of @{name}{}",
                    if is_not_nil { "" } else { ", which is weak" }
                )
            }
            (Op::Iconst, _) => {
                if is_not_nil { "is a fixed address" } else { "is always nil" }.into()
            }
            (Op::Load, _) => "was loaded from memory, and is not marked `nonnil`".into(),
            (Op::Extract, _) => "is part of an aggregate that was passed or returned".into(),
            (Op::Call, _) => "is the result of a call that is not marked `nonnil`".into(),
            (Op::Offset, _) if inst.marks == Marks::NONE => {
                "is an offset that is not `inbounds`".into()
            }
            (op, _) => format!("comes from `{}`, of which nothing is known", op.name()),
        };
        let reason = format!("{} {what}", if base == pointer { "the pointer" } else { "its base" });
        if is_not_nil { Ok(reason) } else { Err(reason) }
    }
}

fn checked_by(function: &Function, check: Value) -> String {
    match function.position(check).filter(|position| position.line > 0) {
        Some(position) => format!("was checked on line {}", position.line),
        None => "was checked before".into(),
    }
}
