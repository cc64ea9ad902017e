//! The machines that programs are built for, and how each is linked and run from this one.

use crate::{Tool, cache, macos, output_of, windows};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

/// How long a program may run before it is taken to be stuck, in the notation of `timeout`.
const PATIENCE: &str = "300s";

/// An operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// With the GNU C library.
    Linux,
    /// Without Apple's SDK: its programs use the C library of Linux.
    MacOs,
    /// With MinGW-w64.
    Windows,
}

/// A machine and its system. On any other host it is reached through a cross compiler and `qemu-user`.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    /// Its architecture, as [`std::env::consts::ARCH`] spells it, and then its system unless that is Linux.
    pub name: &'static str,
    /// Its triple, as Debian spells it.
    pub triple: &'static str,
    /// Its operating system.
    pub system: System,
    /// The mnemonics of its rotate instructions, as `llvm-objdump` begins them.
    pub rotates: &'static [&'static str],
    /// The width of the narrowest of those.
    pub narrowest_rotate: u32,
    /// Its processor with the most features, if that is not its baseline. `qemu` has them all.
    pub richest_cpu: Option<&'static str>,
    cross_compiler: Tool,
    cxx_compiler: Tool,
    emulator: Tool,
}

impl Machine {
    /// Every machine that Planish compiles for, with Linux.
    pub const ALL: &[Machine] = &[
        Machine {
            name: "x86_64",
            triple: "x86_64-linux-gnu",
            system: System::Linux,
            rotates: &["rol", "ror"],
            narrowest_rotate: 8,
            richest_cpu: Some("x86-64-v3"),
            cross_compiler: Tool::new("x86_64-linux-gnu-gcc", "gcc-x86-64-linux-gnu"),
            cxx_compiler: Tool::new("x86_64-linux-gnu-g++", "g++-x86-64-linux-gnu"),
            emulator: Tool::new("qemu-x86_64", "qemu-user"),
        },
        Machine {
            name: "aarch64",
            triple: "aarch64-linux-gnu",
            system: System::Linux,
            rotates: &["ror"],
            narrowest_rotate: 32,
            richest_cpu: None,
            cross_compiler: Tool::new("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu"),
            cxx_compiler: Tool::new("aarch64-linux-gnu-g++", "g++-aarch64-linux-gnu"),
            emulator: Tool::new("qemu-aarch64", "qemu-user"),
        },
        Machine {
            name: "powerpc64le",
            triple: "powerpc64le-linux-gnu",
            system: System::Linux,
            rotates: &["rotl"],
            narrowest_rotate: 32,
            richest_cpu: None,
            cross_compiler: Tool::new("powerpc64le-linux-gnu-gcc", "gcc-powerpc64le-linux-gnu"),
            cxx_compiler: Tool::new("powerpc64le-linux-gnu-g++", "g++-powerpc64le-linux-gnu"),
            emulator: Tool::new("qemu-ppc64le", "qemu-user"),
        },
        Machine {
            name: "riscv64",
            triple: "riscv64-linux-gnu",
            system: System::Linux,
            rotates: &["rol", "ror"],
            narrowest_rotate: 32,
            richest_cpu: Some("rva22u64"),
            cross_compiler: Tool::new("riscv64-linux-gnu-gcc", "gcc-riscv64-linux-gnu"),
            cxx_compiler: Tool::new("riscv64-linux-gnu-g++", "g++-riscv64-linux-gnu"),
            emulator: Tool::new("qemu-riscv64", "qemu-user"),
        },
    ];

    /// Windows, whose programs run under Wine.
    pub const WINDOWS: Machine = Machine {
        name: "x86_64_windows",
        triple: "x86_64-w64-windows-gnu",
        system: System::Windows,
        cross_compiler: windows::CC,
        emulator: windows::WINE,
        ..Self::ALL[0]
    };

    /// Windows with Microsoft's runtime. That is not at hand, so a test must link for itself.
    pub const MSVC: Machine = Machine { triple: "x86_64-pc-windows-msvc", ..Self::WINDOWS };

