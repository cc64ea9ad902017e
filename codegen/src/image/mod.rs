//! A whole module as sections of bytes with relocations, before any file format.
//!
//! The usual sections go by their ELF names, and the fields of instructions by their ELF relocations.
//! The other formats translate both.

mod code;
mod data;
mod exceptions;
mod groups;
mod initializers;
mod recorder;
mod unwind;
mod windows_unwind;

pub(crate) use code::TRAP_TABLE;
pub(crate) use initializers::initializers;
pub(crate) use recorder::Recorder;

use crate::code::Code;
use crate::pipeline::Purpose;
use crate::{Error, Options};
use cranelift_entity::SecondaryMap;
use planish_arch::{
    Machine, ObjectFormat, Platform, RelocationKind, Route, machine_of, platform_of,
};
use planish_ssa::{Definition, Module, Symbol};
use rustc_hash::FxHashMap;

/// Code reaches everything in its module by 32-bit distances.
const MAX_SIZE: u64 = 1 << 31;

pub(crate) struct Image {
    pub machine: &'static Machine,
    pub platform: Platform,
    pub sections: Vec<Section>,
    /// Where each symbol that has a place of its own lies.
    pub extents: SecondaryMap<Symbol, Option<Extent>>,
    /// Where a symbol points, if a format wants a jump or a descriptor in front of its contents.
    pub fronts: SecondaryMap<Symbol, Option<Place>>,
    /// Where the exception tables find the addresses of symbols.
    cells: FxHashMap<Symbol, Place>,
    /// The owner of the sections that each function and datum lies in, if they have one.
    pub owners: groups::Owners,
    by_name: FxHashMap<String, usize>,
    by_owner: FxHashMap<(Symbol, String), usize>,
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
    /// Where each of the things in it starts. A linker may move them apart.
    pub pieces: Vec<u64>,
    /// What stands for its [group](groups), if a linker discards it when another object has that too.
    pub owner: Option<Symbol>,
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
    /// Whether the running program has it. If not, it is for debuggers.
    pub is_loaded: bool,
    pub is_writable: bool,
    pub is_executable: bool,
    pub is_thread_local: bool,
}

impl Access {
    pub const READ: Access = Access {
        is_loaded: true,
        is_writable: false,
        is_executable: false,
        is_thread_local: false,
    };
    pub const UNLOADED: Access = Access { is_loaded: false, ..Access::READ };
    pub const WRITE: Access = Access { is_writable: true, ..Access::READ };
    pub const EXECUTE: Access = Access { is_executable: true, ..Access::READ };
    pub const THREAD: Access = Access { is_thread_local: true, ..Access::WRITE };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub section: usize,
    pub offset: u64,
}

impl Place {
    pub fn plus(self, bytes: impl Into<u64>) -> Place {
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
    pub field: Field,
    pub target: Referent,
    pub addend: i64,
}

/// What a relocation has the linker write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    /// The target's address, in 8 bytes.
    Address,
    /// The distance from the field to the target.
    Distance32,
    Distance64,
    /// The target's offset in its section of the linked program, in 4 bytes. Neither is loaded.
    SectionOffset,
    /// The target's offset from the start of its executable or DLL, in 4 bytes.
    ImageOffset,
    /// Part of an instruction.
    Instruction(RelocationKind),
}

impl Field {
    /// How the code that has it gets to its target.
    pub fn route(self, machine: &Machine) -> Route {
        match self {
            Field::Instruction(kind) => (machine.link.route)(kind),
            _ => Route::Direct,
        }
    }
}

