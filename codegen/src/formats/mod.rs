//! The one object writer. It hands an image's sections, symbols and relocations to the `object` crate,
//! and asks a [`Format`] how each is spelled.

mod coff;
mod elf;
mod macho;

pub(crate) use elf::section_type;

use crate::code::Code;
use crate::image::{Field, Image, Place, Referent, Section};
use crate::{Error, Options};
use cranelift_entity::SecondaryMap;
use object::write::{Comdat, Mangling, Object, Relocation, SectionId, SymbolId, SymbolSection};
use object::{
    BinaryFormat, ComdatKind, Endianness, RelocationFlags, SectionFlags, SectionKind, SymbolFlags,
    SymbolKind, SymbolScope,
};
use planish_arch::{Architecture, ObjectFormat, architecture_of};
use planish_ssa::{Definition, Linkage, Module, Symbol, SymbolData};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::collections::BTreeMap;

type Entry = object::write::Symbol;

/// What is particular to one kind of object file.
trait Format: Sized {
    const KIND: BinaryFormat;

    /// Adds to an image what this format needs besides.
    fn complete(_: &mut Image, _: &Module, _: &[(Symbol, Code)]) -> Result<(), Error> {
        Ok(())
    }

    fn header(module: &Module, section: &Section) -> Result<Header, Error>;

    /// Whether a symbol stays out of the symbol table, and is referred to by its place.
    fn is_nameless(module: &Module, data: &SymbolData) -> bool {
        is_nameless(module, data)
    }

    /// The name in the symbol table for one in the module.
    fn spell(name: &str) -> Vec<u8> {
        name.into()
    }

    /// Adds to what all formats say of a symbol.
    fn describe(writer: &Writer<Self>, data: &SymbolData, entry: &mut Entry);

    /// A symbol by which to refer to a place, and how far beyond it the place lies.
    fn anchor(writer: &mut Writer<Self>, place: Place) -> (SymbolId, u64) {
        (writer.object.section_symbol(writer.sections[place.section]), place.offset)
    }

    fn relocate(
        writer: &mut Writer<Self>,
        at: Place,
        field: Field,
        target: Referent,
        addend: i64,
    ) -> Result<(), Error>;

    /// Adds what is said of the object as a whole.
    fn finish(writer: &mut Writer<Self>) -> Result<(), Error>;
}

/// What a format says of a section.
struct Header {
    segment: String,
    name: String,
    flags: SectionFlags,
    is_zero_filled: bool,
}

/// The object file of an image, which was laid out from these functions.
pub(crate) fn write(
    module: &Module,
    options: &Options,
    image: Image,
    functions: &[(Symbol, Code)],
) -> Result<Vec<u8>, Error> {
    match image.format() {
        ObjectFormat::Elf => write_as(elf::Elf, module, options, image, functions),
        ObjectFormat::MachO => write_as(macho::MachO::default(), module, options, image, functions),
        ObjectFormat::Coff => write_as(coff::Coff, module, options, image, functions),
    }
}

fn write_as<F: Format>(
    format: F,
    module: &Module,
    options: &Options,
    mut image: Image,
    functions: &[(Symbol, Code)],
) -> Result<Vec<u8>, Error> {
    F::complete(&mut image, module, functions)?;
    let architecture = match architecture_of(&options.target) {
        Architecture::X86_64 => object::Architecture::X86_64,
        Architecture::Aarch64 => object::Architecture::Aarch64,
        Architecture::Powerpc64le => object::Architecture::PowerPc64,
        Architecture::Riscv64 => object::Architecture::Riscv64,
    };
    let mut object = Object::new(F::KIND, architecture, Endianness::Little);
    object.set_mangling(Mangling::None);
    let (image, (sections, symbols, outsiders)) = (&image, Default::default());
    let mut writer =
        Writer { format, module, options, image, object, sections, symbols, outsiders };
    for section in &image.sections {
        writer.add_section(section)?;
    }
    for (symbol, data) in module.symbols() {
        if data.is_defined() && !F::is_nameless(module, data) {
            writer.symbol(symbol);
        }
    }
    for (index, section) in image.sections.iter().enumerate() {
        for each in &section.relocations {
            let at = Place { section: index, offset: each.offset };
            F::relocate(&mut writer, at, each.field, each.target, each.addend)?;
        }
    }
    F::finish(&mut writer)?;
    writer.object.write().map_err(Error::new)
}

pub(crate) fn is_function(module: &Module, data: &SymbolData) -> bool {
    match data.definition {
        Definition::Alias { target, offset } => offset == 0 && module[target].function().is_some(),
        _ => data.function().is_some(),
    }
}

/// Whether a symbol stays out of the symbol table in every format.
pub(crate) fn is_nameless(module: &Module, data: &SymbolData) -> bool {
    data.linkage == Linkage::Private && data.thread_local.is_none() && !is_function(module, data)
}

struct Writer<'a, F> {
    format: F,
    module: &'a Module,
    options: &'a Options,
    image: &'a Image,
    object: Object<'a>,
    /// The object's section for each of the image's.
    sections: Vec<SectionId>,
    symbols: SecondaryMap<Symbol, Option<SymbolId>>,
    /// The routines and the linker's symbols that have been named.
    outsiders: FxHashMap<&'a str, SymbolId>,
}

