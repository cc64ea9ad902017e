//! Keeps `docs/ir.md` true: its examples verify, and its op reference is the op table.

use planish_ssa::{Effect, Op, OpInfo, Operand, Routine, Type, TypeRule, TypeSet, text};
use std::fs;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/ir.md");
/// The end of the comment that the generated part follows.
const MARK: &str = "-->\n";

#[test]
fn the_examples_verify() {
    let page = fs::read_to_string(PAGE).unwrap();
    let examples: Vec<_> = page.split("```").filter_map(|part| part.strip_prefix("pir")).collect();
    assert!(!examples.is_empty());
    for source in examples {
        if let Err(error) = text::parse(source) {
            panic!("{}", error.locate("an example", source));
        }
    }
}

#[test]
fn the_op_reference_is_the_op_table() {
    let page = fs::read_to_string(PAGE).unwrap();
    let (prose, stored) = page.split_once(MARK).expect("the page has its mark");
    if std::env::var_os("PLANISH_BLESS").is_some_and(|value| value == "1") {
        return fs::write(PAGE, [prose, MARK, &reference()].concat()).unwrap();
    }
    assert!(stored == reference(), "docs/ir.md is stale: run this test with PLANISH_BLESS=1");
}

fn reference() -> String {
    let ops = Op::ALL.iter().map(|op| op.info());
    let written = ops.filter(|info| !matches!(info.effect, Effect::Constant | Effect::Parameter));
    let routines: Vec<_> = Routine::ALL.iter().map(|r| format!("`{}`", r.name())).collect();
    format!(
        "\n| Op | Yields | Types | Effect | Meaning |\n|---|---|---|---|---|\n{}\n\
         The routines of `call_runtime` are {}.\n",
        written.map(row).collect::<String>(),
        routines.join(", ")
    )
}

fn row(info: &OpInfo) -> String {
    let operands = info.operands.iter().filter_map(|&(name, operand)| match operand {
        Operand::Value(rule) => Some(format!("{name}: {rule}")),
        Operand::List | Operand::Edges => Some(format!("{name}...")),
        Operand::AliasClass | Operand::Signature | Operand::Landing => None,
        _ => Some(name.into()),
    });
    let form = format!("{} {}", info.name, operands.collect::<Vec<_>>().join(", "));
    let result = match info.result {
        TypeRule::Exact(Type::VOID) => String::new(),
        TypeRule::Declared => "as declared".into(),
        rule => format!("`{rule}`"),
    };
    let variables = ["T", "U"].into_iter().zip(info.variables);
    let types = variables.filter(|&(_, set)| set != TypeSet::EMPTY).map(|(name, set)| match set {
        TypeSet::ANY => format!("`{name}`: any"),
        _ => format!("`{name}`: {}", set.to_string().replace("i8 i16 i32 i64 i128", "integer")),
    });
    let (types, effect) = (types.collect::<Vec<_>>().join("; "), format!("{:?}", info.effect));
    let (form, effect) = (form.trim_end(), effect.to_lowercase());
    format!("| `{form}` | {result} | {types} | {effect} | {} |\n", info.doc)
}
