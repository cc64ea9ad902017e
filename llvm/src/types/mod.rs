//! LLVM's types: their layout in memory, and the IR types that hold their values.
//!
//! Types are interned, so equal types have equal handles. Every pointer type is `ptr`. A type is
//! laid out, or refused as a value, only when something needs that, so a module may mention what it
//! could not compute with.

mod packing;
mod parse;

pub use packing::{Packing, integer_vector};

use crate::Result;
use crate::cursor::{MAX_NESTING, unsupported};
use crate::names::{Name, NameTable};
use planish_ssa::{Aggregate, SourceError, Type, TypeError, Types};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The most lanes that a value has, on every machine alike.
const MAX_LANES: u32 = 1024;

/// An LLVM type. The handle of an integer of up to 128 bits is its width.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ty(u32);

/// The types that are one keyword, with their size in bits, in the order of their handles.
const KEYWORDS: [(&str, u32); 12] = [
    ("ptr", 64),
    ("float", 32),
    ("double", 64),
    ("half", 16),
    ("bfloat", 16),
    ("x86_fp80", 80),
    ("fp128", 128),
    ("ppc_fp128", 128),
    ("x86_mmx", 64),
    ("label", 0),
    ("metadata", 0),
    ("token", 0),
];

impl Ty {
    pub const VOID: Ty = Ty(0);
    pub const BOOL: Ty = Ty(1);
    pub const I8: Ty = Ty(8);
    pub const I32: Ty = Ty(32);
    pub const I64: Ty = Ty(64);
    pub const I128: Ty = Ty(128);
    pub const PTR: Ty = Ty(129);
    pub const FLOAT: Ty = Ty(130);
    pub const DOUBLE: Ty = Ty(131);
    pub const HALF: Ty = Ty(132);
    pub const BFLOAT: Ty = Ty(133);
    pub const X86_FP80: Ty = Ty(134);
    pub const FP128: Ty = Ty(135);
    pub const PPC_FP128: Ty = Ty(136);

    /// The widest integer that is one scalar of the IR.
    pub const MAX_INT_BITS: u32 = 128;
    /// The widest integer that can be a value.
    pub const MAX_WIDE_BITS: u32 = 4096;

    /// The integer of 1 to 128 bits.
    pub fn int(bits: u32) -> Ty {
        debug_assert!((1..=Self::MAX_INT_BITS).contains(&bits));
        Ty(bits)
    }

    /// The width of an integer of up to 128 bits.
    #[inline]
    pub fn int_bits(self) -> Option<u32> {
        (1..=Self::MAX_INT_BITS).contains(&self.0).then_some(self.0)
    }

    /// Whether this is a float that can be a value.
    #[inline]
    pub fn is_float(self) -> bool {
        self.scalar().is_some_and(Type::is_float)
    }

    /// The IR type of an integer of up to 128 bits, a pointer, or any float but `bfloat`.
    #[inline]
    pub fn scalar(self) -> Option<Type> {
        static SCALARS: [Type; 1 + Ty::PPC_FP128.0 as usize] = {
            let mut scalars = [Type::VOID; _];
            let mut index = 1;
            while index < scalars.len() {
                scalars[index] = match Ty(index as u32) {
                    Ty::BOOL => Type::BOOL,
                    Ty(..=8) => Type::I8,
                    Ty(..=16) => Type::I16,
                    Ty(..=32) => Type::I32,
                    Ty(..=64) => Type::I64,
                    Ty::PTR => Type::PTR,
                    Ty::FLOAT => Type::F32,
                    Ty::DOUBLE => Type::F64,
                    Ty::HALF => Type::F16,
                    Ty::BFLOAT => Type::VOID,
                    Ty::X86_FP80 => Type::F80,
                    Ty::FP128 => Type::F128,
                    Ty::PPC_FP128 => Type::IBM128,
                    _ => Type::I128,
                };
                index += 1;
            }
            scalars
        };
        SCALARS.get(self.0 as usize).copied().filter(|&ty| ty != Type::VOID)
    }

    /// As [`scalar`](Self::scalar), but not for an integer that is narrower than its IR type.
    #[inline]
    pub fn whole_scalar(self) -> Option<Type> {
        self.scalar().filter(|ty| self.0 >= Self::MAX_INT_BITS || self.0 == ty.bits())
    }
}

