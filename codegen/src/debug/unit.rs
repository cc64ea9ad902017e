//! The one compilation unit of a module: its root, its globals, and the sections that it is written to.

use super::function::Placed;
use crate::Error;
use crate::code::Code;
use crate::image::{Access, Field, Image, Place, Recorder, Referent};
use cranelift_entity::SecondaryMap;
use gimli::write::{
    self, Address, AttributeValue as Attribute, DwarfUnit, Expression, FileId, LineProgram,
    LineString, Relocation, RelocationTarget, Sections, UnitEntryId as Entry,
};
use gimli::{DwAt, DwLang, DwTag, Encoding, Format, constants as dw};
use planish_arch::{Machine, ObjectFormat};
use planish_ssa::{Declaration, File, Module, SourceType, SourceUnit, Symbol, SymbolData};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

const ENCODING: Encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 4 };
const PRODUCER: &str = concat!("Planish ", env!("CARGO_PKG_VERSION"));

/// Describes each function and global that the module says anything of.
pub(crate) fn add_sections(
    image: &mut Image,
    module: &Module,
    functions: &[(Symbol, Code)],
) -> Result<(), Error> {
    let Some(unit) = unit_of(module) else { return Ok(()) };
    let mut builder = Builder::new(image, module, &unit);
    let (mut entries, mut extents) = (SecondaryMap::<Symbol, Option<Entry>>::new(), Vec::new());
    for &(symbol, ref code) in functions {
        let is_described =
            |notes: &&super::Notes| module[symbol].origin.is_some() || !notes.runs.is_empty();
        let Some(notes) = code.notes.as_deref().filter(is_described) else { continue };
        let (start, size) = (address_of(symbol), code.bytes.len() as u32);
        entries[symbol] = Some(builder.add_function(Placed { symbol, start, size, notes }));
        extents.push(write::Range::StartLength { begin: start, length: size.into() });
    }
    for (symbol, data) in
        module.symbols().iter().filter(|(_, data)| data.is_defined() && data.data().is_some())
    {
        let Some(origin) = &data.origin else { continue };
        let scope = origin.within.and_then(|function| entries[function]);
        builder.add_global(scope, symbol, &origin.declaration);
    }
    // With both ends relocated, a function that the linker discards is left with an empty range.
    builder.set_range_list(builder.root(), extents);
    builder.fill_types();
    write_sections(image, builder.dwarf)
}

/// What the module was compiled from, unless it has no source at all.
fn unit_of(module: &Module) -> Option<SourceUnit> {
    module.unit.clone().or_else(|| {
        let name = module.files.values().next()?.clone();
        Some(SourceUnit { name, directory: String::new(), language: SourceUnit::USUAL_LANGUAGE })
    })
}

pub(super) fn address_of(symbol: Symbol) -> Address {
    Address::Symbol { symbol: symbol.as_u32() as usize, addend: 0 }
}

fn write_sections(image: &mut Image, mut dwarf: DwarfUnit) -> Result<(), Error> {
    let mut sections = Sections::new(Recorder::new());
    dwarf.write(&mut sections).map_err(Error::new)?;
    let mut starts = FxHashMap::<gimli::SectionId, Place>::default();
    sections.for_each(|id, section| {
        if !section.bytes().is_empty() {
            starts.insert(
                id,
                image.append_to_table(id.name(), Access::UNLOADED, 1, section.bytes())?,
            );
        }
        Ok::<_, Error>(())
    })?;
    sections.for_each(|id, section| {
        for &Relocation { offset, target, addend, .. } in &section.relocations {
            let (field, target) = match target {
                RelocationTarget::Section(id) => {
                    (Field::SectionOffset, Referent::Place(starts[&id]))
                }
                RelocationTarget::Symbol(number) => {
                    // By its place if it has one, since the linker may give the name to another definition.
                    let symbol = Symbol::from_u32(number as u32);
                    let place = image.extents[symbol].map(|extent| Referent::Place(extent.start));
                    (Field::Address, place.unwrap_or(Referent::Symbol(symbol)))
                }
            };
            image.relocate(starts[&id].plus(offset as u64), field, target, addend);
        }
        Ok(())
    })
}

/// The unit while its entries are added.
pub(super) struct Builder<'a> {
    pub module: &'a Module,
    pub machine: &'static Machine,
    pub format: ObjectFormat,
    pub dwarf: DwarfUnit,
    pub type_entries: SecondaryMap<SourceType, Option<Entry>>,
    pub unfilled_types: Vec<(SourceType, Entry)>,
    /// The entry that all inlined calls of a function refer to.
    pub inlined: FxHashMap<Arc<Declaration>, Entry>,
    files: SecondaryMap<File, Option<FileId>>,
    language: u16,
}

