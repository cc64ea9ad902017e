//! Facts computed from a function. Each analysis keeps its memory from one function to the next.

mod dominators;
mod flow;
mod loops;

pub use dominators::Dominators;
pub use flow::{FlowGraph, Predecessor};
pub use loops::{Loop, Loops};
