//! `planish compile`: takes a module to an object file, to assembly, or to its IR after the passes.

use crate::arguments::{Compile, Emit, Form};
use crate::failure::Failure;
use crate::input::Source;
use crate::opt::stored;
use crate::output::Output;
use crate::terminal;
use crate::times::Times;
use planish::{Error, Options, Target};
use planish_codegen::{
    compile_timed, compile_to_assembly, optimise, passes_of, with_checked_allocation, with_scrutiny,
};
use planish_ssa::Module;
use planish_ssa::passes::{Gate, Pass};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

pub fn compile(arguments: &Compile) -> Result<ExitCode, Failure> {
    let Compile { input, emit, reports, scrutiny, .. } = arguments;
    let output = match (emit, arguments.output.as_deref()) {
        (Emit::Asm | Emit::Ir, path) => path.map_or(Output::Standard, Output::new),
        (Emit::Obj, path) => Output::for_bytes(path, input, "o")?,
        (Emit::Bin, path) => Output::for_bytes(path, input, "pirb")?,
    };
    if arguments.time_passes && *emit != Emit::Obj {
        return Err(Failure::in_call("--time-passes is for --emit obj"));
    }
    let start = Instant::now();
    let source = input.load()?;
    let module = source.module_for(arguments.cover)?;
    let (reading, options) = (start.elapsed(), options(arguments, &module)?);
    let function = reports.function(&module)?;
    let page = inspect(arguments, source, &module, &options, function)?;

    let (start, mut timings) = (Instant::now(), None);
    let bytes = scrutiny.apply(|gate| {
        let options = under(gate, arguments, &options);
        if !arguments.time_passes {
            return produce(*emit, &module, &options, function);
        }
        let (object, compiling) = compile_timed(&module, &options)?;
        timings = Some(compiling);
        Ok(object)
    });
    output.write(&bytes.map_err(|error| input.failure(error))?)?;
    page.into_iter().try_for_each(|(output, page)| output.write(page.as_bytes()))?;
    if let Some(compiling) = timings {
        let elapsed = reading + start.elapsed();
        terminal::tell(Times { listed: passes_of(&options), reading, compiling, elapsed });
    }
    // The process is about to end, and freeing a large module would only delay that.
    std::mem::forget(module);
    Ok(ExitCode::SUCCESS)
}

fn options(arguments: &Compile, module: &Module) -> Result<Options, Failure> {
    let target = match (arguments.target, &module.triple) {
        (Some(target), _) => target,
        (None, Some(triple)) => Target::parse(triple).map_err(|e| arguments.input.failure(e))?,
        (None, None) => Target::host().map_err(Failure::in_call)?,
    };
    let target = arguments.cpu.as_ref().map_or(Ok(target), |cpu| target.with_cpu(cpu));
    let options = Options::new(target.map_err(Failure::in_call)?)
        .level(arguments.level)
        .threads(arguments.jobs.map_or(0, usize::from))
        .nil_checks(arguments.nil_checks)
        .frame_pointers(arguments.frame_pointers)
        .debug_info(arguments.debug_info)
        .coverage(arguments.cover);
    let options =
        if arguments.check_allocation { with_checked_allocation(options) } else { options };
    let options = arguments.regalloc.into_iter().fold(options, Options::register_allocator);
    match &arguments.passes {
        Some(passes) => options.passes(&passes.join(",")).map_err(Failure::in_call),
        None => Ok(options),
    }
}

/// IR that is stored is verified after each pass, so that a pass's fault is laid at its own door.
fn under(gate: Gate, arguments: &Compile, options: &Options) -> Options {
    let is_stored = matches!(arguments.emit, Emit::Ir | Emit::Bin);
    with_scrutiny(options.clone(), gate, is_stored || arguments.scrutiny.verify_each)
}

fn produce(
    emit: Emit,
    module: &Module,
    options: &Options,
    only: Option<&str>,
) -> Result<Vec<u8>, Error> {
    match emit {
        Emit::Obj => planish_codegen::compile(module, options),
        Emit::Asm => compile_to_assembly(module, options).map(String::into_bytes),
        Emit::Ir => Ok(stored(optimise(module, options)?, Form::Ir, only)),
        Emit::Bin => Ok(stored(optimise(module, options)?, Form::Bin, only)),
    }
}

/// Prints any reports, and gives any page. They come from compilations of their own, on a module that may
/// have been given positions, so they cannot change the output.
fn inspect(
    arguments: &Compile,
    source: Source,
    module: &Module,
    options: &Options,
    function: Option<&str>,
) -> Result<Option<(Output, String)>, Failure> {
    let Compile { input, emit, reports, scrutiny, html, .. } = arguments;
    let page = html.as_deref().map(|path| Output::apart_from(path, input)).transpose()?;
    let strip = (!arguments.debug_info || *emit == Emit::Asm).then_some(Pass::Strip);
    let passes: Vec<Pass> = passes_of(options).iter().copied().chain(strip).collect();
    let reporter = reports.reporter(&passes, function)?;
    if page.is_none() && reporter.is_none() {
        return match (function, emit) {
            (Some(_), Emit::Obj | Emit::Asm) => Err(Failure::in_call(
                "--only-function is for IR, --print-after, --remarks, --stats and --html",
            )),
            _ => Ok(None),
        };
    }
    let module = source.positioned(module, page.is_some() || reports.needs_positions())?;
    let options = || under(scrutiny.gate(), arguments, options);
    if let Some(reporter) = reporter {
        let observed = options().observer(reporter.clone());
        produce(*emit, &module, &observed, None).map_err(|error| input.failure(error))?;
        reporter.finish();
    }
    let Some(output) = page else { return Ok(None) };
    let function = function.or_else(|| sole_function(&module)).ok_or_else(|| {
        Failure::in_call("--html shows one function: name it with --only-function")
    })?;
    let page =
        planish_codegen::page(&module, &options(), function, &|path: &Path| source.text_at(path));
    Ok(Some((output, page.map_err(|error| input.failure(error))?)))
}

fn sole_function(module: &Module) -> Option<&str> {
    let mut names = module.functions().map(|(symbol, _)| module[symbol].name());
    names.next().filter(|_| names.next().is_none())
}
