//! Vectors in pieces, against the same ones read for a machine on which they go lane by lane.

use fastrand::Rng;
use planish_ssa::interpret::{Interpreter, Streams};
use std::io;

const INTEGERS: [&str; 5] = ["i1", "i8", "i16", "i32", "i64"];
const FLOATS: [&str; 2] = ["float", "double"];
const COUNTS: [u32; 9] = [1, 2, 3, 4, 7, 8, 16, 20, 32];
/// The room for each operand, and for the result.
const ROOM: usize = 256;

/// Checks a `body` that computes `%r`, a `result`, from `%x`, `%y` and `%z`. In both, `V` stands for the
/// operands' type, `L` for its lane, `N` for their number and `M` for the vector of as many `i1`.
fn check(lane: &str, count: u32, result: &str, body: &str) {
    let loads = ["x", "y", "z"].iter().zip((0..).step_by(ROOM)).map(|(name, offset)| {
        format!(
            "%at{name} = getelementptr i8, ptr %p, i64 {offset}\n%{name} = load V, ptr %at{name}\n"
        )
    });
    let (loads, offset) = (loads.collect::<String>(), 3 * ROOM);
    let source = format!(
        "define void @f(ptr %p) {{\n{loads}{body}
         %out = getelementptr i8, ptr %p, i64 {offset}
         store {result} %r, ptr %out
         ret void\n}}"
    );
    let source = source.replace('V', "<N x L>").replace('M', "<N x i1>");
    let source = source.replace('N', &count.to_string()).replace('L', lane);
    let modules = ["x86_64", "riscv64"].map(|machine| {
        super::read_valid(&format!("target triple = \"{machine}-linux-gnu\"\n{source}"))
    });
    let mut random = Rng::with_seed(count.into());
    for _ in 0..6 {
        let byte = || [0, 0, 0xff, 0x80, 0x7f, random.u8(..), random.u8(..)][random.usize(..7)];
        let mut input: Vec<u8> = std::iter::repeat_with(byte).take(4 * ROOM).collect();
        // Some lanes of `%x` and `%y` are equal.
        let shared = 8 * random.usize(..4);
        input.copy_within(shared..shared + 8, ROOM + shared);
        // The byte of a lone `i1` must be 0 or 1.
        for (name, operand) in "xyz".chars().zip(input.chunks_mut(ROOM)) {
            if ["i1", "<1 x i1>"].iter().any(|ty| source.contains(&format!("{ty}, ptr %at{name}")))
            {
                operand[0] &= 1;
            }
        }
        let [in_pieces, in_lanes] = modules.each_ref().map(|module| {
            let (input_stream, output, error) =
                (&mut io::empty(), &mut io::sink(), &mut io::sink());
            let (mut bytes, streams) =
                (input.clone(), Streams { input: input_stream, output, error });
            let outcome = Interpreter::new(module, streams)
                .and_then(|mut it| it.call_on(module.find("f").unwrap(), &mut bytes));
            outcome.map_or_else(|fault| panic!("{fault}\n{source}"), |()| bytes)
        });
        assert!(in_pieces == in_lanes, "{source}");
    }
}

fn for_each_vector(lanes: &[&str], mut each: impl FnMut(&str, u32)) {
    lanes.iter().for_each(|lane| COUNTS.into_iter().for_each(|count| each(lane, count)));
}

fn bits(lane: &str) -> u32 {
    match lane {
        "float" => 32,
        "double" => 64,
        _ => lane[1..].parse().unwrap(),
    }
}

#[test]
fn integer_arithmetic() {
    for_each_vector(&INTEGERS, |lane, count| {
        let check = |result: &str, body: &str| check(lane, count, result, body);
        for op in ["add", "sub", "mul", "and", "or", "xor"] {
            check("V", &format!("%r = {op} V %x, %y"));
        }
        for name in "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat".split(' ') {
            check("V", &format!("%r = call V @llvm.{name}(V %x, V %y)"));
        }
        for name in "add mul and or xor smin smax umin umax".split(' ') {
            check("L", &format!("%r = call L @llvm.vector.reduce.{name}(V %x)"));
        }
        check("V", "%r = call V @llvm.abs(V %x, i1 false)");
        if bits(lane) > 8 {
            check("V", "%r = call V @llvm.bswap(V %x)");
        }
    });
}

#[test]
fn shifts() {
    for_each_vector(&INTEGERS[1..], |lane, count| {
        let check = |body: String| check(lane, count, "V", &body);
        let splat = "%a = extractelement V %y, i32 0  %b = and L %a, 7  %c = insertelement V poison, L %b, i32 0
                     %n = shufflevector V %c, V poison, <N x i32> zeroinitializer";
        for op in ["shl", "lshr", "ashr"] {
            check(format!("%r = {op} V %x, splat (L 3)"));
            check(format!("{splat} %r = {op} V %x, %n"));
            check(format!("%n = and V %y, splat (L 7)  %r = {op} V %x, %n"));
        }
        for (name, distance) in [("fshl", 0), ("fshl", 3), ("fshr", 64), ("fshr", 69)] {
            check(format!("%r = call V @llvm.{name}(V %x, V %y, V splat (L {distance}))"));
        }
    });
}

