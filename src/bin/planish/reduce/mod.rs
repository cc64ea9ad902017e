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
use crate::terminal;
use cuts::Cut;
use indicatif::ProgressBar;
use judge::Judge;
use planish_ssa::{Module, text};
use std::ops::Range;
use std::process::ExitCode;

pub fn reduce(arguments: &Reduce) -> Result<ExitCode, Failure> {
    let first = text::print(&arguments.input.load()?.module_for(false)?);
    let best = Candidate::read(&first)
        .ok_or_else(|| arguments.input.failure("a bug in Planish: its text does not read back"))?;
    let output = Output::apart_from(&arguments.output, &arguments.input)?;
    let progress = terminal::progress().with_message("running the command on the whole");
    let mut search = Search { judge: Judge::new(arguments, &best.text)?, best, output, progress };
    search.show_size();
    loop {
        let before = search.best.text.len();
        Cut::ALL.iter().try_for_each(|&cut| search.try_everywhere(cut))?;
        if search.best.text.len() == before {
            break;
        }
    }
    search.progress.finish_and_clear();
    search.output.write(search.best.text.as_bytes())?;
    let [before, after] = [&first, &search.best.text].map(|text| text.lines().count());
    terminal::note(format_args!("reduced {before} lines to {after}"));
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
    progress: ProgressBar,
}

impl Search {
    fn show_size(&self) {
        self.progress.set_message(format!("{} lines are left", self.best.text.lines().count()));
    }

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
        self.progress.inc(1);
        let candidate = Candidate::read(&cut.make(&self.best, places));
        if let Some(candidate) =
            candidate.filter(|candidate| candidate.text.len() < self.best.text.len())
            && self.judge.still_fails(&candidate.text)?
        {
            if let Output::File(_) = self.output {
                self.output.write(candidate.text.as_bytes())?;
            }
            self.best = candidate;
            self.show_size();
        }
        Ok(())
    }
}
