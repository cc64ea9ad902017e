//! The choices that an embedder makes about a compilation.

use crate::Target;
use planish_ssa::passes::OptLevel;

/// How a module is compiled.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) target: Target,
    pub(crate) level: OptLevel,
    pub(crate) threads: usize,
    pub(crate) nil_checks: NilChecks,
    pub(crate) guard_size: u32,
    pub(crate) verify: bool,
    pub(crate) check_allocation: bool,
}

/// What becomes of a nil check that the optimiser could not remove.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum NilChecks {
    /// It compares, and branches to a trap instruction.
    #[default]
    Explicit,
    /// Where an access through the pointer follows, that access faults instead, and enters the trap
    /// table. The program must have nothing mapped in the [guard region](Options::guard_size).
    Faulting,
}

impl Options {
    /// The defaults for a target: `-O2`, a thread for each core, explicit nil checks.
    pub fn new(target: Target) -> Options {
        Options {
            target,
            level: OptLevel::default(),
            threads: 0,
            nil_checks: NilChecks::default(),
            guard_size: 4096,
            verify: true,
            check_allocation: false,
        }
    }

    /// Sets how hard the compiler works on the code.
    pub fn level(self, level: OptLevel) -> Options {
        Options { level, ..self }
    }

    /// Sets how many threads compile functions; 0 is one for each core. It never changes the output.
    pub fn threads(self, threads: usize) -> Options {
        Options { threads, ..self }
    }

    /// Sets what becomes of nil checks.
    pub fn nil_checks(self, nil_checks: NilChecks) -> Options {
        Options { nil_checks, ..self }
    }

    /// Sets how many bytes from address 0 fault on every load and store, which is 4096 by default.
    /// Only [`NilChecks::Faulting`] relies on it.
    pub fn guard_size(self, guard_size: u32) -> Options {
        Options { guard_size, ..self }
    }

    /// Sets whether the module is verified first, as it is by default. Turn this off only for a
    /// module that is known to be valid: compiling any other may then panic.
    pub fn verify(self, verify: bool) -> Options {
        Options { verify, ..self }
    }

    /// Sets whether each register allocation is checked symbolically, which is slow. It is for tests.
    pub fn check_allocation(self, check_allocation: bool) -> Options {
        Options { check_allocation, ..self }
    }
}
