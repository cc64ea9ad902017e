//! Expressions. Scalar ops come from the op table, so a new one is generated without a word here,
//! unless it needs its operands made safe.

use crate::body::{Body, Known};
use crate::kind::{Kind, Life};
use crate::world::TRAP_CODES;
use planish_prover::forms::{Form, forms_of, is_scalar, may_change_nan};
use planish_ssa::*;
use std::sync::LazyLock;

const MAX_DEPTH: u32 = 3;

/// For each built-in type and each op that can yield it, the forms that do.
static FORMS: LazyLock<Vec<Vec<Vec<Form>>>> = LazyLock::new(|| {
    let yielding = |ty: Type| {
        let ops = Op::ALL.iter().filter(|&&op| is_scalar(op));
        let forms = ops.map(|&op| forms_of(op).into_iter().filter(|form| form.result == ty));
        forms.map(Vec::from_iter).filter(|forms| !forms.is_empty()).collect()
    };
    (0..Type::BUILT_IN_COUNT as u16).map(Type::from_index).map(yielding).collect()
});

impl Body<'_, '_> {
    pub fn plain(&mut self, ty: Type) -> Value {
        self.value(Kind::Plain(ty))
    }

    /// Any value of a kind: an earlier one, a constant, an input, or a new expression.
    pub fn value(&mut self, kind: Kind) -> Value {
        let roll = self.dice.below(8);
        if let Some(known) =
            (roll < 4).then(|| self.recall(|known| known.kind.fits(kind))).flatten()
        {
            return self.read(known);
        }
        match (roll, kind) {
            (2 | 3 | 6 | 7, _) if self.depth < MAX_DEPTH => self.computed(kind),
            (_, Kind::Object { life, may_be_nil }) => self.static_object(life, may_be_nil),
            _ if kind.ty().is_aggregate() => self.made(kind.ty()),
            (4 | 5, _) => {
                let bits = self.dice.bits(kind.ty());
                self.constant(kind.ty(), bits)
            }
            _ => self.input(kind.ty(), self.dice.bits(kind.ty())),
        }
    }

    /// One of the known values that pass a test, most likely a recent one.
    pub fn recall(&self, test: impl Fn(&Known) -> bool) -> Option<Known> {
        let fitting = self.pool.iter().rev().filter(|known| test(known));
        let count = fitting.clone().count();
        (count > 0).then(|| fitting.copied().nth(self.dice.count(3, 63) % count))?
    }

    fn constant(&mut self, ty: Type, bits: i128) -> Value {
        self.builder.with_bits(ty, bits as u128 & eval::mask(ty))
    }

    /// A scalar with these bits, which the compiler cannot know.
    pub fn input(&mut self, ty: Type, bits: i128) -> Value {
        let (bytes, size) = (&mut self.world.input_bytes, ty.bytes() as usize);
        let offset = bytes.len().next_multiple_of(size);
        bytes.resize(offset, 0);
        bytes.extend(&(bits as u128 & eval::mask(ty)).to_le_bytes()[..size]);
        let inputs = self.builder.symbol_address(self.world.inputs);
        let address = self.builder.field_address(inputs, offset as i64);
        self.builder.load(ty, address, Marks::NONE)
    }

    /// The result of a new instruction.
    pub fn computed(&mut self, kind: Kind) -> Value {
        self.depth += 1;
        let value = match kind {
            Kind::Object { life, may_be_nil } => self.computed_object(life, may_be_nil),
            _ if self.dice.one_in(12) => self.extracted(kind.ty()),
            _ if kind.ty().is_aggregate() && self.dice.one_in(3) => self.selected(kind),
            _ if kind.ty().is_aggregate() => self.made(kind.ty()),
            Kind::Plain(Type::BOOL) if self.dice.one_in(6) => self.compared_objects(),
            _ => self.scalar(kind),
        };
        self.depth -= 1;
        value
    }

    fn selected(&mut self, kind: Kind) -> Value {
        let (condition, x, y) = (self.plain(Type::BOOL), self.value(kind), self.value(kind));
        self.builder.select(condition, x, y)
    }

    fn made(&mut self, ty: Type) -> Value {
        self.depth += 1;
        let members = self.world.module.types.members(ty).to_vec();
        let members: Vec<Value> = members.iter().map(|member| self.plain(member.ty)).collect();
        self.depth -= 1;
        self.builder.make(ty, &members)
    }

