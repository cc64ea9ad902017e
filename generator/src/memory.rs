//! Statements that use memory: accesses, copies, atomics, and new slots and `alloca`s.

use crate::body::{Body, Known};
use crate::kind::*;
use crate::world::DISTANCES;
use planish_prover::forms::forms_of;
use planish_ssa::*;

impl Body<'_, '_> {
    /// The start of some plain bytes, and how many there are.
    fn region(&mut self, is_written: bool) -> (Value, i64) {
        let roll = self.dice.below(8);
        match self.recall(|known| roll < 4 && known.kind == Kind::Record) {
            Some(record) => (record.value, RECORD_SIZE),
            None if roll == 7 && !is_written => {
                (self.builder.symbol_address(self.world.table), PLAIN_SIZE)
            }
            None => (self.value(Kind::OBJECT), PLAIN_SIZE),
        }
    }

    /// The address of `size` plain bytes. Offsets are mostly few, so that accesses meet.
    fn place(&mut self, size: i64, align: i64, is_written: bool) -> Value {
        let (base, extent) = match size > RECORD_SIZE {
            true => (self.value(Kind::OBJECT), PLAIN_SIZE),
            false => self.region(is_written),
        };
        let room = extent - size;
        match self.dice.below(8) {
            0..4 => self.displaced(base, (8 * self.dice.up_to(2)).min(room) / align * align),
            4 | 5 => self.displaced(base, self.dice.up_to(room / align) * align),
            _ => {
                let scale = self.dice.pick(&[1, 2, 4, 8, 12]).max(align) / align * align;
                let displacement = self.dice.up_to(room / 2 / align) * align;
                let index = self.index((room - displacement) / scale);
                let bytes = self.builder.binary_constant(Op::Mul, index, scale);
                let marks = self.dice.pick(&[Marks::NONE, Marks::IN_BOUNDS]);
                let element = Inst::new(Op::Offset, Type::PTR, &[base, bytes]).with_marks(marks);
                let element = self.builder.emit(element);
                self.displaced(element, displacement)
            }
        }
    }

    /// `base + bytes`, now and then by way of an address outside the object.
    fn displaced(&mut self, base: Value, bytes: i64) -> Value {
        if !self.dice.one_in(12) {
            return self.builder.field_address(base, bytes);
        }
        let detour = self.dice.bits(Type::I64) as i64;
        let outside = [base, self.i64(detour)];
        let back = [self.builder.op(Op::Offset, &outside), self.i64(bytes.wrapping_sub(detour))];
        self.builder.op(Op::Offset, &back)
    }

    /// A type that fits among an object's plain bytes. Any bytes are a value of it, if it is to be read.
    fn accessed_type(&mut self, is_read: bool) -> Type {
        let ty = self.world.any_type();
        let types = &self.world.module.types;
        let has_bool = types.leaves(ty).iter().any(|leaf| leaf.ty == Type::BOOL);
        if is_read && has_bool || i64::from(types.size(ty)) > PLAIN_SIZE { Type::I32 } else { ty }
    }

    /// The address for a load or a store, and its alias class.
    fn access(&mut self, ty: Type, is_written: bool) -> (Value, u32) {
        let size = self.world.module.types.size(ty).into();
        if size > 8 || !self.dice.one_in(5) {
            return (self.place(size, 1, is_written), 0);
        }
        let (object, word) = (self.value(Kind::OBJECT), self.dice.up_to(CLASSES - 1));
        let address = self.builder.field_address(object, PLAIN_SIZE + 8 * word);
        let (family, member) = (word as u32 % 2 + 1, word as u32 / 2 + 1);
        (address, self.dice.pick(&[family | member << 16, family, family | member << 16, 0]))
    }

    fn volatility(&self) -> Marks {
        if self.dice.one_in(12) { Marks::VOLATILE } else { Marks::NONE }
    }

