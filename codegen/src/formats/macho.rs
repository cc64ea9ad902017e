//! Mach-O, for macOS.
//!
//! A linker cuts a section at its symbols, and moves or drops each piece on its own. So a relocation
//! names the symbol at the start of the piece that it means, and no symbol lies within a function,
//! where it would also end the function's unwind entry.

use super::{Entry, Format, Header, Writer, is_nameless};
use crate::Error;
use crate::code::Code;
use crate::image::{Access, Field, Image, Place, Referent, Section, TRAP_TABLE};
use object::write::{MachOBuildVersion, Relocation, SymbolId};
use object::{BinaryFormat, RelocationFlags, SectionFlags, SymbolKind, SymbolScope, elf, macho};
use planish_arch::{Architecture, architecture_of, macos_version_of};
use planish_ssa::{Definition, Linkage, Module, Symbol, SymbolData, Visibility};
use rustc_hash::FxHashMap;

const MAX_SECTIONS: usize = 255;
const MAX_NAME_LENGTH: usize = 16;
const MAX_ALIGNMENT: u32 = 1 << 15;

/// The usual sections, as Apple's assembler is told of them.
const SPECIFIERS: [(&str, &str); 9] = [
    (".text", "__TEXT,__text"),
    (".rodata", "__TEXT,__const"),
    (".data.rel.ro", "__DATA,__const"),
    (".data", "__DATA,__data"),
    (".bss", "__DATA,__bss"),
    (".tdata", "__DATA,__thread_data"),
    (".tbss", "__DATA,__thread_bss"),
    (".eh_frame", "__TEXT,__eh_frame,coalesced,no_toc+strip_static_syms+live_support"),
    (TRAP_TABLE, "__TEXT,__planish_traps,regular,no_dead_strip"),
];
const DESCRIPTORS: &str = "__DATA,__thread_vars,thread_local_variables";
const COMPACT_UNWIND: &str = "__LD,__compact_unwind";

/// The types and attributes that may follow a section's name.
const WORDS: [(&str, u32); 11] = [
    ("regular", macho::S_REGULAR.0 as u32),
    ("cstring_literals", macho::S_CSTRING_LITERALS.0 as u32),
    ("mod_init_funcs", macho::S_MOD_INIT_FUNC_POINTERS.0 as u32),
    ("mod_term_funcs", macho::S_MOD_TERM_FUNC_POINTERS.0 as u32),
    ("coalesced", macho::S_COALESCED.0 as u32),
    ("thread_local_variables", macho::S_THREAD_LOCAL_VARIABLES.0 as u32),
    ("pure_instructions", macho::S_ATTR_PURE_INSTRUCTIONS.0),
    ("no_toc", macho::S_ATTR_NO_TOC.0),
    ("strip_static_syms", macho::S_ATTR_STRIP_STATIC_SYMS.0),
    ("no_dead_strip", macho::S_ATTR_NO_DEAD_STRIP.0),
    ("live_support", macho::S_ATTR_LIVE_SUPPORT.0),
];

#[derive(Default)]
pub(super) struct MachO {
    /// The symbol at the start of each piece that has one, once any has been asked for.
    anchors: FxHashMap<Place, SymbolId>,
}

impl Format for MachO {
    const KIND: BinaryFormat = BinaryFormat::MachO;

    fn complete(
        image: &mut Image,
        module: &Module,
        functions: &[(Symbol, Code)],
    ) -> Result<(), Error> {
        for &(symbol, ref code) in functions {
            let start = image.start_of(symbol);
            add_unwind_entry(image, start, code.bytes.len() as u32)?;
            // Entries in the trap table must not come to point into another definition.
            if matches!(module[symbol].linkage, Linkage::Weak | Linkage::Odr)
                && !code.traps.is_empty()
            {
                image.put_jump_in_front(module, symbol, start.section)?;
            }
        }
        for (symbol, data) in module.symbols().iter().filter(|(_, data)| data.is_defined()) {
            if data.align > MAX_ALIGNMENT {
                let cause =
                    format_args!("Mach-O aligns nothing to more than {MAX_ALIGNMENT} bytes");
                return Err(Error::in_symbol(data, cause));
            }
            if data.thread_local.is_some() {
                add_descriptor(image, symbol)?;
            }
        }
        match image.sections.len() {
            ..=MAX_SECTIONS => Ok(()),
            count => Err(Error::new(format_args!(
                "a Mach-O object has at most {MAX_SECTIONS} sections, but this module needs {count}"
            ))),
        }
    }

