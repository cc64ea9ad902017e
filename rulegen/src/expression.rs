//! Checks guards and computed constants, and turns them into Rust.
//!
//! The language is total and pure, on wrapping 64-bit integers, so that each expression has a
//! counterpart in the theory of bit vectors. Only lowering rules may ask the context a `query`.

use crate::Checked;
use crate::syntax::{Expr, Role};
use crate::typing::{Class, Typing};
use crate::vocabulary::{Vocabulary, check_count};
use std::collections::BTreeMap;

/// The built-in functions: name, number of integer arguments, result, and Rust over `a` and `b`.
const FUNCTIONS: [(&str, usize, &str, &str); 11] = [
    (
        "sext",
        2,
        "Int",
        "a.wrapping_shl(b.wrapping_neg() as u32).wrapping_shr(b.wrapping_neg() as u32)",
    ),
    ("zext", 2, "Int", "a & ushr(-1, b.wrapping_neg())"),
    ("ushr", 2, "Int", "(a as u64).wrapping_shr(b as u32) as i64"),
    ("min", 2, "Int", "a.min(b)"),
    ("max", 2, "Int", "a.max(b)"),
    ("clz", 1, "Int", "a.leading_zeros().into()"),
    ("ctz", 1, "Int", "a.trailing_zeros().into()"),
    ("popcnt", 1, "Int", "a.count_ones().into()"),
    ("ult", 2, "Bool", "(a as u64) < b as u64"),
    ("fits", 2, "Bool", "sext(a, b) == a"),
    ("fits_unsigned", 2, "Bool", "zext(a, b) == a"),
];

/// How deep definitions may nest, which is what stops a circular one.
pub const MAX_NESTING: usize = 32;

/// The Rust module that defines the built-in functions.
pub fn builtin_module() -> String {
    let functions = FUNCTIONS.map(|(name, count, result, body)| {
        let params = ["a: i64", "b: i64"][..count].join(", ");
        format!(
            "    #[inline]\n    pub fn {name}({params}) -> {} {{ {body} }}\n",
            rust_type(result)
        )
    });
    format!("#[allow(dead_code)]\nmod builtin {{\n{}}}\n", functions.concat())
}

/// The Rust type of a kind. Those that the language does not know must be in scope.
pub fn rust_type(kind: &str) -> &str {
    match kind {
        "Int" => "i64",
        "Bool" => "bool",
        "Unit" => "()",
        _ => kind,
    }
}

/// Rust code, and the kind of thing that it yields.
#[derive(Clone, Debug)]
pub struct Code {
    pub rust: String,
    pub kind: String,
    /// For a value, the class of its type. For a type, its class.
    pub class: Option<Class>,
    /// For a matched value, the operand numbers that lead to it from the root.
    pub path: Option<Vec<usize>>,
}

impl Code {
    pub fn new(kind: &str, rust: String) -> Code {
        Code { rust, kind: kind.into(), class: None, path: None }
    }

    pub fn with_class(self, class: Class) -> Code {
        Code { class: Some(class), ..self }
    }

    /// The code, if it is of the kind wanted.
    pub fn of_kind(self, kind: &str) -> Checked<String> {
        if self.kind == kind {
            Ok(self.rust)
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
            Expr::Number(number) => Ok(Code::new("Int", format!("({number}_i64)"))),
            Expr::Name(name) => self.name(name),
            Expr::Property(name, property) => self.property(name, property),
            Expr::Unary(sign, operand) => {
                let kind = if sign == "!" { "Bool" } else { "Int" };
                let operand = self.expect(operand, kind)?;
                let rust = if sign == "-" {
                    format!("{operand}.wrapping_neg()")
                } else {
                    format!("(!{operand})")
                };
                Ok(Code::new(kind, rust))
            }
            Expr::Binary(sign, operands) => self.binary(sign, operands),
            Expr::Choice(parts) => {
                let (condition, then) = (self.expect(&parts[0], "Bool")?, self.compile(&parts[1])?);
                let otherwise = self.expect(&parts[2], &then.kind)?;
                Ok(Code::new(
                    &then.kind,
                    format!("(if {condition} {{ {} }} else {{ {otherwise} }})", then.rust),
                ))
            }
            Expr::Call(name, arguments) => self.call(name, arguments),
        }
    }

