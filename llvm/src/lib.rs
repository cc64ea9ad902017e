//! Reads the IR text that LLVM 14 to 22 write. It is an ordinary front end, built on
//! [`FunctionBuilder`](planish_ssa::FunctionBuilder).
//!
//! The text is walked twice. The first walk (`outline`) reads types, data and function headers,
//! notes where each metadata node lies, and jumps over function bodies. The second (`body`) turns
//! each body straight into instructions, with no token stream or syntax tree in between. What takes
//! LLVM one instruction and Planish several is in `expand`.
//!
//! This crate is internal: only what the `planish` crate exports is a stable interface.

mod attributes;
mod body;
mod classes;
mod cursor;
mod data;
mod expand;
mod literal;
mod metadata;
mod names;
mod outline;
mod source;
mod target;
mod types;
mod unit;

use planish_ssa::{Lines, Module, SourceError};

type Result<T = ()> = std::result::Result<T, SourceError>;

/// How LLVM IR is read.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    check_every_access: bool,
}

impl ReadOptions {
    /// The options that keep the program's meaning as LLVM defines it.
    pub fn new() -> ReadOptions {
        ReadOptions::default()
    }

    /// Whether every load and store checks its base pointer for nil, as in a safe language.
    pub fn check_every_access(mut self, check: bool) -> ReadOptions {
        self.check_every_access = check;
        self
    }
}

/// Reads a module, and verifies it.
///
/// ```
/// use planish_llvm::{ReadOptions, read};
///
/// let source = "define i32 @twice(i32 %x) {\n  %y = shl nsw i32 %x, 1\n  ret i32 %y\n}";
/// let module = read(source, &ReadOptions::new()).unwrap();
/// assert!(module.find("twice").is_some());
/// ```
pub fn read(source: &str, options: &ReadOptions) -> Result<Module> {
    read_unit(unit::Unit::new(source)?, options)
}

/// As [`read`], for a text that is its own source: each instruction's position is its place there.
pub fn read_as_source(name: &str, source: &str, options: &ReadOptions) -> Result<Module> {
    let mut unit = unit::Unit::new(source)?;
    unit.own_source = Some((unit.module.files.push(name.into()), Lines::new(source)));
    read_unit(unit, options)
}

fn read_unit(mut unit: unit::Unit, options: &ReadOptions) -> Result<Module> {
    let bodies = outline::read(&mut unit)?;
    unit.describe_symbols()?;
    let mut buffers = body::Buffers::default();
    for outline in &bodies {
        body::read(&mut unit, &mut buffers, outline, options)?;
    }
    unit.finish()
}
