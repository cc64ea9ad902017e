//! Writes a module as text for the GNU assembler.
//!
//! The instructions come from the functions' listings and the sections from the image. Every place in
//! code is named by a label, never by an offset, since the assembler may choose other branch lengths.

mod names;

pub(crate) use names::{plain_names, symbol_names};

use crate::code::Code;
use crate::formats::{is_function, is_nameless, section_type};
use crate::image::{Image, Referent, Section, TRAP_TABLE, initializers};
use crate::{Error, Target};
use cranelift_entity::{EntityRef, EntitySet};
use gimli::write::CallFrameInstruction as Unwind;
use names::{quoted, string};
use planish_arch::{Anchor, Listing, Platform, features_of};
use planish_ssa::{Data, Definition, Linkage, Module, Symbol, Visibility};
use std::fmt::Write;

/// Appends a line to a writer's text, which cannot fail.
macro_rules! line {
    ($writer:expr, $($format:tt)*) => {
        _ = writeln!($writer.text, $($format)*)
    };
}

mod exceptions;

/// How many bytes of data go on a line.
const LINE_BYTES: usize = 64;

pub(crate) fn write(
    module: &Module,
    target: &Target,
    image: &Image,
    functions: &[(Symbol, Code)],
    names: &[String],
) -> Result<String, Error> {
    let text = (image.machine.object.preamble)(features_of(target));
    let mut writer = Writer { module, image, names, text };
    let mut defined = EntitySet::new();
    for (symbol, code) in functions {
        writer.function(*symbol, code)?;
        defined.extend(code.label_symbols.iter().map(|&(label, _)| label).chain([*symbol]));
    }
    writer.exception_cells(functions)?;
    let mut used = EntitySet::new();
    for relocation in image.sections.iter().flat_map(|section| &section.relocations) {
        if let Referent::Symbol(symbol) = relocation.target {
            used.insert(symbol);
        }
    }
    for (symbol, data) in module.symbols() {
        if !defined.contains(symbol) && (data.is_defined() || used.contains(symbol)) {
            writer.symbol(symbol)?;
        }
    }
    for (section, function) in initializers(module, Platform::Linux) {
        writer.named_section(&section, image.owner_of_entry(module, function), 8)?;
        line!(writer, "\t.quad {}", names[function.index()]);
    }
    if functions.iter().any(|(_, code)| code.traps.iter().any(|trap| trap.position.is_some())) {
        writer.named_section(".rodata", None, 1)?;
        for (file, name) in &module.files {
            line!(writer, ".L{file}:\n\t.asciz {}", string(name.as_bytes()));
        }
    }
    line!(writer, "\t.section .note.GNU-stack,\"\",%progbits");
    Ok(writer.text)
}

/// What the frame planner says to the unwinder, as a directive.
pub(crate) fn unwind_directive(fact: &Unwind) -> String {
    match fact {
        Unwind::Cfa(register, offset) => format!(".cfi_def_cfa {}, {offset}", register.0),
        Unwind::CfaOffset(offset) => format!(".cfi_def_cfa_offset {offset}"),
        Unwind::Offset(register, offset) => format!(".cfi_offset {}, {offset}", register.0),
        Unwind::Register(register, holder) => format!(".cfi_register {}, {}", register.0, holder.0),
        Unwind::Restore(register) => format!(".cfi_restore {}", register.0),
        Unwind::RememberState => ".cfi_remember_state".into(),
        Unwind::RestoreState => ".cfi_restore_state".into(),
        _ => unreachable!("the frame planner says nothing else"),
    }
}

struct Writer<'a> {
    module: &'a Module,
    image: &'a Image,
    names: &'a [String],
    text: String,
}

