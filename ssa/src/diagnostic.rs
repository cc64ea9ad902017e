//! Errors in a source text, shared by the readers of our text form and of LLVM's.

use crate::Lines;
use std::fmt;

/// A fault at a byte offset of some text. It is boxed so that a reader's results stay small.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceError(Box<(usize, String)>);

impl SourceError {
    /// A fault with this cause at this offset.
    #[cold]
    pub fn new(offset: usize, message: impl Into<String>) -> SourceError {
        SourceError(Box::new((offset, message.into())))
    }

    /// The fault as a person reads it, given the text and the name of its file.
    pub fn locate(self, file: &str, source: &str) -> Diagnostic {
        let (offset, message) = *self.0;
        let lines = Lines::new(source);
        let (line, lead) = lines.find(offset);
        Diagnostic {
            file: file.into(),
            line,
            column: 1 + lead.chars().count(),
            source_line: lines.get(line).unwrap_or_default().into(),
            message,
        }
    }
}

/// What is wrong with an input file, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The file's name.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The text of that line.
    pub source_line: String,
    /// The cause.
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        /// Characters shown on either side of the fault: an initialiser's line can be megabytes.
        const CONTEXT: usize = 100;
        let Diagnostic { file, line, column, source_line, message } = self;
        let skipped = column.saturating_sub(1 + CONTEXT);
        let shown = source_line.chars().skip(skipped).take(2 * CONTEXT);
        let shown: String = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
        let (gutter, caret) = (line.to_string().len(), column - skipped);
        writeln!(f, "{file}:{line}:{column}: error: {message}")?;
        writeln!(f, " {line} | {shown}")?;
        write!(f, " {:gutter$} | {:>caret$}", "", "^")
    }
}

impl std::error::Error for Diagnostic {}

/// Says that no `kind` of thing has a name, and which of the `known` names is nearest.
pub fn unknown_name<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let scored = known.map(|known| (strsim::jaro_winkler(name, known), known));
    let nearest = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    let hint = nearest.map(|(_, nearest)| format!("; the nearest is `{}`", nearest.escape_debug()));
    format!("there is no {kind} `{}`{}", name.escape_debug(), hint.unwrap_or_default())
}
