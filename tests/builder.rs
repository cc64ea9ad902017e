//! What is built through the interface does what it says, at every level.

#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use planish::{
    Convention, Data, FunctionBuilder, Jit, Landing, Linkage, Module, OptLevel, Options, Position,
    Signature, Target, TrapCode, Type, Value,
};
use std::ffi::{CStr, c_char};

type Unary = extern "C-unwind" fn(i64) -> i64;

/// Defines `@f(i64) -> i64`.
fn define(module: &Module, build: impl FnOnce(&mut FunctionBuilder, Value) -> Value) {
    let signature = Signature::new(&[Type::I64], &[Type::I64]);
    let mut body =
        module.build(module.declare_function("f", &signature, Linkage::External).unwrap()).unwrap();
    let argument = body.param(0);
    let result = build(&mut body, argument);
    body.ret(&[result]);
    body.finish().unwrap();
}

/// Gives `check` the function `@f` as compiled at each level, after the constructors have run.
fn at_each_level(module: &Module, check: impl Fn(Unary)) {
    extern "C-unwind" fn throw(code: u32, file: *const c_char, line: u32, column: u32) {
        // SAFETY: a handler is given a C string or null.
        let file = (!file.is_null()).then(|| unsafe { CStr::from_ptr(file) });
        std::panic::resume_unwind(Box::new(format!("{} {file:?} {line} {column}", TrapCode(code))));
    }
    planish::text::parse("its text", &planish::text::print(module)).unwrap();
    for level in [OptLevel::O0, OptLevel::O2] {
        let mut jit = Jit::new(Options::new(Target::host().unwrap()).level(level)).unwrap();
        jit.define("throw", throw as *const u8);
        let loaded = jit.load(module).unwrap();
        // SAFETY: these are the signatures that the tests define, and `loaded` outlives the calls.
        unsafe {
            loaded
                .constructors()
                .for_each(|each| std::mem::transmute::<*const u8, extern "C" fn()>(each)());
            check(std::mem::transmute::<*const u8, Unary>(loaded.address("f").unwrap()));
        }
    }
}

#[test]
fn what_no_run_shows_reaches_the_ir() -> Result<(), planish::Error> {
    let (module, nothing) = (Module::new(), Signature::new(&[], &[]));
    let routine = module.declare_function("routine", &nothing, Linkage::External)?;
    module.add_destructor(routine, 200)?;
    let int = module.describe_type(planish::Shape::signed("int", 4))?;
    module.describe_type(planish::Shape::record("Flags", 4).bit_field("mode", int, 5, 3))?;
    module.union_type(&[Type::F32, Type::I64])?;
    define(&module, |body, x| {
        let ([pad, rare], callee) = ([(); 2].map(|()| body.add_block()), body.address(routine));
        body.call_indirect_guarded(callee, &nothing, &[], &Landing::new(routine).catch_any(), pad);
        body.set_cold(rare);
        body.jump(rare);
        body.switch_to(pad);
        body.ret(&[x]);
        body.switch_to(rare);
        x
    });
    let text = planish::text::print(&planish::binary::read(&planish::binary::write(&module)?)?);
    for part in
        ["@routine [priority 200]", "= 5 bits 3", "union {f32, i64}", "catch any]", "[guarded]"]
    {
        assert!(text.contains(part), "{part} is not in\n{text}");
    }
    assert_eq!(text.matches("[cold]").count(), 2);
    Ok(())
}

#[test]
fn several_results_and_tail_calls() {
    let module = Module::new();
    let signature = Signature::new(&[Type::I64; 3], &[Type::I64; 2]).convention(Convention::Fast);
    let fibonacci = module.declare_function("fibonacci", &signature, Linkage::Internal).unwrap();
    let mut body = module.build(fibonacci).unwrap();
    let [n, a, b] = [0, 1, 2].map(|index| body.param(index));
    let (more, done, one) = (body.add_block(), body.add_block(), body.int(Type::I64, 1));
    body.switch(n, &[(0, done)], more);
    body.switch_to(more);
    let (fewer, sum) = (body.sub(n, one), body.add(a, b));
    body.tail_call(fibonacci, &[fewer, b, sum]);
    body.switch_to(done);
    body.ret(&[a, b]);
    body.finish().unwrap();

    define(&module, |body, n| {
        let [zero, one] = [0, 1].map(|number| body.int(Type::I64, number));
        let both = body.call(fibonacci, &[n, zero, one]);
        let [a, b] = [0, 1].map(|index| body.extract(both, index));
        body.sub(b, a)
    });
    at_each_level(&module, |f| assert_eq!([f(0), f(11)], [1, 55]));
}

