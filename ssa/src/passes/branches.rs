//! Tidies the flow graph, in three steps that each visit a block a bounded number of times.
//!
//! 1. Edges skip blocks that hold only a terminator whose way is known. So `a && b`, which arrives as
//!
//!    ```text
//!    first:  branch a, second, join(false)
//!    second: jump join(b)
//!    join(c): branch c, yes, no
//!    ```
//!
//!    sends `first` straight to `no`. A terminator with only one way to go becomes a jump.
//! 2. A parameter that always receives the same value becomes that value.
//! 3. A block whose only predecessor jumps to it joins that predecessor, and unreachable blocks are
//!    emptied.

use super::params::remove_trivial_params;
use super::{Context, Values, reset};
use crate::analysis::FlowGraph;
use crate::ir::*;
use crate::{Edit, Editor, Emit};
use cranelift_entity::EntityRef;

/// How many blocks one edge skips. Successors go first, so only a cycle of empty blocks needs more.
const MAX_SKIPS: usize = 4;
/// How many arguments an edge may gain by skipping a block that other edges still need.
const MAX_ADDED_ARGS: usize = 8;
/// How often parameters are looked at. Each level of loop nesting can hide one from a sweep.
const MAX_PARAM_SWEEPS: usize = 4;
/// The most cases searched for each edge that brings a constant to a `switch`.
const MAX_SEARCHED_CASES: usize = 32;

#[derive(Default)]
pub(super) struct Buffers {
    /// Whether anything uses a value, besides the lone terminator of the block that it belongs to.
    is_used_beyond: Vec<bool>,
    /// Each parameter's place among its block's, for blocks that might be skipped.
    param_index: Vec<u32>,
    moved: Vec<Value>,
}

pub(super) fn run(context: Context, buffers: &mut Buffers) {
    let Context { function, graph, edits, .. } = context;
    if function.blocks.len() == 1 {
        return;
    }
    let flow = graph.flow(function);
    if shorten_edges(function, flow, buffers) {
        graph.invalidate();
    }
    let flow = graph.flow(function);
    let mut editor = Editor::new(function, edits);
    sweep_params(&mut editor, flow);
    let has_merged = merge_blocks(&mut editor, flow, &mut buffers.moved);
    editor.update_all_uses();
    if has_merged {
        graph.invalidate();
    }
}

/// The edge that a terminator takes when its operand is the integer `operand`.
pub(super) fn edge_taken(function: &Function, terminator: &Inst, operand: i64) -> Option<Edge> {
    let mut edges = terminator.edges().iter();
    match terminator.op {
        Op::Branch => edges.nth(usize::from(operand == 0)),
        Op::JumpTable => edges.nth(usize::try_from(operand).ok()?),
        Op::Switch => {
            let default = edges.next();
            edges.find(|&edge| function.edges[edge].case == operand).or(default)
        }
        _ => None,
    }
}

/// Makes a terminator a jump along one of its edges.
pub(super) fn turn_into_jump(function: &mut Function, terminator: Value, edge: Edge) {
    function.edges[edge].case = 0;
    function[terminator] = Inst::new(Op::Jump, Type::VOID, &[]).with_edges(Edges::single(edge));
}

/// Step 1. It answers whether any edge changed.
fn shorten_edges(function: &mut Function, flow: &FlowGraph, buffers: &mut Buffers) -> bool {
    find_uses(function, flow, buffers);
    let mut has_changed = false;
    for &block in flow.order().iter().rev() {
        let terminator = function.terminator(block);
        let edges = function[terminator].edges();
        for edge in edges.iter() {
            for _ in 0..MAX_SKIPS {
                let Some(onward) = way_through(function, flow, buffers, edge, edges.len()) else {
                    break;
                };
                skip_to(function, buffers, edge, onward);
                has_changed = true;
            }
        }
        if let Some(edge) = only_way(function, &function[terminator]) {
            turn_into_jump(function, terminator, edge);
            has_changed = true;
        }
    }
    has_changed
}

fn find_uses(function: &Function, flow: &FlowGraph, buffers: &mut Buffers) {
    let is_lone = |block| function.insts(block).len() == 1;
    if !flow.order()[1..].iter().any(|&block| is_lone(block) && !function.params(block).is_empty())
    {
        return;
    }
    let Buffers { is_used_beyond, param_index, .. } = buffers;
    reset(is_used_beyond, function.values.len(), false);
    param_index.resize(function.values.len().max(param_index.len()), 0);
    for &block in flow.order() {
        if is_lone(block) {
            for (index, param) in (0..).zip(function.params(block)) {
                param_index[param.index()] = index;
            }
            function.for_each_use(function.terminator(block), |used| {
                is_used_beyond[used.index()] |= !is_param_of(function, used, block);
            });
        } else {
            for &value in function.insts(block) {
                function.for_each_use(value, |used| is_used_beyond[used.index()] = true);
            }
        }
    }
}

