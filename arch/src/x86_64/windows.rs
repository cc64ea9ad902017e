//! The calling convention of Windows for x86-64.
//!
//! Every argument has one stack word. The first four travel in registers, and their words are the
//! frame's linkage area, for the callee to use. What does not fit a word exactly is passed by reference.

use super::convention::RESULTS;
use super::{R, RAX, RCX, RDX, XMM};
use crate::Class::{Float, Int};
use crate::VariadicPlace::Incoming;
use crate::{
    Assignment, Convention, Layout, Location, Piece, Register, RegisterSet, Scalar, Shape, VaField,
    VaList, VariadicEntry, VectorBank,
};

/// Without xmm5, which is for sixteen bytes at once.
pub(super) const CALLER_SAVED: RegisterSet =
    RegisterSet::EMPTY.with(Int, 0..=2).with(Int, 8..=11).with(Float, 0..=4);
pub(super) const CALLEE_SAVED: RegisterSet =
    RegisterSet::EMPTY.with(Int, 3..=3).with(Int, 5..=7).with(Int, 12..=15).with(Float, 6..=15);

/// The integer register of each position. Its float register has the position's number.
const INTS: [Register; 4] = [RCX, RDX, R[8], R[9]];

pub(super) const CONVENTION: Convention = Convention {
    argument,
    result,
    finish: |_| {},
    returned_pointer: Some(RAX),
    sign_extends_i32: false,
    fast: [&[RCX, RDX, R[8], R[9], R[10]], &Register::run::<5>(XMM[0])],
    vector_bank: VectorBank::Floats,
    variadic_entry,
    va_list: VaList::POINTER,
};

/// The integer that an aggregate travels as, whatever it holds.
fn as_integer(layout: Layout) -> Option<Scalar> {
    matches!(layout.size, 1 | 2 | 4 | 8).then_some(Scalar { bytes: layout.size, ..Scalar::WORD })
}

fn has_wide_float(shape: Shape) -> bool {
    shape.scalars().iter().any(|scalar| scalar.wide.is_some())
}

fn argument(assignment: &mut Assignment, shape: Shape) {
    match shape {
        Shape::Wide | Shape::Copy { .. } => assignment.by_reference(argument),
        Shape::Scalar(scalar) if scalar.is_vector() => assignment.by_reference(argument),
        _ if has_wide_float(shape) => assignment.by_reference(argument),
        Shape::Aggregate(layout) => match as_integer(layout) {
            Some(integer) => at_next_position(assignment, integer),
            None => assignment.by_reference(argument),
        },
        _ => shape.scalars().iter().for_each(|&scalar| at_next_position(assignment, scalar)),
    }
}

fn at_next_position(assignment: &mut Assignment, Scalar { class, bytes, offset, .. }: Scalar) {
    let position = assignment.taken[0];
    assignment.taken[0] += 1;
    let Some(&int) = INTS.get(position) else { return assignment.on_stack(offset, bytes, 8) };
    // A variadic callee stores the integer registers without knowing what they hold.
    let float = (class == Float).then_some(XMM[position]);
    let int = (class == Int || assignment.is_variadic && bytes <= 8).then_some(int);
    let piece = |register| Piece { offset, bytes, location: Location::Register(register) };
    assignment.pieces.extend(float.into_iter().chain(int).map(piece));
}

fn result(assignment: &mut Assignment, shape: Shape) -> bool {
    match shape {
        Shape::Wide => {
            assignment.is_joined = true;
            assignment.all_in_registers(shape.scalars(), [RESULTS[1]; 2])
        }
        Shape::Aggregate(layout) => {
            let in_register = |integer| assignment.in_register(integer, RESULTS[0]);
            layout.size == 0 || as_integer(layout).is_some_and(in_register)
        }
        _ => !has_wide_float(shape) && assignment.all_in_registers(shape.scalars(), RESULTS),
    }
}

/// With the registers stored in their own words, all the arguments lie in a row.
fn variadic_entry(named: &Assignment) -> VariadicEntry {
    let homes = INTS.into_iter().zip((0..).step_by(8).map(Incoming));
    VariadicEntry {
        save_area: 0,
        saves: homes.skip(named.taken[0]).collect(),
        fields: vec![(0, VaField::Address(Incoming(8 * named.taken[0] as i32)))],
    }
}
