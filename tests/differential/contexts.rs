//! Finds the code in which a helper's rule is reached: the pattern of a rule that calls the helper,
//! with the helper's pattern in the place of the argument.

use planish_rulegen::model::{Head, Node, Path, TypeTest, Variant};
use planish_ssa::{Type, TypeSet};

/// Variants whose roots are ops, and which match where `variant` can fire. Only their tests mean anything.
pub fn contexts_of(variant: &Variant, all: &[Variant]) -> Vec<Variant> {
    let Some(helper) = &variant.helper else { return vec![variant.clone()] };
    let mut contexts = Vec::new();
    for caller in all {
        for step in &caller.steps {
            if matches!(&step.head, Head::Helper(callee) if callee == helper)
                && let Some(grafted) = graft(caller, &step.operands, variant)
            {
                contexts.extend(contexts_of(&grafted, all));
            }
        }
    }
    contexts
}

/// The caller with the callee's tests of its arguments added, unless they contradict its own.
fn graft(caller: &Variant, arguments: &[Node], callee: &Variant) -> Option<Variant> {
    let root = |head: &Head| match *head {
        Head::Step(step) if caller.steps[step].head == Head::Extern("root".into()) => {
            Some(Head::Value(Path::new()).into())
        }
        _ => None,
    };
    let arguments: Vec<Node> = arguments.iter().map(|argument| argument.replacing(&root)).collect();
    let relocate = |path: &Path| {
        let argument = &arguments[path[0]];
        let value = if argument.head == Head::TypeOf { &argument.operands[0] } else { argument };
        Some([&value.path()?, &path[1..]].concat())
    };
    let mut tests = caller.tests.clone();
    for (path, op) in &callee.tests.ops {
        let path = relocate(path)?;
        match tests.ops.iter().find(|(known, _)| *known == path) {
            Some((_, known)) if known != op => return None,
            Some(_) => {}
            None => tests.ops.push((path, op.clone())),
        }
    }
    for test in &callee.tests.types {
        if let Head::Type(name) = &arguments[test.paths[0][0]].head {
            TypeSet::from_bits(test.allowed).contains(Type::from_name(name)?).then_some(())?;
        } else {
            let paths = test.paths.iter().map(relocate).collect::<Option<_>>()?;
            tests.types.push(TypeTest { paths, ..test.clone() });
        }
    }
    let relocated = |head: &Head| match head {
        Head::Parameter(index) => Some(arguments[*index].clone()),
        Head::Value(path) => Some(Head::Value(relocate(path)?).into()),
        Head::Bits(path) => Some(Head::Bits(relocate(path)?).into()),
        _ => None,
    };
    tests.guards.extend(callee.tests.guards.iter().map(|guard| guard.replacing(&relocated)));
    Some(Variant { tests, steps: Vec::new(), ..caller.clone() })
}
