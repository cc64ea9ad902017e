//! Everything that has been declared, by name.
//!
//! Patterns, results and expressions each have their own names, so a machine may have an
//! instruction called `add`.

use crate::Checked;
use crate::model::{Head, Mask, Node};
use crate::syntax::*;
use std::collections::BTreeMap;

/// The member of a set that stands for whatever is not a declared type: the aggregates.
const UNDECLARED: Mask = 1 << 31;

#[derive(Default)]
pub struct Vocabulary {
    /// Each type's name and width.
    pub types: Vec<(String, u32)>,
    pub sets: BTreeMap<String, Mask>,
    pub features: BTreeMap<String, i64>,
    pub definitions: BTreeMap<String, (Vec<String>, Expr)>,
    pub shorthands: BTreeMap<String, Vec<Shorthand>>,
    pub ops: BTreeMap<String, Prototype>,
    /// Instructions, helpers, externs and queries.
    pub callables: BTreeMap<String, (Role, Prototype)>,
    /// Whether a commutative op never has an integer constant only on its left.
    pub is_canonical: bool,
}

impl Vocabulary {
    pub fn declare(&mut self, name: String, declaration: Declaration) -> Checked<()> {
        let key = name.clone();
        let is_repeat = match declaration {
            Declaration::Type(bits) => {
                self.types.push((name.clone(), bits));
                self.sets.insert(key, 1 << (self.types.len() - 1)).is_some()
            }
            Declaration::Types(members) => self.sets.insert(key, self.union(&members)?).is_some(),
            Declaration::Feature(mask) => self.features.insert(key, mask).is_some(),
            Declaration::Definition(params, body) => {
                self.definitions.insert(key, (params, body)).is_some()
            }
            Declaration::Shorthand(alternative) => {
                self.shorthands.entry(key).or_default().push(alternative);
                self.ops.contains_key(&name)
            }
            Declaration::Prototype(Role::Op, prototype) => {
                self.ops.insert(key, prototype).is_some()
            }
            Declaration::Prototype(role, prototype) => {
                let hides_op = role == Role::Helper && self.ops.contains_key(&name);
                self.callables.insert(key, (role, prototype)).is_some() || hides_op
            }
        };
        if is_repeat { Err(format!("`{name}` is already declared")) } else { Ok(()) }
    }

    /// The union of these types and sets.
    pub fn union(&self, members: &[String]) -> Checked<Mask> {
        members.iter().try_fold(0, |union, member| match self.sets.get(member) {
            Some(mask) => Ok(union | mask),
            None if member == "aggregate" => Ok(union | UNDECLARED),
            None => Err(format!("`{member}` is not a type")),
        })
    }

    /// The types that rules apply to unless they ask for vectors: the scalars of at most 64 bits.
    pub fn register_types(&self) -> Mask {
        let types = self.types.iter().enumerate();
        let narrow = types.filter(|(_, (_, bits))| *bits <= 64).map(|(index, _)| 1 << index);
        narrow.sum::<Mask>() & !self.vector_types()
    }

    /// The vectors, whose declared width is that of a lane.
    pub fn vector_types(&self) -> Mask {
        self.sets.get("vector").copied().unwrap_or(0)
    }

    /// The name and width of each member of a set.
    pub fn members(&self, mask: Mask) -> impl Iterator<Item = &(String, u32)> {
        self.types
            .iter()
            .enumerate()
            .filter(move |(index, _)| mask >> index & 1 == 1)
            .map(|(_, ty)| ty)
    }

    /// A set in words.
    pub fn describe(&self, mask: Mask) -> String {
        self.members(mask).map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(" or ")
    }

    /// A set's member, if it has just one.
    pub fn only_member(&self, mask: Mask) -> Option<Node> {
        let (name, _) = self.members(mask).next().filter(|_| mask.is_power_of_two())?;
        Some(Head::Type(name.clone()).into())
    }

    /// Whether an op's parameter or result of this kind is a value.
    pub fn is_value(&self, kind: &str) -> bool {
        matches!(kind, "T" | "U") || self.sets.contains_key(kind)
    }

    /// The helper of this name.
    pub fn helper(&self, name: &str) -> Option<&Prototype> {
        self.callables
            .get(name)
            .filter(|(role, _)| *role == Role::Helper)
            .map(|(_, prototype)| prototype)
    }
}

/// Checks the number of operands that `name` was given. An alias class may be left out.
pub fn check_count(name: &str, params: &[String], given: usize) -> Checked<()> {
    let optional = usize::from(params.last().is_some_and(|kind| kind == "AliasClass"));
    if (params.len() - optional..=params.len()).contains(&given) {
        return Ok(());
    }
    Err(format!("`{name}` takes {} operands ({}), not {given}", params.len(), params.join(", ")))
}

/// The Rust name of an op: `Op::SdivUnchecked` for `sdiv_unchecked`.
pub fn op_variant(name: &str) -> String {
    let capitalised = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
    format!("Op::{}", capitalised.collect::<String>())
}
