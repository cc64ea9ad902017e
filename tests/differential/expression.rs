//! An op with its operands in every guise that a backend tells apart, and its result in every use.

use crate::forms::{Form, is_access, may_change_nan};
use crate::probe::{CELL, KEPT, RESULT, Record, field, is_nan};
use planish_ssa::eval::{evaluate, mask};
use planish_ssa::*;

/// How an operand comes by its value.
#[derive(Clone, Debug)]
pub enum Source {
    Constant(u128),
    /// From a field of the record.
    Input(usize, Route),
    Nested(Expression),
}

#[derive(Clone, Copy, Debug)]
pub enum Route {
    /// Loaded early, and so in a register.
    Register,
    /// Loaded right before its use, and so perhaps merged into it.
    Memory,
    /// Cut from 64 bits, whose upper ones are garbage.
    Truncated,
    /// Passed to a function and returned.
    Returned,
}

/// What is done with the result before it is stored.
#[derive(Clone, Copy, Debug)]
pub enum Use {
    Stored,
    /// Stored to where the first operand was loaded from.
    StoredBack,
    /// Widened by this op, which a backend may think that it can leave out.
    Extended(Op),
    /// Compared with zero by this op, unless it is a `bool`, to decide a `select`.
    Selects(Op),
    /// The same, to decide a branch.
    Branches(Op),
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub form: Form,
    pub operands: Vec<Source>,
    /// The cases of a `switch`.
    pub cases: Vec<u128>,
}

impl Expression {
    /// Whether the IR says what happens on this record, but perhaps for the bits of a final NaN.
    pub fn is_specified(&self, record: &Record) -> bool {
        let op = self.form.op;
        let is_partial = op.effect() == Effect::Partial || op.name().ends_with("_unchecked");
        self.arguments(record).is_some() && (!is_partial || self.value(record).is_some())
    }

    fn arguments(&self, record: &Record) -> Option<Vec<u128>> {
        let argument = |(source, &ty): (&Source, &Type)| match source {
            Source::Constant(bits) => Some(*bits),
            Source::Input(offset, _) => Some(field(record, *offset) & mask(ty)),
            Source::Nested(inner) => inner
                .value(record)
                .filter(|&bits| !(is_nan(ty, bits) && may_change_nan(inner.form.op))),
        };
        self.operands.iter().zip(&self.form.operands).map(argument).collect()
    }

    fn value(&self, record: &Record) -> Option<u128> {
        evaluate(self.form.op, self.form.result, self.form.operands[0], &self.arguments(record)?)
    }

    /// The fields that it reads.
    pub fn inputs(&self) -> Vec<(usize, Type, Route)> {
        let inputs = |(source, &ty): (&Source, &Type)| match source {
            Source::Constant(_) => Vec::new(),
            Source::Input(offset, route) => vec![(*offset, ty, *route)],
            Source::Nested(inner) => inner.inputs(),
        };
        self.operands.iter().zip(&self.form.operands).flat_map(inputs).collect()
    }

    /// A function that computes it from a record, and stores the result there. If it `keeps` its
    /// first operand, that is stored too, so that the op must not destroy it.
    pub fn function(&self, module: &Module, usage: Use, keeps: bool) -> Function {
        let builder = FunctionBuilder::new(Signature::new([Type::PTR], Type::VOID));
        let mut emitter = Emitter { module, builder, early: Vec::new() };
        for (offset, ty, route) in self.inputs() {
            emitter.load_early(offset, ty, route);
        }
        emitter.builder.op(Op::Fence, &[]);
        let arguments = emitter.operands(self);
        let result = emitter.apply(self, arguments.clone());
        if self.form.result != Type::VOID {
            emitter.consume(result, usage);
        }
        if keeps {
            emitter.store(KEPT, arguments[0]);
        }
        emitter.builder.ret(None);
        emitter.builder.finish()
    }
}

/// The name of the function that returns its argument of this type.
pub fn identity_name(ty: Type) -> String {
    format!("identity.{ty}")
}

struct Emitter<'a> {
    module: &'a Module,
    builder: FunctionBuilder,
    /// The fields that are already in registers.
    early: Vec<(usize, Value)>,
}

