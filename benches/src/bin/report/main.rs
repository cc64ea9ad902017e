//! Prints the tables of `docs/performance.md`.

mod across_machines;
mod against_cranelift;
mod against_llvm;
mod code;
mod jit;
mod table;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Parser, ValueEnum};
use planish_corpus::{Form, FrontEnd, Machine, Program, Tool};

/// Measures Planish on real programs, and prints Markdown tables.
#[derive(Parser)]
struct Arguments {
    /// Make only this comparison
    only: Option<Comparison>,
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
enum Comparison {
    Cranelift,
    Llvm,
    Code,
    Machines,
    Jit,
}

fn main() -> Result<()> {
    let Arguments { only, program, form, rounds } = Arguments::parse();
    let machine = Machine::host()?;
    Tool::require(&FrontEnd::new(machine).tools().collect::<Vec<_>>())?;

    let mut inputs: Vec<(Program, Form)> =
        Form::ALL.iter().flat_map(|&form| Program::ALL.map(|program| (program, form))).collect();
    inputs.retain(|input| program.as_ref().is_none_or(|name| name == input.0.name));
    inputs.retain(|input| form.as_ref().is_none_or(|name| *name == input.1.to_string()));

    let is_wanted = |comparison| only.is_none_or(|only| only == comparison);
    if is_wanted(Comparison::Cranelift) {
        against_cranelift::report(&inputs, machine, rounds)?;
    }
    if is_wanted(Comparison::Llvm) {
        against_llvm::report(&inputs, machine, rounds)?;
    }
    if is_wanted(Comparison::Code) {
        let is_chosen = |each: &Program| inputs.iter().any(|input| input.0.name == each.name);
        code::report(
            &Vec::from_iter(Program::ALL.into_iter().filter(is_chosen)),
            machine,
            4 * rounds,
        )?;
    }
    if is_wanted(Comparison::Machines) {
        inputs.retain(|&(_, form)| form == Form::Optimised);
        across_machines::report(&inputs, rounds)?;
    }
    if is_wanted(Comparison::Jit) {
        jit::report(rounds)?;
    }
    Ok(())
}
