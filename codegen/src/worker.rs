//! The threads that compile a module's functions, and each one's stages and buffers.

use crate::allocate::Allocator;
use crate::code::Code;
use crate::emit::Emitter;
use crate::pipeline::Purpose;
use crate::{Error, NilChecks, Options, Stage, Target, Timings};
use planish_arch::{Class, Listing, RegisterSet, machine_of};
use planish_lower::{Demands, Lowerer};
use planish_ssa::passes::{OptLevel, Optimizer, Pass, Tuning};
use planish_ssa::{Function, Module, Symbol};
use rayon::prelude::*;

/// The threads that work on a module's functions.
pub(crate) struct Crew<'a> {
    options: &'a Options,
    purpose: Purpose<'a>,
    /// Without it the calling thread does all, with the warm worker.
    pool: Option<rayon::ThreadPool>,
    warm: &'a mut Option<Worker>,
}

impl<'a> Crew<'a> {
    pub fn new(
        options: &'a Options,
        purpose: Purpose<'a>,
        jobs: usize,
        warm: &'a mut Option<Worker>,
    ) -> Result<Self, Error> {
        let is_serial = options.threads == 1 || jobs <= 1 || !options.scrutiny.gate.is_open();
        let pool =
            || rayon::ThreadPoolBuilder::new().num_threads(options.threads.min(jobs)).build();
        Ok(Crew {
            options,
            purpose,
            pool: (!is_serial).then(pool).transpose().map_err(Error::new)?,
            warm,
        })
    }

    /// Does a job for each function. The results, and the first error, are in their order.
    pub fn map<T: Send>(
        &mut self,
        symbols: &[Symbol],
        timings: &mut Timings,
        job: impl Fn(&mut Worker, Symbol, &mut Timings) -> Result<T, Error> + Sync,
    ) -> Result<Vec<(Symbol, T)>, Error> {
        let Crew { options, purpose, .. } = *self;
        let start = || Worker::new(options, purpose);
        let timed = |worker: &mut Worker, &symbol: &Symbol| {
            let mut own = Timings::default();
            (job(worker, symbol, &mut own).map(|result| (symbol, result)), own)
        };
        let outcomes: Vec<_> = match &self.pool {
            Some(pool) => pool.install(|| symbols.par_iter().map_init(start, timed).collect()),
            None => symbols
                .iter()
                .map(|symbol| timed(self.warm.get_or_insert_with(start), symbol))
                .collect(),
        };
        outcomes.iter().for_each(|(_, own)| timings.add(own));
        outcomes.into_iter().map(|(outcome, _)| outcome).collect()
    }
}

/// One thread's share of the compiler. It owns every buffer, so that they stay warm.
pub(crate) struct Worker {
    is_debugged: bool,
    optimizer: Optimizer,
    lowerer: Lowerer,
    allocator: Allocator,
    emitter: Emitter,
}

impl Worker {
    fn new(options: &Options, purpose: Purpose) -> Worker {
        let machine = machine_of(&options.target);
        let is_debugged = options.has_debug_info && matches!(purpose, Purpose::Object);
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
            is_debugged,
            optimizer: Optimizer::new(tuning_for(&options.target), options.scrutiny.clone()),
            lowerer: Lowerer::new(&options.target, demands),
            allocator: Allocator::new(machine, options),
            emitter: Emitter::new(machine, options.level, is_debugged),
        }
    }

    pub fn optimise(
        &mut self,
        module: &Module,
        symbol: Symbol,
        passes: &[Pass],
    ) -> Result<Function, Error> {
        let mut body = module[symbol].function().expect("only functions are optimised").clone();
        if !self.is_debugged {
            self.optimizer.run(Pass::Strip, module, &mut body);
        }
        self.optimizer.run_on_body(passes, module, symbol, &mut body).map_err(Error::new)?;
        Ok(body)
    }

    pub fn encode(
        &mut self,
        module: &Module,
        mut function: Function,
        listing: Option<Listing>,
        timings: &mut Timings,
    ) -> Result<Code, Error> {
        let Worker { lowerer, allocator, emitter, .. } = self;
        let lowered = timings.time(Stage::Lower, || lowerer.lower(module, &mut function));
        let lowered = lowered.map_err(Error::new)?;
        let allocation = timings.time(Stage::Allocate, || allocator.allocate(lowered))?;
        timings.time(Stage::Encode, || emitter.emit(&function, lowered, allocation, listing))
    }
}

/// What the passes are to know of a target.
pub fn tuning_for(target: &Target) -> Tuning {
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
