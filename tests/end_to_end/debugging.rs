//! What gdb shows of C that clang has described and Planish has compiled.
//!
//! Each program calls `checkpoint` now and then. The truth there is what gdb shows of clang's own
//! unoptimised build, for each variable that has been declared and given a value.

use crate::build::{Setting, c_file, exhaustive_unless, single};
use crate::gdb::{self, Frame, OPTIMISED_OUT};
use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use planish_corpus::{Form, FrontEnd, Machine, Program, Sources, Tool, output_of, test_needing};
use std::path::{Path, PathBuf};

/// Each build, with the percentage of the variables that it must show whole.
const BUILDS: [(Form, u8, usize); 3] =
    [(Form::Raw, 0, 100), (Form::Raw, 2, 40), (Form::Vectorised, 2, 30)];

pub fn tests(machine: Machine) -> Vec<Trial> {
    let mut tests = Vec::new();
    for (program, sources) in [("variables", variables as fn() -> _), ("lua", lua)] {
        for (form, level, share) in BUILDS {
            let name = format!("{}::debugging::{program}::{form}::O{level}", machine.name);
            let tools = gdb::tools(machine).chain([Tool::CLANG, Tool::LLC, Tool::OBJDUMP]);
            let test =
                test_needing(name, tools, move || check(machine, sources()?, form, level, share));
            tests.push(exhaustive_unless(program != "lua" || machine.is_host(), test));
        }
    }
    tests
}

fn variables() -> Result<Sources> {
    Ok(single(c_file("debugging/variables.c")))
}

fn lua() -> Result<Sources> {
    let mut sources = Program::LUA.sources()?;
    sources.files.pop();
    sources.files.push(c_file("debugging/lua.c"));
    // Its hashes would otherwise depend on addresses and on the time.
    sources.flags.push("-Dluai_makeseed(L)=0".into());
    Ok(sources)
}

fn check(
    machine: Machine,
    mut sources: Sources,
    form: Form,
    level: u8,
    share: usize,
) -> Result<()> {
    // GNU ld 2.40 crashes on the relocations in the DWARF 5 that llc writes for RISC-V.
    sources.flags.push("-gdwarf-4".into());
    let (front_end, directory) = (FrontEnd::new(machine), tempfile::tempdir()?);
    // A backtrace is whole only if no call becomes a jump. In the optimised form it need not be.
    let flag = (form == Form::Raw && level > 0).then_some("--frame-pointers");
    let compile = |input: &PathBuf| {
        described_object(Setting::unchecked(level), flag, input, directory.path())
    };
    let objects: Vec<_> =
        front_end.ir_files(&sources, form)?.iter().map(compile).collect::<Result<_>>()?;
    gdb::verify(&objects)?;

    let (ours, truths) = (stacks(machine, &objects)?, truths(front_end, &sources)?);
    ensure!(ours.len() == truths.len(), "it stops {} times, not {}", ours.len(), truths.len());
    // LLVM's optimiser leaves some descriptions stale, and then llc's build shows the same.
    let peers = match form {
        Form::Raw => Vec::new(),
        _ => stacks(machine, &front_end.llc_objects(&sources, form)?)?,
    };
    let mut tally = Tally::default();
    for (stop, (stack, truth)) in ours.iter().zip(&truths).enumerate() {
        let places = |stack: &[Frame]| Vec::from_iter(stack.iter().map(Frame::place));
        let is_whole = form == Form::Vectorised || places(stack) == places(truth);
        ensure!(is_whole, "the backtrace is {:#?}, not {:#?}", places(stack), places(truth));
        tally.add(stack, truth, peers.get(stop).map_or(&[], Vec::as_slice));
    }
    let Tally { known, shown, faults } = tally;
    println!("{} frames, and {shown} of their {known} variables", ours.iter().flatten().count());
    ensure!(
        faults.is_empty(),
        "{} are wrong:\n{}",
        faults.len(),
        faults[..faults.len().min(20)].join("\n")
    );
    ensure!(
        known > 0 && 100 * shown >= share * known,
        "only {shown} of {known} variables are shown"
    );
    Ok(())
}

