//! Planish at `-O2` on each machine: the size of its code beside `llc -O2`'s, and its throughput
//! beside its own for x86-64. The machines take turns, and a ratio compares runs of the same round.

use crate::against_llvm::{SIZE, code_bytes};
use crate::table::{Table, median};
use anyhow::Result;
use planish_benches::read_module;
use planish_codegen::{Options, Target, compile};
use planish_corpus::{Form, FrontEnd, Machine, Program, Tool};
use planish_llvm::ReadOptions;
use planish_ssa::Module;
use std::time::Instant;

/// A program as clang made it for one machine.
struct Port {
    options: Options,
    modules: Vec<Module>,
}

pub fn report(inputs: &[(Program, Form)], rounds: u32) -> Result<()> {
    Tool::require(&[Tool::LLC, SIZE])?;
    let names = || Machine::ALL.iter().map(|machine| machine.name);
    let mut sizes =
        Table::new("Code size as a multiple of llc -O2's", &["Program", "Form"], names());
    let mut speeds = Table::new(
        "Throughput as a multiple of that for x86-64",
        &["Program", "Form"],
        names().skip(1),
    );
    for &(program, form) in inputs {
        let (sources, mut ports, mut size_ratios) = (program.sources()?, Vec::new(), Vec::new());
        for &machine in Machine::ALL {
            let front_end = FrontEnd::new(machine);
            let modules = front_end
                .ir_files(&sources, form)?
                .into_iter()
                .map(|file| read_module(&file, &ReadOptions::new()));
            let options = Options::new(Target::parse(machine.triple)?).threads(1);
            let port = Port { options, modules: modules.collect::<Result<_>>()? };
            let ratio = port.code_bytes()? / code_bytes(&front_end.llc_objects(&sources, form)?)?;
            size_ratios.push(format!("{ratio:.2}"));
            ports.push(port);
        }
        sizes.add_row([program.name, &form.to_string()], size_ratios);

        let round = |_| ports.iter().map(Port::throughput).collect();
        let rounds: Vec<Vec<f64>> = (0..rounds).map(round).collect::<Result<_>>()?;
        let ratio = |index: usize| median(rounds.iter().map(|round| round[index] / round[0]));
        speeds.add_row(
            [program.name, &form.to_string()],
            (1..ports.len()).map(|index| format!("{:.2}", ratio(index))),
        );
    }
    println!("{sizes}\n{speeds}");
    Ok(())
}

impl Port {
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

    /// In instructions of the IR a second.
    fn throughput(&self) -> Result<f64> {
        let functions = self.modules.iter().flat_map(Module::functions);
        let count: usize = functions.map(|(_, function)| function.inst_count()).sum();
        let start = Instant::now();
        self.objects()?;
        Ok(count as f64 / start.elapsed().as_secs_f64())
    }
}
