//! Aggregate types: their members, their C layout, and the scalars that they split into.
//!
//! Types are interned by structure, so two types are the same exactly when their handles are.

use super::{Type, TypeSet};
use rustc_hash::FxHashMap;
use std::fmt;

/// The shape of an aggregate type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Aggregate {
    /// Members in order, each at the next multiple of its alignment.
    Struct(Vec<Type>),
    /// A number of members of one type.
    Array(Type, u32),
    /// Alternatives that all start at offset 0. As a value its members are not these but the
    /// integers that cover it, each as wide as its alignment and at most `i64`.
    Union(Vec<Type>),
}

impl Aggregate {
    /// The shape in the text form, with each member as `name` gives it.
    pub fn spell(&self, name: impl Fn(Type) -> String) -> String {
        let list =
            |members: &[Type]| members.iter().map(|&ty| name(ty)).collect::<Vec<_>>().join(", ");
        match self {
            Self::Struct(members) => format!("{{{}}}", list(members)),
            Self::Array(member, count) => format!("[{count} x {}]", name(*member)),
            Self::Union(alternatives) => format!("union {{{}}}", list(alternatives)),
        }
    }
}

/// One register-sized scalar or vector within a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// Never compound.
    pub ty: Type,
    /// Where it lies when the value is in memory.
    pub offset: u32,
}

/// Why an aggregate type was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeError {
    /// A member is `void`, or a type of another module.
    InvalidMember(Type),
    /// It passes [`Types::MAX_LEAVES`] or [`Types::MAX_DEPTH`].
    TooLarge,
    /// The module has run out of type numbers.
    TooMany,
}

impl fmt::Display for TypeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::InvalidMember(ty) => write!(f, "{ty} cannot be a member of an aggregate"),
            Self::TooLarge => write!(
                f,
                "an aggregate value holds at most {} scalars or members, nested {} deep",
                Types::MAX_LEAVES,
                Types::MAX_DEPTH
            ),
            Self::TooMany => write!(f, "a module has at most {} types", u16::MAX),
        }
    }
}

impl std::error::Error for TypeError {}

#[derive(Clone, Debug)]
struct Layout {
    shape: Aggregate,
    size: u32,
    align: u32,
    depth: u32,
    /// Its leaves, with an empty aggregate counted as one, so that nesting those is bounded too.
    weight: usize,
    /// The built-in types within it.
    scalars: TypeSet,
    members: Vec<Member>,
    leaves: Vec<Leaf>,
    words: Vec<Leaf>,
}

/// One direct member of an aggregate.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// Its type.
    pub ty: Type,
    /// Its distance in bytes from the aggregate's start.
    pub offset: u32,
    /// The index of its first leaf among the aggregate's.
    pub first_leaf: u32,
    /// The index of its first word among the aggregate's.
    pub first_word: u32,
}

/// The aggregate types of a module. Queries take scalars too.
#[derive(Clone, Debug, Default)]
pub struct Types {
    layouts: Vec<Layout>,
    by_shape: FxHashMap<Aggregate, Type>,
}

const WIDE_LEAVES: [Leaf; 2] =
    [Leaf { ty: Type::I64, offset: 0 }, Leaf { ty: Type::I64, offset: 8 }];
const X87_LEAVES: [Leaf; 2] = [WIDE_LEAVES[0], Leaf { ty: Type::I16, offset: 8 }];

static SCALAR_LEAVES: [Leaf; Type::BUILT_IN_COUNT] = {
    let mut leaves = [Leaf { ty: Type::VOID, offset: 0 }; Type::BUILT_IN_COUNT];
    let mut index = 0;
    while index < leaves.len() {
        leaves[index].ty = Type::from_index(index as u16);
        index += 1;
    }
    leaves
};

impl Types {
    /// The most scalars, and the most direct members, in one aggregate. Larger data lives in memory.
    pub const MAX_LEAVES: usize = 1024;
    /// The deepest nesting of aggregates, which bounds every recursion over a type.
    pub const MAX_DEPTH: u32 = 32;

    /// The type of this shape, which is added if it is new.
    pub fn intern(&mut self, shape: Aggregate) -> Result<Type, TypeError> {
        if let Some(&ty) = self.by_shape.get(&shape) {
            return Ok(ty);
        }
        let index = u16::try_from(Type::BUILT_IN_COUNT + self.layouts.len());
        let ty = Type::from_index(index.map_err(|_| TypeError::TooMany)?);
        self.layouts.push(self.lay_out(&shape)?);
        self.by_shape.insert(shape, ty);
        Ok(ty)
    }

