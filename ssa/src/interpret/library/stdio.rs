//! `<stdio.h>`, on the three standard streams.

use super::Builtin;
use super::format::format;
use crate::interpret::Interpreter;
use crate::interpret::calls::VA_NEXT;
use crate::interpret::fault::{Cause, Outcome, define};

const EOF: u64 = u64::MAX;

pub fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        "printf" => |it, [text, ..]| it.print(it.stdout(), text, it.library.unnamed),
        "fprintf" => |it, [file, text, ..]| it.print(file, text, it.library.unnamed),
        "sprintf" => |it, [to, text, ..]| it.print_into(to, u64::MAX, text, it.library.unnamed),
        "snprintf" => |it, [to, size, text, _]| it.print_into(to, size, text, it.library.unnamed),
        "vprintf" => |it, [text, list, ..]| it.print(it.stdout(), text, it.rest_of(list)?),
        "vfprintf" => |it, [file, text, list, _]| it.print(file, text, it.rest_of(list)?),
        "vsprintf" => {
            |it, [to, text, list, _]| it.print_into(to, u64::MAX, text, it.rest_of(list)?)
        }
        "vsnprintf" => {
            |it, [to, size, text, list]| it.print_into(to, size, text, it.rest_of(list)?)
        }

        "puts" => |it, [text, ..]| it.put(it.stdout(), [it.memory.string(text)?, b"\n"].concat()),
        "fputs" => |it, [text, file, ..]| it.put(file, it.memory.string(text)?.to_vec()),
        "putchar" => |it, [c, ..]| it.put(it.stdout(), vec![c as u8]).map(|_| c & 0xff),
        "putc" | "fputc" => |it, [c, file, ..]| it.put(file, vec![c as u8]).map(|_| c & 0xff),
        "fwrite" => |it, [from, size, count, file]| {
            let bytes = it.memory.bytes(from, size.saturating_mul(count))?.to_vec();
            Ok(it.put(file, bytes)?.checked_div(size).unwrap_or(0))
        },
        "fflush" => |it, _| it.library.streams.output.flush().map(|()| 0).map_err(stream_failure),

        "getchar" => |it, _| Ok(it.get(it.library.files[0])?.map_or(EOF, u64::from)),
        "getc" | "fgetc" => |it, [file, ..]| Ok(it.get(file)?.map_or(EOF, u64::from)),
        "fgets" => |it, [to, size, file, _]| {
            let room = (size as i32).saturating_sub(1).max(0) as u64;
            match it.get_into(to, room, Some(b'\n'), file)? {
                0 => Ok(0),
                length => it.memory.store(to + length, 1, 0).map(|()| to),
            }
        },
        "fread" => |it, [to, size, count, file]| {
            let length = it.get_into(to, size.saturating_mul(count), None, file)?;
            Ok(length.checked_div(size).unwrap_or(0))
        },
        _ => return None,
    })
}

fn stream_failure(error: std::io::Error) -> Cause {
    Cause::Unsupported(format!("a standard stream has failed: {error}"))
}

impl Interpreter<'_> {
    fn stdout(&self) -> u64 {
        self.library.files[1]
    }

    /// The address of the next argument of a `va_list`.
    fn rest_of(&self, list: u64) -> Outcome<u64> {
        self.memory.load(list.wrapping_add(VA_NEXT), 8)
    }

    fn print(&mut self, file: u64, template: u64, arguments: u64) -> Outcome<u64> {
        self.put(file, format(&self.memory, template, arguments)?)
    }

    fn print_into(&mut self, to: u64, size: u64, template: u64, arguments: u64) -> Outcome<u64> {
        let text = format(&self.memory, template, arguments)?;
        if let Some(room) = size.checked_sub(1) {
            self.memory.write_string(to, &text[..text.len().min(room as usize)])?;
        }
        Ok(text.len() as u64)
    }

    /// Writes to a stream, and gives the number of bytes.
    pub(super) fn put(&mut self, file: u64, bytes: Vec<u8>) -> Outcome<u64> {
        let ([_, stdout, stderr], streams) = (self.library.files, &mut self.library.streams);
        define!(file == stdout || file == stderr, else "a write to no output stream");
        let written = if file == stdout {
            streams.output.write_all(&bytes)
        } else {
            streams.output.flush().and_then(|()| streams.error.write_all(&bytes))
        };
        written.map(|()| bytes.len() as u64).map_err(stream_failure)
    }

    fn get(&mut self, file: u64) -> Outcome<Option<u8>> {
        define!(file == self.library.files[0], else "a read of no input stream");
        let mut byte = [0];
        let count = self.library.streams.input.read(&mut byte).map_err(stream_failure)?;
        Ok((count == 1).then_some(byte[0]))
    }

    /// Reads up to `room` bytes, or through `last`, and gives their number.
    fn get_into(&mut self, to: u64, room: u64, last: Option<u8>, file: u64) -> Outcome<u64> {
        let mut length = 0;
        while length < room
            && let Some(byte) = self.get(file)?
        {
            self.memory.write(to.wrapping_add(length), &[byte])?;
            length += 1;
            if Some(byte) == last {
                break;
            }
        }
        Ok(length)
    }
}
