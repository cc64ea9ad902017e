//! Takes a verified module to an object file, to assembly, or into memory.
//!
//! ```text
//! module:    inline ->                                            -> lay out -> write
//! function:            optimise -> lower -> allocate -> frame, encode
//! ```
//!
//! Functions compile on their own and in parallel, each to bytes and relocations. They are then laid
//! out in the module's order, so the output is the same for any number of threads.
//!
//! This crate is internal: only what the `planish` crate exports is a stable interface.

pub mod allocate;
mod assembly;
mod code;
mod crew;
mod debug;
mod emit;
mod error;
mod exceptions;
mod flat;
mod formats;
mod frame;
mod image;
mod inline;
#[cfg(target_os = "linux")]
mod jit;
mod layout;
mod options;
mod page;
mod pipeline;
mod tally;
mod timings;
mod worker;

pub use error::{Error, error};
pub use flat::FlatImage;
#[cfg(target_os = "linux")]
pub use jit::{Jit, Loaded, Trap};
pub use options::{
    NilChecks, Options, RegisterAllocator, passes_of, with_checked_allocation, with_scrutiny,
};
pub use page::page;
pub use pipeline::{compile, compile_timed, compile_to_assembly, optimise};
pub use planish_arch::{Target, TargetError};
pub use timings::{Stage, Timings};