fn is_param_of(function: &Function, value: Value, block: Block) -> bool {
    function[value].op == Op::Param && function[value].immediate() == block.as_u32()
}

/// What `value` is inside the target of `edge`, when control comes by that edge.
fn value_after(function: &Function, buffers: &Buffers, edge: Edge, value: Value) -> Value {
    if is_param_of(function, value, function.edges[edge].target) {
        function.edge_args(edge)[buffers.param_index[value.index()] as usize]
    } else {
        value
    }
}

/// The edge that must follow `edge`, one of `siblings`, if the block between is worth skipping.
fn way_through(
    function: &Function,
    flow: &FlowGraph,
    buffers: &Buffers,
    edge: Edge,
    siblings: usize,
) -> Option<Edge> {
    let between = function.edges[edge].target;
    let &[terminator] = function.insts(between) else { return None };
    let (terminator, predecessors) = (&function[terminator], flow.predecessors(between));
    let params = function.params(between);
    let onward = match terminator.op {
        Op::Jump => terminator.edges().at(0),
        Op::Branch | Op::Switch if terminator.edges().len() <= MAX_SEARCHED_CASES => {
            // Entering a loop past its header could give it two entries.
            if flow.rank(predecessors.last()?.block) >= flow.rank(between) {
                return None;
            }
            let operand = value_after(function, buffers, edge, terminator.arg(0));
            edge_taken(function, terminator, function[operand].as_int()?)?
        }
        _ => return None,
    };
    let (target, arg_count) = (function.edges[onward].target, function.edge_args(onward).len());
    // Arguments on one of several edges need a block of their own again, for their moves.
    let gains_nothing = terminator.op == Op::Jump && siblings > 1 && arg_count > 0;
    let costs_too_much = gains_nothing || arg_count > params.len() + MAX_ADDED_ARGS;
    let loses_hint = function.blocks[between].cold && !function.blocks[target].cold;
    let must_stay = target == between
        || loses_hint
        || costs_too_much
        || params.iter().any(|param| buffers.is_used_beyond[param.index()]);
    (!must_stay).then_some(onward)
}

fn skip_to(function: &mut Function, buffers: &Buffers, edge: Edge, onward: Edge) {
    let args = function.edge_args(onward).iter();
    let args: Values = args.map(|&arg| value_after(function, buffers, edge, arg)).collect();
    function.set_edge_args(edge, &args);
    function.edges[edge].target = function.edges[onward].target;
}

/// The edge that stands for all of a terminator's, if its operand is constant or they are all alike.
fn only_way(function: &Function, terminator: &Inst) -> Option<Edge> {
    if !matches!(terminator.op, Op::Branch | Op::Switch | Op::JumpTable) {
        return None;
    }
    if let Some(operand) = function[terminator.arg(0)].as_int() {
        return edge_taken(function, terminator, operand);
    }
    let mut edges = terminator.edges().iter();
    let first = edges.next()?;
    let destination = |edge| (function.edges[edge].target, function.edge_args(edge));
    edges.all(|edge| destination(edge) == destination(first)).then_some(first)
}

/// Step 2.
fn sweep_params(editor: &mut Editor, flow: &FlowGraph) {
    for _ in 0..MAX_PARAM_SWEEPS {
        let mut has_changed = false;
        for &block in &flow.order()[1..] {
            has_changed |= remove_trivial_params(editor, flow, block, flow.predecessors(block));
        }
        if !has_changed {
            break;
        }
    }
}

/// Step 3. It answers whether any blocks were joined.
fn merge_blocks(editor: &mut Editor, flow: &FlowGraph, moved: &mut Vec<Value>) -> bool {
    // After step 2 such a block has no parameters.
    let sole_successor = |function: &Function, terminator: Value| {
        let jump = Some(&function[terminator]).filter(|inst| inst.op == Op::Jump)?;
        let target = function.edges[jump.edges().at(0)].target;
        (flow.predecessors(target).len() == 1).then_some(target)
    };
    let mut has_merged = false;
    for &block in flow.order() {
        let last = editor.function().insts(block).last();
        if last.is_none_or(|&last| sole_successor(editor.function(), last).is_none()) {
            continue;
        }
        has_merged = true;
        editor.rewrite_block(block, |editor, mut last| {
            while let Some(next) = sole_successor(editor.function(), last) {
                let function = editor.function_mut();
                moved.clear();
                moved.extend_from_slice(function.insts(next));
                function.set_insts(next, &[]);
                function.blocks[block].cold |=
                    function.blocks[next].cold && block != function.entry();
                last = moved.pop().expect("a reachable block ends with a terminator");
                moved.iter().for_each(|&value| editor.place(value));
            }
            editor.place(last);
            Edit::Remove
        });
    }
    let function = editor.function_mut();
    for block in function.blocks.keys().filter(|&block| !flow.is_reachable(block)) {
        function.set_insts(block, &[]);
    }
    has_merged
}
