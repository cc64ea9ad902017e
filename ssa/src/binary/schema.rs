//! What a file holds. The order of every field and variant here is part of the stored form.
//!
//! A handle is a place in one of these lists. Nothing is trusted until it is verified.

use super::{BinaryError, malformed};
use crate::ir;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

type Handle = u32;

#[derive(Serialize, Deserialize)]
pub struct Module<'a> {
    pub triple: Option<&'a str>,
    /// Each after those that it holds.
    pub aggregates: Vec<Aggregate>,
    pub files: Vec<&'a str>,
    pub unit: Option<Unit<'a>>,
    pub source_types: Vec<SourceType<'a>>,
    pub symbols: Vec<Symbol<'a>>,
    /// Those of all functions and calls.
    pub signatures: Vec<Signature>,
    /// Each function with its priority.
    pub constructors: Vec<(Handle, u16)>,
    pub destructors: Vec<(Handle, u16)>,
    /// Each trap code with its handler.
    pub trap_handlers: Vec<(u32, Handle)>,
}

/// Twice the number of a built-in type, or one more than twice the place of an aggregate. So a later
/// version can have more built-in types.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Type(u32);

#[derive(Serialize, Deserialize)]
pub enum Aggregate {
    Struct(Vec<Type>),
    Array(Type, u32),
    Union(Vec<Type>),
}

#[derive(Serialize, Deserialize)]
pub struct Signature {
    pub params: Vec<Param>,
    pub result: Param,
    pub variadic_after: Option<u32>,
    pub returns_twice: bool,
    pub convention: Convention,
}

#[derive(Serialize, Deserialize)]
pub struct Param(pub Type, pub Passing);

#[derive(Serialize, Deserialize)]
pub struct Symbol<'a> {
    pub name: &'a str,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub thread_local: Option<ThreadModel>,
    pub resolves_locally: bool,
    pub is_retained: bool,
    pub is_discardable: bool,
    pub comdat: Option<&'a str>,
    pub section: Option<&'a str>,
    pub align: u32,
    /// With the function that alone can name it.
    pub origin: Option<(Declaration<'a>, Option<Handle>)>,
    pub definition: Definition<'a>,
}

#[derive(Serialize, Deserialize)]
pub enum Definition<'a> {
    Import,
    Function(#[serde(borrow)] Function<'a>),
    Data { size: u64, bytes: &'a [u8], mutable: bool, references: Vec<Reference> },
    Alias { target: Handle, offset: u64 },
    Label { function: Handle },
}

#[derive(Serialize, Deserialize)]
pub struct Reference {
    pub offset: u64,
    pub size: u8,
    pub target: Handle,
    pub addend: i64,
    pub minus: Option<Handle>,
}

#[derive(Serialize, Deserialize)]
pub struct Function<'a> {
    pub signature: Handle,
    pub inlining: Inlining,
    /// The size and the alignment of each.
    pub slots: Vec<(u32, u32)>,
    pub scopes: Vec<Scope<'a>>,
    pub variables: Vec<Variable<'a>>,
    /// Its [blocks](super::code).
    #[serde(borrow)]
    pub code: Cow<'a, [u8]>,
}

#[derive(Serialize, Deserialize)]
pub struct Landing {
    pub personality: Handle,
    pub clauses: Vec<Clause>,
    pub is_cleanup: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Clause {
    Catch(Option<Handle>),
    Filter(Vec<Handle>),
}

#[derive(Serialize, Deserialize)]
pub struct Assembly<'a> {
    pub template: &'a str,
    pub constraints: &'a str,
    pub is_intel: bool,
    pub aligns_stack: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Unit<'a> {
    pub name: &'a str,
    pub directory: &'a str,
    pub language: u16,
}

#[derive(Serialize, Deserialize)]
pub struct SourceType<'a> {
    pub kind: SourceKind,
    pub name: &'a str,
    pub size: u64,
    pub base: Option<Handle>,
    pub length: Option<u64>,
    pub members: Vec<SourceMember<'a>>,
}

#[derive(Serialize, Deserialize)]
pub struct SourceMember<'a> {
    pub name: &'a str,
    pub ty: Option<Handle>,
    pub value: i64,
    pub bits: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Declaration<'a> {
    pub name: &'a str,
    pub ty: Option<Handle>,
    /// With its file.
    pub line: Option<(Handle, u32)>,
}

#[derive(Serialize, Deserialize)]
pub struct Scope<'a> {
    pub parent: Option<Handle>,
    #[serde(borrow)]
    pub callee: Option<Declaration<'a>>,
    /// Its file, line and column.
    pub call: Option<(Handle, u32, u32)>,
}

#[derive(Serialize, Deserialize)]
pub struct Variable<'a> {
    #[serde(borrow)]
    pub declaration: Declaration<'a>,
    pub scope: Option<Handle>,
    pub parameter: Option<u16>,
    pub is_indirect: bool,
    pub home: Option<Handle>,
}

/// Declares the stored twins of the IR's enums. One that lacks a variant does not compile.
macro_rules! twins {
    ($($name:ident { $($variant:ident $({ $($field:ident),* })?),* })*) => {$(
        #[derive(Serialize, Deserialize)]
        pub enum $name {
            $($variant $({ $($field: u32),* })?),*
        }

        impl From<ir::$name> for $name {
            fn from(own: ir::$name) -> $name {
                match own {
                    $(ir::$name::$variant $({ $($field),* })? => $name::$variant $({ $($field),* })?),*
                }
            }
        }

        impl $name {
            pub fn open(self) -> ir::$name {
                match self {
                    $($name::$variant $({ $($field),* })? => ir::$name::$variant $({ $($field),* })?),*
                }
            }
        }
    )*};
}

twins! {
    Linkage { External, Internal, Private, Weak, Odr, Common, Elsewhere }
    Visibility { Default, Protected, Hidden }
    ThreadModel { GeneralDynamic, InitialExec, LocalExec }
    Inlining { Allowed, Always, Never }
    Convention { C, Fast }
    Passing { Natural, SignExtended, ZeroExtended, Group, ByValue { size, align }, ResultPointer }
    SourceKind {
        Bool, Signed, Unsigned, SignedChar, UnsignedChar, Unicode, Float, Complex, Pointer, Reference,
        Const, Volatile, Restrict, Atomic, Alias, Array, Struct, Union, Enum, Function, Opaque
    }
}

impl From<ir::Type> for Type {
    fn from(ty: ir::Type) -> Type {
        let aggregate = ty.index().checked_sub(ir::Type::BUILT_IN_COUNT);
        Type(aggregate.map_or(2 * ty.index(), |place| 2 * place + 1) as u32)
    }
}

impl Type {
    #[inline]
    pub fn open(self, types: &ir::Types) -> Result<ir::Type, BinaryError> {
        let is_aggregate = self.0 % 2 == 1;
        let index = self.0 as usize / 2 + if is_aggregate { ir::Type::BUILT_IN_COUNT } else { 0 };
        let ty = u16::try_from(index).ok().map(ir::Type::from_index);
        ty.filter(|&ty| ty.is_aggregate() == is_aggregate && types.contains(ty))
            .ok_or_else(|| malformed("a type does not exist"))
    }
}
