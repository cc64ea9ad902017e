//! A program's module: its data, its types and its trap handler, which all its functions share.

use crate::body::Body;
use crate::calls::Callee;
use crate::dice::Dice;
use crate::kind::{Kind, LINK_OFFSET, Life, OBJECT_SIZE};
use crate::source;
use crate::unwind::Exceptions;
use planish_ssa::*;

/// How many bytes of each observed datum are compared. An address follows them.
pub const OBSERVED_SIZE: usize = LINK_OFFSET as usize;

/// The journal holds the digest of all that was observed, and then these.
pub(crate) const RECURSIONS_OFFSET: i64 = 8;
const HANDLED_OFFSET: i64 = 16;
const RECURSIONS: u8 = 5;

pub(crate) const TRAP_CODES: [TrapCode; 7] = [
    TrapCode::NIL,
    TrapCode::BOUNDS,
    TrapCode::OVERFLOW,
    TrapCode::DIVISION,
    TrapCode::ABORT,
    TrapCode(TrapCode::FIRST_USER),
    TrapCode(u32::MAX),
];

/// Distances on both sides of the reach of each machine's offsets, and of a page.
pub(crate) const DISTANCES: [i64; 8] = [8, 64, 200, 2000, 4064, 8192, 32720, 70000];

/// A generated module.
pub struct Program {
    /// It is meant to pass the verifier, and has not been put to it.
    pub module: Module,
    /// The function to run, once. It takes a pointer, which it ignores.
    pub entry: Symbol,
    /// The data in which it leaves its results.
    pub observed: [Symbol; 3],
    /// The types that it does without.
    avoided: TypeSet,
}

/// Whether a program may have thread-local data, which the JIT refuses.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Threads {
    Allowed,
    Avoided,
}

impl Program {
    /// The program that these bytes stand for. The name of each of its symbols starts with `prefix`.
    pub fn generate(bytes: &[u8], prefix: &str, threads: Threads) -> Program {
        let dice = Dice::new(bytes);
        let mut world = World::new(&dice, prefix, threads);
        world.add_handler();
        if dice.one_in(4) {
            world.add_exceptions();
        }
        let entry = world.declare("run");
        Body::define_entry(&mut world, entry);
        let size = world.input_bytes.len() as u64;
        let inputs = Data::new(size, world.input_bytes, true);
        world.module[world.inputs].definition = Definition::Data(inputs.into());
        let observed = [world.journal, world.objects[0], world.objects[1]];
        Program { module: world.module, entry, observed, avoided: world.avoided }
    }

    /// Whether a target, named by its triple, has its exceptions and all the floats that it may use.
    pub fn suits(&self, triple: &str) -> bool {
        let has_exceptions = self.module.functions().any(|(_, body)| body.personality().is_some());
        let floats = [(Type::F128, "linux"), (Type::F80, "x86_64"), (Type::IBM128, "powerpc64le")];
        (!has_exceptions || triple.contains("linux"))
            && floats.iter().all(|&(ty, part)| self.avoided.contains(ty) || triple.contains(part))
    }
}

pub(crate) struct World<'a> {
    pub dice: &'a Dice<'a>,
    pub module: Module,
    prefix: &'a str,
    pub journal: Symbol,
    pub objects: Vec<Symbol>,
    pub thread_object: Option<Symbol>,
    /// Plain bytes that cannot be written.
    pub table: Symbol,
    /// Constants that the compiler cannot know for such.
    pub inputs: Symbol,
    pub input_bytes: Vec<u8>,
    pub callees: Vec<Callee>,
    /// What the program dwells on. An even mixture would seldom bring a hard case's parts together.
    pub favourite_type: Type,
    pub favourite_statement: usize,
    /// The soft floats that it does without. Most programs have none, and so suit every target.
    pub avoided: TypeSet,
    /// Whether any check may be left to fail.
    pub takes_risks: bool,
    pub exceptions: Option<Exceptions>,
    /// The latest line that a position has named.
    pub line: u32,
}

