//! Compiles Planish's rule language to Rust, for build scripts. `docs/rules.md` is its manual.
//!
//! The op table and the instruction tables arrive as declarations in the same language, so this
//! crate knows no op and no machine. A rule passes through the modules in this order:
//!
//! ```text
//! tokens -> parse -> pattern (tests and bindings) -> result (steps) -> model -> tree (one matcher a root)
//! ```
//!
//! This crate is internal: only what the `planish` crate exports is a stable interface.

pub mod builtin;
mod expression;
pub mod model;
mod parse;
mod pattern;
mod program;
mod result;
mod syntax;
mod tokens;
mod tree;
mod typing;
mod vocabulary;

use std::fmt;

/// One file of declarations and rules.
#[derive(Clone, Debug)]
pub struct Source {
    /// The name that errors give.
    pub name: String,
    /// The contents.
    pub text: String,
}

impl Source {
    /// Text that a build script made, such as a table's declarations.
    pub fn new(name: &str, text: String) -> Source {
        Source { name: name.into(), text }
    }

    /// Reads a file, and tells Cargo to run the build script again when it changes.
    pub fn read(path: &str) -> Result<Source, Error> {
        println!("cargo::rerun-if-changed={path}");
        let text =
            std::fs::read_to_string(path).map_err(|error| Error(format!("{path}: {error}")))?;
        Ok(Source::new(path, text))
    }

    /// Its declarations and rules, with alternatives written out.
    fn entries(&self) -> Result<Vec<Entry>, Error> {
        let mut entries = Vec::new();
        for (line, entry) in tokens::entries(&self.text) {
            let place = format!("{}:{line}", self.name);
            let locate = |cause| Error(format!("{place}: {cause}"));
            for entry in tokens::alternatives(&entry).map_err(locate)? {
                let text = entry.split_whitespace().collect::<Vec<_>>().join(" ");
                let item = parse::item(&text).map_err(locate)?;
                entries.push(Entry { place: place.clone(), text, item });
            }
        }
        Ok(entries)
    }
}

/// A declaration or a rule.
#[derive(Clone)]
struct Entry {
    /// Its file and line.
    place: String,
    text: String,
    item: syntax::Item,
}

/// What the right-hand sides of the rules build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Generic ops.
    Rewrite,
    /// Machine instructions.
    Lower,
}

/// A fault in a rule or a declaration, with its file and line.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// As `Display`, because this is how an error that a build script's `main` returns is shown.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// The outcome of a step that leaves it to its caller to say where a fault lies.
type Checked<T> = Result<T, String>;

/// Compiles sources, in order, to Rust items for `include!`. The functions take `cx: &mut CONTEXT`,
/// where `context` is a type as written in Rust, such as `impl RuleContext`.
pub fn compile(mode: Mode, context: &str, sources: &[Source]) -> Result<String, Error> {
    program::Program::read(mode, sources)?.to_rust(context)
}

/// The variants of every rule in the sources, in order: what [`compile`] writes as Rust.
pub fn variants(mode: Mode, sources: &[Source]) -> Result<Vec<model::Variant>, Error> {
    Ok(program::Program::read(mode, sources)?.variants)
}
