//! Matches `CHECK` lines with output, line by line and in order, as LLVM's FileCheck does.

use anyhow::{Result, bail, ensure};

/// A text to look for within a line.
#[derive(Clone)]
pub enum Check {
    /// In some line after the last match.
    Later(String),
    /// In the line right after the last match.
    Next(String),
    /// In no line between the last match and the next.
    Not(String),
}

pub fn check(checks: &[Check], output: &str) -> Result<()> {
    let lines: Vec<&str> = output.lines().collect();
    let (mut rest, mut forbidden) = (lines.as_slice(), Vec::new());
    for check in checks {
        let (text, reach) = match check {
            Check::Later(text) => (text, rest.len()),
            Check::Next(text) => (text, 1),
            Check::Not(text) => {
                forbidden.push(text);
                continue;
            }
        };
        let Some(index) = rest.iter().take(reach).position(|line| line.contains(text)) else {
            bail!("`{text}` was not found from line {}", 1 + lines.len() - rest.len());
        };
        forbidden.drain(..).try_for_each(|text| forbid(text, &rest[..index]))?;
        rest = &rest[index + 1..];
    }
    forbidden.into_iter().try_for_each(|text| forbid(text, rest))
}

fn forbid(text: &str, lines: &[&str]) -> Result<()> {
    ensure!(!lines.iter().any(|line| line.contains(text)), "`{text}` must not be there");
    Ok(())
}
