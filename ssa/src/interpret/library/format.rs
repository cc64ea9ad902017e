//! The conversions of `printf`.

use crate::interpret::calls::take_argument;
use crate::interpret::fault::{Cause, Outcome};
use crate::interpret::memory::Memory;
use crate::ir::Type;

/// The greatest width and precision. Rust formats up to `u16::MAX` digits.
const MAX_FIELD: i64 = 60_000;

/// The text that the string at `template` makes of the arguments from address `next` on.
pub fn format(memory: &Memory, template: u64, next: u64) -> Outcome<Vec<u8>> {
    let mut formatter = Formatter { memory, rest: memory.string(template)?, next, out: Vec::new() };
    while let Some(&byte) = formatter.rest.split_off_first() {
        if byte == b'%' { formatter.conversion()? } else { formatter.out.push(byte) }
    }
    Ok(formatter.out)
}

struct Formatter<'a> {
    memory: &'a Memory,
    rest: &'a [u8],
    next: u64,
    out: Vec<u8>,
}

/// What lies between a `%` and its letter.
struct Field<'a> {
    flags: &'a [u8],
    /// Negative if it is to be padded on the right.
    width: i64,
    precision: Option<usize>,
}

impl<'a> Formatter<'a> {
    fn take_any_of(&mut self, set: &[u8]) -> &'a [u8] {
        let length = self.rest.iter().take_while(|byte| set.contains(byte)).count();
        self.rest.split_off(..length).unwrap_or_default()
    }

    fn argument(&mut self) -> Outcome<u64> {
        take_argument(self.memory, &mut self.next, 8)
    }

    /// A width or a precision: digits, or `*` for an argument.
    fn number(&mut self) -> Outcome<i64> {
        let number = if self.take_any_of(b"*").is_empty() {
            let digits =
                self.take_any_of(b"0123456789").iter().map(|digit| i64::from(digit - b'0'));
            digits.fold(0, |number, digit| (number * 10 + digit).min(MAX_FIELD + 1))
        } else {
            (self.argument()? as i32).into()
        };
        let too_wide = || Cause::Limit(format!("a field of printf is wider than {MAX_FIELD}"));
        Some(number).filter(|number| number.abs() <= MAX_FIELD).ok_or_else(too_wide)
    }

    fn conversion(&mut self) -> Outcome {
        let start = self.rest;
        let flags = self.take_any_of(b"-+ #0");
        let width = self.number().map(|n| if flags.contains(&b'-') { -n.abs() } else { n })?;
        let has_precision = !self.take_any_of(b".").is_empty();
        let precision = if has_precision { self.number()?.try_into().ok() } else { None };
        let (field, length) = (Field { flags, width, precision }, self.take_any_of(b"hljzt"));
        match (length, self.rest.split_off_first().copied().unwrap_or_default()) {
            ([], b'%') => self.out.push(b'%'),
            ([], b'c') => {
                let character = self.argument()? as u8;
                self.pad(&field, "", &[character], false);
            }
            ([], b's') => {
                let (address, limit) = (self.argument()?, precision.map_or(u64::MAX, |n| n as u64));
                self.pad(&field, "", self.memory.string_within(address, limit)?, false);
            }
            ([], b'p') => match self.argument()? {
                0 => self.pad(&field, "", b"(nil)", false),
                address => self.pad(&field, "0x", format!("{address:x}").as_bytes(), false),
            },
            (_, letter @ (b'd' | b'i' | b'u' | b'o' | b'x' | b'X')) => {
                let ty = match length {
                    b"hh" => Type::I8,
                    b"h" => Type::I16,
                    b"" => Type::I32,
                    _ => Type::I64,
                };
                self.integer(&field, ty, letter)?;
            }
            (_, letter @ (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G')) => {
                self.float(&field, letter)?
            }
            _ => {
                let written = start[..start.len() - self.rest.len()].escape_ascii();
                return Err(Cause::Unsupported(format!("the interpreter cannot print %{written}")));
            }
        }
        Ok(())
    }

    fn integer(&mut self, field: &Field, ty: Type, letter: u8) -> Outcome {
        let word = self.argument()? as i64;
        let (signed, unsigned) = (ty.wrap(word), ty.unsigned(word));
        let is_marked = field.flags.contains(&b'#');
        let (prefix, digits) = match letter {
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            b'x' => (if is_marked && unsigned != 0 { "0x" } else { "" }, format!("{unsigned:x}")),
            b'X' => (if is_marked && unsigned != 0 { "0X" } else { "" }, format!("{unsigned:X}")),
            _ => (field.sign(signed < 0), signed.unsigned_abs().to_string()),
        };
        let digits = digits.trim_start_matches('0');
        let least = if letter == b'o' && is_marked { digits.len() + 1 } else { 0 };
        let digits = format!("{digits:0>0$}", field.precision.unwrap_or(1).max(least));
        self.pad(field, prefix, digits.as_bytes(), field.precision.is_none());
        Ok(())
    }

    fn float(&mut self, field: &Field, letter: u8) -> Outcome {
        let number = f64::from_bits(self.argument()?);
        let (base, mut text) = match (number.abs(), letter.to_ascii_lowercase()) {
            (magnitude, _) if !number.is_finite() => ("", magnitude.to_string().to_lowercase()),
            (magnitude, b'a') => ("0x", hexadecimal(magnitude, field)),
            (magnitude, style) => ("", decimal(magnitude, field, style)),
        };
        let mut prefix = [field.sign(number.is_sign_negative()), base].concat();
        if letter.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            text.make_ascii_uppercase();
        }
        self.pad(field, &prefix, text.as_bytes(), number.is_finite());
        Ok(())
    }

    fn pad(&mut self, field: &Field, prefix: &str, body: &[u8], takes_zeros: bool) {
        let gap = (field.width.unsigned_abs() as usize).saturating_sub(prefix.len() + body.len());
        let (prefix, spaces, zeros) = (prefix.as_bytes(), vec![b' '; gap], vec![b'0'; gap]);
        let parts: [&[u8]; 3] = if field.width < 0 {
            [prefix, body, &spaces]
        } else if takes_zeros && field.flags.contains(&b'0') {
            [prefix, &zeros, body]
        } else {
            [&spaces, prefix, body]
        };
        self.out.extend(parts.concat());
    }
}

