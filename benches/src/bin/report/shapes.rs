//! How cost grows with the input: each [`Shape`] at full size against a tenth of it.
//!
//! Every sample is a process of its own, this program run again, so that its peak memory is its own and
//! an overflow of its stack is seen.

use crate::Plan;
use crate::rounds::median;
use crate::table::Table;
use anyhow::{Context, Result};
use planish::{Options, Target};
use planish_benches::{LEVELS, Shape};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};
use wait_timeout::ChildExt;

const STACK_BYTES: usize = 2 << 20;

#[derive(Clone, Copy)]
struct Sample {
    build_seconds: f64,
    compile_seconds: f64,
    peak_kilobytes: f64,
}

/// A sample at a tenth and one at full size from each round, or what stopped one.
type Outcome = Result<Vec<[Sample; 2]>, String>;

pub fn report(plan: &Plan) -> Result<Vec<Table>> {
    let (rounds, limit) = (plan.rounds, Duration::from_secs(plan.limit));
    let levels = || LEVELS.iter().map(|level| format!("-{level:?}"));
    let mut times = Table::new(
        "Time at full size as a multiple of that at a tenth, and in milliseconds",
        &["Shape"],
        ["Building".to_owned()].into_iter().chain(levels()),
    );
    let mut peaks = Table::new(
        "Peak memory at full size as a multiple of that at a tenth, and in MiB",
        &["Shape"],
        levels(),
    );
    for shape in plan.shapes() {
        let outcomes = (0..LEVELS.len()).map(|level| measure(shape, level, rounds, limit));
        let outcomes = outcomes.collect::<Result<Vec<_>>>()?;
        let building = growth(&outcomes[0], |sample| 1e3 * sample.build_seconds);
        let compiling = outcomes.iter().map(|it| growth(it, |sample| 1e3 * sample.compile_seconds));
        times.add_row([shape.name], [building].into_iter().chain(compiling));
        let memory = outcomes.iter().map(|it| growth(it, |sample| sample.peak_kilobytes / 1024.0));
        peaks.add_row([shape.name], memory);
    }
    Ok(vec![times, peaks])
}

fn growth(outcome: &Outcome, figure: fn(&Sample) -> f64) -> String {
    let describe = |rounds: &Vec<[Sample; 2]>| {
        let [tenth, full] = [0, 1].map(|size| median(rounds.iter().map(|it| figure(&it[size]))));
        format!("{:.1} ({full:.0})", full / tenth)
    };
    outcome.as_ref().map_or_else(String::clone, describe)
}

fn measure(shape: Shape, level: usize, rounds: u32, limit: Duration) -> Result<Outcome> {
    let mut samples = Vec::new();
    for _ in 0..rounds {
        let tenth = match sample_apart(shape, shape.full_size / 10, level, limit)? {
            Ok(sample) => sample,
            Err(failure) => return Ok(Err(format!("{failure} at a tenth"))),
        };
        match sample_apart(shape, shape.full_size, level, limit)? {
            Ok(full) => samples.push([tenth, full]),
            Err(failure) => return Ok(Err(failure)),
        }
    }
    Ok(Ok(samples))
}

fn sample_apart(
    shape: Shape,
    size: usize,
    level: usize,
    limit: Duration,
) -> Result<Result<Sample, String>> {
    let complaints = tempfile::NamedTempFile::new()?;
    let mut child = Command::new(env::current_exe()?)
        .args(["--shape", shape.name, "--sample", &size.to_string(), &level.to_string()])
        .stdout(Stdio::piped())
        .stderr(complaints.reopen()?)
        .spawn()?;
    let Some(status) = child.wait_timeout(limit)? else {
        child.kill()?;
        child.wait()?;
        return Ok(Err(format!("over {} s", limit.as_secs())));
    };
    if !status.success() {
        let complaints = io::read_to_string(complaints)?;
        eprintln!("{} of size {size} at -O{level} ended with {status}\n{complaints}", shape.name);
        let has_overflowed = complaints.contains("overflowed its stack");
        return Ok(Err(if has_overflowed { "stack overflow" } else { "failed" }.into()));
    }
    let output = io::read_to_string(child.stdout.context("the output is piped")?)?;
    let figures: Vec<f64> = output.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    let &[build_seconds, compile_seconds, peak_kilobytes] =
        figures.as_array().context("a sample is three figures")?;
    Ok(Ok(Sample { build_seconds, compile_seconds, peak_kilobytes }))
}

/// Builds and compiles on a small stack, and prints the figures of a [`Sample`].
pub fn sample_here(shape: Shape, size: usize, level: usize) -> Result<()> {
    let level = *LEVELS.get(level).context("no such level")?;
    let options = Options::new(Target::host()?).level(level).threads(1);
    let work = move || -> Result<_> {
        let start = Instant::now();
        let module = shape.build(size)?;
        let built = Instant::now();
        planish::compile(&module, &options)?;
        Ok([built - start, built.elapsed()].map(|time| time.as_secs_f64()))
    };
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(work)?;
    let [build, compile] = worker.join().ok().context("the compiler panicked")??;
    println!("{build} {compile} {}", peak_kilobytes()?);
    Ok(())
}

/// The greatest resident size that this process has had.
fn peak_kilobytes() -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let figure = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(figure.context("the kernel gives no peak resident size")?.trim().parse()?)
}

/// Writes `NAME-full.pir` and `NAME-tenth.pir` for each shape.
pub fn export(shapes: &[Shape], directory: &Path) -> Result<()> {
    fs::create_dir_all(directory)?;
    for shape in shapes {
        for (suffix, size) in [("tenth", shape.full_size / 10), ("full", shape.full_size)] {
            let text = planish::text::print(&shape.build(size)?);
            fs::write(directory.join(format!("{}-{suffix}.pir", shape.name)), text)?;
        }
    }
    Ok(())
}