impl Writer<'_> {
    fn section(&mut self, section: &Section, align: u32) -> Result<(), Error> {
        let access = section.access;
        let flags =
            [('w', access.is_writable), ('x', access.is_executable), ('T', access.is_thread_local)];
        let flags: String =
            flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag).collect();
        let (name, (_, ty)) = (quoted(&section.name)?, section_type(section));
        match section.owner.and_then(|owner| self.module[owner].comdat.as_deref()) {
            Some(group) => {
                line!(self, "\n\t.section {name},\"a{flags}G\",%{ty},{},comdat", quoted(group)?)
            }
            None => line!(self, "\n\t.section {name},\"a{flags}\",%{ty}"),
        }
        line!(self, "\t.balign {align}");
        Ok(())
    }

    fn named_section(
        &mut self,
        name: &str,
        owner: Option<Symbol>,
        align: u32,
    ) -> Result<(), Error> {
        self.section(self.image.section_named(name, owner), align)
    }

    /// Says how a symbol binds and what it is.
    fn declare(&mut self, symbol: Symbol) {
        let (data, name) = (&self.module[symbol], &self.names[symbol.index()]);
        match data.linkage {
            Linkage::Internal | Linkage::Private => {}
            Linkage::Weak | Linkage::Odr => line!(self, "\t.weak {name}"),
            Linkage::Common if data.thread_local.is_some() => line!(self, "\t.weak {name}"),
            _ => line!(self, "\t.globl {name}"),
        }
        match data.visibility {
            Visibility::Hidden => line!(self, "\t.hidden {name}"),
            Visibility::Protected => line!(self, "\t.protected {name}"),
            _ => {}
        }
        if data.is_defined()
            && !is_nameless(self.module, data)
            && !matches!(data.definition, Definition::Label { .. })
        {
            let ty = if is_function(self.module, data) { "function" } else { "object" };
            line!(self, "\t.type {name}, %{ty}");
        }
    }

    /// Starts the definition of a symbol that has a place of its own.
    fn start(&mut self, symbol: Symbol, align: u32) -> Result<(), Error> {
        let extent = self.image.extents[symbol].expect("the symbol was laid out");
        self.section(
            &self.image.sections[extent.start.section],
            align.max(self.module[symbol].align),
        )?;
        self.declare(symbol);
        line!(self, "{}:", self.names[symbol.index()]);
        Ok(())
    }

    fn function(&mut self, symbol: Symbol, code: &Code) -> Result<(), Error> {
        let listing = code.listing.as_ref().expect("functions were compiled with listings");
        let (name, rules) = (&self.names[symbol.index()], &self.image.machine.object);
        self.start(symbol, code.align)?;
        if rules.local_entry > 0 {
            line!(self, "\t.localentry {name}, {}", rules.local_entry);
        }
        line!(self, "\t.cfi_startproc");
        code.exceptions.iter().for_each(|table| self.announce_exceptions(symbol, table));
        line!(self, "{}\t.cfi_endproc\n\t.size {name}, .-{name}", listing.text());
        code.exceptions
            .iter()
            .try_for_each(|table| self.exception_table(symbol, table, listing))?;
        for &(symbol, label) in &code.label_symbols {
            line!(
                self,
                "\t.set {}, {}",
                self.names[symbol.index()],
                listing.name(Anchor::Label(label))
            );
        }
        let owner = self.image.owners[symbol];
        if !code.pool.is_empty() {
            self.named_section(".rodata", owner, 8)?;
            self.pool(code, listing);
        }
        if !code.traps.is_empty() {
            self.named_section(TRAP_TABLE, owner, 4)?;
        }
        for trap in &code.traps {
            let position =
                trap.position.map(|at| format!(".L{}-., {}, {}", at.file, at.line, at.column));
            let (at, position) =
                (listing.name(Anchor::Label(trap.at)), position.unwrap_or("0, 0, 0".into()));
            line!(self, "\t.long {at}-., {}, {position}", trap.code.0);
        }
        Ok(())
    }

    fn pool(&mut self, code: &Code, listing: &Listing) {
        let (pool, mut done) = (listing.name(Anchor::Pool), 0);
        line!(self, "{pool}:");
        for entry in &code.table_entries {
            self.bytes(&code.pool, done, entry.offset.into());
            line!(
                self,
                "\t.long {}-{pool}-{}",
                listing.name(Anchor::Label(entry.target)),
                entry.table
            );
            done = u64::from(entry.offset) + 4;
        }
        self.bytes(&code.pool, done, code.pool.len() as u64);
    }

    /// Anything but a function and the labels that it has placed.
    fn symbol(&mut self, symbol: Symbol) -> Result<(), Error> {
        let (own, name) = (&self.module[symbol], &self.names[symbol.index()]);
        match (&own.definition, self.image.extents[symbol]) {
            _ if !own.is_defined() => self.declare(symbol),
            (Definition::Data(data), Some(_)) => {
                self.start(symbol, 1)?;
                self.data(data);
                line!(self, "\t.size {name}, {}", data.size);
            }
            (Definition::Data(data), None) => {
                self.declare(symbol);
                line!(self, "\t.comm {name}, {}, {}", data.size, own.align);
            }
            (&Definition::Alias { target, offset }, _) => {
                self.declare(symbol);
                line!(self, "\t.set {name}, {}+{offset}", self.names[target.index()]);
            }
            (&Definition::Label { function }, _) => {
                line!(self, "\t.set {name}, {}", self.names[function.index()])
            }
            _ => {}
        }
        Ok(())
    }

    fn data(&mut self, data: &Data) {
        let mut done = 0;
        for reference in &data.references {
            self.bytes(&data.bytes, done, reference.offset);
            let directive = if reference.size == 4 { ".4byte" } else { ".8byte" };
            let minus = reference.minus.map(|minus| format!("-{}", self.names[minus.index()]));
            let target = &self.names[reference.target.index()];
            line!(
                self,
                "\t{directive} {target}{}{:+}",
                minus.unwrap_or_default(),
                reference.addend
            );
            done = reference.offset + u64::from(reference.size);
        }
        self.bytes(&data.bytes, done, data.size);
    }

    /// The part from `start` to `end` of contents that are `given` and then zeros.
    fn bytes(&mut self, given: &[u8], start: u64, end: u64) {
        let given = &given[given.len().min(start as usize)..given.len().min(end as usize)];
        let length = given.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        for chunk in given[..length].chunks(LINE_BYTES) {
            line!(self, "\t.ascii {}", string(chunk));
        }
        if let zeros @ 1.. = end - start - length as u64 {
            line!(self, "\t.zero {zeros}");
        }
    }
}
