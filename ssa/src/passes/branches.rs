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
use crate::{Editor, Emit};
use cranelift_entity::EntityRef;

/// How many blocks one edge skips. Successors go first, so their own edges are short already.
const MAX_SKIPS: usize = 4;
/// The most parameters of a block that is skipped.
const MAX_PARAMS: usize = 64;
/// How many arguments an edge may gain by skipping a block that other edges still need.
const MAX_ADDED_ARGS: usize = 8;
/// How often parameters are looked at. Each level of loop nesting can hide one from a sweep.
const MAX_PARAM_SWEEPS: usize = 4;
/// The most cases searched for each edge that brings a constant to a `switch`.
const MAX_SEARCHED_CASES: usize = 32;

#[derive(Default)]
pub(super) struct Buffers {
    uses: Uses,
    joined: Vec<Value>,
}

/// Which parameters are needed outside their blocks. Most functions never ask.
#[derive(Default)]
struct Uses {
    is_known: bool,
    /// Whether anything uses a value, besides the lone terminator of the block that it belongs to.
    is_used_beyond: Vec<bool>,
}

/// It answers whether any edge now skips a test. More blocks may then dominate others.
pub(super) fn run(context: Context, buffers: &mut Buffers) -> bool {
    let Context { function, graph, edits, .. } = context;
    if function.blocks.len() == 1 {
        return false;
    }
    let flow = graph.flow(function);
    let change = shorten_edges(function, flow, &mut buffers.uses);
    if change > Change::Nothing {
        graph.invalidate();
    }
    let flow = graph.flow(function);
    let mut editor = Editor::new(function, edits);
    sweep_params(&mut editor, flow);
    editor.update_all_uses();
    if merge_blocks(function, flow, &mut buffers.joined) {
        graph.invalidate();
    }
    change == Change::SkippedTest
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

/// The most that has happened to an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Nothing,
    SkippedJump,
    SkippedTest,
}

/// Step 1.
fn shorten_edges(function: &mut Function, flow: &FlowGraph, uses: &mut Uses) -> Change {
    uses.is_known = false;
    let mut change = Change::Nothing;
    for &block in flow.order().iter().rev() {
        let terminator = function.terminator(block);
        let edges = function[terminator].edges();
        for edge in edges.iter() {
            if function.insts(function.edges[edge].target).len() == 1 {
                change = change.max(shorten(function, flow, uses, edge, edges.len() == 1));
            }
        }
        if let Some(edge) = only_way(function, &function[terminator]) {
            turn_into_jump(function, terminator, edge);
            change = Change::SkippedTest;
        }
    }
    change
}

impl Uses {
    /// Skipping a block adds no use that matters, so what is found at any point of step 1 stays true.
    fn find(&mut self, function: &Function, flow: &FlowGraph) {
        if std::mem::replace(&mut self.is_known, true) {
            return;
        }
        reset(&mut self.is_used_beyond, function.values.len(), false);
        let is_used_beyond = self.is_used_beyond.as_mut_slice();
        for &block in flow.order() {
            if let &[terminator] = function.insts(block) {
                function.for_each_use(terminator, |used| {
                    is_used_beyond[used.index()] |= !is_param_of(function, used, block);
                });
                continue;
            }
            for &value in function.insts(block) {
                function.for_each_use_or_self(value, |used| is_used_beyond[used.index()] = true);
            }
        }
    }
}

fn is_param_of(function: &Function, value: Value, block: Block) -> bool {
    function[value].op == Op::Param && function[value].immediate() == block.as_u32()
}

/// A block, and the arguments with which control comes to it.
struct Arrival {
    block: Block,
    args: Values,
}

/// Sends an edge as far on as is worthwhile.
fn shorten(
    function: &mut Function,
    flow: &FlowGraph,
    uses: &mut Uses,
    edge: Edge,
    is_only_edge: bool,
) -> Change {
    let block = function.edges[edge].target;
    let mut arrival = Arrival { block, args: Values::from_slice(function.edge_args(edge)) };
    let mut change = Change::Nothing;
    for _ in 0..MAX_SKIPS {
        let Some(next) = way_through(function, flow, uses, &arrival) else { break };
        if !function.bindings.is_empty() {
            let params = Values::from_slice(function.params(arrival.block));
            params.into_iter().for_each(|param| function.bindings.forget(param));
        }
        // Arguments on one of several edges need a block of their own again, for their moves.
        let saves_a_test = function.edges_from(arrival.block).len() > 1;
        if is_only_edge || saves_a_test || next.args.is_empty() {
            function.set_edge_args(edge, &next.args);
            function.edges[edge].target = next.block;
            change =
                change.max(if saves_a_test { Change::SkippedTest } else { Change::SkippedJump });
        }
        arrival = next;
    }
    change
}

