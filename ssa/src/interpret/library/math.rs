//! `<math.h>`, through the host's. It leaves `errno` alone.

use super::Builtin;

/// Matches each function by its `double` name, and by that name with `f` for `float`.
macro_rules! functions {
    ($name:expr; $($known:literal ($($x:ident),+) => $result:expr,)*) => {
        match $name {
            $($known => Some(|_, [$($x,)+ ..]| {
                $(let $x = f64::from_bits($x);)+
                Ok($result.to_bits())
            }),
            concat!($known, "f") => Some(|_, [$($x,)+ ..]| {
                $(let $x = f32::from_bits($x as u32);)+
                Ok($result.to_bits().into())
            }),)*
            _ => None,
        }
    };
}

pub fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        "ldexp" | "scalbn" => {
            |_, [x, power, ..]| Ok(libm::ldexp(f64::from_bits(x), power as i32).to_bits())
        }
        "ldexpf" | "scalbnf" => |_, [x, power, ..]| {
            Ok(libm::ldexpf(f32::from_bits(x as u32), power as i32).to_bits().into())
        },
        "frexp" => |it, [x, place, ..]| {
            let (fraction, power) = libm::frexp(f64::from_bits(x));
            it.memory.store(place, 4, power as u64).map(|()| fraction.to_bits())
        },
        "modf" => |it, [x, place, ..]| {
            let (fraction, whole) = libm::modf(f64::from_bits(x));
            it.memory.store(place, 8, whole.to_bits()).map(|()| fraction.to_bits())
        },
        "lround" | "llround" => |_, [x, ..]| Ok(f64::from_bits(x).round() as i64 as u64),
        "lroundf" | "llroundf" => |_, [x, ..]| Ok(f32::from_bits(x as u32).round() as i64 as u64),
        "lrint" | "llrint" => |_, [x, ..]| Ok(f64::from_bits(x).round_ties_even() as i64 as u64),
        "lrintf" | "llrintf" => {
            |_, [x, ..]| Ok(f32::from_bits(x as u32).round_ties_even() as i64 as u64)
        }
        _ => return on_floats_alone(name),
    })
}

fn on_floats_alone(name: &str) -> Option<Builtin> {
    functions! { name;
        "fabs"(x) => x.abs(),
        "copysign"(x, y) => x.copysign(y),
        "fmin"(x, y) => x.min(y),
        "fmax"(x, y) => x.max(y),
        "floor"(x) => x.floor(),
        "ceil"(x) => x.ceil(),
        "trunc"(x) => x.trunc(),
        "round"(x) => x.round(),
        "rint"(x) => x.round_ties_even(),
        "nearbyint"(x) => x.round_ties_even(),
        "fmod"(x, y) => x % y,
        "fma"(x, y, z) => x.mul_add(y, z),
        "sqrt"(x) => x.sqrt(),
        "cbrt"(x) => x.cbrt(),
        "hypot"(x, y) => x.hypot(y),
        "pow"(x, y) => x.powf(y),
        "exp"(x) => x.exp(),
        "exp2"(x) => x.exp2(),
        "expm1"(x) => x.exp_m1(),
        "log"(x) => x.ln(),
        "log2"(x) => x.log2(),
        "log10"(x) => x.log10(),
        "log1p"(x) => x.ln_1p(),
        "sin"(x) => x.sin(),
        "cos"(x) => x.cos(),
        "tan"(x) => x.tan(),
        "asin"(x) => x.asin(),
        "acos"(x) => x.acos(),
        "atan"(x) => x.atan(),
        "atan2"(y, x) => y.atan2(x),
        "sinh"(x) => x.sinh(),
        "cosh"(x) => x.cosh(),
        "tanh"(x) => x.tanh(),
    }
}
