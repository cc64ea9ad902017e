//! The example language's programs print what they should, fail where they should, and can be debugged.

#[path = "../../examples/tarn/compiler/mod.rs"]
mod compiler;

use crate::build::check_same;
use crate::gdb;
use anyhow::{Context, Result, anyhow, ensure};
use libtest_mimic::Trial;
use planish::{OptLevel, Options, Target};
use planish_corpus::{Machine, System, Tool, output_of, test_needing};
use planish_ssa::passes::{Optimizer, pipeline};
use std::fs;
use std::path::{Path, PathBuf};

const TOUR: &str = include_str!("../../examples/tarn/programs/tour.tarn");

/// The digests are FIPS 180's examples, and the energies are the Benchmarks Game's.
const PROGRAMS: [(&str, &str); 4] = [
    (
        "tour",
        "a box of area 6.00\na disc of area 3.14\nfrom -3 to 4\n9 and 2 over, at 192.0.2.1\ntwice (8, 5)\n10 after 9, from 9\n",
    ),
    (
        "sha256",
        "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855  0 times 'abc'\n\
         ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  1 times 'abc'\n\
         cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0  1000000 times 'a'\n",
    ),
    ("hash_map", "7 words: 4 fish, 2 one, 0 cat\n50002 squares: 4 has 2 roots\n"),
    ("n_body", "-0.169075164\n-0.169087605\n"),
];

/// Statements on the fifth line of a function, and why each fails.
const FAILURES: [(&str, &str); 8] = [
    ("cell.next.value = 1;", "nil pointer"),
    ("cell.any.get();", "nil pointer"),
    ("numbers[cell.value] = 1;", "index out of bounds"),
    ("for i in 0..9 { numbers[2 - i] = i; }", "index out of bounds"),
    ("let part = \"text\"[cell.value..2];", "index out of bounds"),
    ("cell.value *= 1 << 62;", "overflow"),
    ("cell.value /= numbers[0];", "division by zero"),
    ("numbers = new [-cell.value]int;", "out of memory"),
];

pub fn tests(machine: Machine) -> Vec<Trial> {
    let mut tests = Vec::new();
    for level in [OptLevel::O0, OptLevel::O2] {
        let (build, name) =
            (Build { machine, level }, |test| format!("{}::tarn::{test}::{level:?}", machine.name));
        for (program, output) in PROGRAMS {
            tests.push(test_needing(name(program), machine.tools(), move || {
                build.prints(program, output)
            }));
        }
        tests.push(test_needing(name("failures"), machine.tools(), move || build.fails()));
        tests.push(test_needing(name("overrun"), machine.tools(), move || build.overruns()));
        tests.push(test_needing(name("debugging"), gdb::tools(machine), move || build.debugs()));
    }
    if machine.is_host() {
        tests.push(test_needing(
            format!("{}::tarn::slices", machine.name),
            [],
            slices_need_no_checks,
        ));
    }
    tests
}

/// The binary form of one of the programs, as a file in a directory.
pub fn stored(program: &str, directory: &Path) -> Result<PathBuf> {
    let path = format!("{}/examples/tarn/programs/{program}.tarn", env!("CARGO_MANIFEST_DIR"));
    let module = compiler::translate(&path, &fs::read_to_string(&path)?)
        .map_err(|error| anyhow!("{error}"))?;
    let file = directory.join(format!("{program}.pirb"));
    fs::write(&file, planish::binary::write(&module)?)?;
    Ok(file)
}

fn slices_need_no_checks() -> Result<()> {
    let module = compiler::translate("slices.tarn", include_str!("slices.tarn"))
        .map_err(|error| anyhow!("{error}"))?;
    let text = planish::text::print(&module);
    let mut module =
        planish_ssa::text::parse(&text).map_err(|error| error.locate("slices", &text))?;
    ensure!(text.contains("boundscheck"), "there is no check to remove");
    module.symbols().keys().for_each(|symbol| module[symbol].is_retained = true);
    Optimizer::default().run_on_module(pipeline(OptLevel::O2), &mut module)?;
    let text = planish_ssa::text::print(&module);
    ensure!(!text.contains("boundscheck"), "a check is left:\n{text}");
    Ok(())
}

/// No debugger of the other systems is at hand, so LLVM looks a line up in the linked program.
pub fn other_systems() -> impl Iterator<Item = Trial> {
    const DSYMUTIL: Tool = Tool::new("dsymutil-19", "llvm-19");
    const SYMBOLIZER: Tool = Tool::new("llvm-symbolizer-19", "llvm-19");
    const NM: Tool = Tool::new("llvm-nm-19", "llvm-19");
    let check = |machine: Machine| {
        let (build, directory) = (Build { machine, level: OptLevel::O2 }, tempfile::tempdir()?);
        gdb::verify(&build.object("tour.tarn", TOUR, directory.path())?)?;

        // It calls itself, so that it cannot be inlined away.
        let source = "extern puts(text: cstring) -> i32;\nfn greet() { if puts(\"linked\") < 0 { greet(); } }\nfn main() { greet(); }";
        let [object] = build.object("small.tarn", source, directory.path())?;
        let stand_in = directory.path().join("dprintf.c");
        fs::write(&stand_in, "int dprintf(int file, const char *format, ...) { return 0; }")?;
        let program = machine.link(&[object, machine.object_of(&stand_in)?], directory.path())?;
        check_same("linked\n", &machine.run(&program)?)?;
        if machine.system == System::MacOs {
            output_of(DSYMUTIL.command().arg(&program))?;
        }
        let symbols = output_of(NM.command().arg(&program))?;
        let symbol =
            symbols.lines().find(|line| line.ends_with("tarn..greet")).context("it is missing")?;
        let place = output_of(
            SYMBOLIZER
                .command()
                .args(["--basenames", "--functions=none", "--obj"])
                .arg(&program)
                .arg(format!("0x{}", &symbol[..16])),
        )?;
        check_same("small.tarn:2:0", place.trim())
    };
    Machine::OTHERS.iter().map(move |&machine| {
        let tools = machine.tools().chain([gdb::DWARFDUMP, DSYMUTIL, SYMBOLIZER, NM]);
        test_needing(format!("{}::tarn::debugging", machine.name), tools, move || check(machine))
    })
}

