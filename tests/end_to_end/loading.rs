//! The construct programs that are one module run from memory too: on this machine through
//! `planish run`, and on every machine in `tests/c/loading/loader.c`, for which the test links them.

use crate::build::{c_file, check_same, clang_output, single};
use anyhow::{Context, Result, anyhow, ensure};
use libtest_mimic::Trial;
use planish::{Options, Target};
use planish_codegen::FlatImage;
use planish_corpus::{Form, FrontEnd, Machine, output_of, test_needing};
use planish_llvm::{ReadOptions, read};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

const PROGRAMS: [&str; 7] = ["floats", "frames", "jumps", "names", "setjmp", "switches", "wide"];
/// The largest page of any of the machines.
const PAGE: usize = 1 << 16;

type Run = fn(Machine, &Path) -> Result<String>;

pub fn tests(machine: Machine) -> Vec<Trial> {
    let ways = [("loader", in_loader as Run)]
        .into_iter()
        .chain(machine.is_host().then_some(("run", by_command as Run)));
    let test = |(way, run): (&str, Run), program: &'static str| {
        let front_end = FrontEnd::new(machine);
        test_needing(
            format!("{}::loading::{way}::{program}", machine.name),
            front_end.tools(),
            move || {
                let sources = single(c_file(&format!("{program}.c")));
                let actual = run(machine, &front_end.ir_files(&sources, Form::Vectorised)?[0])?;
                check_same(&clang_output(Machine::host()?, &sources, &[])?, &actual)
            },
        )
    };
    ways.flat_map(|way| PROGRAMS.map(|program| test(way, program))).collect()
}

fn by_command(_: Machine, file: &Path) -> Result<String> {
    output_of(Command::new(env!("CARGO_BIN_EXE_planish")).arg("run").arg(file))
}

fn in_loader(machine: Machine, file: &Path) -> Result<String> {
    let source = std::fs::read_to_string(file)?;
    let module =
        read(&source, &ReadOptions::new()).map_err(|error| error.locate("the program", &source))?;
    let options = Options::new(Target::parse(machine.triple)?);
    let image = FlatImage::new(&module, &options, PAGE)?;

    let directory = tempfile::tempdir()?;
    let executable = directory.path().join("loader");
    output_of(
        &mut machine.linker(&[machine.object_of(&c_file("loading/loader.c"))?], &executable),
    )?;
    let piped = Stdio::piped;
    let mut loader =
        machine.runner(&executable).stdin(piped()).stdout(piped()).stderr(piped()).spawn()?;
    let mut requests = loader.stdin.take().context("the loader has no input")?;
    let mut answers =
        BufReader::new(loader.stderr.take().context("the loader has no output")?).lines();
    let mut ask = |request: String| -> Option<u64> {
        writeln!(requests, "{request}").ok()?;
        answers.next()?.ok()?.parse().ok().filter(|&address| address != 0)
    };

    let base =
        ask(format!("map {} {}", image.size(), image.align)).context("the loader has no memory")?;
    let mut memory = vec![0; image.size()];
    image.link(&mut memory, base, |name| ask(format!("find {name}")))?;
    let main = module
        .find("main")
        .and_then(|main| image.offset_of(main))
        .ok_or(anyhow!("there is no main"))?;
    writeln!(requests, "run {} {main}", image.segments[0].end)?;
    requests.write_all(&memory)?;
    let output = loader.wait_with_output()?;
    ensure!(output.status.success(), "the loader ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
