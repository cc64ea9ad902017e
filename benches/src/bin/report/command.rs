//! The `planish` command beside `llc`, each from the same `.ll` file to an object file on one thread.

use crate::Plan;
use crate::rounds::{Rounds, timed};
use crate::table::Table;
use anyhow::{Context, Result};
use planish_corpus::{Form, FrontEnd, Machine, Program, Tool, output_of, target_directory};
use std::path::Path;
use std::process::Command;
use std::{fmt, fs};

const TIME: Tool = Tool::new("time", "time");

/// A command, at an optimisation level.
#[derive(Clone, Copy, PartialEq)]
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

pub fn report(plan: &Plan) -> Result<Vec<Table>> {
    Tool::require(&[TIME])?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--package=planish"]).current_dir(crate::repository());
    output_of(&mut cargo)?;

    let program = plan.program.unwrap_or(Program::SQLITE);
    let mut table = Table::new(
        format!("The whole command on the largest file of {}", program.name),
        &["Form", "Command"],
        [
            "Seconds",
            "Times as fast as `llc -O0`",
            "Times as fast as `llc -O2`",
            "Peak memory in MiB",
            "Share of `llc -O2`'s",
        ],
    );
    let directory = tempfile::tempdir()?;
    let [peak, object] = ["peak", "object"].map(|name| directory.path().join(name));
    for form in plan.forms_or(&[Form::Optimised, Form::Sroa]) {
        let files = FrontEnd::new(Machine::host()?).ir_files(&program.sources()?, form)?;
        let file = files.iter().max_by_key(|file| file.metadata().map_or(0, |it| it.len()));
        let file = file.context("a program has files")?;

        let mut kilobytes = COMPILERS.map(|_| 0.0f64);
        let rounds = Rounds::take(&COMPILERS, plan.rounds, |index| {
            let mut command = COMPILERS[index].command(&peak)?;
            let (_, seconds) = timed(command.arg(file).arg("-o").arg(&object))?;
            kilobytes[index] = kilobytes[index].max(fs::read_to_string(&peak)?.trim().parse()?);
            Ok(seconds)
        })?;
        let [.., of_llc] = kilobytes;
        for (compiler, kilobytes) in COMPILERS.into_iter().zip(kilobytes) {
            let cells = [
                format!("{:.2}", rounds.seconds(compiler)),
                format!("{:.1}", rounds.ratio(Compiler::Llc(0), compiler)),
                format!("{:.1}", rounds.ratio(Compiler::Llc(2), compiler)),
                format!("{:.0}", kilobytes / 1024.0),
                format!("{:.0}%", 100.0 * kilobytes / of_llc),
            ];
            table.add_row([form.to_string(), format!("`{compiler}`")], cells);
        }
    }
    Ok(vec![table])
}

impl Compiler {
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

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Compiler::Planish(level) => write!(f, "planish -O{level}"),
            Compiler::Llc(level) => write!(f, "llc -O{level}"),
        }
    }
}
