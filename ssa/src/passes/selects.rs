//! If-conversion: a branch whose two ways meet again after a few cheap instructions becomes selects.
//!
//! ```text
//! branch c, more, join(x)                    y = add x, 1; z = select c, y, x
//! more: y = add x, 1; jump join(y)     =>    jump join(z)
//! ```

use super::{Context, Values};
use crate::analysis::FlowGraph;
use crate::ir::*;
use crate::{Edit, Editor, Emit};

/// The most instructions that are made on both ways, and the most selects.
const MAX_SPECULATED: usize = 3;
const MAX_SELECTS: usize = 2;

/// One way out of a branch: the block that it passes, if any, and the edge by which it ends.
#[derive(Clone, Copy)]
struct Way {
    through: Option<Block>,
    last: Edge,
}

pub(super) fn run(context: Context) -> bool {
    let Context { function, graph, edits, gate, tuning, .. } = context;
    let flow = graph.flow(function);
    let (mut editor, mut has_changed) = (Editor::new(function, edits), false);
    for &block in flow.order().iter().rev().filter(|_| tuning.has_select) {
        let (function, terminator) = (editor.function(), editor.function().terminator(block));
        let branch = function[terminator];
        if branch.op != Op::Branch || function[branch.arg(0)].is_constant() {
            continue;
        }
        let ways = [0, 1].map(|side| way(function, flow, branch.edges().at(side)));
        if is_worth_merging(function, ways) && gate.permits("selects") {
            editor.rewrite_block(block, |editor, value| {
                if value != terminator {
                    return Edit::Keep;
                }
                merge(editor, branch.arg(0), ways);
                Edit::Remove
            });
            has_changed = true;
        }
    }
    if has_changed {
        graph.invalidate();
    }
    has_changed
}

fn way(function: &Function, flow: &FlowGraph, edge: Edge) -> Way {
    let block = function.edges[edge].target;
    let is_cheap = |&value: &Value| {
        let inst = &function[value];
        let is_slow = inst.ty.is_float_or_vector()
            || matches!(inst.op, Op::Smulhi | Op::Umulhi | Op::ThreadAddress);
        inst.op.effect() == Effect::Pure && !is_slow && function.is_scalar(inst)
    };
    match function.insts(block) {
        [body @ .., jump]
            if function[*jump].op == Op::Jump
                && flow.predecessors(block).len() == 1
                && function.params(block).is_empty()
                && !function.blocks[block].cold
                && body.len() <= MAX_SPECULATED
                && body.iter().all(is_cheap) =>
        {
            Way { through: Some(block), last: function[*jump].edges().at(0) }
        }
        _ => Way { through: None, last: edge },
    }
}

fn is_worth_merging(function: &Function, ways: [Way; 2]) -> bool {
    let [first, second] = ways.map(|way| way.last);
    let speculated = ways.iter().filter_map(|way| Some(function.body(way.through?).len()));
    let pairs = function.edge_args(first).iter().zip(function.edge_args(second));
    let mut selected = pairs.filter(|(x, y)| x != y).map(|(&x, _)| function[x].ty);
    function.edges[first].target == function.edges[second].target
        && speculated.sum::<usize>() <= MAX_SPECULATED
        && selected.clone().count() <= MAX_SELECTS
        && selected.all(|ty| !ty.is_float_or_vector() && !ty.is_compound())
}

fn merge(editor: &mut Editor, condition: Value, ways: [Way; 2]) {
    for block in ways.iter().filter_map(|way| way.through) {
        let body = Values::from_slice(editor.function().body(block));
        editor.function_mut().set_insts(block, &[]);
        for value in body {
            // A debugger must not stop on the way that is not taken.
            editor.function_mut().position_of[value] = None.into();
            editor.place(value);
        }
    }
    let [then, otherwise] =
        ways.map(|way| Values::from_slice(editor.function().edge_args(way.last)));
    let pairs = then.into_iter().zip(otherwise);
    let args: Values =
        pairs.map(|(x, y)| if x == y { x } else { editor.select(condition, x, y) }).collect();
    editor.jump(editor.function().edges[ways[0].last].target, &args);
}
