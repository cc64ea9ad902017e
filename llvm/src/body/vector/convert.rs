//! Conversions between packed vectors with as many lanes.

use super::Pieces;
use crate::Result;
use crate::body::cast::Cast;
use crate::body::{Body, Operand};
use crate::expand::integer::Sign::{self, Signed, Unsigned};
use crate::types::{Packing, Ty, integer_vector};
use planish_ssa::{Emit, FunctionBuilder, Op, Value};

impl Body<'_, '_> {
    /// Yields nothing if the cast must go lane by lane, or is not for these types.
    pub(in crate::body) fn packed_cast(
        &mut self,
        cast: Cast,
        x: Operand,
        ty: Ty,
    ) -> Option<Result<Operand>> {
        let types = &self.unit.types;
        let (from, to) = (types.packing(x.ty)?, types.packing(ty)?);
        let [from_lane, to_lane] = [x.ty, ty].map(|ty| types.lanes(ty).0);
        let [from_bits, to_bits] = [from_lane, to_lane].map(|lane| types.scalar_bits(lane));
        if from.lane_count != to.lane_count {
            return None;
        }
        let mut pieces = self.pieces(x.value);
        let is_exact = from_bits < to_bits;
        let last_step = match (cast, from_lane.is_float(), to_lane.is_float()) {
            (Cast::Truncate, false, false) if to.is_mask && !from.is_mask => {
                let masks = self.map_pieces([x], |builder, [piece]| {
                    let low_bits = builder.binary_constant(Op::And, piece, 1);
                    builder.unary(Op::Neg, low_bits)
                });
                return Some(self.vector_of_masks(&masks, to.lane_count));
            }
            (Cast::Truncate, false, false) if to_bits < from_bits => None,
            (Cast::Extend(sign), false, false) if is_exact => {
                (from.is_mask && sign == Unsigned).then_some(Op::Neg)
            }
            // Machines have more for signed integers than for unsigned ones.
            (Cast::ToFloat(sign), false, true) if !from.is_mask && from_bits <= to_bits => {
                Some(if sign == Signed || is_exact { Op::SintToFloat } else { Op::UintToFloat })
            }
            (Cast::FromFloat(sign), true, false) if !to.is_mask && to_bits <= from_bits => {
                let is_signed = sign == Signed || to_bits < from_bits;
                let op =
                    if is_signed { Op::FloatToSintUnchecked } else { Op::FloatToUintUnchecked };
                pieces = self.map_pieces([x], |builder, [piece]| {
                    builder.convert(op, from.piece.mask(), piece)
                });
                None
            }
            _ => return None,
        };
        let sign =
            if let Cast::Extend(sign) | Cast::ToFloat(sign) = cast { sign } else { Unsigned };
        pieces = self.resize_lanes(&pieces, to, sign, from.is_mask);
        if let Some(op) = last_step {
            pieces.iter_mut().for_each(|piece| *piece = self.builder.convert(op, to.piece, *piece));
        }
        Some(self.join_pieces(ty, &pieces))
    }

    /// Vectors of integers, with their lanes cut or extended to the width of those of `to`.
    pub(super) fn resize_lanes(
        &mut self,
        pieces: &[Value],
        to: Packing,
        sign: Sign,
        are_masks: bool,
    ) -> Pieces {
        let (builder, mut pieces) = (&mut self.builder, Pieces::from(pieces));
        while builder.type_of(pieces[0]).lane_bits() > to.piece.lane_bits() {
            pieces = pieces
                .chunks(2)
                .map(|pair| narrow(builder, pair[0], pair[pair.len() - 1]))
                .collect();
        }
        while builder.type_of(pieces[0]).lane_bits() < to.piece.lane_bits() {
            let ty = builder.type_of(pieces[0]);
            let (half, mut wider) = (ty.lane_count() / 2, Pieces::new());
            for (first, piece) in (0..).step_by(ty.lane_count() as usize).zip(pieces) {
                let zero = builder.constant(ty, 0);
                let upper = match sign {
                    _ if are_masks => piece,
                    Signed => builder.compare_lanes(Op::LanesSlt, piece, zero),
                    Unsigned => zero,
                };
                for start in [0, half].into_iter().filter(|start| first + start < to.lane_count) {
                    let picks = (start..start + half).flat_map(|lane| [lane, lane + 2 * half]);
                    let zipped = builder.shuffle(piece, upper, picks);
                    wider.push(builder.recast(zipped, integer_vector(2 * ty.lane_bits())));
                }
            }
            pieces = wider;
        }
        pieces
    }
}

/// The low half of each lane of `x`, and then of `y`.
fn narrow(builder: &mut FunctionBuilder, x: Value, y: Value) -> Value {
    let ty = integer_vector(builder.type_of(x).lane_bits() / 2);
    let [x, y] = [x, y].map(|piece| builder.recast(piece, ty));
    builder.shuffle(x, y, (0..ty.lane_count()).map(|lane| 2 * lane))
}
