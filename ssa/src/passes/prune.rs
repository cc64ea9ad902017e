//! Removes the internal and discardable functions and data that nothing leads to.
//!
//! It walks no body. Of a function that no pass has looked at, it takes every symbol in the table of
//! values to be used.

use super::draft::{Draft, symbols_in};
use crate::ir::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

/// Whether a definition matters only to those in its module that refer to it. One in a section of its
/// own may be found through that.
pub(super) fn is_removable(symbol: &SymbolData) -> bool {
    let is_optional = symbol.is_internal() || symbol.is_discardable;
    (is_optional && symbol.section.is_none() || symbol.linkage == Linkage::Elsewhere)
        && !symbol.is_retained
}

pub(super) fn run(draft: &mut Draft) {
    let module = draft.module();
    if !module.symbols().values().any(is_removable) {
        return;
    }
    let references = count_references(draft);
    let is_dead = |symbol: Symbol| references[symbol] == 0 && is_removable(&module[symbol]);
    let is_gone = |&symbol: &Symbol| match module[symbol].definition {
        Definition::Label { function } => is_dead(function),
        Definition::Removed => false,
        _ => is_dead(symbol),
    };
    let gone: Vec<Symbol> = module.symbols().keys().filter(is_gone).collect();
    if gone.is_empty() {
        return;
    }
    let module = draft.module.to_mut();
    for symbol in gone {
        let own = &mut module[symbol];
        (own.definition, own.origin, own.section) = (Definition::Removed, None, None);
        (own.linkage, own.visibility) = (Linkage::Internal, Visibility::Default);
        (own.is_discardable, own.comdat) = (false, None);
    }
    // With its function gone, a debugger would take a datum's name for a global one.
    for symbol in module.symbols().keys() {
        let within = module[symbol].origin.as_ref().and_then(|origin| origin.within);
        if within.is_some_and(|function| matches!(module[function].definition, Definition::Removed))
        {
            module[symbol].origin = None;
        }
    }
}

/// How often each symbol is named by the module itself, and by the definitions that are needed.
pub(super) fn count_references(draft: &Draft) -> SecondaryMap<Symbol, u32> {
    let module = draft.module();
    let (mut counts, mut visited) = (SecondaryMap::<Symbol, u32>::new(), EntitySet::new());
    let initializers = module.constructors.iter().chain(&module.destructors).map(|it| it.function);
    let mut pending: Vec<_> = initializers.chain(module.trap_handlers.values().copied()).collect();
    pending.iter().for_each(|&symbol| counts[symbol] += 1);
    pending.extend(module.symbols().keys().filter(|&symbol| !is_removable(&module[symbol])));
    // A linker may prefer this module's comdat to another's, so that stays whole or goes whole.
    let comdat_of = |symbol| module[module.holder(symbol)].comdat.as_deref();
    let mut comdats = FxHashMap::<_, Vec<_>>::default();
    for symbol in module.symbols().keys() {
        comdat_of(symbol).inspect(|&name| comdats.entry(name).or_default().push(symbol));
    }
    while let Some(symbol) = pending.pop() {
        if !visited.insert(symbol) {
            continue;
        }
        let mut refer = |target: Symbol| {
            counts[target] += 1;
            pending.extend((counts[target] == 1).then_some(target));
        };
        let fellows = comdat_of(symbol).and_then(|name| comdats.remove(name)).unwrap_or_default();
        fellows.into_iter().filter(|&fellow| fellow != symbol).for_each(&mut refer);
        match &module[symbol].definition {
            Definition::Import | Definition::Removed => {}
            &Definition::Alias { target, .. } | &Definition::Label { function: target } => {
                refer(target)
            }
            Definition::Data(data) => {
                let named = data.references.iter().flat_map(|to| [Some(to.target), to.minus]);
                named.flatten().for_each(refer);
            }
            Definition::Function(function) => match &draft.references[symbol] {
                Some(references) => references.iter().copied().for_each(refer),
                None => {
                    symbols_in(function).filter(|&it| module.symbols().is_valid(it)).for_each(refer)
                }
            },
        }
    }
    counts
}