impl<'a> Builder<'a> {
    fn new(image: &Image, module: &'a Module, unit: &SourceUnit) -> Builder<'a> {
        let mut dwarf = DwarfUnit::new(ENCODING);
        let [directory, name] =
            [&unit.directory, &unit.name].map(|text| LineString::String(text.as_bytes().into()));
        dwarf.unit.line_program =
            LineProgram::new(ENCODING, Default::default(), directory, None, name, None);
        let mut builder = Builder {
            module,
            machine: image.machine,
            format: image.format(),
            dwarf,
            type_entries: SecondaryMap::new(),
            unfilled_types: Vec::new(),
            inlined: FxHashMap::default(),
            files: SecondaryMap::new(),
            language: unit.language,
        };
        let root = builder.root();
        builder.set_text(root, dw::DW_AT_producer, PRODUCER);
        builder.set(root, dw::DW_AT_language, Attribute::Language(DwLang(unit.language)));
        builder.set_name(root, &unit.name);
        builder.set_text(root, dw::DW_AT_comp_dir, &unit.directory);
        builder.set(root, dw::DW_AT_low_pc, Attribute::Address(Address::Constant(0)));
        builder
    }

    fn add_global(&mut self, scope: Option<Entry>, symbol: Symbol, declaration: &Declaration) {
        let (entry, data) =
            (self.add(scope.unwrap_or(self.root()), dw::DW_TAG_variable), &self.module[symbol]);
        self.declare(entry, declaration, declaration.ty);
        self.link(entry, data, declaration);
        if data.thread_local.is_none() {
            let mut location = Expression::new();
            location.op_addr(address_of(symbol));
            self.set(entry, dw::DW_AT_location, Attribute::Exprloc(location));
        } else if declaration.name == data.name() {
            // Not every machine has a relocation for its place. A debugger finds it by its symbol.
            self.set_flag(entry, dw::DW_AT_external);
        }
    }

    /// Gives an entry the name and the line of a declaration, and a type.
    pub fn declare(&mut self, entry: Entry, declaration: &Declaration, ty: Option<SourceType>) {
        self.set_name(entry, &declaration.name);
        self.set_type(entry, ty);
        if let Some((file, line)) = declaration.line {
            self.set_line(entry, [dw::DW_AT_decl_file, dw::DW_AT_decl_line], file, line);
        }
    }

    /// Says what the linker knows of an entry.
    pub fn link(&mut self, entry: Entry, data: &SymbolData, declaration: &Declaration) {
        if !data.is_internal() {
            self.set_flag(entry, dw::DW_AT_external);
        }
        // In a language that has no mangling, gdb would show this name in place of the source's.
        let is_c = [dw::DW_LANG_C89, dw::DW_LANG_C, dw::DW_LANG_C99, dw::DW_LANG_C11]
            .contains(&DwLang(self.language));
        if !is_c && data.name() != declaration.name {
            self.set_text(entry, dw::DW_AT_linkage_name, data.name());
        }
    }

    pub fn file(&mut self, file: File) -> FileId {
        *self.files[file].get_or_insert_with(|| {
            // An empty name would end the table of files.
            let name = Some(&*self.module.files[file])
                .filter(|name| !name.is_empty())
                .unwrap_or("<unnamed>");
            let lines = &mut self.dwarf.unit.line_program;
            lines.add_file(LineString::String(name.into()), lines.default_directory(), None)
        })
    }

    pub fn set_line(&mut self, entry: Entry, [of_file, of_line]: [DwAt; 2], file: File, line: u32) {
        let file = self.file(file);
        self.set(entry, of_file, Attribute::FileIndex(Some(file)));
        self.set_number(entry, of_line, line);
    }

    /// Says which code an entry covers: some ranges in the function at `address`.
    pub fn set_ranges(&mut self, entry: Entry, address: Address, ranges: &[Range<u32>]) {
        let mut list = vec![write::Range::BaseAddress { address }];
        let ranges = ranges.iter().filter(|range| !range.is_empty());
        list.extend(ranges.map(|range| write::Range::OffsetPair {
            begin: range.start.into(),
            end: range.end.into(),
        }));
        self.set_range_list(entry, list);
    }

    fn set_range_list(&mut self, entry: Entry, list: Vec<write::Range>) {
        if !list.is_empty() {
            let list = self.dwarf.unit.ranges.add(write::RangeList(list));
            self.set(entry, dw::DW_AT_ranges, Attribute::RangeListRef(list));
        }
    }

    pub fn root(&self) -> Entry {
        self.dwarf.unit.root()
    }

    pub fn add(&mut self, parent: Entry, tag: DwTag) -> Entry {
        self.dwarf.unit.add(parent, tag)
    }

    pub fn set(&mut self, entry: Entry, name: DwAt, value: Attribute) {
        self.dwarf.unit.get_mut(entry).set(name, value);
    }

    pub fn set_flag(&mut self, entry: Entry, name: DwAt) {
        self.set(entry, name, Attribute::FlagPresent);
    }

    pub fn set_number(&mut self, entry: Entry, name: DwAt, number: impl Into<u64>) {
        self.set(entry, name, Attribute::Udata(number.into()));
    }

    pub fn set_name(&mut self, entry: Entry, name: &str) {
        self.set_text(entry, dw::DW_AT_name, name);
    }

    fn set_text(&mut self, entry: Entry, name: DwAt, text: &str) {
        if !text.is_empty() {
            self.set(entry, name, Attribute::String(text.into()));
        }
    }
}
