//! Keeps track of the source's variables whose homes are promoted, by binding them to each value
//! that is written there.

use super::survey::{Field, Survey};
use crate::ir::*;
use crate::{Editor, Emit};

/// The variables that have lost their homes, in the order of those slots' numbers.
#[derive(Default)]
pub(super) struct Residents(Vec<(u32, Variable)>);

impl Residents {
    /// Takes their homes from the variables whose slots have a field.
    pub fn evict(&mut self, function: &mut Function, survey: &Survey) {
        self.0.clear();
        for (variable, data) in &mut function.variables {
            let is_promoted = |home: &mut Slot| {
                survey.fields.binary_search_by_key(&home.as_u32(), |field| field.start.slot).is_ok()
            };
            self.0.extend(data.home.take_if(is_promoted).map(|home| (home.as_u32(), variable)));
        }
        self.0.sort_unstable();
        // Once `track` has run it is too late for new bindings, and such variables are lost.
        if !function.bindings.is_empty() {
            self.0.clear();
            for value in function.values.keys().filter(|&it| survey.private_place(it).is_some()) {
                function.bindings.forget(value);
            }
        }
    }

    /// Says that a field holds `value` from here on.
    #[inline]
    pub fn bind(&self, editor: &mut Editor, field: &Field, value: Value) {
        let first = self.0.partition_point(|&(slot, _)| slot < field.start.slot);
        for &(_, variable) in self.0[first..].iter().take_while(|it| it.0 == field.start.slot) {
            editor.bind(variable, field.start.offset, value);
        }
    }
}
