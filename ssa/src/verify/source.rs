//! Checks what a module says of its source: that every handle exists, and that every name can be
//! written into a debugger's tables.

use super::{Checked, MAX_SCOPE_DEPTH, MAX_VARIABLE_SIZE, require};
use crate::ir::*;
use cranelift_entity::SecondaryMap;

fn check_name(name: &str) -> Checked {
    require!(!name.contains('\0'), "a name in the source must not hold a NUL");
    Ok(())
}

fn check_type(module: &Module, ty: Option<SourceType>) -> Checked {
    let exists = ty.is_none_or(|ty| module.source_types.is_valid(ty));
    require!(exists, "a source type is not one of this module's");
    Ok(())
}

fn check_file(module: &Module, file: Option<File>) -> Checked {
    require!(
        file.is_none_or(|file| module.files.is_valid(file)),
        "a file is not one of this module's"
    );
    Ok(())
}

fn check_scope(function: &Function, scope: Option<Scope>) -> Checked {
    let exists = scope.is_none_or(|scope| function.scopes.is_valid(scope));
    require!(exists, "a scope is not one of this function's");
    Ok(())
}

/// Checks the module's files, unit and source types.
pub(super) fn check_tables(module: &Module) -> Checked {
    let unit = module.unit.iter().flat_map(|unit| [&unit.name, &unit.directory]);
    module.files.values().chain(unit).try_for_each(|name| check_name(name))?;
    for ty in module.source_types.values() {
        check_name(&ty.name)?;
        check_type(module, ty.base)?;
        for member in &ty.members {
            check_name(&member.name)?;
            check_type(module, member.ty)?;
        }
    }
    Ok(())
}

pub(super) fn check_declaration(module: &Module, declaration: &Declaration) -> Checked {
    check_name(&declaration.name)?;
    check_type(module, declaration.ty)?;
    check_file(module, declaration.line.map(|(file, _)| file))
}

/// Checks a function's positions, scopes and variables.
pub(super) fn check_function(module: &Module, function: &Function) -> Checked {
    for position in function.positions.values() {
        check_file(module, Some(position.file))?;
        check_scope(function, position.scope)?;
    }
    let mut depths = SecondaryMap::<Scope, u32>::new();
    for (scope, ScopeData { parent, callee, call }) in &function.scopes {
        require!(*parent < Some(scope), "a scope must lie in one that has a lower number");
        depths[scope] = 1 + parent.map_or(0, |parent| depths[parent]);
        require!(depths[scope] <= MAX_SCOPE_DEPTH, "scopes nest at most {MAX_SCOPE_DEPTH} deep");
        callee.iter().try_for_each(|callee| check_declaration(module, callee))?;
        check_file(module, call.map(|call| call.file))?;
    }
    for variable in function.variables.values() {
        check_declaration(module, &variable.declaration)?;
        check_scope(function, variable.scope)?;
        let has_home = variable.home.is_none_or(|slot| function.slots.is_valid(slot));
        require!(has_home, "a variable's home is not one of this function's slots");
    }
    Ok(())
}

/// Checks that a `bind` or an `unbind` names its bytes by constants.
pub(super) fn check_marker(function: &Function, marker: &Inst) -> Checked {
    let numbers = &marker.args()[usize::from(marker.op == Op::Bind)..];
    let is_small = |&number: &Value| {
        function[number].as_int().is_some_and(|n| (0..=MAX_VARIABLE_SIZE.into()).contains(&n))
    };
    require!(
        numbers.iter().all(is_small),
        "`{}` must name its bytes by constants from 0 to {MAX_VARIABLE_SIZE}",
        marker.op.name()
    );
    Ok(())
}
