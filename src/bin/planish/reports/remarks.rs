//! The lines that `--remarks` prints, in the order of the source.

use crate::terminal::{DONE, MISSED, STRONG, painted};
use clap::ValueEnum;
use planish::inspect::Remark;
use std::fmt;
use std::sync::{Mutex, PoisonError};

#[derive(Clone, Copy, ValueEnum)]
pub enum RemarkForm {
    /// A line for people
    Text,
    /// A line of JSON
    Json,
}

pub struct Remarks(RemarkForm, Mutex<Vec<Remark>>);

impl Remarks {
    pub fn new(form: RemarkForm) -> Remarks {
        Remarks(form, Mutex::default())
    }

    pub fn add(&self, remark: &Remark) {
        self.1.lock().unwrap_or_else(PoisonError::into_inner).push(remark.clone());
    }
}

impl fmt::Display for Remarks {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut remarks = self.1.lock().unwrap_or_else(PoisonError::into_inner);
        remarks.sort_by(|first, second| first.place.cmp(&second.place));
        remarks.iter().try_for_each(|remark| match self.0 {
            RemarkForm::Text => write_text(f, remark),
            RemarkForm::Json => write_json(f, remark),
        })
    }
}

fn write_text(f: &mut fmt::Formatter, remark: &Remark) -> fmt::Result {
    let Remark { is_done, function, place, summary, reason, .. } = remark;
    place.iter().try_for_each(|place| write!(f, "{}: ", painted(STRONG, place)))?;
    let summary = painted(if *is_done { DONE } else { MISSED }, summary);
    writeln!(f, "in @{}: {summary}: {reason}", function.escape_debug())
}

fn write_json(f: &mut fmt::Formatter, remark: &Remark) -> fmt::Result {
    let place = remark.place.as_ref();
    let object = serde_json::json!({
        "topic": remark.topic.to_string(),
        "done": remark.is_done,
        "function": remark.function,
        "file": place.map(|place| &place.file),
        "line": place.map(|place| place.line),
        "column": place.map(|place| place.column),
        "summary": remark.summary,
        "reason": remark.reason,
    });
    writeln!(f, "{object}")
}
