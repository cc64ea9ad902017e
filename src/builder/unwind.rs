//! Exceptions: guarded calls, and what the code that they land in can ask.

use super::FunctionBuilder;
use crate::handles::{Owner, Refusal};
use crate::{Block, Function, Signature, Symbol, Value};
use planish_ssa::{self as ir, Emit};

/// Which exceptions from a [guarded call](FunctionBuilder::call_guarded) land in its function.
///
/// Planish only writes this into the tables of the Itanium C++ ABI. The personality routine gives it
/// its meaning, and types are whatever symbols that routine can compare.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Landing {
    personality: Function,
    clauses: Vec<Clause>,
    is_cleanup: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Clause {
    Catch(Option<Symbol>),
    Filter(Vec<Symbol>),
}

impl Landing {
    /// A landing that stops nothing yet. All of a function's must have the same routine, such as
    /// `__gxx_personality_v0`, `rust_eh_personality`, or for cleanups alone `__gcc_personality_v0`.
    pub fn new(personality: Function) -> Landing {
        Landing { personality, clauses: Vec::new(), is_cleanup: false }
    }

    /// Also catches a type. Clauses are tried in the order in which they are added.
    #[must_use]
    pub fn catch(self, ty: impl Into<Symbol>) -> Landing {
        self.with(Clause::Catch(Some(ty.into())))
    }

    /// Also catches every exception.
    #[must_use]
    pub fn catch_any(self) -> Landing {
        self.with(Clause::Catch(None))
    }

    /// Also stops, with a negative selector, every exception that is of none of these types.
    #[must_use]
    pub fn filter(self, allowed: &[Symbol]) -> Landing {
        self.with(Clause::Filter(allowed.into()))
    }

    /// Also lands what no clause stops, with the selector 0, to be [resumed](FunctionBuilder::resume).
    #[must_use]
    pub fn cleanup(self) -> Landing {
        Landing { is_cleanup: true, ..self }
    }

    fn with(mut self, clause: Clause) -> Landing {
        self.clauses.push(clause);
        self
    }

    fn open(&self, owner: Owner) -> Result<ir::LandingData, Refusal> {
        let open = |ty: &Symbol| ty.open(owner);
        let clauses = self.clauses.iter().map(|clause| match clause {
            Clause::Catch(ty) => ty.as_ref().map(open).transpose().map(ir::Clause::Catch),
            Clause::Filter(types) => {
                types.iter().map(open).collect::<Result<_, _>>().map(ir::Clause::Filter)
            }
        });
        let mut landing = ir::LandingData::new(self.personality.open(owner)?);
        (landing.clauses, landing.is_cleanup) =
            (clauses.collect::<Result<_, _>>()?, self.is_cleanup);
        Ok(landing)
    }
}

/// Exceptions. They work on Linux; for another system, compiling a guarded call is an error.
impl FunctionBuilder<'_> {
    /// As [`call`](Self::call), but an exception that `landing` stops goes to the block `pad`, which has
    /// no parameters and is made cold. Variables are there as they were before the call.
    ///
    /// What follows the call goes to a new block, which becomes the current one.
    ///
    /// ```
    /// # use planish::{Landing, Linkage, Module, Signature};
    /// # let module = Module::new();
    /// # let declare = |name| module.declare_function(name, &Signature::new(&[], &[]), Linkage::External);
    /// # let (work, unlock, routine) = (declare("work")?, declare("unlock")?, declare("__gcc_personality_v0")?);
    /// # let mut body = module.build(declare("locked")?)?;
    /// let pad = body.add_block();
    /// body.call_guarded(work, &[], &Landing::new(routine).cleanup(), pad);
    /// body.call(unlock, &[]);
    /// body.ret(&[]);
    ///
    /// body.switch_to(pad);
    /// let exception = body.exception();
    /// body.call(unlock, &[]);
    /// body.resume(exception);
    /// body.finish()?;
    /// # Ok::<(), planish::Error>(())
    /// ```
    #[track_caller]
    pub fn call_guarded(
        &mut self,
        function: Function,
        arguments: &[Value],
        landing: &Landing,
        pad: Block,
    ) -> Value {
        let call = self.call(function, arguments);
        self.guard(call, landing, pad)
    }

    /// Calls the function at an address, as [`call_guarded`](Self::call_guarded) does.
    #[track_caller]
    pub fn call_indirect_guarded(
        &mut self,
        address: Value,
        signature: &Signature,
        arguments: &[Value],
        landing: &Landing,
        pad: Block,
    ) -> Value {
        let call = self.call_indirect(address, signature, arguments);
        self.guard(call, landing, pad)
    }

    /// The [`selector`](Self::selector) with which this function catches a type. It is positive.
    #[track_caller]
    pub fn selector_of(&mut self, ty: impl Into<Symbol>) -> Value {
        self.make_value(|body| Ok(body.inner.selector_of(ty.into().open(body.module.owner)?)))
    }

    /// Puts a `try` in front of the call that has just been asked for.
    #[track_caller]
    fn guard(&mut self, call: Value, landing: &Landing, pad: Block) -> Value {
        let caller = std::panic::Location::caller();
        self.attempt(|body| {
            let (landing, pad) = (landing.open(body.module.owner)?, pad.open(body.owner)?);
            // The call is only a stand-in if it was refused.
            if body.inner.function()[call.1].op == ir::Op::Call {
                let before = body.inner.current_block();
                body.inner.split_at_guarded(call.1);
                body.block_callers.push(caller);
                let after = body.inner.current_block();
                body.inner.function_mut().blocks[pad].cold = true;
                let landing = body.inner.function_mut().landings.push(landing);
                body.inner.switch_to(before);
                body.inner.guard(landing, after, (pad, &[]));
                body.inner.switch_to(after);
            }
            Ok(())
        });
        call
    }
}
