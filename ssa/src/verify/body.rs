//! Checks the shape of a function, then has each of its instructions checked.
//!
//! The first walk trusts nothing, and finds where each value lies. Once it has passed, every
//! reachable edge leads to a block that exists, which is what the analyses rely on.

use super::instruction::Context;
use super::signature::{check_reach, check_signature};
use super::{Checked, Fault, MAX_FRAME_SIZE, MAX_WEIGHT, VerifyError, check_alignment, require};
use crate::analysis::{Dominators, FlowGraph};
use crate::ir::*;
use cranelift_entity::{EntityRef, EntitySet};
use std::cell::Cell;

/// Checks functions one after another, and keeps its memory between them.
#[derive(Default)]
pub struct Verifier {
    pub(super) places: Vec<Option<Place>>,
    /// For each value, whether it is a constant that has passed its check.
    pub(super) sound_constants: Vec<Cell<bool>>,
    pub(super) dominators: Dominators,
    flow: FlowGraph,
    pending: Vec<Block>,
    reached: EntitySet<Block>,
    taken_edges: EntitySet<Edge>,
    taken_lists: EntitySet<List>,
    cases: Vec<i64>,
    has_dispatch: bool,
}

/// Where a value is defined.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub block: Block,
    /// 0 for a parameter; instructions count from 1.
    pub index: u32,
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
        for &block in self.flow.order() {
            let context = Context { verifier: self, module, symbol, function, slots_size };
            let params = function.params(block).iter().map(|param| (0, param));
            for (index, &value) in params.chain((1..).zip(function.insts(block))) {
                let checked = context.check(value, Place { block, index });
                checked.map_err(|fault| fault.at(block, Some(value)))?;
            }
        }
        Ok(())
    }

    fn check_shape(&mut self, function: &Function) -> Checked {
        require!(!function.blocks.is_empty(), "a function must have an entry block");
        self.places.clear();
        self.places.resize(function.values.len(), None);
        self.sound_constants.clear();
        self.sound_constants.resize(function.values.len(), Cell::new(false));
        self.reached.clear();
        self.taken_edges.clear();
        self.taken_lists.clear();
        self.has_dispatch = false;
        self.pending.clear();
        self.pending.push(function.entry());
        while let Some(block) = self.pending.pop() {
            let insts = function.insts(block);
            let params = function.params(block).iter().map(|param| (0, param));
            for (index, &value) in params.chain((1..).zip(insts)) {
                let placed = self.place(function, value, Place { block, index });
                placed.map_err(|fault| fault.at(block, Some(value)))?;
            }
            let is_terminator = |&value: &Value| function[value].op.effect() == Effect::Terminator;
            if !insts.last().is_some_and(is_terminator) {
                let cause = format_args!("a block must end with a terminator, such as `return`");
                return Err(Fault::new(cause).at(block, None));
            }
            let last = function.terminator(block);
            self.follow(function, &function[last]).map_err(|fault| fault.at(block, Some(last)))?;
        }
        Ok(())
    }

    #[inline]
    fn place(&mut self, function: &Function, value: Value, place: Place) -> Checked {
        require!(function.values.is_valid(value), "the value is not one of this function's");
        let is_new = self.places[value.index()].replace(place).is_none();
        require!(is_new, "a value must be listed once, but this is listed again");
        let inst = &function[value];
        match inst.op.effect() {
            _ if place.index == 0 => require!(
                inst.op == Op::Param && inst.immediate() == place.block.as_u32(),
                "a block's parameter must be a `param` that names the block"
            ),
            Effect::Constant | Effect::Parameter => {
                let name = inst.op.name();
                return Err(Fault::new(format_args!(
                    "`{name}` cannot be listed as an instruction"
                )));
            }
            Effect::Terminator => require!(
                place.index as usize == function.insts(place.block).len(),
                "`{}` must be the last instruction of its block",
                inst.op.name()
            ),
            _ => {}
        }
        if let Some(list) = inst.list() {
            require!(function.has_list(list), "the list of operands is not one of this function's");
            require!(
                function.list_of(inst).is_empty() || self.taken_lists.insert(list),
                "the list of operands belongs to another instruction too"
            );
        }
        Ok(())
    }

    /// Checks a terminator's edges but for their arguments, and queues the blocks they lead to.
    fn follow(&mut self, function: &Function, inst: &Inst) -> Checked {
        let (name, edges) = (inst.op.name(), inst.edges());
        let (fits, expected) = match inst.op {
            Op::Jump => (edges.len() == 1, "one edge"),
            Op::Branch => (edges.len() == 2, "two edges"),
            op => (!op.has_edges() || !edges.is_empty(), "at least one edge"),
        };
        require!(fits, "`{name}` must have {expected}, but has {}", edges.len());
        for edge in edges.iter().rev() {
            require!(function.edges.is_valid(edge), "an edge is not one of this function's");
            require!(self.taken_edges.insert(edge), "an edge belongs to another terminator too");
            let target = function.edges[edge].target;
            require!(
                function.blocks.is_valid(target),
                "an edge leads to no block of this function"
            );
            require!(target != function.entry(), "no edge may lead to the entry block");
            if self.reached.insert(target) {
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
    let found = function.params(function.entry()).iter().map(|&param| function[param].ty);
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