#[test]
fn float_arithmetic() {
    for_each_vector(&FLOATS, |lane, count| {
        let check = |body: &str| check(lane, count, "V", body);
        for op in ["fadd", "fsub", "fmul", "fdiv"] {
            check(&format!("%r = {op} V %x, %y"));
        }
        check("%r = fneg V %x");
        check("%r = call V @llvm.fabs(V %x)");
        check("%r = call V @llvm.copysign(V %x, V %y)");
        check("%r = call V @llvm.fmuladd(V %x, V %y, V %z)");
    });
}

#[test]
fn comparisons_and_selects() {
    let of_floats = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";
    for (lanes, op, predicates) in [
        (&INTEGERS[..], "icmp", "eq ne slt sle sgt sge ult ule ugt uge"),
        (&FLOATS, "fcmp", of_floats),
    ] {
        for_each_vector(lanes, |lane, count| {
            for predicate in predicates.split(' ') {
                check(lane, count, "M", &format!("%r = {op} {predicate} V %x, %y"));
            }
            check(lane, count, "V", "%m = load M, ptr %atz  %r = select M %m, V %x, V %y");
        });
    }
}

#[test]
fn conversions() {
    for_each_vector(&INTEGERS, |lane, count| {
        for other in INTEGERS.into_iter().filter(|&other| other != lane) {
            let ops = if bits(other) < bits(lane) { &["trunc"][..] } else { &["zext", "sext"] };
            let to = format!("<N x {other}>");
            ops.iter().for_each(|op| check(lane, count, &to, &format!("%r = {op} V %x to {to}")));
        }
        for (float, sign) in FLOATS.into_iter().flat_map(|float| [(float, 's'), (float, 'u')]) {
            let to = format!("<N x {float}>");
            check(lane, count, &to, &format!("%r = {sign}itofp V %x to {to}"));
            // Cutting off low bits keeps the float from rounding out of range.
            let exact = if bits(lane) > 16 { -1i64 << (bits(lane) - 16) } else { -1 };
            let there = format!("%e = and V %x, splat (L {exact})  %f = {sign}itofp V %e to {to}");
            check(lane, count, "V", &format!("{there}  %r = fpto{sign}i {to} %f to V"));
        }
    });
}

#[test]
fn bitcasts() {
    for_each_vector(&[&INTEGERS[..], &FLOATS].concat(), |lane, count| {
        let size = bits(lane) * count;
        let others = INTEGERS.into_iter().chain(FLOATS).chain(["i4", "i128", "half"]);
        let width = |other: &str| if other == "half" { 16 } else { bits(other) };
        for other in others
            .filter(|other| size.is_multiple_of(width(other)) && (width(other) >= 8 || size <= 128))
        {
            let vector = format!("<{} x {other}>", size / width(other));
            let scalar = if size == width(other) { other.into() } else { format!("i{size}") };
            for to in [vector, scalar] {
                check(lane, count, &to, &format!("%r = bitcast V %x to {to}"));
                check(
                    lane,
                    count,
                    "V",
                    &format!("%w = load {to}, ptr %aty  %r = bitcast {to} %w to V"),
                );
            }
        }
    });
}

#[test]
fn lanes() {
    for_each_vector(&[&INTEGERS[..], &FLOATS].concat(), |lane, count| {
        let start = "%b = load i8, ptr %atz  %i = urem i8 %b, N  %l = load L, ptr %aty";
        for index in ["%i".into(), "0".into(), (count / 2).to_string(), (count - 1).to_string()] {
            let insertion = format!("insertelement V %x, L %l, i8 {index}");
            check(lane, count, "L", &format!("{start} %r = extractelement V %x, i8 {index}"));
            check(lane, count, "V", &format!("{start} %r = {insertion}"));
            check(
                lane,
                count,
                "L",
                &format!("{start} %v = {insertion} %r = extractelement V %v, i8 0"),
            );
        }
    });
}

#[test]
fn shuffles() {
    let mut random = Rng::with_seed(1);
    for_each_vector(&[&INTEGERS[..], &FLOATS].concat(), |lane, count| {
        for length in COUNTS.into_iter().chain([count; 12]) {
            let (start, step, limit) =
                (random.u32(..2 * count), random.u32(..5), count << random.u32(..2));
            let picks = (0..length).map(|index| match step {
                3 => (start + index / 2 + index % 2 * count) % limit,
                4 => random.u32(..limit),
                _ => (start + step * index) % limit,
            });
            let picks: Vec<_> = picks.collect();
            // A second shuffle puts zeros in the lanes that the first leaves free.
            let (mut first, mut second) = (Vec::new(), Vec::new());
            for (index, pick) in (0..).zip(picks) {
                let is_free = random.u32(..4) == 0;
                first.push(if is_free { "i32 poison".into() } else { format!("i32 {pick}") });
                second.push(format!("i32 {}", if is_free { length } else { index }));
            }
            let (to, [first, second]) =
                (format!("<{length} x L>"), [first, second].map(|all| all.join(", ")));
            let body = format!(
                "%s = shufflevector V %x, V %y, <{length} x i32> <{first}>
                 %r = shufflevector {to} %s, {to} zeroinitializer, <{length} x i32> <{second}>"
            );
            check(lane, count, &to, &body);
        }
    });
}
