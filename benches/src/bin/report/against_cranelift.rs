//! Throughput beside Cranelift's, for this machine and for others.

use crate::Plan;
use crate::rounds::Rounds;
use crate::table::Table;
use anyhow::Result;
use planish_benches::{Backend, Contender, Effort, LEVELS, Subject, other_shared_machines};
use planish_codegen::Stage;
use planish_corpus::{Form, Machine};
use planish_ssa::passes::OptLevel;
use std::time::Duration;

/// Each level of Planish, and the setting of Cranelift that it competes with.
const MATCHES: [(Backend, Backend); 3] = [
    (Backend::Planish(OptLevel::O0), Backend::Cranelift(Effort::None)),
    (Backend::Planish(OptLevel::O1), Backend::Cranelift(Effort::Speed)),
    (Backend::Planish(OptLevel::O2), Backend::Cranelift(Effort::Speed)),
];

pub fn report(plan: &Plan) -> Result<Vec<Table>> {
    let keys = &["Program", "Form"];
    let mut ratios = Table::new("Throughput as a multiple of Cranelift's", keys, match_names());
    let mut speeds =
        Table::new("Throughput, in millions of instructions a second", keys, Backend::ALL);
    let mut shares =
        Table::new("Where the time goes", &["Form", "Level"], Stage::ALL.map(Stage::name));
    let mut sizes =
        Table::new("What both compile", keys, ["Instructions", "Functions", "Functions left out"]);
    for form in plan.forms_or(&Form::MEASURED) {
        let (mut ratio_rows, mut speed_rows) = (Vec::new(), Vec::new());
        let mut stages = LEVELS.map(|_| Stage::ALL.map(|_| Duration::ZERO));
        for program in plan.programs() {
            let subject = Subject::load(program, form, Machine::host()?)?;
            let counts = [subject.inst_count(), subject.function_count(), subject.left_out.len()];
            sizes.add_row([program.name, &form.to_string()], counts);

            let rounds = measure(&subject, plan.rounds)?;
            let speed = |backend| subject.inst_count() as f64 / 1e6 / rounds.seconds(backend);
            speed_rows.push((program, Backend::ALL.map(speed).into()));
            ratio_rows.push((program, speed_ups(&rounds)));

            for (level, totals) in LEVELS.into_iter().zip(&mut stages) {
                totals.iter_mut().zip(subject.time_stages(level)?).for_each(|(sum, it)| *sum += it);
            }
        }
        ratios.add_programs(form, &ratio_rows);
        speeds.add_programs(form, &speed_rows);
        for (level, times) in LEVELS.into_iter().zip(stages) {
            let total: Duration = times.iter().sum();
            let share = |time: Duration| format!("{:.0}%", 100.0 * time.div_duration_f64(total));
            shares.add_row([form.to_string(), format!("-{level:?}")], times.map(share));
        }
    }
    Ok(vec![ratios, speeds, shares, sizes])
}

pub fn report_on_other_machines(plan: &Plan) -> Result<Vec<Table>> {
    let title = "Throughput as a multiple of Cranelift's, for other machines";
    let mut ratios = Table::new(title, &["Program", "Machine and form"], match_names());
    for machine in other_shared_machines() {
        for form in plan.forms_or(&[Form::Optimised]) {
            let rows = plan.for_each_program(|program| {
                Ok(speed_ups(&measure(&Subject::load(program, form, machine)?, plan.rounds)?))
            })?;
            ratios.add_programs(format!("{}, {form}", machine.name), &rows);
        }
    }
    Ok(vec![ratios])
}

/// Times every backend on a subject.
pub fn measure(subject: &Subject, rounds: u32) -> Result<Rounds<Backend>> {
    let mut contenders = Backend::ALL.map(|backend| Contender::new(subject, backend));
    Rounds::take_warm(&Backend::ALL, rounds, |index| Ok(contenders[index].run()?.1.as_secs_f64()))
}

fn match_names() -> [String; MATCHES.len()] {
    MATCHES.map(|(ours, theirs)| format!("{ours} / {theirs}"))
}

fn speed_ups(rounds: &Rounds<Backend>) -> Vec<f64> {
    MATCHES.map(|(ours, theirs)| rounds.ratio(theirs, ours)).into()
}
