//! Reads names, expressions and symbols from the text of one statement.
//!
//! A method that fails may have moved the cursor, so whoever has another way to try takes a copy.

use crate::{Anchor, Memory};

/// How deep brackets and signs may nest.
const MAX_DEPTH: u32 = 32;

/// The operators above sums, from the loosest. As in the GNU assembler, logic binds tighter than `+`.
const LEVELS: [&[&str]; 2] = [&["|", "&", "^"], &["*", "/", "%", "<<", ">>"]];

/// Finds the label or the symbol that a name stands for.
pub(super) type Anchors<'a> = &'a dyn Fn(&str) -> Option<Anchor>;

/// Finds the number that a name in lower case stands for.
type Constants<'a> = &'a dyn Fn(&str) -> Option<i64>;

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub rest: &'a str,
    anchors: Anchors<'a>,
}

pub(super) fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || "_.$".contains(c)
}

/// The name that a text starts with, which may be empty, and what follows.
pub(super) fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_name_character(c)).unwrap_or(text.len()))
}

impl<'a> Cursor<'a> {
    pub(super) fn new(rest: &'a str, anchors: Anchors<'a>) -> Cursor<'a> {
        Cursor { rest, anchors }
    }

    /// A cursor on text that names no symbol.
    pub fn plain(rest: &'a str) -> Cursor<'a> {
        Cursor { rest, anchors: &|_| None }
    }

    /// This at a later place in its text.
    pub(super) fn at(self, rest: &'a str) -> Cursor<'a> {
        Cursor { rest, ..self }
    }

    /// Passes spaces and then this text, in either case, if it is next.
    pub fn eat(&mut self, text: &str) -> bool {
        let split = self.rest.trim_start_matches(' ').split_at_checked(text.len());
        let found = split.filter(|(start, _)| start.eq_ignore_ascii_case(text));
        found.map(|(_, rest)| self.rest = rest).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    /// Passes a name, which may be empty.
    pub fn name(&mut self) -> &'a str {
        let name;
        (name, self.rest) = split_name(self.rest.trim_start_matches(' '));
        name
    }

    /// Passes a word of letters and digits, perhaps after a `%`, and gives it in lower case.
    pub fn word(&mut self) -> String {
        let rest = self.rest.trim_start_matches(' ');
        let after = rest.strip_prefix('%').unwrap_or(rest);
        self.rest = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        rest[..rest.len() - self.rest.len()].to_ascii_lowercase()
    }

    /// Passes the name of a label or a symbol.
    pub fn anchor(&mut self) -> Option<Anchor> {
        (self.anchors)(self.name())
    }

    /// Passes an expression of numbers.
    pub fn number(&mut self) -> Option<i64> {
        self.number_with(&|_| None)
    }

    /// Passes an expression of numbers and of names for them.
    pub fn number_with(&mut self, constants: Constants) -> Option<i64> {
        self.sum(constants, 0)
    }

    /// Passes a sum of numbers and one symbol, whose name `suffix` follows.
    pub fn symbol(&mut self, suffix: &str) -> Option<Memory> {
        let (mut anchor, mut addend, mut sign) = (None, 0i64, 1);
        loop {
            let mut ahead = *self;
            match ahead.anchor().filter(|_| anchor.is_none() && sign > 0 && ahead.eat(suffix)) {
                Some(found) => (anchor, *self) = (Some(found), ahead),
                None => {
                    addend = addend.checked_add(self.level(0, &|_| None, 0)?.checked_mul(sign)?)?
                }
            }
            let Some(next) = self.sign() else {
                return Some(Memory::anchored(anchor?, addend.try_into().ok()?));
            };
            sign = next;
        }
    }

    fn sum(&mut self, constants: Constants, depth: u32) -> Option<i64> {
        let mut sum = self.level(0, constants, depth)?;
        while let Some(sign) = self.sign() {
            sum = sum.wrapping_add(self.level(0, constants, depth)?.wrapping_mul(sign));
        }
        Some(sum)
    }

    fn sign(&mut self) -> Option<i64> {
        if self.eat("+") { Some(1) } else { self.eat("-").then_some(-1) }
    }

    fn level(&mut self, level: usize, constants: Constants, depth: u32) -> Option<i64> {
        let Some(operators) = LEVELS.get(level) else { return self.atom(constants, depth) };
        let mut x = self.level(level + 1, constants, depth)?;
        while let Some(&operator) = operators.iter().find(|operator| self.eat(operator)) {
            let y = self.level(level + 1, constants, depth)?;
            x = match operator {
                "|" => x | y,
                "&" => x & y,
                "^" => x ^ y,
                "*" => x.wrapping_mul(y),
                "/" => x.checked_div(y)?,
                "%" => x.checked_rem(y)?,
                "<<" => x.checked_shl(y.try_into().ok()?)?,
                _ => (x as u64).checked_shr(y.try_into().ok()?)? as i64,
            };
        }
        Some(x)
    }

    fn atom(&mut self, constants: Constants, depth: u32) -> Option<i64> {
        let depth = Some(depth + 1).filter(|&depth| depth < MAX_DEPTH)?;
        match ["-", "+", "~", "(", "'"].into_iter().find(|start| self.eat(start)) {
            Some("-") => self.atom(constants, depth).map(i64::wrapping_neg),
            Some("+") => self.atom(constants, depth),
            Some("~") => self.atom(constants, depth).map(|x| !x),
            Some("(") => self.sum(constants, depth).filter(|_| self.eat(")")),
            Some(_) => {
                let (character, rest) = self.rest.split_at_checked(1)?;
                self.rest = rest.strip_prefix('\'')?;
                Some(character.as_bytes()[0].into())
            }
            None => {
                let word = self.word();
                literal(&word).or_else(|| constants(&word))
            }
        }
    }
}

fn literal(word: &str) -> Option<i64> {
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x', ..] => (&word[2..], 16),
        [b'0', b'b', ..] => (&word[2..], 2),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(|bits| bits as i64)
}
