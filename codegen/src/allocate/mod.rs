//! Register allocation, by regalloc2: its backtracking allocator, or its single-pass one at `-O0`.

mod check;
mod moves;

use crate::{Error, Options, frame};
use planish_arch::{Class, Machine, Register};
use planish_lower::{MachineFunction, to_preg};
use planish_ssa::passes::OptLevel;
use regalloc2::{Algorithm, Ctx, MachineEnv, Output, RegallocOptions};

pub(crate) struct Allocator {
    /// The registers with the frame pointer among them, and without it.
    environments: [MachineEnv; 2],
    options: RegallocOptions,
    is_checked: bool,
    context: Ctx,
    /// Absent at `-O0`.
    moves: Option<moves::Buffers>,
}

impl Allocator {
    pub fn new(machine: &Machine, options: &Options) -> Allocator {
        let algorithm = match options.level {
            OptLevel::O0 => Algorithm::Fastalloc,
            _ => Algorithm::Ion,
        };
        let is_checked = options.check_allocation;
        Allocator {
            environments: [None, Some(machine.frame.frame_pointer)]
                .map(|reserved| environment(machine, reserved)),
            options: RegallocOptions { verbose_log: false, validate_ssa: is_checked, algorithm },
            is_checked,
            context: Ctx::default(),
            moves: (options.level > OptLevel::O0).then(Default::default),
        }
    }

    pub fn allocate(&mut self, function: &MachineFunction) -> Result<&Output, Error> {
        // regalloc2 panics at this many spills, and each virtual register may need one.
        const MAX_VREGS: usize = (1 << 24) - 1;
        if regalloc2::Function::num_vregs(function) > MAX_VREGS {
            return Err(Error::new(format_args!(
                "once lowered, it has more than {MAX_VREGS} values"
            )));
        }
        let environment = &self.environments[usize::from(frame::has_pointer(&function.frame))];
        regalloc2::run_with_ctx(function, environment, &self.options, &mut self.context)
            .map_err(|cause| Error::new(format_args!("register allocation failed: {cause}")))?;
        let output = &mut self.context.output;
        if let Some(buffers) = &mut self.moves {
            buffers.tidy(function, output);
        }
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
