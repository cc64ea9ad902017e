//! The types within one rule: classes of things that have the same type, by union-find.
//!
//! A pattern fixes its classes, since it matches whatever it is shown. A result may only fit
//! itself to them, so a rule that is ill-typed for any one type it matches is refused.

use crate::Checked;
use crate::model::{Mask, Node};
use crate::syntax::Prototype;
use crate::vocabulary::Vocabulary;

/// A handle on a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class(pub usize);

struct Member {
    parent: usize,
    possible: Mask,
    /// Where the type can be read, if the matched code decides it.
    witness: Option<Node>,
}

pub struct Typing<'a> {
    vocabulary: &'a Vocabulary,
    members: Vec<Member>,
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
        Typing { vocabulary, members: Vec::new() }
    }

    pub fn fresh(&mut self, possible: Mask) -> Class {
        self.members.push(Member { parent: self.members.len(), possible, witness: None });
        Class(self.members.len() - 1)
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
        while self.members[index].parent != index {
            index = self.members[index].parent;
        }
        Class(index)
    }

    pub fn possible(&self, class: Class) -> Mask {
        self.members[self.find(class).0].possible
    }

    /// The class's type, if it has only one or the matched code decides it.
    pub fn type_of(&self, class: Class) -> Option<Node> {
        let member = &self.members[self.find(class).0];
        self.vocabulary.only_member(member.possible).or_else(|| member.witness.clone())
    }

    /// Records that the matched code decides a class, and where its type can be read.
    pub fn fix(&mut self, class: Class, witness: Node) {
        let root = self.find(class).0;
        self.members[root].witness.get_or_insert(witness);
    }

    /// In a pattern, rules types out.
    pub fn narrow(&mut self, class: Class, allowed: Mask) -> Checked<()> {
        let (root, possible) = (self.find(class).0, self.possible(class));
        if possible & allowed == 0 {
            return Err(self.mismatch(possible, allowed));
        }
        self.members[root].possible &= allowed;
        Ok(())
    }

    /// In a pattern, makes two classes one.
    pub fn merge(&mut self, a: Class, b: Class) -> Checked<()> {
        self.narrow(a, self.possible(b))?;
        let (a, b) = (self.find(a).0, self.find(b).0);
        self.members[a].witness =
            self.members[a].witness.clone().or(self.members[b].witness.clone());
        self.members[b].parent = a;
        Ok(())
    }

    /// In a result, makes two classes one, which must not rule out anything that the pattern matches.
    pub fn fit(&mut self, a: Class, b: Class) -> Checked<()> {
        let is_fixed = |class| self.members[self.find(class).0].witness.is_some();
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
