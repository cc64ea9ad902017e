//! Jump threading: an edge that decides the branch of a short block gets a copy without that branch.
//!
//! ```text
//! a: jump join(0)                                   a: jump yes
//! b: jump join(x)                             =>    b: jump join(x)
//! join(r): c = eq r, 0; branch c, yes, no           join(r): c = eq r, 0; branch c, yes, no
//! ```
//!
//! A value that later blocks use now has several definitions. It goes through a new slot, which
//! `promote` turns back into values. No loop's header is copied, since that could give it two entries.

use super::branches::edge_taken;
use super::fold::{bits_of, fold};
use super::simplify::implied;
use super::twins::{Twins, can_copy};
use super::{Context, Values};
use crate::analysis::{FlowGraph, Predecessor};
use crate::ir::*;
use crate::{Edit, Editor, Emit};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The most instructions and parameters of a block that is copied, and the most edges out of it.
const MAX_LENGTH: usize = 6;
const MAX_PARAMS: usize = 16;
const MAX_WAYS: usize = 32;
/// How many branches before an edge are learned from.
const MAX_LOOK_BACK: usize = 3;

/// An edge into a block, and the edge by which it is sure to leave.
#[derive(Clone, Copy)]
struct Thread {
    block: Block,
    onward: Edge,
    incoming: Edge,
}

pub(super) fn run(context: Context) -> bool {
    let Context { function, graph, edits, gate, .. } = context;
    let flow = graph.flow(function);
    let mut threads = Vec::new();
    // Later blocks go first, so that a copy's edge is threaded already.
    for &block in flow.order().iter().rev().filter(|&&block| is_candidate(function, flow, block)) {
        let start = threads.len();
        for &from in flow.predecessors(block) {
            let onward = way_out(function, flow, from).filter(|_| gate.permits("thread"));
            threads.extend(onward.map(|onward| Thread { block, onward, incoming: from.edge }));
        }
        threads[start..].sort_by_key(|thread| thread.onward);
    }
    if threads.is_empty() {
        return false;
    }
    let mut editor = Editor::new(function, edits);
    let slots = load_from_slots(&mut editor, flow, &threads);
    for through in threads.chunk_by(|a, b| a.block == b.block) {
        store_to_slots(&mut editor, through[0].block, &slots);
        through.chunk_by(|a, b| a.onward == b.onward).for_each(|alike| copy(&mut editor, alike));
    }
    graph.invalidate();
    true
}

fn is_candidate(function: &Function, flow: &FlowGraph, block: Block) -> bool {
    let (insts, params) = (function.insts(block), function.params(block));
    let terminator = &function[function.terminator(block)];
    flow.predecessors(block).len() > 1
        && insts.len() <= MAX_LENGTH
        && matches!(terminator.op, Op::Branch | Op::Switch)
        && terminator.edges().len() <= MAX_WAYS
        && terminator.edges().iter().all(|edge| function.edge_args(edge).len() <= MAX_PARAMS)
        && params.len() <= MAX_PARAMS
        && !flow.is_reentered(block)
        && params.iter().all(|&param| !function[param].ty.is_compound())
        && insts.iter().all(|&value| can_copy(function, value))
}

/// What holds as control takes an edge.
struct Arrival<'a> {
    function: &'a Function,
    edge: Edge,
    conditions: SmallVec<[(Value, bool); 8]>,
    results: SmallVec<[(Value, i64); MAX_LENGTH]>,
}

/// The edge by which control is sure to leave the block that it comes to.
fn way_out(function: &Function, flow: &FlowGraph, mut from: Predecessor) -> Option<Edge> {
    let (conditions, results) = Default::default();
    let mut arrival = Arrival { function, edge: from.edge, conditions, results };
    for _ in 0..MAX_LOOK_BACK {
        let branch = &function[function.terminator(from.block)];
        if branch.op == Op::Branch {
            let holds = from.edge == branch.edges().at(0);
            arrival.conditions.extend_from_slice(&implied(function, branch.arg(0), holds));
        }
        let &[earlier] = flow.predecessors(from.block) else { break };
        from = earlier;
    }
    let (&terminator, body) = function.insts(function.edges[arrival.edge].target).split_last()?;
    for &value in body {
        let inst = &function[value];
        let result = fold(function, inst, |arg| arrival.bits(arg)).or_else(|| arrival.recall(inst));
        if let Some(bits) = result {
            arrival.results.push((value, bits));
        }
    }
    edge_taken(function, &function[terminator], arrival.bits(function[terminator].arg(0))?)
}

