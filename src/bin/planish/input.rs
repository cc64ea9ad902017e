//! Reads the input file into a verified module.

use crate::failure::Failure;
use clap::Args;
use planish_llvm::ReadOptions;
use planish_ssa::{Module, SourceError, text};
use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Read};
use std::path::PathBuf;

#[derive(Args)]
pub struct Input {
    /// Planish IR (.pir) or LLVM IR (.ll), or - for standard input
    #[arg(value_name = "IN")]
    pub path: PathBuf,
    /// Check the base pointer of every load and store of LLVM IR for nil
    #[arg(long)]
    check_every_access: bool,
}

impl Input {
    pub fn is_standard_input(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    /// What messages call it.
    pub fn name(&self) -> Cow<'_, str> {
        if self.is_standard_input() { "<stdin>".into() } else { self.path.to_string_lossy() }
    }

    /// A fault of this input that lies on no one line.
    pub fn failure(&self, cause: impl Display) -> Failure {
        Failure::in_file(self.name(), cause)
    }

    pub fn read(&self) -> Result<Module, Failure> {
        let source = self.text()?;
        let module = if self.is_llvm(&source) {
            let options = ReadOptions::new().check_every_access(self.check_every_access);
            planish_llvm::read(&source, &options)
        } else if self.check_every_access {
            let cause = "--check-every-access is for LLVM IR; Planish IR states its own checks";
            return Err(Failure::in_call(cause));
        } else {
            text::parse(&source)
        };
        module.map_err(|error| error.locate(&self.name(), &source).into())
    }

    fn is_llvm(&self, source: &str) -> bool {
        match self.path.extension().and_then(|extension| extension.to_str()) {
            Some("ll") => true,
            Some("pir") => false,
            _ => !text::is_text_form(source),
        }
    }

    fn text(&self) -> Result<String, Failure> {
        let bytes = self.bytes().map_err(|error| self.failure(format!("cannot read: {error}")))?;
        String::from_utf8(bytes).map_err(|error| {
            let cause =
                "this is not UTF-8 text; the input is Planish IR or LLVM IR, saved as UTF-8";
            let fault = SourceError::new(error.utf8_error().valid_up_to(), cause);
            fault.locate(&self.name(), &String::from_utf8_lossy(error.as_bytes())).into()
        })
    }

    fn bytes(&self) -> io::Result<Vec<u8>> {
        if !self.is_standard_input() {
            return std::fs::read(&self.path);
        }
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    }
}