#[derive(Clone, Copy)]
struct Build {
    machine: Machine,
    level: OptLevel,
}

impl Build {
    fn object(self, name: &str, source: &str, directory: &Path) -> Result<[PathBuf; 1]> {
        let module = compiler::translate(name, source).map_err(|error| anyhow!("{error}"))?;
        let options = Options::new(Target::parse(self.machine.triple)?).level(self.level);
        let object = directory.join("program.o");
        fs::write(
            &object,
            planish::compile(
                &module,
                &planish_codegen::with_checked_allocation(options.debug_info(true)),
            )?,
        )?;
        Ok([object])
    }

    fn prints(self, program: &str, expected: &str) -> Result<()> {
        let path = format!("{}/examples/tarn/programs/{program}.tarn", env!("CARGO_MANIFEST_DIR"));
        let directory = tempfile::tempdir()?;
        let object = self.object(&path, &fs::read_to_string(&path)?, directory.path())?;
        check_same(expected, &self.machine.link_and_run(&object)?)
    }

    fn fails(self) -> Result<()> {
        let directory = tempfile::tempdir()?;
        let program = directory.path().join("program");
        for (statement, cause) in FAILURES {
            let source = format!(
                "interface Any {{ get() }}
                 struct Cell {{ value: int, next: *Cell, any: Any }}
                 fn main() {{ fail(new Cell(3, nil, nil), new [3]int); }}
                 fn fail(cell: *Cell, numbers: []int) {{
                     {statement}
                 }}"
            );
            output_of(
                &mut self
                    .machine
                    .linker(&self.object("100%s.tarn", &source, directory.path())?, &program),
            )?;
            let outcome = self.machine.runner(&program).output()?;
            ensure!(outcome.status.code() == Some(1), "`{statement}` ends with {}", outcome.status);
            check_same(&format!("100%s.tarn:5: {cause}\n"), &String::from_utf8(outcome.stderr)?)?;
        }
        Ok(())
    }

    /// A loop that runs past its slice fails on the right turn, with the stores before that done.
    fn overruns(self) -> Result<()> {
        let source = "extern numbers() -> []int;
            fn main() { let s = numbers(); for i in 0..9 { s[i] = i + 1; } }";
        let peer = r#"#include <stdio.h>
            static long all[5];
            struct slice { long *data, length; } numbers(void) { return (struct slice){all, 3}; }
            __attribute__((destructor)) static void show(void) { for (int i = 0; i < 5; i++) printf("%ld ", all[i]); }"#;
        let directory = tempfile::tempdir()?;
        let [program, file] = ["program", "peer.c"].map(|name| directory.path().join(name));
        fs::write(&file, peer)?;
        let [object] = self.object("overrun.tarn", source, directory.path())?;
        output_of(&mut self.machine.linker(&[object, self.machine.object_of(&file)?], &program))?;
        let outcome = self.machine.runner(&program).output()?;
        check_same("overrun.tarn:2: index out of bounds\n", &String::from_utf8(outcome.stderr)?)?;
        check_same("1 2 3 0 0 ", &String::from_utf8(outcome.stdout)?)
    }

    fn debugs(self) -> Result<()> {
        let line_of =
            |text| TOUR.lines().position(|line| line.contains(text)).map_or(0, |index| index + 1);
        let (stop, call) = (line_of("printf(\"%.*s (%g"), line_of("report(\"twice"));
        let directory = tempfile::tempdir()?;
        let object = self.object("tour.tarn", TOUR, directory.path())?;
        gdb::verify(&object)?;

        let stack = gdb::stacks(self.machine, &object, &format!("tour.tarn:{stop}"))?.remove(0);
        let places: Vec<_> = stack.iter().take(2).map(gdb::Frame::place).collect();
        let expected = [format!("report at tour.tarn:{stop}"), format!("main at tour.tarn:{call}")];
        ensure!(places == expected, "the backtrace is {places:?}");

        // With whether it is still needed, and so must be shown at every level.
        let variables = [
            (0, "label", r#"{data = "twice the co"..., length = 5}"#, true),
            (0, "corner", "{x = 4, y = 2.5}", false),
            (0, "count", "9", true),
            (0, "is_last", "true", true),
            (0, "scaled", "{x = 8, y = 5}", true),
            (0, "next", "10", true),
            (1, "corner", "{x = 4, y = 2.5}", true),
            (1, "least", "-3", false),
            (1, "greatest", "4", false),
            (1, "quotient", "{whole = 9, rest = 2}", false),
        ];
        for (frame, name, truth, is_needed) in variables {
            let shown = stack[frame]
                .value(name)
                .with_context(|| format!("`{name}` is not in {:?}", stack[frame]))?;
            let may_be_lost = self.level != OptLevel::O0 && !is_needed;
            ensure!(
                shown == truth || may_be_lost && gdb::agrees(shown, truth),
                "`{name}` is {truth}, not {shown}"
            );
        }
        Ok(())
    }
}