/// How many `i64`s hold an integer of more than 128 `bits`, unless it is past the limit.
pub fn limb_count(bits: u32, at: usize) -> Result<u32> {
    if bits > Ty::MAX_WIDE_BITS {
        return Err(unsupported(
            at,
            format_args!("an integer of more than {} bits", Ty::MAX_WIDE_BITS),
        ));
    }
    Ok(bits.div_ceil(64))
}

/// What a type is made of.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Kind {
    Int(u32),
    /// A type of this name and size in bits, which is 0 if it has no size.
    Keyword(&'static str, u32),
    Array(Ty, u64),
    Vector(Ty, u32),
    Struct {
        members: Rc<[Ty]>,
        is_packed: bool,
    },
    /// A named struct whose members are not known, or not yet.
    Opaque,
    /// As much of a function type as a call does not repeat.
    Function {
        result: Ty,
        variadic_after: Option<u32>,
    },
}

/// The room that a type takes as an element of an array.
#[derive(Clone, Copy)]
pub struct Layout {
    pub size: u64,
    pub align: u32,
}

struct Entry<'a> {
    kind: Kind,
    name: Option<Name<'a>>,
    layout: Option<Layout>,
    /// Where a struct's members lie, once it has a layout.
    offsets: Vec<u64>,
    lowered: Option<Type>,
}

/// The types of one module.
pub struct TypeTable<'a> {
    entries: Vec<Entry<'a>>,
    by_kind: FxHashMap<Kind, Ty>,
    by_name: NameTable<'a, Option<Ty>>,
    /// The alignment of integers of more than 64 bits.
    pub wide_align: u32,
    /// Whether the machine has vector registers, so that vectors are best kept in [pieces](Packing).
    pub packs_vectors: bool,
}

impl<'a> TypeTable<'a> {
    pub fn new() -> Self {
        let (entries, by_kind, by_name) = Default::default();
        let mut table =
            TypeTable { entries, by_kind, by_name, wide_align: 16, packs_vectors: true };
        let ints = (1..=Ty::MAX_INT_BITS).map(Kind::Int);
        let keywords = KEYWORDS.map(|(name, bits)| Kind::Keyword(name, bits));
        for kind in [Kind::Keyword("void", 0)].into_iter().chain(ints).chain(keywords) {
            table.add(kind, None);
        }
        table
    }

    fn add(&mut self, kind: Kind, name: Option<Name<'a>>) -> Ty {
        self.entries.push(Entry { kind, name, layout: None, offsets: Vec::new(), lowered: None });
        Ty(self.entries.len() as u32 - 1)
    }

    fn intern(&mut self, kind: Kind) -> Ty {
        if let Some(&ty) = self.by_kind.get(&kind) {
            return ty;
        }
        let ty = self.add(kind.clone(), None);
        self.by_kind.insert(kind, ty);
        ty
    }

    /// The unnamed struct of two members.
    pub fn pair(&mut self, first: Ty, second: Ty) -> Ty {
        self.intern(Kind::Struct { members: [first, second].into(), is_packed: false })
    }

    pub fn vector(&mut self, lane: Ty, count: u32) -> Ty {
        self.intern(Kind::Vector(lane, count))
    }

    #[inline]
    pub fn kind(&self, ty: Ty) -> &Kind {
        &self.entries[ty.0 as usize].kind
    }

    /// The type and number of a vector's lanes. Any other type is its own lane, with no number.
    #[inline]
    pub fn lanes(&self, ty: Ty) -> (Ty, Option<u32>) {
        match *self.kind(ty) {
            Kind::Vector(lane, count) => (lane, Some(count)),
            _ => (ty, None),
        }
    }

    /// The number of members of a struct, an array or a vector.
    pub fn member_count(&self, ty: Ty) -> Option<u64> {
        match self.kind(ty) {
            Kind::Array(_, count) => Some(*count),
            Kind::Vector(_, count) => Some((*count).into()),
            Kind::Struct { members, .. } => Some(members.len() as u64),
            _ => None,
        }
    }

    /// The type of one member of a struct, an array or a vector.
    #[inline]
    pub fn member(&self, ty: Ty, index: u64, at: usize) -> Result<Ty> {
        let member = match self.kind(ty) {
            &Kind::Array(member, count) => (index < count).then_some(member),
            &Kind::Vector(member, count) => (index < count.into()).then_some(member),
            Kind::Struct { members, .. } => members.get(index as usize).copied(),
            _ => None,
        };
        member.ok_or_else(|| self.complain(ty, format_args!("has no member {index}"), at))
    }

