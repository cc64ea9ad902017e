//! `extractelement` and `insertelement`. An index out of range gives poison, for which any lane will do.

use super::with_lane;
use crate::Result;
use crate::body::{Body, Operand};
use crate::expand::integer::Sign;
use planish_ssa::{Emit, Inst, Op, Type, Value};

impl Body<'_, '_> {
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

    pub(in crate::body) fn extract_lane(&mut self) -> Result<Operand> {
        let vector = self.first_operand()?;
        let ((ty, count), (index, known)) = (self.vector_shape(vector.ty)?, self.lane_index()?);
        if let Some(known) = known {
            return Ok(Operand {
                value: self.lane_of(vector, (known % u64::from(count)) as u32),
                ty,
            });
        }
        let (candidates, stride) = match self.unit.types.dense_packing(vector.ty) {
            Some(packing) => {
                let lane =
                    |piece| Inst::new(Op::ExtractLane, packing.piece.lane(), &[piece, index]);
                let lanes = self.map_pieces([vector], |builder, [piece]| builder.emit(lane(piece)));
                (lanes.into_vec(), packing.piece.lane_count())
            }
            None => (self.parts_of(vector), 1),
        };
        let mut value = candidates[0];
        for (number, &candidate) in (1..).zip(&candidates[1..]) {
            let is_chosen = self.is_in_part(index, number, stride);
            value = self.builder.select(is_chosen, candidate, value);
        }
        Ok(Operand { value, ty })
    }

    pub(in crate::body) fn insert_lane(&mut self) -> Result<Operand> {
        let vector = self.first_operand()?;
        let (ty, _) = self.vector_shape(vector.ty)?;
        self.text.expect(b',')?;
        let (new, (index, known)) = (self.operand_of(ty)?, self.lane_index()?);
        let packing = self.unit.types.packing(vector.ty);
        let stride = packing.map_or(1, |packing| packing.piece.lane_count());
        let index_in_part = known.map_or(index, |known| {
            self.builder.constant(Type::I64, (known % u64::from(stride)) as i64)
        });
        let mut parts = self.pieces(vector.value);
        let is_certain = known.is_some() || parts.len() == 1;
        for (number, part) in (0..).zip(&mut parts) {
            if known.is_some_and(|known| known / u64::from(stride) != number.into()) {
                continue;
            }
            let changed = match packing {
                Some(_) => with_lane(&mut self.builder, *part, new, index_in_part),
                None => new,
            };
            *part = if is_certain {
                changed
            } else {
                let is_chosen = self.is_in_part(index, number, stride);
                self.builder.select(is_chosen, changed, *part)
            };
        }
        self.join_pieces(vector.ty, &parts)
    }

    /// Whether the lane `index` is in the part of this number, of those with `stride` lanes each.
    fn is_in_part(&mut self, index: Value, number: u32, stride: u32) -> Value {
        let first = self.builder.binary_constant(Op::And, index, -i64::from(stride));
        self.builder.binary_constant(Op::Eq, first, (number * stride).into())
    }
}
