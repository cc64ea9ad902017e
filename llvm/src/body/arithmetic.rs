//! The operations that touch neither memory nor control, as instructions or constant expressions.
//!
//! The two differ in little: an expression has parentheses, and states the type of each operand.

use super::{Body, Operand};
use crate::Result;
use crate::expand::float::Predicate;
use crate::types::Ty;
use planish_ssa::{Emit, Inst, Op, Type};

impl Body<'_, '_> {
    /// Takes what follows `opcode`, but for an expression's closing parenthesis. An opcode that is
    /// no such operation takes nothing.
    #[inline]
    pub(super) fn operation(&mut self, opcode: &str) -> Result<Option<Operand>> {
        let result = match opcode {
            "getelementptr" => self.element_address(),
            "icmp" => self.compare_integers(),
            "fcmp" => self.compare_floats(),
            "add" => self.integer_binary(Op::Add),
            "sub" => self.integer_binary(Op::Sub),
            "mul" => self.integer_binary(Op::Mul),
            "sdiv" => self.integer_binary(Op::SdivUnchecked),
            "udiv" => self.integer_binary(Op::UdivUnchecked),
            "srem" => self.integer_binary(Op::SremUnchecked),
            "urem" => self.integer_binary(Op::UremUnchecked),
            "and" => self.integer_binary(Op::And),
            "or" => self.integer_binary(Op::Or),
            "xor" => self.integer_binary(Op::Xor),
            "shl" => self.integer_binary(Op::Shl),
            "lshr" => self.integer_binary(Op::Ushr),
            "ashr" => self.integer_binary(Op::Sshr),
            "fadd" => self.float_binary(Op::Fadd),
            "fsub" => self.float_binary(Op::Fsub),
            "fmul" => self.float_binary(Op::Fmul),
            "fdiv" => self.float_binary(Op::Fdiv),
            "frem" => self.float_remainder(),
            "fneg" => self.float_negation(),
            "select" => self.select(),
            "freeze" => self.operand(),
            "extractvalue" => self.extract_value(),
            "insertvalue" => self.insert_value(),
            "extractelement" => self.extract_lane(),
            "insertelement" => self.insert_lane(),
            "shufflevector" => self.shuffle(),
            _ => return self.cast(opcode),
        };
        result.map(Some)
    }

    /// Takes the flags after an opcode, and says whether `inbounds` is one. The others only allow
    /// poison or inexact floats, so it is always right to drop them.
    #[inline(always)]
    pub(super) fn flags(&mut self) -> Result<bool> {
        let is_in_bounds = self.text.eat_word("inbounds");
        if self.text.is_at_common_type() { Ok(is_in_bounds) } else { self.more_flags(is_in_bounds) }
    }

    fn more_flags(&mut self, mut is_in_bounds: bool) -> Result<bool> {
        while !self.text.is_at_common_type() {
            let word = self.text.peek_word();
            match word {
                "inbounds" => is_in_bounds = true,
                "nsw" | "nuw" | "nusw" | "exact" | "disjoint" | "nneg" | "samesign" | "fast"
                | "nnan" | "ninf" | "nsz" | "arcp" | "contract" | "afn" | "reassoc" => {}
                "inrange" => {
                    self.text.word();
                    self.text.skip_arguments()?;
                    continue;
                }
                _ => break,
            }
            self.text.skip_word(word);
        }
        Ok(is_in_bounds)
    }

    /// Takes the parenthesis that opens a constant expression, if this is one.
    #[inline]
    pub(super) fn open_expression(&mut self) -> Result {
        if self.depth > 0 { self.text.expect(b'(') } else { Ok(()) }
    }

    /// Takes an operation's flags and its first operand.
    #[inline]
    pub(super) fn first_operand(&mut self) -> Result<Operand> {
        self.flags()?;
        self.open_expression()?;
        self.operand()
    }

    /// Takes a comma, a type and a value.
    #[inline]
    pub(super) fn next_operand(&mut self) -> Result<Operand> {
        self.text.expect(b',')?;
        self.operand()
    }

    /// Takes two operands of one type.
    #[inline]
    fn operand_pair(&mut self) -> Result<[Operand; 2]> {
        let x = self.first_operand()?;
        self.text.expect(b',')?;
        let value = if self.depth > 0 { self.operand_of(x.ty)? } else { self.value(x.ty)? };
        Ok([x, Operand { value, ..x }])
    }

