//! How many nil checks the optimiser leaves.

use anyhow::Result;
use planish_benches::read_module;
use planish_codegen::{NilChecks, Options};
use planish_llvm::ReadOptions;
use planish_ssa::passes::{Optimizer, Pass};
use planish_ssa::{Definition, Inlining, Module, Op};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// With nothing inlined: the checks that still branch, over those of other than a slot or a symbol.
pub fn share_left(files: &[PathBuf], options: &Options) -> Result<f64> {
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
