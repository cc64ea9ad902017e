//! Programs count their lines rightly at each level, and `genhtml` takes the result.

use crate::build::{LEVELS, Setting, check_same, clang_output};
use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use planish_corpus::{
    Form, FrontEnd, Machine, Program, Sources, System, Tool, output_of, test_needing,
};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const GENHTML: Tool = Tool::new("genhtml", "lcov");

pub fn tests(machine: Machine) -> Vec<Trial> {
    let (name, tools) = (
        |test| format!("{}::coverage::{test}", machine.name),
        || FrontEnd::new(machine).tools().chain([GENHTML]),
    );
    let mut tests = Vec::new();
    if machine.system != System::Linux {
        tests.push(test_needing(name("links"), tools(), move || {
            build(machine, &counted(machine)?, 2, tempfile::tempdir()?.path()).map(drop)
        }));
        return tests;
    }
    tests.push(test_needing(name("lines"), tools(), move || {
        LEVELS.into_iter().try_for_each(|level| lines(machine, level))
    }));
    if machine.is_host() {
        tests.push(test_needing(name("sqlite"), tools(), move || sqlite(machine)));
        tests.push(test_needing(name("tarn"), tools(), move || tarn(machine)));
    }
    tests
}

fn counted(machine: Machine) -> Result<Vec<PathBuf>> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/end_to_end/counted.c");
    FrontEnd::new(machine)
        .ir_files(&Sources { files: vec![file], flags: vec!["-g".into()] }, Form::Raw)
}

fn build(machine: Machine, inputs: &[PathBuf], level: u8, directory: &Path) -> Result<PathBuf> {
    let compile = |(input, number): (&PathBuf, u32)| {
        let object = directory.join(format!("{number}.o"));
        output_of(Setting::unchecked(level).command(input, &object).arg("--cover")).map(|_| object)
    };
    machine.link(&inputs.iter().zip(0..).map(compile).collect::<Result<Vec<_>>>()?, directory)
}

/// What a program prints, and its counts in lcov's format.
fn run(machine: Machine, inputs: &[PathBuf], level: u8) -> Result<(String, String)> {
    let directory = tempfile::tempdir()?;
    let [counts, report, pages] =
        ["counts", "report", "pages"].map(|name| directory.path().join(name));
    let program = build(machine, inputs, level, directory.path())?;
    let printed = output_of(machine.runner(&program).env("PLANISH_COUNTS", &counts))?;
    output_of(
        Command::new(env!("CARGO_BIN_EXE_planish")).arg("cover").arg(counts).arg("-o").arg(&report),
    )?;
    let summary = output_of(GENHTML.command().arg(&report).arg("-o").arg(pages))?;
    ensure!(summary.contains("Overall coverage rate"), "{summary}");
    Ok((printed, fs::read_to_string(report)?))
}

fn require(report: &str, row: &str) -> Result<()> {
    ensure!(report.lines().any(|line| line == row), "{row} is not in\n{report:.3000}");
    Ok(())
}

fn lines(machine: Machine, level: u8) -> Result<()> {
    let (_, report) = run(machine, &counted(machine)?, level)?;
    let lines = include_str!("counted.c").lines().zip(1..);
    let expected =
        lines.filter_map(|(text, line)| Some(format!("DA:{line},{}", text.split_once("// ")?.1)));
    expected
        .chain(["FNDA:5,square", "FNDA:0,unused"].map(String::from))
        .try_for_each(|row| require(&report, &row))
}

fn sqlite(machine: Machine) -> Result<()> {
    let mut sources = Program::SQLITE.sources()?;
    let expected = clang_output(machine, &sources, &[])?;
    sources.flags.push("-g".into());
    let (printed, report) =
        run(machine, &FrontEnd::new(machine).ir_files(&sources, Form::Raw)?, 2)?;
    check_same(&expected, &printed)?;
    ["FNDA:1,main", "FNDA:1,openDatabase", "FNDA:0,sqlite3_blob_open"]
        .iter()
        .try_for_each(|row| require(&report, row))
}

fn tarn(machine: Machine) -> Result<()> {
    let directory = tempfile::tempdir()?;
    let (_, report) = run(machine, &[crate::tarn::stored("hash_map", directory.path())?], 2)?;
    ["FNDA:1,tarn..main", "FNDA:4,tarn.Map.get"].iter().try_for_each(|row| require(&report, row))
}
