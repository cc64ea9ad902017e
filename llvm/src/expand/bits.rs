//! Moves bits without changing them: between types, between lanes of different widths, and between
//! memory and integers that are no whole register.

use super::integer::{Int, Sign};
use planish_ssa::{Emit, FunctionBuilder, Inst, Marks, Op, Type, Value};

/// The vector of type `ty` that starts with the bits of an integer.
pub fn into_vector(builder: &mut FunctionBuilder, x: Value, ty: Type) -> Value {
    let bits = builder.type_of(x).bits();
    let low = Int::new(builder, bits).resize(Sign::Unsigned, x, 64);
    let high = if bits > 64 { builder.unary(Op::High, x) } else { builder.constant(Type::I64, 0) };
    builder.emit(Inst::new(Op::FromHalves, ty, &[low, high]))
}

/// An integer that starts with a vector's first `bits` bits.
pub fn out_of_vector(builder: &mut FunctionBuilder, vector: Value, bits: u32) -> Value {
    let lanes = builder.recast(vector, if bits > 32 { Type::I64X2 } else { Type::I32X4 });
    let low = builder.extract_lane(lanes, 0);
    if bits <= 64 {
        return low;
    }
    let high = builder.extract_lane(lanes, 1);
    builder.binary(Op::Concat, low, high)
}

/// A scalar's bits as an integer.
pub fn as_integer(builder: &mut FunctionBuilder, x: Value) -> Value {
    match builder.type_of(x) {
        ty if ty.is_float() || ty == Type::PTR => builder.convert(Op::Bitcast, ty.bits_type(), x),
        _ => x,
    }
}

/// Joins integers of `from` bits each, the first lowest, and cuts them into integers of `to` bits.
/// Zeros fill up the last.
pub fn regroup(builder: &mut FunctionBuilder, lanes: &[Value], from: u32, to: u32) -> Vec<Value> {
    let starts = (0..lanes.len() as u32 * from).step_by(to as usize);
    let gather = |start: u32| {
        let mut result = None;
        for index in start / from..(start + to).div_ceil(from).min(lanes.len() as u32) {
            let (mut part, lane_start) = (lanes[index as usize], index * from);
            if lane_start < start {
                let count = (start - lane_start).into();
                part = Int::new(builder, from).binary_constant(Op::Ushr, part, count);
            }
            part = Int::new(builder, from).resize(Sign::Unsigned, part, to);
            if lane_start > start {
                let count = (lane_start - start).into();
                part = Int::new(builder, to).binary_constant(Op::Shl, part, count);
            }
            result = Some(result.map_or(part, |lower| builder.binary(Op::Or, lower, part)));
        }
        result
    };
    starts.filter_map(gather).collect()
}

/// The offset and type of each access to the bytes of an integer, widest first.
fn pieces(bits: u32) -> impl Iterator<Item = (u32, Type)> {
    let bytes = bits.div_ceil(8);
    let types = [Type::I128, Type::I64, Type::I32, Type::I16, Type::I8].into_iter();
    let needed = types.filter(move |ty| bytes & ty.bytes() != 0);
    needed.map(move |ty| (bytes & !(2 * ty.bytes() - 1), ty))
}

/// Loads an integer of 2 to 128 bits, touching only its own bytes.
pub fn load(builder: &mut FunctionBuilder, bits: u32, address: Value, marks: Marks) -> Value {
    let whole_bits = bits.next_multiple_of(8);
    let mut result = address;
    for (offset, ty) in pieces(bits) {
        let place = builder.field_address(address, offset.into());
        let piece = builder.load(ty, place, marks);
        let piece = Int::new(builder, ty.bits()).resize(Sign::Unsigned, piece, whole_bits);
        result = if offset == 0 {
            piece
        } else {
            let piece = builder.binary_constant(Op::Shl, piece, (8 * offset).into());
            builder.binary(Op::Or, result, piece)
        };
    }
    Int::new(builder, whole_bits).resize(Sign::Unsigned, result, bits)
}

/// Stores an integer of 2 to 128 bits, touching only its own bytes.
pub fn store(builder: &mut FunctionBuilder, bits: u32, address: Value, x: Value, marks: Marks) {
    let held_bits = builder.type_of(x).bits();
    for (offset, ty) in pieces(bits) {
        let count = (8 * offset).into();
        let piece = if offset == 0 { x } else { builder.binary_constant(Op::Ushr, x, count) };
        let piece = Int::new(builder, held_bits).resize(Sign::Unsigned, piece, ty.bits());
        let place = builder.field_address(address, offset.into());
        builder.store(place, piece, marks);
    }
}
