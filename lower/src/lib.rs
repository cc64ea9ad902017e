//! Turns generic SSA into machine instructions on virtual registers.
//!
//! There are two steps, each shared by all machines. `legalise` rewrites the function, still as SSA,
//! until the machine's rules cover every instruction and every call is a list of registers. `select`
//! then runs those rules in one backward walk, and yields what the register allocator reads.
//!
//! This crate is internal: only what the `planish` crate exports is a stable interface.

mod allocator_view;
mod assembly;
mod caught;
mod function;
mod legalise;
mod machines;
mod select;
pub mod trace;
mod whereabouts;

pub use assembly::*;
pub use caught::CaughtTypes;
pub use function::*;
pub use whereabouts::*;

use machines::Rules;
use planish_arch::{Machine, Target};
use planish_ssa::analysis::FlowGraph;
use planish_ssa::{Function, Inst, Module, Routine, Symbol, reset};
use std::fmt;

/// A function holds something that the machine cannot do.
#[derive(Clone, Debug)]
pub struct LowerError(String);

impl LowerError {
    fn floats_are_ruled_out() -> LowerError {
        LowerError("it computes with floats, but the float registers are ruled out".into())
    }
}

impl fmt::Display for LowerError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for LowerError {}

/// What the embedder has asked of the code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demands {
    /// If a nil check may be left to an access that faults, how many bytes from nil do.
    pub guard_size: Option<u32>,
    /// Whether an import may be at any distance, whatever its symbol promises.
    pub has_distant_imports: bool,
    /// Whether every function keeps a frame pointer.
    pub keeps_frame_pointers: bool,
    /// Whether the float registers must be left alone.
    pub avoids_float_registers: bool,
    /// Whether to fill in the [`Whereabouts`].
    pub is_debugged: bool,
    /// Whether time is spent on the order of the blocks.
    pub is_optimised: bool,
    /// Whether a call that a function ends with may take its place on the stack.
    pub makes_sibling_calls: bool,
}

/// What does not change from one function to the next.
#[derive(Clone, Copy)]
struct Settings {
    machine: &'static Machine,
    rules: &'static Rules,
    features: u32,
    demands: Demands,
}

impl Settings {
    fn unsupported(&self, inst: &Inst) -> LowerError {
        let (op, ty, machine) = (inst.op.name(), inst.ty, self.machine.name);
        LowerError(format!("`{op}` of type {ty} is not supported on {machine}"))
    }
}

/// Lowers functions, and keeps its memory from one to the next. Each thread needs its own.
pub struct Lowerer {
    settings: Settings,
    flow: FlowGraph,
    legalise: legalise::Buffers,
    select: select::Buffers,
    lowered: MachineFunction,
}

impl Lowerer {
    /// A lowerer for a target.
    pub fn new(target: &Target, demands: Demands) -> Lowerer {
        let machine = planish_arch::machine_of(target);
        let rules = machines::rules(planish_arch::architecture_of(target));
        let features = planish_arch::features_of(target);
        Lowerer {
            settings: Settings { machine, rules, features, demands },
            flow: FlowGraph::default(),
            legalise: legalise::Buffers::default(),
            select: select::Buffers::default(),
            lowered: MachineFunction::new(machine),
        }
    }

    /// Lowers a verified, decomposed function of `module`. What is left of `function` is no longer
    /// valid IR, but its positions are those that the result refers to.
    pub fn lower(
        &mut self,
        module: &Module,
        function: &mut Function,
    ) -> Result<&MachineFunction, LowerError> {
        let Lowerer { settings, flow, legalise, select, lowered } = self;
        lowered.clear();
        lowered.frame.reads_frame_pointer = settings.demands.keeps_frame_pointers;
        legalise::run(settings, module, function, flow, legalise, &mut lowered.frame)?;
        lowered.pool.extend_from_slice(legalise.pool());
        select::run(settings, module, function, flow, legalise.transfers(), select, lowered)?;
        let unwinding = legalise.take_unwinding();
        lowered.exception_record = unwinding.record.and_then(|slot| select.place_of(slot));
        lowered.caught_types = unwinding.types;
        lowered.frame.reads_frame_pointer |=
            settings.machine.frame.chains_frames && lowered.frame.saves_link;
        if settings.demands.is_debugged {
            lowered.whereabouts.is_returned_to_twice = legalise.transfers().any_returns_twice();
            select::variables::locate(module, function, select, &mut lowered.whereabouts);
        }
        if settings.demands.avoids_float_registers && lowered.uses_float_registers() {
            return Err(LowerError::floats_are_ruled_out());
        }
        Ok(lowered)
    }
}

/// The number by which lowered code names a routine. These follow the module's own symbols.
pub fn routine_symbol(module: &Module, routine: Routine) -> Symbol {
    symbol_beyond(module, routine as usize)
}

fn symbol_beyond(module: &Module, number: usize) -> Symbol {
    Symbol::from_u32((module.symbols().len() + number) as u32)
}

/// The name of each routine that lowered code may call, in the order of their numbers.
pub fn routine_names() -> impl Iterator<Item = &'static str> {
    let typed = Routine::ALL.iter().map(|routine| routine.name());
    typed.chain(legalise::floats::library::NAMES.iter().copied())
}

/// The routine that lowered code names by this number, unless that is one of the module's symbols.
pub fn routine_of(module: &Module, symbol: Symbol) -> Option<&'static str> {
    routine_names().nth((symbol.as_u32() as usize).checked_sub(module.symbols().len())?)
}
