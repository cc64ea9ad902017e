//! What a function takes and returns, and how each value crosses the call.

use super::Type;
use std::sync::Arc;

/// The interface of a function or of a call. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Signature {
    /// The parameters. A variadic call lists its unnamed arguments too.
    pub params: Arc<[Param]>,
    /// The result: `void` for none, an aggregate for several.
    pub result: Param,
    /// If the callee is variadic, how many of `params` are named.
    pub variadic_after: Option<u32>,
    /// Whether a call may return a second time, as `setjmp` does.
    pub returns_twice: bool,
    /// The rules by which its values cross.
    pub convention: Convention,
}

/// A calling convention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Convention {
    /// The platform's C convention.
    #[default]
    C,
    /// Planish's own, for calls within one executable or shared library. Every scalar of an argument
    /// or a result takes a register while they last, and it allows `tail_call` with any arguments.
    Fast,
}

impl Signature {
    /// A signature in the platform's C convention.
    pub fn new(
        params: impl IntoIterator<Item = impl Into<Param>>,
        result: impl Into<Param>,
    ) -> Self {
        Signature {
            params: params.into_iter().map(Into::into).collect(),
            result: result.into(),
            variadic_after: None,
            returns_twice: false,
            convention: Convention::C,
        }
    }

    /// This, for a variadic callee with `named` named parameters.
    pub fn variadic(self, named: u32) -> Self {
        Signature { variadic_after: Some(named), ..self }
    }

    /// This, in another convention.
    pub fn with_convention(self, convention: Convention) -> Self {
        Signature { convention, ..self }
    }

    /// This, for a callee that may return twice.
    pub fn returning_twice(self) -> Self {
        Signature { returns_twice: true, ..self }
    }
}

/// A parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Param {
    /// The type of the value on both sides of the call.
    pub ty: Type,
    /// How it crosses.
    pub passing: Passing,
}

impl Param {
    /// A value of type `ty` that crosses a call in the given way.
    pub const fn new(ty: Type, passing: Passing) -> Param {
        Param { ty, passing }
    }
}

impl From<Type> for Param {
    fn from(ty: Type) -> Param {
        Param::new(ty, Passing::Natural)
    }
}

/// How a value crosses a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Passing {
    /// As C passes a value of this type. A `bool` is zero-extended; an `i8`, `i16` or `i32` is not
    /// extended, since its type does not say how.
    Natural,
    /// A narrow integer that the sender sign-extends, as C does for signed types.
    SignExtended,
    /// A narrow integer or `bool` that the sender zero-extends, as C does for unsigned types.
    ZeroExtended,
    /// An aggregate that the front end has already fitted to the convention: each of its scalars
    /// takes the next register of its class.
    Group,
    /// A pointer to memory that is copied, as C passes a struct that is too large for any special
    /// treatment. The callee's pointer is to the copy.
    ByValue {
        /// How many bytes are copied.
        size: u32,
        /// The copy's alignment, a power of two.
        align: u32,
    },
    /// The hidden pointer to memory for the result. The result's type is then `void`.
    ResultPointer,
}
