//! What to compile for: a target triple and a processor.

use crate::{Architecture, Machine, Platform};
use std::fmt;
use target_lexicon::{
    Aarch64Architecture, Architecture as Named, DeploymentTarget, Environment, OperatingSystem,
    Riscv64Architecture, Triple,
};

/// The machine, system and processor that code is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    architecture: Architecture,
    platform: Platform,
    /// The oldest version of macOS that the code is for. It is zeros on any other system.
    version: Version,
    features: u32,
}

/// A major, a minor and a patch number.
pub type Version = (u16, u8, u8);

/// The first macOS for arm64, and the one that a triple without a version means.
const USUAL_MACOS: Version = (11, 0, 0);

/// A target or a processor that Planish does not know. Its message lists those that it does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetError(String);

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for TargetError {}

/// Usual names of machines that `target-lexicon` does not know.
const SYNONYMS: [(&str, &str); 3] =
    [("amd64", "x86_64"), ("ppc64le", "powerpc64le"), ("ppc64el", "powerpc64le")];

impl Target {
    /// The machine and system that this program runs on, with the baseline processor.
    pub fn host() -> Result<Target, TargetError> {
        Target::parse(&target_lexicon::HOST.to_string())
    }

    /// The target of a triple such as `x86_64-linux-gnu`, with the baseline processor.
    pub fn parse(triple: &str) -> Result<Target, TargetError> {
        let (machine, system) = triple.split_once('-').unwrap_or((triple, ""));
        let synonym = SYNONYMS.iter().find(|(synonym, _)| *synonym == machine);
        let machine = synonym.map_or(machine, |(_, usual)| usual);
        let parsed = format!("{machine}-{}", usual_system(system)).parse().ok();
        parsed.and_then(Target::of_triple).ok_or_else(|| {
            let on = |&platform| {
                let baseline = move |&each| Target::baseline(each, platform, None);
                Architecture::ALL.iter().filter_map(baseline).map(|target| target.to_string())
            };
            let supported = Platform::ALL.iter().flat_map(on).collect::<Vec<_>>().join(", ");
            TargetError(format!("the target `{triple}` is not supported; these are: {supported}"))
        })
    }

    fn of_triple(triple: Triple) -> Option<Target> {
        use Environment::{Gnu, GnuLlvm, Msvc, Musl, Unknown};
        let numbers = |given: DeploymentTarget| (given.major, given.minor, given.patch);
        let (platform, version) = match (triple.operating_system, triple.environment) {
            (OperatingSystem::Linux, Gnu | Musl | Unknown) => (Platform::Linux, None),
            (OperatingSystem::Windows, Gnu | GnuLlvm) => (Platform::MinGw, None),
            (OperatingSystem::Windows, Msvc | Unknown) => (Platform::Msvc, None),
            (OperatingSystem::MacOSX(version), Unknown) => (Platform::MacOs, version.map(numbers)),
            (OperatingSystem::Darwin(kernel), Unknown) => {
                (Platform::MacOs, kernel.map(|kernel| macos_of_kernel(kernel.major)))
            }
            _ => return None,
        };
        Target::baseline(supported_architecture(triple.architecture)?, platform, version)
    }

    fn baseline(
        architecture: Architecture,
        platform: Platform,
        version: Option<Version>,
    ) -> Option<Target> {
        let version = match (platform, architecture) {
            (Platform::MacOs, Architecture::Aarch64) => {
                version.unwrap_or_default().max(USUAL_MACOS)
            }
            (Platform::MacOs, _) => version.unwrap_or(USUAL_MACOS),
            _ => Version::default(),
        };
        let features = architecture.machine_for(platform.format())?.cpus[0].1;
        Some(Target { architecture, platform, version, features })
    }

    /// This target with the named processor. `native` is the one that this program runs on.
    pub fn with_cpu(self, cpu: &str) -> Result<Target, TargetError> {
        let machine = machine_of(&self);
        let native = (machine.host_features)().map(|features| ("native", features));
        let known = || machine.cpus.iter().copied().chain(native);
        match known().find(|&(name, _)| name == cpu) {
            Some((_, features)) => Ok(Target { features, ..self }),
            None => {
                let names = known().map(|(name, _)| name).collect::<Vec<_>>().join(", ");
                Err(TargetError(format!(
                    "`{cpu}` is not a processor of {self}; these are: {names}"
                )))
            }
        }
    }
}

/// What follows the machine in a triple, as `target-lexicon` spells it.
fn usual_system(system: &str) -> String {
    match system.split_once("-msvc") {
        // Clang adds the version of Microsoft's compiler.
        Some((start, version)) if version.chars().all(|each| each.is_numeric() || each == '.') => {
            format!("{start}-msvc")
        }
        _ => system
            .replace("mingw32", "windows-gnu")
            .replace("macosx", "macos")
            .replace("macos", "macosx"),
    }
}

