//! Instructions a second, from IR in memory to object bytes.
//!
//! `PROGRAM/FORM/BACKEND` is the whole way, and `PROGRAM/FORM/stages/LEVEL/STAGE` is the part of it
//! that Planish spends in one stage.

use anyhow::Result;
use criterion::{Bencher, Criterion, SamplingMode, Throughput};
use planish_benches::{Backend, Contender, LEVELS, Subject};
use planish_codegen::Stage;
use planish_corpus::{Form, Machine, Program};
use std::time::Duration;

fn main() -> Result<()> {
    let defaults = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(500));
    let mut criterion = defaults.measurement_time(Duration::from_secs(2)).configure_from_args();
    for form in Form::MEASURED {
        for program in Program::ALL {
            let (name, host) = (format!("{}/{form}", program.name), Machine::host()?);
            let (subject, backends) = match program.is_plain() {
                true => (Subject::load(program, form, host)?, &Backend::ALL[..]),
                false => {
                    (Subject::load_whole(program, form, host)?, &LEVELS.map(Backend::Planish)[..])
                }
            };
            measure(&mut criterion, &name, &subject, backends)?;
        }
    }
    criterion.final_summary();
    Ok(())
}

fn measure(
    criterion: &mut Criterion,
    name: &str,
    subject: &Subject,
    backends: &[Backend],
) -> Result<()> {
    let (functions, left_out) = (subject.function_count(), &subject.left_out);
    eprintln!(
        "{name}: {functions} functions; {} left out: {}",
        left_out.len(),
        left_out.join(", ")
    );

    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group.throughput(Throughput::Elements(subject.inst_count() as u64));
    for &backend in backends {
        let mut contender = Contender::new(subject, backend);
        group.bench_function(backend.to_string(), |bencher| {
            repeat(bencher, || Ok(contender.run()?.1))
        });
    }
    for level in LEVELS {
        for (index, stage) in Stage::ALL.into_iter().enumerate() {
            group.bench_function(format!("stages/{level:?}/{}", stage.name()), |bencher| {
                repeat(bencher, || Ok(subject.time_stages(level)?[index]));
            });
        }
    }
    group.finish();
    Ok(())
}

/// Measures something that holds its own clock.
fn repeat(bencher: &mut Bencher, mut run: impl FnMut() -> Result<Duration>) {
    bencher.iter_custom(|count| (0..count).map(|_| run().expect("the corpus compiles")).sum());
}
