//! Errors in a source text, shared by the readers of our text form and of LLVM's.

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
        let (before, after) = source.split_at(source.floor_char_boundary(offset));
        let line_start = before.rfind(['\r', '\n']).map_or(0, |newline| newline + 1);
        let lead = before[line_start..].trim_start_matches('\u{feff}');
        let rest = after.split(['\r', '\n']).next().unwrap_or_default();
        Diagnostic {
            file: file.into(),
            line: 1 + before.matches(['\r', '\n']).count() - before.matches("\r\n").count(),
            column: 1 + lead.chars().count(),
            source_line: format!("{lead}{rest}"),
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
