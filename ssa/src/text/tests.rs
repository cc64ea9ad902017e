//! Round trips, and that no text panics. The wording of errors is pinned by file tests.

use super::{parse, print};
use crate::passes::{OptLevel, Optimizer, pipeline};
use crate::verify::verify_module;
use crate::*;

/// Most constructs in few lines, as the printer writes them.
const TOUR: &str = include_str!("tour.pir");

fn reprint(source: &str) -> String {
    print(&parse(source).unwrap_or_else(|error| panic!("{}", error.locate("test", source))))
}

fn module_of(function: Function) -> Module {
    let mut module = Module::new();
    let symbol = module.declare("f");
    module[symbol].definition = Definition::Function(function.into());
    module
}

#[test]
fn the_tour_round_trips_however_it_is_saved() {
    assert_eq!(reprint(TOUR), TOUR);
    let saved = format!("\u{feff}{}", TOUR.trim_end().replace('\n', "\r\n").replace("    ", "\t"));
    assert_eq!(reprint(&saved), TOUR);
}

#[test]
fn names_are_free_and_may_be_used_before_their_definition() {
    let source = "function @f(größe: i64) -> i64 {
        jump if.then
      return:
        at = add 1, x.1 ; a comment
        return at
      dead:
        jump return
      if.then:
        x.1 = neg größe
        jump return
    }";
    let expected =
        "b0:\n    jump b2\nb1:\n    v1 = add 1, v2\n    return v1\nb2:\n    v2 = neg v0\n";
    assert!(reprint(source).contains(expected), "{}", reprint(source));
}

#[test]
fn no_cut_or_deletion_panics() {
    for (index, c) in TOUR.char_indices() {
        for source in
            [TOUR[..index].into(), [&TOUR[..index], &TOUR[index + c.len_utf8()..]].concat()]
        {
            if let Ok(module) = parse(&source) {
                assert_eq!(reprint(&print(&module)), print(&module));
            }
        }
    }
}

/// Swaps words for others, and drops, repeats and swaps lines. Whatever still verifies must
/// round-trip, and must still verify after the passes.
#[test]
fn no_mutation_panics() {
    const EXTREMES: [&str; 8] =
        ["0", "-1", "4294967295", "18446744073709551616", "1e999", "void", "i128", "[1024 x i8]"];
    let is_separator = |c: char| !(c.is_alphanumeric() || matches!(c, '_' | '@'));
    let mut words: Vec<&str> = TOUR.split(is_separator).filter(|word| !word.is_empty()).collect();
    words.extend(Op::ALL.iter().map(|op| op.name()).chain(EXTREMES.repeat(20)));
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..30_000 {
        let mut lines: Vec<String> = TOUR.lines().map(String::from).collect();
        for _ in 0..random.usize(1..4) {
            let (one, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
            match random.u8(..8) {
                0 => drop(lines.remove(one)),
                1 => lines.insert(one, lines[other].clone()),
                2 => lines.swap(one, other),
                _ => {
                    let own = lines[one].split(is_separator).filter(|word| !word.is_empty());
                    let old = random.choice(own.collect::<Vec<_>>()).unwrap_or_default();
                    lines[one] = lines[one].replacen(old, words[random.usize(..words.len())], 1);
                }
            }
        }
        let source = lines.join("\n");
        match parse(&source) {
            Err(error) => assert!(error.locate("test", &source).line <= lines.len(), "{source}"),
            Ok(mut module) => {
                accepted += 1;
                assert_eq!(reprint(&print(&module)), print(&module), "{source}");
                let passes = pipeline(OptLevel::O2);
                Optimizer::default().run_on_module(passes, &mut module).unwrap();
                assert_eq!(verify_module(&module), Ok(()), "{source}");
            }
        }
    }
    assert!(accepted > 1000, "only {accepted} mutations got past the verifier");
}

#[test]
fn every_op_prints_with_any_fields_and_round_trips_if_it_verifies() {
    let scalars: Vec<Type> = TypeSet::ANY.iter().collect();
    let mut verified = Vec::new();
    for &op in Op::ALL {
        for (ty, operand) in scalars.iter().flat_map(|&ty| scalars.iter().map(move |&o| (ty, o))) {
            let mut builder = FunctionBuilder::new(Signature::new([ty], Type::VOID));
            let args: Vec<Value> = super::inference::value_rules(op.info())
                .map(|rule| match rule {
                    TypeRule::Exact(exact) => builder.constant(exact, 1),
                    TypeRule::T => builder.constant(ty, -3),
                    _ => builder.constant(operand, 5),
                })
                .collect();
            let result = if let TypeRule::Exact(exact) = op.info().result { exact } else { ty };
            builder.emit(Inst::new(op, result, &args));
            builder.ret(None);
            let module = module_of(builder.finish());
            let text = print(&module);
            if verify_module(&module).is_ok() {
                assert_eq!(reprint(&text), text);
                verified.push(op);
            }
        }
        let mut builder = FunctionBuilder::new(Signature::new([Type::I8], Type::VOID));
        builder.emit(Inst::from_fields(op, Type::from_index(999), [u32::MAX - 1, 7, u32::MAX]));
        assert!(print(&module_of(builder.finish())).ends_with("}\n"));
    }
    verified.dedup();
    assert!(verified.len() > 90, "only {} ops were tried", verified.len());
}

#[test]
fn any_bytes_and_any_name_round_trip() {
    let mut generator = fastrand::Rng::with_seed(1);
    for round in 0..300u64 {
        let mut random = || generator.u64(..);
        let mut bytes: Vec<u8> = (0..round)
            .map(|_| if random() % 20 < round % 21 { 0 } else { random() as u8 })
            .collect();
        let name: String =
            (0..4).filter_map(|_| char::from_u32(1 + random() as u32 % 300)).collect();
        let size = round + random() % 20;
        let mut module = Module::new();
        let symbol = module.declare(&name);
        module[symbol].definition = Definition::Data(Data::new(size, bytes.clone(), false).into());

        let read = parse(&print(&module)).unwrap();
        assert_eq!(print(&read), print(&module));
        let mut data = read[symbol].data().unwrap().clone();
        data.bytes.resize(size as usize, 0);
        bytes.resize(size as usize, 0);
        assert_eq!((read[symbol].name(), data.size, data.bytes), (&*name, size, bytes));
    }
}