#[test]
fn data_holds_addresses_and_constructors_run_in_order() {
    let module = Module::new();
    let [count, table] =
        ["count", "table"].map(|name| module.declare_global(name, Linkage::Internal).unwrap());
    module.define_global(count, Data::mutable().zeros(8).bytes(1i64.to_le_bytes())).unwrap();
    module
        .define_global(table, Data::constant().address(count, 8).distance(module.string("abc"), 2))
        .unwrap();
    for (name, priority, factor) in [("late", 200, 10), ("early", 101, 3)] {
        let function =
            module.declare_function(name, &Signature::new(&[], &[]), Linkage::Internal).unwrap();
        module.add_constructor(function, priority).unwrap();
        let mut body = module.build(function).unwrap();
        let (start, one, factor) =
            (body.address(count), body.int(Type::I64, 1), body.int(Type::I64, factor));
        let address = body.element(Type::I64, start, one);
        let old = body.load(Type::I64, address);
        let product = body.mul(old, factor);
        let new = body.add(product, one);
        body.store(address, new);
        body.ret(&[]);
        body.finish().unwrap();
    }
    define(&module, |body, _| {
        let (ty, table) =
            (module.struct_type(&[Type::PTR, Type::I32]).unwrap(), body.address(table));
        let both = body.load(ty, table);
        let [address, distance] = [0, 1].map(|index| body.extract(both, index));
        let distance = body.sext(Type::I64, distance);
        let letter = body.offset(table, distance);
        let (letter, count) = (body.load(Type::I8, letter), body.load(Type::I64, address));
        let letter = body.zext(Type::I64, letter);
        body.mul(letter, count)
    });
    at_each_level(&module, |f| assert_eq!(f(0), i64::from(b'c') * 41));
}

#[test]
fn an_aggregate_goes_through_a_variable_a_block_and_memory() {
    let module = Module::new();
    let complex = module.struct_type(&[Type::F64, Type::I128]).unwrap();
    define(&module, |body, x| {
        let (zero, wide) = (body.zero(complex), body.sext(Type::I128, x));
        let (variable, next) = (body.variable(zero), body.add_block());
        let (changed, passed) = (body.insert(zero, 1, wide), body.add_param(next, complex));
        body.jump_with(next, &[changed]);
        body.switch_to(next);
        body.set(variable, passed);
        let (base, half) = (body.address_of(variable), body.float(Type::F64, 2.5));
        let first = body.field(complex, base, 0);
        body.store(first, half);
        let whole = body.get(variable);
        let [real, wide] = [0, 1].map(|index| body.extract(whole, index));
        let (real, narrow) = (body.float_to_sint(Type::I64, real), body.trunc(Type::I64, wide));
        body.add(real, narrow)
    });
    at_each_level(&module, |f| assert_eq!(f(-7), -5));
}

