//! Lays out functions, with their constants and their entries in the trap table.

use super::{Access, Extent, Field, Image, Place, Referent};
use super::{unwind, windows_unwind};
use crate::Error;
use crate::code::{Code, TrapSite};
use cranelift_entity::SecondaryMap;
use planish_arch::{Anchor, Assembler, Instruction, Memory, ObjectFormat};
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
        // Apple's linkers take functions apart without that.
        let has_own_sections = has_own_sections && self.format() != ObjectFormat::MachO;
        let mut file_names = SecondaryMap::new();
        if !has_own_sections {
            self.reserve_text(module, functions)?;
        }
        for &(symbol, ref code) in functions {
            let in_function = |cause| Error::in_symbol(&module[symbol], cause);
            let own = (has_own_sections && self.owners[symbol].is_none())
                .then(|| format!(".text.{}", module[symbol].name()));
            let section = module[symbol].section.as_deref().or(own.as_deref()).unwrap_or(".text");
            let start = self.add_code(module, symbol, section, code).map_err(in_function)?;
            for trap in &code.traps {
                self.add_trap(module, start.plus(code.offset_of(trap.at)), trap, &mut file_names)?;
            }
        }
        match self.format() {
            ObjectFormat::Coff => windows_unwind::add_tables(self, module, functions),
            _ => unwind::add_table(self, functions),
        }
    }

    /// Makes room for all that goes into `.text`, which is most of an image and so is costly to move.
    fn reserve_text(&mut self, module: &Module, functions: &[(Symbol, Code)]) -> Result<(), Error> {
        let align = self.machine.object.function_alignment as usize;
        let (mut bytes, mut relocations) = (0, 0);
        let is_usual =
            |symbol: Symbol| module[symbol].section.is_none() && self.owners[symbol].is_none();
        for (_, code) in functions.iter().filter(|(symbol, _)| is_usual(*symbol)) {
            bytes += code.bytes.len().next_multiple_of(align);
            relocations += code.relocations.len();
        }
        if bytes > 0 {
            let text = self.section(".text", Access::EXECUTE)?;
            self.sections[text].bytes.reserve(bytes);
            self.sections[text].relocations.reserve(relocations);
        }
        Ok(())
    }

    /// Makes a function's symbol point at a jump to its body, in `section`. A linker that prefers
    /// another definition then drops only the jump, and what refers to the body stays right.
    pub fn put_jump_in_front(
        &mut self,
        module: &Module,
        function: Symbol,
        section: usize,
    ) -> Result<(), Error> {
        let mut asm = Assembler::new(self.machine);
        let operands = &[Memory::anchored(Anchor::Symbol(0), 0).into()];
        asm.emit(Instruction { row: self.machine.tail_jump, size: 0, operands });
        asm.finish().expect("there is no branch to a label");
        let align = module[function].align.max(self.machine.object.function_alignment);
        let start = self.append(section, align, asm.code(), asm.code().len() as u64)?;
        for each in asm.relocations() {
            let body = Referent::Place(self.start_of(function));
            self.relocate(
                start.plus(asm.offset(each.at)),
                Field::Instruction(each.kind),
                body,
                each.addend,
            );
        }
        self.fronts[function] = Some(start);
        Ok(())
    }

    fn add_code(
        &mut self,
        module: &Module,
        symbol: Symbol,
        name: &str,
        code: &Code,
    ) -> Result<Place, Error> {
        if code.exceptions.is_some() && self.format() != ObjectFormat::Elf {
            return Err(Error::new("`try` is not supported on this target, only on Linux"));
        }
        let (owner, size) = (self.owners[symbol], code.bytes.len() as u64);
        let section = self.owned_section(name, Access::EXECUTE, owner)?;
        let align = module[symbol].align.max(code.align);
        let start = self.append(section, align, &code.bytes, size)?;
        self.extents[symbol] = Some(Extent { start, size });
        for &(symbol, label) in &code.label_symbols {
            self.extents[symbol] =
                Some(Extent { start: start.plus(code.offset_of(label)), size: 0 });
        }

        let pool = match code.pool.is_empty() {
            true => start,
            false => self.append_constant(owner, 8, &code.pool)?,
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
                Anchor::Label(label) if self.format() != ObjectFormat::Elf => {
                    Referent::Place(start.plus(code.offset_of(label)))
                }
                Anchor::Label(label) => Referent::Instruction(start.plus(code.offset_of(label))),
                Anchor::Linker(name) => Referent::Linker(name),
            };
            self.relocate(
                start.plus(relocation.offset),
                Field::Instruction(relocation.kind),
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
        let owner = self.sections[instruction.section].owner;
        let table = self.owned_section(TRAP_TABLE, Access::READ, owner)?;
        let entry = self.append_entry(table, 4, words.as_flattened())?;
        self.relocate_distance(entry, instruction, 0);
        let Some(file) = trap.position.map(|at| at.file) else { return Ok(()) };
        let name = match file_names[file] {
            Some(name) => name,
            None => {
                self.append_constant(None, 1, format!("{}\0", module.files[file]).as_bytes())?
            }
        };
        file_names[file] = Some(name);
        self.relocate_distance(entry.plus(8u32), name, 0);
        Ok(())
    }
}