    fn header(_: &Module, section: &Section) -> Result<Header, Error> {
        let (access, is_zero_filled) = (section.access, section.is_zero_filled());
        let specifier = specifier(section);
        let mut parts = specifier.split(',').map(str::trim);
        let [segment, name] = [(); 2].map(|()| parts.next().unwrap_or_default().to_owned());
        let refuse = |cause| Error::new(format_args!("the section `{}` {cause}", section.name));
        if [&segment, &name].iter().any(|each| !(1..=MAX_NAME_LENGTH).contains(&each.len())) {
            return Err(refuse(format!("needs a name of 1 to {MAX_NAME_LENGTH} bytes in Mach-O")));
        }
        let ty = match (access.is_thread_local, is_zero_filled) {
            (true, true) => macho::S_THREAD_LOCAL_ZEROFILL,
            (true, false) => macho::S_THREAD_LOCAL_REGULAR,
            (false, true) => macho::S_ZEROFILL,
            (false, false) => macho::S_REGULAR,
        };
        let mut flags = macho::SectionFlags::from(ty);
        for word in parts.flat_map(|part| part.split('+')) {
            let known = WORDS.iter().find(|(known, _)| *known == word);
            flags.0 |=
                known.ok_or_else(|| refuse(format!("is `{word}`, which is not supported")))?.1;
        }
        if access.is_executable {
            flags |= macho::S_ATTR_PURE_INSTRUCTIONS | macho::S_ATTR_SOME_INSTRUCTIONS;
        }
        if !access.is_loaded {
            flags |= macho::S_ATTR_DEBUG;
        }
        Ok(Header {
            segment,
            name,
            flags: SectionFlags::MachO { flags, reserved2: 0 },
            is_zero_filled,
        })
    }

    fn is_nameless(module: &Module, data: &SymbolData) -> bool {
        is_nameless(module, data) || matches!(data.definition, Definition::Label { .. })
    }

    /// C's names get an underscore. A first byte of 1 asks for the rest as it is, as in LLVM.
    fn spell(name: &str) -> Vec<u8> {
        name.strip_prefix('\u{1}').map_or_else(|| format!("_{name}"), str::to_owned).into()
    }

    fn describe(_: &Writer<Self>, data: &SymbolData, entry: &mut Entry) {
        if data.visibility == Visibility::Hidden && data.is_defined() && !data.is_internal() {
            entry.scope = SymbolScope::Linkage;
        }
        // A common symbol without a size would be an import.
        entry.size = entry.size.max(1);
    }

    fn anchor(writer: &mut Writer<Self>, place: Place) -> (SymbolId, u64) {
        if writer.format.anchors.is_empty() {
            let named =
                writer.symbols.iter().filter(|&(symbol, _)| !is_alias(&writer.module[symbol]));
            writer.format.anchors =
                named.filter_map(|(symbol, &id)| writer.place_of(symbol).zip(id)).collect();
        }
        let pieces = &writer.image.sections[place.section].pieces;
        let offset = pieces[pieces.partition_point(|&start| start <= place.offset) - 1];
        let start = Place { offset, ..place };
        let anchor = writer.format.anchors.get(&start).copied().unwrap_or_else(|| {
            // The linker leaves a name that starts so out of its output.
            let anchor = writer.add_local(
                &format!("l{}", writer.format.anchors.len()),
                SymbolKind::Data,
                start,
            );
            *writer.format.anchors.entry(start).or_insert(anchor)
        });
        (anchor, place.offset - offset)
    }

