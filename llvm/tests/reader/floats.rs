//! The float operations that the reader builds out of others, on every class of float.

use std::cmp::Ordering::{Equal, Greater, Less};

/// A float of each class, in the order of `llvm.is.fpclass`'s bits. All are exact as `float`s but
/// the subnormal ones, which differ by type.
fn samples(ty: &str) -> [f64; 10] {
    let subnormal = if ty == "float" { f32::from_bits(1).into() } else { f64::from_bits(1) };
    let [signalling, quiet] = [0x7ff4 << 48, 0xfff8 << 48].map(f64::from_bits);
    let infinity = f64::INFINITY;
    [signalling, quiet, -infinity, -300.5, -subnormal, -0.0, 0.0, subnormal, 5.75, infinity]
}

fn spell(ty: &str, value: f64) -> String {
    format!("{ty} 0x{:016X}", value.to_bits())
}

#[test]
fn comparisons() {
    let pairs = samples("double").map(|x| samples("double").map(|y| (x, y))).concat();
    let spell_pair = |&(x, y)| format!("{}, {}", spell("double", x), spell("double", y));
    let calls: Vec<_> = pairs.iter().map(spell_pair).collect();
    for (ordered, unordered, outcomes) in [
        ("false", "uno", &[][..]),
        ("oeq", "ueq", &[Equal]),
        ("one", "une", &[Less, Greater]),
        ("olt", "ult", &[Less]),
        ("ole", "ule", &[Less, Equal]),
        ("ogt", "ugt", &[Greater]),
        ("oge", "uge", &[Greater, Equal]),
        ("ord", "true", &[Less, Equal, Greater]),
    ] {
        for (name, if_nan) in [(ordered, false), (unordered, true)] {
            let body = format!("%r = fcmp {name} double %x, %y ret i1 %r");
            let definition = format!("define i1 @f(double %x, double %y) {{ {body} }}");
            let holds = |(x, y): &(f64, f64)| {
                x.partial_cmp(y).map_or(if_nan, |order| outcomes.contains(&order))
            };
            let expected: Vec<u128> = pairs.iter().map(|pair| holds(pair).into()).collect();
            assert_eq!(super::results(&definition, 1, &calls), expected, "{name}");
        }
    }
}

#[test]
fn classes() {
    for (ty, suffix) in [("float", "f32"), ("double", "f64")] {
        let calls = samples(ty).map(|value| spell(ty, value));
        for classes in 0..1024 {
            let body = format!("%r = call i1 @llvm.is.fpclass.{suffix}({ty} %x, i32 {classes})");
            let definition = format!("define i1 @f({ty} %x) {{ {body} ret i1 %r }}");
            let expected: Vec<u128> = (0..10).map(|class| classes >> class & 1).collect();
            assert_eq!(super::results(&definition, 1, &calls), expected, "{definition}");
        }
    }
}

#[test]
fn saturating_conversions() {
    let calls = samples("double").map(|value| spell("double", value));
    for bits in [1, 3, 8, 9, 32, 40, 64, 100, 128] {
        let mask = u128::MAX >> (128 - bits);
        let greatest = (mask >> 1) as i128;
        let signed =
            samples("double").map(|x| (x as i128).clamp(!greatest, greatest) as u128 & mask);
        let unsigned = samples("double").map(|x| (x as u128).min(mask));
        for (name, expected) in [("fptosi", signed), ("fptoui", unsigned)] {
            let body = format!("%r = call i{bits} @llvm.{name}.sat.i{bits}.f64(double %x)");
            let definition = format!("define i{bits} @f(double %x) {{ {body} ret i{bits} %r }}");
            assert_eq!(super::results(&definition, bits, &calls), expected, "{definition}");
        }
    }
}
