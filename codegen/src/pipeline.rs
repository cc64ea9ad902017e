//! The path of a module, and of each function in it, from top to bottom. It relies on the module
//! being verified, as the builder and both readers see to.

use crate::code::Code;
use crate::crew::Crew;
use crate::image::Image;
use crate::worker::Worker;
use crate::{Error, Options, Stage, Target, Timings, assembly, debug, formats};
use planish_arch::{Listing, ObjectFormat, architecture_of, platform_of};
use planish_ssa::passes::{Draft, Pass, pipeline, stages};
use planish_ssa::{Module, Symbol};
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
    let names = assembly::symbol_names(module, options)?;
    let (purpose, mut warm) = (Purpose::Assembly(&names), None);
    let mut crew = Crew::new(module, options, purpose, &mut warm);
    let (ref module, functions) = compile_functions(module, options, purpose, &mut crew)?;
    let image = Image::lay_out(module, options, &functions, purpose)?;
    assembly::write(module, &options.target, &image, &functions, &names)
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
pub(crate) enum Purpose<'a> {
    Object,
    /// Text, in which symbols have these names.
    Assembly(&'a Arc<[String]>),
    Memory,
}

impl Purpose<'_> {
    /// Whether the code is to come with debug information.
    pub fn is_debugged(self, options: &Options) -> bool {
        options.has_debug_info && matches!(self, Purpose::Object)
    }
}

/// A module as the module-wide passes have left it, and the code of each function that it defines.
type Compiled<'m> = (Cow<'m, Module>, Vec<(Symbol, Code)>);

/// Runs the level's stages. In the last, each function goes on from its passes to its code.
fn compile_functions<'m>(
    module: &'m Module,
    options: &Options,
    purpose: Purpose,
    crew: &mut Crew,
) -> Result<Compiled<'m>, Error> {
    check_target(module, &options.target)?;
    let mut module = Cow::Borrowed(module);
    if !matches!(purpose, Purpose::Memory) {
        retain_routines(&mut module, options);
    }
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
        functions = crew.map(module, &symbols, |worker, symbol| {
            let listing = match purpose {
                Purpose::Assembly(names) => {
                    Some(Listing::new(names.clone(), symbol.as_u32() as usize))
                }
                Purpose::Object | Purpose::Memory => None,
            };
            worker.compile(passes, &draft, symbol, listing)
        })?;
    }
    Ok((draft.finish(), functions))
}

/// The level's passes, fitted to what the code is for.
fn passes_for(options: &Options, purpose: Purpose) -> Vec<Pass> {
    let mut passes = pipeline(options.level).to_vec();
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
