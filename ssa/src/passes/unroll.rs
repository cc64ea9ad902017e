//! Writes out in full the small loops that run a few times, which constants decide.
//!
//! Such a loop is a chain of blocks with one exit. It is run on its constants first, to count its
//! turns, and its header then becomes all of them in a row.

use super::fold::{bits_of, fold};
use super::twins::{Twins, can_copy};
use super::{Context, Values};
use crate::analysis::{Loop, Loops};
use crate::ir::*;
use crate::{Editor, Emit};
use rustc_hash::FxHashMap;

const MAX_TURNS: usize = 16;
/// The most instructions in one turn, and in all of them once constants are folded.
const MAX_BODY_SIZE: usize = 48;
const MAX_SIZE: usize = 80;

pub(super) fn run(context: Context) -> bool {
    let Context { function, graph, edits, gate, .. } = context;
    if !graph.flow(function).has_cycle() {
        return false;
    }
    let (flow, _, loops) = graph.with_loops(function);
    let mut editor = Editor::new(function, edits);
    // The edge that has taken the place of each unrolled loop's exit.
    let mut exits = FxHashMap::default();
    for own in loops.all().iter().rev().filter(|own| own.height == 0) {
        let Some(entry) = loops.sole_entry(own, flow) else { continue };
        let entry = exits.get(&entry.edge).copied().unwrap_or(entry.edge);
        if is_chain(editor.function(), loops, own)
            && let Some((turns, exit)) = trace(editor.function(), loops, own, entry)
            && gate.permits("unroll")
        {
            exits.insert(exit, write_out(&mut editor, &turns, exit));
        }
    }
    editor.update_all_uses();
    if !exits.is_empty() {
        graph.invalidate();
    }
    !exits.is_empty()
}

/// Whether a loop is small, can be copied, and has one branch, which leaves it.
fn is_chain(function: &Function, loops: &Loops, own: &Loop) -> bool {
    let (mut size, mut branches) = (0, 0);
    loops.blocks(own).iter().all(|&block| {
        size += function.insts(block).len();
        let end = function[function.terminator(block)].op;
        branches += usize::from(end == Op::Branch);
        size <= MAX_BODY_SIZE
            && matches!(end, Op::Jump | Op::Branch)
            && !function.blocks[block].cold
            && function.params(block).iter().all(|&param| !function[param].ty.is_compound())
            && function.insts(block).iter().all(|&value| can_copy(function, value))
    }) && branches == 1
}

/// The edges that control takes from `entry` on, and then the one that leaves the loop.
fn trace(function: &Function, loops: &Loops, own: &Loop, entry: Edge) -> Option<(Vec<Edge>, Edge)> {
    let mut known = FxHashMap::<Value, Option<i64>>::default();
    let bits = |known: &FxHashMap<_, _>, value| {
        known.get(&value).copied().unwrap_or_else(|| bits_of(&function[value]))
    };
    let (mut path, mut edge, mut size) = (vec![entry], entry, 0);
    while loops.contains(own, function.edges[edge].target) {
        let block = function.edges[edge].target;
        let passed: Vec<_> =
            function.edge_args(edge).iter().map(|&arg| bits(&known, arg)).collect();
        known.extend(function.params(block).iter().copied().zip(passed));
        let (&terminator, body) = function.insts(block).split_last()?;
        for &value in body {
            let result = fold(function, &function[value], |arg| bits(&known, arg));
            size += usize::from(result.is_none() && function[value].op != Op::Offset);
            known.insert(value, result);
        }
        let terminator = &function[terminator];
        let fails = terminator.op == Op::Branch && bits(&known, terminator.arg(0))? == 0;
        edge = *path.push_mut(terminator.edges().at(fails.into()));
        if size > MAX_SIZE || path.len() > (MAX_TURNS + 1) * own.places.len() {
            return None;
        }
    }
    path.pop().map(|exit| (path, exit))
}

/// It yields the new edge out.
fn write_out(editor: &mut Editor, turns: &[Edge], mut exit: Edge) -> Edge {
    let (mut twins, header) = (Twins::default(), editor.function().edges[turns[0]].target);
    editor.fill_block(header, |editor| {
        for &edge in turns {
            let (function, block) = (editor.function(), editor.function().edges[edge].target);
            twins.pair(function.params(block), &twins.of_all(function.edge_args(edge)));
            let body = Values::from_slice(function.body(block));
            body.into_iter().for_each(|value| _ = twins.copy(editor, value));
        }
        let args = twins.of_all(editor.function().edge_args(exit));
        exit = editor.jump(editor.function().edges[exit].target, &args).at(0);
    });
    editor.function_mut().set_params(header, &[]);
    editor.function_mut().set_edge_args(turns[0], &[]);
    twins.pairs().for_each(|(value, twin)| editor.replace(value, twin));
    exit
}
