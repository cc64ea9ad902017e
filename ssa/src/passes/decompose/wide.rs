//! Arithmetic on `i128`, written out on 64-bit halves and without branches.
//!
//! Nothing here looks for constants: `simplify` folds what they make needless.

use crate::ir::*;
use crate::{Editor, Emit};

/// An `i128` as two `i64`.
#[derive(Clone, Copy)]
pub(super) struct Wide {
    pub low: Value,
    pub high: Value,
}

impl Wide {
    /// Emits the reads of the halves of a value that arrives whole.
    pub fn project(editor: &mut Editor, whole: Value) -> Wide {
        Wide {
            low: editor.convert(Op::Trunc, Type::I64, whole),
            high: editor.unary(Op::High, whole),
        }
    }
}

/// What an expanded instruction yields.
pub(super) enum Outcome {
    Wide(Wide),
    Scalar(Value),
}

/// Emits the equivalent of an instruction that takes or yields `i128`. Each such operand is two
/// entries of `operands`.
pub(super) fn expand(editor: &mut Editor, inst: Inst, operands: &[Value]) -> Outcome {
    let operand = |index: usize| Wide { low: operands[2 * index], high: operands[2 * index + 1] };
    let mut halves = Halves { editor };
    if inst.ty != Type::I128 {
        return Outcome::Scalar(match inst.op {
            Op::High => operand(0).high,
            Op::Trunc if inst.ty == Type::I64 => operand(0).low,
            Op::Trunc => editor.convert(Op::Trunc, inst.ty, operand(0).low),
            // Only the count is wide, and its low half holds all that matters.
            Op::Shl | Op::Ushr | Op::Sshr | Op::Rotl | Op::Rotr => {
                editor.op(inst.op, &operands[..2])
            }
            Op::SintToFloat | Op::UintToFloat => {
                halves.round_to_float(inst.op, inst.ty, operand(0))
            }
            op => halves.test(op, operand(0), operand(1)),
        });
    }
    Outcome::Wide(match inst.op {
        Op::Concat => operand(0),
        Op::Zext | Op::Sext => halves.extend(inst.op, operands[0]),
        Op::Neg => halves.negate(operand(0)),
        Op::Not | Op::Clz | Op::Ctz | Op::Popcnt | Op::Bswap => halves.bits(inst.op, operand(0)),
        Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor => {
            halves.arithmetic(inst.op, operand(0), operand(1))
        }
        Op::Shl | Op::Ushr | Op::Sshr | Op::Rotl | Op::Rotr => {
            halves.shift(inst.op, operand(0), operands[2])
        }
        Op::Sdiv | Op::Udiv | Op::Srem | Op::Urem => {
            halves.divide_checked(inst.op, operand(0), operand(1))
        }
        Op::SdivUnchecked | Op::UdivUnchecked | Op::SremUnchecked | Op::UremUnchecked => {
            halves.divide(inst.op, operand(0), operand(1))
        }
        Op::FloatToSint | Op::FloatToUint => {
            halves.saturate(inst.op == Op::FloatToSint, operands[0])
        }
        Op::FloatToSintUnchecked | Op::FloatToUintUnchecked => {
            halves.truncate_float(inst.op == Op::FloatToSintUnchecked, operands[0])
        }
        op => halves.checked(op, operand(0), operand(1), inst.trap_code()),
    })
}

struct Halves<'a, 'b> {
    editor: &'a mut Editor<'b>,
}

impl Halves<'_, '_> {
    fn binary(&mut self, op: Op, x: Value, y: Value) -> Value {
        self.editor.binary(op, x, y)
    }

    fn with_constant(&mut self, op: Op, x: Value, bits: i64) -> Value {
        self.editor.binary_constant(op, x, bits)
    }

    fn constant(&mut self, value: i128) -> Wide {
        let [low, high] =
            [value, value >> 64].map(|half| self.editor.constant(Type::I64, half as i64));
        Wide { low, high }
    }

    fn select(&mut self, condition: Value, x: Wide, y: Wide) -> Wide {
        let low = self.editor.select(condition, x.low, y.low);
        Wide { low, high: self.editor.select(condition, x.high, y.high) }
    }

