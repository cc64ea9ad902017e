//! What a function takes and returns, in the terms of a C prototype.

use crate::handles::{Owner, Refusal};
use crate::{Convention, Type};
use planish_ssa::{self as ir, Aggregate, Param, Passing, Types};

/// The interface of a function. Planish applies the target's C ABI to it, aggregates included.
///
/// ```
/// # use planish::{Signature, Type};
/// // int printf(const char *, ...)
/// let printf = Signature::new(&[Type::PTR], &[Type::I32]).variadic();
/// // unsigned short htons(unsigned short)
/// let htons = Signature::new(&[Type::I16], &[Type::I16]).unsigned_param(0).unsigned_result();
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Signature {
    params: Vec<Type>,
    results: Vec<Type>,
    /// The parameters that do not cross as their types alone say.
    passings: Vec<(usize, Passing)>,
    has_unsigned_result: bool,
    is_variadic: bool,
    returns_twice: bool,
    convention: Convention,
}

impl Signature {
    /// A signature in the C convention. Several results cross as a struct of them does. An `i8`, an
    /// `i16` and an `i32` cross as C's signed types do.
    pub fn new(params: &[Type], results: &[Type]) -> Signature {
        Signature {
            params: params.into(),
            results: results.into(),
            passings: Vec::new(),
            has_unsigned_result: false,
            is_variadic: false,
            returns_twice: false,
            convention: Convention::C,
        }
    }

    /// This, with any number of further arguments.
    pub fn variadic(self) -> Signature {
        Signature { is_variadic: true, ..self }
    }

    /// This, in another convention.
    pub fn convention(self, convention: Convention) -> Signature {
        Signature { convention, ..self }
    }

    /// This, for a function that may return a second time, as `setjmp` does.
    pub fn returns_twice(self) -> Signature {
        Signature { returns_twice: true, ..self }
    }

    /// This, with a narrow integer parameter that C declares `unsigned`.
    pub fn unsigned_param(self, index: usize) -> Signature {
        self.passing(index, Passing::ZeroExtended)
    }

    /// This, with a narrow integer result that C declares `unsigned`.
    pub fn unsigned_result(self) -> Signature {
        Signature { has_unsigned_result: true, ..self }
    }

    /// This, with a `ptr` parameter that stands for a C struct which is too large to be a value. The
    /// memory is copied, and the callee's pointer is to the copy. C has other ways for a struct of at most 16
    /// bytes, which is refused here, and for one of up to eight floats: write those as their types.
    pub fn copied_param(self, index: usize, size: u32, align: u32) -> Signature {
        self.passing(index, Passing::ByValue { size, align })
    }

    /// This, with a first parameter that points to memory for a result which is too large to be a value.
    /// It matches C for the same structs as [`copied_param`](Self::copied_param) does.
    pub fn result_pointer(self) -> Signature {
        self.passing(0, Passing::ResultPointer)
    }

    fn passing(mut self, index: usize, passing: Passing) -> Signature {
        self.passings.push((index, passing));
        self
    }

    pub(crate) fn open(&self, module: Owner, types: &mut Types) -> Result<ir::Signature, Refusal> {
        let open = |types: &[Type]| types.iter().map(|ty| ty.open(module)).collect();
        let (params, results): (Result<Vec<_>, _>, Result<Vec<_>, _>) =
            (open(&self.params), open(&self.results));
        let mut params: Vec<_> = params?.into_iter().map(|ty| plain(ty, self.convention)).collect();
        for &(index, passing) in &self.passings {
            if let Passing::ByValue { size: ..=16, .. } = passing {
                return Err(
                    "C does not copy a struct of at most 16 bytes so: pass it as its type".into()
                );
            }
            let absent = || format!("the signature has no parameter {index}");
            params.get_mut(index).ok_or_else(absent)?.passing = passing;
        }
        let result = match results? {
            results if results.len() <= 1 => results.first().copied().unwrap_or(ir::Type::VOID),
            results => {
                types.intern(Aggregate::Struct(results)).map_err(|error| error.to_string())?
            }
        };
        let result = match self.has_unsigned_result {
            true => Param::new(result, Passing::ZeroExtended),
            false => plain(result, self.convention),
        };
        let mut signature = ir::Signature::new(params, result).with_convention(self.convention);
        signature.variadic_after = self.is_variadic.then_some(self.params.len() as u32);
        signature.returns_twice = self.returns_twice;
        Ok(signature)
    }
}

/// How a value crosses if nothing but its type is said.
pub(crate) fn plain(ty: ir::Type, convention: Convention) -> Param {
    let is_extended = ty.is_int() && ty.bits() < 64 && convention == Convention::C;
    Param::new(ty, if is_extended { Passing::SignExtended } else { Passing::Natural })
}
