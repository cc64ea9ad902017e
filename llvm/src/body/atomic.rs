//! Atomic accesses. An update that the IR has no op for is a loop round `compare_swap`.
//! Those of 128 bits call libatomic, which knows what the processor that runs them can do.

use super::{Body, Operand};
use crate::Result;
use crate::cursor::unsupported;
use crate::expand::integer::Sign::{Signed, Unsigned};
use crate::types::Ty;
use planish_ssa::{Emit, Inst, Marks, Op, Ordering, Type, Value};

impl Body<'_, '_> {
    /// Takes a `syncscope`, if there is one, and says whether it is the running thread alone.
    fn scope(&mut self) -> Result<bool> {
        if !self.text.eat_word("syncscope") {
            return Ok(false);
        }
        self.text.expect(b'(')?;
        let scope = self.text.string()?;
        self.text.expect(b')')?;
        Ok(scope == "singlethread")
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.scope()?;
        let before = self.text;
        Ok(match self.text.word() {
            "unordered" | "monotonic" => Ordering::Relaxed,
            "acquire" => Ordering::Acquire,
            "release" => Ordering::Release,
            "acq_rel" => Ordering::AcqRel,
            "seq_cst" => Ordering::SeqCst,
            _ => return Err(before.expected("an atomic ordering")),
        })
    }

    /// Takes the alignment of an atomic access to a `ty`, and gives the IR type that is accessed.
    fn accessed_type(&mut self, ty: Ty) -> Result<Type> {
        let accessed = match ty.whole_scalar() {
            Some(float @ (Type::F16 | Type::F32 | Type::F64)) => float.bits_type(),
            Some(scalar) if scalar.is_int() && scalar != Type::BOOL || scalar == Type::PTR => {
                scalar
            }
            _ => {
                let ty = self.unit.types.describe(ty);
                return Err(unsupported(self.start, format_args!("an atomic access to {ty}")));
            }
        };
        if self.access_alignment()?.is_some_and(|align| align < accessed.bytes()) {
            return Err(unsupported(
                self.start,
                "an atomic access that is not aligned to its size",
            ));
        }
        Ok(accessed)
    }

    fn atomic(&mut self, op: Op, ty: Type, args: &[Value], ordering: Ordering) -> Value {
        if ty == Type::I128 || args.iter().any(|&arg| self.builder.type_of(arg) == Type::I128) {
            return self.wide_atomic(op, ty, args);
        }
        self.builder.emit(Inst::new(op, ty, args).with_marks(Marks::ordered(ordering)))
    }

    /// Next to the cost of the call, the strongest ordering is free.
    fn wide_atomic(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        const SEQ_CST: i64 = 5;
        let ordering = self.builder.constant(Type::I32, SEQ_CST);
        let name = match op {
            Op::AtomicLoad => "__atomic_load_16",
            Op::AtomicStore => "__atomic_store_16",
            Op::AtomicSwap => "__atomic_exchange_16",
            Op::AtomicAdd => "__atomic_fetch_add_16",
            Op::AtomicAnd => "__atomic_fetch_and_16",
            Op::AtomicOr => "__atomic_fetch_or_16",
            Op::AtomicXor => "__atomic_fetch_xor_16",
            _ => {
                // It leaves what it found in place of what was expected.
                let found = self.builder.stack_slot(16, 16);
                self.builder.store(found, args[1], Marks::NONE);
                let arguments = [args[0], found, args[2], ordering, ordering];
                self.call_library("__atomic_compare_exchange_16", &arguments, Type::BOOL);
                return self.builder.load(ty, found, Marks::NONE);
            }
        };
        self.call_library(name, &[args, &[ordering]].concat(), ty)
    }

    /// The `ty` whose bits an atomic access has read.
    fn accessed_value(&mut self, bits: Value, ty: Ty) -> Result<Operand> {
        let lowered = self.lower(ty)?;
        Ok(Operand { value: self.builder.recast(bits, lowered), ty })
    }

    pub(super) fn atomic_load(&mut self, ty: Ty, address: Value) -> Result<Operand> {
        let (ordering, accessed) = (self.ordering()?, self.accessed_type(ty)?);
        let bits = self.atomic(Op::AtomicLoad, accessed, &[address], ordering);
        self.accessed_value(bits, ty)
    }

    pub(super) fn atomic_store(&mut self, address: Value, x: Operand) -> Result {
        let (ordering, accessed) = (self.ordering()?, self.accessed_type(x.ty)?);
        let bits = self.builder.recast(x.value, accessed);
        self.atomic(Op::AtomicStore, Type::VOID, &[address, bits], ordering);
        Ok(())
    }

