//! Outside suites of C programs, built with clang as the front end and Planish as the backend.
//!
//! Plain `cargo test` leaves these out. `docs/testing.md` gives the commands, and how runs are counted.

mod csmith;
mod journal;
mod report;
mod run;
mod torture;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use journal::Journal;
use planish_corpus::{Form, FrontEnd, Machine, Sources, Tool, target_directory};
use rayon::prelude::*;
use run::{Run, Verdict};
use std::ops::RangeInclusive;

/// Named programs, each of which must exit with 0 and print what is expected of it.
trait Suite: Sync {
    /// The names of the programs that were asked for.
    fn names(&self) -> Vec<String>;

    /// The program of this name, or why it is unfit to be a test.
    fn program(&self, name: &str) -> Result<Result<Program, &'static str>>;

    /// The percentage of runs that Planish may refuse on each machine.
    fn tolerated_refusals(&self) -> usize;
}

struct Program {
    sources: Sources,
    /// What it must print, if that matters.
    output: Option<String>,
}

/// Runs an outside suite through clang and Planish.
#[derive(Parser)]
#[command(bin_name = "cargo test --test suites --")]
struct Arguments {
    #[command(subcommand)]
    suite: Choice,
    /// Only these machines
    #[arg(long, global = true, value_delimiter = ',', value_parser = machine)]
    machine: Vec<Machine>,
    /// Only this form: raw or vectorised
    #[arg(long, global = true, value_parser = form)]
    form: Option<Form>,
    /// This level for every run, where otherwise the three take turns
    #[arg(long, global = true, value_parser = clap::value_parser!(u8).range(..=2))]
    level: Option<u8>,
    /// Only every Nth program
    #[arg(long, global = true, value_name = "N", default_value = "1")]
    every: std::num::NonZeroUsize,
    /// Repeats only the runs that were refused or failed, and counts the others as recorded
    #[arg(long, global = true)]
    resume: bool,
    /// How many programs to work on at once [default: one for each core]
    #[arg(long, short, global = true)]
    jobs: Option<usize>,
}

#[derive(Subcommand)]
enum Choice {
    /// GCC's gcc.c-torture/execute
    Torture {
        /// Only the tests whose names hold one of these words
        words: Vec<String>,
    },
    /// Csmith's random programs
    Csmith {
        /// One seed, or a range with both its ends
        #[arg(value_parser = seeds, default_value = "1-100")]
        seeds: RangeInclusive<u32>,
    },
}

fn machine(name: &str) -> Result<Machine> {
    let names: Vec<_> = Machine::ALL.iter().map(|machine| machine.name).collect();
    let found = Machine::ALL.iter().copied().find(|machine| machine.name == name);
    found.with_context(|| format!("the machines are {}", names.join(", ")))
}

fn form(name: &str) -> Result<Form> {
    let found = Form::ALL.into_iter().find(|form| form.to_string() == name);
    found.context("the forms are raw and vectorised")
}

fn seeds(text: &str) -> Result<RangeInclusive<u32>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Ok(first.parse()?..=last.parse()?)
}

impl Arguments {
    /// The runs of one program. A run's level does not depend on which others were asked for.
    fn runs<'n>(&self, name: &'n str) -> Vec<Run<'n>> {
        let first_turn: usize = name.bytes().map(usize::from).sum();
        let all = Machine::ALL.iter().flat_map(|&machine| Form::ALL.map(|form| (machine, form)));
        let runs = all.zip(first_turn..).map(|((machine, form), turn)| Run {
            name,
            machine,
            form,
            level: self.level.unwrap_or((turn % 3) as u8),
        });
        runs.filter(|run| self.machines().iter().any(|machine| machine.name == run.machine.name))
            .filter(|run| self.form.is_none_or(|form| form == run.form))
            .collect()
    }

    fn machines(&self) -> &[Machine] {
        if self.machine.is_empty() { Machine::ALL } else { &self.machine }
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    for &machine in arguments.machines() {
        Tool::require(&FrontEnd::new(machine).tools().chain([Tool::LLC]).collect::<Vec<_>>())?;
    }
    rayon::ThreadPoolBuilder::new().num_threads(arguments.jobs.unwrap_or(0)).build_global()?;

    let home = target_directory()?.join("suites");
    std::fs::create_dir_all(&home)?;
    let (suite, journal): (Box<dyn Suite>, _) = match &arguments.suite {
        Choice::Torture { words } => {
            (Box::new(torture::Torture::new(&home, words)?), "torture.log")
        }
        Choice::Csmith { seeds } => (Box::new(csmith::Csmith::new(&home, seeds)?), "csmith.log"),
    };
    let journal = Journal::open(&home.join(journal))?;

    let judge = |run: &Run| -> Result<Verdict> {
        if let Some(verdict) = journal.settled(run).filter(|_| arguments.resume) {
            return Ok(verdict);
        }
        let verdict = match suite.program(run.name)? {
            Ok(program) => run.judge(&program)?,
            Err(why) => Verdict::Skipped(why.into()),
        };
        if let Verdict::Failed(fault) = &verdict {
            println!("FAILED {run}: {fault}");
        }
        journal.record(run, &verdict)?;
        Ok(verdict)
    };
    let names = suite.names();
    let programs = names.iter().step_by(arguments.every.get()).par_bridge();
    let runs = programs.flat_map_iter(|name| arguments.runs(name));
    let verdicts = runs.map(|run| Ok((run, judge(&run)?))).collect::<Result<Vec<_>>>()?;
    report::conclude(arguments.machines(), &verdicts, suite.tolerated_refusals())
}
