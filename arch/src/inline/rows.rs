//! Matches a statement with the text of a row.
//!
//! The printer is the judge. A field's operand is guessed from the statement, or else each in turn is
//! tried, and the guess stands if the printer writes what the statement says. So a style is defined once.

use super::cursor::{Anchors, Cursor, is_name_character, split_name};
use crate::{
    Anchor, Constraint, Field, Instruction, Label, Listing, Machine, Memory, Operand, Register,
    Role, RowId,
};
use std::cell::Cell;

/// A number that is printed as words is below this.
const MAX_SPELLED: i64 = 256;

/// An instruction that was read.
pub(super) struct Matched {
    pub row: RowId,
    pub size: u8,
    pub operands: Vec<Operand>,
}

pub(super) struct Matcher<'a> {
    pub machine: &'static Machine,
    pub anchors: Anchors<'a>,
    /// Whether anything has matched as far as the end of a mnemonic.
    pub knows_mnemonic: Cell<bool>,
    listing: Listing,
}

impl<'a> Matcher<'a> {
    pub fn new(machine: &'static Machine, anchors: Anchors<'a>) -> Matcher<'a> {
        let listing = Listing::new([].into(), 0);
        Matcher { machine, anchors, knows_mnemonic: false.into(), listing }
    }

    /// The first row that a normalised statement is an instance of.
    pub fn find(&self, statement: &str) -> Option<Matched> {
        let rows = self.machine.rows.iter().zip(0..).map(|(row, id)| (row.syntax, RowId(id)));
        let may_match = |&(syntax, _): &(&str, RowId)| {
            !syntax.is_empty()
                && syntax
                    .bytes()
                    .take_while(|byte| !b" {".contains(byte))
                    .zip(statement.bytes())
                    .all(|(a, b)| a == b)
        };
        let candidates = rows.chain(self.machine.syntax.macros.iter().copied()).filter(may_match);
        candidates.into_iter().find_map(|(syntax, row)| self.try_row(syntax, row, statement))
    }

    fn try_row(&self, syntax: &str, id: RowId, statement: &str) -> Option<Matched> {
        let (row, pattern) = (self.machine.row(id), with_tab(syntax));
        let operands = row.roles.iter().map(stand_in).collect::<Option<Vec<_>>>()?;
        let sizes = if row.sizes.is_empty() { &[0] } else { row.sizes };
        sizes.iter().find_map(|&size| {
            let matched = Matched { row: id, size, operands: operands.clone() };
            let mut attempt =
                Attempt { matcher: self, matched, read: Vec::new(), claims: Vec::new() };
            let is_match = attempt.rest(&pattern, Cursor::new(statement, self.anchors));
            is_match.then_some(attempt.matched)
        })
    }

    /// Passes text that must be next. Spaces do not count, and numbers are compared by value.
    pub fn literal(&self, mut text: &str, cursor: &mut Cursor) -> Option<()> {
        let mut is_in_word = false;
        while let Some(first) = text.chars().next() {
            let mut own = Cursor::plain(text);
            if let Some(number) =
                (!is_in_word && "-0123456789".contains(first)).then(|| own.number()).flatten()
                && !own.rest.starts_with('.')
            {
                cursor.number().filter(|&written| written == number)?;
                text = own.rest;
                continue;
            }
            let (character, rest) = text.split_at(first.len_utf8());
            match first {
                ' ' => cursor.rest = cursor.rest.trim_start_matches(' '),
                '#' => _ = cursor.eat("#"),
                _ => cursor.expect(character)?,
            }
            self.knows_mnemonic.update(|knows| knows || first == '\t');
            (text, is_in_word) = (rest, is_name_character(first) && first != '$');
        }
        Some(())
    }
}

/// A row's text or an alias's, with a tab after its mnemonic as a normalised statement has.
pub(super) fn with_tab(syntax: &str) -> String {
    let (mnemonic, operands) = syntax.split_once(' ').unwrap_or((syntax, ""));
    [mnemonic, "\t", operands].concat()
}

/// A pattern's text up to its first field, with that field's contents and the rest if there is one.
pub(super) fn split_field(pattern: &str) -> (&str, Option<(&str, &str)>) {
    match pattern.split_once('{') {
        Some((text, rest)) => (text, rest.split_once('}')),
        None => (pattern, None),
    }
}

