//! Cuts a file into entries, expands `{a|b}` alternatives, and cuts an entry into tokens.

use crate::Checked;

/// The entries of a file, each with the number of its first line. An indented line continues the
/// entry above it, and `#` starts a comment.
pub fn entries(text: &str) -> Vec<(usize, String)> {
    let mut entries: Vec<(usize, String)> = Vec::new();
    for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
        let code = line.split('#').next().unwrap_or_default().trim_end();
        match entries.last_mut() {
            _ if code.is_empty() => {}
            Some((_, entry)) if code.starts_with([' ', '\t']) => entry.push_str(code),
            _ => entries.push((index + 1, code.into())),
        }
    }
    entries
}

/// The entries that one with alternatives stands for. All its groups advance together.
pub fn alternatives(entry: &str) -> Checked<Vec<String>> {
    let mut pieces = entry.split('{');
    let mut expanded = vec![pieces.next().unwrap_or_default().to_string()];
    for (index, piece) in pieces.enumerate() {
        let (group, rest) = piece.split_once('}').ok_or("a `{` is not closed")?;
        let choices: Vec<&str> = group.split('|').collect();
        if index == 0 {
            expanded = vec![expanded.concat(); choices.len()];
        } else if choices.len() != expanded.len() {
            return Err(format!(
                "`{{{group}}}` needs {} alternatives, as the first group has",
                expanded.len()
            ));
        }
        for (entry, choice) in expanded.iter_mut().zip(choices) {
            entry.extend([choice, rest]);
        }
    }
    Ok(expanded)
}

/// One word or sign of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Name(&'a str),
    Number(i64),
    Sign(&'a str),
}

const TWO_CHARACTER_SIGNS: [&str; 10] =
    ["=>", "->", "==", "!=", "<=", ">=", "<<", ">>", "&&", "||"];

/// The tokens of an entry.
pub fn tokenize(entry: &str) -> Checked<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = entry.trim_start();
    while let Some(first) = rest.chars().next() {
        let word =
            rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
        let is_pair = TWO_CHARACTER_SIGNS.iter().any(|sign| rest.starts_with(sign));
        let (text, after) = rest.split_at(word.max(first.len_utf8() + usize::from(is_pair)));
        tokens.push(match first {
            '0'..='9' => Token::Number(number(text).ok_or(format!("`{text}` is not a number"))?),
            _ if word > 0 => Token::Name(text),
            _ => Token::Sign(text),
        });
        rest = after.trim_start();
    }
    Ok(tokens)
}

fn number(text: &str) -> Option<i64> {
    let digits = text.replace('_', "");
    match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok().map(|bits| bits as i64),
        None => digits.parse().ok(),
    }
}