    pub(super) fn fence(&mut self) -> Result {
        let (is_own_thread, ordering) = (self.scope()?, self.ordering()?);
        let ordering = if is_own_thread { Ordering::Relaxed } else { ordering };
        self.atomic(Op::Fence, Type::VOID, &[], ordering);
        Ok(())
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Operand> {
        self.text.eat_word("weak");
        self.text.eat_word("volatile");
        let (address, expected) = (self.access_address()?, self.next_operand()?);
        self.text.expect(b',')?;
        let new = self.operand_of(expected.ty)?;
        // The IR has one ordering, for success and failure alike.
        let ordering = match (self.ordering()?, self.ordering()?) {
            (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
            (Ordering::Relaxed, failure) | (_, failure @ Ordering::SeqCst) => failure,
            (success, _) => success,
        };
        let accessed = self.accessed_type(expected.ty)?;
        let old = self.atomic(Op::CompareSwap, accessed, &[address, expected.value, new], ordering);
        let succeeded = self.builder.binary(Op::Eq, old, expected.value);
        let ty = self.unit.types.pair(expected.ty, Ty::BOOL);
        self.make(ty, &[old, succeeded])
    }

    pub(super) fn atomic_update(&mut self) -> Result<Operand> {
        self.text.eat_word("volatile");
        let operation = self.text.word();
        let (address, x) = (self.access_address()?, self.next_operand()?);
        let (ordering, accessed) = (self.ordering()?, self.accessed_type(x.ty)?);
        let (op, value) = match (operation, x.ty.int_bits()) {
            ("xchg", _) => (Op::AtomicSwap, self.builder.recast(x.value, accessed)),
            ("add", Some(_)) => (Op::AtomicAdd, x.value),
            ("sub", Some(_)) => (Op::AtomicAdd, self.builder.unary(Op::Neg, x.value)),
            ("and", Some(_)) => (Op::AtomicAnd, x.value),
            ("or", Some(_)) => (Op::AtomicOr, x.value),
            ("xor", Some(_)) => (Op::AtomicXor, x.value),
            _ => return self.update_in_loop(operation, address, x, accessed, ordering),
        };
        let old = self.atomic(op, accessed, &[address, value], ordering);
        self.accessed_value(old, x.ty)
    }

    fn update_in_loop(
        &mut self,
        operation: &str,
        address: Value,
        x: Operand,
        accessed: Type,
        ordering: Ordering,
    ) -> Result<Operand> {
        let (attempt, done) = (self.builder.add_block(), self.builder.add_block());
        let guess = self.builder.add_param(attempt, accessed);
        let first_guess = self.atomic(Op::AtomicLoad, accessed, &[address], Ordering::Relaxed);
        self.builder.jump(attempt, &[first_guess]);

        self.builder.switch_to(attempt);
        let old = self.accessed_value(guess, x.ty)?;
        let new = match x.ty.int_bits() {
            Some(bits) => self.updated_integer(operation, bits, old.value, x.value),
            None => float_update(operation)
                .filter(|_| x.ty.is_float())
                .map(|op| self.builder.binary(op, old.value, x.value)),
        };
        let Some(new) = new else {
            let ty = self.unit.types.describe(x.ty);
            return Err(unsupported(self.start, format_args!("`atomicrmw {operation}` on {ty}")));
        };
        let new = self.builder.recast(new, accessed);
        let found = self.atomic(Op::CompareSwap, accessed, &[address, guess, new], ordering);
        let succeeded = self.builder.binary(Op::Eq, found, guess);
        self.builder.branch(succeeded, (done, &[]), (attempt, &[found]));
        self.builder.switch_to(done);
        Ok(old)
    }

    fn updated_integer(
        &mut self,
        operation: &str,
        bits: u32,
        old: Value,
        x: Value,
    ) -> Option<Value> {
        let mut int = self.int(bits);
        let (keeps, kept, otherwise) = match operation {
            "min" => return Some(int.min(Signed, old, x)),
            "max" => return Some(int.max(Signed, old, x)),
            "umin" => return Some(int.min(Unsigned, old, x)),
            "umax" => return Some(int.max(Unsigned, old, x)),
            "usub_sat" => return Some(int.saturating(Op::Sub, Unsigned, old, x)),
            "nand" => {
                let both = int.binary(Op::And, old, x);
                return Some(self.builder.unary(Op::Not, both));
            }
            "usub_cond" => (int.compare(Op::Ule, x, old), int.binary(Op::Sub, old, x), old),
            "uinc_wrap" => (
                int.compare(Op::Ult, old, x),
                int.binary_constant(Op::Add, old, 1),
                int.constant(0),
            ),
            "udec_wrap" => {
                let less = int.binary_constant(Op::Sub, old, 1);
                (int.compare(Op::Ult, less, x), less, x)
            }
            _ => return None,
        };
        Some(self.builder.select(keeps, kept, otherwise))
    }
}

fn float_update(operation: &str) -> Option<Op> {
    Some(match operation {
        "fadd" => Op::Fadd,
        "fsub" => Op::Fsub,
        "fmin" => Op::Fminnum,
        "fmax" => Op::Fmaxnum,
        "fminimum" => Op::Fmin,
        "fmaximum" => Op::Fmax,
        _ => return None,
    })
}
