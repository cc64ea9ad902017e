//! Each `tests/c/NAME.c` is a program about one part of C. If there is a `NAME.peer.c`, the system's
//! compiler builds it and it is linked in. Those in `tests/c/MACHINE/` are for that machine alone.

use crate::build::{Checks, Setting, c_file, check_same, exhaustive_unless, single};
use crate::build::{clang_output, planish_output};
use anyhow::Result;
use libtest_mimic::Trial;
use planish_corpus::{Form, FrontEnd, Machine, Tool, files_in, test_needing};
use std::path::{Path, PathBuf};

/// The programs, without their peers.
pub fn programs() -> Result<Vec<PathBuf>> {
    let mut files = files_in(&c_file(""), "c")?;
    files.retain(|file| file.file_stem() == file.file_prefix());
    Ok(files)
}

pub fn tests(machine: Machine) -> Result<Vec<Trial>> {
    let mut tests = Vec::new();
    let folder = c_file(machine.name);
    let own = if folder.exists() { files_in(&folder, "c")? } else { Vec::new() };
    for file in &[programs()?, own].concat() {
        for form in Form::ALL {
            let (usual, old) =
                (FrontEnd::new(machine), FrontEnd { clang: Tool::OLD_CLANG, machine });
            let (fastest, mut cases) = (Setting::unchecked(2), vec![]);
            if machine.is_host() {
                cases.extend(Setting::all().flat_map(|setting| [(usual, setting), (old, setting)]));
            } else {
                cases.extend(
                    [Setting::unchecked(0), fastest, Setting::checked(1, Checks::Faulting)]
                        .map(|setting| (usual, setting)),
                );
            }
            if form == Form::Vectorised {
                cases.push((usual, fastest.through_assembly()));
                cases.extend(
                    machine.richest_cpu.map(|cpu| (usual, Setting { cpu: Some(cpu), ..fastest })),
                );
            }
            tests.extend(
                cases
                    .into_iter()
                    .map(|(front_end, setting)| test(file.clone(), front_end, form, setting)),
            );
        }
    }
    Ok(tests)
}

fn test(file: PathBuf, front_end: FrontEnd, form: Form, setting: Setting) -> Trial {
    let FrontEnd { clang, machine } = front_end;
    let stem = file.file_stem().unwrap_or_default().display();
    let name =
        format!("{}::constructs::{stem}::{}::{form}::{setting}", machine.name, clang.program);
    let is_default = match setting.checks {
        Checks::Unchecked if !machine.is_host() => (form == Form::Raw) == (setting.level == 0),
        Checks::Unchecked => clang == Tool::CLANG || setting.level == 2,
        Checks::Explicit | Checks::Faulting => false,
    };
    let test =
        test_needing(name, front_end.tools(), move || check(&file, front_end, form, setting));
    exhaustive_unless(is_default, test)
}

fn check(file: &Path, front_end: FrontEnd, form: Form, setting: Setting) -> Result<()> {
    let (machine, sources, peer) =
        (front_end.machine, single(file.into()), file.with_extension("peer.c"));
    let peers = |machine: Machine| -> Result<Vec<_>> {
        Ok(Vec::from_iter(peer.exists().then(|| machine.object_of(&peer)).transpose()?))
    };
    // The programs print the same on every machine, so clang's build for this one judges them all.
    // But on x86-64 clang's own code breaks the ABI when an `__int128` finds one register left, so
    // the calls are judged by the compiler that they must agree with. So are `long double`, which
    // varies, and what is written for one machine.
    let by_gcc = ["calls.c", "long_double.c", "assembly.c", "neon.c"];
    let expected = match by_gcc.iter().any(|name| file.ends_with(name)) {
        true => {
            machine.link_and_run(&[vec![machine.object_of(file)?], peers(machine)?].concat())?
        }
        false => clang_output(Machine::host()?, &sources, &peers(Machine::host()?)?)?,
    };
    check_same(&expected, &planish_output(front_end, form, setting, &sources, &peers(machine)?)?)
}
