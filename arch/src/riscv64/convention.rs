//! The LP64D calling convention.

use super::X;
use crate::VariadicPlace::Incoming;
use crate::{
    Assignment, Class, Convention, Layout, Register, Scalar, Shape, VaField, VaList, VariadicEntry,
    VectorBank, words,
};

const INTS: &[Register] = &Register::run::<8>(X[10]);
const FLOATS: &[Register] = &Register::run::<8>(Register::float(10));
const RESULTS: [&[Register]; 2] = [INTS.split_at(2).0, FLOATS.split_at(2).0];

pub(super) const LP64D: Convention = Convention {
    argument,
    result,
    finish: |_| {},
    returned_pointer: None,
    sign_extends_i32: true,
    fast: [INTS, FLOATS],
    vector_bank: VectorBank::Integers,
    variadic_entry,
    va_list: VaList::POINTER,
};

/// Whether a struct is one float, two, or a float and an integer, each of which gets a register of
/// its own class. A pointer does not count as an integer. Empty arrays are ignored, as the ABI and
/// clang have it, though GCC 12 does not.
fn is_flat(layout: &Layout) -> bool {
    let has_float = layout.fields.iter().any(|field| field.class == Class::Float);
    let has_vector = layout.fields.iter().any(Scalar::is_vector);
    has_float && !has_vector && layout.fields.len() <= 2 && !layout.has_union && !layout.has_pointer
}

fn argument(assignment: &mut Assignment, shape: Shape) {
    match shape {
        Shape::Copy { .. } | Shape::Aggregate(Layout { size: 17.., .. }) => {
            assignment.by_reference(argument)
        }
        // It skips no register, however it is aligned.
        Shape::Aggregate(Layout { size: 0, .. }) => {}
        Shape::Aggregate(layout) => {
            if !(is_flat(&layout) && in_own_classes(assignment, layout.fields)) {
                as_integers(assignment, words(layout.size), layout.align);
            }
        }
        Shape::Wide => as_integers(assignment, words(16), 16),
        _ => {
            for &scalar in shape.scalars() {
                if scalar.is_vector() {
                    as_integers(assignment, scalar.in_words(), 16);
                } else if !in_own_classes(assignment, &[scalar]) {
                    as_integers(assignment, [scalar], 8);
                }
            }
        }
    }
}

/// Puts each scalar of a named argument in a register of its class, if there is one for all of them.
fn in_own_classes(assignment: &mut Assignment, scalars: &[Scalar]) -> bool {
    let floats = scalars.iter().filter(|scalar| scalar.class == Class::Float).count();
    let fits = assignment.has(floats, FLOATS) && assignment.has(scalars.len() - floats, INTS);
    fits && !assignment.is_unnamed && assignment.all_in_registers(scalars, [INTS, FLOATS])
}

/// Puts words in integer registers, and those that find none on the stack.
fn as_integers(
    assignment: &mut Assignment,
    words: impl IntoIterator<Item = Scalar>,
    mut align: u32,
) {
    if assignment.is_unnamed && align > 8 {
        assignment.taken[0] = assignment.taken[0].next_multiple_of(2);
    }
    for word in words {
        if !assignment.in_register(word, INTS) {
            assignment.on_stack(word.offset, word.bytes, align);
        }
        align = 8;
    }
}

fn result(assignment: &mut Assignment, shape: Shape) -> bool {
    match shape {
        Shape::Aggregate(layout) if is_flat(&layout) => {
            assignment.all_in_registers(layout.fields, RESULTS)
        }
        Shape::Aggregate(layout) => {
            words(layout.size).all(|word| assignment.in_register(word, RESULTS[0]))
        }
        _ => {
            let mut parts = shape.scalars().iter().flat_map(|scalar| scalar.in_words());
            parts.all(|part| assignment.in_register(part, RESULTS[part.class as usize]))
        }
    }
}

/// The registers are saved just below the stack arguments, so that one pointer walks through both.
fn variadic_entry(named: &Assignment) -> VariadicEntry {
    let unnamed = &INTS[named.taken[0]..];
    let first = named.stack as i32 - 8 * unnamed.len() as i32;
    VariadicEntry {
        save_area: 0,
        saves: unnamed.iter().copied().zip((first..).step_by(8).map(Incoming)).collect(),
        fields: vec![(0, VaField::Address(Incoming(first)))],
    }
}
