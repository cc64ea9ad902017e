//! Folds a nil check into the access that follows it, which then faults in its place.
//!
//! The access must be the first instruction after the check that touches memory, traps or leaves the
//! block, so that nothing observable happens before the trap and checks keep their order. It must
//! start at the checked pointer plus a constant that stays inside the guard region.

use super::Selector;
use crate::Action;
use crate::function::Base;
use planish_arch::{Anchor, Effect};
use planish_ssa::Inst;

/// How many instructions are looked at, which keeps the cost of a check constant.
const MAX_DISTANCE: usize = 32;

impl Selector<'_> {
    /// Leaves the root, a `nilcheck`, to a later access if it can, and says whether it did.
    pub(super) fn fold_nil_check(&mut self, check: &Inst) -> bool {
        let Some(access) =
            self.settings.demands.guard_size.and_then(|size| self.faulting_access(size))
        else {
            return false;
        };
        self.buffers.pending[access].trap = self.add_trap(check.trap_code(), false) + 1;
        true
    }

    fn faulting_access(&self, guard_size: u32) -> Option<usize> {
        let following = self.buffers.pending.iter().enumerate().skip(self.block_start).rev();
        for (index, inst) in following.take(MAX_DISTANCE) {
            match (inst.action, self.settings.machine.row(inst.row).effect) {
                (Action::Row, Effect::None) => {}
                (Action::Row, Effect::Load | Effect::Store) => {
                    let address = &self.out.addresses[inst.address as usize];
                    if address.base == Base::Anchor(Anchor::Pool) {
                        continue;
                    }
                    let is_guarded =
                        u32::try_from(address.displacement).is_ok_and(|d| d < guard_size);
                    let is_checked = address.base == Base::Reg(self.root.into());
                    return (is_checked && address.index.is_none() && is_guarded).then_some(index);
                }
                _ => break,
            }
        }
        None
    }
}
