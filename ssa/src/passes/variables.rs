//! Takes `bind` and `unbind` out of the code, before any pass that would count them as uses.
//!
//! `strip` drops them. `track` records them as [`Bindings`], in one walk of the dominator tree.
//! Where different bindings of some bytes may meet, those bytes become unknown, until a marker in that
//! block says otherwise.

use super::Context;
use super::frontier::Frontier;
use crate::analysis::{Dominators, FlowGraph};
use crate::ir::*;
use crate::{Edit, Editor, Emit};
use cranelift_entity::{EntitySet, SecondaryMap};

/// How many meetings are followed for each marker and block. Variables past that stay unknown, which
/// keeps many variables in a deep nest from taking quadratic time.
const MEETINGS_EACH: usize = 32;

/// A range of a variable's bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Bytes {
    variable: Variable,
    start: u32,
    end: u32,
}

impl Bytes {
    fn of(marker: &Inst, function: &Function, types: &Types) -> Bytes {
        let number = |index| function[marker.arg(index)].bits() as u32;
        let (start, size) = match marker.op {
            Op::Bind => (number(1), types.size(function[marker.arg(0)].ty)),
            _ => (number(0), number(1)),
        };
        Bytes { variable: marker.variable(), start, end: start + size }
    }
}

pub(super) fn strip(context: Context) {
    let Context { function, edits, .. } = context;
    if function.variables.is_empty() {
        return;
    }
    function.variables.clear();
    function.bindings = Bindings::default();
    if !function.values.values().any(Inst::is_marker) {
        return;
    }
    let mut editor = Editor::new(function, edits);
    for &block in context.graph.flow(editor.function()).order() {
        editor.rewrite_block(block, |editor, value| {
            if editor.function()[value].is_marker() { Edit::Remove } else { Edit::Keep }
        });
    }
}

pub(super) fn track(context: Context) {
    let Context { module, function, graph, edits, .. } = context;
    if function.variables.is_empty()
        || !graph.flow(function).insts(function).any(|it| function[it].is_marker())
    {
        return;
    }
    let (flow, dominators) = graph.flow_and_dominators(function);
    let (meetings, untracked) = find_meetings(function, &module.types, flow, dominators);
    let mut meetings = meetings.into_iter().peekable();
    let (mut bindings, mut cursor) = (Bindings::default(), BindingCursor::default());
    let mut state_at_end = SecondaryMap::<Block, Option<Binding>>::new();
    let mut editor = Editor::new(function, edits);
    for (place, &block) in (0..).zip(dominators.preorder()) {
        cursor.move_to(&bindings, state_at_end[dominators.parent(block)], |_| {});
        while let Some((_, bytes)) = meetings.next_if(|&(meeting, _)| meeting == place) {
            cursor.bind(&mut bindings, bytes.variable, bytes.start..bytes.end, None);
        }
        editor.rewrite_block(block, |editor, value| {
            let (inst, function) = (editor.function()[value], editor.function_mut());
            if !inst.is_marker() {
                stamp(function, value, cursor.node(), &mut bindings);
                return Edit::Keep;
            }
            let Bytes { variable, start, end } = Bytes::of(&inst, function, &module.types);
            let is_known = inst.op == Op::Bind && !untracked.contains(variable);
            cursor.bind(&mut bindings, variable, start..end, is_known.then(|| inst.arg(0)));
            Edit::Remove
        });
        state_at_end[block] = cursor.node();
    }
    function.bindings = bindings;
}

/// Gives an instruction a position that stands at `state`.
fn stamp(function: &mut Function, value: Value, state: Option<Binding>, bindings: &mut Bindings) {
    let (Some(position), Some(_)) = (function.position(value), state) else { return };
    let is_alike = |&(id, last): &(_, &_)| *last == position && bindings.at[id].expand() == state;
    let shared = function.positions.last().filter(is_alike).map(|(id, _)| id);
    let id = shared.unwrap_or_else(|| function.positions.push(position));
    (function.position_of[value], bindings.at[id]) = (id.into(), state.into());
}

/// The iterated dominance frontier of each range's markers, by place in the preorder, and the
/// variables for which that was too much work.
fn find_meetings(
    function: &Function,
    types: &Types,
    flow: &FlowGraph,
    dominators: &Dominators,
) -> (Vec<(u32, Bytes)>, EntitySet<Variable>) {
    let mut markers = Vec::new();
    for (place, &block) in (0u32..).zip(dominators.preorder()) {
        let insts = function.insts(block).iter().map(|&value| &function[value]);
        let own = insts.filter(|inst| inst.is_marker());
        markers.extend(own.map(|marker| (Bytes::of(marker, function, types), place)));
    }
    markers.sort_unstable();
    let limit = MEETINGS_EACH * (markers.len() + flow.order().len());
    let (mut meetings, mut untracked) = (Vec::new(), EntitySet::new());
    let (mut frontier, mut pending) = (Frontier::default(), Vec::new());
    frontier.prepare(flow, dominators);
    for alike in markers.chunk_by(|first, second| first.0 == second.0) {
        let bytes = alike[0].0;
        if meetings.len() > limit {
            untracked.insert(bytes.variable);
            continue;
        }
        pending.extend(alike.iter().map(|&(_, place)| place));
        while let Some(place) = pending.pop() {
            frontier.take(dominators.subtree(dominators.preorder()[place as usize]), |meeting| {
                meetings.push((meeting, bytes));
                pending.push(meeting);
            });
        }
        frontier.restore();
    }
    meetings.sort_unstable();
    (meetings, untracked)
}
