//! One function, for people to read. Values and blocks have the same names after every pass, and calls
//! go without their signatures, so it is not for the parser.

use super::Printer;
use crate::ir::*;
use std::mem::take;
use std::ops::Range;

/// What is written of one part of a function. A `switch` takes several lines of text.
pub struct Line {
    /// The part.
    pub subject: Subject,
    /// Its text, with the end of the line.
    pub text: String,
    /// Where in that the names of values, blocks and slots are.
    pub names: Vec<Range<usize>>,
}

/// A part of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    /// Its name and signature.
    Heading,
    /// Its slots, scopes and variables.
    Declarations,
    /// The label of a block.
    Block(Block),
    /// An instruction.
    Value(Value),
}

#[derive(Default)]
pub(super) struct Excerpt {
    lines: Vec<Line>,
    names: Vec<Range<usize>>,
}

/// The lines of `function`, as the body of `symbol`, without the closing brace.
pub fn excerpt(module: &Module, symbol: Symbol, function: &Function) -> Vec<Line> {
    let mut printer = Printer { excerpt: Some(Excerpt::default()), ..Printer::new(module) };
    printer.numbering.compute(function);
    printer.numbering.keep_handles();
    let written = printer.symbol("function ", symbol);
    written
        .and_then(|()| printer.signature(&function.signature, Some(function)))
        .and_then(|()| printer.body(function))
        .expect("writing to a string cannot fail");
    printer.excerpt.unwrap_or_default().lines
}

impl Printer<'_> {
    pub(super) fn end_line(&mut self, subject: Subject) {
        if let Some(Excerpt { lines, names }) = &mut self.excerpt {
            lines.push(Line { subject, text: take(&mut self.out), names: take(names) });
        }
    }

    pub(super) fn end_name(&mut self, start: usize) {
        if let Some(excerpt) = &mut self.excerpt {
            excerpt.names.push(start..self.out.len());
        }
    }
}
