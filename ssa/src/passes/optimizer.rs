//! Runs passes: those for a whole module, and lists of the others on one function at a time.

use super::digest::Digest;
use super::graph::Graph;
use super::observer::Observer;
use super::times::Stopwatch;
use super::witness::Witness;
use super::*;
use crate::EditBuffers;
use crate::ir::{Function, Module, Symbol};
use crate::verify::{Verifier, VerifyError, verify_module};
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

/// What the passes know of the machine. It decides what is worth doing, never what is right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// How many registers there are for integers, and for floats.
    pub registers: [i32; 2],
    /// How many of those a call preserves.
    pub preserved_registers: [i32; 2],
    /// Whether a `select` is cheaper than a branch.
    pub has_select: bool,
    /// Whether an access that is not aligned costs about as much as one that is.
    pub has_fast_unaligned_access: bool,
    /// Whether an `i32` is extended more cheaply with its sign than with zeros.
    pub sign_extends_words: bool,
}

/// That of x86-64.
impl Default for Tuning {
    fn default() -> Tuning {
        Tuning {
            registers: [15, 15],
            preserved_registers: [6, 0],
            has_select: true,
            has_fast_unaligned_access: true,
            sign_extends_words: false,
        }
    }
}

/// The ways to watch the optimiser, and to corner a fault in it. By default none is taken.
#[derive(Clone, Debug, Default)]
pub struct Scrutiny {
    /// Which rewrites may be made.
    pub gate: Gate,
    /// Whether each pass's result is verified.
    pub verifies_each: bool,
    /// Who is told what the passes do.
    pub observer: Option<Arc<dyn Observer>>,
}

impl Scrutiny {
    /// Whether functions must be optimised in their order, by one optimiser.
    pub fn needs_order(&self) -> bool {
        !self.gate.is_open() || self.observer.is_some()
    }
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
    tuning: Tuning,
    /// Whether nothing has changed since `tidy` ran.
    is_tidy: bool,
    /// Whether `branches`, when it last ran, may have given `simplify` more to find.
    has_skipped_test: bool,
    stopwatch: Stopwatch,
    witness: Option<Witness>,
    /// The copy that [`Optimizer::optimise`] edits.
    body: Option<Function>,
    graph: Graph,
    edits: EditBuffers,
    aliases: alias::Aliases,
    decompose: decompose::Buffers,
    promote: promote::Buffers,
    simplify: simplify::State,
    dce: dce::Buffers,
    branches: branches::Buffers,
    prove: prove::Buffers,
    hoist: hoist::Buffers,
    sink: sink::Buffers,
}

/// What a pass is given.
pub(super) struct Context<'a> {
    pub module: &'a Module,
    pub function: &'a mut Function,
    pub graph: &'a mut Graph,
    pub edits: &'a mut EditBuffers,
    pub gate: &'a Gate,
    pub tuning: Tuning,
}

impl Optimizer {
    /// An optimiser for a machine, under scrutiny.
    pub fn new(tuning: Tuning, mut scrutiny: Scrutiny) -> Optimizer {
        let witness = scrutiny.observer.clone().map(|observer| {
            scrutiny.gate = std::mem::take(&mut scrutiny.gate).taking_notes();
            Witness::new(observer, scrutiny.gate.clone())
        });
        Optimizer { scrutiny, witness, tuning, ..Optimizer::default() }
    }

    /// Shows any observer a module that the passes are about to start on.
    pub fn start_module(&mut self, module: &Module) {
        self.witness.iter_mut().for_each(|witness| witness.start(module));
    }

    /// Keeps the time of each pass from now on.
    pub fn start_clock(&mut self) {
        self.stopwatch = Stopwatch(Some(PassTimes::default()));
    }

    /// The time of each pass since the clock was started.
    pub fn times(&self) -> PassTimes {
        self.stopwatch.0.unwrap_or_default()
    }

    /// Runs one pass on a function of `module`, or on a copy of one.
    pub fn run(&mut self, pass: Pass, module: &Module, function: &mut Function) {
        self.run_all(&[pass], module, function);
    }

