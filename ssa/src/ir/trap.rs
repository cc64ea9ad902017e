//! Why a program trapped, and what its handler is told.

use super::{Param, Passing, Signature, Type};
use std::fmt;
use std::sync::LazyLock;

/// Why a program trapped. Numbers from [`FIRST_USER`](Self::FIRST_USER) up are the front end's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TrapCode(pub u32);

impl TrapCode {
    /// The program asked to stop.
    pub const ABORT: TrapCode = TrapCode(0);
    /// A pointer was nil.
    pub const NIL: TrapCode = TrapCode(1);
    /// An index was out of bounds.
    pub const BOUNDS: TrapCode = TrapCode(2);
    /// A result did not fit its type.
    pub const OVERFLOW: TrapCode = TrapCode(3);
    /// A divisor was zero.
    pub const DIVISION: TrapCode = TrapCode(4);
    /// The lowest number that Planish will never give a meaning.
    pub const FIRST_USER: u32 = 256;

    const NAMES: [&str; 5] = ["abort", "nil", "bounds", "overflow", "division"];

    /// The predefined code of this name.
    pub(crate) fn from_name(name: &str) -> Option<TrapCode> {
        Self::NAMES.iter().position(|&known| known == name).map(|index| TrapCode(index as u32))
    }
}

/// Whether a code is kept for a meaning that Planish may yet give it.
pub(crate) fn is_reserved(code: TrapCode) -> bool {
    (TrapCode::NAMES.len() as u32..TrapCode::FIRST_USER).contains(&code.0)
}

/// What a trap handler takes: the code, the file's name or nil, the line and the column.
pub fn handler_signature() -> &'static Signature {
    static SIGNATURE: LazyLock<Signature> = LazyLock::new(|| {
        let number = Param::new(Type::I32, Passing::ZeroExtended);
        Signature::new([number, Type::PTR.into(), number, number], Type::VOID)
    });
    &SIGNATURE
}

impl fmt::Display for TrapCode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match Self::NAMES.get(self.0 as usize) {
            Some(name) => f.write_str(name),
            None => write!(f, "{}", self.0),
        }
    }
}
