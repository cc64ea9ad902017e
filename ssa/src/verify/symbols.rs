//! Checks everything in a module but the bodies of its functions.

use super::source::{check_declaration, check_tables};
use super::{
    Checked, Fault, MAX_DATA_SIZE, VerifyError, check_alignment, check_trap_code, require,
};
use crate::ir::*;

/// Checks the symbols, data and initialisers of a module.
pub fn verify_symbols(module: &Module) -> Result<(), VerifyError> {
    check_tables(module).map_err(|fault| fault.in_module())?;
    let mut data_size = 0;
    for symbol in module.symbols().keys() {
        check_symbol(module, symbol, &mut data_size)
            .map_err(|fault| fault.in_symbol(module, symbol))?;
    }
    for initializer in module.constructors.iter().chain(&module.destructors) {
        let symbol = initializer.function;
        check_initializer(module, symbol).map_err(|fault| fault.in_symbol(module, symbol))?;
    }
    for (&code, &symbol) in &module.trap_handlers {
        check_trap_code(code)
            .and_then(|()| check_handler(module, symbol))
            .map_err(|fault| fault.in_symbol(module, symbol))?;
    }
    Ok(())
}

/// The symbol that a handle of unknown origin stands for.
pub(super) fn look_up(module: &Module, symbol: Symbol) -> Checked<&SymbolData> {
    let foreign = || Fault::new(format_args!("{symbol} is not one of this module's symbols"));
    module.symbols().get(symbol).ok_or_else(foreign)
}

fn check_symbol(module: &Module, symbol: Symbol, data_size: &mut u64) -> Checked {
    let own = &module[symbol];
    let is_name = |name: &str| !name.is_empty() && !name.contains('\0');
    require!(is_name(own.name()), "a symbol's name must not be empty or hold a NUL");
    require!(
        own.section.as_deref().is_none_or(is_name),
        "a section's name must not be empty or hold a NUL"
    );
    check_alignment(own.align)?;
    let is_merged = matches!(own.linkage, Linkage::Weak | Linkage::Odr) && own.is_defined();
    require!(is_merged || !own.is_discardable, "only a weak or odr definition can be discardable");
    if let Some(comdat) = &own.comdat {
        require!(is_name(comdat), "a comdat's name must not be empty or hold a NUL");
        require!(
            (is_merged || own.is_internal()) && (own.function().is_some() || own.data().is_some()),
            "a comdat holds only functions and data that are odr, weak, internal or private"
        );
    }
    if let Some(Origin { declaration, within }) = &own.origin {
        check_declaration(module, declaration)?;
        within.iter().try_for_each(|&function| look_up(module, function).map(drop))?;
    }
    if own.linkage == Linkage::Common {
        let is_zero =
            |data: &Data| data.references.is_empty() && data.bytes.iter().all(|&b| b == 0);
        require!(
            own.data().is_some_and(is_zero) && own.section.is_none(),
            "a common symbol must be data that is all zeros, in no named section"
        );
    }
    let padded = own.data().map_or(0, |data| data.size).saturating_add(u64::from(own.align) - 1);
    *data_size = data_size.saturating_add(padded);
    require!(
        *data_size <= MAX_DATA_SIZE,
        "a module holds at most {MAX_DATA_SIZE} bytes of data, with its padding"
    );
    let is_thread_local = own.thread_local.is_some();
    match &own.definition {
        Definition::Import => require!(
            !own.is_internal() && own.linkage != Linkage::Odr,
            "an internal, private or odr symbol must be defined in its module"
        ),
        Definition::Removed => {}
        Definition::Function(_) => require!(!is_thread_local, "a function cannot be thread-local"),
        Definition::Data(data) => check_data(module, symbol, data)?,
        &Definition::Alias { target, offset } => {
            let target = look_up(module, target)?;
            let is_place = target.function().is_some() || target.data().is_some();
            require!(
                is_place && target.is_defined() && target.linkage != Linkage::Common,
                "an alias must name a function or datum that this module defines, but @{} is none",
                target.name()
            );
            require!(
                offset <= target.data().map_or(MAX_DATA_SIZE, |data| data.size),
                "the offset {offset} is past the end of @{}",
                target.name()
            );
            require!(
                is_thread_local == target.thread_local.is_some(),
                "an alias must be thread-local exactly if its target is"
            );
        }
        &Definition::Label { function } => {
            let function = look_up(module, function)?;
            require!(
                function.function().is_some() && function.is_defined(),
                "a label must lie in a function that this module defines, but @{} is none",
                function.name()
            );
            require!(
                own.is_internal() && !is_thread_local,
                "a label must be internal or private, and not thread-local"
            );
        }
    }
    Ok(())
}

