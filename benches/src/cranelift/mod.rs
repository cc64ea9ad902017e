//! A Planish module in Cranelift's terms, and Cranelift's way from there to an object file.

mod body;
mod ops;

use anyhow::{Context as _, Result};
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, ir, verify_function};
use cranelift_entity::PrimaryMap;
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module as _, ModuleRelocTarget};
use cranelift_object::{ObjectBuilder, ObjectModule};
use planish_corpus::Machine;
use planish_ssa::{Data, Definition, Function, Module, Op, Symbol, SymbolData};
use std::mem;

/// How hard Cranelift works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Its fastest: no optimiser, and the single-pass allocator.
    None,
    /// Its optimiser, and the backtracking allocator.
    Speed,
}

impl Effort {
    pub(crate) fn opt_level(self) -> &'static str {
        if self == Effort::Speed { "speed" } else { "none" }
    }

    /// The machine's baseline, which is Planish's default too.
    pub(crate) fn isa(self, machine: Machine, is_pic: bool) -> Result<OwnedTargetIsa> {
        let allocator = if self == Effort::Speed { "backtracking" } else { "single_pass" };
        let mut flags = settings::builder();
        flags.set("opt_level", self.opt_level())?;
        flags.set("regalloc_algorithm", allocator)?;
        flags.set("enable_verifier", "false")?;
        flags.set("is_pic", &is_pic.to_string())?;
        Ok(isa::lookup_by_name(machine.triple)?.finish(settings::Flags::new(flags))?)
    }
}

/// The machines that both backends compile for, besides x86-64.
pub fn other_shared_machines() -> impl Iterator<Item = Machine> {
    Machine::ALL.iter().copied().filter(|machine| matches!(machine.name, "aarch64" | "riscv64"))
}

/// What keeps Cranelift from compiling a definition, if anything does.
pub fn obstacle(symbol: &SymbolData) -> Option<&'static str> {
    match &symbol.definition {
        Definition::Import => None,
        Definition::Function(function) => obstacle_in(function),
        Definition::Data(data) => {
            data.references.iter().find_map(|to| to.minus.map(|_| "a difference of symbols"))
        }
        _ => Some("an alias or a label"),
    }
}

fn obstacle_in(function: &Function) -> Option<&'static str> {
    use Op::*;
    let mut insts = function.blocks.keys().flat_map(|block| function.insts(block));
    insts.find_map(|&inst| match function[inst].op {
        op @ (VaStart | VaArg | VaCopy | Alloca | StackSave | StackRestore | Dispatch) => {
            Some(op.name())
        }
        Try | Resume => Some("exceptions"),
        Asm => Some("inline assembly"),
        _ if function[inst].ty.is_vector() => Some("vectors, which the translation lacks"),
        Call if function.signatures[function[inst].signature()].returns_twice => Some("setjmp"),
        _ => None,
    })
}

/// `cranelift-module` numbers functions and data apart, in order of declaration.
type Names = PrimaryMap<Symbol, ir::UserExternalName>;
const FUNCTIONS: u32 = 0;
const DATA: u32 = 1;

#[derive(Clone)]
enum Contents {
    Import,
    Function(Box<ir::Function>),
    Data { description: Box<DataDescription>, mutable: bool },
}

/// A module, ready for Cranelift.
#[derive(Clone)]
pub struct Translation {
    symbols: Vec<(String, Linkage, Contents)>,
}

impl Translation {
    /// Translates a decomposed module in which there is no [`obstacle`].
    pub fn new(module: &Module, isa: OwnedTargetIsa) -> Result<Translation> {
        let mut counts = [0; 2];
        let number = |symbol: &SymbolData| {
            let namespace = if symbol.data().is_some() { DATA } else { FUNCTIONS };
            counts[namespace as usize] += 1;
            ir::UserExternalName::new(namespace, counts[namespace as usize] - 1)
        };
        let names: Names = module.symbols().values().map(number).collect();

        let translate = |symbol: &SymbolData| {
            let contents = match &symbol.definition {
                Definition::Function(function) => {
                    let body = body::translate(module, &names, function, &*isa);
                    let body = body.with_context(|| format!("in {}", symbol.name()))?;
                    verify_function(&body, &*isa).with_context(|| body.to_string())?;
                    Contents::Function(Box::new(body))
                }
                Definition::Data(data) => {
                    let description = Box::new(describe(data, symbol.align, &names));
                    Contents::Data { description, mutable: data.mutable }
                }
                _ => Contents::Import,
            };
            let linkage = match contents {
                Contents::Import => Linkage::Import,
                _ if symbol.is_internal() => Linkage::Local,
                _ => Linkage::Export,
            };
            Ok((symbol.name().to_owned(), linkage, contents))
        };
        Ok(Translation {
            symbols: module.symbols().values().map(translate).collect::<Result<_>>()?,
        })
    }

    /// The object file, with unwind tables as Planish's has. This spoils the functions.
    pub fn compile(&mut self, isa: OwnedTargetIsa, context: &mut Context) -> Result<Vec<u8>> {
        let mut builder =
            ObjectBuilder::new(isa, "module", cranelift_module::default_libcall_names())?;
        builder.unwind_info(true);
        let mut object = ObjectModule::new(builder);

        // Each call carries its own signature, so the declared ones are never used.
        let signature = object.make_signature();
        let declare = |(name, linkage, contents): &(String, Linkage, Contents)| match contents {
            Contents::Data { mutable, .. } => {
                Ok(object.declare_data(name, *linkage, *mutable, false)?.as_u32())
            }
            _ => Ok(object.declare_function(name, *linkage, &signature)?.as_u32()),
        };
        let numbers: Vec<u32> = self.symbols.iter().map(declare).collect::<Result<_>>()?;

        for ((_, _, contents), number) in self.symbols.iter_mut().zip(numbers) {
            match contents {
                Contents::Import => {}
                Contents::Data { description, .. } => {
                    object.define_data(DataId::from_u32(number), description)?
                }
                Contents::Function(function) => {
                    context.clear();
                    mem::swap(&mut context.func, function);
                    object.define_function(FuncId::from_u32(number), context)?;
                    mem::swap(&mut context.func, function);
                }
            }
        }
        Ok(object.finish().emit()?)
    }
}

fn describe(data: &Data, align: u32, names: &Names) -> DataDescription {
    let mut description = DataDescription::new();
    description.set_align(align.into());
    if data.bytes.is_empty() && data.references.is_empty() {
        description.define_zeroinit(data.size as usize);
    } else {
        let mut bytes = data.bytes.clone();
        bytes.resize(data.size as usize, 0);
        description.define(bytes.into());
    }
    for reference in &data.references {
        let name = &names[reference.target];
        let target =
            description.import_global_value(ModuleRelocTarget::user(name.namespace, name.index));
        description.write_data_addr(reference.offset as u32, target, reference.addend);
    }
    description
}