    fn extend(&mut self, op: Op, x: Value) -> Wide {
        let is_word = self.editor.type_of(x) == Type::I64;
        let low = if is_word { x } else { self.editor.convert(op, Type::I64, x) };
        let high = match op {
            Op::Sext => self.with_constant(Op::Sshr, low, 63),
            _ => self.editor.constant(Type::I64, 0),
        };
        Wide { low, high }
    }

    fn negate(&mut self, x: Wide) -> Wide {
        let zero = self.constant(0);
        self.arithmetic(Op::Sub, zero, x)
    }

    fn arithmetic(&mut self, op: Op, x: Wide, y: Wide) -> Wide {
        let low = self.binary(op, x.low, y.low);
        let high = match op {
            Op::Add | Op::Sub => {
                let (lesser, greater) = if op == Op::Add { (low, x.low) } else { (x.low, y.low) };
                let carry = self.binary(Op::Ult, lesser, greater);
                let carry = self.editor.convert(Op::Zext, Type::I64, carry);
                let high = self.binary(op, x.high, y.high);
                self.binary(op, high, carry)
            }
            Op::Mul => {
                let (carried, cross) = self.high_product_terms(x, y);
                self.binary(Op::Add, carried, cross)
            }
            _ => self.binary(op, x.high, y.high),
        };
        Wide { low, high }
    }

    /// What a product's high half is the sum of: the carry from the low halves, and the cross terms.
    fn high_product_terms(&mut self, x: Wide, y: Wide) -> (Value, Value) {
        let carried = self.binary(Op::Umulhi, x.low, y.low);
        let cross = [self.binary(Op::Mul, x.low, y.high), self.binary(Op::Mul, x.high, y.low)];
        (carried, self.editor.op(Op::Add, &cross))
    }

    fn bits(&mut self, op: Op, x: Wide) -> Wide {
        let (low, high) = (self.editor.unary(op, x.low), self.editor.unary(op, x.high));
        let count = match op {
            Op::Not => return Wide { low, high },
            Op::Bswap => return Wide { low: high, high: low },
            Op::Popcnt => self.binary(Op::Add, low, high),
            _ => {
                let (first, in_first, in_second) =
                    if op == Op::Clz { (x.high, high, low) } else { (x.low, low, high) };
                let runs_on = self.with_constant(Op::Eq, first, 0);
                let in_both = self.with_constant(Op::Add, in_second, 64);
                self.editor.select(runs_on, in_both, in_first)
            }
        };
        self.extend(Op::Zext, count)
    }

    /// Shifts by the count modulo 64, and by a whole word too if the count has that bit.
    fn shift(&mut self, op: Op, x: Wide, count: Value) -> Wide {
        let word_bit = self.with_constant(Op::And, count, 64);
        let crosses = self.with_constant(Op::Ne, word_bit, 0);
        let (near, far) = match op {
            Op::Shl => {
                let low = self.binary(op, x.low, count);
                let high = self.funnel(op, x.high, x.low, count);
                (Wide { low, high }, Wide { low: self.editor.constant(Type::I64, 0), high: low })
            }
            Op::Ushr | Op::Sshr => {
                let high = self.binary(op, x.high, count);
                let low = self.funnel(Op::Ushr, x.low, x.high, count);
                let extension = if op == Op::Sshr { Op::Sext } else { Op::Zext };
                (Wide { low, high }, self.extend(extension, high))
            }
            _ => {
                let direction = if op == Op::Rotl { Op::Shl } else { Op::Ushr };
                let low = self.funnel(direction, x.low, x.high, count);
                let high = self.funnel(direction, x.high, x.low, count);
                (Wide { low, high }, Wide { low: high, high: low })
            }
        };
        self.select(crosses, far, near)
    }

    /// `word` shifted, with the bits that it vacates taken from `neighbour`.
    fn funnel(&mut self, direction: Op, word: Value, neighbour: Value, count: Value) -> Value {
        let opposite = if direction == Op::Shl { Op::Ushr } else { Op::Shl };
        // The shift by 64 - count takes two steps, so that a count of 0 brings in nothing.
        let rest = self.editor.unary(Op::Not, count);
        let incoming = self.with_constant(opposite, neighbour, 1);
        let incoming = self.binary(opposite, incoming, rest);
        let shifted = self.binary(direction, word, count);
        self.binary(Op::Or, shifted, incoming)
    }

