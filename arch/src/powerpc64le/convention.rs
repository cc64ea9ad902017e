//! The ELFv2 calling convention.
//!
//! Every argument has a place in the parameter save area, in whole doublewords. The first eight
//! doublewords travel in registers instead, and a float or a vector in a register of its kind skips its own.

use super::{LINKAGE_AREA, Opcode, R};
use crate::VariadicPlace::Incoming;
use crate::{
    Assignment, Class, Convention, Layout, Location, Piece, Register, Scalar, Shape, VaField,
    VaList, VariadicEntry, VectorBank, WideFloat, words,
};

const INTS: &[Register] = &Register::run::<8>(R[3]);
const FLOATS: &[Register] = &Register::run::<13>(Register::float(1));
/// C returns in two integer registers. The other two are for groups, as LLVM returns them.
const RESULTS: [&[Register]; 2] = [INTS.split_at(4).0, FLOATS.split_at(8).0];
/// The number that stands for the low half of v2, the first vector register for arguments.
const FIRST_VECTOR_HALF: u8 = 34;
const VECTOR_ARGUMENTS: u8 = 12;
const VECTOR_RESULTS: u8 = 8;
/// Where the doublewords that have registers end.
const REGISTERS_END: u32 = LINKAGE_AREA + 8 * INTS.len() as u32;

pub(super) const ELF_V2: Convention = Convention {
    argument,
    result,
    finish,
    returned_pointer: None,
    sign_extends_i32: false,
    fast: [INTS, FLOATS],
    vector_bank: VectorBank::Apart {
        first: FIRST_VECTOR_HALF,
        send: Opcode::send_half.id(),
        receive: Opcode::receive_half.id(),
    },
    variadic_entry,
    va_list: VaList { align, ..VaList::POINTER },
};

/// An `i128` on its own is not aligned, though an aggregate that holds one is. Nor are double-doubles
/// that could go in float registers.
fn align(shape: Shape) -> u32 {
    let first = match shape {
        Shape::Wide => return 8,
        Shape::Aggregate(layout) => layout.homogeneous_floats(8).and_then(|mut all| all.next()),
        _ => shape.scalars().first().copied(),
    };
    let is_double_double = first.is_some_and(|first| first.wide == Some(WideFloat::DoubleDouble));
    if is_double_double { 8 } else { shape.align().clamp(8, 16) }
}

/// The machine has no floats of 16 bits, so one of those crosses a call as an integer.
fn is_float(scalar: &Scalar) -> bool {
    scalar.class == Class::Float && scalar.bytes > 2
}

fn argument(assignment: &mut Assignment, shape: Shape) {
    if let Shape::Group { scalars, is_array: false, .. } = shape {
        return scalars.iter().for_each(|&scalar| argument(assignment, Shape::Scalar(scalar)));
    }
    assignment.stack = assignment.stack.next_multiple_of(align(shape));
    let fields = shape.scalars();
    let (start, end) =
        fields.last().map_or((0, 0), |last| (fields[0].offset, last.offset + last.bytes));
    match shape {
        Shape::Copy { size, .. } => place(assignment, 0..size, []),
        Shape::Aggregate(layout) => {
            place(assignment, 0..layout.size, layout.homogeneous_floats(8).into_iter().flatten());
        }
        _ => place(assignment, start..end, fields.iter().copied()),
    }
}

/// Puts a vector in the next of `vectors` registers, or anything else in the next of `others`.
fn in_register(
    assignment: &mut Assignment,
    scalar: Scalar,
    others: &[Register],
    vectors: u8,
) -> bool {
    if !scalar.is_vector() {
        return assignment.in_register(scalar, others);
    }
    if assignment.taken_vectors == vectors {
        return false;
    }
    let halves = (FIRST_VECTOR_HALF + 2 * assignment.taken_vectors..).map(Register::int);
    assignment.pieces.extend(scalar.in_words().zip(halves).map(|(word, half)| Piece {
        offset: word.offset,
        bytes: word.bytes,
        location: Location::Register(half),
    }));
    assignment.taken_vectors += 1;
    true
}

/// Places some bytes of a value. They start with `floats`, which take float registers while those last.
fn place(
    assignment: &mut Assignment,
    bytes: std::ops::Range<u32>,
    floats: impl IntoIterator<Item = Scalar>,
) {
    assignment.has_empty_on_stack |= bytes.is_empty() && assignment.stack >= REGISTERS_END;
    let mut placed = bytes.start;
    for float in floats.into_iter().take_while(is_float) {
        if assignment.is_unnamed || !in_register(assignment, float, FLOATS, VECTOR_ARGUMENTS) {
            break;
        }
        placed = float.offset + float.bytes;
    }
    for word in
        words(bytes.len() as u32).filter(|word| bytes.start + word.offset + word.bytes > placed)
    {
        let (offset, home) = (bytes.start + word.offset, assignment.stack + word.offset);
        let Some(&register) = INTS.get((home - LINKAGE_AREA) as usize / 8) else {
            assignment.pieces.push(Piece {
                offset,
                bytes: bytes.end - offset,
                location: Location::Stack(home),
            });
            break;
        };
        assignment.pieces.push(Piece {
            offset,
            bytes: word.bytes,
            location: Location::Register(register),
        });
    }
    assignment.stack += (bytes.len() as u32).next_multiple_of(8);
}

fn result(assignment: &mut Assignment, shape: Shape) -> bool {
    let Shape::Aggregate(layout @ Layout { size, .. }) = shape else {
        return shape.scalars().iter().all(|&scalar| {
            in_register(assignment, scalar, RESULTS[usize::from(is_float(&scalar))], VECTOR_RESULTS)
        });
    };
    // One float beside an empty array is passed as a float, but is not returned as one.
    match layout
        .homogeneous_floats(8)
        .filter(|_| !layout.has_empty_array && is_float(&layout.fields[0]))
    {
        Some(mut floats) => {
            floats.all(|float| in_register(assignment, float, FLOATS, VECTOR_RESULTS))
        }
        None => size <= 16 && words(size).all(|word| assignment.in_register(word, INTS)),
    }
}

/// The save area is there, with all eight doublewords, only if the callee may need it.
fn finish(assignment: &mut Assignment) {
    let is_needed =
        assignment.is_variadic || assignment.stack > REGISTERS_END || assignment.has_empty_on_stack;
    assignment.stack = if is_needed { assignment.stack.max(REGISTERS_END) } else { LINKAGE_AREA };
}

fn variadic_entry(named: &Assignment) -> VariadicEntry {
    let homes =
        INTS.iter().zip((LINKAGE_AREA..).step_by(8)).filter(|&(_, home)| home >= named.stack);
    VariadicEntry {
        save_area: 0,
        saves: homes.map(|(&register, home)| (register, Incoming(home as i32))).collect(),
        fields: vec![(0, VaField::Address(Incoming(named.stack as i32)))],
    }
}
