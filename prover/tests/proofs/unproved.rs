//! `unproved.txt`: the instances that z3 gives up on, and that are tried on values instead.

use anyhow::{Context, Result, ensure};
use planish_prover::Instance;
use planish_rulegen::model::Variant;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/unproved.txt");
const HEADER: &str = "\
# The rules that z3 cannot prove within its limit, each with the typings at which it cannot.
# Those are tried on values instead. `PLANISH_BLESS=1 cargo test --test proofs` writes this file.
";

pub struct Unproved {
    /// Whether the solver is given everything, and the list is written anew.
    pub is_recording: bool,
    /// The instances by the text of their rule.
    listed: Mutex<BTreeMap<String, BTreeSet<String>>>,
}

impl Unproved {
    /// Reads the list, which must name nothing but these rules.
    pub fn read(variants: &[Variant]) -> Result<Unproved> {
        let is_recording = std::env::var_os("PLANISH_BLESS").is_some_and(|value| value == "1");
        let (text, mut listed) = (std::fs::read_to_string(PATH)?, BTreeMap::new());
        for entry in text.replace("\r\n", "\n").split("\n\n").skip(1) {
            let mut lines = entry.lines().map(|line| line.trim().to_string());
            let rule = lines.next().context("an entry is empty")?;
            if variants.iter().any(|variant| variant.text == rule) {
                listed.insert(rule, lines.collect());
            } else {
                ensure!(is_recording, "unproved.txt lists `{rule}`, which is not a rule");
            }
        }
        Ok(Unproved { is_recording, listed: Mutex::new(listed) })
    }

    pub fn lists(&self, instance: &Instance) -> bool {
        let listed = self.listed.lock().unwrap();
        let instances = listed.get(&instance.variant.text).filter(|_| !self.is_recording);
        instances.is_some_and(|instances| instances.contains(&instance.to_string()))
    }

    /// Makes these the unproved instances of a rule.
    pub fn replace(&self, rule: &Variant, instances: &[Instance]) {
        let instances = instances.iter().map(Instance::to_string).collect();
        self.listed.lock().unwrap().insert(rule.text.clone(), instances);
    }

    /// Writes the list, if that was asked for.
    pub fn record(&self) -> Result<()> {
        let mut text = HEADER.to_string();
        for (rule, instances) in self.listed.lock().unwrap().iter().filter(|it| !it.1.is_empty()) {
            text += &format!("\n{rule}\n");
            text.extend(instances.iter().map(|instance| format!("    {instance}\n")));
        }
        if self.is_recording {
            std::fs::write(PATH, text)?;
        }
        Ok(())
    }
}
