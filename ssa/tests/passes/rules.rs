//! Builds code in the shape of each rule's pattern, and checks that simplifying it keeps its value.
//!
//! Guards are ignored and types and constants are random, so most of the code is a near miss.

use crate::random::Random;
use cranelift_entity::PrimaryMap;
use planish_rulegen::Source;
use planish_rulegen::syntax::{Declaration, Expr, Form, Item, Shorthand, Term};
use planish_ssa::eval::evaluate;
use planish_ssa::passes::{Optimizer, Pass};
use planish_ssa::verify::verify_module;
use planish_ssa::*;
use std::collections::HashMap;

const INPUTS_PER_FUNCTION: usize = 24;

#[derive(Default)]
struct Rules {
    patterns: Vec<(String, Term)>,
    shorthands: HashMap<String, Vec<Shorthand>>,
}

fn read_rules() -> Rules {
    let mut rules = Rules::default();
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")).unwrap();
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        for (place, item) in Source::new(&path.to_string_lossy(), text).items().unwrap() {
            match item {
                Item::Rule(rule) => rules.patterns.push((place, rule.pattern)),
                Item::Declaration(name, Declaration::Shorthand(alternative)) => {
                    rules.shorthands.entry(name).or_default().push(alternative);
                }
                _ => {}
            }
        }
    }
    rules
}

/// The variable that a term is, as a value or as a constant.
fn variable(term: &Term) -> Option<&String> {
    match &term.form {
        Form::Name(name) | Form::Constant(Expr::Name(name)) => Some(name),
        _ => None,
    }
}

/// The body of a named pattern, with the operands of one use in place of its outputs.
fn substitute(body: &Term, outputs: &[Term], operands: &[Term]) -> Term {
    let operand = |name: Option<&String>| {
        let index = outputs.iter().position(|output| name.is_some() && variable(output) == name)?;
        Some(&operands[index])
    };
    let mut term = body.clone();
    if let Some(operand) = operand(variable(body)) {
        term = operand.clone();
    } else if let Form::Apply(_, parts) = &mut term.form {
        parts.iter_mut().for_each(|part| *part = substitute(part, outputs, operands));
    } else if variable(body).is_some() && matches!(body.form, Form::Constant(_)) {
        term.form = Form::Constant(Expr::Name("_".into()));
    }
    if body.binding.is_some() {
        term.binding = operand(body.binding.as_ref()).and_then(variable).cloned();
    }
    term
}

struct Instance<'a> {
    rules: &'a Rules,
    random: &'a mut Random,
    builder: FunctionBuilder,
    values: HashMap<String, Value>,
    types: HashMap<String, Type>,
}