    /// The type of a member and its distance from the start. Lanes must be whole bytes.
    #[inline]
    pub fn place(&mut self, ty: Ty, index: u64, at: usize) -> Result<(Ty, u64)> {
        self.layout(ty, at)?;
        let member = self.member(ty, index, at)?;
        let offset = match self.kind(ty) {
            Kind::Struct { .. } => self.entries[ty.0 as usize].offsets[index as usize],
            Kind::Vector(..) => index * u64::from(self.scalar_bits(member) / 8),
            _ => index * self.layout(member, at)?.size,
        };
        Ok((member, offset))
    }

    /// What a `getelementptr` steps over when it indexes an array or a vector.
    #[inline]
    pub fn element(&self, ty: Ty, at: usize) -> Result<Ty> {
        match *self.kind(ty) {
            Kind::Array(element, _) | Kind::Vector(element, _) => Ok(element),
            _ => Err(self.complain(ty, format_args!("has no elements to index"), at)),
        }
    }

    /// The width of an integer, a pointer or a float, and 0 for any other type.
    pub fn scalar_bits(&self, ty: Ty) -> u32 {
        match *self.kind(ty) {
            Kind::Int(bits) | Kind::Keyword(_, bits) => bits,
            _ => 0,
        }
    }

    /// The width of an integer of more than 128 bits.
    #[inline]
    pub fn wide_bits(&self, ty: Ty) -> Option<u32> {
        match *self.kind(ty) {
            Kind::Int(bits) if bits > Ty::MAX_INT_BITS => Some(bits),
            _ => None,
        }
    }

    /// The width of a scalar or a vector, and 0 for any other type.
    pub fn bits(&self, ty: Ty) -> u64 {
        let (lane, count) = self.lanes(ty);
        u64::from(self.scalar_bits(lane)) * u64::from(count.unwrap_or(1))
    }

    #[inline]
    pub fn layout(&mut self, ty: Ty, at: usize) -> Result<Layout> {
        self.entries[ty.0 as usize].layout.map_or_else(|| self.lay_out(ty, at, 0), Ok)
    }

    fn lay_out(&mut self, ty: Ty, at: usize, depth: u32) -> Result<Layout> {
        /// Far above any real type, and low enough that adding two sizes cannot overflow.
        const MAX_SIZE: u64 = 1 << 62;
        if let Some(layout) = self.entries[ty.0 as usize].layout {
            return Ok(layout);
        }
        if depth > MAX_NESTING {
            let fault = format_args!("holds itself, or nests more than {MAX_NESTING} deep");
            return Err(self.complain(ty, fault, at));
        }
        let bytes = self.bits(ty).div_ceil(8);
        let (size, align) = match self.kind(ty).clone() {
            Kind::Int(65..) => (bytes, self.wide_align),
            Kind::Array(element, count) => {
                let element = self.lay_out(element, at, depth + 1)?;
                (element.size.saturating_mul(count), element.align)
            }
            Kind::Struct { members, is_packed } => {
                let (mut offsets, mut end, mut align) =
                    (Vec::with_capacity(members.len()), 0u64, 1);
                for &member in members.iter() {
                    let member = self.lay_out(member, at, depth + 1)?;
                    if !is_packed {
                        end = end.next_multiple_of(member.align.into());
                        align = align.max(member.align);
                    }
                    offsets.push(end);
                    end = (end + member.size).min(MAX_SIZE);
                }
                self.entries[ty.0 as usize].offsets = offsets;
                (end, align)
            }
            _ if bytes == 0 => return Err(self.complain(ty, format_args!("has no size"), at)),
            _ => (bytes, bytes.next_power_of_two().min(1 << 31) as u32),
        };
        if size >= MAX_SIZE {
            return Err(self.complain(ty, format_args!("is too large"), at));
        }
        let layout = Layout { size: size.next_multiple_of(align.into()), align };
        self.entries[ty.0 as usize].layout = Some(layout);
        Ok(layout)
    }

