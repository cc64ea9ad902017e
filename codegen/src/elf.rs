//! Writes an image as an ELF relocatable object, through the `object` crate.

use crate::image::{Image, Place, Referent, Section};
use crate::{Error, Options};
use cranelift_entity::{EntityRef, SecondaryMap};
use object::write::{Object, Relocation, SectionId, SymbolId, SymbolSection};
use object::{
    BinaryFormat, Endianness, FileFlags, RelocationFlags, SectionFlags, SectionKind, SymbolFlags,
    SymbolKind, SymbolScope, elf,
};
use planish_arch::{Architecture, architecture_of, features_of};
use planish_ssa::{Definition, Linkage, Module, Routine, Symbol, SymbolData, Visibility};
use rustc_hash::FxHashMap;

pub(crate) fn write(module: &Module, options: &Options, image: &Image) -> Result<Vec<u8>, Error> {
    let target = &options.target;
    let architecture = match architecture_of(target) {
        Architecture::X86_64 => object::Architecture::X86_64,
        Architecture::Aarch64 => object::Architecture::Aarch64,
        Architecture::Powerpc64le => object::Architecture::PowerPc64,
        Architecture::Riscv64 => object::Architecture::Riscv64,
    };
    let mut object = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
    let e_flags = elf::FileFlags(image.machine.object.elf_flags);
    object.flags = FileFlags::Elf { os_abi: elf::ELFOSABI_NONE, abi_version: 0, e_flags };
    let sections = image.sections.iter().map(|section| add_section(&mut object, section)).collect();
    // Without this section, linkers assume that the code needs an executable stack.
    object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Other);

    if let Some((name, ty, contents)) = image.machine.object.attributes {
        let id = object.add_section(Vec::new(), name.into(), SectionKind::Other);
        object.section_mut(id).flags =
            SectionFlags::Elf { sh_type: elf::SectionType(ty), sh_flags: elf::SectionFlags(0) };
        object.set_section_data(id, contents(features_of(target)), 1);
    }

    let (symbols, outsiders) = (SecondaryMap::new(), FxHashMap::default());
    let mut writer = Writer { module, options, image, object, sections, symbols, outsiders };
    for (symbol, data) in module.symbols() {
        if data.is_defined() && !is_nameless(module, data) {
            writer.symbol(symbol);
        }
    }
    for (index, section) in image.sections.iter().enumerate() {
        for relocation in &section.relocations {
            let (symbol, beyond) = writer.referent(relocation.target);
            let flags = RelocationFlags::Elf { r_type: elf::RelocationType(relocation.kind.0) };
            let (offset, addend) =
                (relocation.offset, relocation.addend.wrapping_add_unsigned(beyond));
            let relocation = Relocation { offset, symbol, addend, flags };
            writer.object.add_relocation(writer.sections[index], relocation).map_err(Error::new)?;
        }
    }
    writer.object.write().map_err(Error::new)
}

/// The type that linkers expect of a section by its name, with the assembler's word for it.
pub(crate) fn section_type(section: &Section) -> (elf::SectionType, &'static str) {
    let families = [
        (".init_array", (elf::SHT_INIT_ARRAY, "init_array")),
        (".fini_array", (elf::SHT_FINI_ARRAY, "fini_array")),
        (".preinit_array", (elf::SHT_PREINIT_ARRAY, "preinit_array")),
        (".note", (elf::SHT_NOTE, "note")),
    ];
    match families.into_iter().find(|(family, _)| section.is_in(family)) {
        Some((_, ty)) => ty,
        None if section.is_zero_filled() => (elf::SHT_NOBITS, "nobits"),
        None => (elf::SHT_PROGBITS, "progbits"),
    }
}

fn add_section<'a>(object: &mut Object<'a>, section: &'a Section) -> SectionId {
    let (sh_type, _) = section_type(section);
    let kind =
        if section.is_zero_filled() { SectionKind::UninitializedData } else { SectionKind::Data };
    let flags = [
        (section.access.is_writable, elf::SHF_WRITE),
        (section.access.is_executable, elf::SHF_EXECINSTR),
        (section.access.is_thread_local, elf::SHF_TLS),
    ];
    let set = flags.into_iter().filter(|&(is_set, _)| is_set);
    let sh_flags = set.fold(elf::SHF_ALLOC, |all, (_, flag)| all | flag);

    let id = object.add_section(Vec::new(), section.name.as_bytes().into(), kind);
    object.section_mut(id).flags = SectionFlags::Elf { sh_type, sh_flags };
    if section.is_zero_filled() {
        object.append_section_bss(id, section.size, section.align.into());
    } else {
        object.set_section_data(id, &section.bytes[..], section.align.into());
    }
    id
}

pub(crate) fn is_function(module: &Module, data: &SymbolData) -> bool {
    match data.definition {
        Definition::Alias { target, offset } => offset == 0 && module[target].function().is_some(),
        _ => data.function().is_some(),
    }
}

