//! Where a compilation's time went.

use std::time::{Duration, Instant};

/// A part of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// The passes, with the copy of each function that they edit.
    Optimise,
    /// Legalising and instruction selection.
    Lower,
    /// Register allocation.
    Allocate,
    /// Frames, encoding and branches.
    Encode,
    /// Laying out sections and writing the object file.
    Write,
}

impl Stage {
    /// Every stage, in order.
    pub const ALL: [Stage; 5] =
        [Self::Optimise, Self::Lower, Self::Allocate, Self::Encode, Self::Write];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        ["optimise", "lower", "allocate", "encode", "write"][self as usize]
    }
}

/// The time of each stage, summed over all threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timings([Duration; Stage::ALL.len()]);

impl Timings {
    /// The time of one stage.
    pub fn of(&self, stage: Stage) -> Duration {
        self.0[stage as usize]
    }

    /// Runs `work`, and counts its time towards a stage.
    pub(crate) fn time<R>(&mut self, stage: Stage, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let outcome = work();
        self.0[stage as usize] += start.elapsed();
        outcome
    }

    pub(crate) fn add(&mut self, other: &Timings) {
        self.0.iter_mut().zip(other.0).for_each(|(total, time)| *total += time);
    }
}
