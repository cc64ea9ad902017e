//! Pipelines, and the options that show what they do.

use crate::{Desk, HELLO, as_saved};

const TWO: &str = "function @first(p: ptr) -> i64 [source \"First\"] {
    nilcheck p, nil
    q = nilcheck p, nil
    x = call @second(q)
    return x
}
function @second(p: ptr) -> i64 fast [internal, inline never] {
    x = load.i64 p
    y = add x, 0
    return y
}";

fn desk() -> Desk {
    Desk::with(&[("a.pir", TWO.as_bytes()), ("hello.pir", HELLO.as_bytes())])
}

#[test]
fn a_pipeline_is_text() {
    let desk = desk();
    let list = desk.prints("opt --list-passes");
    let level = list.lines().find_map(|line| line.strip_prefix("O2 ")).unwrap();
    assert!(list.contains("nilcheck       Removes the checks"), "{list}");
    assert_eq!(
        desk.prints(&format!("opt a.pir --passes {level}")),
        desk.prints("opt a.pir --passes O2")
    );
    assert_eq!(
        desk.succeeds("compile a.pir -o - --passes O2"),
        desk.succeeds("compile a.pir -o -")
    );
    let text = desk.prints("compile a.pir --emit ir --passes nilcheck");
    assert_eq!((text.matches("nilcheck").count(), text.matches(" add ").count()), (1, 1));

    desk.fails("opt a.pir --passes dce,nilchek", 2, "no pass `nilchek`; the nearest is `nilcheck`");
    desk.fails("compile a.pir --passes hosit", 2, "the nearest is `hoist`");
    desk.fails("opt a.pir --passes track,decompose", 2, "`track` cannot come before `decompose`");
    desk.fails("compile a.pir --passes cse,inline", 2, "`decompose` must follow `inline`");
}

#[test]
fn the_ir_is_printed_after_passes() {
    let desk = desk();
    let said = desk
        .says("opt a.pir --passes dce,rules,cse --print-after input,cse --only-function second");
    let expected = "; after input
function @second(v0: ptr) -> i64 fast {
b0:
    v1 = load.i64 v0
    v3 = add v1, 0
    return v3
}

; after rules,cse
function @second(v0: ptr) -> i64 fast {
b0:
    v1 = load.i64 v0
    return v1
}

";
    assert_eq!(said, expected);
    let said = desk.says("compile a.pir -O1 --print-after all --only-function First");
    let passes: Vec<_> = said.lines().filter_map(|line| line.strip_prefix("; after ")).collect();
    assert_eq!(
        passes.join(" "),
        "input inline-always prune strip decompose promote track simplify dce branches"
    );
    assert!(!said.contains("function @second"));
    desk.fails("compile a.pir -O1 --print-after prove", 2, "`prove` is not among the passes");
    assert!(desk.says("compile a.pir --print-after strip").starts_with("; after strip\n"));
    desk.fails("compile a.pir -g --print-after strip", 2, "`strip` is not among the passes");
    desk.fails("opt a.pir --print-after dec", 2, "the nearest is `d");
}

#[test]
fn one_function_is_written_as_a_module() {
    let desk = desk();
    desk.succeeds("opt a.pir --only-function @first -o b.pir");
    let text = desk.prints("opt b.pir");
    assert!(text.contains("import @second(ptr) -> i64 fast [hidden]"), "{text}");
    desk.fails("opt a.pir --only-function secnd", 2, "the nearest is `second`");
    desk.fails("compile a.pir --only-function first", 2, "--only-function is for");
    desk.fails("compile a.pir --html a.html", 2, "name it with --only-function");
    desk.fails("compile a.pir --only-function first --html a.pir", 2, "replace its input");

    let desk = Desk::with(&[("a.pir", TWO.replace("inline never", "inline always").as_bytes())]);
    let said = desk.says("opt a.pir --passes O1 --only-function second -o b.pir");
    assert!(said.contains("\"second\" is gone"), "{said}");
    assert!(!desk.prints("opt b.pir").contains('@'));
}

