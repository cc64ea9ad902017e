//! Type handles and sets of them.
//!
//! The build script includes this file to type the rules, so it relies on nothing else.

use std::fmt;

/// The type of a value: a scalar, a vector, or an aggregate that a module's `Types` describes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(u16);

/// The name and width in bits of each built-in type, in the order of their numbers. The binary form
/// holds those, so a new type goes last.
const BUILT_IN: [(&str, u8); Type::BUILT_IN_COUNT] = [
    ("void", 0),
    ("bool", 1),
    ("i8", 8),
    ("i16", 16),
    ("i32", 32),
    ("i64", 64),
    ("i128", 128),
    ("ptr", 64),
    ("f32", 32),
    ("f64", 64),
    ("i8x16", 128),
    ("i16x8", 128),
    ("i32x4", 128),
    ("i64x2", 128),
    ("f32x4", 128),
    ("f64x2", 128),
    ("f16", 16),
    ("f80", 80),
    ("f128", 128),
    ("ibm128", 128),
];

/// Each vector type, with the type of its lanes.
const VECTORS: [(Type, Type); 6] = [
    (Type::I8X16, Type::I8),
    (Type::I16X8, Type::I16),
    (Type::I32X4, Type::I32),
    (Type::I64X2, Type::I64),
    (Type::F32X4, Type::F32),
    (Type::F64X2, Type::F64),
];

/// The type of each built-in type's lanes, and its width. A scalar is its own lane.
const LANES: [(Type, u8); Type::BUILT_IN_COUNT] = {
    let (mut lanes, mut index) = ([(Type::VOID, 0); _], 0);
    while index < lanes.len() {
        let place = index.wrapping_sub(VECTORS[0].0.index());
        let lane = if place < VECTORS.len() { VECTORS[place].1 } else { Type(index as u16) };
        lanes[index] = (lane, BUILT_IN[lane.index()].1);
        index += 1;
    }
    lanes
};

impl Type {
    /// The type of an instruction that yields nothing.
    pub const VOID: Type = Type(0);
    /// One bit. In memory it is a byte that holds 0 or 1.
    pub const BOOL: Type = Type(1);
    /// An 8-bit integer. Ops, not types, are signed or unsigned.
    pub const I8: Type = Type(2);
    /// A 16-bit integer.
    pub const I16: Type = Type(3);
    /// A 32-bit integer.
    pub const I32: Type = Type(4);
    /// A 64-bit integer.
    pub const I64: Type = Type(5);
    /// A 128-bit integer.
    pub const I128: Type = Type(6);
    /// A 64-bit address.
    pub const PTR: Type = Type(7);
    /// An IEEE 754 single-precision number.
    pub const F32: Type = Type(8);
    /// An IEEE 754 double-precision number.
    pub const F64: Type = Type(9);
    /// A vector of sixteen `i8`. In every vector, lane 0 has the lowest bits and the lowest address.
    pub const I8X16: Type = Type(10);
    /// A vector of eight `i16`.
    pub const I16X8: Type = Type(11);
    /// A vector of four `i32`.
    pub const I32X4: Type = Type(12);
    /// A vector of two `i64`.
    pub const I64X2: Type = Type(13);
    /// A vector of four `f32`.
    pub const F32X4: Type = Type(14);
    /// A vector of two `f64`.
    pub const F64X2: Type = Type(15);
    /// An IEEE 754 half-precision number. It and the types after it are [compound](Self::is_compound).
    pub const F16: Type = Type(16);
    /// The x87's extended-precision number. It takes 16 bytes, of which the last 6 are padding.
    pub const F80: Type = Type(17);
    /// An IEEE 754 quadruple-precision number.
    pub const F128: Type = Type(18);
    /// IBM's double-double: the sum of two `f64`, the larger first in memory.
    pub const IBM128: Type = Type(19);

    /// How many types exist without being declared. Aggregates are numbered from here.
    pub const BUILT_IN_COUNT: usize = 20;

    /// The type whose [`index`](Self::index) is given.
    pub const fn from_index(index: u16) -> Type {
        Type(index)
    }

    /// A dense number, for tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The built-in type of this name.
    pub fn from_name(name: &str) -> Option<Type> {
        BUILT_IN.iter().position(|&(known, _)| known == name).map(|index| Type(index as u16))
    }

    /// The integer type of exactly this width.
    pub fn int(bits: u32) -> Option<Type> {
        TypeSet::INT.iter().find(|ty| ty.bits() == bits)
    }

    /// The vector whose lanes have this type.
    pub fn vector_of(lane: Type) -> Option<Type> {
        VECTORS.iter().find(|&&(_, own)| own == lane).map(|&(vector, _)| vector)
    }

