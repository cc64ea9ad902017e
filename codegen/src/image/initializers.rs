//! The lists of constructors and destructors, which each C runtime finds and orders in its own way.

use super::{Access, Field, Image, Referent};
use crate::Error;
use planish_arch::Platform;
use planish_ssa::{Initializer, Module, Symbol};

/// The priority of one that has no demand about its order.
const USUAL_PRIORITY: u16 = u16::MAX;

impl Image {
    pub(super) fn add_initializers(&mut self, module: &Module) -> Result<(), Error> {
        for (name, function) in initializers(module, self.platform) {
            // Microsoft's runtime declares its lists constant, and its linker wants them alike.
            let access = if self.platform == Platform::Msvc { Access::READ } else { Access::WRITE };
            let list = self.owned_section(&name, access, self.owner_of_entry(module, function))?;
            let entry = self.append_entry(list, 8, &[0; 8])?;
            self.relocate(entry, Field::Address, Referent::Symbol(function), 0);
        }
        Ok(())
    }

    /// A function's entry in a list is discarded with it, so that it runs once. But GNU ld for Windows
    /// would leave a zero there, which ends the list.
    pub fn owner_of_entry(&self, module: &Module, function: Symbol) -> Option<Symbol> {
        let holder = module.holder(function);
        self.owners[holder]
            .filter(|_| self.platform != Platform::MinGw && module[holder].comdat.is_some())
    }
}

/// Each constructor and destructor with its section. Constructors run in order of priority and then
/// as they are listed, and destructors the other way round.
pub(crate) fn initializers(
    module: &Module,
    platform: Platform,
) -> impl Iterator<Item = (String, Symbol)> {
    [(true, &module.constructors), (false, &module.destructors)].into_iter().flat_map(
        move |(is_constructor, list)| {
            let mut list = list.clone();
            match platform {
                // These lists are gone through in the opposite direction to those of ELF.
                Platform::MinGw => list.reverse(),
                Platform::Msvc if !is_constructor => list.reverse(),
                // Nothing orders one object's among another's.
                Platform::MacOs => list.sort_by_key(|each| each.priority),
                Platform::Linux | Platform::Msvc => {}
            }
            list.into_iter().map(move |Initializer { function, priority }| {
                (section(platform, is_constructor, priority), function)
            })
        },
    )
}

/// Linkers sort these by their names.
fn section(platform: Platform, is_constructor: bool, priority: u16) -> String {
    let inverse = USUAL_PRIORITY - priority;
    let (usual, ranked, rank) = match (platform, is_constructor) {
        (Platform::Linux, true) => (".init_array", ".init_array.", priority),
        (Platform::Linux, false) => (".fini_array", ".fini_array.", priority),
        (Platform::MinGw, true) => (".ctors", ".ctors.", inverse),
        (Platform::MinGw, false) => (".dtors", ".dtors.", inverse),
        (Platform::Msvc, true) => (".CRT$XCU", ".CRT$XCT", priority),
        (Platform::Msvc, false) => (".CRT$XTX", ".CRT$XTY", inverse),
        (Platform::MacOs, true) => return "__DATA,__mod_init_func,mod_init_funcs".into(),
        (Platform::MacOs, false) => return "__DATA,__mod_term_func,mod_term_funcs".into(),
    };
    if priority == USUAL_PRIORITY { usual.into() } else { format!("{ranked}{rank:05}") }
}
