//! How long each pass took.

use super::Pass;
use std::time::{Duration, Instant};

/// The time of each pass. That of an analysis counts towards the first pass that asks for it.
#[derive(Clone, Copy, Debug)]
pub struct PassTimes([Duration; Pass::ALL.len()]);

impl Default for PassTimes {
    fn default() -> PassTimes {
        PassTimes([Duration::ZERO; Pass::ALL.len()])
    }
}

impl PassTimes {
    /// The time of one pass.
    pub fn of(&self, pass: Pass) -> Duration {
        self.0[pass as usize]
    }

    /// Adds the times of another thread.
    pub fn add(&mut self, other: &PassTimes) {
        self.0.iter_mut().zip(other.0).for_each(|(total, time)| *total += time);
    }
}

/// Never looks at the clock unless it has times to keep.
#[derive(Default)]
pub(super) struct Stopwatch(pub Option<PassTimes>);

impl Stopwatch {
    #[inline]
    pub fn start(&self) -> Option<Instant> {
        self.0.is_some().then(Instant::now)
    }

    #[inline]
    pub fn stop(&mut self, pass: Pass, start: Option<Instant>) {
        if let Some((times, start)) = self.0.as_mut().zip(start) {
            times.0[pass as usize] += start.elapsed();
        }
    }
}
