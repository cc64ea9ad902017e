//! Facts about values that hold from where they are established to the end of that block's subtree.

use crate::ir::{Function, Value};
use cranelift_entity::EntityRef;

/// The places, in the dominator tree's preorder, of the blocks that the present one dominates.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    pub start: u32,
    pub end: u32,
}

impl Scope {
    /// The whole function.
    pub const EVERYWHERE: Scope = Scope { start: 0, end: u32::MAX };

    /// Whether what an earlier scope established still holds here, given that scope's end.
    #[inline]
    pub fn is_within(self, end: u32) -> bool {
        self.start < end
    }
}

/// At most one other value for each value.
#[derive(Default)]
pub(super) struct Facts {
    /// Each answer, with the end of its scope.
    entries: Vec<(Value, u32)>,
}

impl Facts {
    pub fn start(&mut self, function: &Function) {
        crate::passes::reset(&mut self.entries, function.values.len(), (Value::new(0), 0));
    }

    #[inline]
    pub fn get(&self, subject: Value, scope: Scope) -> Option<Value> {
        let &(answer, end) = self.entries.get(subject.index())?;
        scope.is_within(end).then_some(answer)
    }

    /// Records a fact, unless one already holds. That one lasts at least as long.
    #[inline]
    pub fn establish(&mut self, subject: Value, answer: Value, scope: Scope) {
        if subject.index() >= self.entries.len() {
            self.entries.resize(subject.index() + 1, (answer, 0));
        }
        if self.get(subject, scope).is_none() {
            self.entries[subject.index()] = (answer, scope.end);
        }
    }
}
