//! Runs the body of each fuzz target on inputs that seeds give, and generated programs on every machine.
//!
//! `PLANISH_SEED=n` draws other inputs, `PLANISH_SCALE=n` draws n times as many, and
//! `PLANISH_LENGTH=n` cuts each to n bytes. `PLANISH_INPUT=file` runs only that input, such
//! as one that the fuzzer has saved.

mod machines;
mod reach;
mod texts;

use anyhow::{Context, Result, anyhow};
use libtest_mimic::Arguments;
use planish_corpus::{Machine, test_needing};
use planish_generator::{bytes_of_seed, properties};
use std::panic::catch_unwind;
use std::process::ExitCode;
use std::{env, fs};

type Property = fn(&[u8]) -> Result<()>;
type Inputs = fn(u64) -> Vec<u8>;

/// Each target, where its inputs come from, and how many it is given.
const TARGETS: [(&str, Property, Inputs, u64); 8] = [
    ("native", properties::native, bytes_of_seed, 4000),
    ("passes", properties::passes, bytes_of_seed, 4000),
    ("compile", properties::compile, bytes_of_seed, 250),
    ("allocate", properties::allocate, long_input, 10_000),
    ("round_trip", properties::round_trip, bytes_of_seed, 1000),
    ("parsers", properties::parsers, texts::damaged_case, 50_000),
    ("binary", properties::binary, texts::damaged_payload, 50_000),
    ("inspect", properties::inspect, bytes_of_seed, 1000),
];
const PROGRAMS_PER_MACHINE: u64 = 1500;

/// An instruction of the allocator's input takes many choices.
fn long_input(seed: u64) -> Vec<u8> {
    (0..4).flat_map(|part| bytes_of_seed(seed ^ part << 28)).collect()
}

fn main() -> Result<ExitCode> {
    let number = |name, default| env::var(name).map_or(Ok(default), |text| text.parse::<u64>());
    let (seed, scale) = (number("PLANISH_SEED", 0)?, number("PLANISH_SCALE", 1)?);
    let length = number("PLANISH_LENGTH", u64::MAX)? as usize;
    // Each test has seeds of its own.
    let mut starts = (seed << 40..).step_by(1 << 32);
    let mut seeds = |count: u64| starts.next().map_or(0..0, |start| start..start + count * scale);

    let mut trials = vec![
        test_needing("reach::every_op_at_every_type", [], reach::every_op_at_every_type),
        test_needing("reach::every_feature", [], reach::every_feature),
    ];
    for (name, property, inputs, count) in TARGETS {
        let seeds = seeds(count);
        trials.push(test_needing(name, [], move || match env::var_os("PLANISH_INPUT") {
            Some(path) => property(&fs::read(path)?),
            None => check_each(name, property, seeds.map(inputs), length),
        }));
    }
    for &machine in Machine::ALL {
        let seeds = seeds(PROGRAMS_PER_MACHINE);
        let name = format!("machines::{}", machine.name);
        trials.push(test_needing(name, machine.tools(), move || machines::run(machine, seeds)));
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

/// Saves the first input that fails, for `PLANISH_INPUT` and `cargo fuzz tmin`.
fn check_each(
    name: &str,
    property: Property,
    inputs: impl Iterator<Item = Vec<u8>>,
    length: usize,
) -> Result<()> {
    for mut input in inputs {
        input.truncate(length);
        if let Err(error) =
            catch_unwind(|| property(&input)).unwrap_or_else(|_| Err(anyhow!("it panicked")))
        {
            let path = format!("{}/{name}.input", env!("CARGO_TARGET_TMPDIR"));
            fs::write(&path, input)?;
            return Err(error).context(format!("on {path}"));
        }
    }
    Ok(())
}
