//! The linear scan, on its own.

use crate::dice::Dice;
use crate::lowered::Lowered;
use anyhow::{Result, anyhow};
use planish_codegen::allocate::check;
use planish_codegen::allocate::linear::{Bank, LinearScan};
use regalloc2::Output;

/// Both checkers accept the linear scan's allocation of each of some functions, which share its memory.
pub fn allocate(bytes: &[u8]) -> Result<()> {
    let dice = Dice::new(bytes);
    let mut allocator = match dice.one_in(4) {
        true => LinearScan::with_budget(dice.below(3)),
        false => LinearScan::default(),
    };
    let mut output = Output::default();
    while !dice.is_spent() {
        let function = Lowered::generate(&dice);
        let environment = function.environment();
        allocator.run(&function, &Bank::new(&environment, function.preserved), &mut output);
        check::run(&function, &environment, &output).map_err(|fault| {
            anyhow!("{fault}\n\n{function:?}\n\n{:?}\n{:?}", output.allocs, output.edits)
        })?;
    }
    Ok(())
}
