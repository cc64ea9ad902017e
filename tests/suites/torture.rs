//! GCC's `gcc.c-torture/execute` and its `ieee` folder, unpacked from Debian's package of GCC's sources.
//!
//! Each test checks itself, and aborts if something is wrong.

use crate::{Program, Suite};
use anyhow::{Context, Result};
use planish_corpus::{Sources, files_in, output_of};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const ARCHIVE: &str = "/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz";
const FOLDER: &str = "gcc-12.2.0/gcc/testsuite/gcc.c-torture/execute";

/// The options that a test may ask for and that change what its C means. The rest steer GCC's passes.
const DIALECT_OPTIONS: [&str; 8] = [
    "-fgnu89-inline",
    "-fno-builtin-abort",
    "-fno-strict-aliasing",
    "-fno-strict-overflow",
    "-fwrapv",
    "-std=c89",
    "-std=c99",
    "-std=gnu89",
];

/// Tests that a correct backend may fail, and that `llc` passes on some machines only.
const UNFIT: [(&str, &str); 5] = [
    ("20030125-1", "it defines a `floor` that aborts"),
    ("921202-1", "it is undefined, and LLVM's optimiser empties its `main`"),
    ("compare-3", NEEDS_FOLDING),
    ("ieee/fp-cmp-6", NEEDS_FOLDING),
    ("ieee/fp-cmp-7", NEEDS_FOLDING),
];
const NEEDS_FOLDING: &str = "it links only if comparisons are folded";

pub struct Torture {
    directory: PathBuf,
    names: Vec<String>,
}

impl Torture {
    /// The tests whose names hold one of `words`, or all if there are none.
    pub fn new(home: &Path, words: &[String]) -> Result<Torture> {
        let directory = home.join("torture");
        if !directory.exists() {
            let partial = tempfile::tempdir_in(home)?;
            output_of(Command::new("tar").args(["-xf", ARCHIVE, FOLDER]).current_dir(&partial))
                .context("needs the Debian packages gcc-12-source and xz-utils")?;
            fs::rename(partial.path().join(FOLDER), &directory)?;
        }
        let mut names = Vec::new();
        for file in [files_in(&directory, "c")?, files_in(&directory.join("ieee"), "c")?].concat() {
            names.push(file.strip_prefix(&directory)?.with_extension("").display().to_string());
        }
        names.retain(|name| words.is_empty() || words.iter().any(|word| name.contains(word)));
        Ok(Torture { directory, names })
    }
}

impl Suite for Torture {
    fn names(&self) -> Vec<String> {
        self.names.clone()
    }

    fn program(&self, name: &str) -> Result<Result<Program, &'static str>> {
        if let Some(&(_, why)) = UNFIT.iter().find(|(unfit, _)| *unfit == name) {
            return Ok(Err(why));
        }
        let file = self.directory.join(format!("{name}.c"));
        let bytes = fs::read(&file)?;
        let text = String::from_utf8_lossy(&bytes);
        // Clang ignores GCC's `optimize` attribute, so its option goes to the whole file.
        let is_request = |line: &&str| line.contains("{ dg-") || line.contains("optimize (\"-f");
        let is_asked_for =
            |option: &&str| text.lines().filter(is_request).any(|line| line.contains(option));
        // Much of the suite is older than prototypes, whose absence clang otherwise takes as an error.
        let flags = DIALECT_OPTIONS.into_iter().filter(is_asked_for).chain(["-Wno-everything"]);
        let sources = Sources { files: vec![file], flags: flags.map(String::from).collect() };
        Ok(Ok(Program { sources, output: None }))
    }

    fn tolerated_refusals(&self) -> usize {
        // One test of the slice that `.ci/run` takes is nearly this much.
        2
    }
}
