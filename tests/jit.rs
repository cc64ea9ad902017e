//! The JIT as an embedder uses it.

#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use planish::{Jit, Loaded, Module, Options, Target, TrapCode, text};

type Unary = extern "C-unwind" fn(i64) -> i64;

fn jit() -> Jit {
    Jit::new(Options::new(Target::host().unwrap())).unwrap()
}

fn module(source: &str) -> Module {
    text::parse("the test", source).unwrap()
}

fn call(loaded: &Loaded, name: &str, argument: i64) -> i64 {
    // SAFETY: every function that the tests call takes and returns an `i64`.
    unsafe { std::mem::transmute::<*const u8, Unary>(loaded.address(name).unwrap())(argument) }
}

/// The permissions of the mapping that holds an address, if it is mapped.
fn permissions(address: *const u8) -> Option<String> {
    std::fs::read_to_string("/proc/self/maps").unwrap().lines().find_map(|line| {
        let mut words = line.split([' ', '-']);
        let [start, end] =
            [(); 2].map(|()| usize::from_str_radix(words.next().unwrap(), 16).unwrap());
        (start..end).contains(&address.addr()).then(|| line.split(' ').nth(1).unwrap()[..3].into())
    })
}

const DOUBLE: &str = "function @double(x: i64) -> i64 {\n y = add x, x\n return y\n}";
const RELAY: &str = "import @double(i64) -> i64
    function @relay(x: i64) -> i64 {\n y = call @double(x)\n z = add y, 1\n return z\n}";

#[test]
fn the_host_is_reached_at_any_distance() {
    static TERM: i64 = 100;
    extern "C" fn triple(x: i64) -> i64 {
        3 * x
    }
    let mut jit = jit();
    jit.define("triple", triple as *const u8);
    jit.define("term", (&raw const TERM).cast());
    // Being hidden promises that they are near, which the JIT does not rely on.
    let loaded = jit.load(&module(
        "import @triple(i64) -> i64 [hidden]\nimport @term [hidden]\nimport @labs(i64) -> i64
        function @f(x: i64) -> i64 {
            a = call @labs(x)\n b = call @triple(a)\n c = load.i64 @term\n d = add b, c\n return d
        }",
    ));
    assert_eq!(call(&loaded.unwrap(), "f", -7), 121);
}

#[test]
fn a_later_module_calls_an_earlier_one_and_keeps_it_alive() {
    let mut jit = jit();
    let first = jit.load(&module(DOUBLE)).unwrap();
    let second = jit.load(&module(RELAY)).unwrap();
    drop(first);
    assert_eq!(call(&second, "relay", 20), 41);

    let refusal = |jit: &mut Jit, source| jit.load(&module(source)).err().unwrap().to_string();
    assert_eq!(
        refusal(&mut jit, DOUBLE),
        "in @double: a module that is still loaded defines it too"
    );
    drop(second);
    assert_eq!(refusal(&mut jit, RELAY), "nothing defines @double");
    assert_eq!(call(&jit.load(&module(DOUBLE)).unwrap(), "double", 4), 8);
}

#[test]
fn no_memory_is_both_writable_and_executable() {
    let source = format!(
        "{DOUBLE}\ndata @table [align 8] = @double\ndata @cell [mutable, align 65536] = 1:i64"
    );
    let loaded = jit().load(&module(&source)).unwrap();
    let of = |name| permissions(loaded.address(name).unwrap()).unwrap();
    assert_eq!([of("double"), of("table"), of("cell")], ["r-x", "r--", "rw-"]);
    assert_eq!(loaded.address("cell").unwrap().addr() % 65536, 0);
}

#[test]
fn a_panic_unwinds_through_it() {
    extern "C-unwind" fn fail(x: i64) -> i64 {
        std::panic::resume_unwind(Box::new(x))
    }
    let mut jit = jit();
    jit.define("double", fail as *const u8);
    let loaded = jit.load(&module(RELAY)).unwrap();
    let payload = std::panic::catch_unwind(|| call(&loaded, "relay", 9)).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&9i64));
}

#[test]
fn a_trap_is_found_by_its_address() {
    let source = "file source = \"list.go\"
        function @first(p: ptr) -> i64 {\n q = nilcheck p, nil [at source:12:9]\n x = load.i64 q\n return x\n}";
    let loaded = jit().load(&module(source)).unwrap();
    let start = loaded.address("first").unwrap();
    let traps: Vec<_> =
        (0..64).filter_map(|offset| loaded.trap_at(start.wrapping_add(offset))).collect();
    let found: Vec<_> =
        traps.iter().map(|trap| (trap.code, trap.file, trap.line, trap.column)).collect();
    assert_eq!(found, [(TrapCode::NIL, Some("list.go"), 12, 9)]);
}

#[test]
fn what_cannot_run_here_is_refused() {
    let error =
        jit().load(&module("data @own [thread_local general_dynamic] = 1:i64")).err().unwrap();
    assert!(
        error.to_string().starts_with("in @own: thread-local data is not supported"),
        "{error}"
    );
    let other =
        if cfg!(target_arch = "riscv64") { "aarch64-linux-gnu" } else { "riscv64-linux-gnu" };
    assert!(Jit::new(Options::new(Target::parse(other).unwrap())).is_err());
}
