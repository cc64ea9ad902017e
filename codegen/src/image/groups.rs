//! Which definitions get sections that a linker may discard, because another object has them too.
//!
//! Such a section names an *owner*, and those of one owner go together. In ELF that is a comdat's first
//! member. COFF knows a comdat by one symbol at its start, so there each `odr` definition owns itself.
//!
//! What is discarded can be reached only by a global name. So a member that something outside needs by
//! its place is left out of the group, which is always safe: the linker then merely keeps its bytes.

use crate::code::Code;
use cranelift_entity::SecondaryMap;
use planish_arch::{Anchor, ObjectFormat};
use planish_ssa::{Definition, Linkage, Module, Symbol};
use rustc_hash::FxHashMap;

/// The owner of each function's and datum's sections, if they have one.
pub(super) type Owners = SecondaryMap<Symbol, Option<Symbol>>;

pub(super) fn owners(
    module: &Module,
    functions: &[(Symbol, Code)],
    format: ObjectFormat,
) -> Owners {
    let (mut owners, mut first_members) = (Owners::new(), FxHashMap::default());
    for (symbol, own) in module.symbols() {
        let owner = match (format, &own.comdat, &own.definition) {
            (ObjectFormat::Elf, Some(name), _) => *first_members.entry(name).or_insert(symbol),
            (ObjectFormat::Coff, ..) if own.linkage != Linkage::Odr => continue,
            (ObjectFormat::Coff, _, Definition::Data(_)) => symbol,
            (ObjectFormat::Coff, _, Definition::Function(_)) if own.section.is_none() => symbol,
            _ => continue,
        };
        owners[symbol] = Some(owner);
    }
    if !owners.is_empty() {
        let needs = needs_of_places(module, functions, format, &owners);
        leave_out_needed(&mut owners, needs);
    }
    owners
}

/// Pairs of a definition, and a member whose own bytes it needs.
fn needs_of_places(
    module: &Module,
    functions: &[(Symbol, Code)],
    format: ObjectFormat,
    owners: &Owners,
) -> Vec<(Symbol, Symbol)> {
    let member_at = |symbol: Symbol| {
        let holder = module.holder(symbol);
        // COFF merges `odr` data only if it stays a member.
        let is_fixed = format == ObjectFormat::Coff && module[holder].data().is_some();
        (owners[holder].is_some() && !is_fixed).then_some(holder)
    };
    let mut needs = Vec::new();
    let mut refer = |from: Symbol, to: Symbol| {
        if module.symbols().get(to).is_some_and(|to| to.is_internal()) {
            needs.extend(member_at(to).map(|member| (from, member)));
        }
    };
    for (function, code) in functions {
        for relocation in &code.relocations {
            if let Anchor::Symbol(number) = relocation.anchor {
                refer(*function, Symbol::from_u32(number));
            }
        }
    }
    for (symbol, own) in module.symbols().iter().filter(|(_, own)| own.is_defined()) {
        let references = own.data().into_iter().flat_map(|data| &data.references);
        references.for_each(|reference| refer(symbol, reference.target));
    }
    // Another object's group is sure to have an alias only if that is as mergeable as its target.
    for (symbol, own) in module.symbols() {
        if let Definition::Alias { .. } = own.definition
            && (own.linkage == Linkage::External || format == ObjectFormat::Coff)
        {
            needs.extend(member_at(symbol).map(|member| (symbol, member)));
        }
    }
    needs
}

fn leave_out_needed(owners: &mut Owners, mut needs: Vec<(Symbol, Symbol)>) {
    needs.sort_unstable();
    let crossing = needs.iter().filter(|&&(from, member)| owners[from] != owners[member]);
    let mut pending: Vec<_> = crossing.map(|&(_, member)| member).collect();
    while let Some(member) = pending.pop() {
        if owners[member].take().is_some() {
            let own = &needs[needs.partition_point(|&(from, _)| from < member)..];
            pending.extend(own.iter().take_while(|need| need.0 == member).map(|need| need.1));
        }
    }
}
