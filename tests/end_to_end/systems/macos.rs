//! A Mach-O object has the relocations and the symbols of clang's for the same source.

use crate::build::{Setting, c_file, check_same, single};
use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use planish_corpus::{Form, FrontEnd, Machine, Tool, output_of, test_needing};
use std::collections::BTreeSet;
use std::path::Path;

/// Clang describes most frames in one word, and Planish each in `__eh_frame`.
const UNWIND_TABLES: [&str; 2] = ["__compact_unwind", "__eh_frame"];

pub fn tests(machine: Machine) -> Vec<Trial> {
    let front_end = FrontEnd::new(machine);
    let test = |level| {
        let name = format!("{}::references::O{level}", machine.name);
        let tools = front_end.tools().chain([Tool::READOBJ, Tool::NM]);
        test_needing(name, tools, move || references(front_end, level))
    };
    [0, 2].map(test).into()
}

fn references(front_end: FrontEnd, level: u8) -> Result<()> {
    let (sources, directory) = (single(c_file("macos/references.c")), tempfile::tempdir()?);
    let inputs = front_end.ir_files(&sources, Form::Vectorised)?;
    let ours = &Setting::unchecked(level).objects(&inputs, directory.path())?[0];
    let theirs = &front_end.reference_objects(&sources)?[0];
    check_same(&relocations(theirs)?, &relocations(ours)?)?;
    check_same(&symbols(theirs)?, &symbols(ours)?)
}

/// Whether it is a name that each compiler makes up in its own way.
fn is_made_up(name: &str) -> bool {
    name.starts_with('l') || name.ends_with("$tlv$init")
}

/// A line for each distinct section, kind of field and target.
fn relocations(object: &Path) -> Result<String> {
    let listing = output_of(Tool::READOBJ.command().arg("--relocations").arg(object))?;
    let (mut section, mut lines) = ("", BTreeSet::new());
    for line in listing.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["Section", name, "{"] => section = name,
            [_, is_relative, width, _, ty, _, target] if !UNWIND_TABLES.contains(&section) => {
                let target = if is_made_up(target) { "a local" } else { target };
                lines.insert(format!("{section} {ty} {is_relative} {width} {target}\n"));
            }
            _ => {}
        }
    }
    ensure!(lines.len() > 25, "too few relocations were found in\n{listing}");
    Ok(lines.into_iter().collect())
}

/// A line for each symbol, with its section and its linkage.
fn symbols(object: &Path) -> Result<String> {
    let listing = output_of(Tool::NM.command().arg("--format=darwin").arg(object))?;
    let named = listing.lines().filter(|line| !line.rsplit(' ').next().is_some_and(is_made_up));
    // Both sections are zero-filled, and clang has the first for external data.
    let describe = |line: &str| {
        let without_address = line.trim_start_matches(|each| each != '(');
        format!("{without_address}\n").replace("__common", "__bss")
    };
    Ok(named.map(describe).collect())
}
