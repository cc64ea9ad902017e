//! Prints the tables of `docs/performance.md`.

mod across_machines;
mod against_cranelift;
mod against_llvm;
mod code;
mod jit;
mod shapes;
mod table;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Parser, Subcommand};
use planish_benches::Shape;
use planish_corpus::{Form, FrontEnd, Machine, Program, Tool};
use std::mem::discriminant;
use std::path::PathBuf;
use std::time::Duration;

/// Measures Planish on real programs, and prints Markdown tables.
#[derive(Parser)]
struct Arguments {
    /// Make only this comparison
    #[command(subcommand)]
    only: Option<Comparison>,
    /// Measure only this program
    #[arg(long, global = true, value_parser = PossibleValuesParser::new(Program::ALL.map(|program| program.name)))]
    program: Option<String>,
    /// Measure only this form of input
    #[arg(long, global = true, value_parser = ["raw", "optimised"])]
    form: Option<String>,
    /// Measure only this shape
    #[arg(long, global = true, value_parser = PossibleValuesParser::new(Shape::ALL.map(|shape| shape.name)))]
    shape: Option<String>,
    /// How long one sample of a shape may take, in seconds
    #[arg(long, global = true, default_value_t = 20)]
    limit: u64,
    /// How many times each thing is measured; the tables hold medians
    #[arg(long, global = true, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

#[derive(Subcommand)]
enum Comparison {
    Cranelift,
    Llvm,
    Code,
    Machines,
    Jit,
    Shapes,
    ExportShapes {
        directory: PathBuf,
    },
    #[command(hide = true)]
    SampleShape(shapes::Job),
}

fn main() -> Result<()> {
    let Arguments { only, program, form, shape, limit, rounds } = Arguments::parse();
    let mut chosen = Shape::ALL.to_vec();
    chosen.retain(|each| shape.as_ref().is_none_or(|name| name == each.name));
    match only {
        Some(Comparison::SampleShape(job)) => return job.run(),
        Some(Comparison::ExportShapes { directory }) => return shapes::export(&chosen, &directory),
        _ => {}
    }
    let machine = Machine::host()?;
    Tool::require(&FrontEnd::new(machine).tools().collect::<Vec<_>>())?;

    let mut inputs: Vec<(Program, Form)> =
        Form::ALL.iter().flat_map(|&form| Program::ALL.map(|program| (program, form))).collect();
    inputs.retain(|input| program.as_ref().is_none_or(|name| name == input.0.name));
    inputs.retain(|input| form.as_ref().is_none_or(|name| *name == input.1.to_string()));

    let is_wanted = |comparison| {
        only.as_ref().is_none_or(|only| discriminant(only) == discriminant(&comparison))
    };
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
    if is_wanted(Comparison::Shapes) {
        let tables = shapes::report(&chosen, rounds, Duration::from_secs(limit))?;
        tables.iter().for_each(|table| println!("{table}"));
    }
    if is_wanted(Comparison::Jit) {
        jit::report(rounds)?;
    }
    Ok(())
}
