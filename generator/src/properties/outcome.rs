//! All that can be seen of a run of a program.

use crate::{OBSERVED_SIZE, Program};
use anyhow::{Result, bail, ensure};
use planish_ssa::Module;
use planish_ssa::interpret::{Cause, Interpreter, Streams};
use std::io;

/// Far more instructions than a program runs. It turns a pass's endless loop into a failure.
const FUEL: u64 = 100_000_000;

/// How a program ended, and what it left behind.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    /// The check that failed, if one did.
    pub trap: Option<Trapped>,
    /// The bytes of the observed data, one after another.
    pub memory: Vec<u8>,
}

/// A trap's code and position. Without a position, the rest is empty or 0.
#[derive(Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Trapped {
    pub code: u32,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Outcome {
    /// What the interpreter makes of a module that has the program's names.
    pub fn interpreted(program: &Program, module: &Module) -> Result<Outcome> {
        let find = |symbol| module.find(program.module[symbol].name()).expect("names are kept");
        let streams =
            Streams { input: &mut io::empty(), output: &mut io::sink(), error: &mut io::sink() };
        let mut interpreter = Interpreter::new(module, streams)?;
        interpreter.set_fuel(FUEL);
        let trap = match interpreter.call_on(find(program.entry), &mut []) {
            Ok(()) => None,
            Err(fault) => {
                let &Cause::Trap(code) = fault.cause() else {
                    bail!("the interpreter says: {fault}")
                };
                let position =
                    fault.position().map(|at| (module.files[at.file].clone(), at.line, at.column));
                let (file, line, column) = position.unwrap_or_default();
                Some(Trapped { code: code.0, file, line, column })
            }
        };
        let mut memory = Vec::new();
        for datum in program.observed {
            memory.extend(interpreter.bytes_of(find(datum), OBSERVED_SIZE as u64)?);
        }
        Ok(Outcome { trap, memory })
    }

    /// Fails, saying where they differ, unless `found` is this outcome.
    pub fn require(&self, found: &Outcome) -> Result<()> {
        ensure!(
            found.trap == self.trap,
            "the trap is {:?}, and should be {:?}",
            found.trap,
            self.trap
        );
        ensure!(found.memory.len() == self.memory.len(), "some memory is missing");
        for (index, (found, expected)) in
            found.memory.chunks(8).zip(self.memory.chunks(8)).enumerate()
        {
            let (datum, offset) = (8 * index / OBSERVED_SIZE, 8 * index % OBSERVED_SIZE);
            let name = ["the journal", "the first object", "the second object"][datum];
            ensure!(
                found == expected,
                "{name} holds {found:02x?} at {offset}, and should hold {expected:02x?}"
            );
        }
        Ok(())
    }
}
