//! What was done, or could not be, where and why.

use crate::ir::{Module, Position, Symbol};
use std::fmt;

/// An optimisation that was made or missed. Its words are for people, and may change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// What it is about.
    pub topic: Topic,
    /// Whether the optimisation was made.
    pub is_done: bool,
    /// The symbol of the function that the code is in, which for inlined code is the caller's.
    pub function: String,
    /// Where in the source, if the front end has said.
    pub place: Option<Place>,
    /// What happened, such as "nil check kept".
    pub summary: String,
    /// Why.
    pub reason: String,
}

/// What a remark is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topic {
    /// A check that a pointer is not nil.
    NilCheck,
    /// A check that an index is below a length.
    BoundsCheck,
    /// A check that a result fits its type.
    OverflowCheck,
    /// A check that a divisor is not zero.
    DivisionCheck,
    /// A `trap_if` with another code than those.
    Check,
    /// Two shifts that may be a rotate.
    Rotate,
    /// A direct call of a function that the module defines.
    Inlining,
}

/// A place in the source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Place {
    /// The file's name.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1, or 0 if it is not known.
    pub column: u32,
}

impl Place {
    pub(super) fn of(module: &Module, position: Option<Position>) -> Option<Place> {
        let Position { file, line, column, .. } = position.filter(|position| position.line > 0)?;
        Some(Place { file: module.files[file].clone(), line, column })
    }
}

/// A remark on a place in a function. The verdict gives the reason that it was done, or was not.
pub fn remark(
    (module, function, position): (&Module, Symbol, Option<Position>),
    topic: Topic,
    summary: String,
    verdict: Result<String, String>,
) -> Remark {
    let (is_done, Ok(reason) | Err(reason)) = (verdict.is_ok(), verdict);
    let (function, place) = (module[function].name().into(), Place::of(module, position));
    Remark { topic, is_done, function, place, summary, reason }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(f, "{place}: "))?;
        write!(f, "in @{}: {}: {}", self.function.escape_debug(), self.summary, self.reason)
    }
}

impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Topic::NilCheck => "nil check",
            Topic::BoundsCheck => "bounds check",
            Topic::OverflowCheck => "overflow check",
            Topic::DivisionCheck => "division check",
            Topic::Check => "check",
            Topic::Rotate => "rotate",
            Topic::Inlining => "inlining",
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file.replace(char::is_control, "\u{fffd}"), self.line)?;
        if self.column > 0 { write!(f, ":{}", self.column) } else { Ok(()) }
    }
}
