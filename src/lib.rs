//! An embeddable SSA backend for systems-language compilers.
//!
//! A [`Module`] comes from a [`FunctionBuilder`], from the [`text`] form, or from [`llvm`] IR.
//! [`compile`] verifies it, optimises it, and makes an object file of it, and a `Jit` does so into memory.
//!
//! ```
//! use planish::{Definition, Emit, FunctionBuilder, Module, Op, Options, Signature, Target, Type};
//!
//! let mut builder = FunctionBuilder::new(Signature::new([Type::I32], Type::I32));
//! let doubled = builder.binary_constant(Op::Mul, builder.params()[0], 2);
//! builder.ret(Some(doubled));
//!
//! let mut module = Module::new();
//! let symbol = module.declare("double");
//! module[symbol].definition = Definition::Function(Box::new(builder.finish()));
//! assert!(planish::text::print(&module).contains("v1 = mul v0, 2"));
//!
//! let object = planish::compile(&module, &Options::new(Target::parse("x86_64-linux-gnu")?))?;
//! assert!(object.starts_with(b"\x7fELF"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use planish_codegen::{
    Error, NilChecks, Options, Target, TargetError, compile, compile_to_assembly,
};
#[cfg(target_os = "linux")]
pub use planish_codegen::{Jit, Loaded, Trap};
pub use planish_ssa::passes::OptLevel;
pub use planish_ssa::verify::{VerifyError, verify_module};
pub use planish_ssa::{
    Aggregate, Block, Convention, Data, Definition, Diagnostic, Emit, FunctionBuilder, Linkage,
    Marks, Module, Op, Param, Passing, Signature, SourceError, Symbol, TrapCode, Type, Value,
};

/// The reader of LLVM IR text, `.ll`.
pub mod llvm {
    pub use planish_llvm::{ReadOptions, read};
}

/// Planish's own text form, `.pir`.
pub mod text {
    pub use planish_ssa::text::{parse, print};
}
