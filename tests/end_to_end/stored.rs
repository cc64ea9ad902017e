//! The binary form holds all of each real program.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use planish::llvm::{self, ReadOptions};
use planish::{binary, text};
use planish_corpus::{Form, FrontEnd, Machine, Program, Tool, test_needing};
use std::fs;

pub fn tests() -> impl Iterator<Item = Trial> {
    Program::ALL.into_iter().map(|program| {
        test_needing(format!("stored::{}", program.name), [Tool::CLANG], move || {
            round_trips(program)
        })
    })
}

fn round_trips(program: Program) -> Result<()> {
    let (front_end, plain) = (FrontEnd::new(Machine::host()?), program.sources()?);
    let mut described = plain.clone();
    described.flags.push("-g".into());
    let files =
        [front_end.ir_files(&plain, Form::Vectorised)?, front_end.ir_files(&described, Form::Raw)?];
    for file in files.concat() {
        let name = file.display().to_string();
        let module = llvm::read(&name, &fs::read_to_string(&file)?, &ReadOptions::new())?;
        let bytes = binary::write(&module)?;
        let read = binary::read(&bytes)?;
        ensure!(text::print(&read) == text::print(&module), "{name} has changed");
        ensure!(binary::write(&read)? == bytes, "{name} is written otherwise the second time");
    }
    Ok(())
}
