//! Two threads against one, from IR in memory to object files, which must be the same.

use crate::Plan;
use crate::rounds::Rounds;
use crate::table::Table;
use anyhow::{Context, Result, ensure};
use planish_benches::{LEVELS, read_module};
use planish_codegen::{Options, Target, compile};
use planish_corpus::{Form, FrontEnd, Machine};
use planish_llvm::ReadOptions;
use planish_ssa::Module;
use std::time::Instant;

const THREADS: [usize; 2] = [1, 2];

pub fn report(plan: &Plan) -> Result<Vec<Table>> {
    let title = "Throughput on two threads as a multiple of that on one";
    let mut table = Table::new(title, &["Program", "Form"], LEVELS.map(|it| format!("-{it:?}")));
    let (front_end, options) = (FrontEnd::new(Machine::host()?), Options::new(Target::host()?));
    for form in plan.forms_or(&[Form::Optimised]) {
        let rows = plan.for_each_program(|program| {
            let files = front_end.ir_files(&program.sources()?, form)?;
            let modules = files.iter().map(|file| read_module(file, &ReadOptions::new()));
            let modules = modules.collect::<Result<Vec<_>>>()?;
            let at_level = |level| {
                speed_up(&modules, &options.clone().level(level), plan.close_rounds())
                    .with_context(|| format!("{} at -{level:?}", program.name))
            };
            LEVELS.into_iter().map(at_level).collect()
        })?;
        table.add_programs(form, &rows);
    }
    Ok(vec![table])
}

fn speed_up(modules: &[Module], options: &Options, rounds: u32) -> Result<f64> {
    let mut first = None;
    let rounds = Rounds::take_warm(&THREADS, rounds, |index| {
        let (options, start) = (options.clone().threads(THREADS[index]), Instant::now());
        let objects = modules.iter().map(|module| compile(module, &options));
        let objects = objects.collect::<Result<Vec<_>, _>>()?;
        let seconds = start.elapsed().as_secs_f64();
        let expected = first.get_or_insert_with(|| objects.clone());
        ensure!(objects == *expected, "the object files differ from one run to the next");
        Ok(seconds)
    })?;
    Ok(rounds.ratio(1, 2))
}
