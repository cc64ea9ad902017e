//! Gives a slot of its own to each value that may be live across a call that returns twice.
//!
//! When `longjmp` makes `setjmp` return again, the code after the call runs a second time. The
//! allocator does not know that, and may by then have given a value's spill slot to another.
//!
//! Such calls cut blocks into *segments*. A value can be live across one only if it is used outside
//! its segment and its block dominates the call's.

use super::Transfers;
use cranelift_entity::SecondaryMap;
use planish_ssa::analysis::{Dominators, FlowGraph};
use planish_ssa::*;

pub(super) fn keep_in_slots(
    function: &mut Function,
    flow: &FlowGraph,
    transfers: &Transfers,
    edits: &mut EditBuffers,
) {
    let exposed = exposed_values(function, flow, transfers);
    let mut editor = Editor::new(function, edits);
    let mut homes = SecondaryMap::<Value, Option<Value>>::new();
    for value in exposed {
        let size = editor.type_of(value).bytes().max(8);
        homes[value].get_or_insert_with(|| editor.stack_slot(size, size));
    }
    let save = |editor: &mut Editor, value: Value| {
        if let Some(home) = homes[value] {
            let is_bool = editor.type_of(value) == Type::BOOL;
            let stored = if is_bool { editor.convert(Op::Zext, Type::I8, value) } else { value };
            editor.store(home, stored, Marks::NONE);
        }
    };
    let mut operands = Vec::new();
    for &block in flow.order() {
        let params = editor.function().params(block).to_vec();
        let save_params =
            |editor: &mut Editor| params.iter().for_each(|&param| save(editor, param));
        editor.rewrite_block_after(block, save_params, |editor, value| {
            editor.function().for_each_use(value, |used| operands.push(used));
            for operand in &mut operands {
                if let Some(home) = homes[*operand] {
                    *operand = editor.load(editor.type_of(*operand), home, Marks::NONE);
                }
            }
            let mut reloaded = operands.drain(..);
            editor.function_mut().map_uses(value, |used| reloaded.next().unwrap_or(used));
            editor.place(value);
            save(editor, value);
            Edit::Remove
        });
    }
}

/// The values that need a slot, some of them more than once.
fn exposed_values(function: &Function, flow: &FlowGraph, transfers: &Transfers) -> Vec<Value> {
    let returns_twice = |inst: &Inst| inst.op == Op::Call && transfers.of(inst).returns_twice;
    let mut dominators = Dominators::default();
    dominators.compute(function, flow);
    let mut dominates_call = SecondaryMap::<Block, bool>::new();
    for &block in flow.order().iter().rev() {
        dominates_call[block] |= function.insts(block).iter().any(|&v| returns_twice(&function[v]));
        if dominates_call[block] && block != function.entry() {
            dominates_call[dominators.parent(block)] = true;
        }
    }

    // Segments count from 1, and a value that cannot be live across any call is left at 0.
    let mut segment_of = SecondaryMap::<Value, u32>::new();
    let (mut segment, mut exposed) = (0, Vec::new());
    for &block in flow.order() {
        segment += 1;
        for &value in function.params(block).iter().chain(function.insts(block)) {
            function.for_each_use(value, |used| {
                exposed.extend((![0, segment].contains(&segment_of[used])).then_some(used));
            });
            segment += u32::from(returns_twice(&function[value]));
            segment_of[value] = if dominates_call[block] { segment } else { 0 };
        }
    }
    exposed
}
