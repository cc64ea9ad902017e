//! A module: the symbols of one object file, with their definitions.

use super::*;
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One unit of compilation. A clone shares the definitions and the names, so it costs only the symbols.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Module {
    /// The target triple that the front end built it for, if it depends on one.
    pub triple: Option<String>,
    /// Its aggregate types.
    pub types: Types,
    /// The names of the source files that positions refer to.
    pub files: PrimaryMap<File, String>,
    /// What it was compiled from.
    pub unit: Option<SourceUnit>,
    /// The types of its source.
    pub source_types: PrimaryMap<SourceType, SourceTypeData>,
    /// The function that is called, with [`handler_signature`], before each kind of trap.
    pub trap_handlers: BTreeMap<TrapCode, Symbol>,
    /// The functions that run before `main`.
    pub constructors: Vec<Initializer>,
    /// The functions that run at exit.
    pub destructors: Vec<Initializer>,
    symbols: PrimaryMap<Symbol, SymbolData>,
    by_name: Arc<FxHashMap<Arc<str>, Symbol>>,
}

/// A function that runs before `main` or at exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Initializer {
    /// It takes no arguments.
    pub function: Symbol,
    /// Lower constructors run earlier, and lower destructors later. The usual one is 65535.
    pub priority: u16,
}

/// A name, what the linker is told about it, and what it stands for.
#[derive(Clone, Debug)]
pub struct SymbolData {
    name: Arc<str>,
    /// How it binds across object files.
    pub linkage: Linkage,
    /// Who sees it outside its executable or shared library.
    pub visibility: Visibility,
    /// If each thread has a copy of its own, how that copy is found.
    pub thread_local: Option<ThreadModel>,
    /// The front end's promise that it will be in the same executable or shared library.
    pub resolves_locally: bool,
    /// Whether its definition is written out even if nothing in the module refers to it.
    pub is_retained: bool,
    /// Whether its `weak` or `odr` definition may be left out if nothing in the module refers to it.
    pub is_discardable: bool,
    /// The group of definitions that it is one of. A linker keeps one object's group of each name.
    pub comdat: Option<Arc<str>>,
    /// What a call of it may do to its caller's memory, as far as the pass `effects` has found.
    pub touch: Touch,
    /// The section of its definition, if not the usual one.
    pub section: Option<String>,
    /// The least alignment of its definition, a power of two.
    pub align: u32,
    /// What it is in the source.
    pub origin: Option<Origin>,
    /// What it stands for.
    pub definition: Definition,
}

/// The most that some code does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    /// It neither reads nor writes.
    Nothing,
    /// It reads, or it may trap, which lets a handler read.
    Reads,
    /// Anything.
    Writes,
}

/// How a symbol binds across object files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Linkage {
    /// Defined once in the program.
    #[default]
    External,
    /// Seen only in this module.
    Internal,
    /// Internal, and left out of the object's symbol table where the format allows.
    Private,
    /// A definition that another may replace, or an import that is nil if nothing defines it.
    Weak,
    /// One of several equivalent definitions, of which the linker keeps any.
    Odr,
    /// Zeroed data that the linker merges with other definitions, as C's tentative ones.
    Common,
    /// A copy, for inlining, of a definition that is elsewhere. It is not written out.
    Elsewhere,
}

/// Who sees a symbol outside its executable or shared library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Visibility {
    /// Everyone, and the dynamic linker may bind it to another definition.
    #[default]
    Default,
    /// Everyone, but uses from within bind to this definition.
    Protected,
    /// No one.
    Hidden,
}

/// How a thread's copy of a symbol is found. Each model works in fewer places than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ThreadModel {
    /// Through the dynamic linker; works everywhere.
    GeneralDynamic,
    /// Through an offset in the GOT; for symbols that are loaded when the program starts.
    InitialExec,
    /// At a fixed offset; for an executable's own symbols.
    LocalExec,
}

/// What a symbol stands for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Definition {
    /// Something that another object file defines.
    Import,
    /// Nothing: the pass `prune` found it unused. The text form leaves it out.
    Removed,
    /// Code.
    Function(Arc<Function>),
    /// Bytes.
    Data(Arc<Data>),
    /// Another name for a place in a function or datum that this module defines.
    Alias {
        /// The function or datum; never another alias.
        target: Symbol,
        /// The distance from its start.
        offset: u64,
    },
    /// A place that this function's `dispatch` can go to. A label that no edge names is at the
    /// function's start.
    Label {
        /// The function that it lies in.
        function: Symbol,
    },
}

/// The contents of a datum.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Data {
    /// Its size in bytes.
    pub size: u64,
    /// Its first bytes. The rest are zero.
    pub bytes: Vec<u8>,
    /// Whether the program may write it.
    pub mutable: bool,
    /// The addresses in it, in order of offset and not overlapping.
    pub references: Vec<Reference>,
}

