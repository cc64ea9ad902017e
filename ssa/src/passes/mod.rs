//! The passes. [`pipeline()`] has the order in which each optimisation level runs them.
//!
//! A pass takes verified IR and leaves verifiable IR, so any can run alone or after any other.
//! It may leave unreachable blocks behind as garbage. `docs/passes.md` describes each.

mod alias;
mod branches;
mod bytes;
mod counters;
mod dce;
mod decompose;
mod digest;
mod draft;
mod effects;
mod fold;
mod frontier;
mod gate;
mod graph;
mod hoist;
mod inline;
mod isolate;
pub mod observer;
mod optimizer;
mod params;
mod pipeline;
mod promote;
mod prove;
mod prune;
mod selects;
mod simplify;
mod sink;
mod stores;
mod thread;
mod times;
mod twins;
mod unroll;
mod variables;
mod witness;

pub use draft::{Draft, Revision};
pub use gate::{Gate, Rewrite, Tally, is_rule_or_group, rule_groups};
pub use inline::InlineError;
pub use isolate::isolate;
pub use optimizer::{Optimizer, PassError, Scrutiny, Tuning};
pub use pipeline::{OptLevel, complete_for_code, parse_pipeline, pipeline, stages};
pub use times::PassTimes;

use crate::ir::Value;
use crate::reset;
use optimizer::Context;
use simplify::Parts;

macro_rules! passes {
    ($(#[doc = $doc:literal] $pass:ident $name:literal;)*) => {
        /// A named transformation of the IR.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Pass {
            $(#[doc = $doc] $pass,)*
        }

        impl Pass {
            /// Every pass.
            pub const ALL: &[Pass] = &[$(Pass::$pass),*];

            /// Its name on the command line.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            /// What it does, in a line.
            pub fn doc(self) -> &'static str {
                [$($doc),*][self as usize].trim_ascii()
            }
        }
    };
}

passes! {
    /// Inlines direct calls of always-inline functions, throughout the module.
    InlineAlways "inline-always";
    /// Inlines the direct calls that are worth it, throughout the module.
    Inline "inline";
    /// Removes the module's internal functions and data that nothing leads to.
    Prune "prune";
    /// Finds which of the module's functions read or write memory.
    Effects "effects";
    /// Splits aggregates, `i128` and soft floats into register-sized scalars.
    Decompose "decompose";
    /// Turns stack slots whose addresses do not escape into values.
    Promote "promote";
    /// Removes the source's variables, with their `bind` and `unbind`.
    Strip "strip";
    /// Moves what `bind` and `unbind` say out of the code, where it cannot get in the way.
    Track "track";
    /// Does all of `rules`, `rotate`, `cse`, `loads`, `nilcheck` and `conditions` in one walk.
    Simplify "simplify";
    /// Folds constants and applies the algebraic rules.
    Rules "rules";
    /// Tidies shift counts and detects rotates.
    Rotate "rotate";
    /// Merges instructions that compute the same thing.
    Cse "cse";
    /// Replaces loads with what was last stored or loaded there.
    Loads "loads";
    /// Removes the checks of pointers that cannot be nil.
    Nilcheck "nilcheck";
    /// Folds conditions that a dominating branch has decided.
    Conditions "conditions";
    /// Removes values and block parameters that nothing needs.
    Dce "dce";
    /// Skips empty blocks, joins blocks, and removes trivial parameters and unreachable code.
    Branches "branches";
    /// Does `simplify`, `dce` and `branches`, unless nothing has changed since it last did.
    Tidy "tidy";
    /// Writes out small loops that make a few turns.
    Unroll "unroll";
    /// Sends edges past the branches that they decide, through copies of short blocks.
    Thread "thread";
    /// Removes checks, comparisons, masks and extensions, by the ranges and order of integers.
    Prove "prove";
    /// Joins loads of neighbouring bytes, and detects byte swaps.
    Bytes "bytes";
    /// Moves out of loops what is the same on every turn.
    Hoist "hoist";
    /// Removes stores that nothing reads.
    Stores "stores";
    /// Turns short branches into selects.
    Selects "selects";
    /// Moves values down to the blocks that need them.
    Sink "sink";
    /// Ends the life of a loop's counter where that of its next value starts.
    Counters "counters";
}

impl Pass {
    /// The passes that [`Pass::Tidy`] stands for.
    pub const TIDY: &[Pass] = &[Pass::Simplify, Pass::Dce, Pass::Branches];

    /// The pass of this name. The error suggests the nearest.
    pub fn from_name(name: &str) -> Result<Pass, String> {
        let names = Self::ALL.iter().map(|pass| pass.name());
        let found = Self::ALL.iter().copied().find(|pass| pass.name() == name);
        found.ok_or_else(|| crate::unknown_name("pass", name, names))
    }

    /// Whether it works on the whole module, and not on each function alone.
    pub fn is_module_wide(self) -> bool {
        matches!(self, Pass::InlineAlways | Pass::Inline | Pass::Prune | Pass::Effects)
    }

    /// Whether the code would be right without it.
    fn is_optional(self) -> bool {
        !matches!(self, Pass::InlineAlways | Pass::Decompose | Pass::Strip | Pass::Track)
    }

    /// Whether it relies on the flow graph showing every way that control can go.
    fn needs_every_edge(self) -> bool {
        matches!(
            self,
            Pass::Promote
                | Pass::Unroll
                | Pass::Thread
                | Pass::Prove
                | Pass::Hoist
                | Pass::Sink
                | Pass::Counters
        )
    }

    /// What it asks of the simplifying walk, if it is one of the passes that share it.
    fn parts(self) -> Option<Parts> {
        Some(match self {
            Pass::Simplify => Parts::ALL,
            Pass::Rules => Parts::RULES,
            Pass::Rotate => Parts::ROTATE,
            Pass::Cse => Parts::CSE,
            Pass::Loads => Parts::LOADS,
            Pass::Nilcheck => Parts::NILCHECK,
            Pass::Conditions => Parts::CONDITIONS,
            _ => return None,
        })
    }
}

/// A short list of values, such as one edge's arguments.
type Values = smallvec::SmallVec<[Value; 8]>;
