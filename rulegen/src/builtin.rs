//! The integer functions of the rule language, which are all that its arithmetic comes down to.
//!
//! This file is also copied into the generated code, so the prover computes with the very functions
//! that the compiled rules call.

#![allow(dead_code, missing_docs)]

/// A function by its name, with truth values as 0 and 1.
pub struct Builtin {
    pub name: &'static str,
    pub operand_count: usize,
    pub is_test: bool,
    pub compute: fn(&[i64]) -> i64,
}

macro_rules! builtins {
    ($($name:ident($($operand:ident),+) -> $result:ty = $body:expr;)*) => {
        $(#[inline(always)]
        pub fn $name($($operand: i64),+) -> $result {
            $body
        })*

        pub const ALL: &[Builtin] = &[$(Builtin {
            name: stringify!($name),
            operand_count: [$(stringify!($operand)),+].len(),
            is_test: size_of::<$result>() == size_of::<bool>(),
            compute: |operands| match *operands {
                [$($operand),+] => $name($($operand),+).into(),
                _ => unreachable!("operands are counted when a rule is read"),
            },
        }),*];
    };
}

builtins! {
    add(a, b) -> i64 = a.wrapping_add(b);
    sub(a, b) -> i64 = a.wrapping_sub(b);
    mul(a, b) -> i64 = a.wrapping_mul(b);
    neg(a) -> i64 = a.wrapping_neg();
    and(a, b) -> i64 = a & b;
    or(a, b) -> i64 = a | b;
    xor(a, b) -> i64 = a ^ b;
    not(a) -> i64 = !a;
    shl(a, count) -> i64 = a.wrapping_shl(count as u32);
    sshr(a, count) -> i64 = a.wrapping_shr(count as u32);
    ushr(a, count) -> i64 = (a as u64).wrapping_shr(count as u32) as i64;
    sext(a, bits) -> i64 = sshr(shl(a, neg(bits)), neg(bits));
    zext(a, bits) -> i64 = a & ushr(-1, neg(bits));
    min(a, b) -> i64 = a.min(b);
    max(a, b) -> i64 = a.max(b);
    clz(a) -> i64 = a.leading_zeros().into();
    ctz(a) -> i64 = a.trailing_zeros().into();
    popcnt(a) -> i64 = a.count_ones().into();
    slt(a, b) -> bool = a < b;
    sle(a, b) -> bool = a <= b;
    ult(a, b) -> bool = (a as u64) < b as u64;
    fits(a, bits) -> bool = sext(a, bits) == a;
    fits_unsigned(a, bits) -> bool = zext(a, bits) == a;
}

/// The function of this name.
pub fn named(name: &str) -> Option<&'static Builtin> {
    ALL.iter().find(|builtin| builtin.name == name)
}
