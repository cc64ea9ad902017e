//! Planish's generic SSA form and everything that works on it without knowing a machine.
//!
//! This crate is internal: only what the `planish` crate exports is a stable interface.

pub mod analysis;
mod builder;
mod diagnostic;
mod editor;
mod emit;
pub mod eval;
pub mod interpret;
mod ir;
pub mod lanes;
pub mod passes;
pub mod soft_float;
pub mod text;
pub mod verify;

pub use builder::FunctionBuilder;
pub use diagnostic::{Diagnostic, SourceError};
pub use editor::{Edit, EditBuffers, Editor};
pub use emit::Emit;
pub use ir::*;
