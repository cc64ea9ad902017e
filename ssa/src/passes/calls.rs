//! The direct calls between a module's functions, and an order in which callees come first.

use crate::analysis::FlowGraph;
use crate::ir::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use std::ops::Range;

/// A call of a function that the module defines.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub value: Value,
    pub block: Block,
    pub callee: Symbol,
}

pub(super) struct CallGraph {
    /// Each function, after those that it calls unless they are in a cycle with it.
    pub order: Vec<Symbol>,
    calls: Vec<Call>,
    ranges: SecondaryMap<Symbol, Range<usize>>,
}

impl CallGraph {
    /// The graph of the calls whose callees `is_wanted` accepts.
    pub fn new(module: &Module, is_wanted: impl Fn(Symbol) -> bool) -> CallGraph {
        let mut graph =
            CallGraph { order: Vec::new(), calls: Vec::new(), ranges: SecondaryMap::new() };
        let mut flow = FlowGraph::default();
        let is_wanted = |callee| {
            module.symbols().get(callee).is_some_and(|own| own.function().is_some())
                && is_wanted(callee)
        };
        let names_one = |inst: &Inst| inst.op == Op::SymbolAddress && is_wanted(inst.symbol());
        for (symbol, function) in module.functions() {
            if !function.values.values().any(names_one) {
                continue;
            }
            let start = graph.calls.len();
            flow.compute(function);
            for &block in flow.order() {
                for &value in function.insts(block) {
                    let callee = function.callee(&function[value]).filter(|&it| is_wanted(it));
                    graph.calls.extend(callee.map(|callee| Call { value, block, callee }));
                }
            }
            graph.ranges[symbol] = start..graph.calls.len();
        }
        graph.sort(module);
        graph
    }

    /// A depth-first search from each function, in the module's order.
    fn sort(&mut self, module: &Module) {
        let (mut seen, mut stack) = (EntitySet::new(), Vec::new());
        for (root, _) in module.functions() {
            stack.extend(seen.insert(root).then(|| (root, self.ranges[root].clone())));
            while let Some((caller, unfollowed)) = stack.last_mut() {
                match unfollowed.next().map(|index| self.calls[index].callee) {
                    Some(callee) if seen.insert(callee) => {
                        stack.push((callee, self.ranges[callee].clone()))
                    }
                    Some(_) => {}
                    None => {
                        self.order.push(*caller);
                        stack.pop();
                    }
                }
            }
        }
    }

    /// A function's calls, in the order of a walk.
    pub fn calls_in(&self, caller: Symbol) -> &[Call] {
        &self.calls[self.ranges[caller].clone()]
    }
}
