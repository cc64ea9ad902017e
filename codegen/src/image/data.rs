//! Lays out data, and the addresses in it.

use super::{Access, Extent, Field, Image, Place, Referent, only_zeros};
use crate::Error;
use planish_arch::ObjectFormat;
use planish_ssa::{Data, Linkage, Module, Reference, Symbol, SymbolData};

/// The section that a datum goes in unless it names one.
fn usual_section(symbol: &SymbolData, data: &Data, format: ObjectFormat) -> (&'static str, Access) {
    // Apple's linkers merge only what is in the file.
    let is_merged =
        format == ObjectFormat::MachO && matches!(symbol.linkage, Linkage::Weak | Linkage::Odr);
    let is_zero =
        !is_merged && data.references.is_empty() && data.bytes.iter().all(|&byte| byte == 0);
    let needs_loader = data.references.iter().any(|reference| reference.minus.is_none());
    match (symbol.thread_local.is_some(), data.mutable) {
        (true, _) => (if is_zero { ".tbss" } else { ".tdata" }, Access::THREAD),
        (_, true) => (if is_zero { ".bss" } else { ".data" }, Access::WRITE),
        _ if needs_loader => (".data.rel.ro", Access::WRITE),
        _ => (".rodata", Access::READ),
    }
}

/// The data that get a place here. A common symbol gets one from the linker.
fn placed_data(module: &Module) -> impl Iterator<Item = (Symbol, &Data)> {
    let is_common = |own: &SymbolData| own.linkage == Linkage::Common && own.thread_local.is_none();
    let placed =
        module.symbols().iter().filter(move |(_, own)| own.is_defined() && !is_common(own));
    placed.filter_map(|(symbol, own)| Some((symbol, own.data()?)))
}

impl Image {
    pub(super) fn add_data(&mut self, module: &Module) -> Result<(), Error> {
        for (symbol, data) in placed_data(module) {
            let own = &module[symbol];
            let (usual, access) = usual_section(own, data, self.format());
            let name = own.section.as_deref().unwrap_or(usual);
            let start = self
                .owned_section(name, access, self.owners[symbol])
                .and_then(|section| self.append(section, own.align, &data.bytes, data.size))
                .map_err(|cause| Error::in_symbol(own, cause))?;
            self.extents[symbol] = Some(Extent { start, size: data.size });
        }
        Ok(())
    }

    /// Fills in the addresses in data, once every symbol has its place.
    pub(super) fn add_references(&mut self, module: &Module) -> Result<(), Error> {
        for (symbol, data) in placed_data(module) {
            for reference in &data.references {
                self.add_reference(symbol, reference)
                    .map_err(|cause| Error::in_symbol(&module[symbol], cause))?;
            }
        }
        Ok(())
    }

    /// Where the contents of a symbol that has been laid out start.
    pub fn start_of(&self, symbol: Symbol) -> Place {
        self.extents[symbol].expect("the symbol was laid out").start
    }

    fn add_reference(&mut self, holder: Symbol, reference: &Reference) -> Result<(), Error> {
        let &Reference { offset, size, target, addend, minus } = reference;
        let at = self.start_of(holder).plus(offset);
        if self.sections[at.section].is_zero_filled() {
            return Err(only_zeros(&self.sections[at.section]));
        }
        let mut contents = 0;
        match minus {
            None => self.relocate(at, Field::Address, Referent::Symbol(target), addend),
            Some(minus) if minus == holder => {
                if size == 8 && self.machine.object.relative64.is_none() {
                    return Err(Error::new("this target has no 64-bit differences"));
                }
                let field = if size == 4 { Field::Distance32 } else { Field::Distance64 };
                self.relocate(
                    at,
                    field,
                    Referent::Symbol(target),
                    addend.wrapping_add(offset as i64),
                );
            }
            Some(label) => {
                let distance =
                    self.start_of(target).offset.wrapping_sub(self.start_of(label).offset);
                contents = distance.wrapping_add_signed(addend);
            }
        }
        let field = &mut self.sections[at.section].bytes[at.offset as usize..][..size.into()];
        field.copy_from_slice(&contents.to_le_bytes()[..size.into()]);
        Ok(())
    }
}
