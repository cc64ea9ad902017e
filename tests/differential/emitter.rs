//! Builds the function that computes an expression from a record, and puts its result to some use.

use crate::expression::{Expression, Origin, Pointer, Route, Source};
use crate::probe::{ANCHORED_SIZE, KEPT, RESULT, identity_name, identity_signature, symbol};
use planish_prover::forms::Form;
use planish_ssa::*;

/// What is done with the result before it is stored.
#[derive(Clone, Copy, Debug)]
pub enum Use {
    Stored,
    /// For a `bool`: mixed with another by `xor`, so that even a comparison must fill a register.
    Mixed,
    /// Widened by this op, which a backend may think that it can leave out.
    Extended(Op),
    /// Compared with zero by this op, unless it is a `bool`, to decide a `select`.
    Selects(Op),
    /// The same, to decide a branch.
    Branches(Op),
}

/// The function. If it `keeps` the operand of some number, that is stored too, so that the op must
/// not destroy it.
pub fn function(root: &Expression, usage: Use, keeps: Option<usize>) -> Function {
    let builder = FunctionBuilder::new(Signature::new([Type::PTR], Type::VOID));
    let mut emitter = Emitter { builder, known: Vec::new() };
    for (offset, ty, route) in root.inputs().into_iter().filter(|input| input.2 != Route::Memory) {
        emitter.value(&Source::Input(offset, route), ty);
    }
    let places: Vec<_> = root.addresses().iter().filter_map(|it| emitter.place(it.1)).collect();
    places.iter().for_each(|&(cell, place)| emitter.copy(place, cell));
    emitter.builder.op(Op::Fence, &[]);

    let mut result = emitter.apply(root);
    if let (Op::Offset, Some(pointer)) =
        (root.form.op, root.operands.first().and_then(Source::pointer))
    {
        // Only the distance between two addresses is the same for every engine.
        let start = emitter.value(&Source::Pointer(pointer), Type::PTR);
        let [end, start] = [result, start].map(|address| emitter.cast(Type::I64, address));
        result = emitter.builder.binary(Op::Sub, end, start);
    }
    if root.form.result != Type::VOID {
        emitter.consume(result, usage);
    }
    let kept = keeps.and_then(|index| root.typed_operands().nth(index));
    if let Some((source, ty)) = kept.filter(|(source, _)| source.pointer().is_none()) {
        let value = emitter.value(source, ty);
        emitter.store(KEPT, value);
    }
    places.iter().for_each(|&(cell, place)| emitter.copy(cell, place));
    emitter.builder.ret(None);
    emitter.builder.finish()
}

struct Emitter {
    builder: FunctionBuilder,
    /// The sources that have been computed.
    known: Vec<(Source, Value)>,
}

impl Emitter {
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

    fn cast(&mut self, ty: Type, value: Value) -> Value {
        self.builder.convert(Op::Bitcast, ty, value)
    }

    fn copy(&mut self, to: Value, from: Value) {
        let cell = self.builder.load(Type::I128, from, Marks::NONE);
        self.builder.store(to, cell, Marks::NONE);
    }

    fn constant(&mut self, ty: Type, bits: u128) -> Value {
        self.builder.with_bits(ty, bits)
    }

    fn pass_through_call(&mut self, value: Value) -> Value {
        let ty = self.builder.type_of(value);
        let callee = self.builder.symbol_address(symbol(&identity_name(ty)));
        self.builder.call(callee, &identity_signature(ty), &[value])
    }

    /// An address moved by a pointer's distance, in a way that no addressing mode takes in.
    fn moved(&mut self, address: Value, op: Op, pointer: Pointer) -> Value {
        let (number, distance) =
            (self.cast(Type::I64, address), self.load(Type::I64, pointer.distance));
        let moved = self.builder.binary(op, number, distance);
        self.cast(Type::PTR, moved)
    }

    /// Computes a pointer, and yields its cell and where that is to be copied, if anywhere.
    fn place(&mut self, pointer: Pointer) -> Option<(Value, Value)> {
        let start = self.value(&Source::Pointer(pointer), Type::PTR);
        (pointer.origin != Origin::Register)
            .then(|| (self.address(pointer.cell), self.moved(start, Op::Add, pointer)))
    }

    fn value(&mut self, source: &Source, ty: Type) -> Value {
        let is_same = |(known, value): &&(Source, Value)| {
            known == source && self.builder.type_of(*value) == ty
        };
        if let Some(&(_, value)) = self.known.iter().find(is_same) {
            return value;
        }
        let value = match *source {
            Source::Constant(bits) => return self.constant(ty, bits),
            Source::Input(offset, Route::Truncated) if ty.bits() < 64 => {
                let (whole, narrow) = (self.load(Type::I64, offset), Type::int(ty.bits()));
                let cut = self.builder.convert(Op::Trunc, narrow.unwrap_or(ty), whole);
                if ty.is_float() { self.cast(ty, cut) } else { cut }
            }
            Source::Input(offset, Route::Returned) => {
                let value = self.load(ty, offset);
                self.pass_through_call(value)
            }
            Source::Input(offset, _) => self.load(ty, offset),
            Source::Pointer(pointer) => match pointer.origin {
                Origin::Register => {
                    let cell = self.address(pointer.cell);
                    self.moved(cell, Op::Sub, pointer)
                }
                Origin::Slot => self.builder.stack_slot(ANCHORED_SIZE, 16),
                Origin::Symbol(name) => self.builder.symbol_address(symbol(name)),
            },
            Source::Nested(ref inner) => self.apply(inner),
        };
        self.known.push((source.clone(), value));
        value
    }

    fn apply(&mut self, expression: &Expression) -> Value {
        let Form { op, result, .. } = expression.form;
        let arguments = expression.typed_operands().map(|(source, ty)| self.value(source, ty));
        let arguments: Vec<Value> = arguments.collect();
        match op {
            Op::Switch => self.switch(arguments[0], &expression.cases),
            Op::Call => self.pass_through_call(arguments[0]),
            _ => self.builder.emit(
                Inst::new(op, result, &arguments).with_marks(Marks::ordered(expression.ordering)),
            ),
        }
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
            _ if ty.is_vector() => self.store(RESULT, result),
            Use::Extended(op) if TypeSet::BITS.contains(ty) && ty.bits() < 64 => {
                let wide = self.builder.convert(op, Type::I64, result);
                self.store(RESULT, wide);
            }
            Use::Mixed => {
                let other = self.value(&Source::Input(KEPT, Route::Truncated), Type::BOOL);
                let mixed = self.builder.binary(Op::Xor, result, other);
                self.store(RESULT, mixed);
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
            Use::Stored | Use::Extended(_) => self.store(RESULT, result),
        }
    }

    fn condition(&mut self, comparison: Op, value: Value) -> Value {
        let op = match (self.builder.type_of(value), comparison) {
            (Type::BOOL, Op::Eq) => return self.builder.unary(Op::Not, value),
            (Type::BOOL, _) => return value,
            (ty, Op::Eq) if ty.is_float() => Op::Feq,
            (ty, Op::Ne) if ty.is_float() => Op::Fne,
            (ty, Op::Slt) if ty.is_float() => Op::Flt,
            (ty, _) if ty.is_float() => Op::Fle,
            _ => comparison,
        };
        self.builder.binary_constant(op, value, 0)
    }
}
