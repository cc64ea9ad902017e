//! A module as a front end fills it: declarations first, then definitions, from any thread.
//!
//! The IR lies behind a lock, which a builder takes only for a moment. A body is verified as it is
//! finished. What that relies on is fixed when a symbol is declared, so it stays verified.

use crate::handles::{Owner, Refusal};
use crate::{Attributes, Data, Error, Function, FunctionBuilder, Global, Linkage, Signature};
use crate::{Symbol, TrapCode};
use planish_codegen::error;
use planish_ssa::verify::verify_symbols;
use planish_ssa::{self as ir, Definition, Initializer};
use std::collections::{BTreeMap, HashMap};
use std::panic::Location;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// The functions and globals of one object file.
///
/// What is declared and never defined is an import. Every method takes `&self`, so a string or an
/// import can be added in the middle of a body, and bodies can be built on several threads at once.
/// The output follows the order of the declarations, so it is reproducible if that order is.
///
/// ```
/// # use planish::{Linkage, Module, Signature, Type};
/// let module = Module::new();
/// let signature = Signature::new(&[], &[Type::I64]);
/// let one = module.declare_function("one", &signature, Linkage::External)?;
/// let two = module.declare_function("two", &signature, Linkage::External)?;
///
/// let define = |function, number: i64| {
///     let mut body = module.build(function)?;
///     let result = body.int(Type::I64, number);
///     body.ret(&[result]);
///     body.finish()
/// };
/// std::thread::scope(|scope| {
///     let other = scope.spawn(|| define(two, 2));
///     define(one, 1).and(other.join().unwrap())
/// })?;
/// # Ok::<(), planish::Error>(())
/// ```
#[derive(Debug)]
pub struct Module {
    pub(crate) owner: Owner,
    contents: RwLock<Contents>,
}

#[derive(Debug, Default)]
pub(crate) struct Contents {
    pub ir: ir::Module,
    /// What was said of each symbol that was declared here, and not read from a file.
    declared: HashMap<ir::Symbol, Declared>,
    strings: HashMap<Vec<u8>, ir::Symbol>,
    /// The bodies that were begun and not finished.
    unfinished: BTreeMap<ir::Symbol, &'static Location<'static>>,
}

#[derive(Debug, PartialEq)]
struct Declared {
    /// Only a function has one.
    signature: Option<ir::Signature>,
    attributes: Attributes,
}

impl Default for Module {
    fn default() -> Module {
        Module::new()
    }
}

impl Module {
    /// A module without symbols.
    pub fn new() -> Module {
        Module::around(ir::Module::new())
    }

    /// Declares a function. To declare it again in the same way gives the same handle, and so it does
    /// to declare one that the file which was read imports.
    #[track_caller]
    pub fn declare_function(
        &self,
        name: &str,
        signature: &Signature,
        attributes: impl Into<Attributes>,
    ) -> Result<Function, Error> {
        let attributes = attributes.into();
        self.edit(|contents| {
            let signature = Some(signature.open(self.owner, &mut contents.ir.types)?);
            let declared = Declared { signature, attributes };
            Ok(Function(self.owner, contents.declare(name, declared)?))
        })
    }

    /// Declares a global. To declare it again in the same way gives the same handle.
    #[track_caller]
    pub fn declare_global(
        &self,
        name: &str,
        attributes: impl Into<Attributes>,
    ) -> Result<Global, Error> {
        let declared = Declared { signature: None, attributes: attributes.into() };
        self.edit(|contents| Ok(Global(self.owner, contents.declare(name, declared)?)))
    }

    /// The function of this name that was declared, or that the file which was read defines.
    pub fn find_function(&self, name: &str) -> Option<Function> {
        let contents = self.read();
        let symbol = contents.ir.find(name)?;
        contents.signature(symbol).map(|_| Function(self.owner, symbol))
    }

