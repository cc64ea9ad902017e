//! Walks a function as it was encoded, and notes where each instruction came from.

use super::Notes;
use super::locator::Locator;
use crate::frame::Frame;
use crate::layout::Layout;
use planish_arch::Machine;
use planish_lower::MachineFunction;
use planish_ssa::{Function, PositionId};
use regalloc2::{Block, Function as _, Inst, InstOrEdit, Output};

/// A function that has just been encoded.
pub(crate) struct Emitted<'a> {
    pub machine: &'a Machine,
    pub source: &'a Function,
    pub function: &'a MachineFunction,
    pub allocation: &'a Output,
    pub frame: &'a Frame,
    pub layout: &'a Layout,
    /// The call that each landing stub is for.
    pub landed_calls: &'a [Inst],
}

/// Takes notes, given where each instruction, move and stub starts, and then where the last ends.
pub(crate) fn survey(code: &Emitted, offsets: &[u32]) -> Notes {
    let mut extents = offsets.windows(2).map(|pair| pair[0]..pair[1]);
    let (mut locator, mut runs, mut end) = (Locator::new(code), Vec::new(), 0);
    let mut note = |start: u32, position: Option<PositionId>| {
        let position = position.map(|position| code.source.positions[position]);
        if runs.last().and_then(|&(_, last)| last) != position {
            runs.push((start, position));
        }
    };
    for block in code.layout.placements.iter().map(|placement| placement.block) {
        locator.enter(block);
        for ((item, position), bytes) in items_of(code, block).into_iter().zip(&mut extents) {
            if !bytes.is_empty() {
                note(bytes.start, position);
            }
            end = bytes.end;
            locator.pass(&item, bytes, position);
        }
    }
    let traps = code.function.traps.iter().filter(|trap| trap.is_stub).map(|stub| stub.position);
    let landings =
        code.landed_calls.iter().map(|call| code.function.whereabouts.positions[call.index()]);
    for (position, bytes) in traps.chain(landings).zip(extents) {
        note(bytes.start, position);
    }
    Notes {
        scopes: code.source.scopes.clone(),
        variables: code.source.variables.clone(),
        locations: locator.finish(end),
        runs,
        frame_top: code.frame.top(),
    }
}

/// A block's instructions and moves. One without a position takes that of the next, or else of the
/// last, or else of the branch that alone leads here, unless it is part of the prologue.
fn items_of<'a>(code: &Emitted<'a>, block: Block) -> Vec<(InstOrEdit<'a>, Option<PositionId>)> {
    let position = |item: &InstOrEdit| match item {
        // A block that stands for its twins too is at no one place in the source.
        InstOrEdit::Inst(inst) if !code.layout.is_shared(block) => {
            code.function.whereabouts.positions[inst.index()]
        }
        _ => None,
    };
    let items = code.allocation.block_insts_and_edits(code.function, block);
    let mut items: Vec<_> = items.map(|item| (item.clone(), position(&item))).collect();

    let leading = items.iter().take_while(|(_, position)| block.index() == 0 && position.is_none());
    let insts = leading.enumerate().filter(|(_, (item, _))| matches!(item, InstOrEdit::Inst(_)));
    let prologue = insts.last().map_or(0, |(index, _)| index + 1);
    let branch = match code.function.block_preds(block) {
        &[source] => position(&InstOrEdit::Inst(code.function.block_insns(source).last())),
        _ => None,
    };
    let mut next = items.iter().rev().find_map(|&(_, position)| position).or(branch);
    for (_, position) in items[prologue..].iter_mut().rev() {
        next = position.or(next);
        *position = next;
    }
    items
}
