//! Register allocation, by our own linear scan or by regalloc2's backtracking allocator.

pub mod check;
mod index;
pub mod linear;
mod moves;

pub(crate) use index::MoveIndex;

use crate::{Error, Options, RegisterAllocator, frame};
use linear::{Bank, LinearScan};
use planish_arch::{Class, Machine, Register};
use planish_lower::{MachineFunction, to_preg};
use planish_ssa::passes::OptLevel;
use regalloc2::{Algorithm, Ctx, Function, MachineEnv, Output, RegallocOptions};

/// regalloc2 cannot number this many spills, and each virtual register may need one.
const MAX_VREGS: usize = (1 << 24) - 16;

/// regalloc2 keeps a set of the live values for each block, so a function is left to the linear scan if
/// those would have more members than this for each instruction, beyond a number that is always cheap.
const CROWD: usize = 64;
const SMALL_CROWD: usize = 100_000;

pub(crate) struct Allocator {
    /// The registers with the frame pointer among them, and without it.
    environments: [(MachineEnv, Bank); 2],
    choice: RegisterAllocator,
    is_checked: bool,
    linear: LinearScan,
    /// Its output serves both.
    backtracking: Ctx,
    moves: moves::Buffers,
}

impl Allocator {
    pub fn new(machine: &Machine, options: &Options) -> Allocator {
        let environments = [None, Some(machine.frame.frame_pointer)].map(|reserved| {
            let environment = environment(machine, reserved);
            let bank = Bank::new(&environment, machine.callee_saved.iter().map(to_preg).collect());
            (environment, bank)
        });
        Allocator {
            environments,
            choice: options.register_allocator.unwrap_or(match options.level {
                OptLevel::O0 | OptLevel::O1 => RegisterAllocator::Linear,
                _ => RegisterAllocator::Backtracking,
            }),
            is_checked: options.check_allocation,
            linear: LinearScan::default(),
            backtracking: Ctx::default(),
            moves: moves::Buffers::default(),
        }
    }

    pub fn allocate(&mut self, function: &MachineFunction) -> Result<&Output, Error> {
        if function.num_vregs() > MAX_VREGS {
            return Err(Error::new(format_args!(
                "once lowered, it has more than {MAX_VREGS} values"
            )));
        }
        if function.frame.names_frame_pointer && frame::has_pointer(&function.frame) {
            return Err(Error::new("its inline assembly names the register of its frame pointer"));
        }
        let (environment, bank) =
            &self.environments[usize::from(frame::has_pointer(&function.frame))];
        if self.choice == RegisterAllocator::Backtracking
            && !self.linear.finds_crowded(function, CROWD * function.num_insts() + SMALL_CROWD)
        {
            let options = RegallocOptions {
                verbose_log: false,
                validate_ssa: self.is_checked,
                algorithm: Algorithm::Ion,
            };
            regalloc2::run_with_ctx(function, environment, &options, &mut self.backtracking)
                .map_err(|cause| Error::new(format_args!("register allocation failed: {cause}")))?;
            self.moves.tidy(function, &mut self.backtracking.output);
        } else {
            self.linear.run(function, bank, &mut self.backtracking.output);
        }
        let output = &self.backtracking.output;
        if self.is_checked {
            check::run(function, environment, output).map_err(|fault| {
                Error::new(format_args!("the register allocation is wrong: {fault}"))
            })?;
        }
        Ok(output)
    }
}

fn environment(machine: &Machine, reserved: Option<Register>) -> MachineEnv {
    let by_class = |is_preferred| {
        [Some(Class::Int), Some(Class::Float), None].map(|class| {
            let all = machine.caller_saved.iter().chain(machine.callee_saved.iter());
            let free = all.filter(|&each| Some(each) != reserved && Some(each.class()) == class);
            free.filter(|&each| machine.preferred.contains(each) == is_preferred)
                .map(to_preg)
                .collect()
        })
    };
    MachineEnv {
        preferred_regs_by_class: by_class(true),
        non_preferred_regs_by_class: by_class(false),
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}
