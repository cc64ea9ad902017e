//! Checks the shape of a function, then has each of its instructions checked.
//!
//! The first walk trusts nothing, and looks only at how blocks end. Once it has passed, every
//! reachable edge leads to a block that exists, which is what the analyses rely on.

use super::availability::Availability;
use super::form::SoundForms;
use super::instruction::{Context, check_continues, listed};
use super::signature::{check_reach, check_signature};
use super::{Checked, Fault, MAX_FRAME_SIZE, MAX_WEIGHT, VerifyError, check_alignment, require};
use crate::analysis::{Dominators, FlowGraph};
use crate::ir::*;
use cranelift_entity::{EntityRef, EntitySet};
use std::mem::replace;

/// Checks functions one after another, and keeps its memory between them.
#[derive(Default)]
pub struct Verifier {
    available: Availability,
    forms: SoundForms,
    dominators: Dominators,
    flow: FlowGraph,
    pending: Vec<Block>,
    is_block_reached: Vec<bool>,
    is_edge_taken: Vec<bool>,
    taken_lists: EntitySet<List>,
    checked_landings: EntitySet<Landing>,
    guarded_calls: EntitySet<Value>,
    cases: Vec<i64>,
    has_dispatch: bool,
}

impl Verifier {
    /// Checks `function` as the body of `symbol`, whatever body the module holds for it.
    pub fn function(
        &mut self,
        module: &Module,
        symbol: Symbol,
        function: &Function,
    ) -> Result<(), VerifyError> {
        self.check(module, symbol, function).map_err(|fault| fault.in_symbol(module, symbol))
    }

    /// How many blocks the entry reaches, in the last function that passed.
    pub(crate) fn reached_blocks(&self) -> usize {
        self.flow.order().len()
    }

    fn check(&mut self, module: &Module, symbol: Symbol, function: &Function) -> Checked {
        let signature = &function.signature;
        check_signature(&module.types, signature)?;
        check_reach(&module[symbol], signature)?;
        require!(
            signature.variadic_after.is_none_or(|named| named as usize == signature.params.len()),
            "a variadic function's own signature lists only its named parameters"
        );
        require!(function.weight(&module.types) <= MAX_WEIGHT, "{}", super::overweight());
        let slots_size = check_slots(function)?;
        super::source::check_function(module, function)?;
        self.check_shape(function)?;
        check_entry(module, function).map_err(|fault| fault.at(function.entry(), None))?;

        self.flow.compute(function);
        self.dominators.compute(function, &self.flow);
        self.available.reset(function.values.len());
        self.taken_lists.clear();
        self.checked_landings.clear();
        self.guarded_calls.clear();
        let Verifier {
            available,
            forms,
            taken_lists,
            checked_landings,
            guarded_calls,
            flow,
            dominators,
            ..
        } = self;
        let mut context = Context {
            module,
            symbol,
            function,
            flow,
            slots_size,
            available,
            forms,
            taken_lists,
            checked_landings,
            guarded_calls,
            dominated: 0..0,
        };
        for &block in flow.order() {
            context.dominated = dominators.subtree(block);
            context.check_block(block)?;
        }
        Ok(())
    }

    fn check_shape(&mut self, function: &Function) -> Checked {
        require!(!function.blocks.is_empty(), "a function must have an entry block");
        self.is_block_reached.clear();
        self.is_block_reached.resize(function.blocks.len(), false);
        self.is_edge_taken.clear();
        self.is_edge_taken.resize(function.edges.len(), false);
        self.has_dispatch = false;
        self.pending.clear();
        self.pending.push(function.entry());
        while let Some(block) = self.pending.pop() {
            let is_terminator = |&last: &Value| {
                function.values.get(last).is_some_and(|it| it.op.effect() == Effect::Terminator)
            };
            let Some(last) = function.insts(block).last().copied().filter(is_terminator) else {
                return Err(unterminated(function, block));
            };
            self.follow(function, &function[last]).map_err(|fault| fault.at(block, Some(last)))?;
        }
        Ok(())
    }

    /// Checks a terminator's edges but for their arguments, and queues the blocks they lead to.
    fn follow(&mut self, function: &Function, inst: &Inst) -> Checked {
        let edges = inst.edges();
        let (fits, expected) = match inst.op {
            Op::Jump => (edges.len() == 1, "one edge"),
            Op::Branch | Op::Try => (edges.len() == 2, "two edges"),
            op => (!op.has_edges() || !edges.is_empty(), "at least one edge"),
        };
        require!(fits, "`{}` must have {expected}, but has {}", inst.op.name(), edges.len());
        for edge in edges.iter().rev() {
            require!(function.edges.is_valid(edge), "an edge is not one of this function's");
            let was_taken = replace(&mut self.is_edge_taken[edge.index()], true);
            require!(!was_taken, "an edge belongs to another terminator too");
            let target = function.edges[edge].target;
            require!(
                function.blocks.is_valid(target),
                "an edge leads to no block of this function"
            );
            require!(target != function.entry(), "no edge may lead to the entry block");
            if !replace(&mut self.is_block_reached[target.index()], true) {
                self.pending.push(target);
            }
        }
        if inst.op == Op::Switch {
            if let Some(case) = self.repeated_case(function, edges.iter().skip(1)) {
                return Err(Fault::new(format_args!("`switch` has the case {case} twice")));
            }
        } else if inst.op == Op::Dispatch {
            require!(!self.has_dispatch, "a function has at most one `dispatch`");
            self.has_dispatch = true;
            let repeated = self.repeated_case(function, edges.iter());
            require!(repeated.is_none(), "`dispatch` has one label twice");
        }
        Ok(())
    }

    fn repeated_case(
        &mut self,
        function: &Function,
        edges: impl Iterator<Item = Edge>,
    ) -> Option<i64> {
        self.cases.clear();
        self.cases.extend(edges.map(|edge| function.edges[edge].case));
        self.cases.sort_unstable();
        self.cases.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
    }
}

/// What is wrong with a block that does not end with a terminator.
#[cold]
fn unterminated(function: &Function, block: Block) -> Box<Fault> {
    for &value in function.insts(block) {
        if let Err(fault) = listed(function, value).and_then(check_continues) {
            return fault.at(block, Some(value));
        }
    }
    Fault::new(format_args!("a block must end with a terminator, such as `return`")).at(block, None)
}

/// Checks the slots, and gives the most stack that they can take.
fn check_slots(function: &Function) -> Checked<u64> {
    let mut size = 0;
    for slot in function.slots.values() {
        check_alignment(slot.align)?;
        size += u64::from(slot.size) + u64::from(slot.align - 1);
        require!(
            size <= MAX_FRAME_SIZE,
            "a function's slots take at most {MAX_FRAME_SIZE} bytes, with their padding"
        );
    }
    Ok(size)
}

fn check_entry(module: &Module, function: &Function) -> Checked {
    let found = function.params(function.entry()).iter().map(|&param| function.type_of(param));
    let expected = function.signature.params.iter().map(|param| param.ty);
    let describe = |types: &mut dyn Iterator<Item = Type>| {
        types.map(|ty| module.types.describe(ty)).collect::<Vec<_>>().join(", ")
    };
    require!(
        found.clone().eq(expected.clone()),
        "the entry block must take the signature's ({}), but takes ({})",
        describe(&mut expected.clone()),
        describe(&mut found.clone())
    );
    Ok(())
}
