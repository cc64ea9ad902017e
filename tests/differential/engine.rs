//! The ways of running probes.

use crate::probe::{Outcome, Probe, module_of};
use anyhow::Result;
use planish_corpus::Tool;
use planish_ssa::interpret::{Cause, Interpreter, Streams};
use planish_ssa::passes::{OptLevel, Optimizer, pipeline};
use planish_ssa::verify::verify_module;
use planish_ssa::{Module, Symbol};
use std::{fmt, io};

const LEVELS: [OptLevel; 2] = [OptLevel::O0, OptLevel::O2];

#[derive(Clone, Copy)]
pub enum Engine {
    Interpreter,
    /// The interpreter, after the passes of a level.
    Optimised(OptLevel),
}

impl Engine {
    /// The engines that make one test, with its name and the tools that it needs.
    pub fn groups() -> Vec<(&'static str, Vec<Tool>, Vec<Engine>)> {
        vec![("passes", Vec::new(), LEVELS.map(Engine::Optimised).into())]
    }

    /// What each probe makes of each of its records.
    pub fn run(self, probes: &[Probe]) -> Result<Vec<Vec<Outcome>>> {
        let (mut module, symbols) = module_of(probes);
        verify_module(&module)?;
        match self {
            Engine::Interpreter => {}
            Engine::Optimised(level) => {
                Optimizer::default().run_on_module(pipeline(level), &mut module)?;
                verify_module(&module)?;
            }
        }
        interpret(&module, &symbols, probes)
    }
}

fn interpret(module: &Module, symbols: &[Symbol], probes: &[Probe]) -> Result<Vec<Vec<Outcome>>> {
    let streams =
        Streams { input: &mut io::empty(), output: &mut io::sink(), error: &mut io::sink() };
    let mut interpreter = Interpreter::new(module, streams)?;
    let outcomes = |(&symbol, probe): (&Symbol, &Probe)| {
        let outcome =
            |mut record: crate::probe::Record| match interpreter.call_on(symbol, &mut record) {
                Ok(()) => Ok(Some(record)),
                Err(fault) if matches!(fault.cause(), Cause::Trap(_)) => Ok(None),
                Err(fault) => Err(fault.into()),
            };
        probe.records.iter().copied().map(outcome).collect()
    };
    symbols.iter().zip(probes).map(outcomes).collect()
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Engine::Interpreter => write!(f, "the interpreter"),
            Engine::Optimised(level) => write!(f, "the interpreter after the passes of -{level:?}"),
        }
    }
}
