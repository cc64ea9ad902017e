//! Probes of the kinds of input that other backends have got wrong, each widened to every type and
//! count. `docs/testing.md` lists the kinds.

use crate::probe::{Probe, RESULT, Record, set_field};
use planish_ssa::{Type, text};
use std::ops::Range;

const INTEGERS: [(&str, u32); 5] =
    [("i8", 8), ("i16", 16), ("i32", 32), ("i64", 64), ("i128", 128)];
const SHIFTS: [&str; 5] = ["rotl", "rotr", "shl", "ushr", "sshr"];
/// It has all its upper bits set at every narrower width, and no symmetry.
const PATTERN: u128 = 0xffff_fffe_fdfc_fbfa_fff9_fff8_fff7_f6b5;

pub fn probes() -> Vec<Probe> {
    [every_count(), near_rotates(), spilled_sums(), wrapping_indices(), unused_checked_loads()]
        .into_iter()
        .flatten()
        .collect()
}

/// A probe whose `body` makes `result` of `x` and `y`, which are cut from wider fields to a type.
fn probe(ty: &str, body: &str, inputs: impl IntoIterator<Item = (u128, u128)>) -> Probe {
    let [x, y] = ["x", "y"].map(|name| match ty {
        "i128" => format!("{name} = load.i128 at_{name}"),
        _ => format!("wide_{name} = load.i128 at_{name}\n{name} = trunc.{ty} wide_{name}"),
    });
    let source = format!(
        "function @probe(record: ptr) {{
             at_x = offset record, 0
             at_y = offset record, 16
             at_result = offset record, {RESULT}
             {x}\n{y}\n{body}
             store at_result, result
             return
         }}"
    );
    let module =
        text::parse(&source).unwrap_or_else(|error| panic!("{}", error.locate("a probe", &source)));
    let record = |(x, y)| {
        let mut record: Record = std::array::from_fn(|index| index as u8);
        [(0, x), (16, y)]
            .into_iter()
            .for_each(|(offset, bits)| set_field(&mut record, offset, !0, bits));
        record
    };
    let function = module.functions().next().expect("it has one").1.clone();
    Probe { function, records: inputs.into_iter().map(record).collect(), loose_nan: None }
}

/// [`PATTERN`] with each of some counts, which have garbage above their low byte.
fn with_counts(counts: Range<u32>) -> impl Iterator<Item = (u128, u128)> {
    counts.map(|count| (PATTERN, !0xff | u128::from(count)))
}

/// Counts go past the width, in a register and as constants.
fn every_count() -> Vec<Probe> {
    let mut probes = Vec::new();
    for ((ty, width), op) in INTEGERS.into_iter().flat_map(|ty| SHIFTS.map(|op| (ty, op))) {
        probes.push(probe(ty, &format!("result = {op} x, y"), with_counts(0..256)));
        for count in (0..=width + 1).chain([65, 127, 255]) {
            probes.push(probe(ty, &format!("result = {op} x, {count}:i32"), with_counts(0..1)));
        }
    }
    probes
}

/// Counts that miss the width, a signed shift, two sources, and a join that differs at a count of 0.
fn near_rotates() -> Vec<Probe> {
    let mut probes = Vec::new();
    for ((ty, width), join) in
        INTEGERS.into_iter().flat_map(|ty| ["or", "xor", "add"].map(|join| (ty, join)))
    {
        for (right, source, sum) in [
            ("ushr", "x", width),
            ("ushr", "x", width - 1),
            ("ushr", "x", width + 1),
            ("sshr", "x", width),
            ("ushr", "other", width),
        ] {
            for count in ["y", "0", "3"] {
                let body = format!(
                    "other = not x
                     rest = sub {sum}:{ty}, {count}
                     high = shl x, {count}
                     low = {right} {source}, rest
                     result = {join} high, low"
                );
                probes.push(probe(
                    ty,
                    &body,
                    with_counts(0..if count == "y" { width + 2 } else { 1 }),
                ));
            }
        }
    }
    probes
}

/// More narrow results are live than there are registers, and each is extended after it comes back.
fn spilled_sums() -> Vec<Probe> {
    const LIVE: usize = 40;
    let mut probes = Vec::new();
    for ((ty, _), extension) in
        INTEGERS[..3].iter().flat_map(|&ty| ["zext", "sext"].map(|op| (ty, op)))
    {
        for op in ["add", "sub", "mul", "xor", "shl"] {
            let made = (0..LIVE)
                .map(|n| format!("v{} = {op} v{n}, y\nstore at_result, v{0} [volatile]\n", n + 1));
            let used = (0..LIVE).map(|n| format!("e{n} = {extension}.i64 v{}\nstore at_result, e{n} [volatile]\ns{0} = add s{n}, e{n}\n", n + 1));
            let body = format!(
                "v0 = not x\ns0 = load.i64 record\n{}result = not s{LIVE}",
                made.chain(used).collect::<String>()
            );
            probes.push(probe(
                ty,
                &body,
                [(PATTERN, PATTERN >> 8), (5, !6), (!PATTERN, 1), (0x7fff_ff7f, 0x4000_4041)],
            ));
        }
    }
    probes
}

/// An index that wraps in its own width must not be scaled or displaced in the address's.
fn wrapping_indices() -> Vec<Probe> {
    let mut probes = Vec::new();
    for ((ty, width), extension) in
        INTEGERS[..3].iter().flat_map(|&ty| ["zext", "sext"].map(|op| (ty, op)))
    {
        let scalings = (1..=3).flat_map(|n| {
            [format!("shl x, {n}"), format!("mul x, {}", 1 << n)]
                .map(|op| (op, 1 << (width - n) | 5))
        });
        for (arithmetic, x) in scalings.chain([("add x, 48".into(), (1 << width) - 8)]) {
            for loaded in [Type::I8, Type::I16, Type::I32, Type::I64, Type::F64] {
                let body = format!(
                    "index = {arithmetic}
                     bytes = {extension}.i64 index
                     address = offset record, bytes
                     result = load.{loaded} address"
                );
                probes.push(probe(ty, &body, [(x, 0), (x | !0 << width, 0)]));
            }
        }
    }
    probes
}

/// A check stays where it is, though what it guards is used on one side of a branch or on none.
fn unused_checked_loads() -> Vec<Probe> {
    let checks = ["nilcheck chosen, nil", "offset record, index", "offset record, quotient"];
    let guards = ["", "index = boundscheck 0, x, bounds", "quotient = udiv 0, x"];
    let mut probes = Vec::new();
    for (check, guard) in checks.into_iter().zip(guards) {
        for passed in ["loaded", "2"] {
            let body = format!(
                "is_nil = eq x, 0
                 chosen = select is_nil, nil, record
                 {guard}
                 address = {check}
                 loaded = load.i64 address
                 is_wanted = ne y, 0
                 branch is_wanted, wanted, done(1)
                 wanted:
                 store at_y, 0:i8
                 jump done({passed})
                 done(result: i64):"
            );
            probes.push(probe("i64", &body, [(0, 0), (0, 1), (1, 0), (1, 1)]));
        }
    }
    probes
}
