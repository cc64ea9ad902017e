//! The command line. These comments are its help.

use crate::input::Input;
use crate::reports::ReportOptions;
use crate::scrutiny::ScrutinyOptions;
use crate::terminal::HELP;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use planish::{NilChecks, OptLevel, RegisterAllocator, Target};
use planish_ssa::coverage::{FILE_VARIABLE, USUAL_FILE};
use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;

/// An SSA backend: compiles Planish IR (.pir, .pirb) and LLVM IR (.ll) to object files.
#[derive(Parser)]
#[command(name = "planish", version, styles = HELP)]
#[command(after_help = examples(&[
    "planish compile hello.pir -o hello.o && cc hello.o -o hello",
    "planish run hello.pir",
    "planish help compile",
]))]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile a module to an object file
    #[command(after_help = examples(&[
        "planish compile hello.pir -o hello.o",
        "planish compile hello.pir -O1 --target aarch64-linux-gnu --emit asm",
        "planish compile hello.pir --remarks --stats",
        "planish compile hello.pir --only-function main --html main.html",
    ]))]
    Compile(Compile),
    /// Verify a module, run passes on it, and write its IR
    #[command(after_help = examples(&[
        "planish opt hello.pir --passes promote,simplify,dce",
        "planish opt hello.pir --passes O2 --print-after all --only-function main",
        "planish opt hello.pir -o hello.pirb",
        "planish opt --list-passes",
    ]))]
    Opt(Opt),
    /// Compile a module into memory, and run its `main`
    #[command(after_help = examples(&["planish run hello.pir -- one two", "planish run hello.pir --interpret"]))]
    Run(Run),
    /// Turn the counts of programs that were compiled with --cover into lcov's format
    #[command(after_help = examples(&[
        "planish compile hello.pir --cover && cc hello.o -o hello && ./hello",
        "planish cover -o hello.info && genhtml hello.info -o coverage",
    ]))]
    Cover(Cover),
    /// Shrink a module for as long as a command keeps failing on it
    #[command(after_help = examples(&[
        "planish reduce hello.pir --message fuel -- planish run --interpret --fuel 100",
    ]))]
    Reduce(Reduce),
    /// Act as a C compiler, with clang as the front end
    #[command(after_help = examples(&["planish cc -O2 hello.c -o hello"]))]
    Cc(CompilerLine),
    /// Act as a C++ compiler, with clang as the front end
    #[command(name = "c++", after_help = examples(&["planish c++ -O2 -c hello.cpp"]))]
    Cxx(CompilerLine),
}

