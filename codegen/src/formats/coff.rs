//! COFF, for Windows on x86-64.
//!
//! There is no GOT, so the object has a cell of its own for each symbol that may lie in a DLL. MinGW's
//! runtime fills those in as the program starts. A `$` in a section's name starts a suffix by which
//! the linker orders it, and which it then drops.

use super::{Entry, Format, Header, Writer, undefined};
use crate::Error;
use crate::code::Code;
use crate::image::{Access, Field, Image, Place, Referent, Section, TRAP_TABLE};
use object::write::{Comdat, SymbolSection};
use object::{
    BinaryFormat, ComdatKind, RelocationFlags, SectionFlags, SectionKind, SymbolKind, elf, pe,
};
use planish_arch::{Platform, Route};
use planish_ssa::{Definition, Linkage, Module, Symbol, SymbolData, Visibility};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};

/// Greater numbers have other meanings in a symbol.
const MAX_SECTIONS: usize = 65_279;
const MAX_ALIGNMENT: u32 = 8192;
/// Microsoft's linker aligns a common symbol by its size, up to this.
const MAX_MSVC_COMMON_ALIGNMENT: u32 = 32;

/// The sections that have other names here.
const RENAMED: [(&str, &str); 4] =
    [(".rodata", ".rdata"), (".data.rel.ro", ".rdata"), (".text", ".text"), (".bss", ".bss")];
/// What the sections of the trap table's start, its entries and its end are called, but for a letter.
const TRAPS: &str = ".rdata$planish_traps$";

pub(super) struct Coff;

impl Format for Coff {
    const KIND: BinaryFormat = BinaryFormat::Coff;

    fn complete(
        image: &mut Image,
        module: &Module,
        functions: &[(Symbol, Code)],
    ) -> Result<(), Error> {
        // An `odr` function whose body must stay still needs a section that the linker can discard.
        for &(symbol, _) in functions {
            if module[symbol].linkage == Linkage::Odr && image.owners[symbol].is_none() {
                let section = image.new_section(".text", Access::EXECUTE, Some(symbol));
                image.put_jump_in_front(module, symbol, section)?;
            }
        }
        add_cells(image)
    }

    fn header(module: &Module, section: &Section) -> Result<Header, Error> {
        if section.align > MAX_ALIGNMENT {
            let name = &section.name;
            return Err(Error::new(format_args!(
                "COFF cannot align anything in `{name}` to more than {MAX_ALIGNMENT} bytes"
            )));
        }
        // A linker would read the rest as an offset into the table of strings.
        if section.name.starts_with('/') {
            let name = &section.name;
            return Err(Error::new(format_args!(
                "in COFF, the section `{name}` cannot start with `/`"
            )));
        }
        let access = section.access;
        let mut name = match RENAMED.iter().find(|(family, _)| section.is_in(family)) {
            _ if access.is_thread_local => ".tls$".into(),
            _ if section.name == TRAP_TABLE => format!("{TRAPS}m"),
            Some((family, usual)) => {
                format!("{usual}{}", section.name[family.len()..].replacen('.', "$", 1))
            }
            None => section.name.clone(),
        };
        // GNU ld tells comdats apart by this suffix, but it would change the order of constructors.
        if let Some(owner) = section.owner.filter(|_| !name.starts_with(".CRT$")) {
            name = format!("{name}${}", module[owner].name());
        }
        let is_zero_filled = section.is_zero_filled() && !access.is_thread_local;
        let flags = [
            (access.is_executable, pe::IMAGE_SCN_CNT_CODE | pe::IMAGE_SCN_MEM_EXECUTE),
            (is_zero_filled, pe::IMAGE_SCN_CNT_UNINITIALIZED_DATA),
            (!access.is_executable && !is_zero_filled, pe::IMAGE_SCN_CNT_INITIALIZED_DATA),
            (access.is_writable && !section.is_in(".data.rel.ro"), pe::IMAGE_SCN_MEM_WRITE),
            (!access.is_loaded, pe::IMAGE_SCN_MEM_DISCARDABLE),
        ];
        let set = flags.into_iter().filter(|&(is_set, _)| is_set);
        let characteristics = set.fold(pe::IMAGE_SCN_MEM_READ, |all, (_, flag)| all | flag);
        Ok(Header {
            segment: String::new(),
            name,
            flags: SectionFlags::Coff { characteristics },
            is_zero_filled,
        })
    }

    fn describe(_: &Writer<Self>, data: &SymbolData, entry: &mut Entry) {
        let owns_section =
            data.linkage == Linkage::Odr && !matches!(data.definition, Definition::Alias { .. });
        entry.weak &= !owns_section;
        if entry.is_common() {
            entry.size = entry.size.max(data.align.into());
        }
    }

