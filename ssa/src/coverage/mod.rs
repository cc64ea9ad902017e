//! Counts how often each block of a program runs.
//!
//! [`instrument`] adds the counters before any pass, so the counts are the same at every level. They lie
//! at the end of a *record*, a datum that also says which lines each stands for. At exit the program
//! appends that to a file, from which alone [`Report`] makes sense of them.

mod instrument;
mod record;
mod report;
mod runtime;

pub use instrument::instrument;
pub use report::Report;

/// The variable of the environment that names the file of counts.
pub const FILE_VARIABLE: &str = "PLANISH_COUNTS";
/// That file, if the variable is not set.
pub const USUAL_FILE: &str = "planish.counts";
