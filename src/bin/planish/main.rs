//! The `planish` command, which `docs/command.md` describes.

mod arguments;
mod cc;
mod failure;
mod input;
#[cfg(target_os = "linux")]
mod native;
mod output;
mod reduce;
mod scrutiny;
mod times;

use arguments::{Arguments, Command, Compile, Emit, Opt, Run};
use cc::Language;
use clap::Parser;
use failure::Failure;
use output::Output;
use planish::{Options, Target};
use planish_codegen::{compile_timed, compile_to_assembly, tuning_for, with_scrutiny};
use planish_ssa::interpret::{Interpreter, Streams};
use planish_ssa::passes::{Optimizer, Pass, Scrutiny, Tuning, pipeline};
use planish_ssa::{Module, text};
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;
use times::Times;

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Cc(line) => cc::cc(Language::C, line.words),
        Command::Cxx(line) => cc::cc(Language::Cxx, line.words),
        Command::Compile(arguments) => compile(&arguments),
        Command::Opt(arguments) => opt(&arguments),
        Command::Run(arguments) => run(&arguments),
        Command::Reduce(arguments) => reduce::reduce(&arguments),
    };
    outcome.unwrap_or_else(Failure::report)
}

fn compile(arguments: &Compile) -> Result<ExitCode, Failure> {
    let Compile { input, level, emit, .. } = arguments;
    let output = match (emit, arguments.output.as_deref()) {
        (Emit::Asm | Emit::Ir, path) => path.map_or(Output::Standard, Output::new),
        (Emit::Obj, path) => Output::for_object(path, input)?,
    };
    if arguments.time_passes && *emit != Emit::Obj {
        return Err(Failure::in_call("--time-passes is for --emit obj"));
    }
    let start = Instant::now();
    let mut module = input.read()?;
    let (reading, mut timings) = (start.elapsed(), None);
    let target = target(arguments, &module)?;
    let options = Options::new(target)
        .level(*level)
        .threads(arguments.jobs.map_or(0, usize::from))
        .nil_checks(arguments.nil_checks)
        .frame_pointers(arguments.frame_pointers)
        .debug_info(arguments.debug_info)
        .check_allocation(arguments.check_allocation);
    let options = arguments.regalloc.into_iter().fold(options, Options::register_allocator);
    let bytes = arguments.scrutiny.apply(|scrutiny| {
        let options = with_scrutiny(options, scrutiny.clone());
        match emit {
            Emit::Obj if arguments.time_passes => {
                let (object, compiling) =
                    compile_timed(&module, &options).map_err(|error| input.failure(error))?;
                timings = Some(compiling);
                Ok(object)
            }
            Emit::Obj => {
                planish_codegen::compile(&module, &options).map_err(|error| input.failure(error))
            }
            Emit::Asm => compile_to_assembly(&module, &options)
                .map(String::into_bytes)
                .map_err(|error| input.failure(error)),
            Emit::Ir => {
                let strip = (!arguments.debug_info).then_some(Pass::Strip);
                let passes: Vec<_> =
                    strip.into_iter().chain(pipeline(*level).iter().copied()).collect();
                text_after(&passes, tuning_for(&target), scrutiny, &mut module, input)
            }
        }
    })?;
    // The process is about to end, and freeing a large module would only delay that.
    std::mem::forget(module);
    output.write(&bytes)?;
    if let Some(compiling) = timings {
        let times = Times { level: *level, reading, compiling, elapsed: start.elapsed() };
        _ = io::stderr().write_all(times.to_string().as_bytes());
    }
    Ok(ExitCode::SUCCESS)
}

fn target(arguments: &Compile, module: &Module) -> Result<Target, Failure> {
    let target = match (arguments.target, &module.triple) {
        (Some(target), _) => target,
        (None, Some(triple)) => Target::parse(triple).map_err(|e| arguments.input.failure(e))?,
        (None, None) => Target::host().map_err(Failure::in_call)?,
    };
    arguments.cpu.as_ref().map_or(Ok(target), |cpu| target.with_cpu(cpu).map_err(Failure::in_call))
}

fn opt(arguments: &Opt) -> Result<ExitCode, Failure> {
    let mut module = arguments.input.read()?;
    let text = arguments.scrutiny.apply(|scrutiny| {
        text_after(&arguments.passes, Tuning::default(), scrutiny, &mut module, &arguments.input)
    })?;
    Output::new(&arguments.output).write(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn run(Run { input, interpret, fuel, arguments }: &Run) -> Result<ExitCode, Failure> {
    let module = input.read()?;
    let arguments = [input.path.as_os_str()].into_iter().chain(arguments.iter().map(AsRef::as_ref));
    let arguments: Vec<&[u8]> = arguments.map(|argument| argument.as_encoded_bytes()).collect();
    if !interpret {
        let options = Options::new(Target::host().map_err(Failure::in_call)?);
        #[cfg(target_os = "linux")]
        return Err(input.failure(native::run(&module, options, &arguments).unwrap_err()));
    }
    let (mut stdin, mut stdout, mut stderr) = (io::stdin().lock(), io::stdout(), io::stderr());
    let streams = Streams { input: &mut stdin, output: &mut stdout, error: &mut stderr };
    let status = Interpreter::new(&module, streams).and_then(|mut interpreter| {
        fuel.inspect(|&fuel| interpreter.set_fuel(fuel));
        interpreter.run_main(&arguments)
    });
    stdout.flush().map_err(|error| Failure::in_file("<stdout>", error))?;
    Ok(ExitCode::from(status.map_err(|fault| Failure::in_program(input.name(), &fault))? as u8))
}

/// Runs passes and verifies after each, so that a pass's fault is laid at its own door.
fn text_after(
    passes: &[Pass],
    tuning: Tuning,
    scrutiny: Scrutiny,
    module: &mut Module,
    input: &input::Input,
) -> Result<Vec<u8>, Failure> {
    let mut optimizer = Optimizer::new(tuning, Scrutiny { verifies_each: true, ..scrutiny });
    optimizer.run_on_module(passes, module).map_err(|error| input.failure(error))?;
    Ok(text::print(module).into_bytes())
}