#[test]
fn remarks_are_text_or_json_however_the_file_is_saved() {
    let desk = desk();
    let json = desk.says("compile a.pir --remarks=json");
    let remarks: Vec<serde_json::Value> = json.lines().map(|line| line.parse().unwrap()).collect();
    let expected = serde_json::json!({
        "topic": "nil check", "done": true, "function": "first", "file": "a.pir", "line": 3, "column": 9,
        "summary": "nil check removed", "reason": "the pointer was checked on line 2",
    });
    assert_eq!((remarks.len(), &remarks[1]), (3, &expected));
    for text in as_saved(TWO).iter().filter(|text| !text.contains('\t')) {
        assert_eq!(
            Desk::with(&[("a.pir", text.as_bytes())]).says("compile a.pir --remarks=json"),
            json
        );
    }
    let text = desk.says("compile - -o a.o --remarks < a.pir");
    assert!(text.contains("<stdin>:4:9: in @first: @second not inlined: it is marked"), "{text}");
}

#[test]
fn stats_count_ops_rules_and_spills() {
    let loads: String = (0..40).map(|n| format!("x{n} = load.i64 p [volatile]\n")).collect();
    let stores: String = (0..40).map(|n| format!("store p, x{n} [volatile]\n")).collect();
    let source = format!(
        "function @f(q: ptr) {{\nnilcheck q, nil\np = nilcheck q, nil\n{loads}{stores}return\n}}"
    );
    let said = Desk::with(&[("a.pir", source.as_bytes())])
        .says("compile a.pir --stats --target x86_64-linux-gnu");
    let rows: Vec<_> =
        said.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for row in [
        "before after op",
        "83 82 (all)",
        "40 40 load",
        "2 1 nilcheck",
        "1 nilcheck",
        "1 functions",
    ] {
        assert!(rows.contains(&row.into()), "{row} is not in\n{said}");
    }
    // There are 15 registers for 41 values.
    let spills = rows.iter().find_map(|row| row.strip_suffix(" spills")).unwrap();
    assert!((26..=41).contains(&spills.parse::<u32>().unwrap()), "{said}");
}

#[test]
fn no_report_changes_the_output() {
    let desk = desk();
    desk.says(
        "compile hello.pir --remarks --stats --print-after all --html a.html --only-function main",
    );
    assert_eq!(desk.read("hello.o"), desk.succeeds("compile hello.pir -o -"));
}

#[test]
fn the_page_has_the_code_that_is_compiled() {
    let desk = desk();
    for target in ["x86_64", "aarch64", "powerpc64le", "riscv64"] {
        let line = format!("compile hello.pir --target {target}-linux-gnu");
        let assembly = desk.prints(&format!("{line} --emit asm"));
        desk.succeeds(&format!("{line} --only-function main --html a.html"));
        let page = String::from_utf8(desk.read("a.html")).unwrap();
        let rows = page
            .split("<summary>machine code")
            .nth(1)
            .unwrap()
            .lines()
            .filter_map(|row| row.split_once(">    "));
        let shown: Vec<_> = rows.filter_map(|(_, text)| text.split([' ', '<']).next()).collect();
        let code = assembly
            .split(".cfi_startproc")
            .last()
            .unwrap()
            .split("\t.cfi_endproc")
            .next()
            .unwrap();
        let words = code.lines().filter_map(|line| line.strip_prefix('\t')?.split(' ').next());
        assert_eq!(shown, words.filter(|word| !word.starts_with(".cfi_")).collect::<Vec<_>>());
        assert!(shown.len() > 10);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn counts_add_up_and_damage_is_named() {
    let desk = desk();
    (0..2).for_each(|_| _ = desk.succeeds("run hello.pir --cover"));
    let line = 1 + HELLO.lines().position(|line| line.contains("smul_checked")).unwrap();
    let report = desk.prints("cover");
    // Four factorials take 4, 9, 14 and 19 products.
    for row in ["FNDA:2,main\n", "FNDA:8,factorial\n", &format!("DA:{line},92\n")] {
        assert!(report.contains(row), "{row} is not in\n{report}");
    }
    assert!(desk.prints("cover planish.counts planish.counts").contains("FNDA:4,main\n"));
    let counts = desk.read("planish.counts");
    std::fs::write(desk.path("cut"), &counts[..counts.len() - 1]).unwrap();
    desk.fails("cover cut", 1, "damaged or cut short");
    desk.fails("cover a.pir", 1, "not the counts");
    desk.fails("cover -o planish.counts", 2, "replace its input");
    desk.succeeds("opt a.pir -o a.pirb");
    desk.fails("compile a.pirb --cover", 1, "needs source positions");
}