/// Whether a symbol stays out of the symbol table, and is referred to by its section.
pub(crate) fn is_nameless(module: &Module, data: &SymbolData) -> bool {
    data.linkage == Linkage::Private && data.thread_local.is_none() && !is_function(module, data)
}

struct Writer<'a> {
    module: &'a Module,
    options: &'a Options,
    image: &'a Image,
    object: Object<'a>,
    sections: Vec<SectionId>,
    symbols: SecondaryMap<Symbol, Option<SymbolId>>,
    /// The routines and the linker's symbols that have been named.
    outsiders: FxHashMap<&'a str, SymbolId>,
}

impl<'a> Writer<'a> {
    /// A symbol of the object, and how far beyond it the referent lies.
    fn referent(&mut self, referent: Referent) -> (SymbolId, u64) {
        match referent {
            Referent::Place(Place { section, offset }) => {
                (self.object.section_symbol(self.sections[section]), offset)
            }
            Referent::Instruction(place) => {
                let label = object::write::Symbol {
                    value: place.offset,
                    kind: SymbolKind::Label,
                    scope: SymbolScope::Compilation,
                    section: SymbolSection::Section(self.sections[place.section]),
                    ..undefined(".L0")
                };
                (self.object.add_symbol(label), 0)
            }
            Referent::Linker(name) => (self.outsider(name), 0),
            Referent::Symbol(symbol) => {
                match (self.module.symbols().get(symbol), self.image.extents[symbol]) {
                    (Some(data), Some(extent)) if is_nameless(self.module, data) => {
                        self.referent(Referent::Place(extent.start))
                    }
                    (Some(_), _) => (self.symbol(symbol), 0),
                    (None, _) => {
                        let routine = Routine::ALL[symbol.index() - self.module.symbols().len()];
                        (self.outsider(self.options.routine_name(routine)), 0)
                    }
                }
            }
        }
    }

    /// The global symbol of this name. The module may have declared or defined it.
    fn outsider(&mut self, name: &'a str) -> SymbolId {
        match self.module.find(name).filter(|&symbol| !self.module[symbol].is_internal()) {
            Some(symbol) => self.symbol(symbol),
            None => *self
                .outsiders
                .entry(name)
                .or_insert_with(|| self.object.add_symbol(undefined(name))),
        }
    }

    /// The object's symbol for one of the module's. An import gets one only when it is used.
    fn symbol(&mut self, symbol: Symbol) -> SymbolId {
        let id =
            self.symbols[symbol].unwrap_or_else(|| self.object.add_symbol(self.describe(symbol)));
        self.symbols[symbol] = Some(id);
        id
    }

    fn describe(&self, symbol: Symbol) -> object::write::Symbol {
        let (data, extent) = (&self.module[symbol], self.image.extents[symbol]);
        let (section, value, size) = match (extent, data.data()) {
            (Some(extent), _) => (
                SymbolSection::Section(self.sections[extent.start.section]),
                extent.start.offset,
                extent.size,
            ),
            (None, Some(common)) if data.is_defined() => {
                (SymbolSection::Common, data.align.into(), common.size)
            }
            (None, _) => (SymbolSection::Undefined, 0, 0),
        };
        let ty = match data.definition {
            _ if data.thread_local.is_some() => elf::STT_TLS,
            _ if !data.is_defined() => elf::STT_NOTYPE,
            _ if is_function(self.module, data) => elf::STT_FUNC,
            Definition::Label { .. } => elf::STT_NOTYPE,
            _ => elf::STT_OBJECT,
        };
        let (scope, binding) = match data.linkage {
            Linkage::Internal | Linkage::Private => (SymbolScope::Compilation, elf::STB_LOCAL),
            Linkage::Weak | Linkage::Odr => (SymbolScope::Dynamic, elf::STB_WEAK),
            Linkage::Common if extent.is_some() => (SymbolScope::Dynamic, elf::STB_WEAK),
            _ => (SymbolScope::Dynamic, elf::STB_GLOBAL),
        };
        let visibility = match data.visibility {
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
            _ => elf::STV_DEFAULT,
        };
        let mut st_other = elf::SymbolOther::from(visibility);
        if let (elf::STT_FUNC, skipped @ 1..) = (ty, self.image.machine.object.local_entry) {
            st_other = st_other.ppc64_with_local(skipped.ilog2() as u8);
        }
        let flags = SymbolFlags::Elf { st_info: binding | ty, st_other };
        object::write::Symbol { value, size, scope, section, flags, ..undefined(data.name()) }
    }
}

fn undefined(name: &str) -> object::write::Symbol {
    object::write::Symbol {
        name: name.into(),
        value: 0,
        size: 0,
        kind: SymbolKind::Unknown,
        scope: SymbolScope::Dynamic,
        weak: false,
        section: SymbolSection::Undefined,
        flags: SymbolFlags::None,
    }
}
