//! The Arm 64-bit procedure call standard, and Apple's variant of it.

use super::X;
use crate::VariadicPlace::{Incoming, Saved};
use crate::{
    Assignment, Class, Convention, Layout, Location, Piece, Register, Scalar, Shape, VaBank,
    VaField, VaList, VariadicEntry, VectorBank, words,
};

/// The registers of each class, for arguments and for results.
const REGISTERS: [&[Register]; 2] =
    [&Register::run::<8>(X[0]), &Register::run::<8>(Register::float(0))];
const RESULT_POINTER: Register = X[8];

const INT_BANK: VaBank = VaBank {
    base: 8,
    counter: 24,
    limit: 0,
    step: 8,
    aligns_pairs: true,
    is_closed_by_overflow: true,
};
const BANKS: [VaBank; 2] =
    [INT_BANK, VaBank { base: 16, counter: 28, step: 16, aligns_pairs: false, ..INT_BANK }];

pub(super) const AAPCS64: Convention = Convention {
    argument,
    result,
    finish: |_| {},
    returned_pointer: None,
    sign_extends_i32: false,
    fast: [&Register::run::<16>(X[0]), REGISTERS[1]],
    vector_bank: VectorBank::Floats,
    variadic_entry,
    va_list: VaList { size: 32, banks: Some(BANKS), ..VaList::POINTER },
};

/// Apple packs named arguments on the stack, puts all unnamed ones there, and skips no register.
pub(super) const APPLE: Convention = Convention {
    argument: apple_argument,
    variadic_entry: |named| {
        let first = VaField::Address(Incoming(named.stack.next_multiple_of(8) as i32));
        VariadicEntry { fields: vec![(0, first)], ..VariadicEntry::default() }
    },
    va_list: VaList::POINTER,
    ..AAPCS64
};

/// What goes in registers of an aggregate, unless it is too large for them.
fn register_parts(layout: Layout) -> Option<Vec<Scalar>> {
    let floats =
        layout.homogeneous_floats(4).filter(|_| !layout.has_empty_array).map(Iterator::collect);
    floats.or_else(|| (layout.size <= 16).then(|| words(layout.size).collect()))
}

fn argument(assignment: &mut Assignment, shape: Shape) {
    match shape {
        Shape::ResultPointer => {
            let location = Location::Register(RESULT_POINTER);
            assignment.pieces.push(Piece { offset: 0, bytes: 8, location });
        }
        Shape::Copy { .. } => assignment.by_reference(argument),
        Shape::Aggregate(layout) => match register_parts(layout) {
            Some(parts) => together(assignment, &parts, layout.align),
            None => assignment.by_reference(argument),
        },
        Shape::Wide | Shape::Group { is_array: true, .. } => {
            together(assignment, shape.scalars(), shape.align())
        }
        _ => assignment.each_in_turn(shape.scalars(), REGISTERS),
    }
}

/// Puts scalars in consecutive registers, or else all on the stack, after which the registers of
/// their class count as taken.
fn together(assignment: &mut Assignment, scalars: &[Scalar], align: u32) {
    let Some(last) = scalars.last() else { return };
    if align > 8 && last.class == Class::Int {
        assignment.taken[0] = assignment.taken[0].next_multiple_of(2);
    }
    if !assignment.all_in_registers(scalars, REGISTERS) {
        assignment.pieces.clear();
        assignment.on_stack(0, last.offset + last.bytes, align);
    }
}

fn apple_argument(assignment: &mut Assignment, shape: Shape) {
    match shape {
        Shape::ResultPointer => argument(assignment, shape),
        Shape::Copy { .. } => assignment.by_reference(apple_argument),
        Shape::Aggregate(layout) => match register_parts(layout) {
            Some(parts) => {
                // Anything but floats travels as whole words.
                let is_words = parts.iter().any(|part| part.class == Class::Int);
                apple_together(assignment, &parts, layout.align.max(if is_words { 8 } else { 1 }))
            }
            None => assignment.by_reference(apple_argument),
        },
        Shape::Wide | Shape::Group { is_array: true, .. } => {
            apple_together(assignment, shape.scalars(), shape.align())
        }
        _ => shape.scalars().iter().for_each(|&one| apple_together(assignment, &[one], one.bytes)),
    }
}

fn apple_together(assignment: &mut Assignment, scalars: &[Scalar], align: u32) {
    let (Some(first), Some(last)) = (scalars.first(), scalars.last()) else { return };
    let bytes = (last.offset + last.bytes - first.offset).next_multiple_of(align);
    let placed = assignment.pieces.len();
    if assignment.is_unnamed {
        assignment.on_stack(first.offset, bytes, align);
    } else if !assignment.all_in_registers(scalars, REGISTERS) {
        assignment.pieces.truncate(placed);
        assignment.packed_on_stack(first.offset, bytes, align);
    }
}

fn result(assignment: &mut Assignment, shape: Shape) -> bool {
    match shape {
        Shape::Aggregate(layout) => register_parts(layout)
            .is_some_and(|parts| assignment.all_in_registers(&parts, REGISTERS)),
        _ => assignment.all_in_registers(shape.scalars(), REGISTERS),
    }
}

/// Each class is saved below a top, and its counter runs up to zero.
fn variadic_entry(named: &Assignment) -> VariadicEntry {
    let mut entry = VariadicEntry::default();
    for ((bank, registers), taken) in BANKS.iter().zip(REGISTERS).zip(named.taken) {
        let start = entry.save_area;
        for &register in &registers[taken..] {
            entry.saves.push((register, Saved(entry.save_area)));
            entry.save_area += bank.step as u32;
        }
        entry.fields.push((bank.base, VaField::Address(Saved(entry.save_area))));
        entry.fields.push((bank.counter, VaField::Number(start as i32 - entry.save_area as i32)));
    }
    entry.fields.push((AAPCS64.va_list.stack, VaField::Address(Incoming(named.stack as i32))));
    entry
}
