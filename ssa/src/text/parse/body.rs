//! Reads a function's body into flat lists of what was written, by the rows of the op table.

use super::landing::WrittenLanding;
use super::source::named;
use super::terms::{CONSTANT_WORDS, NamedParam, Term};
use super::{Given, Parser, define_name};
use crate::ir::*;
use crate::text::lexer::{Kind, Parsed, Token};
use crate::text::words::{FLAGS, ORDERINGS};
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A function as it was written. Ranges are into its own lists.
pub struct Body<'a> {
    pub symbol: Token<'a>,
    pub signature: Signature,
    pub inlining: Inlining,
    pub blocks: PrimaryMap<Block, WrittenBlock<'a>>,
    pub params: Vec<NamedParam<'a>>,
    pub statements: Vec<Statement<'a>>,
    pub terms: Vec<Term<'a>>,
    pub edges: Vec<WrittenEdge<'a>>,
    pub slots: PrimaryMap<Slot, SlotData>,
    pub scopes: PrimaryMap<Scope, ScopeData>,
    pub variables: PrimaryMap<Variable, VariableData>,
    pub block_names: FxHashMap<&'a str, Block>,
    pub value_names: FxHashMap<&'a str, Named>,
    pub scope_names: FxHashMap<&'a str, Scope>,
    pub variable_names: FxHashMap<&'a str, Variable>,
}

/// What the name of a value stands for.
#[derive(Clone, Copy)]
pub enum Named {
    Param(usize),
    Statement(usize),
    Slot(Slot),
}

pub struct WrittenBlock<'a> {
    /// Only the entry may lack one.
    pub label: Option<Token<'a>>,
    pub cold: bool,
    pub params: Range<usize>,
    pub statements: Range<usize>,
}

pub struct Statement<'a> {
    pub name: Option<Token<'a>>,
    pub token: Token<'a>,
    pub op: Op,
    pub suffix: Option<Type>,
    pub marks: Marks,
    pub immediate: u32,
    pub symbol: Option<Token<'a>>,
    pub signature: Option<Signature>,
    pub landing: Option<Box<WrittenLanding<'a>>>,
    pub assembly: Option<Box<Assembly>>,
    pub position: Option<Position>,
    /// The single values, then the list.
    pub terms: Range<usize>,
    pub edges: Range<usize>,
}

pub struct WrittenEdge<'a> {
    pub case: Option<Term<'a>>,
    pub target: Token<'a>,
    pub args: Range<usize>,
}

impl<'a> Body<'a> {
    fn define(&mut self, name: Token<'a>, meaning: Named) -> Parsed {
        if CONSTANT_WORDS.contains(&name.text) {
            return Err(
                name.error(format!("`{}` is a constant and cannot name a value", name.text))
            );
        }
        define_name(&mut self.value_names, name, meaning)
    }

    fn add_param(&mut self, param: NamedParam<'a>) -> Parsed {
        self.define(param.name, Named::Param(self.params.len()))?;
        self.params.push(param);
        Ok(())
    }
}

