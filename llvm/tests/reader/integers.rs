//! Every integer operation, at usual and odd widths, against its definition in LLVM's manual.

const WIDTHS: [u32; 14] = [1, 2, 7, 8, 13, 16, 24, 32, 33, 56, 64, 65, 120, 128];

/// An integer of some width.
#[derive(Clone, Copy)]
struct Number {
    bits: u32,
    unsigned: u128,
    signed: i128,
}

fn mask(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

impl Number {
    fn new(bits: u32, value: u128) -> Number {
        let signed = (value << (128 - bits)) as i128 >> (128 - bits);
        Number { bits, unsigned: value & mask(bits), signed }
    }

    fn greatest(self) -> i128 {
        (mask(self.bits) >> 1) as i128
    }

    fn holds_signed(self, value: Option<i128>) -> bool {
        value.is_some_and(|value| (!self.greatest()..=self.greatest()).contains(&value))
    }

    fn holds_unsigned(self, value: Option<u128>) -> bool {
        value.is_some_and(|value| value <= mask(self.bits))
    }

    fn clamp(self, value: i128) -> Option<u128> {
        Some(value.clamp(!self.greatest(), self.greatest()) as u128)
    }

    /// As a shift's count, unless that would be poison.
    fn count(self) -> Option<u32> {
        (self.unsigned < self.bits.into()).then_some(self.unsigned as u32)
    }
}

fn samples(bits: u32) -> Vec<Number> {
    let (top, width) = (1 << (bits - 1), u128::from(bits));
    let pattern = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let values = [0, 1, 3, width - 1, width + 1, top - 1, top, u128::MAX, pattern, !pattern];
    values.map(|value| Number::new(bits, value)).to_vec()
}

/// Checks `body`, which makes a `%r` of `result_bits` from `%x` and `%y` of type `T`, wherever the
/// model has an answer.
fn check_at(
    bits: u32,
    result_bits: u32,
    body: &str,
    model: impl Fn(Number, Number) -> Option<u128>,
) {
    let ty = format!("i{bits}");
    let definition =
        format!("define i{result_bits} @f(T %x, T %y) {{ {body} ret i{result_bits} %r }}");
    let definition = definition.replace('T', &ty);
    let (mut calls, mut expected) = (Vec::new(), Vec::new());
    for x in samples(bits) {
        for y in samples(bits) {
            if let Some(answer) = model(x, y) {
                calls.push(format!("{ty} {}, {ty} {}", x.signed, y.signed));
                expected.push(answer & mask(result_bits));
            }
        }
    }
    let found = super::results(&definition, result_bits, &calls);
    for ((call, found), expected) in calls.iter().zip(found).zip(expected) {
        assert_eq!(found, expected, "{definition} on {call}");
    }
}

/// Checks an operation that yields a `T`, and that it leaves no stray bits for the next one.
fn check(operation: &str, model: impl Fn(Number, Number) -> Option<u128>) {
    for bits in WIDTHS {
        let widen = if bits == 128 { "bitcast" } else { "zext" };
        let body = format!("%v = {operation} %r = {widen} T %v to i128");
        check_at(bits, 128, &body, |x, y| Some(model(x, y)? & mask(bits)));
    }
}

fn check_intrinsic(name: &str, model: impl Fn(Number, Number) -> Option<u128>) {
    check(&format!("call T @llvm.{name}.T(T %x, T %y)"), model);
}

#[test]
fn arithmetic_and_logic() {
    let divides = |x: Number, y: Number| x.holds_signed(x.signed.checked_div(y.signed));
    check("add T %x, %y", |x, y| Some(x.unsigned.wrapping_add(y.unsigned)));
    check("sub T %x, %y", |x, y| Some(x.unsigned.wrapping_sub(y.unsigned)));
    check("mul T %x, %y", |x, y| Some(x.unsigned.wrapping_mul(y.unsigned)));
    check("udiv T %x, %y", |x, y| x.unsigned.checked_div(y.unsigned));
    check("urem T %x, %y", |x, y| x.unsigned.checked_rem(y.unsigned));
    check("sdiv T %x, %y", |x, y| divides(x, y).then(|| (x.signed / y.signed) as u128));
    check("srem T %x, %y", |x, y| divides(x, y).then(|| (x.signed % y.signed) as u128));
    check("and T %x, %y", |x, y| Some(x.unsigned & y.unsigned));
    check("or T %x, %y", |x, y| Some(x.unsigned | y.unsigned));
    check("xor T %x, -1", |x, _| Some(!x.unsigned));
    check("shl T %x, %y", |x, y| Some(x.unsigned << y.count()?));
    check("lshr T %x, %y", |x, y| Some(x.unsigned >> y.count()?));
    check("ashr T %x, %y", |x, y| Some((x.signed >> y.count()?) as u128));
}

#[test]
fn comparisons() {
    for predicate in ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] {
        for bits in WIDTHS {
            check_at(bits, 1, &format!("%r = icmp {predicate} T %x, %y"), |x, y| {
                let is_signed = predicate.starts_with('s');
                let order =
                    if is_signed { x.signed.cmp(&y.signed) } else { x.unsigned.cmp(&y.unsigned) };
                let holds = match &predicate[predicate.len() - 2..] {
                    "eq" => order.is_eq(),
                    "ne" => order.is_ne(),
                    "lt" => order.is_lt(),
                    "le" => order.is_le(),
                    "gt" => order.is_gt(),
                    _ => order.is_ge(),
                };
                Some(holds.into())
            });
        }
    }
    for (bits, result_bits) in WIDTHS.into_iter().zip([2, 8, 32].into_iter().cycle()) {
        let call =
            |name| format!("%r = call i{result_bits} @llvm.{name}.i{result_bits}.T(T %x, T %y)");
        check_at(bits, result_bits, &call("scmp"), |x, y| Some(x.signed.cmp(&y.signed) as u128));
        check_at(
            bits,
            result_bits,
            &call("ucmp"),
            |x, y| Some(x.unsigned.cmp(&y.unsigned) as u128),
        );
    }
}

