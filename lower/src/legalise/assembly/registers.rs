//! Gives each operand of an `asm` a register, so that the allocator is never asked for the impossible.
//!
//! Operands with the fewest choices go first. An output shares an input's register only if it must.

use super::constraints::allocatable;
use planish_arch::inline::Allowed;
use planish_arch::{Class, Machine, Register};

/// An operand that needs a register. A tied pair is one that both reads and writes.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub allowed: Allowed,
    pub reads: bool,
    pub writes: bool,
    pub is_early: bool,
}

/// The register of an operand, and the spare one that the template names in its place.
pub(super) type Choice = (Register, Option<Register>);

/// The class of the registers that a constraint allows, if it allows any.
pub(super) fn class_allowed(allowed: Allowed) -> Option<Class> {
    match allowed {
        Allowed::Class(class) => Some(class),
        Allowed::Registers(set) => set.iter().next().map(Register::class),
        _ => None,
    }
}

pub(super) fn choose(
    machine: &Machine,
    demands: &[Demand],
    clobbered: &[Register],
) -> Result<Vec<Choice>, String> {
    let breadth = |demand: &Demand| match demand.allowed {
        Allowed::Registers(set) => set.iter().count(),
        _ => usize::MAX,
    };
    let mut taken = Taken::default();
    let mut choices = vec![None; demands.len()];
    let mut spares = vec![None; demands.len()];
    for (index, demand) in demands.iter().enumerate().filter(|(_, demand)| breadth(demand) == 1) {
        let Allowed::Registers(set) = demand.allowed else { continue };
        for register in set.iter() {
            if taken.is_needed_alike(demand, register) {
                return Err("two of its operands need the same register".into());
            }
            taken.add(demand, register);
            let is_spare = !allocatable(machine).any(|each| each == register);
            *if is_spare { &mut spares[index] } else { &mut choices[index] } = Some(register);
        }
    }
    let mut order: Vec<_> = (0..demands.len()).filter(|&index| choices[index].is_none()).collect();
    order.sort_by_key(|&index| {
        let demand = &demands[index];
        let is_exclusive = demand.is_early || demand.reads && demand.writes;
        (spares[index].is_some(), breadth(demand), !is_exclusive, !demand.reads)
    });
    for index in order {
        let demand = &demands[index];
        let is_allowed = |register: Register| match demand.allowed {
            Allowed::Registers(set) if spares[index].is_none() => set.contains(register),
            allowed => class_allowed(allowed) == Some(register.class()),
        };
        // Whether the function will keep a frame pointer is not known yet.
        let open = allocatable(machine).filter(|&register| {
            is_allowed(register)
                && register != machine.frame.frame_pointer
                && !clobbered.contains(&register)
                && !taken.is_needed_alike(demand, register)
                && !taken.is_overwritten_early(demand, register)
        });
        let register = open.min_by_key(|register| taken.is_used(*register));
        let register = register.ok_or("it needs more registers than there are")?;
        taken.add(demand, register);
        choices[index] = Some(register);
    }
    Ok(choices.into_iter().flatten().zip(spares).collect())
}

#[derive(Default)]
struct Taken {
    read: Vec<Register>,
    written: Vec<Register>,
    written_early: Vec<Register>,
}

impl Taken {
    fn add(&mut self, demand: &Demand, register: Register) {
        self.read.extend(demand.reads.then_some(register));
        self.written.extend(demand.writes.then_some(register));
        self.written_early.extend(demand.is_early.then_some(register));
    }

    fn is_used(&self, register: Register) -> bool {
        self.read.contains(&register) || self.written.contains(&register)
    }

    fn is_needed_alike(&self, demand: &Demand, register: Register) -> bool {
        demand.reads && self.read.contains(&register)
            || demand.writes && self.written.contains(&register)
    }

    fn is_overwritten_early(&self, demand: &Demand, register: Register) -> bool {
        demand.reads && self.written_early.contains(&register)
            || demand.is_early && self.read.contains(&register)
    }
}
