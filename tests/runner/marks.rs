//! Matches the `REMARK` and `ERROR` comments at the ends of lines with what is said of those lines.

use anyhow::{Result, bail};

/// Something that the command must say of a line.
#[derive(Clone)]
pub struct Mark {
    line: usize,
    is_error: bool,
    text: String,
}

/// The marks on a line of a case, of which there may be several.
pub fn on_line(number: usize, line: &str) -> impl Iterator<Item = Mark> {
    line.split("; ").skip(1).filter_map(move |comment| {
        let (keyword, text) = comment.split_once(": ")?;
        let mark = Mark { line: number, is_error: keyword == "ERROR", text: text.trim().into() };
        matches!(keyword, "REMARK" | "ERROR").then_some(mark)
    })
}

/// Each mark must match a message of its own, and if there are any, each message a mark.
pub fn check(marks: &[Mark], file: &str, printed: &str) -> Result<()> {
    let mut messages: Vec<_> =
        printed.lines().filter(|line| line.starts_with(&format!("{file}:"))).collect();
    for Mark { line, is_error, text } in marks {
        let matches = |message: &&str| {
            message.starts_with(&format!("{file}:{line}:"))
                && message.contains(": error: ") == *is_error
                && message.contains(text)
        };
        match messages.iter().position(matches) {
            Some(index) => _ = messages.remove(index),
            None => bail!("`{text}` was not said of line {line}"),
        }
    }
    match messages.first() {
        Some(message) if !marks.is_empty() => bail!("no line expects `{message}`"),
        _ => Ok(()),
    }
}