    fn extracted(&mut self, ty: Type) -> Value {
        let types = &self.world.module.types;
        let places = |holder: Type| {
            (0..)
                .zip(types.members(holder))
                .filter(|(_, member)| member.ty == ty)
                .map(|(index, _)| index)
        };
        let Some(holder) = self.recall(|known| places(known.kind.ty()).next().is_some()) else {
            return self.plain(ty);
        };
        let index = self.dice.pick(&Vec::from_iter(places(holder.kind.ty())));
        let holder = self.read(holder);
        self.builder.extract(&self.world.module.types, holder, index)
    }

    fn static_object(&mut self, life: Life, may_be_nil: bool) -> Value {
        match (self.dice.below(4), self.world.thread_object) {
            (1, _) if may_be_nil => self.builder.constant(Type::PTR, 0),
            (2, _) if may_be_nil => self.input(Type::PTR, 0),
            (3, Some(own)) if life > Life::Static => self.builder.thread_address(own),
            _ => self.builder.symbol_address(self.dice.pick(&self.world.objects)),
        }
    }

    fn computed_object(&mut self, life: Life, may_be_nil: bool) -> Value {
        if self.dice.one_in(2) {
            return self.selected(Kind::Object { life, may_be_nil });
        }
        let pointer = self.value(Kind::Object { life, may_be_nil: self.takes_risk() });
        self.builder.check(Op::Nilcheck, &[pointer], self.trap_code())
    }

    fn compared_objects(&mut self) -> Value {
        let [x, y] = [(); 2].map(|()| self.value(Kind::OBJECT_OR_NIL));
        self.builder.binary(self.dice.pick(&[Op::Eq, Op::Ne]), x, y)
    }

    fn scalar(&mut self, kind: Kind) -> Value {
        let is_allowed =
            |form: &&Form| !form.operands.iter().any(|&ty| self.world.avoided.contains(ty));
        let ops =
            FORMS[kind.ty().index()].iter().filter(|forms| forms.iter().any(|it| is_allowed(&it)));
        let forms: Vec<&Form> =
            self.dice.pick(&Vec::from_iter(ops)).iter().filter(is_allowed).collect();
        let usual = |form: &&&Form| form.operands.last() == Some(&self.world.favourite_type);
        let favoured = forms.iter().find(usual).filter(|_| forms.len() > 1 && self.dice.one_in(2));
        let form = favoured.unwrap_or_else(|| &forms[self.dice.below(forms.len())]);

        // An op that keeps a NaN's bits may have loose operands only if its own result is loose.
        let changes_nan = may_change_nan(form.op);
        let mixes_bits = matches!(form.op, Op::Fcopysign | Op::Bitcast | Op::Shuffle | Op::Blend);
        let is_loose = changes_nan || matches!(kind, Kind::Loose(_)) && !mixes_bits;
        let operand = |ty: Type| {
            if ty.lane().is_float() && is_loose { Kind::Loose(ty) } else { Kind::Plain(ty) }
        };
        let mut args: Vec<Value> =
            form.operands.iter().map(|&ty| self.value(operand(ty))).collect();
        // Only the x87's own arithmetic takes any bits for a number or a NaN.
        for (arg, _) in
            args.iter_mut().zip(&form.operands).filter(|it| changes_nan && *it.1 == Type::F80)
        {
            let one = self.builder.float_constant(Type::F80, 1.0);
            *arg = self.builder.binary(Op::Fmul, *arg, one);
        }
        if !(form.op.effect() == Effect::Check && self.takes_risk()) {
            self.make_safe(form.op, form.result, &mut args);
        }
        let mut inst = Inst::new(form.op, form.result, &args);
        if form.op.info().takes(Operand::TrapCode) {
            inst = inst.with_immediate(self.trap_code().0);
        }
        let value = self.builder.emit(inst);
        let own = if form.result.lane().is_float() && changes_nan {
            Kind::Loose(form.result)
        } else {
            kind
        };
        if self.dice.one_in(5) {
            self.keep(value, own);
        }
        if own.fits(kind) { value } else { self.settle(value) }
    }

    /// A float, or a fixed number if it is a NaN.
    pub fn settle(&mut self, loose: Value) -> Value {
        let fixed = self.builder.float_constant(self.builder.type_of(loose), 7.25);
        if self.builder.type_of(loose).is_vector() {
            let is_number = self.builder.compare_lanes(Op::LanesFeq, loose, loose);
            return self.builder.blend(is_number, loose, fixed);
        }
        let is_nan = self.builder.binary(Op::Funordered, loose, loose);
        self.builder.select(is_nan, fixed, loose)
    }

