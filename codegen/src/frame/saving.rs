//! The ways in which a prologue [saves](planish_arch::Saving) the registers that its function must preserve.

use super::*;

impl Frame {
    pub(super) fn push_saved(&mut self, has_pointer: bool, steps: &mut Vec<Step>) {
        let mut next = 0;
        while let Some(&first) = self.saved.get(next) {
            let is_paired = |second: &Register| {
                self.rules().saving == Saving::PushPairs && second.class() == first.class()
            };
            let second = self.saved.get(next + 1).copied().filter(is_paired);
            self.take(FrameStep::Push(first, second), steps);
            self.undo.push(FrameStep::Pop(first, second));
            if has_pointer && next == 0 {
                self.take(FrameStep::SetFramePointer(0), steps);
            }
            next += 1 + usize::from(second.is_some());
        }
    }

    /// Pushes the integer registers, makes room in one step, and stores the float ones. The unwinder
    /// follows that much. A frame pointer points at the bottom of it, and lets the rest grow unseen.
    /// Yields the size of the whole frame.
    pub(super) fn push_then_store(
        &mut self,
        needs: &FrameNeeds,
        body: u32,
        steps: &mut Vec<Step>,
    ) -> u32 {
        let saved = std::mem::take(&mut self.saved);
        let (ints, floats) =
            saved.split_at(saved.partition_point(|each| each.class() == Class::Int));
        for &register in ints {
            self.record(FrameStep::Push(register, None), steps);
            self.undo.push(FrameStep::Pop(register, None));
        }
        let saved_depth = match floats.len() as u32 {
            0 => self.depth,
            count => self.depth.next_multiple_of(VECTOR) + count * VECTOR,
        };
        let size = whole_size(needs, saved_depth, body);
        if let bytes @ 1.. = if has_pointer(needs) { saved_depth } else { size } - self.depth {
            if needs_probe(bytes) {
                self.take(FrameStep::ProbeAhead(bytes), steps);
            }
            self.record(FrameStep::Grow { bytes, is_first: true }, steps);
            self.undo.push(FrameStep::Shrink(bytes));
        }
        if has_pointer(needs) {
            self.record(FrameStep::SetFramePointer(0), steps);
        }
        for (&register, offset) in
            floats.iter().zip((self.depth - saved_depth..).step_by(VECTOR as usize))
        {
            self.record(FrameStep::Save(register, offset), steps);
            self.undo.push(FrameStep::Restore(register, offset));
        }
        self.saved = saved;
        size
    }

    fn record(&mut self, step: FrameStep, steps: &mut Vec<Step>) {
        self.take(step, steps);
        steps.push(Step::Record(step));
    }

    /// Makes room for the saved registers, or for the whole frame if it is small, and stores them.
    /// Yields the size of the whole frame.
    pub(super) fn store_saved(
        &mut self,
        has_pointer: bool,
        body: u32,
        reach: u32,
        steps: &mut Vec<Step>,
    ) -> u32 {
        let rules = self.rules();
        let in_caller = |register| match rules.link {
            Link::SavedInCaller(link, offset) if link == register => Some(offset),
            _ => None,
        };
        let own_count =
            self.saved.iter().filter(|&&register| in_caller(register).is_none()).count();
        let top = (own_count as u32 * WORD).next_multiple_of(STACK_ALIGNMENT);
        let body = body.next_multiple_of(STACK_ALIGNMENT);
        let (first, rest) = match top + body <= reach {
            true => (top + body, 0),
            false => (top + rules.linkage_area, body),
        };
        if first > 0 {
            self.take(FrameStep::Grow { bytes: first, is_first: true }, steps);
            self.undo.push(FrameStep::Shrink(first));
        }
        if has_pointer {
            // A frame record has the return address above the caller's frame pointer.
            self.saved.swap(0, 1);
        }
        let mut next = first;
        for index in 0..self.saved.len() {
            let register = self.saved[index];
            let offset = in_caller(register).map(|offset| first + offset).unwrap_or_else(|| {
                next -= WORD;
                next
            });
            self.take(FrameStep::Save(register, offset), steps);
            self.undo.push(FrameStep::Restore(register, offset));
        }
        if has_pointer {
            self.take(FrameStep::SetFramePointer(first), steps);
        }
        self.depth + rest
    }
}
