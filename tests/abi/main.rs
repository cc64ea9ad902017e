//! Checks the calling conventions with thousands of signatures a machine.
//!
//! Each is called from the system compiler's code to ours, the other way, and between our own
//! functions in the fast convention, with a plain call and a tail call. Every byte of every scalar
//! must arrive. The system's compiler is GCC, or clang for macOS.
//! `PLANISH_SEED=n` draws other signatures, and moves them between the levels.

mod c_side;
mod generate;
mod planish_side;
mod shapes;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use generate::Signature;
use libtest_mimic::Arguments;
use planish::{OptLevel, Options, Target};
use planish_corpus::{Machine, System, output_of, test_needing};
use planish_side::ROUTES;
use planish_ssa::text;
use shapes::Shape;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/abi");
const LEVELS: [OptLevel; 2] = [OptLevel::O0, OptLevel::O2];
const MOST_FAULTS_SHOWN: usize = 25;

fn main() -> Result<ExitCode> {
    let seed = std::env::var("PLANISH_SEED").map_or(Ok(0), |seed| seed.parse())?;
    let mut trials = Vec::new();
    for &machine in Machine::ALL.iter().chain(Machine::OTHERS) {
        let mut signatures = generate::signatures(machine, seed);
        Rng::with_seed(seed).shuffle(&mut signatures);
        for (batch, level) in signatures.chunks(signatures.len().div_ceil(2)).zip(LEVELS) {
            let (name, batch) =
                (|test| format!("{}::{test}::{level:?}", machine.name), batch.to_vec());
            let calls = move || test_calls(machine, level, &batch, seed);
            trials.push(test_needing(name("signatures"), machine.tools(), calls));
            // The unwinder of Linux cannot read the compact tables that clang writes for macOS.
            if machine.system != System::MacOs {
                let unwinding = move || test_unwinding(machine, level);
                trials.push(test_needing(name("unwinding"), machine.tools(), unwinding));
            }
            let depth = move || test_tail_call_depth(machine, level);
            trials.push(test_needing(name("tail_call_depth"), machine.tools(), depth));
        }
        let coverage = move || test_coverage(machine, &signatures);
        trials.push(test_needing(format!("{}::coverage", machine.name), [], coverage));
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn test_coverage(machine: Machine, signatures: &[Signature]) -> Result<()> {
    let distinct: HashSet<_> = signatures.iter().map(Signature::to_string).collect();
    ensure!(distinct.len() >= 2000, "there are only {} signatures", distinct.len());
    let shapes = Shape::all_on(machine);
    let pairs: HashSet<_> = signatures.iter().flat_map(|s| s.named_params().windows(2)).collect();
    ensure!(pairs.len() == shapes.len().pow(2), "only {} pairs are covered", pairs.len());

    let (ints, floats) = generate::registers(machine);
    for shape in shapes {
        let name = shape.param_text();
        ensure!(signatures.iter().any(|s| s.result == Some(shape)), "{name} is never a result");
        let is_unnamed = |s: &Signature| s.params[s.named_params().len()..].contains(&shape);
        let is_ever_unnamed = signatures.iter().any(is_unnamed);
        ensure!(is_ever_unnamed == shape.may_be_unnamed(machine), "{name} as an unnamed argument");
        let last_floats = (floats - 1..=floats + 1).filter(|_| shape.has_float());
        let fillers = (0..=ints + 1).map(|n| ("i64", n)).chain(last_floats.map(|n| ("f64", n)));
        for (filler, count) in fillers {
            let start = [vec![Shape::named(filler); count], vec![shape]].concat();
            let is_covered = signatures.iter().any(|s| s.named_params().starts_with(&start));
            ensure!(is_covered, "{name} never follows {count} of {filler}");
        }
    }
    Ok(())
}

fn test_calls(machine: Machine, level: OptLevel, batch: &[Signature], seed: u64) -> Result<()> {
    let directory = tempfile::tempdir()?;
    let [c_source, c_object] = ["c.c", "c.o"].map(|name| directory.path().join(name));
    let ours = planish_side::source(batch, &mut Rng::with_seed(seed));
    let ours = compile(&ours, machine, level, directory.path())?;
    fs::write(&c_source, c_side::source(batch))?;
    let mut cc = machine.compiler();
    output_of(
        cc.args(["-O0", "-pipe", "-fno-asynchronous-unwind-tables", "-I", HERE, "-c", "-o"])
            .args([&c_object, &c_source]),
    )?;
    let driver = machine.object_of(&Path::new(HERE).join("driver.c"))?;

    let printed = machine.link_and_run(&[driver, c_object, ours])?;
    let mut faults: Vec<_> = printed.lines().collect();
    let calls: usize = faults.pop().context("the driver prints nothing")?.parse()?;
    let routes = |signature| ROUTES.iter().filter(|route| route.suits(signature)).count();
    ensure!(calls == batch.iter().map(routes).sum::<usize>(), "only {calls} calls were made");
    let mut faults = faults.iter().map(|line| explain(line, batch)).collect::<Result<Vec<_>>>()?;
    faults.sort_by_key(String::len);
    let shortest = faults[..faults.len().min(MOST_FAULTS_SHOWN)].join("\n");
    ensure!(faults.is_empty(), "{} calls fail (slot 0 is the result):\n{shortest}", faults.len());
    Ok(())
}

fn explain(line: &str, batch: &[Signature]) -> Result<String> {
    let mut fields = line.splitn(3, ' ');
    let mut next = || fields.next().with_context(|| format!("the driver prints {line}"));
    let (signature, route) =
        (&batch[next()?.parse::<usize>()?], &ROUTES[next()?.parse::<usize>()?]);
    Ok(format!("{signature}: in {}, {}", route.description, next()?))
}

/// The unwinder passes through frames that pop their arguments, or that a tail call has replaced.
fn test_unwinding(machine: Machine, level: OptLevel) -> Result<()> {
    let directory = tempfile::tempdir()?;
    let ours = compile(include_str!("unwinding.pir"), machine, level, directory.path())?;
    let theirs = machine.object_of(&Path::new(HERE).join("unwinding.c"))?;
    let printed = machine.link_and_run(&[theirs, ours])?;
    let expected = "shrunk grown popping outermost main\ncleanup: 1 2 3 4 5 6\n";
    ensure!(printed == expected, "the program prints\n{printed}");
    Ok(())
}

/// Ten million tail calls, which would overflow the stack if each kept as much as a byte. Together
/// they must pop exactly what the first was given.
fn test_tail_call_depth(machine: Machine, level: OptLevel) -> Result<()> {
    let source = include_str!("../filetests/run/tail_calls.pir").to_owned()
        + r#"import @printf(ptr, ...) -> i32
             data @format [private] = "%ld %ld\0"
             function @main() -> i32 {
                 slot blank [size 136, align 8]
                 mem_fill blank, 0, 136
                 words = load.few blank
                 before = stack_save
                 sum = call @some(words, 3333334)
                 after = stack_save
                 is_same = eq before, after
                 is_balanced = zext.i64 is_same
                 call @printf(@format, sum, is_balanced)
                 return 0
             }"#;
    let directory = tempfile::tempdir()?;
    let printed = machine.link_and_run(&[compile(&source, machine, level, directory.path())?])?;
    // The first round starts after the function that adds its 1.
    ensure!(printed == format!("{} 1", 43 * 3_333_334 - 1), "the program prints {printed}");
    Ok(())
}

fn compile(source: &str, machine: Machine, level: OptLevel, directory: &Path) -> Result<PathBuf> {
    let module = text::parse(source).map_err(|error| error.locate("the module", source))?;
    let options = Options::new(Target::parse(machine.triple)?).level(level).threads(1);
    let object = directory.join("planish.o");
    fs::write(
        &object,
        planish_codegen::compile(&module, &planish_codegen::with_checked_allocation(options))?,
    )?;
    Ok(object)
}
