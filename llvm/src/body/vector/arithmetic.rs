//! Arithmetic, comparisons and selects on packed vectors. Each yields nothing if it must go lane by lane.

use crate::Result;
use crate::body::{Body, Operand};
use crate::expand::float::Predicate;
use crate::expand::integer::Sign;
use crate::types::Ty;
use planish_ssa::{Emit, Op, Value};

impl Body<'_, '_> {
    pub(in crate::body) fn packed_integer_binary(
        &mut self,
        op: Op,
        [x, y]: [Operand; 2],
    ) -> Option<Result<Operand>> {
        let packing = self.unit.types.packing(x.ty).filter(|it| it.piece.lane().is_int())?;
        let count = match op {
            Op::And | Op::Or | Op::Xor => None,
            _ if packing.is_mask => return None,
            Op::Add | Op::Sub | Op::Mul => None,
            Op::Shl | Op::Ushr | Op::Sshr => Some(self.uniform_lane(y)?),
            _ => return None,
        };
        Some(self.piecewise([x, y], |builder, [x, y]| builder.binary(op, x, count.unwrap_or(y))))
    }

    /// The scalar that is plainly in every lane of a packed vector.
    pub(super) fn uniform_lane(&mut self, vector: Operand) -> Option<Value> {
        let (pieces, function) = (self.pieces(vector.value), self.builder.function());
        let first = function[pieces[0]];
        let is_alike = |piece: &Value| match (first.op, &function[*piece]) {
            (Op::Splat, other) => other.op == Op::Splat && other.arg(0) == first.arg(0),
            (Op::Vconst, other) => other.op == Op::Vconst && other.bits() == first.bits(),
            _ => false,
        };
        pieces.iter().all(is_alike).then(|| self.lane_of(vector, 0))
    }

    /// An op on floats of one type, or on each lane of vectors of them.
    pub(in crate::body) fn float_operation<const N: usize>(
        &mut self,
        op: Op,
        operands: [Operand; N],
    ) -> Result<Operand> {
        if self.unit.types.packing(operands[0].ty).is_some_and(|it| it.piece.lane().is_float()) {
            return self.piecewise(operands, |builder, pieces| builder.op(op, &pieces));
        }
        self.lanewise(operands, |body, lanes| {
            body.float_type(lanes[0].ty)?;
            Ok(Operand { value: body.builder.op(op, &lanes.map(|lane| lane.value)), ..lanes[0] })
        })
    }

    pub(in crate::body) fn packed_integer_comparison(
        &mut self,
        op: Op,
        [x, y]: [Operand; 2],
    ) -> Option<Result<Operand>> {
        let packing = self.unit.types.dense_packing(x.ty).filter(|it| it.piece.lane().is_int())?;
        let (test, operands) = match op {
            Op::Eq | Op::Ne => (Op::LanesEq, [x, y]),
            Op::Slt => (Op::LanesSlt, [x, y]),
            Op::Ult => (Op::LanesUlt, [x, y]),
            Op::Sle => (Op::LanesSlt, [y, x]),
            _ => (Op::LanesUlt, [y, x]),
        };
        let masks = self.map_pieces(operands, |builder, [x, y]| {
            let mask = builder.compare_lanes(test, x, y);
            if matches!(op, Op::Eq | Op::Slt | Op::Ult) {
                mask
            } else {
                builder.unary(Op::Not, mask)
            }
        });
        Some(self.vector_of_masks(&masks, packing.lane_count))
    }

    pub(in crate::body) fn packed_float_comparison(
        &mut self,
        predicate: Predicate,
        operands: [Operand; 2],
    ) -> Option<Result<Operand>> {
        let packing =
            self.unit.types.packing(operands[0].ty).filter(|it| it.piece.lane().is_float())?;
        let masks =
            self.map_pieces(operands, |builder, [x, y]| predicate.compare_lanes(builder, x, y));
        Some(self.vector_of_masks(&masks, packing.lane_count))
    }

    /// The vector of `i1` whose lanes are those of these masks, of any width.
    pub(super) fn vector_of_masks(&mut self, masks: &[Value], count: u32) -> Result<Operand> {
        let ty = self.unit.types.vector(Ty::BOOL, count);
        let packing = self.unit.types.packing(ty).expect("vectors are packed");
        let pieces = self.resize_lanes(masks, packing, Sign::Signed, true);
        self.join_pieces(ty, &pieces)
    }

    pub(in crate::body) fn packed_select(
        &mut self,
        [condition, x, y]: [Operand; 3],
    ) -> Option<Result<Operand>> {
        let packing = self.unit.types.packing(x.ty)?;
        self.unit
            .types
            .packing(condition.ty)
            .filter(|it| it.is_mask && it.lane_count == packing.lane_count)?;
        let masks = self.pieces(condition.value);
        let mut masks = self.resize_lanes(&masks, packing, Sign::Signed, true).into_iter();
        Some(self.piecewise([x, y], |builder, [x, y]| {
            builder.blend(masks.next().expect("one for each piece"), x, y)
        }))
    }
}
