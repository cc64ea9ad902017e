//! Checks guards and computed constants, and turns them into [`Node`]s.
//!
//! The language is total and pure, on wrapping 64-bit integers, so that each expression has a
//! counterpart in the theory of bit vectors. Only lowering rules may ask the context a `query`.

use crate::model::{Head, Node, Path};
use crate::syntax::{Expr, Role};
use crate::typing::{Class, Typing};
use crate::vocabulary::{Vocabulary, check_count};
use crate::{Checked, builtin};
use std::collections::BTreeMap;

/// How deep definitions may nest, which is what stops a circular one.
pub const MAX_NESTING: usize = 32;

/// A node, and the kind of thing that it yields.
#[derive(Clone, Debug)]
pub struct Code {
    pub node: Node,
    pub kind: String,
    /// For a value, the class of its type. For a type, its class.
    pub class: Option<Class>,
    /// For a matched value, the operand numbers that lead to it from the root.
    pub path: Option<Path>,
}

impl Code {
    pub fn new(kind: &str, node: impl Into<Node>) -> Code {
        Code { node: node.into(), kind: kind.into(), class: None, path: None }
    }

    pub fn with_class(self, class: Class) -> Code {
        Code { class: Some(class), ..self }
    }

    /// The node, if it is of the kind wanted.
    pub fn of_kind(self, kind: &str) -> Checked<Node> {
        if self.kind == kind {
            Ok(self.node)
        } else {
            Err(format!("expected {kind}, found {}", self.kind))
        }
    }
}

/// What each variable stands for.
pub type Scope = BTreeMap<String, Code>;

/// Everything that an expression can mention.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub vocabulary: &'a Vocabulary,
    pub typing: &'a Typing<'a>,
    pub scope: &'a Scope,
    pub nesting: usize,
}

impl Environment<'_> {
    pub fn compile(self, expr: &Expr) -> Checked<Code> {
        match expr {
            Expr::Number(number) => Ok(Code::new("Int", Head::Number(*number))),
            Expr::Name(name) => self.name(name),
            Expr::Property(name, property) => self.property(name, property),
            Expr::Unary(sign, operand) => {
                let (kind, head) = match sign.as_str() {
                    "!" => ("Bool", Head::Not),
                    "-" => ("Int", Head::Builtin("neg")),
                    _ => ("Int", Head::Builtin("not")),
                };
                Ok(Code::new(kind, head.of([self.expect(operand, kind)?])))
            }
            Expr::Binary(sign, operands) => self.binary(sign, operands),
            Expr::Choice(parts) => {
                let (condition, then) = (self.expect(&parts[0], "Bool")?, self.compile(&parts[1])?);
                let otherwise = self.expect(&parts[2], &then.kind)?;
                Ok(Code::new(&then.kind, Head::Choice.of([condition, then.node, otherwise])))
            }
            Expr::Call(name, arguments) => self.call(name, arguments),
        }
    }

    pub fn expect(self, expr: &Expr, kind: &str) -> Checked<Node> {
        self.compile(expr)?.of_kind(kind)
    }

    pub fn name(self, name: &str) -> Checked<Code> {
        let ty = self.vocabulary.sets.get(name).and_then(|&mask| self.vocabulary.only_member(mask));
        match self.scope.get(name) {
            Some(code) => Ok(code.clone()),
            None => ty.map_or_else(|| self.call(name, &[]), |ty| Ok(Code::new("Type", ty))),
        }
    }

    /// A type, or the type of a value.
    fn type_of(self, name: &str) -> Checked<Node> {
        let code = self.name(name)?;
        code.class
            .and_then(|class| self.typing.type_of(class))
            .map_or_else(|| code.of_kind("Type"), Ok)
    }

    fn property(self, name: &str, property: &str) -> Checked<Code> {
        let bits = Head::Width.of([self.type_of(name)?]);
        let number = |number| Node::from(Head::Number(number));
        let apply = |name, a, b| Head::Builtin(name).of([a, b]);
        let least = |bits| apply("shl", number(-1), apply("sub", bits, number(1)));
        let node = match property {
            "bits" => bits,
            "bytes" => apply("ushr", apply("add", bits, number(7)), number(3)),
            "mask" => apply("zext", number(-1), bits),
            "min" => least(bits),
            "max" => Head::Builtin("not").of([least(bits)]),
            _ => {
                return Err(format!(
                    "a type has bits, bytes, mask, min and max, but no `{property}`"
                ));
            }
        };
        Ok(Code::new("Int", node))
    }

    fn binary(self, sign: &str, [left, right]: &[Expr; 2]) -> Checked<Code> {
        let left = self.compile(left)?;
        let arithmetic = |name| ("Int", Head::Builtin(name), "Int");
        let (operand, head, result) = match sign {
            "&&" => ("Bool", Head::And, "Bool"),
            "||" => ("Bool", Head::Or, "Bool"),
            "==" | "!=" => (left.kind.as_str(), Head::Equal, "Bool"),
            "<" | ">" => ("Int", Head::Builtin("slt"), "Bool"),
            "<=" | ">=" => ("Int", Head::Builtin("sle"), "Bool"),
            "+" => arithmetic("add"),
            "-" => arithmetic("sub"),
            "*" => arithmetic("mul"),
            "&" => arithmetic("and"),
            "|" => arithmetic("or"),
            "^" => arithmetic("xor"),
            "<<" => arithmetic("shl"),
            ">>" => arithmetic("sshr"),
            _ => unreachable!("the parser knows no other operator"),
        };
        let (a, b) = (left.clone().of_kind(operand)?, self.expect(right, operand)?);
        let node = match sign {
            ">" | ">=" => head.of([b, a]),
            "!=" => Head::Not.of([head.of([a, b])]),
            _ => head.of([a, b]),
        };
        Ok(Code::new(result, node))
    }

    fn call(self, name: &str, arguments: &[Expr]) -> Checked<Code> {
        let vocabulary = self.vocabulary;
        if let ("has", [Expr::Name(feature)]) = (name, arguments) {
            let mask =
                vocabulary.features.get(feature).ok_or(format!("`{feature}` is not a feature"))?;
            return Ok(Code::new("Bool", Head::Feature(*mask)));
        }
        if let Some((params, body)) = vocabulary.definitions.get(name) {
            check_count(name, params, arguments.len())?;
            if self.nesting == MAX_NESTING {
                return Err(format!("`{name}` is defined by itself"));
            }
            let bind =
                |(param, argument): (&String, _)| Ok((param.clone(), self.compile(argument)?));
            let scope = params.iter().zip(arguments).map(bind).collect::<Checked<Scope>>()?;
            return Environment { scope: &scope, nesting: self.nesting + 1, ..self }.compile(body);
        }
        let (head, params, result) = match (builtin::named(name), vocabulary.callables.get(name)) {
            (Some(builtin), _) => (
                Head::Builtin(builtin.name),
                vec!["Int".to_string(); builtin.operand_count],
                if builtin.is_test { "Bool" } else { "Int" },
            ),
            (_, Some((Role::Query, query))) => {
                (Head::Query(name.into()), query.params.clone(), query.result.as_str())
            }
            _ => return Err(format!("`{name}` is not defined")),
        };
        check_count(name, &params, arguments.len())?;
        let arguments =
            arguments.iter().zip(&params).map(|(argument, kind)| self.expect(argument, kind));
        Ok(Code::new(result, head.of(arguments.collect::<Checked<Vec<_>>>()?)))
    }
}
