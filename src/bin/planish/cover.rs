//! `planish cover`: turns the counts that programs have written into lcov's format.

use crate::arguments::Cover;
use crate::failure::Failure;
use crate::input::Input;
use crate::output::Output;
use planish_ssa::coverage::Report;
use std::process::ExitCode;

pub fn cover(Cover { counts, output }: &Cover) -> Result<ExitCode, Failure> {
    let mut report = Report::default();
    for input in counts.iter().map(|path| Input::at(path)) {
        Output::apart_from(output, &input)?;
        report.add(&input.bytes()?).map_err(|cause| input.failure(cause))?;
    }
    Output::new(output).write(report.to_string().as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
