//! Every operation on integers of more than 128 bits, against `num-bigint`.

use num_bigint::BigInt;

const WIDTHS: [u32; 6] = [129, 136, 168, 192, 255, 328];

/// An integer of some width.
struct Number {
    unsigned: BigInt,
    signed: BigInt,
}

fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

impl Number {
    fn new(bits: u32, value: BigInt) -> Number {
        let unsigned = value & (power(bits) - 1);
        let signed = &unsigned - (&unsigned & power(bits - 1)) * 2;
        Number { unsigned, signed }
    }
}

fn samples(bits: u32) -> Vec<Number> {
    let pattern = BigInt::from(0x9e37_79b9_7f4a_7c15u64).pow(bits / 63 + 1);
    let edges = [0.into(), 1.into(), (-1).into(), power(64), power(128) - 1, power(bits - 1)];
    let values = edges.into_iter().chain([power(bits - 1) - 1, !&pattern, pattern]);
    values.map(|value| Number::new(bits, value)).collect()
}

/// Checks `body`, which makes a `%r` of `result_bits` from `%x` and `%y` of type `T`, on each pair.
/// The result is read with its spare bits, which must be zero.
fn check_pairs(
    [bits, result_bits]: [u32; 2],
    body: &str,
    [xs, ys]: [&[Number]; 2],
    model: impl Fn(&Number, &Number) -> BigInt,
) {
    let shown_bits = (result_bits / 128 + 1) * 128;
    let definition = format!(
        "define internal i128 @f(T %x, T %y, i64 %part) {{
            %shown = alloca i{shown_bits}
            {body}
            %whole = zext i{result_bits} %r to i{shown_bits}
            store i{shown_bits} %whole, ptr %shown
            %place = getelementptr i128, ptr %shown, i64 %part
            %found = load i128, ptr %place
            ret i128 %found
        }}"
    );
    let definition = definition.replace('T', &format!("i{bits}"));
    let (mut calls, mut expected) = (Vec::new(), Vec::new());
    for (x, y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
        let answer = Number::new(result_bits, model(x, y)).unsigned;
        for part in 0..shown_bits / 128 {
            calls.push(format!("i{bits} {}, i{bits} u0x{:X}, i64 {part}", x.signed, y.unsigned));
            expected.push(Number::new(128, &answer >> (128 * part)).unsigned);
        }
    }
    let found = super::results(&definition, 128, &calls);
    for ((call, found), expected) in calls.iter().zip(found).zip(expected) {
        assert_eq!(BigInt::from(found), expected, "{definition} on {call}");
    }
}

fn check_binary(body: &str, model: impl Fn(&Number, &Number) -> BigInt) {
    for bits in WIDTHS {
        check_pairs([bits, bits], body, [&samples(bits); 2].map(Vec::as_slice), &model);
    }
}

fn check_unary(widths: [u32; 2], body: &str, model: impl Fn(&Number) -> BigInt) {
    let xs = samples(widths[0]);
    check_pairs(widths, body, [&xs, &xs[..1]], |x, _| model(x));
}

#[test]
fn arithmetic_and_logic() {
    check_binary("%r = add T %x, %y", |x, y| &x.unsigned + &y.unsigned);
    check_binary("%r = sub T %x, %y", |x, y| &x.unsigned - &y.unsigned);
    check_binary("%r = mul T %x, %y", |x, y| &x.unsigned * &y.unsigned);
    check_binary("%r = and T %x, %y", |x, y| &x.unsigned & &y.unsigned);
    check_binary("%r = or T %x, %y", |x, y| &x.unsigned | &y.unsigned);
    check_binary("%r = xor T %x, %y", |x, y| &x.unsigned ^ &y.unsigned);
    check_unary([4095, 4095], "%r = mul T %x, %x", |x| x.unsigned.pow(2));
}

