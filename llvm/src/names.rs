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

    /// The entry for a number, if the array has one. A `None` or a default proves nothing.
    #[inline(always)]
    pub fn in_array(&self, number: u32) -> Option<T> {
        self.dense.get(number as usize).copied()
    }

    #[inline(always)]
    pub fn entry(&mut self, name: Name<'a>) -> &mut T {
        match name {
            Name::Number(number) if (number as usize) < self.dense.len() => {
                &mut self.dense[number as usize]
            }
            _ => self.entry_beyond_array(name),
        }
    }

    #[inline(never)]
    fn entry_beyond_array(&mut self, name: Name<'a>) -> &mut T {
        if let Name::Number(number) = name
            && let index = number as usize
            && index < self.dense_limit
        {
            let length = (index + 1).next_multiple_of(64).min(self.dense_limit);
            self.dense.resize(length, T::default());
            return &mut self.dense[index];
        }
        self.sparse.entry(name).or_default()
    }
}
