//! `planish opt`: runs passes, and stores the IR.

use crate::arguments::{Form, Opt};
use crate::failure::Failure;
use crate::input::Input;
use crate::output::Output;
use crate::terminal;
use planish_ssa::passes::{OptLevel, Optimizer, Pass, Scrutiny, Tuning, parse_pipeline, pipeline};
use planish_ssa::{Module, binary, text};
use std::process::ExitCode;

pub fn opt(arguments: &Opt) -> Result<ExitCode, Failure> {
    match &arguments.input {
        Some(input) => run_passes(arguments, input)?,
        None => Output::Standard.write(list_of_passes().as_bytes())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn run_passes(arguments: &Opt, input: &Input) -> Result<(), Failure> {
    let Opt { output: path, reports, scrutiny, .. } = arguments;
    let passes = parse_pipeline(&arguments.passes.join(",")).map_err(Failure::in_call)?;
    let by_name = if path.extension() == Some("pirb".as_ref()) { Form::Bin } else { Form::Ir };
    let form = arguments.emit.unwrap_or(by_name);
    let output = match form {
        Form::Ir => Output::new(path),
        Form::Bin => Output::new(path).unless_terminal()?,
    };
    let source = input.load()?;
    let mut module = source.module_for(false)?;
    let function = reports.function(&module)?.map(String::from);

    let run = |module: &mut Module, gate, observer| {
        let scrutiny = Scrutiny { gate, verifies_each: true, observer };
        let outcome = Optimizer::new(Tuning::default(), scrutiny).run_on_module(&passes, module);
        outcome.map_err(|error| input.failure(error))
    };
    if let Some(reporter) = reports.reporter(&passes, function.as_deref())? {
        let mut copy = source.positioned(&module, reports.needs_positions())?;
        run(&mut copy, scrutiny.gate(), Some(reporter.clone()))?;
        reporter.finish();
    }
    scrutiny.apply(|gate| run(&mut module, gate, None))?;
    output.write(&stored(module, form, function.as_deref()))
}

/// A module, or one function of it, in one of the forms that can be read back.
pub fn stored(mut module: Module, form: Form, only: Option<&str>) -> Vec<u8> {
    if let Some(function) = only.and_then(|name| module.find(name)) {
        if module[function].function().is_none() {
            let name = module[function].name();
            terminal::note(format_args!(
                "{name:?} is gone: it was unused, or inlined at each call"
            ));
        }
        planish_ssa::passes::isolate(&mut module, function);
    }
    match form {
        Form::Ir => text::print(&module).into_bytes(),
        Form::Bin => binary::write(&module),
    }
}

fn list_of_passes() -> String {
    let passes = Pass::ALL.iter().map(|pass| format!("{:15}{}\n", pass.name(), pass.doc()));
    let levels = [OptLevel::O0, OptLevel::O1, OptLevel::O2].map(|level| {
        let names: Vec<_> = pipeline(level).iter().map(|pass| pass.name()).collect();
        format!("{:15}{}\n", format!("{level:?}"), names.join(","))
    });
    passes.chain(["\n".into()]).chain(levels).collect()
}
