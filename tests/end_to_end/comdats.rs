//! Two objects have the same comdats. A linker keeps one copy of each, and the tables of the other
//! leave nothing behind that misleads.

use crate::build::{Setting, c_file, check_same};
use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;
use planish_corpus::{Form, FrontEnd, Machine, Sources, System, Tool, output_of, test_needing};
use std::fs;
use std::path::PathBuf;

const SYMBOLIZER: Tool = Tool::new("llvm-symbolizer-19", "llvm-19");

pub fn tests(machine: Machine) -> Vec<Trial> {
    let tools = FrontEnd::new(machine).tools().chain([Tool::LLD, Tool::NM, SYMBOLIZER]);
    vec![test_needing(format!("{}::comdats", machine.name), tools, move || {
        let fastest = Setting::unchecked(2);
        let as_text = (machine.system == System::Linux).then_some(fastest.through_assembly());
        for setting in [Setting::unchecked(0), fastest].into_iter().chain(as_text) {
            check(machine, setting).context(setting)?;
        }
        Ok(())
    })]
}

fn check(machine: Machine, setting: Setting) -> Result<()> {
    let (directory, mut objects) = (tempfile::tempdir()?, Vec::new());
    let sources = Sources {
        files: ["comdats/other.cpp", "comdats/main.cpp"].map(c_file).into(),
        flags: ["-g", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"]
            .map(Into::into)
            .into(),
    };
    for input in FrontEnd::new(machine).ir_files(&sources, Form::Raw)? {
        let name = format!("{}.{}", objects.len(), if setting.is_assembly { "s" } else { "o" });
        let object = directory.path().join(name);
        output_of(setting.command(&input, &object).args((!setting.is_assembly).then_some("-g")))?;
        objects.push(object);
    }
    check_program(machine, setting, machine.link(&objects, directory.path())?)?;
    if machine.system == System::Linux {
        let (program, lld) = (directory.path().join("by_lld"), crate::linking::lld_flags()?);
        output_of(machine.linker(&objects, &program).args(lld))?;
        check_program(machine, setting, program).context("with lld")?;
    }
    Ok(())
}

fn check_program(machine: Machine, setting: Setting, program: PathBuf) -> Result<()> {
    check_same("started 1\n2 1 4 11 20\n4 2 4 21 10\nsame 1 1\n", &machine.run(&program)?)?;
    if machine.system == System::MacOs {
        return Ok(());
    }
    let bytes = fs::read(&program)?;
    let copies = bytes.windows(8).filter(|window| window == b"\x01Marker\x02").count();
    ensure!(copies == 1, "the program has {copies} copies of a datum");
    let symbols = output_of(Tool::NM.command().arg(&program))?;
    let is_inlined = !symbols.contains("_Z7doubledi");
    ensure!(
        is_inlined == (setting.level > 0),
        "only what is inlined everywhere should be left out"
    );
    if setting.is_assembly {
        return Ok(());
    }
    // GNU ld for Windows lists the symbol of a copy that it dropped as undefined.
    let defined = symbols.lines().filter(|line| !line.starts_with(' '));
    for (name, file) in
        [("main", "main.cpp"), ("_Z5otherv", "other.cpp"), ("_Z6chooseii", "shared.h")]
    {
        let line =
            defined.clone().find(|line| line.ends_with(&format!(" {name}"))).context(name)?;
        let mut symbolizer = SYMBOLIZER.command();
        let place =
            output_of(symbolizer.arg("-e").arg(&program).arg(format!("0x{}", &line[..16])))?;
        ensure!(place.contains(file), "{name} is said to be at {place}");
    }
    Ok(())
}