/// The macOS that came with a version of the Darwin kernel.
fn macos_of_kernel(kernel: u16) -> Version {
    match kernel {
        ..20 => (10, kernel.saturating_sub(4) as u8, 0),
        20..25 => (kernel - 9, 0, 0),
        25.. => (kernel.saturating_add(1), 0, 0),
    }
}

fn supported_architecture(architecture: Named) -> Option<Architecture> {
    match architecture {
        Named::X86_64 => Some(Architecture::X86_64),
        Named::Aarch64(Aarch64Architecture::Aarch64) => Some(Architecture::Aarch64),
        Named::Powerpc64le => Some(Architecture::Powerpc64le),
        Named::Riscv64(Riscv64Architecture::Riscv64 | Riscv64Architecture::Riscv64gc) => {
            Some(Architecture::Riscv64)
        }
        _ => None,
    }
}

/// The target's triple.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", machine_of(self).name, self.platform.spelling())?;
        match self.version {
            (0, 0, 0) | USUAL_MACOS => Ok(()),
            (major, minor, patch) => write!(f, "{major}.{minor}.{patch}"),
        }
    }
}

// These are not methods because `Target` is exported by `planish`, and they are not.

/// A target's instruction set.
pub fn architecture_of(target: &Target) -> Architecture {
    target.architecture
}

/// The description of a target's machine.
pub fn machine_of(target: &Target) -> &'static Machine {
    let machine = target.architecture.machine_for(target.platform.format());
    machine.expect("only a supported pair becomes a target")
}

/// A target's system.
pub fn platform_of(target: &Target) -> Platform {
    target.platform
}

/// The oldest version of macOS that a target's code is for.
pub fn macos_version_of(target: &Target) -> Version {
    target.version
}

/// The optional features of a target's processor.
pub fn features_of(target: &Target) -> u32 {
    target.features
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_spellings_name_one_target() {
        let spellings = [
            ("x86_64", ["x86_64-pc-linux-gnu", "x86_64-unknown-linux-musl", "amd64-linux-gnu"]),
            ("aarch64", ["aarch64-linux-gnu", "arm64-linux-gnu", "arm64-unknown-linux-gnu"]),
            ("powerpc64le", ["ppc64le-linux-gnu", "ppc64le-redhat-linux", "ppc64el-linux-gnu"]),
            ("riscv64", ["riscv64-linux-gnu", "riscv64gc-unknown-linux-gnu", "riscv64-linux"]),
        ];
        for (machine, triples) in spellings {
            for triple in triples {
                assert_eq!(
                    Target::parse(triple).unwrap().to_string(),
                    format!("{machine}-linux-gnu")
                );
            }
        }
    }

    #[test]
    fn other_systems_have_their_usual_spellings() {
        let spellings = [
            ("x86_64-w64-mingw32", "x86_64-w64-windows-gnu"),
            ("x86_64-pc-windows-gnu", "x86_64-w64-windows-gnu"),
            ("x86_64-windows-gnu", "x86_64-w64-windows-gnu"),
            ("x86_64-pc-windows-msvc19.33.0", "x86_64-pc-windows-msvc"),
            ("amd64-windows", "x86_64-pc-windows-msvc"),
            ("arm64-apple-macos", "aarch64-apple-macosx"),
            ("aarch64-apple-darwin", "aarch64-apple-macosx"),
            ("arm64-apple-macosx10.4.0", "aarch64-apple-macosx"),
            ("arm64-apple-macos14.2", "aarch64-apple-macosx14.2.0"),
            ("arm64-apple-darwin23.1.0", "aarch64-apple-macosx14.0.0"),
            ("x86_64-apple-darwin19", "x86_64-apple-macosx10.15.0"),
        ];
        for (triple, usual) in spellings {
            let target = Target::parse(triple).unwrap();
            assert_eq!(target.to_string(), usual);
            assert_eq!(Target::parse(usual), Ok(target));
        }
    }

    #[test]
    fn a_mistyped_target_gets_the_supported_ones() {
        for triple in [
            "x86_64-lnux-gnu",
            "x86_64-linux-gnux32",
            "i686-linux-gnu",
            "aarch64_be-linux-gnu",
            "powerpc64-linux-gnu",
            "riscv64imac-linux-gnu",
            "aarch64-pc-windows-msvc",
            "arm64-apple-ios",
            "arm64e-apple-macosx",
            "riscv64-apple-macosx",
            "x86_64",
            "",
        ] {
            let message = Target::parse(triple).unwrap_err().to_string();
            assert!(message.contains("these are: x86_64-linux-gnu"), "{message}");
        }
    }

    #[test]
    fn a_mistyped_processor_gets_the_known_ones() {
        let error = Target::parse("x86_64-linux-gnu").unwrap().with_cpu("v3").unwrap_err();
        assert!(error.to_string().contains("x86-64, x86-64-v2, x86-64-v3"), "{error}");
    }
}
