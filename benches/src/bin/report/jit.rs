//! The latency of the JIT, beside that of `cranelift-jit`.

use crate::Plan;
use crate::rounds::median;
use crate::table::Table;
use anyhow::Result;
use planish_benches::{Backend, time_jit};

/// How many functions a backend compiles in each of its turns.
const BATCH: u32 = 2000;

pub fn report(plan: &Plan) -> Result<Vec<Table>> {
    let mut samples = Backend::ALL.map(|_| Vec::new());
    for _ in 0..10 * plan.rounds {
        for (backend, samples) in Backend::ALL.into_iter().zip(&mut samples) {
            samples.extend(time_jit(backend, BATCH)?.iter().map(|life| 1e6 * life.as_secs_f64()));
        }
    }
    let title = "The life of a small function, in microseconds";
    let mut table = Table::new(title, &["Backend"], ["Time"]);
    for (backend, samples) in Backend::ALL.into_iter().zip(samples) {
        table.add_row([backend], [format!("{:.1}", median(samples))]);
    }
    Ok(vec![table])
}
