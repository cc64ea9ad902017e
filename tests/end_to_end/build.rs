//! Building C with Planish as the backend, and comparing the result with clang's own build.

use anyhow::{Result, bail, ensure};
use libtest_mimic::Trial;
use planish_corpus::{Form, FrontEnd, Machine, Sources, output_of};
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The optimisation levels.
pub const LEVELS: [u8; 3] = [0, 1, 2];

/// Whether every access gets a nil check, and of which kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checks {
    Unchecked,
    Explicit,
    Faulting,
}

/// One way to call `planish compile`. The allocation checker is always on.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub level: u8,
    pub checks: Checks,
    /// Whether it writes assembly, which the linking C compiler then hands to the GNU assembler.
    pub is_assembly: bool,
    pub cpu: Option<&'static str>,
}

impl Setting {
    pub fn unchecked(level: u8) -> Setting {
        Setting::checked(level, Checks::Unchecked)
    }

    pub fn checked(level: u8, checks: Checks) -> Setting {
        Setting { level, checks, is_assembly: false, cpu: None }
    }

    pub fn through_assembly(self) -> Setting {
        Setting { is_assembly: true, ..self }
    }

    pub fn all() -> impl Iterator<Item = Setting> {
        let kinds = [Checks::Unchecked, Checks::Explicit, Checks::Faulting];
        LEVELS
            .into_iter()
            .flat_map(move |level| kinds.map(|checks| Setting::checked(level, checks)))
    }

    /// A command that compiles `input`, for the machine that the file names.
    pub fn command(self, input: &Path, output: &Path) -> Command {
        let mut planish = Command::new(env!("CARGO_BIN_EXE_planish"));
        planish.arg("compile").arg(input).arg("-o").arg(output);
        planish.args([&format!("-O{}", self.level), "--check-allocation"]);
        planish.args(self.is_assembly.then_some("--emit=asm"));
        planish.args(self.cpu.map(|cpu| format!("--cpu={cpu}")));
        match self.checks {
            Checks::Unchecked => &mut planish,
            Checks::Explicit => planish.args(["--check-every-access", "--nil-checks=explicit"]),
            Checks::Faulting => planish.args(["--check-every-access", "--nil-checks=faulting"]),
        };
        planish
    }

    /// Compiles each of `inputs` to a file for the linker in `directory`.
    pub fn objects(self, inputs: &[PathBuf], directory: &Path) -> Result<Vec<PathBuf>> {
        let compile = |input: &PathBuf| {
            let object = directory
                .join(input.file_name().unwrap_or_default())
                .with_extension(if self.is_assembly { "s" } else { "o" });
            output_of(&mut self.command(input, &object))?;
            Ok(object)
        };
        inputs.iter().map(compile).collect()
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "O{}_{}", self.level, format!("{:?}", self.checks).to_lowercase())?;
        let extras = [self.is_assembly.then_some("assembly"), self.cpu];
        extras.into_iter().flatten().try_for_each(|extra| write!(f, "_{extra}"))
    }
}

/// Takes a test out of the default run unless `is_default`.
pub fn exhaustive_unless(is_default: bool, test: Trial) -> Trial {
    if is_default { test } else { test.with_kind("exhaustive").with_ignored_flag(true) }
}

/// A path under `tests/c`.
pub fn c_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/c").join(name)
}

/// One C file, with no flags.
pub fn single(file: PathBuf) -> Sources {
    Sources { files: vec![file], flags: Vec::new() }
}

/// What clang's build of `sources` prints when it is linked with the objects `peers`.
pub fn clang_output(machine: Machine, sources: &Sources, peers: &[PathBuf]) -> Result<String> {
    let objects = FrontEnd::new(machine).reference_objects(sources)?;
    machine.link_and_run(&[&objects, peers].concat())
}

/// What Planish's build of `sources` prints when it is linked with the objects `peers`.
pub fn planish_output(
    front_end: FrontEnd,
    form: Form,
    setting: Setting,
    sources: &Sources,
    peers: &[PathBuf],
) -> Result<String> {
    let directory = tempfile::tempdir()?;
    let objects = setting.objects(&front_end.ir_files(sources, form)?, directory.path())?;
    front_end.machine.link_and_run(&[&objects, peers].concat())
}

/// Fails, showing the first few lines that differ, unless the two outputs are the same.
pub fn check_same(expected: &str, actual: &str) -> Result<()> {
    ensure!(!expected.is_empty(), "the reference prints nothing to compare with");
    if expected == actual {
        return Ok(());
    }
    let differences = expected.lines().zip(actual.lines()).filter(|(x, y)| x != y).take(8);
    let shown: String =
        differences.map(|(x, y)| format!("\n  expected: {x}\n  actual:   {y}")).collect();
    let [expected, actual] = [expected, actual].map(|output| output.lines().count());
    bail!("the output differs; it has {actual} lines and should have {expected}{shown}")
}
