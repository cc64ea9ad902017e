//! Lays out functions, with their constants and their entries in the trap table.

use super::unwind::UnwindTables;
use super::{Access, Extent, Image, Place, Referent};
use crate::Error;
use crate::code::{Code, TrapSite};
use cranelift_entity::SecondaryMap;
use planish_arch::Anchor;
use planish_ssa::{File, Module, Symbol};

/// The section of the trap table. Its name is a C identifier, so linkers mark its start and its end.
pub(crate) const TRAP_TABLE: &str = "planish_traps";

impl Image {
    pub(super) fn add_functions(
        &mut self,
        module: &Module,
        functions: &[(Symbol, Code)],
        has_own_sections: bool,
    ) -> Result<(), Error> {
        let mut unwind = UnwindTables::new(self.machine);
        let mut file_names = SecondaryMap::new();
        for &(symbol, ref code) in functions {
            let in_function = |cause| Error::in_symbol(&module[symbol], cause);
            let own = has_own_sections.then(|| format!(".text.{}", module[symbol].name()));
            let section = module[symbol].section.as_deref().or(own.as_deref()).unwrap_or(".text");
            let start = self.add_code(module, symbol, section, code).map_err(in_function)?;
            for trap in &code.traps {
                self.add_trap(module, start.plus(code.offset_of(trap.at)), trap, &mut file_names)?;
            }
            unwind.add(start, code.bytes.len() as u32, &code.unwind);
        }
        unwind.write(self)
    }

    fn add_code(
        &mut self,
        module: &Module,
        symbol: Symbol,
        name: &str,
        code: &Code,
    ) -> Result<Place, Error> {
        let (section, size) = (self.section(name, Access::EXECUTE)?, code.bytes.len() as u64);
        let align = module[symbol].align.max(self.machine.object.function_alignment);
        let start = self.append(section, align, &code.bytes, size)?;
        self.extents[symbol] = Some(Extent { start, size });
        for &(symbol, label) in &code.label_symbols {
            self.extents[symbol] =
                Some(Extent { start: start.plus(code.offset_of(label)), size: 0 });
        }

        let pool = match code.pool.is_empty() {
            true => start,
            false => self.append_constant(".rodata", 8, &code.pool)?,
        };
        for entry in &code.table_entries {
            let into_table = (entry.offset - entry.table).into();
            self.relocate_distance(
                pool.plus(entry.offset),
                start.plus(code.offset_of(entry.target)),
                into_table,
            );
        }
        for relocation in &code.relocations {
            let target = match relocation.anchor {
                Anchor::Symbol(number) => Referent::Symbol(Symbol::from_u32(number)),
                Anchor::Pool => Referent::Place(pool),
                Anchor::Label(label) => Referent::Instruction(start.plus(code.offset_of(label))),
                Anchor::Linker(name) => Referent::Linker(name),
            };
            self.relocate(
                start.plus(relocation.offset),
                relocation.kind,
                target,
                relocation.addend,
            );
        }
        Ok(start)
    }

    /// An entry is five 32-bit words: the instruction, the code, the file's name or 0, the line and
    /// the column. The two addresses are distances from their own words.
    fn add_trap(
        &mut self,
        module: &Module,
        instruction: Place,
        trap: &TrapSite,
        file_names: &mut SecondaryMap<File, Option<Place>>,
    ) -> Result<(), Error> {
        let (line, column) = trap.position.map_or((0, 0), |at| (at.line, at.column));
        let words = [0, trap.code.0, 0, line, column].map(u32::to_le_bytes);
        let entry = self.append_constant(TRAP_TABLE, 4, words.as_flattened())?;
        self.relocate_distance(entry, instruction, 0);
        let Some(file) = trap.position.map(|at| at.file) else { return Ok(()) };
        let name = match file_names[file] {
            Some(name) => name,
            None => {
                self.append_constant(".rodata", 1, format!("{}\0", module.files[file]).as_bytes())?
            }
        };
        file_names[file] = Some(name);
        self.relocate_distance(entry.plus(8u32), name, 0);
        Ok(())
    }
}
