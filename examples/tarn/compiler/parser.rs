//! Parses tokens by recursive descent.

use super::Result;
use super::syntax::*;

/// The binary operators, from those that bind least.
const PRECEDENCE: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub fn parse(mut tokens: Vec<Name<'_>>) -> Result<Vec<Item<'_>>> {
    tokens.reverse();
    let (mut parser, mut items) = (Parser { tokens }, Vec::new());
    while !parser.peek().text.is_empty() {
        items.push(parser.item()?);
    }
    Ok(items)
}

struct Parser<'s> {
    /// Those that are left, the next one last.
    tokens: Vec<Name<'s>>,
}

impl<'s> Parser<'s> {
    fn peek(&self) -> Name<'s> {
        self.tokens[self.tokens.len() - 1]
    }

    fn next(&mut self) -> Name<'s> {
        self.tokens.pop_if(|token| !token.text.is_empty()).unwrap_or_else(|| self.peek())
    }

    fn take(&mut self, text: &str) -> bool {
        self.tokens.pop_if(|token| token.text == text).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.take(text) { Ok(()) } else { self.peek().at.fail(format!("expected `{text}`")) }
    }

    fn name(&mut self) -> Result<Name<'s>> {
        match self.next() {
            name if name.text.starts_with(|first: char| first.is_alphabetic()) => Ok(name),
            other => other.at.fail("expected a name"),
        }
    }

    /// Things with commas between them, and then `end`.
    fn list<T>(
        &mut self,
        end: &str,
        mut each: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut things = Vec::new();
        while !self.take(end) {
            things.push(each(self)?);
            if !self.take(",") {
                return self.expect(end).map(|()| things);
            }
        }
        Ok(things)
    }

    /// `thing`, if `closer` comes next.
    fn closed<T>(&mut self, thing: T, closer: &str) -> Result<T> {
        self.expect(closer).map(|()| thing)
    }

    fn item(&mut self) -> Result<Item<'s>> {
        match self.next() {
            Name { text: "struct", .. } => {
                let name = self.name()?;
                self.expect("{")?;
                Ok(Item::Struct(name, self.list("}", Self::typed_name)?))
            }
            Name { text: "interface", .. } => {
                let name = self.name()?;
                self.expect("{")?;
                Ok(Item::Interface(name, self.list("}", Self::header)?))
            }
            Name { text: "const", .. } => {
                let (name, (), value) = (self.name()?, self.expect("=")?, self.expr()?);
                self.closed(Item::Constant(name, value), ";")
            }
            Name { text: "extern", .. } => {
                self.header().and_then(|header| self.closed(Item::Extern(header), ";"))
            }
            Name { text: "fn", .. } => Ok(Item::Function(self.header()?, self.block()?)),
            other => other.at.fail("expected a declaration"),
        }
    }

    fn header(&mut self) -> Result<Header<'s>> {
        let first = self.name()?;
        let (owner, name) =
            if self.take(".") { (Some(first), self.name()?) } else { (None, first) };
        self.expect("(")?;
        let params = self
            .list(")", |parser| (!parser.take("...")).then(|| parser.typed_name()).transpose())?;
        let is_variadic = params.last().is_some_and(Option::is_none);
        let results = match self.take("->") {
            true if self.take("(") => self.list(")", Self::type_name)?,
            true => vec![self.type_name()?],
            false => Vec::new(),
        };
        Ok(Header {
            owner,
            name,
            params: params.into_iter().flatten().collect(),
            is_variadic,
            results,
        })
    }

    fn typed_name(&mut self) -> Result<(Name<'s>, TypeName<'s>)> {
        let (name, (), ty) = (self.name()?, self.expect(":")?, self.type_name()?);
        Ok((name, ty))
    }

    fn type_name(&mut self) -> Result<TypeName<'s>> {
        Ok(if self.take("*") {
            TypeName::Pointer(self.type_name()?.into())
        } else if self.take("[") {
            self.expect("]")?;
            TypeName::Slice(self.type_name()?.into())
        } else {
            TypeName::Named(self.name()?)
        })
    }

    fn block(&mut self) -> Result<Block<'s>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while self.peek().text != "}" {
            statements.push((self.peek().at, self.statement()?));
        }
        Ok(Block { statements, end: self.next().at })
    }

    fn statement(&mut self) -> Result<Statement<'s>> {
        if self.take("if") {
            let (condition, then) = (self.expr()?, self.block()?);
            let otherwise = self.take("else").then(|| match self.peek() {
                Name { text: "if", at } => {
                    Ok(Block { statements: vec![(at, self.statement()?)], end: at })
                }
                _ => self.block(),
            });
            Ok(Statement::If(condition, then, otherwise.transpose()?))
        } else if self.take("while") {
            Ok(Statement::While(self.expr()?, self.block()?))
        } else if self.take("for") {
            let (name, (), start) = (self.name()?, self.expect("in")?, self.expr()?);
            self.expect("..")?;
            Ok(Statement::For(name, start, self.expr()?, self.block()?))
        } else if self.take("return") {
            Ok(Statement::Return(self.list(";", Self::expr)?))
        } else {
            self.simple_statement().and_then(|statement| self.closed(statement, ";"))
        }
    }

    fn simple_statement(&mut self) -> Result<Statement<'s>> {
        if self.take("let") {
            let mut names = vec![self.name()?];
            while self.take(",") {
                names.push(self.name()?);
            }
            let ty = self.take(":").then(|| self.type_name()).transpose()?;
            self.expect("=")?;
            Ok(Statement::Let(names, ty, self.expr()?))
        } else if self.take("break") {
            Ok(Statement::Break)
        } else if self.take("continue") {
            Ok(Statement::Continue)
        } else {
            let left = self.expr()?;
            let Some(operator) = self.peek().text.strip_suffix('=') else {
                return Ok(Statement::Evaluate(left));
            };
            self.next();
            Ok(Statement::Assign(left, operator, self.expr()?))
        }
    }

    fn expr(&mut self) -> Result<Expr<'s>> {
        self.binary(0)
    }

    fn binary(&mut self, level: usize) -> Result<Expr<'s>> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.cast() };
        let mut left = self.binary(level + 1)?;
        while let Some(Name { text, at }) =
            self.tokens.pop_if(|token| operators.contains(&token.text))
        {
            left = Expr { at, form: Form::Binary(text, left, self.binary(level + 1)?).into() };
        }
        Ok(left)
    }

    fn cast(&mut self) -> Result<Expr<'s>> {
        let mut value = self.prefixed()?;
        while self.take("as") {
            value = Expr { at: value.at, form: Form::Cast(value, self.type_name()?).into() };
        }
        Ok(value)
    }

    fn prefixed(&mut self) -> Result<Expr<'s>> {
        let Name { text, at } = self.next();
        let form = match text {
            "-" | "!" | "*" => Form::Unary(text, self.prefixed()?),
            "new" if self.take("[") => {
                let (length, ()) = (self.expr()?, self.expect("]")?);
                Form::NewSlice(length, self.type_name()?)
            }
            "new" => Form::New(self.prefixed()?),
            "(" => *self.expr().and_then(|inner| self.closed(inner, ")"))?.form,
            _ => atom(text).map_or_else(|| at.fail("expected an expression"), Ok)?,
        };
        self.suffixed(Expr { at, form: form.into() })
    }

    fn suffixed(&mut self, value: Expr<'s>) -> Result<Expr<'s>> {
        let at = self.peek().at;
        let form = if self.take("(") {
            Form::Call(value, self.list(")", Self::expr)?)
        } else if self.take(".") {
            Form::Field(value, self.name()?.text)
        } else if self.take("[") {
            let form = match (self.expr()?, self.take("..")) {
                (start, true) => Form::Part(value, start, self.expr()?),
                (index, false) => Form::Index(value, index),
            };
            self.closed(form, "]")?
        } else {
            return Ok(value);
        };
        self.suffixed(Expr { at, form: form.into() })
    }
}

fn atom(text: &str) -> Option<Form<'_>> {
    Some(match text.chars().next()? {
        '"' => Form::Text(text[1..text.len() - 1].replace("\\n", "\n")),
        '0' if text.starts_with("0x") => Form::Int(u64::from_str_radix(&text[2..], 16).ok()?),
        '0'..='9' => text.parse().map(Form::Int).or(text.parse().map(Form::Float)).ok()?,
        first if first.is_alphabetic() => Form::Name(text),
        _ => return None,
    })
}
