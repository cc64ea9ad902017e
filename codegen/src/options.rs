//! The choices that an embedder makes about a compilation.

use crate::{Error, Target};
use planish_lower::{routine_names, routine_of};
use planish_ssa::passes::observer::Observer;
use planish_ssa::passes::{
    Gate, OptLevel, Pass, Scrutiny, complete_for_code, parse_pipeline, pipeline,
};
use planish_ssa::{Module, Symbol};
use std::sync::Arc;

/// How a module is compiled.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) target: Target,
    pub(crate) level: OptLevel,
    passes: Option<Vec<Pass>>,
    pub(crate) threads: usize,
    pub(crate) register_allocator: Option<RegisterAllocator>,
    pub(crate) nil_checks: NilChecks,
    pub(crate) guard_size: u32,
    pub(crate) keeps_frame_pointers: bool,
    pub(crate) uses_float_registers: bool,
    pub(crate) has_function_sections: bool,
    routine_names: Vec<(&'static str, String)>,
    pub(crate) has_debug_info: bool,
    pub(crate) has_coverage: bool,
    pub(crate) check_allocation: bool,
    pub(crate) scrutiny: Scrutiny,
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

/// How values are given their registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegisterAllocator {
    /// One pass over the code, which is the default at `-O0` and `-O1`.
    Linear,
    /// It takes several times as long, to find somewhat better code. It is the default at `-O2`.
    Backtracking,
}

impl Options {
    /// The defaults for a target: `-O2`, a thread for each core, explicit nil checks.
    pub fn new(target: Target) -> Options {
        Options {
            target,
            level: OptLevel::default(),
            passes: None,
            threads: 0,
            register_allocator: None,
            nil_checks: NilChecks::default(),
            guard_size: 4096,
            keeps_frame_pointers: false,
            uses_float_registers: true,
            has_function_sections: false,
            routine_names: Vec::new(),
            has_debug_info: false,
            has_coverage: false,
            check_allocation: false,
            scrutiny: Scrutiny::default(),
        }
    }

    /// Sets how hard the compiler works on the code.
    pub fn level(self, level: OptLevel) -> Options {
        Options { level, ..self }
    }

    /// Sets the passes to run in place of the level's, as names and levels with commas between them:
    /// `"O1, prove, tidy"`. What correct code needs is added. It fails if a name is unknown, or the order
    /// cannot work.
    pub fn passes(self, pipeline: &str) -> Result<Options, Error> {
        let passes = parse_pipeline(pipeline).and_then(|passes| complete_for_code(&passes));
        Ok(Options { passes: Some(passes.map_err(Error::new)?), ..self })
    }

    /// Sets who is told what the compiler does. Without an observer nothing is recorded.
    pub fn observer(mut self, observer: Arc<dyn Observer>) -> Options {
        self.scrutiny.observer = Some(observer);
        self
    }

    /// Sets whether the code counts how often each line runs. At exit it appends the counts to the file
    /// that `PLANISH_COUNTS` names, or else to `planish.counts`, for `planish cover` to read. The module
    /// must have positions, and the program a C library.
    pub fn coverage(self, has_coverage: bool) -> Options {
        Options { has_coverage, ..self }
    }

    /// Sets the register allocator, whatever the level. A function that is so large that backtracking
    /// would take time out of all proportion gets the linear one in any case.
    pub fn register_allocator(self, allocator: RegisterAllocator) -> Options {
        Options { register_allocator: Some(allocator), ..self }
    }

    /// Sets how many threads compile functions; 0 is one for each core. It never changes the output.
    pub fn threads(self, threads: usize) -> Options {
        Options { threads, ..self }
    }

    /// Sets whether an object file tells debuggers of the source, in DWARF. It never changes the code.
    /// Assembly text cannot have it, and the JIT ignores it.
    pub fn debug_info(self, has_debug_info: bool) -> Options {
        Options { has_debug_info, ..self }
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

    /// Sets whether every function keeps a frame pointer, for profilers that walk the stack by them.
    /// No call then becomes a jump, which at `-O2` would leave its function out of backtraces.
    pub fn frame_pointers(self, keeps_frame_pointers: bool) -> Options {
        Options { keeps_frame_pointers, ..self }
    }

    /// Sets whether code may touch the float registers, as it may by default. If not, as in a kernel,
    /// a function that computes with floats is refused. No code ever uses a red zone.
    pub fn float_registers(self, uses_float_registers: bool) -> Options {
        Options { uses_float_registers, ..self }
    }

    /// Sets whether each function gets a section of its own, `.text.NAME`, for a linker to discard.
    pub fn function_sections(self, has_function_sections: bool) -> Options {
        Options { has_function_sections, ..self }
    }

    /// Makes the code call `replacement` where it would call a routine of the runtime library, such as
    /// `memcpy`, on its own account. It fails if no routine has the name `routine`.
    pub fn rename_routine(mut self, routine: &str, replacement: &str) -> Result<Options, Error> {
        let Some(routine) = routine_names().find(|&known| known == routine) else {
            let known = routine_names().collect::<Vec<_>>().join(", ");
            return Err(Error::new(format_args!(
                "`{routine}` is not a routine that code calls; these are: {known}"
            )));
        };
        if replacement.is_empty() || replacement.contains('\0') {
            return Err(Error::new("a symbol's name must not be empty or hold a NUL"));
        }
        self.routine_names.push((routine, replacement.into()));
        Ok(self)
    }

    pub(crate) fn routine_name(&self, routine: &'static str) -> &str {
        let renamed = self.routine_names.iter().rfind(|(known, _)| *known == routine);
        renamed.map_or(routine, |(_, name)| name)
    }

    /// The name of what lowered code refers to: a symbol of the module, or a routine.
    pub(crate) fn name_of<'a>(&'a self, module: &'a Module, symbol: Symbol) -> &'a str {
        routine_of(module, symbol)
            .map_or_else(|| module[symbol].name(), |each| self.routine_name(each))
    }
}

// These are no methods, since the methods of `Options` are exported.

/// Options under which rewrites ask a gate, and the IR may be verified after each pass.
pub fn with_scrutiny(mut options: Options, gate: Gate, verifies_each: bool) -> Options {
    (options.scrutiny.gate, options.scrutiny.verifies_each) = (gate, verifies_each);
    options
}

/// The passes that were set, or else those of the level.
pub fn passes_of(options: &Options) -> &[Pass] {
    options.passes.as_deref().unwrap_or(pipeline(options.level))
}

/// Options under which each register allocation is checked symbolically, which is slow.
pub fn with_checked_allocation(options: Options) -> Options {
    Options { check_allocation: true, ..options }
}
