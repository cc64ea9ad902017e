//! Reads the attributes of a `try`: `personality @p, catch @t, catch any, filter(@a, @b), cleanup`.

use super::resolve;
use crate::ir::*;
use crate::text::lexer::{Lexer, Parsed, Token};

/// A landing as it was written.
#[derive(Default)]
pub struct WrittenLanding<'a> {
    personality: Option<Token<'a>>,
    clauses: Vec<WrittenClause<'a>>,
    is_cleanup: bool,
}

enum WrittenClause<'a> {
    Catch(Option<Token<'a>>),
    Filter(Vec<Token<'a>>),
}

impl<'a> WrittenLanding<'a> {
    /// Takes the next attribute if it is one of a landing's.
    pub fn eat_attribute(&mut self, lexer: &mut Lexer<'a>) -> Parsed<bool> {
        if self.personality.is_none() && lexer.eat("personality") {
            self.personality = Some(lexer.symbol()?);
        } else if lexer.eat("catch") {
            let ty = if lexer.eat("any") { None } else { Some(lexer.symbol()?) };
            self.clauses.push(WrittenClause::Catch(ty));
        } else if lexer.eat("filter") {
            let (mut types, mut is_first) = (Vec::new(), true);
            lexer.expect("(")?;
            while lexer.next_item(&mut is_first, ")")? {
                types.push(lexer.symbol()?);
            }
            self.clauses.push(WrittenClause::Filter(types));
        } else if !self.is_cleanup && lexer.eat("cleanup") {
            self.is_cleanup = true;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `attempt` is the word `try`.
    pub fn build(&self, module: &Module, attempt: Token) -> Parsed<LandingData> {
        let missing = || attempt.error("a `try` needs its routine, as in `[personality @name]`");
        let symbol = |token: &Token| resolve(module, *token);
        let clauses = self.clauses.iter().map(|clause| match clause {
            WrittenClause::Catch(ty) => ty.as_ref().map(symbol).transpose().map(Clause::Catch),
            WrittenClause::Filter(types) => {
                types.iter().map(symbol).collect::<Parsed<_>>().map(Clause::Filter)
            }
        });
        Ok(LandingData {
            personality: symbol(&self.personality.ok_or_else(missing)?)?,
            clauses: clauses.collect::<Parsed<_>>()?,
            is_cleanup: self.is_cleanup,
        })
    }
}