impl<'a> World<'a> {
    fn new(dice: &'a Dice<'a>, prefix: &'a str, threads: Threads) -> World<'a> {
        let mut module = Module::new();
        let [journal, table, inputs] =
            ["journal", "table", "inputs"].map(|name| module.declare(&format!("{prefix}{name}")));
        module[inputs].align = 16;
        source::describe_module(&mut module, dice);
        let soft: &[Type] = match dice.below(16) {
            12 => &[Type::F16, Type::F128],
            13 => &[Type::F16, Type::F128, Type::F80],
            14 => &[Type::F16, Type::F80],
            15 => &[Type::F128, Type::IBM128],
            roll => &[Type::F16][..usize::from(roll == 11)],
        };
        let avoided = TypeSet::SOFT_FLOAT.without(TypeSet::of(soft));
        let mut world = World {
            dice,
            module,
            prefix,
            journal,
            objects: Vec::new(),
            thread_object: None,
            table,
            inputs,
            input_bytes: Vec::new(),
            callees: Vec::new(),
            favourite_type: pick_member(dice, TypeSet::ANY.without(avoided)),
            avoided,
            favourite_statement: dice.below(256),
            takes_risks: dice.one_in(3),
            exceptions: None,
            line: 0,
        };
        let mut start = vec![0; RECURSIONS_OFFSET as usize];
        start.push(RECURSIONS);
        world.define_data(journal, Data::new(OBJECT_SIZE as u64, start, true));
        world.add_objects(threads);
        world
    }

    fn add_objects(&mut self, threads: Threads) {
        let (dice, mut random) = (self.dice, self.dice.random());
        let mut filled = |is_mutable| {
            let mut bytes = vec![0; OBSERVED_SIZE];
            random.fill(&mut bytes);
            Data::new(OBJECT_SIZE as u64, bytes, is_mutable)
        };
        let [first, second] = ["first", "second"].map(|name| self.declare(name));
        self.objects = vec![first, second];
        self.define_data(self.table, filled(false));
        let mut linked = filled(true);
        linked.references.push(address_at(LINK_OFFSET as u64, second));
        self.define_data(first, linked);

        if dice.one_in(4) {
            let (area, offset) = (self.declare("area"), dice.pick(&DISTANCES) as u64);
            self.define_data(area, Data::new(offset + OBJECT_SIZE as u64, Vec::new(), true));
            self.module[area].linkage = Linkage::Internal;
            self.module[second].definition = Definition::Alias { target: area, offset };
        } else {
            self.define_data(second, filled(true));
        }
        if dice.one_in(4) {
            let twin = self.declare("twin");
            self.module[twin].definition = Definition::Alias { target: first, offset: 0 };
            self.objects.push(twin);
        }
        if dice.one_in(4) {
            use ThreadModel::*;
            let (own, model) =
                (self.declare("own"), dice.pick(&[LocalExec, InitialExec, GeneralDynamic]));
            self.define_data(own, filled(true));
            match threads {
                Threads::Allowed => {
                    self.module[own].thread_local = Some(model);
                    self.thread_object = Some(own);
                }
                Threads::Avoided => self.objects.push(own),
            }
        }
    }

    /// A handler writes down what it is told, and returns, after which the program traps.
    fn add_handler(&mut self) {
        if !self.dice.one_in(4) {
            return;
        }
        let mut builder = FunctionBuilder::new(handler_signature().clone());
        let [code, file, line, column] = std::array::from_fn(|index| builder.params()[index]);
        let (journal, table) =
            (builder.symbol_address(self.journal), builder.symbol_address(self.table));
        let is_nameless = builder.binary_constant(Op::Eq, file, 0);
        let name = builder.select(is_nameless, table, file);
        let initial = builder.load(Type::I8, name, Marks::NONE);
        for (value, offset) in
            [code, line, column, initial].into_iter().zip((HANDLED_OFFSET..).step_by(4))
        {
            let field = builder.field_address(journal, offset);
            builder.store(field, value, Marks::NONE);
        }
        builder.ret(None);
        let (handler, handled) = (self.declare("handler"), !self.dice.below(256));
        self.module[handler].definition = Definition::Function(builder.finish().into());
        let codes = TRAP_CODES.iter().enumerate().filter(|(index, _)| handled >> index & 1 != 0);
        self.module.trap_handlers.extend(codes.map(|(_, &code)| (code, handler)));
    }

    /// A new symbol, whose name holds `stem`.
    pub fn declare(&mut self, stem: &str) -> Symbol {
        self.module.declare(&format!("{}{stem}{}", self.prefix, self.module.symbols().len()))
    }

    /// Defines a datum that other object files can name.
    pub fn define_data(&mut self, symbol: Symbol, data: Data) {
        let own = &mut self.module[symbol];
        own.definition = Definition::Data(data.into());
        own.align = 8;
        own.visibility = self.dice.pick(&[Visibility::Default, Visibility::Hidden]);
    }

    /// A mutable datum that holds these references, so that a load of one is opaque.
    pub fn add_references(&mut self, references: Vec<Reference>) -> Symbol {
        let mut data = Data::new(8 * references.len() as u64, Vec::new(), true);
        data.references = references;
        let symbol = self.declare("references");
        self.define_data(symbol, data);
        symbol
    }

    pub fn scalar_type(&self, set: TypeSet) -> Type {
        match self.dice.below(2) {
            0 if set.contains(self.favourite_type) => self.favourite_type,
            _ => pick_member(self.dice, set.without(self.avoided)),
        }
    }

    pub fn any_type(&mut self) -> Type {
        if self.dice.one_in(8) { self.aggregate_type(2) } else { self.scalar_type(TypeSet::ANY) }
    }

    pub fn aggregate_type(&mut self, depth: u32) -> Type {
        let dice = self.dice;
        let known: Vec<Type> = self.module.types.iter().map(|(ty, _)| ty).collect();
        if depth > 1 && !known.is_empty() && !dice.one_in(3) {
            return dice.pick(&known);
        }
        let mut member = || match depth > 1 && dice.one_in(6) {
            true => self.aggregate_type(depth - 1),
            false => self.scalar_type(TypeSet::ANY),
        };
        let count = dice.pick(&[2, 1, 2, 3, 3, 4, 0, 4 * depth + 1]);
        let shape = match dice.below(6) {
            0 => Aggregate::Array(member(), count),
            1 => Aggregate::Union((0..count).map(|_| member()).collect()),
            _ => Aggregate::Struct((0..count).map(|_| member()).collect()),
        };
        let shape = match shape {
            Aggregate::Union(members) if self.may_lose_padding(&members) => {
                Aggregate::Struct(members)
            }
            shape => shape,
        };
        self.module.types.intern(shape).expect("it is within the limits")
    }

    /// Whether a call may drop bytes of a union: it crosses as an `f80`, or its second word is all padding.
    fn may_lose_padding(&self, alternatives: &[Type]) -> bool {
        let types = &self.module.types;
        let leaves = alternatives.iter().flat_map(|&ty| types.leaves(ty));
        let end = leaves.map(|leaf| leaf.offset + leaf.ty.bytes()).max();
        let has_two_words = alternatives.iter().any(|&ty| types.align(ty) > 8);
        !self.avoided.contains(Type::F80) || has_two_words && end.is_some_and(|end| end <= 8)
    }

    /// A kind of value that can be passed on.
    pub fn any_kind(&mut self) -> Kind {
        match self.dice.one_in(if self.favourite_type == Type::PTR { 2 } else { 6 }) {
            true => Kind::Object { life: Life::Local, may_be_nil: self.dice.one_in(2) },
            false => Kind::Plain(self.any_type()),
        }
    }
}

pub(crate) fn address_at(offset: u64, target: Symbol) -> Reference {
    Reference { offset, size: 8, target, addend: 0, minus: None }
}

/// A vector is drawn again, so that most of a program stays scalar.
fn pick_member(dice: &Dice, set: TypeSet) -> Type {
    let pick = || set.iter().nth(dice.below(set.iter().count()));
    pick().filter(|ty| !ty.is_vector()).or_else(pick).expect("the index is below the count")
}