/// What a relocation refers to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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
        purpose: Purpose,
    ) -> Result<Image, Error> {
        let owners = match purpose {
            Purpose::Memory => groups::Owners::new(),
            _ => groups::owners(module, functions, platform_of(&options.target).format()),
        };
        let mut image = Image {
            machine: machine_of(&options.target),
            platform: platform_of(&options.target),
            sections: Vec::new(),
            fronts: SecondaryMap::new(),
            extents: SecondaryMap::new(),
            cells: FxHashMap::default(),
            owners,
            by_name: FxHashMap::default(),
            by_owner: FxHashMap::default(),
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
    pub fn section_named(&self, name: &str, owner: Option<Symbol>) -> &Section {
        let index = match owner {
            Some(owner) => self.by_owner[&(owner, name.into())],
            None => self.by_name[name],
        };
        &self.sections[index]
    }

    /// The section of this name, which from now on allows `access` too.
    pub fn section(&mut self, name: &str, access: Access) -> Result<usize, Error> {
        self.owned_section(name, access, None)
    }

    /// As [`section`](Self::section), among the sections of one owner or of none.
    pub fn owned_section(
        &mut self,
        name: &str,
        access: Access,
        owner: Option<Symbol>,
    ) -> Result<usize, Error> {
        let next = self.sections.len();
        let index = match (owner, self.by_name.get(name)) {
            (Some(owner), _) => *self.by_owner.entry((owner, name.into())).or_insert(next),
            (None, Some(&known)) => known,
            (None, None) => *self.by_name.entry(name.into()).or_insert(next),
        };
        if index == next {
            self.new_section(name, access, owner);
        }
        let allowed = &mut self.sections[index].access;
        if allowed.is_thread_local != access.is_thread_local {
            let cause = format_args!("the section `{name}` mixes thread-local and other contents");
            return Err(Error::new(cause));
        }
        allowed.is_loaded |= access.is_loaded;
        allowed.is_writable |= access.is_writable;
        allowed.is_executable |= access.is_executable;
        Ok(index)
    }

    /// A section that nothing else will be put in, whatever its name.
    pub fn new_section(&mut self, name: &str, access: Access, owner: Option<Symbol>) -> usize {
        let (name, (bytes, relocations, pieces)) = (name.into(), Default::default());
        self.sections.push(Section {
            name,
            access,
            align: 1,
            size: 0,
            bytes,
            relocations,
            pieces,
            owner,
        });
        self.sections.len() - 1
    }

    pub fn format(&self) -> ObjectFormat {
        self.platform.format()
    }

    /// Appends a piece of `size` bytes to a section: `bytes`, and then zeros.
    pub fn append(
        &mut self,
        index: usize,
        align: u32,
        bytes: &[u8],
        size: u64,
    ) -> Result<Place, Error> {
        // Mach-O knows a piece by the symbol at its start, so no two may start together.
        let size = size.max((self.format() == ObjectFormat::MachO).into());
        let section = &mut self.sections[index];
        let offset = section.size.next_multiple_of(align.into());
        section.pieces.push(offset);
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
    fn append_constant(
        &mut self,
        owner: Option<Symbol>,
        align: u32,
        bytes: &[u8],
    ) -> Result<Place, Error> {
        let section = self.owned_section(".rodata", Access::READ, owner)?;
        self.append(section, align, bytes, bytes.len() as u64)
    }

    /// Appends to a section that must stay in one piece, such as a table or debug information.
    pub fn append_to_table(
        &mut self,
        name: &str,
        access: Access,
        align: u32,
        bytes: &[u8],
    ) -> Result<Place, Error> {
        let section = self.section(name, access)?;
        self.append_entry(section, align, bytes)
    }

    /// As [`append_to_table`](Self::append_to_table), for a section that is known by its number.
    fn append_entry(&mut self, section: usize, align: u32, bytes: &[u8]) -> Result<Place, Error> {
        let start = self.append(section, align, bytes, bytes.len() as u64)?;
        self.sections[section].pieces.truncate(1);
        Ok(start)
    }

    /// Has the linker fill in a field of zeros. A place that it refers to is within a piece, and
    /// only the addend may lead beyond that.
    pub fn relocate(&mut self, at: Place, field: Field, target: Referent, addend: i64) {
        let relocation = Relocation { offset: at.offset, field, target, addend };
        self.sections[at.section].relocations.push(relocation);
    }

    /// Has the linker write, at `at`, the 32-bit distance from there to `target`, plus `addend`.
    fn relocate_distance(&mut self, at: Place, target: Place, addend: i64) {
        self.relocate(at, Field::Distance32, Referent::Place(target), addend);
    }
}

fn only_zeros(section: &Section) -> Error {
    Error::new(format_args!("the section `{}` can hold only zeros", section.name))
}
