//! The `.eh_frame` section, from what the frame planner said of each step.
//!
//! It is a common entry for each personality routine or none, and an entry for each function, in DWARF's call frame format. They are
//! encoded in place, since gimli's writer would first copy every step.

use super::{Access, Image, Place};
use crate::Error;
use crate::code::Code;
use crate::exceptions::{DISTANCE, DISTANCE_TO_CELL};
use crate::frame::entry_depth;
use gimli::leb128::write::Leb128;
use gimli::write::CallFrameInstruction as Unwind;
use gimli::{DwCfa, Register, constants as dwarf};
use planish_arch::{Link, Machine};
use planish_ssa::Symbol;
use rustc_hash::FxHashMap;

/// The unit of the offsets at which registers are saved.
const DATA_ALIGNMENT: i32 = -8;

pub(super) fn add_table(image: &mut Image, functions: &[(Symbol, Code)]) -> Result<(), Error> {
    if functions.is_empty() {
        return Ok(());
    }
    let (mut table, mut common_entries) = (Table::default(), FxHashMap::default());
    for &(symbol, ref code) in functions {
        let (mut personality, mut exceptions) = (None, None);
        if let Some(own) = &code.exceptions {
            personality = Some(image.cell_for(own.personality)?);
            exceptions = Some(image.add_exception_table(code, own)?);
        }
        let add = || table.add_common_entry(image.machine, personality);
        let common = *common_entries.entry(personality).or_insert_with(add);
        table.add_function(common, image.start_of(symbol), code, exceptions);
    }
    let start = image.append_to_table(".eh_frame", Access::READ, 8, &table.bytes)?;
    for (offset, target) in table.distances {
        image.relocate_distance(start.plus(offset), target, 0);
    }
    Ok(())
}

#[derive(Default)]
struct Table {
    bytes: Vec<u8>,
    /// Where the linker is to write the distance to what.
    distances: Vec<(u32, Place)>,
}

impl Table {
    /// Says how the entries are encoded, and what holds at the start of every function.
    fn add_common_entry(&mut self, machine: &Machine, personality: Option<Place>) -> u32 {
        const VERSION: u8 = 1;
        const CODE_ALIGNMENT: u32 = 1;
        let rules = &machine.frame;
        let (return_address, depth) = (rules.dwarf_return_address, entry_depth(rules) as i32);
        self.entry(|table| {
            table.word(0);
            table.bytes.push(VERSION);
            table.bytes.extend(if personality.is_some() { &b"zPLR\0"[..] } else { b"zR\0" });
            table.unsigned(CODE_ALIGNMENT);
            table.signed(DATA_ALIGNMENT);
            table.unsigned(return_address);
            // What the letters announce: a length, the routine, and how tables and functions are given.
            match personality {
                Some(cell) => {
                    table.bytes.extend([7, DISTANCE_TO_CELL]);
                    table.distance(cell);
                    table.bytes.extend([DISTANCE, DISTANCE]);
                }
                None => table.bytes.extend([1, DISTANCE]),
            }
            table.step(&Unwind::Cfa(Register((rules.dwarf_number)(rules.stack_pointer)), depth));
            if let Link::Pushed(_) = rules.link {
                table.step(&Unwind::Offset(Register(return_address), -depth));
            }
        })
    }

    fn add_function(&mut self, common: u32, start: Place, code: &Code, exceptions: Option<Place>) {
        let size = code.bytes.len() as u32;
        self.entry(|table| {
            table.word(table.bytes.len() as u32 - common);
            table.distance(start);
            table.word(size);
            // The length of the data that `z` allows here.
            table.bytes.push(if exceptions.is_some() { 4 } else { 0 });
            exceptions.inspect(|&exceptions| table.distance(exceptions));
            let mut reached = 0;
            for &(offset, ref step) in code.unwind.iter().take_while(|(offset, _)| *offset < size) {
                table.advance(offset - reached);
                table.step(step);
                reached = offset;
            }
        });
    }

    /// Puts its length in front of an entry, pads it to 8 bytes, and says where it starts.
    fn entry(&mut self, fill: impl FnOnce(&mut Table)) -> u32 {
        self.word(0);
        let start = self.bytes.len();
        fill(self);
        self.bytes.resize(self.bytes.len().next_multiple_of(8), dwarf::DW_CFA_nop.0);
        let length = (self.bytes.len() - start) as u32;
        self.bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
        start as u32 - 4
    }

