//! The syntax tree.

use super::Result;
use std::fmt::Display;

/// A place in the source.
#[derive(Clone, Copy)]
pub struct At {
    pub line: u32,
    pub column: u32,
}

impl At {
    pub fn fail<T>(self, message: impl Display) -> Result<T> {
        Err(format!("{}:{}: {message}", self.line, self.column).into())
    }
}

#[derive(Clone, Copy)]
pub struct Name<'s> {
    pub text: &'s str,
    pub at: At,
}

pub enum Item<'s> {
    Struct(Name<'s>, Vec<(Name<'s>, TypeName<'s>)>),
    Interface(Name<'s>, Vec<Header<'s>>),
    Constant(Name<'s>, Expr<'s>),
    /// A function of C.
    Extern(Header<'s>),
    Function(Header<'s>, Block<'s>),
}

pub struct Header<'s> {
    /// The struct whose method it is.
    pub owner: Option<Name<'s>>,
    pub name: Name<'s>,
    pub params: Vec<(Name<'s>, TypeName<'s>)>,
    pub is_variadic: bool,
    pub results: Vec<TypeName<'s>>,
}

pub enum TypeName<'s> {
    Named(Name<'s>),
    Pointer(Box<TypeName<'s>>),
    Slice(Box<TypeName<'s>>),
}

pub struct Block<'s> {
    pub statements: Vec<(At, Statement<'s>)>,
    /// Its closing brace.
    pub end: At,
}

pub enum Statement<'s> {
    Let(Vec<Name<'s>>, Option<TypeName<'s>>, Expr<'s>),
    /// With the operator before its `=`, which may be empty.
    Assign(Expr<'s>, &'s str, Expr<'s>),
    Evaluate(Expr<'s>),
    If(Expr<'s>, Block<'s>, Option<Block<'s>>),
    While(Expr<'s>, Block<'s>),
    For(Name<'s>, Expr<'s>, Expr<'s>, Block<'s>),
    Break,
    Continue,
    Return(Vec<Expr<'s>>),
}

pub struct Expr<'s> {
    pub at: At,
    pub form: Box<Form<'s>>,
}

pub enum Form<'s> {
    Int(u64),
    Float(f64),
    Text(String),
    Name(&'s str),
    Unary(&'s str, Expr<'s>),
    Binary(&'s str, Expr<'s>, Expr<'s>),
    Cast(Expr<'s>, TypeName<'s>),
    Call(Expr<'s>, Vec<Expr<'s>>),
    Field(Expr<'s>, &'s str),
    Index(Expr<'s>, Expr<'s>),
    /// `whole[start..end]`
    Part(Expr<'s>, Expr<'s>, Expr<'s>),
    /// `new value`
    New(Expr<'s>),
    /// `new [length]element`
    NewSlice(Expr<'s>, TypeName<'s>),
}

impl Expr<'_> {
    pub fn is_number(&self) -> bool {
        matches!(*self.form, Form::Int(_) | Form::Float(_))
    }
}
