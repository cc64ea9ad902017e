//! Reads the contents of a datum: strings, numbers, runs of zeros, addresses and differences.

use super::terms::{TermKind, typed_bits};
use super::{Parser, resolve};
use crate::ir::{Data, Module, Reference, Type};
use crate::text::lexer::{Kind, Parsed, Token};
use crate::verify::MAX_DATA_SIZE;

/// A datum whose references are still names. Its zeros take no memory until the module is known to
/// be within its limit.
pub struct Contents<'a> {
    data: Data,
    /// The bytes that were written out, in runs, each with its offset.
    runs: Vec<(u64, Vec<u8>)>,
    references: Vec<NamedReference<'a>>,
}

struct NamedReference<'a> {
    offset: u64,
    size: u8,
    target: Token<'a>,
    minus: Option<Token<'a>>,
    addend: i64,
}

impl Contents<'_> {
    pub fn resolve(mut self, module: &Module) -> Parsed<Data> {
        for (offset, bytes) in self.runs {
            self.data.bytes.resize(offset as usize, 0);
            self.data.bytes.extend(bytes);
        }
        for NamedReference { offset, size, target, minus, addend } in self.references {
            let target = resolve(module, target)?;
            let minus = minus.map(|minus| resolve(module, minus)).transpose()?;
            self.data.references.push(Reference { offset, size, target, addend, minus });
        }
        Ok(self.data)
    }

    /// Appends bytes, and gives their number.
    fn append(&mut self, bytes: &[u8]) -> u64 {
        match self.runs.last_mut() {
            _ if bytes.iter().all(|&byte| byte == 0) => {}
            Some((offset, run)) if *offset + run.len() as u64 == self.data.size => {
                run.extend(bytes)
            }
            _ => self.runs.push((self.data.size, bytes.into())),
        }
        bytes.len() as u64
    }
}

impl<'a> Parser<'a> {
    pub(super) fn contents(&mut self, mutable: bool) -> Parsed<Contents<'a>> {
        let data = Data::new(0, Vec::new(), mutable);
        let mut contents = Contents { data, runs: Vec::new(), references: Vec::new() };
        self.lexer.expect("=")?;
        loop {
            let start = self.lexer.token;
            let size = self.item(&mut contents)?;
            contents.data.size = contents.data.size.saturating_add(size);
            self.data_size = self.data_size.saturating_add(size);
            if self.data_size > MAX_DATA_SIZE {
                let message = format!("a module holds at most {MAX_DATA_SIZE} bytes of data");
                return Err(start.error(message));
            }
            if !self.lexer.eat(",") {
                return Ok(contents);
            }
        }
    }

    /// Reads one item into `contents`, and gives its size.
    fn item(&mut self, contents: &mut Contents<'a>) -> Parsed<u64> {
        if self.lexer.token.kind == Kind::String {
            return Ok(contents.append(&self.lexer.advance().bytes()?));
        }
        if self.lexer.eat("zeros") {
            return self.lexer.number("a number of bytes");
        }
        let start = self.lexer.clone();
        let term = self.term()?;
        match term.kind {
            TermKind::Name => Err(start.expected("a string, a number, a symbol or `zeros`")),
            TermKind::Number(number, ty) => {
                let (ty, bits) = typed_bits(&self.module.types, term.token, number, ty)?;
                Ok(contents.append(&bits.to_le_bytes()[..ty.bytes() as usize]))
            }
            TermKind::Symbol => {
                let reference = self.reference(term.token, contents.data.size)?;
                let size = reference.size.into();
                contents.references.push(reference);
                Ok(size)
            }
        }
    }

    /// Reads the rest of `@target - @minus + addend: i32`.
    fn reference(&mut self, target: Token<'a>, offset: u64) -> Parsed<NamedReference<'a>> {
        let has_minus = self.lexer.peek().kind == Kind::Symbol && self.lexer.eat("-");
        let minus = has_minus.then(|| self.lexer.advance());
        let (sign, mut addend) = (self.lexer.token, 0);
        if self.lexer.eat("+") || self.lexer.eat("-") {
            let magnitude = i128::from(self.lexer.number::<u64>("an addend")?);
            addend = i64::try_from(if sign.text == "-" { -magnitude } else { magnitude })
                .map_err(|_| sign.error("an addend must fit an i64"))?;
        }
        let colon = self.lexer.token;
        let size = match if self.lexer.eat(":") { self.ty()? } else { Type::PTR } {
            Type::PTR | Type::I64 => 8,
            Type::I32 => 4,
            _ => return Err(colon.error("a reference must be a ptr, an i64 or an i32")),
        };
        Ok(NamedReference { offset, size, target, minus, addend })
    }
}