    pub fn expect(self, expr: &Expr, kind: &str) -> Checked<String> {
        self.compile(expr)?.of_kind(kind)
    }

    pub fn name(self, name: &str) -> Checked<Code> {
        let ty = self.vocabulary.sets.get(name).and_then(|&mask| self.vocabulary.only_member(mask));
        match self.scope.get(name) {
            Some(code) => Ok(code.clone()),
            None => ty.map_or_else(|| self.call(name, &[]), |ty| Ok(Code::new("Type", ty))),
        }
    }

    /// Rust code for a type, or for the type of a value.
    pub fn type_of(self, name: &str) -> Checked<String> {
        let code = self.name(name)?;
        code.class
            .and_then(|class| self.typing.code(class))
            .map_or_else(|| code.of_kind("Type"), Ok)
    }

    fn property(self, name: &str, property: &str) -> Checked<Code> {
        let ty = self.type_of(name)?;
        let bits = format!("i64::from({ty}.bits())");
        let rust = match property {
            "bits" => bits,
            "bytes" => format!("i64::from({ty}.bytes())"),
            "mask" => format!("builtin::zext(-1, {bits})"),
            "min" => format!("(-1_i64 << ({bits} - 1))"),
            "max" => format!("(!(-1_i64 << ({bits} - 1)))"),
            _ => {
                return Err(format!(
                    "a type has bits, bytes, mask, min and max, but no `{property}`"
                ));
            }
        };
        Ok(Code::new("Int", rust))
    }

    fn binary(self, sign: &str, [left, right]: &[Expr; 2]) -> Checked<Code> {
        let left = self.compile(left)?;
        let (operand, result) = match sign {
            "&&" | "||" => ("Bool", "Bool"),
            "==" | "!=" => (left.kind.as_str(), "Bool"),
            "<" | "<=" | ">" | ">=" => ("Int", "Bool"),
            _ => ("Int", "Int"),
        };
        let (a, b) = (left.clone().of_kind(operand)?, self.expect(right, operand)?);
        let rust = match sign {
            "+" => format!("{a}.wrapping_add({b})"),
            "-" => format!("{a}.wrapping_sub({b})"),
            "*" => format!("{a}.wrapping_mul({b})"),
            "<<" => format!("{a}.wrapping_shl({b} as u32)"),
            ">>" => format!("{a}.wrapping_shr({b} as u32)"),
            _ => format!("({a} {sign} {b})"),
        };
        Ok(Code::new(result, rust))
    }

    fn call(self, name: &str, arguments: &[Expr]) -> Checked<Code> {
        let vocabulary = self.vocabulary;
        if let ("has", [Expr::Name(feature)]) = (name, arguments) {
            let mask =
                vocabulary.features.get(feature).ok_or(format!("`{feature}` is not a feature"))?;
            return Ok(Code::new("Bool", format!("(cx.features() & {mask} != 0)")));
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
        let builtin = FUNCTIONS.iter().find(|function| function.0 == name);
        let (owner, params, result) = match (builtin, vocabulary.callables.get(name)) {
            (Some(&(_, count, result, _)), _) => {
                ("builtin::", vec!["Int".to_string(); count], result)
            }
            (_, Some((Role::Query, query))) => (QUERY, query.params.clone(), query.result.as_str()),
            _ => return Err(format!("`{name}` is not defined")),
        };
        check_count(name, &params, arguments.len())?;
        let arguments =
            arguments.iter().zip(&params).map(|(argument, kind)| self.expect(argument, kind));
        let arguments = arguments.collect::<Checked<Vec<_>>>()?.join(", ");
        Ok(Code::new(result, format!("{owner}{name}({arguments})")))
    }
}

/// How every question to the context starts, so that a guard that asks one can be recognised.
pub const QUERY: &str = "(*cx).";
