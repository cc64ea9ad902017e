//! The lexer. There are no tokens: the parser says what it expects, and gets a slice of the source.
//!
//! Between calls the cursor rests on the first byte of a token, past all spaces and comments. Every
//! byte outside ASCII counts as a letter, so it never rests inside a character.

mod skip;

use crate::Result;
use crate::names::Name;
use memchr::{memchr, memchr2};
use planish_ssa::SourceError;
use std::fmt::Display;
use std::ops::RangeInclusive;

/// How deep types and constants may nest, which bounds every recursion over the text.
pub const MAX_NESTING: u32 = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Word,
    /// A space, a control character, or the start of a comment.
    Gap,
    Mark,
}

static CLASSES: [Class; 256] = {
    let mut table = [Class::Word; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        table[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'$' | b'.' | b'_' => Class::Word,
            ..=b' ' | b';' => Class::Gap,
            _ => Class::Mark,
        };
        byte += 1;
    }
    table
};

#[inline(always)]
fn is_word_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == Class::Word
}

#[inline(always)]
fn may_start_gap(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == Class::Gap
}

/// How many of a window's first bytes are in a range of ASCII. Testing all eight at once spares the
/// branch at the end of each token, which no processor can predict.
#[inline(always)]
fn run_of(range: RangeInclusive<u8>, window: u64) -> usize {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    let ascii = window & each(0x7f);
    let (reaches, passes) = (ascii + each(0x80 - range.start()), ascii + each(0x7f - range.end()));
    ((!reaches | passes | window) & each(0x80)).trailing_zeros() as usize / 8
}

/// The number that a window's first `count` bytes spell, by joining neighbours three times.
#[inline(always)]
fn decimal(window: u64, count: usize) -> u32 {
    let digits = window << (64 - 8 * count) & 0x0f0f_0f0f_0f0f_0f0f;
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}

/// The bytes at `offset`, with zeros for those past the end.
#[cold]
#[inline(never)]
fn last_bytes<const N: usize>(source: &str, offset: usize) -> [u8; N] {
    std::array::from_fn(|index| source.as_bytes().get(offset + index).copied().unwrap_or(0))
}

/// Where the first token at or after `offset` starts. It takes no cursor, which can so stay in registers.
#[inline(never)]
fn end_of_gap(source: &str, offset: usize) -> u32 {
    let cursor = Cursor { source, offset: offset as u32 };
    match cursor.next_bytes() {
        // The break between two instructions.
        Some(&[b'\n', b' ', b' ', next]) if !may_start_gap(next) => cursor.offset + 3,
        _ => cursor.end_of_any_gap(offset),
    }
}

/// The refusal of a construct that is valid LLVM IR.
#[cold]
pub fn unsupported(offset: usize, construct: impl Display) -> SourceError {
    SourceError::new(offset, format!("{construct} is not supported"))
}

/// A place in the source.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    source: &'a str,
    /// A source is shorter than 4 GiB, so nothing that is added to this can overflow a `usize`.
    offset: u32,
}

impl<'a> Cursor<'a> {
    /// The first token of the source.
    pub fn new(source: &'a str) -> Cursor<'a> {
        let mut cursor = Cursor { source, offset: 0 };
        cursor.move_to(source.len() - source.trim_start_matches('\u{feff}').len());
        cursor
    }

    /// A cursor at an [`offset`](Self::offset) that was noted earlier.
    pub fn at(self, offset: usize) -> Cursor<'a> {
        Cursor { offset: offset as u32, ..self }
    }

    #[inline]
    pub fn offset(&self) -> usize {
        self.offset as usize
    }

    pub fn is_at_end(&self) -> bool {
        self.offset() == self.source.len()
    }

