//! Each misuse of the interface is an error that says what was wrong, and which line did it.

use planish::{
    Access, Attributes, Data, Function, FunctionBuilder, Linkage, Module, OptLevel, Options,
    Ordering, Position, Shape, Signature, Target, TrapCode, Type,
};
use std::panic::Location;

fn declare(module: &Module, name: &str) -> Function {
    let signature = Signature::new(&[Type::I32, Type::F64, Type::PTR], &[]);
    module.declare_function(name, &signature, Linkage::External).unwrap()
}

/// Checks a message, and that it blames the line that called this.
#[track_caller]
fn assert_blames<T>(outcome: Result<T, planish::Error>, cause: &str) {
    let message = outcome.err().expect("it is refused").to_string();
    let line = format!("{}:{}:", file!(), Location::caller().line());
    assert!(message.starts_with(&line) && message.contains(cause), "{message}");
}

/// Makes a mistake in `@f(i32, f64, ptr)`, which has a neighbour that is being built too.
fn build<T>(mistake: impl FnOnce(&mut Scene) -> T) -> Result<(), planish::Error> {
    let module = Module::new();
    let [mut body, other] = ["f", "g"].map(|name| module.build(declare(&module, name)).unwrap());
    let [int, float, pointer] = [0, 1, 2].map(|index| body.param(index));
    let mut scene = Scene { body, other, int, float, pointer };
    mistake(&mut scene);
    if !scene.body.is_ended() {
        scene.body.ret(&[]);
    }
    scene.body.finish()
}

struct Scene<'m> {
    body: FunctionBuilder<'m>,
    other: FunctionBuilder<'m>,
    int: planish::Value,
    float: planish::Value,
    pointer: planish::Value,
}

fn compile(module: &Module) -> Result<Vec<u8>, planish::Error> {
    planish::compile(module, &Options::new(Target::parse("aarch64-linux-gnu").unwrap()))
}

#[test]
fn wrong_types() {
    assert_blames(build(|s| s.body.add(s.int, s.float)), "`add` must be i32, but is f64");
    assert_blames(build(|s| s.body.fadd(s.int, s.int)), "in @f");
    assert_blames(build(|s| s.body.load(Type::I8, s.int)), "must be ptr");
    assert_blames(build(|s| s.body.load(Type::VOID, s.pointer)), "void");
    assert_blames(build(|s| s.body.zext(Type::I8, s.int)), "zext");
    assert_blames(build(|s| s.body.int(Type::F32, 1)), "not f32");
    assert_blames(build(|s| s.body.float(Type::I8, 1.0)), "not i8");
    assert_blames(build(|s| s.body.extract(s.int, 0)), "in @f");
    assert_blames(build(|s| s.body.insert(s.int, 0, s.int)), "no member 0");
    assert_blames(build(|s| s.body.make(Type::I32, &[s.int])), "make");
    assert_blames(build(|s| s.body.field(Type::I64, s.pointer, 1)), "no member 1");
    assert_blames(build(|s| s.body.element(Type::I8, s.pointer, s.int)), "i64");
    assert_blames(build(|s| s.body.ret(&[s.int])), "in @f");
    assert_blames(build(|s| s.body.ret(&[s.int, s.int])), "several values");
    assert_blames(build(|s| s.body.param(3)), "no parameter 3");
    assert_blames(build(|s| s.body.stack_slot(8, 3)), "power of two");
    assert_blames(build(|s| s.body.assume_non_nil(s.int)), "only a ptr");
    assert_blames(build(|s| s.body.trap(TrapCode(77))), "reserved");
    assert_blames(build(|s| s.body.leave_scope()), "no scope");

    let outcome = build(|s| {
        let variable = s.body.variable(s.int);
        s.body.set(variable, s.float);
    });
    assert!(outcome.unwrap_err().to_string().ends_with("type i32 cannot be set to f64"));
}

#[test]
fn wrong_calls() {
    let own = |s: &Scene| s.body.module().find_function("f").unwrap();
    let none = Signature::new(&[], &[]);
    assert_blames(build(|s| s.body.call(own(s), &[s.int])), "in @f");
    assert_blames(build(|s| s.body.call(own(s), &[s.int; 3])), "f64");
    assert_blames(build(|s| s.body.call_indirect(s.int, &none, &[])), "ptr");
    assert_blames(build(|s| s.body.tail_call_indirect(s.pointer, &none, &[])), "parameters");
}

