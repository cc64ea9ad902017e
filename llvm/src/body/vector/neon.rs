//! The intrinsics of arm64's Advanced SIMD that a few of the IR's ops can do.

use crate::Result;
use crate::body::{Body, Operand};
use crate::types::Ty;
use planish_ssa::{Emit, Marks, Op, Type, Value};

impl Body<'_, '_> {
    /// `ld2` and its kin, which deal the lanes in memory out to the vectors of a struct.
    pub(in crate::body) fn load_interleaved(
        &mut self,
        ways: u32,
        ty: Ty,
        address: Value,
    ) -> Result<Operand> {
        let types = &self.unit.types;
        let vector = types.member(ty, 0, self.start)?;
        let is_alike = |index| types.member(ty, index, self.start).is_ok_and(|own| own == vector);
        if types.member_count(ty) != Some(ways.into()) || !(0..ways.into()).all(is_alike) {
            return Err(self.wrong_type("a struct of as many vectors as the name says", ty));
        }
        let (lane, count) = self.vector_shape(vector)?;
        let whole = self.unit.types.vector(lane, ways * count);
        let loaded = Operand { value: self.load_in_parts(whole, address, Marks::NONE)?, ty: whole };
        let mut members = Vec::new();
        for way in 0..ways {
            let picks: Vec<_> = (0..count).map(|index| Some(index * ways + way)).collect();
            members.push(self.rearrange(&[loaded], &picks)?.value);
        }
        self.make(ty, &members)
    }

    /// `st2` and its kin, which take a lane from each vector in turn.
    pub(in crate::body) fn store_interleaved(
        &mut self,
        vectors: &[Operand],
        address: Value,
    ) -> Result {
        let (ways, (_, count)) = (vectors.len() as u32, self.vector_shape(vectors[0].ty)?);
        let picks: Vec<_> =
            (0..ways * count).map(|at| Some(at % ways * count + at / ways)).collect();
        let whole = self.rearrange(vectors, &picks)?;
        self.store_in_parts(address, whole, Marks::NONE)
    }

    /// `tbl` and `tbx`. An index past the tables gives a byte of `otherwise`, or else zero.
    pub(in crate::body) fn look_up(
        &mut self,
        tables: &[Operand],
        indices: Operand,
        otherwise: Option<Value>,
    ) -> Result<Operand> {
        let is_bytes = |x: &&Operand| self.builder.type_of(x.value) == Type::I8X16;
        if let Some(other) = tables.iter().chain([&indices]).find(|x| !is_bytes(x)) {
            return Err(self.wrong_type("a vector of up to 16 bytes", other.ty));
        }
        let builder = &mut self.builder;
        let mut found = otherwise.unwrap_or_else(|| builder.constant(Type::I8X16, 0));
        for (pair, first) in tables.chunks(2).zip([0, 32]) {
            let within = builder.binary_constant(Op::Sub, indices.value, first);
            let length = builder.constant(Type::I8X16, 16 * pair.len() as i64);
            let is_here = builder.compare_lanes(Op::LanesUlt, within, length);
            let picked =
                builder.op(Op::Shuffle, &[pair[0].value, pair[pair.len() - 1].value, within]);
            found = builder.blend(is_here, picked, found);
        }
        Ok(Operand { value: found, ..indices })
    }

    /// `sli` and `sri`: the second operand, shifted, with the bits of the first where it has left room.
    pub(in crate::body) fn shift_and_insert(
        &mut self,
        op: Op,
        operands: &[Operand],
    ) -> Result<Operand> {
        let bits = self.int_bits(self.vector_shape(operands[0].ty)?.0)?;
        let count = self.known(operands[2]).filter(|count| (0..=bits.into()).contains(count));
        let count = count.ok_or_else(|| self.error("the count must be constant, and in range"))?;
        let ones = (1u128 << bits) - 1;
        let place = if op == Op::Shl { ones << count } else { ones >> count };
        self.piecewise([operands[0], operands[1]], |builder, [x, y]| {
            let shifted = builder.binary(op, y, operands[2].value);
            let place = builder.constant(builder.type_of(x), place as i64);
            builder.blend(place, shifted, x)
        })
    }
}
