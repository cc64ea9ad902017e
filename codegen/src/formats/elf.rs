//! ELF, whose names for sections and relocations are the image's own.

use super::{Entry, Format, Header, Writer};
use crate::Error;
use crate::image::{Field, Place, Referent, Section};
use object::write::SymbolId;
use object::{
    BinaryFormat, FileFlags, RelocationFlags, SectionFlags, SectionKind, SymbolFlags, SymbolKind,
    elf,
};
use planish_arch::features_of;
use planish_ssa::{Definition, Module, Symbol, SymbolData, Visibility};

pub(super) struct Elf;

impl Format for Elf {
    const KIND: BinaryFormat = BinaryFormat::Elf;

    fn header(_: &Module, section: &Section) -> Result<Header, Error> {
        let flags = [
            (section.access.is_loaded, elf::SHF_ALLOC),
            (section.access.is_writable, elf::SHF_WRITE),
            (section.access.is_executable, elf::SHF_EXECINSTR),
            (section.access.is_thread_local, elf::SHF_TLS),
            (section.owner.is_some(), elf::SHF_GROUP),
        ];
        let set = flags.into_iter().filter(|&(is_set, _)| is_set);
        let sh_flags = set.fold(elf::SectionFlags(0), |all, (_, flag)| all | flag);
        Ok(Header {
            segment: String::new(),
            name: section.name.clone(),
            flags: SectionFlags::Elf { sh_type: section_type(section).0, sh_flags },
            is_zero_filled: section.is_zero_filled(),
        })
    }

    fn describe(writer: &Writer<Self>, data: &SymbolData, entry: &mut Entry) {
        let ty = match (entry.kind, &data.definition) {
            _ if data.thread_local.is_some() => elf::STT_TLS,
            (SymbolKind::Unknown, _) | (_, Definition::Label { .. }) => elf::STT_NOTYPE,
            (SymbolKind::Text, _) => elf::STT_FUNC,
            _ => elf::STT_OBJECT,
        };
        let binding = match (entry.is_local(), entry.weak) {
            (true, _) => elf::STB_LOCAL,
            (_, true) => elf::STB_WEAK,
            _ => elf::STB_GLOBAL,
        };
        let visibility = match data.visibility {
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
            _ => elf::STV_DEFAULT,
        };
        let mut st_other = elf::SymbolOther::from(visibility);
        if let (elf::STT_FUNC, skipped @ 1..) = (ty, writer.image.machine.object.local_entry) {
            st_other = st_other.ppc64_with_local(skipped.ilog2() as u8);
        }
        entry.flags = SymbolFlags::Elf { st_info: binding | ty, st_other };
    }

    fn relocate(
        writer: &mut Writer<Self>,
        at: Place,
        field: Field,
        target: Referent,
        addend: i64,
    ) -> Result<(), Error> {
        let rules = &writer.image.machine.object;
        let kind = match (field, rules.relative64) {
            (Field::Instruction(kind), _) | (Field::Distance64, Some(kind)) => kind,
            (Field::Address, _) => rules.absolute64,
            (Field::Distance32, _) => rules.relative32,
            (Field::SectionOffset, _) => rules.absolute32,
            (Field::Distance64 | Field::ImageOffset, _) => {
                unreachable!("an image has only the fields of its target")
            }
        };
        writer.add_relocation(
            at,
            RelocationFlags::Elf { r_type: elf::RelocationType(kind.0) },
            target,
            addend,
        )
    }

    fn finish(writer: &mut Writer<Self>) -> Result<(), Error> {
        for (owner, sections) in writer.groups() {
            let signature = signature(writer, owner, sections[0]);
            writer.add_comdat(signature, &sections);
        }
        let (object, rules) = (&mut writer.object, &writer.image.machine.object);
        let e_flags = elf::FileFlags(rules.elf_flags);
        object.flags = FileFlags::Elf { os_abi: elf::ELFOSABI_NONE, abi_version: 0, e_flags };
        // Without this section, linkers assume that the code needs an executable stack.
        object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Other);
        if let Some((name, ty, contents)) = rules.attributes {
            let id = object.add_section(Vec::new(), name.into(), SectionKind::Other);
            object.section_mut(id).flags =
                SectionFlags::Elf { sh_type: elf::SectionType(ty), sh_flags: elf::SectionFlags(0) };
            object.set_section_data(id, contents(features_of(&writer.options.target)), 1);
        }
        Ok(())
    }
}

/// A group is known by the name of a symbol, which need not be one of its members.
fn signature(writer: &mut Writer<Elf>, owner: Symbol, section: usize) -> SymbolId {
    let name = writer.module[owner].comdat.as_deref().expect("an owner is in a comdat");
    match writer.module.find(name).and_then(|namesake| writer.symbols[namesake]) {
        Some(symbol) => symbol,
        None => writer.add_local(name, SymbolKind::Label, Place { section, offset: 0 }),
    }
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
