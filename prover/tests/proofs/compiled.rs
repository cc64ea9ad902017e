//! Runs the optimiser on code in the shape of each rule, with constants on both sides of its guards.
//!
//! The proofs are of the rules. This is of the Rust that they became, and of the walk that calls it.

use crate::rules;
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use planish_prover::trial::Outcome;
use planish_prover::{Inputs, Instance};
use planish_rulegen::model::{Path, Variant};
use planish_ssa::passes::{Optimizer, Pass};
use planish_ssa::verify::verify_module;
use planish_ssa::*;
use std::collections::HashMap;

const INSTANCES_PER_RULE: usize = 16;
const FUNCTIONS_PER_INSTANCE: usize = 6;
const INPUTS_PER_FUNCTION: usize = 10;

pub fn agrees(line: &[Variant]) -> Result<()> {
    let (mut random, mut optimizer) = (Rng::with_seed(0), Optimizer::default());
    for rule in rules(line) {
        let mut instances = rule.iter().map(Instance::all_of).collect::<Result<Vec<_>>>()?.concat();
        random.shuffle(&mut instances);
        let mut is_rewritten = false;
        for instance in instances.iter().take(INSTANCES_PER_RULE) {
            let Some(accepted) = instance.draw_constants(&mut random) else { continue };
            let limits = instance.constants_at_limits(&accepted, &mut random);
            for constants in [accepted].into_iter().chain(limits).take(FUNCTIONS_PER_INSTANCE) {
                is_rewritten |= simplify(instance, constants, &mut optimizer, &mut random)?;
            }
        }
        ensure!(is_rewritten, "no code in the shape of `{}` was rewritten", rule[0].text);
    }
    Ok(())
}

/// Checks each of the passes that apply rules on one function, and yields whether any changed it.
fn simplify(
    instance: &Instance,
    mut inputs: Inputs,
    optimizer: &mut Optimizer,
    random: &mut Rng,
) -> Result<bool> {
    let (root, before) = (Path::new(), module_of(instance, &inputs));
    let (op, mut is_rewritten) = (instance.op(&root).context("the root is no op")?, false);
    for pass in [Pass::Simplify, Pass::Rules, Pass::Rotate] {
        let mut after = before.clone();
        optimizer.run_on_module(&[pass], &mut after)?;
        let show = || format!("{}\n{}", text::print(&before), text::print(&after));
        verify_module(&after).with_context(show)?;
        let [old, new] = [&before, &after].map(|module| module.functions().next().unwrap().1);
        is_rewritten |= old.insts(old.entry()) != new.insts(new.entry());
        for _ in 0..INPUTS_PER_FUNCTION {
            let variables = instance.draw_variables(random);
            let found = run(new, variables.values().copied());
            inputs.extend(variables);
            let (expected, code) =
                (instance.original_outcome(&root, &inputs), instance.show(&inputs));
            ensure!(expected.allows(op, found), "{code} {expected}, but now {found}\n{}", show());
        }
    }
    Ok(is_rewritten)
}

/// A module whose one function takes the variables, and returns what the instance matches.
fn module_of(instance: &Instance, constants: &Inputs) -> Module {
    let params: Vec<Type> = instance.variables().map(|path| instance.ty(path)).collect();
    let mut builder = FunctionBuilder::new(Signature::new(params, instance.ty(&[])));
    let mut values: HashMap<_, _> =
        instance.variables().cloned().zip(builder.params().to_vec()).collect();
    for (path, &bits) in constants {
        values.insert(path.clone(), builder.constant(instance.ty(path), bits));
    }
    let result = build(instance, &Path::new(), &mut builder, &mut values);
    builder.ret(Some(result));
    let mut module = Module::new();
    let symbol = module.declare("f");
    module[symbol].definition = Definition::Function(builder.finish().into());
    module
}

fn build(
    instance: &Instance,
    path: &Path,
    builder: &mut FunctionBuilder,
    values: &mut HashMap<Path, Value>,
) -> Value {
    if let (None, Some(op)) = (values.get(path), instance.op(path)) {
        let operands = instance.operands(path);
        let operands: Vec<_> =
            operands.iter().map(|path| build(instance, path, builder, values)).collect();
        let mut inst = Inst::new(op, instance.ty(path), &operands);
        if op.info().takes(Operand::TrapCode) {
            inst = inst.with_immediate(TrapCode::FIRST_USER);
        }
        values.insert(path.clone(), builder.emit(inst));
    }
    values[path]
}

/// What a function of one block does.
fn run(function: &Function, inputs: impl Iterator<Item = i64>) -> Outcome {
    let mut known: HashMap<Value, i64> =
        function.params(function.entry()).iter().copied().zip(inputs).collect();
    let operand = |known: &HashMap<Value, i64>, value: Value| {
        let inst = &function[value];
        (inst.ty, inst.ty.unsigned(known.get(&value).copied().unwrap_or_else(|| inst.bits())))
    };
    let (&last, body) = function.insts(function.entry()).split_last().unwrap();
    for &value in body {
        let inst = &function[value];
        let operands: Vec<_> = inst.args().iter().map(|&arg| operand(&known, arg)).collect();
        let code = if inst.op.info().takes(Operand::TrapCode) { inst.immediate() } else { 0 };
        match Outcome::of(inst.op, inst.ty, &operands, code.into()) {
            Outcome::Yields(_, bits) => known.insert(value, bits as i64),
            end => return end,
        };
    }
    let (ty, bits) = operand(&known, function.list_of(&function[last])[0]);
    Outcome::Yields(ty, bits)
}
