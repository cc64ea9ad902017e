//! The machines that programs are built for, and how each is linked and run from this one.

use crate::{Tool, cache, output_of};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

/// How long a program may run before it is taken to be stuck, in the notation of `timeout`.
const PATIENCE: &str = "300s";

/// A Linux machine. On any other host it is reached through a cross compiler and `qemu-user`.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    /// Its architecture, as [`std::env::consts::ARCH`] spells it.
    pub name: &'static str,
    /// Its triple, as Debian spells it.
    pub triple: &'static str,
    /// The mnemonics of its rotate instructions, as `llvm-objdump` begins them.
    pub rotates: &'static [&'static str],
    /// The width of the narrowest of those.
    pub narrowest_rotate: u32,
    /// Its processor with the most features, if that is not its baseline. `qemu` has them all.
    pub richest_cpu: Option<&'static str>,
    cross_compiler: Tool,
    emulator: Tool,
}

impl Machine {
    /// Every machine that Planish compiles for.
    pub const ALL: &[Machine] = &[
        Machine {
            name: "x86_64",
            triple: "x86_64-linux-gnu",
            rotates: &["rol", "ror"],
            narrowest_rotate: 8,
            richest_cpu: Some("x86-64-v3"),
            cross_compiler: Tool::new("x86_64-linux-gnu-gcc", "gcc-x86-64-linux-gnu"),
            emulator: Tool::new("qemu-x86_64", "qemu-user"),
        },
        Machine {
            name: "aarch64",
            triple: "aarch64-linux-gnu",
            rotates: &["ror"],
            narrowest_rotate: 32,
            richest_cpu: None,
            cross_compiler: Tool::new("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu"),
            emulator: Tool::new("qemu-aarch64", "qemu-user"),
        },
        Machine {
            name: "powerpc64le",
            triple: "powerpc64le-linux-gnu",
            rotates: &["rotl"],
            narrowest_rotate: 32,
            richest_cpu: None,
            cross_compiler: Tool::new("powerpc64le-linux-gnu-gcc", "gcc-powerpc64le-linux-gnu"),
            emulator: Tool::new("qemu-ppc64le", "qemu-user"),
        },
        Machine {
            name: "riscv64",
            triple: "riscv64-linux-gnu",
            rotates: &["rol", "ror"],
            narrowest_rotate: 32,
            richest_cpu: Some("rva22u64"),
            cross_compiler: Tool::new("riscv64-linux-gnu-gcc", "gcc-riscv64-linux-gnu"),
            emulator: Tool::new("qemu-riscv64", "qemu-user"),
        },
    ];

    /// The machine that this code runs on, if Planish compiles for it.
    pub fn host() -> Result<Machine> {
        let host = Self::ALL.iter().copied().find(|machine| machine.is_host());
        host.context("Planish does not compile for this machine")
    }

    /// Whether this code runs on it.
    pub fn is_host(self) -> bool {
        self.name == std::env::consts::ARCH && cfg!(target_os = "linux")
    }

    /// The C compiler that links for it, which is also the other side in tests of the C ABI.
    pub fn cc(self) -> Tool {
        if self.is_host() { Tool::CC } else { self.cross_compiler }
    }

    /// What linking and running need.
    pub fn tools(self) -> impl Iterator<Item = Tool> {
        [self.cc()].into_iter().chain((!self.is_host()).then_some(self.emulator))
    }

    /// The object file that its [`cc`](Self::cc) makes of `source`, with cleanups that run on
    /// unwinding. It is cached.
    pub fn object_of(self, source: &Path) -> Result<PathBuf> {
        let mut cc = self.cc().command();
        cc.args(["-O2", "-fexceptions", "-c"]);
        cache::compiled(cc, source, "o")
    }

    /// A command that links `inputs` into `output` and takes any warning as an error.
    pub fn linker(self, inputs: &[PathBuf], output: &Path) -> Command {
        let mut linker = self.cc().command();
        linker.args(inputs).args(["-Wl,--fatal-warnings", "-pthread", "-lm", "-o"]).arg(output);
        linker
    }

    /// A command that runs one of its executables, and stops it if it is stuck.
    pub fn runner(self, executable: &Path) -> Command {
        let mut runner = Command::new("timeout");
        runner.arg(PATIENCE);
        if !self.is_host() {
            runner.args([self.emulator.program, "-L", &format!("/usr/{}", self.triple)]);
        }
        runner.arg(executable);
        runner
    }

    /// Links `inputs`, runs the result, and returns what it prints.
    pub fn link_and_run(self, inputs: &[PathBuf]) -> Result<String> {
        let directory = tempfile::tempdir()?;
        let executable = directory.path().join("program");
        output_of(&mut self.linker(inputs, &executable))?;
        output_of(&mut self.runner(&executable))
    }
}
