//! The record of verdicts, a line for each, from which an interrupted suite is resumed.
//!
//! Lines are only ever added, so the last one about a run is the one that holds.

use crate::run::{Run, Verdict};
use anyhow::Result;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

pub struct Journal {
    file: File,
    /// The verdict on each run, as written, when the file was opened.
    earlier: HashMap<String, String>,
}

impl Journal {
    pub fn open(path: &Path) -> Result<Journal> {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        let text = io::read_to_string(&file)?;
        let entries = text.lines().filter_map(|line| line.split_once(": "));
        let earlier = entries.map(|(run, verdict)| (run.into(), verdict.into())).collect();
        Ok(Journal { file, earlier })
    }

    /// The recorded verdict on `run`, if it left nothing to fix.
    pub fn settled(&self, run: &Run) -> Option<Verdict> {
        match self.earlier.get(&run.to_string())?.as_str() {
            "passed" => Some(Verdict::Passed),
            other => other.strip_prefix("skipped: ").map(|why| Verdict::Skipped(why.into())),
        }
    }

    pub fn record(&self, run: &Run, verdict: &Verdict) -> Result<()> {
        let line = match verdict {
            Verdict::Passed => format!("{run}: passed\n"),
            Verdict::Skipped(why) => format!("{run}: skipped: {why}\n"),
            Verdict::Refused(why) => format!("{run}: refused: {why}\n"),
            Verdict::Failed(why) => format!("{run}: failed: {why}\n"),
        };
        // One write, so that the lines of several threads do not mix.
        Ok((&self.file).write_all(line.as_bytes())?)
    }
}
