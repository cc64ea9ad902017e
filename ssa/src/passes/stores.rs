//! Removes stores that nothing reads: those to a slot that is never read, and those that a later
//! store in the same block covers.
//!
//! A check counts as reading all memory that has escaped, since whoever handles its trap may.

use super::Context;
use super::alias::{self, Access, Aliases, Exposure};
use crate::ir::*;
use crate::{Edit, Editor, Emit};
use cranelift_entity::EntitySet;
use smallvec::SmallVec;

/// How many later writes are remembered.
const MAX_PENDING: usize = 12;

pub(super) fn run(context: Context, aliases: &mut Aliases) -> bool {
    let Context { module, function, graph, edits, gate, .. } = context;
    let flow = graph.flow(function);
    aliases.compute(function, flow);
    let (mut editor, mut stale) = (Editor::new(function, edits), EntitySet::new());
    let (mut dead, mut has_changed) = (Vec::new(), false);
    for &block in flow.order() {
        let (function, mut later) = (editor.function(), SmallVec::<[Access; MAX_PENDING]>::new());
        for &value in function.insts(block).iter().rev() {
            let inst = &function[value];
            let effect = inst.op.effect();
            if effect == Effect::Write && !inst.marks.contains(Marks::VOLATILE) {
                let write = Access::written_by(module, function, inst);
                let slot = alias::slot_of(module, function, write.address);
                let is_unread =
                    slot.is_some_and(|slot| aliases.exposure(slot) == Exposure::Written);
                if (is_unread || later.iter().any(|&it| covers(function, it, write)))
                    && gate.permits("stores")
                {
                    slot.inspect(|&slot| _ = stale.insert(slot));
                    dead.push(value);
                    continue;
                }
                // The store of an aggregate or an `f80` leaves its padding alone. An earlier store may be of any class.
                let has_padding = |ty: Type| ty.is_aggregate() || ty == Type::F80;
                let is_solid = inst.op != Op::Store || !has_padding(function[inst.arg(1)].ty);
                if is_solid && later.len() < MAX_PENDING {
                    later.push(Access { class: 0, ..write });
                }
            }
            if later.is_empty() {
                continue;
            }
            if inst.marks.contains(Marks::VOLATILE) {
                later.clear();
            } else if let Some(read) = Access::read_by(module, function, inst) {
                later.retain(|write| !aliases.may_overlap(module, function, read, *write));
            } else if effect == Effect::Check
                || effect == Effect::Barrier
                    && alias::touch_of_barrier(module, function, inst) > Touch::Nothing
            {
                later.retain(|write| aliases.is_private(module, function, write.address));
            }
        }
        if !dead.is_empty() {
            has_changed = true;
            editor.rewrite_block(block, |_, value| {
                dead.pop_if(|next| *next == value).map_or(Edit::Keep, |_| Edit::Remove)
            });
        }
    }
    if !stale.is_empty() && !function.variables.is_empty() {
        hide_from_debuggers(module, function, &stale);
    }
    has_changed
}

/// Some slots are no longer up to date, so no variable may be found in them.
fn hide_from_debuggers(module: &Module, function: &mut Function, stale: &EntitySet<Slot>) {
    for variable in function.variables.values_mut() {
        variable.home.take_if(|home| stale.contains(*home));
    }
    for value in function.values.keys() {
        if alias::slot_of(module, function, value).is_some_and(|slot| stale.contains(slot)) {
            function.bindings.forget(value);
        }
    }
}

fn covers(function: &Function, outer: Access, inner: Access) -> bool {
    let [(base, start), (inner_base, inner_start)] =
        [outer, inner].map(|it| alias::split(function, it.address));
    let room = || outer.size?.checked_sub(inner.size?);
    base == inner_base
        && room().is_some_and(|room| (0..=room.into()).contains(&inner_start.wrapping_sub(start)))
}
