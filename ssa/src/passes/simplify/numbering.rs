//! Common subexpressions: finds the dominating instruction that computes the same thing.
//!
//! The table is probed linearly, and an entry whose scope has ended counts as empty. That never
//! cuts a chain, since what an entry was placed behind lasts at least as long as it does.

use super::{Parts, Scope, Walk};
use crate::Emit;
use crate::ir::*;
use cranelift_entity::EntityRef;

/// After this many collisions an instruction goes unrecorded, so no input makes look-ups slow.
const MAX_PROBES: usize = 32;

#[derive(Default)]
pub(super) struct Numbering {
    /// Each value, with the end of its scope. The length is a power of two.
    entries: Vec<(Value, u32)>,
}

/// The one value of each constant.
#[derive(Default)]
pub(super) struct Constants {
    table: Numbering,
    /// Those in the table, from which a larger one is filled.
    listed: Vec<Value>,
    /// `false` and `true`, once they have been needed.
    truths: [Option<Value>; 2],
}

/// Whether two instructions compute the same thing.
#[inline]
fn are_alike(one: &Inst, other: &Inst) -> bool {
    let [first, second, third] = other.fields();
    (one.op, one.ty) == (other.op, other.ty)
        && (one.fields() == other.fields()
            || one.op.is_commutative() && one.fields() == [second, first, third])
}

impl Numbering {
    /// Empties it, and makes room for about this many values.
    pub fn start(&mut self, count: usize) {
        let size = (count * 3 / 2 + MAX_PROBES).next_power_of_two();
        crate::passes::reset(&mut self.entries, size, (Value::new(0), 0));
    }

    /// The earlier value that equals `inst`, which keeps only the marks that both have. If there is
    /// none, `value` is recorded for it, and must exist before the next look-up.
    #[inline(always)]
    fn find_or_add(
        &mut self,
        function: &mut Function,
        inst: &Inst,
        value: Value,
        scope: Scope,
    ) -> Option<Value> {
        const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
        // A product is the same whichever way round the operands are.
        let [first, second, third] = inst.fields().map(u64::from);
        let rest = third << 32 | (inst.ty.index() as u64) << 16 | inst.op as u64;
        let hash = ((MIX + first).wrapping_mul(MIX + second) ^ rest).wrapping_mul(MIX);
        let start = (hash >> (64 - self.entries.len().trailing_zeros())) as usize;
        let mask = self.entries.len() - 1;
        for index in start..start + MAX_PROBES {
            let (earlier, end) = self.entries[index & mask];
            if !scope.is_within(end) {
                self.entries[index & mask] = (value, scope.end);
                break;
            }
            if are_alike(&function[earlier], inst) {
                function[earlier].marks = function[earlier].marks & inst.marks;
                return Some(earlier);
            }
        }
        None
    }

    #[inline]
    fn add_constant(&mut self, function: &mut Function, value: Value) -> Option<Value> {
        let inst = function[value];
        self.find_or_add(function, &inst, value, Scope::EVERYWHERE)
    }
}

impl Walk<'_, '_> {
    /// Makes equal constants one value, so that rules and keys can compare values.
    pub(super) fn merge_constants(&mut self) {
        let Constants { table, listed, truths } = &mut self.state.constants;
        *truths = [None; 2];
        self.editor.function().select_values(listed, Inst::is_constant);
        table.start(2 * listed.len());
        listed.retain(|&value| {
            let earlier = table.add_constant(self.editor.function_mut(), value);
            earlier.inspect(|&earlier| self.editor.replace(value, earlier)).is_none()
        });
    }

    /// The one value of a constant.
    pub(super) fn constant(&mut self, inst: Inst) -> Value {
        let (function, Constants { table, listed, .. }) =
            (self.editor.function_mut(), &mut self.state.constants);
        if 2 * listed.len() > table.entries.len() {
            table.start(2 * listed.len());
            listed.iter().for_each(|&value| _ = table.add_constant(function, value));
        }
        let next = function.values.next_key();
        let earlier = table.find_or_add(function, &inst, next, Scope::EVERYWHERE);
        earlier.unwrap_or_else(|| *listed.push_mut(self.editor.emit(inst)))
    }

    #[inline]
    pub(super) fn truth(&mut self, holds: bool) -> Value {
        let known = self.state.constants.truths[usize::from(holds)];
        let truth =
            known.unwrap_or_else(|| self.constant(Inst::constant(Type::BOOL, holds.into())));
        *self.state.constants.truths[usize::from(holds)].insert(truth)
    }

    /// The dominating value that equals `inst`. If there is none, `value` is it from here on.
    #[inline(always)]
    pub(super) fn number(&mut self, inst: &Inst, value: Value) -> Option<Value> {
        if !self.state.parts.has(Parts::CSE) {
            return None;
        }
        let function = self.editor.function_mut();
        let earlier = self.state.expressions.find_or_add(function, inst, value, self.state.scope);
        earlier.filter(|_| self.permits("cse"))
    }
}