    /// A comparison, or a test for overflow.
    fn test(&mut self, op: Op, x: Wide, y: Wide) -> Value {
        match op {
            Op::Eq | Op::Ne => {
                let difference = self.arithmetic(Op::Xor, x, y);
                let difference = self.binary(Op::Or, difference.low, difference.high);
                self.with_constant(op, difference, 0)
            }
            Op::Slt | Op::Sle | Op::Ult | Op::Ule => {
                let unsigned = if matches!(op, Op::Slt | Op::Ult) { Op::Ult } else { Op::Ule };
                let ties = self.binary(Op::Eq, x.high, y.high);
                let by_low = self.binary(unsigned, x.low, y.low);
                let by_high = self.binary(op, x.high, y.high);
                self.editor.select(ties, by_low, by_high)
            }
            Op::UaddOverflows => {
                let sum = self.arithmetic(Op::Add, x, y);
                self.test(Op::Ult, sum, x)
            }
            Op::SaddOverflows | Op::SsubOverflows => {
                let is_sum = op == Op::SaddOverflows;
                let result = self.arithmetic(if is_sum { Op::Add } else { Op::Sub }, x, y);
                let sign_changed = self.binary(Op::Xor, x.high, result.high);
                let should_not =
                    self.binary(Op::Xor, y.high, if is_sum { result.high } else { x.high });
                let both = self.binary(Op::And, sign_changed, should_not);
                self.with_constant(Op::Slt, both, 0)
            }
            Op::UmulOverflows => self.unsigned_product_overflows(x, y),
            Op::SmulOverflows => self.signed_product_overflows(x, y),
            _ => unreachable!("`{}` yields no scalar from two i128", op.name()),
        }
    }

    fn unsigned_product_overflows(&mut self, x: Wide, y: Wide) -> Value {
        let are_large = [x, y].map(|operand| self.with_constant(Op::Ne, operand.high, 0));
        let mut overflows = self.editor.op(Op::And, &are_large);
        // Otherwise one cross term is zero, so their sum is exact.
        let (carried, cross) = self.high_product_terms(x, y);
        for (op, left, right) in [
            (Op::UmulOverflows, x.low, y.high),
            (Op::UmulOverflows, x.high, y.low),
            (Op::UaddOverflows, carried, cross),
        ] {
            let here = self.binary(op, left, right);
            overflows = self.binary(Op::Or, overflows, here);
        }
        overflows
    }

    fn signed_product_overflows(&mut self, x: Wide, y: Wide) -> Value {
        let signs = [x, y].map(|operand| self.with_constant(Op::Slt, operand.high, 0));
        let [x, y] = [(x, signs[0]), (y, signs[1])].map(|(operand, is_negative)| {
            let negated = self.negate(operand);
            self.select(is_negative, negated, operand)
        });
        let is_negative = self.editor.op(Op::Xor, &signs);
        let (min, max) = (self.constant(i128::MIN), self.constant(i128::MAX));
        let limit = self.select(is_negative, min, max);
        let magnitude = self.arithmetic(Op::Mul, x, y);
        let reasons = [self.unsigned_product_overflows(x, y), self.test(Op::Ult, limit, magnitude)];
        self.editor.op(Op::Or, &reasons)
    }

    /// Checked arithmetic, or a bounds check.
    fn checked(&mut self, op: Op, x: Wide, y: Wide, code: TrapCode) -> Wide {
        let (fails, operation) = match op {
            Op::Boundscheck => (self.test(Op::Ule, y, x), None),
            Op::SaddChecked => (self.test(Op::SaddOverflows, x, y), Some(Op::Add)),
            Op::UaddChecked => (self.test(Op::UaddOverflows, x, y), Some(Op::Add)),
            Op::SsubChecked => (self.test(Op::SsubOverflows, x, y), Some(Op::Sub)),
            Op::UsubChecked => (self.test(Op::Ult, x, y), Some(Op::Sub)),
            Op::SmulChecked => (self.test(Op::SmulOverflows, x, y), Some(Op::Mul)),
            Op::UmulChecked => (self.test(Op::UmulOverflows, x, y), Some(Op::Mul)),
            _ => unreachable!("`{}` yields no i128", op.name()),
        };
        self.editor.check(Op::TrapIf, &[fails], code);
        operation.map_or(x, |operation| self.arithmetic(operation, x, y))
    }

