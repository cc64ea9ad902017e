//! `<stdlib.h>`, `<setjmp.h>`, `<errno.h>` and `<assert.h>`.

use super::Builtin;
use super::string::is_space;
use crate::interpret::Interpreter;
use crate::interpret::fault::{Cause, Outcome, define};
use crate::interpret::memory::Kind;
use crate::ir::TrapCode;

const ERANGE: u64 = 34;

pub fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        "malloc" => |it, [size, ..]| Ok(it.allocate(size, 1)),
        "aligned_alloc" => |it, [align, size, ..]| Ok(it.allocate(size, align)),
        "calloc" => |it, [count, size, ..]| match it.allocate(count.saturating_mul(size), 1) {
            0 => Ok(0),
            block => {
                it.memory.bytes_mut(block, count * size).map(|new| new.fill(0)).map(|()| block)
            }
        },
        "realloc" => |it, [block, size, ..]| it.reallocate(block, size.max((block == 0).into())),
        "free" => |it, [block, ..]| it.reallocate(block, 0).and(Ok(0)),

        "exit" => |_, [status, ..]| Err(Cause::Exit(status as i32)),
        "_Exit" | "_exit" => |_, [status, ..]| Err(Cause::ExitAtOnce(status as i32)),
        "atexit" => |it, [handler, ..]| {
            it.library.exit_handlers.push(handler);
            Ok(0)
        },
        "abort" => |_, _| Err(Cause::Trap(TrapCode::ABORT)),
        "__assert_fail" => |it, [claim, file, line, _]| {
            let (claim, file) = (it.memory.string(claim)?, it.memory.string(file)?);
            let middle = format!(":{line}: assertion failed: ");
            let text = [file, middle.as_bytes(), claim, b"\n"].concat();
            it.put(it.library.files[2], text).and(Err(Cause::Trap(TrapCode::ABORT)))
        },
        "__errno_location" => |it, _| Ok(it.library.errno),
        "getenv" => |_, _| Ok(0),

        "setjmp" | "_setjmp" | "__sigsetjmp" => |it, [buffer, ..]| {
            define!(!it.frames.is_empty(), else "a `setjmp` without a caller");
            it.set_jump(buffer).map(|()| 0)
        },
        "longjmp" | "_longjmp" | "siglongjmp" => {
            |it, [buffer, result, ..]| it.long_jump(buffer).map(|()| result.max(1))
        }

        "abs" => |_, [x, ..]| Ok((x as i32).unsigned_abs().into()),
        "labs" | "llabs" => |_, [x, ..]| Ok((x as i64).unsigned_abs()),
        "atoi" | "atol" | "atoll" => |it, [text, ..]| it.read_integer(text, 0, 10, true),
        "strtol" | "strtoll" => |it, [text, end, base, _]| it.read_integer(text, end, base, true),
        "strtoul" | "strtoull" => {
            |it, [text, end, base, _]| it.read_integer(text, end, base, false)
        }
        "atof" => |it, [text, ..]| it.read_float(text, 0),
        "strtod" => |it, [text, end, ..]| it.read_float(text, end),
        _ => return None,
    })
}

/// A number's text after its spaces and sign, and whether that is a minus.
fn strip_sign(text: &[u8]) -> (&[u8], bool) {
    match &text[text.iter().take_while(|&&c| is_space(c)).count()..] {
        [sign @ (b'+' | b'-'), rest @ ..] => (rest, *sign == b'-'),
        rest => (rest, false),
    }
}

impl Interpreter<'_> {
    /// A new block of the heap, or nil.
    pub(super) fn allocate(&mut self, size: u64, align: u64) -> u64 {
        let block = align.is_power_of_two().then(|| self.memory.add(Kind::Heap, size, align).ok());
        block.flatten().unwrap_or(0)
    }

    fn reallocate(&mut self, block: u64, size: u64) -> Outcome<u64> {
        let old_size = self.memory.size_of(Kind::Heap, block);
        define!(block == 0 || old_size.is_some(), else "freeing what is no live block of the heap");
        let moved = if size == 0 { 0 } else { self.allocate(size, 1) };
        if moved != 0 || size == 0 {
            self.memory.copy(moved, block, size.min(old_size.unwrap_or(0)))?;
            self.memory.remove(block);
        }
        Ok(moved)
    }

    fn read_integer(&mut self, text: u64, end: u64, base: u64, is_signed: bool) -> Outcome<u64> {
        define!(matches!(base, 0 | 2..=36), else "{base} is no base for a number");
        let whole = self.memory.string(text)?;
        let (unsigned, is_negative) = strip_sign(whole);
        let (base, rest) = match (base, unsigned) {
            (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => {
                (16, &unsigned[2..])
            }
            (0, [b'0', ..]) => (8, unsigned),
            (0, _) => (10, unsigned),
            _ => (base as u32, unsigned),
        };
        let digits = rest.iter().map_while(|&c| char::from(c).to_digit(base));
        let count = digits.clone().count();
        let length = if count == 0 { 0 } else { whole.len() - rest.len() + count };
        let push =
            |number: i128, digit| (number * i128::from(base) + i128::from(digit)).min(1 << 64);
        let exact = digits.fold(0, push) * if is_negative { -1 } else { 1 };
        let fitted = match is_signed {
            true => exact.clamp(i64::MIN.into(), i64::MAX.into()),
            false if exact.abs() > u64::MAX.into() => u64::MAX.into(),
            false => exact,
        };
        self.finish_number(end, text + length as u64, fitted != exact).map(|()| fitted as u64)
    }

    fn read_float(&mut self, text: u64, end: u64) -> Outcome<u64> {
        let whole = self.memory.string(text)?;
        let (rest, is_negative) = strip_sign(whole);
        if let [b'0', b'x' | b'X', ..] = rest {
            return Err(Cause::Unsupported("the interpreter reads no hexadecimal floats".into()));
        }
        let digits_end =
            |from| from + rest.iter().skip(from).take_while(|c| c.is_ascii_digit()).count();
        let past =
            |at: usize, set: &[u8]| at + usize::from(rest.get(at).is_some_and(|c| set.contains(c)));
        let fraction_end = digits_end(past(digits_end(0), b"."));
        let exponent_end = digits_end(past(past(fraction_end, b"eE"), b"+-"));
        let parse = |length: usize| {
            let written = str::from_utf8(rest.get(..length)?).ok()?;
            let number =
                written.parse::<f64>().ok().filter(|_| !written.starts_with(['+', '-']))?;
            Some((if is_negative { -number } else { number }, whole.len() - rest.len() + length))
        };
        let digits = [exponent_end, fraction_end].into_iter().find_map(parse);
        let overflows = digits.is_some_and(|(number, _)| number.is_infinite());
        let word = || ["infinity", "inf"].into_iter().find_map(|word| parse(word.len()));
        let (number, length) = digits.or_else(word).unwrap_or_default();
        self.finish_number(end, text + length as u64, overflows).map(|()| number.to_bits())
    }

    /// Tells the caller where a number ended, unless `end` is nil, and whether it was out of range.
    fn finish_number(&mut self, end: u64, past: u64, is_out_of_range: bool) -> Outcome {
        if is_out_of_range {
            self.memory.store(self.library.errno, 4, ERANGE)?;
        }
        if end == 0 { Ok(()) } else { self.memory.store(end, 8, past) }
    }
}
