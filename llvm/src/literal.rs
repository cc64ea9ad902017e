//! The spellings of numbers and strings, shared by data and function bodies.

use crate::Result;
use crate::cursor::{Cursor, unsupported};
use crate::types::{Kind, Ty, TypeTable, limb_count};
use planish_ssa::{SourceError, Type, soft_float};
use std::borrow::Cow;

/// The number whose lowest `bits` bits are set, for 1 to 128 of them.
#[inline]
pub fn low_bits(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

/// The lowest `bits` bits of `value`, read as a signed number.
#[inline]
pub fn sign_extend(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

/// Whether a word is a constant of any type that is read as all zeros.
pub fn is_zero(word: &str) -> bool {
    matches!(word, "zeroinitializer" | "undef" | "poison")
}

/// Takes a number, a truth value or `null` if one is next, and gives its bits as a `ty`.
#[inline]
pub fn eat_scalar(text: &mut Cursor, types: &TypeTable, ty: Ty) -> Result<Option<u128>> {
    if let Some(bits) = ty.int_bits()
        && let Some(number) = text.eat_small_number()
    {
        return Ok(Some(u128::from(number) & low_bits(bits)));
    }
    eat_uncommon_scalar(text, types, ty)
}

fn eat_uncommon_scalar(text: &mut Cursor, types: &TypeTable, ty: Ty) -> Result<Option<u128>> {
    let mut ahead = *text;
    let bits = match ahead.signed_word() {
        "null" => (ty == Ty::PTR).then_some(0),
        word @ ("true" | "false") => (ty == Ty::BOOL).then_some((word == "true").into()),
        word if matches!(
            word.as_bytes(),
            [b'0'..=b'9' | b'-' | b'+', ..] | [_, b'0', b'x', ..]
        ) =>
        {
            match (ty.int_bits(), types.kind(ty)) {
                (Some(bits), _) => integer(word).map(|value| value & low_bits(bits)),
                (None, Kind::Int(_)) => {
                    return Err(unsupported(
                        text.offset(),
                        "an expression of more than 128 bits in data",
                    ));
                }
                _ => float(word, ty),
            }
        }
        _ => return Ok(None),
    };
    let bits = bits.ok_or_else(|| not_a_constant(text, types, ty))?;
    *text = ahead;
    Ok(Some(bits))
}

/// Takes a number if one is next and `ty` has more than 128 bits, and gives its limbs, the lowest first.
pub fn eat_wide(text: &mut Cursor, types: &TypeTable, ty: Ty) -> Result<Option<Vec<u64>>> {
    let Some(bits) = types.wide_bits(ty) else { return Ok(None) };
    let mut ahead = *text;
    let word = ahead.signed_word();
    let (digits, radix, sign) = match word.as_bytes() {
        [b'u', b'0', b'x', _, ..] => (&word[3..], 16, 1),
        [b'-', _, ..] => (&word[1..], 10, -1),
        [b'0'..=b'9', ..] => (word, 10, 1),
        _ => return Ok(None),
    };
    let mut limbs = vec![0u64; limb_count(bits, text.offset())? as usize];
    for digit in digits.chars() {
        let digit = digit.to_digit(radix).ok_or_else(|| not_a_constant(text, types, ty))?;
        let mut carry = sign * i128::from(digit);
        for limb in &mut limbs {
            carry += i128::from(*limb) * i128::from(radix);
            (*limb, carry) = (carry as u64, carry >> 64);
        }
    }
    limbs[(bits as usize - 1) / 64] &= u64::MAX >> (bits.next_multiple_of(64) - bits);
    *text = ahead;
    Ok(Some(limbs))
}

/// The complaint that what is next is no constant of type `ty`.
#[cold]
pub fn not_a_constant(text: &Cursor, types: &TypeTable, ty: Ty) -> SourceError {
    text.expected(format_args!("a value of type {}", types.describe(ty)))
}

fn integer(word: &str) -> Option<u128> {
    if let Some(digits) = word.strip_prefix("u0x") {
        return u128::from_str_radix(digits, 16).ok();
    }
    match word.strip_prefix('-') {
        Some(digits) => digits.parse().ok().map(u128::wrapping_neg),
        None => word.parse().ok(),
    }
}

fn float(word: &str, ty: Ty) -> Option<u128> {
    let hex = |prefix| u128::from_str_radix(word.strip_prefix(prefix)?, 16).ok();
    let double = || match hex("0x") {
        Some(bits) => u64::try_from(bits).ok(),
        None => word.parse().ok().filter(|_| word.contains('.')).map(f64::to_bits),
    };
    match ty {
        Ty::DOUBLE => double().map(u128::from),
        Ty::FLOAT => double().and_then(narrow_exactly).map(u128::from),
        Ty::HALF => hex("0xH").or_else(|| double().and_then(halve_exactly)),
        Ty::BFLOAT => hex("0xR"),
        Ty::X86_FP80 => hex("0xK"),
        // These two are written with their low half first.
        Ty::FP128 => hex("0xL").map(|bits| bits.rotate_left(64)),
        Ty::PPC_FP128 => hex("0xM").map(|bits| bits.rotate_left(64)),
        _ => None,
    }
}

/// The `float` that LLVM writes as the `double` with these bits.
fn narrow_exactly(bits: u64) -> Option<u32> {
    let double = f64::from_bits(bits);
    if double.is_nan() {
        // A conversion would make a signalling NaN quiet.
        let (sign, payload) = ((bits >> 63) as u32, (bits >> 29) as u32 & 0x007f_ffff);
        return (bits.trailing_zeros() >= 29).then_some(sign << 31 | 0x7f80_0000 | payload);
    }
    (f64::from(double as f32) == double).then_some((double as f32).to_bits())
}

/// The `half` that equals the `double` with these bits.
fn halve_exactly(bits: u64) -> Option<u128> {
    let half = soft_float::convert(Type::F16, Type::F64, bits.into());
    (soft_float::convert(Type::F64, Type::F16, half) == bits.into()).then_some(half)
}

/// Appends the bytes that a string stands for. Its escapes are `\\` and `\` with two hex digits.
pub fn unescape_into(bytes: &mut Vec<u8>, string: &str) {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut rest = string.as_bytes();
    loop {
        let (byte, length) = match rest {
            [] => return,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match digit(high).zip(digit(low)) {
                Some((high, low)) => ((high << 4 | low) as u8, 3),
                None => (b'\\', 1),
            },
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// The name that a string at `offset` stands for.
#[inline]
pub fn unescape(string: &str, offset: usize) -> Result<Cow<'_, str>> {
    if !string.as_bytes().contains(&b'\\') {
        return Ok(string.into());
    }
    let mut bytes = Vec::new();
    unescape_into(&mut bytes, string);
    let name = String::from_utf8(bytes);
    name.map(Cow::from).map_err(|_| unsupported(offset, "a name that is not UTF-8"))
}
