//! The binary form against the text form, from bytes in memory to verified modules.

use crate::Plan;
use crate::rounds::Rounds;
use crate::table::Table;
use anyhow::{Result, ensure};
use planish_benches::read_module;
use planish_corpus::{Form, FrontEnd, Machine, Program};
use planish_llvm::ReadOptions;
use planish_ssa::{binary, text};
use std::time::Instant;

pub fn report(plan: &Plan) -> Result<Vec<Table>> {
    let columns = ["Loads times as fast", "Times as small", "Milliseconds to load"];
    let mut table =
        Table::new("The binary form against the text form", &["Program", "Form"], columns);
    for form in plan.forms_or(&[Form::Optimised, Form::Raw]) {
        table.add_programs(
            form,
            &plan.for_each_program(|program| measure(program, form, plan.close_rounds()))?,
        );
    }
    Ok(vec![table])
}

fn measure(program: Program, form: Form, rounds: u32) -> Result<Vec<f64>> {
    let (mut texts, mut binaries) = (Vec::new(), Vec::new());
    for file in FrontEnd::new(Machine::host()?).ir_files(&program.sources()?, form)? {
        let module = read_module(&file, &ReadOptions::new())?;
        texts.push(text::print(&module));
        binaries.push(binary::write(&module));
    }
    let rivals = ["text", "binary"];
    let rounds = Rounds::take_warm(&rivals, rounds, |index| {
        let start = Instant::now();
        let modules: Vec<_> = match rivals[index] {
            "text" => texts.iter().map(|source| text::parse(source).ok()).collect(),
            _ => binaries.iter().map(|bytes| binary::read(bytes).ok()).collect(),
        };
        let seconds = start.elapsed().as_secs_f64();
        ensure!(modules.iter().all(Option::is_some), "a module does not read back");
        Ok(seconds)
    })?;
    let shrinkage = texts.concat().len() as f64 / binaries.concat().len() as f64;
    Ok(vec![rounds.ratio("text", "binary"), shrinkage, 1e3 * rounds.seconds("binary")])
}
