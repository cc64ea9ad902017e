//! What is particular to Windows: the rules for frames, and DLLs with either runtime's linker.

use crate::build::{Setting, c_file, check_same, planish_output, single};
use anyhow::Result;
use libtest_mimic::Trial;
use planish_corpus::{Form, FrontEnd, Machine, Tool, output_of, test_needing};
use std::path::{Path, PathBuf};

const MINGW: Machine = Machine::WINDOWS;

pub fn tests() -> Vec<Trial> {
    let name = |test: &str| format!("{}::{test}", MINGW.name);
    let tools = || FrontEnd::new(MINGW).tools();
    vec![
        test_needing(name("stepping::O0"), tools(), || stepping(Form::Raw, 0)),
        test_needing(name("stepping::O2"), tools(), || stepping(Form::Vectorised, 2)),
        test_needing(name("dll::mingw"), tools(), || dll(MINGW, link_with_gcc)),
        test_needing(name("dll::msvc"), tools().chain([Tool::LLD_LINK]), || {
            dll(Machine::MSVC, link_with_lld)
        }),
    ]
}

fn stepping(form: Form, level: u8) -> Result<()> {
    let (front_end, setting) = (FrontEnd::new(MINGW), Setting::unchecked(level));
    let frames = single(c_file("windows/frames.c"));
    let driver = MINGW.object_of(&c_file("windows/driver.c"))?;
    check_same("done\n", &planish_output(front_end, form, setting, &frames, &[driver])?)
}

/// Makes `library.dll` of one object and `program.exe` of the other, in a directory.
type Link = fn(library: &Path, program: &Path, directory: &Path) -> Result<()>;

fn dll(machine: Machine, link: Link) -> Result<()> {
    let directory = tempfile::tempdir()?;
    let compile = |name| -> Result<PathBuf> {
        let inputs = FrontEnd::new(machine).ir_files(&single(c_file(name)), Form::Vectorised)?;
        Ok(Setting::unchecked(2).objects(&inputs, directory.path())?.remove(0))
    };
    link(&compile("windows/library.c")?, &compile("windows/program.c")?, directory.path())?;
    check_same("111 3.5 -6 30 1\n", &machine.run(&directory.path().join("program.exe"))?)
}

fn link_with_gcc(library: &Path, program: &Path, directory: &Path) -> Result<()> {
    let dll = directory.join("library.dll");
    output_of(MINGW.linker(&[library.into()], &dll).arg("-shared"))?;
    MINGW.link(&[program.into(), dll], directory).map(drop)
}

/// Without Microsoft's libraries there is no start-up code, and the C library is `msvcrt.dll`.
fn link_with_lld(library: &Path, program: &Path, directory: &Path) -> Result<()> {
    let imports = output_of(MINGW.cc().command().arg("-print-file-name=libmsvcrt.a"))?;
    let link = |object: &Path, flags: &[&str]| {
        let mut lld = Tool::LLD_LINK.command();
        output_of(lld.current_dir(directory).args(["-wx", "-nodefaultlib"]).arg(object).args(flags))
    };
    link(library, &["-dll", "-noentry", "-out:library.dll"])?;
    link(program, &["library.lib", imports.trim(), "-entry:main", "-out:program.exe"]).map(drop)
}
