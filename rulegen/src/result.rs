//! Checks a rule's right-hand side, and turns it into Rust statements.
//!
//! Operands are built left to right and before their user. Where a value is wanted an integer
//! becomes a constant, and where a register is wanted a value or an integer is put in one.

use crate::expression::{Code, Environment, Scope};
use crate::pattern::Matched;
use crate::syntax::{Expr, Form, Prototype, Role, Rule, Term};
use crate::typing::{Class, Typing};
use crate::vocabulary::{Mask, Vocabulary, check_count, op_variant};
use crate::{Checked, Mode};

/// A right-hand side as Rust.
#[derive(Clone)]
pub struct Body {
    /// The last one returns.
    pub statements: Vec<String>,
    /// The helpers that it calls.
    pub helpers: Vec<String>,
}

/// Compiles the right-hand side for one variant of a rule, which must yield a thing of `kind`.
pub fn compile(
    vocabulary: &Vocabulary,
    mode: Mode,
    rule: &Rule,
    matched: Matched,
    kind: &str,
) -> Checked<Body> {
    let Matched { typing, scope, root, .. } = matched;
    let body = Body { statements: Vec::new(), helpers: Vec::new() };
    let mut builder = Builder {
        vocabulary,
        mode,
        typing,
        scope,
        body,
        defaults: Vec::new(),
        inferred: Vec::new(),
    };
    let mut last = Code::new("Unit", "()".into());
    for (name, step) in &rule.steps {
        last = builder.term(step)?;
        builder.scope.extend(name.clone().map(|name| (name, last.clone())));
    }
    let is_void = root.is_some_and(|root| builder.typing.possible(root) == vocabulary.sets["void"]);
    let result = match (kind, mode) {
        ("Unit", _) => "()".into(),
        (_, Mode::Lower) if is_void => "Reg::NONE".into(),
        _ => builder.coerce(last, kind, root)?,
    };
    builder.body.statements.push(format!("return Some({result});"));
    builder.finish()
}

struct Builder<'a> {
    vocabulary: &'a Vocabulary,
    mode: Mode,
    typing: Typing<'a>,
    scope: Scope,
    body: Body,
    /// A class, and the one whose type it takes if nothing else decides.
    defaults: Vec<(Class, Class)>,
    /// The classes whose types the statements mention, as `$n$`, before they are known.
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

    fn assign(&mut self, kind: &str, rust: String) -> Code {
        let variable = format!("step_{}", self.body.statements.len());
        self.body.statements.push(format!("let {variable} = {rust};"));
        Code::new(kind, variable)
    }

    fn type_code(&mut self, class: Class) -> String {
        self.inferred.push(class);
        format!("${}$", class.0)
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
                let arguments = self.arguments(name, prototype, operands)?.join(", ");
                let call = if *role == Role::Helper {
                    self.body.helpers.push(name.clone());
                    format!("helper_{name}(cx, {arguments})?")
                } else {
                    format!("cx.{name}({arguments})")
                };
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
    ) -> Checked<Vec<String>> {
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

    fn coerce(&mut self, code: Code, kind: &str, wanted: Option<Class>) -> Checked<String> {
        if let (Some(wanted), Some(class), Mode::Rewrite) = (wanted, code.class, self.mode) {
            self.typing.fit(wanted, class)?;
        }
        let class = code.class.or(wanted);
        let rust = match (code.kind.as_str(), kind, self.mode) {
            ("Int", "Value", Mode::Rewrite) => {
                let ty = self.type_code(class.ok_or("a constant needs a type here")?);
                format!("cx.build(Inst::constant({ty}, {}))", code.rust)
            }
            ("Int", "Reg", Mode::Lower) => {
                let ty = class.map_or("Type::I64".into(), |class| self.type_code(class));
                format!("cx.constant({ty}, {})", code.rust)
            }
            ("Value", "Reg", Mode::Lower) => format!("cx.reg({})", code.rust),
            ("Value", "Type", _) => {
                return Ok(self.type_code(code.class.ok_or("this value's type is not known")?));
            }
            _ => return code.of_kind(kind),
        };
        Ok(self.assign(kind, rust).rust)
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
        let (mut values, mut immediate) = (Vec::new(), String::new());
        for (index, operand) in operands.iter().enumerate() {
            let code = self.term(operand)?;
            match instance.operands.get(index) {
                Some(&class) => {
                    let value = self.coerce(code, "Value", Some(class));
                    values.push(
                        value.map_err(|error| format!("in an operand of `{name}`: {error}"))?,
                    );
                }
                None => immediate = code.of_kind("Int")?,
            }
        }
        let ty = self.type_code(instance.result);
        let plain = format!("Inst::new({}, {ty}, &[{}])", op_variant(name), values.join(", "));
        let inst = match op.params.last().map(String::as_str) {
            Some("Bits") => format!("Inst::constant({ty}, {immediate})"),
            _ if immediate.is_empty() => plain,
            _ => format!("{plain}.with_immediate({immediate} as u32)"),
        };
        Ok(self.assign("Value", format!("cx.build({inst})")).with_class(instance.result))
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
        let tagged = arguments
            .iter()
            .zip(&row.params)
            .map(|(argument, kind)| format!("Argument::{kind}({argument})"));
        let tagged = tagged.collect::<Vec<_>>().join(", ");
        Ok(self.assign(&row.result, format!("cx.instruction(Opcode::{name}, {size}, &[{tagged}])")))
    }

    /// Rust code for an instruction's size in bits, which must be one that its row lists.
    fn size(&mut self, listed: &[String], annotations: &[Expr]) -> Checked<String> {
        let (name, least) = match (annotations, listed) {
            ([], []) => return Ok("0".into()),
            ([], [only]) => return Ok(only.clone()),
            ([Expr::Number(bits)], _) if listed.contains(&bits.to_string()) => {
                return Ok(bits.to_string());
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
            None => Ok(format!("{}.bits().max({least})", self.type_code(class))),
        }
    }

    fn finish(mut self) -> Checked<Body> {
        for &(class, default) in &self.defaults {
            if self.typing.code(class).is_none() {
                self.typing.fit(class, default)?;
            }
        }
        for class in self.inferred {
            let ty = self
                .typing
                .code(class)
                .ok_or("a type in the result is open: give it after a colon")?;
            for statement in &mut self.body.statements {
                *statement = statement.replace(&format!("${}$", class.0), &ty);
            }
        }
        Ok(self.body)
    }
}
