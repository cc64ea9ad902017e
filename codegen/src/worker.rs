//! The stages that a function goes through, with one thread's buffers for them.

use crate::allocate::Allocator;
use crate::code::Code;
use crate::emit::Emitter;
use crate::pipeline::Purpose;
use crate::timings::Clock;
use crate::{Error, NilChecks, Options, Stage, Target, Timings, page, tally};
use planish_arch::{Class, Listing, RegisterSet, machine_of};
use planish_lower::{Demands, Lowerer};
use planish_ssa::passes::observer::Observer;
use planish_ssa::passes::{Draft, OptLevel, Optimizer, Pass, Revision, Tuning};
use planish_ssa::{Module, Symbol};
use std::sync::Arc;

/// One thread's share of the compiler. It owns every buffer, so that they stay warm.
pub(crate) struct Worker {
    pub clock: Clock,
    optimizer: Optimizer,
    lowerer: Lowerer,
    allocator: Allocator,
    emitter: Emitter,
    observer: Option<Arc<dyn Observer>>,
    /// Whether each instruction is to be traced to its value, by way of its position.
    traces_values: bool,
}

impl Worker {
    pub fn new(options: &Options, purpose: Purpose) -> Worker {
        let machine = machine_of(&options.target);
        let traces_values = matches!(purpose, Purpose::Page(_));
        let is_debugged = traces_values || purpose.is_debugged(options);
        let demands = Demands {
            guard_size: (options.nil_checks == NilChecks::Faulting).then_some(options.guard_size),
            has_distant_imports: matches!(purpose, Purpose::Memory),
            keeps_frame_pointers: options.keeps_frame_pointers,
            avoids_float_registers: !options.uses_float_registers,
            is_debugged,
            is_optimised: options.level > OptLevel::O0,
            makes_sibling_calls: options.level == OptLevel::O2 && !options.keeps_frame_pointers,
        };
        Worker {
            clock: Clock::default(),
            optimizer: Optimizer::new(tuning_for(&options.target), options.scrutiny.clone()),
            lowerer: Lowerer::new(&options.target, demands),
            allocator: Allocator::new(machine, options),
            emitter: Emitter::new(machine, options.level, is_debugged),
            observer: options.scrutiny.observer.clone(),
            traces_values,
        }
    }

    pub fn start_module(&mut self, module: &Module) {
        self.optimizer.start_module(module);
    }

    pub fn start_clock(&mut self) {
        self.clock.start();
        self.optimizer.start_clock();
    }

    pub fn timings(&self) -> Timings {
        self.clock.read(self.optimizer.times())
    }

    pub fn run_module_wide(&mut self, passes: &[Pass], draft: &mut Draft) -> Result<(), Error> {
        let run = || self.optimizer.run_module_wide(passes, draft);
        self.clock.time(Stage::Optimise, run).map_err(Error::new)
    }

    /// Runs passes on a function that has further stages ahead of it.
    pub fn revise(
        &mut self,
        passes: &[Pass],
        draft: &Draft,
        symbol: Symbol,
    ) -> Result<Revision, Error> {
        let revise = || self.optimizer.revise(passes, draft, symbol);
        self.clock.time(Stage::Optimise, revise).map_err(Error::new)
    }

    /// Takes a function through its last passes to its code.
    pub fn compile(
        &mut self,
        passes: &[Pass],
        draft: &Draft,
        symbol: Symbol,
        listing: Option<Listing>,
    ) -> Result<Code, Error> {
        let Worker { clock, optimizer, lowerer, allocator, emitter, .. } = self;
        let function = clock.time(Stage::Optimise, || optimizer.optimise(passes, draft, symbol));
        let (function, module) = (function.map_err(Error::new)?, draft.module());
        if self.traces_values {
            page::number_positions_as_values(module, function);
        }
        let observer = self.observer.as_deref().filter(|it| it.follows(module[symbol].name()));
        let encode = || {
            let lowered = clock.time(Stage::Lower, || lowerer.lower(module, function));
            let lowered = lowered.map_err(Error::new)?;
            let allocation = clock.time(Stage::Allocate, || allocator.allocate(lowered))?;
            let emit = || emitter.emit(module, function, lowered, allocation, listing);
            let code = clock.time(Stage::Encode, emit)?;
            if let Some(observer) = observer {
                tally::count(observer, lowered, allocation, &code);
                tally::remark_on_faulting_checks(observer, module, symbol, function, lowered);
            }
            Ok(code)
        };
        encode().map_err(|cause: Error| Error::in_symbol(&module[symbol], cause))
    }
}

/// What the passes are to know of a target.
pub(crate) fn tuning_for(target: &Target) -> Tuning {
    let machine = machine_of(target);
    let count = |set: RegisterSet| {
        [Class::Int, Class::Float]
            .map(|class| set.iter().filter(|each| each.class() == class).count() as i32)
    };
    let (destroyed, preserved) = (count(machine.caller_saved), count(machine.callee_saved));
    Tuning {
        registers: [0, 1].map(|class| destroyed[class] + preserved[class]),
        preserved_registers: preserved,
        has_select: machine.has_select,
        has_fast_unaligned_access: machine.has_fast_unaligned_access,
        sign_extends_words: machine.word_extension.is_some(),
    }
}

#[test]
fn passes_without_a_target_take_it_to_be_x86_64() {
    assert_eq!(Tuning::default(), tuning_for(&Target::parse("x86_64-linux-gnu").unwrap()));
}
