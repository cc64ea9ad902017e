//! The path of a module, and of each function in it, from top to bottom. It relies on the module
//! being verified, as the builder and both readers see to.

use crate::allocate::Allocator;
use crate::code::Code;
use crate::emit::Emitter;
use crate::image::Image;
use crate::{Error, NilChecks, Options, Stage, Target, Timings, assembly, debug, formats};
use planish_arch::{
    Class, Listing, ObjectFormat, RegisterSet, architecture_of, machine_of, platform_of,
};
use planish_lower::{Demands, Lowerer};
use planish_ssa::passes::{OptLevel, Optimizer, Pass, Tuning, pipeline, stages};
use planish_ssa::{Definition, Function, Module, Routine, Symbol};
use rayon::prelude::*;
use std::borrow::Cow;
use std::sync::Arc;

/// Compiles a module to the bytes of an object file.
pub fn compile(module: &Module, options: &Options) -> Result<Vec<u8>, Error> {
    compile_timed(module, options).map(|(object, _)| object)
}

/// As [`compile`], and also says where the time went.
pub fn compile_timed(module: &Module, options: &Options) -> Result<(Vec<u8>, Timings), Error> {
    let mut timings = Timings::default();
    let (ref module, functions) =
        compile_functions(module, options, Purpose::Object, &mut None, &mut timings)?;
    let object = timings.time(Stage::Write, || {
        let mut image = Image::lay_out(module, options, &functions)?;
        if options.has_debug_info {
            debug::add_sections(&mut image, module, &functions)?;
        }
        formats::write(module, options, image, &functions)
    })?;
    Ok((object, timings))
}

/// Compiles a module to text for the GNU assembler, which makes the same program of it.
pub fn compile_to_assembly(module: &Module, options: &Options) -> Result<String, Error> {
    require_elf(&options.target, "writing assembly")?;
    if options.has_debug_info {
        return Err(Error::new(
            "debug information is not supported in assembly, only in an object file",
        ));
    }
    let names = assembly::symbol_names(module, options)?;
    let (ref module, functions) = compile_functions(
        module,
        options,
        Purpose::Assembly(&names),
        &mut None,
        &mut Timings::default(),
    )?;
    let image = Image::lay_out(module, options, &functions)?;
    assembly::write(module, &options.target, &image, &functions, &names)
}

/// `warm` is empty, or is what an earlier call with the same options left there.
pub(crate) fn image_for_memory(
    module: &Module,
    options: &Options,
    warm: &mut Option<Worker>,
) -> Result<Image, Error> {
    require_elf(&options.target, "compiling into memory")?;
    let (ref module, functions) =
        compile_functions(module, options, Purpose::Memory, warm, &mut Timings::default())?;
    Image::lay_out(module, options, &functions)
}

fn require_elf(target: &Target, action: &str) -> Result<(), Error> {
    match platform_of(target).format() {
        ObjectFormat::Elf => Ok(()),
        _ => {
            Err(Error::new(format_args!("{action} is not supported for {target}, only for Linux")))
        }
    }
}

/// What a module's code is for.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    Object,
    /// Text, in which symbols have these names.
    Assembly(&'a Arc<[String]>),
    Memory,
}

/// A module as the module-wide passes have left it, and the code of each function that it defines.
type Compiled<'m> = (Cow<'m, Module>, Vec<(Symbol, Code)>);

/// Runs the level's stages. In the last, each function goes on from its passes to its code.
fn compile_functions<'m>(
    module: &'m Module,
    options: &Options,
    purpose: Purpose,
    warm: &mut Option<Worker>,
    timings: &mut Timings,
) -> Result<Compiled<'m>, Error> {
    check_target(module, &options.target)?;
    let mut crew = Crew::new(options, purpose, module.functions().count(), warm)?;
    let mut module = Cow::Borrowed(module);
    retain_routines(&mut module, options);
    let (mut stages, mut functions) = (stages(pipeline(options.level)).peekable(), Vec::new());
    while let Some((module_wide, passes)) = stages.next() {
        // The JIT gives the address of any definition, so none is unused.
        let is_wanted = |pass: &&Pass| **pass != Pass::Prune || !matches!(purpose, Purpose::Memory);
        for &pass in module_wide.iter().filter(is_wanted) {
            let outcome = timings
                .time(Stage::Optimise, || options.scrutiny.run_module_wide(&[pass], &mut module));
            outcome.map_err(Error::new)?;
        }
        let mut symbols: Vec<_> = module.functions().map(|(symbol, _)| symbol).collect();
        if stages.peek().is_some() {
            let bodies = crew.map(&symbols, timings, |worker, symbol, timings| {
                timings.time(Stage::Optimise, || worker.optimise(&module, symbol, passes))
            })?;
            for (symbol, body) in bodies {
                module.to_mut()[symbol].definition = Definition::Function(body.into());
            }
            continue;
        }
        symbols.retain(|&symbol| module[symbol].is_defined());
        functions = crew.map(&symbols, timings, |worker, symbol, timings| {
            let listing = match purpose {
                Purpose::Assembly(names) => {
                    Some(Listing::new(names.clone(), symbol.as_u32() as usize))
                }
                Purpose::Object | Purpose::Memory => None,
            };
            let body =
                timings.time(Stage::Optimise, || worker.optimise(&module, symbol, passes))?;
            let code = worker.encode(&module, body, listing, timings);
            code.map_err(|cause| Error::in_symbol(&module[symbol], cause))
        })?;
    }
    Ok((module, functions))
}

/// Lowering may yet call a routine that the module defines for itself.
fn retain_routines(module: &mut Cow<Module>, options: &Options) {
    for &routine in Routine::ALL {
        if let Some(own) =
            module.find(options.routine_name(routine)).filter(|&own| module[own].is_internal())
        {
            module.to_mut()[own].is_retained = true;
        }
    }
}

/// The threads that work on a module's functions.
struct Crew<'a> {
    options: &'a Options,
    purpose: Purpose<'a>,
    /// Without it the calling thread does all, with the warm worker.
    pool: Option<rayon::ThreadPool>,
    warm: &'a mut Option<Worker>,
}

impl<'a> Crew<'a> {
    fn new(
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
    fn map<T: Send>(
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

/// A module that names a triple has that machine's layouts and calling convention built into it.
fn check_target(module: &Module, target: &Target) -> Result<(), Error> {
    let Some(triple) = &module.triple else { return Ok(()) };
    let own = Target::parse(triple).map_err(Error::new)?;
    if architecture_of(&own) != architecture_of(target) || platform_of(&own) != platform_of(target)
    {
        return Err(Error::new(format_args!(
            "the module was made for `{triple}` and has that machine's calling convention built \
             into it, so it cannot be compiled for {target}"
        )));
    }
    Ok(())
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

    fn optimise(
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

    fn encode(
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
