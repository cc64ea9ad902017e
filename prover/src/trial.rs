//! Runs both sides of an instance through `ssa/src/eval.rs`. This stands in where the solver gives
//! up, and puts its counterexamples into words.

use crate::claim::extern_value;
use crate::forms::{is_nan, may_change_nan, widths_agree};
use crate::values::{draw, edges};
use crate::{Inputs, Instance};
use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use planish_rulegen::model::{Head, Node, Path};
use planish_ssa::eval::evaluate;
use planish_ssa::{Effect, Op, Operand, TrapCode, Type};
use std::fmt;

/// Inputs that have at most this many bits between them are all tried.
const EXHAUSTIVE_BITS: u32 = 16;
/// How many choices of constants, and of variables for each, are drawn otherwise.
const DRAWS: (usize, usize) = (200, 100);
/// The code of every matched check.
const MATCHED_CODE: i64 = TrapCode::FIRST_USER as i64;
/// What a step yields where any value is allowed.
const GARBAGE: i64 = 0x5a5a_5a5a_5a5a_5a5a;

/// What one side of a rule does.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// It yields these bits.
    Yields(Type, u64),
    /// It yields a value that is not specified.
    Arbitrary,
    /// It traps with this code.
    Traps(i64),
    /// It may do anything.
    Undefined,
}

impl Outcome {
    /// What an op does with operands of these types and bits.
    pub fn of(op: Op, ty: Type, operands: &[(Type, u64)], code: i64) -> Outcome {
        let bits: Vec<u128> = operands.iter().map(|&(_, bits)| bits.into()).collect();
        match (evaluate(op, ty, operands[0].0, &bits), op.effect()) {
            _ if !widths_agree(op, ty, operands[0].0) => Outcome::Undefined,
            (Some(bits), _) => Outcome::Yields(ty, bits as u64),
            (None, Effect::Check) if op.info().takes(Operand::TrapCode) => Outcome::Traps(code),
            (None, Effect::Check) => Outcome::Traps(TrapCode::DIVISION.0.into()),
            (None, Effect::Pure) => Outcome::Arbitrary,
            (None, _) => Outcome::Undefined,
        }
    }

    /// Whether what `op` did may be replaced by something that does `other`.
    pub fn allows(self, op: Op, other: Outcome) -> bool {
        match (self, other) {
            (Outcome::Undefined, _) | (Outcome::Arbitrary, Outcome::Yields(..)) => true,
            (Outcome::Yields(ty, a), Outcome::Yields(_, b)) if may_change_nan(op) => {
                a == b || is_nan(ty, a.into()) && is_nan(ty, b.into())
            }
            _ => self == other,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Outcome::Yields(ty, bits) => write!(f, "yields {bits:#x}:{ty}"),
            Outcome::Arbitrary => write!(f, "yields any value"),
            Outcome::Traps(code) => write!(f, "traps with code {code}"),
            Outcome::Undefined => write!(f, "is undefined or ill-typed"),
        }
    }
}

