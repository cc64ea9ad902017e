//! A function in the making: the values that are at hand, and the statements that add to them.

use crate::dice::Dice;
use crate::flow::Target;
use crate::kind::Kind;
use crate::world::World;
use planish_ssa::*;

/// How many edges that may lead backwards one call of a function can take.
const ROUNDS: i64 = 4;
/// The deepest nesting of statements, calls included.
pub const MAX_NESTING: u32 = 5;

/// A value whose definition dominates the place that is being written.
#[derive(Clone, Copy)]
pub struct Known {
    pub value: Value,
    pub kind: Kind,
    /// Whether `value` is only the address of a slot that holds something of that kind.
    pub is_in_slot: bool,
}

pub struct Body<'w, 'a> {
    pub world: &'w mut World<'a>,
    pub dice: &'a Dice<'a>,
    pub builder: FunctionBuilder,
    pub symbol: Symbol,
    pub is_entry: bool,
    pub result: Option<Kind>,
    pub pool: Vec<Known>,
    /// The blocks that the statements around this one let it go to.
    pub targets: Vec<Target>,
    pub nesting: u32,
    /// How deep in an expression the generator is.
    pub depth: u32,
    pub scope: Option<Scope>,
    /// Whether what `alloca` takes now will be freed before the function returns.
    pub is_stack_borrowed: bool,
    pub has_dispatch: bool,
    /// Whether an exception may leave it.
    pub may_throw: bool,
    /// The most instructions that its calls run, if each is made once.
    pub cost_of_calls: u64,
    fuel: Value,
    spends_fuel: bool,
}

impl<'w, 'a> Body<'w, 'a> {
    pub fn new(
        world: &'w mut World<'a>,
        symbol: Symbol,
        signature: Signature,
        nesting: u32,
    ) -> Self {
        let mut builder = FunctionBuilder::new(signature);
        let (fuel, rounds) = (builder.stack_slot(4, 4), builder.constant(Type::I32, ROUNDS));
        builder.store(fuel, rounds, Marks::NONE);
        Body {
            dice: world.dice,
            world,
            builder,
            symbol,
            is_entry: false,
            result: None,
            pool: Vec::new(),
            targets: Vec::new(),
            nesting,
            depth: 0,
            scope: None,
            is_stack_borrowed: false,
            has_dispatch: false,
            may_throw: false,
            cost_of_calls: 0,
            fuel,
            spends_fuel: false,
        }
    }

    /// Spends the rest of the dice on the function that a program starts in.
    pub fn define_entry(world: &'w mut World<'a>, symbol: Symbol) {
        let mut body = Body::new(world, symbol, Signature::new([Type::PTR], Type::VOID), 0);
        body.is_entry = true;
        while !body.dice.is_spent() {
            body.statement();
        }
        body.observe_from(0);
        body.builder.ret(None);
        body.finish(Inlining::Allowed);
    }

    /// Defines the symbol, and gives the most instructions that a call runs, recursion aside.
    pub fn finish(self, inlining: Inlining) -> u64 {
        let mut function = self.builder.finish();
        function.inlining = inlining;
        let once = function.inst_count() as u64 + self.cost_of_calls;
        self.world.module[self.symbol].definition = Definition::Function(function.into());
        crate::source::describe_function(self.world, self.symbol);
        once * if self.spends_fuel { 1 + ROUNDS as u64 } else { 1 }
    }

    pub fn may_nest(&self) -> bool {
        self.nesting < MAX_NESTING
    }

    /// A few statements, or none.
    pub fn statements(&mut self) {
        self.nesting += 1;
        for _ in 0..self.dice.count(3, 10) {
            if !self.dice.is_spent() {
                self.statement();
            }
        }
        self.nesting -= 1;
    }

    fn statement(&mut self) {
        const KINDS: usize = 39;
        self.move_position();
        let roll = self.dice.below(KINDS * 4 / 3);
        match if roll < KINDS { roll } else { self.world.favourite_statement % KINDS } {
            5..=7 => self.store(),
            8 | 9 => self.load(),
            10 => self.copy(),
            11 => self.atomic(),
            12 => self.add_storage(),
            13 => self.add_variable(),
            14 | 15 => self.assign(),
            16 => self.follow_link(),
            17 => self.check(),
            18 => self.mark_variable(),
            19 => self.observe_from(self.pool.len().saturating_sub(1 + self.dice.below(3))),
            20 => self.rarity(),
            21 | 22 => self.side_exit(),
            23..=25 if self.may_nest() => self.fork(),
            26 | 27 if self.may_nest() => self.repeat(),
            28..=30 if self.may_nest() => self.call(),
            31 if self.may_nest() => self.guarded_use(),
            32..=34 if self.may_nest() => self.counted_loop(),
            35..=37 => self.related_numbers(),
            38 if self.dice.one_in(3) => self.wide_rotate(),
            38 => self.gather_bytes(),
            _ => {
                let kind = self.world.any_kind();
                let value = self.computed(kind);
                self.keep(value, kind);
            }
        }
    }

