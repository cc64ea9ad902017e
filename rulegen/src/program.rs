//! A whole set of sources: reads them, checks the rules against each other, and writes the functions.

use crate::model::{Head, Variant};
use crate::syntax::{Declaration, Form, Item, Role, Rule};
use crate::tree::{self, Leaf};
use crate::vocabulary::Vocabulary;
use crate::{Checked, Entry, Error, Mode, Source, pattern, result};
use std::collections::BTreeSet;

/// Generated code is written for the compiler, not for its lints.
const ALLOW: &str = "#[allow(unused, unreachable_code, clippy::all)]\n";

pub struct Program {
    mode: Mode,
    vocabulary: Vocabulary,
    /// The variants of every rule, in order of priority.
    pub variants: Vec<Variant>,
}

impl Program {
    pub fn read(mode: Mode, sources: &[Source]) -> Result<Program, Error> {
        let mut program = Program { mode, vocabulary: Vocabulary::default(), variants: Vec::new() };
        let entries = sources.iter().map(Source::entries).collect::<Result<Vec<_>, _>>()?.concat();
        // A rule may use what is declared below it.
        let (rules, declarations): (Vec<_>, Vec<_>) =
            entries.iter().partition(|entry| matches!(entry.item, Item::Rule(_)));
        for entry in declarations.into_iter().chain(rules) {
            program.add(entry).map_err(|cause| Error(format!("{}: {cause}", entry.place)))?;
        }
        Ok(program)
    }

    fn add(&mut self, entry: &Entry) -> Checked<()> {
        match &entry.item {
            Item::Rule(rule) => self.add_rule(entry, rule)?,
            Item::Canonical => self.vocabulary.is_canonical = true,
            Item::Declaration(_, Declaration::Prototype(Role::Query, _))
                if self.mode == Mode::Rewrite =>
            {
                return Err("a generic rule must be provable, so it can ask no query".into());
            }
            Item::Declaration(name, declaration) => {
                self.vocabulary.declare(name.clone(), declaration.clone())?;
            }
        }
        Ok(())
    }

