//! Structs, arrays and vectors as values. A vector is an array, and is computed lane by lane.

use super::{Body, Operand};
use crate::Result;
use crate::expand::integer::Sign;
use crate::types::Ty;
use planish_ssa::{Emit, Op, Value};

impl Body<'_, '_> {
    /// One member of an aggregate, which has it.
    pub(super) fn member(&mut self, aggregate: Value, index: u32) -> Value {
        let function = self.builder.function();
        match &function[aggregate] {
            made if made.op == Op::Make => function.list_of(made)[index as usize],
            _ => self.builder.extract(&self.unit.module.types, aggregate, index),
        }
    }

    pub(super) fn members(&mut self, aggregate: Value) -> Vec<Value> {
        let count = self.unit.module.types.members(self.builder.type_of(aggregate)).len();
        (0..count as u32).map(|index| self.member(aggregate, index)).collect()
    }

    /// The aggregate of type `ty` with these members.
    pub(super) fn make(&mut self, ty: Ty, members: &[Value]) -> Result<Operand> {
        let lowered = self.lower(ty)?;
        Ok(Operand { value: self.builder.make(lowered, members), ty })
    }

    /// Applies an operation on scalars to each lane, if the first operand is a vector.
    #[inline]
    pub(super) fn lanewise<const N: usize>(
        &mut self,
        operands: [Operand; N],
        mut scalar: impl FnMut(&mut Self, [Operand; N]) -> Result<Operand>,
    ) -> Result<Operand> {
        if operands[0].ty.scalar().is_some() {
            return scalar(self, operands);
        }
        self.map_lanes(&operands, &mut |body, lanes| {
            scalar(body, std::array::from_fn(|i| lanes[i]))
        })
    }

    /// Applies an operation on scalars to each lane of the operands that are vectors, with the other
    /// operands the same for all lanes.
    pub(super) fn map_lanes(
        &mut self,
        operands: &[Operand],
        scalar: &mut dyn FnMut(&mut Self, &[Operand]) -> Result<Operand>,
    ) -> Result<Operand> {
        let mut counts = operands.iter().filter_map(|x| self.unit.types.lanes(x.ty).1);
        let Some(count) = counts.next() else { return scalar(self, operands) };
        if counts.any(|other| other != count) {
            return Err(self.error("the operands are vectors of different lengths"));
        }
        let (mut lanes, mut results, mut ty) = (operands.to_vec(), Vec::new(), Ty::VOID);
        for index in 0..count {
            for (lane, whole) in lanes.iter_mut().zip(operands) {
                if let (ty, Some(_)) = self.unit.types.lanes(whole.ty) {
                    *lane = Operand { value: self.member(whole.value, index), ty };
                }
            }
            let result = scalar(self, &lanes)?;
            results.push(result.value);
            ty = result.ty;
        }
        let vector = self.unit.types.vector(ty, count);
        self.make(vector, &results)
    }

    /// Takes the indices of a member, and gives each aggregate on the way with the index into it.
    fn member_path(&mut self, mut outer: Operand) -> Result<(Vec<(Operand, u32)>, Ty)> {
        let (mut path, mut ty) = (Vec::<(Operand, u32)>::new(), outer.ty);
        self.text.expect(b',')?;
        while path.is_empty() || self.text.eat_operand_comma() {
            if let Some(&(parent, index)) = path.last() {
                outer = Operand { value: self.member(parent.value, index), ty };
            }
            let (start, index) = (self.text.offset(), self.text.number()?);
            ty = self.unit.types.member(ty, index, start)?;
            path.push((outer, index as u32));
        }
        Ok((path, ty))
    }

    pub(super) fn extract_value(&mut self) -> Result<Operand> {
        let aggregate = self.first_operand()?;
        let (path, ty) = self.member_path(aggregate)?;
        let (parent, index) = path[path.len() - 1];
        Ok(Operand { value: self.member(parent.value, index), ty })
    }

    pub(super) fn insert_value(&mut self) -> Result<Operand> {
        let (aggregate, mut new) = (self.first_operand()?, self.next_operand()?);
        let (path, ty) = self.member_path(aggregate)?;
        self.unit.types.check(new.ty, ty, self.start)?;
        for &(parent, index) in path.iter().rev() {
            let mut members = self.members(parent.value);
            members[index as usize] = new.value;
            new = self.make(parent.ty, &members)?;
        }
        Ok(new)
    }

    /// The type and number of the lanes of a type that must be a vector.
    pub(super) fn vector_shape(&self, ty: Ty) -> Result<(Ty, u32)> {
        let (lane, count) = self.unit.types.lanes(ty);
        Ok((lane, count.ok_or_else(|| self.wrong_type("a vector", ty))?))
    }

    /// Takes the index of a lane, and gives it as an `i64` and, if it is constant, as a number.
    fn lane_index(&mut self) -> Result<(Value, Option<u64>)> {
        let index = self.next_operand()?;
        let index = self.narrow_index(index)?;
        let bits = self.int_bits(index.ty)?;
        let known = self.known(index).map(|known| known as u64 & u64::MAX >> (64 - bits));
        let value = match known {
            Some(known) => self.int(64).constant(known.into()),
            None => self.int(bits).resize(Sign::Unsigned, index.value, 64),
        };
        Ok((value, known))
    }

    pub(super) fn extract_lane(&mut self) -> Result<Operand> {
        let vector = self.first_operand()?;
        let ((ty, count), (index, known)) = (self.vector_shape(vector.ty)?, self.lane_index()?);
        // An index out of range gives poison, for which any lane will do.
        let mut value = self.member(vector.value, (known.unwrap_or(0) % u64::from(count)) as u32);
        if known.is_none() {
            for candidate in 1..count {
                let is_chosen = self.builder.binary_constant(Op::Eq, index, candidate.into());
                let lane = self.member(vector.value, candidate);
                value = self.builder.select(is_chosen, lane, value);
            }
        }
        Ok(Operand { value, ty })
    }

    pub(super) fn insert_lane(&mut self) -> Result<Operand> {
        let vector = self.first_operand()?;
        let (ty, _) = self.vector_shape(vector.ty)?;
        self.text.expect(b',')?;
        let (new, (index, known)) = (self.operand_of(ty)?, self.lane_index()?);
        let mut lanes = self.members(vector.value);
        for (candidate, lane) in (0..).zip(&mut lanes) {
            if known.is_none() {
                let is_chosen = self.builder.binary_constant(Op::Eq, index, candidate as i64);
                *lane = self.builder.select(is_chosen, new, *lane);
            } else if known == Some(candidate) {
                *lane = new;
            }
        }
        self.make(vector.ty, &lanes)
    }

    pub(super) fn shuffle(&mut self) -> Result<Operand> {
        let first = self.first_operand()?;
        let (ty, count) = self.vector_shape(first.ty)?;
        self.text.expect(b',')?;
        let (second, mask) = (self.operand_of(first.ty)?, self.next_operand()?);
        self.vector_shape(mask.ty)?;
        self.lanewise([mask], |body, [index]| {
            let value = match body.known(index).and_then(|index| u32::try_from(index).ok()) {
                Some(index) if index < count => body.member(first.value, index),
                Some(index) if index < 2 * count => body.member(second, index - count),
                _ => return Err(body.error("a shuffle's mask must be constant, and in range")),
            };
            Ok(Operand { value, ty })
        })
    }
}
