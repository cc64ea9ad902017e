//! Turns a [`Body`] into a verified function.
//!
//! A block is built only after some block that leads to it, and so after all that dominate it.
//! Every operand's type is then known when it is used, wherever in the text it is defined. Blocks
//! that nothing leads to stay empty.

use super::body::{Body, Named, Statement, WrittenEdge};
use super::terms::{Term, TermKind, typed_bits};
use super::{look_up, resolve};
use crate::ir::*;
use crate::text::inference::{Bindings, signature_of_call, value_rules};
use crate::text::lexer::Parsed;
use crate::verify::{Verifier, VerifyError};
use crate::{Emit, FunctionBuilder, SourceError};
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

type Values = SmallVec<[Value; 8]>;

struct Builder<'a> {
    body: &'a Body<'a>,
    module: &'a Module,
    prototypes: &'a SecondaryMap<Symbol, Option<Signature>>,
    builder: FunctionBuilder,
    /// What each parameter, statement and term of the body has become.
    params: Vec<Value>,
    statements: Vec<Option<Value>>,
    terms: Vec<Option<Value>>,
    reached: EntitySet<Block>,
    pending: BinaryHeap<Reverse<Block>>,
}

impl Body<'_> {
    pub fn build(
        &self,
        module: &Module,
        prototypes: &SecondaryMap<Symbol, Option<Signature>>,
        symbol: Symbol,
        verifier: &mut Verifier,
    ) -> Parsed<Function> {
        let mut builder = Builder {
            body: self,
            module,
            prototypes,
            builder: FunctionBuilder::new(self.signature.clone()),
            params: Vec::new(),
            statements: vec![None; self.statements.len()],
            terms: vec![None; self.terms.len()],
            reached: EntitySet::new(),
            pending: BinaryHeap::new(),
        };
        builder.declare();
        builder.reach(Block::new(0));
        while let Some(Reverse(block)) = builder.pending.pop() {
            builder.builder.switch_to(block);
            for index in self.blocks[block].statements.clone() {
                builder.statements[index] = Some(builder.statement(&self.statements[index])?);
            }
        }
        builder.check_unreached_names()?;
        let verdict = verifier.function(module, symbol, builder.builder.function());
        verdict.map_err(|error| builder.locate(&error))?;
        Ok(builder.builder.finish())
    }
}