    fn lay_out(&self, shape: &Aggregate) -> Result<Layout, TypeError> {
        let (pattern, repeats) = match shape {
            Aggregate::Struct(members) | Aggregate::Union(members) => (members.as_slice(), 1),
            Aggregate::Array(member, count) => (std::slice::from_ref(member), *count as usize),
        };
        if let Some(&ty) = pattern.iter().find(|&&ty| ty == Type::VOID || !self.contains(ty)) {
            return Err(TypeError::InvalidMember(ty));
        }
        let nested = pattern.iter().filter_map(|&ty| self.layout(ty)).map(|layout| layout.depth);
        let depth = 1 + nested.max().unwrap_or(0);
        let align = pattern.iter().map(|&ty| self.align(ty)).max().unwrap_or(1);
        let scalars = pattern.iter().fold(TypeSet::EMPTY, |set, &ty| set.union(self.scalars(ty)));
        let weigh = |&ty| self.layout(ty).map_or(self.leaves(ty).len(), |layout| layout.weight);
        let mut weight = (pattern.iter().map(weigh).sum::<usize>() * repeats.max(1)).max(1);

        let word = [Type::int(8 * align.min(8)).expect("an alignment is a power of two")];
        let (pattern, repeats) = match shape {
            Aggregate::Union(alternatives) => {
                let size = alternatives.iter().map(|&ty| self.size(ty)).max().unwrap_or(0);
                (&word[..], (size.next_multiple_of(align) / word[0].bytes()) as usize)
            }
            _ => (pattern, repeats),
        };
        weight = weight.max(repeats);
        if weight > Self::MAX_LEAVES || depth > Self::MAX_DEPTH {
            return Err(TypeError::TooLarge);
        }
        let (mut members, mut leaves, mut end) = (Vec::new(), Vec::new(), 0u32);
        let mut words = Vec::new();
        for &ty in pattern.iter().cycle().take(pattern.len() * repeats) {
            let offset = end.next_multiple_of(self.align(ty));
            let (first_leaf, first_word) = (leaves.len() as u32, words.len() as u32);
            members.push(Member { ty, offset, first_leaf, first_word });
            let moved = |leaf: &Leaf| Leaf { ty: leaf.ty, offset: offset + leaf.offset };
            leaves.extend(self.leaves(ty).iter().map(moved));
            words.extend(self.words(ty).iter().map(moved));
            end = offset + self.size(ty);
        }
        let size = end.next_multiple_of(align);
        Ok(Layout {
            shape: shape.clone(),
            size,
            align,
            depth,
            weight,
            scalars,
            members,
            leaves,
            words,
        })
    }

    #[inline]
    fn layout(&self, ty: Type) -> Option<&Layout> {
        self.layouts.get(ty.index().checked_sub(Type::BUILT_IN_COUNT)?)
    }

    /// Whether `ty` is built in or one of this table's.
    pub fn contains(&self, ty: Type) -> bool {
        ty.index() < Type::BUILT_IN_COUNT + self.layouts.len()
    }

    /// Every aggregate, members before the types that hold them.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Type, &Aggregate)> {
        let type_at = |place| Type::from_index((Type::BUILT_IN_COUNT + place) as u16);
        self.layouts.iter().enumerate().map(move |(place, layout)| (type_at(place), &layout.shape))
    }

    /// The shape of an aggregate.
    pub fn shape(&self, ty: Type) -> Option<&Aggregate> {
        self.layout(ty).map(|layout| &layout.shape)
    }

    /// A type spelled out, as in `{ptr, [2 x i32]}`.
    pub fn describe(&self, ty: Type) -> String {
        match self.shape(ty) {
            None => ty.to_string(),
            Some(shape) => shape.spell(|member| self.describe(member)),
        }
    }

    /// The direct members of an aggregate. A scalar has none.
    pub fn members(&self, ty: Type) -> &[Member] {
        self.layout(ty).map_or(&[], |layout| &layout.members)
    }

    /// The built-in types that a value is or holds, in any alternative of a union too.
    #[inline]
    pub fn scalars(&self, ty: Type) -> TypeSet {
        self.layout(ty).map_or(TypeSet::EMPTY.with(ty), |layout| layout.scalars)
    }

    /// The size in memory, with padding.
    #[inline]
    pub fn size(&self, ty: Type) -> u32 {
        self.layout(ty).map_or(ty.bytes(), |layout| layout.size)
    }

    /// The alignment in memory.
    pub fn align(&self, ty: Type) -> u32 {
        self.layout(ty).map_or(ty.bytes().max(1), |layout| layout.align)
    }

    /// The register-sized scalars of a value in order of address: an `i128` is two, low half first.
    /// Those of a soft float are integers.
    #[inline]
    pub fn leaves(&self, ty: Type) -> &[Leaf] {
        match ty {
            Type::VOID => &[],
            Type::I128 | Type::F128 | Type::IBM128 => &WIDE_LEAVES,
            Type::F80 => &X87_LEAVES,
            Type::F16 => self.leaves(Type::I16),
            _ if ty.is_aggregate() => self.layout(ty).map_or(&[], |layout| &layout.leaves),
            _ => std::slice::from_ref(&SCALAR_LEAVES[ty.index()]),
        }
    }

    /// The [`leaves`](Self::leaves) of a value, but with each vector as two `i64`, low half first.
    #[inline]
    pub fn words(&self, ty: Type) -> &[Leaf] {
        match self.layout(ty) {
            Some(layout) => &layout.words,
            None if ty.is_vector() => &WIDE_LEAVES,
            None => self.leaves(ty),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_union_is_the_integers_that_cover_it() {
        let mut types = Types::default();
        let bytes = types.intern(Aggregate::Array(Type::I8, 9)).unwrap();
        let union = types.intern(Aggregate::Union(vec![Type::F32, bytes])).unwrap();
        assert_eq!(types.describe(union), "union {f32, [9 x i8]}");
        assert_eq!((types.size(union), types.align(union)), (12, 4));
        assert_eq!(types.leaves(union), [0, 4, 8].map(|offset| Leaf { ty: Type::I32, offset }));
    }

    #[test]
    fn empty_members_count_towards_the_limit() {
        let mut types = Types::default();
        let empty = types.intern(Aggregate::Struct(Vec::new())).unwrap();
        let row = types.intern(Aggregate::Array(empty, 1024)).unwrap();
        assert_eq!(types.describe(row), "[1024 x {}]");
        assert_eq!(types.intern(Aggregate::Array(row, 2)), Err(TypeError::TooLarge));
    }
}
