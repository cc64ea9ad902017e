//! Rules that are wrong in each way that the prover must notice.

use crate::{EFFORT, Z3, instances};
use anyhow::{Result, bail, ensure};
use libtest_mimic::Trial;
use planish_corpus::test_needing;
use planish_prover::solver::{self, Verdict};
use planish_prover::sources;
use planish_rulegen::{Mode, Source, variants};

/// A name, a rule, and part of what must be said against it.
const REFUTED: &[(&str, &str, &str)] = &[
    (
        "one_input",
        "(slt x:i32 (add x 1)) => true",
        "(slt:bool 0x7fffffff:i32 (add:i32 0x7fffffff:i32 0x1:i32)) yields 0x0:bool, but what it becomes yields 0x1:bool",
    ),
    ("one_width", "(shl x 8) => (mul x 256)", "(shl:i8 "),
    ("one_count_type", "(shl:i64 x [c]) if c == 256 => 0", "0x100:i16"),
    (
        "guard_off_by_one",
        "(ushr:T (zext x) [n]) if x.bits - 1 <= n && n < T.bits => 0",
        "yields 0x1:i8",
    ),
    ("computed_constant", "(add (not x) [c]) => (sub [c + 1] x)", "but what it becomes yields"),
    ("rotate_under_xor", "(xor (shl x n) (ushr x (neg n))) => (rotl x n)", "yields 0x0:i8, but"),
    ("lost_trap", "(udiv:i8 x x) => 1", "(udiv:i8 0x0:i8 0x0:i8) traps with code 4, but"),
    ("new_trap", "(add x y) => (uadd_checked x y 3)", "what it becomes traps with code 3"),
    (
        "other_code",
        "(usub_checked x y _) => (trap_if (ult x y) 3); (sub x y)",
        "traps with code 256, but",
    ),
    (
        "late_check",
        "(udiv:i8 x y) => q = (udiv_unchecked x y); (trap_if (eq y 0) 4); q",
        "is undefined",
    ),
    (
        "new_undefined",
        "(sdiv:i8 x [c]) if c != 0 => (sdiv_unchecked x [c])",
        "(sdiv:i8 0x80:i8 0xff:i8)",
    ),
    ("ill_typed", "(trunc:T:int (zext x)) => (zext:T x)", "ill-typed"),
    ("negative_zero", "(fadd:f32 x (fconst 0)) => x", "(fadd:f32 0x80000000:f32 0x0:f32)"),
    ("nan_order", "(not (flt x:f32 y)) => (fle y x)", "yields 0x1:bool, but"),
    ("nan_bits", "(fneg:f32 x) => (fsub (fconst 0x8000_0000) x)", "(fneg:f32 0x"),
    (
        "unchecked_conversion",
        "(float_to_sint:i8 x:f32) => (float_to_sint_unchecked:i8 x)",
        "but what it becomes",
    ),
    ("op_without_meaning", "(add x (load _)) => x", "`load` has no meaning"),
    (
        "extern_without_meaning",
        "extern luck() -> Int\n(add x _) => (add x (luck))",
        "`luck` has no meaning",
    ),
    (
        "helper_without_meaning",
        "helper same(Value) -> Value\n(add x 0) => (same x)",
        "has no meaning",
    ),
    ("distinct_values", "(eq x y) if x != y => false", "has no meaning"),
];

/// Rules that are wrong at a width where the solver is of no use.
const FAIL_ON_VALUES: &[(&str, &str, &str)] = &[
    (
        "wide_quotient",
        "(sdiv_unchecked:i64 x [c]) if popcnt(c) == 1 && c > 0 => (sshr x [ctz(c)])",
        "but what",
    ),
    ("wide_product", "(smul_overflows x:i64 y) => (ne (smulhi x y) 0)", "but what"),
    ("double_rounding", "(uint_to_float:f32 x:i64) => (fdemote (uint_to_float:f64 x))", "but what"),
    ("exhaustively", "(mul:i8 x y) => (select (eq (xor x (rotl y 3)) 77) 0 (mul x y))", "but what"),
];

pub fn tests() -> Vec<Trial> {
    let refuted = REFUTED.iter().map(|case| (case, true));
    let test = |(&(name, rule, expected), uses_solver): (&(_, _, &'static str), _)| {
        test_needing(format!("wrong::{name}"), [Z3], move || {
            let Err(complaint) = judge(rule, uses_solver) else { bail!("`{rule}` was accepted") };
            ensure!(complaint.to_string().contains(expected), "the complaint was: {complaint:#}");
            Ok(())
        })
    };
    refuted.chain(FAIL_ON_VALUES.iter().map(|case| (case, false))).map(test).collect()
}

fn judge(rule: &str, uses_solver: bool) -> Result<()> {
    let mut sources = sources(["lower/rules/types.rules"])?;
    sources.push(Source::new("wrong.rules", rule.into()));
    let variants = variants(Mode::Rewrite, &sources)?;
    let instances = instances(&variants)?;
    if !uses_solver {
        return instances.iter().try_for_each(|instance| instance.try_thoroughly());
    }
    for verdict in solver::judge(&instances, EFFORT)? {
        if let Verdict::Refuted(counterexample) = verdict {
            bail!(counterexample);
        }
    }
    Ok(())
}
