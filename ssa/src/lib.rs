//! Planish's generic SSA form and everything that works on it without knowing a machine.
//!
//! This crate is internal: only what the `planish` crate exports is a stable interface.

pub mod analysis;
pub mod binary;
mod builder;
pub mod coverage;
mod diagnostic;
mod editor;
mod emit;
pub mod eval;
pub mod interpret;
mod ir;
pub mod lanes;
mod lines;
pub mod passes;
pub mod soft_float;
mod table;
pub mod text;
pub mod verify;

pub use builder::FunctionBuilder;
pub use diagnostic::{Diagnostic, SourceError, unknown_name};
pub use editor::{Edit, EditBuffers, Editor};
pub use emit::Emit;
pub use ir::*;
pub use lines::Lines;
pub use table::reset;
