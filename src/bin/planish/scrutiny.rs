//! The options that corner a fault in the optimiser.

use crate::terminal;
use clap::Args;
use planish_ssa::passes::{Gate, Tally, is_rule_or_group, rule_groups};

#[derive(Args)]
#[command(next_help_heading = "Cornering a fault")]
pub struct ScrutinyOptions {
    /// Apply no rules but these: groups such as `bits`, or rules such as `bits:3`
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = rule_or_group)]
    only_rules: Option<Vec<String>>,
    /// Apply none of these rules or groups
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = rule_or_group)]
    skip_rules: Vec<String>,
    /// Stop optimising after this many rewrites, and say which was the last
    #[arg(long, value_name = "N")]
    fuel: Option<u64>,
    /// Verify the IR after each pass, which is always done if IR is written
    #[arg(long)]
    pub verify_each: bool,
}

fn rule_or_group(name: &str) -> Result<String, String> {
    let name = name.replace(".rules", "");
    match is_rule_or_group(&name) {
        true => Ok(name),
        false => Err(format!(
            "a rule is GROUP:LINE, by the line of ssa/rules/GROUP.rules that it starts on, and the groups are {}",
            rule_groups().join(", ")
        )),
    }
}

impl ScrutinyOptions {
    /// A gate with a full tank.
    pub fn gate(&self) -> Gate {
        Gate::new(self.fuel, self.only_rules.as_deref(), &self.skip_rules)
    }

    /// Does some work under a gate, and then says how far the fuel went.
    pub fn apply<T>(&self, work: impl FnOnce(Gate) -> T) -> T {
        let gate = self.gate();
        let outcome = work(gate.clone());
        if let Some(tally) = gate.tally().filter(|_| self.fuel.is_some()) {
            terminal::note(account(tally));
        }
        outcome
    }
}

fn account(Tally { made, ran_out, last, function }: Tally) -> String {
    let end = if ran_out { "the fuel ran out" } else { "the optimiser was done" };
    let last = last
        .zip(function)
        .map(|(last, name)| format!("; the last was by `{last}`, in @{}", name.escape_debug()));
    format!("{end} after {made} rewrites{}", last.unwrap_or_default())
}
