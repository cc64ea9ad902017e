//! Writes the exception tables, with labels for their call sites.

use super::Writer;
use crate::Error;
use crate::code::Code;
use crate::exceptions::{CELL_SECTION, DISTANCE, DISTANCE_TO_CELL, ExceptionTable, SECTION};
use cranelift_entity::EntityRef;
use gimli::constants as dwarf;
use gimli::leb128::write::Leb128;
use planish_arch::{Anchor, Label, Listing};
use planish_ssa::Symbol;
use std::collections::BTreeSet;
use std::fmt::Write;

impl Writer<'_> {
    /// What comes at the start of a function that has a table.
    pub(super) fn announce_exceptions(&mut self, function: Symbol, table: &ExceptionTable) {
        line!(self, "\t.cfi_personality {DISTANCE_TO_CELL}, .Lcell_{}", table.personality);
        line!(self, "\t.cfi_lsda {DISTANCE}, .Ltable_{function}\n.Lstart_{function}:");
    }

    /// What comes at its end.
    pub(super) fn exception_table(
        &mut self,
        function: Symbol,
        table: &ExceptionTable,
        listing: &Listing,
    ) -> Result<(), Error> {
        line!(self, ".Lend_{function}:");
        self.named_section(SECTION, None, 1)?;
        line!(self, ".Ltable_{function}:");
        // The header holds the length of the call sites, so their distances have a fixed size.
        let sizes = table.call_sites().map(|site| 12 + Leb128::unsigned(site.action.into()).len());
        self.all_bytes(&table.header(dwarf::DW_EH_PE_udata4, sizes.sum()));
        let [first, last] = ["start", "end"].map(|end| format!(".L{end}_{function}"));
        let name = |label: Option<Label>, otherwise: &str| {
            label.map_or_else(|| otherwise.into(), |label| listing.name(Anchor::Label(label)))
        };
        for site in table.call_sites() {
            let (start, end) = (name(site.start, &first), name(site.end, &last));
            let pad = name(site.pad, &first);
            line!(self, "\t.4byte {start}-{first}, {end}-{start}, {pad}-{first}");
            line!(self, "\t.uleb128 {}", site.action);
        }
        self.all_bytes(&table.actions);
        for ty in &table.types {
            line!(self, "\t.4byte {}", ty.map_or("0".into(), |ty| format!(".Lcell_{ty}-.")));
        }
        self.all_bytes(&table.filters);
        Ok(())
    }

    /// The cells through which the tables name symbols.
    pub(super) fn exception_cells(&mut self, functions: &[(Symbol, Code)]) -> Result<(), Error> {
        let tables = functions.iter().filter_map(|(_, code)| code.exceptions.as_deref());
        for symbol in tables.flat_map(ExceptionTable::symbols).collect::<BTreeSet<_>>() {
            self.named_section(CELL_SECTION, None, 8)?;
            line!(self, ".Lcell_{symbol}:\n\t.8byte {}", self.names[symbol.index()]);
        }
        Ok(())
    }

    fn all_bytes(&mut self, bytes: &[u8]) {
        self.bytes(bytes, 0, bytes.len() as u64);
    }
}
