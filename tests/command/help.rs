//! Help, colour and progress.

use crate::{Desk, HELLO, ILL_TYPED};

#[test]
fn each_command_has_examples() {
    let desk = Desk::with(&[]);
    for command in ["compile", "opt", "run", "cover", "reduce", "cc", "c++"] {
        let help = desk.prints(&format!("help {command}"));
        assert!(help.split_once("Examples:\n").unwrap().1.contains(&format!("planish {command} ")));
        assert!(!help.contains('\x1b'));
    }
}

/// What a call shows on a terminal, which util-linux's `script` gives it.
#[cfg(target_os = "linux")]
fn on_terminal(desk: &Desk, line: &str) -> String {
    let mut script = std::process::Command::new("script");
    script.args(["--quiet", "--command", line, "/dev/null"]).current_dir(desk.path(""));
    script
        .env("PLANISH", env!("CARGO_BIN_EXE_planish"))
        .env("TERM", "xterm")
        .env_remove("NO_COLOR");
    String::from_utf8(script.output().unwrap().stdout).unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn colour_and_progress_are_for_a_terminal() {
    let desk = Desk::with(&[("bad.pir", ILL_TYPED.as_bytes()), ("a.pir", HELLO.as_bytes())]);
    for line in ["opt bad.pir", "compile a.pir --remarks", "--help"] {
        assert!(on_terminal(&desk, &format!("\"$PLANISH\" {line}")).contains("\x1b["), "{line}");
        assert!(!on_terminal(&desk, &format!("NO_COLOR=1 \"$PLANISH\" {line}")).contains('\x1b'));
        assert!(!desk.call(line).stderr.contains('\x1b'));
    }
    assert!(on_terminal(&desk, "\"$PLANISH\" reduce a.pir -- false").contains(" tried; "));
    assert_eq!(desk.says("reduce a.pir -- false").lines().count(), 1);
    assert!(on_terminal(&desk, "\"$PLANISH\" opt a.pir --emit bin").contains("not for a terminal"));
}