    fn divide_checked(&mut self, op: Op, mut x: Wide, mut y: Wide) -> Wide {
        let zero = self.constant(0);
        let by_zero = self.test(Op::Eq, y, zero);
        self.editor.check(Op::TrapIf, &[by_zero], TrapCode::DIVISION);
        if matches!(op, Op::Sdiv | Op::Srem) {
            // The routines promise nothing for MIN / -1, so x / -1 is asked as -x / 1.
            let (minus_one, one, negated) = (self.constant(-1), self.constant(1), self.negate(x));
            let by_minus_one = self.test(Op::Eq, y, minus_one);
            (x, y) = (self.select(by_minus_one, negated, x), self.select(by_minus_one, one, y));
        }
        self.divide(op, x, y)
    }

    fn divide(&mut self, op: Op, x: Wide, y: Wide) -> Wide {
        let routine = match op {
            Op::Sdiv | Op::SdivUnchecked => Routine::SdivI128,
            Op::Udiv | Op::UdivUnchecked => Routine::UdivI128,
            Op::Srem | Op::SremUnchecked => Routine::SremI128,
            _ => Routine::UremI128,
        };
        let args = [x, y].map(|operand| self.binary(Op::Concat, operand.low, operand.high));
        let result = self.editor.call_runtime(routine, &args);
        Wide::project(self.editor, result)
    }

    fn round_to_float(&mut self, op: Op, ty: Type, x: Wide) -> Value {
        let routine = match (op, ty) {
            (Op::SintToFloat, Type::F32) => Routine::SintI128ToF32,
            (Op::SintToFloat, _) => Routine::SintI128ToF64,
            (_, Type::F32) => Routine::UintI128ToF32,
            _ => Routine::UintI128ToF64,
        };
        let whole = self.binary(Op::Concat, x.low, x.high);
        self.editor.call_runtime(routine, &[whole])
    }

    fn truncate_float(&mut self, is_signed: bool, x: Value) -> Wide {
        let routine = match (is_signed, self.editor.type_of(x)) {
            (true, Type::F32) => Routine::F32ToSintI128,
            (true, _) => Routine::F64ToSintI128,
            (false, Type::F32) => Routine::F32ToUintI128,
            (false, _) => Routine::F64ToUintI128,
        };
        let result = self.editor.call_runtime(routine, &[x]);
        Wide::project(self.editor, result)
    }

    /// Converts what lies strictly between the bounds, and gives the routine 0 for all else.
    fn saturate(&mut self, is_signed: bool, x: Value) -> Wide {
        let ty = self.editor.type_of(x);
        // Each upper bound rounds up to a power of two, or for `u128` in `f32` to infinity.
        let (least, greatest, bounds) = match is_signed {
            true => (i128::MIN, i128::MAX, [i128::MIN as f64, i128::MAX as f64]),
            false => (0, -1, [0.0, u128::MAX as f64]),
        };
        let [lower, upper] = bounds.map(|bound| self.editor.float_constant(ty, bound));
        let sides = [self.binary(Op::Flt, lower, x), self.binary(Op::Flt, x, upper)];
        let (is_inside, zero) = (self.editor.op(Op::And, &sides), self.editor.constant(ty, 0));
        let safe = self.editor.select(is_inside, x, zero);
        let mut result = self.truncate_float(is_signed, safe);
        for (lesser, greater, limit) in [(x, lower, least), (upper, x, greatest)] {
            let (is_past, limit) = (self.binary(Op::Fle, lesser, greater), self.constant(limit));
            result = self.select(is_past, limit, result);
        }
        result
    }
}
