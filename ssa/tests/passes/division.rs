//! Division by a constant, which is no rule and so has no proof, on the dividends where it would fail.

use crate::random::Random;
use cranelift_entity::PrimaryMap;
use planish_ssa::eval::evaluate;
use planish_ssa::passes::{Optimizer, Pass};
use planish_ssa::*;

/// What a function of one block returns, if it is defined.
fn run(function: &Function, input: i64) -> Option<u128> {
    let constant = |inst: &Inst| u128::from(inst.ty.unsigned(inst.bits()));
    let mut bits: PrimaryMap<Value, u128> = function.values.values().map(constant).collect();
    let param = function.params(function.entry())[0];
    bits[param] = function[param].ty.unsigned(input).into();
    let (&last, body) = function.insts(function.entry()).split_last().unwrap();
    for &value in body {
        let inst = &function[value];
        let args: Vec<_> = inst.args().iter().map(|&arg| bits[arg]).collect();
        bits[value] = evaluate(inst.op, inst.ty, function[inst.arg(0)].ty, &args)?;
    }
    Some(bits[function.list_of(&function[last])[0]])
}

#[test]
fn division_by_a_constant_is_exact() {
    let (mut random, mut optimizer) = (Random::new(0), Optimizer::default());
    for ty in TypeSet::SMALL_INT.iter() {
        let large: Vec<_> = (0..crate::cases(500)).map(|_| random.number(ty)).collect();
        for divisor in (-128..300).chain(large).filter(|&divisor| ty.wrap(divisor) != 0) {
            for op in [Op::Sdiv, Op::Srem, Op::Udiv, Op::Urem] {
                let mut builder = FunctionBuilder::new(Signature::new([ty], ty));
                let result = builder.binary_constant(op, builder.params()[0], divisor);
                builder.ret(Some(result));
                let old = builder.finish();
                let mut new = old.clone();
                optimizer.run(Pass::Simplify, &Module::new(), &mut new);
                let divides = |&value: &Value| new[value].op.effect() == Effect::Partial;
                let is_least = ty.wrap(divisor) == -1 << (ty.bits() - 1);
                assert!(is_least || !new.insts(new.entry()).iter().any(divides));

                // A multiplier that is slightly off first shows beside the greatest multiples.
                let max = ty.unsigned(-1);
                let magnitudes = [ty.unsigned(divisor), ty.wrap(divisor).unsigned_abs()];
                let ends = [0, max / 2, max / 2 + 1, max].into_iter();
                let multiples = ends.flat_map(|end| magnitudes.map(|it| [end, end - end % it]));
                for near in multiples.flatten().map(|near| near as i64) {
                    for x in [-1, 0, 1].map(|step| near.wrapping_add(step)) {
                        for x in [x, x.wrapping_neg()] {
                            assert_eq!(run(&new, x), run(&old, x), "{op:?}.{ty} {x}, {divisor}");
                        }
                    }
                }
            }
        }
    }
}
