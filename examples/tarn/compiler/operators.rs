//! Operators and casts. Signed arithmetic fails on overflow, and unsigned arithmetic wraps.

use super::Result;
use super::expressions::Typed;
use super::statements::Body;
use super::syntax::{At, Expr};
use super::types::Ty;
use planish::{TrapCode, Type, Value};

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

impl<'s> Body<'_, 's> {
    pub fn unary(
        &mut self,
        at: At,
        operator: &str,
        operand: &Expr<'s>,
        hint: Option<&Ty<'s>>,
    ) -> Result<Typed<'s>> {
        let Typed { ty, value } = self.evaluate(operand, hint)?;
        let value = match (operator, &ty) {
            ("!", Ty::Bool | Ty::Integer(_)) => self.code.not(value),
            ("-", Ty::Float) => self.code.fneg(value),
            ("-", Ty::Integer(_)) => {
                let zero = self.code.zero(self.code.type_of(value));
                self.arithmetic(at, "-", &ty, zero, value)?
            }
            _ => return at.fail(format!("{ty} has no `{operator}`")),
        };
        Ok(Typed { ty, value })
    }

    pub fn binary(
        &mut self,
        at: At,
        operator: &str,
        left: &Expr<'s>,
        right: &Expr<'s>,
        hint: Option<&Ty<'s>>,
    ) -> Result<Typed<'s>> {
        if let "&&" | "||" = operator {
            return self.short_circuit(operator == "&&", left, right);
        }
        let is_comparison = COMPARISONS.contains(&operator);
        let hint = hint.filter(|_| !is_comparison);
        // A number takes the type of the other operand.
        let (ty, x, y) = if left.is_number() {
            let Typed { ty, value } = self.evaluate(right, hint)?;
            (ty.clone(), self.value_of(left, &ty)?, value)
        } else {
            let Typed { ty, value } = self.evaluate(left, hint)?;
            (ty.clone(), value, self.value_of(right, &ty)?)
        };
        let value = self.arithmetic(at, operator, &ty, x, y)?;
        Ok(Typed { ty: if is_comparison { Ty::Bool } else { ty }, value })
    }

    pub fn arithmetic(
        &mut self,
        at: At,
        operator: &str,
        ty: &Ty,
        x: Value,
        y: Value,
    ) -> Result<Value> {
        self.move_to(at);
        let (code, is_signed) = (&mut self.code, ty.is_signed());
        Ok(match (ty, operator) {
            (Ty::Integer(_) | Ty::Bool | Ty::Pointer(_), "==") => code.eq(x, y),
            (Ty::Integer(_) | Ty::Bool | Ty::Pointer(_), "!=") => code.ne(x, y),
            (Ty::Integer(_) | Ty::Float, ">") => self.arithmetic(at, "<", ty, y, x)?,
            (Ty::Integer(_) | Ty::Float, ">=") => self.arithmetic(at, "<=", ty, y, x)?,
            (_, "+") if is_signed => code.sadd_checked(x, y, TrapCode::OVERFLOW),
            (_, "-") if is_signed => code.ssub_checked(x, y, TrapCode::OVERFLOW),
            (_, "*") if is_signed => code.smul_checked(x, y, TrapCode::OVERFLOW),
            (_, "/") if is_signed => code.sdiv(x, y),
            (_, "%") if is_signed => code.srem(x, y),
            (_, ">>") if is_signed => code.sshr(x, y),
            (_, "<") if is_signed => code.slt(x, y),
            (_, "<=") if is_signed => code.sle(x, y),
            (Ty::Integer(_), "+") => code.add(x, y),
            (Ty::Integer(_), "-") => code.sub(x, y),
            (Ty::Integer(_), "*") => code.mul(x, y),
            (Ty::Integer(_), "/") => code.udiv(x, y),
            (Ty::Integer(_), "%") => code.urem(x, y),
            (Ty::Integer(_), "&") => code.and(x, y),
            (Ty::Integer(_), "|") => code.or(x, y),
            (Ty::Integer(_), "^") => code.xor(x, y),
            (Ty::Integer(_), "<<") => code.shl(x, y),
            (Ty::Integer(_), ">>") => code.ushr(x, y),
            (Ty::Integer(_), "<") => code.ult(x, y),
            (Ty::Integer(_), "<=") => code.ule(x, y),
            (Ty::Float, "+") => code.fadd(x, y),
            (Ty::Float, "-") => code.fsub(x, y),
            (Ty::Float, "*") => code.fmul(x, y),
            (Ty::Float, "/") => code.fdiv(x, y),
            (Ty::Float, "==") => code.feq(x, y),
            (Ty::Float, "!=") => code.fne(x, y),
            (Ty::Float, "<") => code.flt(x, y),
            (Ty::Float, "<=") => code.fle(x, y),
            _ => return at.fail(format!("{ty} has no `{operator}`")),
        })
    }

    fn short_circuit(
        &mut self,
        is_and: bool,
        left: &Expr<'s>,
        right: &Expr<'s>,
    ) -> Result<Typed<'s>> {
        let left = self.value_of(left, &Ty::Bool)?;
        let (outcome, rest, done) =
            (self.code.variable(left), self.code.add_block(), self.code.add_block());
        let (yes, no) = if is_and { (rest, done) } else { (done, rest) };
        self.code.branch(left, yes, no);

        self.code.switch_to(rest);
        let right = self.value_of(right, &Ty::Bool)?;
        self.code.set(outcome, right);
        self.code.jump(done);

        self.code.switch_to(done);
        Ok(Typed { ty: Ty::Bool, value: self.code.get(outcome) })
    }

    pub fn cast(&mut self, expr: &Expr<'s>, to: Ty<'s>) -> Result<Typed<'s>> {
        let Typed { ty: from, value } = self.evaluate(expr, None)?;
        let (code, types) = (&mut self.code, &self.program.types);
        let (target, growth) = (types.machine(&to)?, types.size(&to)?.cmp(&types.size(&from)?));
        let value = match (&from, &to) {
            (Ty::Integer(_), Ty::Integer(_)) if growth.is_eq() => value,
            (Ty::Integer(_), Ty::Integer(_)) if growth.is_lt() => code.trunc(target, value),
            (_, Ty::Integer(_)) if from.is_signed() => code.sext(target, value),
            (Ty::Integer(_) | Ty::Bool, Ty::Integer(_)) => code.zext(target, value),
            (_, Ty::Float) if from.is_signed() => code.sint_to_float(Type::F64, value),
            (Ty::Integer(_), Ty::Float) => code.uint_to_float(Type::F64, value),
            (Ty::Float, _) if to.is_signed() => code.float_to_sint(target, value),
            (Ty::Float, Ty::Integer(_)) => code.float_to_uint(target, value),
            _ => return expr.at.fail(format!("{from} cannot become {to}")),
        };
        Ok(Typed { ty: to, value })
    }
}
