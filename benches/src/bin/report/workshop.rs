//! Builds a program in various ways, and times the builds. Each must print what clang's does.

use crate::rounds::{Rounds, timed};
use anyhow::{Result, ensure};
use planish_benches::{Backend, Patchwork, read_module};
use planish_codegen::{NilChecks, Options, Target, compile};
use planish_corpus::{
    Form, FrontEnd, Machine, Program, Sources, Tool, after_passes, llc_object, output_of,
};
use planish_llvm::ReadOptions;
use planish_ssa::passes::OptLevel;
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

const PERF: Tool = Tool::new("perf", "linux-perf");

/// A way to make an executable of a program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Build {
    Planish(OptLevel),
    /// Planish at `-O2`, with a nil check on every access.
    Checked(NilChecks),
    /// A backend's code for all that Cranelift can express, and `llc -O2`'s for the rest.
    Patched(Backend),
    Llc(u8),
    /// `opt -O2` and `llc -O2`, from the raw form.
    Llvm,
}

/// One program in one form, and what has been built of it.
pub struct Workshop {
    program: Program,
    form: Form,
    sources: Sources,
    front_end: FrontEnd,
    directory: TempDir,
    patchwork: Option<Patchwork>,
}

impl Workshop {
    pub fn new(program: Program, sources: Sources, form: Form) -> Result<Workshop> {
        let (front_end, directory) = (FrontEnd::new(Machine::host()?), tempfile::tempdir()?);
        Ok(Workshop { program, form, sources, front_end, directory, patchwork: None })
    }

    pub fn ir_files(&self) -> Result<Vec<PathBuf>> {
        self.front_end.ir_files(&self.sources, self.form)
    }

    /// The IR with its always-inline calls inlined, which `llc` leaves to `opt`.
    pub fn ir_files_for_llc(&self) -> Result<Vec<PathBuf>> {
        let files = self.ir_files()?;
        if self.form == Form::Optimised {
            return Ok(files);
        }
        files.iter().map(|file| after_passes(file, "always-inline,globaldce")).collect()
    }

    /// Runs the builds in turn.
    pub fn race(&mut self, builds: &[Build], rounds: u32) -> Result<Rounds<Build>> {
        let machine = self.front_end.machine;
        let reference = self.front_end.reference_objects(&self.program.sources()?)?;
        let expected = machine.link_and_run(&reference)?;
        let executables = builds.iter().map(|&build| self.executable(build));
        let executables = executables.collect::<Result<Vec<_>>>()?;
        Rounds::take(builds, rounds, |index| {
            let (output, seconds) = timed(&mut machine.runner(&executables[index]))?;
            let (name, build) = (self.program.name, builds[index]);
            ensure!(output == expected, "{name} as {build:?} does not print what clang's does");
            Ok(seconds)
        })
    }

    /// How much of a run of a backend's patched build is spent in the functions that `llc` compiled.
    pub fn borrowed_share(&mut self, backend: Backend) -> Result<f64> {
        Tool::require(&[PERF])?;
        let samples = self.directory.path().join("samples");
        let patchwork = self.patchwork()?;
        let mut record = PERF.command();
        record.args(["record", "--event=cpu-clock", "--output"]).arg(&samples);
        output_of(record.arg(patchwork.build(backend)?))?;
        let functions =
            output_of(PERF.command().args(["script", "--fields=ip,sym", "--input"]).arg(&samples))?;
        let is_borrowed = |line: &&str| {
            line.split_whitespace().nth(1).is_some_and(|name| patchwork.borrowed.contains(name))
        };
        Ok(functions.lines().filter(is_borrowed).count() as f64 / functions.lines().count() as f64)
    }

    fn patchwork(&mut self) -> Result<&Patchwork> {
        let made =
            self.patchwork.take().map_or_else(|| Patchwork::new(self.program, self.form), Ok);
        Ok(self.patchwork.insert(made?))
    }

    fn executable(&mut self, build: Build) -> Result<PathBuf> {
        let (reading, options) = (ReadOptions::new(), Options::new(Target::host()?));
        let objects = match build {
            Build::Patched(backend) => return self.patchwork()?.build(backend),
            Build::Planish(level) => self.objects(&reading, &options.level(level))?,
            Build::Checked(checks) => {
                self.objects(&reading.check_every_access(true), &options.nil_checks(checks))?
            }
            Build::Llc(level) => {
                let files = self.ir_files_for_llc()?;
                files.iter().map(|file| llc_object(file, level)).collect::<Result<_>>()?
            }
            Build::Llvm => self.front_end.opt_and_llc_objects(&self.sources)?,
        };
        let executable = self.directory.path().join(format!("{build:?}"));
        output_of(&mut self.front_end.machine.linker(&objects, &executable))?;
        Ok(executable)
    }

    /// Planish's object files, which last until the next call.
    fn objects(&self, reading: &ReadOptions, options: &Options) -> Result<Vec<PathBuf>> {
        let object_of = |(index, file): (usize, &PathBuf)| {
            let object = self.directory.path().join(format!("{index}.o"));
            fs::write(&object, compile(&read_module(file, reading)?, options)?)?;
            Ok(object)
        };
        self.ir_files()?.iter().enumerate().map(object_of).collect()
    }
}
