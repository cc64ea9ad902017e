//! Inline assembly that is wrong, strange or damaged compiles soundly, or is refused with its cause.

use fastrand::Rng;
use planish::{OptLevel, Options, Target, compile, text};

/// A machine, with constraints that mean something there and a template that uses much of its syntax.
struct Machine {
    name: &'static str,
    places: &'static str,
    template: &'static str,
}

const MACHINES: [Machine; 4] = [
    Machine {
        name: "x86_64",
        places: "a c d S q x x Yz I e {rax} {r12} {rbp} {xmm1} {xmm15} {@ccz}",
        template: "1: lock xaddq $0, 8($1,$1,4); shldq $$3, $1, $0; jne 1b; .p2align 4; .byte 1+2*3",
    },
    Machine {
        name: "aarch64",
        places: "w w x I K Q {x0} {x16} {x19} {x29} {x30} {v0} {v8} {v31} {@cceq}",
        template: "1: ldxr $0, [$1]; add $0, $0, $1, lsl #3; stp $0, $1, [sp, #-16]!; cbnz $0, 1b; dmb ish",
    },
    Machine {
        name: "powerpc64le",
        places: "b f d ^wa I K Z {r0} {r3} {r12} {r14} {r31} {f1} {f31}",
        template: "1: ldarx $0, 0, $1; rldicl $0, $1, 3, 60; ld $0, 8($1); bne- 1b; .long 1<<4",
    },
    Machine {
        name: "riscv64",
        places: "f f ^cr I J A {x1} {x5} {x8} {x10} {x31} {f0} {f8}",
        template: "1: lr.d.aq $0, ($1); li $0, 0x12345678; sd $0, -8($1); bnez $0, 1b; fence rw, w",
    },
];

const TYPES: [&str; 10] =
    ["bool", "i8", "i16", "i32", "i64", "ptr", "f32", "f64", "i32x4", "f64x2"];

/// The message that refuses a module at some level, if any does.
fn refusal(machine: &str, source: &str) -> Option<String> {
    let module = match text::parse("the test", source) {
        Ok(module) => module,
        Err(error) => return Some(error.to_string()),
    };
    let target = Target::parse(&format!("{machine}-linux-gnu")).unwrap();
    let options = planish_codegen::with_checked_allocation(Options::new(target));
    [OptLevel::O0, OptLevel::O2]
        .into_iter()
        .find_map(|level| compile(&module, &options.clone().level(level)).err())
        .map(|error| error.to_string())
}

fn function(instruction: &str) -> String {
    format!("function @f(x: i64, v: i32x4, w: i128) {{\n{instruction}\nreturn\n}}")
}