impl Data {
    /// A datum of `size` bytes that starts with `bytes`.
    pub fn new(size: u64, bytes: Vec<u8>, mutable: bool) -> Data {
        Data { size, bytes, mutable, references: Vec::new() }
    }
}

/// An address, or a difference of two, that the linker writes into a datum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// Where in the datum it goes.
    pub offset: u64,
    /// How many bytes it takes: 8, or 4 for a difference.
    pub size: u8,
    /// The symbol whose address is taken.
    pub target: Symbol,
    /// What is added to that address.
    pub addend: i64,
    /// The symbol whose address is subtracted: the datum itself, or, if `target` is a label,
    /// another label of the same function.
    pub minus: Option<Symbol>,
}

impl SymbolData {
    /// Its name in the object file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its body, if it is a function defined here.
    pub fn function(&self) -> Option<&Function> {
        match &self.definition {
            Definition::Function(function) => Some(function),
            _ => None,
        }
    }

    /// Its contents, if it is a datum defined here.
    pub fn data(&self) -> Option<&Data> {
        match &self.definition {
            Definition::Data(data) => Some(data),
            _ => None,
        }
    }

    /// Whether the object file will define it.
    pub fn is_defined(&self) -> bool {
        !matches!(self.definition, Definition::Import | Definition::Removed)
            && self.linkage != Linkage::Elsewhere
    }

    /// Whether no other object file can name it.
    pub fn is_internal(&self) -> bool {
        matches!(self.linkage, Linkage::Internal | Linkage::Private)
    }

    /// Whether the linker is sure to keep this very definition, so that it can be analysed. Another
    /// copy of an ODR function may have been optimised less.
    pub fn is_final(&self) -> bool {
        self.is_internal() || self.linkage == Linkage::External
    }

    /// Whether its address may be nil.
    pub fn may_be_nil(&self) -> bool {
        self.linkage == Linkage::Weak
    }

    /// Whether it is sure to be in the same executable or shared library as this module.
    pub fn is_local(&self) -> bool {
        let is_optional = self.linkage == Linkage::Weak && !self.is_defined();
        let is_bound = self.resolves_locally || self.visibility != Visibility::Default;
        self.is_internal() || is_bound && !is_optional
    }

    /// Whether the linker may put a definition that behaves differently in place of this one.
    pub fn is_replaceable(&self) -> bool {
        matches!(self.linkage, Linkage::Weak | Linkage::Common)
    }
}

impl Module {
    /// A module without symbols.
    pub fn new() -> Module {
        Module::default()
    }

    /// The symbol of this name. A new one is an external import until it is changed.
    pub fn declare(&mut self, name: &str) -> Symbol {
        if let Some(symbol) = self.find(name) {
            return symbol;
        }
        let name = Arc::<str>::from(name);
        let symbol = self.symbols.push(SymbolData {
            name: name.clone(),
            linkage: Linkage::default(),
            visibility: Visibility::default(),
            thread_local: None,
            resolves_locally: false,
            is_retained: false,
            is_discardable: false,
            comdat: None,
            touch: Touch::Writes,
            section: None,
            align: 1,
            origin: None,
            definition: Definition::Import,
        });
        Arc::make_mut(&mut self.by_name).insert(name, symbol);
        symbol
    }

    /// The symbol of this name, if it was declared.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.by_name.get(name).copied()
    }

    /// All symbols, in the order of their declaration.
    pub fn symbols(&self) -> &PrimaryMap<Symbol, SymbolData> {
        &self.symbols
    }

    /// The function or datum that an alias or a label lies in, or else the symbol itself.
    pub fn holder(&self, symbol: Symbol) -> Symbol {
        match self[symbol].definition {
            Definition::Alias { target: holder, .. } | Definition::Label { function: holder } => {
                holder
            }
            _ => symbol,
        }
    }

    /// Where a source file was when the module was made.
    pub fn path_of(&self, file: File) -> PathBuf {
        Path::new(self.unit.as_ref().map_or("", |unit| &unit.directory)).join(&self.files[file])
    }

    /// The functions that have a body, in the order of their declaration.
    pub fn functions(&self) -> impl Iterator<Item = (Symbol, &Function)> {
        self.symbols.iter().filter_map(|(symbol, data)| Some((symbol, data.function()?)))
    }
}

impl Index<Symbol> for Module {
    type Output = SymbolData;
    #[inline]
    fn index(&self, symbol: Symbol) -> &SymbolData {
        &self.symbols[symbol]
    }
}

impl IndexMut<Symbol> for Module {
    fn index_mut(&mut self, symbol: Symbol) -> &mut SymbolData {
        &mut self.symbols[symbol]
    }
}
