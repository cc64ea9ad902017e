//! GNU ld and lld link the two halves of `tests/c/linking` without a warning or a text relocation:
//! as one executable, or as an executable and a shared library, position independent or not.

use crate::build::{Setting, c_file, check_same, clang_output};
use anyhow::{Context, Result};
use libtest_mimic::Trial;
use planish_corpus::{Form, FrontEnd, Machine, Sources, Tool, output_of, test_needing};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Linker {
    Gnu,
    Lld,
}

/// What is linked, and the flags that the C compiler is given for it.
#[derive(Clone, Copy)]
struct Layout {
    name: &'static str,
    compile_main: &'static str,
    compile_library: &'static str,
    link_main: &'static str,
    is_shared: bool,
}

#[rustfmt::skip]
const LAYOUTS: [Layout; 5] = [
    Layout { name: "pie", compile_main: "-fPIE", compile_library: "-fPIE", link_main: "-pie", is_shared: false },
    Layout { name: "fixed", compile_main: "-fno-pic", compile_library: "-fno-pic", link_main: "-no-pie", is_shared: false },
    Layout { name: "fixed_from_pic", compile_main: "-fPIC", compile_library: "-fPIC", link_main: "-no-pie", is_shared: false },
    Layout { name: "pie_and_shared", compile_main: "-fPIE", compile_library: "-fPIC", link_main: "-pie", is_shared: true },
    Layout { name: "fixed_and_shared", compile_main: "-fno-pic", compile_library: "-fPIC", link_main: "-no-pie", is_shared: true },
];

pub fn tests(machine: Machine) -> Vec<Trial> {
    let front_end = FrontEnd::new(machine);
    let mut tests = Vec::new();
    for linker in [Linker::Gnu, Linker::Lld] {
        for layout in LAYOUTS {
            let name = format!("{}::linking::{linker:?}::{}", machine.name, layout.name);
            let tools = front_end.tools().chain((linker == Linker::Lld).then_some(Tool::LLD));
            tests.push(test_needing(name.to_lowercase(), tools, move || {
                let check = |form, setting| {
                    check(front_end, linker, layout, form, setting)
                        .with_context(|| format!("{form}, {setting}"))
                };
                check(Form::Raw, Setting::unchecked(0))?;
                check(Form::Vectorised, Setting::unchecked(2))?;
                check(Form::Vectorised, Setting::unchecked(2).through_assembly())
            }));
        }
    }
    tests
}

fn check(
    front_end: FrontEnd,
    linker: Linker,
    layout: Layout,
    form: Form,
    setting: Setting,
) -> Result<()> {
    let (machine, directory) = (front_end.machine, tempfile::tempdir()?);
    let compile = |file: &Path, flag: &str| {
        let sources = Sources { files: vec![file.into()], flags: vec![flag.into()] };
        setting.objects(&front_end.ir_files(&sources, form)?, directory.path())
    };
    let linker_flags = linker.flags()?;
    let link = |inputs: &[PathBuf], kind: &str, name: &str| -> Result<PathBuf> {
        let output = directory.path().join(name);
        output_of(machine.linker(inputs, &output).args([kind, "-Wl,-z,text"]).args(&linker_flags))?;
        Ok(output)
    };

    let files = vec![c_file("linking/main.c"), c_file("linking/library.c")];
    let main = compile(&files[0], layout.compile_main)?;
    let mut library = compile(&files[1], layout.compile_library)?;
    if layout.is_shared {
        library = vec![link(&library, "-shared", "library.so")?];
    }
    let executable = link(&[main, library].concat(), layout.link_main, "program")?;

    let expected = clang_output(machine, &Sources { files, flags: Vec::new() }, &[])?;
    check_same(&expected, &output_of(&mut machine.runner(&executable))?)
}

impl Linker {
    /// What makes the C compiler use it.
    fn flags(self) -> Result<Vec<String>> {
        if self == Linker::Gnu { Ok(vec!["-fuse-ld=bfd".into()]) } else { lld_flags() }
    }
}

/// The C compiler looks for lld only under its name without a version, which lies beside clang.
pub fn lld_flags() -> Result<Vec<String>> {
    let path = output_of(Tool::CLANG.command().arg("--print-prog-name=ld.lld"))?;
    Ok(vec!["-fuse-ld=lld".into(), format!("-B{}", path.trim().trim_end_matches("ld.lld"))])
}
