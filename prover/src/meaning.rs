//! What each scalar op, and each function of the rule language, means in SMT.
//!
//! The tests compare all of this with `ssa/src/eval.rs` and `rulegen/src/builtin.rs`.

use crate::forms::may_change_nan;
use crate::term::Term;
use anyhow::{Result, bail};
use planish_ssa::{Op, Type};

/// A scalar. A float is held twice, since SMT has one NaN where the IR has many.
#[derive(Clone)]
pub struct Scalar {
    /// Its type.
    pub ty: Type,
    /// Its bits.
    pub bits: Term,
    float: Option<Term>,
}

impl Scalar {
    /// The scalar with the low bits of a term.
    pub fn new(ty: Type, bits: &Term) -> Scalar {
        let bits = bits.low(ty.bits().max(1));
        let float = ty.is_float().then(|| Term::new(to_float(ty), &[&bits], 0));
        Scalar { ty, bits, float }
    }

    /// The result of float arithmetic. If it is a NaN, `free` decides which.
    fn rounded(ty: Type, float: Term, free: &Term) -> Scalar {
        let any = Scalar::new(ty, free);
        let nan = any.is_nan().choose(&any.bits, &any.bits.like(-1));
        let number = Term::new("fp.to_ieee_bv", &[&float], ty.bits());
        Scalar { ty, bits: float.map("fp.isNaN").choose(&nan, &number), float: Some(float) }
    }

    fn float(&self) -> &Term {
        self.float.as_ref().expect("the op table gives float ops float operands")
    }

    fn is_nan(&self) -> Term {
        self.float().map("fp.isNaN")
    }

    /// Whether `other` is a result that `op` may have, given that this is one.
    pub fn allows(&self, op: Op, other: &Scalar) -> Term {
        match (&self.float, &other.float) {
            (Some(ours), Some(theirs)) if may_change_nan(op) => ours.test("=", theirs),
            _ => self.bits.test("=", &other.bits),
        }
    }
}

/// What an op does.
pub struct Meaning {
    /// What it yields.
    pub result: Scalar,
    /// When it has no answer: a check then traps, a partial op is undefined, and a pure one yields
    /// any value.
    pub fails: Term,
}

/// The meaning of an op that yields type `ty`. Whatever it leaves unspecified is taken from `free`.
pub fn of_op(op: Op, ty: Type, operands: &[Scalar], free: &Term) -> Result<Meaning> {
    let Some(x) = operands.first() else { bail!("`{}` has no meaning in SMT", op.name()) };
    let y = operands.get(1).unwrap_or(x);
    let result = match op {
        Op::Select => {
            let (holds, z) = (x.bits.is(1), &operands[2]);
            let float = ty.is_float().then(|| holds.choose(y.float(), z.float()));
            Scalar { ty, bits: holds.choose(&y.bits, &z.bits), float }
        }
        Op::Bitcast => Scalar::new(ty, &x.bits),
        Op::SintToFloat | Op::UintToFloat => {
            let signed = x.bits.extend(op == Op::SintToFloat, 65);
            Scalar::rounded(ty, Term::new(to_float(ty), &[&mode("RNE"), &signed], 0), free)
        }
        Op::FloatToSint | Op::FloatToUint => return Ok(to_integer(op, ty, x, None)),
        Op::FloatToSintUnchecked | Op::FloatToUintUnchecked => {
            return Ok(to_integer(op, ty, x, Some(free)));
        }
        _ if x.ty.is_float() => float(op, ty, operands, free)?,
        _ => {
            let (bits, fails) = (integer(op, ty, &x.bits, &y.bits)?, failure(op, &x.bits, &y.bits));
            return Ok(Meaning { result: Scalar::new(ty, &bits), fails });
        }
    };
    Ok(Meaning { result, fails: Term::truth(false) })
}

