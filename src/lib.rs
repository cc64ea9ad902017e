//! An embeddable SSA backend for systems-language compilers.
//!
//! Declare functions and data in a [`Module`], and give each function a body with a
//! [`FunctionBuilder`]. Then [`compile`] makes an object file of the module, or a [`Jit`] puts it into
//! memory. A module can also be read from the [`text`] or the [`binary`] form, or from [`llvm`] IR.
//! [`inspect`] shows what the compiler does with it.
//!
//! ```
//! use planish::{Linkage, Module, Options, Signature, Target, Type};
//!
//! let module = Module::new();
//! let signature = Signature::new(&[Type::I32], &[Type::I32]);
//! let double = module.declare_function("double", &signature, Linkage::External)?;
//!
//! let mut body = module.build(double)?;
//! let x = body.param(0);
//! let doubled = body.add(x, x);
//! body.ret(&[doubled]);
//! body.finish()?;
//!
//! let object = planish::compile(&module, &Options::new(Target::parse("x86_64-linux-gnu")?))?;
//! assert!(object.starts_with(b"\x7fELF"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! No misuse panics or gives wrong code. It comes back as an [`Error`] that says what was wrong, and
//! which line of the front end did it.

mod attributes;
mod builder;
mod data;
mod handles;
pub mod inspect;
mod module;
mod output;
mod signature;
mod source;
mod types;

pub use attributes::Attributes;
pub use builder::{Access, Assembly, FunctionBuilder, Landing};
pub use data::Data;
pub use handles::{Block, File, Function, Global, SourceType, Symbol, Value, Variable};
pub use module::Module;
#[cfg(target_os = "linux")]
pub use output::Jit;
pub use output::{compile, compile_to_assembly};
pub use planish_codegen::{Error, NilChecks, Options, RegisterAllocator, Target, TargetError};
#[cfg(target_os = "linux")]
pub use planish_codegen::{Loaded, Trap};
pub use planish_ssa::passes::OptLevel;
pub use planish_ssa::{
    Convention, Diagnostic, Inlining, Linkage, Ordering, ThreadModel, TrapCode, Visibility,
};
pub use signature::Signature;
pub use source::{Position, Shape};
pub use types::{Layout, Type};

/// The reader of LLVM IR text, `.ll`.
pub mod llvm {
    use crate::{Diagnostic, Module};
    pub use planish_llvm::ReadOptions;

    /// Reads a module from `source`, which messages call `name`.
    pub fn read(name: &str, source: &str, options: &ReadOptions) -> Result<Module, Diagnostic> {
        let module = planish_llvm::read(source, options);
        module.map(Module::around).map_err(|error| error.locate(name, source))
    }
}

/// Planish's own binary form, `.pirb`, which holds what the text form does and is quicker to read.
pub mod binary {
    use crate::{Error, Module};

    /// Reads a module. It fails if the bytes are damaged, or are from a newer release.
    pub fn read(bytes: &[u8]) -> Result<Module, Error> {
        planish_ssa::binary::read(bytes).map(Module::around).map_err(planish_codegen::error)
    }

    /// The binary form of a module, all of whose bodies must be finished.
    pub fn write(module: &Module) -> Result<Vec<u8>, Error> {
        Ok(planish_ssa::binary::write(module.read().verified()?))
    }
}

/// Planish's own text form, `.pir`.
pub mod text {
    use crate::{Diagnostic, Module};

    /// Reads a module from `source`, which messages call `name`.
    pub fn parse(name: &str, source: &str) -> Result<Module, Diagnostic> {
        let module = planish_ssa::text::parse(source);
        module.map(Module::around).map_err(|error| error.locate(name, source))
    }

    /// The text form of a module, with the bodies that are finished.
    pub fn print(module: &Module) -> String {
        planish_ssa::text::print(&module.read().ir)
    }
}
