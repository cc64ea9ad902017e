//! Reads the text form, in two rounds so that a name may be used before it is defined.
//!
//! The first round checks the syntax and declares the symbols. The second resolves names, infers
//! types, builds the definitions and verifies them.

mod body;
mod build;
mod data;
mod landing;
mod source;
mod terms;

use super::VERSION;
use super::lexer::{Kind, Lexer, Parsed, Token};
use super::words::{INLININGS, LINKAGES, THREAD_MODELS, USUAL_PRIORITY, VISIBILITIES};
use crate::ir::*;
use crate::verify::{Verifier, verify_symbols};
use crate::{Lines, SourceError};
use body::Body;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use data::Contents;
use rustc_hash::FxHashMap;
use source::SourceNames;
use std::sync::Arc;

/// The words that a declaration starts with.
const DECLARATIONS: [&str; 14] = [
    "function",
    "data",
    "import",
    "alias",
    "label",
    "constructor",
    "destructor",
    "type",
    "handler",
    "file",
    "unit",
    "source_type",
    "triple",
    "version",
];

/// Reads and verifies a module in the text form.
pub fn parse(source: &str) -> Result<Module, SourceError> {
    first_round(source)?.define()
}

/// As [`parse`], for a text that is its own source: each instruction's position is its place there.
pub fn parse_as_source(name: &str, source: &str) -> Result<Module, SourceError> {
    let (mut parser, lines) = (first_round(source)?, Lines::new(source));
    let file = parser.module.files.push(name.into());
    for statement in parser.bodies.iter_mut().flat_map(|(_, body)| &mut body.statements) {
        statement.position = Some(lines.position(file, statement.token.offset));
    }
    parser.define()
}

fn first_round(source: &str) -> Parsed<Parser<'_>> {
    let mut parser = Parser {
        lexer: Lexer::new(source),
        module: Module::new(),
        types: FxHashMap::default(),
        source: SourceNames::default(),
        declared_at: PrimaryMap::new(),
        prototypes: SecondaryMap::new(),
        pending: Vec::new(),
        data_size: 0,
        bodies: Vec::new(),
    };
    parser.version()?;
    while parser.lexer.token.kind != Kind::End {
        parser.declaration()?;
        parser.lexer.end_line()?;
    }
    Ok(parser)
}

