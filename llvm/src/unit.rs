//! What is known of the whole module, and the way from LLVM's global names to its symbols.

use crate::Result;
use crate::attributes::{Attributes, Traits};
use crate::cursor::{Cursor, unsupported};
use crate::literal::unescape;
use crate::metadata::Metadata;
use crate::names::{Name, NameTable};
use crate::source::Source;
use crate::target::Dialect;
use crate::types::{Ty, TypeTable};
use cranelift_entity::SecondaryMap;
use planish_ssa::verify::verify_symbols;
use planish_ssa::{Definition, File, Lines, Linkage, Module, Signature, SourceError, Symbol, Type};
use rustc_hash::FxHashMap;

/// The state that outlives a function's body.
pub struct Unit<'a> {
    /// The start of the source.
    pub text: Cursor<'a>,
    pub module: Module,
    pub dialect: Dialect,
    /// Whether any function is compiled for AVX, whose registers take wider vectors across calls.
    pub uses_avx: bool,
    pub types: TypeTable<'a>,
    pub metadata: Metadata<'a>,
    pub source: Source,
    /// The text as a file of the module, if positions are to point into it.
    pub own_source: Option<(File, Lines<'a>)>,
    pub attribute_groups: NameTable<'a, Traits>,
    pub globals: SecondaryMap<Symbol, Global<'a>>,
    /// The bytes in all the data so far.
    pub data_size: u64,
    by_name: FxHashMap<Name<'a>, Symbol>,
    labels: FxHashMap<(Symbol, Name<'a>), Symbol>,
}

/// What the reader knows of a symbol, beyond what the module holds.
#[derive(Clone, Default)]
pub struct Global<'a> {
    /// Where it is declared, or until then where it was first used.
    pub offset: usize,
    pub is_declared: bool,
    pub is_defined: bool,
    /// Whether it is used other than by being called.
    pub is_address_taken: bool,
    /// Whether it is a function that passes vectors or by-value copies in a way of our own.
    pub has_own_convention: bool,
    /// Whether it is a constructor or destructor whose entry does not go with any comdat.
    pub is_always_listed: bool,
    /// If it is in a DLL, the cell in which the loader puts its address.
    pub import_cell: Option<Symbol>,
    pub traits: Traits,
    /// Where its `!dbg` names a node.
    pub description: Option<usize>,
    pub prototype: Option<Box<Prototype<'a>>>,
    /// The signature of the latest call to it, which the next can usually share.
    pub latest_call: Option<Signature>,
    /// Its blocks whose address is taken, each with the place that first took it.
    pub labels: Vec<(Name<'a>, usize)>,
}

/// The parameters and the result of a function, as it is declared.
#[derive(Clone)]
pub struct Prototype<'a> {
    pub result: Parameter<'a>,
    pub params: Vec<Parameter<'a>>,
    pub is_variadic: bool,
}

/// A parameter or a result.
#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub ty: Ty,
    pub attributes: Attributes,
    pub name: Option<Name<'a>>,
}

/// The rest of a name that starts with `llvm.`. LLVM keeps those for itself: they are no symbols.
#[inline]
pub fn reserved(name: Name<'_>) -> Option<&str> {
    match name {
        Name::Text(text) => text.strip_prefix("llvm."),
        Name::Number(_) => None,
    }
}

impl<'a> Unit<'a> {
    pub fn new(source: &'a str) -> Result<Self> {
        if u32::try_from(source.len()).is_err() {
            return Err(unsupported(0, "a file of 4 GiB or more"));
        }
        Ok(Unit {
            text: Cursor::new(source),
            module: Module::new(),
            dialect: Dialect::default(),
            uses_avx: false,
            types: TypeTable::new(),
            metadata: Metadata::new(source),
            source: Source::default(),
            own_source: None,
            attribute_groups: NameTable::for_text(source.len()),
            globals: SecondaryMap::new(),
            data_size: 0,
            by_name: FxHashMap::default(),
            labels: FxHashMap::default(),
        })
    }

