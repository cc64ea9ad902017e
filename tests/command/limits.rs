//! Input at each limit compiles, and input past it is refused by name. Both happen under a cap on
//! memory, processor time and stack, which is far above what either needs and far below a runaway.

#![cfg(target_os = "linux")]

use crate::Desk;
use std::fmt::Display;
use std::process::Command;

const CAPS: [&str; 3] = ["--as=1500000000", "--cpu=60", "--stack=2000000"];

/// The status and the message of a compilation.
fn compile(name: &str, source: &str, options: &[&str]) -> (Option<i32>, String) {
    let desk = Desk::with(&[(name, source.as_bytes())]);
    let mut capped = Command::new("prlimit");
    capped.args(CAPS).args([env!("CARGO_BIN_EXE_planish"), "compile", name, "-j1", "-o/dev/null"]);
    let output = capped.args(options).current_dir(desk.path("")).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).chars().take(400).collect())
}

#[track_caller]
fn accepts(name: &str, source: &str) {
    for options in [&["-O0", "-g"][..], &["-O2", "-g", "--target=riscv64-linux-gnu"]] {
        assert_eq!(compile(name, source, options), (Some(0), String::new()));
    }
}

#[track_caller]
fn refuses(name: &str, source: &str, cause: &str) {
    let (status, message) = compile(name, source, &[]);
    assert!(status == Some(1) && message.contains(cause), "{status:?}: {message}");
}

/// Checks input of the size of a limit, of one more, and of far more.
#[track_caller]
fn holds(name: &str, [limit, far]: [usize; 2], cause: &str, source: impl Fn(usize) -> String) {
    accepts(name, &source(limit));
    refuses(name, &source(limit + 1), cause);
    refuses(name, &source(far), cause);
}

fn each<T: Display>(count: usize, separator: &str, item: impl Fn(usize) -> T) -> String {
    (0..count).map(|index| item(index).to_string()).collect::<Vec<_>>().join(separator)
}

fn copying(ty: &str) -> String {
    format!("type t = {ty}\nfunction @f(p: ptr, q: ptr) {{\nx = load.t p\nstore q, x\nreturn\n}}")
}

#[test]
fn aggregates() {
    holds("a.pir", [1024, u32::MAX as usize], "1024", |n| copying(&format!("[{n} x i8]")));
    holds("a.pir", [32, 1_000_000], "32", |n| {
        copying(&format!("{}i8{}", "{".repeat(n), "}".repeat(n)))
    });
    refuses("a.pir", &copying("[1024 x [1024 x [1024 x {}]]]"), "1024");
    let types =
        |n| each(n, "\n", |i| format!("type t{i} = {{[{} x i8], [{} x i16]}}", i / 300, i % 300));
    refuses("a.pir", &types(70_000), "types");
}

#[test]
fn parameters() {
    holds("a.pir", [4096, 1_000_000], "4096", |n| {
        let (params, arguments) =
            (each(n, ", ", |i| format!("x{i}: i64")), each(n, ", ", |i| format!("x{}", n - 1 - i)));
        format!("function @f({params}) {{\ncall @f({arguments})\nreturn\n}}")
    });
}

#[test]
fn frames_and_alignment() {
    let with_slot = |size, align| {
        format!(
            "import @use(ptr)\nfunction @f() {{\nslot s [size {size}, align {align}]\ncall @use(s)\nreturn\n}}"
        )
    };
    holds("a.pir", [1 << 30, u32::MAX as usize], "1073741824", |size| with_slot(size, 1));
    holds("a.pir", [1 << 29, 1 << 31], "536870912", |align| with_slot(8, align));
    holds("a.pir", [1 << 29, 1 << 31], "536870912", |align| {
        format!("data @d [mutable, align {align}] = zeros 8")
    });
    refuses(
        "a.pir",
        &each(9, "\n", |i| format!("data @d{i} [mutable, align 536870912] = zeros 8")),
        "2147483647",
    );
}

