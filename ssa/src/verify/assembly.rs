//! Checks the arguments and the result of an `asm` against its constraints.

use super::{Checked, require};
use crate::ir::*;

/// The arguments are known to be available.
pub(super) fn check(types: &Types, function: &Function, inst: &Inst) -> Checked {
    let (assembly, arguments) = (&function.assemblies[inst.assembly()], function.list_of(inst));
    let (wanted, given) = (assembly.inputs().count(), arguments.len());
    require!(wanted == given, "the constraints take {wanted} arguments, but `asm` has {given}");
    for (operand, &argument) in assembly.inputs().zip(arguments) {
        let ty = function[argument].ty;
        check_operand(types, ty)?;
        require!(
            operand.role != AsmRole::Memory || ty == Type::PTR,
            "the argument for memory must be a ptr, but is {ty}"
        );
    }
    let count = assembly.operands().len() - wanted;
    match count {
        0 => require!(inst.ty == Type::VOID, "an `asm` without outputs must yield nothing"),
        1 => check_operand(types, inst.ty)?,
        _ => {
            let members = types.members(inst.ty);
            require!(
                members.len() == count,
                "`asm` must yield a member for each of {count} outputs"
            );
            members.iter().try_for_each(|member| check_operand(types, member.ty))?;
        }
    }
    Ok(())
}

fn check_operand(types: &Types, ty: Type) -> Checked {
    require!(
        ty != Type::VOID && !ty.is_compound(),
        "an operand of `asm` must fit one register, but is {}",
        types.describe(ty)
    );
    Ok(())
}
