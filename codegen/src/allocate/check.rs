//! Checks an allocation, whichever allocator made it.
//!
//! regalloc2's checker follows each value to its uses. It does not see a broken `Reuse`, operands
//! that collide, registers that are reserved or of another class, slots that overlap, or a move from
//! a place that holds nothing. Those are checked here.

use regalloc2::checker::Checker;
use regalloc2::{
    Allocation, Block, Edit, Function, Inst, InstOrEdit, MachineEnv, Operand, OperandConstraint,
    OperandKind, OperandPos, Output, PReg, RegClass,
};

type Checked = Result<(), String>;

/// Says what is wrong with an allocation, if anything is.
pub fn run(function: &impl Function, environment: &MachineEnv, output: &Output) -> Checked {
    let mut places = Places { function, environment, slots: vec![None; output.num_spillslots] };
    for inst in (0..function.num_insts()).map(Inst::new) {
        let checked = check_instruction(&mut places, inst, output.inst_allocs(inst));
        checked.map_err(|cause| format!("in instruction {}, {cause}", inst.index()))?;
    }
    for &(point, Edit::Move { from, to }) in &output.edits {
        // A move between two slots has no class, and regalloc2's checker refuses it.
        if let Some(register) = from.as_reg().or(to.as_reg()) {
            let checked =
                [from, to].into_iter().try_for_each(|end| places.check(end, register.class()));
            checked.map_err(|cause| format!("in a move at {point:?}, {cause}"))?;
        }
    }
    let mut checker = Checker::new(function, environment);
    checker.prepare(output);
    checker.run().map_err(|faults| format!("{faults:?}"))?;
    check_uses_are_written(function, output)
}

struct Places<'a, F> {
    function: &'a F,
    environment: &'a MachineEnv,
    /// For each unit of the spill area, the start and the size of the slot that has been seen on it.
    slots: Vec<Option<(usize, usize)>>,
}

impl<F: Function> Places<'_, F> {
    /// Checks that the allocator may put a value of this class there.
    fn check(&mut self, place: Allocation, class: RegClass) -> Checked {
        let MachineEnv { preferred_regs_by_class, non_preferred_regs_by_class, .. } =
            self.environment;
        let is_free = |register| {
            [preferred_regs_by_class, non_preferred_regs_by_class]
                .iter()
                .any(|sets| sets[class as usize].contains(register))
        };
        let Some(start) = place.as_stack().map(|slot| slot.index()) else {
            return require(place.as_reg().is_some_and(is_free), || {
                format!("{place} is not a free register of class {class:?}")
            });
        };
        let size = self.function.spillslot_size(class);
        let units = self
            .slots
            .get_mut(start..start + size)
            .ok_or_else(|| format!("{place} is outside the spill area"))?;
        let is_apart =
            units.iter_mut().all(|unit| *unit.get_or_insert((start, size)) == (start, size));
        require(is_apart, || format!("{place} overlaps another slot"))
    }
}

fn check_instruction(
    places: &mut Places<impl Function>,
    inst: Inst,
    allocations: &[Allocation],
) -> Checked {
    let (operands, clobbers) =
        (places.function.inst_operands(inst), places.function.inst_clobbers(inst));
    let placed = || {
        operands
            .iter()
            .zip(allocations)
            .enumerate()
            .filter(|(_, (operand, _))| operand.as_fixed_nonallocatable().is_none())
    };
    for (index, (&operand, &place)) in placed() {
        places.check(place, operand.class())?;
        let is_as_asked = match operand.constraint() {
            OperandConstraint::Reuse(input) => place.is_reg() && place == allocations[input],
            OperandConstraint::FixedReg(register) => place.as_reg() == Some(register),
            OperandConstraint::Reg => place.is_reg(),
            _ => true,
        };
        require(is_as_asked, || format!("`{operand}` is in {place}"))?;
        let outlasts = operand.kind() == OperandKind::Def || operand.pos() == OperandPos::Late;
        let is_clobbered = place.as_reg().is_some_and(|register| clobbers.contains(register));
        require(!(outlasts && is_clobbered), || {
            format!("`{operand}` is in {place}, which is clobbered")
        })?;
        if operand.kind() == OperandKind::Def {
            let mut sharers = placed().filter(|&(other, (_, &its))| other != index && its == place);
            let victim = sharers.find(|&(_, (&other, _))| !may_share(operand, other, operands));
            victim.map_or(Ok(()), |(_, (other, _))| {
                Err(format!("`{operand}` and `{other}` share {place}"))
            })?;
        }
    }
    Ok(())
}

/// Whether a result may be written where another operand is.
fn may_share(result: Operand, other: Operand, operands: &[Operand]) -> bool {
    other.kind() == OperandKind::Use
        && match result.constraint() {
            OperandConstraint::Reuse(input) => operands[input].vreg() == other.vreg(),
            _ => (result.pos(), other.pos()) == (OperandPos::Late, OperandPos::Early),
        }
}

/// Checks that every use reads a place that was written on every path. A move from a place that was
/// not leaves its destination unwritten, where regalloc2's checker takes it to keep its old value.
fn check_uses_are_written(function: &impl Function, output: &Output) -> Checked {
    let number = |place: Allocation| match place.as_stack() {
        Some(slot) => PReg::NUM_INDEX + slot.index(),
        None => place.index(),
    };
    let mut at_starts: Vec<Option<Vec<bool>>> = vec![None; function.num_blocks()];
    at_starts[function.entry_block().index()] =
        Some(vec![false; PReg::NUM_INDEX + output.num_spillslots]);
    let mut pending = std::collections::BTreeSet::<Block>::from([function.entry_block()]);
    while let Some(block) = pending.pop_first() {
        let mut written =
            at_starts[block.index()].clone().expect("a pending block has been reached");
        for step in output.block_insts_and_edits(function, block) {
            let inst = match step {
                InstOrEdit::Inst(inst) => inst,
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    written[number(to)] = written[number(from)];
                    continue;
                }
            };
            let placed = function.inst_operands(inst).iter().zip(output.inst_allocs(inst));
            let of_kind = |kind| {
                placed.clone().filter(move |(operand, _)| {
                    operand.kind() == kind && operand.as_fixed_nonallocatable().is_none()
                })
            };
            for (operand, &place) in of_kind(OperandKind::Use) {
                require(written[number(place)], || {
                    format!(
                        "in instruction {}, `{operand}` is read from {place}, which holds nothing",
                        inst.index()
                    )
                })?;
            }
            function
                .inst_clobbers(inst)
                .into_iter()
                .for_each(|register| written[register.index()] = false);
            of_kind(OperandKind::Def).for_each(|(_, &place)| written[number(place)] = true);
        }
        for &next in function.block_succs(block) {
            let before = &mut at_starts[next.index()];
            let both = before
                .as_ref()
                .map(|before| before.iter().zip(&written).map(|(a, b)| a & b).collect());
            let after = Some(both.unwrap_or_else(|| written.clone()));
            if *before != after {
                *before = after;
                pending.insert(next);
            }
        }
    }
    Ok(())
}

fn require(holds: bool, cause: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(cause()) }
}

#[cfg(test)]
mod tests;
