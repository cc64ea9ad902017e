//! The README's first example works with only a C compiler to link it, and so do those of the help.

use crate::build::{Setting, check_same};
use anyhow::Result;
use libtest_mimic::Trial;
use planish_corpus::{Machine, Tool, output_of, test_needing};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

const GREETING: &str = "\
Hello from Planish!
 5! = 120
10! = 3628800
15! = 1307674368000
20! = 2432902008176640000
";

pub fn tests() -> Vec<Trial> {
    vec![
        hello(),
        test_needing("readme::help", [Tool::CC, Tool::CLANG, crate::coverage::GENHTML], help),
    ]
}

fn help() -> Result<()> {
    let (directory, planish) = (tempfile::tempdir()?, Path::new(env!("CARGO_BIN_EXE_planish")));
    fs::write(directory.path().join("hello.pir"), include_str!("../../examples/hello.pir"))?;
    for name in ["hello.c", "hello.cpp"] {
        fs::write(directory.path().join(name), "int main() { return 0; }")?;
    }
    let usual = env::var_os("PATH").unwrap_or_default();
    let path =
        env::join_paths([planish.with_file_name("")].into_iter().chain(env::split_paths(&usual)))?;
    for command in ["", "compile", "opt", "run", "cover", "reduce", "cc", "c++"] {
        let help = output_of(Command::new(planish).arg("help").args(command.split_whitespace()))?;
        for example in help.lines().skip_while(|&line| line != "Examples:").skip(1) {
            output_of(
                Command::new("sh").args(["-c", example]).env("PATH", &path).current_dir(&directory),
            )?;
        }
    }
    Ok(())
}

fn hello() -> Trial {
    test_needing("readme::hello", [Tool::CC], || {
        let directory = tempfile::tempdir()?;
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/hello.pir");
        let objects = Setting::unchecked(2).objects(&[example], directory.path())?;
        let output = Machine::host()?.link_and_run(&objects)?;
        check_same(GREETING, &output)
    })
}
