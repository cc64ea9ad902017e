//! Runs the `planish` command in a directory of its own, so that messages name no path.

use crate::case::Run;
use anyhow::{Result, ensure};
use planish_corpus::{Tool, output_of};
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

/// What x86-64 code has between functions, whose amount would change with every edit.
const PADDING: &str = "int3";

/// A temporary directory. Files in it go by their bare names.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Scratch> {
        Ok(Scratch(TempDir::new()?))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and gives its name back.
    pub fn write(&self, name: &str, text: &str) -> Result<String> {
        std::fs::write(self.path(name), text)?;
        Ok(name.into())
    }

    pub fn planish(&self, subcommand: &str, input: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_planish"));
        command.current_dir(self.0.path()).args([subcommand, input]);
        command
    }

    /// What a `RUN` line prints.
    pub fn output_of(&self, run: &Run, input: &str) -> Result<String> {
        let mut command = self.planish(&run.subcommand, input);
        command.args(&run.options);
        if run.makes_object() {
            output_of(command.args(["-o", "case.o"]))?;
            return self.disassemble("case.o");
        }
        if run.remarks() && !run.must_fail {
            let output = command.output()?;
            let remarks = String::from_utf8(output.stderr)?;
            ensure!(output.status.success(), "{command:?} ended with {}\n{remarks}", output.status);
            return Ok(remarks);
        }
        if !run.must_fail {
            return output_of(&mut command);
        }
        let output = command.output()?;
        let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
        // Any other status is a success, a bad RUN line or a panic.
        let is_refusal = matches!(output.status.code(), Some(1 | 134));
        ensure!(is_refusal, "{command:?} ended with {}\n{printed}", output.status);
        Ok(printed)
    }

    fn disassemble(&self, object: &str) -> Result<String> {
        let mut objdump = Tool::OBJDUMP.command();
        objdump.args(["--disassemble", "--reloc", "--no-show-raw-insn", "--no-leading-addr"]);
        objdump.args(["--symbolize-operands", "--x86-asm-syntax=intel"]);
        let listing = output_of(objdump.arg(self.path(object)))?;
        let code = listing.lines().skip_while(|line| !line.starts_with('<'));
        let lines = code.filter(|line| line.trim() != PADDING).map(|line| {
            let indent = if line.starts_with(char::is_whitespace) { "    " } else { "" };
            format!("{indent}{}\n", line.split_whitespace().collect::<Vec<_>>().join(" "))
        });
        Ok(lines.collect())
    }
}
