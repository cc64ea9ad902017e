//! The types within one rule: classes of things that have the same type, by union-find.
//!
//! A pattern fixes its classes, since it matches whatever it is shown. A result may only fit
//! itself to them, so a rule that is ill-typed for any one type it matches is refused.

use crate::Checked;
use crate::syntax::Prototype;
use crate::vocabulary::{Mask, Vocabulary};

/// A handle on a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class(pub usize);

struct Node {
    parent: usize,
    possible: Mask,
    /// Rust code for the type, if the matched code decides it.
    witness: Option<String>,
}

pub struct Typing<'a> {
    vocabulary: &'a Vocabulary,
    nodes: Vec<Node>,
}

/// The classes of an op's value operands and of its result.
pub struct Instance {
    pub operands: Vec<Class>,
    pub result: Class,
    /// The classes of `T` and `U`.
    pub variables: [Class; 2],
}

impl<'a> Typing<'a> {
    pub fn new(vocabulary: &'a Vocabulary) -> Self {
        Typing { vocabulary, nodes: Vec::new() }
    }

    pub fn fresh(&mut self, possible: Mask) -> Class {
        self.nodes.push(Node { parent: self.nodes.len(), possible, witness: None });
        Class(self.nodes.len() - 1)
    }

    /// Fresh classes for one use of an op.
    pub fn instantiate(&mut self, op: &Prototype) -> Checked<Instance> {
        let vocabulary = self.vocabulary;
        let set = |name| vocabulary.union(op.fact(name).unwrap_or_default());
        let variables = [self.fresh(set("T")?), self.fresh(set("U")?)];
        let mut class = |kind: &String| match kind.as_str() {
            "T" => variables[0],
            "U" => variables[1],
            _ => self.fresh(vocabulary.sets.get(kind).copied().unwrap_or(Mask::MAX)),
        };
        let operands =
            op.params.iter().filter(|kind| vocabulary.is_value(kind)).map(&mut class).collect();
        Ok(Instance { operands, result: class(&op.result), variables })
    }

    pub fn find(&self, Class(mut index): Class) -> Class {
        while self.nodes[index].parent != index {
            index = self.nodes[index].parent;
        }
        Class(index)
    }

    pub fn possible(&self, class: Class) -> Mask {
        self.nodes[self.find(class).0].possible
    }

    /// Rust code for the class's type, if it has only one or the matched code decides it.
    pub fn code(&self, class: Class) -> Option<String> {
        let node = &self.nodes[self.find(class).0];
        self.vocabulary.only_member(node.possible).or_else(|| node.witness.clone())
    }

    /// Records that the matched code decides a class, and where its type can be read.
    pub fn fix(&mut self, class: Class, witness: String) {
        let root = self.find(class).0;
        self.nodes[root].witness.get_or_insert(witness);
    }

    /// In a pattern, rules types out.
    pub fn narrow(&mut self, class: Class, allowed: Mask) -> Checked<()> {
        let (root, possible) = (self.find(class).0, self.possible(class));
        if possible & allowed == 0 {
            return Err(self.mismatch(possible, allowed));
        }
        self.nodes[root].possible &= allowed;
        Ok(())
    }

    /// In a pattern, makes two classes one.
    pub fn merge(&mut self, a: Class, b: Class) -> Checked<()> {
        self.narrow(a, self.possible(b))?;
        let (a, b) = (self.find(a).0, self.find(b).0);
        self.nodes[a].witness = self.nodes[a].witness.clone().or(self.nodes[b].witness.clone());
        self.nodes[b].parent = a;
        Ok(())
    }

    /// In a result, makes two classes one, which must not rule out anything that the pattern matches.
    pub fn fit(&mut self, a: Class, b: Class) -> Checked<()> {
        let is_fixed = |class| self.nodes[self.find(class).0].witness.is_some();
        for (class, other) in [(a, b), (b, a)] {
            let excess = self.possible(class) & !self.possible(other);
            if is_fixed(class) && excess != 0 {
                return Err(self.mismatch(excess, self.possible(other)));
            }
        }
        if is_fixed(a)
            && is_fixed(b)
            && self.find(a) != self.find(b)
            && !self.possible(a).is_power_of_two()
        {
            return Err(
                "two types that must be equal may differ: give both one type variable".into()
            );
        }
        self.merge(a, b)
    }

    fn mismatch(&self, found: Mask, wanted: Mask) -> String {
        let [found, wanted] = [found, wanted].map(|mask| self.vocabulary.describe(mask));
        format!("a value may be {found} where it must be {wanted}")
    }
}
