//! The command as a user calls it: files and streams, exit statuses, and what a failure leaves.

mod cornering;
mod help;
mod limits;
mod reports;
mod stored;
mod timing;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use tempfile::TempDir;

const HELLO: &str = include_str!("../../examples/hello.pir");
const LLVM: &str = "; ModuleID = 'a.c'
define i32 @first(ptr %list) {
    %head = load i32, ptr %list
    ret i32 %head
}
";
const ILL_TYPED: &str = "function @größe(x: i32) -> i64 {\n    return x\n}\n";

/// A directory to call the command in.
struct Desk(TempDir);

#[derive(Debug, PartialEq)]
struct Reply {
    status: Option<i32>,
    stdout: Vec<u8>,
    stderr: String,
}

impl Desk {
    fn with(files: &[(&str, &[u8])]) -> Desk {
        let desk = Desk(TempDir::new().unwrap());
        files.iter().for_each(|(name, bytes)| fs::write(desk.path(name), bytes).unwrap());
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().display().to_string()).collect();
        names.sort();
        names
    }

    /// Calls the command with these words, of which the last two may be `<` and a file.
    fn call(&self, line: &str) -> Reply {
        let (words, stdin) = match line.split_once(" < ") {
            Some((words, name)) => (words, fs::File::open(self.path(name)).unwrap().into()),
            None => (line, Stdio::null()),
        };
        let mut command = Command::new(env!("CARGO_BIN_EXE_planish"));
        command.current_dir(self.0.path()).args(words.split_whitespace()).stdin(stdin);
        let output = command.output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        Reply { status: output.status.code(), stdout: output.stdout, stderr }
    }

    #[track_caller]
    fn succeeds(&self, line: &str) -> Vec<u8> {
        let reply = self.call(line);
        assert_eq!((reply.status, &*reply.stderr), (Some(0), ""), "{line}");
        reply.stdout
    }

    /// What a call that succeeds says on standard error.
    #[track_caller]
    fn says(&self, line: &str) -> String {
        let reply = self.call(line);
        assert_eq!(reply.status, Some(0), "{line}: {}", reply.stderr);
        reply.stderr
    }

    #[track_caller]
    fn prints(&self, line: &str) -> String {
        String::from_utf8(self.succeeds(line)).unwrap()
    }

    #[track_caller]
    fn fails(&self, line: &str, status: i32, message: &str) {
        let reply = self.call(line);
        assert_eq!((reply.status, &*reply.stdout), (Some(status), &[][..]), "{line}: {reply:?}");
        assert!(reply.stderr.contains(message), "{line}: {}", reply.stderr);
    }
}

/// A text in each of the ways that editors save it.
fn as_saved(text: &str) -> [String; 7] {
    [
        text.replace('\n', "\r"),
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.replace("    ", "\t"),
        text.trim_end().into(),
        text.replace('\n', "  \n"),
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
    ]
}

