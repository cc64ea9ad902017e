//! Prints the tables of `docs/performance.md`.

mod against_cranelift;
mod against_llvm;
mod table;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Parser, ValueEnum};
use planish_corpus::{Form, FrontEnd, Machine, Program, Tool};

/// Measures Planish on real programs, and prints Markdown tables.
#[derive(Parser)]
struct Arguments {
    /// Compare with only this backend
    against: Option<Rival>,
    /// The machine to compile for [default: this one]
    #[arg(long, value_parser = Machine::named)]
    target: Option<Machine>,
    /// Measure only this program
    #[arg(long, value_parser = PossibleValuesParser::new(Program::ALL.map(|program| program.name)))]
    program: Option<String>,
    /// Measure only this form of input
    #[arg(long, value_parser = ["raw", "optimised"])]
    form: Option<String>,
    /// How many times each thing is measured; the tables hold medians
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Rival {
    Cranelift,
    Llvm,
}

fn main() -> Result<()> {
    let Arguments { against, target, program, form, rounds } = Arguments::parse();
    let machine = target.map_or_else(Machine::host, Ok)?;
    Tool::require(&FrontEnd::new(machine).tools().collect::<Vec<_>>())?;

    let mut inputs: Vec<(Program, Form)> =
        Form::ALL.iter().flat_map(|&form| Program::ALL.map(|program| (program, form))).collect();
    inputs.retain(|input| program.as_ref().is_none_or(|name| name == input.0.name));
    inputs.retain(|input| form.as_ref().is_none_or(|name| *name == input.1.to_string()));

    if against != Some(Rival::Llvm) {
        against_cranelift::report(&inputs, machine, rounds)?;
    }
    if against != Some(Rival::Cranelift) {
        against_llvm::report(&inputs, machine, rounds)?;
    }
    Ok(())
}
