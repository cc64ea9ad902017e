//! The meaning of the ops on vectors, and the arithmetic of constant ones.
//!
//! A vector is its 128 bits, with lane 0 lowest. Most ops do to each lane what [`eval`] says of a scalar.

use crate::eval::{self, mask, signed};
use crate::ir::{Function, Op, Type, Value};

/// The lanes of a vector of type `ty`, each zero-extended.
pub fn split(ty: Type, bits: u128) -> impl DoubleEndedIterator<Item = u128> + Clone {
    (0..ty.lane_count()).map(move |index| bits >> (index * ty.lane_bits()) & mask(ty.lane()))
}

/// The vector of type `ty` whose first lanes are these, cut to their width. Any others are zero.
pub fn join(ty: Type, lanes: impl IntoIterator<Item = u128>) -> u128 {
    let placed = (0..ty.lane_count()).zip(lanes);
    placed.map(|(index, lane)| (lane & mask(ty.lane())) << (index * ty.lane_bits())).sum()
}

/// The vector of type `ty` whose every lane is `lane`.
pub fn splat(ty: Type, lane: u128) -> u128 {
    join(ty, std::iter::repeat(lane))
}

/// The bits of a vector that is a `vconst`, or is made from constant halves.
pub fn known(function: &Function, vector: Value) -> Option<u128> {
    let inst = &function[vector];
    let half = |index| Some(u128::from(function[inst.arg(index)].as_int()? as u64));
    match inst.op {
        Op::Vconst => Some(splat(inst.ty, inst.bits() as u128)),
        Op::FromHalves => Some(half(0)? | half(1)? << 64),
        _ => None,
    }
}

/// The `indices` of the `shuffle` that picks these lanes from two vectors of type `ty`.
pub fn shuffle_indices(ty: Type, picks: impl IntoIterator<Item = u32>) -> u128 {
    let size = ty.lane().bytes();
    let bytes = picks.into_iter().flat_map(|pick| pick * size..(pick + 1) * size);
    join(Type::I8X16, bytes.map(u128::from))
}

/// The comparison of scalars whose outcomes `op` makes a mask of.
pub fn comparison(op: Op) -> Option<Op> {
    Some(match op {
        Op::LanesEq => Op::Eq,
        Op::LanesSlt => Op::Slt,
        Op::LanesUlt => Op::Ult,
        Op::LanesFeq => Op::Feq,
        Op::LanesFlt => Op::Flt,
        Op::LanesFle => Op::Fle,
        _ => return None,
    })
}

/// As [`eval::evaluate`], for an op that yields a vector or whose first operand, of type `ty`, is one.
pub(crate) fn evaluate(op: Op, result: Type, ty: Type, args: [u128; 3]) -> Option<u128> {
    let [x, y, z] = args;
    let start_of = |index: u128| (index as u32 % ty.lane_count()) * ty.lane_bits();
    Some(match op {
        Op::FromHalves => x | y << 64,
        Op::Splat => splat(result, x),
        Op::ExtractLane => x >> start_of(y),
        Op::InsertLane => x & !(mask(ty.lane()) << start_of(z)) | y << start_of(z),
        Op::Shuffle => {
            let bytes = [x, y].map(u128::to_le_bytes);
            let pick = |index: u8| bytes.as_flattened()[usize::from(index % 32)];
            u128::from_le_bytes(z.to_le_bytes().map(pick))
        }
        Op::Blend => x & y | !x & z,
        Op::SignBits => {
            split(ty, x).rfold(0, |bits, lane| bits << 1 | lane >> (ty.lane_bits() - 1))
        }
        _ => {
            let is_shift = matches!(op, Op::Shl | Op::Ushr | Op::Sshr);
            let y = if is_shift { splat(ty, y) } else { y };
            let operands = split(ty, x).zip(split(ty, y)).zip(split(ty, z));
            let lanes = operands.map(|((x, y), z)| lane(op, result.lane(), ty.lane(), [x, y, z]));
            join(result, lanes.collect::<Option<Vec<_>>>()?)
        }
    })
}

/// One lane of an op that works on each alone. The caller cuts the result to its width.
fn lane(op: Op, result: Type, ty: Type, args: [u128; 3]) -> Option<u128> {
    let ([x, y, _], most) = (args, (mask(ty) >> 1) as i128);
    let (signed_x, signed_y) = (signed(ty, x), signed(ty, y));
    Some(match (op, comparison(op)) {
        (_, Some(test)) => eval::evaluate(test, Type::BOOL, ty, &[x, y])?.wrapping_neg(),
        (Op::Smin, _) => signed_x.min(signed_y) as u128,
        (Op::Smax, _) => signed_x.max(signed_y) as u128,
        (Op::Umin, _) => x.min(y),
        (Op::Umax, _) => x.max(y),
        (Op::SaddSaturating, _) => (signed_x + signed_y).clamp(!most, most) as u128,
        (Op::SsubSaturating, _) => (signed_x - signed_y).clamp(!most, most) as u128,
        (Op::UaddSaturating, _) => (x + y).min(mask(ty)),
        (Op::UsubSaturating, _) => x.saturating_sub(y),
        _ => eval::evaluate(op, result, ty, &args[..op.value_count()])?,
    })
}
