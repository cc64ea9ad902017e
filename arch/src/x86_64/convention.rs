//! The System V calling convention for x86-64.

use super::{R, RAX, RCX, RDI, RDX, RSI, XMM};
use crate::VariadicPlace::{Incoming, Saved};
use crate::{
    Assignment, Class, Convention, Layout, Location, Piece, Register, Scalar, Shape, VaBank,
    VaField, VaList, VariadicEntry, VectorBank, WideFloat, words,
};

/// The registers of each class.
const ARGUMENTS: [&[Register]; 2] =
    [&[RDI, RSI, RDX, RCX, R[8], R[9]], &Register::run::<8>(XMM[0])];
/// C uses two of each class. The third integer is for groups, as LLVM returns them. It
/// returns up to four vectors too.
pub(super) const RESULTS: [&[Register]; 2] = [&[RAX, RDX, RCX], &[XMM[0], XMM[1]]];

const INT_BANK: VaBank = VaBank {
    base: 16,
    counter: 0,
    limit: 48,
    step: 8,
    aligns_pairs: false,
    is_closed_by_overflow: false,
};
const BANKS: [VaBank; 2] = [INT_BANK, VaBank { counter: 4, limit: 176, step: 16, ..INT_BANK }];

pub(super) const SYSTEM_V: Convention = Convention {
    argument: argument::<false>,
    result: result::<false>,
    finish,
    returned_pointer: Some(RAX),
    sign_extends_i32: false,
    // A tail call goes through r10, and its epilogue moves the return address through r11.
    fast: [&[RDI, RSI, RDX, RCX, R[8], R[9], RAX], ARGUMENTS[1]],
    vector_bank: VectorBank::Floats,
    variadic_entry,
    va_list: VaList { size: 24, stack: 8, banks: Some(BANKS), ..VaList::POINTER },
};

/// Apple keeps to an older edition, in which the upper half of an `f80` may go in a vector register alone.
pub(super) const APPLE: Convention =
    Convention { argument: argument::<true>, result: result::<true>, ..SYSTEM_V };

fn is_x87(scalar: &Scalar) -> bool {
    scalar.wide == Some(WideFloat::X87)
}

/// The eightbytes of an aggregate that is small enough for registers. One is a float only if
/// everything in it is, and one that is all padding is left out. The two halves of a vector go as
/// one, unless a union puts an integer over the lower or anything over the upper.
fn eightbytes(layout: Layout, is_apple: bool) -> Option<Vec<Scalar>> {
    let holds_int =
        |word| layout.fields.iter().any(|it| it.class == Class::Int && it.offset / 8 == word);
    let reaches_upper = |it: &Scalar| it.offset + it.bytes > 8;
    let upper_is_alone =
        is_apple && layout.fields.iter().filter(|it| reaches_upper(it)).all(is_x87);
    if layout.fields.iter().any(is_x87) && !(holds_int(0) && (holds_int(1) || upper_is_alone)) {
        return None;
    }
    let is_low_float = |field: &Scalar| field.class == Class::Float && field.offset < 8;
    let vector = layout.fields.iter().find(|field| field.is_vector());
    if let Some(&vector) =
        vector.filter(|_| layout.size == 16 && layout.fields.iter().all(is_low_float))
    {
        return Some(vec![vector]);
    }
    let classify = |word: Scalar| {
        let is_in_word = |field: &&Scalar| field.offset / 8 == word.offset / 8 || field.bytes > 8;
        let mut fields = layout.fields.iter().filter(is_in_word);
        let first = fields.next()?.class;
        let has_int = fields.any(|field| field.class == Class::Int);
        Some(Scalar { class: if has_int { Class::Int } else { first }, ..word })
    };
    (layout.size <= 16).then(|| words(layout.size).filter_map(classify).collect())
}

fn argument<const IS_APPLE: bool>(assignment: &mut Assignment, shape: Shape) {
    match shape {
        Shape::Copy { size, align } => assignment.on_stack(0, size, align),
        Shape::Wide if !assignment.has(2, ARGUMENTS[0]) => assignment.on_stack(0, 16, 16),
        // An aggregate is never split between registers and the stack.
        Shape::Aggregate(layout) => {
            let taken = assignment.taken;
            if !eightbytes(layout, IS_APPLE)
                .is_some_and(|all| assignment.all_in_registers(&all, ARGUMENTS))
            {
                assignment.taken = taken;
                assignment.pieces.clear();
                assignment.on_stack(0, layout.size, layout.align);
            }
        }
        _ => shape.scalars().iter().for_each(|scalar| match is_x87(scalar) {
            true => assignment.on_stack(scalar.offset, scalar.bytes, 16),
            false => assignment.each_in_turn(&[*scalar], ARGUMENTS),
        }),
    }
}

fn result<const IS_APPLE: bool>(assignment: &mut Assignment, shape: Shape) -> bool {
    match shape {
        Shape::Aggregate(Layout { fields: fields @ [first, ..], size: 16, .. })
            if fields.iter().all(is_x87) =>
        {
            result::<IS_APPLE>(assignment, Shape::Scalar(*first))
        }
        Shape::Aggregate(layout) => eightbytes(layout, IS_APPLE)
            .is_some_and(|all| assignment.all_in_registers(&all, RESULTS)),
        Shape::Group { scalars, .. } if scalars.iter().all(Scalar::is_vector) => {
            assignment.all_in_registers(scalars, [RESULTS[0], &XMM[..4]])
        }
        _ => shape.scalars().iter().all(|scalar| match is_x87(scalar) {
            true => on_x87(assignment, scalar),
            false => assignment.all_in_registers(&[*scalar], RESULTS),
        }),
    }
}

/// The x87's stack takes two results, as for a complex number.
fn on_x87(assignment: &mut Assignment, &Scalar { offset, bytes, .. }: &Scalar) -> bool {
    assignment.pieces.push(Piece { offset, bytes, location: Location::X87 });
    assignment.pieces.iter().filter(|piece| piece.location == Location::X87).count() <= 2
}

/// A variadic callee is told how many vector registers to save.
fn finish(assignment: &mut Assignment) {
    assignment.extra = assignment.is_variadic.then_some((RAX, assignment.taken[1] as i64));
}

fn variadic_entry(named: &Assignment) -> VariadicEntry {
    let mut entry = VariadicEntry { save_area: BANKS[1].limit as u32, ..VariadicEntry::default() };
    for ((bank, registers), taken) in BANKS.iter().zip(ARGUMENTS).zip(named.taken) {
        let offset = |index: usize| bank.limit - (registers.len() - index) as i32 * bank.step;
        let unnamed = registers.iter().enumerate().skip(taken);
        entry.saves.extend(unnamed.map(|(index, &each)| (each, Saved(offset(index) as u32))));
        entry.fields.push((bank.counter, VaField::Number(offset(taken))));
    }
    entry.fields.push((SYSTEM_V.va_list.stack, VaField::Address(Incoming(named.stack as i32))));
    entry.fields.push((BANKS[0].base, VaField::Address(Saved(0))));
    entry
}
