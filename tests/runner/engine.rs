//! The ways of running a module's `@main`.

use crate::command::Scratch;
use anyhow::Result;
use planish_corpus::{Tool, output_of};
use planish_ssa::passes::{OptLevel, pipeline};
use std::fmt;
use std::process::{Command, Output};

const LEVELS: [OptLevel; 3] = [OptLevel::O0, OptLevel::O1, OptLevel::O2];
/// Enough instructions for any test, and few enough that a wrong loop ends within seconds.
const FUEL: &str = "--fuel=50000000";

#[derive(Clone, Copy)]
pub enum Engine {
    Interpreter,
    /// The interpreter, after the passes of a level.
    Optimised(OptLevel),
}

/// A module that an [`Engine`] has made ready to run.
pub struct Program<'a> {
    scratch: &'a Scratch,
    file: String,
}

impl Engine {
    /// The engines that make one test, with its name and the tools that it needs.
    pub fn groups() -> Vec<(&'static str, Vec<Tool>, Vec<Engine>)> {
        let interpreters = [Engine::Interpreter].into_iter().chain(LEVELS.map(Engine::Optimised));
        vec![("interpreter", Vec::new(), interpreters.collect())]
    }

    pub fn build<'a>(self, scratch: &'a Scratch, input: &str) -> Result<Program<'a>> {
        let file = match self {
            Engine::Interpreter => input,
            Engine::Optimised(level) => {
                let passes = pipeline(level).iter().map(|pass| format!("--passes={}", pass.name()));
                output_of(scratch.planish("opt", input).args(passes).args(["-o", "built.pir"]))?;
                "built.pir"
            }
        };
        Ok(Program { scratch, file: file.into() })
    }
}

impl Program<'_> {
    /// A command that runs it, to which its arguments can be added.
    pub fn command(&self) -> Command {
        let mut command = self.scratch.planish("run", &self.file);
        command.args(["--interpret", FUEL, "--"]);
        command
    }

    /// Whether a run ended in a trap with this code.
    pub fn has_trapped(&self, run: &Output, code: &str) -> bool {
        String::from_utf8_lossy(&run.stderr).contains(&format!("error: trap: {code}\n"))
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Engine::Interpreter => write!(f, "the interpreter"),
            Engine::Optimised(level) => write!(f, "the interpreter after the passes of -{level:?}"),
        }
    }
}
