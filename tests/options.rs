//! The options for kernels and runtimes, as they show in each machine's assembly.

use planish::{Options, RegisterAllocator, Target, compile, compile_to_assembly, text};

/// Each machine, with its frame pointer and what only its float instructions mention.
const MACHINES: [(&str, &str, &str); 4] = [
    ("x86_64", "%rbp", "%xmm"),
    ("aarch64", "x29", "ldr q"),
    ("powerpc64le", "addi 31, 1", "fadd"),
    ("riscv64", "s0", "fadd"),
];

const COPIES: &str = "function @copy(to: ptr, from: ptr, length: i64) {
    mem_copy to, from, 32\n mem_copy to, from, length\n return\n}";
const SUM: &str = "function @sum(x: f64) -> f64 {\n y = fadd x, x\n return y\n}";
const LEAF: &str = "function @leaf() {\n return\n}";

fn options(machine: &str) -> Options {
    Options::new(Target::parse(&format!("{machine}-linux-gnu")).unwrap())
}

fn assembly(source: &str, options: &Options) -> String {
    compile_to_assembly(&text::parse("the test", source).unwrap(), options).unwrap()
}

#[test]
fn even_a_leaf_can_keep_a_frame_pointer() {
    for (machine, pointer, _) in MACHINES {
        assert!(!assembly(LEAF, &options(machine)).contains(pointer));
        assert!(assembly(LEAF, &options(machine).frame_pointers(true)).contains(pointer));
    }
}

#[test]
fn the_float_registers_can_be_ruled_out() {
    for (machine, _, float) in MACHINES {
        assert!(assembly(&format!("{COPIES}\n{SUM}"), &options(machine)).contains(float));
        let options = options(machine).float_registers(false);
        assert!(!assembly(COPIES, &options).contains(float));
        let error = compile(&text::parse("the test", SUM).unwrap(), &options).unwrap_err();
        assert!(error.to_string().starts_with("in @sum: it computes with floats"), "{error}");
    }
}

#[test]
fn each_function_can_have_a_section() {
    for (machine, ..) in MACHINES {
        assert!(assembly(LEAF, &options(machine).function_sections(true)).contains(".text.leaf"));
    }
}

#[test]
fn a_routine_can_be_renamed() {
    for (machine, ..) in MACHINES {
        let options = options(machine).rename_routine("memcpy", "kernel_copy").unwrap();
        let object = compile(&text::parse("the test", COPIES).unwrap(), &options).unwrap();
        for output in [assembly(COPIES, &options), String::from_utf8_lossy(&object).into()] {
            assert!(output.contains("kernel_copy") && !output.contains("memcpy"));
        }
    }
    let error = options("x86_64").rename_routine("memcopy", "copy").unwrap_err();
    assert!(error.to_string().contains("these are: memcpy, memmove"), "{error}");
}

/// `count` values, which all stay live across as many branches.
fn crowded(count: usize) -> String {
    let each = |line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    format!(
        "function @f(p: ptr) {{\n{}jump b0\n{}b{count}:\n{}return\n}}",
        each(|n| format!("v{n} = load.i64 p [volatile]\n")),
        each(|n| format!(
            "b{n}:\nc{n} = load.bool p [volatile]\nbranch c{n}, t{n}, b{0}
            t{n}:\nstore p, {n}:i64 [volatile]\njump b{0}\n",
            n + 1
        )),
        each(|n| format!("store p, v{n} [volatile]\n")),
    )
}

#[test]
fn only_a_crowded_function_is_kept_from_the_backtracking_allocator() {
    let is_alike = |count| {
        let with =
            |allocator| assembly(&crowded(count), &options("x86_64").register_allocator(allocator));
        with(RegisterAllocator::Backtracking) == with(RegisterAllocator::Linear)
    };
    assert!(!is_alike(30));
    assert!(is_alike(1000));
}
