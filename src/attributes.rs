//! What the linker is told of a function or a global.

use crate::{Inlining, Linkage, ThreadModel, Visibility};
use planish_ssa::SymbolData;

/// The attributes of a symbol. Where they are asked for, a bare [`Linkage`] will do.
///
/// ```
/// # use planish::{Attributes, Linkage, Visibility};
/// let hook = Attributes::new(Linkage::Weak).visibility(Visibility::Hidden).section(".text.hooks");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Attributes {
    linkage: Linkage,
    visibility: Visibility,
    thread_local: Option<ThreadModel>,
    resolves_locally: bool,
    is_retained: bool,
    is_discardable: bool,
    comdat: Option<String>,
    section: Option<String>,
    pub(crate) align: Option<u32>,
    pub(crate) inlining: Inlining,
}

impl Attributes {
    /// A symbol with this linkage, and nothing else unusual.
    pub fn new(linkage: Linkage) -> Attributes {
        Attributes {
            linkage,
            visibility: Visibility::Default,
            thread_local: None,
            resolves_locally: false,
            is_retained: false,
            is_discardable: false,
            comdat: None,
            section: None,
            align: None,
            inlining: Inlining::Allowed,
        }
    }

    /// Sets who sees it outside its executable or shared library.
    pub fn visibility(self, visibility: Visibility) -> Attributes {
        Attributes { visibility, ..self }
    }

    /// Gives each thread a copy of the global, which is found in this way.
    pub fn thread_local(self, model: ThreadModel) -> Attributes {
        Attributes { thread_local: Some(model), ..self }
    }

    /// Promises that it will be in the same executable or shared library, which spares an indirection.
    pub fn resolves_locally(self) -> Attributes {
        Attributes { resolves_locally: true, ..self }
    }

    /// Puts its definition in the section of this name.
    pub fn section(self, name: &str) -> Attributes {
        Attributes { section: Some(name.into()), ..self }
    }

    /// Sets its alignment, a power of two. A global is otherwise aligned for any scalar that fits it.
    pub fn align(self, bytes: u32) -> Attributes {
        Attributes { align: Some(bytes), ..self }
    }

    /// Has an internal definition written out even if nothing in the module refers to it.
    pub fn retained(self) -> Attributes {
        Attributes { is_retained: true, ..self }
    }

    /// Lets a weak or ODR definition be left out if nothing in the module refers to it any longer. That
    /// suits an instance of a generic function, which each module that uses it defines.
    pub fn discardable(self) -> Attributes {
        Attributes { is_discardable: true, ..self }
    }

    /// Puts its definition in the group of this name. A linker keeps one object's group of each name,
    /// so all of them must define the same symbols. Its linkage is ODR, weak, internal or private.
    pub fn comdat(self, name: &str) -> Attributes {
        Attributes { comdat: Some(name.into()), ..self }
    }

    /// Sets whether calls of the function are inlined.
    pub fn inlining(self, inlining: Inlining) -> Attributes {
        Attributes { inlining, ..self }
    }

    /// Whether code that was verified with a symbol as it is stays so with these.
    pub(crate) fn suit(&self, symbol: &SymbolData) -> bool {
        (self.linkage, self.visibility, self.thread_local)
            == (symbol.linkage, symbol.visibility, symbol.thread_local)
    }

    pub(crate) fn apply(&self, symbol: &mut SymbolData) {
        symbol.linkage = self.linkage;
        symbol.visibility = self.visibility;
        symbol.thread_local = self.thread_local;
        symbol.resolves_locally |= self.resolves_locally;
        symbol.is_retained |= self.is_retained;
        symbol.is_discardable = self.is_discardable;
        symbol.comdat = self.comdat.as_deref().map(Into::into);
        symbol.section = self.section.clone();
        symbol.align = self.align.unwrap_or(1);
    }
}

impl From<Linkage> for Attributes {
    fn from(linkage: Linkage) -> Attributes {
        Attributes::new(linkage)
    }
}
