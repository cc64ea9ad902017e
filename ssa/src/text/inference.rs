//! Which types go without saying. The printer leaves out exactly what the parser works out here.

use crate::ir::{OpInfo, Operand, Param, Signature, Type, TypeRule};

/// What is known of a row's two type variables.
#[derive(Default)]
pub struct Bindings([Option<Type>; 2]);

impl Bindings {
    /// Learns that something with this rule has type `ty`. The first word counts.
    pub fn bind(&mut self, rule: TypeRule, ty: Type) {
        if matches!(rule, TypeRule::T | TypeRule::U) {
            self.0[usize::from(rule == TypeRule::U)].get_or_insert(ty);
        }
    }

    /// The type that a rule stands for, if that is known.
    pub fn get(&self, rule: TypeRule) -> Option<Type> {
        match rule {
            TypeRule::T => self.0[0],
            TypeRule::U => self.0[1],
            TypeRule::Exact(ty) => Some(ty),
            TypeRule::Declared => None,
        }
    }

    /// The type of a bare number as an operand. A shift count defaults to the shifted type, or its lane.
    pub fn of_number(&self, info: &OpInfo, rule: TypeRule) -> Option<Type> {
        let follows_first = value_rules(info).next() == Some(TypeRule::T);
        self.get(rule).or(self.get(TypeRule::T).map(Type::lane).filter(|_| follows_first))
    }
}

/// The rules of the operands that are single values.
pub fn value_rules(info: &OpInfo) -> impl Iterator<Item = TypeRule> {
    info.operands.iter().filter_map(|&(_, operand)| match operand {
        Operand::Value(rule) => Some(rule),
        _ => None,
    })
}

/// Whether no operand tells the result's type, so that the op is written as in `load.i32`.
pub fn needs_suffix(info: &OpInfo) -> bool {
    matches!(info.result, TypeRule::T | TypeRule::U)
        && !value_rules(info).any(|rule| rule == info.result)
}

/// The signature of a call to a function with this prototype, given all the arguments' types.
pub fn signature_of_call(prototype: &Signature, args: impl Iterator<Item = Type>) -> Signature {
    let mut signature = prototype.clone();
    if prototype.variadic_after.is_some() {
        let unnamed = args.skip(prototype.params.len()).map(Param::from);
        signature.params = prototype.params.iter().copied().chain(unnamed).collect();
    }
    signature
}
