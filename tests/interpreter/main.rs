//! C programs print the same in the interpreter as clang's builds of them do.

use anyhow::{Result, ensure};
use libtest_mimic::Arguments;
use planish_corpus::{Form, FrontEnd, Machine, Sources, output_of, test_needing};
use std::path::Path;
use std::process::{Command, ExitCode};

/// The test of the library, and the quick ones among those that need nothing more.
const PROGRAMS: [&str; 5] =
    ["interpreter/library", "c/bit_fields", "c/jumps", "c/memory", "c/switches"];

fn main() -> ExitCode {
    // The interpreter's `va_list` is that of x86-64.
    let machines = Machine::ALL.iter().filter(|machine| machine.name == "x86_64");
    let mut trials = Vec::new();
    for front_end in machines.map(|&machine| FrontEnd::new(machine)) {
        trials.extend(
            PROGRAMS
                .map(|name| test_needing(name, front_end.tools(), move || test(front_end, name))),
        );
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn test(front_end: FrontEnd, name: &str) -> Result<()> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/{name}.c"));
    let sources = Sources { files: vec![file], flags: Vec::new() };
    let objects = front_end.reference_objects(&sources)?;
    let expected = front_end.machine.link_and_run(&objects)?;
    for form in Form::ALL {
        let mut planish = Command::new(env!("CARGO_BIN_EXE_planish"));
        planish.args(["run", "--interpret"]).args(front_end.ir_files(&sources, form)?);
        let found = output_of(&mut planish)?;
        let difference =
            similar::TextDiff::from_lines(&expected, &found).unified_diff().to_string();
        ensure!(found == expected, "the {form} form prints something else:\n{difference}");
    }
    Ok(())
}
