//! Csmith's random programs, with its default options. Each prints a checksum of its variables.
//!
//! The reference is clang's build for the host at `-O0`. It serves for every machine, since all have
//! the same sizes and byte order. A program and its checksum are kept in a folder named after the seed.

use crate::run::output_within;
use crate::{Program, Suite};
use anyhow::{Result, ensure};
use planish_corpus::{Sources, Tool, output_of};
use std::fs;
use std::ops::RangeInclusive;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;

const CSMITH: Tool = Tool::new("csmith", "csmith");
/// The headers are in the Debian package libcsmith-dev.
const FLAGS: [&str; 2] = ["-I/usr/include/csmith", "-Wno-everything"];

/// The seconds of processor time after which the reference is taken never to end.
const PATIENCE: u32 = 1;

pub struct Csmith {
    directory: PathBuf,
    seeds: RangeInclusive<u32>,
}

impl Csmith {
    pub fn new(home: &Path, seeds: &RangeInclusive<u32>) -> Result<Csmith> {
        Tool::require(&[CSMITH])?;
        let directory = home.join("csmith");
        fs::create_dir_all(&directory)?;
        Ok(Csmith { directory, seeds: seeds.clone() })
    }

    /// Makes `folder`, with `program.c` in it, and with `checksum` if the reference ends.
    fn generate(&self, seed: &str, folder: &Path) -> Result<()> {
        let partial = tempfile::tempdir_in(&self.directory)?;
        output_of(
            CSMITH.command().args(["--seed", seed, "-o", "program.c"]).current_dir(&partial),
        )?;
        output_of(Tool::CLANG.command().args(FLAGS).arg("program.c").current_dir(&partial))?;
        let reference = partial.path().join("a.out");
        let ran = output_within(PATIENCE, &Command::new(&reference))?;
        if ran.status.signal() != Some(libc::SIGKILL) {
            ensure!(ran.status.success(), "the reference of {seed} ended with {}", ran.status);
            fs::write(partial.path().join("checksum"), ran.stdout)?;
        }
        fs::remove_file(reference)?;
        Ok(fs::rename(partial, folder)?)
    }
}

impl Suite for Csmith {
    fn names(&self) -> Vec<String> {
        self.seeds.clone().map(|seed| seed.to_string()).collect()
    }

    fn program(&self, seed: &str) -> Result<Result<Program, &'static str>> {
        let folder = self.directory.join(seed);
        if !folder.exists() {
            self.generate(seed, &folder)?;
        }
        let checksum = folder.join("checksum");
        if !checksum.exists() {
            return Ok(Err("the reference does not end in time"));
        }
        let (files, flags) = (vec![folder.join("program.c")], FLAGS.map(String::from).into());
        let output = Some(fs::read_to_string(checksum)?);
        Ok(Ok(Program { sources: Sources { files, flags }, output }))
    }

    fn tolerated_refusals(&self) -> usize {
        0
    }
}
