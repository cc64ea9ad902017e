//! Tells an observer what lowering and allocation have made of a function.

use crate::code::Code;
use planish_lower::{Action, MachineFunction};
use planish_ssa::passes::observer::{Observer, Topic, remark};
use planish_ssa::{Function, Module, Symbol};
use regalloc2::{Edit, Output};

pub(crate) fn count(
    observer: &dyn Observer,
    lowered: &MachineFunction,
    allocation: &Output,
    code: &Code,
) {
    let moves = |from_stack, to_stack| {
        let is_such = |(_, Edit::Move { from, to }): &&_| {
            (from.is_stack(), to.is_stack()) == (from_stack, to_stack)
        };
        allocation.edits.iter().filter(is_such).count()
    };
    let counts = [
        ("functions", 1),
        (
            "instructions",
            lowered.insts.iter().filter(|inst| inst.action != Action::Arguments).count(),
        ),
        ("bytes", code.bytes.len()),
        ("spill slots", allocation.num_spillslots),
        ("spills", moves(false, true)),
        ("reloads", moves(true, false)),
        ("moves", moves(false, false)),
    ];
    counts.into_iter().for_each(|(name, amount)| observer.count("code", name, amount as u64));
}

pub(crate) fn remark_on_faulting_checks(
    observer: &dyn Observer,
    module: &Module,
    symbol: Symbol,
    source: &Function,
    lowered: &MachineFunction,
) {
    let accesses = lowered.insts.iter().filter(|inst| inst.action == Action::Row);
    for trap in accesses.filter_map(|access| access.trap()) {
        let position = lowered.traps[trap].position.map(|position| source.positions[position]);
        let reason = Ok("the access after it faults in its place".into());
        observer.remark(&remark(
            (module, symbol, position),
            Topic::NilCheck,
            "nil check folded".into(),
            reason,
        ));
    }
}