    #[inline]
    fn advance(&mut self, distance: u32) {
        let (opcode, length) = match distance {
            0 => return,
            1..0x40 => return self.bytes.push(dwarf::DW_CFA_advance_loc.0 | distance as u8),
            0x40..0x100 => (dwarf::DW_CFA_advance_loc1, 1),
            0x100..0x1_0000 => (dwarf::DW_CFA_advance_loc2, 2),
            _ => (dwarf::DW_CFA_advance_loc4, 4),
        };
        self.bytes.push(opcode.0);
        self.bytes.extend(&distance.to_le_bytes()[..length]);
    }

    #[inline]
    fn step(&mut self, step: &Unwind) {
        match *step {
            Unwind::Cfa(register, depth @ 0..) => {
                self.about(dwarf::DW_CFA_def_cfa, register);
                self.unsigned(depth as u32);
            }
            Unwind::CfaOffset(depth @ 0..) => {
                self.bytes.push(dwarf::DW_CFA_def_cfa_offset.0);
                self.unsigned(depth as u32);
            }
            Unwind::Offset(register, offset @ ..=0) if offset % DATA_ALIGNMENT == 0 => {
                self.briefly_about(dwarf::DW_CFA_offset, dwarf::DW_CFA_offset_extended, register);
                self.unsigned((offset / DATA_ALIGNMENT) as u32);
            }
            Unwind::Offset(register, offset) if offset % DATA_ALIGNMENT == 0 => {
                self.about(dwarf::DW_CFA_offset_extended_sf, register);
                self.signed(offset / DATA_ALIGNMENT);
            }
            Unwind::Register(register, holder) => {
                self.about(dwarf::DW_CFA_register, register);
                self.unsigned(holder.0);
            }
            Unwind::Restore(register) => {
                self.briefly_about(dwarf::DW_CFA_restore, dwarf::DW_CFA_restore_extended, register);
            }
            Unwind::RememberState => self.bytes.push(dwarf::DW_CFA_remember_state.0),
            Unwind::RestoreState => self.bytes.push(dwarf::DW_CFA_restore_state.0),
            _ => unreachable!("the frame planner makes no step such as {step:?}"),
        }
    }

    fn about(&mut self, opcode: DwCfa, register: Register) {
        self.bytes.push(opcode.0);
        self.unsigned(register.0);
    }

    /// The `brief` opcode has room for a low register in its own byte.
    #[inline]
    fn briefly_about(&mut self, brief: DwCfa, extended: DwCfa, register: Register) {
        match register.0 {
            number @ ..0x40 => self.bytes.push(brief.0 | number as u8),
            _ => self.about(extended, register),
        }
    }

    fn distance(&mut self, target: Place) {
        self.distances.push((self.bytes.len() as u32, target));
        self.word(0);
    }

    fn word(&mut self, word: u32) {
        self.bytes.extend(word.to_le_bytes());
    }

    #[inline]
    fn unsigned(&mut self, number: impl Into<u64>) {
        match number.into() {
            small @ ..0x80 => self.bytes.push(small as u8),
            number => self.bytes.extend(Leb128::unsigned(number).bytes()),
        }
    }

    fn signed(&mut self, number: i32) {
        self.bytes.extend(Leb128::signed(number.into()).bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gimli::write::{Address, FrameTable};
    use gimli::write::{CommonInformationEntry, EhFrame, EndianVec, FrameDescriptionEntry};

    #[test]
    fn steps_are_encoded_as_gimli_encodes_them() {
        let mut steps = vec![Unwind::RememberState, Unwind::RestoreState];
        for register in [0, 63, 64, 200].map(Register) {
            steps.extend([Unwind::Restore(register), Unwind::Register(register, Register(130))]);
            for depth in [0, 8, 120, 128, 1016, 1024, 1 << 30] {
                steps.extend([Unwind::Cfa(register, depth), Unwind::CfaOffset(depth)]);
                steps.extend([depth, -depth].map(|offset| Unwind::Offset(register, offset)));
            }
        }
        let distances = [0, 1, 63, 64, 255, 256, 65535, 65536].into_iter().cycle();

        let mut ours = Table::default();
        let (mut entry, mut offset) = (FrameDescriptionEntry::new(Address::Constant(0), 0), 0);
        for (step, distance) in steps.into_iter().zip(distances) {
            ours.advance(distance);
            ours.step(&step);
            offset += distance;
            entry.add_instruction(offset, step);
        }
        let encoding =
            gimli::Encoding { address_size: 8, format: gimli::Format::Dwarf32, version: 1 };
        let mut table = FrameTable::default();
        let common = table.add_cie(CommonInformationEntry::new(encoding, 1, -8, Register(16)));
        table.add_fde(common, entry);
        let mut theirs = EhFrame(EndianVec::new(gimli::LittleEndian));
        table.write_eh_frame(&mut theirs).unwrap();
        assert!(theirs.slice().windows(ours.bytes.len()).any(|window| window == ours.bytes));
    }
}
