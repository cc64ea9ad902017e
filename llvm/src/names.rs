//! Names, and the table that is keyed by them.

use rustc_hash::FxHashMap;
use std::fmt;

/// What follows a `%`, `@`, `!` or `#`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Name<'a> {
    Number(u32),
    /// As it is written, but for any quotes around it.
    Text(&'a str),
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Name::Number(number) => number.fmt(f),
            Name::Text(text) => text.replace(char::is_control, "?").fmt(f),
        }
    }
}

/// A map in which every name starts out as `T::default()`. LLVM numbers things from 0 without gaps,
/// so numbers index an array; the few that would make it huge are hashed, as words are.
#[derive(Default)]
pub struct NameTable<'a, T> {
    dense: Vec<T>,
    dense_limit: usize,
    sparse: FxHashMap<Name<'a>, T>,
}

impl<'a, T: Copy + Default> NameTable<'a, T> {
    /// An empty table for the names in so many bytes of text.
    pub fn for_text(length: usize) -> Self {
        let mut table = Self::default();
        table.reset(length);
        table
    }

    /// Empties the table, for the names in so many bytes of text.
    pub fn reset(&mut self, length: usize) {
        /// Few definitions take fewer bytes than this.
        const BYTES_PER_NAME: usize = 8;
        self.dense_limit = length / BYTES_PER_NAME;
        self.dense.clear();
        self.sparse.clear();
        // Clearing costs as much as the capacity, which small functions must not inherit.
        self.sparse.shrink_to(self.dense_limit);
    }

    #[inline]
    pub fn get(&self, name: Name<'a>) -> T {
        match name {
            Name::Number(number) if (number as usize) < self.dense_limit => {
                self.dense.get(number as usize).copied().unwrap_or_default()
            }
            _ => self.sparse.get(&name).copied().unwrap_or_default(),
        }
    }

    #[inline]
    pub fn entry(&mut self, name: Name<'a>) -> &mut T {
        match name {
            Name::Number(number) if (number as usize) < self.dense_limit => {
                let index = number as usize;
                if index >= self.dense.len() {
                    self.dense.resize((index + 1).next_multiple_of(64), T::default());
                }
                &mut self.dense[index]
            }
            _ => self.hashed_entry(name),
        }
    }

    #[inline(never)]
    fn hashed_entry(&mut self, name: Name<'a>) -> &mut T {
        self.sparse.entry(name).or_default()
    }
}