impl Builder<'_> {
    /// Adds all but the instructions.
    fn declare(&mut self) {
        let (body, function) = (self.body, self.builder.function_mut());
        function.inlining = body.inlining;
        function.slots = body.slots.clone();
        function.scopes = body.scopes.clone();
        function.variables = body.variables.clone();
        self.params.extend(function.params(function.entry()));
        for (block, written) in &body.blocks {
            if block != function.entry() {
                function.add_block();
                let params = &body.params[written.params.clone()];
                self.params.extend(params.iter().map(|param| function.add_param(block, param.ty)));
            }
            function.blocks[block].cold = written.cold;
        }
        for (&value, param) in self.params.iter().zip(&body.params) {
            function[value].marks = param.marks;
        }
    }

    fn reach(&mut self, block: Block) {
        if self.reached.insert(block) {
            self.pending.push(Reverse(block));
        }
    }

    fn statement(&mut self, statement: &Statement) -> Parsed<Value> {
        let (op, info) = (statement.op, statement.op.info());
        self.builder.set_position(statement.position);
        let mut bindings = Bindings::default();
        statement.suffix.inspect(|&ty| bindings.bind(info.result, ty));
        let args = self.single_values(statement, &mut bindings)?;

        let mut inst = Inst::new(op, Type::VOID, &args).with_marks(statement.marks);
        if let Some(symbol) = statement.symbol {
            inst = inst.with_immediate(resolve(self.module, symbol)?.as_u32());
        } else if let Some(landing) = &statement.landing {
            let landing = landing.build(self.module, statement.token)?;
            inst = inst.with_immediate(self.builder.function_mut().landings.push(landing).as_u32());
        } else if statement.immediate != 0 {
            inst = inst.with_immediate(statement.immediate);
        }
        inst.ty = match statement.suffix.or(bindings.get(info.result)) {
            Some(ty) => ty,
            None if op == Op::Extract => {
                let members = self.module.types.members(self.builder.type_of(args[0]));
                members.get(statement.immediate as usize).map_or(Type::VOID, |member| member.ty)
            }
            None if info.result == TypeRule::Declared => Type::VOID,
            None => {
                let message = format!("`{0}` needs its result's type, as in `{0}.i32`", info.name);
                return Err(statement.token.error(message));
            }
        };
        if op.has_list() {
            inst = self.with_list(statement, inst)?;
        } else if op.has_edges() {
            inst = self.with_edges(statement, inst)?;
        }
        match statement.name {
            Some(name) if inst.ty == Type::VOID && op != Op::Extract => {
                Err(name.error(format!("this `{}` yields no value to name", info.name)))
            }
            _ => Ok(self.builder.emit(inst)),
        }
    }

    /// Builds the leading operands: first those that tell their type, then the bare numbers.
    fn single_values(&mut self, statement: &Statement, bindings: &mut Bindings) -> Parsed<Values> {
        let info = statement.op.info();
        let operands = || statement.terms.clone().zip(value_rules(info));
        for (index, rule) in operands() {
            if !matches!(self.body.terms[index].kind, TermKind::Number(_, None)) {
                let value = self.term(index, None)?;
                bindings.bind(rule, self.builder.type_of(value));
            }
        }
        operands().map(|(index, rule)| self.term(index, bindings.of_number(info, rule))).collect()
    }

    fn with_list(&mut self, statement: &Statement, mut inst: Inst) -> Parsed<Inst> {
        let terms = statement.terms.start + inst.op.value_count()..statement.terms.end;
        let list = match self.callee_signature(statement, &inst)? {
            Some(mut signature) => {
                let expected = signature.params.iter().map(|param| param.ty);
                let is_open = signature.variadic_after.is_some() && statement.signature.is_none();
                let args = self.list(terms, expected, is_open)?;
                if is_open {
                    let types = args.iter().map(|&arg| self.builder.type_of(arg));
                    signature = signature_of_call(&signature, types);
                }
                if inst.op != Op::TailCall {
                    inst.ty = statement.suffix.unwrap_or(signature.result.ty);
                }
                if inst.op.info().takes(Operand::Signature) {
                    let id = self.builder.function_mut().signatures.push(signature);
                    inst = inst.with_immediate(id.as_u32());
                }
                args
            }
            None if let Some(assembly) = statement.assembly.clone() => {
                let id = self.builder.function_mut().assemblies.push(assembly.into());
                inst = inst.with_immediate(id.as_u32());
                self.list(terms, std::iter::empty(), true)?
            }
            None if inst.op == Op::Return => {
                let result = Some(self.body.signature.result.ty).filter(|&ty| ty != Type::VOID);
                self.list(terms, result.into_iter(), false)?
            }
            None => {
                let members = self.module.types.members(inst.ty);
                self.list(terms, members.iter().map(|member| member.ty), false)?
            }
        };
        Ok(inst.with_list(self.builder.function_mut().add_list(&list)))
    }

    /// The signature that a call states, or else the prototype of what it calls.
    fn callee_signature(&self, statement: &Statement, inst: &Inst) -> Parsed<Option<Signature>> {
        if !inst.op.info().takes(Operand::Signature) {
            return Ok(self.builder.function().call_signature(inst).cloned());
        }
        let callee = &self.builder.function()[inst.arg(0)];
        let is_direct = callee.op == Op::SymbolAddress;
        let prototype = is_direct.then(|| self.prototypes[callee.symbol()].as_ref()).flatten();
        let signature = statement.signature.as_ref().or(prototype).ok_or_else(|| {
            let message = "the callee has no prototype: follow the arguments with a signature, \
                           as in `as (ptr) -> i32`";
            self.body.terms[statement.terms.start].token.error(message)
        })?;
        Ok(Some(signature.clone()))
    }

    fn with_edges(&mut self, statement: &Statement, inst: Inst) -> Parsed<Inst> {
        let body = self.body;
        let mut edges = SmallVec::<[_; 2]>::new();
        for edge in &body.edges[statement.edges.clone()] {
            let target = look_up(&body.block_names, edge.target, "block")?;
            self.reach(target);
            let params = body.params[body.blocks[target].params.clone()].iter();
            let args = self.list(edge.args.clone(), params.map(|param| param.ty), false)?;
            edges.push((self.case(edge, &inst)?, target, args));
        }
        let edges = edges.iter().map(|(case, target, args)| (*case, *target, &args[..]));
        Ok(inst.with_edges(self.builder.function_mut().add_edges(edges)))
    }

    fn case(&self, edge: &WrittenEdge, inst: &Inst) -> Parsed<i64> {
        let Some(Term { token, kind }) = edge.case else { return Ok(0) };
        match (inst.op, kind) {
            (Op::Dispatch, TermKind::Symbol) => Ok(resolve(self.module, token)?.as_u32().into()),
            (Op::Dispatch, _) => Err(token.error("expected a label such as `@name`")),
            (_, TermKind::Number(number, None)) => {
                let ty = self.builder.type_of(inst.arg(0));
                let (_, bits) = typed_bits(&self.module.types, token, number, Some(ty))?;
                Ok(ty.wrap(bits as i64))
            }
            _ => Err(token.error("a case must be a number, without a type")),
        }
    }

    /// Builds a list whose first types are known. Any more must tell their own if it `is_open`.
    fn list(
        &mut self,
        terms: Range<usize>,
        mut expected: impl Iterator<Item = Type>,
        is_open: bool,
    ) -> Parsed<Values> {
        // A surplus number gets a type that holds it, so that the error is the verifier's count.
        let surplus = (!is_open).then_some(Type::F64);
        terms.map(|index| self.term(index, expected.next().or(surplus))).collect()
    }

    fn term(&mut self, index: usize, expected: Option<Type>) -> Parsed<Value> {
        if let Some(value) = self.terms[index] {
            return Ok(value);
        }
        let Term { token, kind } = self.body.terms[index];
        let value = match kind {
            TermKind::Symbol => self.builder.symbol_address(resolve(self.module, token)?),
            TermKind::Number(number, ty) => {
                let (ty, bits) = typed_bits(&self.module.types, token, number, ty.or(expected))?;
                match ty.is_vector() {
                    true => self.builder.constant(ty, bits as i64),
                    false => self.builder.with_bits(ty, bits),
                }
            }
            TermKind::Name => match look_up(&self.body.value_names, token, "value")? {
                Named::Param(index) => self.params[index],
                Named::Slot(slot) => {
                    let address = Inst::new(Op::SlotAddress, Type::PTR, &[]);
                    self.builder.emit(address.with_immediate(slot.as_u32()))
                }
                Named::Statement(index) => self.statements[index].ok_or_else(|| {
                    token.error(format!("`{}` is not defined on every path to here", token.text))
                })?,
            },
        };
        self.terms[index] = Some(value);
        Ok(value)
    }

    fn check_unreached_names(&self) -> Parsed {
        let body = self.body;
        let unbuilt = body.terms.iter().zip(&self.terms).filter(|(_, value)| value.is_none());
        let cases = body.edges.iter().filter_map(|edge| edge.case.as_ref());
        for &Term { token, kind } in unbuilt.map(|(term, _)| term).chain(cases) {
            match kind {
                TermKind::Name => _ = look_up(&body.value_names, token, "value")?,
                TermKind::Symbol => _ = resolve(self.module, token)?,
                TermKind::Number(..) => {}
            }
        }
        for symbol in body.statements.iter().filter_map(|statement| statement.symbol) {
            resolve(self.module, symbol)?;
        }
        body.edges
            .iter()
            .try_for_each(|edge| look_up(&body.block_names, edge.target, "block").map(drop))
    }

    /// A verifier's error in the names of the text, at the most exact place that is known.
    fn locate(&self, error: &VerifyError) -> SourceError {
        let body = self.body;
        let label = error.block.and_then(|block| body.blocks[block].label);
        let param = self.params.iter().position(|&param| Some(param) == error.value);
        let statement = (error.value)
            .and_then(|value| self.statements.iter().position(|&built| built == Some(value)))
            .map(|index| &body.statements[index]);
        let operand = statement.zip(error.operand).and_then(|(statement, operand)| {
            let edges = body.edges[statement.edges.clone()].iter();
            let mut terms = statement.terms.clone().chain(edges.flat_map(|edge| edge.args.clone()));
            terms.find(|&index| self.terms[index] == Some(operand))
        });
        let name = param.map(|index| body.params[index].name).or_else(|| statement?.name);

        let mut place = format!("in {}", body.symbol.text);
        place.extend(label.map(|label| format!(", block {}", label.text)));
        place.extend(name.map(|name| format!(", value {}", name.text)));
        let token = operand.map(|index| body.terms[index].token);
        let token = token.or(statement.map(|statement| statement.token)).or(name).or(label);
        token.unwrap_or(body.symbol).error(format!("{place}: {}", error.cause))
    }
}