#[test]
fn handles_from_elsewhere() {
    const FUNCTION: &str = "another function";
    const MODULE: &str = "another module";
    let away = Module::new();
    let (callee, pair) = (declare(&away, "f"), away.struct_type(&[Type::I8; 2]).unwrap());
    let place = Position::new(away.add_file("away"), 1, 1);

    assert_blames(build(|s| s.body.neg(s.other.param(0))), FUNCTION);
    assert_blames(build(|s| s.body.jump(s.other.add_block())), FUNCTION);
    assert_blames(build(|s| s.body.switch_to(s.other.add_block())), FUNCTION);
    assert_blames(build(|s| s.body.get(s.other.variable(s.int))), FUNCTION);
    assert_blames(build(|s| s.body.call(callee, &[])), MODULE);
    assert_blames(build(|s| s.body.address(away.string("text"))), MODULE);
    assert_blames(build(|s| s.body.zero(pair)), MODULE);
    assert_blames(build(|s| s.body.set_position(place)), MODULE);
    assert_blames(Module::new().build(callee), MODULE);
    assert_blames(Module::new().array_type(pair, 2), MODULE);
}

#[test]
fn wrong_flow() {
    let open = |s: &mut Scene| s.body.add_block();
    let opened_at = format!("{}:{}:", file!(), line!() - 1);
    let unfinished = build(|s| {
        let (empty, full) = (open(s), s.body.add_block());
        let condition = s.body.eq(s.int, s.int);
        s.body.branch(condition, empty, full);
        s.body.switch_to(full);
    });
    assert!(unfinished.unwrap_err().to_string().starts_with(&opened_at));

    let undominated = build(|s| {
        let (side, join, condition) = (open(s), open(s), s.body.eq(s.int, s.int));
        s.body.branch(condition, side, join);
        s.body.switch_to(side);
        let variable = s.body.variable(s.int);
        s.body.jump(join);
        s.body.switch_to(join);
        s.body.get(variable);
    });
    let message = undominated.unwrap_err().to_string();
    assert!(message.contains("defined on every path"), "{message}");

    assert_blames(build(|s| (s.body.ret(&[]), s.body.neg(s.int))), "in @f");
    assert_blames(build(|s| s.body.jump(s.body.current_block())), "entry");
}

#[test]
fn a_message_names_the_source_position() {
    let outcome = build(|s| {
        s.body.set_position(Position::new(s.body.module().add_file("list.go"), 12, 9));
        s.body.fneg(s.int);
    });
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains("in @f, for list.go:12:9: "), "{message}");
}

#[test]
fn wrong_symbols() {
    let module = Module::new();
    let (function, global) =
        (declare(&module, "f"), module.declare_global("g", Linkage::Weak).unwrap());
    let [mut first, mut second] = [(); 2].map(|()| module.build(function).unwrap());
    first.ret(&[]);
    second.ret(&[]);
    first.finish().unwrap();
    assert!(second.finish().unwrap_err().to_string().ends_with("@f is defined twice"));
    assert_blames(module.build(function), "@f is defined twice");
    assert_blames(module.define_alias(function, global), "@f is defined twice");

    assert_blames(module.define_global(global, Data::mutable().zeros(u64::MAX)), "at most");
    module.define_global(global, Data::constant()).unwrap();
    assert_blames(module.define_global(global, Data::constant()), "@g is defined twice");
    assert_blames(module.declare_global("f", Linkage::External), "declared already");
    assert_blames(module.declare_global("g", Linkage::Internal), "declared already");
    assert_blames(module.set_trap_handler(TrapCode::NIL, function), "handler");
    assert_blames(module.add_constructor(function, 1), "takes and returns nothing");
    assert_blames(module.define_alias(declare(&module, "alias"), global), "one signature");
    let small = Signature::new(&[Type::PTR], &[]).copied_param(0, 16, 8);
    assert_blames(module.declare_function("small", &small, Linkage::External), "16 bytes");
    assert_blames(module.array_type(Type::I8, u32::MAX), "1024");
    assert_blames(module.struct_type(&[Type::VOID]), "void");
    let int = module.describe_type(Shape::signed("int", 4)).unwrap();
    assert_blames(module.complete_type(int, Shape::bool("b")), "complete already");
    assert_blames(module.describe_type(Shape::bool("b").case("yes", 1)), "only an enumeration");
    compile(&module).unwrap();
}

#[test]
fn a_module_that_is_not_whole_does_not_compile() {
    let module = Module::new();
    assert_blames(module.build(declare(&module, "f")).and_then(|_| compile(&module)), "never");

    let refusal = |name, attributes: Attributes| {
        let module = Module::new();
        let global = module.declare_global(name, attributes).unwrap();
        module.define_global(global, Data::mutable().bytes([1])).unwrap();
        compile(&module).unwrap_err().to_string()
    };
    let external = || Attributes::new(Linkage::External);
    assert!(refusal("a\0b", external()).contains("NUL"));
    assert!(refusal("g", external().align(24)).contains("power of two"));
    assert!(refusal("g", external().section(".bss")).contains("only zeros"));

    let module = Module::new();
    module.declare_global("absent", Linkage::Internal).unwrap();
    assert!(compile(&module).unwrap_err().to_string().contains("absent"));
}

/// Calls methods at random, with whatever handles and types there are.
struct Monkey<'m> {
    body: FunctionBuilder<'m>,
    random: fastrand::Rng,
    types: Vec<Type>,
    values: Vec<planish::Value>,
    blocks: Vec<planish::Block>,
    variables: Vec<planish::Variable>,
}

