//! A program as both backends are given it: the same functions, op for op.

use crate::cranelift::{self, Effort, Translation};
use anyhow::{Context, Result};
use planish_codegen::Target;
use planish_corpus::{Form, FrontEnd, Machine, Program};
use planish_llvm::ReadOptions;
use planish_ssa::passes::{Optimizer, Pass};
use planish_ssa::{Definition, Linkage, Module, Op, Symbol};
use std::collections::HashSet;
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
}

impl Subject {
    /// Reads and translates a program. Cranelift's verifier checks the translation.
    pub fn load(program: Program, form: Form, machine: Machine) -> Result<Subject> {
        let target = Target::parse(machine.triple)?;
        let (modules, translations, left_out) = Default::default();
        let mut subject = Subject { machine, target, modules, translations, left_out };
        for file in FrontEnd::new(machine).ir_files(&program.sources()?, form)? {
            subject.add(&file).with_context(|| file.display().to_string())?;
        }
        Ok(subject)
    }

    fn add(&mut self, file: &Path) -> Result<()> {
        let mut module = read_module(file)?;
        // Cranelift leaves these two jobs to its front end.
        Optimizer::default().run_on_module(&[Pass::Inline, Pass::Decompose], &mut module)?;
        drop_unused(&mut module);

        for symbol in module.symbols().keys() {
            if let Some(reason) = cranelift::obstacle(&module[symbol]) {
                if module[symbol].function().is_some() {
                    self.left_out.push(format!("{} ({reason})", module[symbol].name()));
                }
                make_import(&mut module, symbol);
            }
        }
        let before = module.functions().map(|(symbol, _)| symbol).collect::<Vec<_>>();
        drop_unused(&mut module);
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
        self.modules.iter().flat_map(Module::functions).map(|(_, body)| body.inst_count()).sum()
    }
}

/// The module in a file of LLVM IR.
pub fn read_module(file: &Path) -> Result<Module> {
    let source = fs::read_to_string(file)?;
    let read = planish_llvm::read(&source, &ReadOptions::new());
    Ok(read.map_err(|error| error.locate(&file.to_string_lossy(), &source))?)
}

fn make_import(module: &mut Module, symbol: Symbol) {
    let data = &mut module[symbol];
    data.resolves_locally = data.is_local();
    data.linkage = Linkage::External;
    data.definition = Definition::Import;
}

/// Removes the definitions that nothing exported leads to, which one backend might skip and the
/// other compile.
fn drop_unused(module: &mut Module) {
    let initializers = module.constructors.iter().chain(&module.destructors);
    let mut pending: Vec<Symbol> = initializers.map(|initializer| initializer.function).collect();
    let exported = module.symbols().iter().filter(|(_, data)| !data.is_internal());
    pending.extend(exported.map(|(symbol, _)| symbol));

    let mut used = HashSet::new();
    while let Some(symbol) = pending.pop() {
        if used.insert(symbol) {
            push_references(&module[symbol].definition, &mut pending);
        }
    }
    for symbol in module.symbols().keys() {
        if !used.contains(&symbol) || module[symbol].linkage == Linkage::Elsewhere {
            make_import(module, symbol);
        }
    }
}

fn push_references(definition: &Definition, symbols: &mut Vec<Symbol>) {
    match definition {
        Definition::Function(function) => {
            for &inst in function.blocks.keys().flat_map(|block| function.insts(block)) {
                function.for_each_use(inst, |used| {
                    if matches!(function[used].op, Op::SymbolAddress | Op::ThreadAddress) {
                        symbols.push(function[used].symbol());
                    }
                });
            }
        }
        Definition::Data(data) => symbols.extend(data.references.iter().map(|to| to.target)),
        Definition::Alias { target, .. } => symbols.push(*target),
        _ => {}
    }
}