impl Field<'_> {
    fn sign(&self, is_negative: bool) -> &'static str {
        let asked = ["+", " "].into_iter().find(|sign| self.flags.contains(&sign.as_bytes()[0]));
        if is_negative { "-" } else { asked.unwrap_or("") }
    }
}

/// A finite magnitude in the style of `%e`, `%f` or `%g`.
fn decimal(magnitude: f64, field: &Field, style: u8) -> String {
    let (precision, is_marked) = (field.precision.unwrap_or(6), field.flags.contains(&b'#'));
    let fixed = |places: usize| (format!("{magnitude:.places$}"), None);
    let scientific = |places: usize| {
        let text = format!("{magnitude:.places$e}");
        let (digits, exponent) = text.split_once('e').unwrap_or_default();
        (digits.to_owned(), exponent.parse::<i64>().ok())
    };
    let (mut digits, exponent) = match style {
        b'f' => fixed(precision),
        b'e' => scientific(precision),
        _ => match (precision.max(1) - 1, scientific(precision.max(1) - 1)) {
            (places, (_, Some(exponent))) if (-4..=places as i64).contains(&exponent) => {
                fixed((places as i64 - exponent) as usize)
            }
            (_, scientific) => scientific,
        },
    };
    match (digits.contains('.'), is_marked) {
        (false, true) => digits.push('.'),
        (true, false) if style == b'g' => {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        _ => {}
    }
    digits + &exponent.map(|exponent| format!("e{exponent:+03}")).unwrap_or_default()
}

/// A finite magnitude in the style of `%a`, without the `0x`.
fn hexadecimal(magnitude: f64, field: &Field) -> String {
    const PLACES: usize = 13;
    let (biased, fraction) = (magnitude.to_bits() >> 52, magnitude.to_bits() & !(!0 << 52));
    let exponent = if magnitude == 0.0 { 0 } else { biased.max(1) as i64 - 1023 };
    let needed = PLACES.saturating_sub(fraction.trailing_zeros() as usize / 4);
    let places = field.precision.unwrap_or(needed);
    let kept = places.min(PLACES);
    let significand = (biased.min(1) << 52 | fraction) as f64;
    let rounded = (significand / 16f64.powi((PLACES - kept) as i32)).round_ties_even() as u64;
    let digits = format!("{rounded:0>0$x}", kept + 1);
    let point = if places > 0 || field.flags.contains(&b'#') { "." } else { "" };
    format!("{}{point}{:0<places$}p{exponent:+}", &digits[..1], &digits[1..])
}
