//! Draws the probes of an op from its row of the op table. These reach what comes before the lowering
//! rules too: the splitting of `i128`, the expansions, switches and copies.

use crate::dice::{Dice, probe_on, set_input};
use crate::emitter::Use;
use crate::expression::{Expression, Origin, Route, Source, is_address};
use crate::probe::{Probe, Record};
use planish_prover::forms::{Form, forms_of, is_access, is_scalar};
use planish_prover::values::{draw, edges};
use planish_ssa::eval::mask;
use planish_ssa::*;
use std::sync::LazyLock;

/// How many probes with random operands an op has, for each form of up to five.
const RANDOM_PROBES: usize = 24;
const RANGE_OPS: [Op; 3] = [Op::MemCopy, Op::MemMove, Op::MemFill];

/// The forms of each op that may compute an operand.
static NESTABLE: LazyLock<Vec<Vec<Form>>> = LazyLock::new(|| {
    let nestable = Op::ALL.iter().filter(|&&op| is_scalar(op) && op.effect() != Effect::Check);
    nestable.map(|&op| forms_of(op)).collect()
});

/// Whether an op can have probes. Those of calls, frames and the other terminators are in `control.pir`.
pub fn has_probes(op: Op) -> bool {
    is_scalar(op) || is_access(op) || op == Op::Switch || RANGE_OPS.contains(&op)
}

pub fn probes_of(op: Op, seed: u64) -> Vec<Probe> {
    let (mut dice, forms) = (Dice::new(seed << 8 | op as u64), forms_of(op));
    if RANGE_OPS.contains(&op) {
        return (0..4 * 80).map(|index| dice.range(op, index / 4)).collect();
    }
    let (soft, others): (Vec<Form>, _) = forms.into_iter().partition(Form::has_soft_float);
    let share = |forms: &[Form], most| RANDOM_PROBES * forms.len().min(most) / forms.len();
    let shares = others.iter().map(|form| (form, share(&others, 5)));
    let shares = shares.chain(soft.iter().map(|form| (form, share(&soft, 2).max(2))));
    shares.flat_map(|(form, random_count)| dice.probes(form, random_count)).collect()
}

impl Dice {
    fn probes(&mut self, form: &Form, random_count: usize) -> Vec<Probe> {
        let mut probes = Vec::from_iter(self.exhaustive(form));
        for _ in 0..random_count {
            let (root, usage) =
                (self.root(form, true, &mut |dice, _, ty| dice.operand(ty, true)), self.usage());
            probes.extend(self.probe(&root, usage));
        }
        // A constant last operand has the most rules: immediates, shifts, division by multiplying.
        if let [.., other, last] = form.operands[..]
            && (other == last || other == Type::PTR)
            && !last.is_soft_float()
        {
            for constant in edges(last) {
                let mut operand = |dice: &mut Dice, index, _| match index + 1 == form.operands.len()
                {
                    true => Source::Constant(constant),
                    false => Source::Input(dice.field(), dice.route()),
                };
                let (root, usage) = (self.root(form, false, &mut operand), self.usage());
                probes.extend(self.probe(&root, usage));
            }
        }
        probes
    }

    /// The op on registers, with every edge value, or pair of them, as its first inputs.
    fn exhaustive(&mut self, form: &Form) -> Option<Probe> {
        let root =
            self.root(form, false, &mut |dice, _, _| Source::Input(dice.field(), Route::Truncated));
        let mut records = vec![self.record(&root)];
        for input in root.inputs().into_iter().take(2) {
            let edges = edges(input.1);
            let vary = |record: Record| {
                edges.iter().map(move |&bits| {
                    let mut varied = record;
                    set_input(&mut varied, input, bits);
                    varied
                })
            };
            records = records.into_iter().flat_map(vary).collect();
        }
        records.retain(|record| root.is_specified(record));
        probe_on(&root, Use::Stored, None, records)
    }

    /// An expression in which `operand` supplies all but the addresses.
    fn root(
        &mut self,
        form: &Form,
        may_repeat: bool,
        operand: &mut dyn FnMut(&mut Dice, usize, Type) -> Source,
    ) -> Expression {
        self.start_expression();
        let source = |(index, &ty)| match is_address(form.op, index) {
            true => self.pointer(Origin::Register, form),
            false => operand(self, index, ty),
        };
        let mut operands: Vec<_> = form.operands.iter().enumerate().map(source).collect();
        if may_repeat {
            self.perhaps_repeat(form, &mut operands);
        }
        Expression { cases: self.cases(form), ..self.expression(form.clone(), operands) }
    }

    /// Now and then makes the last two operands one value.
    fn perhaps_repeat(&mut self, form: &Form, operands: &mut [Source]) {
        if let ([.., a, b], [.., first, second]) = (&form.operands[..], operands)
            && a == b
            && first.pointer().is_none()
            && self.random.u8(..10) == 0
        {
            second.clone_from(first);
        }
    }

    fn operand(&mut self, ty: Type, may_nest: bool) -> Source {
        match self.random.u8(..12) {
            0 | 1 => Source::Constant(draw(ty, &mut self.random)),
            2..=5 if may_nest => {
                let form = self.form_yielding(ty);
                let mut operands: Vec<_> =
                    form.operands.iter().map(|&ty| self.operand(ty, false)).collect();
                self.perhaps_repeat(&form, &mut operands);
                Source::Nested(self.expression(form, operands))
            }
            _ => Source::Input(self.field(), self.route()),
        }
    }

    fn form_yielding(&mut self, ty: Type) -> Form {
        loop {
            let forms = &NESTABLE[self.random.usize(..NESTABLE.len())];
            // A soft float would keep a probe of other types from some machines.
            let fits =
                |form: &&Form| form.result == ty && form.has_soft_float() == ty.is_soft_float();
            let fitting: Vec<_> = forms.iter().filter(fits).collect();
            if let Some(form) = self.random.choice(fitting) {
                return form.clone();
            }
        }
    }

    /// For a `switch`, a few runs of cases, dense and sparse, which start at edge values.
    fn cases(&mut self, form: &Form) -> Vec<u128> {
        let (ty, mut cases) = (form.operands[0], Vec::new());
        for _ in 0..if form.op == Op::Switch { self.random.u8(..5) } else { 0 } {
            let (start, stride) = (draw(ty, &mut self.random), self.pick(&[1, 1, 2, 9]));
            cases.extend((0..self.random.u128(1..12)).map(|n| (start + n * stride) & mask(ty)));
        }
        cases.sort_unstable();
        cases.dedup();
        self.random.shuffle(&mut cases);
        cases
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
