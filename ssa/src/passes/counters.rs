//! Lets a loop's counter and its next value share a register, by ending the one's life where the other's
//! starts. Otherwise each turn needs a copy, and a jump after it.
//!
//! The step goes down its block as far as it can, and what still uses the counter then uses the result:
//!
//! ```text
//! next = add n, -1; last = eq n, 1       =>       next = add n, -1; last = eq next, 0
//! ```
//!
//! `simplify` would undo this, so it comes last.

use super::Context;
use crate::ir::*;
use crate::{Edit, Editor, Emit};
use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

/// The most steps that wait at once for their first use.
const MAX_WAITING: usize = 8;

pub(super) fn run(context: Context) {
    let Context { function, graph, edits, gate, .. } = context;
    if !graph.flow(function).has_cycle() {
        return;
    }
    let (flow, dominators, loops) = graph.with_loops(function);
    let mut steps = EntitySet::new();
    for own in loops.all() {
        let (params, incoming) = (function.params(own.header), flow.predecessors(own.header));
        for from in incoming.iter().filter(|from| loops.contains(own, from.block)) {
            for (&param, &next) in params.iter().zip(function.edge_args(from.edge)) {
                let is_step = as_step(function, next).is_some_and(|(base, _)| base == param);
                if is_step && gate.permits("counters") {
                    steps.insert(next);
                }
            }
        }
    }
    // Each counter's latest step, with its block.
    let mut taken = SecondaryMap::<Value, Option<(Value, Block)>>::new();
    let mut editor = Editor::new(function, edits);
    for &block in dominators.preorder().iter().filter(|&&block| loops.around(block).is_some()) {
        let mut waiting = SmallVec::<[Value; MAX_WAITING]>::new();
        editor.rewrite_block(block, |editor, value| {
            let inst = editor.function()[value];
            if steps.contains(value) && waiting.len() < MAX_WAITING {
                waiting.push(value);
                return Edit::Remove;
            }
            waiting.retain(|&mut step| {
                let mut is_due = inst.op.effect() == Effect::Terminator
                    || matches!(inst.op, Op::Eq | Op::Ne)
                        && inst.arg(0) == editor.function()[step].arg(0);
                editor.function().for_each_use(value, |used| is_due |= used == step);
                if is_due {
                    editor.place(step);
                    taken[editor.function()[step].arg(0)] = Some((step, block));
                }
                !is_due
            });
            let latest = inst.args().first().and_then(|&counter| taken[counter]);
            if let Some((step, _)) = latest
                .filter(|&(_, home)| !steps.contains(value) && dominators.dominates(home, block))
            {
                rebase(editor, value, step);
            }
            Edit::Keep
        });
    }
}

/// A value as another plus a constant.
fn as_step(function: &Function, value: Value) -> Option<(Value, i64)> {
    let inst = Some(&function[value])
        .filter(|it| matches!(it.op, Op::Add | Op::Offset) && !it.ty.is_compound())?;
    Some((inst.arg(0), function[inst.arg(1)].as_int()?))
}

/// Makes an instruction whose first operand is a counter use its next value, if that is as cheap.
fn rebase(editor: &mut Editor, value: Value, mut step: Value) {
    let (mut inst, function) = (editor.function()[value], editor.function());
    let Some((_, added)) = as_step(function, step).filter(|it| i8::try_from(it.1).is_ok()) else {
        return;
    };
    let constant =
        inst.args().get(1).and_then(|&arg| Some((function[arg].ty, function[arg].as_int()?)));
    match (inst.op, constant) {
        (Op::Eq | Op::Ne, Some((ty, bits))) => {
            inst.args_mut()[1] = editor.constant(ty, bits.wrapping_add(added))
        }
        (Op::Add | Op::Offset, Some((ty, bits))) => {
            inst.args_mut()[1] = editor.constant(ty, bits.wrapping_sub(added));
            inst.marks = Marks::NONE;
        }
        (Op::Load | Op::Store, _) => {
            let back = editor.constant(Type::I64, -added);
            step = editor.binary(Op::Offset, step, back);
        }
        _ => return,
    }
    inst.args_mut()[0] = step;
    editor.function_mut()[value] = inst;
}
