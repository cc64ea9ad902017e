//! A whole module as sections of bytes with relocations, before any file format.

mod code;
mod data;
mod unwind;

pub(crate) use code::TRAP_TABLE;
pub(crate) use data::initializers;

use crate::code::Code;
use crate::{Error, Options};
use cranelift_entity::SecondaryMap;
use planish_arch::{Machine, RelocationKind, machine_of};
use planish_ssa::{Definition, Module, Symbol};
use rustc_hash::FxHashMap;

/// Code reaches everything in its module by 32-bit distances.
const MAX_SIZE: u64 = 1 << 31;

pub(crate) struct Image {
    pub machine: &'static Machine,
    pub sections: Vec<Section>,
    /// Where each symbol that has a place of its own lies.
    pub extents: SecondaryMap<Symbol, Option<Extent>>,
    by_name: FxHashMap<String, usize>,
    total_size: u64,
}

pub(crate) struct Section {
    pub name: String,
    pub access: Access,
    pub align: u32,
    pub size: u64,
    /// All its bytes, or none if it is zero-filled.
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

impl Section {
    /// Whether it takes no room in the file. Linkers decide that by name too.
    pub fn is_zero_filled(&self) -> bool {
        self.is_in(".bss") || self.is_in(".tbss")
    }

    /// Whether a linker merges it into the section of this name.
    pub fn is_in(&self, family: &str) -> bool {
        self.name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }
}

/// What a section is for besides being read.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub is_writable: bool,
    pub is_executable: bool,
    pub is_thread_local: bool,
}

impl Access {
    const READ: Access =
        Access { is_writable: false, is_executable: false, is_thread_local: false };
    const WRITE: Access = Access { is_writable: true, ..Access::READ };
    const EXECUTE: Access = Access { is_executable: true, ..Access::READ };
    const THREAD: Access = Access { is_thread_local: true, ..Access::WRITE };
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub section: usize,
    pub offset: u64,
}

impl Place {
    fn plus(self, bytes: impl Into<u64>) -> Place {
        Place { offset: self.offset + bytes.into(), ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub start: Place,
    pub size: u64,
}

pub(crate) struct Relocation {
    pub offset: u64,
    pub kind: RelocationKind,
    pub target: Referent,
    pub addend: i64,
}

/// What a relocation refers to.
#[derive(Clone, Copy)]
pub(crate) enum Referent {
    /// A symbol of the module, or a routine by the number that lowering gave it.
    Symbol(Symbol),
    Place(Place),
    /// An instruction, which linkers want named by a symbol of its own.
    Instruction(Place),
    /// A symbol that the linker provides.
    Linker(&'static str),
}

impl Image {
    pub fn lay_out(
        module: &Module,
        options: &Options,
        functions: &[(Symbol, Code)],
    ) -> Result<Image, Error> {
        let mut image = Image {
            machine: machine_of(&options.target),
            sections: Vec::new(),
            extents: SecondaryMap::new(),
            by_name: FxHashMap::default(),
            total_size: 0,
        };
        image.add_functions(module, functions, options.has_function_sections)?;
        image.add_data(module)?;
        image.place_aliases_and_labels(module);
        image.add_references(module)?;
        image.add_initializers(module)?;
        Ok(image)
    }

    fn place_aliases_and_labels(&mut self, module: &Module) {
        for (symbol, data) in module.symbols().iter().filter(|(_, data)| data.is_defined()) {
            self.extents[symbol] = self.extents[symbol].or(match data.definition {
                Definition::Alias { target, offset } => self.extents[target].map(|whole| Extent {
                    start: whole.start.plus(offset),
                    size: whole.size.saturating_sub(offset),
                }),
                Definition::Label { function } => {
                    self.extents[function].map(|whole| Extent { size: 0, ..whole })
                }
                _ => None,
            });
        }
    }

    /// A section that laying out has made.
    pub fn section_named(&self, name: &str) -> &Section {
        &self.sections[self.by_name[name]]
    }

    /// The section of this name, which from now on allows `access` too.
    fn section(&mut self, name: &str, access: Access) -> Result<usize, Error> {
        let index = self.by_name.get(name).copied().unwrap_or_else(|| {
            let (bytes, relocations) = (Vec::new(), Vec::new());
            self.sections.push(Section {
                name: name.into(),
                access,
                align: 1,
                size: 0,
                bytes,
                relocations,
            });
            self.by_name.insert(name.into(), self.sections.len() - 1);
            self.sections.len() - 1
        });
        let allowed = &mut self.sections[index].access;
        if allowed.is_thread_local != access.is_thread_local {
            let cause = format_args!("the section `{name}` mixes thread-local and other contents");
            return Err(Error::new(cause));
        }
        allowed.is_writable |= access.is_writable;
        allowed.is_executable |= access.is_executable;
        Ok(index)
    }

    /// Appends `size` bytes to a section: `bytes`, and then zeros.
    fn append(
        &mut self,
        index: usize,
        align: u32,
        bytes: &[u8],
        size: u64,
    ) -> Result<Place, Error> {
        let section = &mut self.sections[index];
        let offset = section.size.next_multiple_of(align.into());
        self.total_size += offset + size - section.size;
        if self.total_size > MAX_SIZE {
            return Err(Error::new(format_args!("a module takes at most {MAX_SIZE} bytes in all")));
        }
        (section.size, section.align) = (offset + size, section.align.max(align));
        if !section.is_zero_filled() {
            let padding =
                if section.access.is_executable { self.machine.object.code_padding } else { 0 };
            section.bytes.resize(offset as usize, padding);
            section.bytes.extend_from_slice(bytes);
            section.bytes.resize(section.size as usize, 0);
        } else if bytes.iter().any(|&byte| byte != 0) {
            return Err(only_zeros(section));
        }
        Ok(Place { section: index, offset })
    }

    /// Appends to a section of constants.
    fn append_constant(&mut self, name: &str, align: u32, bytes: &[u8]) -> Result<Place, Error> {
        let section = self.section(name, Access::READ)?;
        self.append(section, align, bytes, bytes.len() as u64)
    }

    fn relocate(&mut self, at: Place, kind: RelocationKind, target: Referent, addend: i64) {
        self.sections[at.section].relocations.push(Relocation {
            offset: at.offset,
            kind,
            target,
            addend,
        });
    }

    /// Has the linker write, at `at`, the 32-bit distance from there to `target`, plus `addend`.
    fn relocate_distance(&mut self, at: Place, target: Place, addend: i64) {
        self.relocate(at, self.machine.object.relative32, Referent::Place(target), addend);
    }
}

fn only_zeros(section: &Section) -> Error {
    Error::new(format_args!("the section `{}` can hold only zeros", section.name))
}
