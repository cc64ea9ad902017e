//! What the benchmarks share: a [`Subject`] is one real program held in memory for both backends,
//! and a [`Contender`] compiles it against the clock. `docs/performance.md` gives the method.

mod contender;
mod cranelift;
mod latency;
mod patchwork;
mod shapes;
mod subject;

pub use contender::{Backend, Contender, LEVELS};
pub use cranelift::{Effort, other_shared_machines};
pub use latency::time_jit;
pub use patchwork::Patchwork;
pub use shapes::Shape;
pub use subject::{Subject, read_module};
