//! The types of values, and how a module lays its aggregates out.

use crate::handles::{Owner, Refusal};
use crate::{Error, Module};
use planish_ssa::{self as ir, Aggregate};
use std::fmt;

/// The type of a value: a scalar, a vector, or an aggregate that a [`Module`] has made.
///
/// Integers are neither signed nor unsigned; the ops on them are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(Owner, ir::Type);

macro_rules! built_in {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        pub const $name: Type = Type(Owner::EVERYONE, ir::Type::$name);
    )*};
}

impl Type {
    built_in! {
        /// The type of a call that returns nothing.
        VOID;
        /// A truth value. In memory it is a byte that holds 0 or 1.
        BOOL;
        /// An 8-bit integer.
        I8;
        /// A 16-bit integer.
        I16;
        /// A 32-bit integer.
        I32;
        /// A 64-bit integer.
        I64;
        /// A 128-bit integer.
        I128;
        /// A 64-bit address.
        PTR;
        /// An IEEE 754 single-precision number.
        F32;
        /// An IEEE 754 double-precision number.
        F64;
        /// An IEEE 754 half-precision number.
        F16;
        /// The x87's 80-bit number, which is C's `long double` on x86-64. No other machine has it.
        F80;
        /// An IEEE 754 quadruple-precision number, which is `long double` on Linux for arm64 and riscv64.
        F128;
        /// IBM's double-double, which is `long double` on ppc64le. No other machine has it.
        IBM128;
        /// A vector of sixteen `I8`. A vector has 128 bits, and lane 0 has its lowest address.
        I8X16;
        /// A vector of eight `I16`.
        I16X8;
        /// A vector of four `I32`.
        I32X4;
        /// A vector of two `I64`.
        I64X2;
        /// A vector of four `F32`.
        F32X4;
        /// A vector of two `F64`.
        F64X2;
    }

    #[inline]
    pub(crate) fn of(module: Owner, ty: ir::Type) -> Type {
        Type(if ty.is_aggregate() { module } else { Owner::EVERYONE }, ty)
    }

    #[inline]
    pub(crate) fn open(self, module: Owner) -> Result<ir::Type, Refusal> {
        let is_own = self == Type::of(module, self.1);
        if is_own { Ok(self.1) } else { Err("the type belongs to another module".into()) }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.1.fmt(f)
    }
}

/// How a type lies in memory, which is as it does in C.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// Its size in bytes, with padding.
    pub size: u32,
    /// Its alignment.
    pub align: u32,
    /// The offset of each member.
    pub offsets: Vec<u32>,
}

/// Aggregates. They are values like any other: they can be passed, returned, loaded, stored and kept
/// in variables. One holds at most 1,024 scalars; larger data lives in memory.
impl Module {
    /// The struct with these members. Two of the same members are the same type.
    ///
    /// ```
    /// # use planish::{Module, Type};
    /// let module = Module::new();
    /// let tagged = module.struct_type(&[Type::I8, Type::F64])?;
    /// assert_eq!(module.layout(tagged)?.offsets, [0, 8]);
    /// # Ok::<(), planish::Error>(())
    /// ```
    #[track_caller]
    pub fn struct_type(&self, members: &[Type]) -> Result<Type, Error> {
        self.aggregate(members, Aggregate::Struct)
    }

    /// The array of `length` elements.
    #[track_caller]
    pub fn array_type(&self, element: Type, length: u32) -> Result<Type, Error> {
        self.aggregate(&[element], |element| Aggregate::Array(element[0], length))
    }

    /// The union of these alternatives, which crosses calls as C's does. As a value, its members are
    /// the integers that cover it; an alternative is read and written through memory.
    #[track_caller]
    pub fn union_type(&self, alternatives: &[Type]) -> Result<Type, Error> {
        self.aggregate(alternatives, Aggregate::Union)
    }

    #[track_caller]
    fn aggregate(
        &self,
        members: &[Type],
        shape: impl FnOnce(Vec<ir::Type>) -> Aggregate,
    ) -> Result<Type, Error> {
        self.edit(|contents| {
            let members = members.iter().map(|ty| ty.open(self.owner)).collect::<Result<_, _>>()?;
            let ty = contents.ir.types.intern(shape(members)).map_err(|error| error.to_string())?;
            Ok(Type::of(self.owner, ty))
        })
    }

    /// How any type lies in memory.
    #[track_caller]
    pub fn layout(&self, ty: Type) -> Result<Layout, Error> {
        self.edit(|contents| {
            let (ty, types) = (ty.open(self.owner)?, &contents.ir.types);
            let offsets = types.members(ty).iter().map(|member| member.offset).collect();
            Ok(Layout { size: types.size(ty), align: types.align(ty), offsets })
        })
    }
}
