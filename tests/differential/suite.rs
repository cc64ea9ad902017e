//! Probes with what the interpreter makes of them, and the report when an engine disagrees.

use crate::engine::Engine;
use crate::probe::{self, Outcome, Probe, field};
use anyhow::{Result, bail};
use planish_ssa::text;

pub struct Suite {
    probes: Vec<Probe>,
    expected: Vec<Vec<Outcome>>,
}

impl Suite {
    pub fn new(probes: Vec<Probe>) -> Result<Suite> {
        Ok(Suite { expected: Engine::Interpreter.run(&probes)?, probes })
    }

    /// Fails, showing one probe, unless the engine agrees on them all.
    pub fn check(&self, engine: Engine) -> Result<()> {
        let cases = self.probes.iter().zip(&self.expected).filter(|case| engine.can_run(case.0));
        let (probes, expected): (Vec<_>, Vec<_>) =
            cases.map(|(a, b)| (a.clone(), b.clone())).unzip();
        let Err(error) = compare(engine, &probes, &expected) else { return Ok(()) };
        let (probe, error) = reduce(engine, &probes, &expected, error);
        let text = text::print(&probe::module_of(probe).0);
        bail!("{engine}: {error:#}\n\n{}", &text[text.find("function @probe").unwrap_or(0)..])
    }
}

/// Halves failing probes for as long as a half fails, which finds a crash's cause too.
fn reduce<'a>(
    engine: Engine,
    probes: &'a [Probe],
    expected: &[Vec<Outcome>],
    error: anyhow::Error,
) -> (&'a [Probe], anyhow::Error) {
    let middle = probes.len() / 2;
    for half in [0..middle, middle..probes.len()].into_iter().filter(|_| middle > 0) {
        let (probes, expected) = (&probes[half.clone()], &expected[half]);
        if let Err(error) = compare(engine, probes, expected) {
            return reduce(engine, probes, expected, error);
        }
    }
    (probes, error)
}

fn compare(engine: Engine, probes: &[Probe], expected: &[Vec<Outcome>]) -> Result<()> {
    for ((probe, found), expected) in probes.iter().zip(engine.run(probes)?).zip(expected) {
        for ((record, found), &expected) in probe.records.iter().zip(found).zip(expected) {
            if probe.settle(found) != probe.settle(expected) {
                let [given, expected, found] = [Some(*record), expected, found];
                bail!(
                    "at each offset: given, expected, found\n{}",
                    table([given, expected, found])
                );
            }
        }
    }
    Ok(())
}

/// Records side by side, with `=` for a field that is still as it was given.
fn table(outcomes: [Outcome; 3]) -> String {
    let row = |offset| {
        let [given, expected, found] = outcomes.map(|record| Some(field(&record?, offset)));
        let show = |bits: Option<u128>| bits.map_or("trap".into(), |bits| format!("{bits:032x}"));
        let change = |bits| if bits == given { "=".into() } else { show(bits) };
        format!("{offset:3} {} {:32} {}\n", show(given), change(expected), change(found))
    };
    (0..size_of::<probe::Record>()).step_by(16).map(row).collect()
}