    /// Whether to leave the next check free to fail.
    pub fn takes_risk(&self) -> bool {
        self.world.takes_risks && self.dice.one_in(3)
    }

    pub fn trap_code(&self) -> TrapCode {
        self.dice.pick(&TRAP_CODES)
    }

    /// Changes operands so that the op is defined for them, and does not trap.
    pub fn make_safe(&mut self, op: Op, result: Type, args: &mut [Value]) {
        let half = i64::from(result.bits() / 2);
        match op {
            Op::Sdiv | Op::Udiv | Op::Srem | Op::Urem | Op::UdivUnchecked | Op::UremUnchecked => {
                args[1] = self.other_than(args[1], 0);
            }
            Op::SdivUnchecked | Op::SremUnchecked => {
                let divisor = self.other_than(args[1], 0);
                args[1] = self.other_than(divisor, -1);
            }
            Op::Boundscheck => {
                args[1] = self.other_than(args[1], 0);
                args[0] = self.builder.binary(Op::Urem, args[0], args[1]);
            }
            Op::SaddChecked | Op::SsubChecked => self.shift_down(Op::Sshr, 1, args),
            Op::UaddChecked => self.shift_down(Op::Ushr, 1, args),
            Op::SmulChecked => self.shift_down(Op::Sshr, half, args),
            Op::UmulChecked => self.shift_down(Op::Ushr, half, args),
            Op::UsubChecked => args[0] = self.builder.binary(Op::Or, args[0], args[1]),
            // Indices that are known, and keep lanes whole, have the most rules.
            Op::Shuffle if self.dice.one_in(2) => {
                let ty = self.world.scalar_type(TypeSet::INT_VECTOR);
                let picks =
                    std::iter::repeat_with(|| self.dice.below(2 * ty.lane_count() as usize) as u32);
                let indices = lanes::shuffle_indices(ty, picks.take(ty.lane_count() as usize));
                args[2] = self.builder.vector_constant(Type::I8X16, indices);
            }
            Op::Nilcheck => args[0] = self.other_than(args[0], 0),
            Op::FloatToSintUnchecked | Op::FloatToUintUnchecked => {
                let is_signed = op == Op::FloatToSintUnchecked;
                let (ty, size) =
                    (self.builder.type_of(args[0]), self.builder.unary(Op::Fabs, args[0]));
                let limit = 2f64.powi(result.lane_bits() as i32 - i32::from(is_signed));
                let [limit, fallback] = [limit, 2.5].map(|x| self.builder.float_constant(ty, x));
                let own = if is_signed { args[0] } else { size };
                args[0] = if ty.is_vector() {
                    let fits = self.builder.compare_lanes(Op::LanesFlt, size, limit);
                    self.builder.blend(fits, own, fallback)
                } else {
                    let fits = self.builder.binary(Op::Flt, size, limit);
                    self.builder.select(fits, own, fallback)
                };
            }
            _ => {}
        }
    }

    fn other_than(&mut self, value: Value, forbidden: i64) -> Value {
        if self.builder.function()[value].as_int().is_some_and(|bits| bits != forbidden) {
            return value;
        }
        let is_forbidden = self.builder.binary_constant(Op::Eq, value, forbidden);
        let other = self.builder.constant(self.builder.type_of(value), 3);
        self.builder.select(is_forbidden, other, value)
    }

    fn shift_down(&mut self, op: Op, count: i64, args: &mut [Value]) {
        args.iter_mut().for_each(|arg| *arg = self.builder.binary_constant(op, *arg, count));
    }

    /// An `i64` from 0 to `most`.
    pub fn index(&mut self, most: i64) -> Value {
        let ty = self.world.scalar_type(TypeSet::SMALL_INT);
        let value = self.plain(ty);
        let small = match self.dice.below(2) {
            0 => self.builder.binary_constant(Op::And, value, most),
            _ => self.builder.binary_constant(Op::Urem, value, most + 1),
        };
        match ty {
            Type::I64 => small,
            _ => self.builder.convert(self.dice.pick(&[Op::Zext, Op::Sext]), Type::I64, small),
        }
    }

    /// A condition that is false, unless a risk is taken.
    pub fn unlikely(&mut self) -> Value {
        let condition = self.plain(Type::BOOL);
        if self.takes_risk() {
            return condition;
        }
        let never = self.input(Type::BOOL, 0);
        self.builder.binary(Op::And, condition, never)
    }

    pub fn check(&mut self) {
        let fails = self.unlikely();
        self.builder.check(Op::TrapIf, &[fails], self.trap_code());
    }
}
