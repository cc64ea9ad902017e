//! Computes with `f80` on the x87, whose stack is empty between one op and the next.
//!
//! The allocator knows nothing of that stack. Each operand is stored in a scratch slot and pushed from
//! there, and the result comes back the same way.

use crate::LowerError;
use crate::legalise::{Legaliser, Values};
use planish_arch::RowId;
use planish_arch::x86_64::Opcode;
use planish_ssa::*;

/// Where the scratch slot holds the program's control word. A value lies before it.
const SAVED_CONTROL: i64 = 16;
const SCRATCH_SIZE: u32 = 18;

/// The rounding field of the control word, for each direction.
const DOWN: i64 = 0x400;
const UP: i64 = 0x800;
const TOWARDS_ZERO: i64 = 0xc00;

/// The bits of the status word after a comparison. With a NaN all are set.
const LESS: i64 = 0x100;
const UNORDERED: i64 = 0x400;
const EQUAL: i64 = 0x4000;

impl Legaliser<'_, '_> {
    /// The scalars of an instruction's result, unless the x87 has nothing for it.
    pub(super) fn on_x87(&mut self, inst: &Inst) -> Option<Values> {
        let is_held = |ty| matches!(ty, Type::F32 | Type::F64 | Type::F80 | Type::I64);
        if inst.ty == Type::BOOL {
            return Some(Values::from_slice(&[self.compare_on_x87(inst)]));
        } else if !(is_held(inst.ty) && is_held(self.type_of(inst.arg(0))))
            || matches!(inst.op, Op::Fma | Op::FloatToUintUnchecked)
        {
            return None;
        }
        inst.args().iter().for_each(|&arg| self.push_value(arg));
        let rounding = match inst.op {
            Op::Ffloor => Some(DOWN),
            Op::Fceil => Some(UP),
            Op::Ftrunc | Op::FloatToSintUnchecked => Some(TOWARDS_ZERO),
            _ => None,
        };
        rounding.inspect(|&direction| self.set_rounding(direction));
        let operation = match inst.op {
            Op::Fadd => Some(Opcode::faddp),
            // AT&T's syntax has the names of these two and of their reverses the wrong way round.
            Op::Fsub => Some(Opcode::fsubrp),
            Op::Fdiv => Some(Opcode::fdivrp),
            Op::Fmul => Some(Opcode::fmulp),
            Op::Fsqrt => Some(Opcode::fsqrt),
            Op::Ffloor | Op::Fceil | Op::Ftrunc | Op::Fnearest => Some(Opcode::frndint),
            Op::UintToFloat => {
                // It was pushed as a signed number.
                let is_large = self.binary_constant(Op::Slt, inst.arg(0), 0);
                let [lost, zero] = [2f64.powi(64), 0.0].map(|x| self.float_constant(Type::F64, x));
                let lost = self.select(is_large, lost, zero);
                self.push_value(lost);
                Some(Opcode::faddp)
            }
            _ => None,
        };
        operation.inspect(|&row| self.x87(row, None));
        let result = self.pop_from_x87(inst.ty);
        rounding.inspect(|_| self.x87(Opcode::fldcw, Some(SAVED_CONTROL)));
        Some(result)
    }

    fn compare_on_x87(&mut self, inst: &Inst) -> Value {
        // The top of the stack, which is the second operand, is compared with the first.
        inst.args().iter().for_each(|&arg| self.push_value(arg));
        self.x87(Opcode::fucompp, None);
        self.x87(Opcode::fnstsw, Some(0));
        let (test, bits, expected) = match inst.op {
            Op::Feq => (Op::Eq, EQUAL | UNORDERED, EQUAL),
            Op::Fne => (Op::Ne, EQUAL | UNORDERED, EQUAL),
            Op::Flt => (Op::Eq, LESS | EQUAL, 0),
            Op::Fle => (Op::Eq, LESS, 0),
            _ => (Op::Ne, UNORDERED, 0),
        };
        let outcome = self.scratch_word(0);
        let outcome = self.binary_constant(Op::And, outcome, bits);
        self.binary_constant(test, outcome, expected)
    }

    fn set_rounding(&mut self, direction: i64) {
        self.x87(Opcode::fnstcw, Some(SAVED_CONTROL));
        let control = self.scratch_word(SAVED_CONTROL);
        let control = self.binary_constant(Op::And, control, !TOWARDS_ZERO);
        let control = self.binary_constant(Op::Or, control, direction);
        let scratch = self.scratch(0);
        self.store(scratch, control, Marks::NONE);
        self.x87(Opcode::fldcw, Some(0));
    }

    fn push_value(&mut self, value: Value) {
        let scalars = self.scalars_of(value);
        self.push_on_x87(self.type_of(value), &scalars);
    }

    /// Pushes the `f80`, `f64` or `i64` that has these scalars.
    pub(in crate::legalise) fn push_on_x87(&mut self, ty: Type, scalars: &[Value]) {
        let scratch = self.scratch(0);
        for (leaf, &scalar) in self.module.types.leaves(ty).iter().zip(scalars) {
            self.store_at(scratch, leaf.offset, scalar);
        }
        let row = match ty {
            Type::F80 => Opcode::fldt,
            Type::F64 => Opcode::fldl,
            _ => Opcode::fildll,
        };
        self.x87(row, Some(0));
    }

    /// Pops a number as a float or an `i64`, and yields its scalars.
    pub(in crate::legalise) fn pop_from_x87(&mut self, ty: Type) -> Values {
        let row = match ty {
            Type::F80 => Opcode::fstpt,
            Type::F64 => Opcode::fstpl,
            Type::F32 => Opcode::fstps,
            _ => Opcode::fistpll,
        };
        self.x87(row, Some(0));
        let scratch = self.scratch(0);
        self.load_scalars(ty, scratch)
    }

    /// Emits one instruction, with its place in the scratch slot if it has an address.
    fn x87(&mut self, row: Opcode, offset: Option<i64>) {
        if self.settings.demands.avoids_float_registers {
            self.state.error = Some(LowerError::floats_are_ruled_out());
        }
        let address = offset.map(|offset| self.scratch(offset));
        let list = self.function_mut().add_list(address.as_slice());
        let inst = Inst::new(Op::CallRuntime, Type::VOID, &[]).with_list(list);
        self.editor.emit(inst.with_immediate(RowId::from(row).0.into()));
    }

    fn scratch_word(&mut self, offset: i64) -> Value {
        let address = self.scratch(offset);
        self.load(Type::I16, address, Marks::NONE)
    }

    fn scratch(&mut self, offset: i64) -> Value {
        let start = self.state.x87_scratch.unwrap_or_else(|| self.stack_slot(SCRATCH_SIZE, 16));
        self.state.x87_scratch = Some(start);
        self.field_address(start, offset)
    }
}
