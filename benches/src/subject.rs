//! A program as both backends are given it: the same functions, op for op.

use crate::cranelift::{self, Effort, Translation};
use anyhow::{Context, Result, ensure};
use planish_codegen::Target;
use planish_corpus::{Form, FrontEnd, Machine, Program};
use planish_llvm::ReadOptions;
use planish_ssa::passes::{Optimizer, Pass};
use planish_ssa::{Definition, Linkage, Module};
use std::fs;
use std::path::Path;

/// A real program in one form, in memory.
pub struct Subject {
    /// The machine that it is compiled for.
    pub machine: Machine,
    /// The same, as Planish names it.
    pub target: Target,
    /// Planish's input: a module for each source file.
    pub modules: Vec<Module>,
    /// Cranelift's input.
    pub(crate) translations: Vec<Translation>,
    /// The functions that neither side compiles, because Cranelift cannot, each with the reason.
    pub left_out: Vec<String>,
    /// How many instructions there were before those were left out.
    pub whole_inst_count: usize,
}

impl Subject {
    /// Reads and translates a program. Cranelift's verifier checks the translation.
    pub fn load(program: Program, form: Form, machine: Machine) -> Result<Subject> {
        ensure!(program.is_plain(), "Cranelift cannot express enough of {}", program.name);
        Subject::read(program, form, machine, Subject::add)
    }

    /// Reads all of a program, for Planish alone.
    pub fn load_whole(program: Program, form: Form, machine: Machine) -> Result<Subject> {
        Subject::read(program, form, machine, |subject, module| {
            subject.modules.push(module);
            Ok(())
        })
    }

    fn read(
        program: Program,
        form: Form,
        machine: Machine,
        add: fn(&mut Subject, Module) -> Result<()>,
    ) -> Result<Subject> {
        let target = Target::parse(machine.triple)?;
        let (modules, translations, left_out, whole_inst_count) = Default::default();
        let mut subject =
            Subject { machine, target, modules, translations, left_out, whole_inst_count };
        for file in FrontEnd::new(machine).ir_files(&program.sources()?, form)? {
            let mut module = read_module(&file, &ReadOptions::new())?;
            // Cranelift leaves these jobs to its front end.
            let passes = [Pass::InlineAlways, Pass::Prune, Pass::Decompose];
            Optimizer::default().run_on_module(&passes, &mut module)?;
            subject.whole_inst_count += inst_count(&module);
            add(&mut subject, module).with_context(|| file.display().to_string())?;
        }
        Ok(subject)
    }

    fn add(&mut self, mut module: Module) -> Result<()> {
        self.left_out.extend(
            leave_out_obstacles(&mut module)
                .into_iter()
                .map(|(name, reason)| format!("{name} ({reason})")),
        );
        let before = module.functions().map(|(symbol, _)| symbol).collect::<Vec<_>>();
        Optimizer::default().run_on_module(&[Pass::Prune], &mut module)?;
        let orphans = before.into_iter().filter(|&symbol| module[symbol].function().is_none());
        self.left_out
            .extend(orphans.map(|symbol| format!("{} (now unused)", module[symbol].name())));

        self.translations.push(Translation::new(&module, Effort::Speed.isa(self.machine, true)?)?);
        self.modules.push(module);
        Ok(())
    }

    /// How many functions each side compiles.
    pub fn function_count(&self) -> usize {
        self.modules.iter().flat_map(Module::functions).count()
    }

    /// How many instructions of Planish's IR they hold. Both sides' throughput is counted in these.
    pub fn inst_count(&self) -> usize {
        self.modules.iter().map(inst_count).sum()
    }
}

fn inst_count(module: &Module) -> usize {
    module.functions().map(|(_, body)| body.inst_count()).sum()
}

/// The module in a file of LLVM IR.
pub fn read_module(file: &Path, options: &ReadOptions) -> Result<Module> {
    let source = fs::read_to_string(file)?;
    let read = planish_llvm::read(&source, options);
    Ok(read.map_err(|error| error.locate(&file.to_string_lossy(), &source))?)
}

/// Makes an import of what Cranelift cannot compile, and yields each such function with the reason.
pub(crate) fn leave_out_obstacles(module: &mut Module) -> Vec<(String, &'static str)> {
    let mut functions = Vec::new();
    for symbol in module.symbols().keys() {
        let (reason, data) = (cranelift::obstacle(&module[symbol]), &mut module[symbol]);
        if reason.is_some() || data.linkage == Linkage::Elsewhere {
            functions
                .extend(data.function().and(reason).map(|reason| (data.name().into(), reason)));
            data.resolves_locally = data.is_local();
            (data.linkage, data.definition) = (Linkage::External, Definition::Import);
        }
    }
    functions
}
