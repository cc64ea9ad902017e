//! The passes, and the order in which each optimisation level runs them.
//!
//! A pass takes verified IR and leaves verifiable IR, so any can run alone or after any other.
//! It may leave unreachable blocks behind as garbage. `docs/passes.md` describes each.

mod branches;
mod dce;
mod decompose;
mod frontier;
mod gate;
mod graph;
mod inline;
mod params;
mod promote;
mod simplify;
mod variables;

pub use gate::{Gate, Tally, is_rule_or_group, rule_groups};
pub use inline::{InlineError, inline_always};

use crate::EditBuffers;
use crate::ir::{Definition, Function, Module, Symbol, Value};
use crate::verify::{Verifier, VerifyError};
use graph::Graph;
use simplify::Parts;
use std::fmt;

/// How hard the compiler works on the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum OptLevel {
    /// Only what correct code needs.
    O0,
    /// The passes that repay their time.
    O1,
    /// Every pass.
    #[default]
    O2,
}

/// The passes of a level, in order.
pub fn pipeline(level: OptLevel) -> &'static [Pass] {
    use Pass::*;
    match level {
        OptLevel::O0 => &[Inline, Decompose, Track],
        OptLevel::O1 | OptLevel::O2 => {
            &[Inline, Decompose, Promote, Track, Simplify, Dce, Branches]
        }
    }
}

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
    Inline "inline";
    /// Splits aggregates and `i128` into register-sized scalars.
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
}

impl Pass {
    /// The pass of this name.
    pub fn from_name(name: &str) -> Option<Pass> {
        Self::ALL.iter().copied().find(|pass| pass.name() == name)
    }

    /// Whether the code would be right without it.
    fn is_optional(self) -> bool {
        !matches!(self, Pass::Inline | Pass::Decompose | Pass::Strip | Pass::Track)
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

/// The ways to corner a fault in the optimiser. By default none is taken.
#[derive(Clone, Debug, Default)]
pub struct Scrutiny {
    /// Which rewrites may be made.
    pub gate: Gate,
    /// Whether each pass's result is verified.
    pub verifies_each: bool,
}

/// Why passes could not be run.
#[derive(Debug)]
pub enum PassError {
    /// Inlining would pass its limit.
    Inline(InlineError),
    /// A pass has left invalid IR.
    Broken(Pass, Box<VerifyError>),
}

impl fmt::Display for PassError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            PassError::Inline(cause) => cause.fmt(f),
            PassError::Broken(pass, cause) => {
                write!(f, "a bug in Planish: after the pass `{}`, {cause}", pass.name())
            }
        }
    }
}

impl std::error::Error for PassError {}

/// Runs passes, and keeps their memory from one function to the next. Each thread needs its own.
#[derive(Default)]
pub struct Optimizer {
    scrutiny: Scrutiny,
    graph: Graph,
    edits: EditBuffers,
    decompose: decompose::Buffers,
    promote: promote::Buffers,
    simplify: simplify::State,
    dce: dce::Buffers,
    branches: branches::Buffers,
}

/// What a pass is given.
struct Context<'a> {
    module: &'a Module,
    function: &'a mut Function,
    graph: &'a mut Graph,
    edits: &'a mut EditBuffers,
    gate: &'a Gate,
}

impl Optimizer {
    /// An optimiser under scrutiny.
    pub fn new(scrutiny: Scrutiny) -> Optimizer {
        Optimizer { scrutiny, ..Optimizer::default() }
    }

    /// Runs one pass on a function of `module`, or on a copy of one.
    pub fn run(&mut self, pass: Pass, module: &Module, function: &mut Function) {
        self.run_all(&[pass], module, function);
    }

    /// Runs passes in order. They share their analyses, so this is faster than a [`run`](Self::run)
    /// of each. [`Pass::Inline`] is skipped: it is the module stage, [`inline_always`].
    /// Neighbours that are parts of [`Pass::Simplify`] run as one walk.
    pub fn run_all(&mut self, passes: &[Pass], module: &Module, function: &mut Function) {
        self.graph.invalidate();
        for group in walks(passes) {
            let gate = &self.scrutiny.gate;
            if group[0].is_optional() && !gate.permits(group[0].name()) {
                continue;
            }
            let context =
                Context { module, function, graph: &mut self.graph, edits: &mut self.edits, gate };
            match group[0] {
                Pass::Inline => {}
                Pass::Decompose => decompose::run(context, &mut self.decompose),
                Pass::Promote => promote::run(context, &mut self.promote),
                Pass::Strip => variables::strip(context),
                Pass::Track => variables::track(context),
                Pass::Dce => dce::run(context, &mut self.dce),
                Pass::Branches => branches::run(context, &mut self.branches),
                _ => {
                    let parts = group.iter().filter_map(|pass| pass.parts());
                    let parts = parts.fold(Parts::default(), Parts::with);
                    simplify::run(context, parts, &mut self.simplify);
                }
            }
        }
    }

    /// As [`run_all`](Self::run_all), for the body of `symbol`, with any scrutiny that was asked for.
    pub fn run_on_body(
        &mut self,
        passes: &[Pass],
        module: &Module,
        symbol: Symbol,
        body: &mut Function,
    ) -> Result<(), PassError> {
        if self.scrutiny.verifies_each {
            let mut verifier = Verifier::default();
            for group in walks(passes) {
                self.run_all(group, module, body);
                verifier
                    .function(module, symbol, body)
                    .map_err(|cause| PassError::Broken(group[0], cause.into()))?;
            }
        } else {
            self.run_all(passes, module, body);
        }
        self.scrutiny.gate.finish_function(module[symbol].name());
        Ok(())
    }

    /// Runs passes, such as a level's [`pipeline`], on every function of a module.
    pub fn run_on_module(&mut self, passes: &[Pass], module: &mut Module) -> Result<(), PassError> {
        for stage in passes.chunk_by(|_, &next| next != Pass::Inline) {
            if stage[0] == Pass::Inline {
                for (symbol, function) in inline_always(module).map_err(PassError::Inline)? {
                    module[symbol].definition = Definition::Function(Box::new(function));
                }
            }
            for symbol in module.symbols().keys() {
                // Passes and the verifier read the module, so they work on a copy.
                if let Some(mut body) = module[symbol].function().cloned() {
                    self.run_on_body(stage, module, symbol, &mut body)?;
                    module[symbol].definition = Definition::Function(Box::new(body));
                }
            }
        }
        Ok(())
    }
}

/// Passes in the groups that run as one.
fn walks(passes: &[Pass]) -> impl Iterator<Item = &[Pass]> {
    passes.chunk_by(|a, b| a.parts().is_some() && b.parts().is_some())
}

/// A short list of values, such as one edge's arguments.
type Values = smallvec::SmallVec<[Value; 8]>;

/// Makes a table hold `len` copies of `blank`, in the memory that it has.
fn reset<T: Clone>(table: &mut Vec<T>, len: usize, blank: T) {
    table.clear();
    table.resize(len, blank);
}
