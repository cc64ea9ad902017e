//! Whole programs in which Planish and Cranelift compile the same functions, and `llc` the rest.
//!
//! A file's internal symbols are made visible, so that its objects can refer to each other. `llc`
//! compiles all of it as weak definitions, which give way to the backend's. The objects are then
//! joined, and those symbols hidden again.

use crate::cranelift::{Effort, Translation};
use crate::subject::{leave_out_obstacles, read_module};
use anyhow::Result;
use planish_codegen::{Options, Target};
use planish_corpus::{Form, FrontEnd, Machine, Program, Tool, output_of};
use planish_llvm::ReadOptions;
use planish_ssa::passes::{Optimizer, Pass};
use planish_ssa::{Definition, Inst, Module, Op, Type};
use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

const LD: Tool = Tool::new("ld", "binutils");
const OBJCOPY: Tool = Tool::new("objcopy", "binutils");

/// A program in its optimised form for x86-64, built both ways.
pub struct Patchwork {
    /// The executable with Planish's code at `-O2`.
    pub planish: PathBuf,
    /// The executable with Cranelift's.
    pub cranelift: PathBuf,
    /// The functions that `llc` compiled for both.
    pub borrowed: BTreeSet<String>,
}

impl Patchwork {
    /// Builds both in a directory.
    pub fn build(program: Program, effort: Effort, directory: &Path) -> Result<Patchwork> {
        let (machine, mut sources) = (Machine::host()?, program.sources()?);
        // Cranelift has no computed goto.
        sources
            .flags
            .extend((program.name == Program::LUA.name).then(|| "-DLUA_USE_JUMPTABLE=0".into()));
        let (mut objects, mut borrowed) = ([Vec::new(), Vec::new()], BTreeSet::new());
        for (index, file) in
            FrontEnd::new(machine).ir_files(&sources, Form::Optimised)?.iter().enumerate()
        {
            let path = |suffix: &str| directory.join(format!("{index}.{suffix}"));
            let original = read_module(file, &ReadOptions::new())?;
            let internal = original.symbols().values().filter(|symbol| symbol.is_internal());
            let mut hidden: String =
                internal.map(|symbol| format!("{}\n", symbol.name())).collect();

            let text = fs::read_to_string(file)?;
            fs::write(path("weak.ll"), with_linkage(&text, "weak "))?;
            let flags = ["-O2", "-filetype=obj", "-relocation-model=pic", "-o"];
            output_of(Tool::LLC.command().args(flags).args([path("weak.o"), path("weak.ll")]))?;

            fs::write(path("ll"), with_linkage(&text, ""))?;
            let mut module = read_module(&path("ll"), &ReadOptions::new())?;
            Optimizer::default()
                .run_on_module(&[Pass::InlineAlways, Pass::Decompose], &mut module)?;
            borrowed.extend(leave_out_obstacles(&mut module).into_iter().map(|(name, _)| name));
            fs::write(path("s"), add_shims(&mut module, &mut hidden)?)?;
            output_of(machine.compiler().args(["-c", "-o"]).args([path("shims.o"), path("s")]))?;
            fs::write(path("hidden"), hidden + "\n")?;

            let isa = effort.isa(machine, true)?;
            let codes = [
                planish_codegen::compile(&module, &Options::new(Target::parse(machine.triple)?))?,
                Translation::new(&module, isa.clone())?
                    .compile(isa, &mut cranelift_codegen::Context::new())?,
            ];
            for (side, (code, objects)) in codes.iter().zip(&mut objects).enumerate() {
                let joined = objects.push_mut(path(&format!("{side}.o")));
                fs::write(path("own.o"), code)?;
                output_of(
                    LD.command()
                        .args(["-r", "-o"])
                        .arg(&joined)
                        .args(["own.o", "weak.o", "shims.o"].map(path)),
                )?;
                output_of(
                    OBJCOPY.command().arg("--localize-symbols").arg(path("hidden")).arg(joined),
                )?;
            }
        }
        let [planish, cranelift] = ["planish", "cranelift"].map(|name| directory.join(name));
        for (objects, executable) in objects.iter().zip([&planish, &cranelift]) {
            // Cranelift's unwind tables hold absolute addresses.
            output_of(machine.linker(objects, executable).arg("-no-pie"))?;
        }
        Ok(Patchwork { planish, cranelift, borrowed })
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
