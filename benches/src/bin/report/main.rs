//! Prints the tables of `docs/performance.md`, and draws its chart.

mod across_machines;
mod against_cranelift;
mod chart;
mod checks;
mod code;
mod command;
mod jit;
mod plan;
mod rounds;
mod shapes;
mod stored;
mod table;
mod threads;
mod trade_off;
mod workshop;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use plan::Plan;
use planish_corpus::{FrontEnd, Machine, Tool, target_directory};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;
use table::Table;

/// Measures Planish, and prints Markdown tables.
#[derive(Parser)]
struct Arguments {
    /// The comparisons to make; all of them if none is named
    comparisons: Vec<Comparison>,
    #[command(flatten)]
    plan: Plan,
    /// Also put the tables into docs/performance.md, and the chart beside it
    #[arg(long, conflicts_with_all = ["program", "form", "shape"])]
    write: bool,
    /// Measure nothing, and write the shapes to this directory as .pir files
    #[arg(long, value_name = "DIRECTORY")]
    export_shapes: Option<PathBuf>,
    #[arg(long, hide = true, num_args = 2, requires = "shape", value_names = ["SIZE", "LEVEL"])]
    sample: Option<Vec<usize>>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Comparison {
    /// Throughput against Cranelift's
    Cranelift,
    /// The same for arm64 and riscv64
    Cross,
    /// The run time of each level's code
    Code,
    /// The whole command against llc
    Command,
    /// Two threads against one
    Threads,
    /// Extreme inputs at full size against a tenth
    Shapes,
    /// Compile time against run time, for every backend
    Chart,
    /// Code size and throughput on each machine
    Machines,
    /// The latency of the JIT
    Jit,
    /// Loading the binary form against the text form
    Stored,
}

fn main() -> Result<()> {
    let Arguments { mut comparisons, plan, write, export_shapes, sample } = Arguments::parse();
    if let Some(&[size, level]) = sample.as_deref() {
        return shapes::sample_here(plan.shapes()[0], size, level);
    }
    if let Some(directory) = export_shapes {
        return shapes::export(&plan.shapes(), &directory);
    }
    let tools = FrontEnd::new(Machine::host()?).tools().chain([Tool::LLC, Tool::OPT]);
    Tool::require(&tools.collect::<Vec<_>>())?;

    if comparisons.is_empty() {
        comparisons = Comparison::value_variants().into();
    }
    let docs = repository().join("docs");
    let picture = if write { &docs } else { target_directory()? }.join("performance.svg");
    for comparison in comparisons {
        let start = Instant::now();
        let tables = comparison.make(&plan, &picture)?;
        tables.iter().for_each(|table| println!("{table}"));
        eprintln!("{comparison:?} took {} s\n", start.elapsed().as_secs());
        if write {
            update(&docs.join("performance.md"), &tables)?;
        }
    }
    Ok(())
}

impl Comparison {
    fn make(self, plan: &Plan, picture: &Path) -> Result<Vec<Table>> {
        match self {
            Comparison::Cranelift => against_cranelift::report(plan),
            Comparison::Cross => against_cranelift::report_on_other_machines(plan),
            Comparison::Code => code::report(plan),
            Comparison::Command => command::report(plan),
            Comparison::Threads => threads::report(plan),
            Comparison::Shapes => shapes::report(plan),
            Comparison::Chart => trade_off::report(plan, picture),
            Comparison::Machines => across_machines::report(plan),
            Comparison::Jit => jit::report(plan),
            Comparison::Stored => stored::report(plan),
        }
    }
}

fn update(file: &Path, tables: &[Table]) -> Result<()> {
    let mut page = fs::read_to_string(file)?;
    tables.iter().try_for_each(|table| table.replace_in(&mut page))?;
    Ok(fs::write(file, page)?)
}

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}
