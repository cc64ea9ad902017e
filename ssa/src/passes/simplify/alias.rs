//! Whether two accesses can touch the same byte, judged from their addresses and alias classes.

use crate::ir::*;

/// How many steps are followed from an address back to its object.
const MAX_STEPS: usize = 6;

/// The bytes that one instruction reads or writes.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub address: Value,
    /// `None` if the length is not known.
    pub size: Option<u32>,
    pub class: u32,
}

/// A pointer as it was before its nil check.
#[inline]
pub(super) fn unchecked(function: &Function, pointer: Value) -> Value {
    let inst = &function[pointer];
    if inst.op == Op::Nilcheck { inst.arg(0) } else { pointer }
}

/// An address as a base and a constant distance from it.
#[inline]
pub(super) fn split(function: &Function, address: Value) -> (Value, i64) {
    let address = unchecked(function, address);
    let inst = &function[address];
    if inst.op == Op::Offset
        && let Some(bytes) = function[inst.arg(1)].as_int()
    {
        return (unchecked(function, inst.arg(0)), bytes);
    }
    (address, 0)
}

pub(super) fn may_overlap(module: &Module, function: &Function, a: Access, b: Access) -> bool {
    if a.class != b.class && a.class != 0 && b.class != 0 {
        return false;
    }
    let [(a_base, a_start), (b_base, b_start)] = [a, b].map(|it| split(function, it.address));
    if a_base == b_base {
        let covers = |access: Access, distance: i64| {
            distance >= 0 && access.size.is_none_or(|size| distance < size.into())
        };
        return covers(a, b_start.wrapping_sub(a_start))
            || covers(b, a_start.wrapping_sub(b_start));
    }
    let [a, b] = [a, b].map(|access| origin(module, function, access.address));
    match (a, b) {
        (Origin::Slot(a), Origin::Slot(b)) => a == b,
        (Origin::Datum(a), Origin::Datum(b)) => a == b,
        (Origin::Unknown, _) | (_, Origin::Unknown) => true,
        (Origin::Slot(_), _) | (_, Origin::Slot(_)) => false,
        _ => true,
    }
}

/// The object that a pointer points into.
#[derive(Clone, Copy)]
enum Origin {
    Slot(Slot),
    /// Data that this module defines, and that no other symbol's definition can stand in for.
    Datum(Symbol),
    /// Something that existed before the function was called.
    Older,
    Unknown,
}

fn origin(module: &Module, function: &Function, mut pointer: Value) -> Origin {
    for _ in 0..MAX_STEPS {
        let inst = &function[pointer];
        match inst.op {
            Op::Nilcheck => pointer = inst.arg(0),
            Op::Offset if inst.marks.contains(Marks::IN_BOUNDS) => pointer = inst.arg(0),
            Op::SlotAddress => return Origin::Slot(inst.slot()),
            Op::SymbolAddress if final_data(module, inst.symbol()).is_some() => {
                return Origin::Datum(inst.symbol());
            }
            Op::SymbolAddress | Op::ThreadAddress => return Origin::Older,
            Op::Param if inst.immediate() == function.entry().as_u32() => return Origin::Older,
            _ => break,
        }
    }
    Origin::Unknown
}

/// A symbol's data, if the linker is sure to keep this definition.
pub(super) fn final_data(module: &Module, symbol: Symbol) -> Option<&Data> {
    let symbol = &module[symbol];
    symbol.data().filter(|_| symbol.is_internal() || symbol.linkage == Linkage::External)
}
