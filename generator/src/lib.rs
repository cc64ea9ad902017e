//! Turns any bytes into a valid module, and says what must hold of it. `docs/testing.md` is its manual.
//!
//! The fuzz targets in `fuzz/` pass their input to one of the [`properties`], and the tests of this
//! crate pass bytes that a seed gives. More bytes make a larger module.
//!
//! A program ends, does nothing undefined, and leaves nothing unspecified in the data that is
//! compared, though it may trap. Three rules see to that:
//!
//! - Every value has a `Kind`, which keeps addresses and the bits of NaNs out of what is observed.
//! - Operands are made safe for their op, and memory is written before it is read.
//! - An edge that may lead backwards, and a call that may recurse, each spend fuel.

mod body;
mod calls;
mod damage;
mod dice;
mod flow;
mod idioms;
mod kind;
mod lowered;
mod memory;
pub mod properties;
mod source;
mod unwind;
mod values;
mod world;

pub use damage::damage;
pub use dice::bytes_of_seed;
pub use world::{OBSERVED_SIZE, Program, Threads};