#[test]
fn conversions() {
    for narrow in WIDTHS {
        for wide in WIDTHS.into_iter().filter(|&wide| wide > narrow) {
            let widen = if wide == 128 { "bitcast" } else { "zext" };
            let extend = |op| format!("%v = {op} T %x to i{wide} %r = {widen} i{wide} %v to i128");
            check_at(narrow, 128, &extend("zext"), |x, _| Some(x.unsigned));
            check_at(narrow, 128, &extend("sext"), |x, _| Some(x.signed as u128 & mask(wide)));
            let truncate = format!("%v = trunc T %x to i{narrow} %r = zext i{narrow} %v to i128");
            check_at(wide, 128, &truncate, |x, _| Some(x.unsigned & mask(narrow)));
        }
        let to_float = |op| format!("%v = {op} T %x to double %r = bitcast double %v to i64");
        check_at(narrow, 64, &to_float("sitofp"), |x, _| Some((x.signed as f64).to_bits().into()));
        check_at(narrow, 64, &to_float("uitofp"), |x, _| {
            Some((x.unsigned as f64).to_bits().into())
        });
    }
}

#[test]
fn limits() {
    check_intrinsic("smin", |x, y| Some(x.signed.min(y.signed) as u128));
    check_intrinsic("smax", |x, y| Some(x.signed.max(y.signed) as u128));
    check_intrinsic("umin", |x, y| Some(x.unsigned.min(y.unsigned)));
    check_intrinsic("umax", |x, y| Some(x.unsigned.max(y.unsigned)));
    check("call T @llvm.abs.T(T %x, i1 false)", |x, _| Some(x.signed.unsigned_abs()));
    check_intrinsic("sadd.sat", |x, y| x.clamp(x.signed.saturating_add(y.signed)));
    check_intrinsic("ssub.sat", |x, y| x.clamp(x.signed.saturating_sub(y.signed)));
    check_intrinsic("uadd.sat", |x, y| {
        Some(x.unsigned.saturating_add(y.unsigned).min(mask(x.bits)))
    });
    check_intrinsic("usub.sat", |x, y| Some(x.unsigned.saturating_sub(y.unsigned)));
    check_intrinsic("sshl.sat", |x, y| {
        x.clamp((0..y.count()?).fold(x.signed, |v, _| v.saturating_mul(2)))
    });
    check_intrinsic("ushl.sat", |x, y| {
        Some(x.unsigned.saturating_mul(1 << y.count()?).min(mask(x.bits)))
    });
}

