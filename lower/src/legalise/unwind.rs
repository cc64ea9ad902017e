//! Exceptions. A `try` moves to just after its call, where the allocator sees which values must survive
//! it, and what lands is read from a slot that the emitter has it stored in.

use super::Legaliser;
use crate::CaughtTypes;
use cranelift_entity::EntitySet;
use planish_ssa::*;
use rustc_hash::FxHashMap;

/// What is known of a function's exceptions.
#[derive(Default)]
pub(crate) struct Unwinding {
    pub types: CaughtTypes,
    /// The slot for an exception and its selector, if either is read.
    pub record: Option<Slot>,
    /// The `try` of each guarded call that has yet to be visited.
    waiting: FxHashMap<Value, Inst>,
    numbered: EntitySet<Landing>,
}

impl Legaliser<'_, '_> {
    pub(super) fn postpone_try(&mut self, attempt: &Inst) {
        let (function, unwinding) = (self.editor.function(), &mut self.state.unwinding);
        if unwinding.numbered.insert(attempt.landing()) {
            unwinding.types.add_clauses(&function.landings[attempt.landing()]);
        }
        let call = function.guarded_call(attempt).expect("the verifier has checked it");
        unwinding.waiting.insert(call, *attempt);
        let edge = attempt.edges().at(0);
        let (target, args) = (function.edges[edge].target, function.edge_args(edge).to_vec());
        self.jump(target, &args);
    }

    /// Ends the block of a guarded call that has just been emitted.
    pub(super) fn place_try(&mut self, call: Value) {
        let attempt = self.state.unwinding.waiting.remove(&call).expect("its `try` dominates it");
        let (edge, rest) = (attempt.edges().at(1), self.new_block());
        let args = self.function().edge_args(edge).to_vec();
        self.guard(attempt.landing(), rest, (self.function().edges[edge].target, &args));
        self.editor.continue_in(rest);
    }

    /// What `exception` or `selector` becomes.
    pub(super) fn read_landed(&mut self, inst: &Inst) -> Value {
        let add = || self.editor.function_mut().slots.push(SlotData { size: 16, align: 8 });
        let record = *self.state.unwinding.record.get_or_insert_with(add);
        let offset = if inst.op == Op::Exception { 0 } else { 8 };
        let address = self.argument_address(record.as_u32(), offset);
        self.load(inst.ty, address, Marks::NONE)
    }

    pub(super) fn selector_number(&mut self, ty: Symbol) -> Value {
        let number = self.state.unwinding.types.add(Some(ty));
        self.constant(Type::I32, number.into())
    }

    pub(super) fn resume(&mut self, exception: Value) {
        self.call_routine(Routine::Resume, &[exception]);
        self.op(Op::Unreachable, &[]);
    }
}
