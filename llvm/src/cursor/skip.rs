//! Jumps over text that the reader has no use for, without reading it as words.

use super::{Cursor, unsupported};
use crate::Result;
use memchr::{memchr3, memrchr3};

impl Cursor<'_> {
    pub fn skip_line(&mut self) {
        self.move_to(self.end_of_line(self.offset()));
    }

    /// Jumps over a pair of brackets and all between them, at the speed of `memchr`.
    pub fn skip_group(&mut self, open: u8, close: u8) -> Result {
        if self.peek() != open {
            return Err(self.expected_mark(open));
        }
        let (mut offset, mut depth) = (self.offset() + 1, 1usize);
        while depth > 0 {
            let rest = self.bytes_from(offset);
            let Some(distance) = memchr3(open, close, b'"', rest) else {
                return Err(self.error(format!("this `{}` is never closed", char::from(open))));
            };
            let before = &rest[..distance];
            offset += distance;
            if memrchr3(b';', b'\n', b'\r', before).is_some_and(|index| before[index] == b';') {
                offset = self.end_of_line(offset);
            } else if rest[distance] == b'"' {
                offset = self.end_of_string(offset)?;
            } else {
                depth = if rest[distance] == open { depth + 1 } else { depth - 1 };
                offset += 1;
            }
        }
        self.move_to(offset);
        Ok(())
    }

    /// As [`skip_group`](Self::skip_group), for square brackets that are likely to hold two short words.
    #[inline]
    pub fn skip_short_group(&mut self) -> Result {
        let inside = self.bytes_from(self.offset()).strip_prefix(b"[").unwrap_or_default();
        match inside.iter().position(|byte| matches!(byte, b'[' | b']' | b'"' | b';')) {
            Some(length) if inside[length] == b']' => self.move_to(self.offset() + length + 2),
            _ => self.skip_group(b'[', b']')?,
        }
        Ok(())
    }

    /// Jumps to the next comma that is outside all brackets.
    pub fn skip_operand(&mut self) -> Result {
        loop {
            match self.peek() {
                b',' => return Ok(()),
                b'(' => self.skip_group(b'(', b')')?,
                b'[' => self.skip_group(b'[', b']')?,
                b'{' => self.skip_group(b'{', b'}')?,
                b'<' => self.skip_group(b'<', b'>')?,
                b'"' => drop(self.string()?),
                b'@' => drop(self.name(b'@')?),
                _ if self.signed_word().is_empty() => return Err(self.expected("`,`")),
                _ => {}
            }
        }
    }

    /// Jumps over the parenthesised arguments of a keyword, if it has any.
    #[inline]
    pub fn skip_arguments(&mut self) -> Result {
        if self.peek() == b'(' { self.skip_group(b'(', b')') } else { Ok(()) }
    }

    /// Takes an `addrspace(0)` if it is next, and refuses any other address space.
    #[inline(always)]
    pub fn skip_address_space(&mut self) -> Result {
        if self.peek() == b'a' { self.address_space() } else { Ok(()) }
    }

    fn address_space(&mut self) -> Result {
        let start = self.offset();
        if self.eat_word("addrspace") {
            self.expect(b'(')?;
            if !self.eat_word("0") {
                return Err(unsupported(start, "an `addrspace` other than 0"));
            }
            self.expect(b')')?;
        }
        Ok(())
    }
}