    /// The IR type that holds a value of `ty`.
    #[inline]
    pub fn lower(&mut self, ty: Ty, at: usize) -> Result<Type> {
        self.types.lower(ty, &mut self.module.types, at)
    }

    /// The symbol that `@name` stands for, declared or not.
    #[inline]
    pub fn symbol(&mut self, name: Name<'a>, at: usize) -> Result<Symbol> {
        self.by_name.get(&name).copied().map_or_else(|| self.new_symbol(name, at), Ok)
    }

    fn new_symbol(&mut self, name: Name<'a>, at: usize) -> Result<Symbol> {
        if reserved(name).is_some() {
            return Err(SourceError::new(at, format!("@{name} has no address")));
        }
        let spelling = match name {
            Name::Number(number) => format!(".unnamed.{number}").into(),
            Name::Text(text) => unescape(text, at)?,
        };
        let symbol = self.module.declare(self.dialect.symbol_name(&spelling));
        if !self.globals[symbol].is_declared {
            self.globals[symbol].offset = at;
        }
        self.by_name.insert(name, symbol);
        Ok(symbol)
    }

    /// Takes an `@name` that is used for its address.
    pub fn parse_address(&mut self, text: &mut Cursor<'a>) -> Result<Symbol> {
        let (start, name) = (text.offset(), text.name(b'@')?);
        let symbol = self.symbol(name, start)?;
        self.globals[symbol].is_address_taken = true;
        Ok(symbol)
    }

    /// A function of the C library that stands in for an instruction or an intrinsic at `at`.
    pub fn library_function(&mut self, name: &str, at: usize) -> Symbol {
        let is_new = self.module.find(name).is_none();
        let symbol = self.module.declare(name);
        if is_new {
            self.globals[symbol] = Global { offset: at, is_declared: true, ..Global::default() };
        }
        symbol
    }

    /// Takes the `(@function, %block)` of a `blockaddress`.
    pub fn parse_block_address(&mut self, text: &mut Cursor<'a>) -> Result<Symbol> {
        text.expect(b'(')?;
        let (start, name) = (text.offset(), text.name(b'@')?);
        let function = self.symbol(name, start)?;
        text.expect(b',')?;
        let (start, block) = (text.offset(), text.name(b'%')?);
        text.expect(b')')?;
        Ok(self.label(function, block, start))
    }

    /// The symbol for the address of a block.
    pub fn label(&mut self, function: Symbol, block: Name<'a>, at: usize) -> Symbol {
        if let Some(&label) = self.labels.get(&(function, block)) {
            return label;
        }
        let names = (self.module.symbols().len()..).map(|number| format!(".label.{number}"));
        let name = names.into_iter().find(|name| self.module.find(name).is_none());
        let label = self.module.declare(&name.unwrap_or_default());
        self.module[label].linkage = Linkage::Private;
        self.module[label].definition = Definition::Label { function };
        self.globals[label] = Global { offset: at, is_declared: true, ..Global::default() };
        self.globals[function].labels.push((block, at));
        self.labels.insert((function, block), label);
        label
    }

    /// The module, once every body is in it.
    pub fn finish(self) -> Result<Module> {
        for (symbol, data) in self.module.symbols() {
            let (global, name) = (&self.globals[symbol], data.name().escape_debug());
            if !global.is_declared {
                return Err(SourceError::new(global.offset, format!("@{name} is not declared")));
            }
            if global.has_own_convention && global.is_address_taken {
                let construct = format_args!(
                    "taking the address of @{name}, whose signature C has no match for,"
                );
                return Err(unsupported(global.offset, construct));
            }
        }
        verify_symbols(&self.module).map_err(|error| {
            let offset = error.symbol.map_or(0, |symbol| self.globals[symbol].offset);
            SourceError::new(offset, error.cause)
        })?;
        Ok(self.module)
    }
}
