//! Reads what a module says of its source: its unit, types, scopes, variables and positions.

use super::body::{Body, Named};
use super::{Given, Parser, Pending, define_name, look_up};
use crate::ir::*;
use crate::text::lexer::{Kind, Lexer, Parsed, Token};
use crate::text::words::SOURCE_KINDS;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The names that the module has given to its files and source types.
#[derive(Default)]
pub struct SourceNames<'a> {
    pub files: FxHashMap<&'a str, File>,
    pub types: FxHashMap<&'a str, SourceType>,
}

impl SourceNames<'_> {
    /// Reads `file:line`.
    fn line(&self, lexer: &mut Lexer) -> Parsed<(File, u32)> {
        let file = named(lexer, &self.files, "file")?;
        lexer.expect(":")?;
        Ok((file, lexer.number("a line")?))
    }

    /// Reads `file:line:column`.
    fn place(&self, lexer: &mut Lexer) -> Parsed<Position> {
        let (file, line) = self.line(lexer)?;
        Ok(Position::new(file, line, if lexer.eat(":") { lexer.number("a column")? } else { 0 }))
    }

    /// Reads a place, and `in scope` if that follows.
    pub fn position(&self, lexer: &mut Lexer, body: &Body) -> Parsed<Position> {
        let place = self.place(lexer)?;
        let scope = lexer.eat("in").then(|| named(lexer, &body.scope_names, "scope"));
        Ok(place.within(scope.transpose()?))
    }

    /// Reads `"name": type at file:line`, of which only the name is needed.
    pub fn declaration(&self, lexer: &mut Lexer) -> Parsed<Declaration> {
        Ok(Declaration {
            name: lexer.string()?,
            ty: lexer.eat(":").then(|| named(lexer, &self.types, "source_type")).transpose()?,
            line: lexer.eat("at").then(|| self.line(lexer)).transpose()?,
        })
    }
}

/// Reads the name of something that was declared with the keyword `what`.
pub fn named<T: Copy>(lexer: &mut Lexer, names: &FxHashMap<&str, T>, what: &str) -> Parsed<T> {
    if lexer.token.kind != Kind::Word {
        return Err(lexer.expected(&format!("the name of a `{what}`")));
    }
    look_up(names, lexer.advance(), what)
}

impl<'a> Parser<'a> {
    /// Reads the rest of `unit "main.c" [directory "/src", language 12]`.
    pub(super) fn unit(&mut self) -> Parsed<SourceUnit> {
        let (name, mut given) = (self.lexer.string()?, Given::default());
        let mut unit =
            SourceUnit { name, directory: String::new(), language: SourceUnit::USUAL_LANGUAGE };
        self.lexer.attributes(|lexer| {
            given.once(lexer.token.text, lexer.token)?;
            if lexer.eat("directory") {
                unit.directory = lexer.string()?;
            } else if lexer.eat("language") {
                unit.language = lexer.number("a language's number")?;
            } else {
                return Err(lexer.expected("`directory` or `language`"));
            }
            Ok(())
        })?;
        Ok(unit)
    }

    /// Reads the rest of `source_type name = struct "pair" [size 8] ("x": int = 0, "y": int = 32)`.
    pub(super) fn source_type(&mut self) -> Parsed {
        let name = self.lexer.take(Kind::Word, "a name for the source type")?;
        self.lexer.expect("=")?;
        let kind = self.lexer.one_of(&SOURCE_KINDS)?;
        let is_named = self.lexer.token.kind == Kind::String;
        let spelling = if is_named { self.lexer.string()? } else { String::new() };
        let (mut data, mut given) = (SourceTypeData::new(kind, spelling, 0), Given::default());
        let (owner, pending) = (self.module.source_types.next_key(), &mut self.pending);
        let mut refer = |lexer: &mut Lexer<'a>, member| {
            let name = lexer.take(Kind::Word, "the name of a `source_type`")?;
            pending.push(Pending::SourceType { owner, member, name });
            Ok(())
        };
        self.lexer.attributes(|lexer| {
            given.once(lexer.token.text, lexer.token)?;
            if lexer.eat("size") {
                data.size = lexer.number("a size")?;
            } else if lexer.eat("length") {
                data.length = Some(lexer.number("a length")?);
            } else if lexer.eat("of") {
                refer(lexer, None)?;
            } else {
                return Err(lexer.expected("`size`, `length` or `of`"));
            }
            Ok(())
        })?;
        let (lexer, mut is_first) = (&mut self.lexer, true);
        let has_members = lexer.eat("(");
        while has_members && lexer.next_item(&mut is_first, ")")? {
            let mut member = SourceMember { name: lexer.string()?, ..SourceMember::default() };
            if lexer.eat(":") {
                refer(lexer, Some(data.members.len()))?;
            }
            if lexer.eat("=") {
                let is_negative = lexer.eat("-");
                let size = lexer.number::<u64>("an offset or a value")? as i64;
                member.value = if is_negative { size.wrapping_neg() } else { size };
            }
            if lexer.eat("bits") {
                member.bits = lexer.number("a width")?;
            }
            data.members.push(member);
        }
        define_name(&mut self.source.types, name, self.module.source_types.push(data))
    }

    /// Reads the rest of `scope name [in outer, inlined "callee", at file:3:9]`.
    pub(super) fn scope(&mut self, body: &mut Body<'a>) -> Parsed {
        let name = self.lexer.take(Kind::Word, "a name for the scope")?;
        let (mut scope, mut given) = (ScopeData::default(), Given::default());
        self.lexer.attributes(|lexer| {
            given.once(lexer.token.text, lexer.token)?;
            if lexer.eat("in") {
                scope.parent = Some(named(lexer, &body.scope_names, "scope")?);
            } else if lexer.eat("inlined") {
                scope.callee = Some(Arc::new(self.source.declaration(lexer)?));
            } else if lexer.eat("at") {
                scope.call = Some(self.source.place(lexer)?);
            } else {
                return Err(lexer.expected("`in`, `inlined` or `at`"));
            }
            Ok(())
        })?;
        define_name(&mut body.scope_names, name, body.scopes.push(scope))
    }

    /// Reads the rest of `variable name = "count": int at file:4 [in scope, home slot]`.
    pub(super) fn variable(&mut self, body: &mut Body<'a>) -> Parsed {
        let name = self.lexer.take(Kind::Word, "a name for the variable")?;
        self.lexer.expect("=")?;
        let (declaration, mut given) =
            (self.source.declaration(&mut self.lexer)?, Given::default());
        let mut variable = VariableData { declaration, ..VariableData::default() };
        self.lexer.attributes(|lexer| {
            given.once(lexer.token.text, lexer.token)?;
            if lexer.eat("in") {
                variable.scope = Some(named(lexer, &body.scope_names, "scope")?);
            } else if lexer.eat("parameter") {
                variable.parameter = Some(lexer.number("a parameter's number")?);
            } else if lexer.eat("indirect") {
                variable.is_indirect = true;
            } else if lexer.eat("home") {
                let token: Token = lexer.token;
                let Named::Slot(slot) = named(lexer, &body.value_names, "slot")? else {
                    return Err(token.error("a variable's home must be a slot"));
                };
                variable.home = Some(slot);
            } else {
                return Err(lexer.expected("`in`, `parameter`, `indirect` or `home`"));
            }
            Ok(())
        })?;
        define_name(&mut body.variable_names, name, body.variables.push(variable))
    }
}
