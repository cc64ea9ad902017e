//! Ways to see what the compiler does, which cost nothing until they are used.
//!
//! ```
//! use planish::inspect::{Observer, Remark, Snapshot};
//! use planish::{Options, Target};
//! use std::sync::{Arc, Mutex};
//!
//! #[derive(Default)]
//! struct Log(Mutex<Vec<String>>);
//!
//! impl Observer for Log {
//!     fn after_pass(&self, snapshot: &Snapshot) {
//!         let instructions = snapshot.blocks().flat_map(|block| block.instructions());
//!         let checks = instructions.filter(|each| each.op() == "nilcheck").count();
//!         if snapshot.pass() == "nilcheck" {
//!             self.0.lock().unwrap().push(format!("{checks} left"));
//!         }
//!     }
//!
//!     fn remark(&self, remark: &Remark) {
//!         self.0.lock().unwrap().push(remark.summary.clone());
//!     }
//! }
//!
//! let source = "function @f(p: ptr) {\n nilcheck p, nil\n nilcheck p, nil\n return\n}";
//! let module = planish::text::parse("f.pir", source)?;
//! let log = Arc::new(Log::default());
//! let options = Options::new(Target::parse("x86_64-linux-gnu")?);
//! planish::compile(&module, &options.passes("nilcheck")?.observer(log.clone()))?;
//! assert_eq!(*log.0.lock().unwrap(), ["nil check removed", "1 left", "nil check kept"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::{Error, Module, Options};
use std::path::Path;

pub use planish_ssa::passes::observer::{
    BlockView, Observer, Place, Remark, Snapshot, Topic, ValueView,
};

/// A self-contained page of HTML about the function with this symbol: its source with the remarks, its IR
/// after each pass that changes it, and its machine code.
///
/// `read` is asked for the text of each source file: `|path| std::fs::read_to_string(path).ok()`.
/// An observer in the options is not told of this compilation.
pub fn page(
    module: &Module,
    options: &Options,
    function: &str,
    read: impl Fn(&Path) -> Option<String>,
) -> Result<String, Error> {
    planish_codegen::page(module.read().verified()?, options, function, &read)
}
