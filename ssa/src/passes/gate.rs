//! Holds back some of the optimiser's rewrites, so that a faulty one can be found by bisection, and
//! takes notes of them for an observer.
//!
//! Each rewrite that could be left out asks first. An open gate, which is the default, costs one test.

use super::Pass;
use super::simplify::rule_names;
use crate::ir::{Function, Symbol, Value};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Says which rewrites may be made. Its clones share one tank of fuel.
#[derive(Clone, Debug, Default)]
pub struct Gate(Option<Arc<Mutex<Ledger>>>);

#[derive(Debug, Default)]
struct Ledger {
    fuel: Option<u64>,
    /// In order.
    skipped_rules: Vec<&'static str>,
    tally: Tally,
    notes: Option<Notes>,
}

/// What the running pass has said so far.
#[derive(Debug, Default)]
pub(super) struct Notes {
    pub rewrites: Vec<Rewrite>,
    pub checks: Vec<(Value, Verdict)>,
    /// Each call with its caller and its callee.
    pub calls: Vec<(Symbol, Value, Symbol, Verdict)>,
}

/// A rewrite that was made.
#[derive(Clone, Copy, Debug)]
pub struct Rewrite {
    /// The rule, the part of the simplifying walk, or the pass.
    pub name: &'static str,
    /// If that is told, the instruction that it was made for, and the first value that it may have added.
    pub site: Option<(Value, Value)>,
}

/// Why a check can go or a call be inlined, or else why not.
pub(super) type Verdict = Result<String, String>;

/// What has passed a gate.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// How many rewrites were made.
    pub made: u64,
    /// Whether any was refused for want of fuel.
    pub ran_out: bool,
    /// The rule, the part of the simplifying walk, or the pass, that made the last.
    pub last: Option<&'static str>,
    /// The function in which it did.
    pub function: Option<String>,
}

impl Gate {
    /// A gate that lets `fuel` rewrites through, and no rule that is in `skipped` or is not in `only`.
    /// Those lists hold what [`is_rule_or_group`] accepts.
    pub fn new(fuel: Option<u64>, only: Option<&[String]>, skipped: &[String]) -> Gate {
        let is_in = |list: &[String], rule| list.iter().any(|name| covers(name, rule));
        let is_skipped = |&rule: &&'static str| {
            is_in(skipped, rule) || only.is_some_and(|only| !is_in(only, rule))
        };
        let mut skipped_rules: Vec<_> = rule_names().filter(is_skipped).collect();
        skipped_rules.sort_unstable();
        let is_open = fuel.is_none() && skipped_rules.is_empty();
        Gate(
            (!is_open)
                .then(|| Arc::new(Mutex::new(Ledger { fuel, skipped_rules, ..Ledger::default() }))),
        )
    }

    /// This gate, taking notes from now on.
    pub(super) fn taking_notes(self) -> Gate {
        let gate = Gate(Some(self.0.unwrap_or_default()));
        gate.ledger().into_iter().for_each(|mut ledger| ledger.notes = Some(Notes::default()));
        gate
    }

    /// Whether it never refuses, and takes no notes. If not, functions must be optimised in their order.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.0.is_none()
    }

    /// What has passed so far, unless it is open.
    pub fn tally(&self) -> Option<Tally> {
        self.ledger().map(|ledger| ledger.tally.clone())
    }

    /// Asks for a rewrite that will be made if the answer is yes.
    #[inline]
    pub(super) fn permits(&self, rewrite: &'static str) -> bool {
        self.is_open() || self.admit(Rewrite { name: rewrite, site: None })
    }

    /// As [`permits`](Self::permits), for a rewrite of one instruction.
    #[inline]
    pub(super) fn permits_at(
        &self,
        name: &'static str,
        function: &Function,
        subject: Value,
    ) -> bool {
        self.is_open()
            || self.admit(Rewrite { name, site: Some((subject, function.values.next_key())) })
    }

    /// Asks whether a pass may start.
    #[inline]
    pub(super) fn permits_pass(&self, pass: Pass) -> bool {
        !pass.is_optional() || self.is_open() || self.charge(pass.name())
    }

    /// Lets a pass add to the notes, if any are taken.
    #[inline]
    pub(super) fn note(&self, add: impl FnOnce(&mut Notes)) {
        if !self.is_open() {
            self.note_slowly(add);
        }
    }

    #[cold]
    #[inline(never)]
    fn note_slowly(&self, add: impl FnOnce(&mut Notes)) {
        if let Some(notes) = self.ledger().as_mut().and_then(|ledger| ledger.notes.as_mut()) {
            add(notes);
        }
    }

    /// The notes since they were last taken.
    pub(super) fn take_notes(&self) -> Notes {
        self.ledger().and_then(|mut it| it.notes.as_mut().map(std::mem::take)).unwrap_or_default()
    }

    #[cold]
    fn admit(&self, rewrite: Rewrite) -> bool {
        let is_admitted = self.charge(rewrite.name);
        self.note(|notes| notes.rewrites.extend(is_admitted.then_some(rewrite)));
        is_admitted
    }

    #[cold]
    fn charge(&self, rewrite: &'static str) -> bool {
        let Some(mut ledger) = self.ledger() else { return true };
        if ledger.skipped_rules.binary_search(&rewrite).is_ok() {
            return false;
        }
        let has_fuel = ledger.fuel.is_none_or(|fuel| ledger.tally.made < fuel);
        ledger.tally = match std::mem::take(&mut ledger.tally) {
            Tally { made, .. } if has_fuel => {
                Tally { made: made + 1, last: Some(rewrite), ..Tally::default() }
            }
            tally => Tally { ran_out: true, ..tally },
        };
        has_fuel
    }

    /// Says which function the latest rewrites were in.
    pub(super) fn finish_function(&self, name: &str) {
        if let Some(mut ledger) = self.ledger() {
            ledger.tally.function.get_or_insert_with(|| name.into());
        }
    }

    fn ledger(&self) -> Option<MutexGuard<'_, Ledger>> {
        Some(self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The groups of rules. Each file of rules is one.
pub fn rule_groups() -> Vec<&'static str> {
    let mut groups: Vec<_> = rule_names().map(group_of).collect();
    groups.sort_unstable();
    groups.dedup();
    groups
}

/// Whether a name is that of a group, as `bits` is, or of the rule on a line of its file, as `bits:3` is.
pub fn is_rule_or_group(name: &str) -> bool {
    rule_names().any(|rule| covers(name, rule))
}

fn covers(name: &str, rule: &str) -> bool {
    name == rule || name == group_of(rule)
}

fn group_of(rule: &str) -> &str {
    rule.split_once(':').map_or(rule, |(group, _)| group)
}