#[test]
fn division() {
    for bits in WIDTHS {
        let (xs, mut ys) = (samples(bits), samples(bits));
        ys[0] = Number::new(bits, 10.into());
        let check = |op: &str, model: fn(&Number, &Number) -> BigInt| {
            check_pairs([bits, bits], &format!("%r = {op} T %x, %y"), [&xs, &ys], model);
        };
        check("udiv", |x, y| &x.unsigned / &y.unsigned);
        check("urem", |x, y| &x.unsigned % &y.unsigned);
        check("sdiv", |x, y| &x.signed / &y.signed);
        check("srem", |x, y| &x.signed % &y.signed);
    }
}

/// The nearest number to `x` that an integer of `bits` can hold.
fn saturated(bits: u32, is_signed: bool, x: BigInt) -> BigInt {
    let least = if is_signed { -power(bits - 1) } else { 0.into() };
    x.clamp(least.clone(), least + power(bits) - 1)
}

#[test]
fn intrinsics_of_two_numbers() {
    for bits in WIDTHS {
        let all = samples(bits);
        let counts = [0, 1, 64, bits - 1].map(|count| Number::new(bits, count.into()));
        for (letter, is_signed) in [('s', true), ('u', false)] {
            let check = |name: &str, ys: &[Number], model: &dyn Fn(BigInt, BigInt) -> BigInt| {
                let body = format!("%r = call T @llvm.{letter}{name}.T(T %x, T %y)");
                let read =
                    |x: &Number| if is_signed { x.signed.clone() } else { x.unsigned.clone() };
                check_pairs([bits, bits], &body, [&all, ys], |x, y| model(read(x), read(y)));
            };
            let fit = |x| saturated(bits, is_signed, x);
            check("min", &all, &|x, y| x.min(y));
            check("max", &all, &|x, y| x.max(y));
            check("cmp", &all, &|x, y| (x.cmp(&y) as i8).into());
            check("add.sat", &all, &|x, y| fit(x + y));
            check("sub.sat", &all, &|x, y| fit(x - y));
            check("shl.sat", &counts, &|x, y| fit(x << u32::try_from(y).unwrap()));
        }
        let check = |name: &str, shift: fn(u32, u32) -> u32| {
            let body = format!("%low = mul T %x, 7 %r = call T @llvm.{name}.T(T %x, T %low, T %y)");
            check_pairs([bits, bits], &body, [&all, &all], |x, count| {
                let both = (&x.unsigned << bits) + Number::new(bits, &x.unsigned * 7).unsigned;
                both >> shift(bits, u32::try_from(&count.unsigned % bits).unwrap())
            });
        };
        check("fshl", |bits, count| bits - count);
        check("fshr", |_, count| count);
    }
}

#[test]
fn intrinsics_of_one_number() {
    for bits in WIDTHS {
        let check = |name: &str, flag: &str, model: &dyn Fn(&Number) -> BigInt| {
            check_unary([bits, bits], &format!("%r = call T @llvm.{name}.T(T %x{flag})"), model);
        };
        let (width, flag) = (u64::from(bits), ", i1 false");
        let ones = |x: &Number| (0..width).filter(|&bit| x.unsigned.bit(bit)).collect::<Vec<_>>();
        let moved = |x: &Number, to: &dyn Fn(u64) -> u64| {
            ones(x).into_iter().map(|bit| power(to(bit) as u32)).sum()
        };
        check("abs", flag, &|x| x.signed.magnitude().clone().into());
        check("ctlz", flag, &|x| (width - x.unsigned.bits()).into());
        check("cttz", flag, &|x| x.unsigned.trailing_zeros().unwrap_or(width).into());
        check("ctpop", "", &|x| ones(x).len().into());
        check("bitreverse", "", &|x| moved(x, &|bit| width - 1 - bit));
        if bits % 8 == 0 {
            check("bswap", "", &|x| moved(x, &|bit| (width - 1 - bit) ^ 7));
        }
    }
}

