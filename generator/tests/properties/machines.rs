//! Links generated programs into one executable, runs that on a machine, and compares each with the
//! interpreter. Unlike the JIT, this goes through object files and has thread-local data.

use anyhow::{Context, Result, anyhow, ensure};
use planish_codegen::{NilChecks, Options, Target};
use planish_corpus::Machine;
use planish_generator::properties::{LEVELS, Outcome, Trapped};
use planish_generator::{Program, Threads, bytes_of_seed};
use planish_ssa::text;
use std::fs;
use std::ops::Range;
use std::path::Path;

const PROGRAMS_PER_EXECUTABLE: usize = 300;

pub fn run(machine: Machine, seeds: Range<u64>) -> Result<()> {
    Vec::from_iter(seeds)
        .chunks(PROGRAMS_PER_EXECUTABLE)
        .try_for_each(|seeds| run_batch(machine, seeds))
}

fn options_of(machine: Machine, seed: u64) -> Result<Options> {
    let choose = |place: u64, count: u64| (seed / place % count) as usize;
    let (target, cpu) = (
        Target::parse(machine.triple)?,
        if machine.is_host() { Some("native") } else { machine.richest_cpu },
    );
    let target = [None, cpu][choose(1, 2)].map_or(Ok(target), |cpu| target.with_cpu(cpu))?;
    Ok(Options::new(target)
        .threads(1)
        .level(LEVELS[choose(2, 3)])
        .nil_checks([NilChecks::Explicit, NilChecks::Faulting][choose(6, 2)])
        .frame_pointers(choose(12, 4) == 0))
}

fn run_batch(machine: Machine, seeds: &[u64]) -> Result<()> {
    let generate =
        |seed| Program::generate(&bytes_of_seed(seed), &format!("p{seed}_"), Threads::Allowed);
    let programs = seeds.iter().map(|&seed| (seed, generate(seed)));
    let (seeds, programs): (Vec<u64>, Vec<Program>) =
        programs.filter(|(_, program)| program.suits(machine.triple)).unzip();
    let explain = |index: usize, error: anyhow::Error| {
        let options = options_of(machine, seeds[index]).ok();
        anyhow!("{options:?}: {error:#}\n\n{}", text::print(&programs[index].module))
    };

    let directory = tempfile::tempdir()?;
    let driver = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/properties/driver.c");
    let mut objects = vec![machine.object_of(&driver)?];
    let mut add = |module, options: Options| {
        let path = objects.push_mut(directory.path().join(format!("{}.o", objects.len())));
        anyhow::Ok(fs::write(path, planish_codegen::compile(module, &options)?)?)
    };
    let mut table = String::from("data @programs [align 8] =");
    let mut imports = String::new();
    for (index, program) in programs.iter().enumerate() {
        add(&program.module, options_of(machine, seeds[index])?)
            .map_err(|error| explain(index, error))?;
        for symbol in [program.entry].into_iter().chain(program.observed) {
            table += &format!(" @{},", program.module[symbol].name());
            imports += &format!("import @{}\n", program.module[symbol].name());
        }
    }
    let source = format!("{imports}{table} zeros 32");
    let table = text::parse(&source).map_err(|error| error.locate("the table", &source))?;
    add(&table, options_of(machine, 0)?)?;

    let printed = machine.link_and_run(&objects)?;
    ensure!(printed.lines().count() == programs.len(), "the driver stopped early");
    programs.iter().zip(printed.lines()).enumerate().try_for_each(|(index, (program, line))| {
        let compare =
            || Outcome::interpreted(program, &program.module)?.require(&outcome_of(line)?);
        compare().map_err(|error| explain(index, error))
    })
}

/// Reads a line that `driver.c` has printed.
fn outcome_of(line: &str) -> Result<Outcome> {
    let (digits, end) = line.split_once('\t').context("the line is cut short")?;
    let byte = |index| u8::from_str_radix(&digits[index..index + 2], 16);
    let memory = (0..digits.len()).step_by(2).map(byte).collect::<Result<_, _>>()?;
    let trap = match Vec::from_iter(end.split('\t'))[..] {
        ["returned"] => None,
        [code, file, line, column] => Some(Trapped {
            code: code.parse()?,
            file: file.into(),
            line: line.parse()?,
            column: column.parse()?,
        }),
        _ => return Err(anyhow!("it {end}")),
    };
    Ok(Outcome { trap, memory })
}
