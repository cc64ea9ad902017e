//! The rows of `--time-passes`. What they hold is never judged.

use crate::{Desk, HELLO};

/// The name of each row, with its indent.
fn rows(options: &str) -> Vec<String> {
    let desk = Desk::with(&[("a.pir", HELLO.as_bytes())]);
    let reply = desk.call(&format!("compile a.pir -o - --time-passes {options}"));
    assert_eq!(reply.status, Some(0), "{}", reply.stderr);
    assert_eq!(reply.stdout, desk.succeeds(&format!("compile a.pir -o - {options}")));
    let name = |row: &str| {
        let (figures, name) = row.split_once("%  ").unwrap();
        let (time, share) = figures.split_once(" ms ").unwrap();
        assert!([time, share].iter().all(|figure| figure.trim().parse::<f64>().is_ok()), "{row}");
        name.to_string()
    };
    reply.stderr.lines().map(name).collect()
}

#[test]
fn each_stage_and_each_pass_of_the_level_has_a_row() {
    let around = |passes: &str| {
        let passes = passes.split_whitespace().map(|pass| format!("  {pass}"));
        let last =
            ["  (between passes)", "lower", "allocate", "encode", "write", "total", "elapsed"];
        let first = ["read", "optimise"].map(String::from).into_iter();
        first.chain(passes).chain(last.map(String::from)).collect::<Vec<_>>()
    };
    assert_eq!(rows("-O0"), around("inline-always decompose strip track"));
    assert_eq!(
        rows("-O1 -j2"),
        around("inline-always prune decompose promote strip track simplify dce branches")
    );
    assert_eq!(
        rows("-O2"),
        around(
            "inline-always inline prune effects decompose promote strip track simplify dce \
             branches unroll thread prove bytes hoist stores selects sink counters"
        )
    );
}

#[test]
fn only_the_way_to_an_object_file_is_timed() {
    let desk = Desk::with(&[("a.pir", HELLO.as_bytes())]);
    desk.fails("compile a.pir --emit asm --time-passes", 2, "--time-passes is for --emit obj");
}
