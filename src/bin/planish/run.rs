//! `planish run`: runs a module's `main`, from memory or in the interpreter.

use crate::arguments::Run;
use crate::failure::Failure;
use planish::{Options, Target};
use planish_ssa::interpret::{Interpreter, Streams};
use std::io::{self, Write};
use std::process::ExitCode;

pub fn run(Run { input, interpret, fuel, cover, arguments }: &Run) -> Result<ExitCode, Failure> {
    let module = input.load()?.module_for(*cover)?;
    let arguments = [input.path.as_os_str()].into_iter().chain(arguments.iter().map(AsRef::as_ref));
    let arguments: Vec<&[u8]> = arguments.map(|argument| argument.as_encoded_bytes()).collect();
    if !interpret {
        let options = Options::new(Target::host().map_err(Failure::in_call)?).coverage(*cover);
        #[cfg(target_os = "linux")]
        return Err(input.failure(crate::native::run(&module, options, &arguments).unwrap_err()));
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