impl Instance<'_> {
    /// What the code that is matched at a path does. If an operand has no value, it is not reached.
    pub fn original_outcome(&self, path: &Path, inputs: &Inputs) -> Outcome {
        let ty = self.ty(path);
        let Some(op) = self.op(path).filter(|_| !self.is_constant(path)) else {
            return Outcome::Yields(ty, ty.unsigned(inputs[path]));
        };
        let operand = |path: &Path| match self.original_outcome(path, inputs) {
            Outcome::Yields(ty, bits) => Some((ty, bits)),
            _ => None,
        };
        let operands: Option<Vec<_>> = self.operands(path).iter().map(operand).collect();
        operands.map_or(Outcome::Undefined, |operands| Outcome::of(op, ty, &operands, MATCHED_CODE))
    }

    fn rewritten_outcome(&self, inputs: &Inputs) -> Result<Outcome> {
        let mut steps: Vec<(Type, u64)> = Vec::new();
        for step in &self.variant.steps {
            let operand = |node| self.operand(node, &steps, inputs);
            let operands = step.operands.iter().map(operand).collect::<Result<Vec<_>>>()?;
            let ty = operands.first().map(|&(_, index)| Type::from_index(index as u16));
            steps.push(match (&step.head, ty) {
                (Head::Constant, Some(ty)) => (ty, ty.unsigned(operands[1].1 as i64)),
                (Head::Extern(name), _) => (Type::I64, extern_value(name)? as u64),
                (Head::Op(name, _), Some(ty)) => {
                    let op = Op::from_name(name).context("an op is unknown")?;
                    let (values, rest) = operands[1..].split_at(op.value_count());
                    match Outcome::of(op, ty, values, rest.first().map_or(0, |code| code.1 as i64))
                    {
                        Outcome::Yields(ty, bits) => (ty, bits),
                        Outcome::Arbitrary => (ty, ty.unsigned(GARBAGE)),
                        end => return Ok(end),
                    }
                }
                (head, _) => bail!("{head:?} cannot be run"),
            });
        }
        let (ty, bits) = self.operand(&self.variant.result, &steps, inputs)?;
        Ok(Outcome::Yields(ty, bits))
    }

    fn operand(&self, node: &Node, steps: &[(Type, u64)], inputs: &Inputs) -> Result<(Type, u64)> {
        Ok(match &node.head {
            Head::Step(index) => steps[*index],
            Head::Immediate(_) => (Type::I64, MATCHED_CODE as u64),
            Head::Value(path) => match self.original_outcome(&self.original(path), inputs) {
                Outcome::Yields(ty, bits) => (ty, bits),
                _ => bail!("a matched value is missing"),
            },
            _ => (Type::I64, self.compute(node, inputs).context("a number is unknown")? as u64),
        })
    }

    /// Fails, with both outcomes, if the rule is wrong for these inputs. Yields whether it applies.
    pub fn try_on(&self, inputs: &Inputs) -> Result<bool> {
        let before = self.original_outcome(&Path::new(), inputs);
        if before == Outcome::Undefined || !self.may_match(inputs) {
            return Ok(false);
        }
        let (op, after) =
            (self.op(&[]).context("the root is no op")?, self.rewritten_outcome(inputs)?);
        ensure!(
            before.allows(op, after),
            "{} {before}, but what it becomes {after}",
            self.show(inputs)
        );
        Ok(true)
    }

    /// Tries every input if there are few. Otherwise it tries constants that the guards accept, with
    /// every edge value or pair of them and with random values.
    pub fn try_thoroughly(&self) -> Result<()> {
        let (mut random, mut applied) = (Rng::with_seed(0), false);
        let all: Vec<&Path> = self.constants().chain(self.variables()).collect();
        let variables: Vec<&Path> = self.variables().collect();
        if all.iter().map(|path| self.ty(path).bits()).sum::<u32>() <= EXHAUSTIVE_BITS {
            return self
                .try_each(&all, |ty| (0..1 << ty.bits()).collect(), &mut Inputs::new())
                .map(drop);
        }
        let accepted = self.draw_constants(&mut random).context("no constants suit the guards")?;
        let limits = self.constants_at_limits(&accepted, &mut random);
        for (index, mut inputs) in [accepted].into_iter().chain(limits).take(DRAWS.0).enumerate() {
            let draws = if index == 0 { DRAWS.0 * DRAWS.1 } else { DRAWS.1 };
            for _ in 0..draws {
                inputs.extend(self.draw_variables(&mut random));
                applied |= self.try_on(&inputs)?;
            }
            applied |= self.try_each(&variables[..variables.len().min(2)], edges, &mut inputs)?;
        }
        ensure!(applied, "it applied to none of the inputs tried");
        Ok(())
    }

    /// A value for each variable.
    pub fn draw_variables(&self, random: &mut Rng) -> Inputs {
        let value = |path: &Path| (path.clone(), draw(self.ty(path), random) as i64);
        self.variables().map(value).collect()
    }

    /// Tries every combination of `values` at these paths.
    fn try_each(
        &self,
        paths: &[&Path],
        values: fn(Type) -> Vec<u128>,
        inputs: &mut Inputs,
    ) -> Result<bool> {
        let Some((&path, rest)) = paths.split_first() else { return self.try_on(inputs) };
        values(self.ty(path)).into_iter().try_fold(false, |applied, bits| {
            inputs.insert(path.clone(), self.ty(path).wrap(bits as i64));
            Ok(self.try_each(rest, values, inputs)? || applied)
        })
    }
}