#[test]
fn a_mistake_is_named() {
    let everywhere = [
        (r#"asm "frobnicate", ""()"#, "`frobnicate`"),
        (r#"asm ".macro twice", ""()"#, "`.macro`"),
        (r#"asm "", "~{r99}"()"#, "`r99`"),
        (r#"asm "", "i"(x)"#, "does not meet its constraint `i`"),
        (r#"asm "", "r,r"(x)"#, "take 2 arguments"),
        (r#"asm "", "*m"(x)"#, "must be a ptr"),
        (r#"asm "", "r"(w)"#, "must fit one register"),
        (r#"asm "", "r"(v)"#, "i32x4 cannot be in the registers"),
    ];
    let on_one = [
        ("x86_64", r#"asm "", "{rsp}"(x)"#, "`rsp` is reserved"),
        ("x86_64", r#"asm "jmp 1f", ""()"#, "names a label or a symbol that does not exist"),
        ("x86_64", r#"asm "addb $$300, %al", ""()"#, "`addb $300, %al`"),
        ("aarch64", r#"asm "add x0, x0, #4097", ""()"#, "`add"),
        ("powerpc64le", r#"asm "", "f"(v)"#, "no vector can be in a register"),
        ("riscv64", r#"y = asm.i32x4 "", "=f"()"#, "no vector can be in a register"),
    ];
    let shared =
        MACHINES.iter().flat_map(|on| everywhere.map(|(text, cause)| (on.name, text, cause)));
    for (machine, instruction, cause) in shared.chain(on_one) {
        let message = refusal(machine, &function(instruction)).unwrap_or_default();
        assert!(message.contains(cause), "{machine}: {instruction}: {message}");
    }
}

/// A function with one `asm` of random operands, all of which are still needed after it.
fn random_operands(rng: &mut Rng, machine: &Machine) -> String {
    let places: Vec<_> = machine.places.split(' ').chain(["r"; 12]).chain(["rm", "g"]).collect();
    let most = rng.choice([2, 3, 6]).unwrap();
    let draw = |rng: &mut Rng| {
        let place = rng.choice(&places).unwrap();
        let types = if *place == "r" { &TYPES[..8] } else { &TYPES[3..] };
        (place.to_string(), *rng.choice(types).unwrap())
    };
    let outputs: Vec<_> = (0..rng.usize(..most)).map(|_| draw(rng)).collect();
    let mut inputs: Vec<_> = (0..rng.usize(..most)).map(|_| draw(rng)).collect();
    let tied = outputs.iter().enumerate().filter(|_| rng.u8(..3) == 0);
    inputs.extend(tied.map(|(index, &(_, ty))| (index.to_string(), ty)));

    let mut constraints: Vec<_> =
        outputs.iter().map(|(place, _)| format!("={}{place}", ["", "&"][rng.usize(..2)])).collect();
    constraints.extend(inputs.iter().map(|(place, _)| place.clone()));
    let registers = places.iter().filter(|place| place.starts_with('{') && rng.u8(..12) == 0);
    constraints.extend(registers.map(|name| format!("~{name}")));

    let result = match &outputs.iter().map(|&(_, ty)| ty).collect::<Vec<_>>()[..] {
        [] => "asm".into(),
        [ty] => format!("result = asm.{ty}"),
        types => format!("result = asm.{{{}}}", types.join(", ")),
    };
    let arguments: Vec<_> = inputs.iter().map(|(_, ty)| format!("{ty}_{}", rng.u8(..2))).collect();
    let values = || TYPES.iter().flat_map(|ty| [0, 1].map(|index| (ty, format!("{ty}_{index}"))));
    let mut lines = vec!["function @f(p: ptr) {".to_string()];
    lines.extend(values().map(|(ty, name)| format!("{name} = load.{ty} p [volatile]")));
    lines.push(format!(r#"{result} "", "{}"({})"#, constraints.join(","), arguments.join(", ")));
    lines.extend(values().map(|(_, name)| format!("store p, {name} [volatile]")));
    lines.extend(outputs.first().map(|_| "store p, result".into()));
    lines.join("\n") + "\nreturn\n}"
}

#[test]
fn any_operands_are_allocated_soundly_or_refused() {
    const ROUNDS: usize = 1500;
    for machine in &MACHINES {
        let (mut rng, mut accepted) = (Rng::with_seed(1), 0);
        for _ in 0..ROUNDS {
            let source = random_operands(&mut rng, machine);
            match refusal(machine.name, &source) {
                Some(message) => {
                    assert!(message.contains("inline assembly"), "{source}\n{message}")
                }
                None => accepted += 1,
            }
        }
        assert!(accepted > ROUNDS / 4, "{} accepted only {accepted}", machine.name);
    }
}

#[test]
fn a_damaged_template_is_assembled_or_refused() {
    let pieces = ["9223372036854775808", "-", "/0", "<<99", "$", "${0:", "é", "(", "[", "1b", "."];
    for Machine { name, template, .. } in MACHINES {
        let compiled = |template: &str| {
            refusal(name, &function(&format!(r#"y = asm.i64 "{template}", "=&r,r"(x)"#)))
        };
        assert_eq!(compiled(template), None, "{name}");
        let mut rng = Rng::with_seed(1);
        for _ in 0..3000 {
            let [start, from] = [(); 2].map(|()| rng.usize(..template.len()));
            let end = template.len().min(start + rng.usize(..4));
            let copied = &template[from..template.len().min(from + rng.usize(..6))];
            let middle = if rng.bool() { copied } else { rng.choice(pieces).unwrap() };
            let damaged = [&template[..start], middle, &template[end..]].concat();
            let names_it =
                |message: String| message.contains("assembly") || message.contains("template");
            assert!(compiled(&damaged).is_none_or(names_it), "{damaged}: {:?}", compiled(&damaged));
        }
    }
}