/// Where control must go next, if the block that it has come to can be skipped.
fn way_through(
    function: &Function,
    flow: &FlowGraph,
    uses: &mut Uses,
    arrival: &Arrival,
) -> Option<Arrival> {
    let between = arrival.block;
    let &[terminator] = function.insts(between) else { return None };
    let (terminator, params) = (&function[terminator], function.params(between));
    if params.len() > MAX_PARAMS {
        return None;
    }
    let bound = |value: Value| {
        params.iter().position(|&param| param == value).map_or(value, |index| arrival.args[index])
    };
    let onward = match terminator.op {
        Op::Jump => terminator.edges().at(0),
        Op::Branch | Op::Switch if terminator.edges().len() <= MAX_SEARCHED_CASES => {
            // Entering a loop past its header could give it two entries.
            if flow.is_reentered(between) {
                return None;
            }
            edge_taken(function, terminator, function[bound(terminator.arg(0))].as_int()?)?
        }
        _ => return None,
    };
    let (block, args) = (function.edges[onward].target, function.edge_args(onward));
    let loses_hint = function.blocks[between].cold && !function.blocks[block].cold;
    if block == between || loses_hint || args.len() > params.len() + MAX_ADDED_ARGS {
        return None;
    }
    if !params.is_empty() {
        uses.find(function, flow);
    }
    let must_stay = params.iter().any(|param| uses.is_used_beyond[param.index()]);
    (!must_stay).then(|| Arrival { block, args: args.iter().map(|&arg| bound(arg)).collect() })
}

/// The edge that stands for all of a terminator's, if its operand is constant, they are all
/// alike, or the other side of a branch is undefined.
fn only_way(function: &Function, terminator: &Inst) -> Option<Edge> {
    if !matches!(terminator.op, Op::Branch | Op::Switch | Op::JumpTable) {
        return None;
    }
    if let Some(operand) = function[terminator.arg(0)].as_int() {
        return edge_taken(function, terminator, operand);
    }
    let mut edges = terminator.edges().iter();
    let is_undefined = |edge: Edge| {
        let first = function.insts(function.edges[edge].target).first();
        first.is_some_and(|&first| function[first].op == Op::Unreachable)
    };
    if terminator.op == Op::Branch
        && let Some(side) = edges.clone().position(is_undefined)
    {
        return edges.nth(1 - side);
    }
    let first = edges.next()?;
    let destination = |edge| (function.edges[edge].target, function.edge_args(edge));
    edges.all(|edge| destination(edge) == destination(first)).then_some(first)
}

/// Step 2.
fn sweep_params(editor: &mut Editor, flow: &FlowGraph) {
    for _ in 0..MAX_PARAM_SWEEPS {
        let mut has_changed = false;
        for &block in &flow.order()[1..] {
            if !editor.function().params(block).is_empty() {
                has_changed |= remove_trivial_params(editor, flow, block, flow.predecessors(block));
            }
        }
        if !has_changed {
            break;
        }
    }
}

/// Step 3. It answers whether any blocks were joined.
fn merge_blocks(function: &mut Function, flow: &FlowGraph, joined: &mut Vec<Value>) -> bool {
    // After step 2 such a block has no parameters.
    let sole_successor = |function: &Function, terminator: Value| {
        let jump = Some(&function[terminator]).filter(|inst| inst.op == Op::Jump)?;
        let target = function.edges[jump.edges().at(0)].target;
        (flow.predecessors(target).len() == 1).then_some(target)
    };
    let mut has_merged = false;
    for &block in flow.order() {
        let Some(&last) = function.insts(block).last() else { continue };
        let mut successor = sole_successor(function, last);
        if successor.is_none() {
            continue;
        }
        has_merged = true;
        joined.clear();
        joined.extend_from_slice(function.insts(block));
        while let Some(next) = successor {
            joined.pop();
            joined.extend_from_slice(function.insts(next));
            successor = sole_successor(function, function.terminator(next));
            function.detach_insts(next);
            function.blocks[block].cold |= function.blocks[next].cold && block != function.entry();
        }
        function.set_insts(block, joined);
    }
    for block in function.blocks.keys().filter(|&block| !flow.is_reachable(block)) {
        function.detach_insts(block);
    }
    has_merged
}
