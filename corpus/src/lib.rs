//! What the end-to-end tests and the benchmarks share: six real C [`Program`]s, clang as their
//! [`FrontEnd`], the [`Machine`]s that run them, and the outside [`Tool`]s that all this needs.
//!
//! The programs' sources come with crates that Cargo fetches and never builds. What clang makes of
//! them is kept in `corpus/` under the target directory.

mod cache;
mod front_end;
mod machine;
mod macos;
mod program;
mod tools;
mod windows;
mod workspace;

pub use cache::{files_in, stored};
pub use front_end::{Form, FrontEnd, after_passes, llc_object};
pub use machine::{Machine, System};
pub use program::{Program, Sources};
pub use tools::{Tool, output_of, test_needing};
pub use workspace::target_directory;
