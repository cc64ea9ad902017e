//! Where a compilation's time went.

use planish_ssa::passes::{Pass, PassTimes};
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

/// The time of each stage and pass, summed over all threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timings {
    stages: [Duration; Stage::ALL.len()],
    passes: PassTimes,
}

impl Timings {
    /// The time of one stage.
    pub fn of(&self, stage: Stage) -> Duration {
        self.stages[stage as usize]
    }

    /// The time of one pass, which is part of that of [`Stage::Optimise`].
    pub fn of_pass(&self, pass: Pass) -> Duration {
        self.passes.of(pass)
    }

    pub(crate) fn add(&mut self, other: &Timings) {
        self.stages.iter_mut().zip(other.stages).for_each(|(total, time)| *total += time);
        self.passes.add(&other.passes);
    }
}

/// Keeps one thread's time in each stage. Until it is started it never reads the time.
#[derive(Default)]
pub(crate) struct Clock(Option<[Duration; Stage::ALL.len()]>);

impl Clock {
    pub fn start(&mut self) {
        self.0 = Some(Default::default());
    }

    /// Runs `work`, and counts its time towards a stage.
    #[inline]
    pub fn time<R>(&mut self, stage: Stage, work: impl FnOnce() -> R) -> R {
        let start = self.0.is_some().then(Instant::now);
        let outcome = work();
        if let Some((stages, start)) = self.0.as_mut().zip(start) {
            stages[stage as usize] += start.elapsed();
        }
        outcome
    }

    pub fn read(&self, passes: PassTimes) -> Timings {
        Timings { stages: self.0.unwrap_or_default(), passes }
    }
}
