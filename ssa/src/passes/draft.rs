//! A module on its way through the passes, with what is known of its functions.

use super::digest::{Call, Digest};
use super::graph::Graph;
use crate::ir::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use std::borrow::Cow;
use std::sync::Arc;

/// A module that is being optimised. A borrowed one is copied only once a pass changes it.
pub struct Draft<'m> {
    pub(super) module: Cow<'m, Module>,
    /// Each function's, if one was taken since it last changed.
    pub(super) digests: SecondaryMap<Symbol, Option<Digest>>,
    /// The symbols that each function names, once for each use. They are known of every function
    /// that has had a digest, which includes all that passes have changed.
    pub(super) references: SecondaryMap<Symbol, Option<Vec<Symbol>>>,
}

/// A function as some passes have left it, to be [put back](Draft::install) in its module.
pub struct Revision {
    pub(super) function: Arc<Function>,
    pub(super) digest: Digest,
    pub(super) references: Vec<Symbol>,
}

impl<'m> Draft<'m> {
    /// Starts on a verified module.
    pub fn new(module: Cow<'m, Module>) -> Draft<'m> {
        Draft { module, digests: SecondaryMap::new(), references: SecondaryMap::new() }
    }

    /// The module as it stands.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The module as the passes have left it.
    pub fn finish(self) -> Cow<'m, Module> {
        self.module
    }

    /// Gives a function its new body.
    pub fn install(&mut self, symbol: Symbol, Revision { function, digest, references }: Revision) {
        self.module.to_mut()[symbol].definition = Definition::Function(function);
        (self.digests[symbol], self.references[symbol]) = (Some(digest), Some(references));
    }

    pub(super) fn body(&self, symbol: Symbol) -> &Function {
        self.module[symbol].function().expect("only functions are optimised")
    }

    /// Sees that the functions which `is_wanted` accepts have digests.
    pub(super) fn take_digests(&mut self, is_wanted: impl Fn(Symbol, &Function) -> bool) {
        let mut graph = Graph::default();
        for (symbol, function) in self.module.functions() {
            if self.digests[symbol].is_none() && is_wanted(symbol, function) {
                graph.invalidate();
                let (digest, references) = Digest::take(&self.module, function, &mut graph);
                (self.digests[symbol], self.references[symbol]) = (Some(digest), Some(references));
            }
        }
    }

    /// A function's calls, if it has a digest.
    pub(super) fn calls_in(&self, caller: Symbol) -> &[Call] {
        self.digests[caller].as_ref().map_or(&[], |digest| &digest.calls)
    }

    /// Each function, after those that it calls and `is_wanted` accepts, unless they are in a cycle
    /// with it. This is a depth-first search from each, in the module's order.
    pub(super) fn callees_first(&self, is_wanted: impl Fn(Symbol) -> bool) -> Vec<Symbol> {
        let (mut order, mut seen, mut stack) = (Vec::new(), EntitySet::new(), Vec::new());
        for (root, _) in self.module.functions() {
            stack.extend(seen.insert(root).then(|| (root, self.calls_in(root).iter())));
            while let Some((caller, unfollowed)) = stack.last_mut() {
                match unfollowed.find(|call| is_wanted(call.callee) && seen.insert(call.callee)) {
                    Some(call) => stack.push((call.callee, self.calls_in(call.callee).iter())),
                    None => {
                        order.push(*caller);
                        stack.pop();
                    }
                }
            }
        }
        order
    }
}

/// The symbols in a function's table of values, which is much quicker than a walk. Those that only
/// garbage names are among them, and need not be the module's.
pub(super) fn symbols_in(function: &Function) -> impl Iterator<Item = Symbol> {
    let names_one =
        |inst: &&Inst| matches!(inst.op, Op::SymbolAddress | Op::ThreadAddress | Op::SelectorOf);
    let of_landings = function.landings.values().flat_map(LandingData::symbols);
    function.values.values().filter(names_one).map(Inst::symbol).chain(of_landings)
}