#[test]
fn the_example_runs_in_the_interpreter() {
    let desk = Desk::with(&[("hello.pir", HELLO.as_bytes())]);
    let printed = String::from_utf8(desk.succeeds("run hello.pir --interpret")).unwrap();
    assert!(printed.starts_with("Hello from Planish!\n 5! = 120\n"), "{printed}");
    assert!(printed.ends_with("20! = 2432902008176640000\n"), "{printed}");
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn the_example_prints_the_same_when_it_is_compiled_and_linked() {
    let desk = Desk::with(&[("hello.pir", HELLO.as_bytes())]);
    desk.succeeds("compile hello.pir");
    let machine = planish_corpus::Machine::host().unwrap();
    let printed = machine.link_and_run(&[desk.path("hello.o")]).unwrap();
    assert_eq!(printed.as_bytes(), desk.succeeds("run hello.pir --interpret"));
    assert_eq!(printed.as_bytes(), desk.succeeds("run hello.pir"));
}

#[test]
fn an_object_is_the_same_by_any_route() {
    let source = format!("{HELLO}triple \"x86_64-linux-gnu\"");
    let desk = Desk::with(&[("v1.2.pir", source.as_bytes())]);
    desk.succeeds("compile v1.2.pir");
    desk.succeeds("opt v1.2.pir -o printed");
    let object = desk.read("v1.2.o");
    assert!(object.starts_with(b"\x7fELF"));
    for line in ["- < v1.2.pir", "v1.2.pir -o - -j 1", "v1.2.pir -o - -O0 -O2", "printed -o -"] {
        assert!(desk.succeeds(&format!("compile {line}")) == object, "{line}");
    }
    assert!(desk.succeeds("compile v1.2.pir -o - -O0") != object);
}

#[test]
fn an_input_for_another_machine_is_a_bad_input() {
    let desk = Desk::with(&[("a.pir", b"triple \"m68k-linux-gnu\"")]);
    for line in ["compile a.pir", "compile a.pir --target x86_64-linux-gnu"] {
        desk.fails(line, 1, "a.pir: error: the target `m68k-linux-gnu` is not supported");
    }
}

#[test]
fn llvm_ir_is_not_compiled_for_another_machine_than_its_own() {
    let source = format!("target triple = \"aarch64-unknown-linux-gnu\"\n{LLVM}");
    let desk = Desk::with(&[("a.ll", source.as_bytes())]);
    desk.succeeds("compile a.ll --target arm64-linux-gnu");
    desk.fails(
        "compile a.ll --target ppc64le-linux-gnu",
        1,
        "has that machine's calling convention",
    );
    desk.fails(
        "compile a.ll --target arm65-linux-gnu",
        2,
        "aarch64-linux-gnu, powerpc64le-linux-gnu",
    );
}

#[test]
fn a_name_that_would_break_out_of_assembly_is_refused() {
    for name in [r#"a\n.byte 0"#, r#"a\"; nop"#, r"a\\", ".L0_0", "a;b"] {
        let desk = Desk::with(&[("a.pir", format!("data @\"{name}\" = \"x\"\n").as_bytes())]);
        desk.succeeds("compile a.pir");
        desk.fails("compile a.pir --emit asm", 1, "cannot be written in assembly");
    }
}

#[test]
fn a_program_gets_its_arguments_and_input_and_sets_the_status() {
    let source = "import @getchar() -> i32
        function @main(count: i32, arguments: ptr) -> i32 {
            first = call @getchar()
            sum = add first, count
            return sum
        }";
    let desk = Desk::with(&[("a.pir", source.as_bytes()), ("input", b"\x28")]);
    assert_eq!(desk.call("run a.pir --interpret -- -o two < input").status, Some(43));
    #[cfg(target_os = "linux")]
    assert_eq!(desk.call("run a.pir -- -o two < input").status, Some(43));
}

#[test]
fn a_trap_looks_like_an_abort() {
    let desk = Desk::with(&[("a.pir", b"function @main() {\n trap bounds\n}")]);
    desk.fails("run a.pir --interpret", 134, "a.pir: error: trap: bounds\n    in @main");
}

#[test]
fn a_dash_is_a_standard_stream() {
    let desk = Desk::with(&[("hello.pir", HELLO.as_bytes()), ("bad.pir", ILL_TYPED.as_bytes())]);
    assert_eq!(desk.succeeds("opt hello.pir -o printed.pir"), b"");
    assert_eq!(desk.succeeds("opt - -o - < hello.pir"), desk.read("printed.pir"));
    desk.fails("opt - < bad.pir", 1, "<stdin>:2:12: error: ");
}

#[test]
fn a_fault_is_shown_in_its_line_however_the_file_is_saved() {
    for saved in as_saved(ILL_TYPED).iter().filter(|saved| !saved.contains('\t')) {
        let reply = Desk::with(&[("a.pir", saved.as_bytes())]).call("opt a.pir");
        let expected = [
            "a.pir:2:12: error: in @größe: value 1 of `return` must be i64, but is i32",
            " 2 |     return x",
            "   |            ^",
        ];
        assert_eq!(reply.stderr.lines().map(str::trim_end).collect::<Vec<_>>(), expected);
        assert_eq!(reply.status, Some(1));
    }
}

#[test]
fn what_is_not_utf_8_is_refused_as_such() {
    let wide =
        format!("\u{feff}{HELLO}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let desk = Desk::with(&[
        ("wide.pir", &wide),
        ("latin.pir", b"version 1\n; gr\xf6\xdfe\n"),
        ("bitcode.bc", b"BC\xc0\xde\x35\x14\0\0"),
    ]);
    desk.fails("opt wide.pir", 1, "wide.pir:1:1: error: this is not UTF-8 text");
    desk.fails("opt latin.pir", 1, "latin.pir:2:5: error: this is not UTF-8 text");
    desk.fails("opt bitcode.bc", 1, "bitcode.bc:1:3: error: this is not UTF-8 text");
}

