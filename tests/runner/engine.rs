//! The ways of running a module's `@main`.

use crate::command::Scratch;
use anyhow::Result;
use planish_corpus::{Machine, Tool, output_of};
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
    Native(Machine, OptLevel),
}

/// A module that an [`Engine`] has made ready to run.
pub struct Program<'a> {
    engine: Engine,
    scratch: &'a Scratch,
    file: String,
}

impl Engine {
    /// The engines that make one test, with its name and the tools that it needs.
    pub fn groups() -> Vec<(&'static str, Vec<Tool>, Vec<Engine>)> {
        let interpreters = [Engine::Interpreter].into_iter().chain(LEVELS.map(Engine::Optimised));
        let natives = Machine::ALL.iter().map(|&machine| {
            let engines = LEVELS.map(|level| Engine::Native(machine, level));
            (machine.name, machine.tools().collect(), engines.into())
        });
        [("interpreter", Vec::new(), interpreters.collect())].into_iter().chain(natives).collect()
    }

    pub fn build<'a>(self, scratch: &'a Scratch, input: &str) -> Result<Program<'a>> {
        let file = match self {
            Engine::Interpreter => input,
            Engine::Optimised(level) => {
                let passes = pipeline(level).iter().map(|pass| format!("--passes={}", pass.name()));
                output_of(scratch.planish("opt", input).args(passes).args(["-o", "built.pir"]))?;
                "built.pir"
            }
            Engine::Native(machine, level) => {
                let mut compile = scratch.planish("compile", input);
                compile.args([&format!("-{level:?}"), "--target", machine.triple, "-o", "built.o"]);
                output_of(compile.arg("--check-allocation"))?;
                output_of(&mut machine.linker(&[scratch.path("built.o")], &scratch.path("built")))?;
                "built"
            }
        };
        Ok(Program { engine: self, scratch, file: file.into() })
    }
}

impl Program<'_> {
    /// A command that runs it, to which its arguments can be added.
    pub fn command(&self) -> Command {
        if let Engine::Native(machine, _) = self.engine {
            let mut command = machine.runner(&self.scratch.path(&self.file));
            // A trap may leave a core file.
            command.current_dir(self.scratch.path("."));
            return command;
        }
        let mut command = self.scratch.planish("run", &self.file);
        command.args(["--interpret", FUEL, "--"]);
        command
    }

    /// Whether a run ended in a trap with this code. Native code shows only that it trapped.
    pub fn has_trapped(&self, run: &Output, code: &str) -> bool {
        match self.engine {
            Engine::Native(..) => run.status.to_string().contains("SIGILL"),
            _ => String::from_utf8_lossy(&run.stderr).contains(&format!("error: trap: {code}\n")),
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Engine::Native(machine, level) => write!(f, "{} at -{level:?}", machine.name),
            Engine::Interpreter => write!(f, "the interpreter"),
            Engine::Optimised(level) => write!(f, "the interpreter after the passes of -{level:?}"),
        }
    }
}
