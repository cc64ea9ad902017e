//! The floats that are held as integers: `f16`, `f80`, `f128` and `ibm128`.
//!
//! An `f16` is computed in a wider float, with the conversions written out, so nothing of it is left.
//! Ops on the wide ones are reduced to a few that stay whole, for lowering to deal with:
//!
//! - arithmetic, rounding to a whole number, and comparisons;
//! - conversions to and from `f64`, `i64`, `i128` and each other, and to `f32` but from `ibm128`. None saturates.

use super::wide::{self, Outcome, Wide};
use crate::eval::{evaluate, mask};
use crate::ir::*;
use crate::passes::Values;
use crate::passes::fold::bits_of;
use crate::{Editor, Emit, soft_float};

/// A scalar of any type as its leaves. One that has a single leaf has it twice.
#[derive(Clone, Copy)]
pub(super) struct Split {
    ty: Type,
    low: Value,
    high: Value,
}

impl Split {
    pub fn new(ty: Type, leaves: &[Value]) -> Split {
        Split { ty, low: leaves[0], high: leaves[usize::from(ty.bits() > 64)] }
    }

    pub fn leaves(self) -> Values {
        Values::from_slice(&[self.low, self.high][..1 + usize::from(self.ty.bits() > 64)])
    }

    /// The constant with these bits.
    pub fn constant(editor: &mut Editor, ty: Type, bits: u128) -> Split {
        let (low, high) = leaf_types(ty);
        let low = editor.constant(low, bits as i64);
        Split { ty, low, high: high.map_or(low, |high| editor.constant(high, (bits >> 64) as i64)) }
    }

    /// Emits the reads of the leaves of a value that arrives whole.
    pub fn project(editor: &mut Editor, whole: Value) -> Split {
        let ty = editor.type_of(whole);
        let bits = match ty.is_soft_float() {
            true => editor.convert(Op::Bitcast, ty.bits_type(), whole),
            false => whole,
        };
        if ty.bits() <= 64 {
            return Split::new(ty, &[bits]);
        }
        let Wide { low, high } = Wide::project(editor, bits);
        Split { ty: Type::I128, low, high }.reinterpret(editor, ty)
    }

    /// Emits the whole value.
    pub fn assemble(self, editor: &mut Editor) -> Value {
        let mut bits = self.low;
        if self.ty.bits() > 64 {
            let Split { low, high, .. } = self.reinterpret(editor, Type::I128);
            bits = editor.binary(Op::Concat, low, high);
        }
        if self.ty.is_soft_float() { editor.convert(Op::Bitcast, self.ty, bits) } else { bits }
    }

    fn reinterpret(self, editor: &mut Editor, ty: Type) -> Split {
        let high = match (self.ty == Type::F80, ty == Type::F80) {
            (true, false) => editor.convert(Op::Zext, Type::I64, self.high),
            (false, true) => editor.convert(Op::Trunc, Type::I16, self.high),
            _ => self.high,
        };
        Split { ty, high, ..self }
    }

    /// The leaf whose top bit is a float's sign.
    fn signed_leaf(self) -> Value {
        if self.ty == Type::IBM128 { self.low } else { self.high }
    }
}

fn leaf_types(ty: Type) -> (Type, Option<Type>) {
    match ty {
        Type::F16 => (Type::I16, None),
        Type::F80 => (Type::I64, Some(Type::I16)),
        _ if ty.is_compound() => (Type::I64, Some(Type::I64)),
        _ => (ty, None),
    }
}

/// Emits the equivalent of a pure op that takes or yields one of these floats.
pub(super) fn expand(editor: &mut Editor, op: Op, ty: Type, args: &[Split]) -> Split {
    Expander { editor }.apply(op, ty, args)
}

struct Expander<'a, 'b> {
    editor: &'a mut Editor<'b>,
}

