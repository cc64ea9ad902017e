//! Compiles the expansion rules and each machine's lowering rules, typed by the tables.

use planish_arch::Architecture;
use planish_rulegen::{Mode, Source, compile};
use std::error::Error;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let ops = Source::new("the op table", planish_ssa::rule_declarations());
    let types = Source::read("rules/types.rules")?;

    let expansions = [ops.clone(), types.clone(), Source::read("rules/expand.rules")?];
    std::fs::write(out.join("expand.rs"), compile(Mode::Rewrite, "Legaliser", &expansions)?)?;

    for machine in Architecture::ALL.iter().map(|architecture| architecture.machine()) {
        let mut sources = vec![
            ops.clone(),
            Source::new("the instruction table", machine.rule_declarations()),
            types.clone(),
            Source::read("rules/driver.rules")?,
            Source::read(&format!("rules/{}.rules", machine.name))?,
        ];
        if machine.vectors.is_some() {
            sources.push(Source::read("rules/vectors.rules")?);
            sources.push(Source::read(&format!("rules/{}_vectors.rules", machine.name))?);
        }
        let rust = compile(Mode::Lower, "Selector", &sources)?;
        std::fs::write(out.join(machine.name).with_extension("rs"), rust)?;
    }
    Ok(())
}
