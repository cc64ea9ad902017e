//! A compiler for Tarn, a small safe systems language. `docs/embedding.md` walks through it.

mod compiler;

use planish::{OptLevel, Options, Target};
use std::process::ExitCode;
use std::{env, fs};

const USAGE: &str =
    "usage: tarn [-O0] [--target TRIPLE] PROGRAM.tarn OUTPUT.o|OUTPUT.pir|OUTPUT.pirb";

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}

fn run() -> compiler::Result<()> {
    let (mut level, mut target, mut paths) = (OptLevel::O2, Target::host(), Vec::new());
    let mut arguments = env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match &*argument {
            "-O0" => level = OptLevel::O0,
            "--target" => target = Target::parse(&arguments.next().ok_or(USAGE)?),
            _ => paths.push(argument),
        }
    }
    let [input, output] = &paths[..] else { return Err(USAGE.into()) };

    let source = fs::read_to_string(input).map_err(|error| format!("{input}: {error}"))?;
    let module = compiler::translate(input, &source)?;
    let bytes = match output.rsplit('.').next() {
        Some("pir") => planish::text::print(&module).into_bytes(),
        Some("pirb") => planish::binary::write(&module)?,
        _ => planish::compile(&module, &Options::new(target?).level(level).debug_info(true))?,
    };
    Ok(fs::write(output, bytes).map_err(|error| format!("{output}: {error}"))?)
}
