//! The types of exceptions that a function names, whose numbers are its selectors.

use planish_ssa::{Clause, LandingData, Symbol};
use rustc_hash::FxHashMap;

/// Types by their symbols, numbered from 1. `None` is any type.
#[derive(Default)]
pub struct CaughtTypes {
    in_order: Vec<Option<Symbol>>,
    numbers: FxHashMap<Option<Symbol>, u32>,
}

impl CaughtTypes {
    /// All of them, from number 1 on.
    pub fn in_order(&self) -> &[Option<Symbol>] {
        &self.in_order
    }

    /// The number of a type that one of the function's `try`s names.
    pub fn number_of(&self, ty: Option<Symbol>) -> u32 {
        self.numbers[&ty]
    }

    pub(crate) fn add(&mut self, ty: Option<Symbol>) -> u32 {
        *self.numbers.entry(ty).or_insert_with(|| {
            self.in_order.push(ty);
            self.in_order.len() as u32
        })
    }

    pub(crate) fn add_clauses(&mut self, landing: &LandingData) {
        for clause in &landing.clauses {
            match clause {
                Clause::Catch(ty) => _ = self.add(*ty),
                Clause::Filter(types) => types.iter().for_each(|&ty| _ = self.add(Some(ty))),
            }
        }
    }
}
