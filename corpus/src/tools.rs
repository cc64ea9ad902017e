//! Programs from outside the workspace, and tests that are skipped where those are missing.

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Completion, Trial};
use std::process::Command;

/// A program on the `PATH`, and the Debian package that installs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tool {
    /// The name of its executable.
    pub program: &'static str,
    /// The Debian package.
    pub package: &'static str,
}

impl Tool {
    /// The system's C compiler.
    pub const CC: Tool = Tool::new("cc", "gcc");
    /// The front end and the reference.
    pub const CLANG: Tool = Tool::new("clang-19", "clang-19");
    /// The oldest supported front end, which writes typed pointers.
    pub const OLD_CLANG: Tool = Tool::new("clang-14", "clang-14");
    /// LLVM's backend.
    pub const LLC: Tool = Tool::new("llc-19", "llvm-19");
    /// LLVM's optimiser.
    pub const OPT: Tool = Tool::new("opt-19", "llvm-19");
    /// LLVM's linker.
    pub const LLD: Tool = Tool::new("ld.lld-19", "lld-19");
    /// LLVM's linker in the manner of Microsoft's.
    pub const LLD_LINK: Tool = Tool::new("lld-link-19", "lld-19");
    /// LLVM's lister of symbols.
    pub const NM: Tool = Tool::new("llvm-nm-19", "llvm-19");
    /// LLVM's printer of object files.
    pub const READOBJ: Tool = Tool::new("llvm-readobj-19", "llvm-19");
    /// LLVM's assembler.
    pub const MC: Tool = Tool::new("llvm-mc-19", "llvm-19");
    /// LLVM's disassembler.
    pub const OBJDUMP: Tool = Tool::new("llvm-objdump-19", "llvm-19");

    /// The tool `program` of the Debian package `package`.
    pub const fn new(program: &'static str, package: &'static str) -> Tool {
        Tool { program, package }
    }

    /// A command that runs it.
    pub fn command(self) -> Command {
        Command::new(self.program)
    }

    /// Fails, naming the packages to install, unless all of `tools` are on the `PATH`.
    pub fn require(tools: &[Tool]) -> Result<()> {
        let missing: Vec<String> = tools
            .iter()
            .filter(|tool| which::which(tool.program).is_err())
            .map(|tool| format!("{} from the Debian package {}", tool.program, tool.package))
            .collect();
        ensure!(missing.is_empty(), "needs {}", missing.join(" and "));
        Ok(())
    }
}

/// A test that is reported as ignored if one of `tools` is missing, or that then fails if the
/// environment sets `PLANISH_REQUIRE_TOOLS=1`.
pub fn test_needing(
    name: impl Into<String>,
    tools: impl IntoIterator<Item = Tool>,
    test: impl FnOnce() -> Result<()> + Send + 'static,
) -> Trial {
    let tools: Vec<Tool> = tools.into_iter().collect();
    Trial::ignorable_test(name, move || {
        let required = std::env::var_os("PLANISH_REQUIRE_TOOLS").is_some_and(|value| value == "1");
        match Tool::require(&tools) {
            Ok(()) => test().map(|()| Completion::Completed).map_err(|e| format!("{e:#}").into()),
            Err(missing) if required => Err(missing.into()),
            Err(missing) => Ok(Completion::ignored_with(missing)),
        }
    })
}

/// Runs a command that must succeed, and returns its standard output.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} ended with {}\n{complaint}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