    /// The type of a vector's lanes. Any other type is its own lane.
    #[inline]
    pub const fn lane(self) -> Type {
        if self.is_aggregate() { self } else { LANES[self.index()].0 }
    }

    /// The width of a [`lane`](Self::lane).
    #[inline]
    pub const fn lane_bits(self) -> u32 {
        if self.is_aggregate() { 0 } else { LANES[self.index()].1 as u32 }
    }

    /// How many lanes a vector has, and 1 for any other type.
    pub const fn lane_count(self) -> u32 {
        if self.is_vector() { self.bits() / self.lane_bits() } else { 1 }
    }

    /// The vector of integers that has a vector's number of lanes, and so can be its mask.
    pub const fn mask(self) -> Type {
        match self {
            Type::F32X4 => Type::I32X4,
            Type::F64X2 => Type::I64X2,
            _ => self,
        }
    }

    /// The width of a scalar or a vector, and 0 for any other type.
    #[inline]
    pub const fn bits(self) -> u32 {
        if self.is_aggregate() { 0 } else { BUILT_IN[self.index()].1 as u32 }
    }

    /// The size and alignment of a scalar or a vector in memory, and 0 for any other type.
    #[inline]
    pub const fn bytes(self) -> u32 {
        if self.0 == Self::F80.0 { 16 } else { self.bits().div_ceil(8) }
    }

    /// The integer type that a scalar's bits are cast to.
    pub fn bits_type(self) -> Type {
        Type::int(8 * self.bytes()).expect("a scalar's size is an integer's")
    }

    /// How many of a float's lowest bits are its fraction. For `ibm128` they are its larger part's.
    pub const fn fraction_bits(self) -> u32 {
        match self {
            Type::F16 => 10,
            Type::F32 => 23,
            Type::F80 => 63,
            Type::F128 => 112,
            _ => 52,
        }
    }

    /// The bit that is set in a negative float.
    pub const fn sign_bit(self) -> u128 {
        1 << if self.0 == Self::IBM128.0 { 63 } else { self.bits() - 1 }
    }

    /// Whether this is one of `i8` to `i128`.
    #[inline]
    pub const fn is_int(self) -> bool {
        TypeSet::INT.contains(self)
    }

    /// Whether this is a floating-point type.
    #[inline]
    pub const fn is_float(self) -> bool {
        TypeSet::FLOAT.contains(self)
    }