    /// The global of this name that was declared, or that the file which was read defines.
    pub fn find_global(&self, name: &str) -> Option<Global> {
        let contents = self.read();
        let symbol = contents.ir.find(name)?;
        let is_declared = contents.declared.get(&symbol).is_some_and(|it| it.signature.is_none());
        (is_declared || contents.ir[symbol].data().is_some()).then_some(Global(self.owner, symbol))
    }

    /// Starts the body of a function.
    #[track_caller]
    pub fn build(&self, function: Function) -> Result<FunctionBuilder<'_>, Error> {
        let caller = Location::caller();
        self.edit(|contents| {
            let symbol = contents.undefined(function.open(self.owner)?)?;
            let Some(Declared { signature: Some(signature), attributes }) =
                contents.declared.get(&symbol)
            else {
                return Err("the function was not declared".into());
            };
            contents.unfinished.insert(symbol, caller);
            Ok(FunctionBuilder::new(self, symbol, signature.clone(), attributes.inlining, caller))
        })
    }

    /// Gives a global its contents.
    #[track_caller]
    pub fn define_global(&self, global: Global, data: Data) -> Result<(), Error> {
        /// No scalar needs more.
        const GREATEST_ALIGNMENT: u64 = 16;
        self.edit(|contents| {
            let symbol = contents.undefined(global.open(self.owner)?)?;
            let data = data.open(self.owner, symbol)?;
            if contents.declared.get(&symbol).is_some_and(|it| it.attributes.align.is_none()) {
                contents.ir[symbol].align = 1 << data.size.clamp(1, GREATEST_ALIGNMENT).ilog2();
            }
            contents.ir[symbol].definition = Definition::Data(data.into());
            Ok(())
        })
    }

    /// A private constant that holds these bytes and a NUL. Equal strings are stored once.
    pub fn string(&self, text: impl AsRef<[u8]>) -> Global {
        let text = text.as_ref().to_vec();
        let Contents { ir, strings, .. } = &mut *self.write();
        let mut number = strings.len();
        let symbol = strings.entry(text).or_insert_with_key(|text| {
            while ir.find(&format!(".string.{number}")).is_some() {
                number += 1;
            }
            let symbol = ir.declare(&format!(".string.{number}"));
            let data = ir::Data::new(text.len() as u64 + 1, text.clone(), false);
            ir[symbol].linkage = Linkage::Private;
            ir[symbol].definition = Definition::Data(data.into());
            symbol
        });
        Global(self.owner, *symbol)
    }

    /// Defines a function or a global as another name for `target`, which this module must define.
    #[track_caller]
    pub fn define_alias(
        &self,
        alias: impl Into<Symbol>,
        target: impl Into<Symbol>,
    ) -> Result<(), Error> {
        let (alias, target): (Symbol, Symbol) = (alias.into(), target.into());
        self.edit(|contents| {
            let (alias, target) =
                (contents.undefined(alias.open(self.owner)?)?, target.open(self.owner)?);
            if contents.signature(alias) != contents.signature(target) {
                return Err(
                    "an alias and its target must be globals, or functions with one signature"
                        .into(),
                );
            }
            contents.ir[alias].definition = Definition::Alias { target, offset: 0 };
            Ok(())
        })
    }

    /// Has a function without parameters or results run before `main`. Lower priorities run earlier; the usual one is 65535.
    #[track_caller]
    pub fn add_constructor(&self, function: Function, priority: u16) -> Result<(), Error> {
        self.edit(|contents| {
            let initializer = contents.initializer(function.open(self.owner)?, priority)?;
            contents.ir.constructors.push(initializer);
            Ok(())
        })
    }

    /// Has such a function run at exit. Lower priorities run later; the usual one is 65535.
    #[track_caller]
    pub fn add_destructor(&self, function: Function, priority: u16) -> Result<(), Error> {
        self.edit(|contents| {
            let initializer = contents.initializer(function.open(self.owner)?, priority)?;
            contents.ir.destructors.push(initializer);
            Ok(())
        })
    }

    /// Makes every check that fails with this code call `handler`, in place of a trap instruction.
    ///
    /// In C it is `void handler(unsigned code, const char *file, unsigned line, unsigned column)`, and
    /// `file` is null if the check has no position. It should exit, unwind or `longjmp`. If it returns,
    /// the program traps.
    #[track_caller]
    pub fn set_trap_handler(&self, code: TrapCode, handler: Function) -> Result<(), Error> {
        self.edit(|contents| {
            let handler = handler.open(self.owner)?;
            contents.signature(handler).map_or(Ok(()), ir::verify::check_handler_signature)?;
            contents.ir.trap_handlers.insert(code, handler);
            Ok(())
        })
    }

    /// A module that holds verified IR.
    pub(crate) fn around(ir: ir::Module) -> Module {
        let contents = RwLock::new(Contents { ir, ..Contents::default() });
        Module { owner: Owner::unique(), contents }
    }

    pub(crate) fn read(&self) -> RwLockReadGuard<'_, Contents> {
        self.contents.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn write(&self) -> RwLockWriteGuard<'_, Contents> {
        self.contents.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a change, and lays a refusal at the door of the front end's line.
    #[track_caller]
    pub(crate) fn edit<T>(
        &self,
        change: impl FnOnce(&mut Contents) -> Result<T, Refusal>,
    ) -> Result<T, Error> {
        let caller = Location::caller();
        change(&mut self.write()).map_err(|cause| error(format_args!("{caller}: {cause}")))
    }
}

