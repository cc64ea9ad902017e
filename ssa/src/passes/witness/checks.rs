//! Remarks on checks: those that a pass has removed or hoisted, and those that are left in the end.

use super::Witness;
use crate::ir::*;
use crate::passes::Pass;
use crate::passes::gate::Verdict;
use crate::passes::observer::{Topic, View};
use rustc_hash::FxHashMap;

/// The latest reason that each of a function's checks had to stay.
pub(super) type Doubts = FxHashMap<Value, String>;

#[derive(Clone, Copy)]
pub(super) struct Check {
    value: Value,
    block: Block,
    topic: Topic,
    code: TrapCode,
    position: Option<Position>,
}

pub(super) fn in_function(view: &View) -> Vec<Check> {
    let check = |(block, value)| {
        let (inst, position) = (&view.function[value], view.function.position(value));
        (inst.op.effect() == Effect::Check).then(|| Check {
            value,
            block,
            topic: topic_of(inst),
            code: inst.trap_code(),
            position,
        })
    };
    view.insts().filter_map(check).collect()
}

fn topic_of(check: &Inst) -> Topic {
    match (check.op, check.trap_code()) {
        (Op::Nilcheck, _) | (Op::TrapIf, TrapCode::NIL) => Topic::NilCheck,
        (Op::Boundscheck, _) | (Op::TrapIf, TrapCode::BOUNDS) => Topic::BoundsCheck,
        (_, TrapCode::DIVISION) => Topic::DivisionCheck,
        (Op::TrapIf, code) if code != TrapCode::OVERFLOW => Topic::Check,
        _ => Topic::OverflowCheck,
    }
}

impl Witness {
    pub(super) fn report_changed_checks(
        &mut self,
        view: &View,
        pass: Pass,
        notes: Vec<(Value, Verdict)>,
    ) {
        let (now, mut proofs) = (in_function(view), FxHashMap::default());
        for (check, verdict) in notes {
            match verdict {
                Ok(proof) => proofs.insert(check, proof),
                Err(doubt) => self.doubts[view.symbol].insert(check, doubt),
            };
        }
        let sited =
            view.rewrites.iter().filter_map(|rewrite| Some((rewrite.site?.0, rewrite.name)));
        let rules: FxHashMap<_, _> = sited.collect();
        let blocks: FxHashMap<_, _> = now.iter().map(|check| (check.value, check.block)).collect();
        // A check that was copied or rewritten lives on in a new one with its code and position.
        let new = now.iter().filter(|check| check.value >= self.first_new);
        let heirs: FxHashMap<_, _> =
            new.map(|check| ((check.code, check.position), check)).collect();
        for &Check { value, block, topic, code, position } in &self.checks {
            let heir = heirs.get(&(code, position)).map(|heir| heir.block);
            let (outcome, reason) = match blocks.get(&value).copied().or(heir) {
                Some(place) if pass == Pass::Hoist && place != block => {
                    ("hoisted", "it has the same outcome on every turn of its loop".into())
                }
                Some(_) => continue,
                None => {
                    let reason = proofs.remove(&value);
                    (
                        "removed",
                        reason.unwrap_or_else(|| why_gone(view, pass, value, rules.get(&value))),
                    )
                }
            };
            self.remark(view, position, topic, format!("{topic} {outcome}"), Ok(reason));
        }
    }

    pub(super) fn report_kept_checks(&mut self, view: &View) {
        let mut doubts = std::mem::take(&mut self.doubts[view.symbol]);
        for Check { value, topic, position, .. } in in_function(view) {
            let pass =
                if view.function[value].op == Op::Nilcheck { Pass::Nilcheck } else { Pass::Prove };
            let unseen = || format!("the pass `{}` has not looked at it", pass.name());
            let reason = doubts.remove(&value).unwrap_or_else(unseen);
            self.remark(view, position, topic, format!("{topic} kept"), Err(reason));
        }
    }
}

/// Why a check went, if its pass has not said.
fn why_gone(view: &View, pass: Pass, check: Value, rewrite: Option<&&str>) -> String {
    let (function, inst) = (view.function, &view.function[check]);
    String::from(match rewrite.copied() {
        Some("cse") => "the same check comes before it on every path",
        Some("conditions") => "an earlier branch or check has decided its condition",
        Some("constant folding") => "its operands are constants that pass it",
        Some(rule) => return format!("`{rule}` shows that it cannot fail"),
        None if pass == Pass::Promote => "the pointer is an address on the stack",
        None if pass == Pass::Decompose => "its operands are constants that pass it",
        None if inst.op == Op::TrapIf && function[inst.arg(0)].as_int() == Some(0) => {
            "its condition is always false"
        }
        None => "no run reaches it",
    })
}