    fn relocate(
        writer: &mut Writer<Self>,
        at: Place,
        field: Field,
        target: Referent,
        addend: i64,
    ) -> Result<(), Error> {
        let section = writer.sections[at.section];
        // Both machines have the same number for it.
        let plain = |r_length| RelocationFlags::MachO {
            r_type: macho::X86_64_RELOC_UNSIGNED,
            r_pcrel: false,
            r_length,
        };
        match (field, target) {
            // Tools read debug information without relocating it, so it has the object's own addresses.
            (Field::Address, Referent::Place(place))
                if !writer.image.sections[at.section].access.is_loaded =>
            {
                let symbol = writer.object.section_symbol(writer.sections[place.section]);
                let addend = addend.wrapping_add_unsigned(address_in_object(writer.image, place));
                let relocation = Relocation { offset: at.offset, symbol, addend, flags: plain(3) };
                writer.object.add_relocation(section, relocation).map_err(Error::new)
            }
            (Field::Address, _) => writer.add_relocation(at, plain(3), target, addend),
            (Field::Distance32 | Field::Distance64, _) => {
                let (origin, beyond) = Self::anchor(writer, at);
                let flags = plain(if field == Field::Distance32 { 2 } else { 3 });
                let relocation =
                    writer.relocation(at, flags, target, addend.wrapping_sub_unsigned(beyond));
                writer
                    .object
                    .add_relocation_with_subtractor(section, relocation, Some(origin))
                    .map_err(Error::new)
            }
            // Debug information stays in its object, so its offsets are final.
            (Field::SectionOffset, Referent::Place(place)) => {
                let offset = place.offset.wrapping_add_signed(addend) as u32;
                let bytes = writer.object.section_mut(section).data_mut();
                bytes[at.offset as usize..][..4].copy_from_slice(&offset.to_le_bytes());
                Ok(())
            }
            (Field::Instruction(kind), _) => {
                let architecture = architecture_of(&writer.options.target);
                let flags = translate(elf::RelocationType(kind.0));
                let relocation = writer.relocation(at, flags, target, addend);
                if architecture == Architecture::Aarch64 && relocation.addend >> 23 != 0 {
                    return Err(Error::new(
                        "in Mach-O for arm64, code cannot name a place that is 8 MiB or more into a function, its constants or a datum",
                    ));
                }
                writer.object.add_relocation(section, relocation).map_err(Error::new)
            }
            (Field::SectionOffset | Field::ImageOffset, _) => {
                unreachable!("an image has only the fields of its target")
            }
        }
    }

    fn finish(writer: &mut Writer<Self>) -> Result<(), Error> {
        let (major, minor, patch) = macos_version_of(&writer.options.target);
        let mut version = MachOBuildVersion::default();
        (version.platform, version.minos) =
            (macho::PLATFORM_MACOS, macho::Version::new(major, minor, patch));
        writer.object.set_macho_build_version(version);
        // An alias would cut a piece in two.
        if !writer.module.symbols().values().any(|data| is_alias(data) && data.is_defined()) {
            writer.object.set_subsections_via_symbols();
        }
        Ok(())
    }
}

/// The `object` crate lays sections out in their order, but with the zero-filled ones last.
fn address_in_object(image: &Image, place: Place) -> u64 {
    let sections = |is_zero_filled| {
        image
            .sections
            .iter()
            .enumerate()
            .filter(move |(_, each)| each.is_zero_filled() == is_zero_filled)
    };
    let earlier =
        sections(false).chain(sections(true)).take_while(|&(index, _)| index != place.section);
    let end =
        earlier.fold(0u64, |end, (_, each)| end.next_multiple_of(each.align.into()) + each.size);
    end.next_multiple_of(image.sections[place.section].align.into()) + place.offset
}

fn is_alias(data: &SymbolData) -> bool {
    matches!(data.definition, Definition::Alias { .. })
}

