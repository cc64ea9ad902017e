//! Puts claims to z3.

use crate::claim::{self, input};
use crate::{Inputs, Instance};
use anyhow::{Context, Result, anyhow, ensure};
use std::collections::BTreeSet;
use std::io::Write;
use std::process::Command;

/// What became of an instance.
#[derive(Clone)]
pub enum Verdict {
    /// It is right for every input.
    Proved,
    /// The solver reached its limit.
    Unknown,
    /// It is wrong, as this says.
    Refuted(String),
}

/// The lines that z3 prints for a script.
pub fn run(script: &str) -> Result<Vec<String>> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(script.as_bytes())?;
    let output =
        Command::new("z3").arg("-smt2").arg(file.path()).output().context("cannot run z3")?;
    let text = String::from_utf8(output.stdout)?;
    let complaint = text.lines().find(|line| line.starts_with("(error"));
    ensure!(output.status.success(), "z3 ended with {}: {complaint:?}", output.status);
    Ok(text.lines().map(String::from).collect())
}

/// The instances that share the first part of their claims.
struct Group {
    is_wrong: String,
    counts_fit: BTreeSet<String>,
    variables: BTreeSet<String>,
    members: Vec<usize>,
}

impl Group {
    fn query(&self, then: &str) -> String {
        let counts_fit = Vec::from_iter(self.counts_fit.iter().cloned()).join(" ");
        query(&self.variables, &format!("(and (or {counts_fit}) {})", self.is_wrong), then)
    }
}

/// Commands that ask whether a formula has a model, and `then` what it is.
pub fn query(variables: &BTreeSet<String>, formula: &str, then: &str) -> String {
    let declare = |name| format!("(declare-const {name} (_ BitVec 64))");
    let variables: String = variables.iter().map(declare).collect();
    let tactic = if formula.contains("fp") { "qffp" } else { "qfbv" };
    format!("(push){variables}(assert {formula})(check-sat-using {tactic}){then}(pop)\n")
}

/// A verdict on each instance. The solver may spend `effort` on each: a count of its own steps, so
/// that the verdicts do not depend on the speed of the machine.
pub fn judge(instances: &[Instance], effort: u64) -> Result<Vec<Verdict>> {
    let mut groups: Vec<Group> = Vec::new();
    for (index, instance) in instances.iter().enumerate() {
        let claim = claim::against(instance)?;
        let (is_wrong, mut variables) = claim.is_wrong.print();
        let inputs = instance.constants().chain(instance.variables());
        variables.extend(inputs.map(|path| input(path).print().0));
        let place = groups.iter().position(|group| group.is_wrong == is_wrong);
        let place = place.unwrap_or_else(|| {
            let (counts_fit, variables, members) = Default::default();
            groups.push(Group { is_wrong, counts_fit, variables, members });
            groups.len() - 1
        });
        groups[place].counts_fit.insert(claim.counts_fit.print().0);
        groups[place].variables.extend(variables);
        groups[place].members.push(index);
    }
    let limit = format!("(set-option :rlimit {effort})\n");
    let answers = run(&groups.iter().fold(limit.clone(), |all, group| all + &group.query("")))?;
    ensure!(answers.len() == groups.len(), "z3 answered {answers:?}");
    let mut verdicts = vec![Verdict::Unknown; instances.len()];
    for (group, answer) in groups.iter().zip(answers) {
        let verdict = match answer.as_str() {
            "unsat" => Verdict::Proved,
            "sat" => Verdict::Refuted(counterexample(group, instances)?),
            _ => Verdict::Unknown,
        };
        group.members.iter().for_each(|&member| verdicts[member] = verdict.clone());
    }
    Ok(verdicts)
}

/// Asks again about a group that has a model, and says what each side does with those inputs.
fn counterexample(group: &Group, instances: &[Instance]) -> Result<String> {
    let requests: String =
        group.variables.iter().map(|name| format!("(eval {name} :completion true)")).collect();
    let answers = run(&group.query(&requests))?;
    let inputs_of = |instance: &Instance| -> Result<Inputs> {
        let value = |path: &Vec<usize>| {
            let name = input(path).print().0;
            let (_, answer) =
                group.variables.iter().zip(&answers[1..]).find(|(it, _)| **it == name)?;
            let bits = u64::from_str_radix(answer.strip_prefix("#x")?, 16).ok()?;
            Some((path.clone(), instance.ty(path).wrap(bits as i64)))
        };
        let inputs = instance.constants().chain(instance.variables()).map(value);
        let inputs: Vec<_> =
            inputs.collect::<Option<_>>().ok_or_else(|| anyhow!("z3 answered {answers:?}"))?;
        Ok(inputs.into_iter().chain(instance.fixed_constants()).collect())
    };
    for &member in &group.members {
        if let Err(difference) = instances[member].try_on(&inputs_of(&instances[member])?) {
            return Ok(difference.to_string());
        }
    }
    let first = &instances[group.members[0]];
    let code = first.show(&inputs_of(first)?);
    Ok(format!("{code} can differ, by a trap code or by a value that the IR leaves unspecified"))
}
