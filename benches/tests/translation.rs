//! Cranelift is timed on faithful translations: its verifier and both its allocators take all five
//! programs, and those that need no function that is left out run as clang's builds do.

use anyhow::{Result, ensure};
use libtest_mimic::Arguments;
use planish_benches::{Backend, Contender, Effort, Subject};
use planish_corpus::{Form, FrontEnd, Machine, Program, output_of, test_needing};
use std::fs;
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
        let (objects, _) = Contender::new(&subject, Backend::Cranelift(effort)).run()?;
        if !matches!(program.name, "bzip2" | "lz4") {
            continue;
        }
        // The workload prints through variadic calls, so it stays clang's. It is the last file.
        let (directory, reference) =
            (tempfile::tempdir()?, front_end.reference_objects(&program.sources()?)?);
        let mut files = reference.clone();
        for (index, object) in objects[..objects.len() - 1].iter().enumerate() {
            files[index] = directory.path().join(format!("{index}.o"));
            fs::write(&files[index], object)?;
        }
        // Cranelift's unwind tables hold absolute addresses, and tables of messages are left out.
        let flags = ["-no-pie", "-Wl,--unresolved-symbols=ignore-all"];
        let executable = directory.path().join("program");
        output_of(machine.linker(&files, &executable).args(flags))?;
        let is_same =
            output_of(&mut machine.runner(&executable))? == machine.link_and_run(&reference)?;
        ensure!(is_same, "at {effort:?}, the output differs from clang's");
    }
    Ok(())
}
