//! What an op on vectors becomes on a machine that has no rule for it: other ops on vectors where
//! there are such, and else the op on scalars in each lane.
//!
//! A machine with vector registers must have rules for `vconst`, `from_halves`, `splat`, `bitcast`,
//! loads, stores, and access to a lane whose index is constant.

use super::{Legaliser, Values};
use planish_ssa::*;

impl Legaliser<'_, '_> {
    /// Whether an instruction takes or yields a vector.
    pub(super) fn involves_vectors(&self, inst: &Inst) -> bool {
        inst.ty.is_vector() || inst.args().iter().any(|&arg| self.type_of(arg).is_vector())
    }

    pub(super) fn expand_vectors(&mut self, inst: Inst) -> Value {
        let [x, y, z] = inst.padded_args(inst.arg(0));
        let ty = inst.ty;
        match inst.op {
            Op::FromHalves => self.join_halves(ty, [x, y]),
            Op::Select if self.has_vector_registers() => {
                let lane = self.convert(Op::Sext, ty.mask().lane(), x);
                let mask = self.convert(Op::Splat, ty.mask(), lane);
                self.blend(mask, y, z)
            }
            Op::Load | Op::Store | Op::Bitcast | Op::Select => self.expand_by_halves(inst),
            Op::And | Op::Or | Op::Xor | Op::Not => self.expand_by_halves(inst),
            Op::ExtractLane | Op::InsertLane => self.expand_lane_access(inst),
            Op::Shuffle => self.expand_shuffle(inst),
            Op::Splat => {
                let lane = self.pack(&[(x, 0)]);
                let half = self.binary_constant(Op::Mul, lane, lanes::splat(ty, 1) as i64);
                self.join_halves(ty, [half; 2])
            }
            Op::SignBits => self.gather_signs(x),
            _ => self.through_other_ops(inst, [x, y, z]).unwrap_or_else(|| self.lane_by_lane(inst)),
        }
    }

    fn through_other_ops(&mut self, inst: Inst, [x, y, z]: [Value; 3]) -> Option<Value> {
        let (ty, ints) = (inst.ty, inst.ty.mask());
        let sign = i64::MIN >> (64 - ty.lane_bits());
        Some(match inst.op {
            Op::Blend => {
                let [y, z] = [y, z].map(|vector| self.recast(vector, ints));
                let difference = self.binary(Op::Xor, y, z);
                let change = self.binary(Op::And, difference, x);
                let blended = self.binary(Op::Xor, z, change);
                self.recast(blended, ty)
            }
            Op::Fneg | Op::Fabs => {
                let (op, bits) =
                    if inst.op == Op::Fneg { (Op::Xor, sign) } else { (Op::And, !sign) };
                let x = self.recast(x, ints);
                let changed = self.binary_constant(op, x, bits);
                self.recast(changed, ty)
            }
            Op::Fcopysign => {
                let signs = self.constant(ints, sign);
                self.blend(signs, y, x)
            }
            Op::LanesUlt if self.is_legal(&Inst::new(Op::LanesSlt, ty, &[x, y])) => {
                let [x, y] = [x, y].map(|vector| self.binary_constant(Op::Xor, vector, sign));
                self.binary(Op::LanesSlt, x, y)
            }
            // Flipping the shifted sign and taking it away again extends it.
            Op::Sshr if self.is_legal(&Inst::new(Op::Ushr, ty, &[x, y])) => {
                let signs = self.constant(ty, sign);
                let [shifted, signs] = [x, signs].map(|vector| self.binary(Op::Ushr, vector, y));
                let flipped = self.binary(Op::Xor, shifted, signs);
                self.binary(Op::Sub, flipped, signs)
            }
            Op::Smin | Op::Smax | Op::Umin | Op::Umax => {
                let is_signed = matches!(inst.op, Op::Smin | Op::Smax);
                let is_less =
                    self.binary(if is_signed { Op::LanesSlt } else { Op::LanesUlt }, x, y);
                let is_least = matches!(inst.op, Op::Smin | Op::Umin);
                if is_least { self.blend(is_less, x, y) } else { self.blend(is_less, y, x) }
            }
            Op::UaddSaturating => {
                let room = self.unary(Op::Not, x);
                let added = self.binary(Op::Umin, y, room);
                self.binary(Op::Add, x, added)
            }
            Op::UsubSaturating => {
                let taken = self.binary(Op::Umin, x, y);
                self.binary(Op::Sub, x, taken)
            }
            Op::SaddSaturating | Op::SsubSaturating => {
                let (is_sum, zero) = (inst.op == Op::SaddSaturating, self.constant(ty, 0));
                let wrapped = self.binary(if is_sum { Op::Add } else { Op::Sub }, x, y);
                // It has overflowed if it has moved the other way than it should.
                let (low, high) = if is_sum { (y, zero) } else { (zero, y) };
                let should_fall = self.binary(Op::LanesSlt, low, high);
                let has_fallen = self.binary(Op::LanesSlt, wrapped, x);
                let overflows = self.binary(Op::Xor, should_fall, has_fallen);
                let limit = self.binary_constant(Op::Xor, should_fall, !sign);
                self.blend(overflows, limit, wrapped)
            }
            _ => return None,
        })
    }

    fn lane_by_lane(&mut self, inst: Inst) -> Value {
        let (ty, count) = (inst.ty.lane(), inst.ty.lane_count() as usize);
        let operands = inst.args().iter().map(|&arg| match self.type_of(arg).is_vector() {
            true => self.lanes_of(arg),
            false => Values::from_elem(arg, count),
        });
        let operands: Vec<Values> = operands.collect();
        let lanes = (0..count).map(|index| {
            let args: Values = operands.iter().map(|lanes| lanes[index]).collect();
            let Some(test) = lanes::comparison(inst.op) else {
                return self.emit(Inst::new(inst.op, ty, &args));
            };
            let holds = self.op(test, &args);
            self.convert(Op::Sext, ty, holds)
        });
        let lanes: Values = lanes.collect();
        self.gather(inst.ty, &lanes)
    }

    /// A multiplication brings the signs of each half together at its top.
    fn gather_signs(&mut self, vector: Value) -> Value {
        let ty = self.type_of(vector);
        let (width, count) = (i64::from(ty.lane_bits()), i64::from(ty.lane_count() / 2));
        let factor: i64 = (0..count).map(|lane| 1 << (lane * (width - 1))).sum();
        let [low, high] = self.halves(vector).map(|half| {
            let signs =
                self.binary_constant(Op::And, half, lanes::splat(ty, 1 << (width - 1)) as i64);
            let together = self.binary_constant(Op::Mul, signs, factor);
            self.binary_constant(Op::Ushr, together, 64 - count)
        });
        let high = self.binary_constant(Op::Shl, high, count);
        let both = self.binary(Op::Or, low, high);
        self.convert(Op::Trunc, Type::I32, both)
    }
}