#[derive(Default)]
struct Tally {
    known: usize,
    shown: usize,
    faults: Vec<String>,
}

impl Tally {
    /// Calls may be missing from the other stacks, since some become jumps.
    fn add(&mut self, stack: &[Frame], mut truths: &[Frame], mut peers: &[Frame]) {
        for frame in stack {
            let (truth, peer) = (advance(&mut truths, frame), advance(&mut peers, frame));
            // LLVM's optimiser also merges calls, which then have no one line.
            let line = truth.map(|truth| truth.line);
            if line != Some(frame.line) && peer.is_none_or(|peer| Some(peer.line) == line) {
                self.faults.push(format!("no call is under way in {}", frame.place()));
            }
            for (name, value) in truth.iter().flat_map(|truth| &truth.variables) {
                let own = frame.value(name).unwrap_or(OPTIMISED_OUT);
                self.known += 1;
                self.shown += usize::from(own == value);
                if !gdb::agrees(own, value) && peer.and_then(|peer| peer.value(name)) != Some(own) {
                    self.faults.push(format!("in {}, {name} is {value}, not {own}", frame.place()));
                }
            }
        }
    }
}

/// Goes on to the frame of a stack that is in the same function as another, if there is one.
fn advance<'a>(stack: &mut &'a [Frame], other: &Frame) -> Option<&'a Frame> {
    let index = stack.iter().position(|frame| frame.function == other.function)?;
    *stack = &stack[index..];
    stack.split_off_first()
}

/// The callers of `checkpoint` at each stop.
fn stacks(machine: Machine, objects: &[PathBuf]) -> Result<Vec<Vec<Frame>>> {
    let stacks = gdb::stacks(machine, objects, "checkpoint")?;
    Ok(stacks.into_iter().map(|mut stack| stack.split_off(1)).collect())
}

/// The stacks of clang's build, with only the variables that have values. Two builds that fill new
/// variables differently show which those are. Their layouts differ too, which shows the values that
/// depend on an address.
fn truths(front_end: FrontEnd, sources: &Sources) -> Result<Vec<Vec<Frame>>> {
    let build = |filling| {
        let mut sources = sources.clone();
        sources.flags.extend(["-O0".into(), format!("-ftrivial-auto-var-init={filling}")]);
        sources.flags.extend((filling == "pattern").then(|| "-falign-functions=512".into()));
        front_end.reference_objects(&sources)
    };
    let objects = build("zero")?;
    let (mut truths, declared) =
        (stacks(front_end.machine, &objects)?, gdb::declarations(&objects)?);
    let others = stacks(front_end.machine, &build("pattern")?)?;
    for (truth, other) in truths.iter_mut().flatten().zip(others.iter().flatten()) {
        truth.variables.retain(|(name, value)| {
            let line = declared.get(&(truth.function.clone(), name.clone()));
            line.is_none_or(|&line| line < truth.line) && other.value(name) == Some(value)
        });
    }
    Ok(truths)
}

/// Compiles with `-g`, and checks that this changes no instruction.
fn described_object(
    setting: Setting,
    flag: Option<&str>,
    input: &Path,
    directory: &Path,
) -> Result<PathBuf> {
    let object = directory.join(input.file_name().unwrap_or_default()).with_extension("o");
    let code_with = |debug: Option<&str>| {
        output_of(setting.command(input, &object).args(flag).args(debug))?;
        output_of(Tool::OBJDUMP.command().args(["--full-contents", "--section=.text"]).arg(&object))
    };
    ensure!(
        code_with(None)? == code_with(Some("-g"))?,
        "-g changes the code of {}",
        input.display()
    );
    Ok(object)
}