    /// What the entry point yields.
    fn entry_kind(&self) -> &'static str {
        if self.mode == Mode::Rewrite { "Value" } else { "Reg" }
    }

    /// The variants that are compiled into a helper, or into the entry point.
    fn function(&self, helper: Option<&str>) -> impl Iterator<Item = &Variant> {
        let is_member = move |variant: &&Variant| variant.helper.as_deref() == helper;
        self.variants.iter().filter(is_member).filter(|variant| variant.hidden_by.is_none())
    }

    fn add_rule(&mut self, entry: &Entry, rule: &Rule) -> Checked<()> {
        let Form::Apply(root, _) = &rule.pattern.form else {
            unreachable!("a rule starts with `(`")
        };
        let prototype = self.vocabulary.helper(root);
        let kind = prototype.map_or(self.entry_kind(), |helper| &helper.result);
        let helper = prototype.map(|_| root.as_str());
        let line = entry.place.rsplit('/').next().unwrap_or_default();
        for matched in pattern::variants(&self.vocabulary, self.mode, rule)? {
            let (tests, is_swapped) = (matched.tests.clone(), matched.is_swapped);
            let (steps, result) =
                result::compile(&self.vocabulary, self.mode, rule, matched, kind)?;
            let hider = self.function(helper).find(|earlier| earlier.tests.subsume(&tests));
            let siblings = self.variants.iter().rev().take_while(|it| it.place == entry.place);
            self.variants.push(Variant {
                place: entry.place.clone(),
                text: entry.text.clone(),
                name: format!("{line}#{}", siblings.count()),
                helper: helper.map(String::from),
                is_swapped,
                hidden_by: hider.map(|earlier| earlier.place.clone()),
                tests,
                steps,
                result,
            });
        }
        Ok(())
    }

    fn check_every_rule_can_fire(&self) -> Result<(), Error> {
        for rule in self.variants.chunk_by(|a, b| (&a.place, &a.text) == (&b.place, &b.text)) {
            let hiders: Option<Vec<_>> = rule.iter().map(|it| it.hidden_by.as_ref()).collect();
            if let Some([.., hider]) = hiders.as_deref() {
                return Err(Error(format!(
                    "{}: this rule can never fire: the one at {hider} takes all that it matches",
                    rule[0].place
                )));
            }
        }
        Ok(())
    }

    pub fn to_rust(&self, context: &str) -> Result<String, Error> {
        self.check_every_rule_can_fire()?;
        let mut rust = format!("{ALLOW}mod builtin {{\n{}}}\n", include_str!("builtin.rs"));
        for (name, (role, helper)) in &self.vocabulary.callables {
            if *role != Role::Helper {
                continue;
            }
            let first = self.function(Some(name)).next();
            let place = &first.ok_or(Error(format!("helper `{name}` has no rule")))?.place;
            if self.calls_itself(name) {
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
            rust += &function_text(&header, &self.leaves(Some(name)), true);
        }
        let (leaves, kind) = (self.leaves(None), self.entry_kind());
        rust += &function_text(
            &format!("apply(cx: &mut {context}, root: &Inst) -> Option<{kind}>"),
            &leaves,
            false,
        );
        if self.mode == Mode::Lower {
            rust += &function_text(
                "covers(cx: &Coverage, root: &Inst) -> Option<()>",
                &certain(&leaves),
                false,
            );
        } else {
            let names: BTreeSet<_> = self.variants.iter().map(rule_name).collect();
            rust += &format!("{ALLOW}pub const NAMES: &[&str] = &{:?};\n", Vec::from_iter(names));
        }
        Ok(rust)
    }

    fn leaves<'a>(&'a self, helper: Option<&'a str>) -> Vec<Leaf<'a>> {
        let leaf = |variant: &'a Variant| {
            let trace = (self.mode == Mode::Lower).then(|| format!("fired({:?});", variant.name));
            let steps = variant.steps.iter().enumerate();
            let steps = steps.map(|(index, step)| format!("let step_{index} = {step};"));
            let end = format!("return Some({});", variant.result);
            let statements = trace.into_iter().chain(steps).chain([end]).collect();
            let consent = (self.mode == Mode::Rewrite)
                .then(|| format!("cx.permits({:?})", rule_name(variant)));
            Leaf { place: &variant.place, tests: &variant.tests, consent, statements }
        };
        self.function(helper).map(leaf).collect()
    }

    /// Whether a helper reaches itself, directly or not.
    fn calls_itself(&self, helper: &str) -> bool {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![helper]);
        while let Some(caller) = pending.pop() {
            for step in self.function(Some(caller)).flat_map(|variant| &variant.steps) {
                if let Head::Helper(callee) = &step.head
                    && seen.insert(callee.as_str())
                {
                    pending.push(callee);
                }
            }
        }
        seen.contains(helper)
    }
}

/// The Rust type of a kind. Those that the language does not know must be in scope.
fn rust_type(kind: &str) -> &str {
    match kind {
        "Int" => "i64",
        "Bool" => "bool",
        "Unit" => "()",
        _ => kind,
    }
}

fn function_text(header: &str, leaves: &[Leaf], in_helper: bool) -> String {
    format!("\n{ALLOW}pub(super) fn {header} {{\n{}    None\n}}\n", tree::write(leaves, in_helper))
}

/// The most general of the leaves whose match can be foreseen before lowering, without their bodies.
fn certain<'a>(leaves: &[Leaf<'a>]) -> Vec<Leaf<'a>> {
    let is_query = |head: &Head| matches!(head, Head::Query(_));
    let mut general: Vec<Leaf> = Vec::new();
    for leaf in leaves {
        if !leaf.tests.guards.iter().any(|guard| guard.mentions(&is_query)) {
            general.retain(|earlier| !leaf.tests.subsume(earlier.tests));
            let statements = vec!["return Some(());".into()];
            general.push(Leaf { consent: None, statements, ..*leaf });
        }
    }
    general
}

/// What the command line calls a generic rule, as in `bits:12`.
fn rule_name(variant: &Variant) -> String {
    variant.place.rsplit('/').next().unwrap_or_default().replace(".rules:", ":")
}
