//! The vocabulary for making instructions, shared by front ends and passes.
//!
//! Nothing here checks types: the verifier does, once the function is whole.

use crate::ir::*;
use crate::{lanes, soft_float};
use std::sync::Arc;

/// Somewhere that instructions can be added: a [`FunctionBuilder`](crate::FunctionBuilder) or an
/// [`Editor`](crate::Editor).
pub trait Emit {
    /// The function being made.
    fn function(&self) -> &Function;

    /// The function being made, to change.
    fn function_mut(&mut self) -> &mut Function;

    /// Adds an instruction at the current place, or a constant in no place.
    fn emit(&mut self, inst: Inst) -> Value;

    /// The type of a value.
    fn type_of(&self, value: Value) -> Type {
        self.function().type_of(value)
    }

    /// The constant with these bits, cut to the type's width. A vector has them in every lane.
    fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.emit(Inst::constant(ty, bits))
    }

    /// An `i128` constant.
    fn wide_constant(&mut self, value: i128) -> Value {
        if let Ok(small) = i64::try_from(value) {
            return self.constant(Type::I128, small);
        }
        let low = self.constant(Type::I64, value as i64);
        let high = self.constant(Type::I64, (value >> 64) as i64);
        self.binary(Op::Concat, low, high)
    }

    /// The vector with these bits.
    fn vector_constant(&mut self, ty: Type, bits: u128) -> Value {
        if bits == lanes::splat(ty, bits) {
            return self.constant(ty, bits as i64);
        }
        let halves = [bits, bits >> 64].map(|half| self.constant(Type::I64, half as i64));
        self.emit(Inst::new(Op::FromHalves, ty, &halves))
    }

    /// `x` as type `ty`, which has its size.
    fn recast(&mut self, x: Value, ty: Type) -> Value {
        if self.type_of(x) == ty { x } else { self.convert(Op::Bitcast, ty, x) }
    }

    /// One lane of a vector.
    fn extract_lane(&mut self, vector: Value, index: u32) -> Value {
        let args = [vector, self.constant(Type::I64, index.into())];
        self.emit(Inst::new(Op::ExtractLane, self.type_of(vector).lane(), &args))
    }

    /// The vector of these lanes, numbered through those of `x` and then those of `y`.
    fn shuffle(&mut self, x: Value, y: Value, picks: impl IntoIterator<Item = u32>) -> Value {
        let indices = lanes::shuffle_indices(self.type_of(x), picks);
        let indices = self.vector_constant(Type::I8X16, indices);
        self.op(Op::Shuffle, &[x, y, indices])
    }

    /// The mask that a comparison of two vectors yields.
    fn compare_lanes(&mut self, op: Op, x: Value, y: Value) -> Value {
        self.emit(Inst::new(op, self.type_of(x).mask(), &[x, y]))
    }

    /// The bits of `x` where the mask has ones, and else those of `y`.
    fn blend(&mut self, mask: Value, x: Value, y: Value) -> Value {
        self.emit(Inst::new(Op::Blend, self.type_of(x), &[mask, x, y]))
    }

    /// The constant of a float type that is nearest to `value`.
    fn float_constant(&mut self, ty: Type, value: f64) -> Value {
        let bits = match ty.lane() {
            Type::F16 => soft_float::convert(ty, Type::F64, value.to_bits().into()) as u64,
            Type::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        self.constant(ty, bits as i64)
    }

    /// The scalar or vector with exactly these bits. It takes instructions if no constant holds them.
    fn with_bits(&mut self, ty: Type, bits: u128) -> Value {
        if ty == Type::I128 {
            return self.wide_constant(bits as i128);
        } else if ty.is_vector() {
            return self.vector_constant(ty, bits);
        } else if !ty.is_wide_float() {
            return self.constant(ty, bits as i64);
        }
        let constant = Inst::constant(ty, soft_float::convert(Type::F64, ty, bits) as i64);
        if soft_float::constant_bits(&constant) == bits {
            return self.emit(constant);
        }
        let bits = self.wide_constant(bits as i128);
        self.convert(Op::Bitcast, ty, bits)
    }

    /// The value whose bits are all zero.
    fn zero(&mut self, types: &Types, ty: Type) -> Value {
        if !ty.is_aggregate() {
            return self.constant(ty, 0);
        }
        let members: Vec<_> = types.members(ty).iter().map(|it| self.zero(types, it.ty)).collect();
        self.make(ty, &members)
    }

    /// The address of a symbol that is not thread-local.
    fn symbol_address(&mut self, symbol: Symbol) -> Value {
        self.emit(Inst::new(Op::SymbolAddress, Type::PTR, &[]).with_immediate(symbol.as_bits()))
    }

    /// The address of the running thread's copy of a symbol.
    fn thread_address(&mut self, symbol: Symbol) -> Value {
        self.emit(Inst::new(Op::ThreadAddress, Type::PTR, &[]).with_immediate(symbol.as_bits()))
    }

    /// Adds a stack slot and gives its address.
    fn stack_slot(&mut self, size: u32, align: u32) -> Value {
        let slot = self.function_mut().slots.push(SlotData { size, align });
        self.emit(Inst::new(Op::SlotAddress, Type::PTR, &[]).with_immediate(slot.as_bits()))
    }

    /// An op on values whose result has a fixed type, or else the type of its first operand.
    fn op(&mut self, op: Op, args: &[Value]) -> Value {
        let ty = match op.info().result {
            TypeRule::Exact(ty) => ty,
            _ => args.first().map_or(Type::VOID, |&first| self.type_of(first)),
        };
        self.emit(Inst::new(op, ty, args))
    }

    /// An [`op`](Self::op) on one value.
    fn unary(&mut self, op: Op, x: Value) -> Value {
        self.op(op, &[x])
    }

    /// An [`op`](Self::op) on two values.
    fn binary(&mut self, op: Op, x: Value, y: Value) -> Value {
        self.op(op, &[x, y])
    }

    /// An [`op`](Self::op) on a value and a constant of the same type.
    fn binary_constant(&mut self, op: Op, x: Value, bits: i64) -> Value {
        let y = self.constant(self.type_of(x), bits);
        self.binary(op, x, y)
    }

    /// A conversion to type `to`.
    fn convert(&mut self, op: Op, to: Type, x: Value) -> Value {
        self.emit(Inst::new(op, to, &[x]))
    }

    /// `x` if the condition holds, else `y`.
    fn select(&mut self, condition: Value, x: Value, y: Value) -> Value {
        self.emit(Inst::new(Op::Select, self.type_of(x), &[condition, x, y]))
    }

    /// The address of a part of the object at `base`, a constant number of bytes further on.
    fn field_address(&mut self, base: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return base;
        }
        let bytes = self.constant(Type::I64, bytes);
        self.emit(Inst::new(Op::Offset, Type::PTR, &[base, bytes]).with_marks(Marks::IN_BOUNDS))
    }

    /// Reads memory.
    fn load(&mut self, ty: Type, address: Value, marks: Marks) -> Value {
        self.emit(Inst::new(Op::Load, ty, &[address]).with_marks(marks))
    }

    /// Writes memory.
    fn store(&mut self, address: Value, value: Value, marks: Marks) {
        self.emit(Inst::new(Op::Store, Type::VOID, &[address, value]).with_marks(marks));
    }

    /// An op that ends with a trap code, such as `nilcheck`, `sadd_checked` or `trap`.
    fn check(&mut self, op: Op, args: &[Value], code: TrapCode) -> Value {
        let yields = op.info().result != TypeRule::Exact(Type::VOID);
        let ty = args.first().filter(|_| yields).map_or(Type::VOID, |&first| self.type_of(first));
        self.emit(Inst::new(op, ty, args).with_immediate(code.0))
    }

    /// Says that a variable holds `value` from here on, `offset` bytes from its start.
    fn bind(&mut self, variable: Variable, offset: u32, value: Value) {
        let args = [value, self.constant(Type::I64, offset.into())];
        self.emit(Inst::new(Op::Bind, Type::VOID, &args).with_immediate(variable.as_bits()));
    }

    /// Says that some bytes of a variable are unknown from here on.
    fn unbind(&mut self, variable: Variable, offset: u32, size: u32) {
        let args = [offset, size].map(|number| self.constant(Type::I64, number.into()));
        self.emit(Inst::new(Op::Unbind, Type::VOID, &args).with_immediate(variable.as_bits()));
    }

    /// The aggregate of type `ty` with these members.
    fn make(&mut self, ty: Type, members: &[Value]) -> Value {
        let members = self.function_mut().add_list(members);
        self.emit(Inst::new(Op::Make, ty, &[]).with_list(members))
    }

    /// One member of an aggregate.
    fn extract(&mut self, types: &Types, aggregate: Value, index: u32) -> Value {
        let member = types.members(self.type_of(aggregate)).get(index as usize);
        let ty = member.map_or(Type::VOID, |member| member.ty);
        self.emit(Inst::new(Op::Extract, ty, &[aggregate]).with_immediate(index))
    }

    /// Calls the function at `callee`. Use a [`symbol_address`](Self::symbol_address) for a direct call.
    fn call(&mut self, callee: Value, signature: &Signature, args: &[Value]) -> Value {
        let call = Inst::new(Op::Call, signature.result.ty, &[callee]);
        let call = with_signature(self.function_mut(), call, signature, args);
        self.emit(call)
    }

    /// Ends the block with a call that takes this function's place on the stack.
    fn tail_call(&mut self, callee: Value, signature: &Signature, args: &[Value]) {
        let call = Inst::new(Op::TailCall, Type::VOID, &[callee]);
        let call = with_signature(self.function_mut(), call, signature, args);
        self.emit(call);
    }

    /// Calls a routine of the runtime library.
    fn call_runtime(&mut self, routine: Routine, args: &[Value]) -> Value {
        let args = self.function_mut().add_list(args);
        let call = Inst::new(Op::CallRuntime, routine.signature().result.ty, &[]);
        self.emit(call.with_immediate(routine as u32).with_list(args))
    }

    /// Runs inline assembly whose outputs make a `ty`.
    fn assembly(&mut self, assembly: Arc<Assembly>, ty: Type, args: &[Value]) -> Value {
        let function = self.function_mut();
        let (id, args) = (function.assemblies.push(assembly), function.add_list(args));
        self.emit(Inst::new(Op::Asm, ty, &[]).with_immediate(id.as_u32()).with_list(args))
    }

    /// Ends the block with a terminator whose edges are each a case, a target and its arguments.
    fn terminate<'a>(
        &mut self,
        op: Op,
        args: &[Value],
        edges: impl IntoIterator<Item = (i64, Block, &'a [Value])>,
    ) -> Edges {
        let edges = self.function_mut().add_edges(edges);
        self.emit(Inst::new(op, Type::VOID, args).with_edges(edges));
        edges
    }

    /// Ends the block with a jump.
    fn jump(&mut self, target: Block, args: &[Value]) -> Edges {
        self.terminate(Op::Jump, &[], [(0, target, args)])
    }

    /// Ends the block with a two-way branch.
    fn branch(
        &mut self,
        condition: Value,
        then: (Block, &[Value]),
        otherwise: (Block, &[Value]),
    ) -> Edges {
        let edges = [(0, then.0, then.1), (0, otherwise.0, otherwise.1)];
        self.terminate(Op::Branch, &[condition], edges)
    }

    /// Ends the block with a `try`. The caller puts the guarded call in `call`.
    fn guard(&mut self, landing: Landing, call: Block, pad: (Block, &[Value])) {
        let edges = self.function_mut().add_edges([(0, call, &[][..]), (0, pad.0, pad.1)]);
        let attempt = Inst::new(Op::Try, Type::VOID, &[]).with_immediate(landing.as_bits());
        self.emit(attempt.with_edges(edges));
    }

    /// The selector with which this function catches a type.
    fn selector_of(&mut self, ty: Symbol) -> Value {
        self.emit(Inst::new(Op::SelectorOf, Type::I32, &[]).with_immediate(ty.as_bits()))
    }

    /// Ends the block by returning.
    fn ret(&mut self, value: Option<Value>) {
        let value = self.function_mut().add_list(value.as_slice());
        self.emit(Inst::new(Op::Return, Type::VOID, &[]).with_list(value));
    }
}

fn with_signature(
    function: &mut Function,
    call: Inst,
    signature: &Signature,
    args: &[Value],
) -> Inst {
    /// Calls tend to repeat a recent signature, and looking no further keeps this constant-time.
    const RECENT: usize = 8;
    let mut recent = function.signatures.iter().rev().take(RECENT);
    let known = recent.find(|(_, known)| *known == signature).map(|(id, _)| id);
    let id = known.unwrap_or_else(|| function.signatures.push(signature.clone()));
    call.with_immediate(id.as_u32()).with_list(function.add_list(args))
}