#[test]
fn a_file_that_cannot_be_opened_is_named() {
    let desk = Desk::with(&[("hello.pir", HELLO.as_bytes())]);
    desk.fails("opt absent.pir", 1, "absent.pir: error: cannot read: ");
    desk.fails("opt .", 1, ".: error: cannot read: ");
    desk.fails("opt hello.pir -o absent/out.pir", 1, "absent/out.pir: error: cannot write: ");
    desk.fails("opt hello.pir -o .", 1, ".: error: cannot write: ");
    assert_eq!(desk.names(), ["hello.pir"]);
}

#[cfg(unix)]
#[test]
fn an_output_that_is_a_link_or_a_device_stays_one() {
    let desk = Desk::with(&[("hello.pir", HELLO.as_bytes()), ("target", b"old")]);
    std::os::unix::fs::symlink("target", desk.path("link")).unwrap();
    desk.succeeds("opt hello.pir -o link");
    assert!(desk.path("link").is_symlink());
    assert_eq!(desk.read("target"), desk.succeeds("opt hello.pir -o /dev/stdout"));
}

#[test]
fn how_a_file_is_saved_changes_nothing() {
    for (name, text) in [("größe.pir", HELLO), ("größe.ll", LLVM)] {
        let clean = Desk::with(&[(name, text.as_bytes())]).succeeds(&format!("opt {name}"));
        for saved in as_saved(text) {
            let desk = Desk::with(&[(name, saved.as_bytes())]);
            assert_eq!(desk.succeeds(&format!("opt {name}")), clean, "{saved:?}");
            assert_eq!(desk.succeeds(&format!("opt - < {name}")), clean, "{saved:?}");
        }
    }
}

#[test]
fn only_llvm_ir_can_have_every_access_checked() {
    let desk = Desk::with(&[("a.ll", LLVM.as_bytes()), ("hello.pir", HELLO.as_bytes())]);
    let has_check = |line| String::from_utf8(desk.succeeds(line)).unwrap().contains("nilcheck");
    assert!(has_check("opt a.ll --check-every-access") && !has_check("opt a.ll"));
    desk.fails("opt hello.pir --check-every-access", 2, "is for LLVM IR");
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let files =
        [("good.pir", HELLO.as_bytes()), ("bad.pir", ILL_TYPED.as_bytes()), ("old", b"old")];
    let desk = Desk::with(&files);
    for output in ["old", "new"] {
        desk.fails(&format!("compile bad.pir -o {output}"), 1, "bad.pir:2:12: error: ");
        desk.fails(&format!("compile good.pir --cpu z80 -o {output}"), 2, "z80");
        desk.fails(&format!("opt bad.pir -o {output}"), 1, "bad.pir:2:12: error: ");
        desk.fails(&format!("opt good.pir --passes dce,magic -o {output}"), 2, "magic");
    }
    assert_eq!(desk.names(), ["bad.pir", "good.pir", "old"]);
    assert_eq!(desk.read("old"), b"old");
}

#[test]
fn a_bad_call_exits_with_2() {
    let desk = Desk::with(&[("hello.pir", HELLO.as_bytes())]);
    desk.fails("", 2, "Usage: planish");
    desk.fails("opt", 2, "<IN>");
    desk.fails("opt hello.pir --fast", 2, "--fast");
    desk.fails("run hello.pir --fuel 5", 2, "--interpret");
    desk.fails("compile hello.pir -O3", 2, "possible values: 0, 1, 2");
    desk.fails("compile hello.pir -j 0", 2, "--jobs");
    desk.fails("compile hello.pir --target x86_64-lnux-gnu", 2, "these are: x86_64-linux-gnu");
    desk.fails("compile hello.pir -o ./hello.pir", 2, "would replace its input");
    assert_eq!(desk.names(), ["hello.pir"]);
    assert_eq!(desk.read("hello.pir"), HELLO.as_bytes());
}
