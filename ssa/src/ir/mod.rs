//! The data of the IR: a [`Module`] of symbols, whose [`Function`]s are blocks of [`Inst`]s.

mod assembly;
mod bindings;
mod entities;
mod function;
mod inst;
mod landing;
mod module;
mod op;
mod op_table;
mod pool;
mod routine;
mod scalar;
mod signature;
mod source;
mod trap;
mod types;

pub use assembly::*;
pub use bindings::*;
pub use entities::*;
pub use function::*;
pub use inst::*;
pub use landing::*;
pub use module::*;
pub use op::*;
pub use op_table::*;
pub use routine::*;
pub use scalar::*;
pub use signature::*;
pub use source::*;
pub use trap::*;
pub use types::*;