    fn integer_binary(&mut self, op: Op) -> Result<Operand> {
        let operands = self.operand_pair()?;
        if operands[0].ty.scalar().is_none()
            && let Some(result) = self.packed_integer_binary(op, operands)
        {
            return result;
        }
        self.lanewise(operands, |body, pair| body.integer_lane(op, pair))
    }

    /// Arithmetic, logic or a shift, on two integers of any one width.
    #[inline]
    pub(super) fn integer_lane(&mut self, op: Op, [x, y]: [Operand; 2]) -> Result<Operand> {
        if let Some(bits) = self.unit.types.wide_bits(x.ty) {
            return self.wide_binary(op, bits, [x, y]);
        }
        let bits = self.int_bits(x.ty)?;
        Ok(Operand { value: self.int(bits).binary(op, x.value, y.value), ..x })
    }

    fn float_binary(&mut self, op: Op) -> Result<Operand> {
        let operands = self.operand_pair()?;
        self.float_operation(op, operands)
    }

    fn float_remainder(&mut self) -> Result<Operand> {
        let operands = self.operand_pair()?;
        self.lanewise(operands, |body, [x, y]| body.call_math("fmod", &[x, y], x.ty))
    }

    fn float_negation(&mut self) -> Result<Operand> {
        let operand = self.first_operand()?;
        self.float_operation(Op::Fneg, [operand])
    }

    pub(super) fn compare_integers(&mut self) -> Result<Operand> {
        self.text.eat_word("samesign");
        let before = self.text;
        let (op, is_swapped) = match self.text.word() {
            "eq" => (Op::Eq, false),
            "ne" => (Op::Ne, false),
            "slt" => (Op::Slt, false),
            "sle" => (Op::Sle, false),
            "sgt" => (Op::Slt, true),
            "sge" => (Op::Sle, true),
            "ult" => (Op::Ult, false),
            "ule" => (Op::Ule, false),
            "ugt" => (Op::Ult, true),
            "uge" => (Op::Ule, true),
            _ => return Err(before.expected("a comparison, such as `eq` or `slt`")),
        };
        let [x, y] = self.operand_pair()?;
        let operands = if is_swapped { [y, x] } else { [x, y] };
        if x.ty.scalar().is_none()
            && let Some(result) = self.packed_integer_comparison(op, operands)
        {
            return result;
        }
        self.lanewise(operands, |body, [x, y]| {
            let value = match x.ty.int_bits() {
                Some(bits) => body.int(bits).compare(op, x.value, y.value),
                None if x.ty == Ty::PTR => {
                    body.builder.emit(Inst::new(op, Type::BOOL, &[x.value, y.value]))
                }
                None => match body.unit.types.wide_bits(x.ty) {
                    Some(bits) => body.wide_compare(op, bits, [x, y]),
                    None => return Err(body.wrong_type("an integer or a pointer", x.ty)),
                },
            };
            Ok(Operand { value, ty: Ty::BOOL })
        })
    }

    fn compare_floats(&mut self) -> Result<Operand> {
        self.flags()?;
        let before = self.text;
        let predicate = Predicate::from_name(self.text.word());
        let predicate = predicate.ok_or_else(|| before.expected("a comparison, such as `oeq`"))?;
        let operands = self.operand_pair()?;
        if let Some(result) = self.packed_float_comparison(predicate, operands) {
            return result;
        }
        self.lanewise(operands, |body, [x, y]| {
            body.float_type(x.ty)?;
            let value = predicate.compare(&mut body.builder, x.value, y.value);
            Ok(Operand { value, ty: Ty::BOOL })
        })
    }

    fn select(&mut self) -> Result<Operand> {
        let (condition, x) = (self.first_operand()?, self.next_operand()?);
        self.text.expect(b',')?;
        let y = Operand { value: self.operand_of(x.ty)?, ..x };
        let choose = |body: &mut Self, [condition, x, y]: [Operand; 3]| {
            body.unit.types.check(condition.ty, Ty::BOOL, body.start)?;
            Ok(Operand { value: body.builder.select(condition.value, x.value, y.value), ..x })
        };
        let operands = [condition, x, y];
        if condition.ty == Ty::BOOL {
            choose(self, operands)
        } else {
            self.packed_select(operands).unwrap_or_else(|| self.lanewise(operands, choose))
        }
    }
}