impl Monkey<'_> {
    fn act(&mut self, callee: Function) {
        let Monkey { body, random, types, values, blocks, variables } = self;
        let [x, y, z] = [(); 3].map(|()| values[random.usize(..values.len())]);
        let [here, there] = [(); 2].map(|()| blocks[random.usize(..blocks.len())]);
        let (ty, variable) =
            (types[random.usize(..types.len())], variables[random.usize(..variables.len())]);
        let number = [0, 1, 2, 64, 1 << 31, u32::MAX][random.usize(..6)];
        let (some, order) = (
            &[x, y, z][..random.usize(..4)],
            [Ordering::Relaxed, Ordering::AcqRel][random.usize(..2)],
        );
        let signature = Signature::new(&[ty], &[ty]).variadic();
        let described = body.module().describe_type(Shape::float("real", number)).unwrap();
        match random.u8(..40) {
            0 => values.push(body.int(ty, number)),
            1 => values.push(body.float(ty, 0.5)),
            2 => values.push(body.zero(ty)),
            3 => values.push(body.add(x, y)),
            4 => values.push(body.shl(x, y)),
            5 => values.push(body.select(x, y, z)),
            6 => values.push(body.ult(x, y)),
            7 => values.push(body.bitcast(ty, x)),
            8 => values.push(body.make(ty, some)),
            9 => values.push(body.extract(x, number)),
            10 => values.push(body.insert(x, number, y)),
            11 => values.push(body.load_with(ty, x, Access::new().class(number).volatile())),
            12 => values.push(body.field(ty, x, number)),
            13 => values.push(body.element(ty, x, y)),
            14 => values.push(body.stack_slot(number, [1, number][random.usize(..2)])),
            15 => values.push(body.alloca(x, number)),
            16 => values.push(body.get(variable)),
            17 => values.push(body.address_of(variable)),
            18 => values.push(body.add_param(here, ty)),
            19 => values.push(body.call(callee, some)),
            20 => values.push(body.call_indirect(x, &signature, some)),
            21 => values.push(body.call_indirect(x, &signature.copied_param(0, number, 8), some)),
            22 => values.push(body.boundscheck(x, y, TrapCode(number))),
            23 => values.push(body.atomic_load(ty, x, order)),
            24 => values.push(body.va_arg(ty, x)),
            25 => variables.push(body.variable(x)),
            26 => body.set(variable, x),
            27 => body.store(x, y),
            28 => body.mem_copy(x, y, z),
            29 => body.assume_non_nil(x),
            30 => body.describe_variable(variable, "v", described),
            31 => body.describe_parameter(variable, "p", described),
            32 => body.describe_slot(x, "s", described),
            33 => body.set_position(Position::new(body.module().add_file(""), number, number)),
            34 => body.enter_scope(),
            action => {
                match action {
                    35 => body.jump_with(there, some),
                    36 => body.branch(x, here, there),
                    37 => body.switch(x, &[(number.into(), here), (-1, there)], there),
                    38 => body.tail_call(callee, some),
                    _ => body.ret(some),
                }
                body.switch_to(here);
            }
        }
    }
}

#[test]
fn no_sequence_of_calls_panics() {
    let options = Options::new(Target::parse("x86_64-linux-gnu").unwrap()).debug_info(true);
    let compiles = |seed: u64| {
        let module = Module::new();
        let function = declare(&module, "f");
        let mut body = module.build(function).unwrap();
        let pair = module.struct_type(&[Type::PTR, Type::I128]).unwrap();
        let mut types = vec![
            Type::BOOL,
            Type::I8,
            Type::I64,
            Type::I128,
            Type::F32,
            pair,
            module.struct_type(&[]).unwrap(),
        ];
        let mut values: Vec<_> = types.iter().map(|&ty| body.zero(ty)).collect();
        values.extend([0, 1, 2, 2, 2].map(|index| body.param(index)));
        types.extend([Type::PTR, Type::VOID]);
        let (blocks, variables) =
            (vec![body.add_block(), body.add_block()], vec![body.variable(values[5])]);
        let mut monkey = Monkey {
            body,
            random: fastrand::Rng::with_seed(seed),
            types,
            values,
            blocks,
            variables,
        };
        (0..=seed % 6).for_each(|_| monkey.act(function));
        for block in [monkey.body.current_block()].into_iter().chain(monkey.blocks) {
            monkey.body.switch_to(block);
            if !monkey.body.is_ended() {
                monkey.body.ret(&[]);
            }
        }
        let options = options.clone().level([OptLevel::O0, OptLevel::O2][seed as usize / 6 % 2]);
        monkey.body.finish().and_then(|()| planish::compile(&module, &options)).is_ok()
    };
    let accepted = (0..60_000).filter(|&seed| compiles(seed)).count();
    assert!((3000..30_000).contains(&accepted), "{accepted} are accepted");
}
