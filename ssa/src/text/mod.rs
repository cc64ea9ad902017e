//! The text form of a module, `.pir`, which `docs/ir.md` describes.
//!
//! Instructions are read and written by their rows of the op table, so a new op needs no edit
//! here. Stored files must stay readable: syntax may be added, under a higher [`VERSION`], and
//! never changed.

mod inference;
mod lexer;
mod literal;
mod parse;
mod print;
mod words;

pub use parse::{is_text_form, parse, parse_as_source};
pub use print::{Line, Subject, excerpt, print};

/// The version of the text form that this release writes, and the newest that it reads.
pub const VERSION: u32 = 1;

#[cfg(test)]
mod tests;