    /// The next byte, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.offset())
    }

    #[inline]
    fn byte(&self, offset: usize) -> u8 {
        self.source.as_bytes().get(offset).copied().unwrap_or(0)
    }

    #[inline]
    fn bytes_from(&self, offset: usize) -> &'a [u8] {
        &self.source.as_bytes()[offset..]
    }

    /// The eight bytes at `offset`, the first lowest, with zeros for those past the end.
    #[inline(always)]
    fn window(&self, offset: usize) -> u64 {
        u64::from_le_bytes(
            self.at(offset).next_bytes().map_or_else(|| last_bytes(self.source, offset), |it| *it),
        )
    }

    /// The next bytes, unless the source ends among them.
    #[inline(always)]
    fn next_bytes<const N: usize>(&self) -> Option<&'a [u8; N]> {
        self.source.as_bytes().get(self.offset()..self.offset() + N)?.as_array()
    }

    /// Moves to the first token at or after `offset`.
    #[inline(always)]
    fn move_to(&mut self, offset: usize) {
        match self.at(offset).next_bytes() {
            Some(&pair) => self.move_by(offset, pair),
            None => self.offset = end_of_gap(self.source, offset),
        }
    }

    /// As [`move_to`](Self::move_to), given the two bytes there. There is usually one space, or none.
    #[inline(always)]
    fn move_by(&mut self, offset: usize, [first, second]: [u8; 2]) {
        let (offset, next) = if first == b' ' { (offset + 1, second) } else { (offset, first) };
        self.offset =
            if may_start_gap(next) { end_of_gap(self.source, offset) } else { offset as u32 };
    }

    #[inline(never)]
    fn end_of_any_gap(&self, mut offset: usize) -> u32 {
        loop {
            offset = match self.byte(offset) {
                b' ' | b'\n' | b'\r' | b'\t' => self.end_of_spaces(offset + 1),
                b';' => self.end_of_line(offset),
                _ => return offset as u32,
            }
        }
    }

    #[inline(always)]
    fn end_of_spaces(&self, mut offset: usize) -> usize {
        while self.at(offset).next_bytes() == Some(&[b' '; 8]) {
            offset += 8;
        }
        offset + run_of(b' '..=b' ', self.window(offset))
    }

    #[inline]
    fn end_of_line(&self, offset: usize) -> usize {
        memchr2(b'\n', b'\r', self.bytes_from(offset))
            .map_or(self.source.len(), |length| offset + length)
    }

    #[inline(always)]
    fn end_of_word(&self, mut offset: usize) -> usize {
        offset += run_of(b'a'..=b'z', self.window(offset));
        while is_word_byte(self.byte(offset)) {
            offset += 1;
        }
        offset
    }

    /// Whether a type that is no keyword, or else `ptr`, is next. A `false` proves nothing.
    #[inline(always)]
    pub fn is_at_common_type(&self) -> bool {
        matches!(
            self.window(self.offset()).to_le_bytes(),
            [b'i', b'1'..=b'9', ..] | [b'p', b't', b'r', ..] | [b'%' | b'[', ..]
        )
    }

    /// The next three bytes, the first lowest, with zeros for those past the end.
    #[inline(always)]
    pub fn peek_three(&self) -> u32 {
        self.window(self.offset()) as u32 & 0xff_ffff
    }

    /// Takes the `length` bytes of a type's keyword, if what follows is sure to be no part of the type.
    #[inline(always)]
    pub fn eat_whole_type(&mut self, length: usize) -> bool {
        let end = self.offset() + length;
        self.offset = match self.at(end).next_bytes() {
            Some([b',', _]) => end as u32,
            Some([b' ', b'%' | b'@' | b'[' | b'-' | b'0'..=b'9' | b'b'..=b'z']) => end as u32 + 1,
            _ => return false,
        };
        true
    }

    /// Takes a punctuation mark if it is next.
    #[inline(always)]
    pub fn eat(&mut self, mark: u8) -> bool {
        let is_next = self.peek() == mark;
        if is_next {
            self.move_to(self.offset() + 1);
        }
        is_next
    }

    #[inline(always)]
    pub fn expect(&mut self, mark: u8) -> Result {
        if self.eat(mark) { Ok(()) } else { Err(self.expected_mark(mark)) }
    }

    #[cold]
    fn expected_mark(&self, mark: u8) -> SourceError {
        self.expected(format_args!("`{}`", char::from(mark)))
    }

    /// Takes a comma that another operand follows, and leaves one that metadata follows.
    #[inline]
    pub fn eat_operand_comma(&mut self) -> bool {
        let mut ahead = *self;
        let is_next = ahead.eat(b',') && ahead.peek() != b'!';
        if is_next {
            *self = ahead;
        }
        is_next
    }

    /// Whether a list has another item. Takes the comma before it, or else the closing bracket.
    #[inline]
    pub fn next_item(&mut self, is_first: bool, close: u8) -> Result<bool> {
        if self.eat(close) {
            Ok(false)
        } else if is_first || self.eat(b',') {
            Ok(true)
        } else {
            Err(self.expected(format_args!("`,` or `{}`", char::from(close))))
        }
    }

    /// The keyword or number that is next, which is empty if something else is.
    #[inline]
    pub fn peek_word(&self) -> &'a str {
        &self.source[self.offset()..self.end_of_word(self.offset())]
    }

    /// Takes the word that [`peek_word`](Self::peek_word) gave.
    #[inline]
    pub fn skip_word(&mut self, word: &str) {
        self.move_to(self.offset() + word.len());
    }

    #[inline]
    pub fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        self.skip_word(word);
        word
    }

    /// Takes a keyword if it is next.
    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let end = self.offset() + word.len();
        let is_next = self.source.as_bytes().get(self.offset()..end) == Some(word.as_bytes())
            && !is_word_byte(self.byte(end));
        if is_next {
            self.move_to(end);
        }
        is_next
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Result {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(format_args!("`{word}`"))) }
    }

    /// Takes text that ends with a space, if exactly that is next. It is a short cut for the way in
    /// which LLVM spells something, and the caller must accept the other ways too.
    #[inline(always)]
    pub fn eat_exactly(&mut self, text: &str) -> bool {
        let end = self.offset() + text.len();
        let is_next = matches!(self.source.as_bytes().get(self.offset()..=end),
            Some([found @ .., next]) if found == text.as_bytes() && !may_start_gap(*next));
        if is_next {
            self.offset = end as u32;
        }
        is_next
    }

    /// Takes a word of one letter and a few digits, as `i32` is, and gives the number.
    #[inline(always)]
    pub fn eat_numbered(&mut self, letter: u8) -> Option<u32> {
        if self.peek() != letter { None } else { self.eat_digits(self.offset() + 1) }
    }

    /// Takes a number of up to eight digits, if it is a whole word.
    #[inline(always)]
    pub fn eat_small_number(&mut self) -> Option<u32> {
        self.eat_digits(self.offset())
    }

    #[inline(always)]
    fn eat_digits(&mut self, start: usize) -> Option<u32> {
        let bytes = match self.at(start).next_bytes() {
            Some(bytes) => bytes,
            None => &last_bytes::<10>(self.source, start),
        };
        let window = u64::from_le_bytes(*bytes.first_chunk()?);
        let count = run_of(b'0'..=b'9', window);
        if count == 0 || is_word_byte(bytes[count]) {
            return None;
        }
        self.move_by(start + count, [bytes[count], bytes[count + 1]]);
        Some(decimal(window, count))
    }

    /// Takes a count, an index or an alignment.
    #[inline(always)]
    pub fn number(&mut self) -> Result<u64> {
        self.eat_small_number().map_or_else(|| self.large_number(), |number| Ok(number.into()))
    }

    #[cold]
    fn large_number(&mut self) -> Result<u64> {
        let number = self.peek_word().parse().map_err(|_| self.expected("a number"))?;
        self.word();
        Ok(number)
    }

    /// Takes the number after `align`.
    #[inline(always)]
    pub fn alignment(&mut self) -> Result<u32> {
        let start = self.offset();
        if let Some(&[digit @ (b'1' | b'2' | b'4' | b'8'), first, second]) = self.next_bytes()
            && !is_word_byte(first)
        {
            self.move_by(start + 1, [first, second]);
            return Ok((digit - b'0').into());
        }
        self.any_alignment()
    }

    fn any_alignment(&mut self) -> Result<u32> {
        let start = self.offset();
        let align = u32::try_from(self.number()?).ok().filter(|align| align.is_power_of_two());
        align.ok_or_else(|| SourceError::new(start, "an alignment must be a 32-bit power of two"))
    }

    /// Takes a word that may hold a `+`, as a float does.
    pub fn signed_word(&mut self) -> &'a str {
        let mut end = self.end_of_word(self.offset());
        while self.byte(end) == b'+' {
            end = self.end_of_word(end + 1);
        }
        let word = &self.source[self.offset()..end];
        self.move_to(end);
        word
    }

    /// Takes a quoted string, and gives what is between the quotes, escapes and all.
    pub fn string(&mut self) -> Result<&'a str> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (start, end) = (self.offset() + 1, self.end_of_string(self.offset())?);
        self.move_to(end);
        Ok(&self.source[start..end - 1])
    }

    fn end_of_string(&self, quote: usize) -> Result<usize> {
        let length = memchr(b'"', self.bytes_from(quote + 1));
        Ok(quote + 2 + length.ok_or_else(|| SourceError::new(quote, "this string has no end"))?)
    }

    /// Takes a name that starts with `sigil`, as `%7`, `@main` and `@"a b"` do.
    #[inline(always)]
    pub fn name(&mut self, sigil: u8) -> Result<Name<'a>> {
        match self.eat_numbered(sigil) {
            Some(number) => Ok(Name::Number(number)),
            None => self.text_name(sigil).map(Name::Text),
        }
    }

    fn text_name(&mut self, sigil: u8) -> Result<&'a str> {
        if self.peek() == sigil {
            let mut ahead = self.at(self.offset() + 1);
            let is_quoted = ahead.peek() == b'"';
            let text = if is_quoted { ahead.string()? } else { ahead.word() };
            if !text.is_empty() {
                *self = ahead;
                return Ok(text);
            }
        }
        Err(self.expected(format_args!("a name that starts with `{}`", char::from(sigil))))
    }

    /// Takes a block's label and its colon, if they are next.
    #[inline]
    pub fn eat_label(&mut self) -> Result<Option<Name<'a>>> {
        let mut ahead = *self;
        let name = match self.peek() {
            b'"' => Name::Text(ahead.string()?),
            _ => ahead.eat_small_number().map_or_else(|| Name::Text(ahead.word()), Name::Number),
        };
        if name == Name::Text("") || !ahead.eat(b':') {
            return Ok(None);
        }
        *self = ahead;
        Ok(Some(name))
    }

    /// The depth of something that is nested in a construct at `depth`.
    #[inline]
    pub fn nested(&self, depth: u32) -> Result<u32> {
        if depth < MAX_NESTING {
            return Ok(depth + 1);
        }
        Err(self.error(format!("types and constants nest at most {MAX_NESTING} deep")))
    }

    #[cold]
    pub fn error(&self, message: impl Into<String>) -> SourceError {
        SourceError::new(self.offset(), message)
    }

    /// The complaint that the next token is not `what`.
    #[cold]
    pub fn expected(&self, what: impl Display) -> SourceError {
        /// Enough of a token to recognise it by.
        const SHOWN: usize = 40;
        if self.is_at_end() {
            return self.error(format!("expected {what}, but the file ends"));
        }
        let has_sigil = matches!(self.peek(), b'%' | b'@' | b'!' | b'#');
        let end = self.end_of_word(self.offset() + usize::from(has_sigil)).max(self.offset() + 1);
        let token: String = self.source[self.offset()..end].chars().take(SHOWN).collect();
        self.error(format!("expected {what}, but found `{}`", token.replace(char::is_control, "?")))
    }
}
