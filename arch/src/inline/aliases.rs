//! Finds the instructions that a statement stands for, however it is spelled.
//!
//! A statement that is not a row's own text is put in its machine's usual spelling. Then a row matches it,
//! or else an alias rewrites it as other statements, or else it lacks a suffix of which just one fits.

use super::cursor::{Anchors, Cursor};
use super::quoted;
use super::rows::{Matched, Matcher, split_field, with_tab};
use super::statements::{normalised, split_mnemonic};
use crate::Machine;

/// How many aliases a statement may go through. Some lead back to each other.
const MAX_DEPTH: u32 = 3;

pub(super) struct Resolver<'a>(Matcher<'a>);

impl<'a> Resolver<'a> {
    pub fn new(machine: &'static Machine, anchors: Anchors<'a>) -> Resolver<'a> {
        Resolver(Matcher::new(machine, anchors))
    }

    pub fn read(&self, written: &str, is_intel: bool) -> Result<Vec<Matched>, String> {
        let Matcher { machine, knows_mnemonic, .. } = &self.0;
        let (statement, likely) = match (is_intel, machine.syntax.from_intel) {
            (false, _) => (written.into(), ""),
            (true, Some(translate)) => translate(written)
                .ok_or_else(|| format!("{} is not understood", quoted(written)))?,
            (true, None) => return Err(format!("{} has no Intel syntax", machine.name)),
        };
        let statement = normalised(&statement);
        if likely.is_empty()
            && let Some(matched) = self.0.find(&statement)
        {
            return Ok(vec![matched]);
        }
        let (mnemonic, operands) = statement.split_once('\t').unwrap_or_default();
        let mut instructions = Vec::new();
        for part in (machine.syntax.respell)(mnemonic, operands).split(';') {
            knows_mnemonic.set(false);
            let mut readings = self.readings(part, likely);
            if readings.len() != 1 {
                return Err(self.complaint(written, part, readings.len()));
            }
            instructions.append(&mut readings[0]);
        }
        Ok(instructions)
    }

    /// What a statement means with its likely suffix, or as it is, or else with each suffix that fits.
    fn readings(&self, statement: &str, likely: &str) -> Vec<Vec<Matched>> {
        let (mnemonic, operands) = split_mnemonic(statement);
        let with = |suffix: &str| self.resolve(&format!("{mnemonic}{suffix} {operands}"), 0);
        match Some(likely).filter(|it| !it.is_empty()).and_then(with).or_else(|| with("")) {
            Some(reading) => vec![reading],
            None => self.0.machine.syntax.suffixes.iter().copied().filter_map(with).collect(),
        }
    }

    fn resolve(&self, statement: &str, depth: u32) -> Option<Vec<Matched>> {
        let statement = normalised(statement);
        if let Some(matched) = self.0.find(&statement) {
            return Some(vec![matched]);
        }
        let mut aliases = self.0.machine.syntax.aliases.iter().filter(|_| depth < MAX_DEPTH);
        aliases.find_map(|(pattern, meaning)| {
            let meaning = self.rewrite(&statement, pattern, meaning)?;
            let parts = meaning.split(';').map(|part| self.resolve(part, depth + 1));
            Some(parts.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
        })
    }

    /// An alias's meaning with its fields filled in, if a statement is an instance of its pattern.
    fn rewrite(&self, statement: &str, pattern: &str, meaning: &str) -> Option<String> {
        if statement.as_bytes()[0] != pattern.as_bytes()[0] {
            return None;
        }
        let (pattern, mut cursor) = (with_tab(pattern), Cursor::plain(statement));
        let (mut pattern, mut fields) = (pattern.as_str(), Vec::new());
        let syntax = self.0.machine.syntax;
        loop {
            let (text, field) = split_field(pattern);
            // A mnemonic with a field in it could be anything, so it does not count as known.
            let knew = self.0.knows_mnemonic.get();
            let is_next = self.0.literal(text, &mut cursor);
            self.0.knows_mnemonic.update(|knows| if fields.is_empty() { knows } else { knew });
            is_next?;
            let Some((name, rest)) = field else { break };
            let (name, text) = match name.strip_prefix('#') {
                Some(name) => {
                    self.0.literal(syntax.immediate, &mut cursor)?;
                    (name, format!("({})", cursor.number_with(&|it| (syntax.constant)("", it))?))
                }
                None => (name, take_until(&mut cursor, rest.chars().next()).into()),
            };
            fields.push((name, text));
            pattern = rest;
        }
        cursor.rest.is_empty().then(|| fill(meaning, &fields))
    }

    #[cold]
    fn complaint(&self, written: &str, part: &str, readings: usize) -> String {
        let (mnemonic, operands) = split_mnemonic(part);
        if readings > 1 {
            return format!("{} does not tell the size of its operands", quoted(written));
        }
        if !self.0.knows_mnemonic.get() {
            let (first, rest) = split_mnemonic(written);
            let is_own =
                first.to_ascii_lowercase().starts_with(mnemonic) || !rest.contains(mnemonic);
            let name = quoted(if is_own && !first.is_empty() {
                first
            } else if mnemonic.is_empty() {
                written
            } else {
                mnemonic
            });
            return format!("the instruction {name} is not supported on {}", self.0.machine.name);
        }
        let hint = if operands.is_empty() {
            ""
        } else {
            ", or names a label or a symbol that does not exist"
        };
        format!("{} has operands that its instruction does not take{hint}", quoted(written))
    }
}

/// Passes the text before `end` or a comma, where those are not in brackets.
fn take_until<'a>(cursor: &mut Cursor<'a>, end: Option<char>) -> &'a str {
    let mut depth = 0;
    let is_end = |c| {
        let is_end = depth == 0 && (c == ',' || c == '\t' || Some(c) == end);
        depth += i64::from("([".contains(c)) - i64::from(")]".contains(c));
        is_end
    };
    let text;
    (text, cursor.rest) =
        cursor.rest.split_at(cursor.rest.find(is_end).unwrap_or(cursor.rest.len()));
    text
}

fn fill(mut meaning: &str, fields: &[(&str, String)]) -> String {
    let mut filled = String::new();
    while let (text, Some((name, rest))) = split_field(meaning) {
        filled += text;
        filled.extend(fields.iter().filter(|(own, _)| *own == name).map(|(_, text)| text.as_str()));
        meaning = rest;
    }
    filled + meaning
}
