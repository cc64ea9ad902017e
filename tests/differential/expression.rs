//! An op with its operands in every guise that a backend tells apart.

use crate::probe::{ANCHORED_SIZE, Record, field};
use planish_prover::forms::{Form, is_access, is_canonical, is_nan, may_change_nan};
use planish_ssa::eval::{evaluate, mask};
use planish_ssa::*;

/// How an operand comes by its value. Equal sources within a probe are one value.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Constant(u128),
    /// From a field of the record.
    Input(usize, Route),
    Pointer(Pointer),
    Nested(Expression),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    /// Loaded early, and so in a register.
    Register,
    /// Loaded right before its use, and so perhaps merged into it.
    Memory,
    /// Cut from 64 bits, whose upper ones are garbage.
    Truncated,
    /// Passed to a function and returned.
    Returned,
}

/// What an address starts from. Whatever is added to it, the access sees one cell of the record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    pub origin: Origin,
    /// The field that holds how far the access is from the pointer.
    pub distance: usize,
    /// Where the cell is.
    pub cell: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// A register, which points that far before the cell.
    Register,
    /// A stack slot. The cell is copied to that far into it, and back afterwards.
    Slot,
    /// The same, with the symbol of this name.
    Symbol(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    /// A `call` is of the function that returns its argument.
    pub form: Form,
    pub operands: Vec<Source>,
    /// The cases of a `switch`.
    pub cases: Vec<u128>,
    pub ordering: Ordering,
}

/// Whether an op's operand is the address of what it reads or writes.
pub fn is_address(op: Op, index: usize) -> bool {
    matches!(op.info().operands[index].0, "address" | "to" | "from")
}

impl Source {
    /// The pointer that it is, or is an offset of.
    pub fn pointer(&self) -> Option<Pointer> {
        match self {
            Source::Pointer(pointer) => Some(*pointer),
            Source::Nested(inner) if inner.form.op == Op::Offset => inner.operands[0].pointer(),
            _ => None,
        }
    }

    /// Its value on a record, in which a pointer counts as 0, unless the IR leaves that unspecified.
    pub fn value(&self, ty: Type, record: &Record) -> Option<u128> {
        match self {
            Source::Constant(bits) => Some(*bits),
            Source::Input(offset, _) => Some(field(record, *offset) & mask(ty)),
            Source::Pointer(_) => Some(0),
            Source::Nested(inner) => inner
                .value(record)
                .filter(|&bits| !(is_nan(ty, bits) && may_change_nan(inner.form.op))),
        }
    }
}

impl Expression {
    /// Whether the IR says what happens on this record, but perhaps for the bits of a final NaN.
    pub fn is_specified(&self, record: &Record) -> bool {
        let op = self.form.op;
        let is_partial = op.effect() == Effect::Partial || op.name().ends_with("_unchecked");
        let stays_inside = |&(_, pointer): &(&Source, Pointer)| {
            let distance = field(record, pointer.distance) as u64;
            let is_aligned = distance.is_multiple_of(8) || !op.info().has(Trait::Ordered);
            pointer.origin == Origin::Register
                || distance <= u64::from(ANCHORED_SIZE - 16) && is_aligned
        };
        let Some(arguments) = self.arguments(record) else { return false };
        (!is_partial || self.value(record).is_some())
            && self.addresses().iter().all(stays_inside)
            && (!op.info().has(Trait::Aligned) || arguments[2] <= 16)
    }

    fn arguments(&self, record: &Record) -> Option<Vec<u128>> {
        let is_usable = |ty, bits| is_canonical(ty, bits) || !may_change_nan(self.form.op);
        let value = |(source, ty): (&Source, Type)| {
            source.value(ty, record).filter(|&bits| is_usable(ty, bits))
        };
        self.typed_operands().map(value).collect()
    }

    fn value(&self, record: &Record) -> Option<u128> {
        let (Form { op, ref operands, result }, arguments) =
            (self.form.clone(), self.arguments(record)?);
        match op {
            Op::Load => Some(field(record, self.operands[0].pointer()?.cell) & mask(result)),
            _ => evaluate(op, result, operands[0], &arguments),
        }
    }

    pub fn typed_operands(&self) -> impl Iterator<Item = (&Source, Type)> {
        self.operands.iter().zip(self.form.operands.iter().copied())
    }

    /// It, and all the expressions within it.
    pub fn parts(&self) -> Vec<&Expression> {
        let inner = self.operands.iter().flat_map(|source| match source {
            Source::Nested(inner) => inner.parts(),
            _ => Vec::new(),
        });
        [self].into_iter().chain(inner).collect()
    }

    /// The addresses at which it reads or writes, each with its pointer.
    pub fn addresses(&self) -> Vec<(&Source, Pointer)> {
        let operands = self.parts().into_iter().flat_map(|part| {
            (0..part.operands.len())
                .filter(|&index| is_address(part.form.op, index))
                .map(|index| &part.operands[index])
        });
        operands.filter_map(|source| Some((source, source.pointer()?))).collect()
    }

    /// The fields and cells that it reads.
    pub fn inputs(&self) -> Vec<(usize, Type, Route)> {
        let mut inputs = Vec::new();
        for part in self.parts() {
            for (source, ty) in part.typed_operands() {
                if let Source::Input(offset, route) = *source {
                    inputs.push((offset, ty, route));
                } else if let Some(pointer) = source.pointer().filter(|_| is_access(part.form.op)) {
                    inputs.push((pointer.cell, accessed_type(&part.form), Route::Memory));
                }
            }
        }
        inputs
    }
}

/// The type of what an access reads or writes.
pub fn accessed_type(form: &Form) -> Type {
    form.operands.get(1).copied().unwrap_or(form.result)
}
