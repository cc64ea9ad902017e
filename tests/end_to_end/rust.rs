//! Rust programs whose LLVM IR goes through Planish print what rustc's own builds print. Each
//! `tests/rust/NAME.rs` is one, and `tests/rust/crates` is one with all its dependencies.

use crate::build::{Setting, check_same, exhaustive_unless};
use anyhow::{Context, Result};
use libtest_mimic::Trial;
use planish_corpus::{Machine, Tool, files_in, output_of, target_directory, test_needing};
use std::path::{Path, PathBuf};
use std::process::Command;

const RUSTC: Tool = Tool::new("rustc", "rustc");
/// One file of IR for each crate, which leaves the allocator to the toolchain's shared `libstd`.
const FLAGS: [&str; 3] = ["--emit=llvm-ir,link", "-Cprefer-dynamic", "-Ccodegen-units=1"];

/// What rustc is asked for, and the level that Planish then works at.
#[derive(Clone, Copy)]
struct Profile {
    name: &'static str,
    flags: &'static [&'static str],
    level: u8,
}

const PROFILES: [Profile; 4] = [
    Profile { name: "debug", flags: &["-g", "-Copt-level=0"], level: 0 },
    Profile { name: "release", flags: &["-Cdebuginfo=0", "-Copt-level=3"], level: 2 },
    Profile { name: "debug_optimised", flags: &["-g", "-Copt-level=0"], level: 2 },
    Profile { name: "release_described", flags: &["-g", "-Copt-level=3"], level: 1 },
];

fn sources() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rust")
}

pub fn tests(machine: Machine) -> Result<Vec<Trial>> {
    let mut tests = Vec::new();
    for (index, profile) in PROFILES.into_iter().enumerate().filter(|_| machine.is_host()) {
        let name = |program: &str| format!("{}::rust::{program}::{}", machine.name, profile.name);
        let tools = || machine.tools().chain([RUSTC]);
        for file in files_in(&sources(), "rs")? {
            let name = name(&file.file_stem().unwrap_or_default().to_string_lossy());
            let test = test_needing(name, tools(), move || single_file(machine, &file, profile));
            tests.push(exhaustive_unless(index < 2, test));
        }
        let test = test_needing(name("crates"), tools(), move || crates(machine, profile));
        tests.push(exhaustive_unless(false, test));
    }
    Ok(tests)
}

fn single_file(machine: Machine, file: &Path, profile: Profile) -> Result<()> {
    let directory = tempfile::tempdir()?;
    let mut rustc = RUSTC.command();
    rustc.args(["--edition=2024", "--crate-name=reference"]).args(FLAGS).args(profile.flags);
    output_of(rustc.arg(file).arg("--out-dir").arg(directory.path()))?;
    let [reference, ir] = ["reference", "reference.ll"].map(|name| directory.path().join(name));
    compare(machine, &reference, &[ir], profile)
}

fn crates(machine: Machine, profile: Profile) -> Result<()> {
    // Cargo leaves the files of earlier versions behind, so it starts from nothing.
    let directory = tempfile::tempdir_in(target_directory()?)?;
    // With a target named, the flags do not apply to build scripts.
    let host = printed("host-tuple")?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--locked", "--target", &host, "--target-dir"]).arg(directory.path());
    cargo.env("RUSTFLAGS", [&FLAGS, profile.flags].concat().join(" "));
    cargo.env("CARGO_INCREMENTAL", "0").env_remove("CARGO_ENCODED_RUSTFLAGS");
    output_of(cargo.current_dir(sources().join("crates")))?;
    let built = directory.path().join(host).join("debug");
    compare(machine, &built.join("crates"), &files_in(&built.join("deps"), "ll")?, profile)
}

fn printed(what: &str) -> Result<String> {
    Ok(output_of(RUSTC.command().args(["--print", what]))?.trim().into())
}

fn compare(machine: Machine, reference: &Path, inputs: &[PathBuf], profile: Profile) -> Result<()> {
    let (directory, libraries) = (tempfile::tempdir()?, PathBuf::from(printed("target-libdir")?));
    let mut objects = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        objects.push(directory.path().join(format!("{index}.o")));
        output_of(Setting::unchecked(profile.level).command(input, &objects[index]).arg("-g"))?;
    }
    let is_std = |file: &PathBuf| {
        file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"libstd-"))
    };
    objects.push(files_in(&libraries, "so")?.into_iter().find(is_std).context("no shared libstd")?);
    let executable = machine.link(&objects, directory.path())?;
    let run = |program| output_of(machine.runner(program).env("LD_LIBRARY_PATH", &libraries));
    check_same(&run(reference)?, &run(&executable)?)
}
