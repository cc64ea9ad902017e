//! Links programs for macOS with lld, and runs them on Linux in `macos/loader.c`.
//!
//! They are compiled with the headers of Linux and call its C library. Between their own functions,
//! and in the linked file, everything is as on macOS.

use crate::{Machine, Tool, cache, output_of};
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const LINKER: Tool = Tool::new("ld64.lld-19", "lld-19");

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("macos").join(name)
}

pub fn clang_flags(machine: Machine) -> Vec<String> {
    let linux = machine.on_linux();
    let directories = match linux.is_host() {
        true => vec![format!("/usr/include/{}", linux.triple), "/usr/include".into()],
        false => vec![format!("/usr/{}/include", linux.triple)],
    };
    // Those headers have their own use for a macro of Apple's, and that library has no canary to offer.
    // The instruction selector that clang 19 uses at -O0 on arm64 crashes on some calls.
    let flags = ["-nostdlibinc", "-U__nonnull", "-fno-stack-protector", "-fno-global-isel"]
        .map(String::from);
    flags.into_iter().chain(directories.iter().map(|each| format!("-idirafter{each}"))).collect()
}

/// The linker drops whatever it finds no use for, which shows whether objects may be taken apart.
pub fn linker(machine: Machine, inputs: &[PathBuf], output: &Path) -> Result<Command> {
    let mut linker = LINKER.command();
    linker.args(["-arch", machine.triple.split('-').next().unwrap_or_default()]);
    linker.args([
        "-platform_version",
        "macos",
        "13",
        "13",
        "-fixup_chains",
        "-no_exported_symbols",
    ]);
    linker
        .args(["-undefined", "dynamic_lookup", "-dead_strip", "-fatal_warnings", "-o"])
        .arg(output);
    linker.args(inputs).arg(machine.object_of(&source("runtime.c"))?);
    Ok(linker)
}

pub fn run(machine: Machine, executable: &Path) -> Result<String> {
    let linux = machine.on_linux();
    let mut cc = linux.compiler();
    cc.args(["-O2", "-pthread", "-Wl,--no-as-needed", "-lm", "-lgcc_s"]);
    output_of(linux.runner(&cache::compiled(cc, &source("loader.c"), "loader")?).arg(executable))
}
