//! Lays out data, the addresses in it, and the lists of constructors and destructors.

use super::{Access, Extent, Image, Place, Referent, only_zeros};
use crate::Error;
use planish_ssa::{Data, Initializer, Linkage, Module, Reference, Symbol, SymbolData};

/// The priority of a constructor that has no demand about its order.
const USUAL_PRIORITY: u16 = u16::MAX;

/// The section that a datum goes in unless it names one.
fn usual_section(symbol: &SymbolData, data: &Data) -> (&'static str, Access) {
    let is_zero = data.references.is_empty() && data.bytes.iter().all(|&byte| byte == 0);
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
            let (usual, access) = usual_section(own, data);
            let start = self
                .section(own.section.as_deref().unwrap_or(usual), access)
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

    fn start_of(&self, symbol: Symbol) -> Place {
        self.extents[symbol].expect("the symbol was laid out").start
    }

    fn add_reference(&mut self, holder: Symbol, reference: &Reference) -> Result<(), Error> {
        let &Reference { offset, size, target, addend, minus } = reference;
        let (at, rules) = (self.start_of(holder).plus(offset), &self.machine.object);
        if self.sections[at.section].is_zero_filled() {
            return Err(only_zeros(&self.sections[at.section]));
        }
        let mut contents = 0;
        match minus {
            None => self.relocate(at, rules.absolute64, Referent::Symbol(target), addend),
            Some(minus) if minus == holder => {
                let kind = if size == 4 { Some(rules.relative32) } else { rules.relative64 };
                let kind =
                    kind.ok_or_else(|| Error::new("this machine has no 64-bit differences"))?;
                self.relocate(
                    at,
                    kind,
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

    pub(super) fn add_initializers(&mut self, module: &Module) -> Result<(), Error> {
        for (name, function) in initializers(module) {
            let section = self.section(&name, Access::WRITE)?;
            let entry = self.append(section, 8, &[], 8)?;
            self.relocate(entry, self.machine.object.absolute64, Referent::Symbol(function), 0);
        }
        Ok(())
    }
}

/// Each constructor and destructor with its section. Linkers sort those by the priority in the name.
pub(crate) fn initializers(module: &Module) -> impl Iterator<Item = (String, Symbol)> {
    let families = [(".init_array", &module.constructors), (".fini_array", &module.destructors)];
    families.into_iter().flat_map(|(family, list)| {
        list.iter().map(move |&Initializer { function, priority }| match priority {
            USUAL_PRIORITY => (family.into(), function),
            _ => (format!("{family}.{priority:05}"), function),
        })
    })
}
