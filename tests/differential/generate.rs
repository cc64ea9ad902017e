//! Draws the probes of an op.

use crate::expression::{Expression, Route, Source, Use};
use crate::forms::{Form, forms_of, is_access, is_scalar, may_change_nan};
use crate::probe::{Probe, RESULT, Record, prelude, set_field};
use crate::values::{Values, edges};
use fastrand::Rng;
use planish_ssa::eval::mask;
use planish_ssa::*;

const RANDOM_PROBES: usize = 40;
const RECORDS: usize = 16;
const RANGE_OPS: [Op; 3] = [Op::MemCopy, Op::MemMove, Op::MemFill];

/// Whether an op can have probes. Calls, frames and the other terminators are left to file tests.
pub fn has_probes(op: Op) -> bool {
    is_scalar(op) || is_access(op) || op == Op::Switch || RANGE_OPS.contains(&op)
}

pub fn probes_of(op: Op, seed: u64) -> Vec<Probe> {
    let nestable = Op::ALL.iter().filter(|&&op| is_scalar(op) && op.effect() != Effect::Check);
    let mut generator = Generator {
        random: Rng::with_seed(seed << 8 | op as u64),
        values: Values::new(),
        prelude: prelude(),
        nestable: nestable.map(|&op| forms_of(op)).collect(),
    };
    if RANGE_OPS.contains(&op) {
        return (0..4 * 80).map(|index| generator.range(op, index / 4)).collect();
    }
    let mut probes: Vec<_> = forms_of(op).iter().flat_map(|form| generator.probes(form)).collect();
    probes.retain(|probe| !probe.records.is_empty());
    probes
}

struct Generator {
    random: Rng,
    values: Values,
    prelude: Module,
    /// The forms of each op that may compute an operand.
    nestable: Vec<Vec<Form>>,
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn probes(&mut self, form: &Form) -> Vec<Probe> {
        let mut probes = vec![self.exhaustive(form)];
        for _ in 0..RANDOM_PROBES {
            let expression = self.expression(form, 0, true);
            probes.push(self.probe(&expression));
        }
        // A constant last operand has the most rules: immediates, shifts, division by multiplying.
        if let [_, .., last] = form.operands[..] {
            for constant in edges(last) {
                let mut expression = self.expression(form, 0, false);
                expression.operands[0] = Source::Input(0, self.route());
                expression.operands[form.operands.len() - 1] = Source::Constant(constant);
                probes.push(self.probe(&expression));
            }
        }
        probes
    }

    /// The op on registers, with every edge value, or pair of them, as its first operands.
    fn exhaustive(&mut self, form: &Form) -> Probe {
        let operands = (0..form.operands.len()).map(|n| Source::Input(16 * n, Route::Truncated));
        let cases = self.cases(form);
        let expression = Expression { form: form.clone(), operands: operands.collect(), cases };
        let mut records = vec![self.record(&expression)];
        for (index, &ty) in form.operands.iter().enumerate().take(2) {
            let vary = |record: Record| {
                edges(ty).into_iter().map(move |bits| {
                    let mut varied = record;
                    set_field(&mut varied, 16 * index, mask(ty), bits);
                    varied
                })
            };
            records = records.into_iter().flat_map(vary).collect();
        }
        self.finish(&expression, Use::Stored, false, records)
    }

    fn probe(&mut self, expression: &Expression) -> Probe {
        let comparison = self.pick(&[Op::Eq, Op::Ne, Op::Slt, Op::Sle]);
        let extension = self.pick(&[Op::Zext, Op::Sext]);
        let usage = self.pick(&[
            Use::Stored,
            Use::StoredBack,
            Use::Extended(extension),
            Use::Extended(Op::Zext),
            Use::Selects(comparison),
            Use::Branches(comparison),
        ]);
        let keeps = self.random.u8(..4) == 0;
        let records = (0..RECORDS).map(|_| self.record(expression)).collect();
        self.finish(expression, usage, keeps, records)
    }

    fn finish(
        &self,
        root: &Expression,
        usage: Use,
        keeps: bool,
        mut records: Vec<Record>,
    ) -> Probe {
        records.retain(|record| root.is_specified(record));
        let place = if matches!(usage, Use::StoredBack) { 0 } else { RESULT };
        let loose_nan = may_change_nan(root.form.op).then_some((place, root.form.result));
        Probe { function: root.function(&self.prelude, usage, keeps), records, loose_nan }
    }

    fn route(&mut self) -> Route {
        use Route::*;
        self.pick(&[Register, Register, Memory, Memory, Truncated, Truncated, Truncated, Returned])
    }

