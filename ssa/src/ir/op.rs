//! The columns of the op table: what a row can say about operands, types and effects.
//!
//! The build script includes this file to type the rules, so it relies only on `scalar`.

use super::{Type, TypeSet};
use std::fmt;

/// One row of the op table.
#[derive(Debug)]
#[non_exhaustive]
pub struct OpInfo {
    /// The op's name in the text form and in rules.
    pub name: &'static str,
    /// What it means.
    pub doc: &'static str,
    /// Its named operands, values first.
    pub operands: &'static [(&'static str, Operand)],
    /// The type of what it yields.
    pub result: TypeRule,
    /// What [`TypeRule::T`] and [`TypeRule::U`] may stand for.
    pub variables: [TypeSet; 2],
    /// What it does besides yielding a value.
    pub effect: Effect,
    /// Further facts.
    pub traits: &'static [Trait],
}

/// How the type of an operand or a result is decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeRule {
    /// The row's first type variable.
    T,
    /// The row's second type variable.
    U,
    /// Always this type.
    Exact(Type),
    /// Decided by a signature or an aggregate's members, as the op's doc line says.
    Declared,
}

/// The kind of one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand {
    /// One value.
    Value(TypeRule),
    /// Any number of values. Always in the last field.
    List,
    /// 64 bits, in two fields.
    Bits,
    /// An unsigned 32-bit number.
    Number,
    /// A symbol of the module.
    Symbol,
    /// A stack slot.
    Slot,
    /// The block that a parameter belongs to.
    Block,
    /// A signature.
    Signature,
    /// What a `try` stops.
    Landing,
    /// A template of inline assembly, with its constraints.
    Assembly,
    /// A variable of the source.
    Variable,
    /// A routine of the runtime library.
    Routine,
    /// The code that a trap reports.
    TrapCode,
    /// An alias class, which says what other accesses this one never overlaps.
    AliasClass,
    /// A terminator's edges. Always in the last two fields.
    Edges,
}

/// What an op does besides yielding a value, which decides how it may be moved or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// A constant. It lies in no block and may be used anywhere in its function.
    Constant,
    /// A block's parameter.
    Parameter,
    /// None: it may be merged, removed, or computed on a path that did not compute it.
    Pure,
    /// Undefined for some operands: it may be merged or removed, but never speculated.
    Partial,
    /// Reads memory.
    Read,
    /// Writes memory.
    Write,
    /// May trap. It is never dead, but one that repeats an earlier one is.
    Check,
    /// May read and write any memory, and keeps its order with every other effect.
    Barrier,
    /// Ends a block.
    Terminator,
}

impl Effect {
    /// Whether an instruction must run although nothing uses its value.
    #[inline]
    pub const fn is_observable(self) -> bool {
        matches!(self, Self::Write | Self::Check | Self::Barrier | Self::Terminator)
    }
}

/// A further fact about an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trait {
    /// Its first two operands may be swapped.
    Commutative,
    /// `T` is wider than `U`.
    Widens,
    /// `T` is narrower than `U`.
    Narrows,
    /// `T` and `U` are different types of one size, and both are vectors or neither is.
    Reinterprets,
    /// `T` and `U` have the same number of lanes.
    Lanewise,
    /// One of `T` and `U` is a vector, and the other is the type of its lanes.
    HasLane,
    /// It may be marked volatile.
    Volatile,
    /// It may be marked as never yielding nil.
    NonNil,
    /// It may be marked as staying within its object.
    InBounds,
    /// It may be marked as the call of a `try`.
    Guarded,
    /// It has an atomic ordering.
    Ordered,
    /// It may state its pointers' alignment.
    Aligned,
}

impl OpInfo {
    /// Whether the row lists this trait.
    pub const fn has(&self, wanted: Trait) -> bool {
        let mut index = 0;
        while index < self.traits.len() && self.traits[index] as u8 != wanted as u8 {
            index += 1;
        }
        index < self.traits.len()
    }

    /// Whether the row has an operand of this kind.
    pub fn takes(&self, kind: Operand) -> bool {
        self.operands.iter().any(|&(_, operand)| operand == kind)
    }

    /// How many leading operands are single values.
    pub const fn value_count(&self) -> usize {
        let mut count = 0;
        while count < self.operands.len() && matches!(self.operands[count].1, Operand::Value(_)) {
            count += 1;
        }
        count
    }
}

impl fmt::Display for TypeRule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exact(ty) => write!(f, "{ty}"),
            _ => write!(f, "{self:?}"),
        }
    }
}

/// The row as a declaration of the rule language: `add(x: T, y: T) -> T, T: i8 i16, Commutative`.
impl fmt::Display for OpInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let operands = self.operands.iter().map(|(name, operand)| match operand {
            Operand::Value(rule) => format!("{name}: {rule}"),
            _ => format!("{name}: {operand:?}"),
        });
        write!(f, "{}({}) -> {}", self.name, operands.collect::<Vec<_>>().join(", "), self.result)?;
        for (name, set) in ["T", "U"].into_iter().zip(self.variables) {
            if set != TypeSet::EMPTY {
                write!(f, ", {name}: {set}")?;
            }
        }
        write!(f, ", {:?}", self.effect)?;
        self.traits.iter().try_for_each(|fact| write!(f, ", {fact:?}"))
    }
}
