//! Cranelift is timed on faithful translations: its verifier and both its allocators take all five
//! programs, and they run as clang's builds do.

use anyhow::{Result, ensure};
use libtest_mimic::Arguments;
use planish_benches::{Backend, Contender, Effort, Patchwork, Subject};
use planish_corpus::{Form, FrontEnd, Machine, Program, test_needing};
use std::process::ExitCode;

fn main() -> Result<ExitCode> {
    let front_end = FrontEnd::new(Machine::host()?);
    let test = |program: Program, form| {
        let name = format!("{}::{form}", program.name);
        test_needing(name, front_end.tools(), move || check(front_end, program, form))
    };
    let tests =
        Program::ALL.into_iter().flat_map(|program| Form::ALL.map(|form| test(program, form)));
    Ok(libtest_mimic::run(&Arguments::from_args(), tests.collect()).exit_code())
}

fn check(front_end: FrontEnd, program: Program, form: Form) -> Result<()> {
    let machine = front_end.machine;
    let subject = Subject::load(program, form, machine)?;
    let left_out = &subject.left_out;
    ensure!(left_out.len() * 20 < subject.function_count(), "too much is left out: {left_out:?}");

    for effort in [Effort::None, Effort::Speed] {
        Contender::new(&subject, Backend::Cranelift(effort)).run()?;
    }
    if form == Form::Optimised {
        let directory = tempfile::tempdir()?;
        let expected = machine.link_and_run(&front_end.reference_objects(&program.sources()?)?)?;
        let Patchwork { planish, cranelift, .. } =
            Patchwork::build(program, Effort::Speed, directory.path())?;
        for executable in [planish, cranelift] {
            ensure!(
                machine.run(&executable)? == expected,
                "{} differs from clang's",
                executable.display()
            );
        }
    }
    Ok(())
}
