//! The builder of a function's body, over the IR's own.
//!
//! It checks only what the verifier cannot see, which is whose each handle is. The first fault is kept
//! for `finish`, and a stand-in takes the place of what was asked for. Each call records the front
//! end's line, so that the verifier's complaint can be traced back to it.

mod assembly;
mod flow;
mod memory;
mod unwind;
mod values;
mod variables;
mod vectors;

pub use assembly::Assembly;
pub use memory::Access;
pub use unwind::Landing;

use crate::handles::{Owner, Refusal};
use crate::{Error, Inlining, Module, Ordering, TrapCode, Type, Value};
use planish_codegen::error;
use planish_ssa::verify::{Verifier, VerifyError};
use planish_ssa::{self as ir, Emit, Inst, Marks, Op};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::fmt::Write;
use std::panic::Location;

type Caller = &'static Location<'static>;
type Values = SmallVec<[ir::Value; 8]>;

/// Builds the body of one function, which [`Module::build`] starts and [`finish`](Self::finish) defines.
///
/// Instructions go to the end of the current block, and every block that can be reached must end with
/// a jump, a branch or a return. A value may be used wherever its definition is sure to have run.
/// What changes goes in a [`variable`](Self::variable), and Planish makes SSA of it.
///
/// No method fails by itself. The first mistake is reported by `finish`.
///
/// ```
/// # use planish::{Linkage, Module, Signature, Type};
/// # let module = Module::new();
/// let signature = Signature::new(&[Type::I64], &[Type::I64]);
/// let mut body = module.build(module.declare_function("factorial", &signature, Linkage::External)?)?;
/// let (n, one) = (body.param(0), body.int(Type::I64, 1));
/// let (product, factor) = (body.variable(one), body.variable(n));
/// let [test, step, done] = [(); 3].map(|()| body.add_block());
/// body.jump(test);
///
/// body.switch_to(test);
/// let k = body.get(factor);
/// let goes_on = body.sgt(k, one);
/// body.branch(goes_on, step, done);
///
/// body.switch_to(step);
/// let so_far = body.get(product);
/// let (larger, next) = (body.mul(so_far, k), body.sub(k, one));
/// body.set(product, larger);
/// body.set(factor, next);
/// body.jump(test);
///
/// body.switch_to(done);
/// let result = body.get(product);
/// body.ret(&[result]);
/// body.finish()?;
/// # Ok::<(), planish::Error>(())
/// ```
#[must_use = "a body is defined only by `finish`"]
pub struct FunctionBuilder<'m> {
    module: &'m Module,
    symbol: ir::Symbol,
    owner: Owner,
    inner: ir::FunctionBuilder,
    /// Each call that was made, with the number of the first value that it could have added.
    callers: Vec<(u32, Caller)>,
    block_callers: Vec<Caller>,
    variables: Vec<variables::Local>,
    source: variables::Source,
    fault: Option<Error>,
}

include!(concat!(env!("OUT_DIR"), "/ops.rs"));

impl<'m> FunctionBuilder<'m> {
    pub(crate) fn new(
        module: &'m Module,
        symbol: ir::Symbol,
        signature: ir::Signature,
        inlining: Inlining,
        caller: Caller,
    ) -> Self {
        let mut inner = ir::FunctionBuilder::new(signature);
        inner.function_mut().inlining = inlining;
        FunctionBuilder {
            module,
            symbol,
            owner: Owner::unique(),
            inner,
            callers: vec![(0, caller)],
            block_callers: vec![caller],
            variables: Vec::new(),
            source: variables::Source::default(),
            fault: None,
        }
    }

    /// The module that the function belongs to.
    pub fn module(&self) -> &'m Module {
        self.module
    }

    /// Checks the body, and makes it the function's definition.
    ///
    /// ```
    /// # use planish::{Linkage, Module, Signature, Type};
    /// # let module = Module::new();
    /// # let signature = Signature::new(&[Type::I32, Type::F64], &[]);
    /// # let mut body = module.build(module.declare_function("f", &signature, Linkage::External)?)?;
    /// let (integer, float) = (body.param(0), body.param(1));
    /// body.add(integer, float);
    /// body.ret(&[]);
    /// let message = body.finish().unwrap_err().to_string();
    /// assert!(message.ends_with("in @f: the `y` of `add` must be i32, but is f64"));
    /// # Ok::<(), planish::Error>(())
    /// ```
    pub fn finish(mut self) -> Result<(), Error> {
        thread_local!(static VERIFIER: RefCell<Verifier> = RefCell::default());
        self.fault.take().map_or(Ok(()), Err)?;
        let verdict = VERIFIER.with_borrow_mut(|verifier| {
            verifier.function(&self.module.read().ir, self.symbol, self.inner.function())
        });
        verdict.map_err(|fault| self.trace(&fault))?;
        let defined = self.module.write().define_function(self.symbol, self.inner.finish());
        defined.map_err(|cause| error(format_args!("{}: {cause}", self.block_callers[0])))
    }

    fn trace(&self, fault: &VerifyError) -> Error {
        let (caller, position) = match (fault.value, fault.block) {
            (Some(value), _) => {
                let after = self.callers.partition_point(|&(first, _)| first <= value.as_u32());
                (self.callers[after - 1].1, self.inner.function().position(value))
            }
            (None, block) => (self.block_callers[block.map_or(0, |it| it.as_u32() as usize)], None),
        };
        self.error(caller, position, &fault.cause)
    }

    #[cold]
    fn error(&self, caller: Caller, position: Option<ir::Position>, cause: &str) -> Error {
        let module = &self.module.read().ir;
        let mut place = format!("{caller}: in @{}", module[self.symbol].name().escape_debug());
        if let Some(ir::Position { file, line, column, .. }) = position {
            _ = write!(place, ", for {}:{line}:{column}", module.files[file].escape_debug());
        }
        error(format_args!("{place}: {cause}"))
    }

    /// Does what the front end has asked, or else keeps the refusal.
    #[track_caller]
    #[inline]
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Refusal>) -> Option<T> {
        let caller = Location::caller();
        self.callers.push((self.inner.function().values.len() as u32, caller));
        match work(self) {
            Ok(outcome) => return Some(outcome),
            Err(_) if self.fault.is_some() => {}
            Err(cause) => self.fault = Some(self.error(caller, self.source.position(), &cause)),
        }
        None
    }

    /// As [`attempt`](Self::attempt), for what yields a value.
    #[track_caller]
    #[inline]
    fn make_value(&mut self, work: impl FnOnce(&mut Self) -> Result<ir::Value, Refusal>) -> Value {
        let value = self.attempt(work).unwrap_or_else(|| self.inner.placeholder(ir::Type::VOID));
        Value(self.owner, value)
    }

    #[inline]
    fn open_all(&self, values: &[Value]) -> Result<Values, Refusal> {
        values.iter().map(|value| value.open(self.owner)).collect()
    }

    #[inline]
    fn open_type(&self, ty: Type) -> Result<ir::Type, Refusal> {
        ty.open(self.module.owner)
    }

    #[track_caller]
    fn op(&mut self, op: Op, ty: Type, args: &[Value], immediate: u32, marks: Marks) -> Value {
        self.make_value(|body| {
            let inst = Inst::new(op, body.open_type(ty)?, &body.open_all(args)?).with_marks(marks);
            Ok(body.inner.emit(if immediate == 0 { inst } else { inst.with_immediate(immediate) }))
        })
    }
}
