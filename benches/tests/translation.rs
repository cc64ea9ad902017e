//! Cranelift is timed on faithful translations: its verifier and both its allocators take the five
//! plain programs, and they run as clang's builds do.

use anyhow::{Result, ensure};
use libtest_mimic::Arguments;
use planish_benches::{Backend, Contender, Effort, Patchwork, Subject, other_shared_machines};
use planish_corpus::{Form, FrontEnd, Machine, Program, Tool, test_needing};
use planish_ssa::passes::OptLevel;
use std::process::ExitCode;

fn main() -> Result<ExitCode> {
    let host = Machine::host()?;
    let others = other_shared_machines().map(|machine| (machine, Form::Optimised));
    let mut tests = Vec::new();
    for (machine, form) in Form::MEASURED.map(|form| (host, form)).into_iter().chain(others) {
        for program in Program::PLAIN {
            let name = format!("{}::{}::{form}", machine.name, program.name);
            let tools = FrontEnd::new(machine).tools().chain([Tool::LLC, Tool::OPT]);
            tests.push(test_needing(name, tools, move || check(machine, program, form)));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), tests).exit_code())
}

fn check(machine: Machine, program: Program, form: Form) -> Result<()> {
    let front_end = FrontEnd::new(machine);
    let subject = Subject::load(program, form, machine)?;
    let left_out = &subject.left_out;
    ensure!(left_out.len() * 20 < subject.function_count(), "too much is left out: {left_out:?}");

    for effort in [Effort::None, Effort::Speed] {
        Contender::new(&subject, Backend::Cranelift(effort)).run()?;
    }
    if machine.is_host() && form != Form::Raw {
        let expected = machine.link_and_run(&front_end.reference_objects(&program.sources()?)?)?;
        let patchwork = Patchwork::new(program, form)?;
        let theirs = [Effort::None, Effort::Speed].map(Backend::Cranelift);
        for backend in theirs.into_iter().chain([Backend::Planish(OptLevel::O2)]) {
            let output = machine.run(&patchwork.build(backend)?)?;
            ensure!(output == expected, "the build by {backend} differs from clang's");
        }
    }
    Ok(())
}
