//! Splits the text form into tokens, and offers the small steps that parsing is made of.
//!
//! The end of a line is a token, except after `,`, `(`, `[` and `=`, where the line goes on.

use super::literal::{parse_integer, unquote};
use super::words::Words;
use crate::SourceError;
use std::borrow::Cow;

pub type Parsed<T = ()> = Result<T, SourceError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// `@name` or `@"name"`.
    Symbol,
    Number,
    String,
    /// A string that its line does not close.
    OpenString,
    /// Any other character, or one of `->`, `=>` and `...`.
    Punctuation,
    LineEnd,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub offset: usize,
}

impl<'a> Token<'a> {
    #[cold]
    pub fn error(&self, message: impl Into<String>) -> SourceError {
        SourceError::new(self.offset, message)
    }

    /// The bytes that a string stands for.
    pub fn bytes(&self) -> Parsed<Vec<u8>> {
        let start = self.text.find('"').map_or(0, |quote| quote + 1);
        unquote(&self.text[start..self.text.len() - 1], self.offset + start)
    }

    /// The text that a string or a symbol stands for.
    pub fn name(&self) -> Parsed<Cow<'a, str>> {
        if !self.text.ends_with('"') {
            return Ok(self.text[1..].into());
        }
        let name = String::from_utf8(self.bytes()?);
        name.map(Cow::from).map_err(|_| self.error("a name must be valid UTF-8"))
    }
}

/// Whether a character may be part of a name without quotes.
pub fn is_name_character(c: char) -> bool {
    if c.is_ascii() {
        return is_ascii_name_byte(c as u8);
    }
    !c.is_whitespace() && !c.is_control() && c != '\u{feff}'
}

#[inline]
fn is_ascii_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

/// A place in the text, with the token that is there.
#[derive(Clone)]
pub struct Lexer<'a> {
    source: &'a str,
    pub token: Token<'a>,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str) -> Lexer<'a> {
        let start = source.len() - source.trim_start_matches('\u{feff}').len();
        Lexer { source, token: scan(source, start) }
    }

    /// Moves on, and gives the token that it passed.
    pub fn advance(&mut self) -> Token<'a> {
        let passed = self.token;
        self.token = self.peek();
        if matches!(passed.text, "," | "(" | "[" | "=") {
            self.skip_blank_lines();
        }
        passed
    }

    /// The token after the present one.
    pub fn peek(&self) -> Token<'a> {
        scan(self.source, self.token.offset + self.token.text.len())
    }

    pub fn skip_blank_lines(&mut self) {
        while self.token.kind == Kind::LineEnd {
            self.token = self.peek();
        }
    }

    #[inline]
    pub fn at(&self, text: &str) -> bool {
        self.token.text == text
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.token.kind, Kind::LineEnd | Kind::End)
    }

    /// Passes this word or punctuation if it is next.
    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.at(text);
        if is_next {
            self.advance();
        }
        is_next
    }

    /// Passes one of these words if it is next.
    pub fn eat_one_of<T: Copy + PartialEq>(&mut self, words: &Words<T>) -> Option<T> {
        words.meaning(self.token.text).inspect(|_| _ = self.advance())
    }

    pub fn one_of<T: Copy + PartialEq>(&mut self, words: &Words<T>) -> Parsed<T> {
        self.eat_one_of(words).ok_or_else(|| self.expected(&format!("one of {}", words.choices())))
    }

    pub fn expect(&mut self, text: &str) -> Parsed {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Passes a token of this kind, which a message would call `what`.
    pub fn take(&mut self, kind: Kind, what: &str) -> Parsed<Token<'a>> {
        if self.token.kind == kind { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    pub fn symbol(&mut self) -> Parsed<Token<'a>> {
        self.take(Kind::Symbol, "a symbol such as `@name`")
    }

    pub fn string(&mut self) -> Parsed<String> {
        Ok(self.take(Kind::String, "a string")?.name()?.into_owned())
    }

    /// Passes a whole number that fits `T`.
    pub fn number<T: TryFrom<u128>>(&mut self, what: &str) -> Parsed<T> {
        let token = self.take(Kind::Number, what)?;
        let number = parse_integer(token.text).and_then(|number| T::try_from(number).ok());
        number.ok_or_else(|| token.error(format!("`{}` is out of range for {what}", token.text)))
    }

    pub fn end_line(&mut self) -> Parsed {
        if !self.at_line_end() {
            return Err(self.expected("the end of the line"));
        }
        self.skip_blank_lines();
        Ok(())
    }

    /// Steps through a list whose opening bracket was passed: whether another item follows.
    pub fn next_item(&mut self, is_first: &mut bool, close: &str) -> Parsed<bool> {
        let is_separated = std::mem::take(is_first) || self.eat(",");
        let unfinished = self.clone();
        self.skip_blank_lines();
        match self.eat(close) {
            false if !is_separated => Err(unfinished.expected(&format!("`,` or `{close}`"))),
            is_closed => Ok(!is_closed),
        }
    }

    /// Has `attribute` read each item of a list in square brackets, if one is next.
    pub fn attributes(&mut self, mut attribute: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        let (is_open, mut is_first) = (self.eat("["), true);
        while is_open && self.next_item(&mut is_first, "]")? {
            attribute(self)?;
        }
        Ok(())
    }

    #[cold]
    pub fn expected(&self, what: &str) -> SourceError {
        let found = match self.token.kind {
            Kind::OpenString => return self.token.error("this string is not closed on its line"),
            Kind::LineEnd => "the end of the line".into(),
            Kind::End => "the end of the file".into(),
            Kind::String => "a string".into(),
            _ => {
                format!("`{}`", self.token.text.chars().take(40).collect::<String>().escape_debug())
            }
        };
        self.token.error(format!("expected {what}, found {found}"))
    }
}