impl<'a> Parser<'a> {
    pub(super) fn body(
        &mut self,
        symbol: Token<'a>,
        signature: Signature,
        params: Vec<NamedParam<'a>>,
        inlining: Inlining,
    ) -> Parsed<Body<'a>> {
        let mut body = Body {
            symbol,
            signature,
            inlining,
            blocks: PrimaryMap::new(),
            params: Vec::new(),
            statements: Vec::new(),
            terms: Vec::new(),
            edges: Vec::new(),
            slots: PrimaryMap::new(),
            scopes: PrimaryMap::new(),
            variables: PrimaryMap::new(),
            block_names: FxHashMap::default(),
            value_names: FxHashMap::default(),
            scope_names: FxHashMap::default(),
            variable_names: FxHashMap::default(),
        };
        let entry =
            WrittenBlock { label: None, cold: false, params: 0..params.len(), statements: 0..0 };
        let mut block = body.blocks.push(entry);
        params.into_iter().try_for_each(|param| body.add_param(param))?;
        self.lexer.skip_blank_lines();
        self.lexer.expect("{")?;
        self.lexer.skip_blank_lines();
        while !self.lexer.eat("}") {
            let first = self.lexer.take(Kind::Word, "an instruction, a block's label or `}`")?;
            match first.text {
                _ if self.lexer.at(":") || self.lexer.at("(") => {
                    block = self.block_header(&mut body, first)?;
                }
                _ if self.lexer.eat("=") => {
                    body.define(first, Named::Statement(body.statements.len()))?;
                    let op = self.lexer.take(Kind::Word, "an op")?;
                    self.statement(&mut body, Some(first), op)?;
                }
                "slot" => self.slot(&mut body)?,
                "scope" => self.scope(&mut body)?,
                "variable" => self.variable(&mut body)?,
                _ => self.statement(&mut body, None, first)?,
            }
            body.blocks[block].statements.end = body.statements.len();
            self.lexer.end_line()?;
        }
        Ok(body)
    }

    /// Reads the rest of `name(x: i32): [cold]`. A label before any instruction is the entry's.
    fn block_header(&mut self, body: &mut Body<'a>, label: Token<'a>) -> Parsed<Block> {
        let first_param = body.params.len();
        let (is_open, mut is_first) = (self.lexer.eat("("), true);
        while is_open && self.lexer.next_item(&mut is_first, ")")? {
            let (name, ty) = (self.param_name()?, self.ty()?);
            body.add_param(NamedParam { name, ty, marks: self.param_marks() })?;
        }
        self.lexer.expect(":")?;
        let mut cold = false;
        self.lexer.attributes(|lexer| lexer.expect("cold").map(|()| cold = true))?;

        let (mut params, start) = (first_param..body.params.len(), body.statements.len());
        if start == 0 && body.block_names.is_empty() {
            if !params.is_empty() {
                return Err(label.error("the entry block's parameters are the function's"));
            }
            params = 0..first_param;
            body.blocks.clear();
        }
        let written = WrittenBlock { label: Some(label), cold, params, statements: start..start };
        let block = body.blocks.push(written);
        define_name(&mut body.block_names, label, block).map(|()| block)
    }

    /// Reads the rest of `slot name [size 16, align 8]`.
    fn slot(&mut self, body: &mut Body<'a>) -> Parsed {
        let name = self.lexer.take(Kind::Word, "a name for the slot")?;
        let (mut size, mut align, mut given) = (None, 1, Given::default());
        self.lexer.attributes(|lexer| {
            given.once(lexer.token.text, lexer.token)?;
            if lexer.eat("size") {
                size = Some(lexer.number("a size")?);
            } else if lexer.eat("align") {
                align = lexer.number("an alignment")?;
            } else {
                return Err(lexer.expected("`size` or `align`"));
            }
            Ok(())
        })?;
        let size = size.ok_or_else(|| name.error("a slot needs a size, as in `[size 8]`"))?;
        let slot = body.slots.push(SlotData { size, align });
        body.define(name, Named::Slot(slot))
    }

    fn statement(
        &mut self,
        body: &mut Body<'a>,
        name: Option<Token<'a>>,
        token: Token<'a>,
    ) -> Parsed {
        let (op, suffix) = self.op(token)?;
        let (first_term, first_edge) = (body.terms.len(), body.edges.len());
        let mut statement = Statement {
            name,
            token,
            op,
            suffix,
            marks: Marks::NONE,
            immediate: 0,
            symbol: None,
            signature: None,
            landing: op.info().takes(Operand::Landing).then(Box::default),
            assembly: None,
            position: None,
            terms: first_term..first_term,
            edges: first_edge..first_edge,
        };
        let mut is_first = true;
        for &(_, operand) in op.info().operands {
            match operand {
                Operand::AliasClass | Operand::Signature | Operand::Landing => continue,
                Operand::List if is_first => self.bare_list(body)?,
                Operand::List => self.arguments(body)?,
                _ => {
                    if !is_first {
                        self.lexer.expect(",")?;
                    }
                    self.operand(body, &mut statement, operand)?;
                }
            }
            is_first = false;
            if operand != Operand::Edges {
                statement.terms.end = body.terms.len();
            }
        }
        statement.edges.end = body.edges.len();
        if op.info().takes(Operand::Signature) && self.lexer.eat("as") {
            statement.signature = Some(self.signature(None, true)?);
        }
        self.statement_attributes(body, &mut statement)?;
        body.statements.push(statement);
        Ok(())
    }

    /// Makes sense of `add`, `load.i32` or `load.{i32, i32}`.
    fn op(&mut self, token: Token<'a>) -> Parsed<(Op, Option<Type>)> {
        let name = token.text.split('.').next().unwrap_or_default();
        let op = Op::from_name(name).ok_or_else(|| token.error(format!("unknown op `{name}`")))?;
        if matches!(op.effect(), Effect::Constant | Effect::Parameter) {
            return Err(token.error(format!(
                "`{name}` is no instruction: write a constant as an operand, and a parameter in \
                 its block's label"
            )));
        }
        let suffix = match token.text.get(name.len() + 1..) {
            None => return Ok((op, None)),
            Some("") => self.ty()?,
            Some("union") => self.union(token, 0)?,
            Some(text) => {
                self.named_type(Token { text, offset: token.offset + name.len() + 1, ..token })?
            }
        };
        Ok((op, Some(suffix)))
    }

    fn operand(
        &mut self,
        body: &mut Body<'a>,
        statement: &mut Statement<'a>,
        operand: Operand,
    ) -> Parsed {
        let lexer = &mut self.lexer;
        match operand {
            Operand::Value(_) => body.terms.push(self.term()?),
            Operand::Edges => self.edges(body, statement.op)?,
            Operand::Symbol => statement.symbol = Some(lexer.symbol()?),
            Operand::Routine => {
                let routine = Routine::from_name(lexer.token.text);
                statement.immediate = routine.ok_or_else(|| lexer.expected("a routine"))? as u32;
                lexer.advance();
            }
            Operand::Assembly => {
                let (start, template) = (lexer.token, lexer.string()?);
                lexer.expect(",")?;
                let assembly = Assembly::new(&template, &lexer.string()?);
                statement.assembly = Some(assembly.map_err(|cause| start.error(cause))?.into());
            }
            Operand::TrapCode => statement.immediate = self.trap_code()?.0,
            Operand::Variable => {
                statement.immediate = named(lexer, &body.variable_names, "variable")?.as_u32();
            }
            _ => statement.immediate = lexer.number("a number")?,
        }
        Ok(())
    }

    fn bare_list(&mut self, body: &mut Body<'a>) -> Parsed {
        let mut goes_on = !self.lexer.at_line_end() && !self.lexer.at("[");
        while goes_on {
            body.terms.push(self.term()?);
            goes_on = self.lexer.eat(",");
        }
        Ok(())
    }

    fn arguments(&mut self, body: &mut Body<'a>) -> Parsed {
        let mut is_first = true;
        self.lexer.expect("(")?;
        while self.lexer.next_item(&mut is_first, ")")? {
            body.terms.push(self.term()?);
        }
        Ok(())
    }

    fn edges(&mut self, body: &mut Body<'a>, op: Op) -> Parsed {
        let mut has_case = op == Op::Dispatch;
        if op == Op::Switch {
            self.lexer.expect("default")?;
            self.lexer.expect("=>")?;
        }
        loop {
            let case = has_case.then(|| self.term()).transpose()?;
            if has_case {
                self.lexer.expect("=>")?;
            }
            let (target, first_arg) = (self.lexer.take(Kind::Word, "a block")?, body.terms.len());
            if self.lexer.at("(") {
                self.arguments(body)?;
            }
            body.edges.push(WrittenEdge { case, target, args: first_arg..body.terms.len() });
            has_case |= op == Op::Switch;
            if !self.lexer.eat(",") {
                return Ok(());
            }
        }
    }

    fn statement_attributes(&mut self, body: &Body<'a>, statement: &mut Statement<'a>) -> Parsed {
        let (info, mut given) = (statement.op.info(), Given::default());
        self.lexer.attributes(|lexer| {
            let token = lexer.token;
            if let Some(landing) = &mut statement.landing
                && landing.eat_attribute(lexer)?
            {
                return Ok(());
            } else if let Some(flag) = lexer.eat_one_of(&FLAGS) {
                statement.marks = statement.marks | flag;
            } else if info.has(Trait::Ordered)
                && let Some(ordering) = lexer.eat_one_of(&ORDERINGS)
            {
                statement.marks = statement.marks | Marks::ordered(ordering);
                return given.once("ordering", token);
            } else if info.has(Trait::Aligned) && lexer.eat("align") {
                let align: u64 = lexer.number("an alignment")?;
                if !align.is_power_of_two() {
                    return Err(token.error("an alignment must be a power of two"));
                }
                statement.marks = statement.marks | Marks::aligned(align);
            } else if info.takes(Operand::AliasClass) && lexer.eat("class") {
                statement.immediate = lexer.number("an alias class")?;
            } else if let Some(assembly) =
                statement.assembly.as_mut().filter(|_| lexer.eat("intel"))
            {
                assembly.is_intel = true;
            } else if let Some(assembly) =
                statement.assembly.as_mut().filter(|_| lexer.eat("aligned_stack"))
            {
                assembly.aligns_stack = true;
            } else if lexer.eat("at") {
                statement.position = Some(self.source.position(lexer, body)?);
            } else {
                return Err(lexer.expected(&format!("an attribute of `{}`", info.name)));
            }
            given.once(token.text, token)
        })
    }
}
