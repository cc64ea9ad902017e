//! The passes, and the order in which each optimisation level runs them.
//!
//! A pass takes verified IR and leaves verifiable IR, so any can run alone or after any other.
//! It may leave unreachable blocks behind as garbage. `docs/passes.md` describes each.

mod branches;
mod dce;
mod decompose;
mod frontier;
mod graph;
mod inline;
mod params;
mod promote;
mod simplify;
mod variables;

pub use inline::{InlineError, inline_always};

use crate::EditBuffers;
use crate::ir::{Definition, Function, Module, Signature, Type, Value};
use graph::Graph;
use simplify::Parts;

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

/// Runs passes, and keeps their memory from one function to the next. Each thread needs its own.
#[derive(Default)]
pub struct Optimizer {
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
}

impl Optimizer {
    /// Runs one pass on a function of `module`, or on a copy of one.
    pub fn run(&mut self, pass: Pass, module: &Module, function: &mut Function) {
        self.run_all(&[pass], module, function);
    }

    /// Runs passes in order. They share their analyses, so this is faster than a [`run`](Self::run)
    /// of each. [`Pass::Inline`] is skipped: it is the module stage, [`inline_always`].
    /// Neighbours that are parts of [`Pass::Simplify`] run as one walk.
    pub fn run_all(&mut self, passes: &[Pass], module: &Module, function: &mut Function) {
        self.graph.invalidate();
        for group in passes.chunk_by(|a, b| a.parts().is_some() && b.parts().is_some()) {
            let context =
                Context { module, function, graph: &mut self.graph, edits: &mut self.edits };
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

    /// Runs passes, such as a level's [`pipeline`], on every function of a module.
    pub fn run_on_module(
        &mut self,
        passes: &[Pass],
        module: &mut Module,
    ) -> Result<(), InlineError> {
        for stage in passes.chunk_by(|_, &next| next != Pass::Inline) {
            if stage[0] == Pass::Inline {
                for (symbol, function) in inline_always(module)? {
                    module[symbol].definition = Definition::Function(Box::new(function));
                }
            }
            // A function leaves the module while it is edited, since passes read the module.
            let mut edited = Function::new(Signature::new([Type::VOID; 0], Type::VOID));
            for symbol in module.symbols().keys() {
                if swap_body(&mut module[symbol].definition, &mut edited) {
                    self.run_all(stage, module, &mut edited);
                    swap_body(&mut module[symbol].definition, &mut edited);
                }
            }
        }
        Ok(())
    }
}

/// Exchanges `other` with the body of a definition, if it has one.
fn swap_body(definition: &mut Definition, other: &mut Function) -> bool {
    let Definition::Function(body) = definition else { return false };
    std::mem::swap(&mut **body, other);
    true
}

/// A short list of values, such as one edge's arguments.
type Values = smallvec::SmallVec<[Value; 8]>;

/// Makes a table hold `len` copies of `blank`, in the memory that it has.
fn reset<T: Clone>(table: &mut Vec<T>, len: usize, blank: T) {
    table.clear();
    table.resize(len, blank);
}