    /// The two machines of macOS, whose programs run on Linux in a small loader.
    pub const MACOS: [Machine; 2] = [
        Machine {
            name: "x86_64_macos",
            triple: "x86_64-apple-macosx13",
            system: System::MacOs,
            ..Self::ALL[0]
        },
        Machine {
            name: "aarch64_macos",
            triple: "arm64-apple-macosx13",
            system: System::MacOs,
            ..Self::ALL[1]
        },
    ];

    /// The machines with another system than Linux.
    pub const OTHERS: &[Machine] = &[Self::WINDOWS, Self::MACOS[0], Self::MACOS[1]];

    /// The same processor with Linux.
    pub fn on_linux(self) -> Machine {
        Self::ALL.iter().copied().find(|linux| self.name.starts_with(linux.name)).unwrap_or(self)
    }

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

    /// GCC's C++ compiler for it with Linux, which brings libstdc++.
    pub fn cxx(self) -> Tool {
        if self.is_host() { Tool::new("g++", "g++") } else { self.cxx_compiler }
    }

    /// The flags that aim clang at it.
    pub fn clang_flags(self) -> Vec<String> {
        let mut flags = vec!["-target".into(), self.triple.into()];
        if self.system == System::MacOs {
            flags.extend(macos::clang_flags(self));
        }
        flags
    }

    /// A command that runs the system's own compiler: its [`cc`](Self::cc), or clang for macOS.
    pub fn compiler(self) -> Command {
        if self.system != System::MacOs {
            return self.cc().command();
        }
        let mut clang = Tool::CLANG.command();
        clang.args(self.clang_flags());
        clang
    }

    /// What linking and running need.
    pub fn tools(self) -> impl Iterator<Item = Tool> + use<> {
        let (runs_on, own) = match self.system {
            System::MacOs => (self.on_linux(), &[Tool::CLANG, macos::LINKER][..]),
            _ => (self, &[][..]),
        };
        [runs_on.cc()]
            .into_iter()
            .chain((!runs_on.is_host()).then_some(self.emulator))
            .chain(own.iter().copied())
    }

    /// The object file that its [`compiler`](Self::compiler) makes of `source`, with cleanups that
    /// run on unwinding. It is cached.
    pub fn object_of(self, source: &Path) -> Result<PathBuf> {
        let mut cc = self.compiler();
        cc.args(["-O2", "-fexceptions", "-c"]);
        cache::compiled(cc, source, "o")
    }

    /// A command that has its [`cc`](Self::cc) link `inputs` into `output`, and takes any warning as
    /// an error.
    pub fn linker(self, inputs: &[PathBuf], output: &Path) -> Command {
        let mut linker = self.cc().command();
        linker.args(inputs).args(["-Wl,--fatal-warnings", "-pthread", "-lm", "-o"]).arg(output);
        if self.system == System::Windows {
            linker.args(windows::LINKER_FLAGS);
        }
        linker
    }

    /// A command that runs one of its executables for Linux, and stops it if it is stuck.
    pub fn runner(self, executable: &Path) -> Command {
        let mut runner = patient();
        if !self.is_host() {
            runner.args([self.emulator.program, "-L", &format!("/usr/{}", self.triple)]);
        }
        runner.arg(executable);
        runner
    }

    /// Links `inputs` into an executable in `directory`.
    pub fn link(self, inputs: &[PathBuf], directory: &Path) -> Result<PathBuf> {
        let executable =
            directory.join(if self.system == System::Windows { "program.exe" } else { "program" });
        output_of(&mut match self.system {
            System::MacOs => macos::linker(self, inputs, &executable)?,
            _ => self.linker(inputs, &executable),
        })?;
        Ok(executable)
    }

    /// What an executable prints.
    pub fn run(self, executable: &Path) -> Result<String> {
        match self.system {
            System::Linux => output_of(&mut self.runner(executable)),
            System::MacOs => macos::run(self, executable),
            System::Windows => windows::run(executable),
        }
    }

    /// Links `inputs`, runs the result, and returns what it prints.
    pub fn link_and_run(self, inputs: &[PathBuf]) -> Result<String> {
        let directory = tempfile::tempdir()?;
        self.run(&self.link(inputs, directory.path())?)
    }
}

/// A command that runs its arguments, and stops them if they are stuck.
pub(crate) fn patient() -> Command {
    let mut timeout = Command::new("timeout");
    timeout.arg(PATIENCE);
    timeout
}
