//! Clang as the front end, which writes Planish's input, and as the reference.

use crate::{Machine, Sources, Tool, cache};
use anyhow::Result;
use std::fmt;
use std::path::{Path, PathBuf};

/// How much LLVM has done to the IR before Planish sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As the front end wrote it: every variable in memory, nothing inlined.
    Raw,
    /// The raw form after LLVM's `sroa` alone, like what a front end that builds SSA itself makes.
    Sroa,
    /// After LLVM's optimiser, without its vectorisers.
    Optimised,
    /// As plain `clang -O2` writes it.
    Vectorised,
}

impl Form {
    /// Those that the tests go through.
    pub const ALL: [Form; 2] = [Form::Raw, Form::Vectorised];
    /// Those that the benchmarks measure.
    pub const MEASURED: [Form; 3] = [Form::Optimised, Form::Sroa, Form::Raw];
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Form::Raw => "raw",
            Form::Sroa => "sroa",
            Form::Optimised => "optimised",
            Form::Vectorised => "vectorised",
        })
    }
}

/// A version of clang, aimed at a machine. The files that it makes are cached.
#[derive(Clone, Copy, Debug)]
pub struct FrontEnd {
    /// The compiler.
    pub clang: Tool,
    /// What it compiles for.
    pub machine: Machine,
}

impl FrontEnd {
    /// The usual clang.
    pub fn new(machine: Machine) -> FrontEnd {
        FrontEnd { clang: Tool::CLANG, machine }
    }

    /// What compiling, linking and running need, with the usual clang as the reference.
    pub fn tools(self) -> impl Iterator<Item = Tool> {
        let other = (self.clang != Tool::CLANG).then_some(self.clang);
        self.machine.tools().chain([Tool::CLANG]).chain(other)
    }

    /// A file of LLVM IR for each source file.
    pub fn ir_files(self, sources: &Sources, form: Form) -> Result<Vec<PathBuf>> {
        let emit =
            |flags: &[&str]| self.compile(sources, &[flags, &["-S", "-emit-llvm"]].concat(), "ll");
        match form {
            Form::Raw => emit(&["-O2", "-Xclang", "-disable-llvm-passes"]),
            Form::Sroa => {
                let raw = self.ir_files(sources, Form::Raw)?;
                raw.iter().map(|file| after_passes(file, "sroa")).collect()
            }
            Form::Optimised => emit(&["-O2", "-fno-vectorize", "-fno-slp-vectorize"]),
            Form::Vectorised => emit(&["-O2"]),
        }
    }

    /// An object file for each source file, built by clang alone.
    pub fn reference_objects(self, sources: &Sources) -> Result<Vec<PathBuf>> {
        self.compile(sources, &["-O2", "-c"], "o")
    }

    /// An object file for each source file, built by `llc -O2` from its LLVM IR.
    pub fn llc_objects(self, sources: &Sources, form: Form) -> Result<Vec<PathBuf>> {
        self.ir_files(sources, form)?.iter().map(|file| llc_object(file, 2)).collect()
    }

    /// An object file for each source file, built from its raw IR by `opt -O2` without the vectorisers,
    /// and `llc -O2`.
    pub fn opt_and_llc_objects(self, sources: &Sources) -> Result<Vec<PathBuf>> {
        let compile = |file: &PathBuf| {
            let mut opt = Tool::OPT.command();
            opt.args(["-O2", "-vectorize-loops=false", "-vectorize-slp=false"]);
            llc_object(&cache::compiled(opt, file, "bc")?, 2)
        };
        self.ir_files(sources, Form::Raw)?.iter().map(compile).collect()
    }

    fn compile(self, sources: &Sources, flags: &[&str], extension: &str) -> Result<Vec<PathBuf>> {
        let compile = |file: &PathBuf| {
            let mut clang = self.clang.command();
            clang.args(self.machine.clang_flags()).args(flags).args(&sources.flags);
            cache::compiled(clang, file, extension)
        };
        sources.files.iter().map(compile).collect()
    }
}

/// A file of LLVM IR after some of `opt`'s passes. It is cached.
pub fn after_passes(file: &Path, passes: &str) -> Result<PathBuf> {
    let mut opt = Tool::OPT.command();
    opt.args(["-S", &format!("-passes={passes}")]);
    cache::compiled(opt, file, "ll")
}

/// The object file that `llc` makes of a file of LLVM IR at an optimisation level. It is cached.
pub fn llc_object(file: &Path, level: u8) -> Result<PathBuf> {
    let mut llc = Tool::LLC.command();
    llc.args([&format!("-O{level}"), "-filetype=obj", "-relocation-model=pic"]);
    cache::compiled(llc, file, "o")
}
