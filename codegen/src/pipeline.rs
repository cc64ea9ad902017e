//! The path of a module, and of each function in it, from top to bottom. It relies on the module
//! being verified, as the builder and both readers see to.

use crate::allocate::Allocator;
use crate::code::Code;
use crate::emit::Emitter;
use crate::image::Image;
use crate::{Error, NilChecks, Options, Stage, Target, Timings, assembly, debug, formats};
use planish_arch::{Listing, ObjectFormat, architecture_of, machine_of, platform_of};
use planish_lower::{Demands, Lowerer};
use planish_ssa::passes::{OptLevel, Optimizer, Pass, inline_always, pipeline};
use planish_ssa::{Function, Module, Symbol};
use rayon::prelude::*;
use std::sync::Arc;

/// Compiles a module to the bytes of an object file.
pub fn compile(module: &Module, options: &Options) -> Result<Vec<u8>, Error> {
    compile_timed(module, options).map(|(object, _)| object)
}

/// As [`compile`], and also says where the time went.
pub fn compile_timed(module: &Module, options: &Options) -> Result<(Vec<u8>, Timings), Error> {
    let mut timings = Timings::default();
    let functions = compile_functions(module, options, Purpose::Object, &mut None, &mut timings)?;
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
    let functions = compile_functions(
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
    let functions =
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

/// Compiles each function that the module defines.
fn compile_functions(
    module: &Module,
    options: &Options,
    purpose: Purpose,
    warm: &mut Option<Worker>,
    timings: &mut Timings,
) -> Result<Vec<(Symbol, Code)>, Error> {
    check_target(module, &options.target)?;
    let inlined = timings.time(Stage::Optimise, || inline_always(module)).map_err(Error::new)?;
    let bodies = module.functions().filter(|&(symbol, _)| module[symbol].is_defined());
    let bodies: Vec<_> =
        bodies.map(|(symbol, body)| (symbol, inlined.get(&symbol).unwrap_or(body))).collect();

    let start = || Worker::new(options, purpose);
    let compile = |worker: &mut Worker, &(symbol, body): &(Symbol, &Function)| {
        let mut timings = Timings::default();
        let listing = match purpose {
            Purpose::Assembly(names) => Some(Listing::new(names.clone(), symbol.as_u32() as usize)),
            Purpose::Object | Purpose::Memory => None,
        };
        let body = timings.time(Stage::Optimise, || worker.optimise(module, symbol, body))?;
        let code = worker.encode(module, body, listing, &mut timings);
        Ok((symbol, code.map_err(|cause| Error::in_symbol(&module[symbol], cause))?, timings))
    };
    let is_serial = options.threads == 1 || bodies.len() <= 1 || !options.scrutiny.gate.is_open();
    let outcomes: Vec<Result<_, Error>> = if is_serial {
        let worker = warm.get_or_insert_with(start);
        bodies.iter().map(|body| compile(worker, body)).collect()
    } else {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads.min(bodies.len()));
        let pool = pool.build().map_err(Error::new)?;
        pool.install(|| bodies.par_iter().map_init(start, compile).collect())
    };
    let tally = |(symbol, code, own): (Symbol, Code, Timings)| {
        timings.add(&own);
        (symbol, code)
    };
    Ok(outcomes.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().map(tally).collect())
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
    level: OptLevel,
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
        };
        Worker {
            level: options.level,
            is_debugged,
            optimizer: Optimizer::new(options.scrutiny.clone()),
            lowerer: Lowerer::new(&options.target, demands),
            allocator: Allocator::new(machine, options),
            emitter: Emitter::new(machine, options.level, is_debugged),
        }
    }

    fn optimise(
        &mut self,
        module: &Module,
        symbol: Symbol,
        body: &Function,
    ) -> Result<Function, Error> {
        let (mut body, passes) = (body.clone(), pipeline(self.level));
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
