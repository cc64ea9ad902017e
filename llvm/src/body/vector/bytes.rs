//! Vectors as plain bits: in memory, and as other types of their size.

use super::Pieces;
use crate::Result;
use crate::body::{Body, Operand};
use crate::expand::bits;
use crate::expand::integer::Sign;
use crate::types::{Packing, Ty};
use planish_ssa::{Emit, Marks, Op, Type, Value};

impl Body<'_, '_> {
    /// The offset and width of each piece of a dense vector.
    fn extents(&self, ty: Ty) -> impl Iterator<Item = (i64, u32)> + use<> {
        let bits = self.unit.types.bits(ty) as u32;
        (0..bits).step_by(128).map(move |start| (i64::from(start / 8), (bits - start).min(128)))
    }

    /// Loads a dense vector, touching only its own bytes.
    pub(in crate::body) fn load_packed(
        &mut self,
        ty: Ty,
        packing: Packing,
        address: Value,
        marks: Marks,
    ) -> Result<Value> {
        let extents = self.extents(ty);
        let load = |(offset, bits)| {
            let place = self.builder.field_address(address, offset);
            if bits == 128 {
                return self.builder.load(packing.piece, place, marks);
            }
            let integer = bits::load(&mut self.builder, bits, place, marks);
            bits::into_vector(&mut self.builder, integer, packing.piece)
        };
        let pieces: Pieces = extents.map(load).collect();
        Ok(self.join_pieces(ty, &pieces)?.value)
    }

    /// Stores a dense vector, touching only its own bytes.
    pub(in crate::body) fn store_packed(&mut self, address: Value, x: Operand, marks: Marks) {
        for ((offset, bits), piece) in self.extents(x.ty).zip(self.pieces(x.value)) {
            let place = self.builder.field_address(address, offset);
            if bits == 128 {
                self.builder.store(place, piece, marks);
            } else {
                let integer = bits::out_of_vector(&mut self.builder, piece, bits);
                bits::store(&mut self.builder, bits, place, integer, marks);
            }
        }
    }

    /// The bits of a scalar or a vector, as another of the same size.
    pub(in crate::body) fn reinterpret(&mut self, x: Operand, to: Ty) -> Result<Value> {
        if x.ty == to {
            return Ok(x.value);
        }
        let [from_packing, to_packing] = [x.ty, to].map(|ty| self.unit.types.dense_packing(ty));
        match (from_packing, to_packing) {
            (Some(_), Some(packing)) => {
                let pieces =
                    self.map_pieces([x], |builder, [piece]| builder.recast(piece, packing.piece));
                Ok(self.join_pieces(to, &pieces)?.value)
            }
            (Some(_), None) => {
                let ty = self.coarsest_vector(to);
                let value = self.reinterpret(x, ty)?;
                self.regroup(Operand { value, ty }, to)
            }
            (None, Some(_)) => {
                let ty = self.coarsest_vector(x.ty);
                let value = self.regroup(x, ty)?;
                self.reinterpret(Operand { value, ty }, to)
            }
            (None, None) => self.regroup(x, to),
        }
    }

    /// The dense vector with the fewest lanes that has the size of `ty`, which is whole bytes.
    fn coarsest_vector(&mut self, ty: Ty) -> Ty {
        let bits = self.unit.types.bits(ty) as u32;
        let lane_bits = 1 << bits.trailing_zeros().min(6);
        let lane = if matches!(ty, Ty::FLOAT | Ty::DOUBLE) { ty } else { Ty::int(lane_bits) };
        self.unit.types.vector(lane, bits / lane_bits)
    }

    /// Reinterprets by way of scalars.
    fn regroup(&mut self, x: Operand, to: Ty) -> Result<Value> {
        let [(from_lane, from_count), (to_lane, to_count)] =
            [x.ty, to].map(|ty| match self.unit.types.wide_bits(ty) {
                Some(bits) => (Ty::I64, Some(bits.div_ceil(64))),
                None => self.unit.types.lanes(ty),
            });
        let [mut from_bits, to_bits] =
            [from_lane, to_lane].map(|ty| self.unit.types.scalar_bits(ty));
        let mut lanes = match self.unit.types.packing(x.ty).filter(|packing| packing.is_mask) {
            Some(packing) => {
                from_bits = packing.lane_count.min(packing.piece.lane_count());
                self.sign_bits(x.value, packing, from_bits)
            }
            None if from_count.is_some() => self.parts_of(x),
            None => vec![x.value],
        };
        if from_bits != to_bits {
            lanes.iter_mut().for_each(|lane| *lane = bits::as_integer(&mut self.builder, *lane));
            lanes = bits::regroup(&mut self.builder, &lanes, from_bits, to_bits);
        }
        // The spare bits of a wide integer are in no lane.
        lanes.truncate(to_count.unwrap_or(1) as usize);
        let lane_type = self.lower(to_lane)?;
        lanes.iter_mut().for_each(|lane| *lane = self.builder.recast(*lane, lane_type));
        Ok(if to_count.is_some() { self.make(to, &lanes)?.value } else { lanes[0] })
    }

    /// The lanes of each piece of a mask, as an integer of `width` bits.
    fn sign_bits(&mut self, mask: Value, packing: Packing, width: u32) -> Vec<Value> {
        let pieces = (0..).step_by(width as usize).zip(self.pieces(mask));
        let gather = |(first, piece): (u32, Value)| {
            let mut signs = self.builder.unary(Op::SignBits, piece);
            let left = packing.lane_count - first;
            if left < width {
                signs = self.builder.binary_constant(Op::And, signs, (1 << left) - 1);
            }
            self.int(Type::I32.bits()).resize(Sign::Unsigned, signs, width)
        };
        pieces.map(gather).collect()
    }
}