#[test]
fn data() {
    holds("a.pir", [(1 << 31) - 1, 1 << 62], "2147483647", |size| {
        format!("data @d [mutable] = zeros {size}")
    });
    refuses(
        "a.pir",
        &each(3, "\n", |i| format!("data @d{i} = zeros 1000000000, 1:i8")),
        "2147483647",
    );
    refuses(
        "a.pir",
        &each(9, "\n", |i| format!("data @d{i} [align 536870912] = 1:i8")),
        "2147483647",
    );
    refuses("a.ll", "@d = global [1000000000000 x i8] zeroinitializer", "2147483647");
    refuses(
        "a.ll",
        &each(3, "\n", |i| format!("@d{i} = global [1000000000 x i8] zeroinitializer")),
        "2147483647",
    );
}

#[test]
fn short_input_that_asks_for_much_code() {
    let stores = |n| {
        format!(
            "function @f(p: ptr) {{\nx = load.[1024 x i8] p\n{}\nreturn\n}}",
            each(n, "\n", |_| "store p, x")
        )
    };
    accepts("a.pir", &stores(20));
    refuses("a.pir", &stores(100_000), "8388608");
    let in_llvm = each(100_000, "\n", |_| "store [1024 x i8] %x, ptr %p");
    refuses(
        "a.ll",
        &format!(
            "define void @f(ptr %p) {{\n%x = load [1024 x i8], ptr %p\n{in_llvm}\nret void\n}}"
        ),
        "8388608",
    );

    let doubling = |i| {
        format!(
            "function @f{i}(p: ptr) [inline always] {{\ncall @f{0}(p)\ncall @f{0}(p)\nreturn\n}}",
            i + 1
        )
    };
    let leaf = |n| {
        format!(
            "function @f{n}(p: ptr) [inline always] {{\nx = load.[1024 x i8] p\nstore p, x [volatile]\nreturn\n}}"
        )
    };
    for depth in [16, 100] {
        refuses("a.pir", &[each(depth, "\n", doubling), leaf(depth)].join("\n"), "16777216");
    }
}

#[test]
fn nesting() {
    holds("a.pir", [500, 100_000], "500", |n| {
        let scope = |i: usize| {
            format!(
                "scope k{i} [inlined \"f\"{}]",
                i.checked_sub(1).map_or(String::new(), |outer| format!(", in k{outer}"))
            )
        };
        format!(
            "file f = \"f\"\nfunction @f() {{\n{}\nreturn [at f:1:1 in k{}]\n}}",
            each(n, "\n", scope),
            n - 1
        )
    });
    let deep = 1_000_000;
    refuses(
        "a.ll",
        &format!("@d = global {}i8{} zeroinitializer", "[1 x ".repeat(deep), "]".repeat(deep)),
        "128",
    );
    refuses(
        "a.ll",
        &format!("@d = global i64 {}0{}", "add (i64 1, i64 ".repeat(deep), ")".repeat(deep)),
        "128",
    );
    let named = each(100_000, "\n", |i| format!("%t{i} = type {{ %t{} }}", i + 1));
    refuses(
        "a.ll",
        &format!("{named}\n%t100000 = type {{ i8 }}\n@d = global %t0 zeroinitializer"),
        "128",
    );
}

#[test]
fn long_chains_need_no_stack() {
    const LENGTH: usize = 30_000;
    let blocks = each(LENGTH, "\n", |i| {
        format!(
            "b{i}:\nx{} = xor x{i}, n\nc{i} = eq x{i}, {i}\nbranch c{i}, out, b{}",
            i + 1,
            i + 1
        )
    });
    accepts(
        "a.pir",
        &format!(
            "function @f(x0: i64, n: i64) {{\njump b0\n{blocks}\nb{LENGTH}:\njump out\nout:\nreturn\n}}"
        ),
    );
    let calls = each(LENGTH, "\n", |i| {
        format!("function @f{i}() {{\ncall @f{}()\nreturn\n}}", (i + 1) % LENGTH)
    });
    accepts("a.pir", &calls);
    let types = each(LENGTH, "\n", |i| {
        format!("source_type t{i} = pointer [size 8, of t{}]", (i + 1) % LENGTH)
    });
    accepts("a.pir", &format!("file f = \"f\"\n{types}\ndata @d [source \"d\": t0] = zeros 8"));
    accepts("a.pir", &format!("data @{} = zeros 8", "n".repeat(10_000_000)));
}
