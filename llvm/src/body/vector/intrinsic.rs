//! Intrinsics on packed vectors. Each yields nothing if it must go lane by lane.

use super::shuffle::shuffle_freely;
use crate::Result;
use crate::body::intrinsic_table::Lanewise;
use crate::body::{Body, Operand};
use crate::expand::integer::Sign::{Signed, Unsigned};
use crate::types::Ty;
use planish_ssa::{Emit, Op, Value};

/// The op on two of the IR's vectors of integers that an intrinsic is.
fn integer_op(function: Lanewise) -> Option<Op> {
    Some(match function {
        Lanewise::Integer(op) => op,
        Lanewise::Min(Signed) => Op::Smin,
        Lanewise::Min(Unsigned) => Op::Umin,
        Lanewise::Max(Signed) => Op::Smax,
        Lanewise::Max(Unsigned) => Op::Umax,
        Lanewise::Saturating(Op::Add, Signed) => Op::SaddSaturating,
        Lanewise::Saturating(Op::Add, Unsigned) => Op::UaddSaturating,
        Lanewise::Saturating(Op::Sub, Signed) => Op::SsubSaturating,
        Lanewise::Saturating(Op::Sub, Unsigned) => Op::UsubSaturating,
        _ => return None,
    })
}

impl Body<'_, '_> {
    pub(in crate::body) fn packed_intrinsic(
        &mut self,
        function: Lanewise,
        ty: Ty,
        operands: &[Operand],
    ) -> Option<Result<Operand>> {
        let piece = self.unit.types.dense_packing(ty)?.piece;
        let alike = operands.iter().take_while(|operand| operand.ty == ty).count();
        Some(match (function, &operands[..alike]) {
            (Lanewise::Abs, &[x]) => self.piecewise([x], |builder, [x]| {
                let negated = builder.unary(Op::Neg, x);
                builder.binary(Op::Smax, x, negated)
            }),
            (Lanewise::ReverseBytes, &[x]) => self.piecewise([x], |builder, [x]| {
                let bytes = builder.recast(x, planish_ssa::Type::I8X16);
                let picks = (0..16).map(|byte| byte ^ (piece.lane().bytes() - 1));
                let reversed = builder.shuffle(bytes, bytes, picks);
                builder.recast(reversed, piece)
            }),
            _ if alike < operands.len() => return None,
            (Lanewise::Float(op), &[x]) => self.float_operation(op, [x]),
            (Lanewise::Float(op), &[x, y]) => self.float_operation(op, [x, y]),
            (Lanewise::Float(op), &[x, y, z]) => self.float_operation(op, [x, y, z]),
            (Lanewise::MultiplyAdd, &[x, y, z]) => {
                self.piecewise([x, y, z], |builder, [x, y, z]| {
                    let product = builder.binary(Op::Fmul, x, y);
                    builder.binary(Op::Fadd, product, z)
                })
            }
            (Lanewise::Funnel(op), &[high, low, count]) => {
                let (count, width) = (self.uniform_lane(count)?, i64::from(piece.lane_bits()));
                let count = self.builder.function()[count].as_int()?.rem_euclid(width);
                let up = if op == Op::Rotl { count } else { width - count };
                if count == 0 {
                    return Some(Ok(if op == Op::Rotl { high } else { low }));
                }
                let [up, down] =
                    [up, width - up].map(|count| self.builder.constant(piece.lane(), count));
                self.piecewise([high, low], |builder, [high, low]| {
                    let (high, low) =
                        (builder.binary(Op::Shl, high, up), builder.binary(Op::Ushr, low, down));
                    builder.binary(Op::Or, high, low)
                })
            }
            (_, &[x, y]) => {
                let op = integer_op(function)?;
                self.piecewise([x, y], |builder, [x, y]| builder.binary(op, x, y))
            }
            _ => return None,
        })
    }

    /// Folds a vector of integers in halves.
    pub(in crate::body) fn packed_reduction(
        &mut self,
        function: Lanewise,
        vector: Operand,
    ) -> Option<Value> {
        let packing = self
            .unit
            .types
            .dense_packing(vector.ty)
            .filter(|it| it.lane_count.is_power_of_two())?;
        let (op, width) = (integer_op(function)?, packing.piece.lane_count());
        let mut folded =
            self.pieces(vector.value).into_iter().reduce(|x, y| self.builder.binary(op, x, y))?;
        for half in (0..packing.lane_count.min(width).ilog2()).rev().map(|log| 1 << log) {
            let picks: Vec<_> =
                (0..width).map(|lane| (lane < half).then_some(lane + half)).collect();
            let zero = self.builder.constant(packing.piece, 0);
            let upper = shuffle_freely(&mut self.builder, [folded, zero], &picks);
            folded = self.builder.binary(op, folded, upper);
        }
        Some(self.builder.extract_lane(folded, 0))
    }

    /// Runs a template on each piece. An operand that is not as long as the first is the same for all.
    pub(in crate::body) fn machine_pieces(
        &mut self,
        text: [&str; 2],
        ty: Ty,
        operands: &[Operand],
    ) -> Result<Operand> {
        let types = &self.unit.types;
        let packing =
            types.dense_packing(ty).filter(|_| types.bits(ty) == types.bits(operands[0].ty));
        let packing =
            packing.ok_or_else(|| self.wrong_type("a vector as long as the first argument", ty))?;
        let mut results = Vec::new();
        for index in 0..packing.piece_count() {
            let mut arguments = Vec::new();
            for operand in operands {
                let count = self.unit.types.packing(operand.ty).map(|own| own.piece_count());
                arguments.push(
                    count.map_or(operand.value, |count| self.piece(operand.value, index % count)),
                );
            }
            results.extend(self.run_template(text, packing.piece, &arguments)?);
        }
        self.join_pieces(ty, &results)
    }

    /// A shift of every lane by one `i32`, which may be more than their width.
    pub(in crate::body) fn shift_out(
        &mut self,
        op: Op,
        vector: Operand,
        count: Value,
    ) -> Result<Operand> {
        let (lane, _) = self.vector_shape(vector.ty)?;
        let most = self.int_bits(lane)? - 1;
        let is_within = self.builder.binary_constant(Op::Ule, count, most.into());
        let most = self.int(32).constant(most.into());
        let count = self.builder.select(is_within, count, most);
        self.piecewise([vector], |builder, [piece]| {
            let (shifted, zero) =
                (builder.binary(op, piece, count), builder.constant(builder.type_of(piece), 0));
            if op == Op::Sshr { shifted } else { builder.select(is_within, shifted, zero) }
        })
    }

    /// The signs of all the lanes, as the bits of an `i32`.
    pub(in crate::body) fn lane_signs(&mut self, vector: Operand) -> Value {
        let mut all = self.int(32).constant(0);
        for (index, piece) in (0..).zip(self.pieces(vector.value)) {
            let ty = self.builder.type_of(piece).mask();
            let integers = self.builder.recast(piece, ty);
            let signs = self.builder.unary(Op::SignBits, integers);
            let signs =
                self.builder.binary_constant(Op::Shl, signs, index * i64::from(ty.lane_count()));
            all = self.builder.binary(Op::Or, all, signs);
        }
        all
    }
}
