//! Exceptions: which of them a `try` stops.
//!
//! A `try` stands *before* its call, which is the first effect of the block that its first edge leads to:
//!
//! ```text
//!     try call, pad [personality @p, cleanup]
//! call:
//!     x = call @f() [guarded]
//! ```
//!
//! So the call is an ordinary instruction, and dominance alone says that its result does not reach `pad`.
//! To the passes, a `try` writes whatever memory a call may.

use super::*;

/// What the personality routine is told of a `try`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LandingData {
    /// The routine, which is the same for all of a function's.
    pub personality: Symbol,
    /// The exceptions that stop here. The first clause that matches decides the selector.
    pub clauses: Vec<Clause>,
    /// Whether any other exception lands too, with the selector 0, on its way to a handler further out.
    pub is_cleanup: bool,
}

/// Some exceptions, by the symbols with which the personality routine knows their types.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clause {
    /// Those of one type, or with `None` all.
    Catch(Option<Symbol>),
    /// Those that are of none of these types. Their selector is negative.
    Filter(Vec<Symbol>),
}

impl LandingData {
    /// A landing that stops nothing yet.
    pub fn new(personality: Symbol) -> LandingData {
        LandingData { personality, clauses: Vec::new(), is_cleanup: false }
    }

    /// Its routine and its types.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        let types = self.clauses.iter().flat_map(|clause| match clause {
            Clause::Catch(ty) => ty.as_slice(),
            Clause::Filter(types) => types,
        });
        types.copied().chain([self.personality])
    }
}

impl Inst {
    /// The immediate, as a landing.
    pub fn landing(&self) -> Landing {
        Landing::from_bits(self.immediate())
    }

    /// Whether this is the call of a `try`.
    #[inline]
    pub fn is_guarded(&self) -> bool {
        self.marks.contains(Marks::GUARDED)
    }
}

impl Function {
    /// The personality routine, if it has ever had a `try`.
    pub fn personality(&self) -> Option<Symbol> {
        self.landings.values().next().map(|landing| landing.personality)
    }

    /// The call that a `try` is about.
    pub fn guarded_call(&self, attempt: &Inst) -> Option<Value> {
        let insts = self.insts(self.edges[attempt.edges().at(0)].target);
        let has_effect = |&value: &Value| self.values.get(value).is_some_and(Inst::is_observable);
        insts.iter().copied().find(has_effect).filter(|&call| self[call].is_guarded())
    }
}