/// The first token at or after `from`.
fn scan(source: &str, from: usize) -> Token<'_> {
    let is_line_end = |c| matches!(c, '\n' | '\r');
    let mut rest = source[from..].trim_start_matches(' ');
    if !rest.as_bytes().first().is_some_and(|&byte| byte == b'\n' || byte.is_ascii_graphic()) {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() && !is_line_end(c));
    }
    if rest.starts_with(';') {
        rest = rest.trim_start_matches(|c| !is_line_end(c));
    }
    let name_end = |start: usize| end_of_name(rest, start);
    let (kind, length) = match rest.as_bytes() {
        [] => (Kind::End, 0),
        [b'\n' | b'\r', ..] => (Kind::LineEnd, 1),
        [b'"', ..] => scan_string(rest, 1, Kind::String),
        [b'@', b'"', ..] => scan_string(rest, 2, Kind::Symbol),
        [b'@', ..] if name_end(1) > 1 => (Kind::Symbol, name_end(1)),
        [b'-' | b'=', b'>', ..] => (Kind::Punctuation, 2),
        [b'.', b'.', b'.', ..] => (Kind::Punctuation, 3),
        [b'0'..=b'9', ..] => {
            let (digits, after) = rest.split_at(name_end(0));
            let has_exponent = digits.ends_with(['e', 'E']) && !digits.starts_with("0x");
            let goes_on = has_exponent && after.starts_with(['+', '-']);
            (Kind::Number, if goes_on { name_end(digits.len() + 1) } else { digits.len() })
        }
        _ => match name_end(0) {
            0 => (Kind::Punctuation, rest.ceil_char_boundary(1)),
            length => (Kind::Word, length),
        },
    };
    Token { kind, text: &rest[..length], offset: source.len() - rest.len() }
}

/// Where the name that starts at `start` ends. Characters are decoded only from the first foreign one.
#[inline]
fn end_of_name(text: &str, start: usize) -> usize {
    let is_plain = |&&byte: &&u8| is_ascii_name_byte(byte);
    let end = start + text.as_bytes()[start..].iter().take_while(is_plain).count();
    if text.as_bytes().get(end).is_none_or(u8::is_ascii) {
        return end;
    }
    text[end..].find(|c| !is_name_character(c)).map_or(text.len(), |length| end + length)
}

fn scan_string(text: &str, start: usize, kind: Kind) -> (Kind, usize) {
    let mut is_escaped = false;
    for (index, byte) in (start..).zip(&text.as_bytes()[start..]) {
        if matches!(byte, b'\n' | b'\r') {
            break;
        }
        // Escapes come at random in binary data, so they must not be a branch.
        if (*byte == b'"') & !is_escaped {
            return (kind, index + 1);
        }
        is_escaped = (*byte == b'\\') & !is_escaped;
    }
    (Kind::OpenString, start)
}
