//! Runs every lowering rule of a machine, and fails if one never fired in code that was run.

use crate::dice::Dice;
use crate::engine::Engine;
use crate::probe::control_probes;
use crate::rules::{Deriver, Search};
use crate::suite::Suite;
use anyhow::{Result, ensure};
use planish_arch::{Target, features_of, machine_of};
use planish_corpus::Machine;
use planish_lower::trace::rules_fired_by;
use planish_lower::{Demands, Lowerer};
use planish_prover::sources;
use planish_rulegen::model::{Head, Node, Variant};
use planish_rulegen::{Mode, Source, variants};
use planish_ssa::passes::{OptLevel, Optimizer};
use std::collections::{BTreeSet, HashSet};

/// The queries that are false for every program that can be run here, and why. A rule that needs one
/// of them to hold is left to the tests of its system.
const NEVER_HERE: &[(&str, &str)] = &[
    ("is_macos", "the probes are linked and run for Linux"),
    ("is_windows", "the probes are linked and run for Linux"),
    ("is_joined_call", "only the convention of Windows joins a result's halves"),
];

/// How the driver comes to call the helper that no rule calls with a matched value.
const DRIVER: &str = "({iconst|fconst}:T bits) => (constant T bits)";

pub fn run_every_rule(machine: Machine, seed: u64) -> Result<()> {
    let baseline = Target::parse(machine.triple)?;
    let all = variants_of(&baseline)?;
    let rules = || all.iter().filter(|variant| !variant.place.starts_with("the driver"));
    let excused: Vec<_> = rules().filter_map(|variant| Some((variant, excuse(variant)?))).collect();
    let mut pending: Vec<&Variant> = rules().filter(|variant| excuse(variant).is_none()).collect();
    let (total, mut probe_count, mut record_count) = (pending.len(), 0, 0);

    // A rule is run on the poorest processor where it fires.
    for &(cpu, _) in machine_of(&baseline).cpus {
        let target = baseline.with_cpu(cpu)?;
        if pending.is_empty()
            || machine.is_host()
                && features_of(&target) & !features_of(&baseline.with_cpu("native")?) != 0
        {
            continue;
        }
        let mut deriver = Deriver {
            variants: &all,
            features: features_of(&target).into(),
            lowerer: Lowerer::new(&target, Demands::default()),
            optimizer: Optimizer::default(),
            dice: Dice::new(seed),
        };
        let (mut probes, mut aimed_at) = (control_probes(seed), HashSet::new());
        for variant in &pending {
            match deriver.search(variant)? {
                Search::Found(found) => probes.extend(found),
                Search::Inexpressible => {}
                Search::NeverFired => continue,
            }
            aimed_at.insert(variant.name.as_str());
        }
        probe_count += probes.len();
        record_count += probes.iter().map(|probe| probe.records.len()).sum::<usize>();
        let (suite, engine) =
            (Suite::new(probes)?, Engine::Native(machine, OptLevel::O0, Some(cpu)));
        let (outcome, fired) = rules_fired_by(|| suite.check(engine));
        outcome?;
        let fired: HashSet<&str> = fired.into_iter().collect();
        let unknown = fired.iter().find(|&&name| !rules().any(|variant| variant.name == name));
        ensure!(unknown.is_none(), "{unknown:?} fired, but is in no file that this test reads");
        pending.retain(|it| {
            !(aimed_at.contains(it.name.as_str()) && fired.contains(it.name.as_str()))
        });
    }

    let never_fired: String = pending.iter().map(|variant| describe(variant)).collect();
    ensure!(pending.is_empty(), "these never fired in code that was run:\n{never_fired}");
    let rule_count = rules().map(|it| (&it.place, &it.text)).collect::<BTreeSet<_>>().len();
    println!(
        "{}: {total} variants of {rule_count} rules ran, in {probe_count} probes on {record_count} records",
        machine.name
    );
    excused
        .iter()
        .for_each(|(variant, reason)| print!("not run, since {reason}: {}", describe(variant)));
    Ok(())
}

/// The variants that are compiled for a machine, and those of [`DRIVER`].
fn variants_of(target: &Target) -> Result<Vec<Variant>> {
    let machine = machine_of(target);
    let own_vectors = format!("{}_vectors", machine.name);
    let vectors = machine.vectors.iter().flat_map(|_| ["vectors", &own_vectors]);
    let names = ["types", "driver", machine.name].into_iter().chain(vectors);
    let files: Vec<_> = names.map(|name| format!("lower/rules/{name}.rules")).collect();
    let mut sources = sources(files.iter().map(String::as_str))?;
    sources.push(Source::new("the instruction table", machine.rule_declarations()));
    sources.push(Source::new("the driver", DRIVER.into()));
    let mut all = variants(Mode::Lower, &sources)?;
    all.retain(|variant| variant.hidden_by.is_none());
    Ok(all)
}

/// Why a variant cannot fire here, if one of its guards is in [`NEVER_HERE`].
fn excuse(variant: &Variant) -> Option<&'static str> {
    let demands =
        |query: &str| variant.tests.guards.contains(&Node::from(Head::Query(query.into())));
    NEVER_HERE.iter().find(|(query, _)| demands(query)).map(|&(_, reason)| reason)
}

fn describe(variant: &Variant) -> String {
    let ops: Vec<_> =
        variant.tests.ops.iter().map(|(path, op)| format!("{op} at {path:?}")).collect();
    format!("{}: {}\n    with {}\n", variant.place, variant.text, ops.join(", "))
}