    /// The IR type that holds a value of `ty`. A vector is its one [piece](Packing), or an array of its
    /// pieces or else of its lanes. An integer of an odd width lies zero-extended in the next wider one,
    /// or past 128 bits in an array of `i64`. The two types need not have the same layout.
    #[inline]
    pub fn lower(&mut self, ty: Ty, into: &mut Types, at: usize) -> Result<Type> {
        ty.scalar().map_or_else(|| self.lower_nested(ty, into, at, 0), Ok)
    }

    fn lower_nested(&mut self, ty: Ty, into: &mut Types, at: usize, depth: u32) -> Result<Type> {
        if let Some(lowered) = ty.scalar().or(self.entries[ty.0 as usize].lowered) {
            return Ok(lowered);
        }
        let refuse = |error: TypeError| SourceError::new(at, error.to_string());
        if depth > Types::MAX_DEPTH {
            return Err(refuse(TypeError::TooLarge));
        }
        let kind = self.kind(ty).clone();
        if matches!(kind, Kind::Vector(lane, _) if self.wide_bits(lane).is_some()) {
            return Err(unsupported(at, "a vector of integers of more than 128 bits"));
        }
        let packing = self.packing(ty);
        let mut lower = |member| self.lower_nested(member, into, at, depth + 1);
        let shape = match kind {
            Kind::Array(member, count) => {
                Aggregate::Array(lower(member)?, count.try_into().unwrap_or(u32::MAX))
            }
            Kind::Vector(_, count) if count > MAX_LANES => return Err(refuse(TypeError::TooLarge)),
            Kind::Vector(lane, count) => match packing {
                Some(packing) if packing.piece_count() == 1 => return Ok(packing.piece),
                Some(packing) => Aggregate::Array(packing.piece, packing.piece_count()),
                None => Aggregate::Array(lower(lane)?, count),
            },
            Kind::Struct { members, .. } => {
                Aggregate::Struct(members.iter().copied().map(lower).collect::<Result<_>>()?)
            }
            Kind::Int(bits) => Aggregate::Array(Type::I64, limb_count(bits, at)?),
            Kind::Keyword(name, _) if ty != Ty::VOID => {
                return Err(unsupported(at, format_args!("a value of type {name}")));
            }
            _ => return Err(self.complain(ty, format_args!("has no values"), at)),
        };
        let lowered = into.intern(shape).map_err(refuse)?;
        self.entries[ty.0 as usize].lowered = Some(lowered);
        Ok(lowered)
    }

    /// Insists that something of type `found` is an `expected`.
    #[inline]
    pub fn check(&self, found: Ty, expected: Ty, at: usize) -> Result {
        if found == expected { Ok(()) } else { Err(self.mismatch(found, expected, at)) }
    }

    #[cold]
    fn mismatch(&self, found: Ty, expected: Ty, at: usize) -> SourceError {
        let (found, expected) = (self.describe(found), self.describe(expected));
        SourceError::new(at, format!("expected type {expected}, but found {found}"))
    }

    #[cold]
    fn complain(&self, ty: Ty, fault: std::fmt::Arguments, at: usize) -> SourceError {
        SourceError::new(at, format!("the type {} {fault}", self.describe(ty)))
    }

    /// A type as LLVM spells it, cut short if it is long.
    pub fn describe(&self, ty: Ty) -> String {
        self.describe_within(ty, &mut 32)
    }

    fn describe_within(&self, ty: Ty, budget: &mut u32) -> String {
        if *budget == 0 {
            return "...".into();
        }
        *budget -= 1;
        let mut describe = |&ty| self.describe_within(ty, budget);
        match &self.entries[ty.0 as usize] {
            Entry { name: Some(name), .. } => format!("%{name}"),
            Entry { kind, .. } => match kind {
                Kind::Int(bits) => format!("i{bits}"),
                Kind::Keyword(name, _) => (*name).into(),
                Kind::Array(element, count) => format!("[{count} x {}]", describe(element)),
                Kind::Vector(lane, count) => format!("<{count} x {}>", describe(lane)),
                Kind::Struct { members, is_packed } => {
                    let members = members.iter().map(describe).collect::<Vec<_>>().join(", ");
                    if *is_packed {
                        format!("<{{ {members} }}>")
                    } else {
                        format!("{{ {members} }}")
                    }
                }
                Kind::Opaque => "opaque".into(),
                Kind::Function { result, .. } => format!("{} (...)", describe(result)),
            },
        }
    }
}
