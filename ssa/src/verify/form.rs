//! Checks the types and marks of an instruction against its row of the op table.
//!
//! The verdict depends only on the instruction's [`Form`], of which a program has few. So the forms that
//! have passed are remembered, and most instructions never have their row read.

use super::{Checked, Fault, require};
use crate::ir::*;

/// How many forms are remembered.
const CAPACITY: usize = 512;

/// All of an instruction that its row's rules of types and marks can see.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Form {
    /// What it yields, and then its single operands, padded with `void`.
    types: [Type; 4],
    op: Op,
    marks: Marks,
    /// A bit for each field that is not zero.
    filled: u8,
}

/// Some forms that have passed, each in the one place that its hash allows.
pub(super) struct SoundForms(Box<[Option<Form>; CAPACITY]>);

impl Default for SoundForms {
    fn default() -> Self {
        SoundForms(Box::new([None; CAPACITY]))
    }
}

impl SoundForms {
    /// Checks an instruction whose single operands have the types `args`, padded with `void`.
    #[inline(always)]
    pub fn check(&mut self, types: &Types, inst: &Inst, args: [Type; 3]) -> Checked {
        let [first, second, third] = inst.fields().map(|field| u8::from(field != 0));
        let form = Form {
            types: [inst.ty, args[0], args[1], args[2]],
            op: inst.op,
            marks: inst.marks,
            filled: first | second << 1 | third << 2,
        };
        let known = &mut self.0[form.hash()];
        if *known != Some(form) {
            check_against_row(types, inst, args)?;
            *known = Some(form);
        }
        Ok(())
    }
}

impl Form {
    #[inline]
    fn hash(&self) -> usize {
        let rest = self.op as u64 | u64::from(self.filled) << 8;
        let rest = rest | u64::from(self.marks != Marks::NONE) << 11;
        let key = self.types.iter().fold(rest, |key, ty| key << 8 ^ ty.index() as u64);
        (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CAPACITY.ilog2())) as usize
    }
}

#[inline(never)]
fn check_against_row(types: &Types, inst: &Inst, args: [Type; 3]) -> Checked {
    let info = inst.op.info();
    let (name, mut bound, mut unused) = (info.name, [None; 2], inst.fields());
    for (index, &(role, operand)) in info.operands.iter().enumerate() {
        match operand {
            Operand::Value(rule) => {
                if let Err(expected) = unify(types, info, &mut bound, rule, args[index]) {
                    let found = types.describe(args[index]);
                    let cause =
                        format_args!("the `{role}` of `{name}` must be {expected}, but is {found}");
                    return Err(Fault::new(cause).in_operand(inst.arg(index)));
                }
                unused[index] = 0;
            }
            Operand::List => unused[2] = 0,
            Operand::Edges => unused[1..].fill(0),
            Operand::Bits => unused[..2].fill(0),
            _ => unused[index] = 0,
        }
    }
    if let Err(expected) = unify(types, info, &mut bound, info.result, inst.ty) {
        let found = types.describe(inst.ty);
        return Err(Fault::new(format_args!("`{name}` must yield {expected}, but yields {found}")));
    }
    require!(unused == [0; 3], "`{name}` has more operands than it takes");
    if let [Some(to), Some(from)] = bound {
        check_conversion(info, to, from)?;
    }
    check_marks(inst)
}

/// Matches a type with a rule, binding its variable. The error says what was expected.
fn unify(
    types: &Types,
    info: &OpInfo,
    bound: &mut [Option<Type>; 2],
    rule: TypeRule,
    found: Type,
) -> Result<(), String> {
    let expected = match rule {
        TypeRule::Declared => found,
        TypeRule::Exact(ty) => ty,
        TypeRule::T | TypeRule::U => {
            let variable = usize::from(rule == TypeRule::U);
            let set = info.variables[variable];
            if bound[variable].is_none() && !set.contains(found) {
                return Err(format!("one of {}", set.to_string().replace(' ', ", ")));
            }
            *bound[variable].get_or_insert(found)
        }
    };
    if expected == found { Ok(()) } else { Err(types.describe(expected)) }
}

fn check_conversion(info: &OpInfo, to: Type, from: Type) -> Checked {
    for fact in info.traits {
        let (holds, expected) = match fact {
            Trait::Widens => (to.bits() > from.bits(), "a wider type"),
            Trait::Narrows => (to.bits() < from.bits(), "a narrower type"),
            Trait::Reinterprets => {
                let is_alike = to.bytes() == from.bytes() && to.is_vector() == from.is_vector();
                (to != from && is_alike, "another type of the same size")
            }
            Trait::Lanewise => (to.lane_count() == from.lane_count(), "as many lanes"),
            Trait::HasLane => (to.lane() == from.lane(), "the same type of lane"),
            _ => continue,
        };
        require!(holds, "`{}` must convert to {expected}, not from {from} to {to}", info.name);
    }
    Ok(())
}

fn check_marks(inst: &Inst) -> Checked {
    let (info, marks) = (inst.op.info(), inst.marks);
    let ordering = marks.ordering();
    let claims = [
        (marks.contains(Marks::VOLATILE), Trait::Volatile, "volatile"),
        (marks.contains(Marks::NON_NIL), Trait::NonNil, "nonnil"),
        (marks.contains(Marks::IN_BOUNDS), Trait::InBounds, "inbounds"),
        (marks.contains(Marks::GUARDED), Trait::Guarded, "guarded"),
        (ordering != Ordering::Relaxed, Trait::Ordered, "with an ordering"),
        (marks.alignment() > 1, Trait::Aligned, "with an alignment"),
    ];
    for (is_claimed, fact, mark) in claims {
        require!(!is_claimed || info.has(fact), "`{}` cannot be marked {mark}", info.name);
    }
    require!(
        !marks.contains(Marks::NON_NIL) || inst.ty == Type::PTR,
        "only a ptr can be marked nonnil"
    );
    match (inst.op, ordering) {
        (Op::AtomicLoad, Ordering::Release | Ordering::AcqRel) => {
            Err(Fault::new(format_args!("`atomic_load` must be relaxed, acquire or seq_cst")))
        }
        (Op::AtomicStore, Ordering::Acquire | Ordering::AcqRel) => {
            Err(Fault::new(format_args!("`atomic_store` must be relaxed, release or seq_cst")))
        }
        _ => Ok(()),
    }
}
