//! Checks a signature: its types, and that each value can cross a call in the way that it states.

use super::{Checked, MAX_FRAME_SIZE, MAX_PARAMETERS, check_alignment, require};
use crate::ir::{Convention, Param, Passing, Signature, SymbolData, Type, Types, Visibility};

/// Checks a signature, and gives the most stack that its by-value arguments can take.
pub(super) fn check_signature(types: &Types, signature: &Signature) -> Checked<u64> {
    let (mut scalars, mut copied) = (0, 0);
    for (index, &param) in signature.params.iter().enumerate() {
        require!(param.ty != Type::VOID, "a parameter cannot be void");
        check_passing(types, param)?;
        scalars += types.leaves(param.ty).len().max(1);
        require!(scalars <= MAX_PARAMETERS, "a signature has at most {MAX_PARAMETERS} parameters");
        match param.passing {
            Passing::ByValue { size, align } => {
                check_alignment(align)?;
                copied += u64::from(size) + u64::from(align - 1);
            }
            Passing::ResultPointer => require!(
                index == 0 && signature.result.ty == Type::VOID,
                "a result pointer must be the first parameter of a signature without a result"
            ),
            _ => {}
        }
    }
    require!(copied <= MAX_FRAME_SIZE, "by-value arguments take at most {MAX_FRAME_SIZE} bytes");
    require!(
        !matches!(signature.result.passing, Passing::ByValue { .. } | Passing::ResultPointer),
        "only a parameter can be a by-value copy or a result pointer"
    );
    check_passing(types, signature.result)?;
    let (named, count) = (signature.variadic_after.unwrap_or(0), signature.params.len());
    require!(named as usize <= count, "a signature names {named} of its {count} parameters");
    require!(
        signature.convention == Convention::C
            || signature.variadic_after.is_none() && !signature.returns_twice,
        "a function of the fast convention is not variadic, and does not return twice"
    );
    Ok(copied)
}

/// Checks that a function with the signature `own` may end in a tail call through `callee`.
pub(super) fn check_tail_call(own: &Signature, callee: &Signature) -> Checked {
    require!(
        own.convention == callee.convention,
        "`tail_call` needs a callee with its function's convention"
    );
    // The arguments take the place of the function's own, which its caller will pop.
    let is_ordinary = |each: &Signature| each.variadic_after.is_none() && !each.returns_twice;
    require!(
        own.convention == Convention::Fast
            || own.params == callee.params && is_ordinary(own) && is_ordinary(callee),
        "in the C convention, `tail_call` needs a callee with its function's parameters, and \
         neither may be variadic or return twice"
    );
    require!(own.result == callee.result, "`tail_call` needs a callee with its function's result");
    require!(
        !callee.params.iter().any(|param| matches!(param.passing, Passing::ByValue { .. })),
        "`tail_call` cannot pass a by-value copy: pass the aggregate itself"
    );
    Ok(())
}

/// Checks that a symbol which is defined or called with a signature is near enough for it.
pub(super) fn check_reach(symbol: &SymbolData, signature: &Signature) -> Checked {
    require!(
        signature.convention == Convention::C
            || symbol.is_internal()
            || symbol.visibility == Visibility::Hidden,
        "@{} has the fast convention, so it must be internal, private or hidden",
        symbol.name()
    );
    Ok(())
}

fn check_passing(types: &Types, Param { ty, passing }: Param) -> Checked {
    require!(types.contains(ty), "the type {ty} is not one of this module's");
    let is_narrow = matches!(ty, Type::I8 | Type::I16 | Type::I32);
    let (fits, rule) = match passing {
        Passing::Natural => return Ok(()),
        Passing::SignExtended => (is_narrow, "only i8, i16 and i32 can be sign-extended"),
        Passing::ZeroExtended => {
            (is_narrow || ty == Type::BOOL, "only bool, i8, i16 and i32 can be zero-extended")
        }
        Passing::Group => (ty.is_aggregate(), "only an aggregate can be passed as a group"),
        Passing::ByValue { .. } => (ty == Type::PTR, "a by-value copy is passed as a ptr"),
        Passing::ResultPointer => (ty == Type::PTR, "a result pointer is a ptr"),
    };
    require!(fits, "{rule} (the type is {})", types.describe(ty));
    Ok(())
}
