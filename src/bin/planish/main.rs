//! The `planish` command, which `docs/command.md` describes.

mod arguments;
mod cc;
mod compile;
mod cover;
mod failure;
mod input;
#[cfg(target_os = "linux")]
mod native;
mod opt;
mod output;
mod reduce;
mod reports;
mod run;
mod scrutiny;
mod terminal;
mod times;

use arguments::{Arguments, Command};
use cc::Language;
use clap::Parser;
use failure::Failure;
use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Cc(line) => cc::cc(Language::C, line.words),
        Command::Cxx(line) => cc::cc(Language::Cxx, line.words),
        Command::Compile(arguments) => compile::compile(&arguments),
        Command::Cover(arguments) => cover::cover(&arguments),
        Command::Opt(arguments) => opt::opt(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Reduce(arguments) => reduce::reduce(&arguments),
    };
    outcome.unwrap_or_else(Failure::report)
}
