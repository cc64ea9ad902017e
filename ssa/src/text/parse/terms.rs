//! Reads the terms that declarations and instructions share: types, signatures and operands.

use super::Parser;
use crate::ir::*;
use crate::text::lexer::{Kind, Parsed, Token};
use crate::text::literal::Number;
use crate::text::words::PASSINGS;

/// A named parameter of a function or a block.
pub struct NamedParam<'a> {
    pub name: Token<'a>,
    pub ty: Type,
    pub marks: Marks,
}

/// An operand as it was written.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub token: Token<'a>,
    pub kind: TermKind<'a>,
}

#[derive(Clone, Copy)]
pub enum TermKind<'a> {
    /// A value or a slot.
    Name,
    Symbol,
    /// With its type, if that was written.
    Number(Number<'a>, Option<Type>),
}

/// The words that are constants, and so cannot name a value.
pub const CONSTANT_WORDS: [&str; 5] = ["nil", "true", "false", "inf", "nan"];

impl<'a> Parser<'a> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        self.nested_type(0)
    }

    fn nested_type(&mut self, depth: u32) -> Parsed<Type> {
        let start = self.lexer.token;
        let shape = if depth > Types::MAX_DEPTH {
            return Err(start.error(TypeError::TooLarge.to_string()));
        } else if self.lexer.eat("{") {
            Aggregate::Struct(self.members(depth)?)
        } else if self.lexer.eat("union") {
            return self.union(start, depth);
        } else if self.lexer.eat("[") {
            let count = self.lexer.number("a count")?;
            self.lexer.expect("x")?;
            let member = self.nested_type(depth + 1)?;
            self.lexer.expect("]")?;
            Aggregate::Array(member, count)
        } else {
            let name = self.lexer.take(Kind::Word, "a type")?;
            return self.named_type(name);
        };
        self.module.types.intern(shape).map_err(|error| start.error(error.to_string()))
    }

    /// Reads what follows the word `union`, which is `start`.
    pub(super) fn union(&mut self, start: Token, depth: u32) -> Parsed<Type> {
        self.lexer.expect("{")?;
        let shape = Aggregate::Union(self.members(depth)?);
        self.module.types.intern(shape).map_err(|error| start.error(error.to_string()))
    }

    fn members(&mut self, depth: u32) -> Parsed<Vec<Type>> {
        let (mut members, mut is_first) = (Vec::new(), true);
        while self.lexer.next_item(&mut is_first, "}")? {
            members.push(self.nested_type(depth + 1)?);
        }
        Ok(members)
    }

    pub(super) fn named_type(&self, name: Token) -> Parsed<Type> {
        Type::from_name(name.text).map_or_else(|| super::look_up(&self.types, name, "type"), Ok)
    }

    /// Reads `(ptr, ...) -> i32`, with names if there is somewhere to put them.
    pub(super) fn signature(
        &mut self,
        mut names: Option<&mut Vec<NamedParam<'a>>>,
        lists_unnamed: bool,
    ) -> Parsed<Signature> {
        let (mut params, mut variadic_after, mut is_first) = (Vec::new(), None, true);
        self.lexer.expect("(")?;
        while self.lexer.next_item(&mut is_first, ")")? {
            if variadic_after.is_none() && self.lexer.eat("...") {
                variadic_after = Some(params.len() as u32);
            } else if variadic_after.is_some() && !lists_unnamed {
                return Err(self.lexer.expected("`)` after `...`"));
            } else if let Some(names) = &mut names {
                let name = self.param_name()?;
                let param = self.param()?;
                names.push(NamedParam { name, ty: param.ty, marks: self.param_marks() });
                params.push(param);
            } else {
                params.push(self.param()?);
            }
        }
        let result = if self.lexer.eat("->") { self.param()? } else { Type::VOID.into() };
        let convention = if self.lexer.eat("fast") { Convention::Fast } else { Convention::C };
        let returns_twice = self.lexer.eat("returns_twice");
        Ok(Signature {
            variadic_after,
            returns_twice,
            convention,
            ..Signature::new(params, result)
        })
    }

    pub(super) fn param_name(&mut self) -> Parsed<Token<'a>> {
        let name = self.lexer.take(Kind::Word, "a parameter such as `x: i32`")?;
        self.lexer.expect(":").map(|()| name)
    }

    pub(super) fn param_marks(&mut self) -> Marks {
        if self.lexer.eat("nonnil") { Marks::NON_NIL } else { Marks::NONE }
    }

    fn param(&mut self) -> Parsed<Param> {
        let ty = self.ty()?;
        if !self.lexer.eat("byvalue") {
            return Ok(Param::new(
                ty,
                self.lexer.eat_one_of(&PASSINGS).unwrap_or(Passing::Natural),
            ));
        }
        self.lexer.expect("(")?;
        let size = self.lexer.number("a size")?;
        self.lexer.expect(",")?;
        let align = self.lexer.number("an alignment")?;
        self.lexer.expect(")")?;
        Ok(Param::new(ty, Passing::ByValue { size, align }))
    }

    pub(super) fn trap_code(&mut self) -> Parsed<TrapCode> {
        match TrapCode::from_name(self.lexer.token.text) {
            Some(code) => Ok((code, self.lexer.advance()).0),
            None => self.lexer.number("a trap code such as `abort` or 256").map(TrapCode),
        }
    }

    pub(super) fn term(&mut self) -> Parsed<Term<'a>> {
        let token = self.lexer.token;
        let fixed = |text, ty| {
            TermKind::Number(Number { is_negative: false, text, payload: None }, Some(ty))
        };
        let kind = match (token.kind, token.text) {
            (Kind::Number, _) | (_, "-" | "inf" | "nan") => {
                return Ok(Term { token, kind: self.number_term()? });
            }
            (_, "nil") => fixed("0", Type::PTR),
            (_, "false") => fixed("0", Type::BOOL),
            (_, "true") => fixed("1", Type::BOOL),
            (Kind::Word, _) => TermKind::Name,
            (Kind::Symbol, _) => TermKind::Symbol,
            _ => return Err(self.lexer.expected("a value or a constant")),
        };
        Ok(Term { token: self.lexer.advance(), kind })
    }

    fn number_term(&mut self) -> Parsed<TermKind<'a>> {
        let is_negative = self.lexer.eat("-");
        let is_word = self.lexer.at("inf") || self.lexer.at("nan");
        let text =
            self.lexer.take(if is_word { Kind::Word } else { Kind::Number }, "a number")?.text;
        let mut payload = None;
        if text == "nan" && self.lexer.eat("(") {
            payload = Some(self.lexer.number("the bits of a NaN's fraction")?);
            self.lexer.expect(")")?;
        }
        let ty = if self.lexer.eat(":") { Some(self.ty()?) } else { None };
        Ok(TermKind::Number(Number { is_negative, text, payload }, ty))
    }
}

/// The type and bits of a number that starts at `token`, if its type is known and holds it.
pub fn typed_bits(
    types: &Types,
    token: Token,
    number: Number,
    ty: Option<Type>,
) -> Parsed<(Type, u128)> {
    let (sign, text) = (if number.is_negative { "-" } else { "" }, number.text);
    let Some(ty) = ty else {
        let example = if number.bits(Type::I128).is_some() { "i32" } else { "f64" };
        let message = format!("this number needs a type, as in `{sign}{text}:{example}`");
        return Err(token.error(message));
    };
    let unfit = || token.error(format!("`{sign}{text}` is not a valid {}", types.describe(ty)));
    Ok((ty, number.bits(ty.lane()).ok_or_else(unfit)?))
}
