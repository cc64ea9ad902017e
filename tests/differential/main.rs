//! Compares what the compiler makes of each op with what the interpreter says of it.
//!
//! Each op is tried at every type, on edge values, with operands that are constant, in registers,
//! in memory, full of garbage above their width or computed by another op, and with its result
//! stored, extended, selected on and branched on. `PLANISH_SEED=n` draws other probes.

mod engine;
mod expression;
mod forms;
mod generate;
mod probe;
mod values;

use anyhow::{Result, bail, ensure};
use engine::Engine;
use libtest_mimic::Arguments;
use planish_corpus::test_needing;
use planish_ssa::{Op, text};
use probe::{Outcome, Probe, field};
use std::process::ExitCode;

fn main() -> Result<ExitCode> {
    let seed = std::env::var("PLANISH_SEED").map_or(Ok(0), |seed| seed.parse())?;
    let mut trials = Vec::new();
    for (place, tools, engines) in Engine::groups() {
        for &op in Op::ALL.iter().filter(|&&op| generate::has_probes(op)) {
            let (name, engines) = (format!("{place}::{}", op.name()), engines.clone());
            trials.push(test_needing(name, tools.clone(), move || test(op, seed, &engines)));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn test(op: Op, seed: u64, engines: &[Engine]) -> Result<()> {
    let probes = generate::probes_of(op, seed);
    ensure!(!probes.is_empty(), "there are no probes");
    let expected = Engine::Interpreter.run(&probes)?;
    for &engine in engines {
        if let Err(error) = compare(engine, &probes, &expected) {
            let (probe, error) = reduce(engine, &probes, &expected, error);
            let text = text::print(&probe::module_of(probe).0);
            bail!("{engine}: {error:#}\n\n{}", &text[text.find("function @probe").unwrap_or(0)..]);
        }
    }
    Ok(())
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
