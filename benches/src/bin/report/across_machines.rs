//! Planish at `-O2` on each machine: the size of its code beside `llc -O2`'s, and its throughput
//! beside its own for x86-64.

use crate::Plan;
use crate::rounds::Rounds;
use crate::table::Table;
use anyhow::Result;
use planish_benches::read_module;
use planish_codegen::{Options, Target, compile};
use planish_corpus::{Form, FrontEnd, Machine, Tool, output_of};
use planish_llvm::ReadOptions;
use planish_ssa::Module;
use std::path::PathBuf;
use std::time::Instant;

const SIZE: Tool = Tool::new("llvm-size-19", "llvm-19");

/// A program as clang made it for one machine.
struct Port {
    options: Options,
    modules: Vec<Module>,
}

pub fn report(plan: &Plan) -> Result<Vec<Table>> {
    Tool::require(&[SIZE])?;
    let names: Vec<_> = Machine::ALL.iter().map(|machine| machine.name).collect();
    let keys = &["Program", "Form"];
    let mut sizes = Table::new("Code size as a multiple of llc -O2's", keys, &names);
    let mut speeds = Table::new("Throughput as a multiple of that for x86-64", keys, &names[1..]);
    for form in plan.forms_or(&[Form::Optimised]) {
        let (mut size_rows, mut speed_rows) = (Vec::new(), Vec::new());
        for program in plan.programs() {
            let (sources, mut ports, mut ratios) = (program.sources()?, Vec::new(), Vec::new());
            for &machine in Machine::ALL {
                let front_end = FrontEnd::new(machine);
                let port =
                    ports.push_mut(Port::new(machine, &front_end.ir_files(&sources, form)?)?);
                ratios.push(
                    port.code_bytes()? / code_bytes(&front_end.llc_objects(&sources, form)?)?,
                );
            }
            size_rows.push((program, ratios));

            let rounds = Rounds::take(&names, plan.rounds, |index| ports[index].pace())?;
            let ratios = names[1..].iter().map(|name| rounds.ratio(names[0], name));
            speed_rows.push((program, ratios.collect()));
        }
        sizes.add_programs(form, &size_rows);
        speeds.add_programs(form, &speed_rows);
    }
    Ok(vec![sizes, speeds])
}

impl Port {
    fn new(machine: Machine, files: &[PathBuf]) -> Result<Port> {
        let modules = files.iter().map(|file| read_module(file, &ReadOptions::new()));
        let options = Options::new(Target::parse(machine.triple)?).threads(1);
        Ok(Port { options, modules: modules.collect::<Result<_>>()? })
    }

    fn objects(&self) -> Result<Vec<Vec<u8>>> {
        self.modules.iter().map(|module| Ok(compile(module, &self.options)?)).collect()
    }

    fn code_bytes(&self) -> Result<f64> {
        let (directory, mut files) = (tempfile::tempdir()?, Vec::new());
        for (index, object) in self.objects()?.iter().enumerate() {
            files.push(directory.path().join(format!("{index}.o")));
            std::fs::write(&files[index], object)?;
        }
        code_bytes(&files)
    }

    /// In seconds for each instruction of the IR.
    fn pace(&self) -> Result<f64> {
        let functions = self.modules.iter().flat_map(Module::functions);
        let count: usize = functions.map(|(_, function)| function.inst_count()).sum();
        let start = Instant::now();
        self.objects()?;
        Ok(start.elapsed().as_secs_f64() / count as f64)
    }
}

/// The total size of the sections of instructions.
fn code_bytes(objects: &[PathBuf]) -> Result<f64> {
    let listing = output_of(SIZE.command().arg("--format=sysv").args(objects))?;
    let sections = listing.lines().filter(|line| line.starts_with(".text"));
    sections
        .map(|line| Ok(line.split_whitespace().nth(1).unwrap_or_default().parse::<f64>()?))
        .sum()
}
