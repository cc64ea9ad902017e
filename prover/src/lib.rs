//! Judges rules by the trees that `rulegen` compiles them from. `docs/testing.md` is its manual.
//!
//! A rule has a variant for each of its choices, and a variant has an [`Instance`] for each way of
//! typing it. An instance can be turned into a [`claim`] for z3, or be computed with in a [`trial`].
//! The tests of lowering build their code from instances too.

pub mod claim;
mod constants;
pub mod forms;
mod instance;
pub mod meaning;
pub mod solver;
pub mod term;
pub mod trial;
pub mod values;

pub use instance::{Inputs, Instance};

use anyhow::{Context, Result};
use planish_rulegen::Source;
use std::path::Path;

/// The op table, and then the files at these paths in the repository.
pub fn sources<'a>(paths: impl IntoIterator<Item = &'a str>) -> Result<Vec<Source>> {
    let read = |path: &str| {
        let text = std::fs::read_to_string(repository().join(path));
        Ok(Source::new(path, text.with_context(|| format!("cannot read {path}"))?))
    };
    let table = Source::new("the op table", planish_ssa::rule_declarations());
    [Ok(table)].into_iter().chain(paths.into_iter().map(read)).collect()
}

/// The sources of the optimiser's rules: every file in `ssa/rules/`.
pub fn optimiser_sources() -> Result<Vec<Source>> {
    let mut paths = Vec::new();
    for file in std::fs::read_dir(repository().join("ssa/rules"))? {
        paths.push(format!("ssa/rules/{}", file?.file_name().display()));
    }
    // The sets of types come first, since other sets may be made of them.
    paths.sort_by_key(|path| (!path.ends_with("prelude.rules"), path.clone()));
    sources(paths.iter().map(String::as_str))
}

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}