fn integer(op: Op, ty: Type, x: &Term, y: &Term) -> Result<Term> {
    let width = x.width();
    let rotate = |towards, back| x.shift(towards, y).with("bvor", &x.shift(back, &y.map("bvneg")));
    let high_product = |is_signed| wide_product(is_signed, x, y).field(width, width);
    Ok(match op {
        Op::Add | Op::Offset | Op::SaddChecked | Op::UaddChecked => x.with("bvadd", y),
        Op::Sub | Op::SsubChecked | Op::UsubChecked => x.with("bvsub", y),
        Op::Mul | Op::SmulChecked | Op::UmulChecked => x.with("bvmul", y),
        Op::Neg => x.map("bvneg"),
        Op::Smulhi => high_product(true),
        Op::Umulhi => high_product(false),
        Op::Sdiv | Op::SdivUnchecked => x.with("bvsdiv", y),
        Op::Udiv | Op::UdivUnchecked => x.with("bvudiv", y),
        Op::Srem | Op::SremUnchecked => x.with("bvsrem", y),
        Op::Urem | Op::UremUnchecked => x.with("bvurem", y),

        Op::And => x.masked(y),
        Op::Or => x.with("bvor", y),
        Op::Xor => x.with("bvxor", y),
        Op::Not => x.map("bvnot"),
        Op::Shl => x.shift("bvshl", y),
        Op::Ushr => x.shift("bvlshr", y),
        Op::Sshr => x.shift("bvashr", y),
        Op::Rotl => rotate("bvshl", "bvlshr"),
        Op::Rotr => rotate("bvlshr", "bvshl"),
        Op::Clz => zeros_before_a_one(x, |place| width - 1 - place),
        Op::Ctz => zeros_before_a_one(x, |place| place),
        Op::Popcnt => ones(x).extend(false, width),
        Op::Bswap => {
            let bytes: Vec<Term> = (0..width / 8).map(|index| x.field(8 * index, 8)).collect();
            Term::new("concat", &bytes.iter().collect::<Vec<_>>(), width)
        }

        Op::Eq => x.test("=", y).to_bit(),
        Op::Ne => x.test("distinct", y).to_bit(),
        Op::Slt => x.test("bvslt", y).to_bit(),
        Op::Sle => x.test("bvsle", y).to_bit(),
        Op::Ult => x.test("bvult", y).to_bit(),
        Op::Ule => x.test("bvule", y).to_bit(),
        Op::SaddOverflows => failure(Op::SaddChecked, x, y).to_bit(),
        Op::UaddOverflows => failure(Op::UaddChecked, x, y).to_bit(),
        Op::SsubOverflows => failure(Op::SsubChecked, x, y).to_bit(),
        Op::SmulOverflows => failure(Op::SmulChecked, x, y).to_bit(),
        Op::UmulOverflows => failure(Op::UmulChecked, x, y).to_bit(),

        Op::Zext | Op::Sext => x.extend(op == Op::Sext, ty.bits()),
        Op::Trunc | Op::Nilcheck | Op::Boundscheck => x.clone(),
        Op::TrapIf => x.like(0),
        _ => bail!("`{}` has no meaning in SMT", op.name()),
    })
}

/// When an op on integers traps or is undefined.
fn failure(op: Op, x: &Term, y: &Term) -> Term {
    let width = x.width();
    let is_lossy = |is_signed, exact: Term| {
        exact.test("distinct", &exact.low(width).extend(is_signed, exact.width()))
    };
    let overflows = |is_signed, head| {
        is_lossy(
            is_signed,
            x.extend(is_signed, width + 1).with(head, &y.extend(is_signed, width + 1)),
        )
    };
    match op {
        Op::Sdiv | Op::Udiv | Op::Srem | Op::Urem | Op::UdivUnchecked | Op::UremUnchecked => {
            y.is(0)
        }
        Op::SdivUnchecked | Op::SremUnchecked => {
            y.is(0).with("or", &x.is(-1 << (width - 1)).with("and", &y.is(-1)))
        }
        Op::SaddChecked => overflows(true, "bvadd"),
        Op::UaddChecked => overflows(false, "bvadd"),
        Op::SsubChecked => overflows(true, "bvsub"),
        Op::UsubChecked => overflows(false, "bvsub"),
        Op::SmulChecked => is_lossy(true, wide_product(true, x, y)),
        Op::UmulChecked => is_lossy(false, wide_product(false, x, y)),
        Op::Nilcheck => x.is(0),
        Op::Boundscheck => x.test("bvuge", y),
        Op::TrapIf => x.is(1),
        _ => Term::truth(false),
    }
}

fn wide_product(is_signed: bool, x: &Term, y: &Term) -> Term {
    x.extend(is_signed, 2 * x.width()).with("bvmul", &y.extend(is_signed, 2 * x.width()))
}

/// How many bits are clear before the first that is set, where `bit` numbers them in order.
fn zeros_before_a_one(x: &Term, bit: impl Fn(u32) -> u32) -> Term {
    let first = |later, place| x.field(bit(place), 1).is(1).choose(&x.like(place.into()), &later);
    (0..x.width()).rev().fold(x.like(x.width().into()), first)
}

/// How many bits are set, as a number that is just wide enough.
fn ones(x: &Term) -> Term {
    let half = x.width() / 2;
    if half == 0 {
        return x.clone();
    }
    let [low, high] =
        [0, half].map(|first| ones(&x.field(first, half)).extend(false, half.ilog2() + 2));
    low.with("bvadd", &high)
}

/// The function that makes a float of this type.
fn to_float(ty: Type) -> &'static str {
    if ty == Type::F32 { "(_ to_fp 8 24)" } else { "(_ to_fp 11 53)" }
}

fn mode(rounding: &str) -> Term {
    Term::new(rounding, &[], 0)
}

