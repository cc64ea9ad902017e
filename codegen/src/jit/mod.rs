//! Compiles modules into this process's memory.
//!
//! Each module gets a mapping of its own. It is linked while it is only writable, and its code then
//! becomes only executable. A module keeps alive the modules that it was linked against.

mod system;

use crate::flat::FlatImage;
use crate::image::TRAP_TABLE;
use crate::pipeline::with_counters;
use crate::worker::Worker;
use crate::{Error, Options, Target};
use planish_arch::{architecture_of, platform_of};
use planish_ssa::{Initializer, Linkage, Module, TrapCode};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::ffi::CStr;
use std::ops::Range;
use std::sync::{Arc, Weak};
use system::{Mapping, Pages};

/// After more code than this, a worker's buffers are too large to keep.
const MAX_WARM_CODE: usize = 1 << 16;

thread_local! {
    /// The worker of the thread's latest load, with the options of its JIT. A small function costs less
    /// to compile than buffers do to grow, and a [`Jit`] cannot own them, since regalloc2's are not `Send`.
    static WARM: Cell<Option<(Arc<Options>, Worker)>> = const { Cell::new(None) };
}

/// Compiles modules into memory, and links each to the host and to those before it.
///
/// An import is looked for among the names given to [`define`](Self::define), then among the external
/// symbols of the [`Loaded`] modules that are still alive, and then in the process's shared libraries.
pub struct Jit {
    options: Arc<Options>,
    host_symbols: FxHashMap<String, usize>,
    exports: FxHashMap<String, Weak<Resident>>,
    /// How many exports there may be before those of freed modules are swept out.
    sweep_at: usize,
}

/// A module in memory. Its code is freed when this, its clones, and the modules that import from it
/// have all been dropped.
#[derive(Clone)]
pub struct Loaded(Arc<Resident>);

struct Resident {
    mapping: Mapping,
    /// The offset of each symbol that is defined.
    symbols: FxHashMap<String, usize>,
    trap_table: Range<usize>,
    constructors: Vec<usize>,
    destructors: Vec<usize>,
    _imported: Vec<Arc<Resident>>,
}

/// A check that has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trap<'a> {
    /// Why.
    pub code: TrapCode,
    /// The source file of the check, if it has a position.
    pub file: Option<&'a str>,
    /// Its line, or 0.
    pub line: u32,
    /// Its column, or 0.
    pub column: u32,
}

impl Jit {
    /// A JIT that compiles with these options, whose target must be this machine.
    pub fn new(options: Options) -> Result<Jit, Error> {
        let host = Target::host().map_err(Error::new)?;
        let kind = |target| (architecture_of(target), platform_of(target));
        if kind(&host) != kind(&options.target) {
            return Err(Error::new(format_args!(
                "code for {} cannot run on {host}",
                options.target
            )));
        }
        Ok(Jit {
            options: Arc::new(options),
            host_symbols: FxHashMap::default(),
            exports: FxHashMap::default(),
            sweep_at: 0,
        })
    }

    /// Makes imports of `name`, in the modules loaded from now on, mean `address`.
    pub fn define(&mut self, name: &str, address: *const u8) {
        self.host_symbols.insert(name.into(), address.expose_provenance());
    }

