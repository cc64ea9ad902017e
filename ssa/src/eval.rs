//! The meaning of every scalar op that touches no memory, shared by the interpreter and by
//! constant folding.
//!
//! A scalar is its bits, zero-extended to 128. Results are the same on every host: where an op
//! leaves a NaN's bits unspecified, it yields the quiet NaN with the sign of its first NaN operand.

use crate::ir::{Op, Type};
use crate::soft_float;

/// What `op` yields as type `result` from `args`, of which the first has type `operand_type`.
///
/// There is no answer if the op traps or is undefined for these operands, if it is an unchecked
/// conversion out of range, or if it is not a scalar op on this many operands.
pub fn evaluate(op: Op, result: Type, operand_type: Type, args: &[u128]) -> Option<u128> {
    if args.len() != op.value_count() || result.is_aggregate() || operand_type.bits() == 0 {
        return None;
    }
    let arg = |index: usize| args.get(index).copied().unwrap_or(0);
    let args = [arg(0), arg(1), arg(2)];
    let bits = match (op, operand_type) {
        (Op::Select, _) => args[if args[0] != 0 { 1 } else { 2 }],
        (Op::Bitcast, _) => args[0],
        _ if result.is_vector() || operand_type.is_vector() => {
            crate::lanes::evaluate(op, result, operand_type, args)?
        }
        _ if op == Op::Fconvert || result.is_soft_float() || operand_type.is_soft_float() => {
            soft_float::evaluate(op, result, operand_type, &args[..op.value_count().max(1)])?
        }
        (_, Type::F32) => single(op, result, args)?,
        (_, Type::F64) => double(op, result, args)?,
        _ => integer(op, result, operand_type, args[0], args[1])?,
    };
    Some(bits & mask(result))
}

/// All the bits that a scalar type holds.
#[inline]
pub fn mask(ty: Type) -> u128 {
    u128::MAX.checked_shr(128 - ty.bits()).unwrap_or(0)
}

/// The bits of a scalar, read as a signed number.
#[inline]
pub fn signed(ty: Type, bits: u128) -> i128 {
    let unused = (128 - ty.bits()) % 128;
    (bits << unused) as i128 >> unused
}

/// An op on integers, `bool` or `ptr`. The caller cuts the result to its width.
fn integer(op: Op, result: Type, ty: Type, x: u128, y: u128) -> Option<u128> {
    let width = ty.bits();
    let (signed_x, signed_y) = (signed(ty, x), signed(ty, y));
    let count = y as u32 & (width - 1);
    let opposite_count = (width - count) % width;
    let fit_signed = |exact: Option<i128>| {
        exact.filter(|&exact| signed(ty, exact as u128) == exact).map(|exact| exact as u128)
    };
    let fit_unsigned = |exact: Option<u128>| exact.filter(|&exact| exact <= mask(ty));
    Some(match op {
        Op::Add | Op::Offset => x.wrapping_add(y),
        Op::Sub => x.wrapping_sub(y),
        Op::Neg => x.wrapping_neg(),
        Op::Mul => x.wrapping_mul(y),
        Op::Smulhi if width <= 64 => (signed_x.wrapping_mul(signed_y) >> width) as u128,
        Op::Umulhi if width <= 64 => x.wrapping_mul(y) >> width,
        Op::Sdiv if signed_y != 0 => signed_x.wrapping_div(signed_y) as u128,
        Op::Srem if signed_y != 0 => signed_x.wrapping_rem(signed_y) as u128,
        Op::Udiv | Op::UdivUnchecked => x.checked_div(y)?,
        Op::Urem | Op::UremUnchecked => x.checked_rem(y)?,
        Op::SdivUnchecked => fit_signed(signed_x.checked_div(signed_y))?,
        Op::SremUnchecked => {
            fit_signed(signed_x.checked_div(signed_y)).map(|_| (signed_x % signed_y) as u128)?
        }

        Op::And => x & y,
        Op::Or => x | y,
        Op::Xor => x ^ y,
        Op::Not => !x,
        Op::Shl => x << count,
        Op::Ushr => x >> count,
        Op::Sshr => (signed_x >> count) as u128,
        Op::Rotl => x << count | x >> opposite_count,
        Op::Rotr => x >> count | x << opposite_count,
        Op::Clz => (x << (128 - width)).leading_zeros().min(width).into(),
        Op::Ctz => x.trailing_zeros().min(width).into(),
        Op::Popcnt => x.count_ones().into(),
        Op::Bswap => x.swap_bytes() >> (128 - width),

        Op::Eq => (x == y).into(),
        Op::Ne => (x != y).into(),
        Op::Slt => (signed_x < signed_y).into(),
        Op::Sle => (signed_x <= signed_y).into(),
        Op::Ult => (x < y).into(),
        Op::Ule => (x <= y).into(),
        Op::SaddOverflows => fit_signed(signed_x.checked_add(signed_y)).is_none().into(),
        Op::UaddOverflows => fit_unsigned(x.checked_add(y)).is_none().into(),
        Op::SsubOverflows => fit_signed(signed_x.checked_sub(signed_y)).is_none().into(),
        Op::SmulOverflows => fit_signed(signed_x.checked_mul(signed_y)).is_none().into(),
        Op::UmulOverflows => fit_unsigned(x.checked_mul(y)).is_none().into(),

        Op::Zext | Op::Trunc => x,
        Op::Sext => signed_x as u128,
        Op::SintToFloat if result == Type::F32 => (signed_x as f32).to_bits().into(),
        Op::SintToFloat => (signed_x as f64).to_bits().into(),
        Op::UintToFloat if result == Type::F32 => (x as f32).to_bits().into(),
        Op::UintToFloat => (x as f64).to_bits().into(),
        Op::Concat => x | y << 64,
        Op::High => x >> 64,

        Op::Nilcheck if x != 0 => x,
        Op::Boundscheck if x < y => x,
        Op::SaddChecked => fit_signed(signed_x.checked_add(signed_y))?,
        Op::UaddChecked => fit_unsigned(x.checked_add(y))?,
        Op::SsubChecked => fit_signed(signed_x.checked_sub(signed_y))?,
        Op::UsubChecked => x.checked_sub(y)?,
        Op::SmulChecked => fit_signed(signed_x.checked_mul(signed_y))?,
        Op::UmulChecked => fit_unsigned(x.checked_mul(y))?,
        Op::TrapIf if x == 0 => 0,
        _ => return None,
    })
}

