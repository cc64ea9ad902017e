//! Runs functions that are longer than each branch can reach, and frames that are larger than each
//! offset can span, and compares them with the interpreter.

mod branches;
mod frames;

use anyhow::{Result, bail, ensure};
use libtest_mimic::Arguments;
use planish::{OptLevel, Options, Target};
use planish_corpus::{Machine, Tool, test_needing};
use planish_ssa::interpret::{Cause, Interpreter, Streams};
use planish_ssa::{Module, text};
use std::path::Path;
use std::process::ExitCode;
use std::{fs, io};

/// A function that takes a record of four words: a key, its result, and two for its own use.
struct Case {
    name: String,
    /// It and its helpers, in the text form.
    source: String,
    /// It is called with each key below this.
    keys: u64,
}

#[derive(Clone, Copy)]
struct Build {
    machine: Machine,
    level: OptLevel,
}

fn main() -> Result<ExitCode> {
    let mut trials = Vec::new();
    for &machine in Machine::ALL {
        for level in [OptLevel::O0, OptLevel::O2] {
            let build = Build { machine, level };
            let name = |test: String| format!("{}::{test}::{level:?}", machine.name);
            for range in branches::ranges(build) {
                let test = move || branches::test(build, range);
                let name = name(format!("branches_past_{range}"));
                trials.push(test_needing(name, machine.tools().chain([Tool::OBJDUMP]), test));
            }
            let test = move || build.check(&frames::cases()).map(drop);
            trials.push(test_needing(name("frames".into()), machine.tools(), test));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn module_of(cases: &[Case]) -> Result<Module> {
    let rows: String =
        cases.iter().map(|case| format!("@{}, {}:i64, ", case.name, case.keys)).collect();
    let functions: String = cases.iter().map(|case| &*case.source).collect();
    let source = format!("data @table [align 8] = {rows} zeros 16\n{functions}");
    Ok(text::parse(&source).map_err(|error| error.locate("the module", &source))?)
}

impl Build {
    fn compile(self, module: &Module) -> Result<Vec<u8>> {
        let options = Options::new(Target::parse(self.machine.triple)?).level(self.level);
        Ok(planish_codegen::compile(
            module,
            &planish_codegen::with_checked_allocation(options.threads(1)),
        )?)
    }

    /// Compares the cases' native code with the interpreter, and yields its object file.
    fn check(self, cases: &[Case]) -> Result<Vec<u8>> {
        let (module, directory) = (module_of(cases)?, tempfile::tempdir()?);
        let (object, file) = (self.compile(&module)?, directory.path().join("cases.o"));
        fs::write(&file, &object)?;
        let driver = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ranges/driver.c");
        let printed = self.machine.link_and_run(&[self.machine.object_of(&driver)?, file])?;

        let streams =
            Streams { input: &mut io::empty(), output: &mut io::sink(), error: &mut io::sink() };
        let (mut interpreter, mut lines) = (Interpreter::new(&module, streams)?, printed.lines());
        for Case { name, keys, .. } in cases {
            for key in 0..*keys {
                let mut record = [key, 0, 0, 0].map(u64::to_le_bytes);
                let function = module.find(name).expect("the case defines it");
                let outcome = interpreter.call_on(function, record.as_flattened_mut());
                let result = u64::from_le_bytes(record[1]);
                let expected = match outcome {
                    Ok(()) => format!("{result:x}"),
                    Err(fault) if matches!(fault.cause(), Cause::Trap(_)) => {
                        format!("trap after {result:x}")
                    }
                    Err(fault) => bail!(fault),
                };
                let found = lines.next().unwrap_or("nothing");
                ensure!(
                    found == expected,
                    "@{name} with the key {key} gives {found}, not {expected}"
                );
            }
        }
        Ok(object)
    }
}
