//! C programs go through clang, the `planish` command and a linker, and must then behave as clang's
//! own builds do.
//!
//! A test is skipped if a tool that it needs is missing. Those of the kind `[exhaustive]` are slow,
//! and run only under `cargo test --test end_to_end -- --include-ignored`.

mod build;
mod comdats;
mod compiler;
mod constructs;
mod coverage;
mod cxx;
mod debugging;
mod gdb;
mod linking;
mod loading;
mod names;
mod page;
mod programs;
mod readme;
mod rotates;
mod rust;
mod stepping;
mod stored;
mod systems;
mod tarn;
mod traps;

use libtest_mimic::Arguments;
use planish_corpus::Machine;
use std::process::ExitCode;

fn main() -> anyhow::Result<ExitCode> {
    let mut tests = readme::tests();
    tests.extend(page::tests());
    tests.extend(stored::tests());
    tests.extend(tarn::other_systems());
    for &machine in Machine::ALL {
        tests.extend(constructs::tests(machine)?);
        tests.extend(coverage::tests(machine));
        tests.extend(cxx::tests(machine)?);
        tests.extend(rotates::tests(machine));
        tests.extend(traps::tests(machine));
        tests.extend(tarn::tests(machine));
        tests.extend(names::tests(machine));
        tests.extend(stepping::tests(machine));
        tests.extend(debugging::tests(machine));
        tests.extend(linking::tests(machine));
        tests.extend(loading::tests(machine));
        tests.extend(comdats::tests(machine));
        tests.extend(compiler::tests(machine));
        tests.extend(rust::tests(machine)?);
        tests.extend(programs::tests(machine));
    }
    for &machine in Machine::OTHERS {
        tests.extend(systems::tests(machine)?);
        tests.extend(coverage::tests(machine));
        tests.extend(comdats::tests(machine));
        tests.extend(traps::tests(machine));
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), tests).exit_code())
}
