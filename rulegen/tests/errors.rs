//! Faulty rules fail the build, with their line and the cause. What sound rules compile to is
//! tested by running them, in the crates that have rules.

use planish_rulegen::{Mode, Source, compile};

const TABLES: &str = "\
type void 0
type bool 1
type i8 8
type i32 32
type i64 64
type f64 64
op iconst(value: Bits) -> T, T: bool i8 i32 i64, Constant
op add(x: T, y: T) -> T, T: i8 i32 i64, Pure, Commutative
op and(x: T, y: T) -> T, T: bool i8 i32 i64, Pure, Commutative
op shl(x: T, count: U) -> T, T: i8 i32 i64, U: i8 i32 i64, Pure
op zext(x: U) -> T, T: i8 i32 i64, U: bool i8 i32 i64, Pure
op udiv(x: T, y: T) -> T, T: i8 i32 i64, Check
instruction plus(Reg, Reg) -> Reg, sizes: 32 64
";

fn outcome(mode: Mode, rules: &str) -> Result<String, String> {
    let sources = [Source::new("tables", TABLES.into()), Source::new("test.rules", rules.into())];
    compile(mode, "Context", &sources).map_err(|error| error.to_string())
}

#[track_caller]
fn refuses(mode: Mode, rules: &str, expected: &str) {
    let error = outcome(mode, rules).expect_err("the rules are faulty");
    assert!(error.starts_with(expected), "{error}");
}

#[test]
fn syntax_and_names() {
    refuses(
        Mode::Rewrite,
        "# note\n\n(add x 0 => x",
        "test.rules:3: expected an operand, found `=>`",
    );
    refuses(Mode::Rewrite, "(mul x 1) => x", "test.rules:1: `mul` is not an op");
    refuses(Mode::Rewrite, "(add x) => x", "test.rules:1: `add` takes 2 operands");
    refuses(Mode::Rewrite, "(add x 0) => y", "test.rules:1: `y` is not defined");
    refuses(
        Mode::Rewrite,
        "({add|and} x {0|1|2}) => x",
        "test.rules:1: `{0|1|2}` needs 2 alternatives",
    );
    refuses(
        Mode::Rewrite,
        "def a = a\n(add x [c]) if c == a => x",
        "test.rules:2: `a` is defined by itself",
    );
}

#[test]
fn types() {
    refuses(
        Mode::Rewrite,
        "(add:f64 x y) => x",
        "test.rules:1: a value may be i8 or i32 or i64 where it must be f64",
    );
    refuses(
        Mode::Rewrite,
        "(and x y) => (add x y)",
        "test.rules:1: in an operand of `add`: a value may be bool",
    );
    refuses(
        Mode::Rewrite,
        "(shl x y) => y",
        "test.rules:1: two types that must be equal may differ",
    );
    refuses(
        Mode::Rewrite,
        "(add x y) => (zext (zext x))",
        "test.rules:1: a type in the result is open",
    );
    refuses(Mode::Rewrite, "(add x [c]) if c + 1 => x", "test.rules:1: expected Bool, found Int");
    refuses(Mode::Lower, "(add:T x y) => (plus:T x y)", "test.rules:1: `plus` has no size for i8");
    assert!(outcome(Mode::Lower, "(add:T x y) => (plus:T.word x y)").is_ok());
    assert!(outcome(Mode::Rewrite, "(shl:T x y:T) => y").is_ok());
}

#[test]
fn rules_that_never_fire() {
    let shadowed = "test.rules:2: this rule can never fire: the one at test.rules:1";
    refuses(Mode::Rewrite, "(add x [c]) => x\n(add 0 y) => y", shadowed);
    refuses(Mode::Rewrite, "(add x y) => x\n(add x:i8 y) => y", shadowed);
    refuses(
        Mode::Rewrite,
        "(add x [c]) if c < 0 => x\n(add [d] y) if d < 0 && d > -9 => y",
        shadowed,
    );
    assert!(outcome(Mode::Rewrite, "(add:i8 x y) => x\n(add x y) => y").is_ok());
    assert!(outcome(Mode::Rewrite, "(add x [c]) if c < 0 => x\n(add x [c]) => x").is_ok());
}

#[test]
fn unsound_constructs() {
    refuses(
        Mode::Rewrite,
        "query odd(Value) -> Bool",
        "test.rules:1: a generic rule must be provable",
    );
    refuses(Mode::Lower, "(add:i32 x (udiv y z)) => x", "test.rules:1: `udiv` has effects");
    let recursive = "helper strip(Value) -> Reg\n(strip (zext x)) => (strip x)\n(strip x) => x";
    refuses(Mode::Lower, recursive, "test.rules:2: helper `strip` calls itself");
}
