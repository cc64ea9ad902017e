//! Why a module could not be compiled.

use planish_ssa::SymbolData;
use std::fmt;

/// The interface was misused, or a module is invalid, passes a limit, or holds something that the target cannot do.
#[derive(Clone, Debug)]
pub struct Error(String);

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Error {
        Error(cause.to_string())
    }

    pub(crate) fn in_symbol(symbol: &SymbolData, cause: impl fmt::Display) -> Error {
        Error(format!("in @{}: {cause}", symbol.name()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// An error with this message. It is no method, since the methods of [`Error`] are exported.
pub fn error(cause: impl fmt::Display) -> Error {
    Error::new(cause)
}