    fn rarity(&mut self) {
        match self.dice.below(7) {
            0 => self.call_routine(),
            1 if self.may_nest() => self.borrow_stack(),
            2 if self.may_nest() => self.jump_back(),
            3 => {
                let op = self.dice.pick(&[Op::FrameAddress, Op::ReturnAddress]);
                let address = self.builder.op(op, &[]);
                let is_nil = self.builder.binary_constant(Op::Eq, address, 0);
                self.keep(is_nil, Kind::Plain(Type::BOOL));
            }
            4 => self.pass_through_assembly(),
            _ => self.crowd_registers(),
        }
    }

    /// Inline assembly without instructions, whose output is the input that is tied to it.
    fn pass_through_assembly(&mut self) {
        let types = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64];
        let ty = self.dice.pick(&types);
        let mut constraints = String::from(self.dice.pick(&["=r,0", "=&r,0"]));
        let mut args = vec![self.plain(ty)];
        for _ in 0..self.dice.below(4) {
            constraints += self.dice.pick(&[",r", ",rm", ",g"]);
            args.push(self.plain(self.dice.pick(&types)));
        }
        let assembly = Assembly::new("", &constraints).expect("the constraints are well formed");
        let output = self.builder.assembly(assembly.into(), ty, &args);
        self.keep(output, Kind::Plain(ty));
    }

    pub fn keep(&mut self, value: Value, kind: Kind) {
        self.pool.push(Known { value, kind, is_in_slot: false });
    }

    pub fn i64(&mut self, number: i64) -> Value {
        self.builder.constant(Type::I64, number)
    }

    /// Spends fuel, and yields whether there was any.
    pub fn has_fuel(&mut self) -> Value {
        self.spends_fuel = true;
        self.count_down(self.fuel)
    }

    /// Takes one from the `i32` at an address, and yields whether it was positive.
    pub fn count_down(&mut self, counter: Value) -> Value {
        let left = self.builder.load(Type::I32, counter, Marks::NONE);
        let less = self.builder.binary_constant(Op::Sub, left, 1);
        self.builder.store(counter, less, Marks::NONE);
        let zero = self.builder.constant(Type::I32, 0);
        self.builder.binary(Op::Slt, zero, left)
    }

    /// Forgets all but the first `kept` values, and mixes most of the others into the digest.
    pub fn observe_from(&mut self, kept: usize) {
        let mut words = Vec::new();
        for known in self.pool.split_off(kept.min(self.pool.len())) {
            if !self.dice.one_in(6) {
                let value = self.read(known);
                self.push_words(value, known.kind, &mut words);
            }
        }
        if words.is_empty() {
            return;
        }
        let journal = self.builder.symbol_address(self.world.journal);
        let mut digest = self.builder.load(Type::I64, journal, Marks::NONE);
        for word in words {
            digest = self.builder.binary_constant(Op::Rotl, digest, 7);
            digest = self.builder.binary(Op::Add, digest, word);
        }
        self.builder.store(journal, digest, Marks::NONE);
    }

    /// Adds the `i64`s that hold all that is specified of a value.
    fn push_words(&mut self, value: Value, kind: Kind, words: &mut Vec<Value>) {
        let builder = &mut self.builder;
        let (part, ty) = match kind {
            Kind::Plain(Type::I64) => return words.push(value),
            Kind::Plain(ty) if ty.is_aggregate() => {
                for index in 0..self.world.module.types.members(ty).len() as u32 {
                    let member = self.builder.extract(&self.world.module.types, value, index);
                    self.push_words(member, Kind::Plain(self.builder.type_of(member)), words);
                }
                return;
            }
            Kind::Plain(Type::I128) => {
                words.push(builder.unary(Op::High, value));
                (builder.convert(Op::Trunc, Type::I64, value), Type::I64)
            }
            Kind::Plain(ty) if ty.is_vector() => {
                let pair = builder.recast(value, Type::I64X2);
                words.push(builder.extract_lane(pair, 1));
                (builder.extract_lane(pair, 0), Type::I64)
            }
            Kind::Plain(ty) if ty.is_float() || ty == Type::PTR => {
                (builder.convert(Op::Bitcast, ty.bits_type(), value), ty.bits_type())
            }
            Kind::Plain(_) => (
                builder.convert(self.dice.pick(&[Op::Zext, Op::Sext]), Type::I64, value),
                Type::I64,
            ),
            Kind::Loose(ty) => (self.settle(value), ty),
            Kind::Object { may_be_nil: true, .. } => {
                (builder.binary_constant(Op::Eq, value, 0), Type::BOOL)
            }
            Kind::Object { .. } | Kind::Record => {
                let word = builder.field_address(value, 8 * self.dice.up_to(3));
                (builder.load(Type::I64, word, Marks::NONE), Type::I64)
            }
        };
        self.push_words(part, Kind::Plain(ty), words);
    }
}
