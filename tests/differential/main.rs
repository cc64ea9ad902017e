//! Compares what the compiler makes of small functions, the probes, with what the interpreter says.
//!
//! `ops` draws probes from the op table, and `rules` from each machine's lowering rules, every one of
//! which must fire. Operands are edge values that are constant, in registers, in memory, full of
//! garbage above their width or computed by another op, and results are stored, extended, selected on
//! and branched on. `PLANISH_SEED=n` draws other probes.

mod contexts;
mod coverage;
mod dice;
mod emitter;
mod engine;
mod expression;
mod hazards;
mod ops;
mod probe;
mod rules;
mod suite;

use anyhow::{Result, anyhow, ensure};
use engine::Engine;
use libtest_mimic::{Arguments, Trial};
use planish_corpus::{Machine, Tool, test_needing};
use planish_ssa::Op;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};
use suite::Suite;

/// How many ops share an executable, since linking and starting one costs more than its probes do.
const OPS_PER_TEST: usize = 16;

fn main() -> Result<ExitCode> {
    let seed = std::env::var("PLANISH_SEED").map_or(Ok(0), |seed| seed.parse())?;
    let mut trials = Vec::new();
    for &machine in Machine::ALL {
        let test = move || coverage::run_every_rule(machine, seed);
        trials.push(test_needing(format!("{}::rules", machine.name), machine.tools(), test));
    }
    let ops: Vec<Op> = Op::ALL.iter().copied().filter(|&op| ops::has_probes(op)).collect();
    for ops in ops.chunks(OPS_PER_TEST).map(<[Op]>::to_vec) {
        let name = format!("ops::{}..{}", ops[0].name(), ops[ops.len() - 1].name());
        trials.extend(on_every_engine(&name, move || suite_of(&ops, seed)));
    }
    trials.extend(on_every_engine("hazards", || Suite::new(hazards::probes())));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn on_every_engine(
    name: &str,
    suite: impl FnOnce() -> Result<Suite> + Send + 'static,
) -> Vec<Trial> {
    // The tests of every machine share the probes, and the last to end frees them.
    let suite = Arc::new(LazyLock::new(suite));
    let test = |(place, tools, engines): (&str, Vec<Tool>, Vec<Engine>)| {
        let suite = suite.clone();
        test_needing(format!("{place}::{name}"), tools, move || {
            let suite = suite.as_ref().as_ref().map_err(|error| anyhow!("{error:#}"))?;
            engines.into_iter().try_for_each(|engine| suite.check(engine))
        })
    };
    Engine::groups().into_iter().map(test).collect()
}

fn suite_of(ops: &[Op], seed: u64) -> Result<Suite> {
    let mut probes = Vec::new();
    for &op in ops {
        let own = ops::probes_of(op, seed);
        ensure!(!own.is_empty(), "`{}` has no probes", op.name());
        probes.extend(own);
    }
    Suite::new(probes)
}