impl Expander<'_, '_> {
    /// Any pure op on scalars.
    fn apply(&mut self, op: Op, ty: Type, args: &[Split]) -> Split {
        let x = args[0];
        if let Some(bits) = self.fold(op, ty, args) {
            return Split::constant(self.editor, ty, bits);
        }
        match op {
            Op::Fconvert if ty == x.ty => x,
            _ if !ty.is_soft_float() && !x.ty.is_soft_float() => self.ordinary(op, ty, args),
            Op::Bitcast => x.reinterpret(self.editor, ty),
            Op::Fneg | Op::Fabs | Op::Fcopysign => self.change_sign(op, args),
            _ if ty == Type::F16 || x.ty == Type::F16 => self.through_wider(op, ty, args),
            Op::Fmin | Op::Fmax | Op::Fminnum | Op::Fmaxnum => self.extreme(op, x, args[1]),
            Op::FloatToSint | Op::FloatToUint => self.saturate(op == Op::FloatToSint, ty, x),
            Op::FloatToSintUnchecked | Op::FloatToUintUnchecked if ty.bits() < 64 => {
                let word = self.apply(Op::FloatToSintUnchecked, Type::I64, args);
                self.apply(Op::Trunc, ty, &[word])
            }
            Op::SintToFloat | Op::UintToFloat if x.ty.bits() < 64 => {
                let extension = if op == Op::SintToFloat { Op::Sext } else { Op::Zext };
                let word = self.apply(extension, Type::I64, args);
                self.apply(Op::SintToFloat, ty, &[word])
            }
            Op::Fconvert if x.ty == Type::F32 => {
                let double = self.apply(Op::Fpromote, Type::F64, args);
                self.apply(op, ty, &[double])
            }
            Op::Fconvert if (ty, x.ty) == (Type::F32, Type::IBM128) => {
                let double = self.round_to_odd(x);
                self.apply(Op::Fdemote, ty, &[double])
            }
            _ => self.whole(op, ty, args),
        }
    }

    /// The result, if the operands are constants. That of an `ibm128` is for its machine to say.
    fn fold(&self, op: Op, ty: Type, args: &[Split]) -> Option<u128> {
        let leaf = |leaf: Value| {
            let inst = &self.editor.function()[leaf];
            bits_of(inst).map(|bits| u128::from(inst.ty.unsigned(bits)))
        };
        let bits = |x: &Split| Some((leaf(x.low)? | leaf(x.high)? << 64) & mask(x.ty));
        let operands: Vec<u128> = args.iter().map(bits).collect::<Option<_>>()?;
        let is_exact = ty != Type::IBM128 && args[0].ty != Type::IBM128;
        is_exact.then(|| evaluate(op, ty, args[0].ty, &operands))?
    }

    /// An op that stays as it is.
    fn whole(&mut self, op: Op, ty: Type, args: &[Split]) -> Split {
        let args: Values = args.iter().map(|arg| arg.assemble(self.editor)).collect();
        let result = self.editor.emit(Inst::new(op, ty, &args));
        Split::project(self.editor, result)
    }

    /// An op on other types than these floats.
    fn ordinary(&mut self, op: Op, ty: Type, args: &[Split]) -> Split {
        if !ty.is_compound() && !args[0].ty.is_compound() {
            return self.whole(op, ty, args);
        }
        let leaves: Values = args.iter().flat_map(|arg| arg.leaves()).collect();
        match wide::expand(self.editor, Inst::new(op, ty, &[]), &leaves) {
            Outcome::Wide(Wide { low, high }) => Split { ty, low, high },
            Outcome::Scalar(result) => Split::new(ty, &[result]),
        }
    }

    fn test(&mut self, op: Op, x: Split, y: Split) -> Value {
        self.apply(op, Type::BOOL, &[x, y]).low
    }

    fn select(&mut self, condition: Value, x: Split, y: Split) -> Split {
        let pairs = x.leaves().into_iter().zip(y.leaves());
        let leaves: Values = pairs.map(|(x, y)| self.editor.select(condition, x, y)).collect();
        Split::new(x.ty, &leaves)
    }

    fn change_sign(&mut self, op: Op, args: &[Split]) -> Split {
        let (mut x, signed) = (args[0], args[0].signed_leaf());
        let leaf_type = self.editor.type_of(signed);
        let top = self.editor.constant(leaf_type, 1 << (leaf_type.bits() - 1));
        let flipped = match op {
            Op::Fneg => top,
            Op::Fabs => self.editor.binary(Op::And, signed, top),
            _ => {
                let difference = self.editor.binary(Op::Xor, signed, args[1].signed_leaf());
                self.editor.binary(Op::And, difference, top)
            }
        };
        x.high = self.editor.binary(Op::Xor, x.high, flipped);
        match x.ty {
            Type::F16 => x.low = x.high,
            Type::IBM128 => x.low = self.editor.binary(Op::Xor, x.low, flipped),
            _ => {}
        }
        x
    }

