//! Generates the statements and expressions of a block.
//!
//! Every pointer value is nil or the start of an object, and no address becomes a number, so what a
//! program prints does not depend on where its slots are. An object holds plain bytes below
//! [`CLASSED`], then a word for each of two alias classes.

use crate::random::Random;
use planish_ssa::*;

pub const OBJECT_SIZE: i64 = 128;
const CLASSED: i64 = 80;
/// The size of the slots that are accessed only at constant offsets, and so can be promoted.
const RECORD_SIZE: i64 = 32;

/// What a function dwells on. An even mixture would seldom bring the parts of a hard case together.
#[derive(Clone, Copy, PartialEq)]
pub enum Theme {
    Mixed,
    Memory,
    Pointers,
    Variables,
}

/// What the statements of one function work on.
pub struct World<'a> {
    pub theme: Theme,
    module: &'a Module,
    may_call_inlined: bool,
    /// A number that is 0, though no pass can tell.
    zero: Value,
    /// The slot that sums up every observed value.
    pub digest: Value,
    pub local_objects: [Value; 2],
    records: [Value; 2],
    /// Slots that each hold one value of a type.
    variables: Vec<(Value, Type)>,
    /// A slot that starts unwritten, and one that says whether it has been written.
    late: [Value; 2],
}

impl<'a> World<'a> {
    pub fn new(
        module: &'a Module,
        builder: &mut FunctionBuilder,
        random: &mut Random,
        may_call_inlined: bool,
    ) -> World<'a> {
        let &[x, _, zero, p, _] = builder.params() else { panic!("five parameters") };
        let mut variable = |initial: Value| {
            let slot = builder.stack_slot(16, 16);
            builder.store(slot, initial, Marks::NONE);
            (slot, builder.type_of(initial))
        };
        let (digest, mut variables) = (variable(zero).0, vec![variable(x), variable(p)]);
        for _ in 0..3 {
            let (ty, slot) = (random.member(TypeSet::BITS), builder.stack_slot(16, 16));
            let initial = builder.constant(ty, random.number(ty));
            builder.store(slot, initial, Marks::NONE);
            variables.push((slot, ty));
        }
        let records = [1, -1].map(|byte| {
            let record = builder.stack_slot(RECORD_SIZE as u32, 8);
            let fill = [(Type::I8, byte), (Type::I64, RECORD_SIZE)];
            let [byte, length] = fill.map(|(ty, bits)| builder.constant(ty, bits));
            builder.op(Op::MemFill, &[record, byte, length]);
            record
        });
        let local_objects = [(); 2].map(|()| builder.stack_slot(OBJECT_SIZE as u32, 16));
        let late = [(); 2].map(|()| builder.stack_slot(8, 8));
        let no = builder.constant(Type::BOOL, 0);
        builder.store(late[1], no, Marks::NONE);
        let theme = random.pick(&[Theme::Mixed, Theme::Memory, Theme::Pointers, Theme::Variables]);
        World {
            theme,
            late,
            module,
            may_call_inlined,
            zero,
            digest,
            local_objects,
            records,
            variables,
        }
    }
}

pub struct Generator<'a> {
    pub builder: FunctionBuilder,
    pub random: &'a mut Random,
    pub world: &'a World<'a>,
    pub pool: Pool,
}

/// What dominates a point.
#[derive(Clone, Default)]
pub struct Pool {
    pub values: Vec<Value>,
    /// Addresses in objects, with their alias classes.
    addresses: Vec<(Value, u32)>,
}