    /// Whether this is a vector.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.index().wrapping_sub(VECTORS[0].0.index()) < VECTORS.len()
    }

    /// Whether a value of this type belongs in a float register: a float or a vector.
    #[inline]
    pub const fn is_float_or_vector(self) -> bool {
        TypeSet::FLOAT.union(TypeSet::VECTOR).contains(self)
    }

    /// Whether this is a float that is held as integers, whatever the machine.
    #[inline]
    pub const fn is_soft_float(self) -> bool {
        TypeSet::SOFT_FLOAT.contains(self)
    }

    /// Whether this is a float of more than 64 bits.
    #[inline]
    pub const fn is_wide_float(self) -> bool {
        self.is_soft_float() && self.0 != Self::F16.0
    }

    /// Whether this is a struct, an array or a union.
    #[inline]
    pub const fn is_aggregate(self) -> bool {
        self.index() >= Self::BUILT_IN_COUNT
    }

    /// Whether a value of this type is split into others: an aggregate, an `i128` or a soft float.
    #[inline]
    pub const fn is_compound(self) -> bool {
        self.0 >= Self::F16.0 || self.0 == Self::I128.0
    }

    /// The form in which an integer constant of this type is stored: cut to the width, then
    /// sign-extended. So all ones is -1 at every width, and `true` is -1. A vector's is one lane.
    #[inline]
    pub const fn wrap(self, value: i64) -> i64 {
        let unused = self.unused_bits();
        (value << unused) >> unused
    }

    /// The low bits of `value` that this type holds, zero-extended.
    #[inline]
    pub const fn unsigned(self, value: i64) -> u64 {
        let unused = self.unused_bits();
        ((value as u64) << unused) >> unused
    }

    /// How many of 64 bits lie above a scalar's or a lane's. It is 0 for any other type.
    #[inline]
    const fn unused_bits(self) -> u32 {
        64u32.saturating_sub(self.lane_bits()) % 64
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match BUILT_IN.get(self.index()) {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "t{}", self.index() - Self::BUILT_IN_COUNT),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A set of types, in which all aggregates count as one member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeSet(u32);

impl TypeSet {
    /// No type.
    pub const EMPTY: TypeSet = TypeSet(0);
    /// The integers that fit a register.
    pub const SMALL_INT: TypeSet = Self::of(&[Type::I8, Type::I16, Type::I32, Type::I64]);
    /// All integers.
    pub const INT: TypeSet = Self::SMALL_INT.with(Type::I128);
    /// Integers and `bool`.
    pub const BITS: TypeSet = Self::INT.with(Type::BOOL);
    /// Integers and `ptr`.
    pub const ORDERED: TypeSet = Self::INT.with(Type::PTR);
    /// Integers, `bool` and `ptr`.
    pub const DISCRETE: TypeSet = Self::BITS.with(Type::PTR);
    /// What can be accessed atomically: small integers and `ptr`.
    pub const ATOMIC: TypeSet = Self::SMALL_INT.with(Type::PTR);
    /// The floats that are held as integers.
    pub const SOFT_FLOAT: TypeSet = Self::of(&[Type::F16, Type::F80, Type::F128, Type::IBM128]);
    /// Floating-point types.
    pub const FLOAT: TypeSet = Self::SOFT_FLOAT.with(Type::F32).with(Type::F64);
    /// What has a twin of the same size and another kind.
    pub const CASTABLE: TypeSet = TypeSet(Self::FLOAT.0 | Self::ORDERED.0 & !Self::bit(Type::I8));
    /// Vectors of integers.
    pub const INT_VECTOR: TypeSet = Self::of(&[Type::I8X16, Type::I16X8, Type::I32X4, Type::I64X2]);
    /// Vectors of floats.
    pub const FLOAT_VECTOR: TypeSet = Self::of(&[Type::F32X4, Type::F64X2]);
    /// All vectors.
    pub const VECTOR: TypeSet = Self::INT_VECTOR.union(Self::FLOAT_VECTOR);
    /// What a vector's lanes can be.
    pub const LANE: TypeSet = Self::SMALL_INT.with(Type::F32).with(Type::F64);
    /// Integers, and vectors of them.
    pub const INTS: TypeSet = Self::INT.union(Self::INT_VECTOR);
    /// Integers, `bool`, and vectors of integers.
    pub const LOGICAL: TypeSet = Self::BITS.union(Self::INT_VECTOR);
    /// Floats, and vectors of them.
    pub const FLOATS: TypeSet = Self::FLOAT.union(Self::FLOAT_VECTOR);
    /// What `bitcast` takes and yields.
    pub const RECASTABLE: TypeSet = Self::CASTABLE.union(Self::VECTOR);
    /// What C's default argument promotions leave.
    pub const PROMOTED: TypeSet = TypeSet(
        Self::of(&[Type::I32, Type::I64, Type::I128, Type::PTR, Type::F64]).0 | Self::AGGREGATE.0,
    )
    .union(Self::VECTOR)
    .union(Self::SOFT_FLOAT);
    /// Every aggregate.
    pub const AGGREGATE: TypeSet = TypeSet(1 << Type::BUILT_IN_COUNT);
    /// Every type that a value can have.
    pub const ANY: TypeSet =
        TypeSet(Self::DISCRETE.0 | Self::FLOAT.0 | Self::AGGREGATE.0).union(Self::VECTOR);

    /// The set of these types.
    pub const fn of(types: &[Type]) -> TypeSet {
        match types {
            [] => Self::EMPTY,
            [first, rest @ ..] => Self::of(rest).with(*first),
        }
    }

    /// This set and one more type.
    pub const fn with(self, ty: Type) -> TypeSet {
        TypeSet(self.0 | Self::bit(ty))
    }

    /// The members of this set and of another.
    pub const fn union(self, other: TypeSet) -> TypeSet {
        TypeSet(self.0 | other.0)
    }

    /// The members of this set that another lacks.
    pub const fn without(self, other: TypeSet) -> TypeSet {
        TypeSet(self.0 & !other.0)
    }

    /// The set whose bit `n` stands for the type of index `n`.
    pub const fn from_bits(bits: u32) -> TypeSet {
        TypeSet(bits)
    }

    /// Whether `ty` is a member.
    #[inline]
    pub const fn contains(self, ty: Type) -> bool {
        self.0 & Self::bit(ty) != 0
    }

    /// The built-in members.
    pub fn iter(self) -> impl Iterator<Item = Type> {
        (0..Type::BUILT_IN_COUNT as u16).map(Type).filter(move |&ty| self.contains(ty))
    }

    #[inline]
    const fn bit(ty: Type) -> u32 {
        if ty.is_aggregate() { Self::AGGREGATE.0 } else { 1 << ty.0 }
    }
}

/// The members, separated by spaces.
impl fmt::Display for TypeSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut names: Vec<String> = self.iter().map(|ty| ty.to_string()).collect();
        if self.0 & Self::AGGREGATE.0 != 0 {
            names.push("aggregate".into());
        }
        f.write_str(&names.join(" "))
    }
}
