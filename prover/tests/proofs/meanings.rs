//! Holds the meanings in SMT to those in Rust, on edge values, for every op and every function.

use crate::Z3;
use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use libtest_mimic::Trial;
use planish_corpus::test_needing;
use planish_prover::forms::{Form, forms_of, is_scalar};
use planish_prover::meaning::{self, Scalar};
use planish_prover::solver;
use planish_prover::term::{INDEX_WIDTH, Term};
use planish_prover::trial::Outcome;
use planish_prover::values::{draw, edges};
use planish_rulegen::builtin::{self, Builtin};
use planish_ssa::{Op, Type};

pub fn tests() -> Vec<Trial> {
    let ops = Op::ALL.iter().filter(|&&op| is_scalar(op) && !small_forms(op).is_empty());
    let ops = ops.map(|&op| {
        let test = move || all_hold(small_forms(op).iter().map(op_agrees).collect::<Result<_>>()?);
        test_needing(format!("meaning::{}", op.name()), [Z3], test)
    });
    let builtins = builtin::ALL.iter().map(|builtin| {
        test_needing(format!("meaning::builtin::{}", builtin.name), [Z3], || {
            all_hold(vec![builtin_agrees(builtin)?])
        })
    });
    ops.chain(builtins).chain([test_needing("meaning::views", [Z3], views_are_exact)]).collect()
}

/// Something that must hold in each case, which gives its variables in the order of their names.
struct Fact {
    name: String,
    term: Term,
    cases: Vec<Vec<u64>>,
}

/// The forms that rules can meet.
fn small_forms(op: Op) -> Vec<Form> {
    let is_small =
        |form: &Form| !form.operands.iter().chain([&form.result]).any(|ty| ty.bits() > 64);
    forms_of(op).into_iter().filter(|form| is_small(form) && !form.has_soft_float()).collect()
}

/// Each edge value in each place, beside itself and beside others; and all pairs of the sharpest.
fn samples(types: &[Type]) -> Vec<Vec<u64>> {
    let (mut random, mut samples) = (Rng::with_seed(0), Vec::new());
    let mut sample = |chosen: &[(usize, i64)]| {
        let mut bits: Vec<u64> = types.iter().map(|&ty| draw(ty, &mut random) as u64).collect();
        chosen.iter().for_each(|&(place, value)| bits[place] = types[place].unsigned(value));
        samples.push(bits);
    };
    for (place, &ty) in types.iter().enumerate() {
        for edge in edges(ty).into_iter().map(|edge| edge as i64) {
            sample(&[(place, edge)]);
            sample(&[(0, edge), (place, edge)]);
        }
    }
    if let [x, y, ..] = *types {
        let sharpest = |ty: Type| [0, 1, -1, -1 << (ty.bits() - 1), !(-1 << (ty.bits() - 1))];
        sharpest(x)
            .into_iter()
            .for_each(|a| sharpest(y).into_iter().for_each(|b| sample(&[(0, a), (1, b)])));
    }
    samples.sort_unstable();
    samples.dedup();
    samples
}

fn op_agrees(&Form { op, ref operands, result }: &Form) -> Result<Fact> {
    let scalar = |(&ty, name)| Scalar::new(ty, &Term::variable(name));
    let mut scalars: Vec<Scalar> = operands.iter().zip(["0", "1", "2"]).map(scalar).collect();
    let (expected, fails) =
        (Scalar::new(result, &Term::variable("result")), Term::variable("fails").is(1));
    let agrees = |scalars: &[Scalar]| -> Result<Term> {
        let meaning = meaning::of_op(op, result, scalars, &Term::number(0, 64))?;
        // Both views of a float are checked: as a number, and through its bits.
        let through_bits = Scalar::new(result, &meaning.result.bits);
        let values_agree =
            expected.allows(op, &meaning.result).with("and", &expected.allows(op, &through_bits));
        Ok(meaning.fails.test("=", &fails).with("and", &fails.with("or", &values_agree)))
    };
    let mut fact = agrees(&scalars)?;
    if op.is_commutative() {
        scalars.swap(0, 1);
        fact = fact.with("and", &agrees(&scalars)?);
    }
    let case = |bits: Vec<u64>| {
        let typed: Vec<_> = operands.iter().copied().zip(bits.iter().copied()).collect();
        let outcome = match Outcome::of(op, result, &typed, 0) {
            Outcome::Yields(_, bits) => [0, bits],
            _ => [1, 0],
        };
        [bits, outcome.into()].concat()
    };
    let cases = samples(operands).into_iter().map(case).collect();
    Ok(Fact { name: format!("{operands:?} -> {result}"), term: fact, cases })
}

