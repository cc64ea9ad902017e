//! What the generator knows of a value besides its type, and how the memory behind one is laid out.

use planish_ssa::Type;

/// An object starts with this many bytes that any access may use.
pub const PLAIN_SIZE: i64 = 96;
/// A word for each of this many alias classes follows them.
pub const CLASSES: i64 = 2;
/// Where an object then holds a pointer, of the kind [`Kind::LINK`].
pub const LINK_OFFSET: i64 = PLAIN_SIZE + 8 * CLASSES;
pub const OBJECT_SIZE: i64 = LINK_OFFSET + 8;
pub const RECORD_SIZE: i64 = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Its bits are the same wherever it is computed. A `ptr` of this kind is only a number.
    Plain(Type),
    /// A float, or a vector of them, whose bits are unspecified where it is a NaN.
    Loose(Type),
    /// The address of an object, aligned to 8. Only whether it equals another may be observed.
    Object { life: Life, may_be_nil: bool },
    /// The address of plain bytes, aligned to 8. It is never passed on, so a slot can be promoted.
    Record,
}

/// How long an object is sure to last, longest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Life {
    Static,
    /// Beyond the running function.
    Outer,
    Local,
}

impl Kind {
    pub const OBJECT: Kind = Kind::Object { life: Life::Local, may_be_nil: false };
    pub const OBJECT_OR_NIL: Kind = Kind::Object { life: Life::Local, may_be_nil: true };
    pub const LINK: Kind = Kind::Object { life: Life::Static, may_be_nil: true };

    pub fn ty(self) -> Type {
        match self {
            Kind::Plain(ty) | Kind::Loose(ty) => ty,
            Kind::Object { .. } | Kind::Record => Type::PTR,
        }
    }

    /// Whether a value of this kind may stand where one of the kind `wanted` is needed.
    pub fn fits(self, wanted: Kind) -> bool {
        match (self, wanted) {
            (Kind::Plain(ty), Kind::Loose(loose)) => ty == loose,
            (Kind::Object { life, may_be_nil }, Kind::Object { life: least, may_be_nil: may }) => {
                life <= least && may_be_nil <= may
            }
            _ => self == wanted,
        }
    }

    /// This kind, with another life if it is an object's.
    pub fn lasting(self, life: Life) -> Kind {
        match self {
            Kind::Object { may_be_nil, .. } => Kind::Object { life, may_be_nil },
            _ => self,
        }
    }

    pub fn is_never_nil(self) -> bool {
        matches!(self, Kind::Object { may_be_nil: false, .. })
    }
}
