//! Moves out of loops what is the same on every turn. Inner loops go first, so a value can leave several.
//!
//! [`choice`] decides what moves. A load or a check that the loop makes only once its first test has
//! passed goes behind a copy of that test, so a loop that makes no turn still makes neither:
//!
//! ```text
//! before: branch (slt 0, n), guarded, join(0)
//! guarded: q = nilcheck p; x = load q; jump join(x)
//! join(y): jump header(0)
//! ```

mod choice;

use super::alias::Aliases;
use super::twins::Twins;
use super::{Context, Values};
use crate::analysis::{FlowGraph, Loop, Loops, Predecessor};
use crate::ir::*;
use crate::{Edit, Editor, Emit};
use choice::{Chooser, Fate, Site};

/// Nothing leaves a loop with more levels inside it, since a value is looked at again in each.
const MAX_HEIGHT: u32 = 8;

#[derive(Default)]
pub(super) struct Buffers {
    chooser: Chooser,
    aliases: Aliases,
}

pub(super) fn run(context: Context, Buffers { chooser, aliases }: &mut Buffers) -> bool {
    let Context { module, function, graph, edits, gate, tuning } = context;
    if !graph.flow(function).has_cycle() {
        return false;
    }
    let (flow, _, loops) = graph.with_loops(function);
    let mut editor = Editor::new(function, edits);
    if add_preheaders(&mut editor, flow, loops) {
        graph.invalidate();
    }
    let (flow, _, loops) = graph.with_loops(editor.function());
    aliases.compute(editor.function(), flow);
    chooser.start(editor.function(), loops, tuning);
    let (mut has_moved, mut has_guarded) = (false, false);
    for own in loops.all().iter().filter(|own| own.height <= MAX_HEIGHT) {
        let Some(entry) = loops.sole_entry(own, flow) else { continue };
        for block in loops.own_blocks(own) {
            editor.update_uses_in(block);
        }
        let latches = flow.predecessors(own.header).iter().map(|from| from.edge);
        let latches: Vec<_> = latches.filter(|&edge| edge != entry.edge).collect();
        let site =
            Site { module, function: editor.function(), aliases, loops, own, latches: &latches };
        if chooser.choose(site) && gate.permits("hoist") {
            let guarded = move_out(&mut editor, chooser, loops, own, entry);
            guarded
                .iter()
                .filter(|&&it| editor.function()[it].op == Op::Offset)
                .for_each(|&it| aliases.escape(it));
            has_guarded |= !guarded.is_empty();
            has_moved = true;
        }
    }
    editor.update_all_uses();
    if has_guarded {
        graph.invalidate();
    }
    has_moved
}

/// Sees that each loop is entered only by a jump from one block, and says whether any was added.
fn add_preheaders(editor: &mut Editor, flow: &FlowGraph, loops: &Loops) -> bool {
    let block_count = editor.function().blocks.len();
    for own in loops.all() {
        let function = editor.function_mut();
        let is_jump = |from: Predecessor| function[function.terminator(from.block)].op == Op::Jump;
        if loops.sole_entry(own, flow).is_some_and(is_jump) {
            continue;
        }
        let preheader = function.add_block_like(own.header);
        let params = Values::from_slice(function.params(own.header));
        let params: Values =
            params.iter().map(|&it| function.add_param(preheader, function[it].ty)).collect();
        loops.entries(own, flow).for_each(|from| function.edges[from.edge].target = preheader);
        editor.fill_block(preheader, |editor| _ = editor.jump(own.header, &params));
    }
    editor.function().blocks.len() > block_count
}

/// Moves what was chosen, and yields what went behind a guard.
fn move_out(
    editor: &mut Editor,
    chooser: &mut Chooser,
    loops: &Loops,
    own: &Loop,
    entry: Predecessor,
) -> Values {
    let (mut early, mut guarded) = (Values::new(), Values::new());
    for block in loops.own_blocks(own) {
        editor.rewrite_block(block, |_, value| {
            match chooser.fate(value) {
                Fate::Stays => return Edit::Keep,
                Fate::Early => early.push(value),
                Fate::Guarded => guarded.push(value),
            }
            Edit::Remove
        });
    }
    let (place, jump) = (loops.place(entry.block), editor.function().terminator(entry.block));
    editor.rewrite_block(entry.block, |editor, value| {
        if value == jump {
            for &value in &early {
                if chooser.is_stepping(value) {
                    at_entry(editor.function(), own, entry.edge).copy(editor, value);
                    editor.replace(value, editor.function()[value].arg(0));
                    continue;
                }
                // Only a trap has to name its line. A debugger would step there before its time.
                if !editor.function()[value].may_trap() {
                    editor.function_mut().position_of[value] = None.into();
                }
                editor.place(value);
            }
            if !guarded.is_empty() {
                guard(editor, loops, own, entry.edge, &guarded);
            }
        }
        Edit::Keep
    });
    chooser.settle(editor.function(), &early, place);
    guarded
}

/// The header's parameters, paired with their first values.
fn at_entry(function: &Function, own: &Loop, entry: Edge) -> Twins {
    let mut twins = Twins::default();
    twins.pair(function.params(own.header), function.edge_args(entry));
    twins
}

/// Emits the loop's first test, and behind it copies of `guarded`, whose results take their places.
fn guard(editor: &mut Editor, loops: &Loops, own: &Loop, entry: Edge, guarded: &[Value]) {
    let (mut twins, function) = (at_entry(editor.function(), own, entry), editor.function_mut());
    let [inside, join] = [(); 2].map(|()| function.add_block_like(own.header));
    editor.update_uses_in(own.header);
    let function = editor.function();
    let header = Values::from_slice(function.body(own.header));
    let test = function[function.terminator(own.header)];
    let stays_if_true = loops.contains(own, function.edges[test.edges().at(0)].target);
    header.into_iter().for_each(|value| _ = twins.copy(editor, value));

    // A check yields its operand, which needs no second register.
    let is_passed =
        |inst: &Inst| inst.ty != Type::VOID && !matches!(inst.op, Op::Nilcheck | Op::Boundscheck);
    let passed: Values =
        guarded.iter().copied().filter(|&it| is_passed(&editor.function()[it])).collect();
    let unused: Values =
        passed.iter().map(|&value| editor.constant(editor.type_of(value), 0)).collect();
    let (enter, skip) = ((inside, &[][..]), (join, &unused[..]));
    let (then, otherwise) = if stays_if_true { (enter, skip) } else { (skip, enter) };
    editor.branch(twins.of(test.arg(0)), then, otherwise);
    editor.continue_in(inside);
    guarded.iter().for_each(|&value| _ = twins.copy(editor, value));
    editor.jump(join, &twins.of_all(&passed));
    editor.continue_in(join);
    for &value in guarded {
        let inst = editor.function()[value];
        if is_passed(&inst) {
            let param = editor.function_mut().add_param(join, inst.ty);
            editor.replace(value, param);
        } else if inst.ty != Type::VOID {
            editor.replace(value, inst.arg(0));
        }
    }
}