/// Rust's parser of decimal numbers is the model, since it rounds correctly.
#[test]
fn to_floats() {
    for bits in WIDTHS.into_iter().chain([1100]) {
        // Just at, and just above, the middle between two doubles.
        let middle = power(bits - 2) + power(bits - 55);
        let mut xs = samples(bits);
        xs.extend([&middle + 1, middle].map(|x| Number::new(bits, x)));
        for op in ["sitofp", "uitofp"] {
            let digits =
                |x: &Number| if op == "sitofp" { &x.signed } else { &x.unsigned }.to_string();
            let body =
                |ty, width| format!("%f = {op} T %x to {ty} %r = bitcast {ty} %f to i{width}");
            check_pairs([bits, 64], &body("double", 64), [&xs, &xs[..1]], |x, _| {
                digits(x).parse::<f64>().unwrap().to_bits().into()
            });
            check_pairs([bits, 32], &body("float", 32), [&xs, &xs[..1]], |x, _| {
                digits(x).parse::<f32>().unwrap().to_bits().into()
            });
        }
    }
}

#[test]
fn from_floats() {
    for bits in WIDTHS.into_iter().chain([1100]) {
        let edges = [119, 120, 127, 128, bits - 2, bits - 1, bits].map(|n| 2f64.powi(n as i32));
        let near = edges.into_iter().flat_map(|edge| [edge.next_down(), edge, edge.next_up()]);
        let floats = near.chain([0.0, 0.9, 12.5, 1e30, f64::MAX, f64::INFINITY, f64::NAN]);
        let xs: Vec<_> =
            floats.flat_map(|x| [x, -x]).map(|x| Number::new(64, x.to_bits().into())).collect();
        for (letter, ty) in [('s', "double"), ('u', "double"), ('s', "float"), ('u', "float")] {
            let narrow = if ty == "float" { "fptrunc" } else { "bitcast" };
            let body = format!(
                "%d = bitcast T %x to double %f = {narrow} double %d to {ty}
                %r = call i{bits} @llvm.fpto{letter}i.sat.i{bits}({ty} %f)"
            );
            check_pairs([64, bits], &body, [&xs, &xs[..1]], |x, _| {
                let x = f64::from_bits(u64::try_from(&x.unsigned).unwrap());
                let x = if ty == "float" { f64::from(x as f32) } else { x };
                let whole = match x.is_finite() {
                    true => format!("{:.0}", x.trunc()).parse().unwrap(),
                    false => power(bits) * x.signum() as i8,
                };
                saturated(bits, letter == 's', whole)
            });
        }
    }
    check_unary([8, 200], "%f = sitofp T %x to float %r = fptosi float %f to i200", |x| {
        x.signed.clone()
    });
}

#[test]
fn switches_indices_and_pointers() {
    let body = format!(
        "switch T %x, label %done [ T -1, label %ones T {}, label %high ]
        ones: br label %done
        high: br label %done
        done: %r = phi i8 [ 0, %0 ], [ 1, %ones ], [ 2, %high ]",
        power(64)
    );
    check_unary([136, 8], &body, |x| {
        (u8::from(x.signed == (-1).into()) + 2 * u8::from(x.signed == power(64))).into()
    });
    let body =
        "%p = inttoptr T %x to ptr %q = getelementptr i16, ptr %p, T %x %r = ptrtoint ptr %q to T";
    check_unary([136, 136], body, |x| &x.unsigned * 3 % power(64));
}

#[test]
fn overflow() {
    let check = |name: &str, exact: fn(&Number, &Number) -> BigInt| {
        let call = format!("%v = call {{T, i1}} @llvm.{name}.with.overflow.T(T %x, T %y)");
        let member = |index| format!("{call} %r = extractvalue {{T, i1}} %v, {index}");
        check_binary(&member(0), exact);
        for bits in WIDTHS {
            check_pairs([bits, 1], &member(1), [&samples(bits); 2].map(Vec::as_slice), |x, y| {
                let wrapped = Number::new(bits, exact(x, y));
                let kept = if name.starts_with('s') { wrapped.signed } else { wrapped.unsigned };
                (kept != exact(x, y)).into()
            });
        }
    };
    check("sadd", |x, y| &x.signed + &y.signed);
    check("ssub", |x, y| &x.signed - &y.signed);
    check("smul", |x, y| &x.signed * &y.signed);
    check("uadd", |x, y| &x.unsigned + &y.unsigned);
    check("usub", |x, y| &x.unsigned - &y.unsigned);
    check("umul", |x, y| &x.unsigned * &y.unsigned);
}

