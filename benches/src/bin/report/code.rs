//! What each level's code is worth: its run time beside LLVM's and Cranelift's, and what nil checks cost.

use crate::rounds::geometric_mean;
use crate::table::Table;
use crate::workshop::{Build, Workshop};
use crate::{Plan, checks};
use anyhow::Result;
use planish_benches::{Backend, Effort};
use planish_codegen::{NilChecks, Options, Target};
use planish_corpus::{Form, Program};
use planish_ssa::passes::OptLevel::{self, O0, O1, O2};

/// What a row holds.
#[derive(Clone, Copy)]
enum Figure {
    /// The run time of one build as a multiple of another's.
    Ratio(Build, Build),
    BorrowedShare,
    ChecksLeft,
}

fn rows(form: Form) -> Vec<(&'static str, Figure)> {
    use Build::*;
    use Figure::*;
    let against_cranelift = |level: OptLevel| {
        Ratio(Patched(Backend::Planish(level)), Patched(Backend::Cranelift(Effort::Speed)))
    };
    let against_none = |checks| Ratio(Checked(checks), Planish(O2));
    let levels = [
        ("`-O0` against `llc -O0`", Ratio(Planish(O0), Llc(0))),
        ("`-O1` against Cranelift `speed`", against_cranelift(O1)),
        ("`-O2` against Cranelift `speed`", against_cranelift(O2)),
        ("Share of that time in `llc`'s code", BorrowedShare),
    ];
    match form {
        Form::Optimised | Form::Vectorised => {
            [&levels[..], &[("`-O2` against `llc -O2`", Ratio(Planish(O2), Llc(2)))]].concat()
        }
        Form::Sroa => levels.into(),
        Form::Raw => vec![
            ("`-O2` against `opt -O2` and `llc -O2`", Ratio(Planish(O2), Llvm)),
            ("Faulting checks against none", against_none(NilChecks::Faulting)),
            ("Explicit checks against none", against_none(NilChecks::Explicit)),
            ("Faulting checks left as instructions", ChecksLeft),
        ],
    }
}

pub fn report(plan: &Plan) -> Result<Vec<Table>> {
    plan.forms_or(&Form::MEASURED).into_iter().map(|form| table(plan, form)).collect()
}

fn table(plan: &Plan, form: Form) -> Result<Table> {
    let (titles, figures): (Vec<_>, Vec<_>) = rows(form).into_iter().unzip();
    let columns =
        plan.for_each_program(|program| measure(program, form, &figures, plan.close_rounds()))?;
    let names = columns.iter().map(|(program, _)| program.name).chain(["Geometric mean"]);
    let mut table = Table::new(format!("Run time in the {form} form"), &["Measure"], names);
    for (row, (title, figure)) in titles.into_iter().zip(figures).enumerate() {
        let numbers = || columns.iter().map(|(_, column)| column[row]);
        if let Figure::Ratio(..) = figure {
            let mean = format!("**{:.2}**", geometric_mean(numbers()));
            table.add_row([title], numbers().map(|ratio| format!("{ratio:.2}")).chain([mean]));
        } else {
            let shares = numbers().map(|share| format!("{:.1}%", 100.0 * share));
            table.add_row([title], shares.chain([String::new()]));
        }
    }
    Ok(table)
}

fn measure(program: Program, form: Form, figures: &[Figure], rounds: u32) -> Result<Vec<f64>> {
    let mut builds = Vec::new();
    for &figure in figures {
        let Figure::Ratio(ours, theirs) = figure else { continue };
        for build in [ours, theirs] {
            if !builds.contains(&build) {
                builds.push(build);
            }
        }
    }
    let mut workshop = Workshop::new(program, program.sources()?, form)?;
    let rounds = workshop.race(&builds, rounds)?;
    let number = |figure: &Figure| match *figure {
        Figure::Ratio(ours, theirs) => Ok(rounds.ratio(ours, theirs)),
        Figure::BorrowedShare => workshop.borrowed_share(Backend::Planish(O2)),
        Figure::ChecksLeft => {
            checks::share_left(&workshop.ir_files()?, &Options::new(Target::host()?))
        }
    };
    figures.iter().map(number).collect()
}
