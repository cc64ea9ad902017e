//! The conversions of `f16` that `decompose` writes out, on every `f16` and beside every tie.

use cranelift_entity::PrimaryMap;
use planish_ssa::eval::evaluate;
use planish_ssa::passes::{Optimizer, Pass};
use planish_ssa::soft_float::{constant_bits, convert, is_nan};
use planish_ssa::*;

/// The decomposed conversion, as a function from bits to bits.
fn conversion(to: Type, from: Type) -> impl Fn(u128) -> u128 {
    let mut builder = FunctionBuilder::new(Signature::new([from], to));
    let result = builder.convert(Op::Fconvert, to, builder.params()[0]);
    builder.ret(Some(result));
    let mut function = builder.finish();
    Optimizer::default().run(Pass::Decompose, &Module::new(), &mut function);
    let constants: PrimaryMap<Value, u128> = function.values.values().map(constant_bits).collect();
    move |input| {
        let (entry, mut bits) = (function.entry(), constants.clone());
        bits[function.params(entry)[0]] = input;
        for &value in function.body(entry) {
            let inst = &function[value];
            let has_half = inst.ty == Type::F16 || function[inst.arg(0)].ty == Type::F16;
            assert!(inst.op != Op::Fconvert || !has_half, "the conversion is not written out");
            let args: Vec<_> = inst.args().iter().map(|&arg| bits[arg]).collect();
            bits[value] = evaluate(inst.op, inst.ty, function[inst.arg(0)].ty, &args).unwrap();
        }
        bits[function.list_of(&function[function.terminator(entry)])[0]]
    }
}

fn check(to: Type, from: Type, inputs: impl Iterator<Item = u128>) {
    let decomposed = conversion(to, from);
    for input in inputs {
        let (found, expected) = (decomposed(input), convert(to, from, input));
        let is_right = found == expected || is_nan(to, found) && is_nan(to, expected);
        assert!(is_right, "{from} {input:#x} becomes {to} {found:#x}, not {expected:#x}");
    }
}

#[test]
fn every_half_widens_exactly() {
    for wider in [Type::F32, Type::F64] {
        check(wider, Type::F16, 0..=0xffff);
    }
}

#[test]
fn narrowing_rounds_to_nearest_even() {
    let value = |half| f64::from_bits(convert(Type::F64, Type::F16, half) as u64);
    let ties = (0..0x7c00).map(|half| (value(half) + value(half + 1).min(65536.0)) / 2.0);
    let others = [-1.0, -65520.0, -1e-9, 1e-30, 65536.0, 1e30, f64::INFINITY, f64::NAN];
    for wider in [Type::F32, Type::F64] {
        let numbers = ties.clone().chain(others);
        let numbers = numbers.map(|x| convert(wider, Type::F64, x.to_bits().into()));
        check(Type::F16, wider, numbers.flat_map(|bits| [bits - 1, bits, bits + 1]));
    }
}
