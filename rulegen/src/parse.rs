//! Parses one entry, by recursive descent.

use crate::Checked;
use crate::syntax::*;
use crate::tokens::{Token, tokenize};

/// Binary operators from the loosest to the tightest, as in Rust.
const PRECEDENCE: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*"],
];

/// Parses an entry whose alternatives have been expanded.
pub fn item(entry: &str) -> Checked<Item> {
    let tokens = tokenize(entry)?;
    let mut parser = Parser { rest: &tokens };
    let item = match parser.rest {
        [Token::Sign("("), ..] => Item::Rule(parser.rule()?),
        [Token::Name("canonical")] => return Ok(Item::Canonical),
        _ => parser.declaration()?,
    };
    if parser.rest.is_empty() { Ok(item) } else { parser.expected("the end of the entry") }
}

struct Parser<'a> {
    rest: &'a [Token<'a>],
}

impl Parser<'_> {
    fn expected<T>(&self, what: &str) -> Checked<T> {
        Err(match self.rest.first() {
            Some(Token::Name(text) | Token::Sign(text)) => {
                format!("expected {what}, found `{text}`")
            }
            Some(Token::Number(number)) => format!("expected {what}, found `{number}`"),
            None => format!("expected {what}, found the end of the entry"),
        })
    }

    fn eat(&mut self, wanted: &str) -> bool {
        let found = matches!(self.rest.first(), Some(Token::Name(text) | Token::Sign(text)) if *text == wanted);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn expect(&mut self, wanted: &str) -> Checked<()> {
        if self.eat(wanted) { Ok(()) } else { self.expected(&format!("`{wanted}`")) }
    }

    fn name(&mut self) -> Checked<String> {
        let [Token::Name(name), rest @ ..] = self.rest else { return self.expected("a name") };
        self.rest = rest;
        Ok(name.to_string())
    }

    fn number(&mut self) -> Checked<i64> {
        let [Token::Number(number), rest @ ..] = self.rest else {
            return self.expected("a number");
        };
        self.rest = rest;
        Ok(*number)
    }

    /// A name followed by `sign`, if that is what comes next.
    fn name_before(&mut self, sign: &str) -> Option<String> {
        let [Token::Name(name), Token::Sign(found), rest @ ..] = self.rest else { return None };
        (*found == sign).then(|| {
            self.rest = rest;
            name.to_string()
        })
    }

    fn words(&mut self) -> Vec<String> {
        std::iter::from_fn(|| self.name().or_else(|_| self.number().map(|n| n.to_string())).ok())
            .collect()
    }

    /// Elements separated by commas, after a `(` and up to the `)`.
    fn list<T>(&mut self, element: impl Fn(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        let mut elements = Vec::new();
        while !self.eat(")") {
            if !elements.is_empty() {
                self.expect(",")?;
            }
            elements.push(element(self)?);
        }
        Ok(elements)
    }

    fn declaration(&mut self) -> Checked<Item> {
        if self.eat("pattern") {
            let Form::Apply(name, outputs) = self.term()?.form else {
                return Err("a named pattern starts `pattern (name outputs...) =`".into());
            };
            self.expect("=")?;
            let shorthand = Shorthand { outputs, body: self.term()?, guard: self.guard()? };
            return Ok(Item::Declaration(name, Declaration::Shorthand(shorthand)));
        }
        let (keyword, name) = (self.name()?, self.name()?);
        let declaration = match keyword.as_str() {
            "type" => Declaration::Type(self.number()? as u32),
            "types" => self.expect("=").map(|()| Declaration::Types(self.words()))?,
            "feature" => Declaration::Feature(self.number()?),
            "def" => {
                let params = if self.eat("(") { self.list(Self::name)? } else { Vec::new() };
                self.expect("=")?;
                Declaration::Definition(params, self.expression()?)
            }
            "op" => Declaration::Prototype(Role::Op, self.prototype()?),
            "instruction" => Declaration::Prototype(Role::Instruction, self.prototype()?),
            "helper" => Declaration::Prototype(Role::Helper, self.prototype()?),
            "extern" => Declaration::Prototype(Role::Extern, self.prototype()?),
            "query" => Declaration::Prototype(Role::Query, self.prototype()?),
            _ => {
                return Err(format!(
                    "`{keyword}` starts no declaration, and a rule starts with `(`"
                ));
            }
        };
        Ok(Item::Declaration(name, declaration))
    }

    fn prototype(&mut self) -> Checked<Prototype> {
        self.expect("(")?;
        let params = self.list(|parser| {
            parser.name_before(":");
            parser.name()
        })?;
        let result = if self.eat("->") { self.name()? } else { "Unit".into() };
        let mut facts = Vec::new();
        while self.eat(",") {
            facts.push((self.name()?, if self.eat(":") { self.words() } else { Vec::new() }));
        }
        Ok(Prototype { params, result, facts })
    }

    fn guard(&mut self) -> Checked<Option<Expr>> {
        self.eat("if").then(|| self.expression()).transpose()
    }

    fn rule(&mut self) -> Checked<Rule> {
        let mut rule = Rule { pattern: self.term()?, guard: self.guard()?, steps: Vec::new() };
        self.expect("=>")?;
        while rule.steps.is_empty() || self.eat(";") {
            rule.steps.push((self.name_before("="), self.term()?));
        }
        Ok(rule)
    }

    fn term(&mut self) -> Checked<Term> {
        let binding = self.name_before("@");
        if self.eat("(") {
            let (name, annotations, mut operands) = (self.name()?, self.annotations()?, Vec::new());
            while !self.eat(")") {
                operands.push(self.term()?);
            }
            return Ok(Term { form: Form::Apply(name, operands), annotations, binding });
        }
        let form = match self.rest.first() {
            _ if self.eat("[") => {
                let constant = self.expression()?;
                self.expect("]").map(|()| Form::Constant(constant))?
            }
            _ if self.eat("true") => Form::Constant(Expr::Number(-1)),
            _ if self.eat("false") => Form::Constant(Expr::Number(0)),
            _ if self.eat("-") => Form::Constant(Expr::Number(self.number()?.wrapping_neg())),
            Some(Token::Number(_)) => Form::Constant(Expr::Number(self.number()?)),
            Some(Token::Name(_)) => Form::Name(self.name()?),
            _ => return self.expected("an operand"),
        };
        Ok(Term { form, annotations: self.annotations()?, binding })
    }

    fn annotations(&mut self) -> Checked<Vec<Expr>> {
        let mut annotations = Vec::new();
        while self.eat(":") {
            annotations.push(self.atom()?);
        }
        Ok(annotations)
    }

    fn expression(&mut self) -> Checked<Expr> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.expression()?;
        self.expect(":")?;
        Ok(Expr::Choice(Box::new([condition, then, self.expression()?])))
    }

    fn binary(&mut self, level: usize) -> Checked<Expr> {
        let Some(signs) = PRECEDENCE.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(sign) = signs.iter().find(|sign| self.eat(sign)) {
            left = Expr::Binary(sign.to_string(), Box::new([left, self.binary(level + 1)?]));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Checked<Expr> {
        if let Some(sign) = ["-", "!", "~"].into_iter().find(|sign| self.eat(sign)) {
            Ok(Expr::Unary(sign.into(), Box::new(self.unary()?)))
        } else if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")").map(|()| inner)
        } else if let Some(name) = self.name_before("(") {
            Ok(Expr::Call(name, self.list(Self::expression)?))
        } else {
            self.atom()
        }
    }

    fn atom(&mut self) -> Checked<Expr> {
        if let Some(name) = self.name_before(".") {
            return Ok(Expr::Property(name, self.name()?));
        }
        self.number().map(Expr::Number).or_else(|_| self.name().map(Expr::Name))
    }
}
