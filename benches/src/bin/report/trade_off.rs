//! Compile time against run time, for every backend: the points of the chart.
//!
//! Planish and Cranelift are timed from IR in memory. `llc` is a command, so what is not its backend's
//! work is taken off its time, and the rest is scaled to the functions that the others compile.

use crate::chart::{self, Family, Point};
use crate::rounds::{Rounds, geometric_mean, timed};
use crate::table::Table;
use crate::workshop::{Build, Workshop};
use crate::{Plan, against_cranelift};
use anyhow::Result;
use planish_benches::{Backend, Effort, Patchwork, Subject};
use planish_corpus::{Form, Machine, Program, Tool};
use planish_ssa::passes::OptLevel;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
enum Compiler {
    InMemory(Backend),
    Llc(u8),
}

const COMPILERS: [(&str, Compiler); 7] = [
    ("Planish -O0", Compiler::InMemory(Backend::Planish(OptLevel::O0))),
    ("Planish -O1", Compiler::InMemory(Backend::Planish(OptLevel::O1))),
    ("Planish -O2", Compiler::InMemory(Backend::Planish(OptLevel::O2))),
    ("Cranelift none", Compiler::InMemory(Backend::Cranelift(Effort::None))),
    ("Cranelift speed", Compiler::InMemory(Backend::Cranelift(Effort::Speed))),
    ("llc -O0", Compiler::Llc(0)),
    ("llc -O2", Compiler::Llc(2)),
];

/// Measures the points, and draws them into the file `picture`.
pub fn report(plan: &Plan, picture: &Path) -> Result<Vec<Table>> {
    let form = plan.form.unwrap_or(Form::Sroa);
    let programs = plan.for_each_program(|program| measure(program, form, plan))?;
    let columns = ["Compile time in milliseconds", "Run time against `llc -O2`"];
    let mut table = Table::new("The points of the chart", &["Backend"], columns);
    let mut points = Vec::new();
    for (index, (label, compiler)) in COMPILERS.into_iter().enumerate() {
        let mean = |axis: usize| geometric_mean(programs.iter().map(|(_, it)| it[index][axis]));
        let (milliseconds, run_time) = (1e3 * mean(0), mean(1));
        table.add_row([label], [format!("{milliseconds:.0}"), format!("{run_time:.2}")]);
        points.push(Point { label, family: compiler.family(), milliseconds, run_time });
    }
    let subject = plan.program.map_or("Geometric means of five C programs", |it| it.name);
    chart::draw(&points, &format!("{subject}, {form} form, x86-64, one thread"), picture)?;
    Ok(vec![table])
}

/// Each compiler's seconds, and the run time of its code as a multiple of `llc -O2`'s.
fn measure(program: Program, form: Form, plan: &Plan) -> Result<[[f64; 2]; COMPILERS.len()]> {
    let subject = Subject::load(program, form, Machine::host()?)?;
    let in_memory = against_cranelift::measure(&subject, plan.rounds)?;
    let files = Workshop::new(program, program.sources()?, form)?.ir_files_for_llc()?;
    let llc = time_llc(&files, plan.rounds)?;
    let common_share = subject.inst_count() as f64 / subject.whole_inst_count as f64;

    let mut workshop = Workshop::new(program, Patchwork::sources(program)?, form)?;
    let runs = workshop.race(&COMPILERS.map(|(_, compiler)| compiler.build()), plan.rounds)?;
    Ok(COMPILERS.map(|(_, compiler)| {
        let seconds = match compiler {
            Compiler::InMemory(backend) => in_memory.seconds(backend),
            Compiler::Llc(level) => {
                common_share * (llc.seconds(Job::Compile(level)) - llc.seconds(Job::Read))
            }
        };
        [seconds, runs.ratio(compiler.build(), Build::Llc(2))]
    }))
}

/// What one of LLVM's commands does with a file.
#[derive(Clone, Copy, PartialEq)]
enum Job {
    /// `opt` starts, reads it and stops.
    Read,
    Compile(u8),
}

fn time_llc(files: &[PathBuf], rounds: u32) -> Result<Rounds<Job>> {
    const JOBS: [Job; 3] = [Job::Read, Job::Compile(0), Job::Compile(2)];
    let object = tempfile::NamedTempFile::new()?;
    let time = |job: Job, file: &PathBuf| {
        let mut command = if job == Job::Read { Tool::OPT } else { Tool::LLC }.command();
        match job {
            Job::Read => command.arg("-disable-output"),
            Job::Compile(level) => command
                .args([&format!("-O{level}"), "-filetype=obj", "-relocation-model=pic", "-o"])
                .arg(object.path()),
        };
        Ok(timed(command.arg("-disable-verify").arg(file))?.1)
    };
    Rounds::take(&JOBS, rounds, |index| files.iter().map(|file| time(JOBS[index], file)).sum())
}

impl Compiler {
    fn build(self) -> Build {
        match self {
            Compiler::InMemory(Backend::Planish(level)) => Build::Planish(level),
            Compiler::InMemory(backend) => Build::Patched(backend),
            Compiler::Llc(level) => Build::Llc(level),
        }
    }

    fn family(self) -> Family {
        match self {
            Compiler::InMemory(Backend::Planish(_)) => Family::Planish,
            Compiler::InMemory(Backend::Cranelift(_)) => Family::Cranelift,
            Compiler::Llc(_) => Family::Llvm,
        }
    }
}
