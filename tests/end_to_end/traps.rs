//! Under `--check-every-access`, an access through nil traps at an address in the trap table, after
//! the effects before it and before those after it, however far from nil it reaches.

use crate::build::{Checks, Setting, c_file, single};
use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use planish_corpus::{Form, FrontEnd, Machine, System, test_needing};
use std::fs;

/// The accesses whose checks must fold into them when the code is optimised and checks may fault.
const FOLDED: &[&str] = &["load", "load_field", "load_float", "store", "compare", "last_in_guard"];

/// Those that would fault here, but that nothing promises to.
const UNGUARDED: &[&str] = &["first_past_guard", "before_nil"];

pub fn tests(machine: Machine) -> Vec<Trial> {
    let front_end = FrontEnd::new(machine);
    let settings = Setting::all().filter(|setting| setting.checks != Checks::Unchecked);
    let in_assembly = Setting::checked(2, Checks::Faulting).through_assembly();
    let settings = settings.chain((machine.system == System::Linux).then_some(in_assembly));
    let test = |form, setting| {
        let name = format!("{}::traps::{form}::{setting}", machine.name);
        test_needing(name, front_end.tools(), move || check(front_end, form, setting))
    };
    settings.flat_map(|setting| Form::ALL.map(|form| test(form, setting))).collect()
}

fn check(front_end: FrontEnd, form: Form, setting: Setting) -> Result<()> {
    let (directory, accesses) = (tempfile::tempdir()?, c_file("traps/accesses.c"));
    let count = fs::read_to_string(&accesses)?.matches("\nACCESS(").count();
    let mut objects =
        setting.objects(&front_end.ir_files(&single(accesses), form)?, directory.path())?;
    objects.push(front_end.machine.object_of(&c_file("traps/driver.c"))?);
    let output = front_end.machine.link_and_run(&objects)?;

    ensure!(output.lines().count() == count, "there are {count} accesses, but:\n{output}");
    for line in output.lines() {
        let (access, outcome) = line.split_once(' ').unwrap_or_default();
        let signals: &[&str] = match setting.checks {
            Checks::Faulting if setting.level > 0 && FOLDED.contains(&access) => &["SIGSEGV"],
            Checks::Faulting if !UNGUARDED.contains(&access) => &["SIGSEGV", "SIGILL"],
            _ => &["SIGILL"],
        };
        let is_right =
            signals.iter().any(|signal| outcome == format!("{signal} code=1 progress=1"));
        ensure!(
            is_right,
            "{access} must raise one of {signals:?} with the code for nil:\n{output}"
        );
    }
    Ok(())
}