impl<'a, F: Format> Writer<'a, F> {
    fn add_section(&mut self, section: &'a Section) -> Result<(), Error> {
        let Header { segment, name, flags, is_zero_filled } = F::header(self.module, section)?;
        let kind = if is_zero_filled { SectionKind::UninitializedData } else { SectionKind::Data };
        let id = self.object.add_section(segment.into(), name.into(), kind);
        self.object.section_mut(id).flags = flags;
        if is_zero_filled {
            self.object.append_section_bss(id, section.size, section.align.into());
        } else {
            let zeros =
                section.is_zero_filled().then(|| Cow::Owned(vec![0; section.size as usize]));
            self.object.set_section_data(
                id,
                zeros.unwrap_or(Cow::Borrowed(&section.bytes[..])),
                section.align.into(),
            );
        }
        self.sections.push(id);
        // In COFF, the owner of a section must be the first symbol in it, after the section's own.
        if let (BinaryFormat::Coff, Some(owner)) = (F::KIND, section.owner) {
            self.object.section_symbol(id);
            self.symbol(owner);
        }
        Ok(())
    }

    /// The numbers of each owner's sections.
    fn groups(&self) -> BTreeMap<Symbol, Vec<usize>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (index, section) in self.image.sections.iter().enumerate() {
            section.owner.inspect(|&owner| groups.entry(owner).or_default().push(index));
        }
        groups
    }

    fn add_comdat(&mut self, symbol: SymbolId, sections: &[usize]) {
        let sections = sections.iter().map(|&index| self.sections[index]).collect();
        self.object.add_comdat(Comdat { kind: ComdatKind::Any, symbol, sections });
    }

    /// A relocation of the field at `at`, for a format to add.
    fn relocation(
        &mut self,
        at: Place,
        flags: RelocationFlags,
        target: Referent,
        addend: i64,
    ) -> Relocation {
        let (symbol, beyond) = self.referent(target);
        Relocation {
            offset: at.offset,
            symbol,
            addend: addend.wrapping_add_unsigned(beyond),
            flags,
        }
    }

    fn add_relocation(
        &mut self,
        at: Place,
        flags: RelocationFlags,
        target: Referent,
        addend: i64,
    ) -> Result<(), Error> {
        let relocation = self.relocation(at, flags, target, addend);
        self.object.add_relocation(self.sections[at.section], relocation).map_err(Error::new)
    }

    /// A symbol of the object, and how far beyond it the referent lies.
    fn referent(&mut self, referent: Referent) -> (SymbolId, u64) {
        match referent {
            Referent::Place(place) => F::anchor(self, place),
            Referent::Instruction(place) => (self.add_local(".L0", SymbolKind::Label, place), 0),
            Referent::Linker(name) => (self.outsider(name), 0),
            Referent::Symbol(symbol) => {
                match (self.module.symbols().get(symbol), self.image.extents[symbol]) {
                    (Some(data), Some(extent)) if F::is_nameless(self.module, data) => {
                        F::anchor(self, extent.start)
                    }
                    (Some(_), _) => (self.symbol(symbol), 0),
                    (None, _) => (self.outsider(self.options.name_of(self.module, symbol)), 0),
                }
            }
        }
    }

    fn add_local(&mut self, name: &str, kind: SymbolKind, place: Place) -> SymbolId {
        let (scope, section) =
            (SymbolScope::Compilation, SymbolSection::Section(self.sections[place.section]));
        self.object.add_symbol(Entry {
            value: place.offset,
            kind,
            scope,
            section,
            ..undefined(name.into())
        })
    }

    /// The global symbol of this name. The module may have declared or defined it.
    fn outsider(&mut self, name: &'a str) -> SymbolId {
        match self.module.find(name).filter(|&symbol| !self.module[symbol].is_internal()) {
            Some(symbol) => self.symbol(symbol),
            None => *self
                .outsiders
                .entry(name)
                .or_insert_with(|| self.object.add_symbol(undefined(F::spell(name)))),
        }
    }

    /// The object's symbol for one of the module's. An import gets one only when it is used.
    fn symbol(&mut self, symbol: Symbol) -> SymbolId {
        let id =
            self.symbols[symbol].unwrap_or_else(|| self.object.add_symbol(self.describe(symbol)));
        self.symbols[symbol] = Some(id);
        id
    }

    /// Where a symbol points, if the module gives it a place.
    fn place_of(&self, symbol: Symbol) -> Option<Place> {
        self.image.fronts[symbol].or(self.image.extents[symbol].map(|extent| extent.start))
    }

    fn describe(&self, symbol: Symbol) -> Entry {
        let (data, mut entry) =
            (&self.module[symbol], undefined(F::spell(self.module[symbol].name())));
        if let (Some(place), Some(extent)) = (self.place_of(symbol), self.image.extents[symbol]) {
            entry.section = SymbolSection::Section(self.sections[place.section]);
            (entry.value, entry.size) = (place.offset, extent.size);
        } else if let Some(common) = data.data().filter(|_| data.is_defined()) {
            (entry.section, entry.value, entry.size) =
                (SymbolSection::Common, data.align.into(), common.size);
        }
        if data.is_defined() {
            entry.kind =
                if is_function(self.module, data) { SymbolKind::Text } else { SymbolKind::Data };
        }
        match data.linkage {
            Linkage::Internal | Linkage::Private => entry.scope = SymbolScope::Compilation,
            Linkage::Weak | Linkage::Odr => entry.weak = true,
            Linkage::Common => entry.weak = !entry.is_common(),
            _ => {}
        }
        F::describe(self, data, &mut entry);
        entry
    }
}

fn undefined(name: Vec<u8>) -> Entry {
    Entry {
        name,
        value: 0,
        size: 0,
        kind: SymbolKind::Unknown,
        scope: SymbolScope::Dynamic,
        weak: false,
        section: SymbolSection::Undefined,
        flags: SymbolFlags::None,
    }
}
