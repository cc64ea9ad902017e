//! The latency of the JIT, beside that of `cranelift-jit`.

use crate::table::median;
use anyhow::Result;
use planish_benches::{Backend, time_jit};

/// How many functions a backend compiles in each of its turns.
const BATCH: u32 = 2000;

pub fn report(rounds: u32) -> Result<()> {
    let mut samples = Backend::ALL.map(|_| Vec::new());
    for _ in 0..10 * rounds {
        for (backend, samples) in Backend::ALL.into_iter().zip(&mut samples) {
            samples.extend(time_jit(backend, BATCH)?.iter().map(|life| 1e6 * life.as_secs_f64()));
        }
    }
    println!("### The life of a small function, in microseconds\n\n| Backend | Time |\n|---|--:|");
    for (backend, samples) in Backend::ALL.into_iter().zip(samples) {
        println!("| {backend} | {:.1} |", median(samples));
    }
    Ok(())
}
