//! What to compile for: a target triple and a processor.

use crate::{Architecture, Machine};
use std::fmt;
use target_lexicon::{
    Aarch64Architecture, Architecture as Named, Environment, OperatingSystem, Riscv64Architecture,
    Triple,
};

/// The machine, system and processor that code is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    architecture: Architecture,
    features: u32,
}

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
        let parsed = format!("{machine}-{system}").parse().ok();
        parsed.and_then(supported_architecture).map(Target::baseline).ok_or_else(|| {
            let supported =
                Architecture::ALL.iter().map(|&each| Target::baseline(each).to_string());
            let supported = supported.collect::<Vec<_>>().join(", ");
            TargetError(format!("the target `{triple}` is not supported; these are: {supported}"))
        })
    }

    fn baseline(architecture: Architecture) -> Target {
        Target { architecture, features: architecture.machine().cpus[0].1 }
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

fn supported_architecture(triple: Triple) -> Option<Architecture> {
    use Environment::{Gnu, Musl, Unknown};
    let is_linux = triple.operating_system == OperatingSystem::Linux;
    if !is_linux || !matches!(triple.environment, Gnu | Musl | Unknown) {
        return None;
    }
    match triple.architecture {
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
        write!(f, "{}-linux-gnu", machine_of(self).name)
    }
}

// These are not methods because `Target` is exported by `planish`, and they are not.

/// A target's instruction set.
pub fn architecture_of(target: &Target) -> Architecture {
    target.architecture
}

/// The description of a target's machine.
pub fn machine_of(target: &Target) -> &'static Machine {
    target.architecture.machine()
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
    fn a_mistyped_target_gets_the_supported_ones() {
        for triple in [
            "x86_64-lnux-gnu",
            "x86_64-linux-gnux32",
            "i686-linux-gnu",
            "aarch64_be-linux-gnu",
            "powerpc64-linux-gnu",
            "riscv64imac-linux-gnu",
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