impl Emitter<'_> {
    fn address(&mut self, offset: usize) -> Value {
        self.builder.field_address(self.builder.params()[0], offset as i64)
    }

    fn load(&mut self, ty: Type, offset: usize) -> Value {
        let address = self.address(offset);
        self.builder.load(ty, address, Marks::NONE)
    }

    fn store(&mut self, offset: usize, value: Value) {
        let address = self.address(offset);
        self.builder.store(address, value, Marks::NONE);
    }

    fn constant(&mut self, ty: Type, bits: u128) -> Value {
        match ty {
            Type::I128 => self.builder.wide_constant(bits as i128),
            _ => self.builder.constant(ty, bits as i64),
        }
    }

    fn load_early(&mut self, offset: usize, ty: Type, route: Route) {
        let value = match route {
            Route::Memory => return,
            Route::Truncated if ty.bits() < 64 => {
                let (whole, narrow) = (self.load(Type::I64, offset), Type::int(ty.bits()));
                let cut = self.builder.convert(Op::Trunc, narrow.unwrap_or(ty), whole);
                if ty.is_float() { self.builder.convert(Op::Bitcast, ty, cut) } else { cut }
            }
            Route::Returned => {
                let identity = self.module.find(&identity_name(ty)).expect("it has been added");
                let (callee, value) =
                    (self.builder.symbol_address(identity), self.load(ty, offset));
                self.builder.call(callee, &Signature::new([ty], ty), &[value])
            }
            Route::Register | Route::Truncated => self.load(ty, offset),
        };
        self.early.push((offset, value));
    }

    fn operands(&mut self, expression: &Expression) -> Vec<Value> {
        let operand = |(source, &ty): (&Source, &Type)| match source {
            Source::Constant(bits) => self.constant(ty, *bits),
            Source::Input(offset, _) => match self.early.iter().find(|early| early.0 == *offset) {
                Some(&(_, value)) => value,
                None => self.load(ty, *offset),
            },
            Source::Nested(inner) => {
                let arguments = self.operands(inner);
                self.apply(inner, arguments)
            }
        };
        expression.operands.iter().zip(&expression.form.operands).map(operand).collect()
    }

    fn apply(&mut self, expression: &Expression, mut arguments: Vec<Value>) -> Value {
        let Form { op, result, .. } = expression.form;
        if op == Op::Switch {
            return self.switch(arguments[0], &expression.cases);
        }
        if is_access(op) {
            self.store(CELL, arguments[0]);
            self.builder.op(Op::Fence, &[]);
            arguments[0] = self.address(CELL);
        }
        let ordering =
            if op.info().has(Trait::Ordered) { Ordering::SeqCst } else { Ordering::Relaxed };
        self.builder.emit(Inst::new(op, result, &arguments).with_marks(Marks::ordered(ordering)))
    }

    fn switch(&mut self, value: Value, cases: &[u128]) -> Value {
        let (ty, join) = (self.builder.type_of(value), self.builder.add_block());
        let cases = [0].iter().chain(cases).zip(0..).map(|(&case, number)| {
            (ty.wrap(case as i64), [self.builder.constant(Type::I32, number)])
        });
        let cases: Vec<_> = cases.collect();
        let edges = cases.iter().map(|(case, number)| (*case, join, &number[..]));
        self.builder.terminate(Op::Switch, &[value], edges);
        self.builder.switch_to(join);
        self.builder.add_param(join, Type::I32)
    }

    fn consume(&mut self, result: Value, usage: Use) {
        let ty = self.builder.type_of(result);
        match usage {
            Use::Extended(op) if TypeSet::BITS.contains(ty) && ty.bits() < 64 => {
                let wide = self.builder.convert(op, Type::I64, result);
                self.store(RESULT, wide);
            }
            Use::Selects(comparison) => {
                let (x, y) = (self.constant(Type::I64, 11), self.load(Type::I64, KEPT));
                let condition = self.condition(comparison, result);
                let chosen = self.builder.select(condition, x, y);
                self.store(RESULT, chosen);
            }
            Use::Branches(comparison) => {
                let condition = self.condition(comparison, result);
                let (taken, join) = (self.builder.add_block(), self.builder.add_block());
                self.builder.branch(condition, (taken, &[]), (join, &[]));
                self.builder.switch_to(taken);
                let mark = self.constant(Type::I64, 11);
                self.store(RESULT, mark);
                self.builder.jump(join, &[]);
                self.builder.switch_to(join);
            }
            Use::StoredBack => self.store(0, result),
            Use::Stored | Use::Extended(_) => self.store(RESULT, result),
        }
    }

    fn condition(&mut self, comparison: Op, value: Value) -> Value {
        let op = match (self.builder.type_of(value), comparison) {
            (Type::BOOL, Op::Eq) => return self.builder.unary(Op::Not, value),
            (Type::BOOL, _) => return value,
            (Type::F32 | Type::F64, Op::Eq) => Op::Feq,
            (Type::F32 | Type::F64, Op::Ne) => Op::Fne,
            (Type::F32 | Type::F64, Op::Slt) => Op::Flt,
            (Type::F32 | Type::F64, _) => Op::Fle,
            _ => comparison,
        };
        self.builder.binary_constant(op, value, 0)
    }
}
