//! Moves a value down to the block that needs it, so that other paths do not compute it.
//!
//! Going backwards, every use has its final place before the value is looked at. A value stays in its
//! loop, and moves only if that keeps no more values alive on the way.

use super::{Context, reset};
use crate::analysis::{Dominators, Loops};
use crate::ir::*;
use crate::{Edit, Editor};
use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;

/// How many levels of the dominator tree are climbed for one use.
const MAX_CLIMB: usize = 24;

#[derive(Default)]
pub(super) struct Buffers {
    /// A block that dominates each value's uses. Once the value is passed, the one that it moves to.
    needed_in: Vec<PackedOption<Block>>,
    /// Each value that moves, last first, after the block that it moves to.
    moves: Vec<(Block, Value)>,
    sources: Vec<Block>,
}

pub(super) fn run(context: Context, buffers: &mut Buffers) {
    let Context { function, graph, edits, gate, .. } = context;
    if graph.flow(function).order().len() == 1 {
        return;
    }
    let (flow, dominators, loops) = graph.with_loops(function);
    let Buffers { needed_in, moves, sources } = buffers;
    reset(needed_in, function.values.len(), None.into());
    let needed_in = needed_in.as_mut_slice();
    for &block in flow.order().iter().rev() {
        let (mut is_memory_same, moves_before) = (true, moves.len());
        for &value in function.insts(block).iter().rev() {
            let inst = &function[value];
            let needed = needed_in[value.index()].expand().filter(|&needed| needed != block);
            let target = needed.and_then(|needed| match inst.op.effect() {
                _ if inst.is_observable() || !is_worth_moving(function, inst, needed) => None,
                Effect::Pure | Effect::Partial => {
                    outside_inner_loops(dominators, loops, block, needed)
                }
                // A load after a nil check may be about to stand in for it.
                _ if !is_memory_same || follows_check(function, inst) => None,
                _ => Some(needed)
                    .filter(|&it| matches!(flow.predecessors(it), [from] if from.block == block)),
            });
            let target = target.filter(|&target| target != block && gate.permits("sink"));
            if let Some(target) = target {
                moves.push((target, value));
            }
            let home = target.unwrap_or(block);
            is_memory_same &=
                !matches!(inst.op.effect(), Effect::Write | Effect::Barrier) & (inst.op != Op::Try);
            needed_in[value.index()] = home.into();
            function.for_each_use_or_self(value, |used| {
                let needed = needed_in[used.index()].expand().unwrap_or(home);
                let is_fixed =
                    matches!(function[used].op.effect(), Effect::Constant | Effect::Parameter);
                needed_in[used.index()] =
                    if (needed == home) | is_fixed { home } else { meet(dominators, needed, home) }
                        .into();
            });
            needed_in[value.index()] = target.into();
        }
        sources.extend((moves.len() > moves_before).then_some(block));
    }
    for block in sources.drain(..) {
        function.retain_insts(block, |value| needed_in[value.index()].is_none());
    }
    let mut editor = Editor::new(function, edits);
    moves.sort_by_key(|&(home, _)| home);
    for arrivals in moves.chunk_by(|a, b| a.0 == b.0) {
        let prepend = |editor: &mut Editor| arrivals.iter().rev().for_each(|it| editor.place(it.1));
        editor.rewrite_block_after(arrivals[0].0, prepend, |_, _| Edit::Keep);
    }
    moves.clear();
}

/// A block that dominates both, which is the entry if the nearest is too far to look for.
fn meet(dominators: &Dominators, first: Block, second: Block) -> Block {
    if dominators.dominates(first, second) {
        return first;
    }
    let above = std::iter::successors(Some(second), |&block| Some(dominators.parent(block)));
    above.take(MAX_CLIMB).find(|&block| dominators.dominates(block, first)).unwrap_or(Block::new(0))
}

/// The lowest block from `source` down to `needed` that is in the loop of `source` and no deeper.
fn outside_inner_loops(
    dominators: &Dominators,
    loops: &Loops,
    source: Block,
    needed: Block,
) -> Option<Block> {
    let header = |block| loops.around(block).map(|around| around.header);
    let above = std::iter::successors(Some(needed), |&block| Some(dominators.parent(block)));
    let mut between =
        above.take(MAX_CLIMB).take_while(|&block| dominators.dominates(source, block));
    between.find(|&block| header(block) == header(source))
}

fn is_worth_moving(function: &Function, inst: &Inst, target: Block) -> bool {
    let variables = inst.args().iter().filter(|&&arg| !function[arg].is_constant()).count();
    function.is_scalar(inst)
        && (variables <= 1
            || function.blocks[target].cold
            || inst.ty == Type::BOOL
            || inst.op == Op::Offset)
}

fn follows_check(function: &Function, load: &Inst) -> bool {
    let address = &function[load.arg(0)];
    let base = if address.op == Op::Offset { &function[address.arg(0)] } else { address };
    base.op == Op::Nilcheck
}
