//! Reads the input file into a verified module.

use crate::failure::Failure;
use clap::Args;
use planish_llvm::ReadOptions;
use planish_ssa::{Module, SourceError, SourceUnit, binary, text};
use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, fs};

#[derive(Args)]
pub struct Input {
    /// Planish IR (.pir or .pirb) or LLVM IR (.ll), or - for standard input
    #[arg(value_name = "IN")]
    pub path: PathBuf,
    /// Check the base pointer of every load and store of LLVM IR for nil
    #[arg(long)]
    check_every_access: bool,
}

/// What an input holds.
pub struct Source<'a> {
    input: &'a Input,
    contents: Contents,
}

enum Contents {
    Binary(Vec<u8>),
    Text(String),
    Llvm(String),
}

impl Input {
    pub fn at(path: &Path) -> Input {
        Input { path: path.into(), check_every_access: false }
    }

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

    pub fn bytes(&self) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        let read = match self.is_standard_input() {
            true => io::stdin().read_to_end(&mut bytes).map(|_| bytes),
            false => fs::read(&self.path),
        };
        read.map_err(|error| self.failure(format!("cannot read: {error}")))
    }

    pub fn load(&self) -> Result<Source<'_>, Failure> {
        let (bytes, extension) = (self.bytes()?, self.path.extension().and_then(|it| it.to_str()));
        let contents = match extension == Some("pirb") || binary::is_binary_form(&bytes) {
            true => Contents::Binary(bytes),
            false => match self.decode(bytes)? {
                text if extension == Some("ll") => Contents::Llvm(text),
                text if extension == Some("pir") || text::is_text_form(&text) => {
                    Contents::Text(text)
                }
                text => Contents::Llvm(text),
            },
        };
        if self.check_every_access && !matches!(contents, Contents::Llvm(_)) {
            let cause = "--check-every-access is for LLVM IR; Planish IR states its own checks";
            return Err(Failure::in_call(cause));
        }
        Ok(Source { input: self, contents })
    }

    fn decode(&self, bytes: Vec<u8>) -> Result<String, Failure> {
        String::from_utf8(bytes).map_err(|error| {
            let cause =
                "this is not UTF-8 text; the input is Planish IR or LLVM IR, saved as UTF-8";
            let fault = SourceError::new(error.utf8_error().valid_up_to(), cause);
            fault.locate(&self.name(), &String::from_utf8_lossy(error.as_bytes())).into()
        })
    }
}

impl Source<'_> {
    /// The module, which is [`positioned`](Self::positioned) if that is wanted.
    pub fn module_for(&self, wants_positions: bool) -> Result<Module, Failure> {
        let module = self.read(false)?;
        if wants_positions { self.positioned(&module, true) } else { Ok(module) }
    }

    /// A copy of the module. If positions are wanted and it has none, they are places in its own text.
    pub fn positioned(&self, module: &Module, wants_positions: bool) -> Result<Module, Failure> {
        if !wants_positions || module.functions().any(|(_, body)| !body.positions.is_empty()) {
            return Ok(module.clone());
        }
        let mut module = self.read(true)?;
        let (name, directory) = (self.input.name().into(), here().to_string_lossy().into());
        module.unit = Some(SourceUnit { name, directory, language: SourceUnit::USUAL_LANGUAGE });
        Ok(module)
    }

    /// The text of a source file that the module names, which may be this one.
    pub fn text_at(&self, path: &Path) -> Option<String> {
        match &self.contents {
            Contents::Text(text) | Contents::Llvm(text)
                if path == here().join(&*self.input.name()) =>
            {
                Some(text.clone())
            }
            _ if path.is_file() => {
                fs::read(path).ok().map(|it| String::from_utf8_lossy(&it).into())
            }
            _ => None,
        }
    }

    fn read(&self, as_source: bool) -> Result<Module, Failure> {
        let name = &self.input.name();
        let options = &ReadOptions::new().check_every_access(self.input.check_every_access);
        let (module, source) = match &self.contents {
            Contents::Binary(bytes) => {
                return binary::read(bytes).map_err(|it| self.input.failure(it));
            }
            Contents::Text(source) if as_source => (text::parse_as_source(name, source), source),
            Contents::Text(source) => (text::parse(source), source),
            Contents::Llvm(source) if as_source => {
                (planish_llvm::read_as_source(name, source, options), source)
            }
            Contents::Llvm(source) => (planish_llvm::read(source, options), source),
        };
        module.map_err(|error| error.locate(name, source).into())
    }
}

fn here() -> PathBuf {
    env::current_dir().unwrap_or_default()
}
