//! The ways of running probes.

use crate::probe::{Outcome, Probe, Record, module_of};
use anyhow::{Result, ensure};
use planish_codegen::{Options, Target};
use planish_corpus::{Machine, Tool, output_of};
use planish_ssa::interpret::{Cause, Interpreter, Streams};
use planish_ssa::passes::{OptLevel, Optimizer, pipeline};
use planish_ssa::verify::verify_module;
use planish_ssa::{Module, Symbol, Type};
use std::fs::{self, File};
use std::path::Path;
use std::{fmt, io};

const LEVELS: [OptLevel; 3] = [OptLevel::O0, OptLevel::O1, OptLevel::O2];

#[derive(Clone, Copy)]
pub enum Engine {
    Interpreter,
    /// The interpreter, after the passes of a level.
    Optimised(OptLevel),
    /// Native code for the machine's baseline processor, or for the named one.
    Native(Machine, OptLevel, Option<&'static str>),
}

impl Engine {
    /// The engines that make one test, with its name and the tools that it needs.
    pub fn groups() -> Vec<(&'static str, Vec<Tool>, Vec<Engine>)> {
        let natives = Machine::ALL.iter().map(|&machine| {
            let baseline = LEVELS.map(|level| Engine::Native(machine, level, None));
            let cpu = if machine.is_host() { Some("native") } else { machine.richest_cpu };
            let richest = cpu.map(|_| Engine::Native(machine, OptLevel::O2, cpu));
            (machine.name, machine.tools().collect(), baseline.into_iter().chain(richest).collect())
        });
        let passes = ("passes", Vec::new(), LEVELS.map(Engine::Optimised).into());
        [passes].into_iter().chain(natives).collect()
    }

    /// Whether it has every type that a probe uses.
    pub fn can_run(self, probe: &Probe) -> bool {
        let Engine::Native(machine, ..) = self else { return true };
        probe.function.values.values().all(|inst| match inst.ty {
            Type::F80 => machine.name == "x86_64",
            Type::IBM128 => machine.name == "powerpc64le",
            _ => true,
        })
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
            Engine::Native(machine, level, cpu) => {
                let target = Target::parse(machine.triple)?;
                let target = cpu.map_or(Ok(target), |cpu| target.with_cpu(cpu))?;
                let options = planish_codegen::with_checked_allocation(
                    Options::new(target).level(level).threads(1),
                );
                return execute(machine, &planish_codegen::compile(&module, &options)?, probes);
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
        let outcome = |mut record: Record| match interpreter.call_on(symbol, &mut record) {
            Ok(()) => Ok(Some(record)),
            Err(fault) if matches!(fault.cause(), Cause::Trap(_)) => Ok(None),
            Err(fault) => Err(fault.into()),
        };
        probe.records.iter().copied().map(outcome).collect()
    };
    symbols.iter().zip(probes).map(outcomes).collect()
}

/// Links an object with `driver.c`, and passes the records through that.
fn execute(machine: Machine, object: &[u8], probes: &[Probe]) -> Result<Vec<Vec<Outcome>>> {
    let directory = tempfile::tempdir()?;
    let [object_file, program, given, found] =
        ["probes.o", "program", "given", "found"].map(|name| directory.path().join(name));
    fs::write(&object_file, object)?;
    let driver = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/differential/driver.c");
    output_of(&mut machine.linker(&[machine.object_of(&driver)?, object_file], &program))?;

    let mut requests = Vec::new();
    for (probe, index) in probes.iter().zip(0u128..) {
        for record in &probe.records {
            requests.extend([record, &index.to_le_bytes()[..]].concat());
        }
    }
    fs::write(&given, &requests)?;
    output_of(machine.runner(&program).stdin(File::open(given)?).stdout(File::create(&found)?))?;
    let replies = fs::read(found)?;
    ensure!(replies.len() == requests.len(), "the driver stopped early");
    let mut outcomes = replies.chunks(size_of::<Record>() + 16).map(|reply| {
        reply.split_first_chunk().filter(|(_, trapped)| trapped[0] == 0).map(|(record, _)| *record)
    });
    Ok(probes.iter().map(|probe| outcomes.by_ref().take(probe.records.len()).collect()).collect())
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Engine::Native(machine, level, cpu) => {
                write!(
                    f,
                    "{} at -{level:?} for the {} processor",
                    machine.name,
                    cpu.unwrap_or("baseline")
                )
            }
            Engine::Interpreter => write!(f, "the interpreter"),
            Engine::Optimised(level) => write!(f, "the interpreter after the passes of -{level:?}"),
        }
    }
}
