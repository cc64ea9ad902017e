//! Splits small copies and fills of promotable slots into loads and stores.
//!
//! C assigns and clears structs, and puns types, with `memcpy` and `memset`. The pieces follow the
//! slot's other accesses where there are any, so that they fall on the same fields.

use super::integer_of_size;
use super::survey::{Place, Survey};
use crate::ir::*;
use crate::{Edit, Editor, Emit};

/// The longest copy that is split. A longer one keeps its slots in memory.
const MAX_LENGTH: i64 = 64;

/// The length of a `mem_copy` or `mem_fill` that can be split.
pub(super) fn small_length(function: &Function, inst: &Inst) -> Option<u32> {
    let length =
        function[inst.arg(2)].as_int().filter(|length| (0..=MAX_LENGTH).contains(length))?;
    let is_known = inst.op == Op::MemCopy || function[inst.arg(1)].is_constant();
    (is_known && !inst.marks.contains(Marks::VOLATILE)).then_some(length as u32)
}

/// Splits the copies that touch a slot that does not escape, and answers whether there were any.
pub(super) fn split(editor: &mut Editor, survey: &Survey) -> bool {
    let mut has_split = false;
    for in_block in survey.copies.chunk_by(|first, second| first.0 == second.0) {
        let mut copies = in_block.iter().peekable();
        editor.rewrite_block(in_block[0].0, |editor, value| {
            if copies.next_if(|&&(_, copy)| copy == value).is_none() {
                return Edit::Keep;
            }
            let inst = editor.function()[value];
            let places = [0, 1].map(|index| survey.private_place(inst.arg(index)));
            let length = small_length(editor.function(), &inst);
            let Some(length) = length.filter(|_| places != [None, None]) else { return Edit::Keep };
            let mut done = 0;
            while done < length {
                let here = places.into_iter().flatten();
                let here = here.map(|place| Place { offset: place.offset + done, ..place });
                let ty = piece_type(survey, here, length - done);
                emit_piece(editor, inst, done, ty);
                done += ty.bytes();
            }
            has_split = true;
            Edit::Remove
        });
    }
    has_split
}

/// The type of the next piece: that of an access that starts here, or else the widest aligned
/// integer that stops short of the next access.
fn piece_type(survey: &Survey, places: impl Iterator<Item = Place>, remaining: u32) -> Type {
    let mut room = remaining.min(8);
    for place in places {
        match survey.next_access(place) {
            Some((offset, ty)) if offset == place.offset && ty.bytes() <= remaining => {
                // A copy keeps all eight bits of a byte.
                return if ty == Type::BOOL { Type::I8 } else { ty };
            }
            Some((offset, _)) if offset > place.offset => room = room.min(offset - place.offset),
            _ => {}
        }
        room = room.min(1 << place.offset.trailing_zeros().min(3));
    }
    integer_of_size(1 << room.ilog2())
}

fn emit_piece(editor: &mut Editor, inst: Inst, offset: u32, ty: Type) {
    let piece = if inst.op == Op::MemCopy {
        let from = editor.field_address(inst.arg(1), offset.into());
        editor.load(ty, from, Marks::NONE)
    } else {
        let byte = editor.function()[inst.arg(1)].bits() as u8;
        editor.constant(ty, i64::from_le_bytes([byte; 8]))
    };
    let to = editor.field_address(inst.arg(0), offset.into());
    editor.store(to, piece, Marks::NONE);
}