/// A section's segment, name, type and attributes, between commas.
fn specifier(section: &Section) -> String {
    let name = &section.name;
    match (SPECIFIERS.iter().find(|(usual, _)| usual == name), name.strip_prefix(".debug_")) {
        (Some((_, specifier)), _) => specifier.to_string(),
        (_, Some(rest)) => format!("__DWARF,__debug_{rest:.8}"),
        _ => {
            let Access { is_executable, is_loaded, .. } = section.access;
            let segment = match (name.contains(','), is_executable) {
                (true, _) => "",
                (_, true) => "__TEXT,",
                (_, false) => "__DATA,",
            };
            // Such data may be found by its section, with nothing to refer to it.
            let is_kept = is_loaded && !is_executable && name.matches(',').count() < 2;
            format!("{segment}{name}{}", if is_kept { ",regular,no_dead_strip" } else { "" })
        }
    }
}

/// The relocation of an instruction. The load of a thread-local symbol's offset finds its descriptor.
fn translate(kind: elf::RelocationType) -> RelocationFlags {
    let (r_type, r_pcrel) = match kind {
        elf::R_X86_64_PC32 => (macho::X86_64_RELOC_SIGNED, true),
        elf::R_X86_64_PLT32 => (macho::X86_64_RELOC_BRANCH, true),
        elf::R_X86_64_REX_GOTPCRELX => (macho::X86_64_RELOC_GOT_LOAD, true),
        elf::R_X86_64_GOTTPOFF => (macho::X86_64_RELOC_TLV, true),
        elf::R_AARCH64_CALL26 | elf::R_AARCH64_JUMP26 => (macho::ARM64_RELOC_BRANCH26, true),
        elf::R_AARCH64_ADR_PREL_PG_HI21 => (macho::ARM64_RELOC_PAGE21, true),
        elf::R_AARCH64_ADD_ABS_LO12_NC => (macho::ARM64_RELOC_PAGEOFF12, false),
        elf::R_AARCH64_ADR_GOT_PAGE => (macho::ARM64_RELOC_GOT_LOAD_PAGE21, true),
        elf::R_AARCH64_LD64_GOT_LO12_NC => (macho::ARM64_RELOC_GOT_LOAD_PAGEOFF12, false),
        elf::R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21 => (macho::ARM64_RELOC_TLVP_LOAD_PAGE21, true),
        elf::R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC => {
            (macho::ARM64_RELOC_TLVP_LOAD_PAGEOFF12, false)
        }
        _ => unreachable!("the rules for macOS use no other"),
    };
    RelocationFlags::MachO { r_type, r_pcrel, r_length: 2 }
}

/// Makes a thread-local symbol name three words: the function that finds a thread's copy, room for
/// that function's key, and the first contents.
fn add_descriptor(image: &mut Image, symbol: Symbol) -> Result<(), Error> {
    let section = image.section(DESCRIPTORS, Access::WRITE)?;
    let (descriptor, contents) = (image.append(section, 8, &[], 24)?, image.start_of(symbol));
    image.relocate(descriptor, Field::Address, Referent::Linker("_tlv_bootstrap"), 0);
    image.relocate(descriptor.plus(16u32), Field::Address, Referent::Place(contents), 0);
    image.fronts[symbol] = Some(descriptor);
    Ok(())
}

/// Says that a function is to be unwound by `__eh_frame`. Without this, Apple's linker would sum its
/// entry there up by the state at its end, after the epilogue.
fn add_unwind_entry(image: &mut Image, function: Place, size: u32) -> Result<(), Error> {
    let by_dwarf: u32 = if image.machine.name == "x86_64" { 0x0400_0000 } else { 0x0300_0000 };
    let words = [0, 0, size, by_dwarf, 0, 0, 0, 0].map(u32::to_le_bytes);
    let entry = image.append_to_table(COMPACT_UNWIND, Access::UNLOADED, 8, words.as_flattened())?;
    image.relocate(entry, Field::Address, Referent::Place(function), 0);
    Ok(())
}
