//! The ways in which the command fails, and the exit status of each.

use crate::terminal::{ERROR, STRONG, painted, tell};
use planish_ssa::Diagnostic;
use planish_ssa::interpret::{Cause, Fault};
use std::fmt::Display;
use std::process::ExitCode;

/// What to tell the user, and the status to exit with.
pub struct Failure {
    message: String,
    status: u8,
}

impl Failure {
    /// A file that is at fault as a whole, or that cannot be read or written.
    pub fn in_file(file: impl Display, cause: impl Display) -> Failure {
        Failure { message: format!("{file}: error: {cause}"), status: 1 }
    }

    /// Arguments that make no sense together.
    pub fn in_call(cause: impl Display) -> Failure {
        Failure { message: format!("error: {cause}"), status: 2 }
    }

    /// Another program's failure, which that has explained itself.
    pub fn told() -> Failure {
        Failure { message: String::new(), status: 1 }
    }

    /// An interpreted program that stopped early. If that is its own fault, it seems to abort.
    pub fn in_program(file: impl Display, fault: &Fault) -> Failure {
        let has_crashed = matches!(fault.cause(), Cause::Trap(_) | Cause::Undefined(_));
        Failure { status: if has_crashed { 134 } else { 1 }, ..Failure::in_file(file, fault) }
    }

    pub fn report(self) -> ExitCode {
        if !self.message.is_empty() {
            let (place, cause) = self.message.split_once("error:").unwrap_or(("", &self.message));
            tell(format_args!("{}{}{cause}\n", painted(STRONG, place), painted(ERROR, "error:")));
        }
        ExitCode::from(self.status)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        Failure { message: diagnostic.to_string(), status: 1 }
    }
}
