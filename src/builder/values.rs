//! Parameters, constants and aggregates, and the comparisons that are others turned round.

use super::{FunctionBuilder, Values};
use crate::handles::Refusal;
use crate::{Symbol, Type, Value};
use planish_ssa::{self as ir, Emit, Marks, Op, TypeSet};

macro_rules! swapped {
    ($($(#[$doc:meta])* $name:ident = $other:ident;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(&mut self, x: Value, y: Value) -> Value {
            self.$other(y, x)
        }
    )*};
}

/// Parameters, constants and aggregates.
impl FunctionBuilder<'_> {
    /// The function's parameter of this number, from 0.
    #[track_caller]
    pub fn param(&mut self, index: usize) -> Value {
        let absent = || format!("the function has no parameter {index}");
        self.make_value(|body| body.inner.params().get(index).copied().ok_or_else(absent))
    }

    /// The type of one of this function's values.
    pub fn type_of(&self, value: Value) -> Type {
        let ty = value.open(self.owner).map_or(ir::Type::VOID, |value| self.inner.type_of(value));
        Type::of(self.module.owner, ty)
    }

    /// A constant of an integer type, or a fixed address. The number is cut to the type's width.
    #[track_caller]
    pub fn int(&mut self, ty: Type, number: impl Into<i128>) -> Value {
        self.make_value(|body| match body.open_type(ty)? {
            ir::Type::I128 => Ok(body.inner.wide_constant(number.into())),
            ty if TypeSet::ORDERED.contains(ty) => {
                Ok(body.inner.constant(ty, number.into() as i64))
            }
            ty => Err(format!("`int` makes an integer or a ptr, not {}", body.describe(ty))),
        })
    }

    /// The constant of a float type that is nearest to `number`. For one that no `f64` holds,
    /// [`bitcast`](Self::bitcast) an `i128`.
    #[track_caller]
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        self.make_value(|body| match body.open_type(ty)? {
            ty if ty.is_float() => Ok(body.inner.float_constant(ty, number)),
            ty => Err(format!("`float` makes a float, not {}", body.describe(ty))),
        })
    }

    /// `true` or `false`.
    pub fn bool(&mut self, truth: bool) -> Value {
        Value(self.owner, self.inner.constant(ir::Type::BOOL, truth.into()))
    }

    /// The value of any type whose bits are all zero, such as nil.
    #[track_caller]
    pub fn zero(&mut self, ty: Type) -> Value {
        self.make_value(|body| match body.open_type(ty)? {
            ir::Type::VOID => Err("there is no value of type void".into()),
            ty => Ok(body.inner.zero(&body.module.read().ir.types, ty)),
        })
    }

    /// The address of a function or a global. For a thread-local one it is the running thread's copy.
    #[track_caller]
    pub fn address(&mut self, symbol: impl Into<Symbol>) -> Value {
        self.make_value(|body| {
            let symbol = symbol.into().open(body.module.owner)?;
            Ok(match body.module.read().ir[symbol].thread_local {
                Some(_) => body.inner.thread_address(symbol),
                None => body.inner.symbol_address(symbol),
            })
        })
    }

    /// The aggregate with these members.
    #[track_caller]
    pub fn make(&mut self, ty: Type, members: &[Value]) -> Value {
        self.make_value(|body| Ok(body.inner.make(body.open_type(ty)?, &body.open_all(members)?)))
    }

    /// One member of an aggregate, or one of a call's several results.
    #[track_caller]
    pub fn extract(&mut self, aggregate: Value, index: u32) -> Value {
        self.make_value(|body| {
            let aggregate = aggregate.open(body.owner)?;
            Ok(body.inner.extract(&body.module.read().ir.types, aggregate, index))
        })
    }

    /// An aggregate like another, but for one member.
    #[track_caller]
    pub fn insert(&mut self, aggregate: Value, index: u32, member: Value) -> Value {
        self.make_value(|body| {
            let (aggregate, member) = (aggregate.open(body.owner)?, member.open(body.owner)?);
            let ty = body.inner.type_of(aggregate);
            body.member(ty, index)?;
            let types = &body.module.read().ir.types;
            let each =
                |own| if own == index { member } else { body.inner.extract(types, aggregate, own) };
            let members: Values = (0..types.members(ty).len() as u32).map(each).collect();
            Ok(body.inner.make(ty, &members))
        })
    }

    /// Promises that a pointer is never nil, which spares its checks. It must be a parameter of the
    /// function or of a block, or what a call or a load yields.
    #[track_caller]
    pub fn assume_non_nil(&mut self, pointer: Value) {
        self.attempt(|body| {
            let inst = &mut body.inner.function_mut()[pointer.open(body.owner)?];
            if !matches!(inst.op, Op::Param | Op::Call | Op::Load) || inst.ty != ir::Type::PTR {
                return Err("only a ptr from a parameter, a call or a load can be assumed".into());
            }
            inst.marks = inst.marks | Marks::NON_NIL;
            Ok(())
        });
    }

    swapped! {
        /// Signed `x > y`.
        sgt = slt;
        /// Signed `x >= y`.
        sge = sle;
        /// Unsigned `x > y`.
        ugt = ult;
        /// Unsigned `x >= y`.
        uge = ule;
        /// `x > y`. False if either is a NaN.
        fgt = flt;
        /// `x >= y`. False if either is a NaN.
        fge = fle;
    }

    pub(super) fn member(&self, ty: ir::Type, index: u32) -> Result<ir::Member, Refusal> {
        let member = self.module.read().ir.types.members(ty).get(index as usize).copied();
        member.ok_or_else(|| format!("{} has no member {index}", self.describe(ty)))
    }

    pub(super) fn describe(&self, ty: ir::Type) -> String {
        self.module.read().ir.types.describe(ty)
    }
}
