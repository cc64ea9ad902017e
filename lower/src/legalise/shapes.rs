//! Describes a parameter or a result to a convention's classifier.

use super::floats::format_of;
use planish_arch::{Class, Layout, Scalar, Shape};
use planish_ssa::*;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

type Scalars = SmallVec<[Scalar; 4]>;

pub(super) fn class_of(ty: Type) -> Class {
    if ty.is_float_or_vector() { Class::Float } else { Class::Int }
}

/// The op that widens a value to 64 bits before it is sent, if one does.
pub(super) fn extension(param: Param) -> Option<Op> {
    match (param.passing, param.ty) {
        (Passing::SignExtended, _) => Some(Op::Sext),
        (Passing::ZeroExtended, _) | (_, Type::BOOL) => Some(Op::Zext),
        _ => None,
    }
}

/// Lends `classify` the shape of a value. In the fast convention every compound value is a group.
#[inline]
pub(super) fn with_shape<R>(
    types: &Types,
    param: Param,
    is_fast: bool,
    classify: impl FnOnce(Shape) -> R,
) -> R {
    let (ty, mut scalars) = (param.ty, Scalars::new());
    classify(match param.passing {
        Passing::ByValue { size, align } => Shape::Copy { size, align },
        Passing::ResultPointer => Shape::ResultPointer,
        _ if ty == Type::I128 => Shape::Wide,
        _ if !ty.is_compound() => Shape::Scalar(scalar(ty, 0)),
        _ if !is_fast && !ty.is_aggregate() && ty != Type::IBM128 => {
            Shape::Scalar(soft_float(ty, 0))
        }
        Passing::Natural if !is_fast && ty.is_aggregate() => {
            let Contents { fields, has_union, has_empty_array } = contents(types, ty);
            fields
                .iter()
                .for_each(|field| push_scalars(types, field.ty, field.offset, &mut scalars));
            let has_pointer = fields.iter().any(|field| field.ty == Type::PTR);
            let (size, align) = (types.size(ty), types.align(ty));
            Shape::Aggregate(Layout {
                fields: &scalars,
                size,
                align,
                has_union,
                has_pointer,
                has_empty_array,
            })
        }
        _ => {
            match is_fast {
                true => scalars.extend(types.leaves(ty).iter().map(|it| scalar(it.ty, it.offset))),
                false => push_scalars(types, ty, 0, &mut scalars),
            }
            let is_array = matches!(types.shape(ty), Some(Aggregate::Array(..)) | None);
            Shape::Group { scalars: &scalars, is_array, align: types.align(ty) }
        }
    })
}

fn scalar(ty: Type, offset: u32) -> Scalar {
    Scalar { class: class_of(ty), bytes: ty.bytes(), offset, wide: None }
}

fn soft_float(ty: Type, offset: u32) -> Scalar {
    Scalar { class: Class::Float, bytes: ty.bits() / 8, offset, wide: format_of(ty) }
}

/// Lists the leaves of a value at `start`, but with each soft float as C's conventions see it.
fn push_scalars(types: &Types, ty: Type, start: u32, scalars: &mut Scalars) {
    match ty {
        Type::IBM128 => {
            scalars.extend([0, 8].map(|at| Scalar { bytes: 8, ..soft_float(ty, start + at) }))
        }
        _ if ty.is_soft_float() => scalars.push(soft_float(ty, start)),
        _ if ty.is_aggregate() => {
            for member in types.members(ty) {
                push_scalars(types, member.ty, start + member.offset, scalars);
            }
        }
        _ => scalars.extend(types.leaves(ty).iter().map(|it| scalar(it.ty, start + it.offset))),
    }
}

/// What C sees in an aggregate.
struct Contents {
    /// Its scalars, in order.
    fields: Vec<Leaf>,
    has_union: bool,
    has_empty_array: bool,
}

fn contents(types: &Types, aggregate: Type) -> Contents {
    let (mut fields, mut has_empty_array) = (Vec::new(), false);
    // Unions of unions reach one place by many ways, and each is followed once.
    let (mut pending, mut seen, mut has_union) =
        (vec![(aggregate, 0)], FxHashSet::default(), false);
    while let Some((ty, start)) = pending.pop() {
        match types.shape(ty) {
            _ if has_union && !seen.insert((ty, start)) => {}
            None => fields.push(Leaf { ty, offset: start }),
            Some(Aggregate::Union(alternatives)) => {
                has_union |= types.size(ty) > 0;
                pending.extend(alternatives.iter().map(|&alternative| (alternative, start)));
            }
            Some(Aggregate::Array(_, 0)) => has_empty_array = true,
            Some(_) => {
                pending.extend(
                    types.members(ty).iter().rev().map(|member| (member.ty, start + member.offset)),
                );
            }
        }
    }
    Contents { fields, has_union, has_empty_array }
}