    /// The outer operands have three fields each, so that nested ones have one.
    fn expression(&mut self, form: &Form, first_field: usize, is_outer: bool) -> Expression {
        let mut operands: Vec<Source> = Vec::new();
        for (index, &ty) in form.operands.iter().enumerate() {
            let field = first_field + index * if is_outer { 48 } else { 16 };
            let source = match self.random.u8(..12) {
                0 | 1 => Source::Constant(self.values.draw(ty, &mut self.random)),
                2 if index > 0 && form.operands[index - 1] == ty => operands[index - 1].clone(),
                3..=6 if is_outer => {
                    let inner = self.form_yielding(ty);
                    Source::Nested(self.expression(&inner, field, false))
                }
                _ => Source::Input(field, self.route()),
            };
            operands.push(source);
        }
        Expression { form: form.clone(), operands, cases: self.cases(form) }
    }

    fn form_yielding(&mut self, ty: Type) -> Form {
        loop {
            let forms = &self.nestable[self.random.usize(..self.nestable.len())];
            let fitting: Vec<_> = forms.iter().filter(|form| form.result == ty).collect();
            if let Some(form) = self.random.choice(fitting) {
                return form.clone();
            }
        }
    }

    /// For a `switch`, a few runs of cases, dense and sparse, which start at edge values.
    fn cases(&mut self, form: &Form) -> Vec<u128> {
        let (ty, mut cases) = (form.operands[0], Vec::new());
        for _ in 0..if form.op == Op::Switch { self.random.u8(..5) } else { 0 } {
            let (start, stride) =
                (self.values.draw(ty, &mut self.random), self.pick(&[1, 1, 2, 9]));
            cases.extend((0..self.random.u128(1..12)).map(|n| (start + n * stride) & mask(ty)));
        }
        cases.sort_unstable();
        cases.dedup();
        self.random.shuffle(&mut cases);
        cases
    }

    fn garbage(&mut self) -> Record {
        let mut record = [0; size_of::<Record>()];
        self.random.fill(&mut record);
        record
    }

    fn record(&mut self, expression: &Expression) -> Record {
        // Operands that are equal or adjacent, to each other or to a constant, are edges too.
        let constants = expression.operands.iter().filter_map(|source| match source {
            Source::Constant(bits) => Some(*bits),
            _ => None,
        });
        let mut landmarks: Vec<u128> = constants.chain(expression.cases.clone()).collect();
        let mut record = self.garbage();
        for (offset, ty, route) in expression.inputs() {
            let bits = match self.random.u8(..3) {
                0 if !landmarks.is_empty() => {
                    self.pick(&landmarks).wrapping_add(self.pick(&[0, 0, 1, !0])) & mask(ty)
                }
                _ => self.values.draw(ty, &mut self.random),
            };
            landmarks.push(bits);
            // In memory, the other bits of a `bool`'s byte are zero.
            let is_byte = ty == Type::BOOL && !matches!(route, Route::Truncated);
            set_field(&mut record, offset, if is_byte { 0xff } else { mask(ty) }, bits);
        }
        record
    }

    /// A copy, move or fill within the record, whose length is a constant or is loaded.
    fn range(&mut self, op: Op, length: i64) -> Probe {
        let mut builder = FunctionBuilder::new(Signature::new([Type::PTR], Type::VOID));
        let (record, align) = (builder.params()[0], self.pick(&[1, 1, 2, 4, 8]));
        let mut near = |start: i64| {
            builder.field_address(record, start + self.random.i64(0..16) / align * align)
        };
        let (to, from) = (near(0), near(if op == Op::MemMove { 0 } else { 96 }));
        let source = match (op, self.random.bool()) {
            (Op::MemFill, true) => builder.constant(Type::I8, self.pick(&[0, -1, 0x5a, -0x80])),
            (Op::MemFill, false) => {
                let word = builder.load(Type::I64, from, Marks::NONE);
                builder.convert(Op::Trunc, Type::I8, word)
            }
            _ => from,
        };
        let length = if self.random.u8(..8) == 0 {
            let word = builder.load(Type::I64, from, Marks::NONE);
            builder.binary_constant(Op::And, word, 63)
        } else {
            builder.constant(Type::I64, length)
        };
        let inst = Inst::new(op, Type::VOID, &[to, source, length]);
        builder.emit(inst.with_marks(Marks::aligned(align as u64)));
        builder.ret(None);
        let records = vec![self.garbage(), self.garbage()];
        Probe { function: builder.finish(), records, loose_nan: None }
    }
}
