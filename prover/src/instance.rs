//! A variant of a rule with a type for everything that it matches, and its expressions as numbers.

use crate::forms::widths_agree;
use anyhow::{Context, Result, ensure};
use planish_rulegen::builtin;
use planish_rulegen::model::{Head, Node, Path, Variant};
use planish_ssa::{Op, Type, TypeSet};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// The bits of some of an instance's inputs, sign-extended.
pub type Inputs = BTreeMap<Path, i64>;

/// A variant whose root is an op, with its types chosen.
#[derive(Clone)]
pub struct Instance<'a> {
    /// What it is an instance of.
    pub variant: &'a Variant,
    /// The features of the processor, if it has been chosen.
    pub features: Option<i64>,
    shape: Arc<Shape<'a>>,
    types: BTreeMap<Path, Type>,
}

/// What all the instances of a variant share.
#[derive(Default)]
struct Shape<'a> {
    ops: BTreeMap<Path, Op>,
    /// For each repeated variable, where else its value is matched.
    repeats: BTreeMap<Path, Path>,
    /// The guards, but for those that `repeats` stands for.
    guards: Vec<&'a Node>,
}

impl<'a> Shape<'a> {
    fn of(variant: &'a Variant) -> Result<Shape<'a>> {
        let mut shape = Shape::default();
        for (path, name) in &variant.tests.ops {
            shape.ops.insert(path.clone(), Op::from_name(name).context("an op is unknown")?);
        }
        for guard in &variant.tests.guards {
            let paths: Option<Vec<_>> = guard.operands.iter().map(Node::path).collect();
            let (Head::Equal, Some([a, b])) = (&guard.head, paths.as_deref()) else {
                shape.guards.push(guard);
                continue;
            };
            let (a, b) = (shape.original(a), shape.original(b));
            if a != b {
                let (repeat, original) = if shape.ops.contains_key(&b) { (a, b) } else { (b, a) };
                ensure!(
                    !shape.ops.contains_key(&repeat) && !repeat.starts_with(&original),
                    "a variable is bound to two patterns, or within its own"
                );
                shape.repeats.insert(repeat, original);
            }
        }
        Ok(shape)
    }

    fn original(&self, path: &Path) -> Path {
        self.repeats.get(path).map_or_else(|| path.clone(), |other| self.original(other))
    }
}

impl<'a> Instance<'a> {
    /// Every way of typing a variant that the op table allows and that its guards do not rule out.
    pub fn all_of(variant: &'a Variant) -> Result<Vec<Instance<'a>>> {
        let shape = Arc::new(Shape::of(variant)?);
        let mut instances = vec![Instance { variant, features: None, shape, types: [].into() }];
        for test in &variant.tests.types {
            let choices = |instance: Instance<'a>| {
                let types = TypeSet::from_bits(test.allowed).iter();
                types.filter_map(move |ty| instance.with_type(&test.paths, ty))
            };
            instances = instances.into_iter().flat_map(choices).collect();
        }
        Ok(instances)
    }

    fn with_type(&self, paths: &[Path], ty: Type) -> Option<Instance<'a>> {
        if paths.iter().any(|path| self.types.get(path).is_some_and(|&known| known != ty)) {
            return None;
        }
        let mut next = self.clone();
        next.types.extend(paths.iter().map(|path| (path.clone(), ty)));
        let is_well_typed = next.shape.ops.iter().all(|(path, &op)| {
            let other = usize::from(op == Op::InsertLane);
            let types = next.types.get(path).zip(next.types.get(&[path, &[other][..]].concat()));
            types.is_none_or(|(&result, &operand)| widths_agree(op, result, operand))
        });
        (is_well_typed && next.may_match(&Inputs::new())).then_some(next)
    }

    /// The type of what is matched at a path.
    pub fn ty(&self, path: &[usize]) -> Type {
        self.types[path]
    }

    /// The op that is matched at a path, unless any value will do.
    pub fn op(&self, path: &[usize]) -> Option<Op> {
        self.shape.ops.get(path).copied()
    }

    /// The one path that stands for all those at which the same value is matched.
    pub fn original(&self, path: &Path) -> Path {
        self.shape.original(path)
    }

