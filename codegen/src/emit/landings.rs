//! The stubs at which exceptions land.
//!
//! The allocator sees a `try` as a branch at the end of its call's block, and may put moves between the
//! two. An exception skips those. So its stub repeats all that follows the call, and then takes the
//! branch's second edge. What it moves of the call's result is garbage, and is not live there.

use super::{Emitter, Flow};
use crate::Error;
use crate::exceptions::{ExceptionTable, GuardedCall};
use cranelift_entity::SecondaryMap;
use planish_arch::{Label, Move};
use planish_lower::{Action, Area, MachineFunction};
use planish_ssa::Module;
use regalloc2::{Block, Edit, Function, Inst, InstOrEdit, Output};
use rustc_hash::FxHashMap;

/// A guarded call that has been emitted.
pub(super) struct Guard {
    pub block: Block,
    pub call: Inst,
    pub start: Label,
    pub end: Label,
}

/// The call that a block's `try` is about, if it ends with one.
#[inline]
pub(super) fn guarded_call(function: &MachineFunction, block: Block) -> Option<Inst> {
    let (insts, action) =
        (function.block_insns(block), |it: Inst| function.insts[it.index()].action);
    let ends_with_try = action(insts.last()) == Action::Try;
    ends_with_try.then(|| insts.iter().rfind(|&inst| action(inst) == Action::Call))?
}

impl Emitter {
    /// Emits the stubs of the guarded calls, if there are any, and yields their table.
    pub(super) fn emit_landings(
        &mut self,
        module: &Module,
        source: &planish_ssa::Function,
        function: &MachineFunction,
        allocation: &Output,
    ) -> Result<Option<Box<ExceptionTable>>, Error> {
        let Some(personality) = source.personality().filter(|_| !self.guards.is_empty()) else {
            return Ok(None);
        };
        let mut table = ExceptionTable::new(personality, &function.caught_types);
        let (mut actions, mut shared) =
            (SecondaryMap::<_, Option<u32>>::new(), FxHashMap::default());
        for Guard { block, call, start, end } in std::mem::take(&mut self.guards) {
            let items = self.layout.moves.items(function, allocation, block);
            let is_call = |item: &InstOrEdit| matches!(item, InstOrEdit::Inst(it) if *it == call);
            let mut tail: Vec<_> = items.skip_while(|item| !is_call(item)).skip(1).collect();
            tail.pop();
            let target = function.block_succs(block)[1];
            let key = tail.is_empty().then(|| self.layout.destination(target));
            let pad = match shared.get(&key) {
                Some(&pad) => pad,
                None => {
                    self.landed_calls.push(call);
                    self.emit_stub(module, function, allocation, &tail, target)?
                }
            };
            shared.extend(key.map(|_| (key, pad)));

            let landing =
                function.landing(&function.insts[function.block_insns(block).last().index()]);
            let add = || table.add_actions(&source.landings[landing], &function.caught_types);
            let action = *actions[landing].get_or_insert_with(add);
            table.guarded_calls.push(GuardedCall { start, end, pad, action });
        }
        Ok(Some(Box::new(table)))
    }

    fn emit_stub(
        &mut self,
        module: &Module,
        function: &MachineFunction,
        allocation: &Output,
        tail: &[InstOrEdit],
        target: Block,
    ) -> Result<Label, Error> {
        let stub = self.asm.label_here();
        self.note_start(|| None);
        if let Some(record) = function.exception_record {
            let mut place = self.frame.locate(Area::Locals);
            place.displacement += record as i32;
            for register in self.machine.frame.exception_registers {
                (self.machine.encode_move)(&mut self.asm, Move::Store(register, place));
                place.displacement += 8;
            }
        }
        for item in tail {
            match *item {
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    self.emit_move(from, to, function.frame.holds_vectors)
                }
                InstOrEdit::Inst(inst) => {
                    let flow = Flow { successors: &[], next: None };
                    self.emit_inst(
                        module,
                        function,
                        &function.insts[inst.index()],
                        allocation,
                        flow,
                    )?;
                }
            }
        }
        self.go_to(target, None);
        Ok(stub)
    }
}
