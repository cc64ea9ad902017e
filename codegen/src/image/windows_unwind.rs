//! The unwind tables of Windows: `.pdata` lists the functions, and `.xdata` says how to undo their
//! prologues. The unwinder recognises an epilogue by its instructions.

use super::{Access, Field, Image, Referent};
use crate::Error;
use crate::code::Code;
use planish_arch::FrameStep;
use planish_ssa::{Module, Symbol};
use rustc_hash::FxHashMap;

const VERSION: u8 = 1;

const PUSH: u8 = 0;
const ALLOCATE_LARGE: u8 = 1;
const ALLOCATE_SMALL: u8 = 2;
const SET_FRAME_POINTER: u8 = 3;
const SAVE_VECTOR: u8 = 8;
const SAVE_VECTOR_FAR: u8 = 9;

pub(super) fn add_tables(
    image: &mut Image,
    module: &Module,
    functions: &[(Symbol, Code)],
) -> Result<(), Error> {
    let (mut descriptions, frame_pointer) =
        (FxHashMap::default(), image.machine.frame.frame_pointer.number());
    for &(symbol, ref code) in functions {
        let bytes = describe(&code.prologue, frame_pointer).ok_or_else(|| {
            Error::in_symbol(&module[symbol], "its prologue is longer than Windows can describe")
        })?;
        let description = match descriptions.get(&bytes) {
            Some(&shared) => shared,
            None => image.append_to_table(".xdata", Access::READ, 4, &bytes)?,
        };
        descriptions.insert(bytes, description);

        let table = image.owned_section(".pdata", Access::READ, image.owners[symbol])?;
        let (entry, start) = (image.append_entry(table, 4, &[0; 12])?, image.start_of(symbol));
        let words = [(0u32, start, 0), (4, start, code.bytes.len() as i64), (8, description, 0)];
        for (offset, target, addend) in words {
            image.relocate(entry.plus(offset), Field::ImageOffset, Referent::Place(target), addend);
        }
    }
    Ok(())
}

/// A header of four bytes, and then the steps from the last to the first, in slots of two.
fn describe(prologue: &[(u32, FrameStep)], frame_pointer: u8) -> Option<Vec<u8>> {
    let length = u8::try_from(prologue.last().map_or(0, |&(end, _)| end)).ok()?;
    let mut bytes = vec![VERSION, length, 0, 0];
    for &(end, step) in prologue.iter().rev() {
        // A number takes one further slot if it can be scaled to fit, and else two.
        let scaled = |number: u32, unit| {
            u16::try_from(number / unit).map(|fits| fits.to_le_bytes().to_vec())
        };
        let whole = |number: u32| number.to_le_bytes().to_vec();
        let (operation, detail, further) = match step {
            FrameStep::Push(register, _) => (PUSH, register.number(), Vec::new()),
            FrameStep::Grow { bytes: size @ ..=128, .. } => {
                (ALLOCATE_SMALL, (size / 8 - 1) as u8, Vec::new())
            }
            FrameStep::Grow { bytes: size, .. } => match scaled(size, 8) {
                Ok(slot) => (ALLOCATE_LARGE, 0, slot),
                Err(_) => (ALLOCATE_LARGE, 1, whole(size)),
            },
            FrameStep::SetFramePointer(0) => {
                bytes[3] = frame_pointer;
                (SET_FRAME_POINTER, 0, Vec::new())
            }
            FrameStep::Save(register, offset) => match scaled(offset, 16) {
                Ok(slot) => (SAVE_VECTOR, register.number(), slot),
                Err(_) => (SAVE_VECTOR_FAR, register.number(), whole(offset)),
            },
            _ => unreachable!("the frame planner records nothing else"),
        };
        bytes.extend([end as u8, detail << 4 | operation].into_iter().chain(further));
    }
    bytes[2] = (bytes.len() / 2 - 2) as u8;
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    Some(bytes)
}