/// Defines the ops whose operands have one float type.
macro_rules! float_ops {
    ($name:ident, $float:ty, $bits:ty) => {
        fn $name(op: Op, result: Type, args: [u128; 3]) -> Option<u128> {
            const SIGN: u128 = 1 << (<$bits>::BITS - 1);
            let operands = args.map(|bits| <$float>::from_bits(bits as $bits));
            let [x, y, z] = operands;
            let nan = || {
                let first = operands.into_iter().find(|operand| operand.is_nan());
                quiet_nan(result, first.is_some_and(<$float>::is_sign_negative))
            };
            let number = match op {
                Op::Fadd => x + y,
                Op::Fsub => x - y,
                Op::Fmul => x * y,
                Op::Fdiv => x / y,
                Op::Fma => x.mul_add(y, z),
                Op::Fsqrt => x.sqrt(),
                Op::Fmin | Op::Fmax if x.is_nan() || y.is_nan() => return Some(nan()),
                Op::Fminnum | Op::Fmaxnum if x.is_nan() => y,
                Op::Fminnum | Op::Fmaxnum if y.is_nan() => x,
                Op::Fmin | Op::Fminnum => std::cmp::min_by(x, y, <$float>::total_cmp),
                Op::Fmax | Op::Fmaxnum => std::cmp::max_by(x, y, <$float>::total_cmp),
                Op::Ffloor => x.floor(),
                Op::Fceil => x.ceil(),
                Op::Ftrunc => x.trunc(),
                Op::Fnearest => x.round_ties_even(),
                Op::Fneg => return Some(args[0] ^ SIGN),
                Op::Fabs => return Some(args[0] & !SIGN),
                Op::Fcopysign => return Some(args[0] & !SIGN | args[1] & SIGN),
                Op::Feq => return Some((x == y).into()),
                Op::Fne => return Some((x != y).into()),
                Op::Flt => return Some((x < y).into()),
                Op::Fle => return Some((x <= y).into()),
                Op::Funordered => return Some((x.is_nan() || y.is_nan()).into()),
                Op::Fpromote | Op::Fdemote if x.is_nan() => return Some(nan()),
                _ => return convert_float(op, result, x.into()),
            };
            Some(if number.is_nan() { nan() } else { number.to_bits().into() })
        }
    };
}

float_ops!(single, f32, u32);
float_ops!(double, f64, u64);

fn quiet_nan(ty: Type, is_negative: bool) -> u128 {
    let sign = u128::from(is_negative);
    if ty == Type::F32 { sign << 31 | 0x7fc0_0000 } else { sign << 63 | 0x7ff8 << 48 }
}