    pub fn load(&mut self) {
        let ty = self.accessed_type(true);
        let (address, class) = self.access(ty, false);
        let load = Inst::new(Op::Load, ty, &[address]).with_immediate(class);
        let value = self.builder.emit(load.with_marks(self.volatility()));
        self.keep(value, Kind::Plain(ty));
        if ty.is_int() && self.dice.one_in(4) && !self.is_constant_data(address) {
            let (op, operand) =
                (self.dice.pick(&[Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor]), self.plain(ty));
            let updated = self.builder.binary(op, value, operand);
            self.builder
                .emit(Inst::new(Op::Store, Type::VOID, &[address, updated]).with_immediate(class));
        }
    }

    fn is_constant_data(&self, mut address: Value) -> bool {
        let function = self.builder.function();
        while function[address].op == Op::Offset {
            address = function[address].arg(0);
        }
        function[address].op == Op::SymbolAddress && function[address].symbol() == self.world.table
    }

    pub fn store(&mut self) {
        let ty = self.accessed_type(false);
        let (value, (address, class)) = (self.plain(ty), self.access(ty, true));
        let store = Inst::new(Op::Store, Type::VOID, &[address, value]).with_immediate(class);
        self.builder.emit(store.with_marks(self.volatility()));
    }

    pub fn copy(&mut self) {
        let ((to, to_size), (from, from_size)) = (self.region(true), self.region(false));
        let (extent, align) = (to_size.min(from_size), self.dice.pick(&[8, 1, 1, 2, 4]));
        let most = self.dice.up_to(extent);
        let [to_offset, from_offset] =
            [(); 2].map(|()| self.dice.up_to((extent - most) / align) * align);
        let length = if self.dice.one_in(4) { self.index(most) } else { self.i64(most) };
        let (to, from) = (self.displaced(to, to_offset), self.displaced(from, from_offset));
        let may_overlap = (1..most).contains(&(to_offset - from_offset).abs());
        let (op, routine, source) = match self.dice.below(4) {
            0 => (Op::MemFill, Routine::Memset, self.plain(Type::I8)),
            1 | 2 if !may_overlap => (Op::MemCopy, Routine::Memcpy, from),
            _ => (Op::MemMove, Routine::Memmove, from),
        };
        if self.dice.one_in(8) {
            let source = if op == Op::MemFill { self.plain(Type::I32) } else { source };
            self.builder.call_runtime(routine, &[to, source, length]);
        } else {
            let marks = Marks::aligned(align as u64) | self.volatility();
            self.builder.emit(Inst::new(op, Type::VOID, &[to, source, length]).with_marks(marks));
        }
    }

    pub fn atomic(&mut self) {
        use Ordering::*;
        let ops = Op::ALL.iter().copied().filter(|op| op.info().has(Trait::Ordered));
        let forms = forms_of(self.dice.pick(&Vec::from_iter(ops)));
        let form = &forms[self.dice.below(forms.len())];
        let size = form.operands.get(1).unwrap_or(&form.result).bytes().into();
        let mut args = Vec::new();
        if let [_, values @ ..] = &form.operands[..] {
            args.push(self.place(size, size, true));
            args.extend(values.iter().map(|&ty| self.plain(ty)));
        }
        if form.op == Op::CompareSwap && self.dice.one_in(2) {
            args[1] = self.builder.load(form.result, args[0], Marks::NONE);
        }
        let ordering = match form.op {
            Op::AtomicLoad => self.dice.pick(&[Relaxed, Acquire, SeqCst]),
            Op::AtomicStore => self.dice.pick(&[Relaxed, Release, SeqCst]),
            _ => self.dice.pick(planish_ssa::ALL_ORDERINGS),
        };
        let value = self
            .builder
            .emit(Inst::new(form.op, form.result, &args).with_marks(Marks::ordered(ordering)));
        if form.result != Type::VOID {
            self.keep(value, Kind::Plain(form.result));
        }
    }

    /// Reads or changes the pointer that an object holds.
    pub fn follow_link(&mut self) {
        let object = self.value(Kind::OBJECT);
        let link = self.builder.field_address(object, LINK_OFFSET);
        if self.dice.one_in(3) {
            let next = self.value(Kind::LINK);
            self.builder.store(link, next, Marks::NONE);
        } else {
            let next = self.builder.load(Type::PTR, link, Marks::NONE);
            self.keep(next, Kind::LINK);
        }
    }

