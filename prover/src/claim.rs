//! States in SMT that an instance of a rule is wrong, so that a model is a counterexample.
//!
//! The operands of the root have been computed, so none of them trapped or was undefined. A rule is
//! then right if, wherever its guards hold and the root is defined, its steps are defined, trap just
//! when the root does and with the same code, and otherwise yield a value that the root may yield.

use crate::forms::widths_agree;
use crate::meaning::{self, Meaning, Scalar};
use crate::term::{INDEX_WIDTH, Term};
use crate::{Inputs, Instance};
use anyhow::{Context, Result, bail};
use planish_rulegen::model::{Head, Node, Path};
use planish_ssa::{Effect, Op, Operand, TrapCode, Type};
use std::collections::BTreeMap;

/// That an instance is wrong: both parts hold at once.
pub struct Claim {
    /// The guards hold and the two sides differ.
    pub is_wrong: Term,
    /// Each constant count is within its type. With this kept apart, instances that differ only in
    /// the types of their counts have the same first part, and are proved together.
    pub counts_fit: Term,
}

/// The variable that holds the input at a path.
pub fn input(path: &Path) -> Term {
    Term::variable(&path.iter().map(usize::to_string).collect::<String>())
}

/// The claim that an instance is wrong. It fails if something in the rule has no meaning.
pub fn against(instance: &Instance) -> Result<Claim> {
    let mut encoder = Encoder {
        instance,
        fixed: instance.fixed_constants(),
        matched: BTreeMap::new(),
        steps: Vec::new(),
        assumed: Term::truth(true),
        choices: 0,
    };
    let root = Path::new();
    let (op, original) = (instance.op(&root).context("the root is no op")?, encoder.apply(&root)?);
    let code = encoder.trap_code(op, Some(&Head::Immediate(root).into()))?;
    for guard in instance.guards() {
        let holds = encoder.expression(guard, true)?;
        encoder.assume(&holds);
    }
    let ending = encoder.run_steps()?;
    let result = encoder.scalar(&instance.variant.result)?;

    let returns = ending.is_undefined.with("or", &ending.traps).map("not");
    let agrees = returns.with("and", &agreement(op, &original.result, &result));
    let without_answer = match op.effect() {
        Effect::Check => ending
            .is_undefined
            .map("not")
            .with("and", &ending.traps)
            .with("and", &ending.code.test("=", &code)),
        Effect::Partial => Term::truth(true),
        _ => returns,
    };
    let is_right = original.fails.choose(&without_answer, &agrees);

    let counts = instance
        .constants()
        .filter(|&path| instance.is_count(path) && !encoder.fixed.contains_key(path));
    let counts_fit = counts.filter(|path| instance.ty(path) != Type::I64).map(|path| {
        input(path).low(instance.ty(path).bits()).extend(true, 64).test("=", &input(path))
    });
    Ok(Claim {
        is_wrong: encoder.assumed.with("and", &is_right.map("not")),
        counts_fit: counts_fit.fold(Term::truth(true), |all, fits| all.with("and", &fits)),
    })
}

/// Whether a result may stand for the original. Since a claim denies this, a model may choose any
/// bit to differ at.
fn agreement(op: Op, original: &Scalar, result: &Scalar) -> Term {
    if !original.bits.moves_bits() || original.ty.is_float() {
        return original.allows(op, result);
    }
    let index = Term::variable("index")
        .low(original.bits.width().ilog2().max(1))
        .extend(false, INDEX_WIDTH);
    original.bits.bit(&index).test("=", &result.bits.bit(&index))
}

/// The number that a method of a rule's context yields.
pub fn extern_value(name: &str) -> Result<i64> {
    match name {
        "division_code" => Ok(TrapCode::DIVISION.0.into()),
        _ => bail!("the extern `{name}` has no meaning in SMT"),
    }
}

/// How a rule's steps end. Nothing after a trap counts.
struct Ending {
    is_undefined: Term,
    traps: Term,
    code: Term,
}

struct Encoder<'a> {
    instance: &'a Instance<'a>,
    /// The constants that the guards allow one value of.
    fixed: Inputs,
    matched: BTreeMap<Path, Scalar>,
    steps: Vec<Scalar>,
    assumed: Term,
    /// How many ops have been given a variable for what they leave unspecified.
    choices: usize,
}