/// What an operand is until it is read. A row that calls a routine cannot be written.
fn stand_in(role: &Role) -> Option<Operand> {
    Some(match *role {
        Role::Register(_, Constraint::Fixed(register)) => register.into(),
        Role::Register(_, Constraint::Any(class) | Constraint::AnyOrSpill(class)) => {
            Register::new(class, 0).into()
        }
        Role::Immediate(_) | Role::Condition(_) => Operand::Immediate(0),
        Role::Address | Role::Symbol => Memory::at(Register::int(0), 0).into(),
        Role::Label => Label(0).into(),
        Role::Routine => return None,
    })
}

/// The text that a field was written as, to be checked once the other operands are known.
struct Claim<'a> {
    index: usize,
    style: &'a str,
    text: String,
}

/// The reading of a statement as one row at one size. It recurses once for each of the row's fields.
struct Attempt<'a> {
    matcher: &'a Matcher<'a>,
    matched: Matched,
    /// The operands that have been read.
    read: Vec<usize>,
    claims: Vec<Claim<'a>>,
}

impl<'a> Attempt<'a> {
    fn instruction(&self) -> Instruction<'_> {
        let Matched { row, size, ref operands } = self.matched;
        Instruction { row, size, operands }
    }

    fn print(&self, operand: Option<Operand>, style: &str) -> String {
        let Matcher { machine, listing, .. } = self.matcher;
        (machine.print)(Field { instruction: self.instruction(), operand, style, listing })
    }

    /// Whether the rest of the statement is the rest of the row.
    fn rest(&mut self, pattern: &'a str, mut cursor: Cursor) -> bool {
        let (text, field) = split_field(pattern);
        if self.matcher.literal(text, &mut cursor).is_none() {
            return false;
        }
        let Some((field, pattern)) = field else { return cursor.rest.is_empty() && self.holds() };
        let (index, style) = field.split_once(':').unwrap_or((field, ""));
        let Ok(index) = index.parse::<usize>() else {
            let is_next = self.matcher.literal(&self.print(None, style), &mut cursor).is_some();
            return is_next && self.rest(pattern, cursor);
        };
        let is_repeat = self.read.contains(&index);
        self.readings(index, style, pattern, cursor).into_iter().any(|(operand, claim, after)| {
            if is_repeat && operand.is_some_and(|new| new != self.matched.operands[index]) {
                return false;
            }
            let lengths = (self.read.len(), self.claims.len());
            if let Some(operand) = operand {
                self.matched.operands[index] = operand;
                self.read.push(index);
            }
            self.claims.extend(claim.map(|text| Claim { index, style, text }));
            let is_match = self.rest(pattern, after);
            self.read.truncate(lengths.0);
            self.claims.truncate(lengths.1);
            is_match
        })
    }

    fn holds(&self) -> bool {
        let syntax = self.matcher.machine.syntax;
        let is_true = |claim: &Claim| match self.matched.operands[claim.index] {
            operand @ Operand::Register(_) => {
                (syntax.is_spelling)(&claim.text, &self.print(Some(operand), claim.style))
            }
            operand => claim.text == self.print(Some(operand), claim.style),
        };
        self.claims.iter().all(is_true) && (syntax.permits)(self.instruction())
    }

    /// Each way to read a field: its operand, what is claimed of its text, and where it ends.
    fn readings<'c>(
        &self,
        index: usize,
        style: &str,
        pattern: &str,
        cursor: Cursor<'c>,
    ) -> Vec<(Option<Operand>, Option<String>, Cursor<'c>)> {
        let (machine, row) = (self.matcher.machine, self.matched.row);
        let plain = |(operand, after)| (Some(operand), None, after);
        match machine.row(row).roles[index] {
            Role::Register(_, constraint) => match self.register(constraint, pattern, cursor) {
                Some((register, text, after)) => vec![(Some(register.into()), Some(text), after)],
                None if (machine.syntax.takes_memory)(row, index) => {
                    Vec::from_iter(self.address(style, cursor).map(plain))
                }
                None => Vec::new(),
            },
            // Within a mnemonic an address is at most a letter, which says what form it has later.
            Role::Address if pattern.contains('\t') => {
                let splits = (0..=1).filter_map(|length| cursor.rest.split_at_checked(length));
                splits.map(|(text, rest)| (None, Some(text.into()), cursor.at(rest))).collect()
            }
            Role::Address => Vec::from_iter(self.address(style, cursor).map(plain)),
            Role::Symbol => Vec::from_iter(self.symbol(style, cursor).map(plain)),
            Role::Immediate(accepts) => {
                let fits = |number| accepts(number, self.matched.size);
                let spelled = (0..MAX_SPELLED).filter(|&number| !style.is_empty() && fits(number));
                let spelled = spelled.filter_map(|number| self.spelled(number, style, cursor));
                self.number(fits, style, cursor).into_iter().chain(spelled).map(plain).collect()
            }
            Role::Condition(count) => (0..count.into())
                .filter_map(|code| self.spelled(code, style, cursor))
                .map(plain)
                .collect(),
            Role::Label => Vec::from_iter(label(cursor).map(plain)),
            Role::Routine => Vec::new(),
        }
    }

    /// A register with its text, which takes in what follows a dot unless the row spells that out.
    fn register<'c>(
        &self,
        constraint: Constraint,
        pattern: &str,
        mut cursor: Cursor<'c>,
    ) -> Option<(Register, String, Cursor<'c>)> {
        let (class, only) = match constraint {
            Constraint::Any(class) | Constraint::AnyOrSpill(class) => (class, None),
            Constraint::Fixed(register) => (register.class(), Some(register)),
        };
        let is_list = cursor.eat("{");
        let mut text = cursor.word();
        let register = (self.matcher.machine.syntax.register)(&text, class)?;
        if cursor.rest.starts_with('.') && !pattern.starts_with('.') {
            text += &cursor.name().to_ascii_lowercase();
        }
        if is_list {
            cursor.expect("}")?;
            text = format!("{{{text}}}");
        }
        let fits = register.class() == class && only.is_none_or(|only| only == register);
        fits.then_some((register, text, cursor))
    }

    fn address<'c>(&self, style: &str, mut cursor: Cursor<'c>) -> Option<(Operand, Cursor<'c>)> {
        let address =
            (self.matcher.machine.syntax.address)(&mut cursor, style, self.instruction())?;
        Some((address.into(), cursor))
    }

    /// Reads a symbol, with whatever the printer puts after its name.
    fn symbol<'c>(&self, style: &str, mut cursor: Cursor<'c>) -> Option<(Operand, Cursor<'c>)> {
        let printed = self.print(Some(Memory::anchored(Anchor::Pool, 0).into()), style);
        let (_, ending) = split_name(&printed);
        let (suffix, brackets) = ending.split_at(ending.find('(').unwrap_or(ending.len()));
        let symbol = cursor.symbol(suffix)?;
        cursor.eat(brackets).then_some((symbol.into(), cursor))
    }

    /// Reads a number, which may be signed or not at the instruction's size.
    fn number<'c>(
        &self,
        fits: impl Fn(i64) -> bool,
        style: &str,
        mut cursor: Cursor<'c>,
    ) -> Option<(Operand, Cursor<'c>)> {
        let syntax = self.matcher.machine.syntax;
        let read = |cursor: &mut Cursor| {
            self.matcher.literal(syntax.immediate, cursor)?;
            cursor.number_with(&|name| (syntax.constant)(style, name))
        };
        let written = read(&mut cursor)?;
        let size = self.matched.size;
        let spare = if (syntax.narrowest..64).contains(&size) { 64 - size } else { 0 };
        let forms =
            |number: i64| [number << spare >> spare, ((number as u64) << spare >> spare) as i64];
        let number = forms(written)
            .into_iter()
            .filter(|_| forms(written).contains(&written))
            .find(|&form| fits(form))?;
        let is_printed_so = style.is_empty() || {
            let printed = self.print(Some(number.into()), style);
            let mut own = Cursor::plain(&printed);
            read(&mut own).map(forms) == Some(forms(number)) && own.rest.is_empty()
        };
        is_printed_so.then_some((number.into(), cursor))
    }

    /// Reads a number if it is written just as it is printed.
    fn spelled<'c>(
        &self,
        number: i64,
        style: &str,
        mut cursor: Cursor<'c>,
    ) -> Option<(Operand, Cursor<'c>)> {
        self.matcher.literal(&self.print(Some(number.into()), style), &mut cursor)?;
        Some((number.into(), cursor))
    }
}

fn label(mut cursor: Cursor) -> Option<(Operand, Cursor)> {
    let Anchor::Label(label) = cursor.anchor()? else { return None };
    Some((label.into(), cursor))
}