impl Instance<'_> {
    /// The type that a term must have, if the pattern has decided it.
    fn demanded_type(&self, term: &Term) -> Option<Type> {
        let annotated = term.annotations.iter().find_map(|annotation| match annotation {
            Expr::Name(name) => Type::from_name(name).or(self.types.get(name).copied()),
            _ => None,
        });
        annotated.or_else(|| self.types.get(variable(term)?).copied())
    }

    fn any_type(&mut self, set: TypeSet) -> Type {
        std::iter::repeat_with(|| self.random.member(set)).find(|ty| !ty.is_compound()).unwrap()
    }

    fn number(&self, expr: &Expr) -> Option<i64> {
        match expr {
            Expr::Number(number) => Some(*number),
            Expr::Name(name) => Some(self.builder.function()[*self.values.get(name)?].bits()),
            Expr::Binary(sign, parts) if sign == "-" => {
                Some(self.number(&parts[0])? - self.number(&parts[1])?)
            }
            Expr::Property(name, property) => {
                let ty = self.types.get(name)?;
                let max = (ty.unsigned(-1) >> 1) as i64;
                Some(match property.as_str() {
                    "bits" => ty.bits().into(),
                    "mask" => ty.unsigned(-1) as i64,
                    "max" => max,
                    _ => !max,
                })
            }
            _ => None,
        }
    }

    fn constant(&mut self, expr: &Expr, ty: Type) -> Value {
        let wanted = self.number(expr).filter(|_| !self.random.one_in(10));
        let bits = wanted.unwrap_or_else(|| self.random.number(ty));
        self.builder.constant(ty, bits)
    }

    /// Builds a term. It gives up where the choices so far leave no way to type it.
    fn term(&mut self, term: &Term, ty: Type) -> Option<Value> {
        for annotation in &term.annotations {
            if let Expr::Name(name) = annotation
                && name.starts_with(char::is_uppercase)
            {
                self.types.insert(name.clone(), ty);
            }
        }
        let value = match &term.form {
            Form::Constant(expr) => self.constant(expr, ty),
            Form::Name(name) => match self.values.get(name) {
                Some(&value) if !self.random.one_in(16) => value,
                _ => self.builder.add_param(self.builder.current_block(), ty),
            },
            Form::Apply(name, operands) => match self.rules.shorthands.get(name) {
                Some(alternatives) => {
                    let chosen = &alternatives[self.random.below(alternatives.len())];
                    self.term(&substitute(&chosen.body, &chosen.outputs, operands), ty)?
                }
                None => self.op(Op::from_name(name).expect("an op"), operands, ty)?,
            },
        };
        for name in term.binding.iter().chain(variable(term)).filter(|&name| name != "_") {
            self.values.entry(name.clone()).or_insert(value);
            self.types.entry(name.clone()).or_insert(ty);
        }
        Some(value)
    }

    fn op(&mut self, op: Op, operands: &[Term], ty: Type) -> Option<Value> {
        let info = op.info();
        let mut variables = [None; 2];
        match info.result {
            TypeRule::T if info.variables[0].contains(ty) => variables[0] = Some(ty),
            result if result == TypeRule::Exact(ty) => {}
            _ => return None,
        }
        let mut args = Vec::new();
        for (term, (_, operand)) in operands.iter().zip(info.operands) {
            let operand_type = match (*operand, &term.form) {
                (Operand::Value(TypeRule::Exact(ty)), _) => ty,
                (Operand::Value(rule), _) => {
                    let index = usize::from(rule == TypeRule::U);
                    let decided = variables[index].or(self.demanded_type(term));
                    let chosen = decided.unwrap_or_else(|| self.any_type(info.variables[index]));
                    *variables[index].insert(chosen)
                }
                (Operand::Bits, Form::Constant(expr)) => return Some(self.constant(expr, ty)),
                (Operand::Bits, _) => return Some(self.constant(&Expr::Name("_".into()), ty)),
                _ => continue,
            };
            args.push(self.term(term, operand_type)?);
        }
        if let [Some(to), Some(from)] = variables
            && (info.has(Trait::Widens) && to.bits() <= from.bits()
                || info.has(Trait::Narrows) && to.bits() >= from.bits())
        {
            return None;
        }
        if op.is_commutative() && self.random.one_in(2) {
            args.swap(0, 1);
        }
        Some(self.builder.emit(Inst::new(op, ty, &args)))
    }
}

/// A module whose one function returns code in the shape of `pattern`, if the dice allow.
fn instantiate(rules: &Rules, pattern: &Term, random: &mut Random) -> Option<Module> {
    let builder = FunctionBuilder::new(Signature::new([Type::VOID; 0], Type::VOID));
    let (values, types) = Default::default();
    let mut instance = Instance { rules, random, builder, values, types };
    let ty = instance.demanded_type(pattern).unwrap_or_else(|| instance.any_type(TypeSet::ANY));
    let result = instance.term(pattern, ty)?;
    instance.builder.ret(Some(result));
    let mut function = instance.builder.finish();
    let params = function.params(function.entry()).iter().map(|&param| function[param].ty);
    function.signature = Signature::new(params.collect::<Vec<_>>(), ty);
    let mut module = Module::new();
    let symbol = module.declare("f");
    module[symbol].definition = Definition::Function(Box::new(function));
    verify_module(&module).is_ok().then_some(module)
}

#[derive(Debug, PartialEq)]
enum Outcome {
    Bits(u128),
    Nan,
    Trap,
    Undefined,
}

