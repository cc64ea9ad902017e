//! Throughput beside Cranelift's. The backends take turns, and a ratio compares runs of the same
//! round, so that a machine whose speed drifts treats both alike.

use crate::table::{Table, median};
use anyhow::Result;
use planish_benches::{Backend, Contender, Effort, Subject};
use planish_codegen::Stage;
use planish_corpus::{Form, Machine, Program};
use planish_ssa::passes::OptLevel;
use std::time::Duration;

/// Each level of Planish, and the setting of Cranelift that it competes with.
const MATCHES: [(Backend, Backend); 3] = [
    (Backend::Planish(OptLevel::O0), Backend::Cranelift(Effort::None)),
    (Backend::Planish(OptLevel::O1), Backend::Cranelift(Effort::Speed)),
    (Backend::Planish(OptLevel::O2), Backend::Cranelift(Effort::Speed)),
];

pub fn report(inputs: &[(Program, Form)], machine: Machine, rounds: u32) -> Result<()> {
    let mut sizes = Table::new(
        "What both compile",
        &["Program", "Form"],
        ["Instructions", "Functions", "Functions left out"],
    );
    let mut speeds = Table::new(
        "Throughput, in millions of instructions a second",
        &["Program", "Form"],
        Backend::ALL,
    );
    let mut ratios = Table::new(
        "Throughput as a multiple of Cranelift's, with the lowest and highest round",
        &["Program", "Form"],
        MATCHES.map(|(ours, theirs)| format!("{ours} / {theirs}")),
    );
    let mut shares =
        Table::new("Where the time goes at -O2", &["Program", "Form"], Stage::ALL.map(Stage::name));
    for &(program, form) in inputs {
        let subject = Subject::load(program, form, machine)?;
        sizes.add_row(
            [program.name, &form.to_string()],
            [subject.inst_count(), subject.function_count(), subject.left_out.len()],
        );

        let times = measure(&subject, rounds)?;
        let seconds = |backend| times.iter().filter(move |run| run.0 == backend).map(|run| run.1);
        let millions = subject.inst_count() as f64 / 1e6;
        speeds.add_row(
            [program.name, &form.to_string()],
            Backend::ALL.map(|backend| format!("{:.2}", millions / median(seconds(backend)))),
        );
        ratios.add_row(
            [program.name, &form.to_string()],
            MATCHES.map(|(ours, theirs)| {
                let each =
                    || seconds(theirs).zip(seconds(ours)).map(|(theirs, ours)| theirs / ours);
                let (lowest, highest) =
                    (each().fold(f64::MAX, f64::min), each().fold(0.0, f64::max));
                format!("{:.2} ({lowest:.2} to {highest:.2})", median(each()))
            }),
        );

        let stages = subject.time_stages(OptLevel::O2)?;
        let total: Duration = stages.iter().sum();
        shares.add_row(
            [program.name, &form.to_string()],
            stages.map(|time| format!("{:.0}%", 100.0 * time.div_duration_f64(total))),
        );
    }
    println!("{sizes}\n{speeds}\n{ratios}\n{shares}");
    Ok(())
}

/// The seconds of every run but each backend's first, which warms it up.
fn measure(subject: &Subject, rounds: u32) -> Result<Vec<(Backend, f64)>> {
    let mut contenders = Backend::ALL.map(|backend| (backend, Contender::new(subject, backend)));
    let mut times = Vec::new();
    for _ in 0..=rounds {
        for (backend, contender) in &mut contenders {
            times.push((*backend, contender.run()?.1.as_secs_f64()));
        }
    }
    Ok(times.split_off(contenders.len()))
}