impl Contents {
    fn declare(&mut self, name: &str, declared: Declared) -> Result<ir::Symbol, Refusal> {
        let (is_new, symbol) = (self.ir.find(name).is_none(), self.ir.declare(name));
        let data = &mut self.ir[symbol];
        match self.declared.get(&symbol) {
            Some(earlier) if *earlier == declared => {}
            None if is_new
                || matches!(data.definition, Definition::Import)
                    && declared.attributes.suit(data) =>
            {
                declared.attributes.apply(data);
                self.declared.insert(symbol, declared);
            }
            _ => {
                return Err(format!(
                    "@{} is declared already, in another way",
                    name.escape_debug()
                ));
            }
        }
        Ok(symbol)
    }

    fn initializer(&self, function: ir::Symbol, priority: u16) -> Result<Initializer, Refusal> {
        match self.signature(function) {
            Some(own) if own.params.is_empty() && own.result.ty == ir::Type::VOID => {
                Ok(Initializer { function, priority })
            }
            _ => Err("a constructor or destructor takes and returns nothing".into()),
        }
    }

    fn undefined(&self, symbol: ir::Symbol) -> Result<ir::Symbol, Refusal> {
        match self.ir[symbol].definition {
            Definition::Import => Ok(symbol),
            _ => Err(format!("@{} is defined twice", self.ir[symbol].name().escape_debug())),
        }
    }

    pub fn signature(&self, symbol: ir::Symbol) -> Option<&ir::Signature> {
        let declared = self.declared.get(&symbol).and_then(|declared| declared.signature.as_ref());
        declared.or(self.ir[symbol].function().map(|body| &body.signature))
    }

    /// Gives a function a body that is verified.
    pub fn define_function(
        &mut self,
        symbol: ir::Symbol,
        body: ir::Function,
    ) -> Result<(), Refusal> {
        self.undefined(symbol)?;
        self.unfinished.remove(&symbol);
        self.ir[symbol].definition = Definition::Function(body.into());
        Ok(())
    }

    /// The IR, if it is whole and valid.
    pub fn verified(&self) -> Result<&ir::Module, Error> {
        if let Some((&symbol, caller)) = self.unfinished.first_key_value() {
            let name = self.ir[symbol].name().escape_debug();
            return Err(error(format_args!("{caller}: the body of @{name} was never finished")));
        }
        verify_symbols(&self.ir).map(|()| &self.ir).map_err(error)
    }
}