fn builtin_agrees(builtin: &Builtin) -> Result<Fact> {
    let operands = ["0", "1"].map(Term::variable);
    let meaning = meaning::of_builtin(builtin.name, &operands[..builtin.operand_count])?;
    let number = if builtin.is_test { meaning.to_bit().extend(false, 64) } else { meaning };
    let case = |bits: Vec<u64>| {
        let operands: Vec<i64> = bits.iter().map(|&bits| bits as i64).collect();
        [bits, vec![(builtin.compute)(&operands) as u64]].concat()
    };
    let cases = samples(&vec![Type::I64; builtin.operand_count]).into_iter().map(case).collect();
    Ok(Fact { name: builtin.name.into(), term: number.test("=", &Term::variable("result")), cases })
}

fn all_hold(facts: Vec<Fact>) -> Result<()> {
    let (mut script, mut questions) = (String::new(), Vec::new());
    for (index, Fact { name, term, cases }) in facts.iter().enumerate() {
        let (text, variables) = term.print();
        let params: String =
            variables.iter().map(|name| format!("({name} (_ BitVec 64))")).collect();
        script += &format!("(define-fun fact{index} ({params}) Bool {text})\n");
        for case in cases {
            let arguments: String = case.iter().map(|bits| format!(" #x{bits:016x}")).collect();
            script += &format!("(simplify (fact{index}{arguments}))\n");
            questions.push((name, case));
        }
    }
    let answers = solver::run(&script)?;
    if let Some(((name, case), answer)) = questions.iter().zip(&answers).find(|it| it.1 != "true") {
        bail!("SMT and Rust disagree at {name} on the operands and outcome {case:#x?}: {answer}");
    }
    ensure!(answers.len() == questions.len(), "z3 stopped early");
    Ok(())
}

/// Proves that the low bits and the single bits of what each op yields are what extraction gives.
fn views_are_exact() -> Result<()> {
    let is_narrow = |form: &Form| {
        let types = || form.operands.iter().chain([&form.result]);
        form.result.is_int() && types().all(|ty| ty.bits() <= 16)
    };
    let forms = Op::ALL.iter().filter(|&&op| is_scalar(op)).flat_map(|&op| small_forms(op));
    let mut script = String::new();
    for Form { op, operands, result } in forms.filter(is_narrow) {
        let scalar = |(&ty, name)| Scalar::new(ty, &Term::variable(name));
        let scalars: Vec<Scalar> = operands.iter().zip(["0", "1", "2"]).map(scalar).collect();
        let bits = meaning::of_op(op, result, &scalars, &Term::number(0, 64))?.result.bits;
        let index = Term::variable("index").low(result.bits().ilog2());
        let plain = bits.with("bvlshr", &index.extend(false, result.bits())).field(0, 1);
        let mut views = vec![(bits.bit(&index.extend(false, INDEX_WIDTH)), plain)];
        views.extend([3, result.bits() - 1].map(|width| (bits.low(width), bits.field(0, width))));
        let masks = [7, 6, -1].map(|mask| bits.like(mask));
        views.extend(masks.map(|mask| (bits.masked(&mask), bits.with("bvand", &mask))));
        for (view, plain) in views {
            let (differ, variables) = view.test("distinct", &plain).print();
            script += &solver::query(&variables, &differ, "");
        }
    }
    let answers = solver::run(&script)?;
    ensure!(
        !answers.is_empty() && answers.iter().all(|it| it == "unsat"),
        "z3 answered {answers:?}"
    );
    Ok(())
}
