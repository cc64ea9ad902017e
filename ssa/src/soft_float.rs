//! The meaning of the floats that the host need not have: `f16`, `f80`, `f128` and `ibm128`.
//!
//! The arithmetic is `rustc_apfloat`'s. An `ibm128` is computed as an `f128` and then cut in two, so its
//! last bits need not be those of a machine's.

use crate::eval::mask;
use crate::ir::{Inst, Op, Type};
use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use std::cmp::Ordering;

/// The longest decimal number that is read. Reading one takes quadratic time.
const MAX_DIGITS: usize = 1024;

/// Runs `$body` with `$format` as the IEEE format in which `$ty` is computed.
macro_rules! in_format {
    ($ty:expr, $format:ident => $body:expr) => {
        in_format!($ty, $format => $body;
            Type::F16 => Half, Type::F32 => Single, Type::F64 => Double,
            Type::F80 => X87DoubleExtended, _ => Quad)
    };
    ($ty:expr, $format:ident => $body:expr; $($pattern:pat => $ieee:ty),*) => {
        match $ty {
            $($pattern => {
                type $format = $ieee;
                $body
            })*
        }
    };
}

/// As [`evaluate`](crate::eval::evaluate), for an op that takes or yields one of these floats.
pub(crate) fn evaluate(op: Op, result: Type, ty: Type, args: &[u128]) -> Option<u128> {
    let (x, y) = (args[0], args[args.len().min(2) - 1]);
    let order = || compare(ty, x, y);
    let flip = |flips: bool| if flips { negate(ty, x) } else { x };
    Some(match op {
        Op::SintToFloat => in_format!(result, F => {
            encode(result, F::from_i128(crate::eval::signed(ty, x)).value)
        }),
        Op::UintToFloat => in_format!(result, F => encode(result, F::from_u128(x).value)),
        Op::Fconvert => convert(result, ty, x),
        Op::FloatToSint | Op::FloatToUint => to_integer(op, result, widen(ty, x)).1,
        Op::FloatToSintUnchecked | Op::FloatToUintUnchecked => {
            let (fits, bits) = to_integer(op, result, widen(ty, x));
            fits.then_some(bits)?
        }
        Op::Fneg => flip(true),
        Op::Fabs => flip(is_negative(ty, x)),
        Op::Fcopysign => flip(is_negative(ty, x ^ y)),
        Op::Feq => (order() == Some(Ordering::Equal)).into(),
        Op::Fne => (order() != Some(Ordering::Equal)).into(),
        Op::Flt => order().is_some_and(Ordering::is_lt).into(),
        Op::Fle => order().is_some_and(Ordering::is_le).into(),
        Op::Funordered => order().is_none().into(),
        Op::Fmin | Op::Fmax | Op::Fminnum | Op::Fmaxnum => {
            let (ignores_nan, wants_greater) =
                (matches!(op, Op::Fminnum | Op::Fmaxnum), matches!(op, Op::Fmax | Op::Fmaxnum));
            match order().map(|order| order.then(is_negative(ty, y).cmp(&is_negative(ty, x)))) {
                Some(order) if order.is_gt() == wants_greater => x,
                Some(_) => y,
                None if ignores_nan && !is_nan(ty, x) => x,
                None if ignores_nan && !is_nan(ty, y) => y,
                None => nan_from(ty, args),
            }
        }
        _ => in_format!(ty, F => {
            let operand = |index: usize| decode::<F>(ty, args.get(index).copied().unwrap_or(0));
            let number = arithmetic(op, [0, 1, 2].map(operand))?;
            if number.is_nan() { nan_from(ty, args) } else { encode(ty, number) }
        }),
    })
}

fn arithmetic<F: Float>(op: Op, [x, y, z]: [F; 3]) -> Option<F> {
    let exact = match op {
        Op::Fadd => x + y,
        Op::Fsub => x - y,
        Op::Fmul => x * y,
        Op::Fdiv => x / y,
        Op::Fma => x.mul_add(y, z),
        Op::Fsqrt => return Some(square_root(x)),
        Op::Ffloor => x.round_to_integral(Round::TowardNegative),
        Op::Fceil => x.round_to_integral(Round::TowardPositive),
        Op::Ftrunc => x.round_to_integral(Round::TowardZero),
        Op::Fnearest => x.round_to_integral(Round::NearestTiesToEven),
        _ => return None,
    };
    Some(exact.value)
}

/// Newton's method comes within a few places of the root. The nearest float is then the one whose
/// products with its two neighbours lie on either side of the square.
fn square_root<F: Float>(square: F) -> F {
    if square.is_negative() && !square.is_zero() {
        return F::NAN;
    } else if !square.is_finite_non_zero() {
        return square;
    }
    let exponent = square.ilogb().div_euclid(2);
    let square = square.scalbn(-2 * exponent);
    let step = |root: F| (root + (square / root).value).value.scalbn(-1);
    let mut root = (0..F::PRECISION.ilog2() + 2).fold(square, |root, _| step(root));
    let falls_short = |root: F, neighbour: F| root.mul_add(neighbour, -square).value < F::ZERO;
    while !falls_short(root, root.next_down().value) {
        root = root.next_down().value;
    }
    while falls_short(root, root.next_up().value) {
        root = root.next_up().value;
    }
    root.scalbn(exponent)
}

