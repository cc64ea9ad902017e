//! Runs every file under `tests/filetests` through the `planish` command, as the comments in it
//! direct. `tests/filetests/README.md` describes those.

mod calls;
mod case;
mod checks;
mod command;
mod engine;
mod marks;
mod record;

use anyhow::{Context, Result, bail, ensure};
use case::Case;
use command::Scratch;
use engine::Engine;
use libtest_mimic::{Arguments, Trial};
use planish_corpus::{output_of, test_needing};
use std::fs;
use std::path::Path;
use std::process::ExitCode;

fn main() -> Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/filetests");
    let mut trials = Vec::new();
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "pir" || extension == "ll") {
            let name = path.strip_prefix(&root)?.display().to_string();
            trials.extend(trials_of(&name, &path).with_context(|| format!("in {name}"))?);
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn trials_of(name: &str, path: &Path) -> Result<Vec<Trial>> {
    let cases = case::read(path)?;
    let tools: Vec<_> = cases.iter().flat_map(|case| &case.runs).flat_map(|r| r.tools()).collect();
    let mut trials = Vec::new();
    if cases.iter().any(Case::has_behaviour) {
        for (place, tools, engines) in Engine::groups() {
            let (name, cases) = (format!("{name}::{place}"), cases.clone());
            trials.push(test_needing(name, tools, move || test_behaviour(&cases, &engines)));
        }
    }
    if cases.iter().any(|case| !case.runs.is_empty()) {
        let path = path.to_owned();
        trials.push(test_needing(name, tools, move || test_file(&path, &cases)));
    }
    Ok(trials)
}

/// Checks every case, and then compares the file with what it would be if it were recorded now.
fn test_file(path: &Path, cases: &[Case]) -> Result<()> {
    let mut recorded = String::new();
    for case in cases {
        recorded += &test_case(case).with_context(|| case.name())?;
    }
    let stored = fs::read_to_string(path)?;
    if stored.lines().eq(recorded.lines()) {
        return Ok(());
    }
    if std::env::var_os("PLANISH_BLESS").is_some_and(|value| value == "1") {
        return Ok(fs::write(path, recorded)?);
    }
    let difference = difference(&stored, &recorded);
    bail!("the output has changed; if it is right, record it with PLANISH_BLESS=1\n{difference}")
}

/// Checks one case, and gives its text with the present output recorded in it.
fn test_case(case: &Case) -> Result<String> {
    let scratch = Scratch::new()?;
    let input = scratch.write(&case.file_name, &case.source)?;
    let mut recorded = None;
    for run in &case.runs {
        let output = scratch.output_of(run, &input)?;
        checks::check(&case.checks, &output)
            .with_context(|| format!("in this output:\n{output}"))?;
        marks::check(&case.marks, &case.file_name, &output)
            .with_context(|| format!("in this output:\n{output}"))?;
        if output.starts_with("version ") {
            let result = scratch.write("result.pir", &output)?;
            calls::check(&case.calls, &scratch, &result, &[Engine::Interpreter])
                .with_context(|| format!("in this output:\n{output}"))?;
        }
        if case.is_recorded {
            let text = record::record(case, &output);
            ensure!(*recorded.get_or_insert(text.clone()) == text, "the RUN lines disagree");
        }
    }
    Ok(recorded.unwrap_or_else(|| case.source.clone()))
}

/// Makes the calls of each case, and runs its `@main`, in each of these ways.
fn test_behaviour(cases: &[Case], engines: &[Engine]) -> Result<()> {
    let test = |case: &Case| {
        let scratch = Scratch::new()?;
        let input = scratch.write(&case.file_name, &case.source)?;
        for run in case.runs.iter().filter(|run| run.runs_main()) {
            let expected = scratch.output_of(run, &input)?;
            for engine in engines {
                let program = engine.build(&scratch, &input)?;
                let found = output_of(program.command().args(run.program_arguments()))?;
                ensure!(found == expected, "{engine} prints\n{}", difference(&expected, &found));
            }
        }
        calls::check(&case.calls, &scratch, &input, engines)
    };
    cases.iter().try_for_each(|case| test(case).with_context(|| case.name()))
}

fn difference(old: &str, new: &str) -> String {
    similar::TextDiff::from_lines(old, new).unified_diff().to_string()
}
