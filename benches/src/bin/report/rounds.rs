//! Measurements that take turns. A ratio compares samples of the same round, so that a machine whose
//! speed drifts treats both sides alike.

use anyhow::Result;
use planish_corpus::output_of;
use std::process::Command;
use std::time::Instant;

/// The seconds that each of some rivals took in each round.
pub struct Rounds<R> {
    rivals: Vec<R>,
    seconds: Vec<Vec<f64>>,
}

impl<R: Copy + PartialEq> Rounds<R> {
    /// Has `time` measure each rival, given by its index, in each of `count` rounds.
    pub fn take(
        rivals: &[R],
        count: u32,
        mut time: impl FnMut(usize) -> Result<f64>,
    ) -> Result<Rounds<R>> {
        let seconds = (0..count).map(|_| (0..rivals.len()).map(&mut time).collect());
        Ok(Rounds { rivals: rivals.to_vec(), seconds: seconds.collect::<Result<_>>()? })
    }

    /// As [`take`](Self::take), after one more round that is not counted.
    pub fn take_warm(
        rivals: &[R],
        count: u32,
        mut time: impl FnMut(usize) -> Result<f64>,
    ) -> Result<Rounds<R>> {
        Rounds::take(rivals, 1, &mut time)?;
        Rounds::take(rivals, count, time)
    }

    pub fn seconds(&self, rival: R) -> f64 {
        median(self.samples(rival))
    }

    /// The time of one rival as a multiple of another's.
    pub fn ratio(&self, rival: R, other: R) -> f64 {
        median(self.samples(rival).zip(self.samples(other)).map(|(own, other)| own / other))
    }

    fn samples(&self, rival: R) -> impl Iterator<Item = f64> {
        let index = self.rivals.iter().position(|&each| each == rival).expect("it took part");
        self.seconds.iter().map(move |round| round[index])
    }
}

/// What a command prints, and its wall time in seconds.
pub fn timed(command: &mut Command) -> Result<(String, f64)> {
    let start = Instant::now();
    Ok((output_of(command)?, start.elapsed().as_secs_f64()))
}

/// The middle one of at least one sample.
pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples: Vec<f64> = samples.into_iter().collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

pub fn geometric_mean(figures: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = figures.len() as f64;
    (figures.map(f64::ln).sum::<f64>() / count).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_is_taken_within_each_round() -> Result<()> {
        let mut samples = [9.0, 9.0, 1.0, 2.0, 5.0, 10.0, 6.0, 3.0].into_iter();
        let rounds = Rounds::take_warm(&['a', 'b'], 3, |_| Ok(samples.next().unwrap()))?;
        assert_eq!((rounds.seconds('a'), rounds.seconds('b')), (5.0, 3.0));
        assert_eq!(rounds.ratio('a', 'b'), 0.5);
        Ok(())
    }
}
