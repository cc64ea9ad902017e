//! Reads what a constraint's letters and a clobber's name mean on one machine.

use planish_arch::inline::{Allowed, Named, quoted};
use planish_arch::{Class, Link, Machine, Register, RegisterSet};
use planish_ssa::AsmOperand;

/// Everything that a constraint allows. `own` is the class of the operand's type.
pub(super) fn allowed(
    machine: &Machine,
    operand: &AsmOperand,
    own: Class,
) -> Result<Vec<Allowed>, String> {
    const NUMBER: Allowed = Allowed::Number(|_| true);
    const INT: Allowed = Allowed::Class(Class::Int);
    let rules = &machine.syntax.operands;
    if let Some(name) = operand.register_name() {
        let is_flag = name.starts_with("@cc") && operand.is_output() && rules.read_flag.is_some();
        return match if is_flag { return Ok(vec![INT]) } else { named(machine, name)? } {
            // Power's link register can be destroyed, but not be an operand.
            Some(register) if register.number() < 32 => {
                Ok(vec![Allowed::Registers(only(register))])
            }
            _ => Err(format!("no operand can be in {}", quoted(name))),
        };
    }
    let (mut all, mut rest) = (Vec::new(), operand.places.as_str());
    while !rest.is_empty() {
        let (start, end) = if rest.starts_with('^') { (1, 3.min(rest.len())) } else { (0, 1) };
        match &rest[start..end] {
            "r" | "p" => all.push(INT),
            "m" | "o" | "V" => all.push(Allowed::Memory),
            "n" => all.push(NUMBER),
            "s" => all.push(Allowed::Symbol),
            "i" => all.extend([NUMBER, Allowed::Symbol]),
            "g" => all.extend([NUMBER, INT, Allowed::Memory]),
            "X" => all.extend([NUMBER, Allowed::Symbol, Allowed::Class(own), Allowed::Memory]),
            letter => all.extend((rules.letter)(letter)),
        }
        rest = &rest[end..];
    }
    if all.is_empty() {
        return Err(format!(
            "the constraint {} is not supported on {}",
            quoted(&operand.places),
            machine.name
        ));
    }
    Ok(all)
}

/// The register of a name, or nothing if compiled code has no use for what it names.
pub(super) fn named(machine: &Machine, name: &str) -> Result<Option<Register>, String> {
    let is_available = |register| {
        allocatable(machine).any(|each| each == register)
            || machine.syntax.operands.spare.contains(register)
            || link(machine) == Some(register)
    };
    match (machine.syntax.operands.named)(&name.to_ascii_lowercase()) {
        Some(Named::Register(register)) if is_available(register) => Ok(Some(register)),
        Some(Named::Register(_)) => Err(format!("the register {} is reserved", quoted(name))),
        Some(Named::Unused) => Ok(None),
        None if matches!(name, "memory" | "cc") => Ok(None),
        None => Err(format!("the register {} is not supported on {}", quoted(name), machine.name)),
    }
}

/// The registers that the allocator has, with those that cost nothing to use first.
pub(super) fn allocatable(machine: &Machine) -> impl Iterator<Item = Register> {
    machine.caller_saved.iter().chain(machine.callee_saved.iter())
}

/// The register that holds the return address, if one does.
pub(super) fn link(machine: &Machine) -> Option<Register> {
    match machine.frame.link {
        Link::Register(register) | Link::SavedInCaller(register, _) => Some(register),
        Link::Pushed(_) => None,
    }
}

fn only(register: Register) -> RegisterSet {
    RegisterSet::EMPTY.with(register.class(), register.number()..=register.number())
}