    fn relocate(
        writer: &mut Writer<Self>,
        at: Place,
        field: Field,
        target: Referent,
        addend: i64,
    ) -> Result<(), Error> {
        let typ = match field {
            Field::Address => pe::IMAGE_REL_AMD64_ADDR64,
            Field::ImageOffset => pe::IMAGE_REL_AMD64_ADDR32NB,
            Field::SectionOffset => pe::IMAGE_REL_AMD64_SECREL,
            Field::Instruction(kind) if kind.0 == elf::R_X86_64_TPOFF32.0 => {
                pe::IMAGE_REL_AMD64_SECREL
            }
            Field::Instruction(_) | Field::Distance32 => pe::IMAGE_REL_AMD64_REL32,
            Field::Distance64 => unreachable!("an image has only the fields of its target"),
        };
        writer.add_relocation(at, RelocationFlags::Coff { typ }, target, addend)
    }

    fn finish(writer: &mut Writer<Self>) -> Result<(), Error> {
        let mut count = writer.sections.len();
        let image = writer.image;
        for (owner, mut sections) in writer.groups() {
            // GNU ld keeps a section that only goes with a comdat. It merges these by their names.
            let stands_alone = |index: &mut usize| {
                image.platform == Platform::MinGw && image.sections[*index].name == ".pdata"
            };
            for index in sections.extract_if(.., stands_alone) {
                let symbol = writer.object.section_symbol(writer.sections[index]);
                writer.add_comdat(symbol, &[index]);
            }
            let symbol = writer.symbol(owner);
            writer.add_comdat(symbol, &sections);
        }
        if image.sections.iter().any(|section| section.name == TRAP_TABLE) {
            add_bound(writer, "start", 'a');
            add_bound(writer, "stop", 'z');
            count += 2;
        }
        let directives = directives(writer.module, writer.image.platform)?;
        if !directives.is_empty() {
            let id = writer.object.add_section(Vec::new(), b".drectve".into(), SectionKind::Linker);
            writer.object.set_section_data(id, directives.into_bytes(), 1);
            count += 1;
        }
        match count {
            ..=MAX_SECTIONS => Ok(()),
            _ => Err(Error::new(format_args!(
                "a COFF object has at most {MAX_SECTIONS} sections, but this module needs {count}"
            ))),
        }
    }
}

/// Points each load that would go through the GOT at a cell.
fn add_cells(image: &mut Image) -> Result<(), Error> {
    let mut cells = FxHashMap::default();
    for section in 0..image.sections.len() {
        for index in 0..image.sections[section].relocations.len() {
            let load = &image.sections[section].relocations[index];
            if load.field.route(image.machine) != Route::Cell {
                continue;
            }
            let target = load.target;
            let cell = match cells.entry(target) {
                Occupied(known) => *known.get(),
                Vacant(unknown) => {
                    let cell = image.append_to_table(".rdata$.refptr", Access::READ, 8, &[0; 8])?;
                    image.relocate(cell, Field::Address, target, 0);
                    *unknown.insert(cell)
                }
            };
            image.sections[section].relocations[index].target = Referent::Place(cell);
        }
    }
    Ok(())
}

/// Defines one end of the trap table, as ELF linkers do by themselves.
fn add_bound(writer: &mut Writer<Coff>, end: &str, rank: char) {
    let object = &mut writer.object;
    let id = object.add_section(
        Vec::new(),
        format!("{TRAPS}{rank}$__{end}_{TRAP_TABLE}").into(),
        SectionKind::ReadOnlyData,
    );
    object.set_section_data(id, &[][..], 4);
    object.section_symbol(id);
    let (name, section) = (format!("__{end}_{TRAP_TABLE}"), SymbolSection::Section(id));
    let symbol =
        object.add_symbol(Entry { kind: SymbolKind::Data, section, ..undefined(name.into()) });
    object.add_comdat(Comdat { kind: ComdatKind::Any, symbol, sections: vec![id] });
}

/// The linker's options that export the protected symbols and align the common ones.
fn directives(module: &Module, platform: Platform) -> Result<String, Error> {
    let mut text = String::new();
    for data in module.symbols().values().filter(|data| data.is_defined() && !data.is_internal()) {
        let quoted = || match data
            .name()
            .contains(|each: char| each.is_control() || matches!(each, '"' | '\\' | ',' | '='))
        {
            true => Err(Error::in_symbol(
                data,
                "a linker's option cannot name it, since it holds a control character or one of \" \\ , =",
            )),
            false => Ok(format!("\"{}\"", data.name())),
        };
        if data.visibility == Visibility::Protected && data.thread_local.is_none() {
            let kind = if super::is_function(module, data) { "" } else { ",data" };
            text += &format!(" -export:{}{kind}", quoted()?);
        }
        match (data.linkage, platform) {
            _ if data.thread_local.is_some() || data.align == 1 => {}
            (Linkage::Common, Platform::MinGw) => {
                text += &format!(" -aligncomm:{},{}", quoted()?, data.align.ilog2())
            }
            (Linkage::Common, _) if data.align > MAX_MSVC_COMMON_ALIGNMENT => {
                let cause = format_args!(
                    "Microsoft's linker aligns a common symbol to at most {MAX_MSVC_COMMON_ALIGNMENT} bytes"
                );
                return Err(Error::in_symbol(data, cause));
            }
            _ => {}
        }
    }
    Ok(text)
}