/// Whether the number fits the integer type `ty`, and the nearest that does.
fn to_integer(op: Op, ty: Type, x: Quad) -> (bool, u128) {
    let (whole, width) = (x.round_to_integral(Round::TowardZero).value, ty.bits() as usize);
    let bits = match op {
        _ if x.is_nan() => return (false, 0),
        Op::FloatToSint | Op::FloatToSintUnchecked => whole.to_i128(width).map(|it| it as u128),
        _ => whole.to_u128(width),
    };
    (!bits.status.contains(Status::INVALID_OP), bits.value & mask(ty))
}

fn compare(ty: Type, x: u128, y: u128) -> Option<Ordering> {
    if ty != Type::IBM128 {
        return widen(ty, x).partial_cmp(&widen(ty, y));
    }
    let parts = |bits: u128| [bits, bits >> 64].map(|half| f64::from_bits(half as u64));
    parts(x).partial_cmp(&parts(y))
}

fn is_negative(ty: Type, bits: u128) -> bool {
    bits & ty.sign_bit() != 0
}

fn negate(ty: Type, bits: u128) -> u128 {
    bits ^ ty.sign_bit() ^ if ty == Type::IBM128 { 1 << 127 } else { 0 }
}

/// Whether these bits of any float type are a NaN.
pub fn is_nan(ty: Type, bits: u128) -> bool {
    in_format!(ty, F => decode::<F>(ty, bits).is_nan())
}

/// The bits of positive infinity in any float type.
pub fn infinity(ty: Type) -> u128 {
    in_format!(ty, F => encode(ty, F::INFINITY))
}

fn quiet_nan(ty: Type, is_negative: bool) -> u128 {
    infinity(ty) | 1 << (ty.fraction_bits() - 1) | if is_negative { ty.sign_bit() } else { 0 }
}

/// The quiet NaN with the sign of the first NaN among `args`.
fn nan_from(ty: Type, args: &[u128]) -> u128 {
    let first = args.iter().find(|&&bits| is_nan(ty, bits));
    quiet_nan(ty, first.is_some_and(|&bits| is_negative(ty, bits)))
}

/// The nearest float of type `to`. Both may be any float type.
pub fn convert(to: Type, from: Type, bits: u128) -> u128 {
    match widen(from, bits) {
        number if number.is_nan() => quiet_nan(to, is_negative(from, bits)),
        _ if to == from => bits,
        number => in_format!(to, F => encode::<F>(to, round(number))),
    }
}

/// The bits that a constant number stands for, or those of one lane, zero-extended.
pub fn constant_bits(constant: &Inst) -> u128 {
    match constant.ty {
        ty if ty.is_wide_float() => convert(ty, Type::F64, (constant.bits() as u64).into()),
        ty => i128::from(constant.bits()) as u128 & mask(ty.lane()),
    }
}

/// The float that is nearest to a decimal number without a sign, if that is finite.
pub(crate) fn parse(ty: Type, digits: &str, is_negative: bool) -> Option<u128> {
    let is_decimal = digits.len() <= MAX_DIGITS && digits.parse::<f64>().is_ok();
    let bits = in_format!(ty, F => {
        let magnitude: F = is_decimal.then(|| digits.parse().ok())??;
        encode(ty, if is_negative { -magnitude } else { magnitude })
    });
    widen(ty, bits).is_finite().then_some(bits)
}

/// A finite float in decimal, with enough digits to be read back.
pub(crate) fn spell(ty: Type, bits: u128) -> String {
    let short = format!("{:?}", f64::from_bits(convert(Type::F64, ty, bits) as u64));
    if parse(ty, short.trim_start_matches('-'), is_negative(ty, bits)) == Some(bits) {
        return short;
    }
    in_format!(ty, F => format!("{:.*}", 40, decode::<F>(ty, bits)).to_lowercase())
}

/// Any float as an `f128`, which holds all but an `ibm128` exactly.
fn widen(ty: Type, bits: u128) -> Quad {
    in_format!(ty, F => round(decode::<F>(ty, bits)))
}

fn round<From: FloatConvert<To>, To: Float>(number: From) -> To {
    number.convert(&mut false).value
}

/// The sum that an `ibm128` stands for is rounded to odd, so that rounding it again does no harm.
fn decode<F: Float>(ty: Type, bits: u128) -> F {
    if ty != Type::IBM128 {
        return F::from_bits(bits);
    }
    let [large, small] = [bits & mask(Type::F64), bits >> 64].map(|half| widen(Type::F64, half));
    if !large.is_finite_non_zero() {
        return F::from_bits(large.to_bits());
    }
    let sum = large.add_r(small, Round::TowardZero);
    F::from_bits(sum.value.to_bits() | u128::from(sum.status.contains(Status::INEXACT)))
}

fn encode<F: Float>(ty: Type, number: F) -> u128 {
    if ty != Type::IBM128 {
        return number.to_bits();
    }
    let whole = Quad::from_bits(number.to_bits());
    let large: Double = round(whole);
    let rest = (whole - round::<Double, Quad>(large)).value;
    let small: Double = if large.is_finite_non_zero() { round(rest) } else { Double::ZERO };
    large.to_bits() | small.to_bits() << 64
}