impl Encoder<'_> {
    fn assume(&mut self, fact: &Term) {
        self.assumed = self.assumed.with("and", fact);
    }

    fn meaning(&mut self, op: Op, ty: Type, operands: &[Scalar]) -> Result<Meaning> {
        self.choices += 1;
        meaning::of_op(op, ty, operands, &Term::variable(&format!("choice{}", self.choices)))
    }

    /// The meaning of the op that is matched at a path.
    fn apply(&mut self, path: &Path) -> Result<Meaning> {
        let operands = self.instance.operands(path);
        let operands = operands.iter().map(|path| self.value(path)).collect::<Result<Vec<_>>>()?;
        let op = self.instance.op(path).context("no op is matched")?;
        self.meaning(op, self.instance.ty(path), &operands)
    }

    fn value(&mut self, path: &Path) -> Result<Scalar> {
        if let Some(known) = self.matched.get(path) {
            return Ok(known.clone());
        }
        let value = match self.instance.op(path).filter(|_| !self.instance.is_constant(path)) {
            None => {
                let fixed = self.fixed.get(path).map(|&bits| Term::number(bits, 64));
                Scalar::new(self.instance.ty(path), &fixed.unwrap_or_else(|| input(path)))
            }
            Some(op) => {
                let Meaning { result, fails } = self.apply(path)?;
                if op.effect() != Effect::Pure {
                    self.assume(&fails.map("not"));
                }
                result
            }
        };
        self.matched.insert(path.clone(), value.clone());
        Ok(value)
    }

    fn scalar(&mut self, node: &Node) -> Result<Scalar> {
        match &node.head {
            Head::Value(path) => self.value(&self.instance.original(path)),
            Head::Step(index) => Ok(self.steps[*index].clone()),
            head => bail!("{head:?} has no meaning in SMT"),
        }
    }

    /// An integer, or with `is_test` a truth value.
    fn expression(&mut self, node: &Node, is_test: bool) -> Result<Term> {
        if let Some(known) = self.instance.compute(node, &self.fixed) {
            return Ok(if is_test { Term::truth(known == 1) } else { Term::number(known, 64) });
        }
        let mut operand = |index: usize, is_test| self.expression(&node.operands[index], is_test);
        Ok(match &node.head {
            Head::Not => operand(0, true)?.map("not"),
            Head::And => operand(0, true)?.with("and", &operand(1, true)?),
            Head::Or => operand(0, true)?.with("or", &operand(1, true)?),
            Head::Equal => operand(0, false)?.test("=", &operand(1, false)?),
            Head::Choice => operand(0, true)?.choose(&operand(1, is_test)?, &operand(2, is_test)?),
            Head::Builtin(name) => {
                let operands = (0..node.operands.len()).map(|index| operand(index, false));
                meaning::of_builtin(name, &operands.collect::<Result<Vec<_>>>()?)?
            }
            Head::Bits(path) if self.instance.is_count(path) => input(path),
            Head::Bits(path) => self.value(path)?.bits.extend(true, 64),
            Head::Immediate(path) => {
                Term::variable(&format!("code{}", input(path).print().0)).low(32).extend(false, 64)
            }
            Head::Step(index) => self.steps[*index].bits.clone(),
            head => bail!("{head:?} has no meaning in SMT"),
        })
    }

    /// The code with which an op would trap.
    fn trap_code(&mut self, op: Op, operand: Option<&Node>) -> Result<Term> {
        Ok(match operand.filter(|_| op.info().takes(Operand::TrapCode)) {
            Some(operand) => self.expression(operand, false)?.low(32),
            None => Term::number(TrapCode::DIVISION.0.into(), 32),
        })
    }

    fn run_steps(&mut self) -> Result<Ending> {
        let never = Term::truth(false);
        let mut ending =
            Ending { is_undefined: never.clone(), traps: never, code: Term::number(0, 32) };
        for step in &self.instance.variant.steps {
            let ty = step.operands.first().and_then(|ty| self.instance.type_named(ty));
            let value = match (&step.head, ty) {
                (Head::Constant, Some(ty)) => {
                    Scalar::new(ty, &self.expression(&step.operands[1], false)?)
                }
                (Head::Op(name, _), Some(ty)) => {
                    let op = Op::from_name(name).context("an op is unknown")?;
                    self.run_op(op, ty, &step.operands[1..], &mut ending)?
                }
                (Head::Extern(name), _) => {
                    Scalar::new(Type::I64, &Term::number(extern_value(name)?, 64))
                }
                (head, _) => bail!("{head:?} has no meaning in SMT"),
            };
            self.steps.push(value);
        }
        Ok(ending)
    }

    fn run_op(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Node],
        ending: &mut Ending,
    ) -> Result<Scalar> {
        let (values, rest) = operands.split_at(op.value_count());
        let values = values.iter().map(|value| self.scalar(value)).collect::<Result<Vec<_>>>()?;
        if values.first().is_some_and(|first| !widths_agree(op, ty, first.ty)) {
            // The verifier would refuse it, so the guards must never let it be built.
            ending.is_undefined = Term::truth(true);
            return Ok(Scalar::new(ty, &Term::number(0, 64)));
        }
        let Meaning { result, fails } = self.meaning(op, ty, &values)?;
        match op.effect() {
            Effect::Check => {
                ending.code = ending.traps.choose(&ending.code, &self.trap_code(op, rest.first())?);
                ending.traps = ending.traps.with("or", &fails);
            }
            Effect::Partial => {
                let is_reached = ending.traps.map("not");
                ending.is_undefined =
                    ending.is_undefined.with("or", &is_reached.with("and", &fails));
            }
            _ => {}
        }
        Ok(result)
    }
}
