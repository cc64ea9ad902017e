//! Whole programs in which Planish and Cranelift compile the same functions, and `llc` the rest.
//!
//! A file's internal symbols are made visible, so that its objects can refer to each other. `llc`
//! compiles all of it as weak definitions, which give way to the backend's. The objects are then
//! joined, and those symbols hidden again.

use crate::Backend;
use crate::cranelift::Translation;
use crate::subject::{leave_out_obstacles, read_module};
use anyhow::Result;
use cranelift_codegen::Context;
use planish_codegen::{Options, Target};
use planish_corpus::{
    Form, FrontEnd, Machine, Program, Sources, Tool, llc_object, output_of, stored,
};
use planish_llvm::ReadOptions;
use planish_ssa::passes::{Optimizer, Pass};
use planish_ssa::{Definition, Inst, Module, Op, Type};
use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const LD: Tool = Tool::new("ld", "binutils");
const OBJCOPY: Tool = Tool::new("objcopy", "binutils");

/// A program for x86-64, ready to be built with either backend.
pub struct Patchwork {
    machine: Machine,
    patches: Vec<Patch>,
    directory: TempDir,
    /// The functions that `llc` compiles for both.
    pub borrowed: BTreeSet<String>,
}

/// One source file.
struct Patch {
    /// What the backend compiles.
    module: Module,
    /// The objects that hold the rest: `llc`'s, and the shims.
    others: [PathBuf; 2],
    /// A file that lists the symbols to hide again.
    hidden: PathBuf,
}

impl Patchwork {
    /// A program's sources, set up to do without computed goto, which Cranelift lacks.
    pub fn sources(program: Program) -> Result<Sources> {
        let mut sources = program.sources()?;
        let is_lua = program.name == Program::LUA.name;
        sources.flags.extend(is_lua.then(|| "-DLUA_USE_JUMPTABLE=0".into()));
        Ok(sources)
    }

    /// Does all that the builds of a program share.
    pub fn new(program: Program, form: Form) -> Result<Patchwork> {
        let (machine, directory) = (Machine::host()?, tempfile::tempdir()?);
        let (patches, borrowed) = Default::default();
        let mut patchwork = Patchwork { machine, patches, directory, borrowed };
        for file in FrontEnd::new(machine).ir_files(&Self::sources(program)?, form)? {
            patchwork.add(&file)?;
        }
        Ok(patchwork)
    }

    fn add(&mut self, file: &Path) -> Result<()> {
        let original = read_module(file, &ReadOptions::new())?;
        let internal = original.symbols().values().filter(|symbol| symbol.is_internal());
        let mut hidden: String = internal.map(|symbol| format!("{}\n", symbol.name())).collect();

        let text = fs::read_to_string(file)?;
        let weak = llc_object(&stored(&with_linkage(&text, "weak "), "ll")?, 2)?;

        let visible = stored(&with_linkage(&text, ""), "ll")?;
        let mut module = read_module(&visible, &ReadOptions::new())?;
        Optimizer::default().run_on_module(&[Pass::InlineAlways, Pass::Decompose], &mut module)?;
        self.borrowed.extend(leave_out_obstacles(&mut module).into_iter().map(|(name, _)| name));
        let shims = self.machine.object_of(&stored(&add_shims(&mut module, &mut hidden)?, "s")?)?;

        let hidden = stored(&(hidden + "\n"), "txt")?;
        self.patches.push(Patch { module, others: [weak, shims], hidden });
        Ok(())
    }

    /// An executable with a backend's code, which lasts as long as this does.
    pub fn build(&self, backend: Backend) -> Result<PathBuf> {
        let path = |suffix: &str| self.directory.path().join(format!("{backend}.{suffix}"));
        let (own, executable, mut objects) = (path("o"), path("out"), Vec::new());
        for (index, patch) in self.patches.iter().enumerate() {
            fs::write(&own, self.compile(&patch.module, backend)?)?;
            let joined = objects.push_mut(path(&format!("{index}.o")));
            output_of(LD.command().args(["-r", "-o"]).arg(&joined).arg(&own).args(&patch.others))?;
            output_of(OBJCOPY.command().arg("--localize-symbols").arg(&patch.hidden).arg(joined))?;
        }
        // Cranelift's unwind tables hold absolute addresses.
        output_of(self.machine.linker(&objects, &executable).arg("-no-pie"))?;
        Ok(executable)
    }

    fn compile(&self, module: &Module, backend: Backend) -> Result<Vec<u8>> {
        match backend {
            Backend::Planish(level) => {
                let options = Options::new(Target::parse(self.machine.triple)?).level(level);
                Ok(planish_codegen::compile(module, &options)?)
            }
            Backend::Cranelift(effort) => {
                let isa = effort.isa(self.machine, true)?;
                Translation::new(module, isa.clone())?.compile(isa, &mut Context::new())
            }
        }
    }
}

/// LLVM IR in which every definition has this linkage, and resolves locally if it did.
fn with_linkage(text: &str, linkage: &str) -> String {
    let relink = |line: &str| {
        let start = if line.starts_with('@') {
            line.find(" = ")? + 3
        } else {
            line.starts_with("define ").then_some(7)?
        };
        let (head, tail) = line.split_at(start);
        let (word, after) = tail.split_once(' ')?;
        let rest = match word {
            "internal" | "private" | "dso_local" => after,
            "hidden" => tail,
            _ => return None,
        };
        Some(format!("{head}{linkage}dso_local {rest}\n"))
    };
    text.lines().map(|line| relink(line).unwrap_or_else(|| format!("{line}\n"))).collect()
}

/// Sends direct variadic calls through code that sets `al`, which Cranelift cannot. Yields its assembly.
fn add_shims(module: &mut Module, hidden: &mut String) -> Result<String> {
    let mut callees = BTreeSet::new();
    for symbol in module.symbols().keys() {
        let Some(mut function) = module[symbol].function().cloned() else { continue };
        for value in function.values.keys() {
            let is_variadic =
                |_: &_| function.signatures[function[value].signature()].variadic_after.is_some();
            let Some(callee) = function.callee(&function[value]).filter(is_variadic) else {
                continue;
            };
            let name = module[callee].name().to_owned();
            let shim = module.declare(&format!("{name}.shim"));
            module[shim].resolves_locally = true;
            let address =
                Inst::new(Op::SymbolAddress, Type::PTR, &[]).with_immediate(shim.as_u32());
            function[value].args_mut()[0] = function.add_value(address, None);
            callees.insert(name);
        }
        module[symbol].definition = Definition::Function(function.into());
    }
    let mut assembly = String::from(".section .note.GNU-stack\n.text\n");
    for name in callees {
        writeln!(assembly, ".globl {name}.shim\n{name}.shim: movb $8, %al; jmp {name}")?;
        writeln!(hidden, "{name}.shim")?;
    }
    Ok(assembly)
}
