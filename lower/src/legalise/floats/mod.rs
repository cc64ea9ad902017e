//! The ops on wide floats that `decompose` left whole, and the casts that build and read soft floats.
//!
//! An `f80` is computed by the x87, a few ops on `ibm128` by its two parts, and all else by a library.

mod double_double;
pub(crate) mod library;
mod x87;

use super::{Legaliser, Values};
use crate::LowerError;
use planish_arch::WideFloat;
use planish_ssa::*;

/// The format of a wide float.
pub(super) fn format_of(ty: Type) -> Option<WideFloat> {
    match ty {
        Type::F80 => Some(WideFloat::X87),
        Type::F128 => Some(WideFloat::Quad),
        Type::IBM128 => Some(WideFloat::DoubleDouble),
        _ => None,
    }
}

impl Legaliser<'_, '_> {
    /// Whether an instruction yields a soft float, or takes one first.
    pub(super) fn has_soft_float(&self, inst: &Inst) -> bool {
        inst.ty.is_soft_float()
            || inst.args().first().is_some_and(|&first| self.type_of(first).is_soft_float())
    }

    pub(super) fn soft_float(&mut self, value: Value) -> Edit {
        let inst = self.inst(value);
        let operand = self.type_of(inst.arg(0));
        let scalars = match inst.op {
            // Whatever takes this looks through it.
            Op::Bitcast if inst.ty.is_soft_float() => return Edit::Remove,
            Op::Bitcast => Some(self.cast_scalars(&inst)),
            _ if !(self.require_float(inst.ty) && self.require_float(operand)) => None,
            _ if inst.ty == Type::F80 || operand == Type::F80 => {
                self.on_x87(&inst).or_else(|| self.in_library(&inst))
            }
            _ if inst.ty == Type::IBM128 || operand == Type::IBM128 => {
                self.by_parts(&inst).or_else(|| self.in_library(&inst))
            }
            _ => self.in_library(&inst),
        };
        let scalars = scalars.unwrap_or_else(|| {
            self.state.error.get_or_insert_with(|| self.settings.unsupported(&inst));
            self.pad(self.module.types.leaves(inst.ty), Values::new())
        });
        self.define(value, scalars)
    }

    /// The scalars of a cast between a soft float and an integer.
    pub(super) fn cast_scalars(&mut self, cast: &Inst) -> Values {
        let mut scalars = self.scalars_of(cast.arg(0));
        if cast.ty == Type::F80 {
            scalars[1] = self.convert(Op::Trunc, Type::I16, scalars[1]);
        } else if self.type_of(cast.arg(0)) == Type::F80 {
            scalars[1] = self.convert(Op::Zext, Type::I64, scalars[1]);
        }
        scalars
    }

    /// Refuses the function if a value that crosses a call holds a float for which C has no place.
    #[inline]
    pub(super) fn require_floats_in(&mut self, ty: Type, is_fast: bool) {
        if ty.is_compound() && !is_fast {
            self.module.types.scalars(ty).iter().for_each(|scalar| _ = self.require_float(scalar));
        }
    }

    /// Says whether the machine has a type, and refuses the function if not.
    fn require_float(&mut self, ty: Type) -> bool {
        let machine = self.settings.machine;
        let has_it =
            !matches!(ty, Type::F80 | Type::IBM128) || format_of(ty) == machine.long_double;
        if !has_it {
            let home = if ty == Type::F80 { "x86_64" } else { "powerpc64le" };
            self.state.error = Some(LowerError(format!(
                "the type {ty} is not supported on {}, only on {home}",
                machine.name
            )));
        }
        has_it
    }
}
