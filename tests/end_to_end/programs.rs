//! The real programs print what their clang builds print, and compile to the same bytes on any
//! number of threads.

use crate::build::{
    Checks, LEVELS, Setting, check_same, clang_output, exhaustive_unless, planish_output,
};
use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use planish_corpus::{Form, FrontEnd, Machine, Program, Tool, output_of, test_needing};
use std::fs;

pub fn tests(machine: Machine) -> Vec<Trial> {
    let (usual, old) = (FrontEnd::new(machine), FrontEnd { clang: Tool::OLD_CLANG, machine });
    let mut tests = Vec::new();
    for program in Program::ALL {
        tests.push(test(program, usual, Form::Raw, Setting::unchecked(2).through_assembly()));
        for form in Form::ALL {
            if machine.is_host() {
                tests.extend(Setting::all().map(|setting| test(program, usual, form, setting)));
                tests.push(test(program, old, form, Setting::unchecked(2)));
            } else {
                tests.extend(
                    [0, 2].map(|level| test(program, usual, form, Setting::unchecked(level))),
                );
            }
        }
    }
    tests.extend(LEVELS.into_iter().filter(|_| machine.is_host()).map(|level| {
        let name = format!("{}::threads::O{level}", machine.name);
        test_needing(name, usual.tools(), move || same_bytes_on_any_threads(usual, level))
    }));
    tests
}

fn test(program: Program, front_end: FrontEnd, form: Form, setting: Setting) -> Trial {
    let FrontEnd { clang, machine } = front_end;
    let name = format!(
        "{}::programs::{}::{}::{form}::{setting}",
        machine.name, program.name, clang.program
    );
    // Between them, these take in each form, each level and each kind of check.
    let is_sampled = matches!(
        (form, setting.level, setting.checks),
        (Form::Raw, 2, Checks::Faulting)
            | (Form::Raw, 0, Checks::Unchecked)
            | (Form::Vectorised, 1, Checks::Explicit)
            | (Form::Vectorised, 2, Checks::Unchecked)
    );
    // Under an emulator, which is slow, the default run has one program for each machine.
    let is_sampled = match machine.is_host() {
        true => is_sampled,
        false => {
            program.name == Program::LUA.name && (form, setting.level) == (Form::Vectorised, 2)
        }
    };
    let test = test_needing(name, front_end.tools(), move || {
        let sources = program.sources()?;
        let actual = planish_output(front_end, form, setting, &sources, &[])?;
        // The programs print the same on every machine.
        check_same(&clang_output(Machine::host()?, &sources, &[])?, &actual)
    });
    exhaustive_unless(is_sampled && clang == Tool::CLANG, test)
}

fn same_bytes_on_any_threads(front_end: FrontEnd, level: u8) -> Result<()> {
    let directory = tempfile::tempdir()?;
    let object = directory.path().join("output.o");
    let setting = Setting::checked(level, Checks::Faulting);
    for input in front_end.ir_files(&Program::LUA.sources()?, Form::Raw)? {
        let bytes_on = |threads| -> Result<Vec<u8>> {
            output_of(setting.command(&input, &object).args(["-j", threads]))?;
            Ok(fs::read(&object)?)
        };
        let alone = bytes_on("1")?;
        for threads in ["2", "7"] {
            ensure!(bytes_on(threads)? == alone, "-j {threads} changes {}", input.display());
        }
    }
    Ok(())
}