    fn extreme(&mut self, op: Op, x: Split, y: Split) -> Split {
        let (lesser, greater) = if matches!(op, Op::Fmin | Op::Fminnum) { (x, y) } else { (y, x) };
        // Of two zeros, the negative one is the lesser.
        let wins_tie = self.editor.binary_constant(Op::Slt, lesser.signed_leaf(), 0);
        let [or_equal, strictly] = [Op::Fle, Op::Flt].map(|op| self.test(op, lesser, greater));
        let by_order = self.editor.select(wins_tie, or_equal, strictly);
        let suspect = if matches!(op, Op::Fmin | Op::Fmax) { x } else { y };
        let by_nan = self.test(Op::Funordered, suspect, suspect);
        let is_first = self.editor.binary(Op::Or, by_order, by_nan);
        self.select(is_first, x, y)
    }

    fn saturate(&mut self, is_signed: bool, ty: Type, x: Split) -> Split {
        let greatest = mask(ty) >> u32::from(is_signed);
        let end = 2f64.powi(greatest.count_ones() as i32);
        let (op, least, start) = match is_signed {
            true => (Op::FloatToSintUnchecked, !greatest, -end),
            false => (Op::FloatToUintUnchecked, 0, 0.0),
        };
        let [start, end] = [start, end].map(|bound| {
            let bits = soft_float::convert(x.ty, Type::F64, bound.to_bits().into());
            Split::constant(self.editor, x.ty, bits)
        });
        let mut result = self.apply(op, ty, &[x]);
        for (op, left, right, bits) in
            [(Op::Fle, x, start, least), (Op::Fle, end, x, greatest), (Op::Funordered, x, x, 0)]
        {
            let (holds, fixed) =
                (self.test(op, left, right), Split::constant(self.editor, ty, bits));
            result = self.select(holds, fixed, result);
        }
        result
    }

    /// The `f64` next to a wide float whose last bit is set, unless one equals it. Rounding that to a
    /// narrower float is the same as rounding once.
    fn round_to_odd(&mut self, x: Split) -> Split {
        let nearest = self.apply(Op::Fconvert, Type::F64, &[x]);
        let back = self.apply(Op::Fconvert, x.ty, &[nearest]);
        let [exact, rounded] = [x, back].map(|each| self.apply(Op::Fabs, x.ty, &[each]));
        let [has_grown, has_shrunk] = [(exact, rounded), (rounded, exact)].map(|(x, y)| {
            let is_less = self.test(Op::Flt, x, y);
            self.editor.convert(Op::Zext, Type::I64, is_less)
        });
        let mut bits = self.editor.convert(Op::Bitcast, Type::I64, nearest.low);
        for (op, bit) in [(Op::Sub, has_grown), (Op::Or, has_grown), (Op::Or, has_shrunk)] {
            bits = self.editor.binary(op, bits, bit);
        }
        Split::new(Type::F64, &[self.editor.convert(Op::Bitcast, Type::F64, bits)])
    }

    /// An op that takes or yields `f16`. An `f32` has over twice its digits, so rounding twice does no harm.
    fn through_wider(&mut self, op: Op, ty: Type, args: &[Split]) -> Split {
        // No product is rounded in an `f64`, and no sum in a way that shows in an `f16`.
        let wider = if op == Op::Fma { Type::F64 } else { Type::F32 };
        let mut args = args.to_vec();
        for arg in args.iter_mut().filter(|arg| arg.ty == Type::F16) {
            *arg = Split::new(wider, &[super::half::widen(self.editor, wider, arg.low)]);
        }
        if ty != Type::F16 {
            return self.apply(op, ty, &args);
        }
        let result = match op {
            Op::Fconvert if args[0].ty.is_wide_float() => self.round_to_odd(args[0]),
            Op::Fconvert => args[0],
            Op::Fma => {
                let product = self.apply(Op::Fmul, wider, &args[..2]);
                self.apply(Op::Fadd, wider, &[product, args[2]])
            }
            _ => self.apply(op, wider, &args),
        };
        Split::new(ty, &[super::half::narrow(self.editor, result.low)])
    }
}
