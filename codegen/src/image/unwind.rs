//! The `.eh_frame` section, which gimli encodes from what the frame planner said of each step.

use super::{Access, Image, Place, Recorder};
use crate::Error;
use crate::code::Code;
use crate::frame::entry_depth;
use gimli::write::{
    Address, CallFrameInstruction as Unwind, CieId, CommonInformationEntry, EhFrame,
    FrameDescriptionEntry, FrameTable, Relocation, RelocationTarget,
};
use gimli::{DW_EH_PE_pcrel, DW_EH_PE_sdata4, Encoding, Format, Register};
use planish_arch::{Link, Machine};
use planish_ssa::Symbol;

pub(super) fn add_table(image: &mut Image, functions: &[(Symbol, Code)]) -> Result<(), Error> {
    let mut tables = UnwindTables::new(image.machine);
    for (symbol, code) in functions {
        tables.add(image.start_of(*symbol), code.bytes.len() as u32, &code.unwind);
    }
    tables.write(image)
}

struct UnwindTables {
    table: FrameTable,
    common: CieId,
}

impl UnwindTables {
    fn new(machine: &Machine) -> UnwindTables {
        let rules = &machine.frame;
        let encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 1 };
        let (return_address, depth) =
            (Register(rules.dwarf_return_address), entry_depth(rules) as i32);
        let mut common = CommonInformationEntry::new(encoding, 1, -8, return_address);
        common.fde_address_encoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4;
        common.add_instruction(Unwind::Cfa(
            Register((rules.dwarf_number)(rules.stack_pointer)),
            depth,
        ));
        if let Link::Pushed(_) = rules.link {
            common.add_instruction(Unwind::Offset(return_address, -depth));
        }
        let mut table = FrameTable::default();
        UnwindTables { common: table.add_cie(common), table }
    }

    fn add(&mut self, start: Place, size: u32, facts: &[(u32, Unwind)]) {
        let address = Address::Symbol { symbol: start.section, addend: start.offset as i64 };
        let mut entry = FrameDescriptionEntry::new(address, size);
        for (offset, fact) in facts.iter().take_while(|(offset, _)| *offset < size) {
            entry.add_instruction(*offset, fact.clone());
        }
        self.table.add_fde(self.common, entry);
    }

    fn write(self, image: &mut Image) -> Result<(), Error> {
        if self.table.fde_count() == 0 {
            return Ok(());
        }
        let mut section = EhFrame(Recorder::new());
        self.table.write_eh_frame(&mut section).map_err(Error::new)?;
        let start = image.append_to_table(".eh_frame", Access::READ, 8, section.0.bytes())?;
        for Relocation { offset, target, addend, .. } in section.0.relocations {
            let RelocationTarget::Symbol(section) = target else {
                unreachable!("the only addresses are those of functions")
            };
            let function = Place { section, offset: addend as u64 };
            image.relocate_distance(start.plus(offset as u64), function, 0);
        }
        Ok(())
    }
}
