//! The timed part: from IR in memory to the bytes of object files, on one thread.

use crate::{Effort, Subject};
use anyhow::Result;
use cranelift_codegen::Context;
use planish_codegen::{Options, Stage, Timings};
use planish_ssa::passes::OptLevel;
use std::fmt;
use std::time::{Duration, Instant};

/// A backend at one of its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// Planish.
    Planish(OptLevel),
    /// `cranelift-codegen`, writing through `cranelift-object`.
    Cranelift(Effort),
}

/// The levels of Planish.
pub const LEVELS: [OptLevel; 3] = [OptLevel::O0, OptLevel::O1, OptLevel::O2];

impl Backend {
    /// Each that is measured.
    pub const ALL: [Backend; 5] = [
        Backend::Planish(OptLevel::O0),
        Backend::Planish(OptLevel::O1),
        Backend::Planish(OptLevel::O2),
        Backend::Cranelift(Effort::None),
        Backend::Cranelift(Effort::Speed),
    ];
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Backend::Planish(level) => write!(f, "planish-{level:?}"),
            Backend::Cranelift(effort) => write!(f, "cranelift-{}", effort.opt_level()),
        }
    }
}

/// Compiles a subject again and again. Cranelift keeps its context from one run to the next.
pub struct Contender<'a> {
    subject: &'a Subject,
    backend: Backend,
    context: Context,
}

impl<'a> Contender<'a> {
    /// `backend`, ready to compile `subject`.
    pub fn new(subject: &'a Subject, backend: Backend) -> Self {
        Contender { subject, backend, context: Context::new() }
    }

    /// Compiles every file once. Returns the object files and the time taken.
    pub fn run(&mut self) -> Result<(Vec<Vec<u8>>, Duration)> {
        let subject = self.subject;
        match self.backend {
            Backend::Planish(level) => {
                let options = subject.options(level);
                timed(&subject.modules, |module| Ok(planish_codegen::compile(module, &options)?))
            }
            Backend::Cranelift(effort) => {
                let isa = effort.isa(subject.machine, true)?;
                // Cranelift compiles in place. Making and freeing its copy is not counted.
                let mut copies = subject.translations.clone();
                timed(&mut copies, |copy| copy.compile(isa.clone(), &mut self.context))
            }
        }
    }
}

impl Subject {
    /// Compiles every file once with Planish, and returns the time in each stage.
    pub fn time_stages(&self, level: OptLevel) -> Result<[Duration; Stage::ALL.len()]> {
        let compile = |module| Ok(planish_codegen::compile_timed(module, &self.options(level))?.1);
        let timings: Vec<Timings> = self.modules.iter().map(compile).collect::<Result<_>>()?;
        Ok(Stage::ALL.map(|stage| timings.iter().map(|timings| timings.of(stage)).sum()))
    }

    fn options(&self, level: OptLevel) -> Options {
        Options::new(self.target).level(level).threads(1)
    }
}

fn timed<T>(
    inputs: impl IntoIterator<Item = T>,
    compile: impl FnMut(T) -> Result<Vec<u8>>,
) -> Result<(Vec<Vec<u8>>, Duration)> {
    let start = Instant::now();
    let objects = inputs.into_iter().map(compile).collect::<Result<_>>()?;
    Ok((objects, start.elapsed()))
}
