//! The spelling of numbers and strings, in both directions.

use crate::eval::mask;
use crate::ir::Type;
use crate::{SourceError, soft_float};
use std::fmt::{self, Write};

/// A number as it was written, whose bits depend on the type that it turns out to have.
#[derive(Clone, Copy)]
pub struct Number<'a> {
    pub is_negative: bool,
    /// Digits, `inf` or `nan`.
    pub text: &'a str,
    /// The fraction's bits, if a NaN states them.
    pub payload: Option<u128>,
}

/// A decimal or hexadecimal whole number.
pub fn parse_integer(text: &str) -> Option<u128> {
    text.strip_prefix("0x").map_or(text.parse(), |digits| u128::from_str_radix(digits, 16)).ok()
}

/// The sign bit, the exponent's bits and the fraction's bits of a float type.
fn float_fields(ty: Type) -> (u128, u128, u128) {
    let fraction = (1 << ty.fraction_bits()) - 1;
    (ty.sign_bit(), (ty.sign_bit() - 1) & !fraction, fraction)
}

impl Number<'_> {
    /// Its zero-extended bits as type `ty`, if it is one of that type's numbers. An integer may
    /// be written as signed or as unsigned.
    pub fn bits(&self, ty: Type) -> Option<u128> {
        if ty.is_float() {
            return self.float_bits(ty);
        }
        let magnitude = parse_integer(self.text).filter(|_| ty.bits() > 0)?;
        if self.is_negative {
            (magnitude <= 1 << (ty.bits() - 1)).then(|| magnitude.wrapping_neg() & mask(ty))
        } else {
            (magnitude <= mask(ty)).then_some(magnitude)
        }
    }

    fn float_bits(&self, ty: Type) -> Option<u128> {
        let (sign, exponent, fraction) = float_fields(ty);
        let magnitude = match self.text {
            "inf" => exponent,
            "nan" => {
                let payload = self.payload.unwrap_or(fraction / 2 + 1);
                (1..=fraction).contains(&payload).then_some(exponent | payload)?
            }
            text if ty.is_soft_float() => return soft_float::parse(ty, text, self.is_negative),
            text if ty == Type::F32 => {
                text.parse::<f32>().ok().filter(|x| x.is_finite())?.to_bits().into()
            }
            text => text.parse::<f64>().ok().filter(|x| x.is_finite())?.to_bits().into(),
        };
        Some(if self.is_negative { sign | magnitude } else { magnitude })
    }
}

/// Writes a short number that reads back as exactly these bits.
pub fn write_float(out: &mut String, ty: Type, bits: u128) -> fmt::Result {
    let (sign, exponent, fraction) = float_fields(ty);
    let minus = if bits & sign != 0 { "-" } else { "" };
    match bits & fraction {
        payload if bits & exponent == exponent && payload == fraction / 2 + 1 => {
            write!(out, "{minus}nan")
        }
        payload @ 1.. if bits & exponent == exponent => write!(out, "{minus}nan({payload:#x})"),
        _ if ty == Type::F32 => write!(out, "{:?}", f32::from_bits(bits as u32)),
        _ if ty == Type::F64 => write!(out, "{:?}", f64::from_bits(bits as u64)),
        _ if bits & exponent == exponent => write!(out, "{minus}inf"),
        _ => out.write_str(&soft_float::spell(ty, bits)),
    }
}

const ESCAPES: [(u8, u8); 6] =
    [(b'0', 0), (b'n', b'\n'), (b'r', b'\r'), (b't', b'\t'), (b'"', b'"'), (b'\\', b'\\')];

/// Whether a character shows as itself, and so needs no escape to be seen.
pub fn is_visible(c: char) -> bool {
    let is_formatting = matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}');
    c == ' ' || !(c.is_control() || c.is_whitespace() || is_formatting)
}

/// Writes bytes as a string, in which text stays text.
pub fn write_quoted(out: &mut String, bytes: &[u8]) -> fmt::Result {
    let escape = |out: &mut String, byte: u8| match ESCAPES.iter().find(|row| row.1 == byte) {
        Some(&(letter, _)) => write!(out, "\\{}", char::from(letter)),
        None => write!(out, "\\x{byte:02x}"),
    };
    out.push('"');
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if is_visible(c) && !matches!(c, '"' | '\\') {
                out.push(c);
            } else {
                c.encode_utf8(&mut [0; 4]).bytes().try_for_each(|byte| escape(out, byte))?;
            }
        }
        chunk.invalid().iter().try_for_each(|&byte| escape(out, byte))?;
    }
    out.write_char('"')
}

/// The bytes that the inside of a string stands for. It lies at `offset` of the source.
pub fn unquote(text: &str, offset: usize) -> Result<Vec<u8>, SourceError> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let [first, after @ ..] = rest {
        let digit = |byte: &u8| char::from(*byte).to_digit(16);
        let meaning = match (first, after) {
            (b'\\', [b'x', high, low, ..]) => {
                digit(high).zip(digit(low)).map(|(high, low)| ((high * 16 + low) as u8, 4))
            }
            (b'\\', _) => {
                ESCAPES.iter().find(|row| Some(&row.0) == after.first()).map(|row| (row.1, 2))
            }
            _ => Some((*first, 1)),
        };
        let Some((byte, length)) = meaning else {
            let message = r#"an escape is one of \0 \n \r \t \" \\, or \x and two hex digits"#;
            return Err(SourceError::new(offset + text.len() - rest.len(), message));
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    Ok(bytes)
}
