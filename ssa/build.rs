//! Compiles the generic rules in `rules/`, typed against the op table.

use planish_rulegen::{Mode, Source};
use std::path::PathBuf;

/// The files of the IR that describe its ops and rely on nothing else.
#[allow(dead_code)]
#[path = "src/ir"]
mod ir {
    mod op;
    mod op_table;
    mod scalar;

    pub use op::*;
    pub use op_table::*;
    pub use scalar::*;
}

/// Each set of rules that can be switched off, with its files in order of priority.
const SETS: [(&str, &[&str]); 2] = [
    ("algebra", &["arithmetic", "bits", "conversions", "comparisons", "floats"]),
    ("rotate", &["counts", "rotates"]),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let directory = PathBuf::from(std::env::var("OUT_DIR")?);
    for (set, files) in SETS {
        let mut sources = vec![Source::new("the op table", ir::rule_declarations())];
        for file in ["prelude"].iter().chain(files) {
            sources.push(Source::read(&format!("rules/{file}.rules"))?);
        }
        let rust = planish_rulegen::compile(Mode::Rewrite, "Walk", &sources)?;
        std::fs::write(directory.join(format!("{set}.rs")), rust)?;
    }
    Ok(())
}
