//! Runs generated programs in the interpreter before and after each pass.

use crate::random::Random;
use planish_ssa::interpret::{Cause, Interpreter, Streams};
use planish_ssa::passes::{OptLevel, Optimizer, Pass, pipeline};
use planish_ssa::verify::verify_module;
use planish_ssa::{Module, text};

/// What a program prints and how it ends, for each number of arguments.
fn behaviour(module: &Module) -> Vec<(String, Result<i32, Cause>)> {
    let run = |count: usize| {
        let mut printed = Vec::new();
        let (input, error) = (&mut std::io::empty(), &mut std::io::sink());
        let streams = Streams { input, output: &mut printed, error };
        let mut interpreter = Interpreter::new(module, streams).unwrap();
        interpreter.set_fuel(1_000_000);
        let end = interpreter.run_main(&vec![&b"x"[..]; count]);
        drop(interpreter);
        (String::from_utf8(printed).unwrap(), end.map_err(|fault| fault.cause().clone()))
    };
    (1..=3).map(run).collect()
}

/// Runs stages of passes on one program, and answers how many of its runs end without a trap.
fn check(seed: u64, stages: &[&[Pass]], optimizer: &mut Optimizer) -> u64 {
    let mut module = crate::flow::program(seed);
    verify_module(&module).unwrap_or_else(|error| panic!("the generator, seed {seed}: {error}"));
    let expected = behaviour(&module);
    for (_, end) in &expected {
        assert!(matches!(end, Ok(0) | Err(Cause::Trap(_))), "the generator, seed {seed}: {end:?}");
    }
    for stage in stages {
        let before = module.clone();
        optimizer.run_on_module(stage, &mut module).unwrap();
        let show = || format!("seed {seed}, {stage:?} on\n{}", text::print(&before));
        verify_module(&module).unwrap_or_else(|error| panic!("{}\n{error}", show()));
        assert_eq!(behaviour(&module), expected, "{}\ngave\n{}", show(), text::print(&module));
    }
    expected.iter().filter(|(_, end)| end.is_ok()).count() as u64
}

#[test]
fn each_step_of_a_pipeline_keeps_behaviour() {
    let (mut optimizer, cases) = (Optimizer::default(), crate::cases(2000));
    let steps: Vec<_> = pipeline(OptLevel::O2).chunks(1).collect();
    let finished: u64 = (0..cases).map(|seed| check(seed, &steps, &mut optimizer)).sum();
    assert!(finished > cases, "only {finished} runs got to the end: the programs trap too soon");
}

/// Passes in one stage share their analyses, and parts of `simplify` share a walk.
#[test]
fn passes_keep_behaviour_in_any_order() {
    let mut optimizer = Optimizer::default();
    for seed in (1 << 32..).take(crate::cases(1000) as usize) {
        let mut random = Random::new(seed);
        let passes: Vec<_> = (0..12).map(|_| random.pick(Pass::ALL)).collect();
        let mut stages: Vec<_> = passes.chunks(1 + random.below(4)).collect();
        stages.push(pipeline(random.pick(&[OptLevel::O1, OptLevel::O2])));
        check(seed, &stages, &mut optimizer);
    }
}