#[test]
fn a_handler_is_told_which_check_failed() {
    const OWN: TrapCode = TrapCode(TrapCode::FIRST_USER);
    let module = Module::new();
    let signature = Signature::new(&[Type::I32, Type::PTR, Type::I32, Type::I32], &[]);
    let handler = module.declare_function("throw", &signature, Linkage::External).unwrap();
    for code in [TrapCode::BOUNDS, TrapCode::DIVISION, TrapCode::OVERFLOW, OWN] {
        module.set_trap_handler(code, handler).unwrap();
    }
    define(&module, |body, x| {
        let (file, [ten, huge]) =
            (module.add_file("list.go"), [10, i64::MAX / 5].map(|n| body.int(Type::I64, n)));
        let is_ten = body.eq(x, ten);
        body.trap_if(is_ten, OWN);
        body.set_position(Position::new(file, 3, 1));
        body.boundscheck(x, ten, TrapCode::BOUNDS);
        body.set_position(Position::new(file, 4, 2));
        body.smul_checked(x, huge, TrapCode::OVERFLOW);
        body.set_position(Position::new(file, 5, 3));
        body.sdiv(ten, x)
    });
    at_each_level(&module, |f| {
        let failure =
            |x| *std::panic::catch_unwind(|| f(x)).unwrap_err().downcast::<String>().unwrap();
        assert_eq!(f(5), 2);
        assert_eq!(failure(10), "256 None 0 0");
        assert_eq!(failure(-1), r#"bounds Some("list.go") 3 1"#);
        assert_eq!(failure(6), r#"overflow Some("list.go") 4 2"#);
        assert_eq!(failure(0), r#"division Some("list.go") 5 3"#);
    });
}

#[test]
fn bodies_that_are_built_on_threads_give_the_same_object() {
    let object_from = |threads: usize| {
        let (module, signature) = (Module::new(), Signature::new(&[], &[Type::I64]));
        let declare =
            |n| module.declare_function(&format!("f{n}"), &signature, Linkage::External).unwrap();
        let functions: Vec<_> = (0..64).zip((0..64).map(declare)).collect();
        let define = |&(number, function): &(i64, _)| {
            let mut body = module.build(function).unwrap();
            let pair = body.zero(module.array_type(Type::I64, 1 + number as u32 % 5).unwrap());
            let (first, number) = (body.extract(pair, 0), body.int(Type::I64, number));
            let sum = body.add(first, number);
            body.ret(&[sum]);
            body.finish().unwrap();
        };
        std::thread::scope(|scope| {
            for share in functions.chunks(functions.len() / threads) {
                scope.spawn(|| share.iter().for_each(define));
            }
        });
        planish::compile(&module, &Options::new(Target::host().unwrap())).unwrap()
    };
    assert!(object_from(1) == object_from(8));
}

#[test]
fn a_module_that_was_read_can_be_added_to() {
    let runtime = "import @hook(i64) -> i64
        data @base [align 8] = 100:i64
        function @relay(x: i64) -> i64 {\n y = call @hook(x)\n return y\n}";
    let module = planish::text::parse("runtime.pir", runtime).unwrap();
    let signature = Signature::new(&[Type::I64], &[Type::I64]);
    assert!(module.declare_function("hook", &signature, Linkage::Weak).is_err());
    assert!(module.declare_function("relay", &signature, Linkage::External).is_err());
    assert!(module.find_global("relay").is_none() && module.find_function("base").is_none());

    let mut body = module
        .build(module.declare_function("hook", &signature, Linkage::External).unwrap())
        .unwrap();
    let (x, address) = (body.param(0), body.address(module.find_global("base").unwrap()));
    let base = body.load(Type::I64, address);
    let sum = body.add(x, base);
    body.ret(&[sum]);
    body.finish().unwrap();
    define(&module, |body, x| body.call(module.find_function("relay").unwrap(), &[x]));
    at_each_level(&module, |f| assert_eq!(f(5), 105));
}

#[test]
fn a_cleanup_sees_the_variables_and_sends_a_panic_on() {
    let module = Module::new();
    let import =
        |name, signature| module.declare_function(name, &signature, Linkage::External).unwrap();
    let throw = import("throw", Signature::new(&[Type::I32, Type::PTR, Type::I32, Type::I32], &[]));
    let cleanup = Landing::new(import("__gcc_personality_v0", Signature::new(&[], &[]))).cleanup();
    define(&module, |body, address| {
        let [zero, one, two] = [0, 1, 2].map(|number| body.int(Type::I32, number));
        let (stage, pad, nil) = (body.variable(zero), body.add_block(), body.int(Type::PTR, 0));
        body.set(stage, one);
        body.call_guarded(throw, &[zero, nil, one, two], &cleanup, pad);
        body.set(stage, two);
        let returned = body.current_block();

        body.switch_to(pad);
        let (exception, reached) = (body.exception(), body.get(stage));
        let record = body.bitcast(Type::PTR, address);
        body.store(record, reached);
        body.resume(exception);
        body.switch_to(returned);
        address
    });
    at_each_level(&module, |f| {
        let mut stage = 0i32;
        let address = (&raw mut stage).expose_provenance() as i64;
        let panic = std::panic::catch_unwind(|| f(address)).unwrap_err();
        assert_eq!(
            (panic.downcast_ref::<String>().unwrap().as_str(), stage),
            ("abort None 1 2", 1)
        );
    });
}
