//! What the code of `-O2` is worth: its run time and size beside LLVM's and Cranelift's, and what nil
//! checks cost. The builds of a program take turns, and each must print what clang's does.

use crate::against_llvm::{SIZE, code_bytes};
use crate::table::median;
use anyhow::{Result, ensure};
use planish_benches::{Effort, Patchwork, read_module};
use planish_codegen::{NilChecks, Options, Target};
use planish_corpus::{Form, FrontEnd, Machine, Program, Tool, output_of};
use planish_llvm::ReadOptions;
use planish_ssa::passes::{Optimizer, Pass};
use planish_ssa::{Definition, Inlining, Module, Op};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

const PERF: Tool = Tool::new("perf", "linux-perf");

/// Each row's title, and whether it is a share, which has no geometric mean.
const ROWS: [(&str, bool); 8] = [
    ("Optimised form: run time against `llc -O2`", false),
    ("Raw form: run time against `opt -O2` and `llc -O2`", false),
    ("Optimised form: run time against Cranelift", false),
    ("Share of that time in `llc`'s code", true),
    ("Optimised form: code size against `llc -O2`", false),
    ("Faulting checks: run time against none", false),
    ("Explicit checks: run time against none", false),
    ("Faulting checks left as instructions", true),
];

pub fn report(programs: &[Program], machine: Machine, rounds: u32) -> Result<()> {
    Tool::require(&[Tool::LLC, Tool::OPT, SIZE, PERF])?;
    let columns = programs.iter().map(|&program| measure(program, machine, rounds));
    let columns = columns.collect::<Result<Vec<_>>>()?;
    let names: String = programs.iter().map(|program| format!(" {} |", program.name)).collect();
    println!(
        "### The code of -O2\n\n| |{names} Geometric mean |\n|---|{}",
        "--:|".repeat(programs.len() + 1)
    );
    for (row, (title, is_share)) in ROWS.into_iter().enumerate() {
        let figures = || columns.iter().map(|column| column[row]);
        let show = |figure: f64| {
            if is_share { format!(" {:.1}% |", 100.0 * figure) } else { format!(" {figure:.2} |") }
        };
        let mean = (figures().map(f64::ln).sum::<f64>() / columns.len() as f64).exp();
        println!(
            "| {title} |{}{}",
            figures().map(show).collect::<String>(),
            if is_share { " |".into() } else { show(mean) }
        );
    }
    println!();
    Ok(())
}

fn measure(program: Program, machine: Machine, rounds: u32) -> Result<[f64; ROWS.len()]> {
    let (front_end, sources, directory) =
        (FrontEnd::new(machine), program.sources()?, tempfile::tempdir()?);
    let expected = machine.link_and_run(&front_end.reference_objects(&sources)?)?;
    let options = Options::new(Target::parse(machine.triple)?);
    let [raw, optimised] = Form::ALL.map(|form| front_end.ir_files(&sources, form));
    let (raw, optimised) = (raw?, optimised?);

    let compile =
        |name: &str, files: &[PathBuf], checks: Option<NilChecks>| -> Result<Vec<PathBuf>> {
            let compile_one = |(index, file): (usize, &PathBuf)| {
                let module =
                    read_module(file, &ReadOptions::new().check_every_access(checks.is_some()))?;
                let object = directory.path().join(format!("{name}{index}.o"));
                fs::write(
                    &object,
                    planish_codegen::compile(
                        &module,
                        &options.clone().nil_checks(checks.unwrap_or_default()),
                    )?,
                )?;
                Ok(object)
            };
            files.iter().enumerate().map(compile_one).collect()
        };
    let builds = [
        compile("optimised", &optimised, None)?,
        front_end.llc_objects(&sources, Form::Optimised)?,
        compile("raw", &raw, None)?,
        front_end.opt_and_llc_objects(&sources)?,
        compile("faulting", &raw, Some(NilChecks::Faulting))?,
        compile("explicit", &raw, Some(NilChecks::Explicit))?,
    ];
    let mut executables = Vec::new();
    for (index, objects) in builds.iter().enumerate() {
        output_of(&mut machine.linker(
            objects,
            executables.push_mut(directory.path().join(format!("program{index}"))),
        ))?;
    }
    let patchwork = Patchwork::build(program, Effort::Speed, directory.path())?;
    executables.extend([patchwork.planish.clone(), patchwork.cranelift.clone()]);

    let time = |executable: &PathBuf| {
        let start = Instant::now();
        let is_right = output_of(&mut machine.runner(executable))? == expected;
        ensure!(is_right, "{} does not print what clang's build does", executable.display());
        Ok(start.elapsed().as_secs_f64())
    };
    let times = (0..rounds)
        .map(|_| executables.iter().map(time).collect())
        .collect::<Result<Vec<Vec<f64>>>>()?;
    let ratio =
        |ours: usize, theirs: usize| median(times.iter().map(|round| round[ours] / round[theirs]));
    Ok([
        ratio(0, 1),
        ratio(2, 3),
        ratio(6, 7),
        borrowed_share(&patchwork, directory.path())?,
        code_bytes(&builds[0])? / code_bytes(&builds[1])?,
        ratio(4, 2),
        ratio(5, 2),
        share_of_checks_left(&raw, &options)?,
    ])
}

/// How much of a run of Planish's side is spent in the functions that `llc` compiled.
fn borrowed_share(patchwork: &Patchwork, directory: &Path) -> Result<f64> {
    let samples = directory.join("samples");
    output_of(
        PERF.command()
            .args(["record", "--event=cpu-clock", "--output"])
            .arg(&samples)
            .arg(&patchwork.planish),
    )?;
    let functions =
        output_of(PERF.command().args(["script", "--fields=ip,sym", "--input"]).arg(&samples))?;
    let is_borrowed = |line: &&str| {
        line.split_whitespace().nth(1).is_some_and(|name| patchwork.borrowed.contains(name))
    };
    Ok(functions.lines().filter(is_borrowed).count() as f64 / functions.lines().count() as f64)
}

/// With nothing inlined: the checks that still branch, over those of other than a slot or a symbol.
fn share_of_checks_left(files: &[PathBuf], options: &Options) -> Result<f64> {
    let (mut left, mut asked) = (0, 0);
    for file in files {
        let [unchecked, checked] =
            [false, true].map(|is_checked| read_without_inlining(file, is_checked));
        let (unchecked, checked) = (unchecked?, checked?);
        for (_, function) in checked.functions() {
            let checks = function.values.values().filter(|inst| inst.op == Op::Nilcheck);
            asked += checks
                .filter(|check| {
                    !matches!(function[check.arg(0)].op, Op::SlotAddress | Op::SymbolAddress)
                })
                .count();
        }
        // Each such check has a trap instruction of its own.
        let traps = |module| -> Result<usize> {
            let options = options.clone().nil_checks(NilChecks::Faulting);
            Ok(planish_codegen::compile_to_assembly(module, &options)?.matches("\tud2\n").count())
        };
        left += traps(&checked)?.saturating_sub(traps(&unchecked)?);
    }
    Ok(left as f64 / asked as f64)
}

fn read_without_inlining(file: &Path, is_checked: bool) -> Result<Module> {
    let mut module = read_module(file, &ReadOptions::new().check_every_access(is_checked))?;
    Optimizer::default().run_on_module(&[Pass::Prune], &mut module)?;
    for symbol in module.symbols().keys() {
        if let Definition::Function(function) = &mut module[symbol].definition {
            Arc::make_mut(function).inlining = Inlining::Never;
        }
    }
    Ok(module)
}
