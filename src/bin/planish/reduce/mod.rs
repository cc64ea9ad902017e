//! `planish reduce`: shrinks a module for as long as a command keeps failing on it.
//!
//! Each kind of cut is tried on all the places where it applies, then on halves of them, and so on
//! down to single ones. A candidate is kept if it verifies, is shorter and still fails. Its text only
//! ever gets shorter, so the search ends.

mod cuts;
mod judge;

use crate::arguments::Reduce;
use crate::failure::Failure;
use crate::output::Output;
use cuts::Cut;
use judge::Judge;
use planish_ssa::{Module, text};
use std::io::{self, Write};
use std::ops::Range;
use std::process::ExitCode;

pub fn reduce(arguments: &Reduce) -> Result<ExitCode, Failure> {
    let first = text::print(&arguments.input.read()?);
    let best = Candidate::read(&first)
        .ok_or_else(|| arguments.input.failure("a bug in Planish: its text does not read back"))?;
    let output = Output::apart_from(&arguments.output, &arguments.input)?;
    let mut search = Search { judge: Judge::new(arguments, &best.text)?, best, output };
    loop {
        let before = search.best.text.len();
        Cut::ALL.iter().try_for_each(|&cut| search.try_everywhere(cut))?;
        if search.best.text.len() == before {
            break;
        }
    }
    search.output.write(search.best.text.as_bytes())?;
    let [before, after] = [&first, &search.best.text].map(|text| text.lines().count());
    _ = writeln!(io::stderr(), "note: reduced {before} lines to {after}");
    Ok(ExitCode::SUCCESS)
}

/// A verified module, and the text that it prints as.
struct Candidate {
    module: Module,
    text: String,
}

impl Candidate {
    fn read(source: &str) -> Option<Candidate> {
        let module = text::parse(source).ok()?;
        Some(Candidate { text: text::print(&module), module })
    }
}

struct Search {
    judge: Judge,
    best: Candidate,
    output: Output,
}

impl Search {
    fn try_everywhere(&mut self, cut: Cut) -> Result<(), Failure> {
        let mut length = cut.count(&self.best);
        while length > 0 {
            // From the end, since uses come after definitions, and so that earlier places keep their numbers.
            let mut end = cut.count(&self.best);
            while end > 0 {
                let start = end.saturating_sub(length);
                self.try_at(cut, start..end)?;
                end = start;
            }
            length /= 2;
        }
        Ok(())
    }

    fn try_at(&mut self, cut: Cut, places: Range<usize>) -> Result<(), Failure> {
        let candidate = Candidate::read(&cut.make(&self.best, places));
        if let Some(candidate) =
            candidate.filter(|candidate| candidate.text.len() < self.best.text.len())
            && self.judge.still_fails(&candidate.text)?
        {
            if let Output::File(_) = self.output {
                self.output.write(candidate.text.as_bytes())?;
            }
            self.best = candidate;
        }
        Ok(())
    }
}
