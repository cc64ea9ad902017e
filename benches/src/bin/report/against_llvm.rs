//! The `planish` command beside `llc`, each from the same `.ll` files to object files on one thread.
//! They take turns, and every build must print what clang's does.

use crate::table::{Table, median};
use anyhow::{Result, ensure};
use planish_corpus::{Form, FrontEnd, Machine, Program, Tool, output_of, target_directory};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{fmt, fs};

const TIME: Tool = Tool::new("time", "time");
pub const SIZE: Tool = Tool::new("llvm-size-19", "llvm-19");

/// A command, at an optimisation level.
#[derive(Clone, Copy)]
enum Compiler {
    Planish(u8),
    Llc(u8),
}

const COMPILERS: [Compiler; 5] = [
    Compiler::Planish(0),
    Compiler::Planish(1),
    Compiler::Planish(2),
    Compiler::Llc(0),
    Compiler::Llc(2),
];

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Compiler::Planish(level) => write!(f, "planish -O{level}"),
            Compiler::Llc(level) => write!(f, "llc -O{level}"),
        }
    }
}

/// What one build of a program cost, and what came of it.
#[derive(Default)]
struct Sample {
    compile_seconds: f64,
    peak_kilobytes: f64,
    code_bytes: f64,
    run_seconds: f64,
}

/// A table's title, its figure, and how many decimals that has.
type Measure = (&'static str, fn(&Sample) -> f64, usize);

const MEASURES: [Measure; 4] = [
    ("Compile time, in seconds", |sample| sample.compile_seconds, 2),
    ("Peak memory, in MiB", |sample| sample.peak_kilobytes / 1024.0, 0),
    ("Code size, in KiB", |sample| sample.code_bytes / 1024.0, 0),
    ("Run time, in seconds", |sample| sample.run_seconds, 3),
];

pub fn report(inputs: &[(Program, Form)], machine: Machine, rounds: u32) -> Result<()> {
    Tool::require(&[Tool::LLC, TIME, SIZE])?;
    let mut cargo = Command::new(env!("CARGO"));
    output_of(
        cargo
            .args(["build", "--release", "--package=planish"])
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")),
    )?;

    let mut tables = MEASURES.map(|measure| Table::new(measure.0, &["Program", "Form"], COMPILERS));
    for &(program, form) in inputs {
        let (front_end, sources) = (FrontEnd::new(machine), program.sources()?);
        let files = front_end.ir_files(&sources, form)?;
        let expected = machine.link_and_run(&front_end.reference_objects(&sources)?)?;
        let mut samples = COMPILERS.map(|_| Vec::new());
        for _ in 0..rounds {
            for (compiler, samples) in COMPILERS.iter().zip(&mut samples) {
                samples.push(compiler.sample(&files, machine, &expected)?);
            }
        }
        for (table, (_, figure, decimals)) in tables.iter_mut().zip(MEASURES) {
            let medians = samples.iter().map(|samples| median(samples.iter().map(figure)));
            table.add_row(
                [program.name, &form.to_string()],
                medians.map(|median| format!("{median:.decimals$}")),
            );
        }
    }
    tables.iter().for_each(|table| println!("{table}"));
    Ok(())
}

impl Compiler {
    fn sample(self, files: &[PathBuf], machine: Machine, expected: &str) -> Result<Sample> {
        let directory = tempfile::tempdir()?;
        let [peak, executable] = ["peak", "program"].map(|name| directory.path().join(name));
        let (mut sample, mut objects) = (Sample::default(), Vec::new());
        for (index, file) in files.iter().enumerate() {
            let object = directory.path().join(format!("{index}.o"));
            sample.compile_seconds +=
                timed(self.command(&peak)?.arg(file).arg("-o").arg(&object))?.1;
            sample.peak_kilobytes =
                sample.peak_kilobytes.max(fs::read_to_string(&peak)?.trim().parse()?);
            objects.push(object);
        }
        sample.code_bytes = code_bytes(&objects)?;

        output_of(&mut machine.linker(&objects, &executable))?;
        let (output, run_seconds) = timed(&mut machine.runner(&executable))?;
        ensure!(output == expected, "the build by {self} does not print what clang's does");
        Ok(Sample { run_seconds, ..sample })
    }

    /// The compiler under GNU `time`, which writes its peak resident memory to the file `peak`.
    fn command(self, peak: &Path) -> Result<Command> {
        let mut time = TIME.command();
        time.args(["--format=%M", "--output"]).arg(peak);
        match self {
            Compiler::Planish(level) => {
                time.arg(target_directory()?.join("release/planish"));
                time.args(["compile", "-j1", &format!("-O{level}")]);
            }
            Compiler::Llc(level) => {
                time.args([Tool::LLC.program, "-filetype=obj", "-relocation-model=pic"]);
                time.arg(format!("-O{level}"));
            }
        }
        Ok(time)
    }
}

fn timed(command: &mut Command) -> Result<(String, f64)> {
    let start = Instant::now();
    Ok((output_of(command)?, start.elapsed().as_secs_f64()))
}

/// The total size of the sections of instructions.
pub fn code_bytes(objects: &[PathBuf]) -> Result<f64> {
    let listing = output_of(SIZE.command().arg("--format=sysv").args(objects))?;
    let sections = listing.lines().filter(|line| line.starts_with(".text"));
    sections
        .map(|line| Ok(line.split_whitespace().nth(1).unwrap_or_default().parse::<f64>()?))
        .sum()
}
