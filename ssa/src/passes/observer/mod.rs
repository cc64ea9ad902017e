//! What an embedder can see of a compilation. The types here are exported with their methods, so what
//! only Planish needs of them is in free functions.

mod remark;
mod snapshot;

pub use remark::{Place, Remark, Topic, remark};
pub use snapshot::{BlockView, Snapshot, ValueView, View, view_of};

use std::fmt;

/// Is told what the compiler does. It cannot change the output.
///
/// An observed compilation runs on the calling thread alone, so the calls come in the same order each
/// time. The module is locked meanwhile, so an observer must not call its methods.
#[allow(unused_variables)]
pub trait Observer: Send + Sync {
    /// Whether it is to be told of the function with this symbol.
    fn follows(&self, function: &str) -> bool {
        true
    }

    /// Is shown each function as it comes in, and after each pass.
    fn after_pass(&self, snapshot: &Snapshot<'_>) {}

    /// Is told of something that was done, or could not be.
    fn remark(&self, remark: &Remark) {}

    /// Is given an amount to add to a counter. The groups are `before` and `after`, which count ops;
    /// `rewrites`, which counts rules; and `code`, which counts instructions, bytes and spills.
    fn count(&self, group: &'static str, name: &'static str, amount: u64) {}
}

impl fmt::Debug for dyn Observer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Observer")
    }
}