#[test]
fn shifts() {
    for bits in WIDTHS {
        for count in [0, 1, 63, 64, 65, 127, 128, bits - 1] {
            for operand in ["%y", &count.to_string()] {
                let check = |op: &str, model: fn(&Number, u32) -> BigInt| {
                    let pairs = [&samples(bits)[..], &[Number::new(bits, count.into())]];
                    let body = format!("%r = {op} T %x, {operand}");
                    check_pairs([bits, bits], &body, pairs, |x, _| model(x, count));
                };
                check("shl", |x, count| &x.unsigned << count);
                check("lshr", |x, count| &x.unsigned >> count);
                check("ashr", |x, count| &x.signed >> count);
            }
        }
    }
}

#[test]
fn comparisons() {
    let check = |predicate: &str, holds: fn(&Number, &Number) -> bool| {
        let body = format!("%c = icmp {predicate} T %x, %y %r = select i1 %c, T -2, T %x");
        check_binary(&body, |x, y| if holds(x, y) { (-2).into() } else { x.unsigned.clone() });
    };
    check("eq", |x, y| x.unsigned == y.unsigned);
    check("ne", |x, y| x.unsigned != y.unsigned);
    check("ult", |x, y| x.unsigned < y.unsigned);
    check("uge", |x, y| x.unsigned >= y.unsigned);
    check("sgt", |x, y| x.signed > y.signed);
    check("sle", |x, y| x.signed <= y.signed);
}

#[test]
fn conversions() {
    for wide in WIDTHS {
        for narrow in [1, 7, 32, 64, 65, 128].into_iter().chain(WIDTHS).filter(|&bits| bits < wide)
        {
            let extend = |op| format!("%r = {op} T %x to i{wide}");
            check_unary([narrow, wide], &extend("zext"), |x| x.unsigned.clone());
            check_unary([narrow, wide], &extend("sext"), |x| x.signed.clone());
            let truncate = format!("%r = trunc T %x to i{narrow}");
            check_unary([wide, narrow], &truncate, |x| x.unsigned.clone());
        }
    }
    for (count, lane) in [(17, 8), (3, 43), (2, 128)] {
        let (bits, vector) = (count * lane, format!("<{count} x i{lane}>"));
        let body = format!(
            "%v = bitcast T %x to {vector}
            %w = insertelement {vector} %v, i{lane} 0, i32 1
            %r = bitcast {vector} %w to T"
        );
        check_unary([bits, bits], &body, |x| &x.unsigned & !((power(lane) - 1u8) << lane));
    }
}

#[test]
fn phis() {
    let body = "br label %loop
        loop:
            %r = phi T [ -3, %0 ], [ %next, %loop ]
            %is_first = phi i1 [ true, %0 ], [ false, %loop ]
            %next = add T %r, %x
            br i1 %is_first, label %loop, label %done
        done:";
    check_unary([136, 136], body, |x| &x.unsigned - 3);
}

/// The interpreter stops at an access outside a slot, so one of just the right size shows any.
#[test]
fn accesses_touch_only_their_own_bytes() {
    for bits in 129..=192u32 {
        let start = format!("%p = alloca [{} x i8] store T %x, ptr %p", bits.div_ceil(8));
        check_unary([bits, bits], &format!("{start} %r = load T, ptr %p"), |x| x.unsigned.clone());
        let middle = format!("{start} %q = getelementptr i8, ptr %p, i64 3 %r = load i104, ptr %q");
        check_unary([bits, 104], &middle, |x| &x.unsigned >> 24);
    }
}

#[test]
fn initialisers() {
    for bits in WIDTHS {
        for x in samples(bits) {
            let source = format!("@g = global {{ i{bits}, i8 }} {{ i{bits} {}, i8 7 }}", x.signed);
            let module = super::read_valid(&source);
            let bytes = &module[module.find("g").unwrap()].data().unwrap().bytes;
            let expected = x.unsigned + 7u8 * power(bits.next_multiple_of(128));
            assert_eq!(*bytes, expected.to_bytes_le().1, "{source}");
        }
    }
}
