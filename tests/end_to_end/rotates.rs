//! Each rotate idiom in `tests/c/rotates.c` becomes one rotate instruction, with no mask on its
//! count, at each width that the machine has one for. That file is a construct program too, which checks the results.

use crate::build::{Setting, c_file, single};
use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use planish_corpus::{Form, FrontEnd, Machine, Tool, output_of, test_needing};

pub fn tests(machine: Machine) -> [Trial; 2] {
    let front_end = FrontEnd::new(machine);
    [1, 2].map(|level| {
        let name = format!("{}::rotates::O{level}", machine.name);
        test_needing(name, front_end.tools().chain([Tool::OBJDUMP]), move || {
            check(front_end, level)
        })
    })
}

fn check(front_end: FrontEnd, level: u8) -> Result<()> {
    let directory = tempfile::tempdir()?;
    let inputs = front_end.ir_files(&single(c_file("rotates.c")), Form::Raw)?;
    let machine = front_end.machine;
    // RISC-V has rotates only in an extension.
    let cpu = machine.richest_cpu.filter(|_| machine.name == "riscv64");
    let objects =
        Setting { cpu, ..Setting::unchecked(level) }.objects(&inputs, directory.path())?;
    let flags = ["--disassemble", "--no-leading-addr", "--no-show-raw-insn"];
    let listing = output_of(Tool::OBJDUMP.command().args(flags).args(objects))?;

    let widths = [8, 16, 32, 64].into_iter().filter(|&width| width >= machine.narrowest_rotate);
    let types: Vec<_> = widths.map(|width| format!("_uint{width}_t_by_")).collect();
    let is_idiom = |function: &&str| {
        function.starts_with("<rotate_") && types.iter().any(|ty| function.contains(ty))
    };
    let functions = listing.split("\n\n").filter(is_idiom);
    let (good, bad): (Vec<_>, Vec<_>) = functions.partition(|function| {
        let count = |mnemonics: &[&str]| {
            let matches =
                |line: &&str| mnemonics.iter().any(|start| line.trim().starts_with(start));
            function.lines().filter(matches).count()
        };
        count(machine.rotates) == 1 && count(&["and"]) == 0
    });
    ensure!(bad.is_empty(), "{} idioms are not one rotate:\n{}", bad.len(), bad.join("\n"));
    ensure!(!good.is_empty(), "no idiom in the listing:\n{listing}");
    Ok(())
}