impl Generator<'_> {
    pub fn any_type(&mut self) -> Type {
        match self.random.below(12) {
            0 => Type::from_index((Type::BUILT_IN_COUNT + self.random.below(2)) as u16),
            1..5 => self.random.member(TypeSet::DISCRETE.union(TypeSet::FLOAT)),
            _ => self.random.member(TypeSet::SMALL_INT),
        }
    }

    /// Mostly one type, so that a load often matches an earlier access.
    fn accessed_type(&mut self) -> Type {
        let any = self.random.member(TypeSet::INT.with(Type::F32).with(Type::F64));
        self.random.pick(&[any, Type::I32, Type::I32])
    }

    fn symbol(&mut self, name: &str) -> Value {
        self.builder.symbol_address(self.world.module.find(name).unwrap())
    }

    fn call(&mut self, name: &str, args: &[Value]) -> Value {
        let (module, callee) = (self.world.module, self.symbol(name));
        let function = module[module.find(name).unwrap()].function().unwrap();
        self.builder.call(callee, &function.signature, args)
    }

    pub fn statement(&mut self) {
        let kind = match self.world.theme {
            _ if self.random.one_in(12) => self.random.below(23),
            Theme::Mixed => self.random.below(23),
            Theme::Memory => 8 + self.random.below(8),
            Theme::Pointers => 20,
            Theme::Variables => self.random.pick(&[0, 5, 21, 22]),
        };
        match kind {
            0..5 => {
                let ty = self.any_type();
                let value = self.value(ty, 3);
                self.observe(value);
            }
            5..8 => {
                let (slot, ty) = self.random.pick(&self.world.variables);
                let value = self.value(ty, 2);
                self.builder.store(slot, value, Marks::NONE);
            }
            8..12 => {
                let ty = self.accessed_type();
                let (value, (address, class)) = (self.value(ty, 1), self.address(ty));
                let marks = if self.random.one_in(20) { Marks::VOLATILE } else { Marks::NONE };
                let store = Inst::new(Op::Store, Type::VOID, &[address, value]);
                self.builder.emit(store.with_immediate(class).with_marks(marks));
            }
            12..16 => {
                let ty = self.accessed_type();
                let value = self.load(ty);
                self.observe(value);
            }
            16 => self.block_operation(),
            17 => {
                let digest = self.builder.load(Type::I64, self.world.digest, Marks::NONE);
                self.call("print", &[digest]);
            }
            18 => {
                let (object, value) = (self.object(), self.value(Type::I64, 1));
                if self.random.one_in(2) {
                    self.call("scribble", &[object, value]);
                } else {
                    self.builder.op(Op::AtomicStore, &[object, value]);
                }
            }
            20 => {
                let pointer = self.value(Type::PTR, 1);
                self.observe(pointer);
            }
            21 => {
                let (value, yes) = (self.value(Type::I64, 1), self.builder.constant(Type::BOOL, 1));
                self.builder.store(self.world.late[0], value, Marks::NONE);
                self.builder.store(self.world.late[1], yes, Marks::NONE);
            }
            22 => {
                let value = self.builder.load(Type::I64, self.world.late[0], Marks::NONE);
                let is_written = self.builder.load(Type::BOOL, self.world.late[1], Marks::NONE);
                let value = self.builder.select(is_written, value, self.world.zero);
                self.observe(value);
            }
            _ if self.world.may_call_inlined && self.random.one_in(2) => {
                let [x, y, p, q] =
                    [Type::I64, Type::I64, Type::PTR, Type::PTR].map(|ty| self.value(ty, 0));
                let result = self.call("inlined", &[x, y, self.world.zero, p, q]);
                self.observe(result);
            }
            _ if self.random.one_in(4) => {
                let condition = self.value(Type::BOOL, 1);
                self.builder.check(Op::TrapIf, &[condition], TrapCode::ABORT);
            }
            _ => {}
        }
    }

    /// Mixes a value into the digest.
    fn observe(&mut self, value: Value) {
        let (builder, types) = (&mut self.builder, &self.world.module.types);
        let part = match builder.type_of(value) {
            ty if ty.is_aggregate() => {
                for index in 0..types.members(ty).len() {
                    let member = self.builder.extract(types, value, index as u32);
                    self.observe(member);
                }
                return;
            }
            Type::I64 => {
                let digest = builder.load(Type::I64, self.world.digest, Marks::NONE);
                let digest = builder.binary_constant(Op::Mul, digest, 0x100_0000_01b3);
                let digest = builder.binary(Op::Add, digest, value);
                return builder.store(self.world.digest, digest, Marks::NONE);
            }
            Type::I128 => {
                let high = builder.unary(Op::High, value);
                self.observe(high);
                self.builder.convert(Op::Trunc, Type::I64, value)
            }
            Type::PTR => builder.binary_constant(Op::Eq, value, 0),
            Type::F32 => builder.convert(Op::Bitcast, Type::I32, value),
            Type::F64 => builder.convert(Op::Bitcast, Type::I64, value),
            _ => builder.convert(Op::Zext, Type::I64, value),
        };
        self.observe(part);
    }

    /// A pointer that is not nil.
    fn object(&mut self) -> Value {
        let pointer = self.value(Type::PTR, 0);
        let code = TrapCode(TrapCode::FIRST_USER + self.random.below(1000) as u32);
        let checked = self.builder.check(Op::Nilcheck, &[pointer], code);
        self.random.pick(&[pointer, checked, checked])
    }

    /// An address with room for a value, and the alias class to access it with.
    fn address(&mut self, ty: Type) -> (Value, u32) {
        let odds_of_new = if self.world.theme == Theme::Memory { 8 } else { 2 };
        if !self.pool.addresses.is_empty() && !self.random.one_in(odds_of_new) {
            match self.random.pick(&self.pool.addresses) {
                (address, 0) if self.random.one_in(3) => {
                    let bytes = self.random.pick(&[1, 2, 3, 4, 7, 8]);
                    return (self.builder.field_address(address, bytes), 0);
                }
                (address, class) if class == 0 || ty.bytes() <= 8 => {
                    return (address, self.random.pick(&[class, 0]));
                }
                _ => {}
            }
        }
        if self.random.one_in(3) {
            let record = self.random.pick(&self.world.records);
            let bytes = self.random.pick(&[0, 0, 0, 1, 4, 8, 8, 16]);
            return (self.builder.field_address(record, bytes), 0);
        }
        let mut address = self.object();
        if ty.bytes() <= 8 && self.random.one_in(4) {
            let class = 1 + self.random.below(2) as u32;
            let address = self.builder.field_address(address, CLASSED + 8 * i64::from(class - 1));
            self.pool.addresses.push((address, class));
            return (address, class);
        }
        for _ in 0..self.random.below(3) {
            let bytes = if self.random.one_in(4) {
                let index = self.value(Type::I64, 0);
                self.builder.binary_constant(Op::And, index, 12)
            } else {
                self.builder.constant(Type::I64, self.random.pick(&[0, 1, 4, 8, 8]))
            };
            address = self.offset(address, bytes);
        }
        self.pool.addresses.push((address, 0));
        (address, 0)
    }

    fn offset(&mut self, base: Value, bytes: Value) -> Value {
        let marks = self.random.pick(&[Marks::NONE, Marks::IN_BOUNDS, Marks::IN_BOUNDS]);
        self.builder.emit(Inst::new(Op::Offset, Type::PTR, &[base, bytes]).with_marks(marks))
    }

    fn load(&mut self, ty: Type) -> Value {
        let (address, class) = if self.random.one_in(12) {
            let table = self.symbol("table");
            (self.builder.field_address(table, self.random.below(8) as i64), 0)
        } else {
            self.address(if ty.is_aggregate() { Type::I128 } else { ty })
        };
        self.builder.emit(Inst::new(Op::Load, ty, &[address]).with_immediate(class))
    }

    fn block_operation(&mut self) {
        let [to, from] = [(); 2].map(|()| self.address(Type::I128).0);
        let length = self.builder.constant(Type::I64, self.random.below(17) as i64);
        let [first, second] = self.world.records;
        match self.random.below(4) {
            0 => self.builder.op(Op::MemMove, &[to, from, length]),
            1 => {
                let byte = self.value(Type::I8, 0);
                self.builder.op(Op::MemFill, &[to, byte, length])
            }
            2 => self.builder.op(Op::MemCopy, &[first, second, length]),
            _ => {
                let object = self.object();
                let [to, from] = self.random.pick(&[[object, second], [second, object]]);
                self.builder.op(Op::MemCopy, &[to, from, length])
            }
        };
    }

    /// A value of a type, by an expression at most `depth` ops deep.
    pub fn value(&mut self, ty: Type, depth: u32) -> Value {
        let has_type = |&value: &Value| self.builder.type_of(value) == ty;
        let known: Vec<_> = self.pool.values.iter().copied().filter(has_type).collect();
        if !known.is_empty() && self.random.below(4) < if depth == 0 { 3 } else { 1 } {
            let recent = known.len().saturating_sub(self.random.pick(&[2, 100]));
            return self.random.pick(&known[recent..]);
        }
        let value = match self.random.below(8) {
            _ if depth == 0 && !ty.is_aggregate() => return self.constant(ty),
            0 if depth > 0 => {
                let condition = self.value(Type::BOOL, depth - 1);
                let [x, y] = [(); 2].map(|()| self.value(ty, depth - 1));
                self.builder.select(condition, x, y)
            }
            1 | 2 if let Some(slot) = self.variable(ty) => self.builder.load(ty, slot, Marks::NONE),
            3 if ty.is_int() || ty.is_float() || self.world.module.types.size(ty) == 4 => {
                self.load(ty)
            }
            _ if ty.is_aggregate() => {
                let members = self.world.module.types.members(ty).iter();
                let members: Vec<_> = members.map(|it| self.value(it.ty, depth / 2)).collect();
                self.builder.make(ty, &members)
            }
            _ if ty == Type::PTR => {
                let base = self.value(ty, depth - 1);
                self.offset(base, self.world.zero)
            }
            _ => self.operation(ty, depth - 1),
        };
        self.pool.values.push(value);
        value
    }

    fn variable(&mut self, ty: Type) -> Option<Value> {
        self.world.variables.iter().find(|variable| variable.1 == ty).map(|variable| variable.0)
    }

    fn constant(&mut self, ty: Type) -> Value {
        match self.random.below(12) {
            _ if ty != Type::PTR => self.builder.constant(ty, self.random.number(ty)),
            0 => self.builder.constant(ty, 0),
            6..9 if self.world.theme == Theme::Pointers => self.builder.constant(ty, 0),
            1..4 => self.symbol("first"),
            4..6 => self.symbol("second"),
            _ => self.random.pick(&self.world.local_objects),
        }
    }

    /// Any op of the table that is defined for all operands and can yield this type.
    fn operation(&mut self, ty: Type, depth: u32) -> Value {
        let (op, variables) = std::iter::repeat_with(|| self.try_op(ty)).flatten().next().unwrap();
        let mut args = Vec::new();
        for (_, operand) in op.info().operands {
            match *operand {
                Operand::Value(TypeRule::Exact(ty)) => args.push(self.value(ty, depth)),
                Operand::Value(rule) => {
                    args.push(self.value(variables[usize::from(rule == TypeRule::U)], depth));
                }
                _ => {}
            }
        }
        if op.is_commutative() && args[0] != args[1] && self.random.one_in(2) {
            args.swap(0, 1);
        }
        let value = self.builder.emit(Inst::new(op, ty, &args));
        if !ty.is_float() {
            return value;
        }
        // Which NaN an op yields is unspecified.
        let is_nan = self.builder.binary(Op::Funordered, value, value);
        let fixed = self.builder.float_constant(ty, f64::NAN);
        self.builder.select(is_nan, fixed, value)
    }

    fn try_op(&mut self, ty: Type) -> Option<(Op, [Type; 2])> {
        let op = self.random.pick(Op::ALL);
        let info = op.info();
        let is_total = match info.effect {
            Effect::Pure => !info.name.ends_with("unchecked") && info.value_count() > 0,
            Effect::Check => self.random.one_in(20),
            _ => false,
        };
        let [t, u] = info.variables.map(|set| set.iter().next().map(|_| self.random.member(set)));
        let t = if info.result == TypeRule::T { Some(ty) } else { t };
        let [t, u] = [t, u].map(|variable| variable.unwrap_or(Type::VOID));
        let fits = info.result == TypeRule::Exact(ty)
            || info.result == TypeRule::T && info.variables[0].contains(ty);
        let converts = (!info.has(Trait::Widens) || t.bits() > u.bits())
            && (!info.has(Trait::Narrows) || t.bits() < u.bits())
            && (!info.has(Trait::Reinterprets) || t != u && t.bits() == u.bits());
        // Vectors are left to the generator of the fuzz targets.
        let converts = converts && !t.is_vector() && !u.is_vector();
        let shows_address = u == Type::PTR || t == Type::PTR && !matches!(op, Op::Eq | Op::Ne);
        (is_total && fits && converts && !shows_address).then_some((op, [t, u]))
    }
}
