//! The 32-bit handles by which parts of the IR refer to each other.

use cranelift_entity::entity_impl;

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

entities! {
    /// An instruction, a block parameter or a constant of one function, and the value it yields.
    Value "v";
    /// A basic block of one function.
    Block "b";
    /// One way out of a block.
    Edge "edge";
    /// Memory in one function's stack frame.
    Slot "s";
    /// The operands of an instruction that takes any number of them.
    List "list";
    /// A signature that one function calls through.
    SignatureId "sig";
    /// What a `try` of one function stops.
    Landing "landing";
    /// A piece of inline assembly in one function.
    AssemblyId "asm";
    /// A source position of one function.
    PositionId "pos";
    /// A block of one function's source, or a call that was inlined into it.
    Scope "k";
    /// A variable of one function's source.
    Variable "x";
    /// A state of one function's variables.
    Binding "binding";
    /// A type of a module's source.
    SourceType "d";
    /// A named function, datum or label of a module.
    Symbol "sym";
    /// A source file of a module.
    File "file";
}
