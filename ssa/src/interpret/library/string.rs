//! `<string.h>` and `<ctype.h>`.

use super::Builtin;
use crate::interpret::fault::{Outcome, define};
use crate::interpret::memory::Memory;

pub fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        "memcpy" => |it, [to, from, size, _]| it.memory.copy_apart(to, from, size).map(|()| to),
        "memmove" => |it, [to, from, size, _]| it.memory.copy(to, from, size).map(|()| to),
        "memset" => |it, [to, byte, size, _]| {
            it.memory.bytes_mut(to, size)?.fill(byte as u8);
            Ok(to)
        },
        "memcmp" | "bcmp" => {
            |it, [x, y, size, _]| Ok(compare(it.memory.bytes(x, size)?, it.memory.bytes(y, size)?))
        }
        "memchr" => |it, [start, byte, size, _]| {
            let index = it.memory.find(start, size, byte as u8)?;
            Ok(index.map_or(0, |index| start + index))
        },

        "strlen" => |it, [text, ..]| Ok(it.memory.string(text)?.len() as u64),
        "strnlen" => |it, [text, limit, ..]| Ok(it.memory.string_within(text, limit)?.len() as u64),
        "strcmp" | "strcoll" => {
            |it, [x, y, ..]| Ok(compare(it.memory.string(x)?, it.memory.string(y)?))
        }
        "strncmp" => |it, [x, y, limit, _]| {
            Ok(compare(it.memory.string_within(x, limit)?, it.memory.string_within(y, limit)?))
        },
        "strcpy" => |it, [to, from, ..]| it.memory.copy_string(to, from, u64::MAX).map(|_| to),
        "stpcpy" => |it, [to, from, ..]| it.memory.copy_string(to, from, u64::MAX),
        "strncpy" => |it, [to, from, size, _]| {
            let text = it.memory.string_within(from, size)?.to_vec();
            it.memory.bytes_mut(to, size)?.fill(0);
            it.memory.write(to, &text).map(|()| to)
        },
        "strcat" => |it, [to, from, ..]| it.memory.append_string(to, from, u64::MAX),
        "strncat" => |it, [to, from, limit, _]| it.memory.append_string(to, from, limit),
        "strdup" => |it, [from, ..]| {
            let copy = it.allocate(it.memory.string(from)?.len() as u64 + 1, 1);
            it.memory.copy_string(copy, from, u64::MAX).map(|_| copy)
        },

        "strchr" => |it, [text, byte, ..]| {
            Ok(found(text, it.memory.terminated(text)?.iter().position(|&c| c == byte as u8)))
        },
        "strrchr" => |it, [text, byte, ..]| {
            Ok(found(text, it.memory.terminated(text)?.iter().rposition(|&c| c == byte as u8)))
        },
        "strstr" => |it, [text, part, ..]| {
            let (whole, part) = (it.memory.string(text)?, it.memory.string(part)?);
            Ok(found(text, (0..=whole.len()).find(|&index| whole[index..].starts_with(part))))
        },
        "strspn" => |it, [text, set, ..]| it.memory.span(text, set, true),
        "strcspn" => |it, [text, set, ..]| it.memory.span(text, set, false),
        "strpbrk" => |it, [text, set, ..]| {
            let end = it.memory.span(text, set, false)? + text;
            Ok(if it.memory.load(end, 1)? == 0 { 0 } else { end })
        },

        "__ctype_b_loc" => |it, _| Ok(it.library.character_tables[0]),
        "__ctype_tolower_loc" => |it, _| Ok(it.library.character_tables[1]),
        "__ctype_toupper_loc" => |it, _| Ok(it.library.character_tables[2]),
        "tolower" => |_, [c, ..]| Ok(change_case(c as i32, u8::to_ascii_lowercase) as u64),
        "toupper" => |_, [c, ..]| Ok(change_case(c as i32, u8::to_ascii_uppercase) as u64),
        "isupper" => |_, [c, ..]| Ok(classes(c as i32) & UPPER),
        "islower" => |_, [c, ..]| Ok(classes(c as i32) & LOWER),
        "isalpha" => |_, [c, ..]| Ok(classes(c as i32) & ALPHA),
        "isdigit" => |_, [c, ..]| Ok(classes(c as i32) & DIGIT),
        "isxdigit" => |_, [c, ..]| Ok(classes(c as i32) & XDIGIT),
        "isspace" => |_, [c, ..]| Ok(classes(c as i32) & SPACE),
        "isprint" => |_, [c, ..]| Ok(classes(c as i32) & PRINT),
        "isgraph" => |_, [c, ..]| Ok(classes(c as i32) & GRAPH),
        "isblank" => |_, [c, ..]| Ok(classes(c as i32) & BLANK),
        "iscntrl" => |_, [c, ..]| Ok(classes(c as i32) & CNTRL),
        "ispunct" => |_, [c, ..]| Ok(classes(c as i32) & PUNCT),
        "isalnum" => |_, [c, ..]| Ok(classes(c as i32) & ALNUM),
        _ => return None,
    })
}

