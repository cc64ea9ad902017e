//! Stack memory, addresses, loads and stores, and the nil checks that an option puts on them.

use super::{Body, Operand};
use crate::Result;
use crate::cursor::unsupported;
use crate::expand::bits;
use crate::expand::integer::Sign;
use crate::types::{Kind, Ty};
use planish_ssa::verify::MAX_FRAME_SIZE;
use planish_ssa::{Emit, Inst, Marks, Op, TrapCode, Type, Value};
use smallvec::SmallVec;

/// An address as `base + variable + constant`, where `base` is under all `getelementptr`s.
#[derive(Clone, Copy)]
pub struct Derived {
    base: Value,
    variable: Option<Value>,
    constant: i64,
    marks: Marks,
}

impl Body<'_, '_> {
    pub(super) fn alloca(&mut self) -> Result<Operand> {
        if let word @ ("inalloca" | "swifterror") = self.text.peek_word() {
            return Err(unsupported(self.start, format_args!("`{word}`")));
        }
        let ty = self.parse_type()?;
        let layout = self.unit.types.layout(ty, self.start)?;
        let (mut count, mut align) = (None, layout.align);
        while self.text.eat_operand_comma() {
            if self.text.eat_word("align") {
                align = self.text.alignment()?;
            } else if self.text.peek_word() == "addrspace" {
                self.text.skip_address_space()?;
            } else {
                count = Some(self.operand()?);
            }
        }
        let known = count.map_or(Some(1), |count| u64::try_from(self.known(count)?).ok());
        let size = known.and_then(|count| count.checked_mul(layout.size));
        let value = match size.filter(|&size| size <= MAX_FRAME_SIZE) {
            // Only the entry block is sure to run once.
            Some(size) if self.buffers.flow.is_in_entry() => {
                self.buffers
                    .lifetimes
                    .add_slot(self.builder.function().slots.next_key(), size as u32);
                self.builder.stack_slot(size as u32, align)
            }
            _ => {
                let size = match count {
                    Some(count) => self.scaled(count, Sign::Unsigned, layout.size)?,
                    None => self.builder.constant(Type::I64, layout.size as i64),
                };
                self.builder.emit(Inst::new(Op::Alloca, Type::PTR, &[size]).with_immediate(align))
            }
        };
        Ok(Operand { value, ty: Ty::PTR })
    }

    /// `index * size`, as an `i64`.
    fn scaled(&mut self, index: Operand, sign: Sign, size: u64) -> Result<Value> {
        let index = self.narrow_index(index)?;
        let bits = self.int_bits(index.ty)?;
        let index = self.int(bits).resize(sign, index.value, 64);
        Ok(match size {
            1 => index,
            _ if size.is_power_of_two() => {
                self.builder.binary_constant(Op::Shl, index, size.ilog2().into())
            }
            _ => self.builder.binary_constant(Op::Mul, index, size as i64),
        })
    }

    pub(super) fn element_address(&mut self) -> Result<Operand> {
        let is_in_bounds = self.flags()? && self.trusts_bounds;
        let marks = if is_in_bounds { Marks::IN_BOUNDS } else { Marks::NONE };
        self.open_expression()?;
        let ty = self.parse_type()?;
        self.text.expect(b',')?;
        let mut operands = SmallVec::<[Operand; 8]>::new();
        while operands.is_empty() || self.text.eat_operand_comma() {
            self.text.eat_word("inrange");
            operands.push(self.operand()?);
        }
        if operands.iter().all(|operand| operand.ty.scalar().is_some()) {
            return self.index(ty, &operands, marks);
        }
        self.map_lanes(&operands, &mut |body, lanes| body.index(ty, lanes, marks))
    }

    /// Applies the indices that follow a pointer to `ty` in `operands`.
    fn index(&mut self, mut ty: Ty, operands: &[Operand], marks: Marks) -> Result<Operand> {
        let (mut address, mut constant) = (operands[0].value, 0i64);
        self.unit.types.check(operands[0].ty, Ty::PTR, self.start)?;
        for (position, &index) in operands[1..].iter().enumerate() {
            let (known, types) = (self.known(index), &mut self.unit.types);
            if position > 0 && matches!(types.kind(ty), Kind::Struct { .. }) {
                let Some(member) = known else {
                    return Err(self.error("an index into a struct must be constant"));
                };
                let offset;
                (ty, offset) = types.place(ty, member as u64, self.start)?;
                constant = constant.wrapping_add(offset as i64);
                continue;
            }
            ty = if position > 0 { types.element(ty, self.start)? } else { ty };
            let size = types.layout(ty, self.start)?.size;
            match known {
                Some(count) => constant = constant.wrapping_add(count.wrapping_mul(size as i64)),
                None => {
                    let distance = self.scaled(index, Sign::Signed, size)?;
                    address = self.step(address, distance, marks);
                }
            }
        }
        if constant != 0 {
            let distance = self.builder.constant(Type::I64, constant);
            address = self.step(address, distance, marks);
        }
        Ok(Operand { value: address, ty: Ty::PTR })
    }

