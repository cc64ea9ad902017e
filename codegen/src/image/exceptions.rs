//! Lays out the functions' exception tables, and the cells through which they name symbols.

use super::{Access, Field, Image, Place, Referent};
use crate::Error;
use crate::code::Code;
use crate::exceptions::{CELL_SECTION, ExceptionTable, SECTION};
use gimli::constants as dwarf;
use gimli::leb128::write::Leb128;
use planish_ssa::Symbol;

impl Image {
    pub(super) fn add_exception_table(
        &mut self,
        code: &Code,
        table: &ExceptionTable,
    ) -> Result<Place, Error> {
        let mut sites = Vec::new();
        for site in table.call_sites() {
            let [start, pad] =
                [site.start, site.pad].map(|at| at.map_or(0, |at| code.offset_of(at)));
            let end = site.end.map_or(code.bytes.len() as u32, |end| code.offset_of(end));
            for number in [start, end - start, pad, site.action].into_iter().filter(|_| start < end)
            {
                sites.extend(Leb128::unsigned(number.into()).bytes());
            }
        }
        let header = table.header(dwarf::DW_EH_PE_uleb128, sites.len());
        let types = vec![0; 4 * table.types.len()];
        let bytes = [&header[..], &sites, &table.actions, &types, &table.filters].concat();
        let section = self.section(SECTION, Access::READ)?;
        let start = self.append(section, 1, &bytes, bytes.len() as u64)?;
        let first_type = (header.len() + sites.len() + table.actions.len()) as u64;
        for (offset, ty) in (first_type..).step_by(4).zip(&table.types) {
            if let &Some(ty) = ty {
                let cell = self.cell_for(ty)?;
                self.relocate_distance(start.plus(offset), cell, 0);
            }
        }
        Ok(start)
    }

    /// Eight bytes that hold a symbol's address.
    pub(super) fn cell_for(&mut self, symbol: Symbol) -> Result<Place, Error> {
        if let Some(&cell) = self.cells.get(&symbol) {
            return Ok(cell);
        }
        let section = self.section(CELL_SECTION, Access::WRITE)?;
        let cell = self.append(section, 8, &[], 8)?;
        self.relocate(cell, Field::Address, Referent::Symbol(symbol), 0);
        self.cells.insert(symbol, cell);
        Ok(cell)
    }
}