    /// Where the operands of the op at a path are.
    pub fn operands(&self, path: &[usize]) -> Vec<Path> {
        let count = self.op(path).map_or(0, Op::value_count);
        (0..count).map(|index| self.original(&[path, &[index][..]].concat())).collect()
    }

    /// Whether a number is matched at a path.
    pub fn is_constant(&self, path: &[usize]) -> bool {
        matches!(self.op(path), Some(Op::Iconst | Op::Fconst | Op::Vconst))
    }

    /// Whether the count of a shift or a rotate is matched at a path.
    pub fn is_count(&self, path: &[usize]) -> bool {
        let role =
            |(&index, parent): (&usize, &[usize])| Some(self.op(parent)?.info().operands[index].0);
        path.split_last().and_then(role) == Some("count")
    }

    /// Where its constants are.
    pub fn constants(&self) -> impl Iterator<Item = &Path> {
        self.shape.ops.keys().filter(|path| self.is_constant(path))
    }

    /// Where the values are that may be anything.
    pub fn variables(&self) -> impl Iterator<Item = &Path> {
        let Shape { ops, repeats, .. } = &*self.shape;
        self.types.keys().filter(|&path| !ops.contains_key(path) && !repeats.contains_key(path))
    }

    /// Its conditions, apart from those that make two values one.
    pub fn guards(&self) -> &[&'a Node] {
        &self.shape.guards
    }

    /// Whether no guard is known to fail with these constants.
    pub fn may_match(&self, inputs: &Inputs) -> bool {
        self.guards().iter().all(|guard| self.compute(guard, inputs) != Some(0))
    }

    /// The type that a node stands for.
    pub fn type_named(&self, node: &Node) -> Option<Type> {
        self.compute(node, &Inputs::new()).map(|index| Type::from_index(index as u16))
    }

    /// The value of an expression, if the types and these constants decide it. A truth value is 0 or
    /// 1, and a type is its index.
    pub fn compute(&self, node: &Node, inputs: &Inputs) -> Option<i64> {
        let operand = |index: usize| self.compute(&node.operands[index], inputs);
        Some(match &node.head {
            Head::Number(number) => *number,
            Head::Bits(path) => *inputs.get(path)?,
            Head::Type(name) => Type::from_name(name)?.index() as i64,
            Head::TypeOf => self.types.get(&node.operands[0].path()?)?.index() as i64,
            Head::Width => Type::from_index(operand(0)? as u16).lane_bits().into(),
            Head::Builtin(name) => {
                let count = node.operands.len();
                let operands = [operand(0)?, if count > 1 { operand(1)? } else { 0 }];
                (builtin::named(name)?.compute)(&operands[..count])
            }
            Head::Equal => (operand(0)? == operand(1)?).into(),
            Head::Not => operand(0)? ^ 1,
            Head::And | Head::Or => {
                let (decisive, both) = (i64::from(node.head == Head::Or), [operand(0), operand(1)]);
                if both.contains(&Some(decisive)) { decisive } else { both[0].and(both[1])? }
            }
            Head::Choice => operand(if operand(0)? == 1 { 1 } else { 2 })?,
            Head::Feature(mask) => (self.features? & mask != 0).into(),
            _ => return None,
        })
    }

    /// What it matches, with its types and with the values of those inputs that are given.
    pub fn show(&self, inputs: &Inputs) -> String {
        self.show_part(&Path::new(), inputs)
    }

    fn show_part(&self, path: &Path, inputs: &Inputs) -> String {
        let ty = self.ty(path);
        match (inputs.get(path), self.op(path)) {
            (Some(&bits), _) => format!("{:#x}:{ty}", ty.unsigned(bits)),
            (None, None) if self.is_count(path) => "_".into(),
            (None, Some(_)) if self.is_constant(path) && self.is_count(path) => "[_]".into(),
            (None, Some(_)) if self.is_constant(path) => format!("[_]:{ty}"),
            (None, None) => format!("_:{ty}"),
            (None, Some(op)) => {
                let operands = self.operands(path).into_iter();
                let operands = operands.map(|path| format!(" {}", self.show_part(&path, inputs)));
                format!("({}:{ty}{})", op.name(), operands.collect::<String>())
            }
        }
    }
}

/// What it matches, with every type but those of counts.
impl fmt::Display for Instance<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.show(&Inputs::new()))
    }
}
