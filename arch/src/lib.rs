//! The machines that Planish compiles for. Nothing here knows of SSA.
//!
//! The algorithms are shared, and a machine is the data that they run on: one [`Machine`], made of
//! an instruction table, encoders by format, a calling convention and the steps of a stack frame.
//!
//! This crate is internal: only what the `planish` crate exports is a stable interface.

pub mod aarch64;
mod assembler;
mod convention;
mod frame;
pub mod inline;
mod instruction;
mod link;
mod listing;
mod machine;
mod platform;
pub mod powerpc64le;
mod register;
pub mod riscv64;
mod table;
mod target;
mod variadic;
mod word;
pub mod x86_64;

pub use assembler::*;
pub use convention::*;
pub use frame::*;
pub use instruction::*;
pub use link::*;
pub use listing::*;
pub use machine::*;
pub use platform::*;
pub use register::*;
pub use table::*;
pub use target::*;
pub use variadic::*;
