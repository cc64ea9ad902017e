//! Puts a shuffle's constant indices in the form that rules expect, and expands what they then miss.
//!
//! In that form the indices are below 32, the first byte comes from `x`, and they are a `from_halves`
//! that stands right before the shuffle.

use super::{Legaliser, Values};
use planish_ssa::*;

type Indices = [u8; 16];

impl Legaliser<'_, '_> {
    pub(super) fn visit_shuffle(&mut self, inst: Inst) -> Value {
        match lanes::known(self.function(), inst.arg(2)) {
            Some(indices) => self.shuffle_bytes([inst.arg(0), inst.arg(1)], indices.to_le_bytes()),
            None => self.emit(inst),
        }
    }

    fn shuffle_bytes(&mut self, sources: [Value; 2], indices: Indices) -> Value {
        let flip = indices[0] & 16;
        let (x, y) = if flip == 0 { sources.into() } else { (sources[1], sources[0]) };
        let indices = indices.map(|index| (index ^ flip) % 32);
        if indices.into_iter().eq(0..16) {
            return x;
        }
        let shuffle = self.shuffle_of([x, y], indices);
        self.emit(shuffle)
    }

    fn shuffle_of(&mut self, [x, y]: [Value; 2], indices: Indices) -> Inst {
        let bits = u128::from_le_bytes(indices);
        let halves = [bits, bits >> 64].map(|half| self.constant(Type::I64, half as i64));
        Inst::new(Op::Shuffle, self.type_of(x), &[x, y, self.join_halves(Type::I8X16, halves)])
    }

    pub(super) fn expand_shuffle(&mut self, inst: Inst) -> Value {
        let (x, y) = (inst.arg(0), inst.arg(1));
        let Some(indices) = lanes::known(self.function(), inst.arg(2)).map(u128::to_le_bytes)
        else {
            return self.shuffle_through_memory(inst);
        };
        // The same lanes are taken from each source alone, and then chosen between.
        let within = indices.map(|index| index % 16);
        let alone = self.shuffle_of([x, x], within);
        if !self.is_legal(&alone) {
            return self.shuffle_by_lanes([x, y], indices);
        }
        let [from_x, from_y] = [x, y].map(|source| self.shuffle_bytes([source; 2], within));
        let mask = u128::from_le_bytes(indices.map(|index| if index < 16 { 0xff } else { 0 }));
        let mask = self.vector_constant(inst.ty.mask(), mask);
        if x == y { from_x } else { self.blend(mask, from_x, from_y) }
    }

    /// Moves the widest lanes that the indices keep whole.
    fn shuffle_by_lanes(&mut self, sources: [Value; 2], indices: Indices) -> Value {
        let picks = |ty: Type| {
            let size = ty.lane().bytes();
            indices.into_iter().step_by(size as usize).map(move |first| u32::from(first) / size)
        };
        let keeps_whole =
            |&ty: &Type| lanes::shuffle_indices(ty, picks(ty)).to_le_bytes() == indices;
        let ty = [Type::I64X2, Type::I32X4, Type::I16X8].into_iter().find(keeps_whole);
        let ty = ty.unwrap_or(Type::I8X16);
        let lanes = sources.map(|source| {
            let source = self.recast(source, ty);
            self.lanes_of(source)
        });
        let lanes = lanes.concat();
        let picked: Values = picks(ty).map(|pick| lanes[pick as usize]).collect();
        let shuffled = self.gather(ty, &picked);
        self.recast(shuffled, self.type_of(sources[0]))
    }

    fn shuffle_through_memory(&mut self, inst: Inst) -> Value {
        let table = self.stack_slot(32, 16);
        self.store_at(table, 0, inst.arg(0));
        self.store_at(table, 16, inst.arg(1));
        let indices = self.binary_constant(Op::And, inst.arg(2), 31);
        let bytes = self.lanes_of(indices).into_iter().map(|index| {
            let index = self.convert(Op::Zext, Type::I64, index);
            let address = self.binary(Op::Offset, table, index);
            self.load(Type::I8, address, Marks::NONE)
        });
        let bytes: Values = bytes.collect();
        let shuffled = self.gather(Type::I8X16, &bytes);
        self.recast(shuffled, inst.ty)
    }
}
