//! The options that show what the compiler does, and the observer that prints it to standard error.

mod remarks;
mod stats;

use crate::failure::Failure;
use crate::terminal::{NOTE, painted, tell};
use clap::Args;
use planish::inspect::{Observer, Remark, Snapshot};
use planish_ssa::passes::Pass;
use planish_ssa::{Module, SymbolData, unknown_name};
use remarks::{RemarkForm, Remarks};
use stats::Stats;
use std::sync::Arc;

#[derive(Args)]
#[command(next_help_heading = "Seeing inside")]
pub struct ReportOptions {
    /// Print the IR after these passes, after `all`, or as it comes in with `input`
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = moment)]
    print_after: Vec<String>,
    /// Say which checks were removed, rotates found and calls inlined, and why or why not
    #[arg(long, value_name = "FORM", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    remarks: Option<RemarkForm>,
    /// Count the ops before and after, the rules that fired, and the spills
    #[arg(long)]
    stats: bool,
    /// Show only this function, in reports and in IR that is written
    #[arg(long, value_name = "NAME")]
    only_function: Option<String>,
}

const PSEUDO_PASSES: [&str; 2] = ["all", "input"];

fn moment(name: &str) -> Result<String, String> {
    if PSEUDO_PASSES.contains(&name) {
        Ok(name.into())
    } else {
        Pass::from_name(name).map(|_| name.into())
    }
}

impl ReportOptions {
    pub fn needs_positions(&self) -> bool {
        self.remarks.is_some()
    }

    /// The symbol of the function that was asked for, by that or by its name in the source.
    pub fn function<'m>(&self, module: &'m Module) -> Result<Option<&'m str>, Failure> {
        let Some(name) = &self.only_function else { return Ok(None) };
        let name = name.strip_prefix('@').filter(|_| module.find(name).is_none()).unwrap_or(name);
        let functions = || module.functions().map(|(symbol, _)| &module[symbol]);
        if let Some(own) = functions().find(|own| own.name() == name) {
            return Ok(Some(own.name()));
        }
        let is_called =
            |own: &&SymbolData| own.origin.as_ref().is_some_and(|it| it.declaration.name == name);
        match functions().filter(is_called).map(SymbolData::name).collect::<Vec<_>>()[..] {
            [symbol] => Ok(Some(symbol)),
            [] => Err(Failure::in_call(unknown_name(
                "function",
                name,
                functions().map(SymbolData::name),
            ))),
            ref several => {
                Err(Failure::in_call(format_args!("{name:?} could be any of {several:?}")))
            }
        }
    }

    /// An observer for a pipeline, if any report was asked for.
    pub fn reporter(
        &self,
        passes: &[Pass],
        function: Option<&str>,
    ) -> Result<Option<Arc<Reporter>>, Failure> {
        let parts =
            |pass: &Pass| if *pass == Pass::Tidy { Pass::TIDY.to_vec() } else { vec![*pass] };
        let run: Vec<Pass> = passes.iter().flat_map(parts).collect();
        let mut print_after = self.print_after.clone();
        for pass in self.print_after.iter().filter_map(|name| Pass::from_name(name).ok()) {
            if !parts(&pass).iter().any(|part| run.contains(part)) {
                return Err(Failure::in_call(format_args!(
                    "`{}` is not among the passes that run",
                    pass.name()
                )));
            }
            print_after.extend(parts(&pass).iter().map(|part| part.name().into()));
        }
        let is_wanted = !print_after.is_empty() || self.remarks.is_some() || self.stats;
        let (function, stats) = (function.map(String::from), self.stats.then(Stats::default));
        Ok(is_wanted.then(|| {
            Arc::new(Reporter {
                function,
                print_after,
                remarks: self.remarks.map(Remarks::new),
                stats,
            })
        }))
    }
}

pub struct Reporter {
    function: Option<String>,
    print_after: Vec<String>,
    remarks: Option<Remarks>,
    stats: Option<Stats>,
}

impl Reporter {
    pub fn finish(&self) {
        self.remarks.iter().for_each(tell);
        self.stats.iter().for_each(tell);
    }
}

impl Observer for Reporter {
    fn follows(&self, function: &str) -> bool {
        self.function.as_ref().is_none_or(|only| only == function)
    }

    fn after_pass(&self, snapshot: &Snapshot) {
        let pass = snapshot.pass();
        if self
            .print_after
            .iter()
            .any(|name| name == "all" || pass.split(',').any(|run| run == name))
        {
            tell(format_args!("{}\n{snapshot}\n\n", painted(NOTE, format_args!("; after {pass}"))));
        }
    }

    fn remark(&self, remark: &Remark) {
        if let Some(remarks) = &self.remarks {
            remarks.add(remark);
        }
    }

    fn count(&self, group: &'static str, name: &'static str, amount: u64) {
        self.stats.iter().for_each(|stats| stats.add(group, name, amount));
    }
}
