//! What must hold for any bytes. Each function is the body of the fuzz target of its name.
//!
//! The first few bytes choose options, and the rest are the program.

mod allocation;
mod inspection;
mod jit;
mod outcome;
mod reading;

pub use allocation::allocate;
pub use inspection::inspect;
pub use outcome::{Outcome, Trapped};
pub use reading::{binary, parsers, round_trip};

use crate::dice::Dice;
use crate::{Program, Threads};
use anyhow::{Context, Result, anyhow, ensure};
use object::{Object, ObjectSection, SectionKind};
use planish_codegen::{NilChecks, Options, RegisterAllocator, Target, with_checked_allocation};
use planish_ssa::passes::{OptLevel, Optimizer, Pass, pipeline};
use planish_ssa::verify::verify_module;
use planish_ssa::{Module, text};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

/// Every level of optimisation.
pub const LEVELS: [OptLevel; 3] = [OptLevel::O0, OptLevel::O1, OptLevel::O2];

/// Every machine and format, with the poorest and the richest processor where those differ.
static TARGETS: LazyLock<[Target; 10]> = LazyLock::new(|| {
    let target = |(triple, cpu)| Target::parse(triple).and_then(|target| target.with_cpu(cpu));
    [
        ("x86_64-linux-gnu", "x86-64"),
        ("x86_64-linux-gnu", "x86-64-v3"),
        ("aarch64-linux-gnu", "armv8-a"),
        ("powerpc64le-linux-gnu", "power8"),
        ("riscv64-linux-gnu", "rv64gc"),
        ("riscv64-linux-gnu", "rva22u64"),
        ("x86_64-apple-macosx", "x86-64-v2"),
        ("aarch64-apple-macosx", "armv8-a"),
        ("x86_64-w64-windows-gnu", "x86-64"),
        ("x86_64-pc-windows-msvc", "x86-64-v3"),
    ]
    .map(|names| target(names).expect("Planish supports it"))
});

const OPTION_BYTES: usize = 8;

/// Checks the program that the bytes stand for. A failure or a panic is reported with its text.
fn with_program(
    bytes: &[u8],
    threads: Threads,
    check: impl FnOnce(&Program, &Dice) -> Result<()>,
) -> Result<()> {
    let (options, rest) = bytes.split_at(bytes.len().min(OPTION_BYTES));
    let program = Program::generate(rest, "", threads);
    verify_module(&program.module).context("the generator has made an invalid module")?;
    let outcome = catch_unwind(AssertUnwindSafe(|| check(&program, &Dice::new(options))));
    let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("it panicked")));
    outcome.map_err(|error| anyhow!("{error:#}\n\n{}", text::print(&program.module)))
}

fn options(target: Target, dice: &Dice) -> Options {
    let options = Options::new(target)
        .threads(1)
        .nil_checks(dice.pick(&[NilChecks::Explicit, NilChecks::Faulting]))
        .frame_pointers(dice.one_in(4));
    let allocators =
        [None, None, Some(RegisterAllocator::Linear), Some(RegisterAllocator::Backtracking)];
    dice.pick(&allocators).into_iter().fold(options, Options::register_allocator)
}

/// At each level, the code that the JIT makes does what the interpreter does.
pub fn native(bytes: &[u8]) -> Result<()> {
    static HOSTS: LazyLock<[Target; 2]> = LazyLock::new(|| {
        let host = Target::host().expect("Planish supports the host");
        [host, host.with_cpu("native").expect("the host has a processor")]
    });
    with_program(bytes, Threads::Avoided, |program, dice| {
        let expected = Outcome::interpreted(program, &program.module)?;
        let options = options(dice.pick(&*HOSTS), dice);
        if !program.suits(&HOSTS[0].to_string()) {
            return Ok(());
        }
        LEVELS.into_iter().try_for_each(|level| {
            let options = options.clone().level(level);
            let found = jit::run(program, options.clone());
            found.and_then(|found| expected.require(&found)).with_context(|| format!("{options:?}"))
        })
    })
}

/// Each pass leaves a valid module that does what it did before: any few passes, and then those of
/// a level.
pub fn passes(bytes: &[u8]) -> Result<()> {
    with_program(bytes, Threads::Allowed, |program, dice| {
        let expected = Outcome::interpreted(program, &program.module)?;
        let (mut module, mut optimizer) = (program.module.clone(), Optimizer::default());
        // Passes in one stage share their analyses, and parts of `simplify` share a walk.
        let (level, stage_length) = (dice.pick(&[OptLevel::O2, OptLevel::O1]), 1 + dice.below(3));
        let first: Vec<Pass> = (0..dice.below(6)).map(|_| dice.pick(Pass::ALL)).collect();
        for stage in first.chunks(stage_length).chain(pipeline(level).chunks(1)) {
            run_verified(&mut optimizer, stage, &mut module)
                .and_then(|()| expected.require(&Outcome::interpreted(program, &module)?))
                .with_context(|| format!("{stage:?}, of {first:?} and then -{level:?}"))?;
        }
        Ok(())
    })
}

fn run_verified(optimizer: &mut Optimizer, passes: &[Pass], module: &mut Module) -> Result<()> {
    optimizer.run_on_module(passes, module)?;
    verify_module(module).with_context(|| format!("after {passes:?}"))
}

/// The module is valid after each pass of a level, and compiles for every machine and format with
/// its allocation checked. Debug information does not change the code.
pub fn compile(bytes: &[u8]) -> Result<()> {
    with_program(bytes, Threads::Allowed, |program @ Program { module, .. }, dice| {
        let level = dice.pick(&LEVELS);
        let (mut optimised, mut optimizer) = (module.clone(), Optimizer::default());
        for pass in pipeline(level).chunks(1) {
            run_verified(&mut optimizer, pass, &mut optimised)?;
        }
        let (has_sections, choices) = (dice.one_in(4), [(); 3].map(|()| dice.below(256) as u8));
        TARGETS.iter().filter(|target| program.suits(&target.to_string())).try_for_each(|&target| {
            let options =
                options(target, &Dice::new(&choices)).level(level).function_sections(has_sections);
            compile_both_ways(module, &options).with_context(|| format!("{options:?}"))
        })
    })
}

fn compile_both_ways(module: &Module, options: &Options) -> Result<()> {
    let plain = planish_codegen::compile(module, &with_checked_allocation(options.clone()))?;
    let debugged = planish_codegen::compile(module, &options.clone().debug_info(true))?;
    let code = code_of(&plain)?;
    ensure!(!code.is_empty(), "the object holds no code");
    ensure!(code == code_of(&debugged)?, "debug information has changed the code");
    Ok(())
}

fn code_of(object: &[u8]) -> Result<Vec<u8>> {
    let mut code = Vec::new();
    for section in object::File::parse(object)?.sections() {
        if section.kind() == SectionKind::Text {
            code.extend(section.data()?);
        }
    }
    Ok(code)
}