    #[inline]
    fn offset(&mut self, base: Value, bytes: Value, marks: Marks) -> Value {
        self.builder.emit(Inst::new(Op::Offset, Type::PTR, &[base, bytes]).with_marks(marks))
    }

    /// One step of a `getelementptr`.
    #[inline]
    fn step(&mut self, from: Value, bytes: Value, marks: Marks) -> Value {
        let address = self.offset(from, bytes, marks);
        if self.checks_accesses {
            self.record_step(address, from, bytes, marks);
        }
        address
    }

    fn record_step(&mut self, address: Value, from: Value, bytes: Value, marks: Marks) {
        let function = self.builder.function();
        let mut derived = self.derivation(from);
        derived.marks = derived.marks & marks;
        match (function[bytes].as_int(), derived.variable) {
            (Some(bytes), _) => derived.constant = derived.constant.wrapping_add(bytes),
            // This is how LLVM's optimiser spells `inttoptr`, and it may well be a valid address.
            (None, _) if function[from].as_int() == Some(0) && marks == Marks::NONE => return,
            (None, None) => derived.variable = Some(bytes),
            (None, Some(sum)) => derived.variable = Some(self.builder.binary(Op::Add, sum, bytes)),
        }
        self.buffers.derived.insert(address, derived);
    }

    fn derivation(&self, address: Value) -> Derived {
        let itself =
            Derived { base: address, variable: None, constant: 0, marks: Marks::IN_BOUNDS };
        self.buffers.derived.get(&address).copied().unwrap_or(itself)
    }

    /// Gives a pointer that is not defined yet placeholders for its base and its distance from it.
    pub(super) fn postpone_base(&mut self, placeholder: Value) {
        if self.checks_accesses && self.builder.type_of(placeholder) == Type::PTR {
            let [base, distance] = [Type::PTR, Type::I64].map(|ty| self.builder.placeholder(ty));
            let derived =
                Derived { base, variable: Some(distance), constant: 0, marks: Marks::NONE };
            self.buffers.derived.insert(placeholder, derived);
        }
    }

    /// Fills in what [`postpone_base`](Self::postpone_base) left open.
    pub(super) fn resolve_base(&mut self, placeholder: Value, address: Value) {
        let Derived { base, variable: Some(distance), .. } = self.derivation(placeholder) else {
            return;
        };
        let actual = self.derivation(address);
        let mut total = self.builder.constant(Type::I64, actual.constant);
        if let Some(variable) = actual.variable {
            total = self.builder.binary(Op::Add, variable, total);
        }
        self.builder.resolve(base, actual.base);
        self.builder.resolve(distance, total);
    }

    /// Takes the pointer of an access. If accesses are checked, the result depends on the check.
    #[inline(always)]
    pub(super) fn access_address(&mut self) -> Result<Value> {
        let address = self.operand_of(Ty::PTR)?;
        Ok(if self.checks_accesses { self.checked(address) } else { address })
    }

    fn checked(&mut self, address: Value) -> Value {
        let Derived { base, variable, constant, marks } = self.derivation(address);
        let checked = self.builder.check(Op::Nilcheck, &[base], TrapCode::NIL);
        let constant = (constant != 0).then(|| self.builder.constant(Type::I64, constant));
        variable
            .into_iter()
            .chain(constant)
            .fold(checked, |at, bytes| self.offset(at, bytes, marks))
    }

    /// Takes the `, align 8` that ends an access, if it is there.
    #[inline(always)]
    pub(super) fn access_alignment(&mut self) -> Result<Option<u32>> {
        if !self.text.eat_exactly(", align ") {
            if !self.text.eat_operand_comma() {
                return Ok(None);
            }
            self.text.expect_word("align")?;
        }
        self.text.alignment().map(Some)
    }

    #[inline]
    fn volatility(&mut self) -> Marks {
        if self.text.eat_word("volatile") { Marks::VOLATILE } else { Marks::NONE }
    }

    #[inline]
    pub(super) fn load(&mut self) -> Result<Operand> {
        let (is_atomic, marks) = (self.text.eat_word("atomic"), self.volatility());
        let ty = self.parse_type()?;
        self.text.expect(b',')?;
        let address = self.access_address()?;
        if is_atomic {
            return self.atomic_load(ty, address);
        }
        self.access_alignment()?;
        let value = match ty.whole_scalar() {
            Some(scalar) => self.builder.load(scalar, address, marks),
            None => self.load_in_parts(ty, address, marks)?,
        };
        Ok(Operand { value, ty })
    }

