//! The ops on `ibm128` that need only a look at its two parts. The larger is the whole, rounded to an `f64`.

use crate::legalise::{Legaliser, Values};
use planish_ssa::*;

impl Legaliser<'_, '_> {
    /// The scalars of an instruction's result, if it is one of those.
    pub(super) fn by_parts(&mut self, inst: &Inst) -> Option<Values> {
        let x = inst.arg(0);
        let result = match (inst.op, inst.ty) {
            (Op::Fconvert, _) if self.type_of(x) == Type::F64 => {
                let parts = [self.convert(Op::Bitcast, Type::I64, x), self.constant(Type::I64, 0)];
                return Some(Values::from_slice(&parts));
            }
            (Op::Fconvert, Type::F64) => self.doubles(x)[0],
            (op, Type::BOOL) => {
                let (x, y) = (self.doubles(x), self.doubles(inst.arg(1)));
                let ties = self.binary(Op::Feq, x[0], y[0]);
                let [by_large, by_small] = [0, 1].map(|part| self.binary(op, x[part], y[part]));
                self.select(ties, by_small, by_large)
            }
            _ => return None,
        };
        Some(Values::from_slice(&[result]))
    }

    fn doubles(&mut self, whole: Value) -> [Value; 2] {
        let words = self.scalars_of(whole);
        [0, 1].map(|part| self.convert(Op::Bitcast, Type::F64, words[part]))
    }
}
