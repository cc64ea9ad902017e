//! An embeddable SSA backend for systems-language compilers.

pub use planish_ssa::{FunctionBuilder, Module};
