//! Checks a rule's right-hand side, and turns it into steps.
//!
//! Operands are built left to right and before their user. Where a value is wanted an integer
//! becomes a constant, and where a register is wanted a value or an integer is put in one.

use crate::expression::{Code, Environment, Scope};
use crate::model::{Head, Mask, Node};
use crate::pattern::Matched;
use crate::syntax::{Expr, Form, Prototype, Role, Rule, Term};
use crate::typing::{Class, Typing};
use crate::vocabulary::{Vocabulary, check_count};
use crate::{Checked, Mode};

/// The steps and the result of one variant of a rule, which must yield a thing of `kind`.
pub fn compile(
    vocabulary: &Vocabulary,
    mode: Mode,
    rule: &Rule,
    matched: Matched,
    kind: &str,
) -> Checked<(Vec<Node>, Node)> {
    let Matched { typing, scope, root, .. } = matched;
    let mut builder = Builder {
        vocabulary,
        mode,
        typing,
        scope,
        steps: Vec::new(),
        defaults: Vec::new(),
        inferred: Vec::new(),
    };
    let mut last = Code::new("Unit", Head::Unit);
    for (name, step) in &rule.steps {
        last = builder.term(step)?;
        builder.scope.extend(name.clone().map(|name| (name, last.clone())));
    }
    let is_void = root.is_some_and(|root| builder.typing.possible(root) == vocabulary.sets["void"]);
    let result = match (kind, mode) {
        ("Unit", _) => Head::Unit.into(),
        (_, Mode::Lower) if is_void => Head::NoRegister.into(),
        _ => builder.coerce(last, kind, root)?,
    };
    builder.finish(result)
}

struct Builder<'a> {
    vocabulary: &'a Vocabulary,
    mode: Mode,
    typing: Typing<'a>,
    scope: Scope,
    steps: Vec<Node>,
    /// A class, and the one whose type it takes if nothing else decides.
    defaults: Vec<(Class, Class)>,
    /// The classes whose types the steps mention before they are known.
    inferred: Vec<Class>,
}

