//! Many short lists of values in one array.
//!
//! A list's handle holds its length, so reading it takes one bounds check and no look at the array.
//! A list that outgrows its room moves to the end with twice as much. What it leaves is garbage,
//! which is therefore in proportion to what was ever put in.

use super::Value;
use std::ops::Range;

/// A list in a [`Pool`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span {
    start: u32,
    len: u32,
    room: u32,
}

impl Span {
    /// Where in the pool its values are.
    #[inline]
    pub fn places(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pool(Vec<Value>);

impl Pool {
    #[inline]
    pub fn get(&self, span: Span) -> &[Value] {
        &self.0[span.places()]
    }

    #[inline]
    pub fn get_mut(&mut self, span: Span) -> &mut [Value] {
        &mut self.0[span.places()]
    }

    /// The values of every list, with the garbage between them.
    #[inline]
    pub fn all(&self) -> &[Value] {
        &self.0
    }

    #[inline]
    pub fn all_mut(&mut self) -> &mut [Value] {
        &mut self.0
    }

    #[inline]
    pub fn add(&mut self, values: &[Value]) -> Span {
        let (start, len) = (self.0.len() as u32, values.len() as u32);
        if len > 0 {
            self.0.extend_from_slice(values);
        }
        Span { start, len, room: len }
    }

    #[inline]
    pub fn push(&mut self, span: &mut Span, value: Value) {
        if span.len < span.room {
            self.0[span.places().end] = value;
        } else if span.places().end == self.0.len() {
            self.0.push(value);
            span.room += 1;
        } else {
            self.relocate(span, span.len + 1, value);
        }
        span.len += 1;
    }

    /// Gives a list new contents, in its old storage where they fit.
    #[inline]
    pub fn overwrite(&mut self, span: &mut Span, values: &[Value]) {
        if values.len() > span.room as usize {
            self.relocate(span, values.len() as u32, values[0]);
        }
        span.len = values.len() as u32;
        self.get_mut(*span).copy_from_slice(values);
    }

    /// Keeps the values whose places in the list `keep` accepts.
    #[inline]
    pub fn retain(&mut self, span: &mut Span, mut keep: impl FnMut(usize, Value) -> bool) {
        let (values, mut kept) = (self.get_mut(*span), 0);
        for index in 0..values.len() {
            values[kept] = values[index];
            kept += usize::from(keep(index, values[index]));
        }
        span.len = kept as u32;
    }

    /// Moves a list to where it has room for at least `needed` values, and fills the rest of that.
    fn relocate(&mut self, span: &mut Span, needed: u32, filler: Value) {
        let (start, room) = (self.0.len(), needed.max(2 * span.room));
        self.0.extend_from_within(span.places());
        self.0.resize(start + room as usize, filler);
        (span.start, span.room) = (start as u32, room);
    }

    /// Becomes a copy of another pool, in the memory that it has.
    pub fn copy_from(&mut self, other: &Pool) {
        self.0.clone_from(&other.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_that_share_a_pool_behave_as_vectors() {
        let (mut random, mut pool) = (fastrand::Rng::with_seed(0), Pool::default());
        let mut lists = vec![(Span::default(), Vec::new()); 5];
        for step in 0..5000 {
            let (span, model) = &mut lists[random.usize(..5)];
            let fresh: Vec<_> = (step..step + random.u32(..9)).map(Value::from_u32).collect();
            match random.u8(..8) {
                0 => (*span, *model) = (pool.add(&fresh), fresh),
                1 => {
                    pool.overwrite(span, &fresh);
                    *model = fresh;
                }
                2 => {
                    pool.retain(span, |_, value| value.as_u32() % 3 > 0);
                    model.retain(|value| value.as_u32() % 3 > 0);
                }
                _ => pool.push(span, *model.push_mut(Value::from_u32(step))),
            }
            lists.iter().for_each(|(span, model)| assert_eq!(pool.get(*span), model));
        }
    }
}
