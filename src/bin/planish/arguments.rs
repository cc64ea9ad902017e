//! The command line. These comments are its help.

use crate::input::Input;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use planish_ssa::passes::Pass;
use std::ffi::OsString;
use std::path::PathBuf;

/// An SSA backend: compiles Planish IR (.pir) and LLVM IR (.ll) to object files.
#[derive(Parser)]
#[command(name = "planish", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Verify a module, run passes on it, and print its IR
    Opt(Opt),
    /// Run a module's `main`
    Run(Run),
}

#[derive(Args)]
pub struct Opt {
    #[command(flatten)]
    pub input: Input,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    pub output: PathBuf,
    /// The passes to run, in order and separated by commas
    #[arg(long, value_delimiter = ',', value_parser = pass())]
    pub passes: Vec<Pass>,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub input: Input,
    /// Use the interpreter, which reports undefined behaviour
    #[arg(long, required = true)]
    pub interpret: bool,
    /// Stop after this many instructions
    #[arg(long, value_name = "N")]
    pub fuel: Option<u64>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<OsString>,
}

fn pass() -> impl TypedValueParser<Value = Pass> {
    let names = Pass::ALL.iter().map(|pass| PossibleValue::new(pass.name()).help(pass.doc()));
    PossibleValuesParser::new(names).try_map(|name| Pass::from_name(&name).ok_or("no such pass"))
}