#[test]
fn overflow() {
    let check = |name: &str, fits: fn(Number, Number) -> bool| {
        let call = format!("call {{T, i1}} @llvm.{name}.with.overflow.T(T %x, T %y)");
        let body = format!("%v = {call} %r = extractvalue {{T, i1}} %v, 1");
        WIDTHS
            .into_iter()
            .for_each(|bits| check_at(bits, 1, &body, |x, y| Some((!fits(x, y)).into())));
    };
    check("sadd", |x, y| x.holds_signed(x.signed.checked_add(y.signed)));
    check("ssub", |x, y| x.holds_signed(x.signed.checked_sub(y.signed)));
    check("smul", |x, y| x.holds_signed(x.signed.checked_mul(y.signed)));
    check("uadd", |x, y| x.holds_unsigned(x.unsigned.checked_add(y.unsigned)));
    check("usub", |x, y| x.holds_unsigned(x.unsigned.checked_sub(y.unsigned)));
    check("umul", |x, y| x.holds_unsigned(x.unsigned.checked_mul(y.unsigned)));
}

#[test]
fn bits() {
    let spare = |x: Number| 128 - x.bits;
    check("call T @llvm.ctpop.T(T %x)", |x, _| Some(x.unsigned.count_ones().into()));
    check("call T @llvm.ctlz.T(T %x, i1 false)", |x, _| {
        Some((x.unsigned.leading_zeros() - spare(x)).into())
    });
    check("call T @llvm.cttz.T(T %x, i1 false)", |x, _| {
        Some(x.unsigned.trailing_zeros().min(x.bits).into())
    });
    check("call T @llvm.bitreverse.T(T %x)", |x, _| Some(x.unsigned.reverse_bits() >> spare(x)));
    for bits in [16, 32, 48, 64, 96, 128] {
        check_at(bits, bits, "%r = call T @llvm.bswap.T(T %x)", |x, _| {
            Some(x.unsigned.swap_bytes() >> spare(x))
        });
    }
}

#[test]
fn funnel_shifts() {
    // The bits of `high:low` from `start` up.
    let window = |high: Number, low: Number, start: u32| {
        Some(high.unsigned.unbounded_shl(low.bits - start) | low.unsigned.unbounded_shr(start))
    };
    let reduce = |count: Number| (count.unsigned % u128::from(count.bits)) as u32;
    for (arguments, choose) in [
        ("T %x, T %x, T %y", (|x, y| [x, x, y]) as fn(Number, Number) -> [Number; 3]),
        ("T %x, T %y, T %y", |x, y| [x, y, y]),
        ("T %x, T %y, T -3", |x, y| [x, y, Number::new(x.bits, -3i128 as u128)]),
        ("T %x, T %y, T 0", |x, y| [x, y, Number::new(x.bits, 0)]),
    ] {
        check(&format!("call T @llvm.fshl.T({arguments})"), |x, y| {
            let [high, low, count] = choose(x, y);
            window(high, low, x.bits - reduce(count))
        });
        check(&format!("call T @llvm.fshr.T({arguments})"), |x, y| {
            let [high, low, count] = choose(x, y);
            window(high, low, reduce(count))
        });
    }
}

/// The interpreter stops at an access outside a slot, so one of just the right size shows any.
#[test]
fn accesses_touch_only_their_own_bytes() {
    for bits in 2..=128u32 {
        let (bytes, whole) = (bits.div_ceil(8), bits.next_multiple_of(8));
        let start = format!("%p = alloca [{bytes} x i8] store T %x, ptr %p");
        check_at(bits, bits, &format!("{start} %r = load T, ptr %p"), |x, _| Some(x.unsigned));
        let bytewise =
            format!("%v = load <{bytes} x i8>, ptr %p %r = bitcast <{bytes} x i8> %v to i{whole}");
        check_at(bits, whole, &format!("{start} {bytewise}"), |x, _| Some(x.unsigned));
    }
}
