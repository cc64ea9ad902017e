//! The values at which an op is most likely to be wrong.

use crate::forms::is_canonical;
use fastrand::Rng;
use planish_ssa::eval::mask;
use planish_ssa::{Type, lanes, soft_float};
use std::sync::LazyLock;

/// The edge values of a scalar type, as zero-extended bits.
pub fn edges(ty: Type) -> Vec<u128> {
    if ty.is_vector() {
        return vector_edges(ty);
    }
    let mut values = if ty.is_float() { float_edges(ty) } else { integer_edges(ty) };
    values.iter_mut().for_each(|bits| *bits &= mask(ty));
    values.sort_unstable();
    values.dedup();
    values
}

/// Each edge of the lanes' type comes once, in some lane. Those that rules look for fill every lane.
fn vector_edges(ty: Type) -> Vec<u128> {
    let (own, count) = (edges(ty.lane()), ty.lane_count() as usize);
    let mixed = own.chunks(count).map(|chunk| lanes::join(ty, chunk.iter().copied()));
    let sign = 1 << (ty.lane_bits() - 1);
    mixed.chain([0, 1, sign - 1, sign, !0].map(|lane| lanes::splat(ty, lane))).collect()
}

/// Halves of the indices of shuffles that a rule may be for: runs of bytes, and lanes near each other.
pub fn shuffle_halves() -> impl Iterator<Item = i64> {
    let runs = (0..24).map(|first| lanes::shuffle_indices(Type::I8X16, first..first + 8));
    let words = (0..64).map(|picks| lanes::shuffle_indices(Type::I32X4, [picks / 8, picks % 8]));
    let halfwords = (0..16).map(|first| {
        lanes::shuffle_indices(Type::I16X8, [0, 3, first & 1, 2].map(|other| first ^ other))
    });
    runs.chain(words).chain(halfwords).map(|indices| indices as i64)
}

/// Small numbers, shift counts, and the limits of every width and so of every immediate.
fn integer_edges(ty: Type) -> Vec<u128> {
    let limits = [3, 4, 5, 6, 7, 8, 15, 16, 31, 32, 63, 64, 127].map(|power| 1u128 << power);
    let limits = limits.into_iter().filter(|&limit| limit <= mask(ty));
    let around = limits.flat_map(|limit| [limit - 1, limit, limit + 1, limit.wrapping_neg()]);
    // Just past halfway between two floats, where converting in two steps rounds the wrong way.
    let ties = [1 << 63 | 1 << 39 | 1, 1 << 63 | 1 << 10 | 1, 1 << 62 | 1 << 38 | 1];
    around.chain([0, 1, 2, 3, 5, 10, !0, !1, !2, !0 / 3]).chain(ties).collect()
}

/// Zeros, ties, the limits of each integer type with their neighbours, and what is not finite.
fn float_edges(ty: Type) -> Vec<u128> {
    if ty.is_soft_float() {
        return soft_float_edges(ty);
    }
    let encode = |x: f64| match ty {
        Type::F32 => u128::from((x as f32).to_bits()),
        _ => u128::from(x.to_bits()),
    };
    let plain = [0.0, 0.1, 0.5, 1.0, 1.5, 2.5, 3.0, 128.5, 255.5, f64::NAN].map(encode);
    let limits = [7, 8, 15, 16, 23, 31, 32, 52, 63, 64, 127].map(|power| encode(2f64.powi(power)));
    let infinity = encode(f64::INFINITY);
    let extremes = [1, encode(0.5) - 1, infinity - 1, infinity, infinity + 1];
    let around = limits.into_iter().flat_map(|limit| [limit - 1, limit]);
    around.chain(plain).chain(extremes).flat_map(|bits| [bits, bits | encode(-0.0)]).collect()
}

/// Fewer, since each takes longer, and those that round wrongly by way of an `f64` or an `f32`.
fn soft_float_edges(ty: Type) -> Vec<u128> {
    let encode = |x: f64| soft_float::convert(ty, Type::F64, x.to_bits().into());
    let before = |bits: u128| {
        let below = bits - 1;
        if is_canonical(ty, below) { below } else { (below - (1 << 64)) | 1 << 63 }
    };
    let infinity = encode(f64::INFINITY);
    let limits = [7, 31, 63, 64, 127].map(|power| encode(2f64.powi(power)));
    let past_ties = [11, 24, 53].map(|digits| encode(1.0 + 0.5f64.powi(digits)) + 1);
    let positive = [1, encode(0.1), encode(f64::NAN), before(infinity), infinity + 1];
    let signed = [0.0, 0.5, 1.0, 2.5, 2f64.powi(63), f64::INFINITY].map(encode);
    let signed = signed.into_iter().flat_map(|bits| [bits, bits | ty.sign_bit()]);
    let around = limits.into_iter().flat_map(|limit| [before(limit), limit]);
    around.chain(past_ties).chain(positive).chain(signed).collect()
}

/// A value of any scalar type, mostly from its edges.
pub fn draw(ty: Type, random: &mut Rng) -> u128 {
    static EDGES: LazyLock<Vec<Vec<u128>>> = LazyLock::new(|| for_each_type(edges));
    let edges = &EDGES[ty.index()];
    match random.u8(..8) {
        1..6 if ty.is_vector() => {
            lanes::join(ty, std::iter::repeat_with(|| draw(ty.lane(), random)))
        }
        // Mostly of a size that its sum with another shows, and that an integer holds.
        1 | 2 if ty.is_soft_float() => {
            let near = f64::from(random.i32(..)) * 2f64.powi(random.i32(-45..40));
            soft_float::convert(ty, Type::F64, near.to_bits().into())
                ^ random.u128(..1 << ty.fraction_bits())
        }
        0 => random.u128(..) & mask(ty),
        1 if !ty.is_float() => (random.u128(..) & mask(ty)) >> random.u32(..ty.bits()),
        2 if !ty.is_float() => random.u128(..10) & mask(ty),
        _ => edges[random.usize(..edges.len())],
    }
}

/// The constants that a guard may tell apart, sign-extended: the edges, every count, every power of
/// two with its neighbours, and fields and repeated patterns of ones.
pub fn landmarks(ty: Type) -> &'static [i64] {
    static LANDMARKS: LazyLock<Vec<Vec<i64>>> = LazyLock::new(|| for_each_type(find_landmarks));
    &LANDMARKS[ty.index()]
}

fn find_landmarks(ty: Type) -> Vec<i64> {
    let powers = (0..64).flat_map(|power| [-1, 0, 1].map(|by| (1i64 << power).wrapping_add(by)));
    let runs = [0x7i64, 0xff, 0xfff, 0x7fff, 0xffff, 0x7fff_ffff].into_iter();
    let fields = runs.flat_map(|run| [4, 12, 16, 23, 32, 52].map(|place| run << place));
    let patterns = [0x0f0f_0f0f_0f0f_0f0f, 0x0ff0_0ff0_0ff0_0ff0, 0x0001_0001_0001_0001];
    let all = powers.chain(fields).chain(patterns).flat_map(|bits| [bits, bits.wrapping_neg()]);
    let all = all.chain(0..=66).chain(edges(ty).into_iter().map(|bits| bits as i64));
    let mut all: Vec<i64> = all.map(|bits| ty.wrap(bits)).collect();
    all.sort_unstable();
    all.dedup();
    all
}

fn for_each_type<T>(make: fn(Type) -> T) -> Vec<T> {
    (0..Type::BUILT_IN_COUNT as u16).map(Type::from_index).map(make).collect()
}
