//! That the generator reaches all that it is meant to.

use anyhow::{Result, ensure};
use planish_generator::properties::Outcome;
use planish_generator::{Program, Threads, bytes_of_seed};
use planish_ssa::analysis::{Dominators, FlowGraph};
use planish_ssa::*;
use std::collections::BTreeSet;

fn programs(count: u64) -> impl Iterator<Item = Program> {
    (0..count).map(|seed| Program::generate(&bytes_of_seed(seed), "", Threads::Allowed))
}

/// The first aggregate stands for them all.
const AGGREGATE: Type = Type::from_index(Type::BUILT_IN_COUNT as u16);

/// What `T` and `U` stand for in an instruction, with `void` for one that its row lacks.
fn typing(function: &Function, inst: &Inst) -> [Type; 2] {
    let info = inst.op.info();
    let operands = info
        .operands
        .iter()
        .zip(inst.args())
        .map(|(&(_, operand), &arg)| (operand, function[arg].ty));
    let uses: Vec<_> = operands.chain([(Operand::Value(info.result), inst.ty)]).collect();
    [TypeRule::T, TypeRule::U].map(|rule| {
        let found = uses.iter().find(|(operand, _)| *operand == Operand::Value(rule));
        found.map_or(Type::VOID, |&(_, ty)| ty.min(AGGREGATE))
    })
}

pub fn every_op_at_every_type() -> Result<()> {
    let members = |set: TypeSet| match set {
        TypeSet::EMPTY => vec![Type::VOID],
        _ => set.iter().chain(set.contains(AGGREGATE).then_some(AGGREGATE)).collect(),
    };
    let mut missing = BTreeSet::new();
    for &op in Op::ALL {
        let [all_t, all_u] = op.info().variables.map(members);
        let pairs = all_t.iter().flat_map(|&t| all_u.iter().map(move |&u| [t, u]));
        missing.extend(
            pairs
                .filter(|&[t, u]| planish_prover::forms::widths_agree(op, t, u))
                .filter(|&[t, u]| planish_prover::forms::is_exact(op, t, u))
                // No machine has both.
                .filter(|pair| !(pair.contains(&Type::F80) && pair.contains(&Type::IBM128)))
                .map(|pair| (op, pair)),
        );
    }
    for program in programs(20_000) {
        for (_, function) in program.module.functions() {
            function
                .values
                .values()
                .for_each(|inst| _ = missing.remove(&(inst.op, typing(function, inst))));
        }
        if missing.is_empty() {
            break;
        }
    }
    ensure!(missing.is_empty(), "these are never generated: {missing:?}");
    Ok(())
}

fn is_irreducible(function: &Function) -> bool {
    let (mut flow, mut dominators) = (FlowGraph::default(), Dominators::default());
    flow.compute(function);
    dominators.compute(function, &flow);
    flow.order().iter().enumerate().any(|(index, &block)| {
        let mut targets = function.edges_from(block).iter().map(|edge| function.edges[edge].target);
        targets.any(|target| {
            flow.order()[..index].contains(&target) && !dominators.dominates(target, block)
        })
    })
}

fn passes_any(function: &Function, test: fn(Passing) -> bool) -> bool {
    function.signature.params.iter().any(|param| test(param.passing))
}

/// What ops and types do not show. Each must be in at least one of a thousand programs.
pub fn every_feature() -> Result<()> {
    type Feature = (&'static str, fn(&Function) -> bool);
    let mut missing: Vec<Feature> = vec![
        ("irreducible flow", is_irreducible),
        ("a function that is always inlined", |function| function.inlining == Inlining::Always),
        ("a call that returns twice", |function| {
            function.signatures.values().any(|call| call.returns_twice)
        }),
        ("an indirect call", |function| {
            function
                .values
                .values()
                .any(|inst| inst.op == Op::Call && !function[inst.arg(0)].is_constant())
        }),
        ("arguments on the stack", |function| function.signature.params.len() > 16),
        ("a copy", |function| {
            passes_any(function, |passing| matches!(passing, Passing::ByValue { .. }))
        }),
        ("a group", |function| passes_any(function, |passing| passing == Passing::Group)),
        ("a result pointer", |function| {
            passes_any(function, |passing| passing == Passing::ResultPointer)
        }),
        ("a large frame", |function| function.slots.values().any(|slot| slot.size > 1 << 16)),
        ("an inlined scope", |function| function.scopes.values().any(|scope| scope.call.is_some())),
        ("a variable in a slot", |function| {
            function.variables.values().any(|own| own.home.is_some())
        }),
    ];
    let (mut handled, mut unhandled) = (0, 0);
    for program in programs(1000) {
        missing.retain(|(_, test)| !program.module.functions().any(|(_, function)| test(function)));
        match Outcome::interpreted(&program, &program.module)?.trap {
            Some(trap) if program.module.trap_handlers.contains_key(&TrapCode(trap.code)) => {
                handled += 1
            }
            Some(_) => unhandled += 1,
            None => {}
        }
    }
    let missing: Vec<&str> = missing.iter().map(|&(name, _)| name).collect();
    ensure!(missing.is_empty(), "these are never generated: {missing:?}");
    ensure!(handled > 0 && unhandled > 0, "{handled} traps have a handler, and {unhandled} none");
    ensure!(handled + unhandled < 250, "too many programs trap before their end");
    Ok(())
}