impl Arrival<'_> {
    /// A value of the block, as it was before the edge.
    fn passed(&self, value: Value) -> Value {
        let params = self.function.params(self.function.edges[self.edge].target);
        let index = params.iter().position(|&param| param == value);
        index.map_or(value, |index| self.function.edge_args(self.edge)[index])
    }

    fn bits(&self, value: Value) -> Option<i64> {
        let (function, passed) = (self.function, self.passed(value));
        let decides = |&(condition, holds): &(Value, bool)| match function[condition] {
            _ if condition == passed => Some(-i64::from(holds)),
            test @ Inst { op: Op::Eq | Op::Ne, .. } if holds == (test.op == Op::Eq) => {
                function[test.arg(1)].as_int().filter(|_| test.arg(0) == passed)
            }
            _ => None,
        };
        bits_of(&function[passed])
            .or_else(|| self.results.iter().find(|result| result.0 == value).map(|result| result.1))
            .or_else(|| self.conditions.iter().find_map(decides))
    }

    /// The outcome of a comparison that a branch has made already, or that of a slot with nil.
    fn recall(&self, test: &Inst) -> Option<i64> {
        let (opposite, is_swapped) = match test.op {
            Op::Eq => (Op::Ne, false),
            Op::Ne => (Op::Eq, false),
            Op::Slt => (Op::Sle, true),
            Op::Sle => (Op::Slt, true),
            Op::Ult => (Op::Ule, true),
            Op::Ule => (Op::Ult, true),
            _ => return None,
        };
        let (function, [x, y]) = (self.function, [0, 1].map(|index| self.passed(test.arg(index))));
        if !is_swapped
            && matches!(function[x].op, Op::SlotAddress | Op::Nilcheck)
            && function[y].as_int() == Some(0)
        {
            return Some(-i64::from(test.op == Op::Ne));
        }
        let same =
            |a: Value, b: Value| a == b || function[a].is_constant() && function[a] == function[b];
        let is = |known: &Inst, op, [x, y]: [Value; 2]| {
            known.op == op && same(known.arg(0), x) && same(known.arg(1), y)
        };
        self.conditions.iter().find_map(|&(condition, holds)| {
            let known = &function[condition];
            let is_opposite = is(known, opposite, if is_swapped { [y, x] } else { [x, y] });
            (is_opposite || is(known, test.op, [x, y])).then_some(-i64::from(holds != is_opposite))
        })
    }
}

fn values_of(function: &Function, block: Block) -> Values {
    function.params(block).iter().chain(function.insts(block)).copied().collect()
}

/// Makes other blocks read the threaded blocks' values from slots, and yields each one's address.
fn load_from_slots(
    editor: &mut Editor,
    flow: &FlowGraph,
    threads: &[Thread],
) -> FxHashMap<Value, Value> {
    let mut owners =
        SecondaryMap::<Value, Option<Block>>::with_capacity(editor.function().values.len());
    for through in threads.chunk_by(|a, b| a.block == b.block) {
        for value in values_of(editor.function(), through[0].block) {
            owners[value] = Some(through[0].block);
            editor.function_mut().bindings.forget(value);
        }
    }
    let mut slots = FxHashMap::default();
    for &block in flow.order() {
        let is_foreign = |used: Value| owners[used].is_some_and(|owner| owner != block);
        let (function, mut uses_any) = (editor.function(), false);
        for &value in function.insts(block) {
            function.for_each_use_or_self(value, |used| uses_any |= is_foreign(used));
        }
        if !uses_any {
            continue;
        }
        let mut loaded = Twins::default();
        editor.rewrite_block(block, |editor, value| {
            let mut foreign = Values::new();
            editor.function().for_each_use(value, |used| {
                if is_foreign(used) {
                    foreign.push(used);
                }
            });
            for used in foreign {
                if loaded.of(used) == used {
                    let ty = editor.type_of(used);
                    let slot = slots
                        .entry(used)
                        .or_insert_with(|| editor.stack_slot(ty.bytes(), ty.bytes()));
                    loaded.pair(&[used], &[editor.load(ty, *slot, Marks::NONE)]);
                }
            }
            editor.function_mut().map_uses(value, |used| loaded.of(used));
            Edit::Keep
        });
    }
    slots
}

fn store_to_slots(editor: &mut Editor, block: Block, slots: &FxHashMap<Value, Value>) {
    let values = values_of(editor.function(), block);
    editor.append_to_block(block, |editor| {
        for value in values {
            slots.get(&value).inspect(|&&slot| editor.store(slot, value, Marks::NONE));
        }
    });
}

/// Sends edges that go the same way through one copy of their block.
fn copy(editor: &mut Editor, alike: &[Thread]) {
    let (Thread { block, onward, .. }, function) = (alike[0], editor.function_mut());
    let (twin, mut twins) = (function.add_block_like(block), Twins::default());
    for param in Values::from_slice(function.params(block)) {
        twins.pair(&[param], &[function.add_param(twin, function[param].ty)]);
    }
    alike.iter().for_each(|thread| function.edges[thread.incoming].target = twin);
    let body = Values::from_slice(function.body(block));
    editor.fill_block(twin, |editor| {
        body.into_iter().for_each(|value| _ = twins.copy(editor, value));
        let args = twins.of_all(editor.function().edge_args(onward));
        editor.jump(editor.function().edges[onward].target, &args);
    });
}
