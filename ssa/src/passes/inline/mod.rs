//! Inlining: of the calls that demand it, and of those that a [`policy`] finds worth it.
//!
//! Both take the functions [callees first](super::calls), so a body is complete before it is copied
//! and no copy is looked at again. A call that would close a cycle stays a call.

mod always;
mod copy;
mod policy;

pub use always::InlineError;
pub(super) use always::run as run_always;
pub(super) use policy::run;

use super::calls::Call;
use crate::analysis::FlowGraph;
use crate::ir::*;
use crate::{Edit, EditBuffers, Editor};
use copy::Copier;

/// Inlines the chosen calls of one function after another.
#[derive(Default)]
struct Inliner {
    flow: FlowGraph,
    edits: EditBuffers,
    copier: Copier,
}

impl Inliner {
    /// The calls must be in the order of a walk.
    fn inline(&mut self, module: &mut Module, caller: Symbol, calls: &[Call]) {
        let mut function = body(module, caller).clone();
        let mut calls = calls.iter().peekable();
        self.flow.compute(&function);
        self.copier.start_caller();
        let mut editor = Editor::new(&mut function, &mut self.edits);
        for &block in self.flow.order() {
            editor.rewrite_block(block, |editor, value| {
                let Some(call) = calls.next_if(|call| call.value == value) else {
                    return Edit::Keep;
                };
                let result = self.copier.inline(editor, value, &module[call.callee]);
                result.map_or(Edit::Remove, Edit::Replace)
            });
        }
        module[caller].definition = Definition::Function(function.into());
    }
}

fn body(module: &Module, symbol: Symbol) -> &Function {
    module[symbol].function().expect("only functions are planned")
}

/// Whether a function's body would mean the same in another.
fn can_be_copied(symbol: &SymbolData, flow: &FlowGraph) -> bool {
    let Some(function) = symbol.function().filter(|_| !symbol.is_replaceable()) else {
        return false;
    };
    let needs_own_frame = |value| {
        use Op::*;
        matches!(function[value].op, VaStart | Dispatch | TailCall | FrameAddress | ReturnAddress)
    };
    !function.is_returned_to_twice() && !flow.insts(function).any(needs_own_frame)
}

/// Whether a call is made as its callee expects.
fn fits(module: &Module, caller: &Function, call: &Call) -> bool {
    let (inst, expected) = (&caller[call.value], &body(module, call.callee).signature);
    inst.op == Op::Call
        && caller.signatures[inst.signature()] == *expected
        && !expected.returns_twice
}
