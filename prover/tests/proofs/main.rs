//! Proves every rule of the optimiser and every expansion, and checks the prover itself.

mod compiled;
mod meanings;
mod unproved;
mod wrong_rules;

use anyhow::{Context, Result, bail, ensure};
use libtest_mimic::{Arguments, Trial};
use planish_corpus::{Tool, test_needing};
use planish_prover::solver::{self, Verdict};
use planish_prover::{Instance, optimiser_sources, sources};
use planish_rulegen::model::Variant;
use planish_rulegen::{Mode, variants};
use std::collections::BTreeSet;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use unproved::Unproved;

const Z3: Tool = Tool::new("z3", "z3");

/// What z3 may spend on one claim. Whatever needs over a quarter of it is listed as unproved, so
/// that no proof is close to the limit.
const EFFORT: u64 = 16_000_000;

static PROVED: AtomicUsize = AtomicUsize::new(0);
static TRIED: AtomicUsize = AtomicUsize::new(0);

fn main() -> Result<ExitCode> {
    let optimiser = variants(Mode::Rewrite, &optimiser_sources()?)?.leak();
    let expansions = sources(["lower/rules/types.rules", "lower/rules/expand.rules"])?;
    let expansions = variants(Mode::Rewrite, &expansions)?.leak();
    let all: Vec<&[Variant]> = lines(optimiser).chain(lines(expansions)).collect();
    let unproved: &Unproved = Box::leak(Box::new(Unproved::read(&all.concat())?));

    let mut trials =
        [meanings::tests(), wrong_rules::tests()].into_iter().flatten().collect::<Vec<_>>();
    for &line in &all {
        trials.push(test_needing(format!("prove::{}", line[0].place), [Z3], || {
            prove(line, unproved)
        }));
    }
    for line in lines(optimiser) {
        let test = || compiled::agrees(line).map_err(|error| format!("{error:#}").into());
        trials.push(Trial::test(format!("compiled::{}", line[0].place), test));
    }
    let arguments = Arguments::from_args();
    let conclusion = libtest_mimic::run(&arguments, trials);
    if !arguments.list {
        let rules: usize = all.iter().map(|line| rules(line).count()).sum();
        let (lines, proved, tried) = (all.len(), PROVED.load(Relaxed), TRIED.load(Relaxed));
        println!("{rules} rules on {lines} lines: {proved} typings proved, {tried} only tried");
        unproved.record()?;
    }
    Ok(conclusion.exit_code())
}

/// The variants of each line.
fn lines(variants: &[Variant]) -> impl Iterator<Item = &[Variant]> {
    variants.chunk_by(|a, b| a.place == b.place)
}

/// The variants of each rule that a line stands for.
fn rules(line: &[Variant]) -> impl Iterator<Item = &[Variant]> {
    line.chunk_by(|a, b| a.text == b.text)
}

/// The instances of a rule as it is written. That swapping operands changes nothing is a test of its own.
fn instances(rule: &[Variant]) -> Result<Vec<Instance<'_>>> {
    let written = rule.iter().filter(|variant| !variant.is_swapped);
    let instances = written.map(Instance::all_of).collect::<Result<Vec<_>>>()?.concat();
    ensure!(!instances.is_empty(), "no types suit it");
    Ok(instances)
}

fn prove(line: &[Variant], unproved: &Unproved) -> Result<()> {
    let prove_rule = |rule: &[Variant]| prove_rule(rule, unproved).context(rule[0].text.clone());
    rules(line).try_for_each(prove_rule)
}

fn prove_rule(rule: &[Variant], unproved: &Unproved) -> Result<()> {
    let (mut hard, rest): (Vec<_>, Vec<_>) =
        instances(rule)?.into_iter().partition(|instance| unproved.lists(instance));
    let effort = if unproved.is_recording { EFFORT / 4 } else { EFFORT };
    let mut proved = BTreeSet::new();
    for (verdict, instance) in solver::judge(&rest, effort)?.into_iter().zip(rest) {
        match verdict {
            Verdict::Proved => _ = proved.insert(instance.to_string()),
            Verdict::Refuted(counterexample) => bail!("the rule is wrong: {counterexample}"),
            Verdict::Unknown if unproved.is_recording => hard.push(instance),
            Verdict::Unknown => {
                bail!("z3 gave up on {instance}; PLANISH_BLESS=1 lists it as unproved")
            }
        }
    }
    unproved.replace(&rule[0], &hard);
    hard.iter().for_each(|instance| _ = proved.remove(&instance.to_string()));
    PROVED.fetch_add(proved.len(), Relaxed);
    // The list does not tell the types of counts apart. Of those, the least and the greatest are tried.
    hard.sort_by_cached_key(Instance::to_string);
    for alike in hard.chunk_by(|a, b| a.to_string() == b.to_string()) {
        TRIED.fetch_add(1, Relaxed);
        for instance in alike.iter().take(1).chain(alike[1..].last()) {
            instance.try_thoroughly().context("the rule is wrong")?;
        }
    }
    Ok(())
}