#[derive(Args)]
#[command(disable_help_flag = true)]
pub struct CompilerLine {
    /// What clang would be given. With -fllvm-passes, LLVM's optimiser runs before Planish's
    #[arg(value_name = "ARGS", trailing_var_arg = true, allow_hyphen_values = true)]
    pub words: Vec<OsString>,
}

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Compile {
    #[command(flatten)]
    pub input: Input,
    /// The file to write, or - for standard output [default: IN's name with .o or .pirb; - for text]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// How hard to work on the code
    #[arg(short = 'O', default_value = "2", value_parser = one_of(LEVELS))]
    pub level: OptLevel,
    /// The passes to run in place of the level's, separated by commas [see: opt --list-passes]
    #[arg(long, value_name = "LIST")]
    pub passes: Option<Vec<String>>,
    /// The machine to compile for [default: the input's triple, or else this machine]
    #[arg(long, value_name = "TRIPLE", value_parser = Target::parse)]
    pub target: Option<Target>,
    /// The oldest processor that the code must run on, or `native`
    #[arg(long, value_name = "NAME")]
    pub cpu: Option<String>,
    /// Tell debuggers of the source that the input describes, which never changes the code
    #[arg(short = 'g')]
    pub debug_info: bool,
    /// Count how often each line runs, and append that to $PLANISH_COUNTS or planish.counts at exit
    #[arg(long)]
    pub cover: bool,
    /// Keep a frame pointer in every function, and a frame for every call that is not inlined
    #[arg(long)]
    pub frame_pointers: bool,
    /// How many threads to use, which never changes the output [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,
    /// What to write
    #[arg(long, value_name = "FORM", default_value = "obj")]
    pub emit: Emit,
    /// Whether a nil check compares and branches, or lets the access after it fault
    #[arg(long, value_name = "MODE", default_value = "explicit", value_parser = one_of(NIL_CHECKS))]
    pub nil_checks: NilChecks,
    /// The register allocator [default: backtracking at -O2, and otherwise linear]
    #[arg(long, value_name = "NAME", value_parser = one_of(ALLOCATORS))]
    pub regalloc: Option<RegisterAllocator>,
    #[command(flatten)]
    pub reports: ReportOptions,
    /// Write a page about one function: its source, its IR after each pass, and its code
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Print the time of each stage and pass
    #[arg(long)]
    pub time_passes: bool,
    #[command(flatten)]
    pub scrutiny: ScrutinyOptions,
    /// Check each register allocation symbolically, which is slow
    #[arg(long)]
    pub check_allocation: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Emit {
    /// An object file
    Obj,
    /// Text for the GNU assembler
    Asm,
    /// The IR after the passes, in the text form
    Ir,
    /// The same in the binary form
    Bin,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Form {
    /// The text form
    Ir,
    /// The binary form
    Bin,
}

const LEVELS: &[(&str, OptLevel)] =
    &[("0", OptLevel::O0), ("1", OptLevel::O1), ("2", OptLevel::O2)];
const ALLOCATORS: &[(&str, RegisterAllocator)] =
    &[("linear", RegisterAllocator::Linear), ("backtracking", RegisterAllocator::Backtracking)];
const NIL_CHECKS: &[(&str, NilChecks)] =
    &[("explicit", NilChecks::Explicit), ("faulting", NilChecks::Faulting)];

#[derive(Args)]
pub struct Opt {
    #[command(flatten)]
    pub input: Option<Input>,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    pub output: PathBuf,
    /// What to write [default: bin if OUT ends in .pirb, and otherwise ir]
    #[arg(long, value_name = "FORM")]
    pub emit: Option<Form>,
    /// The passes to run, in order and separated by commas. O0, O1 and O2 stand for a level's
    #[arg(long, value_name = "LIST")]
    pub passes: Vec<String>,
    /// List the passes, and those of each level
    #[arg(long, exclusive = true)]
    pub list_passes: bool,
    #[command(flatten)]
    pub reports: ReportOptions,
    #[command(flatten)]
    pub scrutiny: ScrutinyOptions,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub input: Input,
    /// Use the interpreter, which reports undefined behaviour
    #[arg(long)]
    pub interpret: bool,
    /// Stop the interpreter after this many instructions
    #[arg(long, value_name = "N", requires = "interpret")]
    pub fuel: Option<u64>,
    /// Count how often each line runs, as `compile --cover` does
    #[arg(long, conflicts_with = "interpret")]
    pub cover: bool,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<OsString>,
}

#[derive(Args)]
pub struct Cover {
    /// The files that the programs have written, which are added up
    #[arg(value_name = "COUNTS", env = FILE_VARIABLE, default_value = USUAL_FILE)]
    pub counts: Vec<PathBuf>,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    pub output: PathBuf,
}

#[derive(Args)]
pub struct Reduce {
    #[command(flatten)]
    pub input: Input,
    /// The file that gets the smallest module so far, or - for standard output at the end
    #[arg(short, long, value_name = "OUT", default_value = "reduced.pir")]
    pub output: PathBuf,
    /// Count a failure only if the command prints this
    #[arg(long, value_name = "TEXT")]
    pub message: Option<String>,
    /// How long the command may take before it counts as stuck [default: ten times its first run, and a second]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<NonZero<u32>>,
    /// The command. It gets a .pir file in place of each {}, or else as its last argument
    #[arg(last = true, required = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
}

fn examples(lines: &[&str]) -> String {
    let style = HELP.get_header();
    format!("{style}Examples:{style:#}\n  {}", lines.join("\n  "))
}

fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(|word| {
        choices
            .iter()
            .find(|choice| choice.0 == word)
            .map(|choice| choice.1)
            .ok_or("no such choice")
    })
}
