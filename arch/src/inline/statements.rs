//! Cuts text into labels and statements, and a statement into its mnemonic and operands.

use super::cursor::{is_name_character, split_name};
use super::quoted;
use crate::{Assembler, Label};
use std::collections::HashMap;

#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Label(&'a str),
    Statement(&'a str),
}

/// The text without its comments, and with a line for each statement.
pub(super) fn without_comments(text: &str, comments: &[&str]) -> String {
    let (mut lines, mut rest, mut is_line_start) = (String::new(), text, true);
    while let Some(first) = rest.chars().next() {
        let until =
            |end: &str, from: usize| rest[from..].find(end).map_or(rest.len(), |at| from + at);
        let is_comment = comments.iter().any(|start| rest.starts_with(start));
        let (length, kept) = match first {
            _ if is_comment || first == '#' && is_line_start => (until("\n", 0), ""),
            '/' if rest.starts_with("/*") => (rest.len().min(until("*/", 2) + 2), " "),
            ';' | '\r' => (1, "\n"),
            '"' => (string_length(rest), &rest[..string_length(rest)]),
            _ => (first.len_utf8(), &rest[..first.len_utf8()]),
        };
        is_line_start = kept == "\n" || is_line_start && kept.trim().is_empty();
        lines.push_str(kept);
        rest = &rest[length..];
    }
    lines
}

/// The length of the string that a text starts with, with its quotes.
pub(super) fn string_length(text: &str) -> usize {
    let mut is_escaped = true;
    let is_end = |byte| {
        let is_end = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    };
    text.bytes().position(is_end).map_or(text.len(), |end| end + 1)
}

pub(super) fn items(lines: &str) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    for mut rest in lines.lines().map(str::trim) {
        while let (name, after) = split_name(rest)
            && let Some(after) = after.strip_prefix(':').filter(|_| !name.is_empty())
        {
            items.push(Item::Label(name));
            rest = after.trim_start();
        }
        items.extend((!rest.is_empty()).then_some(Item::Statement(rest)));
    }
    items
}

/// Whether a statement names its own place, as `.`.
pub(super) fn names_here(statement: &str) -> bool {
    statement.split(|c| !is_name_character(c)).any(|name| name == ".")
}

/// A statement's mnemonic, and all that follows.
pub(crate) fn split_mnemonic(statement: &str) -> (&str, &str) {
    let statement = statement.trim();
    let end = statement.find(|c: char| !c.is_ascii_alphanumeric() && !"._+-".contains(c));
    let (mnemonic, operands) = statement.split_at(end.unwrap_or(statement.len()));
    (mnemonic, operands.trim_start())
}

/// Cuts text at the commas that are not in brackets.
pub(crate) fn operands_of(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |c| {
        depth += i64::from("([{".contains(c)) - i64::from(")]}".contains(c));
        c == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(|_| !text.is_empty()).collect()
}

/// A statement with a tab after its mnemonic, which is in lower case, and spaces only between words.
pub(super) fn normalised(statement: &str) -> String {
    let (mnemonic, operands) = split_mnemonic(statement);
    let is_wordy = |c| is_name_character(c) || "#%".contains(c);
    let mut text = mnemonic.to_ascii_lowercase() + "\t";
    for word in operands.split_whitespace() {
        if text.ends_with(is_wordy) && word.starts_with(is_wordy) {
            text.push(' ');
        }
        text.push_str(word);
    }
    text
}

/// The labels of one text.
pub(super) struct Labels<'a> {
    /// For each name, the places among the items where it is defined.
    places: HashMap<&'a str, Vec<usize>>,
    at: HashMap<usize, Label>,
}

impl<'a> Labels<'a> {
    pub fn new(items: &[Item<'a>], asm: &mut Assembler) -> Result<Labels<'a>, String> {
        let mut labels = Labels { places: HashMap::new(), at: HashMap::new() };
        for (index, &item) in items.iter().enumerate() {
            let Item::Label(name) = item else { continue };
            let places = labels.places.entry(name).or_default();
            if !places.is_empty() && !is_numeric(name) {
                return Err(format!("the label {} is defined twice", quoted(name)));
            }
            places.push(index);
            labels.at.insert(index, asm.new_label());
        }
        Ok(labels)
    }

    /// The label that the item at this place defines.
    pub fn at(&self, index: usize) -> Label {
        self.at[&index]
    }

    /// What a name means to the item at `index`: `1b` is the last `1:` before it, and `1f` the next.
    pub fn find(&self, name: &str, index: usize) -> Option<Label> {
        let place = match name.strip_suffix(['b', 'f']).filter(|number| is_numeric(number)) {
            Some(number) => {
                let places = self.places.get(number)?;
                let earlier = places.partition_point(|&place| place < index);
                *places.get(earlier.checked_sub(name.ends_with('b').into())?)?
            }
            None => self.places.get(name).filter(|_| !is_numeric(name))?[0],
        };
        Some(self.at(place))
    }
}

fn is_numeric(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}
