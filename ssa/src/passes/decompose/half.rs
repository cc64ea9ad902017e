//! Conversions between the bits of an `f16` and an `f32` or an `f64`, without branches or calls.
//!
//! Only some machines have an instruction for them, and only some runtime libraries a routine.

use crate::ir::*;
use crate::{Editor, Emit};

const FRACTION_BITS: u32 = 10;
const SIGN: i64 = 0x8000;
const LEAST_NORMAL: i64 = 0x0400;
const INFINITY: i64 = 0x7c00;
const QUIET_NAN: i64 = 0x7e00;
/// The exponent of the least normal `f16`, and of the least of all.
const LEAST_EXPONENT: i32 = -14;
const UNIT_EXPONENT: i32 = LEAST_EXPONENT - FRACTION_BITS as i32;

/// The bits of 2 to the power `exponent`, as an `f32` or an `f64`.
fn power(ty: Type, exponent: i32) -> i64 {
    let bias = (1 << (ty.bits() - ty.fraction_bits() - 2)) - 1;
    i64::from(bias + exponent) << ty.fraction_bits()
}

/// The float of type `ty` that equals the `f16` with these bits.
pub(super) fn widen(editor: &mut Editor, ty: Type, half: Value) -> Value {
    let word = ty.bits_type();
    let half = editor.convert(Op::Zext, word, half);
    let magnitude = editor.binary_constant(Op::And, half, SIGN - 1);

    let extra_bits = ty.fraction_bits() - FRACTION_BITS;
    let shifted = editor.binary_constant(Op::Shl, magnitude, extra_bits.into());
    let normal = editor.binary_constant(Op::Add, shifted, power(ty, LEAST_EXPONENT - 1));
    let special = editor.binary_constant(Op::Or, shifted, crate::soft_float::infinity(ty) as i64);
    let (units, unit) = (
        editor.convert(Op::SintToFloat, ty, magnitude),
        editor.constant(ty, power(ty, UNIT_EXPONENT)),
    );
    let subnormal = editor.binary(Op::Fmul, units, unit);
    let subnormal = editor.convert(Op::Bitcast, word, subnormal);

    let bits = choose(editor, magnitude, [(LEAST_NORMAL, subnormal), (INFINITY, normal)], special);
    let sign = editor.binary_constant(Op::And, half, SIGN);
    let sign = editor.binary_constant(Op::Shl, sign, (ty.bits() - 16).into());
    let bits = editor.binary(Op::Or, bits, sign);
    editor.convert(Op::Bitcast, ty, bits)
}

/// The bits of the `f16` that is nearest to an `f32` or an `f64`.
pub(super) fn narrow(editor: &mut Editor, x: Value) -> Value {
    let ty = editor.type_of(x);
    let (word, extra_bits) = (ty.bits_type(), ty.fraction_bits() - FRACTION_BITS);
    let bits = editor.convert(Op::Bitcast, word, x);
    let magnitude = editor.binary_constant(Op::And, bits, (ty.sign_bit() - 1) as i64);

    // Adding a number whose last place is the least `f16` does the rounding.
    let large = editor.constant(ty, power(ty, UNIT_EXPONENT + ty.fraction_bits() as i32));
    let positive = editor.convert(Op::Bitcast, ty, magnitude);
    let subnormal = editor.binary(Op::Fadd, positive, large);
    let subnormal = editor.convert(Op::Bitcast, word, subnormal);

    // Just under half a place is added, and one more if the last place is odd. A carry may make infinity.
    let kept = editor.binary_constant(Op::Ushr, magnitude, extra_bits.into());
    let is_odd = editor.binary_constant(Op::And, kept, 1);
    let addend = (1 << (extra_bits - 1)) - 1 - power(ty, LEAST_EXPONENT - 1);
    let normal = editor.binary_constant(Op::Add, magnitude, addend);
    let normal = editor.binary(Op::Add, normal, is_odd);
    let normal = editor.binary_constant(Op::Ushr, normal, extra_bits.into());

    let [infinity, nan] = [INFINITY, QUIET_NAN].map(|bits| editor.constant(word, bits));
    let ranges = [
        (power(ty, LEAST_EXPONENT), subnormal),
        (power(ty, 16), normal),
        (crate::soft_float::infinity(ty) as i64 + 1, infinity),
    ];
    let half = choose(editor, magnitude, ranges, nan);
    let sign = editor.binary_constant(Op::Ushr, bits, (ty.bits() - 16).into());
    let sign = editor.binary_constant(Op::And, sign, SIGN);
    let half = editor.binary(Op::Or, half, sign);
    editor.convert(Op::Trunc, Type::I16, half)
}

/// The value of the first range whose end is above `key`, or else `beyond`.
fn choose<const N: usize>(
    editor: &mut Editor,
    key: Value,
    ranges: [(i64, Value); N],
    beyond: Value,
) -> Value {
    ranges.into_iter().rfold(beyond, |later, (end, value)| {
        let is_within = editor.binary_constant(Op::Ult, key, end);
        editor.select(is_within, value, later)
    })
}