fn run(function: &Function, inputs: &[i64]) -> Outcome {
    let constant = |inst: &Inst| u128::from(inst.ty.unsigned(inst.bits()));
    let mut bits: PrimaryMap<Value, u128> = function.values.values().map(constant).collect();
    for (&param, &input) in function.params(function.entry()).iter().zip(inputs) {
        bits[param] = function[param].ty.unsigned(input).into();
    }
    let (&last, body) = function.insts(function.entry()).split_last().unwrap();
    for &value in body {
        let inst = &function[value];
        let args: Vec<_> = inst.args().iter().map(|&arg| bits[arg]).collect();
        match evaluate(inst.op, inst.ty, function[inst.arg(0)].ty, &args) {
            Some(result) => bits[value] = result,
            None if inst.op.effect() == Effect::Check => return Outcome::Trap,
            None => return Outcome::Undefined,
        }
    }
    let result = function.list_of(&function[last])[0];
    let (ty, bits) = (function[result].ty, bits[result]);
    let is_nan = ty.is_float() && evaluate(Op::Funordered, Type::BOOL, ty, &[bits; 2]) == Some(1);
    if is_nan { Outcome::Nan } else { Outcome::Bits(bits) }
}

/// Division by a constant is not a rule, but is judged in the same way.
#[test]
fn division_by_a_constant_is_exact() {
    let (mut random, mut optimizer) = (Random::new(0), Optimizer::default());
    for ty in TypeSet::SMALL_INT.iter() {
        let large: Vec<_> = (0..crate::cases(500)).map(|_| random.number(ty)).collect();
        for divisor in (-128..300).chain(large).filter(|&divisor| ty.wrap(divisor) != 0) {
            for op in [Op::Sdiv, Op::Srem, Op::Udiv, Op::Urem] {
                let mut builder = FunctionBuilder::new(Signature::new([ty], ty));
                let result = builder.binary_constant(op, builder.params()[0], divisor);
                builder.ret(Some(result));
                let old = builder.finish();
                let mut new = old.clone();
                optimizer.run(Pass::Simplify, &Module::new(), &mut new);
                let divides = |&value: &Value| new[value].op.effect() == Effect::Partial;
                let is_least = ty.wrap(divisor) == -1 << (ty.bits() - 1);
                assert!(is_least || !new.insts(new.entry()).iter().any(divides));

                // A multiplier that is slightly off first shows beside the greatest multiples.
                let max = ty.unsigned(-1);
                let magnitudes = [ty.unsigned(divisor), ty.wrap(divisor).unsigned_abs()];
                let ends = [0, max / 2, max / 2 + 1, max].into_iter();
                let multiples = ends.flat_map(|end| magnitudes.map(|it| [end, end - end % it]));
                for near in multiples.flatten().map(|near| near as i64) {
                    for x in [-1, 0, 1].map(|step| near.wrapping_add(step)) {
                        for x in [x, x.wrapping_neg()] {
                            assert_eq!(
                                run(&new, &[x]),
                                run(&old, &[x]),
                                "{op:?}.{ty} {x}, {divisor}"
                            );
                        }
                    }
                }
            }
        }
    }
}

#[test]
fn every_rule_keeps_the_value_of_code_in_its_shape() {
    let (rules, mut optimizer) = (read_rules(), Optimizer::default());
    for (seed, (place, pattern)) in (0..).zip(&rules.patterns) {
        let (mut random, mut built, mut rewritten) = (Random::new(seed), 0, 0);
        for _ in 0..crate::cases(20_000) {
            if built >= crate::cases(300) {
                break;
            }
            let Some(before) = instantiate(&rules, pattern, &mut random) else { continue };
            built += 1;
            let mut after = before.clone();
            let passes = random.pick(&[Pass::Simplify, Pass::Simplify, Pass::Rules, Pass::Rotate]);
            optimizer.run_on_module(&[passes], &mut after).unwrap();
            let show = || format!("{place}\n{}\n{}", text::print(&before), text::print(&after));
            verify_module(&after).unwrap_or_else(|error| panic!("{error}: {}", show()));
            let [old, new] = [&before, &after].map(|module| module.functions().next().unwrap().1);
            rewritten += u32::from(old.insts(old.entry()) != new.insts(new.entry()));
            for _ in 0..INPUTS_PER_FUNCTION {
                let params = old.signature.params.iter();
                let inputs: Vec<_> = params.map(|param| random.number(param.ty)).collect();
                let expected = run(old, &inputs);
                if expected != Outcome::Undefined {
                    assert_eq!(run(new, &inputs), expected, "on {inputs:?}: {}", show());
                }
            }
        }
        assert!(rewritten > 0, "{place}: none of {built} functions in its shape was rewritten");
    }
}