/// A conversion from a float. An `f64` holds every `f32` exactly, so one function serves both.
fn convert_float(op: Op, to: Type, x: f64) -> Option<u128> {
    let (unsigned_max, signed_max) = (mask(to), (mask(to) >> 1) as i128);
    // Powers of two, and so exact.
    let signed_end = (signed_max as u128 + 1) as f64;
    let unsigned_end = 2.0 * signed_end;
    Some(match op {
        Op::Fpromote => x.to_bits().into(),
        Op::Fdemote => (x as f32).to_bits().into(),
        Op::FloatToSint => (x as i128).clamp(!signed_max, signed_max) as u128,
        Op::FloatToUint => (x as u128).min(unsigned_max),
        Op::FloatToSintUnchecked if (-signed_end..signed_end).contains(&x.trunc()) => {
            x as i128 as u128
        }
        Op::FloatToUintUnchecked if (0.0..unsigned_end).contains(&x.trunc()) => x as u128,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bits(x: f64) -> u128 {
        x.to_bits().into()
    }

    /// Checks the integer ops at one width against Rust's, on every pair of edge values.
    macro_rules! agrees_with_rust {
        ($test:ident, $ty:ident, $unsigned:ty, $signed:ty) => {
            #[test]
            fn $test() {
                let (max, width) = (<$unsigned>::MAX, <$unsigned>::BITS as $unsigned);
                let samples = [0, 1, 2, 7, width, width + 1, max / 3, max / 2, max / 2 + 1, max];
                for (x, y) in samples.into_iter().flat_map(|x| samples.map(|y| (x, y))) {
                    let (a, b) = (x as $signed, y as $signed);
                    let cast = |number: Option<$signed>| number.map(|number| number as $unsigned);
                    let cases = [
                        (Op::Sub, Some(x.wrapping_sub(y))),
                        (Op::Mul, Some(x.wrapping_mul(y))),
                        (Op::Sdiv, cast((b != 0).then(|| a.wrapping_div(b)))),
                        (Op::Srem, cast((b != 0).then(|| a.wrapping_rem(b)))),
                        (Op::Urem, x.checked_rem(y)),
                        (Op::SdivUnchecked, cast(a.checked_div(b))),
                        (Op::SremUnchecked, cast(a.checked_rem(b))),
                        (Op::Shl, Some(x.wrapping_shl(y as u32))),
                        (Op::Sshr, cast(Some(a.wrapping_shr(y as u32)))),
                        (Op::Rotl, Some(x.rotate_left(y as u32))),
                        (Op::Rotr, Some(x.rotate_right(y as u32))),
                        (Op::Clz, Some(x.leading_zeros() as $unsigned)),
                        (Op::Ctz, Some(x.trailing_zeros() as $unsigned)),
                        (Op::Bswap, Some(x.swap_bytes())),
                        (Op::Slt, Some((a < b).into())),
                        (Op::SaddChecked, cast(a.checked_add(b))),
                        (Op::SsubChecked, cast(a.checked_sub(b))),
                        (Op::SmulChecked, cast(a.checked_mul(b))),
                        (Op::UaddChecked, x.checked_add(y)),
                        (Op::UmulChecked, x.checked_mul(y)),
                        (Op::SmulOverflows, Some(a.overflowing_mul(b).1.into())),
                    ];
                    for (op, expected) in cases {
                        let args = &[x.into(), y.into()][..op.value_count()];
                        let found = evaluate(op, Type::$ty, Type::$ty, args);
                        assert_eq!(found, expected.map(u128::from), "{op:?} {x}, {y}");
                    }
                }
            }
        };
    }

    agrees_with_rust!(i8_ops_agree_with_rust, I8, u8, i8);
    agrees_with_rust!(i32_ops_agree_with_rust, I32, u32, i32);
    agrees_with_rust!(i64_ops_agree_with_rust, I64, u64, i64);
    agrees_with_rust!(i128_ops_agree_with_rust, I128, u128, i128);

    #[test]
    fn conversions_saturate_or_have_no_answer() {
        let convert = |op, to, x| evaluate(op, to, Type::F64, &[bits(x)]);
        assert_eq!(convert(Op::FloatToSint, Type::I8, -1e9), Some(0x80));
        assert_eq!(convert(Op::FloatToUint, Type::I16, 1e9), Some(0xffff));
        assert_eq!(convert(Op::FloatToSint, Type::I32, f64::NAN), Some(0));
        assert_eq!(convert(Op::FloatToSintUnchecked, Type::I8, -128.9), Some(0x80));
        assert_eq!(convert(Op::FloatToSintUnchecked, Type::I8, 128.0), None);
        assert_eq!(convert(Op::FloatToUintUnchecked, Type::I64, -0.9), Some(0));
        assert_eq!(convert(Op::FloatToUintUnchecked, Type::I64, 2f64.powi(64)), None);
    }

    #[test]
    fn minima_order_zeros_and_differ_on_nan() {
        let apply = |op, x, y| evaluate(op, Type::F64, Type::F64, &[bits(x), bits(y)]);
        assert_eq!(apply(Op::Fmin, 0.0, -0.0), Some(bits(-0.0)));
        assert_eq!(apply(Op::Fmaxnum, 0.0, -0.0), Some(bits(0.0)));
        assert_eq!(apply(Op::Fmin, 1.0, f64::NAN), Some(0x7ff8 << 48));
        assert_eq!(apply(Op::Fminnum, f64::NAN, 1.0), Some(bits(1.0)));
        assert_eq!(apply(Op::Fdiv, 0.0, 0.0), Some(0x7ff8 << 48));
    }

    #[test]
    fn negation_keeps_a_signalling_nan() {
        assert_eq!(evaluate(Op::Fneg, Type::F32, Type::F32, &[0x7f80_0001]), Some(0xff80_0001));
    }
}