/// Whether the first token of a text could start the text form. That of LLVM IR never could.
pub fn is_text_form(source: &str) -> bool {
    let mut lexer = Lexer::new(source);
    lexer.skip_blank_lines();
    lexer.token.kind == Kind::End || DECLARATIONS.contains(&lexer.token.text)
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    module: Module,
    types: FxHashMap<&'a str, Type>,
    source: SourceNames<'a>,
    declared_at: PrimaryMap<Symbol, usize>,
    /// The signatures that direct calls need not repeat.
    prototypes: SecondaryMap<Symbol, Option<Signature>>,
    pending: Vec<Pending<'a>>,
    /// The bytes in all the data so far.
    data_size: u64,
    bodies: Vec<(Symbol, Body<'a>)>,
}

/// A declaration that names symbols or source types, and so waits for the second round.
enum Pending<'a> {
    Data(Symbol, Contents<'a>),
    Alias {
        symbol: Symbol,
        target: Token<'a>,
        offset: u64,
    },
    Label {
        symbol: Symbol,
        function: Token<'a>,
    },
    Initializer {
        is_constructor: bool,
        function: Token<'a>,
        priority: u16,
    },
    Handler {
        code: TrapCode,
        function: Token<'a>,
    },
    Within {
        symbol: Symbol,
        function: Token<'a>,
    },
    /// The base of a source type, or the type of one of its members.
    SourceType {
        owner: SourceType,
        member: Option<usize>,
        name: Token<'a>,
    },
}

impl<'a> Parser<'a> {
    fn version(&mut self) -> Parsed {
        self.lexer.skip_blank_lines();
        if !self.lexer.eat("version") {
            return Ok(());
        }
        let token = self.lexer.token;
        match self.lexer.number::<u32>("a version")? {
            0 => Err(token.error("versions start at 1")),
            1..=VERSION => self.lexer.end_line(),
            newer => Err(token.error(format!(
                "this file is in version {newer} of the text form, and this release of Planish \
                 reads up to version {VERSION}: use a newer release"
            ))),
        }
    }

    fn declaration(&mut self) -> Parsed {
        if !DECLARATIONS.contains(&self.lexer.token.text) {
            return Err(self
                .lexer
                .expected("a declaration such as `function`, `data` or `import`"));
        }
        let keyword = self.lexer.advance();
        match keyword.text {
            "version" => return Err(keyword.error("the version must come first")),
            "unit" if self.module.unit.is_some() => {
                return Err(keyword.error("the unit is given twice"));
            }
            "unit" => self.module.unit = Some(self.unit()?),
            "source_type" => self.source_type()?,
            "handler" => {
                let code = self.trap_code()?;
                self.lexer.expect("=")?;
                self.pending.push(Pending::Handler { code, function: self.lexer.symbol()? });
            }
            "triple" if self.module.triple.is_some() => {
                return Err(keyword.error("the triple is given twice"));
            }
            "triple" => self.module.triple = Some(self.lexer.string()?),
            "type" => {
                let name = self.lexer.take(Kind::Word, "a name for the type")?;
                self.lexer.expect("=")?;
                let ty = self.ty()?;
                if Type::from_name(name.text).is_some() || name.text == "union" {
                    return Err(defined_twice(name));
                }
                define_name(&mut self.types, name, ty)?;
            }
            "file" => {
                let name = self.lexer.take(Kind::Word, "a name for the file")?;
                self.lexer.expect("=")?;
                let file = self.module.files.push(self.lexer.string()?);
                define_name(&mut self.source.files, name, file)?;
            }
            "constructor" | "destructor" => {
                let (function, mut priority) = (self.lexer.symbol()?, USUAL_PRIORITY);
                self.lexer.attributes(|lexer| {
                    lexer.expect("priority")?;
                    lexer.number("a priority").map(|number| priority = number)
                })?;
                let is_constructor = keyword.text == "constructor";
                self.pending.push(Pending::Initializer { is_constructor, function, priority });
            }
            keyword => self.symbol_declaration(keyword)?,
        }
        Ok(())
    }

    fn symbol_declaration(&mut self, keyword: &str) -> Parsed {
        let token = self.lexer.symbol()?;
        let symbol = self.module.declare(&token.name()?);
        if self.declared_at.is_valid(symbol) {
            return Err(defined_twice(token));
        }
        self.declared_at.push(token.offset);
        let mut params = Vec::new();
        if keyword == "function" || keyword == "import" && self.lexer.at("(") {
            let names = (keyword == "function").then_some(&mut params);
            self.prototypes[symbol] = Some(self.signature(names, false)?);
        }
        let (inlining, mutable) = self.symbol_attributes(symbol, keyword)?;
        match (keyword, self.prototypes[symbol].clone()) {
            ("function", Some(signature)) => {
                let body = self.body(token, signature, params, inlining)?;
                self.bodies.push((symbol, body));
            }
            ("data", _) => {
                let contents = self.contents(mutable)?;
                self.pending.push(Pending::Data(symbol, contents));
            }
            ("alias", _) => {
                self.lexer.expect("=")?;
                let target = self.lexer.symbol()?;
                let offset = if self.lexer.eat("+") { self.lexer.number("an offset")? } else { 0 };
                self.pending.push(Pending::Alias { symbol, target, offset });
            }
            ("label", _) => {
                self.lexer.expect("in")?;
                self.pending.push(Pending::Label { symbol, function: self.lexer.symbol()? });
            }
            _ => {}
        }
        Ok(())
    }

    /// Reads a symbol's attributes, and gives those that belong to its definition.
    fn symbol_attributes(&mut self, symbol: Symbol, keyword: &str) -> Parsed<(Inlining, bool)> {
        let own = &mut self.module[symbol];
        let (mut inlining, mut mutable) = (Inlining::default(), false);
        let mut given = Given::default();
        self.lexer.attributes(|lexer| {
            let token = lexer.token;
            if let Some(linkage) = lexer.eat_one_of(&LINKAGES) {
                own.linkage = linkage;
                return given.once("linkage", token);
            } else if let Some(visibility) = lexer.eat_one_of(&VISIBILITIES) {
                own.visibility = visibility;
                return given.once("visibility", token);
            } else if lexer.eat("thread_local") {
                own.thread_local = Some(lexer.one_of(&THREAD_MODELS)?);
            } else if lexer.eat("local") {
                own.resolves_locally = true;
            } else if lexer.eat("retained") {
                own.is_retained = true;
            } else if lexer.eat("discardable") {
                own.is_discardable = true;
            } else if lexer.eat("comdat") {
                own.comdat = Some(lexer.string()?.into());
            } else if lexer.eat("section") {
                own.section = Some(lexer.string()?);
            } else if lexer.eat("align") {
                own.align = lexer.number("an alignment")?;
            } else if lexer.eat("source") {
                let declaration = Arc::new(self.source.declaration(lexer)?);
                own.origin = Some(Origin { declaration, within: None });
                if lexer.eat("in") {
                    self.pending.push(Pending::Within { symbol, function: lexer.symbol()? });
                }
            } else if keyword == "data" && lexer.eat("mutable") {
                mutable = true;
            } else if keyword == "function" && lexer.eat("inline") {
                inlining = lexer.one_of(&INLININGS)?;
            } else {
                return Err(lexer.expected(&format!("an attribute of `{keyword}`")));
            }
            given.once(token.text, token)
        })?;
        Ok((inlining, mutable))
    }

    /// The second round.
    fn define(mut self) -> Parsed<Module> {
        for pending in std::mem::take(&mut self.pending) {
            self.settle(pending)?;
        }
        let mut verifier = Verifier::default();
        for (symbol, body) in self.bodies {
            let function = body.build(&self.module, &self.prototypes, symbol, &mut verifier)?;
            self.module[symbol].definition = Definition::Function(function.into());
        }
        verify_symbols(&self.module).map_err(|error| {
            let offset = error.symbol.map_or(0, |symbol| self.declared_at[symbol]);
            SourceError::new(offset, error.to_string())
        })?;
        Ok(self.module)
    }

    fn settle(&mut self, pending: Pending) -> Parsed {
        let module = &mut self.module;
        match pending {
            Pending::Data(symbol, contents) => {
                module[symbol].definition = Definition::Data(contents.resolve(module)?.into());
            }
            Pending::Alias { symbol, target, offset } => {
                let target = resolve(module, target)?;
                module[symbol].definition = Definition::Alias { target, offset };
            }
            Pending::Label { symbol, function } => {
                module[symbol].definition =
                    Definition::Label { function: resolve(module, function)? };
            }
            Pending::Initializer { is_constructor, function, priority } => {
                let function = resolve(module, function)?;
                let Module { constructors, destructors, .. } = module;
                let list = if is_constructor { constructors } else { destructors };
                list.push(Initializer { function, priority });
            }
            Pending::Handler { code, function } => {
                let handler = resolve(module, function)?;
                if module.trap_handlers.insert(code, handler).is_some() {
                    return Err(function.error(format!("the trap `{code}` has a handler already")));
                }
            }
            Pending::Within { symbol, function } => {
                let within = Some(resolve(module, function)?);
                module[symbol].origin.iter_mut().for_each(|origin| origin.within = within);
            }
            Pending::SourceType { owner, member, name } => {
                let ty = Some(look_up(&self.source.types, name, "source_type")?);
                match member {
                    Some(index) => module.source_types[owner].members[index].ty = ty,
                    None => module.source_types[owner].base = ty,
                }
            }
        }
        Ok(())
    }
}

/// The attributes of one list so far, so that none silently overrides another.
#[derive(Default)]
struct Given<'a>(smallvec::SmallVec<[&'a str; 4]>);

impl<'a> Given<'a> {
    fn once(&mut self, what: &'a str, token: Token) -> Parsed {
        if self.0.contains(&what) {
            return Err(token.error(format!("`{what}` is given twice")));
        }
        self.0.push(what);
        Ok(())
    }
}

fn resolve(module: &Module, symbol: Token) -> Parsed<Symbol> {
    module.find(&symbol.name()?).ok_or_else(|| {
        symbol.error(format!("{0} is not declared: define it, or add `import {0}`", symbol.text))
    })
}

fn define_name<'a, T>(names: &mut FxHashMap<&'a str, T>, name: Token<'a>, meaning: T) -> Parsed {
    names.insert(name.text, meaning).map_or(Ok(()), |_| Err(defined_twice(name)))
}

fn look_up<T: Copy>(names: &FxHashMap<&str, T>, name: Token, what: &str) -> Parsed<T> {
    let unknown = || name.error(format!("there is no {what} named `{}`", name.text));
    names.get(name.text).copied().ok_or_else(unknown)
}

fn defined_twice(name: Token) -> SourceError {
    name.error(format!("`{}` is already defined", name.text))
}
