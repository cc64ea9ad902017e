//! The System V calling convention for x86-64.

use super::{R, RAX, RCX, RDI, RDX, RSI, XMM};
use crate::VariadicPlace::{Incoming, Saved};
use crate::{Assignment, Convention, Register, Shape, VaBank, VaField, VaList, VariadicEntry};

/// The registers of each class.
const ARGUMENTS: [&[Register]; 2] =
    [&[RDI, RSI, RDX, RCX, R[8], R[9]], &Register::run::<8>(XMM[0])];
/// C uses two of each class. The third integer is for groups, as LLVM returns them.
const RESULTS: [&[Register]; 2] = [&[RAX, RDX, RCX], &[XMM[0], XMM[1]]];

const BANKS: [VaBank; 2] = [
    VaBank { base: 16, counter: 0, limit: 48, step: 8 },
    VaBank { base: 16, counter: 4, limit: 176, step: 16 },
];

pub(super) const SYSTEM_V: Convention = Convention {
    argument,
    result,
    finish,
    returned_pointer: Some(RAX),
    variadic_entry,
    va_list: VaList { size: 24, stack: 8, banks: Some(BANKS) },
};

fn argument(assignment: &mut Assignment, shape: Shape) {
    match shape {
        Shape::Copy { size, align } => assignment.on_stack(0, size, align),
        Shape::Wide if !assignment.has(2, ARGUMENTS[0]) => assignment.on_stack(0, 16, 16),
        _ => {
            for &scalar in shape.scalars() {
                if !assignment.in_register(scalar, ARGUMENTS[scalar.class as usize]) {
                    assignment.on_stack(scalar.offset, scalar.bytes, 8);
                }
            }
        }
    }
}

fn result(assignment: &mut Assignment, shape: Shape) -> bool {
    let mut scalars = shape.scalars().iter();
    scalars.all(|&scalar| assignment.in_register(scalar, RESULTS[scalar.class as usize]))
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
