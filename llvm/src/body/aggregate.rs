//! Structs and arrays as values.

use super::{Body, Operand};
use crate::Result;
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

    /// The aggregate or vector of type `ty` with these members.
    pub(super) fn make(&mut self, ty: Ty, members: &[Value]) -> Result<Operand> {
        let lowered = self.lower(ty)?;
        if let Some(packing) = self.unit.types.packing(ty) {
            return self.pack(ty, packing, members);
        }
        Ok(Operand { value: self.builder.make(lowered, members), ty })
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
}
