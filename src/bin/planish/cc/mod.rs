//! `planish cc`: a C and C++ compiler's command line, with Planish as the back end.
//!
//! No option is parsed here. Clang's driver turns the line into a [`Plan`] of jobs, with every name of an
//! output or a dependency file settled. A job that would generate code becomes a [`Compilation`], and
//! the others, such as the assembler and the linker, run as they are.

mod compilation;
mod plan;
mod settings;

use crate::failure::Failure;
use compilation::Compilation;
use plan::{Job, Plan};
use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus};
use std::{env, fs};
use tempfile::TempDir;

/// The one option that is ours: LLVM's optimiser runs before Planish's.
const LLVM_PASSES: &str = "-fllvm-passes";
/// The versions of clang whose IR the reader knows.
const VERSIONS: std::ops::RangeInclusive<u32> = 14..=22;

/// Which of a compiler's two names it is called by.
#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    /// `.c` files are C++ too, and its library is linked.
    Cxx,
}

pub fn cc(language: Language, words: Vec<OsString>) -> Result<ExitCode, Failure> {
    let mode = (language == Language::Cxx).then(|| "--driver-mode=g++".into());
    let (ours, mut words): (Vec<_>, Vec<_>) =
        mode.into_iter().chain(words).partition(|word| word == LLVM_PASSES);
    let (clang, scratch) = (find_clang()?, scratch_directory()?);

    let mut plan = Plan::of(&clang, &words, scratch.path())?;
    // With link-time optimisation, the linker would have LLVM generate the code.
    if plan.jobs.iter().any(Job::defers_to_linker) {
        words.push("-fno-lto".into());
        plan = Plan::of(&clang, &words, scratch.path())?;
    }
    let generates_code = plan.jobs.iter().any(|job| job.product().is_some());
    if !generates_code || words.iter().any(|word| word == "-###") {
        let status = status_of(Command::new(clang).args(&words))?;
        return Ok(ExitCode::from(status.code().map_or(1, |code| code as u8)));
    }
    _ = io::stderr().write_all(plan.remarks());
    if plan.is_refused {
        return Err(Failure::told());
    }
    Ok(run_all(&plan.jobs, |job| match job.product() {
        Some(product) => {
            let (scratch, wants_llvm_passes) = (scratch.path(), !ours.is_empty());
            Compilation { job, product, scratch, wants_llvm_passes }.run()
        }
        None => run_unchanged(job),
    }))
}

/// As in any compiler, a failure stops only the jobs that needed its output, and leaves no stale one.
fn run_all(jobs: &[Job], run: impl Fn(&Job) -> Result<(), Failure>) -> ExitCode {
    let (mut missing, mut status) = (HashSet::<&OsStr>::new(), ExitCode::SUCCESS);
    for job in jobs {
        let file = job.output().filter(|&path| path != "-");
        if !job.arguments.iter().any(|word| missing.contains(&**word)) {
            let Err(failure) = run(job) else { continue };
            status = failure.report();
            if let Some(stale) = file
                && fs::metadata(stale).is_ok_and(|metadata| metadata.is_file())
            {
                _ = fs::remove_file(stale);
            }
        }
        missing.extend(file);
    }
    status
}

fn run_unchanged(job: &Job) -> Result<(), Failure> {
    run(Command::new(&job.program).args(&job.arguments))
}

/// Runs a tool that explains its own failures, unless it is killed.
fn run(command: &mut Command) -> Result<(), Failure> {
    let status = status_of(command)?;
    match status.code() {
        Some(0) => Ok(()),
        Some(_) => Err(Failure::told()),
        None => Err(Failure::in_file(command.get_program().display(), status)),
    }
}

fn status_of(command: &mut Command) -> Result<ExitStatus, Failure> {
    command.status().map_err(|error| cannot_run(command.get_program(), error))
}

fn cannot_run(program: &OsStr, error: io::Error) -> Failure {
    Failure::in_file(program.display(), format_args!("cannot run: {error}"))
}

fn find_clang() -> Result<PathBuf, Failure> {
    if let Some(named) = env::var_os("PLANISH_CLANG").filter(|name| !name.is_empty()) {
        return Ok(named.into());
    }
    let versioned = VERSIONS.rev().map(|version| format!("clang-{version}"));
    let mut names = ["clang".into()].into_iter().chain(versioned);
    names.find_map(|name| which::which(name).ok()).ok_or_else(|| {
        let cause = "there is no clang on the PATH: install it, or name it in PLANISH_CLANG";
        Failure::in_file("planish cc", cause)
    })
}

/// A directory for what passes between jobs, which goes even if the build is interrupted.
fn scratch_directory() -> Result<TempDir, Failure> {
    const INTERRUPTED: i32 = 130;
    let directory = TempDir::with_prefix("planish-").map_err(|error| {
        Failure::in_file(env::temp_dir().display(), format_args!("cannot write: {error}"))
    })?;
    let path = directory.path().to_owned();
    // This fails if a signal is being ignored, as under `nohup`, and it should then stay so.
    _ = ctrlc::try_set_handler(move || {
        _ = fs::remove_dir_all(&path);
        std::process::exit(INTERRUPTED);
    });
    Ok(directory)
}
