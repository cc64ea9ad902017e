//! The path of a module, and of each function in it, from top to bottom. It relies on the module
//! being verified, as the builder and both readers see to.

use crate::code::Code;
use crate::crew::Crew;
use crate::image::Image;
use crate::worker::{Worker, tuning_for};
use crate::{Error, Options, Stage, Target, Timings, assembly, debug, formats, passes_of};
use planish_arch::{Listing, ObjectFormat, architecture_of, platform_of};
use planish_ssa::passes::{Draft, Optimizer, Pass, stages};
use planish_ssa::{Module, Symbol, coverage};
use std::borrow::Cow;
use std::sync::Arc;

/// Compiles a module to the bytes of an object file.
pub fn compile(module: &Module, options: &Options) -> Result<Vec<u8>, Error> {
    let mut warm = None;
    compile_object(module, options, &mut Crew::new(module, options, Purpose::Object, &mut warm))
}

/// As [`compile`], and also says where the time went.
pub fn compile_timed(module: &Module, options: &Options) -> Result<(Vec<u8>, Timings), Error> {
    let mut warm = None;
    let mut crew = Crew::new(module, options, Purpose::Object, &mut warm);
    crew.start_clocks();
    Ok((compile_object(module, options, &mut crew)?, crew.timings()))
}

fn compile_object(module: &Module, options: &Options, crew: &mut Crew) -> Result<Vec<u8>, Error> {
    let (ref module, functions) = compile_functions(module, options, Purpose::Object, crew)?;
    crew.leader.clock.time(Stage::Write, || {
        let mut image = Image::lay_out(module, options, &functions, Purpose::Object)?;
        if options.has_debug_info {
            debug::add_sections(&mut image, module, &functions)?;
        }
        formats::write(module, options, image, &functions)
    })
}

/// Compiles a module to text for the GNU assembler, which makes the same program of it.
pub fn compile_to_assembly(module: &Module, options: &Options) -> Result<String, Error> {
    require_elf(&options.target, "writing assembly")?;
    if options.has_debug_info {
        return Err(Error::new(
            "debug information is not supported in assembly, only in an object file",
        ));
    }
    let (purpose, mut warm) = (Purpose::Assembly, None);
    let mut crew = Crew::new(module, options, purpose, &mut warm);
    let (ref module, functions) = compile_functions(module, options, purpose, &mut crew)?;
    let image = Image::lay_out(module, options, &functions, purpose)?;
    assembly::write(
        module,
        &options.target,
        &image,
        &functions,
        &assembly::symbol_names(module, options)?,
    )
}

/// The module as the passes leave it for lowering.
pub fn optimise(module: &Module, options: &Options) -> Result<Module, Error> {
    let mut module = prepare(module, options, Purpose::Object)?.into_owned();
    let mut optimizer = Optimizer::new(tuning_for(&options.target), options.scrutiny.clone());
    optimizer
        .run_on_module(&passes_for(options, Purpose::Object), &mut module)
        .map_err(Error::new)?;
    Ok(module)
}

/// The instructions of one function, each tagged with the value that it was made for. A function that
/// has been removed has none.
pub(crate) fn traced_listing(
    module: &Module,
    options: &Options,
    symbol: Symbol,
) -> Result<Option<Listing>, Error> {
    let (purpose, mut warm) = (Purpose::Page(symbol), None);
    let mut crew = Crew::new(module, options, purpose, &mut warm);
    let (_, mut functions) = compile_functions(module, options, purpose, &mut crew)?;
    Ok(functions.pop().and_then(|(_, code)| code.listing))
}