    /// Compiles a module into memory. None of its code is run.
    pub fn load(&mut self, module: &Module) -> Result<Loaded, Error> {
        let module = &*with_counters(module, &self.options)?;
        let warm = WARM.try_with(Cell::take).unwrap_or_default();
        let mut worker =
            warm.filter(|(owner, _)| Arc::ptr_eq(owner, &self.options)).map(|(_, worker)| worker);
        let flat = FlatImage::with_worker(module, &self.options, system::page_size(), &mut worker)?;
        let kept = worker.filter(|_| flat.segments[0].len() <= MAX_WARM_CODE);
        _ = WARM.try_with(|warm| warm.set(kept.map(|worker| (self.options.clone(), worker))));
        let defined = || {
            module.symbols().iter().filter_map(|(symbol, own)| Some((own, flat.offset_of(symbol)?)))
        };
        let is_taken =
            |name| self.exports.get(name).is_some_and(|owner: &Weak<_>| owner.strong_count() > 0);
        if let Some((own, _)) =
            defined().find(|(own, _)| own.linkage == Linkage::External && is_taken(own.name()))
        {
            return Err(Error::in_symbol(own, "a module that is still loaded defines it too"));
        }

        let (mut pages, mut imported) =
            (Pages::new(flat.size(), flat.align).map_err(Error::new)?, Vec::new());
        let base = pages.address();
        flat.link(pages.bytes(), base as u64, |name| {
            Some(self.resolve(name, &mut imported)? as u64)
        })?;
        let in_order = |list: &[Initializer]| {
            let mut list = list.to_vec();
            list.sort_by_key(|initializer| initializer.priority);
            let address = |each: &Initializer| match flat.offset_of(each.function) {
                Some(offset) => Ok(base + offset),
                None => Err(Error::in_symbol(
                    &module[each.function],
                    "a constructor or destructor must be defined in its module",
                )),
            };
            list.iter().map(address).collect::<Result<Vec<_>, _>>()
        };
        let resident = Arc::new(Resident {
            symbols: defined().map(|(own, offset)| (own.name().into(), offset)).collect(),
            trap_table: flat.section(TRAP_TABLE).unwrap_or_default(),
            constructors: in_order(&module.constructors)?,
            destructors: in_order(&module.destructors)?,
            mapping: pages
                .seal(&flat.segments, flat.section(".eh_frame").map(|table| table.start))
                .map_err(Error::new)?,
            _imported: imported,
        });

        if self.exports.len() > self.sweep_at {
            self.exports.retain(|_, owner| owner.strong_count() > 0);
            self.sweep_at = 2 * self.exports.len();
        }
        for (own, _) in defined().filter(|(own, _)| !own.is_internal()) {
            let owner = self.exports.entry(own.name().into()).or_default();
            if owner.strong_count() == 0 {
                *owner = Arc::downgrade(&resident);
            }
        }
        Ok(Loaded(resident))
    }

    fn resolve(&self, name: &str, imported: &mut Vec<Arc<Resident>>) -> Option<usize> {
        let exported = || {
            let owner = imported.push_mut(self.exports.get(name)?.upgrade()?);
            Some(owner.mapping.address() + owner.symbols[name])
        };
        self.host_symbols.get(name).copied().or_else(exported).or_else(|| system::find_symbol(name))
    }
}

impl Loaded {
    /// The address of a function or a datum that the module defines, internal or not.
    pub fn address(&self, name: &str) -> Option<*const u8> {
        Some(std::ptr::with_exposed_provenance(
            self.0.mapping.address() + self.0.symbols.get(name)?,
        ))
    }

    /// The module's constructors, in the order in which they are to be called.
    pub fn constructors(&self) -> impl Iterator<Item = *const u8> {
        self.0.constructors.iter().map(|&address| std::ptr::with_exposed_provenance(address))
    }

    /// The module's destructors, in the order in which they are to be called.
    pub fn destructors(&self) -> impl Iterator<Item = *const u8> {
        self.0.destructors.iter().rev().map(|&address| std::ptr::with_exposed_provenance(address))
    }

    /// The check whose instruction is at `address`, where a `SIGILL` or a `SIGSEGV` was raised. This
    /// neither allocates nor locks, so a signal handler may call it.
    pub fn trap_at(&self, address: *const u8) -> Option<Trap<'_>> {
        let (constants, table) = (self.0.mapping.unwritable(), &self.0.trap_table);
        let wanted = address.addr().checked_sub(self.0.mapping.address())?;
        let word =
            |at: usize| constants[at..].first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes));
        let follow = |at: usize| at.wrapping_add_signed(word(at) as i32 as isize);
        let entry = table.clone().step_by(20).find(|&entry| follow(entry) == wanted)?;
        let name = Some(entry + 8)
            .filter(|&field| word(field) != 0)
            .and_then(|field| constants.get(follow(field)..));
        let file = name.and_then(|name| CStr::from_bytes_until_nul(name).ok()?.to_str().ok());
        Some(Trap {
            code: TrapCode(word(entry + 4)),
            file,
            line: word(entry + 12),
            column: word(entry + 16),
        })
    }
}