    #[inline]
    pub(super) fn store(&mut self) -> Result {
        let (is_atomic, marks) = (self.text.eat_word("atomic"), self.volatility());
        let x = self.operand()?;
        self.text.expect(b',')?;
        let address = self.access_address()?;
        if is_atomic {
            return self.atomic_store(address, x);
        }
        self.access_alignment()?;
        match x.ty.whole_scalar() {
            Some(_) => self.builder.store(address, x.value, marks),
            None => self.store_in_parts(address, x, marks)?,
        }
        Ok(())
    }

    /// The integer that a vector is in memory, if its lanes are not whole bytes.
    fn integer_form(&self, ty: Ty) -> Result<Option<Ty>> {
        let (lane, count) = self.unit.types.lanes(ty);
        if count.is_none() || self.unit.types.scalar_bits(lane).is_multiple_of(8) {
            return Ok(None);
        }
        match self.unit.types.bits(ty) {
            bits @ ..=128 => Ok(Some(Ty::int(bits as u32))),
            _ => Err(unsupported(self.start, "a vector in memory of over 128 bits, in odd lanes,")),
        }
    }

    pub(super) fn load_in_parts(&mut self, ty: Ty, address: Value, marks: Marks) -> Result<Value> {
        let lowered = self.lower(ty)?;
        if ty.whole_scalar().is_some() {
            return Ok(self.builder.load(lowered, address, marks));
        }
        if let Some(bits) = ty.int_bits() {
            return Ok(bits::load(&mut self.builder, bits, address, marks));
        }
        if let Some(bits) = self.unit.types.wide_bits(ty) {
            let limbs = self.wide(bits).load(address, marks);
            return Ok(self.builder.make(lowered, &limbs));
        }
        if let Some(packing) = self.unit.types.dense_packing(ty) {
            return self.load_packed(ty, packing, address, marks);
        }
        if let Some(integer) = self.integer_form(ty)? {
            let value = self.load_in_parts(integer, address, marks)?;
            return self.reinterpret(Operand { value, ty: integer }, ty);
        }
        let mut members = Vec::new();
        for index in 0..self.unit.types.member_count(ty).unwrap_or(0) {
            let (member, offset) = self.unit.types.place(ty, index, self.start)?;
            let place = self.builder.field_address(address, offset as i64);
            members.push(self.load_in_parts(member, place, marks)?);
        }
        Ok(self.builder.make(lowered, &members))
    }

    pub(super) fn store_in_parts(&mut self, address: Value, x: Operand, marks: Marks) -> Result {
        if x.ty.whole_scalar().is_some() {
            self.builder.store(address, x.value, marks);
        } else if let Some(bits) = x.ty.int_bits() {
            bits::store(&mut self.builder, bits, address, x.value, marks);
        } else if let Some(bits) = self.unit.types.wide_bits(x.ty) {
            let limbs = self.members(x.value);
            self.wide(bits).store(address, &limbs, marks);
        } else if self.unit.types.dense_packing(x.ty).is_some() {
            self.store_packed(address, x, marks);
        } else if let Some(ty) = self.integer_form(x.ty)? {
            let value = self.reinterpret(x, ty)?;
            self.store_in_parts(address, Operand { value, ty }, marks)?;
        } else {
            for (index, value) in (0..).zip(self.members(x.value)) {
                let (ty, offset) = self.unit.types.place(x.ty, index, self.start)?;
                let place = self.builder.field_address(address, offset as i64);
                self.store_in_parts(place, Operand { value, ty }, marks)?;
            }
        }
        Ok(())
    }

    pub(super) fn variadic_argument(&mut self) -> Result<Operand> {
        let list = self.operand_of(Ty::PTR)?;
        self.text.expect(b',')?;
        let ty = self.parse_type()?;
        // Clang leaves `va_arg` to LLVM only for Apple's arm64, where an `i128` is one argument.
        let is_whole = ty == Ty::I128 && self.unit.dialect.system == crate::target::System::MacOs;
        if !matches!(ty, Ty::I32 | Ty::I64 | Ty::PTR | Ty::DOUBLE) && !is_whole {
            let ty = self.unit.types.describe(ty);
            return Err(unsupported(self.start, format_args!("`va_arg` of type {ty}")));
        }
        let lowered = self.lower(ty)?;
        Ok(Operand { value: self.builder.emit(Inst::new(Op::VaArg, lowered, &[list])), ty })
    }
}
