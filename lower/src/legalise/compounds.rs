//! The aggregates, `i128` values and soft floats that `decompose` left at the function's boundaries.

use super::{Legaliser, Values};
use planish_ssa::*;

impl Legaliser<'_, '_> {
    /// Says that `value` is made of these scalars.
    pub(super) fn define(&mut self, value: Value, scalars: Values) -> Edit {
        match self.type_of(value) {
            Type::VOID => {}
            ty if ty.is_compound() => _ = self.state.arrived.insert(value, scalars),
            ty if ty.is_vector() => {
                return Edit::Replace(self.join_halves(ty, [scalars[0], scalars[1]]));
            }
            _ => return Edit::Replace(scalars[0]),
        }
        Edit::Remove
    }

    /// As [`define`](Self::define), for scalars that have just arrived and that nothing uses. A sole
    /// one takes over `value`, so that its uses need no update.
    pub(super) fn define_arrived(&mut self, value: Value, scalars: Values) -> Edit {
        if let [scalar] = scalars[..]
            && self.type_of(scalar) == self.type_of(value)
            && let Some(inst) = self.editor.retract(scalar)
        {
            self.function_mut()[value] = inst;
            return Edit::Keep;
        }
        self.define(value, scalars)
    }

    /// Takes a member or a half of a value that arrived whole.
    pub(super) fn project(&mut self, value: Value) -> Edit {
        let (inst, types) = (self.inst(value), &self.module.types);
        let first = match inst.op {
            Op::Extract => {
                types.members(self.type_of(inst.arg(0)))[inst.immediate() as usize].first_word
            }
            op => u32::from(op == Op::High),
        };
        let whole = &self.state.arrived[&inst.arg(0)];
        let part = whole[first as usize..][..types.words(inst.ty).len()].into();
        self.define(value, part)
    }

    /// The scalars of a value that is to be sent. A vector is its two halves.
    pub(super) fn scalars_of(&mut self, value: Value) -> Values {
        let inst = self.inst(value);
        let parts = match inst.op {
            _ if inst.ty.is_vector() => return self.halves(value)[..].into(),
            _ if !inst.ty.is_compound() => return Values::from_slice(&[value]),
            Op::Make => Values::from_slice(self.function().list_of(&inst)),
            Op::Concat => Values::from_slice(inst.args()),
            Op::Bitcast => return self.cast_scalars(&inst),
            Op::Iconst => [inst.bits(), inst.bits() >> 63]
                .map(|half| self.constant(Type::I64, half))[..]
                .into(),
            _ => return self.state.arrived[&value].clone(),
        };
        parts.into_iter().flat_map(|part| self.scalars_of(part)).collect()
    }

    /// Reads the scalars of a value of type `ty`.
    pub(super) fn load_scalars(&mut self, ty: Type, address: Value) -> Values {
        let leaves = self.module.types.words(ty);
        leaves.iter().map(|leaf| self.load_at(leaf.ty, address, leaf.offset)).collect()
    }

    /// Writes a value, scalar by scalar.
    pub(super) fn store_scalars(&mut self, address: Value, value: Value) {
        let leaves = self.module.types.words(self.type_of(value));
        for (leaf, scalar) in leaves.iter().zip(self.scalars_of(value)) {
            self.store_at(address, leaf.offset, scalar);
        }
    }
}