fn check_data(module: &Module, symbol: Symbol, data: &Data) -> Checked {
    let (given, size) = (data.bytes.len() as u64, data.size);
    require!(given <= size, "{given} bytes of contents do not fit a size of {size}");
    let mut end = 0;
    for reference in &data.references {
        let offset = reference.offset;
        require!(offset >= end, "the reference at offset {offset} is not past the one before it");
        end = offset.saturating_add(reference.size.into());
        require!(end <= size, "the reference at offset {offset} does not fit a size of {size}");
        check_reference(module, symbol, reference)?;
    }
    Ok(())
}

fn check_reference(module: &Module, holder: Symbol, reference: &Reference) -> Checked {
    let &Reference { size, target, minus, addend, .. } = reference;
    let target = look_up(module, target)?;
    require!(
        target.thread_local.is_none(),
        "data cannot hold the address of the thread-local @{}",
        target.name()
    );
    require!(
        size == 8 || size == 4 && minus.is_some(),
        "an address takes 8 bytes and a difference 4 or 8, but this takes {size}"
    );
    require!(
        size == 8 || i32::try_from(addend).is_ok(),
        "the addend {addend} does not fit a difference of 4 bytes"
    );
    let Some(minus) = minus else { return Ok(()) };
    let is_valid = match (&target.definition, &look_up(module, minus)?.definition) {
        (Definition::Label { function }, Definition::Label { function: other }) => {
            function == other
        }
        _ => minus == holder && module[holder].thread_local.is_none(),
    };
    require!(
        is_valid,
        "a difference must subtract the datum that holds it, which is not thread-local, or be \
         between two labels of one function"
    );
    Ok(())
}

fn check_is_code(module: &Module, symbol: Symbol, role: &str) -> Checked {
    let own = look_up(module, symbol)?;
    let is_code = match own.definition {
        Definition::Import => own.thread_local.is_none(),
        Definition::Alias { target, .. } => module[target].function().is_some(),
        _ => own.function().is_some(),
    };
    require!(is_code, "{role} must be a function");
    Ok(())
}

/// The C library may pass it `main`'s arguments, and ignores a result that is in a register.
fn check_initializer(module: &Module, symbol: Symbol) -> Checked {
    check_is_code(module, symbol, "a constructor or destructor")?;
    let Some(Function { signature, .. }) = module[symbol].function() else { return Ok(()) };
    let is_plain = |param: &Param| {
        !param.ty.is_compound()
            && !matches!(param.passing, Passing::ByValue { .. } | Passing::ResultPointer)
    };
    require!(
        signature.convention == Convention::C
            && signature.params.iter().chain([&signature.result]).all(is_plain),
        "a constructor or destructor is in the C convention, and takes and returns only scalars"
    );
    Ok(())
}

fn check_handler(module: &Module, symbol: Symbol) -> Checked {
    check_is_code(module, symbol, "a trap handler")?;
    let Some(body) = module[symbol].function() else { return Ok(()) };
    check_handler_signature(&body.signature).map_err(|cause| Fault::new(format_args!("{cause}")))
}

/// Checks that a function with this signature can be a trap handler.
pub fn check_handler_signature(signature: &Signature) -> Result<(), String> {
    let essence = |signature: &Signature| {
        let is_copied = |param: &Param| matches!(param.passing, Passing::ByValue { .. });
        let params = signature.params.iter().map(|param| (param.ty, is_copied(param)));
        let Signature { result, variadic_after, convention, .. } = *signature;
        (params.collect::<Vec<_>>(), result, variadic_after, convention)
    };
    if essence(signature) == essence(handler_signature()) {
        return Ok(());
    }
    Err("a trap handler takes (i32, ptr, i32, i32) in the C convention, and returns nothing".into())
}