    /// Adds an object or a record on the stack, as a copy of an object.
    pub fn add_storage(&mut self) {
        let (kind, size) =
            self.dice.pick(&[(Kind::Record, RECORD_SIZE), (Kind::OBJECT, OBJECT_SIZE)]);
        let align = if self.dice.one_in(6) {
            self.dice.pick(&[32, 64, 256, 8192])
        } else {
            self.dice.pick(&[8, 16])
        };
        let offset = if self.dice.one_in(6) { self.dice.pick(&DISTANCES) } else { 0 };
        let start = if self.dice.one_in(5) && (kind == Kind::Record || !self.is_stack_borrowed) {
            let spare = if self.dice.one_in(2) { self.index(100) } else { self.i64(0) };
            let size = self.builder.binary_constant(Op::Add, spare, offset + size);
            self.builder.emit(Inst::new(Op::Alloca, Type::PTR, &[size]).with_immediate(align))
        } else {
            self.builder.stack_slot((offset + size) as u32, align)
        };
        if align > 16 {
            let number = self.builder.convert(Op::Bitcast, Type::I64, start);
            let excess = self.builder.binary_constant(Op::And, number, i64::from(align) - 1);
            self.keep(excess, Kind::Plain(Type::I64));
        }
        let copy =
            [self.builder.field_address(start, offset), self.value(Kind::OBJECT), self.i64(size)];
        self.builder.op(Op::MemCopy, &copy);
        self.keep(copy[0], kind);
    }

    /// Runs statements between a `stack_save` and its `stack_restore`.
    pub fn borrow_stack(&mut self) {
        let (token, known) = (self.builder.op(Op::StackSave, &[]), self.pool.clone());
        let was_borrowed = std::mem::replace(&mut self.is_stack_borrowed, true);
        let size = self.i64(RECORD_SIZE);
        let record = self.builder.emit(Inst::new(Op::Alloca, Type::PTR, &[size]).with_immediate(8));
        let fill = [record, self.plain(Type::I8), size];
        self.builder.op(Op::MemFill, &fill);
        self.keep(record, Kind::Record);
        self.statements();
        self.observe_from(known.len());
        (self.pool, self.is_stack_borrowed) = (known, was_borrowed);
        self.builder.op(Op::StackRestore, &[token]);
    }

    /// Adds a slot that holds one value, as a simple front end makes of a variable.
    pub fn add_variable(&mut self) {
        let kind = self.world.any_kind();
        let (initial, types) = (self.value(kind), &self.world.module.types);
        let slot = self.builder.stack_slot(types.size(kind.ty()), types.align(kind.ty()));
        self.builder.store(slot, initial, Marks::NONE);
        self.name_slot(slot);
        self.pool.push(Known { value: slot, kind, is_in_slot: true });
    }

    pub fn assign(&mut self) {
        let Some(variable) = self.recall(|known| known.is_in_slot) else {
            return self.add_variable();
        };
        let value = self.value(variable.kind);
        self.builder.store(variable.value, value, Marks::NONE);
    }

    pub fn read(&mut self, known: Known) -> Value {
        if !known.is_in_slot {
            return known.value;
        }
        self.builder.load(known.kind.ty(), known.value, self.promise(known.kind))
    }

    /// The mark `nonnil`, at times when it is true.
    pub fn promise(&self, kind: Kind) -> Marks {
        if kind.is_never_nil() && self.dice.one_in(3) { Marks::NON_NIL } else { Marks::NONE }
    }

    /// Loads more values than there are registers. They stay live until they are observed.
    pub fn crowd_registers(&mut self) {
        let object = self.value(Kind::OBJECT);
        let types = [(); 2]
            .map(|()| self.dice.pick(&[Type::I64, Type::F64, Type::I32, Type::F32, Type::I8]));
        for index in 0..self.dice.up_to(40) {
            let (ty, address) =
                (types[index as usize % 2], self.builder.field_address(object, 2 * index));
            let value = self.builder.load(ty, address, Marks::NONE);
            self.keep(value, Kind::Plain(ty));
        }
    }
}