impl Builder<'_> {
    fn environment(&self) -> Environment<'_> {
        Environment {
            vocabulary: self.vocabulary,
            typing: &self.typing,
            scope: &self.scope,
            nesting: 0,
        }
    }

    fn assign(&mut self, kind: &str, step: Node) -> Code {
        self.steps.push(step);
        Code::new(kind, Head::Step(self.steps.len() - 1))
    }

    fn type_of(&mut self, class: Class) -> Node {
        self.inferred.push(class);
        Head::Inferred(class.0).into()
    }

    /// The class that an annotation names: a type, a type variable, or a value whose type is meant.
    fn class_named(&mut self, name: &str) -> Checked<Class> {
        match self.vocabulary.sets.get(name) {
            Some(&mask) if mask.is_power_of_two() => Ok(self.typing.fresh(mask)),
            _ => self
                .scope
                .get(name)
                .and_then(|code| code.class)
                .ok_or(format!("`{name}` names no single type")),
        }
    }

    fn annotated_class(&mut self, term: &Term) -> Checked<Option<Class>> {
        match term.annotations.as_slice() {
            [] => Ok(None),
            [Expr::Name(name)] => self.class_named(name).map(Some),
            _ => Err("in a result, a colon gives one type".into()),
        }
    }

    fn term(&mut self, term: &Term) -> Checked<Code> {
        let (name, operands) = match &term.form {
            Form::Apply(name, operands) => (name, operands),
            Form::Name(name) => return self.leaf(&Expr::Name(name.clone()), term),
            Form::Constant(expr) => return self.leaf(expr, term),
        };
        match (self.vocabulary.callables.get(name), self.vocabulary.ops.get(name)) {
            (Some((Role::Instruction, row)), _) => self.instruction(name, row, term, operands),
            (Some((role, prototype)), _) => {
                let head = if *role == Role::Helper { Head::Helper } else { Head::Extern };
                let call = head(name.clone()).of(self.arguments(name, prototype, operands)?);
                let class = self.annotated_class(term)?;
                Ok(Code { class, ..self.assign(&prototype.result, call) })
            }
            (None, Some(op)) if self.mode == Mode::Rewrite => self.op(name, op, term, operands),
            _ if self.mode == Mode::Rewrite => Err(format!("`{name}` is not an op or a helper")),
            _ => Err(format!("`{name}` is not an instruction or a helper")),
        }
    }

    fn leaf(&mut self, expr: &Expr, term: &Term) -> Checked<Code> {
        let code = self.environment().compile(expr)?;
        // A matched constant does not keep its type: it takes the one wanted where it is used.
        let class = if code.kind == "Int" { self.annotated_class(term)? } else { code.class };
        Ok(Code { class, ..code })
    }

    fn arguments(
        &mut self,
        name: &str,
        prototype: &Prototype,
        operands: &[Term],
    ) -> Checked<Vec<Node>> {
        check_count(name, &prototype.params, operands.len())?;
        let pairs = operands.iter().zip(&prototype.params);
        pairs
            .map(|(operand, kind)| {
                let code = self.term(operand)?;
                self.coerce(code, kind, None)
                    .map_err(|error| format!("in an operand of `{name}`: {error}"))
            })
            .collect()
    }

    fn coerce(&mut self, code: Code, kind: &str, wanted: Option<Class>) -> Checked<Node> {
        if let (Some(wanted), Some(class), Mode::Rewrite) = (wanted, code.class, self.mode) {
            self.typing.fit(wanted, class)?;
        }
        let class = code.class.or(wanted);
        let step = match (code.kind.as_str(), kind, self.mode) {
            ("Int", "Value", Mode::Rewrite) => {
                let ty = self.type_of(class.ok_or("a constant needs a type here")?);
                Head::Constant.of([ty, code.node])
            }
            ("Int", "Reg", Mode::Lower) => {
                let ty = class.map_or(Head::Type("i64".into()).into(), |class| self.type_of(class));
                Head::Extern("constant".into()).of([ty, code.node])
            }
            ("Value", "Reg", Mode::Lower) => Head::Extern("reg".into()).of([code.node]),
            ("Value", "Type", _) => {
                return Ok(self.type_of(code.class.ok_or("this value's type is not known")?));
            }
            _ => return code.of_kind(kind),
        };
        Ok(self.assign(kind, step).node)
    }

    fn op(&mut self, name: &str, op: &Prototype, term: &Term, operands: &[Term]) -> Checked<Code> {
        check_count(name, &op.params, operands.len())?;
        let instance = self.typing.instantiate(op)?;
        if let Some(class) = self.annotated_class(term)? {
            self.typing.fit(instance.result, class)?;
        }
        if op.params.iter().any(|kind| kind == "T") && op.fact("U").is_some() {
            self.defaults.push((instance.variables[1], instance.variables[0]));
        }
        let (mut values, mut immediate) = (vec![self.type_of(instance.result)], None);
        for (index, operand) in operands.iter().enumerate() {
            let code = self.term(operand)?;
            match instance.operands.get(index) {
                Some(&class) => {
                    let value = self.coerce(code, "Value", Some(class));
                    values.push(
                        value.map_err(|error| format!("in an operand of `{name}`: {error}"))?,
                    );
                }
                None => immediate = Some(code.of_kind("Int")?),
            }
        }
        let head = match op.params.last().map(String::as_str) {
            Some("Bits") => Head::Constant,
            _ => Head::Op(name.into(), immediate.is_some()),
        };
        let step = head.of(values.into_iter().chain(immediate));
        Ok(self.assign("Value", step).with_class(instance.result))
    }

    fn instruction(
        &mut self,
        name: &str,
        row: &Prototype,
        term: &Term,
        operands: &[Term],
    ) -> Checked<Code> {
        let size = self.size(row.fact("sizes").unwrap_or_default(), &term.annotations);
        let size = size.map_err(|error| format!("`{name}` {error}"))?;
        let arguments = self.arguments(name, row, operands)?;
        let head = Head::Instruction(name.into(), row.params.clone());
        Ok(self.assign(&row.result, head.of([size].into_iter().chain(arguments))))
    }

    /// An instruction's size in bits, which must be one that its row lists.
    fn size(&mut self, listed: &[String], annotations: &[Expr]) -> Checked<Node> {
        let number = |bits| Node::from(Head::Number(bits));
        let (name, least) = match (annotations, listed) {
            ([], []) => return Ok(number(0)),
            ([], [only]) => return only.parse().map(number).map_err(|_| "has a bad size".into()),
            ([Expr::Number(bits)], _) if listed.contains(&bits.to_string()) => {
                return Ok(number(*bits));
            }
            ([Expr::Name(name)], _) => (name, 0),
            ([Expr::Property(name, property)], _) if property == "word" => (name, 32),
            _ => {
                return Err(format!(
                    "needs one of its sizes ({}), or `T` or `T.word`",
                    listed.join(" ")
                ));
            }
        };
        let class = self.class_named(name)?;
        let possible: Mask = self.typing.possible(class);
        match self
            .vocabulary
            .members(possible)
            .find(|(_, bits)| !listed.contains(&least.max(*bits).to_string()))
        {
            Some((ty, _)) => Err(format!("has no size for {ty}, only {}", listed.join(" "))),
            None => {
                let width = Head::Width.of([self.type_of(class)]);
                Ok(Head::Builtin("max").of([width, number(least.into())]))
            }
        }
    }

    fn finish(mut self, result: Node) -> Checked<(Vec<Node>, Node)> {
        for &(class, default) in &self.defaults {
            if self.typing.type_of(class).is_none() {
                self.typing.fit(class, default)?;
            }
        }
        if self.inferred.iter().any(|&class| self.typing.type_of(class).is_none()) {
            return Err("a type in the result is open: give it after a colon".into());
        }
        let settled = |head: &Head| match *head {
            Head::Inferred(class) => self.typing.type_of(Class(class)),
            _ => None,
        };
        let steps = self.steps.iter().map(|step| step.replacing(&settled));
        Ok((steps.collect(), result.replacing(&settled)))
    }
}