/// The difference of the first bytes that differ, where a string's end is a zero.
fn compare(x: &[u8], y: &[u8]) -> u64 {
    let index = x.iter().zip(y).take_while(|(x, y)| x == y).count();
    let byte = |bytes: &[u8]| u64::from(bytes.get(index).copied().unwrap_or(0));
    byte(x).wrapping_sub(byte(y))
}

fn found(start: u64, index: Option<usize>) -> u64 {
    index.map_or(0, |index| start + index as u64)
}

impl Memory {
    /// Where `byte` first is within `limit` bytes. Nothing after it is read.
    fn find(&self, address: u64, limit: u64, byte: u8) -> Outcome<Option<u64>> {
        let rest = if limit == 0 { &[] } else { self.rest(address, 1)? };
        let index = rest.iter().take(limit as usize).position(|&other| other == byte);
        let is_within = index.is_some() || limit <= rest.len() as u64;
        define!(is_within, else "a string or a search runs past the end of its object");
        Ok(index.map(|index| index as u64))
    }

    /// The C string at `address`, or its first `limit` bytes.
    pub(super) fn string_within(&self, address: u64, limit: u64) -> Outcome<&[u8]> {
        self.bytes(address, self.find(address, limit, 0)?.unwrap_or(limit))
    }

    /// The C string at `address`, without its zero.
    pub(super) fn string(&self, address: u64) -> Outcome<&[u8]> {
        self.string_within(address, u64::MAX)
    }

    fn terminated(&self, address: u64) -> Outcome<&[u8]> {
        self.bytes(address, self.string(address)?.len() as u64 + 1)
    }

    pub(super) fn write_string(&mut self, address: u64, text: &[u8]) -> Outcome {
        self.write(address, &[text, &[0]].concat())
    }

    /// Copies up to `limit` bytes of a string and then a zero, and gives the address of that.
    fn copy_string(&mut self, to: u64, from: u64, limit: u64) -> Outcome<u64> {
        let text = self.string_within(from, limit)?.to_vec();
        self.write_string(to, &text).map(|()| to + text.len() as u64)
    }

    fn append_string(&mut self, to: u64, from: u64, limit: u64) -> Outcome<u64> {
        self.copy_string(to + self.string(to)?.len() as u64, from, limit).map(|_| to)
    }

    /// How many of a string's first bytes are in `set`, or are not.
    fn span(&self, text: u64, set: u64, are_members: bool) -> Outcome<u64> {
        let (text, set) = (self.string(text)?, self.string(set)?);
        Ok(text.iter().take_while(|byte| set.contains(byte) == are_members).count() as u64)
    }
}

// The bits that glibc's macros test, on a little-endian machine.
const UPPER: u64 = 0x100;
const LOWER: u64 = 0x200;
const ALPHA: u64 = 0x400;
const DIGIT: u64 = 0x800;
const XDIGIT: u64 = 0x1000;
const SPACE: u64 = 0x2000;
const PRINT: u64 = 0x4000;
const GRAPH: u64 = 0x8000;
const BLANK: u64 = 1;
const CNTRL: u64 = 2;
const PUNCT: u64 = 4;
const ALNUM: u64 = 8;

pub fn is_space(c: u8) -> bool {
    matches!(c, b' ' | b'\t'..=b'\r')
}

fn classes(character: i32) -> u64 {
    let Ok(c) = u8::try_from(character) else { return 0 };
    let tests = [
        (UPPER, c.is_ascii_uppercase()),
        (LOWER, c.is_ascii_lowercase()),
        (ALPHA, c.is_ascii_alphabetic()),
        (DIGIT, c.is_ascii_digit()),
        (XDIGIT, c.is_ascii_hexdigit()),
        (SPACE, is_space(c)),
        (PRINT, c.is_ascii_graphic() || c == b' '),
        (GRAPH, c.is_ascii_graphic()),
        (BLANK, c == b' ' || c == b'\t'),
        (CNTRL, c.is_ascii_control()),
        (PUNCT, c.is_ascii_punctuation()),
        (ALNUM, c.is_ascii_alphanumeric()),
    ];
    tests.into_iter().filter_map(|(bit, holds)| holds.then_some(bit)).sum()
}

fn change_case(character: i32, change: fn(&u8) -> u8) -> i32 {
    u8::try_from(character).map_or(character, |c| change(&c).into())
}

/// Adds the tables that are indexed by a `char` of either sign, and a variable that points to each.
pub fn add_tables(memory: &mut Memory) -> Outcome<[u64; 3]> {
    let mut add = |size: usize, entry: fn(i32) -> i32| {
        let entries = (-128..256).flat_map(|c| entry(c).to_le_bytes().into_iter().take(size));
        let table = memory.add_static(&entries.collect::<Vec<u8>>())?;
        memory.add_static(&(table + 128 * size as u64).to_le_bytes())
    };
    Ok([
        add(2, |c| classes(c) as i32)?,
        add(4, |c| change_case(c, u8::to_ascii_lowercase))?,
        add(4, |c| change_case(c, u8::to_ascii_uppercase))?,
    ])
}