    /// Runs passes in order, but for those that are [module-wide](Pass::is_module_wide). They share
    /// their analyses, and neighbours that are parts of [`Pass::Simplify`] run as one walk.
    pub fn run_all(&mut self, passes: &[Pass], module: &Module, function: &mut Function) {
        self.graph.invalidate();
        self.is_tidy = false;
        self.run_walks(passes, module, None, function)
            .expect("nothing is verified without a symbol");
    }

    /// As [`run_all`](Self::run_all), with any scrutiny that was asked for, on a copy of the body of
    /// `symbol`, whose last passes these are. The next copy takes this one's memory.
    pub fn optimise(
        &mut self,
        passes: &[Pass],
        draft: &Draft,
        symbol: Symbol,
    ) -> Result<&mut Function, PassError> {
        let body = self.optimise_copy(passes, draft, symbol)?;
        self.witness.iter_mut().for_each(|witness| witness.finish(draft.module(), symbol, &body));
        Ok(self.body.insert(body))
    }

    /// As [`optimise`](Self::optimise), for a function that goes back into its module.
    pub fn revise(
        &mut self,
        passes: &[Pass],
        draft: &Draft,
        symbol: Symbol,
    ) -> Result<Revision, PassError> {
        let body = self.optimise_copy(passes, draft, symbol)?;
        let (digest, references) = Digest::take(draft.module(), &body, &mut self.graph);
        let digest = Digest { is_tidy: self.is_tidy && !self.has_skipped_test, ..digest };
        // A clone has none of the spare room that the copy has gathered.
        Ok(Revision { function: self.body.insert(body).clone().into(), digest, references })
    }

    fn optimise_copy(
        &mut self,
        passes: &[Pass],
        draft: &Draft,
        symbol: Symbol,
    ) -> Result<Function, PassError> {
        let (module, original) = (draft.module(), draft.body(symbol));
        let mut body =
            self.body.take().unwrap_or_else(|| Function::new(original.signature.clone()));
        body.copy_from(original);
        self.graph.invalidate();
        self.has_skipped_test = false;
        self.is_tidy = draft.digests[symbol].as_ref().is_some_and(|digest| digest.is_tidy);
        let is_watched = self.scrutiny.verifies_each || self.witness.is_some();
        self.run_walks(passes, module, is_watched.then_some(symbol), &mut body)?;
        self.scrutiny.gate.finish_function(module[symbol].name());
        Ok(body)
    }

    /// The function has a symbol if it is `watched`.
    fn run_walks(
        &mut self,
        passes: &[Pass],
        module: &Module,
        watched: Option<Symbol>,
        function: &mut Function,
    ) -> Result<(), PassError> {
        for group in passes.chunk_by(|a, b| a.parts().is_some() && b.parts().is_some()) {
            match (group[0], watched) {
                (Pass::Tidy, _) if self.is_tidy => {}
                (Pass::Tidy, _) => {
                    self.run_walks(Pass::TIDY, module, watched, function)?;
                    self.is_tidy = true;
                }
                (_, Some(symbol)) => self.watch_walk(group, module, symbol, function)?,
                (_, None) => self.time_walk(group, module, function),
            }
        }
        Ok(())
    }

    fn watch_walk(
        &mut self,
        group: &[Pass],
        module: &Module,
        symbol: Symbol,
        function: &mut Function,
    ) -> Result<(), PassError> {
        self.witness.iter_mut().for_each(|witness| witness.before_walk(module, symbol, function));
        self.time_walk(group, module, function);
        if self.scrutiny.verifies_each {
            let verdict = Verifier::default().function(module, symbol, function);
            verdict.map_err(|cause| PassError::Broken(group[0], cause.into()))?;
        }
        self.witness
            .iter_mut()
            .for_each(|witness| witness.after_walk(group, module, symbol, function));
        Ok(())
    }

    fn time_walk(&mut self, group: &[Pass], module: &Module, function: &mut Function) {
        let start = self.stopwatch.start();
        self.run_walk(group, module, function);
        self.stopwatch.stop(group[0], start);
    }

