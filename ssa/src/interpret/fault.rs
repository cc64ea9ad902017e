//! Why a program stopped, and where.

use crate::ir::{Position, TrapCode};
use std::fmt;

pub(super) type Outcome<T = ()> = Result<T, Cause>;

/// Why a program stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// A check failed, or it ran a `trap`.
    Trap(TrapCode),
    /// It did something that the IR or the C library leaves undefined.
    Undefined(String),
    /// It ran out of fuel or of memory.
    Limit(String),
    /// It needs something that the interpreter does not provide.
    Unsupported(String),
    /// It called `exit`.
    Exit(i32),
    /// It called `_Exit`, after which nothing more runs.
    ExitAtOnce(i32),
}

/// Returns [`Cause::Undefined`] with this description unless the condition holds.
macro_rules! define {
    ($condition:expr, else $($description:tt)+) => {
        if !$condition {
            return Err($crate::interpret::Cause::Undefined(format!($($description)+)));
        }
    };
}
pub(super) use define;

impl Cause {
    pub(super) fn undefined(description: impl Into<String>) -> Cause {
        Cause::Undefined(description.into())
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Trap(code) => write!(f, "trap: {code}"),
            Self::Undefined(description) => write!(f, "undefined behaviour: {description}"),
            Self::Limit(description) | Self::Unsupported(description) => f.write_str(description),
            Self::Exit(status) | Self::ExitAtOnce(status) => write!(f, "exit with status {status}"),
        }
    }
}

/// A [`Cause`], with the calls that led to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    cause: Cause,
    position: Option<Position>,
    trace: Vec<String>,
}

impl Fault {
    /// The most calls that are shown: a runaway recursion has millions.
    const TRACE_LENGTH: usize = 12;

    pub(super) fn new(
        cause: Cause,
        position: Option<Position>,
        mut calls: impl ExactSizeIterator<Item = String>,
    ) -> Fault {
        let mut trace: Vec<_> = calls.by_ref().take(Self::TRACE_LENGTH).collect();
        if calls.len() > 0 {
            trace.push(format!("and {} more calls", calls.len()));
        }
        Fault { cause, position, trace }
    }

    /// Why the program stopped.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// Where in the source it stopped, if that instruction says.
    pub fn position(&self) -> Option<Position> {
        self.position
    }
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Fault {
        Fault { cause, position: None, trace: Vec::new() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.cause)?;
        self.trace.iter().try_for_each(|call| write!(f, "\n    {call}"))
    }
}

impl std::error::Error for Fault {}