fn float(op: Op, ty: Type, operands: &[Scalar], free: &Term) -> Result<Scalar> {
    let (x, y) = (&operands[0], operands.get(1).unwrap_or(&operands[0]));
    let (a, b) = (x.float(), y.float());
    let round = |head, rounding| {
        let rounding = mode(rounding);
        let operands = [&rounding].into_iter().chain(operands.iter().map(Scalar::float));
        Term::new(head, &operands.collect::<Vec<_>>(), 0)
    };
    let test = |holds: Term| Ok(Scalar::new(ty, &holds.to_bit()));
    let sign = x.bits.like(-1 << (x.ty.bits() - 1));
    let magnitude = x.bits.with("bvand", &sign.map("bvnot"));
    let exactly = |bits, float| Ok(Scalar { ty, bits, float: Some(float) });
    let x_is_less = a.test("fp.eq", b).choose(&a.map("fp.isNegative"), &a.test("fp.lt", b));
    let (lesser, greater) = (x_is_less.choose(a, b), x_is_less.choose(b, a));
    let result = match op {
        Op::Fadd => round("fp.add", "RNE"),
        Op::Fsub => round("fp.sub", "RNE"),
        Op::Fmul => round("fp.mul", "RNE"),
        Op::Fdiv => round("fp.div", "RNE"),
        Op::Fma => round("fp.fma", "RNE"),
        Op::Fsqrt => round("fp.sqrt", "RNE"),
        Op::Ffloor => round("fp.roundToIntegral", "RTN"),
        Op::Fceil => round("fp.roundToIntegral", "RTP"),
        Op::Ftrunc => round("fp.roundToIntegral", "RTZ"),
        Op::Fnearest => round("fp.roundToIntegral", "RNE"),
        Op::Fpromote | Op::Fdemote | Op::Fconvert => round(to_float(ty), "RNE"),
        Op::Fmin => x.is_nan().choose(a, &y.is_nan().choose(b, &lesser)),
        Op::Fmax => x.is_nan().choose(a, &y.is_nan().choose(b, &greater)),
        Op::Fminnum => x.is_nan().choose(b, &y.is_nan().choose(a, &lesser)),
        Op::Fmaxnum => x.is_nan().choose(b, &y.is_nan().choose(a, &greater)),
        Op::Fneg => return exactly(x.bits.with("bvxor", &sign), a.map("fp.neg")),
        Op::Fabs => return exactly(magnitude, a.map("fp.abs")),
        Op::Fcopysign => {
            return Ok(Scalar::new(ty, &magnitude.with("bvor", &y.bits.with("bvand", &sign))));
        }
        Op::Feq => return test(a.test("fp.eq", b)),
        Op::Fne => return test(a.test("fp.eq", b).map("not")),
        Op::Flt => return test(a.test("fp.lt", b)),
        Op::Fle => return test(a.test("fp.leq", b)),
        Op::Funordered => return test(x.is_nan().with("or", &y.is_nan())),
        _ => bail!("`{}` has no meaning in SMT", op.name()),
    };
    Ok(Scalar::rounded(ty, result, free))
}

/// A conversion from a float. Out of range it yields `arbitrary`, or else saturates.
fn to_integer(op: Op, ty: Type, x: &Scalar, arbitrary: Option<&Term>) -> Meaning {
    let (is_signed, width) = (matches!(op, Op::FloatToSint | Op::FloatToSintUnchecked), ty.bits());
    let least = if is_signed { -1i128 << (width - 1) } else { 0 };
    let greatest = least + (1 << width) - 1;
    // The nearest floats that are out of range.
    let below = Term::new(format!("({} RTN (- {}.0))", to_float(x.ty), 1 - least), &[], 0);
    let above = Term::new(format!("({} RTP {}.0)", to_float(x.ty), greatest + 1), &[], 0);
    let fits = below.test("fp.lt", x.float()).with("and", &x.float().test("fp.lt", &above));
    let head = format!("(_ fp.to_{}bv {width})", if is_signed { 's' } else { 'u' });
    let whole = Term::new(head, &[&mode("RTZ"), x.float()], width);
    let (otherwise, fails) = match arbitrary {
        Some(arbitrary) => (arbitrary.low(width), fits.map("not")),
        None => {
            let [least, greatest] = [least, greatest].map(|end| whole.like(end as i64));
            let end = x.float().map("fp.isNegative").choose(&least, &greatest);
            (x.is_nan().choose(&whole.like(0), &end), Term::truth(false))
        }
    };
    Meaning { result: Scalar::new(ty, &fits.choose(&whole, &otherwise)), fails }
}

/// The meaning of a function of the rule language. A test yields a truth value.
pub fn of_builtin(name: &str, operands: &[Term]) -> Result<Term> {
    let (a, b) = (&operands[0], operands.get(1).unwrap_or(&operands[0]));
    let keep_low = |back| -> Result<Term> {
        let unused = b.map("bvneg");
        integer(back, Type::I64, &integer(Op::Shl, Type::I64, a, &unused)?, &unused)
    };
    match name {
        "sext" => keep_low(Op::Sshr),
        "zext" => keep_low(Op::Ushr),
        "fits" => Ok(keep_low(Op::Sshr)?.test("=", a)),
        "fits_unsigned" => Ok(keep_low(Op::Ushr)?.test("=", a)),
        "min" => Ok(a.test("bvslt", b).choose(a, b)),
        "max" => Ok(a.test("bvslt", b).choose(b, a)),
        "slt" | "sle" | "ult" => Ok(a.test(&format!("bv{name}"), b)),
        // The others are the ops of the same names, on `i64`.
        _ => match Op::from_name(name) {
            Some(op) => integer(op, Type::I64, a, b),
            None => bail!("`{name}` has no meaning in SMT"),
        },
    }
}
