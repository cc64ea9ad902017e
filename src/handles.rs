//! The handles that a front end holds. Each knows its owner, so that one which strays into another
//! module or function is refused and never mistaken for a native.

use planish_ssa as ir;
use std::sync::atomic::{AtomicU32, Ordering};

/// The identity of one module or of one builder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Owner(u32);

impl Owner {
    /// The owner of the built-in types.
    pub const EVERYONE: Owner = Owner(0);

    pub fn unique() -> Owner {
        static LATEST: AtomicU32 = AtomicU32::new(0);
        Owner(LATEST.fetch_add(1, Ordering::Relaxed).wrapping_add(1))
    }
}

/// What is wrong with a call, before it is known who made it.
pub(crate) type Refusal = String;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident($inner:ty) $noun:literal in $home:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) Owner, pub(crate) $inner);

        impl $name {
            #[inline]
            pub(crate) fn open(self, owner: Owner) -> Result<$inner, Refusal> {
                let foreign = || concat!($noun, " belongs to another ", $home).into();
                if self.0 == owner { Ok(self.1) } else { Err(foreign()) }
            }
        }
    )*};
}

handles! {
    /// A function of a module, which may be defined there or elsewhere.
    Function(ir::Symbol) "the function" in "module";
    /// A datum of a module, which may be defined there or elsewhere.
    Global(ir::Symbol) "the global" in "module";
    /// A [`Function`] or a [`Global`].
    Symbol(ir::Symbol) "the symbol" in "module";
    /// A source file of a module.
    File(ir::File) "the file" in "module";
    /// A type as a debugger shows it. [`Module::describe_type`](crate::Module::describe_type) makes one.
    SourceType(ir::SourceType) "the source type" in "module";
    /// A parameter, a constant, or what an instruction yields. It never changes.
    Value(ir::Value) "a value" in "function";
    /// A basic block of a function.
    Block(ir::Block) "the block" in "function";
    /// A local variable of a function, which may be set any number of times.
    Variable(u32) "the variable" in "function";
}

impl From<Function> for Symbol {
    fn from(Function(owner, symbol): Function) -> Symbol {
        Symbol(owner, symbol)
    }
}

impl From<Global> for Symbol {
    fn from(Global(owner, symbol): Global) -> Symbol {
        Symbol(owner, symbol)
    }
}