/// `warm` is empty, or is what an earlier call with the same options left there.
pub(crate) fn image_for_memory(
    module: &Module,
    options: &Options,
    warm: &mut Option<Worker>,
) -> Result<Image, Error> {
    require_elf(&options.target, "compiling into memory")?;
    let mut crew = Crew::new(module, options, Purpose::Memory, warm);
    let (ref module, functions) = compile_functions(module, options, Purpose::Memory, &mut crew)?;
    Image::lay_out(module, options, &functions, Purpose::Memory)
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
pub(crate) enum Purpose {
    Object,
    Assembly,
    Memory,
    /// A page about this function, which alone goes on to its code.
    Page(Symbol),
}

impl Purpose {
    /// Whether the code is to come with debug information.
    pub fn is_debugged(self, options: &Options) -> bool {
        options.has_debug_info && matches!(self, Purpose::Object)
    }

    /// How each symbol is written, if the code is wanted as text.
    fn names(self, module: &Module, options: &Options) -> Result<Option<Arc<[String]>>, Error> {
        Ok(match self {
            Purpose::Assembly => Some(assembly::symbol_names(module, options)?),
            Purpose::Page(_) => Some(assembly::plain_names(module, options)),
            Purpose::Object | Purpose::Memory => None,
        })
    }
}

/// A module as the module-wide passes have left it, and the code of each function that it defines.
type Compiled<'m> = (Cow<'m, Module>, Vec<(Symbol, Code)>);

/// Runs the passes in their stages. In the last, each function goes on from its passes to its code.
fn compile_functions<'m>(
    module: &'m Module,
    options: &Options,
    purpose: Purpose,
    crew: &mut Crew,
) -> Result<Compiled<'m>, Error> {
    let module = prepare(module, options, purpose)?;
    crew.leader.start_module(&module);
    let (mut draft, all) = (Draft::new(module), passes_for(options, purpose));
    let (mut stages, mut functions) = (stages(&all).peekable(), Vec::new());
    while let Some((module_wide, passes)) = stages.next() {
        crew.leader.run_module_wide(module_wide, &mut draft)?;
        let module = draft.module();
        let mut symbols: Vec<_> = module.functions().map(|(symbol, _)| symbol).collect();
        if stages.peek().is_some() {
            let revise = |worker: &mut Worker, symbol| worker.revise(passes, &draft, symbol);
            for (symbol, revision) in crew.map(module, &symbols, revise)? {
                draft.install(symbol, revision);
            }
            continue;
        }
        symbols.retain(|&symbol| module[symbol].is_defined());
        if let Purpose::Page(shown) = purpose {
            symbols.retain(|&symbol| symbol == shown);
        }
        let names = purpose.names(module, options)?;
        functions = crew.map(module, &symbols, |worker, symbol| {
            let listing = names.clone().map(|names| Listing::new(names, symbol.as_u32() as usize));
            worker.compile(passes, &draft, symbol, listing)
        })?;
    }
    Ok((draft.finish(), functions))
}

/// The module as the passes are to get it.
fn prepare<'m>(
    module: &'m Module,
    options: &Options,
    purpose: Purpose,
) -> Result<Cow<'m, Module>, Error> {
    check_target(module, &options.target)?;
    if let Purpose::Memory = purpose {
        // The JIT has added any counters itself, since it links by the module's symbols.
        return Ok(Cow::Borrowed(module));
    }
    let mut module = with_counters(module, options)?;
    retain_routines(&mut module, options);
    Ok(module)
}

/// The module with counters, if the options ask for coverage.
pub(crate) fn with_counters<'m>(
    module: &'m Module,
    options: &Options,
) -> Result<Cow<'m, Module>, Error> {
    let mut module = Cow::Borrowed(module);
    if options.has_coverage {
        coverage::instrument(module.to_mut()).map_err(Error::new)?;
    }
    Ok(module)
}

/// The passes, fitted to what the code is for.
fn passes_for(options: &Options, purpose: Purpose) -> Vec<Pass> {
    let mut passes = passes_of(options).to_vec();
    if let Purpose::Memory = purpose {
        // The JIT gives the address of any definition, so none is unused.
        passes.retain(|&pass| pass != Pass::Prune);
    }
    if !purpose.is_debugged(options) {
        let first_local = passes.iter().take_while(|pass| pass.is_module_wide()).count();
        passes.insert(first_local, Pass::Strip);
    }
    passes
}

/// Lowering may yet call a routine that the module defines for itself.
fn retain_routines(module: &mut Cow<Module>, options: &Options) {
    for routine in planish_lower::routine_names() {
        if let Some(own) = module
            .find(options.routine_name(routine))
            .filter(|&own| module[own].is_internal() || module[own].is_discardable)
        {
            module.to_mut()[own].is_retained = true;
        }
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
