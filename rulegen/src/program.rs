//! A whole set of sources: reads them, checks the rules against each other, and writes the functions.

use crate::expression::{QUERY, builtin_module, rust_type};
use crate::syntax::{Declaration, Form, Item, Role, Rule};
use crate::tree::{self, Leaf};
use crate::vocabulary::Vocabulary;
use crate::{Checked, Error, Mode, Source, pattern, result};
use std::collections::{BTreeMap, BTreeSet};

/// Generated code is written for the compiler, not for its lints.
const ALLOW: &str = "#[allow(unused, unreachable_code, clippy::all)]\n";

pub struct Program {
    mode: Mode,
    vocabulary: Vocabulary,
    /// Each rule with its file and line.
    rules: Vec<(String, Rule)>,
}

/// The rules whose root is an op, or those of one helper.
#[derive(Default)]
struct Function {
    leaves: Vec<Leaf>,
    callees: BTreeSet<String>,
}

/// The functions by the name of their helper. `None` is the entry point.
type Functions = BTreeMap<Option<String>, Function>;

impl Program {
    pub fn read(mode: Mode, sources: &[Source]) -> Result<Program, Error> {
        let mut program = Program { mode, vocabulary: Vocabulary::default(), rules: Vec::new() };
        for source in sources {
            for (place, item) in source.items()? {
                program
                    .add_item(&place, item)
                    .map_err(|cause| Error(format!("{place}: {cause}")))?;
            }
        }
        Ok(program)
    }

    fn add_item(&mut self, place: &str, item: Item) -> Checked<()> {
        match item {
            Item::Rule(rule) => self.rules.push((place.into(), rule)),
            Item::Canonical => self.vocabulary.is_canonical = true,
            Item::Declaration(_, Declaration::Prototype(Role::Query, _))
                if self.mode == Mode::Rewrite =>
            {
                return Err("a generic rule must be provable, so it can ask no query".into());
            }
            Item::Declaration(name, declaration) => self.vocabulary.declare(name, declaration)?,
        }
        Ok(())
    }

    /// What the entry point yields.
    fn entry_kind(&self) -> &'static str {
        if self.mode == Mode::Rewrite { "Value" } else { "Reg" }
    }

    fn add_rule(&self, place: &str, rule: &Rule, functions: &mut Functions) -> Checked<()> {
        let Form::Apply(root, _) = &rule.pattern.form else {
            unreachable!("a rule starts with `(`")
        };
        let helper = self.vocabulary.helper(root);
        let kind = helper.map_or(self.entry_kind(), |helper| &helper.result);
        let function = functions.entry(helper.map(|_| root.clone())).or_default();
        let (count_before, mut shadow) = (function.leaves.len(), String::new());
        for matched in pattern::variants(&self.vocabulary, self.mode, rule)? {
            let tests = matched.tests.clone();
            let body = result::compile(&self.vocabulary, self.mode, rule, matched, kind)?;
            function.callees.extend(body.helpers);
            match function.leaves.iter().find(|earlier| earlier.tests.subsume(&tests)) {
                Some(earlier) => shadow.clone_from(&earlier.place),
                None => function.leaves.push(Leaf {
                    place: place.into(),
                    tests,
                    statements: body.statements,
                }),
            }
        }
        if function.leaves.len() == count_before {
            return Err(format!(
                "this rule can never fire: the one at {shadow} takes all that it matches"
            ));
        }
        Ok(())
    }

    pub fn to_rust(&self, context: &str) -> Result<String, Error> {
        let mut functions = Functions::from([(None, Function::default())]);
        for (place, rule) in &self.rules {
            self.add_rule(place, rule, &mut functions)
                .map_err(|cause| Error(format!("{place}: {cause}")))?;
        }
        let mut rust = builtin_module();
        for (name, (role, helper)) in &self.vocabulary.callables {
            if *role != Role::Helper {
                continue;
            }
            let function = functions
                .get(&Some(name.clone()))
                .ok_or(Error(format!("helper `{name}` has no rule")))?;
            if reaches(&functions, function, name) {
                let place = &function.leaves[0].place;
                return Err(Error(format!(
                    "{place}: helper `{name}` calls itself, so the input would bound its depth"
                )));
            }
            let params = helper.params.iter().enumerate();
            let params: String = params
                .map(|(index, kind)| format!(", param_{index}: {}", rust_type(kind)))
                .collect();
            let header = format!(
                "helper_{name}(cx: &mut {context}{params}) -> Option<{}>",
                rust_type(&helper.result)
            );
            rust += &function_text(&header, &function.leaves, true);
        }
        let (leaves, kind) = (&functions[&None].leaves, self.entry_kind());
        rust += &function_text(
            &format!("apply(cx: &mut {context}, root: &Inst) -> Option<{kind}>"),
            leaves,
            false,
        );
        if self.mode == Mode::Lower {
            rust += &function_text(
                "covers(cx: &Coverage, root: &Inst) -> Option<()>",
                &certain(leaves),
                false,
            );
        }
        Ok(rust)
    }
}

fn function_text(header: &str, leaves: &[Leaf], in_helper: bool) -> String {
    format!("\n{ALLOW}pub(super) fn {header} {{\n{}    None\n}}\n", tree::write(leaves, in_helper))
}

/// Whether `start` calls the helper `goal`, directly or not.
fn reaches(functions: &Functions, start: &Function, goal: &str) -> bool {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(function) = pending.pop() {
        let new = function.callees.iter().filter(|&callee| seen.insert(callee.as_str()));
        pending.extend(new.filter_map(|callee| functions.get(&Some(callee.clone()))));
    }
    seen.contains(goal)
}

/// The most general of the leaves whose match can be foreseen before lowering, without their bodies.
fn certain(leaves: &[Leaf]) -> Vec<Leaf> {
    let mut general: Vec<Leaf> = Vec::new();
    for leaf in
        leaves.iter().filter(|leaf| !leaf.tests.guards.iter().any(|guard| guard.contains(QUERY)))
    {
        general.retain(|earlier| !leaf.tests.subsume(&earlier.tests));
        general.push(Leaf { statements: vec!["return Some(());".into()], ..leaf.clone() });
    }
    general
}