    fn run_walk(&mut self, group: &[Pass], module: &Module, function: &mut Function) {
        let (pass, gate) = (group[0], &self.scrutiny.gate);
        if pass.is_module_wide()
            || pass == Pass::Branches && self.is_tidy
            || pass.needs_every_edge() && function.is_returned_to_twice()
            || !gate.permits_pass(pass)
        {
            return;
        }
        let (graph, edits, tuning) = (&mut self.graph, &mut self.edits, self.tuning);
        let context = Context { module, function, graph, edits, gate, tuning };
        let mut has_changed = true;
        match pass {
            Pass::Decompose => has_changed = decompose::run(context, &mut self.decompose),
            Pass::Promote => has_changed = promote::run(context, &mut self.promote),
            // Whether there are variables must have no say in what else runs.
            Pass::Strip => return variables::strip(context),
            Pass::Track => return variables::track(context),
            Pass::Dce => dce::run(context, &mut self.dce),
            Pass::Branches => self.has_skipped_test = branches::run(context, &mut self.branches),
            Pass::Unroll => has_changed = unroll::run(context),
            Pass::Thread => has_changed = thread::run(context),
            Pass::Prove => has_changed = prove::run(context, &mut self.prove),
            Pass::Bytes => has_changed = bytes::run(context),
            Pass::Hoist => has_changed = hoist::run(context, &mut self.hoist),
            Pass::Stores => has_changed = stores::run(context, &mut self.aliases),
            Pass::Selects => has_changed = selects::run(context),
            Pass::Counters => counters::run(context),
            Pass::Sink => sink::run(context, &mut self.sink),
            Pass::InlineAlways | Pass::Inline | Pass::Prune | Pass::Effects | Pass::Tidy => {
                unreachable!("these are no walks")
            }
            Pass::Simplify
            | Pass::Rules
            | Pass::Rotate
            | Pass::Cse
            | Pass::Loads
            | Pass::Nilcheck
            | Pass::Conditions => {
                let parts = group.iter().filter_map(|pass| pass.parts());
                simplify::run(
                    context,
                    parts.fold(Parts::default(), Parts::with),
                    &mut self.simplify,
                );
            }
        }
        self.is_tidy &= !has_changed;
    }

    /// Runs [module-wide](Pass::is_module_wide) passes.
    pub fn run_module_wide(&mut self, passes: &[Pass], draft: &mut Draft) -> Result<(), PassError> {
        let Scrutiny { gate, verifies_each, .. } = &self.scrutiny;
        for &pass in passes.iter().filter(|&&pass| gate.permits_pass(pass)) {
            let start = self.stopwatch.start();
            match pass {
                Pass::InlineAlways => inline::run_always(draft, gate).map_err(PassError::Inline)?,
                Pass::Inline => inline::run(draft, gate),
                Pass::Prune => prune::run(draft),
                Pass::Effects => effects::run(draft),
                _ => {}
            }
            self.stopwatch.stop(pass, start);
            if *verifies_each {
                verify_module(draft.module())
                    .map_err(|cause| PassError::Broken(pass, cause.into()))?;
            }
            self.witness
                .iter_mut()
                .for_each(|witness| witness.after_module_wide(pass, draft.module()));
        }
        Ok(())
    }

    /// Runs passes, such as a level's [`pipeline`], on a whole module.
    pub fn run_on_module(&mut self, passes: &[Pass], module: &mut Module) -> Result<(), PassError> {
        self.start_module(module);
        let mut draft = Draft::new(Cow::Owned(std::mem::take(module)));
        let outcome = stages(passes).try_for_each(|(module_wide, local)| {
            self.run_module_wide(module_wide, &mut draft)?;
            for symbol in draft.module().symbols().keys().filter(|_| !local.is_empty()) {
                if draft.module()[symbol].function().is_some() {
                    let revision = self.revise(local, &draft, symbol)?;
                    draft.install(symbol, revision);
                }
            }
            Ok(())
        });
        *module = draft.finish().into_owned();
        if let (Some(witness), Ok(())) = (&mut self.witness, &outcome) {
            module.functions().for_each(|(symbol, body)| witness.finish(module, symbol, body));
        }
        outcome
    }
}
