//! The tools that corner a fault.

use crate::Desk;
use std::process::Command;

const PLANISH: &str = env!("CARGO_BIN_EXE_planish");
const REWRITABLE: &str = "
function @first(x: i32, p: ptr) -> i32 {
    same = and x, -1
    more = add same, 0
    third = udiv_unchecked more, 3
    return third
}
function @second(p: ptr) -> i32 {
    checked = nilcheck p, nil
    again = nilcheck p, nil
    one = load.i32 checked
    other = load.i32 again
    sum = xor one, other
    return sum
}";

fn ops_left(desk: &Desk, options: &str) -> Vec<&'static str> {
    let text = String::from_utf8(desk.succeeds(&format!("compile a.pir -O1 --emit ir {options}")))
        .unwrap();
    let first = &text[..text.find("@second").unwrap()];
    ["and", "add", "udiv_unchecked"]
        .into_iter()
        .filter(|op| first.contains(&format!("= {op} ")))
        .collect()
}

#[test]
fn rules_are_chosen_by_group_or_by_line() {
    let desk = Desk::with(&[("a.pir", REWRITABLE.as_bytes())]);
    let mut lines = include_str!("../../ssa/rules/bits.rules").lines();
    let line = 1 + lines.position(|line| line == "(and x -1) => x").unwrap();
    assert_eq!(ops_left(&desk, "--verify-each"), [""; 0]);
    assert_eq!(ops_left(&desk, "--skip-rules division,arithmetic"), ["add", "udiv_unchecked"]);
    assert_eq!(ops_left(&desk, &format!("--only-rules bits:{line}")), ["add", "udiv_unchecked"]);
    assert_eq!(
        ops_left(&desk, &format!("--only-rules bits,arithmetic --skip-rules bits.rules:{line}")),
        ["and", "udiv_unchecked"]
    );
    desk.fails("opt a.pir --skip-rules bit", 2, "arithmetic, bits,");
    desk.fails("opt a.pir --only-rules bits:1", 2, "GROUP:LINE");
}

#[test]
fn fuel_adds_one_rewrite_at_a_time() {
    let desk = Desk::with(&[("a.pir", REWRITABLE.as_bytes())]);
    let with = |form, fuel| desk.call(&format!("compile a.pir -o - --emit {form} --fuel {fuel}"));
    let notes: Vec<_> = (0..80).map(|fuel| with("obj", fuel).stderr).collect();
    let all = notes.iter().position(|note| note.contains("the optimiser was done")).unwrap();
    assert_eq!(notes[0], "note: the fuel ran out after 0 rewrites\n");
    assert_eq!(notes[all], notes[79]);
    for last in [
        "`division`, in @first",
        "`nilcheck`, in @second",
        "`loads`, in @second",
        "`dce`, in @second",
    ] {
        assert!(
            notes.iter().any(|note| note.trim_end().ends_with(last)),
            "{last} is not in {notes:#?}"
        );
    }
    assert_eq!(with("ir", 0).stdout, desk.succeeds("compile a.pir -O0 --emit ir"));
    assert_eq!(with("obj", all).stdout, desk.succeeds("compile a.pir -o -"));

    let checks =
        |fuel| String::from_utf8(with("ir", fuel).stdout).unwrap().matches("nilcheck").count();
    let culprit = notes.iter().position(|note| note.contains("`nilcheck`")).unwrap();
    assert_eq!([checks(culprit - 1), checks(culprit)], [2, 1]);
}

const CROWDED: &str = r#"
file source = "list.go"
type pair = {i64, f64}
import @puts(ptr) -> i32
data @text = "unrelated\0"
data @table [mutable, align 8] = @text, @helper
constructor @helper

function @helper() {
    call @puts(@text) [at source:1:1]
    return
}

function @main(count: i32, words: ptr) -> i32 {
    slot spare [size 16, align 8]
    both = make.pair 1, 2.5
    store spare, both
    jump step(0, 1)
step(index: i32, product: i32):
    next = add index, 1
    larger = mul product, 3
    is_late = sle 5, index
    branch is_late, check, step(next, larger)
check:
    boundscheck index, count, bounds [at source:9:1]
    call @helper()
    return larger
}"#;

fn reduce(desk: &Desk, options: &[&str], command: &[&str]) -> std::process::Output {
    let mut planish = Command::new(PLANISH);
    planish
        .current_dir(desk.path(""))
        .args(["reduce", "a.pir"])
        .args(options)
        .arg("--")
        .args(command);
    planish.output().unwrap()
}

#[test]
fn a_module_shrinks_to_what_fails() {
    let desk = Desk::with(&[("a.pir", CROWDED.as_bytes())]);
    // Some cuts leave an endless loop, which only the time limit ends.
    let outcome =
        reduce(&desk, &["--message", "trap: bounds"], &[PLANISH, "run", "{}", "--interpret"]);
    assert!(outcome.status.success(), "{outcome:?}");
    let expected = "version 1\n\nfunction @main(v0: i32, v1: ptr) -> i32 {\nb0:\n    v2 = boundscheck 0:i32, 0, bounds\n    return 0\n}\n";
    assert_eq!(String::from_utf8(desk.read("reduced.pir")).unwrap(), expected);
    assert_eq!(desk.read("a.pir"), CROWDED.as_bytes());
}

#[test]
fn reduction_needs_a_failure() {
    let desk = Desk::with(&[("a.pir", CROWDED.as_bytes())]);
    let complaint =
        |options, command| String::from_utf8(reduce(&desk, options, command).stderr).unwrap();
    assert!(complaint(&[], &[PLANISH, "opt"]).contains("does not fail"));
    assert!(
        complaint(&["--message", "nil"], &[PLANISH, "run", "--interpret"])
            .contains("does not print")
    );
    assert!(complaint(&[], &["./absent"]).contains("cannot run"));
    assert!(complaint(&["-o", "a.pir"], &[PLANISH, "run"]).contains("replace its input"));
    assert_eq!(desk.names(), ["a.pir"]);
}
