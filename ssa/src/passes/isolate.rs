//! Cuts a module down to one function, which is still a valid module.

use super::digest::Digest;
use super::graph::Graph;
use super::prune::is_removable;
use crate::ir::*;
use cranelift_entity::EntitySet;

/// Keeps a function and its labels, for good. What else it names becomes an import, and the rest goes.
pub fn isolate(module: &mut Module, function: Symbol) {
    let mut named = EntitySet::new();
    if let Some(body) = module[function].function() {
        named.extend(Digest::take(module, body, &mut Graph::default()).1);
    }
    named.extend(module.trap_handlers.values().copied());
    (module.constructors, module.destructors) = Default::default();
    for symbol in module.symbols().keys() {
        let own = &mut module[symbol];
        if symbol == function
            || matches!(own.definition, Definition::Label { function: holder } if holder == function)
        {
            own.is_retained |= symbol == function && is_removable(own);
            own.origin.iter_mut().for_each(|origin| origin.within = None);
            continue;
        }
        // It may have the fast convention, which no import of wider visibility can.
        own.visibility = if own.is_internal() { Visibility::Hidden } else { own.visibility };
        own.linkage = if own.may_be_nil() { Linkage::Weak } else { Linkage::External };
        own.definition =
            if named.contains(symbol) { Definition::Import } else { Definition::Removed };
        (own.origin, own.section, own.comdat, own.is_discardable) = (None, None, None, false);
    }
}
