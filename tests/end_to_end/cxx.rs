//! Each `tests/cxx/NAME.cpp` is a C++ program, which runs on GCC's libstdc++. If there is a
//! `NAME.peer.cpp`, GCC builds it and it is linked in.

use crate::build::{Setting, check_same, clang_output, exhaustive_unless, planish_output};
use anyhow::Result;
use libtest_mimic::Trial;
use planish_corpus::{Form, FrontEnd, Machine, Sources, files_in, test_needing};
use std::path::{Path, PathBuf};

pub fn tests(machine: Machine) -> Result<Vec<Trial>> {
    let mut files = files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cxx"), "cpp")?;
    files.retain(|file| file.file_stem() == file.file_prefix());
    let [plain, quick, best] = [0, 1, 2].map(Setting::unchecked);
    let cases = [
        (Form::Raw, plain, false),
        (Form::Raw, quick, false),
        (Form::Raw, best, true),
        (Form::Vectorised, plain, false),
        (Form::Vectorised, quick.through_assembly(), true),
        (Form::Vectorised, best, false),
    ];
    let test = |file: &PathBuf, (form, setting, is_default)| {
        let (stem, file) = (file.file_stem().unwrap_or_default().display(), file.clone());
        let name = format!("{}::cxx::{stem}::{form}::{setting}", machine.name);
        let tools = FrontEnd::new(machine).tools().chain([machine.cxx()]);
        exhaustive_unless(
            is_default,
            test_needing(name, tools, move || check(&file, machine, form, setting)),
        )
    };
    Ok(files.iter().flat_map(|file| cases.map(|case| test(file, case))).collect())
}

fn check(file: &Path, machine: Machine, form: Form, setting: Setting) -> Result<()> {
    // C++17 has dropped exception specifications.
    let standard = if file.ends_with("specifications.cpp") { "-std=c++14" } else { "-std=c++17" };
    let sources = Sources { files: vec![file.into()], flags: vec![standard.into()] };
    let peer = file.with_extension("peer.cpp");
    let linked = |machine: Machine| -> Result<Vec<_>> {
        let peer = peer.exists().then(|| machine.object_of(&peer)).transpose()?;
        Ok(peer.into_iter().chain(["-lstdc++".into()]).collect())
    };
    let expected = clang_output(Machine::host()?, &sources, &linked(Machine::host()?)?)?;
    let front_end = FrontEnd::new(machine);
    check_same(&expected, &planish_output(front_end, form, setting, &sources, &linked(machine)?)?)
}
