//! One program, built for one machine, in one form and at one level, and the verdict on it.
//!
//! `llc` is asked only about a run that does not pass. If its build of the same IR does not pass
//! either, then the program is wrong for clang or for the machine, and says nothing about Planish.

use crate::Program;
use anyhow::{Context, Result, ensure};
use planish_corpus::{Form, FrontEnd, Machine};
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// The seconds of processor time that compiling or running one program may take.
const PATIENCE: u32 = 30;

#[derive(Clone, Copy)]
pub struct Run<'n> {
    pub name: &'n str,
    pub machine: Machine,
    pub form: Form,
    pub level: u8,
}

/// What came of a run, with the reason in one line.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passed,
    /// The run is no test of Planish.
    Skipped(String),
    /// Planish named a construct that it does not support.
    Refused(String),
    /// Planish crashed or gave any other error, or its code is wrong.
    Failed(String),
}

impl Run<'_> {
    pub fn judge(&self, program: &Program) -> Result<Verdict> {
        let front_end = FrontEnd::new(self.machine);
        let Ok(ir) = front_end.ir_files(&program.sources, self.form) else {
            return Ok(Verdict::Skipped("clang rejects it".into()));
        };
        let directory = tempfile::tempdir()?;
        let verdict = self.through_planish(&ir[0], program, directory.path())?;
        let through_llc = || {
            let objects = front_end.llc_objects(&program.sources, self.form)?;
            self.check(&objects, program, directory.path())
        };
        Ok(match verdict {
            Verdict::Passed => verdict,
            _ if through_llc().is_ok() => verdict,
            _ => Verdict::Skipped("it does not pass through llc either".into()),
        })
    }

    fn through_planish(&self, ir: &Path, program: &Program, directory: &Path) -> Result<Verdict> {
        let object = directory.join("program.o");
        let mut planish = Command::new(env!("CARGO_BIN_EXE_planish"));
        planish.arg("compile").arg(ir).arg("-o").arg(&object);
        planish.args([&format!("-O{}", self.level), "-j1", "--check-allocation"]);
        let compiled = output_within(PATIENCE, &planish)?;
        if let Some(construct) = refused_construct(&compiled) {
            return Ok(Verdict::Refused(construct));
        }
        let outcome = success("planish", compiled);
        Ok(match outcome.and_then(|_| self.check(&[object], program, directory)) {
            Ok(()) => Verdict::Passed,
            Err(fault) => Verdict::Failed(format!("{fault} ({})", ir.display())),
        })
    }

    /// Links `objects`, and insists that they do what `program` must.
    fn check(&self, objects: &[PathBuf], program: &Program, directory: &Path) -> Result<()> {
        let executable = directory.join("program");
        let mut linker = self.machine.linker(objects, &executable);
        // The C library has the linker warn of `tmpnam`, which some tests call.
        success("the linker", linker.arg("-Wl,--no-fatal-warnings").output()?)?;
        let ran = output_within(PATIENCE, &self.machine.runner(&executable))?;
        let printed = success("the program", ran)?;
        if let Some(expected) = &program.output {
            ensure!(printed == *expected, "the program printed {printed:?}, not {expected:?}");
        }
        Ok(())
    }
}

impl fmt::Display for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} {} -O{}", self.name, self.machine.name, self.form, self.level)
    }
}

/// Runs `command` for at most so much processor time, which does not depend on the machine's load.
pub fn output_within(seconds: u32, command: &Command) -> Result<Output> {
    let mut limited = Command::new("prlimit");
    limited.args([&format!("--cpu={seconds}"), "--core=0"]);
    limited.arg(command.get_program()).args(command.get_args());
    limited.output().with_context(|| format!("cannot run {limited:?}"))
}

/// What a command printed, if it succeeded.
fn success(who: &str, output: Output) -> Result<String> {
    let complaint = String::from_utf8_lossy(&output.stderr);
    let complaint: Vec<_> = complaint.lines().take(3).collect();
    ensure!(output.status.success(), "{who} ended with {}: {}", output.status, complaint.join(" "));
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

fn refused_construct(compiled: &Output) -> Option<String> {
    let complaint = String::from_utf8_lossy(&compiled.stderr);
    let (_, message) = complaint.lines().next()?.split_once("error: ")?;
    let construct = message.strip_suffix(" is not supported")?;
    (compiled.status.code() == Some(1)).then(|| construct.into())
}
